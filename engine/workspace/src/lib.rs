//! The analyst's folder: the keyring, and a catalog in which every record is sealed.

mod backup;
mod catalog;
mod collaborations;
mod disclosed;
mod error;
pub mod keychain;
mod keyring;
mod log;
mod records;
mod workspace;

pub use backup::{BackupReader, BackupSecret, BackupWriter, is_backup};
pub use catalog::{Record, Transaction};
pub use collaborations::{AgreementRecord, AuditRecord, CollaborationRecord, MailboxRecord};
pub use disclosed::{Disclosed, DisclosedFact, DisclosedTo, Through};
pub use error::WorkspaceError;
pub use log::{
    Consent, Event, EventKind, ForBackup, ForDelegation, ForExport, ForSharing, LogEntry, LoggedTable,
    verify_log_export,
};
pub use records::{
    Attestation, BudgetRecord, Chore, Colleague, Desk, Errand, HistoryEntry, ImportedFile, LastResult, Preferences,
    QueryVersions, Restored, Rework, Reworking, Seat, Sent, SiteRecord, Tab, TableRecord, now_ms,
};
pub use workspace::{Workspace, WriterLock, default_folder};
