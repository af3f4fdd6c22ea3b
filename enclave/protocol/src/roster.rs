//! The workers of a pool that run one query together.

use hadal_crypto::{Digest, PublicIdentity};
use serde::{Deserialize, Serialize};

use crate::Ticket;

/// The workspace's word for whom a worker may exchange rows with. It comes on the connection that brought the keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Roster {
    pub ticket: Ticket,
    /// The first leads.
    pub members: Vec<RosterEntry>,
    /// Of the worker that is told.
    pub place: usize,
    /// For a helper, that which the lead has set.
    #[serde(rename = "terms")]
    pub grain: Option<Grain>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RosterEntry {
    pub address: String,
    /// That which its evidence was bound to. It never leaves the worker's memory, as its stored identity does.
    pub tls_key: Digest,
}

impl RosterEntry {
    pub fn has(&self, tls_key: &PublicIdentity) -> bool {
        self.tls_key == Digest::of(&tls_key.spki())
    }
}

/// How finely a query is divided. Each member derives the same plan from it, or else the lead runs it alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grain {
    pub partitions: usize,
    /// Fewer are not worth dividing.
    pub least_rows: usize,
}

/// One member's part of a query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handled {
    /// Those that it scanned, or under `oblivious` was given to sort or to total by the lead.
    pub rows: u64,
    /// The stored bytes that it scanned.
    pub read: u64,
    /// The bytes that it sent to other members.
    pub sent: u64,
}
