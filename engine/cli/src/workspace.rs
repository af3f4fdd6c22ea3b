//! Finding the workspace and its passphrase.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use hadal_api::{Engine, Failure, Workspace, WorkspaceState, bundled_setup, default_folder};

pub const PASSPHRASE: &str = "HADAL_PASSPHRASE";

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
    // With no workspace there is nothing to ask for, and unlocking says so.
    let is_absent = engine.status().await?.workspace == WorkspaceState::Absent;
    engine.unlock(if is_absent { String::new() } else { secret(PASSPHRASE, "Passphrase")? }).await?;
    Ok(engine)
}

fn secret(variable: &str, name: &str) -> Result<String, Failure> {
    match env::var(variable) {
        Ok(secret) => Ok(secret),
        Err(_) if io::stdin().is_terminal() => rpassword::prompt_password(format!("{name}: ")).map_err(Failure::other),
        Err(_) => Err(Failure::other(format!("there is no terminal to ask at. Set {variable}"))),
    }
}

fn new_passphrase() -> Result<String, Failure> {
    let passphrase = secret(PASSPHRASE, "New passphrase")?;
    match secret(PASSPHRASE, "The same again")? == passphrase {
        true => Ok(passphrase),
        false => Err(Failure::other("the two passphrases differ. Try again")),
    }
}

pub async fn init() -> Result<(), Failure> {
    let engine = locked()?;
    let status = engine.status().await?;
    let passphrase = if status.workspace == WorkspaceState::Absent { new_passphrase()? } else { String::new() };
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
    locked()?.recover(secret("HADAL_RECOVERY_KEY", "Recovery key")?, new_passphrase()?).await?;
    eprintln!("The passphrase is changed. The recovery key stays the same.");
    Ok(())
}
