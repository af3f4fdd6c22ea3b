//! The 22 queries, with every column `high`, at a tenth of the scale.

use std::path::Path;

use super::parties::{Measured, Parties};
use crate::measure::geometric_mean;
use crate::{Result, Settings, data, queries, tpch_policy};

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let (folder, scale) = (folder.join("shares"), settings.tenth_scale());
    std::fs::create_dir_all(&folder)?;
    let files = data::csv_files(&folder, scale)?;
    let parties = Parties::holding(settings, &folder, &files, &tpch_policy::all_high(scale)).await?;

    let round_trip = settings.round_trip;
    println!("\nTPC-H at scale {scale}, in shares, with {round_trip} ms of round trip added");
    println!("query  {}", Measured::HEADINGS);
    let (mut seconds, mut ratios) = (Vec::new(), Vec::new());
    for (number, sql) in queries::all(scale) {
        let measured = parties.measure(&sql, settings.without.iter().copied().collect()).await?;
        println!("{number:5}  {}", measured.cells());
        seconds.push(measured.ours);
        ratios.push(measured.ours / measured.plain);
    }
    println!("Geometric mean: {:.2} s, {:.0} times plain.", geometric_mean(&seconds), geometric_mean(&ratios));
    parties.print_peak_memory();
    Ok(())
}
