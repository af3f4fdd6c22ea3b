//! Throwaway workspaces, and the tables in them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hadal_api::{
    Engine, ImportMode, PolicyText, SitePolicy, Source, TableImport, bundled_setup, table_name_for,
    throwaway_passphrase,
};
use hadal_plan::{Planning, Protection, Sensitivity};

use crate::Result;

pub(crate) const ALL_LOW: &str = "default_sensitivity = \"low\"";

pub(crate) fn allowing_simulated() -> SitePolicy {
    SitePolicy { allow_simulated: true, ..SitePolicy::default() }
}

pub(crate) fn planning_for<'a>(workload: impl IntoIterator<Item = &'a str>) -> Planning {
    Planning { workload: Some(Vec::from_iter(workload).join(";\n")), ..Planning::default() }
}

/// What a worker's `--allow` takes.
pub(crate) async fn identity_of(engine: &Engine) -> Result<String> {
    Ok(engine.status().await?.identity.ok_or("the workspace is locked")?)
}

/// A new workspace, with the given files imported at `local` at one sensitivity.
pub(crate) async fn loaded(folder: &Path, files: &[PathBuf], sensitivity: Sensitivity) -> Result<Arc<Engine>> {
    let policy = format!("default_sensitivity = \"{sensitivity}\"");
    imported(folder, files, &policy, None, None).await
}

/// The same, designed for these named queries within the usual storage budget.
pub(crate) async fn loaded_as_ciphertext<Name>(
    folder: &Path,
    files: &[PathBuf],
    policy: &str,
    queries: &[(Name, String)],
) -> Result<Arc<Engine>> {
    eprintln!("Importing");
    let planning = planning_for(queries.iter().map(|(_, sql)| sql.as_str()));
    imported(folder, files, policy, Some(Protection::Ciphertext), Some(planning)).await
}

pub(crate) async fn imported(
    folder: &Path,
    files: &[PathBuf],
    policy: &str,
    protection: Option<Protection>,
    planning: Option<Planning>,
) -> Result<Arc<Engine>> {
    let engine = workspace(folder).await?;
    import_into(&engine, None, files, policy, protection, planning).await?;
    Ok(engine)
}

pub(crate) async fn workspace(folder: &Path) -> Result<Arc<Engine>> {
    let engine = Engine::new(folder.to_owned(), bundled_setup());
    engine.create_workspace(throwaway_passphrase()).await?;
    Ok(engine)
}

pub(crate) async fn import_into(
    engine: &Arc<Engine>,
    site: Option<&str>,
    files: &[PathBuf],
    policy: &str,
    protection: Option<Protection>,
    planning: Option<Planning>,
) -> Result<()> {
    let request = |path: String| TableImport {
        table: table_name_for(&path),
        files: Source::Path { path }.into(),
        key: None,
        mode: ImportMode::Create,
        policy: None,
        planning: planning.clone(),
        policy_file: Some(PolicyText { name: "policy".into(), text: policy.to_owned() }),
    };
    let requests: Vec<_> = files.iter().map(|file| request(file.display().to_string())).collect();
    let job = engine.start_import(requests, site.map(str::to_owned), protection).await?;
    engine.finish_job(&job, drop).await?;
    Ok(())
}
