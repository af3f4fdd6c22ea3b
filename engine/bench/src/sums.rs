//! Sums of encrypted columns: Seabed's microbenchmark, and a workload like its ad analytics.

use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, BooleanArray, Int64Array, RecordBatch, StringArray};
use datafusion::prelude::{ParquetReadOptions, SessionContext};
use hadal_enclave_owner::parquet_settings;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;

use crate::data::random;
use crate::measure::{self, Comparison};
use crate::workspaces::loaded_as_ciphertext;
use crate::{Result, Settings, baseline};

const BATCH_ROWS: u64 = 8192;
/// What is left of a batch's total is under this.
const RESIDUE: i64 = 1 << 20;

const SUMS: [(&str, &str); 2] =
    [("every row", "SELECT SUM(amount) FROM facts"), ("a random half", "SELECT SUM(amount) FROM facts WHERE picked")];

const DAYS: u64 = 30;
const DEVICES: [&str; 3] = ["desktop", "phone", "tablet"];
const MARKETS: [&str; 6] = ["Africa", "Asia", "Europe", "North America", "Oceania", "South America"];
const AUDIENCES: [&str; 4] = ["families", "professionals", "retirees", "students"];

/// What is summed, by what, and of which rows. The paper's queries have 1, 4 or 8 groups, by the hour.
const AD_QUERIES: [(&str, &str, &str); 15] = [
    ("SUM(revenue)", "hour_of_day", "hour_of_day = 20"),
    ("SUM(clicks), SUM(impressions)", "hour_of_day", "hour_of_day = 9"),
    ("SUM(revenue)", "hour_of_day", "hour_of_day = 12 AND device = 'phone'"),
    ("SUM(clicks)", "hour_of_day", "hour_of_day = 18 AND audience = 'students'"),
    ("SUM(revenue)", "hour_of_day", "hour_of_day BETWEEN 8 AND 11"),
    ("SUM(clicks), SUM(impressions)", "hour_of_day", "hour_of_day BETWEEN 12 AND 15 AND market = 'Europe'"),
    ("SUM(revenue)", "hour_of_day", "hour_of_day BETWEEN 18 AND 21 AND audience = 'families'"),
    ("SUM(revenue), SUM(clicks)", "audience", "day_of_month <= 7"),
    ("SUM(impressions)", "hour_of_day", "hour_of_day < 8"),
    ("SUM(revenue), SUM(clicks)", "hour_of_day", "hour_of_day BETWEEN 9 AND 16 AND device = 'desktop'"),
    ("SUM(clicks)", "hour_of_day", "hour_of_day >= 16 AND audience = 'professionals'"),
    ("SUM(revenue)", "market", "day_of_month > 15"),
    ("SUM(revenue), COUNT(*)", "hour_of_day", "hour_of_day >= 12"),
    ("SUM(impressions), SUM(clicks), SUM(revenue)", "hour_of_day", ""),
    ("SUM(revenue)", "hour_of_day", "audience = 'retirees'"),
];

/// A table named `facts`, and what is asked of it.
struct Case {
    rows: u64,
    /// The columns' lines of a policy file.
    columns: String,
    has_dictionaries: bool,
    /// Each with its name.
    queries: Vec<(String, String)>,
}

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let folder = folder.join("sums");
    let rows = (settings.scale * 1e8) as u64;
    for (bits, is_declared) in [(64, false), (48, true)] {
        let most = i64::MAX >> (64 - bits);
        let (range, said) =
            if is_declared { (format!(", range = [-{most}, {most}]"), "a") } else { (String::new(), "no") };
        println!("\nThe sum of {rows} values of {bits} bits with {said} declared range. Plain is uncompressed.");
        let columns = format!(
            "amount = {{ sensitivity = \"high\", required = true{range} }}\n\
             picked = {{ sensitivity = \"none\", required = true }}"
        );
        let queries = SUMS.map(|(name, sql)| (name.to_owned(), sql.to_owned())).to_vec();
        let case = Case { rows, columns, has_dictionaries: false, queries };
        try_case(settings, &folder, case, move |batch| amounts(batch, most)).await?;
    }

    let rows = (settings.scale * 1e7) as u64;
    println!("\nAd analytics on {rows} rows in order of time. Plain is uncompressed, with dictionaries.");
    let case = Case { rows, columns: ad_columns(), has_dictionaries: true, queries: ad_queries() };
    let ratios = try_case(settings, &folder, case, move |batch| ads(batch, rows)).await?;
    println!("Geometric mean of the ratios: {:.2}. Every answer was checked.", measure::geometric_mean(&ratios));
    Ok(())
}

