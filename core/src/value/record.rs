//! Records: named fields that keep their order.

use alloc::sync::Arc;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Size, Text, Value};

/// Up to this many fields, a scan is quicker than a table.
const SCANNED: usize = 16;

/// Named fields, in the order that they were first written.
#[derive(Clone, Debug)]
pub struct Record(Arc<Fields>);

#[derive(Debug)]
struct Fields {
    fields: Vec<(Text, Value)>,
    /// Empty while the record is small enough to scan.
    index: HashMap<Text, usize>,
    size: Size,
}

impl Record {
    /// The number of fields.
    pub fn len(&self) -> usize {
        self.0.fields.len()
    }

    /// Whether there are no fields.
    pub fn is_empty(&self) -> bool {
        self.0.fields.is_empty()
    }

    /// The field of that name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.position(name).map(|at| &self.0.fields[at].1)
    }

    /// The fields in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> + Clone {
        self.0.fields.iter().map(|(name, value)| (name, value))
    }

    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(super) fn size(&self) -> Size {
        self.0.size
    }
}

impl Fields {
    fn position(&self, name: &str) -> Option<usize> {
        if self.index.is_empty() {
            return self.fields.iter().position(|(field, _)| field == name);
        }
        self.index.get(name).copied()
    }

    fn set(&mut self, name: Text, value: Value) {
        if let Some(at) = self.position(&name) {
            self.fields[at].1 = value;
            return;
        }
        self.fields.push((name, value));
        if self.fields.len() > SCANNED {
            let unindexed = self.fields.iter().enumerate().skip(self.index.len());
            self.index.extend(unindexed.map(|(at, (name, _))| (name.clone(), at)));
        }
    }
}

impl Default for Record {
    fn default() -> Self {
        Record::from_iter([])
    }
}

/// A repeated name keeps its first place and takes its last value.
impl FromIterator<(Text, Value)> for Record {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(fields: I) -> Self {
        let fields = fields.into_iter();
        let mut record = Fields {
            fields: Vec::with_capacity(fields.size_hint().0),
            index: HashMap::new(),
            size: Size::EMPTY,
        };
        fields.for_each(|(name, value)| record.set(name, value));
        for (name, value) in &record.fields {
            record.size.hold(value);
            record.size.bytes = record.size.bytes.saturating_add(Size::of_text(name));
        }
        Record(Arc::new(record))
    }
}
