//! The 22 queries, in an enclave.

use std::path::Path;

use hadal_plan::Sensitivity;

use crate::measure::{BASELINE_TOLERANCE, stored_bytes, timed, timed_plain};
use crate::workspaces::loaded;
use crate::{Result, Settings, answers, baseline, data, queries};

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let files = data::csv_files(folder, settings.scale)?;
    eprintln!("Importing");
    let low = loaded(&folder.join("low"), &files, Sensitivity::Low).await?;
    let high = loaded(&folder.join("high"), &files, Sensitivity::High).await?;
    let tables = low.tables().await?;
    let plain = baseline::sessions(folder, &tables).await?;
    let mut duckdb = baseline::duckdb(folder, &tables).inspect_err(|fault| eprintln!("warning: {fault}")).ok();

    println!("\nquery  plain ms  tuned ms    low ms  ratio   high ms  ratio  DuckDB ms  low to it");
    let (mut totals, mut logs) = ([0.0; 5], [0.0; 5]);
    for (number, sql) in queries::all(settings.scale) {
        // DuckDB's stays NaN without it.
        let mut best = [f64::NAN; 5];
        // Interleaved, so that a noisy moment falls on all.
        for _ in 0..settings.runs {
            let mut expected = Vec::new();
            for (context, best) in plain.iter().zip(&mut best) {
                let (seconds, rows) = timed_plain(context, &sql).await?;
                *best = best.min(seconds);
                expected = rows;
            }
            if let Some(duckdb) = &mut duckdb {
                let (seconds, rows) = duckdb.timed(&sql)?;
                best[4] = best[4].min(seconds);
                if !answers::agree(&rows, &expected, BASELINE_TOLERANCE) {
                    return Err(format!("DuckDB's answer to query {number} differs from DataFusion's").into());
                }
            }
            for (engine, best) in [&low, &high].into_iter().zip(&mut best[2..]) {
                let (seconds, rows, _) = timed(engine, &sql).await?;
                *best = best.min(seconds);
                let is_published = settings.scale != 1.0 || answers::is_published(number, &rows);
                if !is_published || !answers::agree(&rows, &expected, BASELINE_TOLERANCE) {
                    return Err(format!(
                        "query {number} differs from {}",
                        if is_published { "DataFusion's answer" } else { "the published answer" }
                    )
                    .into());
                }
            }
        }
        print_line(&number.to_string(), best);
        for at in 0..best.len() {
            totals[at] += best[at];
            logs[at] += best[at].ln() / 22.0;
        }
    }
    print_line("total", totals);
    print_line("mean", logs.map(f64::exp));
    println!(
        "The mean is geometric, and ratios are to plain. Tuned is plain with Hadal's batch size. Every answer was checked. Stored: {} MiB low, {} MiB high.",
        stored_bytes(&low).await? >> 20,
        stored_bytes(&high).await? >> 20
    );
    Ok(())
}

fn print_line(name: &str, seconds: [f64; 5]) {
    let [plain, tuned, low, high, duckdb] = seconds.map(|seconds| seconds * 1000.0);
    let beside = if duckdb.is_nan() { String::new() } else { format!("  {duckdb:9.1}  {:9.2}", low / duckdb) };
    println!(
        "{name:>5}  {plain:8.1}  {tuned:8.1}  {low:8.1}  {:5.2}  {high:8.1}  {:5.2}{beside}",
        low / plain,
        high / plain
    );
}
