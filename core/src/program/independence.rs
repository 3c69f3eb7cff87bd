//! Whether two branches may overlap.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{ActionId, ActionKind, MemoryId, Program, TagId};
use crate::syntax::ast::ToolClass;
use crate::value::Text;

/// Something that actions read and write.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Tag(TagId),
    /// Some tag that extends this one.
    Under(TagId),
    Tool(ActionId),
    Memory(MemoryId),
}

/// What some actions touch, and whether any of them writes it.
#[derive(Default)]
struct Footprint(HashMap<Resource, bool>);

impl Program {
    /// Whether neither of two branches, which may request these actions, writes what the other
    /// reads or writes.
    pub(crate) fn independent(&self, a: &[ActionId], b: &[ActionId]) -> bool {
        self.contended(a, b).is_none()
    }

    /// The name of something that one of the branches writes and another reads or writes.
    pub(crate) fn contended_among(&self, branches: &[Vec<ActionId>]) -> Option<&Text> {
        let mut earlier = Footprint::default();
        let later = branches.iter().position(|branch| {
            let clashes = earlier.clash(self, branch).is_some();
            earlier.add(self, branch);
            clashes
        })?;
        let mut before = branches[..later].concat();
        crate::order::sort(&mut before);
        self.contended(&before, &branches[later])
    }

    /// The name of the first thing in `a` that one branch writes and the other reads or writes.
    pub(crate) fn contended(&self, a: &[ActionId], b: &[ActionId]) -> Option<&Text> {
        let mut other = Footprint::default();
        other.add(self, b);
        Some(match other.clash(self, a)? {
            Resource::Tag(tag) | Resource::Under(tag) => &self[tag].name,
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
                    let writes = tool.class != ToolClass::Readonly;
                    accesses.extend(tool.resources.iter().map(|tag| (Resource::Tag(*tag), writes)));
                    if tool.resources.is_empty() {
                        accesses.push((Resource::Tool(action), writes));
                    }
                }
                ActionKind::Read(memory) => accesses.push((Resource::Memory(*memory), false)),
                ActionKind::Write(memory) => accesses.push((Resource::Memory(*memory), true)),
                ActionKind::Model(_) | ActionKind::Approve | ActionKind::Trust => {}
            }
        }
        accesses
    }

    /// The tags that a resource extends.
    fn ancestors(&self, resource: Resource) -> impl Iterator<Item = TagId> {
        let parent = if let Resource::Tag(tag) = resource { self[tag].parent } else { None };
        core::iter::successors(parent, |tag| self[*tag].parent)
    }
}

impl Footprint {
    fn add(&mut self, program: &Program, actions: &[ActionId]) {
        for (resource, writes) in program.accesses(actions) {
            for touched in program.ancestors(resource).map(Resource::Under).chain([resource]) {
                *self.0.entry(touched).or_default() |= writes;
            }
        }
    }

    /// A tag stands for everything that extends it, so it overlaps those and not its siblings.
    fn clash(&self, program: &Program, actions: &[ActionId]) -> Option<Resource> {
        let clashes = |&(resource, writes): &(Resource, bool)| {
            let is_contended = |touched| self.0.get(&touched).is_some_and(|other| writes || *other);
            is_contended(resource)
                || matches!(resource, Resource::Tag(tag) if is_contended(Resource::Under(tag)))
                || program.ancestors(resource).map(Resource::Tag).any(is_contended)
        };
        program.accesses(actions).into_iter().find(clashes).map(|access| access.0)
    }
}
