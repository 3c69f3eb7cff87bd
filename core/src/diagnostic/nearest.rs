//! Near misses, for "did you mean" hints.

use alloc::vec::Vec;

/// Longer names are not compared, since the work grows with the square of the length.
const LONGEST: usize = 64;

/// The candidate that `name` most likely misspells, if any is close. Of equals, the first wins.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = |text: &str| -> Vec<char> {
        text.chars().take(LONGEST + 1).map(|c| c.to_ascii_lowercase()).collect()
    };
    let wanted = folded(name);
    if wanted.len() > LONGEST {
        return None;
    }
    let allowed = wanted.len().div_ceil(3).min(3) - usize::from(wanted.len() == 1);
    let close = candidates.into_iter().filter_map(|candidate| {
        if candidate == name || candidate.chars().count().abs_diff(wanted.len()) > allowed {
            return None;
        }
        let edits = edits(&wanted, &folded(candidate));
        (edits <= allowed && edits * 2 <= wanted.len().max(candidate.len()))
            .then_some((edits, candidate))
    });
    close.min_by_key(|(edits, _)| *edits).map(|(_, candidate)| candidate)
}

/// The optimal string alignment distance: insertions, deletions, replacements and swaps.
fn edits(a: &[char], b: &[char]) -> usize {
    let mut last: Vec<usize> = (0..=b.len()).collect();
    let (mut earlier, mut row) = (last.clone(), last.clone());
    for i in 0..a.len() {
        row[0] = i + 1;
        for j in 0..b.len() {
            let replace = last[j] + usize::from(a[i] != b[j]);
            row[j + 1] = replace.min(last[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                row[j + 1] = row[j + 1].min(earlier[j - 1] + 1);
            }
        }
        (earlier, last, row) = (last, row, earlier);
    }
    last[b.len()]
}
