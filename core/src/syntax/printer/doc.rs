//! Documents that break into lines where they must, after Wadler's "A prettier printer".

use alloc::rc::Rc;
use alloc::string::String;

use crate::value::Text;

const WIDTH: usize = 100;
const INDENT: usize = 2;

/// A document with its measures, so that layout takes linear time.
#[derive(Clone)]
pub(super) struct Doc {
    node: Node,
    /// Its width on one line, or `usize::MAX` if it can't be put on one.
    width: usize,
    /// Its width up to the first place where it can break, if it can.
    lead: Option<usize>,
}

#[derive(Clone)]
enum Node {
    Text(Text),
    /// A place to break, with its text when it does not, and its text before the break when it does.
    Break(&'static str, &'static str),
    Concat(Rc<[Doc]>),
    Indent(Rc<Doc>),
    /// Its own breaks are all taken, unless it fits on the line.
    Group(Rc<Doc>),
    /// The first, if it fits up to its first break. Otherwise the second.
    Prefer(Rc<[Doc; 2]>),
}

/// Joins documents and strings.
macro_rules! docs {
    ($($part:expr),* $(,)?) => { Doc::from_iter([$(Doc::from($part)),*]) };
}
pub(super) use docs;

impl From<&str> for Doc {
    fn from(text: &str) -> Self {
        Doc { node: Node::Text(text.into()), width: text.chars().count(), lead: None }
    }
}

impl From<Option<Doc>> for Doc {
    fn from(doc: Option<Doc>) -> Self {
        doc.unwrap_or_else(|| "".into())
    }
}

impl FromIterator<Doc> for Doc {
    fn from_iter<I: IntoIterator<Item = Doc>>(parts: I) -> Self {
        Doc::concat(parts.into_iter().collect())
    }
}

impl Doc {
    fn concat(parts: Rc<[Doc]>) -> Doc {
        let (mut width, mut lead) = (0usize, None);
        for part in &*parts {
            lead = lead.or(part.lead.map(|lead| width.saturating_add(lead)));
            width = width.saturating_add(part.width);
        }
        Doc { node: Node::Concat(parts), width, lead }
    }

    /// `flat` on one line, or else `broken` and a new line.
    pub fn break_with(flat: &'static str, broken: &'static str) -> Doc {
        Doc { node: Node::Break(flat, broken), width: flat.len(), lead: Some(broken.len()) }
    }

    /// A space or a new line.
    pub fn line() -> Doc {
        Doc::break_with(" ", "")
    }

    /// A new line, which breaks every group around it.
    pub fn newline() -> Doc {
        Doc::line().broken()
    }

    /// A comment after code. It takes no room, and the break that follows it is taken.
    pub fn remark(comment: &str) -> Doc {
        Doc { lead: Some(0), ..docs![" ", comment].broken() }
    }

    pub fn broken(self) -> Doc {
        Doc { width: usize::MAX, ..self }
    }

    pub fn is_broken(&self) -> bool {
        self.width == usize::MAX
    }

    pub fn indent(self) -> Doc {
        Doc { width: self.width, lead: self.lead, node: Node::Indent(Rc::new(self)) }
    }

    pub fn group(self) -> Doc {
        Doc { width: self.width, lead: self.lead, node: Node::Group(Rc::new(self)) }
    }

    /// The same text, with no place to break.
    pub fn unbroken(&self) -> Doc {
        self.one_line().as_str().into()
    }

    pub fn or_else(self, other: Doc) -> Doc {
        Doc { width: other.width, lead: other.lead, node: Node::Prefer(Rc::new([self, other])) }
    }

    pub fn one_line(&self) -> String {
        let mut page = Page::default();
        page.write(self, true, 0, 0);
        page.text
    }

    pub fn layout(&self) -> String {
        let mut page = Page::default();
        page.write(self, false, 0, 0);
        page.text
    }
}

#[derive(Default)]
struct Page {
    text: String,
    column: usize,
    /// The indentation that the next text gets, so that empty lines have none.
    owed: usize,
}

impl Page {
    fn push(&mut self, text: &str) {
        if !text.is_empty() {
            self.text.extend(core::iter::repeat_n(' ', core::mem::take(&mut self.owed)));
            self.text.push_str(text);
            self.column += text.chars().count();
        }
    }

    fn fits(&self, width: usize, tail: usize) -> bool {
        width.saturating_add(tail).saturating_add(self.column) <= WIDTH
    }

    /// `tail` is the width of what must follow on the same line.
    fn write(&mut self, doc: &Doc, flat: bool, indent: usize, tail: usize) {
        match &doc.node {
            Node::Text(text) => self.push(text),
            Node::Break(text, _) if flat => self.push(text),
            Node::Break(_, text) => {
                self.push(text);
                self.text.push('\n');
                (self.column, self.owed) = (indent, indent);
            }
            Node::Concat(parts) if flat => {
                parts.iter().for_each(|part| self.write(part, flat, indent, 0));
            }
            Node::Concat(parts) => {
                let mut tails = alloc::vec![tail; parts.len()];
                for at in (1..parts.len()).rev() {
                    let next = &parts[at];
                    tails[at - 1] = next.lead.unwrap_or(next.width.saturating_add(tails[at]));
                }
                for (part, tail) in parts.iter().zip(tails) {
                    self.write(part, flat, indent, tail);
                }
            }
            Node::Indent(inner) => self.write(inner, flat, indent + INDENT, tail),
            Node::Group(inner) => {
                self.write(inner, flat || self.fits(doc.width, tail), indent, tail)
            }
            Node::Prefer(choices) => {
                let [first, second] = &**choices;
                let fits = !flat && first.lead.is_some_and(|lead| self.fits(lead, 0));
                self.write(if fits { first } else { second }, flat, indent, tail);
            }
        }
    }
}
