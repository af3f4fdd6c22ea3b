//! A connection carries one request at a time. Closing it cancels the request.

use hadal_attest::Evidence;
use hadal_crypto::{Digest, PublicIdentity, Signature};
use hadal_plan::{SegmentId, TableId};
use serde::{Deserialize, Serialize};

use crate::{Counted, Fault, Grain, Grant, Greeting, Handled, Roster, SignedManifest, Ticket, Visit};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Ping,
    Attest {
        nonce: [u8; 32],
    },
    /// Followed by pieces that add up to `bytes`. Answered once the segment is on the disk.
    Put {
        table: TableId,
        segment: SegmentId,
        bytes: u64,
        /// From a backup, in place of a damaged one.
        may_replace: bool,
    },
    Piece,
    /// The stored bytes, as they are.
    Read {
        owner: PublicIdentity,
        table: TableId,
        segment: SegmentId,
        offset: u64,
        length: u64,
    },
    Publish {
        manifest: SignedManifest,
    },
    /// Answered with the JSON of the published [`SignedManifest`], in pieces.
    Latest {
        owner: PublicIdentity,
        table: TableId,
    },
    /// Answered with the JSON of a list of [`Holding`]s, in pieces.
    List,
    /// Has the worker write, read and remove a trial object. Answered with the JSON of a [`StorageState`], in pieces.
    Probe,
    /// Removes segments, but for those that the published manifest lists.
    Discard {
        table: TableId,
        segments: Vec<SegmentId>,
    },
    /// Takes back a manifest, unless the site has a later version than this one.
    Remove {
        manifest: SignedManifest,
    },
    /// Carries the keys for the next `Run`, in the order of its manifests, or for the next `Grant` or `Collaborate`.
    Keys,
    /// Carries an encoded plan of one stage. Answered with pieces of an Arrow IPC stream, then `Done`.
    /// A `frugal` run takes longer and less memory.
    Run {
        manifests: Vec<NamedManifest>,
        frugal: bool,
        /// The rows of each of the stage's re-encryptions.
        #[serde(default)]
        supplied: Vec<Supplied>,
        /// The answer goes to that re-encryptor instead, and what comes back is kept for a later stage.
        #[serde(default)]
        detour: Option<Visit>,
        /// At a pool. The answer then begins with `Ready`, a lead's after `Seated`, and has `Handled` before `Done`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        roster: Option<Roster>,
    },
    /// After a `Ready` with a digest. It tells the lead whether the others are ready too, and a helper that its work is over.
    Cue {
        together: bool,
    },
    /// Drops cached copies of segments that another worker of the pool has removed.
    Forget {
        table: TableId,
        segments: Vec<SegmentId>,
    },
    /// Carries a re-encryptor's encoded plan. Answered with `Done` once the site may come, and after it has come with
    /// the JSON of a [`Usage`](crate::Usage) and `Done`.
    Grant(Grant),
    /// Carries a brief, for one of three parties. Answered with `Done` once the previous party may come. A piece with the
    /// shares of the constants then starts the run, which is answered with counts, pieces and `Done`.
    Compute {
        manifests: Vec<NamedManifest>,
        party: usize,
        grant: Grant,
        next: Visit,
    },
    /// From another worker. To a re-encryptor it is followed by an Arrow IPC stream in pieces and an empty piece, and is
    /// answered as `Run` is. Between parties, bare bytes follow, and between a pool's members, HTTP/2.
    Visit {
        ticket: Ticket,
    },
    /// Carries a call about one of the workspace's collaborations, after any keys that it delegates. Answered with JSON,
    /// in pieces.
    Collaborate,
    /// Carries a file of a contribution that is about to be published.
    Deposit {
        collaboration: Digest,
        pin: Digest,
    },
    /// From the holder of a mailbox's key. Carries a letter.
    Post,
    /// From another member's worker, to the one that acts for this member. A collaboration's own messages follow.
    Meet {
        collaboration: Digest,
        member: PublicIdentity,
    },
}

impl Request {
    /// The least level of a worker that knows it.
    pub fn level(&self) -> u32 {
        match self {
            Self::Collaborate | Self::Deposit { .. } | Self::Post | Self::Meet { .. } => 4,
            Self::Run { roster: Some(_), .. } | Self::Cue { .. } | Self::Forget { .. } => 3,
            Self::Probe | Self::Grant(_) | Self::Compute { .. } | Self::Run { detour: Some(_), .. } => 2,
            _ => 1,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StorageState {
    pub is_bucket: bool,
    /// This workspace's, in bytes.
    pub used: u64,
    pub quota: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Supplied {
    /// The length of an Arrow IPC stream that follows in pieces.
    Sent(u64),
    /// What came back from an earlier detour on this connection.
    Kept(Ticket),
}

/// A version of a table, with the names by which the plan knows it and its site.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedManifest {
    pub manifest: SignedManifest,
    pub owner: PublicIdentity,
    pub name: String,
    pub site: String,
}

/// What a site has of one of the workspace's tables.
#[derive(Debug, Serialize, Deserialize)]
pub struct Holding {
    pub table: TableId,
    pub manifest: Option<SignedManifest>,
    pub segments: Vec<HeldSegment>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct HeldSegment {
    pub id: SegmentId,
    /// In seconds, by the host's word.
    pub age: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// The worker's first message: its stored identity vouches for the TLS key of this start.
    Hello {
        identity: PublicIdentity,
        endorsement: Signature,
        allowed: bool,
        #[serde(default)]
        greeting: Greeting,
    },
    Evidence(Evidence),
    Piece,
    /// Sent while a query has nothing else to say, so that silence means a dead site.
    Working,
    /// The same, from a party.
    Counted(Counted),
    /// A lead has its turn, and begins to plan. Its helpers can do so meanwhile.
    Seated(Grain),
    /// The digest of the divided plan. With none, a lead goes on alone, and a helper cannot help.
    Ready(Option<Digest>),
    Handled(Handled),
    Done,
    Fault(Fault),
}
