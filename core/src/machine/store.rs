//! σ: the memory regions.
//!
//! Outside a run, a store is a record with a list for each region, oldest entry first:
//! `{ role, content, time }` in a history, and `{ key, value, time }` in keyed memory. `time` is
//! when the entry was written, and is kept only where the region has a `ttl`.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;

use super::Error;
use super::account::millis;
use super::eval::{too_large, within_limits};
use crate::program::{MemoryId, Program, Region};
use crate::value::{MAX_BYTES, Text, Value};

#[derive(Clone, Debug, Default)]
pub(super) struct Store {
    regions: Vec<Entries>,
    /// Regions that this program does not declare, which belong to another.
    foreign: Vec<(Text, Value)>,
}

#[derive(Clone, Debug, Default)]
struct Entries {
    by_age: BTreeMap<u64, Entry>,
    ages: BTreeMap<Text, u64>,
    written: u64,
    bytes: u64,
}

#[derive(Clone, Debug)]
struct Entry {
    /// The key, or the role.
    name: Text,
    value: Value,
    time: u64,
}

/// The names of an entry's two fields.
fn fields(region: &Region) -> [&'static str; 2] {
    if region.keyed.is_some() { ["key", "value"] } else { ["role", "content"] }
}

impl Store {
    pub fn open(program: &Program, stored: &Value, now: u64) -> Result<Store, Error> {
        let refuse = |problem: alloc::string::String| Error::new("invalid_store", problem);
        let mut store = Store {
            regions: alloc::vec![Entries::default(); program.regions.len()],
            foreign: Vec::new(),
        };
        let given = match stored {
            Value::Unit => return Ok(store),
            Value::Record(given) if stored.fits() => given,
            Value::Record(_) => return Err(too_large()),
            _ => {
                return Err(refuse(
                    "a store is a record with a list for each memory region".into(),
                ));
            }
        };
        for (name, entries) in given.iter() {
            let Some(index) = program.regions.iter().position(|region| region.name == *name) else {
                store.foreign.push((name.clone(), entries.clone()));
                continue;
            };
            let region = &program.regions[index];
            let [first, second] = fields(region);
            let misshapen = || {
                refuse(format!("the store's `{name}` must be a list of {{ {first}, {second} }}"))
            };
            for entry in entries.as_list().ok_or_else(misshapen)?.iter() {
                let (Some(Value::Str(key)), Some(value)) =
                    (entry.field(first), entry.field(second))
                else {
                    return Err(misshapen());
                };
                let value = match (&region.keyed, key.as_str(), value) {
                    // It is kept whole, for another program that names more of its fields.
                    (Some(ty), _, _) => ty.conform(value.clone()).map(|_| value.clone()).map_err(|mismatch| {
                        refuse(format!("the value of `{key}` in the store's `{name}` does not have its type: {mismatch}"))
                    })?,
                    (None, "user" | "assistant", Value::Str(_)) => value.clone(),
                    _ => return Err(refuse(format!("each message in the store's `{name}` must be text from `user` or `assistant`"))),
                };
                let time =
                    entry.field("time").and_then(Value::as_f64).map_or(now, |time| time as u64);
                store.regions[index].add(region, Entry { name: key.clone(), value, time });
            }
            store.regions[index].trim(region, now);
        }
        Ok(store)
    }

