//! Whether two branches may overlap.

use alloc::vec::Vec;

use super::{ActionId, ActionKind, MemoryId, Program, TagId};
use crate::syntax::ast::ToolClass;
use crate::value::Text;

/// Something that actions read and write.
#[derive(Clone, Copy, PartialEq)]
enum Resource {
    Tag(TagId),
    Tool(ActionId),
    Memory(MemoryId),
}

impl Program {
    /// Whether neither of two branches, which may request these actions, writes what the other
    /// reads or writes.
    pub fn independent(&self, a: &[ActionId], b: &[ActionId]) -> bool {
        self.contended(a, b).is_none()
    }

    /// The name of something that one branch writes and the other reads or writes.
    pub(crate) fn contended(&self, a: &[ActionId], b: &[ActionId]) -> Option<&Text> {
        let (a, b) = (self.accesses(a), self.accesses(b));
        let clashes = |(resource, writes): &&(Resource, bool)| {
            b.iter().any(|other| (*writes || other.1) && self.overlap(*resource, other.0))
        };
        Some(match a.iter().find(clashes)?.0 {
            Resource::Tag(tag) => &self[tag].name,
            Resource::Tool(tool) => &self[tool].name,
            Resource::Memory(memory) => &self[memory].name,
        })
    }

    /// What the actions touch, and whether they write it.
    fn accesses(&self, actions: &[ActionId]) -> Vec<(Resource, bool)> {
        let mut accesses = Vec::new();
        for &action in actions {
            match &self[action].kind {
                ActionKind::Tool(tool) => {
                    let tags = tool.resources.iter().map(|tag| Resource::Tag(*tag));
                    let own = tool.resources.is_empty().then_some(Resource::Tool(action));
                    let writes = tool.class != ToolClass::Readonly;
                    accesses.extend(tags.chain(own).map(|resource| (resource, writes)));
                }
                ActionKind::Read(memory) => accesses.push((Resource::Memory(*memory), false)),
                ActionKind::Write(memory) => accesses.push((Resource::Memory(*memory), true)),
                ActionKind::Model(_) | ActionKind::Approve | ActionKind::Trust => {}
            }
        }
        accesses
    }

    /// A tag stands for everything that extends it, so it overlaps those and not its siblings.
    fn overlap(&self, a: Resource, b: Resource) -> bool {
        let extends = |tag: TagId, ancestor| {
            core::iter::successors(Some(tag), |tag| self[*tag].parent).any(|tag| tag == ancestor)
        };
        match (a, b) {
            (Resource::Tag(a), Resource::Tag(b)) => extends(a, b) || extends(b, a),
            _ => a == b,
        }
    }
}
