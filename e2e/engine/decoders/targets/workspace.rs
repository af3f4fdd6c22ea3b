//! A workspace's own files.

use std::sync::LazyLock;

use hadal_crypto::{MasterKey, RecoveryKey};
use hadal_workspace::{Workspace, WorkspaceError};
use serde_json::{Value, json};

use super::{Target, fixtures, text};

pub const TARGETS: &[Target] = &[
    Target { name: "backups", run: backup, samples: backups },
    Target { name: "keyrings", run: keyring, samples: keyrings },
];

static WORKSPACE: LazyLock<(Workspace, tempfile::TempDir)> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    (Workspace::create(&folder.path().join("workspace"), "a long passphrase").unwrap().0, folder)
});

/// That of another workspace, whose framing is read and whose first piece is refused. And an exported log.
fn backups() -> Vec<Vec<u8>> {
    let mut log = Vec::new();
    WORKSPACE.0.export_log(&mut log).unwrap();
    [fixtures("stored", ".hadal-backup"), vec![log]].concat()
}

fn backup(input: &[u8]) -> Option<()> {
    let is_backup = WORKSPACE.0.read_backup(Box::new(std::io::Cursor::new(input.to_vec()))).is_ok();
    (is_backup || hadal_workspace::verify_log_export(text(input)?).is_ok()).then_some(())
}

fn recovery_key() -> String {
    "0".repeat(64)
}

fn keyrings() -> Vec<Vec<u8>> {
    let wrapped = RecoveryKey::parse(&recovery_key()).unwrap().wrap_key(&MasterKey::generate(), &[]);
    let argon2id = json!({"memory_kib": 8, "passes": 1, "lanes": 1, "salt": "00".repeat(16)});
    let keyring =
        json!({"format": 1, "argon2id": argon2id, "under_passphrase": wrapped, "under_recovery_key": wrapped});
    vec![keyring.to_string().into()]
}

fn keyring(input: &[u8]) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("keyring.json"), input).unwrap();
    // Argon2 is asked only for what is quick, or must be refused.
    let memory_kib = serde_json::from_slice::<Value>(input).ok().and_then(|own| own["argon2id"]["memory_kib"].as_u64());
    if memory_kib.is_some_and(|kib| !(65..=2 << 20).contains(&kib)) {
        drop(Workspace::unlock(folder.path(), "a long passphrase"));
    }
    // An empty passphrase is refused after the master key is opened, and before it is stretched.
    let outcome = Workspace::recover(folder.path(), &recovery_key(), "");
    matches!(outcome, Err(WorkspaceError::ShortPassphrase(_))).then_some(())
}
