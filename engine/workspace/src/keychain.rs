//! The passphrase in the system's keychain. The file `keychain` names its entry, and is there only if that was asked for.

use std::fs;
use std::path::Path;

use ::keyring::{Entry, Error};
use zeroize::Zeroizing;

use crate::WorkspaceError;

const SERVICE: &str = "Hadal";
const FILE: &str = "keychain";
const FORMAT: &str = "hadal-keychain/1 ";

fn account(folder: &Path) -> Option<String> {
    Some(fs::read_to_string(folder.join(FILE)).ok()?.strip_prefix(FORMAT)?.trim().to_owned())
}

fn refusal(error: Error) -> WorkspaceError {
    WorkspaceError::Keychain(match error {
        Error::NoDefaultStore => "this system has none that is running".to_owned(),
        Error::NoEntry => "it no longer has the passphrase".to_owned(),
        other => other.to_string(),
    })
}

pub fn is_used(folder: &Path) -> bool {
    account(folder).is_some()
}

pub fn keep(folder: &Path, passphrase: &str) -> Result<(), WorkspaceError> {
    let account = account(folder).unwrap_or_else(|| format!("workspace {}", hex::encode(hadal_crypto::random::<8>())));
    Entry::new(SERVICE, &account).and_then(|entry| entry.set_password(passphrase)).map_err(refusal)?;
    fs::write(folder.join(FILE), format!("{FORMAT}{account}\n"))
        .map_err(|error| WorkspaceError::Io(folder.join(FILE), error))
}

pub fn fetch(folder: &Path) -> Result<Zeroizing<String>, WorkspaceError> {
    let entry = account(folder).ok_or(Error::NoEntry).and_then(|account| Entry::new(SERVICE, &account));
    entry.and_then(|entry| entry.get_password()).map(Zeroizing::new).map_err(refusal)
}

pub fn forget(folder: &Path) -> Result<(), WorkspaceError> {
    let Some(account) = account(folder) else { return Ok(()) };
    match Entry::new(SERVICE, &account).and_then(|entry| entry.delete_credential()) {
        Ok(()) | Err(Error::NoEntry) => {
            fs::remove_file(folder.join(FILE)).map_err(|error| WorkspaceError::Io(folder.join(FILE), error))
        }
        Err(error) => Err(refusal(error)),
    }
}
