//! Many workspaces at one worker, each with its own TPC-H tables at a tenth of the scale.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use hadal_api::Engine;
use tokio::task::JoinSet;

use crate::answers::{self, Rows};
use crate::measure::{BASELINE_TOLERANCE, timed, timed_plain};
use crate::memory::in_mib;
use crate::process::WorkerProcess;
use crate::workspaces::{ALL_LOW, allowing_simulated, identity_of, import_into, workspace};
use crate::{Result, Settings, baseline, data, queries};

const ANALYSTS: usize = 32;
const SITE: &str = "shared";

/// Queries a second, when every analyst runs every query, with this many of them at work at a time.
async fn throughput(engines: &[Arc<Engine>], work: &Arc<Vec<(String, Rows)>>, at_once: usize) -> Result<f64> {
    let (started, mut running) = (Instant::now(), JoinSet::<Result<()>>::new());
    for (first, engine) in engines.iter().cloned().enumerate() {
        if running.len() == at_once {
            running.join_next().await.transpose()?.transpose()?;
        }
        let work = Arc::clone(work);
        running.spawn(async move {
            for at in 0..work.len() {
                let (sql, expected) = &work[(first + at) % work.len()];
                answers::check(sql, &timed(&engine, sql).await?.1, expected, BASELINE_TOLERANCE)?;
            }
            Ok(())
        });
    }
    running.join_all().await.into_iter().collect::<Result<()>>()?;
    Ok((engines.len() * work.len()) as f64 / started.elapsed().as_secs_f64())
}

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let (folder, scale) = (folder.join("analysts"), settings.tenth_scale());
    std::fs::create_dir_all(&folder)?;
    let (files, mut engines, mut identities) = (data::csv_files(&folder, scale)?, Vec::new(), Vec::new());
    for analyst in 0..ANALYSTS {
        engines.push(workspace(&folder.join(format!("analyst-{analyst}"))).await?);
        identities.push(identity_of(&engines[analyst]).await?);
    }
    let flags = Vec::from_iter(["--simulate", "--allow"].into_iter().chain(identities.iter().map(String::as_str)));
    let worker = WorkerProcess::start(&folder.join("worker"), &flags)?;
    eprintln!("Importing");
    for engine in &engines {
        engine.add_site(SITE.to_owned(), vec![worker.url.clone()], allowing_simulated(), false).await?;
        import_into(engine, Some(SITE), &files, ALL_LOW, None, None).await?;
    }
    let ([plain, _], mut work) = (baseline::sessions(&folder, &engines[0].tables().await?).await?, Vec::new());
    for (_, sql) in queries::all(scale) {
        let expected = timed_plain(&plain, &sql).await?.1;
        work.push((sql, expected));
    }

    let (work, mut few, mut many) = (Arc::new(work), 0f64, 0f64);
    for _ in 0..settings.runs {
        few = few.max(throughput(&engines, &work, 2).await?);
        many = many.max(throughput(&engines, &work, ANALYSTS).await?);
    }
    println!("\n{ANALYSTS} analysts at one worker, each with the 22 queries at scale {scale}");
    println!("Queries a second: {few:.1} with two at a time, {many:.1} with all at once, ratio {:.2}.", many / few);
    println!("Peak memory of the worker: {}. Every answer was checked.", in_mib(worker.peak_kib()));
    Ok(())
}
