//! The analyst's folder: the keyring, and a catalog in which every record is sealed.

mod catalog;
mod error;
mod keyring;
mod records;
mod workspace;

pub use catalog::{Record, Transaction};
pub use error::WorkspaceError;
pub use records::{
    Attestation, Chore, Desk, Errand, HistoryEntry, LastResult, QueryVersions, SiteRecord, Tab, TableRecord, now_ms,
};
pub use workspace::{Workspace, WriterLock, default_folder};
