//! The workspace's side of every site: it connects and attests, uploads, runs plans, and does the local finish.

mod change;
mod checkup;
mod client;
mod connection;
mod draft;
mod errands;
mod error;
mod holdings;
mod joint;
mod ledger;
mod local;
mod order;
mod restrictions;
mod rework;
mod run;
mod segments;
mod shared;
mod sites;
mod spool;
mod stage;
mod supply;
mod table;
mod upload;

pub use change::Change;
pub use client::{Client, Setup};
pub use connection::Witness;
pub use draft::Draft;
pub use error::{ClientError, SiteError};
pub use holdings::{CaughtUp, free_name};
pub use restrictions::{Exit, Restrictions};
pub use run::{Batches, Witnesses};
pub use shared::{Invitation, shelve};
pub use sites::{LOCAL, PARTIES, trust_in, trust_of};
pub use spool::Spool;
pub use stage::SIMULATED;
pub use table::{Table, table_named};
