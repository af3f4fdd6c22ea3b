//! Long work, which a caller watches and may cancel.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use hadal_client::{Change, Client};
use serde::Serialize;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::engine::{Session, held};
use crate::{Engine, Failure, FailureKind, FilePreview, ImportedTable, TableHealth};

/// How long a request for status waits for news.
pub(crate) const POLL: Duration = Duration::from_millis(200);
/// Enough that whoever follows a job reads its outcome before it is forgotten.
const ENDED_JOBS: usize = 32;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Outcome {
    Previews { files: Vec<FilePreview> },
    Imported { tables: Vec<ImportedTable> },
    Changed { summary: Summary },
    Verified { tables: Vec<TableHealth> },
}

/// What a command did, in sentences.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Summary {
    pub done: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Summary {
    pub(crate) fn of(done: impl ToString) -> Self {
        Self { done: done.to_string(), notes: Vec::new(), warnings: Vec::new() }
    }
}

impl From<Summary> for Outcome {
    fn from(summary: Summary) -> Self {
        Self::Changed { summary }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Progress {
    pub step: String,
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum JobStatus {
    Running { progress: Progress },
    Done { outcome: Outcome },
    Failed { failure: Failure },
}

pub(crate) struct Job {
    step: Mutex<String>,
    /// The count of bytes at which the current pass began, and its length.
    pass: Mutex<(u64, u64)>,
    pub(crate) bytes: hadal_import::Progress,
    cancelled: CancellationToken,
    ended: watch::Sender<Option<Result<Outcome, Failure>>>,
    ended_at: OnceLock<Instant>,
}

impl Job {
    pub(crate) fn begin(&self, step: impl Into<String>) {
        *held(&self.step) = step.into();
    }

    pub(crate) fn begin_pass(&self, bytes: u64) {
        *held(&self.pass) = (self.bytes.done(), bytes);
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.ended.borrow().is_some()
    }

    /// Waits until no other writer is at work.
    pub(crate) async fn take_turn(&self, client: &Arc<Client>) -> Result<Change, Failure> {
        self.unless_cancelled(async {
            loop {
                match client.try_change()? {
                    Some(change) => return Ok(change),
                    None => self.begin("Waiting for another import or change to end"),
                }
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        })
        .await
    }

    /// Does `work`, unless the job is cancelled first.
    pub(crate) async fn unless_cancelled<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let outcome = self.cancelled.run_until_cancelled(work).await;
        outcome.unwrap_or_else(|| {
            self.bytes.cancel();
            Err(Failure::new(FailureKind::Cancelled, "it was cancelled. No table has changed"))
        })
    }
}

impl Session {
    pub(crate) fn start_job<F>(&self, work: impl FnOnce(Arc<Job>) -> F) -> String
    where
        F: Future<Output = Result<Outcome, Failure>> + Send + 'static,
    {
        self.jobs.keep_latest(ENDED_JOBS, |job| job.ended_at.get().copied());
        let (step, pass, bytes, ended, ended_at) = Default::default();
        let job = Arc::new(Job { step, pass, bytes, cancelled: self.locked.child_token(), ended, ended_at });
        let (id, working) = (self.jobs.add(Arc::clone(&job)), tokio::spawn(work(Arc::clone(&job))));
        tokio::spawn(async move {
            let outcome = working.await.unwrap_or_else(|panic| Err(Failure::other(panic)));
            job.ended_at.get_or_init(Instant::now);
            job.ended.send_replace(Some(outcome))
        });
        id
    }
}

impl Engine {
    pub async fn job_status(&self, job: String) -> Result<JobStatus, Failure> {
        let job = self.session()?.jobs.get(&job)?;
        let _ = tokio::time::timeout(POLL, job.ended.subscribe().wait_for(Option::is_some)).await;
        let (ended, (began, total)) = (job.ended.borrow().clone(), *held(&job.pass));
        Ok(match ended {
            Some(Ok(outcome)) => JobStatus::Done { outcome },
            Some(Err(failure)) => JobStatus::Failed { failure },
            None => JobStatus::Running {
                progress: Progress {
                    step: held(&job.step).clone(),
                    done: (job.bytes.done() - began).min(total),
                    total,
                },
            },
        })
    }

    pub async fn cancel_job(&self, job: String) -> Result<(), Failure> {
        self.session()?.jobs.get(&job)?.cancelled.cancel();
        Ok(())
    }

    /// Waits for a job's end, and tells `watch` how it goes.
    pub async fn finish_job(&self, job: &str, mut watch: impl FnMut(Progress)) -> Result<Outcome, Failure> {
        loop {
            match self.job_status(job.to_owned()).await? {
                JobStatus::Running { progress } => watch(progress),
                JobStatus::Done { outcome } => return Ok(outcome),
                JobStatus::Failed { failure } => return Err(failure),
            }
        }
    }
}
