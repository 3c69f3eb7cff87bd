//! The journal: the only stored form of a run.
//!
//! It is JSON Lines: a header, then one entry for each outside fact. Each line ends with a `sum`
//! over its own text and the sum before it, so a changed, missing or moved line is noticed.

mod read;
mod write;

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
pub(crate) use write::Recorder;
use xxhash_rust::xxh64::xxh64;

use crate::cost::Limits;
use crate::machine::{Position, Reply, Settings};
use crate::source::Sources;
use crate::value::{Text, Value};

/// The version of the format that is written, and the newest that can be read.
pub const VERSION: u32 = 1;
/// The largest journal that is read, in bytes.
pub const MAX_BYTES: usize = 512 << 20;
/// How many bytes of replies a run takes in. The other half is for the header, and for escapes.
pub(crate) const MAX_REPLY_BYTES: u32 = (MAX_BYTES / 2) as u32;
/// What each reply counts for besides its content.
pub(crate) const LINE_BYTES: u64 = 64;

/// A journal that has been read.
#[derive(Clone, Debug)]
pub struct Journal {
    /// The program.
    pub sources: Sources,
    /// The settings that the run began with.
    pub settings: Settings,
    /// How the run began.
    pub header: Header,
    /// What happened to it.
    pub entries: Vec<Entry>,
    /// The number of bytes before a torn last line, or else all of them.
    pub intact: usize,
    /// Whether those bytes end with a line break.
    terminated: bool,
    sum: u32,
}

/// How a run began.
#[derive(Clone, Debug)]
pub struct Header {
    /// Its id.
    pub run: Text,
    /// The time, in milliseconds since 1970.
    pub time: u64,
    /// Its input.
    pub input: Value,
    /// Its initial store.
    pub store: Value,
}

/// The first line, over borrowed or owned parts.
#[derive(Serialize, Deserialize)]
struct HeaderLine<P, S> {
    redexa: u32,
    run: Text,
    time: u64,
    program: P,
    input: Value,
    store: Value,
    settings: S,
}

/// An outside fact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    /// A tool that is not `readonly` is about to be called.
    Intent {
        /// The request.
        id: Position,
        /// The hash of the request.
        #[serde(with = "hex")]
        hash: u64,
    },
    /// A call ended.
    Reply {
        /// The request.
        id: Position,
        /// The hash of the request.
        #[serde(with = "hex")]
        hash: u64,
        /// Milliseconds since the run began, leaving pauses out.
        at: u64,
        /// How it ended.
        #[serde(rename = "with")]
        reply: Reply,
    },
    /// The run went on after a pause.
    Resume {
        /// The time, in milliseconds since 1970.
        time: u64,
        /// The limits of the budget that were changed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        budget: Option<Limits>,
    },
}

/// What stands between a line's other fields and its sum.
const SUM_KEY: &str = ",\"sum\":\"";

/// The sum of a line, from its text up to [`SUM_KEY`].
fn sum(previous: u32, fields: &str) -> u32 {
    xxh64(fields.as_bytes(), previous.into()) as u32
}

/// Hashes are text, since a JSON number of 64 bits does not survive JavaScript.
mod hex {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(hash: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{hash:016x}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        u64::from_str_radix(<&str>::deserialize(deserializer)?, 16).map_err(D::Error::custom)
    }
}
