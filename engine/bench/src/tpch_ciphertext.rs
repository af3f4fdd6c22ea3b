//! The 22 queries at a site that has no keys, with a policy in Cuttlefish's manner.

use std::path::Path;

use crate::measure::{self, Comparison, geometric_mean};
use crate::workspaces::loaded_as_ciphertext;
use crate::{Result, Settings, answers, baseline, data, queries, tpch_policy};

/// 100 Mbit/s.
const LINK_BYTES_A_SECOND: f64 = 100e6 / 8.0;

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let files = data::csv_files(folder, settings.scale)?;
    let workload = queries::all(settings.scale);
    let unforeseen = queries::with_other_constants(settings.scale);
    let engine = loaded_as_ciphertext(&folder.join("ciphertext"), &files, &tpch_policy::annotated(), &workload).await?;
    let tables = engine.tables().await?;
    let [plain, _] = baseline::sessions(folder, &tables).await?;
    let sizes = baseline::column_sizes(folder, &tables)?;

    for (title, asked, is_validation) in [("the workload's", workload, true), ("other", unforeseen, false)] {
        println!("\nTPC-H as ciphertext, with {title} constants");
        println!("query  {}  bytes sent  column bytes  linked ratio", Comparison::HEADINGS);
        let (mut ratios, mut linked_ratios) = (Vec::new(), Vec::new());
        for (number, sql) in asked {
            let compared = measure::compare(&plain, &engine, &sql, settings.runs).await?;
            if is_validation && settings.scale == 1.0 && !answers::is_published(number, &compared.rows) {
                return Err(format!("query {number} differs from the published answer").into());
            }
            let columns = baseline::bytes_read(&plain, &sql, &sizes).await?;
            let linked = on_link(compared.ours, compared.fetched + compared.sent) / on_link(compared.plain, columns);
            println!("{number:5}  {}  {:10}  {columns:12}  {linked:12.3}", compared.cells(), compared.sent);
            ratios.push(compared.ratio());
            linked_ratios.push(linked);
        }
        let (mean, linked) = (geometric_mean(&ratios), geometric_mean(&linked_ratios));
        println!("Geometric mean of the ratios: {mean:.2}. Every answer was checked.");
        println!(
            "On a 100 Mbit/s link, to fetching the plain columns and computing locally: {linked:.3}, or {:.1} times as fast.",
            1.0 / linked
        );
    }
    measure::print_stored(&engine, sizes.values().sum()).await
}

fn on_link(seconds: f64, bytes: u64) -> f64 {
    seconds + bytes as f64 / LINK_BYTES_A_SECOND
}
