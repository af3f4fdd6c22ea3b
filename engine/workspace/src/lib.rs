//! The analyst's folder: the keyring, and a catalog in which every record is sealed.

mod backup;
mod catalog;
mod error;
pub mod keychain;
mod keyring;
mod log;
mod records;
mod workspace;

pub use backup::{BackupReader, BackupSecret, BackupWriter};
pub use catalog::{Record, Transaction};
pub use error::WorkspaceError;
pub use log::{Consent, Event, EventKind, ForBackup, ForExport, ForSharing, LogEntry, LoggedTable, verify_log_export};
pub use records::{
    Attestation, BudgetRecord, Chore, Colleague, Desk, Errand, HistoryEntry, ImportedFile, LastResult, Preferences,
    QueryVersions, Restored, Rework, Reworking, Seat, Sent, SiteRecord, Tab, TableRecord, now_ms,
};
pub use workspace::{Workspace, WriterLock, default_folder};
