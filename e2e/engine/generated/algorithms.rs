//! Small tables seldom get the algorithms that large ones do. Here nested queries run in this process with each forced.

use datafusion::arrow::array::RecordBatch;
use datafusion::error::Result;
use datafusion::execution::SessionState;
use datafusion::logical_expr::LogicalPlan;
use datafusion::prelude::{DataFrame, ParquetReadOptions, SessionConfig, SessionContext};
use fastrand::Rng;
use futures::TryStreamExt;
use hadal_bench::DuckDb;
use hadal_runtime::{session, session_config, start};

use super::columns::{Column, Kind};
use super::nested::nested_query;
use super::oracles::Rows;
use crate::world::*;

const QUERIES: usize = 40;

fn configs() -> [(&'static str, SessionConfig); 4] {
    let dealt = |partitions| {
        let mut config = session_config(partitions, false).with_batch_size(16);
        let optimizer = &mut config.options_mut().optimizer;
        (optimizer.hash_join_single_partition_threshold, optimizer.hash_join_single_partition_threshold_rows) = (0, 0);
        config
    };
    [
        ("frugally", session_config(2, true).with_batch_size(16)),
        ("with one thread", session_config(1, false)),
        ("with two threads", session_config(2, false).with_batch_size(16)),
        ("with joins dealt out to five threads", dealt(5)),
    ]
}

async fn rows(plan: LogicalPlan, state: SessionState) -> Result<Rows> {
    let batches: Vec<RecordBatch> = start(&plan, &state).await?.try_collect().await?;
    Ok(batches.iter().flat_map(|batch| hadal_import::cells_as_text(batch).unwrap()).collect())
}

fn faults(seed: u64, duckdb: &mut DuckDb) -> usize {
    let (draw, folder) = (&mut Rng::with_seed(seed), tempfile::tempdir().unwrap());
    let (planning, states) = (SessionContext::new(), configs().map(|(way, config)| (way, session(config).build())));
    let [parent, child] = [("p", 20), ("c", 120)].map(|(table, count)| {
        let kinds = [("v0", Kind::Integer), ("v1", Kind::Integer), ("v4", Kind::Text)];
        let columns = kinds.map(|(name, kind)| Column::new(draw, name.into(), kind, &["low"], false));
        let row = |id| format!("{id},{},{}", draw.u8(..16), columns.each_ref().map(|own| own.cell(draw)).join(","));
        let (csv, file) = (folder.path().join("rows.csv"), folder.path().join(format!("{table}.parquet")));
        std::fs::write(&csv, numbers("id,parent,v0,v1,v4", (0..count).map(row))).unwrap();
        let (from, to) = (DuckDb::literal(&csv), DuckDb::literal(&file));
        let create =
            format!("CREATE OR REPLACE TABLE {table} (id bigint, parent bigint, v0 bigint, v1 bigint, v4 text)");
        duckdb.cells(&format!("{create}; COPY {table} FROM {from} (HEADER); COPY {table} TO {to}")).unwrap();
        wait(planning.register_parquet(table, file.to_str().unwrap(), ParquetReadOptions::default())).unwrap();
        columns
    });
    let mut count = 0;
    // Without the planner's rules `NOT IN` and subqueries of two tables are wrong, and a few queries are refused.
    let plan = |sql: String| Some((wait(planning.sql(&sql)).and_then(DataFrame::into_optimized_plan).ok()?, sql));
    let queries = std::iter::repeat_with(|| nested_query(draw, &parent, &child, ["id"; 2], 4));
    for (plan, sql) in
        queries.filter(|sql| !sql.contains("NOT IN") && !sql.contains("CROSS")).filter_map(plan).take(QUERIES)
    {
        let expected = spelled(duckdb.cells(&sql).unwrap().1);
        for (way, state) in &states {
            let ours = wait(RUNTIME.spawn(rows(plan.clone(), state.clone()))).map(|ours| ours.map(spelled));
            if !matches!(&ours, Ok(Ok(ours)) if *ours == expected) {
                println!("seed {seed}, {way}: {sql}\n  Hadal: {ours:?}\n  DuckDB: {expected:?}");
                count += 1;
            }
        }
    }
    count
}

#[test]
fn nested_queries_agree_with_duckdb_whatever_the_algorithms() {
    let mut duckdb = DuckDb::start().unwrap();
    duckdb.cells("SET threads = 1").unwrap();
    assert_eq!(seeds(0..1).map(|seed| faults(seed, &mut duckdb)).sum::<usize>(), 0);
}
