//! The workspace's side of every site: it connects and attests, uploads, runs plans, and does the local finish.

mod change;
mod client;
mod connection;
mod error;
mod local;
mod run;
mod sites;
mod table;
mod upload;

pub use change::Change;
pub use client::{Client, Setup};
pub use connection::Witness;
pub use error::{ClientError, SiteError};
pub use run::{Batches, Witnesses};
pub use sites::{LOCAL, trust_in};
pub use table::Table;
pub use upload::Upload;
