use redexa_core::CheckOptions;
use redexa_core::cost::{Price, price};

use crate::analyse;

#[test]
fn every_listed_model_is_found() {
    let rows = include_str!("../../src/cost/prices.txt").lines().skip(1);
    assert!(rows.clone().count() > 100);
    for row in rows {
        let words: Vec<_> = row.split(' ').collect();
        let Price { input, output, window } = price(words[0]).unwrap();
        let found = [input, output].into_iter().chain(window.map(u64::from)).map(|n| n.to_string());
        assert_eq!(found.collect::<Vec<_>>(), words[1..]);
    }
}

#[test]
fn a_name_may_have_a_provider_or_a_date() {
    for name in ["openai/gpt-4o-mini", "openai:gpt-4o-mini", "gpt-4o-mini-2024-07-18"] {
        assert_eq!(price(name), price("gpt-4o-mini"), "{name}");
    }
    assert_eq!(price("claude-sonnet-4-5-20250929"), price("claude-sonnet-4-5"));
    assert!(price("gpt-4o-2024-05-13").unwrap().input > price("gpt-4o").unwrap().input);
}

#[test]
fn a_near_name_has_no_price() {
    for name in ["", "#", "gpt-4o-mini-pro", "gpt", "ollama/gpt-4o", "模型模型模型模型", "zzz"]
    {
        assert_eq!(price(name), None, "{name}");
    }
}

#[test]
fn prices_survive_json() {
    for input in [0, 1, 150_000, 333_333, 999_999_999_999] {
        let price = Price { input, output: 7, window: None };
        assert_eq!(
            serde_json::from_str::<Price>(&serde_json::to_string(&price).unwrap()).unwrap(),
            price
        );
    }
    assert!(serde_json::from_str::<Price>(r#"{ "input": -1, "output": 1 }"#).is_err());
}

#[test]
fn the_host_names_and_prices_its_model() {
    let options = r#"{ "model": "gpt-4o", "prices": { "gpt-4o": { "input": 1, "output": 2, "window": 1000 } } }"#;
    let options: CheckOptions = serde_json::from_str(options).unwrap();
    let cost = analyse("agent a { max_tokens: 500 }\nlet main = a", &options).cost;
    assert_eq!((cost.tokens, cost.usd), (Some(1500), Some(0.002)));
}

#[test]
fn a_limit_on_input_bounds_a_model_with_no_window() {
    let cost =
        analyse("agent a { max_input_bytes: 5000 }\nlet main = a", &CheckOptions::default()).cost;
    assert!((5000..6000).contains(&cost.input_tokens.unwrap()));
    assert_eq!(cost.usd, None);
}
