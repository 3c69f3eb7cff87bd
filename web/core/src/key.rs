//! Finds an API key in a text that is about to be shared, saved or stored.

/// A shorter key is a placeholder such as `none`, which a program may well contain.
const SHORTEST_KEY: usize = 8;
/// This much of a key gives it away, as in a label that was cut short.
const TELLING: usize = 20;

/// Whether a text holds the user's key.
pub fn holds(text: &str, key: &str) -> bool {
    let key = key.trim();
    key.len() >= SHORTEST_KEY && text.contains(&key[..key.floor_char_boundary(TELLING)])
}

/// A text without the user's key. A key such as `anything` is a placeholder too, and to take that
/// word out would damage the user's work.
pub fn masked(text: &str, key: &str) -> String {
    let key = key.trim();
    let is_secret = key.len() >= TELLING || key.contains(char::is_numeric);
    if is_secret && holds(text, key) { text.replace(key, "API_KEY") } else { text.into() }
}

/// Whether a text has a long word with letters and digits that starts as OpenAI's and Anthropic's
/// keys do, or follows a name such as `api_key`. Only a config is masked, so other text is searched.
pub(crate) fn looks_keyed(text: &str) -> bool {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c));
    let words = words.filter(|word| !word.is_empty());
    [""].into_iter().chain(words.clone()).zip(words).any(|(name, word)| {
        let is_mixed = || word.contains(char::is_numeric) && word.contains(char::is_alphabetic);
        let is_named = || {
            let name = name.to_ascii_lowercase();
            ["key", "secret", "token", "password", "bearer"].iter().any(|it| name.ends_with(it))
        };
        word.len() >= 20 && is_mixed() && (word.starts_with("sk-") || is_named())
    })
}
