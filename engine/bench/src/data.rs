//! TPC-H as CSV files, from `tpchgen`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tpchgen::{csv, generators};

use crate::Result;

pub(crate) const TABLES: [&str; 8] =
    ["lineitem", "orders", "partsupp", "part", "customer", "supplier", "nation", "region"];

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
