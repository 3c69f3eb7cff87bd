//! Globs over paths, addresses and other text.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::Truth;

/// `*` stands for any text with no `/`, `**` for any text, and `\*` for a star.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Glob {
    pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Piece {
    Byte(u8),
    Segment,
    /// A `*` in a URL's host, or before the `@` of an address.
    Name,
    Anything,
    /// Stands before `**/`, which may also be no folder at all.
    Folders,
}

impl Glob {
    pub fn new(text: &str) -> Self {
        let mut pieces = Vec::new();
        let mut rest = text.as_bytes();
        let mut in_host = false;
        loop {
            let starts_segment = matches!(pieces.last(), None | Some(Piece::Byte(b'/')));
            if starts_segment && rest.starts_with(b"**/") {
                pieces.push(Piece::Folders);
            }
            in_host = match pieces[..] {
                [.., Piece::Byte(b':'), Piece::Byte(b'/'), Piece::Byte(b'/')] => true,
                _ => in_host && !starts_segment,
            };
            let (piece, tail) = match rest {
                [] => return Glob { pieces },
                [b'\\', b'*', tail @ ..] => (Piece::Byte(b'*'), tail),
                [b'*', b'*', tail @ ..] => (Piece::Anything, tail),
                [b'*', tail @ ..] if in_host || tail.starts_with(b"@") => (Piece::Name, tail),
                [b'*', tail @ ..] => (Piece::Segment, tail),
                [byte, tail @ ..] => (Piece::Byte(*byte), tail),
            };
            pieces.push(piece);
            rest = tail;
        }
    }

    /// `Maybe` where the answer depends on how the text is read as a path. A `..` segment can lead
    /// anywhere, `./a`, `a//b`, `a\b` and `A` may be other spellings of a plain path, and in
    /// `https://a#.b/` the host is `a`.
    pub fn test(&self, text: &str) -> Truth {
        let written = self.matches(text);
        let is_exact = self.pieces.iter().all(|piece| matches!(piece, Piece::Byte(_)));
        if written && (is_exact || self.pieces == [Piece::Anything]) {
            return Truth::Yes;
        }
        let path = decode(text);
        if path.split('/').any(is_parent) {
            Truth::Maybe
        } else if written {
            Truth::Yes
        } else if self.follow(text, true) || self.follow(&tidy(&path), true) {
            Truth::Maybe
        } else {
            Truth::No
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        self.follow(text, false)
    }

    /// Follows every position in the glob at once, so the time is linear in the text.
    fn follow(&self, text: &str, loosely: bool) -> bool {
        let mut live = vec![false; self.pieces.len() + 1];
        let mut next = live.clone();
        live[0] = true;
        self.skip_empty(&mut live);
        for byte in text.bytes() {
            next.fill(false);
            for (at, piece) in self.pieces.iter().enumerate().filter(|(at, _)| live[*at]) {
                match *piece {
                    Piece::Byte(wanted) if wanted == byte => next[at + 1] = true,
                    Piece::Byte(wanted) if loosely && wanted.eq_ignore_ascii_case(&byte) => {
                        next[at + 1] = true
                    }
                    Piece::Segment | Piece::Name if loosely && byte != b'/' => next[at] = true,
                    Piece::Segment if !b"/\\".contains(&byte) => next[at] = true,
                    Piece::Name if !b"/\\?#@:,;<> \t\r\n".contains(&byte) => next[at] = true,
                    Piece::Anything => next[at] = true,
                    _ => {}
                }
            }
            self.skip_empty(&mut next);
            if !next.contains(&true) {
                return false;
            }
            core::mem::swap(&mut live, &mut next);
        }
        live[self.pieces.len()]
    }

    fn skip_empty(&self, live: &mut [bool]) {
        for (at, piece) in self.pieces.iter().enumerate() {
            if live[at] && !matches!(piece, Piece::Byte(_)) {
                live[at + 1] = true;
                if *piece == Piece::Folders {
                    live[at + 3] = true;
                }
            }
        }
    }
}

/// Undoes the other ways of writing a path that URLs and Windows accept. A proxy and the server
/// behind it may each undo one round of percent-encoding.
fn decode(text: &str) -> String {
    let mut path = Vec::with_capacity(text.len());
    for byte in text.trim().bytes().filter(|byte| !b"\t\n\r".contains(byte)) {
        path.push(byte);
        while let [.., b'%', high, low] = path[..]
            && let [Some(high), Some(low)] = [high, low].map(|digit| char::from(digit).to_digit(16))
        {
            path.truncate(path.len() - 3);
            path.push((high << 4 | low) as u8);
        }
    }
    String::from_utf8_lossy(&path).replace('\\', "/")
}

/// Whether a segment may be read as `..`. A URL's query, fragment or parameters end it, as a NUL
/// does in C, and Windows drops trailing spaces.
fn is_parent(segment: &str) -> bool {
    segment.split(['?', '#', ';', '\0']).next().is_some_and(|name| name.trim_end() == "..")
}

/// Drops the segments that name no folder, keeping the `//` of a URL.
fn tidy(path: &str) -> String {
    let root = path.find("://").map_or(usize::from(path.starts_with('/')), |scheme| scheme + 3);
    let (root, rest) = path.split_at(root);
    let segments: Vec<_> =
        rest.split('/').filter(|segment| !matches!(*segment, "" | ".")).collect();
    String::from(root) + &segments.join("/")
}
