//! The 22 queries. Hadal's time runs from the SQL to the last row on the analyst's side: planning, the checker, key
//! release, the worker and the wire.

use std::path::Path;
use std::time::Instant;

use datafusion::arrow::ipc::reader::StreamReader;
use hadal_api::{Engine, ExportFormat, Parameters};
use hadal_plan::Sensitivity;

use crate::answers::{self, Rows};
use crate::{Result, Settings, baseline, data, loaded, queries};

/// Plain DataFusion cuts a quotient of decimals short.
const BASELINE_TOLERANCE: f64 = 1e-4;

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let files =
        data::TABLES.iter().map(|table| data::csv_file(folder, table, settings.scale)).collect::<Result<Vec<_>>>()?;
    eprintln!("Importing");
    let low = loaded(&folder.join("low"), &files, Sensitivity::Low).await?;
    let high = loaded(&folder.join("high"), &files, Sensitivity::High).await?;
    let plain = baseline::sessions(folder, &low.tables().await?).await?;

    println!("\nquery  plain ms  tuned ms    low ms  ratio   high ms  ratio");
    let (mut totals, mut logs) = ([0.0; 4], [0.0; 4]);
    for (number, sql) in queries::all(settings.scale) {
        let mut best = [f64::INFINITY; 4];
        // Interleaved, so that a noisy moment falls on all four.
        for _ in 0..settings.runs {
            let mut expected = Vec::new();
            for (context, best) in plain.iter().zip(&mut best) {
                let started = Instant::now();
                expected = context.sql(&sql).await?.collect().await?;
                *best = best.min(started.elapsed().as_secs_f64());
            }
            for (engine, best) in [&low, &high].into_iter().zip(&mut best[2..]) {
                let (seconds, rows) = timed(engine, &sql).await?;
                *best = best.min(seconds);
                let is_published = settings.scale != 1.0 || answers::is_published(number, &rows);
                if !is_published || !answers::agree(&rows, &answers::rows(&expected)?, BASELINE_TOLERANCE) {
                    return Err(format!(
                        "query {number} differs from {}",
                        if is_published { "DataFusion's answer" } else { "the published answer" }
                    )
                    .into());
                }
            }
        }
        print_line(&number.to_string(), best);
        for at in 0..4 {
            totals[at] += best[at];
            logs[at] += best[at].ln() / 22.0;
        }
    }
    print_line("total", totals);
    print_line("mean", logs.map(f64::exp));
    let stored = async |engine: &Engine| {
        Ok::<_, hadal_api::Failure>(engine.tables().await?.iter().map(|table| table.bytes).sum::<u64>() >> 20)
    };
    println!(
        "The mean is geometric, and ratios are to plain. Tuned is plain with Hadal's batch size. Every answer was checked. Stored: {} MiB low, {} MiB high.",
        stored(&low).await?,
        stored(&high).await?
    );
    Ok(())
}

fn print_line(name: &str, seconds: [f64; 4]) {
    let [plain, tuned, low, high] = seconds.map(|seconds| seconds * 1000.0);
    println!("{name:>5}  {plain:8.1}  {tuned:8.1}  {low:8.1}  {:5.2}  {high:8.1}  {:5.2}", low / plain, high / plain);
}

async fn timed(engine: &Engine, sql: &str) -> Result<(f64, Rows)> {
    let started = Instant::now();
    let run = engine.start_query(sql.to_owned(), Parameters::new()).await?;
    engine.finish_run(&run).await?;
    let seconds = started.elapsed().as_secs_f64();
    let stream = engine.export_run(run.clone(), ExportFormat::Arrow, None).await?;
    engine.close_run(run).await?;
    Ok((
        seconds,
        answers::rows(&StreamReader::try_new(&stream[..], None)?.collect::<std::result::Result<Vec<_>, _>>()?)?,
    ))
}
