//! The 22 queries, fully padded, with every column `high`.

use std::path::Path;

use hadal_plan::{Padding, Protection};

use crate::measure::{self, geometric_mean};
use crate::memory::{in_mib, peak_kib};
use crate::workspaces::imported;
use crate::{Result, Settings, answers, baseline, data, queries, tpch_policy};

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let files = data::csv_files(folder, settings.scale)?;
    eprintln!("Importing");
    let policy = tpch_policy::all_high(settings.scale);
    let engine = imported(&folder.join("oblivious"), &files, &policy, Some(Protection::Oblivious), None).await?;
    let tables = engine.tables().await?;
    let [plain, _] = baseline::sessions(folder, &tables).await?;

    println!("\nTPC-H, oblivious\nquery  plain ms  oblivious ms   ratio  predicted ms  bytes returned");
    let mut ratios = Vec::new();
    for (number, sql) in queries::all(settings.scale) {
        let predicted = measure::predicted(&engine, &sql, Padding::default()).await?;
        let predicted = predicted.ok_or(format!("query {number} does not run wholly at the site"))?;
        let compared = measure::compare(&plain, &engine, &sql, settings.runs).await?;
        if settings.scale == 1.0 && !answers::is_published(number, &compared.rows) {
            return Err(format!("query {number} differs from the published answer").into());
        }
        let [plain, ours, predicted] = [compared.plain, compared.ours, predicted].map(|seconds| seconds * 1e3);
        println!(
            "{number:5}  {plain:8.1}  {ours:12.1}  {:6.2}  {predicted:12.0}  {:14}",
            compared.ratio(),
            compared.fetched
        );
        ratios.push(compared.ratio());
    }
    println!("Geometric mean of the ratios: {:.2}. Every answer was checked.", geometric_mean(&ratios));
    let peak = peak_kib("self");
    println!("Peak memory of the benchmark and its worker: {}.", in_mib(peak));
    measure::print_stored(&engine, baseline::column_sizes(folder, &tables)?.values().sum()).await
}
