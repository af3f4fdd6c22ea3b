//! `hadal-worker`: stores segments, proves what it is, and runs the plans of the workspaces on its allow-list.

mod collab;
mod collateral;
mod connection;
mod detour;
mod doctor;
mod grant;
mod help;
mod journal;
mod monitor;
mod oblivious;
mod party;
mod program;
mod query;
mod room;
mod server;
mod settings;
mod storage;
mod threads;
mod turns;

use std::io;

pub use doctor::Doctor;
use journal::Journal;
pub use program::{Options, main};
pub use server::Worker;
pub use settings::{Access, Settings, Size};
pub use storage::BucketSettings;

/// The decoders of a worker's own files, for fuzzing.
pub mod files {
    pub use crate::collab::Part;
    pub use crate::storage::{cached_block, identity_in, site_id};
}

fn explain(what: String) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{what}: {error}"))
}
