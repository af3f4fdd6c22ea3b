//! A run: rows that arrive in the background, and a status that callers watch.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::SchemaRef;
use hadal_client::Dealings;
use hadal_planner::ResultColumn;
use hadal_protocol::Handled;
use serde::Serialize;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use ts_rs::TS;

use super::Provenance;
use crate::engine::{Session, held};
use crate::jobs::POLL;
use crate::results::ResultRows;
use crate::{Failure, FailureKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum RunState {
    #[default]
    Running,
    Done,
    Failed,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunStatus {
    pub state: RunState,
    pub columns: Vec<ResultColumn>,
    /// Rows that have arrived so far.
    pub rows: u64,
    pub elapsed_ms: u64,
    /// Rises when the run starts again, after an overflow, a change to a table or the loss of a worker. Pages fetched before then are stale.
    pub attempt: u32,
    pub failure: Option<Failure>,
    /// Once it is done: what the sites returned, and what they were sent midway.
    pub fetched_bytes: u64,
    pub sent_bytes: u64,
    /// And what their parties sent each other.
    pub traffic: Option<hadal_plan::Traffic>,
    /// What each worker of a pool did, and the addresses of those that it did without.
    pub workers: Vec<WorkerLoad>,
    pub absent: Vec<String>,
    /// From 0 to 1, while parties are at work.
    pub progress: Option<f64>,
    /// What a network's members are at, such as "Iteration 2 of 7".
    pub step: Option<String>,
    /// To be shown with the rows, such as the output rule that was applied.
    pub notes: Vec<String>,
    /// It is a preview of a collaboration's tables, and none of its rows is real.
    pub is_made_up: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WorkerLoad {
    pub worker: String,
    /// Those that it scanned, or under `oblivious` was given by the first.
    pub rows: u64,
    pub read_bytes: u64,
    /// To other workers.
    pub sent_bytes: u64,
}

pub(crate) struct Run {
    status: watch::Sender<RunStatus>,
    rows: Mutex<Option<Arc<ResultRows>>>,
    provenance: Mutex<Option<Provenance>>,
    dealings: Mutex<Arc<Dealings>>,
    scratch: std::path::PathBuf,
    started: Instant,
    cancelled: CancellationToken,
}

impl Session {
    /// `ended` is called with the last status, before anyone else sees it.
    pub(crate) fn start_run<F>(
        &self,
        work: impl FnOnce(Arc<Run>) -> F,
        ended: impl FnOnce(&RunStatus) + Send + 'static,
    ) -> String
    where
        F: Future<Output = Result<(), Failure>> + Send + 'static,
    {
        let (status, rows, scratch) = (Default::default(), Mutex::default(), self.client.workspace().scratch());
        let run = Arc::new(Run {
            status,
            rows,
            provenance: Mutex::default(),
            dealings: Mutex::default(),
            scratch,
            started: Instant::now(),
            cancelled: self.locked.child_token(),
        });
        let (id, working) =
            (self.runs.add(Arc::clone(&run)), AbortOnDropHandle::new(tokio::spawn(work(Arc::clone(&run)))));
        tokio::spawn(async move {
            let failure = match run.cancelled.run_until_cancelled(working).await {
                Some(outcome) => outcome.map_or_else(|panic| Some(Failure::other(panic)), Result::err),
                None => Some(Failure::new(FailureKind::Cancelled, "the query was cancelled")),
            };
            let state = if failure.is_some() { RunState::Failed } else { RunState::Done };
            let last = RunStatus { state, failure, ..run.status() };
            tokio::task::spawn_blocking(move || {
                ended(&last);
                run.status.send_replace(last);
            });
        });
        id
    }
}

impl Run {
    pub(crate) fn status(&self) -> RunStatus {
        let mut status = self.status.borrow().clone();
        if status.state == RunState::Running {
            status.elapsed_ms = self.started.elapsed().as_millis() as u64;
            status.progress = held(&self.dealings).progress().or(status.progress);
        }
        status
    }

    pub(super) async fn status_after(&self, seen: u64) -> RunStatus {
        let step = self.status.borrow().step.clone();
        let has_news =
            |status: &RunStatus| status.state != RunState::Running || status.rows > seen || status.step != step;
        let _ = tokio::time::timeout(POLL, self.status.subscribe().wait_for(has_news)).await;
        self.status()
    }

    pub(super) async fn finish(&self) -> Result<RunStatus, Failure> {
        let _ = self.status.subscribe().wait_for(|status| status.state != RunState::Running).await;
        let status = self.status();
        status.failure.clone().map_or(Ok(status), Err)
    }

    pub(crate) fn remark(&self, notes: Vec<String>, is_made_up: bool) {
        self.status.send_modify(|status| (status.notes, status.is_made_up) = (notes, is_made_up));
    }

    pub(crate) fn reach(&self, (step, progress): (String, f64)) {
        self.status.send_modify(|status| (status.step, status.progress) = (Some(step), Some(progress)));
    }

    pub(crate) fn is_running(&self) -> bool {
        self.status.borrow().state == RunState::Running
    }

    pub(crate) fn cancel(&self) {
        self.cancelled.cancel();
    }

    /// Drops the rows of any earlier attempt.
    pub(crate) fn begin_attempt(&self, schema: SchemaRef, columns: Vec<ResultColumn>) -> Arc<Dealings> {
        let is_retry = held(&self.rows).replace(ResultRows::new(schema, self.scratch.clone())).is_some();
        self.status.send_modify(|status| {
            (status.columns, status.rows, status.attempt) = (columns, 0, status.attempt + u32::from(is_retry))
        });
        let mut dealings = held(&self.dealings);
        *dealings = Arc::default();
        Arc::clone(&dealings)
    }

    pub(crate) fn push(&self, batch: &RecordBatch) -> Result<(), Failure> {
        let rows = self
            .rows()?
            .push(batch)
            .map_err(|error| Failure::other(format!("cannot keep the result in the workspace's folder: {error}")))?;
        self.status.send_modify(|status| status.rows = rows);
        Ok(())
    }

    pub(super) fn rows(&self) -> Result<Arc<ResultRows>, Failure> {
        held(&self.rows).clone().ok_or_else(|| Failure::other("the query has no rows yet"))
    }

    pub(super) fn count(&self, dealings: &Dealings) {
        let (fetched, sent) = (dealings.fetched.load(Ordering::Relaxed), dealings.sent.load(Ordering::Relaxed));
        let load = |(worker, own): (String, Handled)| WorkerLoad {
            worker,
            rows: own.rows,
            read_bytes: own.read,
            sent_bytes: own.sent,
        };
        self.status.send_modify(|status| {
            status.workers = held(&dealings.handled).clone().into_iter().map(load).collect();
            status.absent = held(&dealings.absent).iter().cloned().collect();
            (status.fetched_bytes, status.sent_bytes, status.traffic) = (fetched, sent, dealings.traffic())
        });
    }

    pub(crate) fn record(&self, provenance: Provenance) {
        *held(&self.provenance) = Some(provenance);
    }

    pub(crate) fn provenance(&self) -> Option<Provenance> {
        held(&self.provenance).clone()
    }

    /// Part of an answer must not pass for all of it.
    pub(crate) fn whole_result(&self) -> Result<Arc<ResultRows>, Failure> {
        match self.status().state {
            RunState::Done => self.rows(),
            _ => Err(Failure::other("the result is not complete. Run the query to its end first")),
        }
    }
}
