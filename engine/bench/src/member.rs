use std::fs;
use std::path::Path;
use std::sync::Arc;

use hadal_api::Engine;

use crate::Result;
use crate::process::WorkerProcess;
use crate::workspaces::{allowing_simulated, identity_of, import_into, workspace};

const SITE: &str = "ours";

/// A throwaway member of a collaboration: a workspace with tables, and a simulated worker of its own.
pub struct Member {
    pub engine: Arc<Engine>,
    name: String,
    _worker: WorkerProcess,
}

impl Member {
    /// Each table comes with its CSV text.
    pub async fn start(folder: &Path, name: &str, tables: &[(&str, String)], policy: &str) -> Result<Self> {
        let folder = folder.join(name);
        let engine = workspace(&folder.join("workspace")).await?;
        let identity = identity_of(&engine).await?;
        let worker = WorkerProcess::start(&folder.join("worker"), &["--simulate", "--allow", &identity])?;
        engine.add_site(SITE.to_owned(), vec![worker.url.clone()], allowing_simulated(), false).await?;
        let files = Vec::from_iter(tables.iter().map(|(table, _)| folder.join(format!("{table}.csv"))));
        files.iter().zip(tables).try_for_each(|(file, (_, text))| fs::write(file, text))?;
        if !files.is_empty() {
            import_into(&engine, Some(SITE), &files, policy, None, None).await?;
        }
        Ok(Self { engine, name: name.to_owned(), _worker: worker })
    }

    pub async fn card(&self, tables: Vec<String>, names_only: bool) -> Result<String> {
        Ok(String::from_utf8(
            self.engine.write_card(self.name.clone(), SITE.to_owned(), tables, Some(names_only), None).await?,
        )?)
    }

    /// Each signs the latest agreement, which the first has drafted, and then all have the news.
    pub async fn sign_all(members: &[Self], collaboration: &str) -> Result<()> {
        for Self { engine, .. } in members {
            engine.sync_collaborations(None).await?;
            let agreement = engine.agreement(collaboration.to_owned(), None).await?.info.digest;
            engine.finish_job(&engine.start_signing(collaboration.to_owned(), agreement).await?, drop).await?;
        }
        for Self { engine, .. } in members {
            engine.sync_collaborations(None).await?;
        }
        Ok(())
    }
}
