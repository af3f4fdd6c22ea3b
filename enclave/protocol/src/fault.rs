//! Why a worker could not do what it was asked, in words for the analyst.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    #[error("{0}")]
    Refused(String),
    #[error(
        "a segment of table {table} is {state}. Put it back from a backup (`hadal restore`), or replace the table (--replace)"
    )]
    Segment { table: String, state: String },
    #[error(
        "it holds a version of a table that this workspace does not know ({stored} there, {asked} here). This workspace may be an old copy: catch up with the site (`hadal site catch-up`)"
    )]
    Stale { asked: u64, stored: u64 },
    #[error(
        "it could not use its re-encrypting enclave ({0}). Check that the site can reach the enclave's address, or re-encrypt on this computer (`hadal site reencrypt SITE --here`)"
    )]
    Detour(String),
    /// What one party says of another, by its number from 0.
    #[error("{reason}. Check that all three workers are running one version, and can reach each other at their URLs")]
    Party { number: usize, reason: String },
    /// Between two members of a pool, by their places.
    #[error("a link between its workers failed ({cause})")]
    Link { from: usize, to: usize, cause: String },
    #[error("a query is still reading them")]
    Busy,
    #[error(
        "a table that it reads is no longer shared with this workspace, or has been moved or dropped. Ask its owner"
    )]
    NotShared,
    #[error("{0}")]
    Overflow(String),
    #[error(
        "the query needs more memory than the worker's limit, in a step that cannot spill to disk. Narrow the query, \
         or ask the site's administrator to raise --memory-limit"
    )]
    Memory,
    /// The query itself failed, as it would anywhere.
    #[error("{0}")]
    Query(String),
    #[error("its storage failed: {0}. Ask its administrator to check the worker's disk or bucket")]
    Storage(String),
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::Storage(error.to_string())
    }
}

impl Fault {
    pub fn refused(reason: impl ToString) -> Self {
        Self::Refused(reason.to_string())
    }
}
