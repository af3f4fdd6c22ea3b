//! Finding the workspace and its passphrase.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use hadal_api::{Engine, Failure, Preferences, Workspace, WorkspaceState, bundled_setup, default_folder};

use crate::output::{print, warn};

pub const PASSPHRASE: &str = "HADAL_PASSPHRASE";
pub const NEW_PASSPHRASE: &str = "HADAL_NEW_PASSPHRASE";
pub const RECOVERY_KEY: &str = "HADAL_RECOVERY_KEY";

pub fn locked() -> Result<Arc<Engine>, Failure> {
    let folder =
        env::var_os("HADAL_WORKSPACE").filter(|folder| !folder.is_empty()).map(Into::into).or_else(default_folder);
    Ok(Engine::new(
        folder.ok_or_else(|| Failure::other("there is no data folder here. Set HADAL_WORKSPACE"))?,
        bundled_setup(),
    ))
}

pub async fn unlocked() -> Result<Arc<Engine>, Failure> {
    let engine = locked()?;
    let status = engine.status().await?;
    if status.keychain && env::var_os(PASSPHRASE).is_none() {
        match engine.unlock_from_keychain().await {
            Ok(()) => return Ok(engine),
            Err(failure) => warn(Some(format!("The keychain did not unlock the workspace. {failure}"))),
        }
    }
    // With no workspace there is nothing to ask for, and unlocking says so.
    let is_absent = status.workspace == WorkspaceState::Absent;
    engine.unlock(if is_absent { String::new() } else { secret(PASSPHRASE, "Passphrase")? }).await?;
    Ok(engine)
}

pub fn secret(variable: &str, name: &str) -> Result<String, Failure> {
    match env::var(variable) {
        Ok(secret) => Ok(secret),
        Err(_) if io::stdin().is_terminal() => rpassword::prompt_password(format!("{name}: ")).map_err(Failure::other),
        Err(_) => Err(Failure::other(format!("there is no terminal to ask at. Set {variable}"))),
    }
}

pub fn new_passphrase(variable: &str) -> Result<String, Failure> {
    let passphrase = secret(variable, "New passphrase")?;
    match secret(variable, "The same again")? == passphrase {
        true => Ok(passphrase),
        false => Err(Failure::other("the two passphrases differ. Try again")),
    }
}

pub async fn init() -> Result<(), Failure> {
    let engine = locked()?;
    let status = engine.status().await?;
    let passphrase =
        if status.workspace == WorkspaceState::Absent { new_passphrase(PASSPHRASE)? } else { String::new() };
    let recovery_key = engine.create_workspace(passphrase).await?;
    eprintln!("Made a workspace at {}.", status.path);
    eprintln!(
        "This is its recovery key. Keep it somewhere safe: it is shown only now, and nothing else replaces a lost passphrase."
    );
    let printed = writeln!(io::stdout(), "{recovery_key}");
    if let Err(error) = printed {
        engine.lock().await?;
        Workspace::abandon(status.path.as_ref());
        return Err(Failure::other(format!(
            "cannot print the recovery key ({error}), so the workspace is removed. Try again"
        )));
    }
    Ok(())
}

pub async fn recover() -> Result<(), Failure> {
    locked()?.recover(secret(RECOVERY_KEY, "Recovery key")?, new_passphrase(PASSPHRASE)?).await?;
    eprintln!("The passphrase is changed. The recovery key stays the same.");
    Ok(())
}

pub async fn change_passphrase() -> Result<(), Failure> {
    let (engine, passphrase) = (locked()?, secret(PASSPHRASE, "Present passphrase")?);
    engine.unlock(passphrase.clone()).await?;
    engine.change_passphrase(passphrase, new_passphrase(NEW_PASSPHRASE)?).await?;
    eprintln!(
        "The passphrase is changed. The recovery key stays the same, and earlier backups keep the old passphrase."
    );
    eprintln!(
        "An old copy or backup with its old passphrase can still read and change all of this workspace's tables at their sites, later rows too."
    );
    eprintln!("If one was stolen, make a new workspace, and have this one's identity taken off the allow-lists.");
    Ok(())
}

pub async fn settings(idle_minutes: Option<u32>, keychain: Option<bool>) -> Result<(), Failure> {
    let passphrase = (keychain == Some(true)).then(|| secret(PASSPHRASE, "Passphrase")).transpose()?;
    let engine = match passphrase.clone() {
        Some(passphrase) => {
            let engine = locked()?;
            engine.unlock(passphrase).await.map(|()| engine)?
        }
        None => unlocked().await?,
    };
    if let Some(idle_minutes) = idle_minutes {
        engine.save_preferences(Preferences { idle_minutes }).await?;
    }
    if keychain.is_some() {
        engine.set_keychain(passphrase).await?;
    }
    crate::output::remarks("restricted", &engine.restrictions().await?);
    let keychain = if engine.status().await?.keychain { "on" } else { "off" };
    print(format!("idle-minutes {}\nkeychain {keychain}", engine.preferences().await?.idle_minutes))
}
