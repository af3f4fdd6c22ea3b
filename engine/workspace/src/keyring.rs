//! `keyring.json`: the master key, wrapped once under the passphrase and once under the recovery key.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use argon2::{Algorithm, Argon2, Params, Version};
use hadal_crypto::{KEY_BYTES, MasterKey, PassphraseKey, RecoveryKey, Sealed};
use serde::{Deserialize, Serialize};

use crate::WorkspaceError;

const FORMAT: u64 = 1;
const MIN_PASSPHRASE_CHARS: usize = 8;
/// Keep a damaged keyring from asking for all of the machine's memory, or for years.
const MAX_MEMORY_KIB: u32 = 2 << 20;
const MAX_PASSES: u32 = 16;
const MAX_LANES: u32 = 64;

#[derive(Serialize, Deserialize)]
pub(crate) struct Keyring {
    format: u64,
    argon2id: Stretch,
    under_passphrase: Sealed,
    under_recovery_key: Sealed,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Stretch {
    memory_kib: u32,
    passes: u32,
    lanes: u32,
    #[serde(with = "hex")]
    salt: [u8; 16],
}

impl Stretch {
    /// RFC 9106's second recommended setting.
    pub(crate) fn fresh() -> Self {
        Self { memory_kib: 64 << 10, passes: 3, lanes: 4, salt: hadal_crypto::random() }
    }

    /// The least that Argon2 takes.
    pub(crate) fn for_tests() -> Self {
        Self { memory_kib: 8, passes: 1, lanes: 1, ..Self::fresh() }
    }

    fn key(&self, passphrase: &str) -> Option<PassphraseKey> {
        (self.memory_kib <= MAX_MEMORY_KIB && self.passes <= MAX_PASSES && self.lanes <= MAX_LANES).then_some(())?;
        let params = Params::new(self.memory_kib, self.passes, self.lanes, Some(KEY_BYTES)).ok()?;
        let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
        PassphraseKey::stretched(|key| argon2.hash_password_into(passphrase.as_bytes(), &self.salt, key)).ok()
    }
}

pub(crate) fn path(folder: &Path) -> PathBuf {
    folder.join("keyring.json")
}

impl Keyring {
    pub(crate) fn new(
        master: &MasterKey,
        passphrase: &str,
        argon2id: Stretch,
        recovery: &RecoveryKey,
    ) -> Result<Self, WorkspaceError> {
        Self::wrapping(master, passphrase, argon2id, recovery.wrap_key(master, &[]))
    }

    /// The recovery key stays valid.
    pub(crate) fn with_passphrase(self, master: &MasterKey, passphrase: &str) -> Result<Self, WorkspaceError> {
        Self::wrapping(master, passphrase, Stretch::fresh(), self.under_recovery_key)
    }

    fn wrapping(
        master: &MasterKey,
        passphrase: &str,
        argon2id: Stretch,
        under_recovery_key: Sealed,
    ) -> Result<Self, WorkspaceError> {
        if passphrase.chars().count() < MIN_PASSPHRASE_CHARS {
            return Err(WorkspaceError::ShortPassphrase(MIN_PASSPHRASE_CHARS));
        }
        let under_passphrase = argon2id.key(passphrase).ok_or(WorkspaceError::WrongPassphrase)?.wrap_key(master, &[]);
        Ok(Self { format: FORMAT, argon2id, under_passphrase, under_recovery_key })
    }

    pub(crate) fn read(folder: &Path) -> Result<Self, WorkspaceError> {
        let path = path(folder);
        let bytes = std::fs::read(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound if crate::Workspace::exists(folder) => WorkspaceError::Missing(path.clone()),
            io::ErrorKind::NotFound => WorkspaceError::Absent(folder.to_owned()),
            _ => WorkspaceError::Io(path.clone(), error),
        })?;
        let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if json["format"].as_u64() > Some(FORMAT) {
            return Err(WorkspaceError::TooNew(path));
        }
        serde_json::from_value(json).map_err(|_| WorkspaceError::Damaged(path))
    }

    /// The file appears whole or not at all.
    pub(crate) fn write(&self, folder: &Path, may_replace: bool) -> Result<(), WorkspaceError> {
        let write = || {
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(&serde_json::to_vec_pretty(self)?)?;
            draft.as_file().sync_all()?;
            if may_replace { draft.persist(path(folder)) } else { draft.persist_noclobber(path(folder)) }?;
            // Not every platform can sync a folder.
            let _ = std::fs::File::open(folder).and_then(|folder| folder.sync_all());
            io::Result::Ok(())
        };
        write().map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => WorkspaceError::Exists(folder.to_owned()),
            _ => WorkspaceError::Io(path(folder), error),
        })
    }

    pub(crate) fn open(&self, passphrase: &str) -> Result<MasterKey, WorkspaceError> {
        let master = self.argon2id.key(passphrase).and_then(|key| key.unwrap_key(&self.under_passphrase, &[]).ok());
        master.ok_or(WorkspaceError::WrongPassphrase)
    }

    pub(crate) fn recover(&self, recovery: &RecoveryKey) -> Result<MasterKey, WorkspaceError> {
        recovery.unwrap_key(&self.under_recovery_key, &[]).map_err(|_| WorkspaceError::WrongRecoveryKey)
    }
}
