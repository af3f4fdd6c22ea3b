//! The site `local`: the same worker as any other, as a child process on loopback. For a trial of `shares` it has three.

use std::process::Stdio;

use hadal_protocol::WorkerUrl;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::{Client, LOCAL, SiteError};

/// The worker exits when its standard input closes, which it does when this is dropped or the engine dies.
pub(crate) struct LocalWorker {
    child: Child,
    url: WorkerUrl,
}

impl Client {
    /// Starts the worker if it is not running.
    pub(crate) async fn local_url(&self, party: usize) -> Result<WorkerUrl, SiteError> {
        let mut local = self.local[party].lock().await;
        if let Some(worker) = &mut *local
            && matches!(worker.child.try_wait(), Ok(None))
        {
            return Ok(worker.url.clone());
        }
        Ok(local.insert(self.start_local(party).await?).url.clone())
    }

    pub(crate) fn local_folder(&self, party: usize) -> std::path::PathBuf {
        let first = self.workspace.local_site();
        if party == 0 { first } else { first.with_file_name(format!("{LOCAL}-{}", party + 1)) }
    }

    async fn start_local(&self, party: usize) -> Result<LocalWorker, SiteError> {
        let program = &self.setup.worker_program;
        let failed = |cause: &dyn std::fmt::Display| SiteError::Local(format!("{}: {cause}", program.display()));
        let mut child = Command::new(program)
            .args([
                "--bundled",
                "--listen",
                "127.0.0.1:0",
                "--simulate",
                "--allow",
                &self.workspace.identity().public().to_string(),
            ])
            .arg("--data")
            .arg(self.local_folder(party))
            .env_remove("HADAL_PASSPHRASE")
            .env_remove("HADAL_NEW_PASSPHRASE")
            .env_remove("HADAL_RECOVERY_KEY")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| failed(&format!("{error}. Install Hadal again")))?;
        let mut line = String::new();
        if let Some(output) = child.stdout.take() {
            BufReader::new(output).read_line(&mut line).await.map_err(|error| failed(&error))?;
        }
        match line.parse() {
            Ok(url) => Ok(LocalWorker { child, url }),
            Err(_) => Err(failed(
                &String::from_utf8_lossy(&child.wait_with_output().await.map_err(|error| failed(&error))?.stderr)
                    .trim(),
            )),
        }
    }
}