    /// Performs a read or a write.
    pub fn access(
        &mut self,
        program: &Program,
        id: MemoryId,
        writes: bool,
        argument: &Value,
        time: u64,
    ) -> Result<Value, Error> {
        let (region, entries) = (&program[id], &mut self.regions[id.0 as usize]);
        let field = |name| argument.field(name).cloned().unwrap_or_default();
        entries.trim(region, time);
        let written = match (writes, &region.keyed) {
            (false, None) => {
                return within_limits(
                    entries.live(region, time).map(|entry| entry.to_value(region, false)).collect(),
                );
            }
            (false, Some(ty)) => {
                let entry = entries
                    .ages
                    .get(&field("key").to_text())
                    .and_then(|age| entries.by_age.get(age));
                return Ok(entry
                    .filter(|entry| entry.is_live(region, time))
                    .and_then(|entry| ty.conform(entry.value.clone()).ok())
                    .unwrap_or_else(|| field("default")));
            }
            (true, Some(_)) => Vec::from([(field("key").to_text(), field("value"))]),
            (true, None) => [("user", "input"), ("assistant", "output")]
                .map(|(role, said)| (role.into(), field(said).to_text().into()))
                .into(),
        };
        let written: Vec<_> =
            written.into_iter().map(|(name, value)| Entry { name, value, time }).collect();
        // A store that a run gives out must be one that the next can take in.
        let fits = |entry: &Entry| {
            Value::record([("", [entry.to_value(region, true)].into_iter().collect())]).fits()
        };
        let added: u64 = written.iter().map(Entry::bytes).sum();
        if !written.iter().all(fits)
            || self.regions.iter().map(|entries| entries.bytes).sum::<u64>() + added
                > MAX_BYTES.into()
        {
            return Err(too_large());
        }
        let entries = &mut self.regions[id.0 as usize];
        written.into_iter().for_each(|entry| entries.add(region, entry));
        entries.trim(region, time);
        Ok(Value::Unit)
    }

    /// Whether it has no regions.
    pub fn is_empty(&self) -> bool {
        self.regions.is_empty() && self.foreign.is_empty()
    }

    pub fn to_value(&self, program: &Program) -> Value {
        let own = program.regions.iter().zip(&self.regions).map(|(region, entries)| {
            (
                region.name.clone(),
                entries
                    .by_age
                    .values()
                    .map(|entry| entry.to_value(region, region.ttl.is_some()))
                    .collect(),
            )
        });
        Value::Record(own.chain(self.foreign.iter().cloned()).collect())
    }
}

impl Entries {
    fn add(&mut self, region: &Region, entry: Entry) {
        self.written += 1;
        if region.keyed.is_some()
            && let Some(replaced) = self.ages.insert(entry.name.clone(), self.written)
        {
            self.bytes -= self.by_age.remove(&replaced).map_or(0, |old| old.bytes());
        }
        self.bytes += entry.bytes();
        self.by_age.insert(self.written, entry);
    }

    /// Drops the oldest entries while they are too many or too old. An answer goes with its question.
    fn trim(&mut self, region: &Region, now: u64) {
        let mut dropped = false;
        while let Some((_, oldest)) = self.by_age.first_key_value() {
            let is_orphan = dropped && region.keyed.is_none() && oldest.name == "assistant";
            let is_surplus = region.size.is_some_and(|size| self.by_age.len() > size as usize);
            if !is_orphan && !is_surplus && oldest.is_live(region, now) {
                return;
            }
            self.bytes -= oldest.bytes();
            self.ages.remove(&oldest.name);
            self.by_age.pop_first();
            dropped = true;
        }
    }

    fn live(&self, region: &Region, now: u64) -> impl Iterator<Item = &Entry> {
        self.by_age.values().filter(move |entry| entry.is_live(region, now))
    }
}

impl Entry {
    fn is_live(&self, region: &Region, now: u64) -> bool {
        region.ttl.is_none_or(|ttl| now.saturating_sub(self.time) < millis(ttl))
    }

    /// Its size in a store, with room for the names of its fields.
    fn bytes(&self) -> u64 {
        self.name.len() as u64 + u64::from(self.value.bytes()) + 48
    }

    fn to_value(&self, region: &Region, timed: bool) -> Value {
        let named = fields(region).into_iter().zip([self.name.clone().into(), self.value.clone()]);
        Value::record(named.chain(timed.then_some(("time", Value::Int(self.time as i64)))))
    }
}
