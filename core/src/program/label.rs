//! Matching a reply to a label.

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::value::Text;

/// The index of the label that a reply names. A reply that fits several equally names none.
pub fn find_label<'a>(
    reply: &str,
    labels: impl Iterator<Item = &'a Text> + Clone,
) -> Option<usize> {
    let tests: [fn(&str, &str) -> bool; 3] = [
        |reply, label| reply == label,
        |reply, label| {
            reply
                .trim()
                .trim_matches(['"', '\'', '`'])
                .trim_end_matches('.')
                .eq_ignore_ascii_case(label)
        },
        same_label,
    ];
    tests.into_iter().find_map(|names| {
        let mut named = labels.clone().enumerate().filter(|(_, label)| names(reply, label));
        named.next().filter(|_| named.next().is_none()).map(|(index, _)| index)
    })
}

/// Whether a reply names a label: the whole of it, ignoring case and surrounding space, quotes and
/// punctuation. A mark that changes the meaning is kept, so `-1` is not `1`, and `C++` is not `C`.
pub fn same_label(reply: &str, label: &str) -> bool {
    let folded = |text| undecorated(text).chars().flat_map(char::to_lowercase);
    !undecorated(label).is_empty() && folded(reply).eq(folded(label))
}

fn undecorated(text: &str) -> &str {
    let word = text.trim_matches(|c: char| match c.is_ascii() {
        true => !c.is_ascii_alphanumeric(),
        false => {
            c.is_whitespace()
                || c == '\u{feff}'
                || c.general_category_group() == GeneralCategoryGroup::Punctuation
        }
    });
    let (before, after) = text.split_once(word).unwrap_or_default();
    let sign = match before.find(['-', '.', '<', '>']) {
        // A dash and a space start an item of a list.
        Some(at) if word.starts_with(char::is_numeric) && &before[at..] != "- " => at,
        _ => before.len(),
    };
    &text[sign..text.len() - after.trim_start_matches(['+', '#']).len()]
}
