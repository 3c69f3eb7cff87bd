//! Times normal-order reduction of one term. Arguments: the term and its numeric value.

use std::time::Instant;

use lambda_calculus::{Classic, IntoChurchNum, NOR, parse};

fn bench() {
    let args: Vec<String> = std::env::args().collect();
    let term = parse(&args[1], Classic).expect("a term");
    let value: usize = args[2].parse().expect("a number");
    let (start, mut runs) = (Instant::now(), 0.0);
    let normal = loop {
        let mut copy = term.clone();
        copy.reduce(NOR, 0);
        runs += 1.0;
        if start.elapsed().as_millis() >= 200 {
            break copy;
        }
    };
    let ms = start.elapsed().as_secs_f64() * 1e3 / runs;
    assert!(normal == value.into_church(), "wrong result");
    println!(r#"{{"figure":{ms}}}"#);
}

fn main() {
    // The crate recurses on a term's depth, so it gets a 500 MB stack.
    let thread = std::thread::Builder::new().stack_size(500 << 20);
    thread.spawn(bench).expect("a thread").join().expect("a result");
}