/// Returns each query's ratio. Hadal imports the very file that the baseline reads.
async fn try_case(
    settings: &Settings,
    folder: &Path,
    case: Case,
    make: impl Fn(Range<u64>) -> Result<RecordBatch>,
) -> Result<Vec<f64>> {
    fs::create_dir_all(folder)?;
    let file = folder.join("facts.parquet");
    write_parquet(&file, &case, make)?;
    let plain = SessionContext::new_with_config(baseline::config());
    plain.register_parquet("facts", file.to_string_lossy(), ParquetReadOptions::default()).await?;
    let policy = format!("default_sensitivity = \"low\"\n[tables.facts.columns]\n{}", case.columns);
    let engine =
        loaded_as_ciphertext(&folder.join("workspace"), std::slice::from_ref(&file), &policy, &case.queries).await?;

    println!("{:>13}  {}  groups", "query", Comparison::HEADINGS);
    let mut ratios = Vec::new();
    for (name, sql) in &case.queries {
        let compared = measure::compare(&plain, &engine, sql, settings.runs).await?;
        println!("{name:>13}  {}  {:6}", compared.cells(), compared.rows.len());
        ratios.push(compared.ratio());
    }
    measure::print_stored(&engine, fs::metadata(&file)?.len()).await?;
    // Each case takes gigabytes.
    drop(engine);
    fs::remove_dir_all(folder)?;
    Ok(ratios)
}

fn write_parquet(path: &Path, case: &Case, make: impl Fn(Range<u64>) -> Result<RecordBatch>) -> Result<()> {
    eprintln!("Generating {} rows", case.rows);
    // Numbers are not packed, which is quickest for random ones.
    let settings =
        parquet_settings().set_compression(Compression::UNCOMPRESSED).set_dictionary_enabled(case.has_dictionaries);
    let mut writer = ArrowWriter::try_new(File::create(path)?, make(0..1)?.schema(), Some(settings.build()))?;
    for first in (0..case.rows).step_by(BATCH_ROWS as usize) {
        writer.write(&make(first..case.rows.min(first + BATCH_ROWS))?)?;
    }
    writer.into_inner()?.sync_all()?;
    Ok(())
}

/// Values as large as `most`, whose totals are small. DataFusion's wrapping sum is then the true one, and Hadal never
/// runs the query again with wider types.
fn amounts(rows: Range<u64>, most: i64) -> Result<RecordBatch> {
    let picked: Vec<bool> = rows.clone().map(|row| random(row, 0) & 1 == 1).collect();
    let lasts = [false, true].map(|half| picked.iter().rposition(|own| *own == half));
    let (mut totals, mut values) = ([0i64; 2], Vec::with_capacity(picked.len()));
    for (at, row) in rows.enumerate() {
        let half = usize::from(picked[at]);
        let (total, size) = (totals[half], random(row, 1) as i64 & most);
        // Each value pulls its half's total toward zero, and the last leaves only a residue.
        let value = match lasts[half] == Some(at) {
            true => total % RESIDUE - total,
            false if total > 0 => -size,
            false => size,
        };
        totals[half] += value;
        values.push(value);
    }
    let columns: [(&str, ArrayRef); 2] =
        [("amount", Arc::new(Int64Array::from(values))), ("picked", Arc::new(BooleanArray::from(picked)))];
    Ok(RecordBatch::try_from_iter(columns)?)
}

fn ads(rows: Range<u64>, all_rows: u64) -> Result<RecordBatch> {
    let numbers = |cell: &dyn Fn(u64) -> u64| -> ArrayRef {
        Arc::new(Int64Array::from_iter_values(rows.clone().map(|row| cell(row) as i64)))
    };
    let listed = |values: &[&str], column: u64| -> ArrayRef {
        let cells = rows.clone().map(|row| values[(random(row, column) % values.len() as u64) as usize]);
        Arc::new(StringArray::from_iter_values(cells))
    };
    let hour = |row: u64| row * DAYS * 24 / all_rows;
    Ok(RecordBatch::try_from_iter([
        ("day_of_month", numbers(&|row| hour(row) / 24 + 1)),
        ("hour_of_day", numbers(&|row| hour(row) % 24)),
        ("device", listed(&DEVICES, 0)),
        ("market", listed(&MARKETS, 1)),
        ("audience", listed(&AUDIENCES, 2)),
        ("impressions", numbers(&|row| random(row, 3) % 100_000)),
        ("clicks", numbers(&|row| random(row, 4) % 1000)),
        ("revenue", numbers(&|row| random(row, 5) % 10_000_000)),
    ])?)
}

fn ad_columns() -> String {
    format!(
        r#"day_of_month = {{ required = true, range = [1, 31] }}
hour_of_day = {{ required = true, range = [0, 23] }}
device = {{ required = true, values = {DEVICES:?} }}
market = {{ required = true, values = {MARKETS:?} }}
audience = {{ sensitivity = "high", required = true, values = {AUDIENCES:?} }}
impressions = {{ sensitivity = "high", required = true, range = [0, 100000] }}
clicks = {{ sensitivity = "high", required = true, range = [0, 1000] }}
revenue = {{ sensitivity = "high", required = true, range = [0, 10000000] }}"#
    )
}

fn ad_queries() -> Vec<(String, String)> {
    let mut queries = Vec::new();
    for (at, (sums, group, condition)) in AD_QUERIES.into_iter().enumerate() {
        let filter = if condition.is_empty() { String::new() } else { format!(" WHERE {condition}") };
        queries.push(((at + 1).to_string(), format!("SELECT {group}, {sums} FROM facts{filter} GROUP BY {group}")));
    }
    queries
}
