//! A site of three workers with tables on it, and what a query takes there.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use datafusion::prelude::SessionContext;
use hadal_api::{Engine, Parameters, SitePolicy};
use hadal_plan::{Padding, Protection, Rules, Traffic};

use crate::distance::{Distance, distant};
use crate::measure::{BASELINE_TOLERANCE, timed_padded, timed_plain};
use crate::memory::in_mib;
use crate::process::WorkerProcess;
use crate::workspaces::{identity_of, import_into, workspace};
use crate::{Result, Settings, answers, baseline};

const SITE: &str = "parties";

pub(super) struct Parties {
    engine: Arc<Engine>,
    plain: SessionContext,
    workers: Vec<WorkerProcess>,
    runs: u32,
}

/// The best seconds of each side, and of Hadal's best run the traffic, and what was said of it before.
#[derive(Default)]
pub(super) struct Measured {
    pub(super) plain: f64,
    pub(super) ours: f64,
    pub(super) counted: Traffic,
    pub(super) predicted: Traffic,
    pub(super) predicted_seconds: f64,
}

impl Parties {
    /// The files are in the folder.
    pub(super) async fn holding(settings: &Settings, folder: &Path, files: &[PathBuf], policy: &str) -> Result<Self> {
        let engine = workspace(&folder.join("workspace")).await?;
        let identity = identity_of(&engine).await?;
        let (mut workers, mut urls) = (Vec::new(), Vec::new());
        for party in 1..=3 {
            let worker = WorkerProcess::start(&folder.join(format!("party-{party}")), &["--allow", &identity])?;
            urls.push(match settings.round_trip {
                0 => worker.url.clone(),
                milliseconds => {
                    distant(
                        &worker.url,
                        Distance { round_trip: Duration::from_millis(milliseconds), bytes_a_second: None },
                    )
                    .await?
                }
            });
            workers.push(worker);
        }
        engine.add_site(SITE.to_owned(), urls, SitePolicy::default(), false).await?;
        eprintln!("Importing");
        import_into(&engine, Some(SITE), files, policy, Some(Protection::Shares), None).await?;
        let [plain, _] = baseline::sessions(folder, &engine.tables().await?).await?;
        Ok(Self { engine, plain, workers, runs: settings.runs })
    }

    pub(super) async fn measure(&self, sql: &str, without: Rules) -> Result<Measured> {
        let padding = Padding { without, ..Padding::default() };
        let mut best = Measured { plain: f64::INFINITY, ours: f64::INFINITY, ..Measured::default() };
        for _ in 0..self.runs {
            let explanation = self.engine.explain_padded(sql.to_owned(), Parameters::new(), padding).await?;
            let whole = explanation.disclosure.filter(|own| own.sites.len() == 1 && own.fetch_bytes.is_none());
            let sizes = whole.and_then(|mut own| own.sites.pop()?.sizes);
            let sizes = sizes.ok_or_else(|| format!("this does not run wholly at the site: {sql}"))?;
            let (plain, expected) = timed_plain(&self.plain, sql).await?;
            let (ours, rows, status) = timed_padded(&self.engine, sql, padding).await?;
            answers::check(sql, &rows, &expected, BASELINE_TOLERANCE)?;
            best.plain = best.plain.min(plain);
            if ours < best.ours {
                let (counted, predicted) = status.traffic.zip(sizes.traffic).ok_or("no traffic was counted")?;
                best = Measured { ours, counted, predicted, predicted_seconds: sizes.seconds, ..best };
            }
        }
        Ok(best)
    }

    pub(super) fn print_peak_memory(&self) {
        let most = self.workers.iter().filter_map(WorkerProcess::peak_kib).max();
        println!("Peak memory of a party: {}. Every answer was checked.", in_mib(most));
    }
}

impl Measured {
    pub(super) const HEADINGS: &str = "plain ms  shares s  predicted s        MB  model   rounds  model";

    /// Beside each count is how far the cost model was from it.
    pub(super) fn cells(&self) -> String {
        let error = |predicted: u64, counted: u64| 100.0 * (predicted as f64 / counted as f64 - 1.0);
        format!(
            "{:8.1}  {:8.2}  {:11.2}  {:8.1}  {:+4.0}%  {:7}  {:+4.0}%",
            self.plain * 1e3,
            self.ours,
            self.predicted_seconds,
            self.counted.bytes as f64 / 1e6,
            error(self.predicted.bytes, self.counted.bytes),
            self.counted.rounds,
            error(self.predicted.rounds, self.counted.rounds)
        )
    }
}
