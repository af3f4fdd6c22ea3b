//! TPC-H as CSV files, from `tpchgen`, and numbers for other tables.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tpchgen::{csv, generators};

use crate::Result;

const TABLES: [&str; 8] = ["lineitem", "orders", "partsupp", "part", "customer", "supplier", "nation", "region"];

/// Writes the table's file, unless an earlier suite has.
pub(crate) fn csv_file(folder: &Path, table: &str, scale: f64) -> Result<PathBuf> {
    let path = folder.join(format!("{table}.csv"));
    if path.exists() {
        return Ok(path);
    }
    eprintln!("Generating {table}");
    let mut file = BufWriter::with_capacity(1 << 20, File::create(&path)?);
    macro_rules! generate {
        ($generator:ident, $row:ident) => {{
            writeln!(file, "{}", csv::$row::header())?;
            generators::$generator::new(scale, 1, 1)
                .iter()
                .try_for_each(|row| writeln!(file, "{}", csv::$row::new(row)))?
        }};
    }
    match table {
        "lineitem" => generate!(LineItemGenerator, LineItemCsv),
        "orders" => generate!(OrderGenerator, OrderCsv),
        "partsupp" => generate!(PartSuppGenerator, PartSuppCsv),
        "part" => generate!(PartGenerator, PartCsv),
        "customer" => generate!(CustomerGenerator, CustomerCsv),
        "supplier" => generate!(SupplierGenerator, SupplierCsv),
        "nation" => generate!(NationGenerator, NationCsv),
        "region" => generate!(RegionGenerator, RegionCsv),
        other => return Err(format!("TPC-H has no table {other}").into()),
    }
    // So that writing it back does not fall into the first timing.
    file.into_inner()?.sync_all()?;
    Ok(path)
}

pub fn csv_files(folder: &Path, scale: f64) -> Result<Vec<PathBuf>> {
    TABLES.iter().map(|table| csv_file(folder, table, scale)).collect()
}

pub(crate) fn generated(
    folder: &Path,
    table: &str,
    header: &str,
    rows: u64,
    row: impl Fn(u64) -> String,
) -> Result<PathBuf> {
    std::fs::create_dir_all(folder)?;
    let path = folder.join(format!("{table}.csv"));
    let mut file = BufWriter::with_capacity(1 << 20, File::create(&path)?);
    writeln!(file, "{header}")?;
    (0..rows).try_for_each(|at| writeln!(file, "{}", row(at)))?;
    file.into_inner()?.sync_all()?;
    Ok(path)
}

/// SplitMix64 of a cell's place, so that every run has the same data. `column` is under 16.
pub(crate) fn random(row: u64, column: u64) -> u64 {
    let mixed = (16 * row + column + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}
