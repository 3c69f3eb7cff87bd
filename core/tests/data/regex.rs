use redexa_core::regex::Regex;

use crate::cases;

#[test]
fn patterns_mean_what_they_do_in_ecmascript() {
    // Each pattern, with a text that it matches and one that it does not.
    let table = [
        (r"^\d+$", "42", "٤٢"),
        (r"^\w+$", "a_1", "é"),
        (r"^\s$", "\u{feff}", "\u{85}"),
        (r"a$", "ba", "a\n"),
        (r"(?m)^b$", "a\nb\nc", "ab"),
        (r"^.$", "😀", "\u{2028}"),
        (r"(?s)^.$", "\n", "ab"),
        (r"(?i)^[^é]k$", "aK", "Ék"),
        (r"\bcat\b", "écat", "cats"),
        (r"^(ab|c){2,3}?$", "abcab", "cccc"),
        (r"^[\w-.]+$", "a-b.c", "a/b"),
        (r"^[^]$", "\n", ""),
        (r"[]|x", "x", "]"),
        (r"^a{,2}}$", "a{,2}}", "aa"),
        (r"^\ud83d\ude00\u{41}\x42\cJ$", "😀AB\n", "😀AB"),
        (r"^\p{Letter}\P{L}\p{Nd}$", "π-٤", "πa4"),
        (r"^(?<year>\d{4})-(?:\d\d)$", "2025-01", "25-01"),
        (r"^(?!\.)(?!.*\.\.)[a-z.]+@", "a.b@c", "a..b@c"),
        (r"(?<=\$)\d(?<!0)", "$5", "$0 5"),
        (r"^(?=.*(?<=a)b).{3}$", "cab", "acb"),
        (r"^(a*)*(|b)+$", "aab", "ba"),
    ];
    for (pattern, matching, other) in table {
        let regex = Regex::new(pattern).unwrap();
        assert!(regex.is_match(matching), "{pattern} on {matching:?}");
        assert!(!regex.is_match(other), "{pattern} on {other:?}");
    }
}

#[test]
fn patterns_that_stall_a_backtracker_finish() {
    let text = "a".repeat(20_000) + "!";
    for pattern in ["^(a+)+$", "^(a|aa)*$", "(?=(a*)*b)a"] {
        assert!(!Regex::new(pattern).unwrap().is_match(&text));
    }
}

#[test]
fn a_bad_pattern_is_refused_with_its_cause() {
    let table = r"
        (a)\1 => has a backreference, which needs more than linear time
        a) => has a `)` with no `(`
        [a => has a `[` with no `]`
        *a => has a quantifier with nothing to repeat
        a++ => has a quantifier with nothing to repeat
        a{2,1} => has a `{min,max}` out of order
        [z-a] => has a range out of order
        \Z => has an unknown escape `\Z`
        \xé1 => has a malformed `\x` or `\u` escape
        \p{Script=Han} => has `\p{Script=Han}`, which is not supported
        (?>a) => has a group `(?>`, which is not supported
        ((){9999}){99999999999} => is too large
        a\ => ends too soon";
    let deep = "(".repeat(10_000);
    for (pattern, cause) in cases(table).chain([(deep.as_str(), "nests groups more than 50 deep")])
    {
        assert_eq!(Regex::new(pattern).unwrap_err().to_string(), format!("the pattern {cause}"));
    }
}
