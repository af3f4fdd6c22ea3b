use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use hadal_crypto::{Identity, MasterKey, RecoveryKey, Sealed, TableKey};
use hadal_plan::TableId;
use rusqlite::TransactionBehavior;

use crate::catalog::Catalog;
use crate::keyring::{self, Keyring, Stretch};
use crate::{Event, EventKind, Transaction, WorkspaceError};

/// An unlocked workspace. Dropping it locks it.
pub struct Workspace {
    pub(crate) folder: PathBuf,
    pub(crate) master: MasterKey,
    identity: Identity,
    pub(crate) catalog: Catalog,
}

/// The right to change tables, held by one writer among all processes. The system frees it if its holder dies.
pub struct WriterLock {
    file: File,
}

impl Drop for WriterLock {
    fn drop(&mut self) {
        // Closing is not enough: a worker that another thread is starting has a copy of the descriptor for a moment.
        let _ = self.file.unlock();
    }
}

pub fn default_folder() -> Option<PathBuf> {
    dirs::data_dir().map(|data| data.join("hadal").join("workspace"))
}

pub(crate) fn make_private_folder(path: &Path) -> Result<(), WorkspaceError> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|error| WorkspaceError::Io(path.to_owned(), error))
}

impl Workspace {
    pub fn exists(folder: &Path) -> bool {
        keyring::path(folder).exists() || Catalog::path(folder).exists()
    }

    pub fn create(folder: &Path, passphrase: &str) -> Result<(Self, RecoveryKey), WorkspaceError> {
        Self::create_with(folder, passphrase, Stretch::fresh())
    }

    /// Its passphrase is hardly stretched, and so is quick to guess. No command may call this.
    #[doc(hidden)]
    pub fn create_for_tests(folder: &Path, passphrase: &str) -> Result<(Self, RecoveryKey), WorkspaceError> {
        Self::create_with(folder, passphrase, Stretch::for_tests())
    }

    fn create_with(folder: &Path, passphrase: &str, stretch: Stretch) -> Result<(Self, RecoveryKey), WorkspaceError> {
        if Self::exists(folder) {
            return Err(WorkspaceError::Exists(folder.to_owned()));
        }
        let (master, recovery) = (MasterKey::generate(), RecoveryKey::generate());
        let keyring = Keyring::new(&master, passphrase, stretch, &recovery)?;
        make_private_folder(folder)?;
        keyring.write(folder, false)?;
        let made = Catalog::create(folder).and_then(|()| Self::with_key(folder, master));
        let made = made.and_then(|workspace| workspace.write(|catalog| catalog.begin_log()).map(|()| workspace));
        Ok((made.inspect_err(|_| Self::abandon(folder))?, recovery))
    }

    /// Undoes [`create`](Self::create), where nobody has seen the recovery key.
    pub fn abandon(folder: &Path) {
        let _ = (fs::remove_file(keyring::path(folder)), fs::remove_file(Catalog::path(folder)));
    }

    pub fn unlock(folder: &Path, passphrase: &str) -> Result<Self, WorkspaceError> {
        Self::with_key(folder, Keyring::read(folder)?.open(passphrase)?)
    }

    /// Sets a new passphrase. The recovery key stays valid.
    pub fn recover(folder: &Path, recovery_key: &str, new_passphrase: &str) -> Result<Self, WorkspaceError> {
        let keyring = Keyring::read(folder)?;
        let recovery = RecoveryKey::parse(recovery_key).map_err(|_| WorkspaceError::WrongRecoveryKey)?;
        let master = keyring.recover(&recovery)?;
        keyring.with_passphrase(&master, new_passphrase)?.write(folder, true)?;
        let workspace = Self::with_key(folder, master)?;
        workspace.log(Event::new(EventKind::Workspace, "Set a new passphrase with the recovery key.", []))?;
        Ok(workspace)
    }

    /// Asks for the present one even of an unlocked workspace, which may have been left unattended.
    pub fn change_passphrase(&self, passphrase: &str, new_passphrase: &str) -> Result<(), WorkspaceError> {
        let keyring = Keyring::read(&self.folder)?;
        let master = keyring.open(passphrase)?;
        keyring.with_passphrase(&master, new_passphrase)?.write(&self.folder, true)?;
        self.log(Event::new(EventKind::Workspace, "Changed the passphrase.", []))
    }

    /// So that what was removed from the catalog does not linger in its journal. Another process's reading may prevent it.
    pub fn flush(&self) {
        let _ = self.catalog.flush();
    }

    pub(crate) fn with_key(folder: &Path, master: MasterKey) -> Result<Self, WorkspaceError> {
        let workspace =
            Self { folder: folder.to_owned(), identity: master.identity(), catalog: Catalog::open(folder)?, master };
        make_private_folder(&workspace.scratch())?;
        Ok(workspace)
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// The data folder of the site `local`.
    pub fn local_site(&self) -> PathBuf {
        self.folder.join("local")
    }

    /// For sealed files that last no longer than the process.
    pub fn scratch(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    pub fn read<T>(&self, work: impl FnOnce(&Transaction) -> Result<T, WorkspaceError>) -> Result<T, WorkspaceError> {
        self.catalog.transact(&self.master, TransactionBehavior::Deferred, work)
    }

    /// All that `work` does is committed durably, or none of it.
    pub fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T, WorkspaceError>) -> Result<T, WorkspaceError> {
        self.try_write(work)
    }

    /// As [`write`](Self::write), for work that has reasons of its own to fail.
    pub fn try_write<T, E: From<WorkspaceError>>(
        &self,
        work: impl FnOnce(&Transaction) -> Result<T, E>,
    ) -> Result<T, E> {
        self.catalog.transact(&self.master, TransactionBehavior::Immediate, work)
    }

    /// `None` while another writer has it.
    pub fn try_lock_for_writing(&self) -> Result<Option<WriterLock>, WorkspaceError> {
        let path = self.folder.join("writer.lock");
        let file = File::create(&path).map_err(|error| WorkspaceError::Io(path.clone(), error))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(WriterLock { file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(WorkspaceError::Io(path, error)),
        }
    }

    pub fn wrap_table_key(&self, table: TableId, key: &TableKey) -> Sealed {
        self.master.wrap_key(key, &table.0)
    }

    pub fn unwrap_table_key(&self, table: TableId, wrapped: &Sealed) -> Result<TableKey, WorkspaceError> {
        self.master.unwrap_key(wrapped, &table.0).map_err(|_| self.damaged())
    }

    pub fn damaged(&self) -> WorkspaceError {
        WorkspaceError::Damaged(Catalog::path(&self.folder))
    }
}
