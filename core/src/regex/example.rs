//! Text made to fit a pattern, for the mock.

use alloc::string::String;
use alloc::vec::Vec;

use fastrand::Rng;

use super::class::{Class, Member};
use super::{Node, Regex};

/// Past this many bytes, nothing optional is added.
const LONG: usize = 1000;

impl Regex {
    /// Text that follows the pattern, with up to `spread` optional turns of each repetition.
    /// Assertions are not consulted, so the caller must test it.
    pub(crate) fn example(&self, rng: &mut Rng, spread: u32) -> String {
        let mut text = String::new();
        write(&self.tree, rng, spread, &mut text);
        text
    }
}

fn write(node: &Node, rng: &mut Rng, spread: u32, text: &mut String) {
    match node {
        Node::Class(class) => text.extend(pick(class, rng)),
        Node::Assert(_) => {}
        Node::Sequence(parts) => parts.iter().for_each(|part| write(part, rng, spread, text)),
        Node::Choice(choices) => {
            write(&choices[rng.u32(..choices.len() as u32) as usize], rng, spread, text)
        }
        Node::Repeat { body, min, max } => {
            let most = min.saturating_add(spread).min(max.unwrap_or(u32::MAX));
            for turn in 0..rng.u32(*min..=most) {
                let before = text.len();
                write(body, rng, spread, text);
                if turn + 1 >= *min && (text.len() > LONG || text.len() == before) {
                    break;
                }
            }
        }
    }
}

/// A member of the class, and a letter or a digit where it has any.
fn pick(class: &Class, rng: &mut Rng) -> Option<char> {
    let named = class.members.iter().filter_map(|member| match member {
        Member::Range(first, _) => char::from_u32(*first),
        _ => None,
    });
    let mut among = |candidates: &mut dyn Iterator<Item = char>| {
        let members: Vec<_> = candidates.filter(|c| class.contains(*c)).collect();
        members.get(rng.u32(..members.len().max(1) as u32) as usize).copied()
    };
    among(&mut ('a'..='z').chain('0'..='9'))
        .or_else(|| among(&mut (' '..='~')))
        .or_else(|| among(&mut named.chain('\u{a0}'..='\u{3ff}')))
}
