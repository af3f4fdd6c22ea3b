//! Pools of one-threaded workers on a shared folder: how much faster two are than one, and what each of several handles.

use std::path::Path;
use std::sync::Arc;

use hadal_api::{Engine, RunStatus};
use hadal_plan::Protection;

use crate::answers::{self, Rows};
use crate::measure::{BASELINE_TOLERANCE, geometric_mean, timed, timed_plain};
use crate::process::WorkerProcess;
use crate::workspaces::{ALL_LOW, allowing_simulated, identity_of, import_into, planning_for, workspace};
use crate::{Result, Settings, baseline, data, queries, tpch_policy};

const SITE: &str = "pool";
const SIZES: [usize; 4] = [1, 2, 4, 8];
/// Those whose time goes mostly into reading and filtering lineitem.
const SCAN_HEAVY: [i32; 5] = [1, 6, 12, 14, 19];
/// Under `oblivious` it is mostly a sort of lineitem.
const SORTING: &str = "select count(*) from (select l_partkey from lineitem group by l_partkey)";
/// TPC-H's scale for a terabyte.
const TERABYTE: f64 = 1000.0;

struct Pool {
    engine: Arc<Engine>,
    workers: Vec<WorkerProcess>,
    /// One worker with two threads, which shows what the second core can give with nothing sent.
    double: WorkerProcess,
}

/// A query's name, its text and its answer.
type Work = (String, String, Rows);

impl Pool {
    async fn start(folder: &Path, count: usize) -> Result<Self> {
        let (engine, tables) = (workspace(&folder.join("workspace")).await?, folder.join("tables"));
        let identity = identity_of(&engine).await?;
        std::fs::create_dir_all(&tables)?;
        let (tables, cores) = (tables.display().to_string(), std::thread::available_parallelism()?.get());
        let flags = ["--simulate", "--threads", "1", "--shared-folder", &tables, "--allow", &identity];
        let start = |number: usize| {
            let data = folder.join(format!("worker-{number}"));
            WorkerProcess::pinned(number % cores, &data, &flags).or_else(|_| {
                eprintln!("warning: A worker could not be pinned to a core. That needs taskset.");
                WorkerProcess::start(&data, &flags)
            })
        };
        let double =
            WorkerProcess::start(&folder.join("double"), &flags.map(|flag| if flag == "1" { "2" } else { flag }))?;
        let pool = Self { engine, workers: (0..count).map(start).collect::<Result<_>>()?, double };
        pool.resize(1).await.map(|()| pool)
    }

    async fn resize(&self, count: usize) -> Result<()> {
        self.seat(&self.workers[..count]).await
    }

    async fn seat(&self, workers: &[WorkerProcess]) -> Result<()> {
        let urls = workers.iter().map(|worker| worker.url.clone()).collect();
        self.engine.add_pool(SITE.to_owned(), urls, allowing_simulated(), true).await?;
        Ok(())
    }

    async fn checked(&self, (name, sql, expected): &Work) -> Result<(f64, RunStatus)> {
        let (seconds, rows, status) = timed(&self.engine, sql).await?;
        match answers::agree(&rows, expected, BASELINE_TOLERANCE) {
            true => Ok((seconds, status)),
            false => Err(format!("query {name} differs from DataFusion's answer").into()),
        }
    }

    async fn print_speedups(&self, protection: Protection, work: &[&Work], runs: u32) -> Result<()> {
        println!("\nTwo workers beside one, under {protection}\nquery    one ms    two ms  speed-up  of two threads");
        let (sites, mut speedups) =
            ([&self.workers[..1], &self.workers[..2], std::slice::from_ref(&self.double)], [vec![], vec![]]);
        for work in work {
            let mut best = [f64::INFINITY; 3];
            for _ in 0..runs {
                for (workers, best) in sites.iter().zip(&mut best) {
                    self.seat(workers).await?;
                    *best = best.min(self.checked(work).await?.0);
                }
            }
            let [one, two, threads] = best.map(|seconds| seconds * 1e3);
            speedups.iter_mut().zip([two, threads]).for_each(|(all, own)| all.push(one / own));
            println!("{:>5}  {one:8.1}  {two:8.1}  {:8.2}  {:14.2}", work.0, one / two, one / threads);
        }
        let [workers, threads] = speedups.map(|own| geometric_mean(&own));
        println!(
            "Geometric mean: {workers:.2}, and {threads:.2} for one worker of two threads. Every answer was checked."
        );
        Ok(())
    }

    async fn print_loads(&self, work: &[Work], scale: f64) -> Result<()> {
        println!("\nWhat each worker handles in the 22 queries, least to most, and the most projected to 1 TB");
        println!("workers  million rows       MB read       MB sent  projected: billion rows  GB read  GB sent");
        for count in SIZES {
            self.resize(count).await?;
            let mut loads = vec![[0.0; 3]; count];
            for work in work {
                for (all, own) in loads.iter_mut().zip(self.checked(work).await?.1.workers) {
                    let own = [own.rows, own.read_bytes, own.sent_bytes];
                    all.iter_mut().zip(own).for_each(|(all, own)| *all += own as f64 / 1e6);
                }
            }
            let extreme =
                |at: usize, pick: fn(f64, f64) -> f64| loads.iter().map(|load| load[at]).reduce(pick).unwrap_or(0.0);
            let [rows, read, sent] =
                [0, 1, 2].map(|at| format!("{:.0} to {:.0}", extreme(at, f64::min), extreme(at, f64::max)));
            let [many_rows, much_read, much_sent] = [0, 1, 2].map(|at| extreme(at, f64::max) * TERABYTE / scale / 1e3);
            println!(
                "{count:7}  {rows:>12}  {read:>12}  {sent:>12}  {many_rows:23.0}  {much_read:7.0}  {much_sent:7.0}"
            );
        }
        Ok(())
    }
}

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let (files, all) = (data::csv_files(folder, settings.scale)?, queries::all(settings.scale));
    let pool = Pool::start(&folder.join("pool-enclave"), SIZES[SIZES.len() - 1]).await?;
    eprintln!("Importing");
    import_into(&pool.engine, Some(SITE), &files, ALL_LOW, None, None).await?;
    let ([plain, _], mut work) = (baseline::sessions(folder, &pool.engine.tables().await?).await?, Vec::new());
    for (name, sql) in
        all.iter().map(|(number, sql)| (number.to_string(), &sql[..])).chain([("sort".to_owned(), SORTING)])
    {
        work.push((name, sql.to_owned(), timed_plain(&plain, sql).await?.1));
    }
    let scans = SCAN_HEAVY.map(|number| &work[number as usize - 1]);
    pool.print_speedups(Protection::Enclave, &scans, settings.runs).await?;
    pool.print_loads(&work[..all.len()], settings.scale).await?;
    drop(pool);

    let planning = Some(planning_for(scans.iter().map(|(_, sql, _)| sql.as_str())));
    let others = [
        (Protection::Ciphertext, tpch_policy::annotated(), planning, scans.to_vec()),
        (
            Protection::Oblivious,
            tpch_policy::all_high(settings.scale),
            None,
            vec![scans[0], scans[1], &work[all.len()]],
        ),
    ];
    for (protection, policy, planning, work) in others {
        let pool = Pool::start(&folder.join(format!("pool-{protection}")), 2).await?;
        eprintln!("Importing");
        import_into(&pool.engine, Some(SITE), &files, &policy, Some(protection), planning).await?;
        pool.print_speedups(protection, &work, settings.runs).await?;
    }
    Ok(())
}
