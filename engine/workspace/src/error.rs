use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum WorkspaceError {
    #[error("there is no workspace at {0}. Make one with `hadal init`")]
    Absent(PathBuf),
    #[error("there is already a workspace at {0}. To make another, set HADAL_WORKSPACE to a new folder")]
    Exists(PathBuf),
    #[error("the passphrase is wrong. If it is lost, set a new one with the recovery key")]
    WrongPassphrase,
    #[error("the recovery key is wrong. It has eight groups of eight characters")]
    WrongRecoveryKey,
    #[error("the passphrase needs at least {0} characters")]
    ShortPassphrase(usize),
    #[error("{0} is damaged. Restore the workspace from a backup, into a new folder")]
    Damaged(PathBuf),
    #[error("{0} is missing. Restore the workspace from a backup, into a new folder")]
    Missing(PathBuf),
    #[error("{0} was written by a later version of Hadal. Upgrade this one")]
    TooNew(PathBuf),
    #[error("the log has been tampered with: {0}. Keep the workspace as it is, and tell whoever reviews it")]
    Log(String),
    #[error("this export of a log cannot be trusted: {0}")]
    LogExport(&'static str),
    #[error("cannot read the backup: {0}")]
    Backup(&'static str),
    #[error("cannot use the system's keychain: {0}. Use the passphrase instead")]
    Keychain(String),
    #[error("cannot use {0}: {1}")]
    Io(PathBuf, io::Error),
    #[error("cannot use the workspace's catalog: {0}. Check that its disk has room, and try again")]
    Catalog(#[from] rusqlite::Error),
}
