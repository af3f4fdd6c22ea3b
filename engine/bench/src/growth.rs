//! The 22 queries at two scales, at a worker that may not have more memory for the larger.

use std::path::Path;
use std::sync::Arc;

use datafusion::execution::SessionStateBuilder;
use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::prelude::SessionContext;
use hadal_api::Engine;

use crate::answers::{self, Rows};
use crate::measure::{BASELINE_TOLERANCE, timed, timed_plain};
use crate::memory::in_mib;
use crate::process::WorkerProcess;
use crate::workspaces::{ALL_LOW, allowing_simulated, identity_of, import_into, workspace};
use crate::{Result, Settings, baseline, data, queries};

const SITE: &str = "held";
const GROWTH: f64 = 10.0;
const MOST_KIB: u64 = 4 << 20;
/// The rest is for what the limit does not count: pages being decoded, footers and the allocator's slack.
const MEMORY_LIMIT: &str = "3G";
const PLAIN_MEMORY: usize = 6 << 30;

struct Held {
    engine: Arc<Engine>,
    worker: WorkerProcess,
    /// Each query, with plain DataFusion's seconds and answer.
    work: Vec<(String, f64, Rows)>,
}

impl Held {
    async fn at(scale: f64, folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        let (files, engine) = (data::csv_files(folder, scale)?, workspace(&folder.join("workspace")).await?);
        let identity = identity_of(&engine).await?;
        let flags = ["--simulate", "--memory-limit", MEMORY_LIMIT, "--allow", &identity];
        let worker = WorkerProcess::start(&folder.join("worker"), &flags)?;
        engine.add_site(SITE.to_owned(), vec![worker.url.clone()], allowing_simulated(), false).await?;
        eprintln!("Importing");
        import_into(&engine, Some(SITE), &files, ALL_LOW, None, None).await?;
        let ([plain, _], mut work) = (baseline::sessions(folder, &engine.tables().await?).await?, Vec::new());
        let [hashing, sorting] = [limited(&plain, folder, true)?, limited(&plain, folder, false)?];
        // They would crowd the segments out of the page cache.
        files.iter().try_for_each(std::fs::remove_file)?;
        for (_, sql) in queries::all(scale) {
            let (seconds, expected) = match timed_plain(&hashing, &sql).await {
                Err(_) => timed_plain(&sorting, &sql).await?,
                answered => answered?,
            };
            work.push((sql, seconds, expected));
        }
        Ok(Self { engine, worker, work })
    }
}

/// With no limit, plain DataFusion takes more than 20 GB for query 18 at scale 10. Only a join by sorting can spill.
fn limited(plain: &SessionContext, folder: &Path, hashes: bool) -> Result<SessionContext> {
    let config = plain.copied_config().set_bool("datafusion.optimizer.prefer_hash_join", hashes);
    let memory = Arc::new(FairSpillPool::new(PLAIN_MEMORY));
    let runtime = RuntimeEnvBuilder::new().with_memory_pool(memory).with_temp_file_path(folder).build_arc()?;
    let config = config.with_create_default_catalog_and_schema(false);
    Ok(SessionStateBuilder::new_from_existing(plain.state())
        .with_config(config)
        .with_runtime_env(runtime)
        .build()
        .into())
}

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let (small, large) = (settings.scale, GROWTH * settings.scale);
    let both = [Held::at(small, &folder.join("small")).await?, Held::at(large, &folder.join("large")).await?];
    println!(
        "\nTPC-H in an enclave, at scales {small} and {large}\nquery   small s   large s  growth  plain's growth  attempts"
    );
    let (mut totals, mut plain_totals) = ([0.0; 2], [0.0; 2]);
    for at in 0..both[0].work.len() {
        let (mut best, mut attempts) = ([f64::INFINITY; 2], 0);
        for _ in 0..settings.runs {
            for (held, best) in both.iter().zip(&mut best) {
                let (sql, _, expected) = &held.work[at];
                let (seconds, rows, status) = timed(&held.engine, sql).await?;
                if !answers::agree(&rows, expected, BASELINE_TOLERANCE) {
                    return Err(format!("query {} differs from DataFusion's answer", at + 1).into());
                }
                (*best, attempts) = (best.min(seconds), status.attempt + 1);
            }
        }
        let plain = both.each_ref().map(|held| held.work[at].1);
        println!("{:5}  {}  {attempts:8}", at + 1, cells(best, plain));
        (totals, plain_totals) =
            ([0, 1].map(|own| totals[own] + best[own]), [0, 1].map(|own| plain_totals[own] + plain[own]));
    }
    let peak = both[1].worker.peak_kib();
    println!(
        "total  {}\nPeak memory of the worker: {}. Every answer was checked.",
        cells(totals, plain_totals),
        in_mib(peak)
    );
    if peak > Some(MOST_KIB) { Err("the worker has used more than 4 GiB".into()) } else { Ok(()) }
}

fn cells([small, large]: [f64; 2], plain: [f64; 2]) -> String {
    format!("{small:8.2}  {large:8.2}  {:6.1}  {:14.1}", large / small, plain[1] / plain[0])
}
