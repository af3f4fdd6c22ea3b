//! What a workspace says to its own worker, and what members' workers say to each other.

use hadal_attest::Evidence;
use hadal_crypto::{Digest, Identity, PublicIdentity, Sealed, Signature, Signed};
use hadal_graph::Stage;
use serde::{Deserialize, Serialize};

use crate::{Ask, Countersignature, Disputes, Entry, Motion, Notice, Pin, Refusal, Statement};

/// The payload of `Request::Collaborate`. Each is answered with the JSON of a `Result`, whose error is a [`Refusal`].
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    /// Gives a [`Report`].
    Mandate(Mandate),
    /// Gives an [`Outcome`], whose report begins at the entry `from`.
    Ask { collaboration: Digest, ask: Statement<Ask>, from: u64 },
    /// Waits until the run of that ask, over a network, is past that [`Stage`], and gives the one that it is at.
    Progress { collaboration: Digest, ask: Digest, past: Option<Stage> },
    /// Another worker acts for the owner now. This one keeps only its log.
    Dismiss(Digest),
    /// Admits that guest, drops the letters with these digests, and gives some of the others.
    Letters { guest: PublicIdentity, read: Vec<Digest> },
}

/// All that a worker needs to act for its owner. Sending it again changes nothing.
#[derive(Serialize, Deserialize)]
pub struct Mandate {
    pub collaboration: Digest,
    /// The agreements that the owner has signed, and that are or may come to be in force.
    pub documents: Vec<String>,
    pub notices: Vec<Statement<Notice>>,
    /// Entries that the worker's log has lost.
    pub recovered: Vec<Statement<Entry>>,
    pub from: u64,
    /// Whether to exchange notices with the other members' workers.
    pub gossips: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub notices: Vec<Statement<Notice>>,
    /// Some of the log, from the entry that was asked for, and how many it has in all.
    pub entries: Vec<Statement<Entry>>,
    pub total: u64,
    /// The salts of the owner's publications whose keys it lacks.
    pub wanted: Vec<Digest>,
    /// The layouts of the owner's publications whose files it lacks.
    pub missing: Vec<Digest>,
    /// The agreements that it has and the mandate had not, as when the workspace is from a backup.
    pub documents: Vec<String>,
    /// The questions whose answers it would give again.
    pub stored: Vec<Digest>,
    /// Of the members whose workers it could not exchange notices with.
    pub troubles: Vec<Refusal>,
    #[serde(default)]
    pub disputes: Disputes,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub answer: Result<Answered, Refusal>,
    /// It is that of an earlier run.
    pub is_stored: bool,
    pub report: Report,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answered {
    pub ask: Statement<Ask>,
    pub inputs: Vec<Pin>,
    pub countersignatures: Vec<Statement<Countersignature>>,
    /// One, or on shares each party's.
    pub envelopes: Vec<Envelope>,
}

/// An answer's blocks, or a party's shares of them, for one workspace.
#[derive(Clone, Serialize, Deserialize)]
pub struct Envelope {
    sealed: Sealed,
    signature: Signature,
}

/// Between two workers, after `Request::Meet`. The one that connected begins each exchange.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// Answered with the others that the receiver has.
    News(Vec<Statement<Notice>>),
    /// A party asks a contributor's worker for its part with this pin. Answered with a `Part`.
    Fetch(Digest),
    Part,
    /// Answered with a `Proof` and its own nonce, which is answered with a `Proof`.
    Challenge {
        agreement: Digest,
        nonce: [u8; 32],
    },
    Proof {
        evidence: Evidence,
        nonce: [u8; 32],
    },
    /// The rest of the connection is the line between two parties in this run.
    Ring(Digest),
    /// These two give the connection to a run, until each side has sent `End`. Only its lead sends the motion.
    Motion(Motion),
    Join(Digest),
    Countersigned(Statement<Countersignature>),
    /// Carries a block of the rows for the `Gather` with this number.
    Rows(usize),
    /// Carries the next message of the protocol over a graph.
    Graph,
    /// For the coordinator, which could not tell otherwise.
    Reached(Stage),
    /// A party has all its parts.
    Ready,
    /// Carries an envelope's sealed bytes.
    Envelope(Signature),
    Working,
    Refused(Refusal),
    End,
}

fn signed(run: Digest, recipient: PublicIdentity, sealed: &Sealed) -> Vec<u8> {
    [&run.0[..], &recipient.spki(), &Digest::of(&sealed.0).0].concat()
}

impl Envelope {
    pub fn seal(blocks: &[Vec<u8>], run: Digest, recipient: PublicIdentity, worker: &Identity) -> Option<Self> {
        let framed = blocks.iter().flat_map(|block| [(block.len() as u64).to_le_bytes().to_vec(), block.clone()]);
        let sealed = recipient.seal(&run.0, &Vec::from_iter(framed).concat()).ok()?;
        Some(Self { signature: worker.sign(Signed::Envelope, &signed(run, recipient, &sealed)), sealed })
    }

    /// `None` unless that worker sealed it for this run and this recipient.
    pub fn open(&self, run: Digest, recipient: &Identity, worker: PublicIdentity) -> Option<Vec<Vec<u8>>> {
        worker.verify(Signed::Envelope, &signed(run, recipient.public(), &self.sealed), &self.signature).ok()?;
        let (plain, mut blocks) = (recipient.open(&run.0, &self.sealed).ok()?, Vec::new());
        let mut rest = &plain[..];
        while let Some((length, after)) = rest.split_first_chunk() {
            rest = after;
            blocks.push(rest.split_off(..usize::try_from(u64::from_le_bytes(*length)).ok()?)?.to_vec());
        }
        Some(blocks)
    }

    pub fn received(signature: Signature, payload: &[u8]) -> Self {
        Self { sealed: Sealed(payload.to_vec()), signature }
    }

    pub fn into_message(self) -> (Message, Vec<u8>) {
        (Message::Envelope(self.signature), self.sealed.0)
    }
}
