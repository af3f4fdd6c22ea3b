//! TPC-DS's 99 queries under every protection. DuckDB's `tpcds` extension gives the data and the queries.

use std::path::{Path, PathBuf};

use datafusion::prelude::{ParquetReadOptions, SessionContext};
use hadal_api::{Engine, Parameters};
use hadal_plan::Protection;

use crate::answers::{Rows, agree};
use crate::measure::{BASELINE_TOLERANCE, timed, timed_plain};
use crate::workspaces::{imported, planning_for};
use crate::{DuckDb, LEAST_SCALE, Result, Settings, baseline};

/// The specification's keys. Every other table's is its first column.
const KEYS: [(&str, &[&str]); 7] = [
    ("store_sales", &["ss_item_sk", "ss_ticket_number"]),
    ("store_returns", &["sr_item_sk", "sr_ticket_number"]),
    ("catalog_sales", &["cs_item_sk", "cs_order_number"]),
    ("catalog_returns", &["cr_item_sk", "cr_order_number"]),
    ("web_sales", &["ws_item_sk", "ws_order_number"]),
    ("web_returns", &["wr_item_sk", "wr_order_number"]),
    ("inventory", &["inv_date_sk", "inv_item_sk", "inv_warehouse_sk"]),
];

struct Oracles {
    plain: SessionContext,
    duckdb: DuckDb,
}

impl Oracles {
    /// Whose answer this is, if it is either's. DuckDB judges what plain DataFusion refuses, or cuts short.
    async fn judge(&mut self, sql: &str, rows: &Rows) -> Option<&'static str> {
        let is_same =
            |theirs: Result<(f64, Rows)>| theirs.is_ok_and(|(_, theirs)| agree(rows, &theirs, BASELINE_TOLERANCE));
        match is_same(timed_plain(&self.plain, sql).await) {
            true => Some("DataFusion"),
            false => is_same(self.duckdb.timed(sql)).then_some("DuckDB"),
        }
    }
}

/// The tables' files, and their policy.
async fn generate(oracles: &mut Oracles, folder: &Path, scale: f64) -> Result<(Vec<PathBuf>, String)> {
    let Oracles { plain, duckdb } = oracles;
    duckdb.cells("LOAD tpcds").map_err(|_| "DuckDB lacks its extension. Run INSTALL tpcds in it once")?;
    duckdb.cells(&format!("CALL dsdgen(sf = {scale})"))?;
    let (mut files, mut policy) = (Vec::new(), "default_sensitivity = \"low\"\n".to_owned());
    let firsts = "SELECT table_name, column_name FROM duckdb_columns() WHERE column_index = 1 AND NOT internal";
    for first in duckdb.timed(firsts)?.1 {
        let (table, file) = (&first[0], folder.join(format!("{}.parquet", first[0])));
        duckdb.cells(&format!("COPY {table} TO {}", DuckDb::literal(&file)))?;
        plain.register_parquet(table, file.to_string_lossy(), ParquetReadOptions::default()).await?;
        let key = KEYS.iter().find(|(own, _)| own == table).map_or(vec![&first[1][..]], |(_, key)| key.to_vec());
        policy += &format!("tables.{table}.primary_key = {key:?}\n");
        files.push(file);
    }
    Ok((files, policy))
}

/// The seconds, and whose answer it is.
async fn judged(engine: &Engine, oracles: &mut Oracles, sql: &str) -> Result<(f64, &'static str)> {
    let (seconds, rows, _) = timed(engine, sql).await?;
    let mut oracle = oracles.judge(sql, &rows).await;
    // A limit may cut through rows that tie.
    if let (None, Some((whole, _))) =
        (oracle, sql.rsplit_once("LIMIT ").filter(|(_, rows)| rows.parse::<u32>().is_ok()))
    {
        oracle = oracles.judge(whole, &timed(engine, whole).await?.1).await;
    }
    Ok((seconds, oracle.ok_or("the answer is wrong")?))
}

/// Whether the analyst's machine does more than decrypt and sort what one site returns.
async fn is_at_site(engine: &Engine, sql: &str) -> Result<bool> {
    let disclosure = engine.explain(sql.to_owned(), Parameters::new()).await?.disclosure.ok_or("it has no plan")?;
    let is_slight = |step: &String| ["Decrypt", "Sort", "Keep"].iter().any(|verb| step.starts_with(verb));
    Ok(disclosure.sites.len() == 1 && disclosure.local_finish.iter().all(is_slight))
}

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    // Below the least scale, DuckDB's generator never ends.
    let scale = (settings.scale / 100.0).max(LEAST_SCALE);
    let (folder, mut faults) = (folder.join("tpcds"), 0);
    std::fs::create_dir_all(&folder)?;
    let mut oracles = Oracles { plain: SessionContext::new_with_config(baseline::config()), duckdb: DuckDb::start()? };
    let (files, policy) = generate(&mut oracles, &folder, scale).await?;
    let queries = oracles.duckdb.timed("SELECT query FROM tpcds_queries() ORDER BY query_nr")?.1;
    let queries = Vec::from_iter(queries.iter().map(|row| row[0].trim_end_matches(';').trim_end()));
    let planning = planning_for(queries.iter().copied());

    let all = [Protection::Enclave, Protection::Ciphertext, Protection::Oblivious, Protection::Shares];
    for protection in all.into_iter().filter(|own| settings.protection.is_empty() || settings.protection.contains(own))
    {
        let place = folder.join(protection.to_string());
        let engine = imported(&place, &files, &policy, Some(protection), Some(planning.clone())).await?;
        println!("\nTPC-DS at scale {scale}, under {protection}\nquery        ms  wholly at the site  agrees with");
        let (mut right, mut whole) = (0, 0);
        for (number, sql) in (1..).zip(&queries) {
            match judged(&engine, &mut oracles, sql).await {
                Ok((seconds, oracle)) => {
                    let is_whole = is_at_site(&engine, sql).await?;
                    (right, whole) = (right + 1, whole + usize::from(is_whole));
                    println!("{number:5}  {:8.0}  {:18}  {oracle}", seconds * 1e3, if is_whole { "yes" } else { "no" });
                }
                Err(fault) => println!("{number:5}  FAILED: {fault}"),
            }
        }
        println!("{right} of {} are right, and {whole} of those run wholly at the site.", queries.len());
        faults += queries.len() - right;
    }
    if faults == 0 { Ok(()) } else { Err(format!("{faults} of TPC-DS's runs failed").into()) }
}
