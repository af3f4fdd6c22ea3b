//! What passes between a workspace and a worker: messages, manifests, and the channel that carries them.

mod batches;
mod channel;
mod fault;
mod finding;
mod grant;
mod greeting;
mod line;
mod manifest;
mod message;
mod roster;
mod tls;
mod true_rows;
mod url;

pub use batches::{BatchDecoder, BatchEncoder, compact};
pub use channel::{Channel, ChannelError, PIECE_BYTES, Release, take_frame};
pub use fault::Fault;
pub use finding::{Finding, Verdict};
pub use grant::{Counted, Grant, Ticket, Usage, Visit};
pub use greeting::{Greeting, LEVEL, RELEASE};
pub use line::Line;
pub use manifest::{Description, Manifest, ManifestError, Reader, SegmentEntry, SignedManifest, TableKeys};
pub use message::{HeldSegment, Holding, NamedManifest, Reply, Request, StorageState, Supplied};
pub use roster::{Grain, Handled, Roster, RosterEntry};
pub use tls::{Acceptor, Peer, connect};
pub use true_rows::TrueRows;
pub use url::{UrlError, WorkerUrl, shares_a_host};
