use hadal_api::{Failure, WorkspaceState};

use crate::output::summarize;
use crate::workspace::{PASSPHRASE, RECOVERY_KEY, locked, new_passphrase, secret, unlocked};

pub async fn backup(file: String, sites: Vec<String>) -> Result<(), Failure> {
    let engine = unlocked().await?;
    engine.backup(sites.clone(), Some(file.clone())).await?;
    eprintln!("Wrote {file}. The present passphrase opens it, and so does the recovery key.");
    for site in engine.sites().await?.iter().filter(|site| !site.urls.is_empty() && !site.tables.is_empty()) {
        if !sites.iter().any(|name| hadal_plan::same_name(name, &site.name)) {
            eprintln!(
                "  note: It has the keys, and not the data, of the tables at site {0}. Add --site {0} for that.",
                site.name
            );
        }
    }
    Ok(())
}

pub async fn restore(file: String, recover: bool) -> Result<(), Failure> {
    let engine = locked()?;
    let (engine, secret, new_passphrase) = match engine.status().await?.workspace {
        WorkspaceState::Absent if recover => {
            (engine, Some(secret(RECOVERY_KEY, "Recovery key")?), Some(new_passphrase(PASSPHRASE)?))
        }
        WorkspaceState::Absent => (engine, Some(secret(PASSPHRASE, "The backup's passphrase")?), None),
        _ => (unlocked().await?, None, None),
    };
    engine.restore(crate::import::source(&engine, file).await?, secret, new_passphrase).await.map(summarize)
}
