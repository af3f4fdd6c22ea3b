//! Sieved plans, against the same plans as they were.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Int64Array, RecordBatch};
use datafusion::datasource::MemTable;
use datafusion::logical_expr::LogicalPlan;
use datafusion::prelude::{SessionConfig, SessionContext};
use fastrand::Rng;
use futures::TryStreamExt;
use hadal_planner::sieved;
use hadal_runtime::StoredTable;

use crate::world::*;

/// Each with the rows that it is said to have.
const TABLES: [(&str, u64); 3] = [("small", 100), ("middle", 10_000), ("large", 1_000_000)];

fn tables(rng: &mut Rng) -> SessionContext {
    let context = SessionContext::new_with_config(SessionConfig::new().with_target_partitions(1));
    for (name, _) in TABLES {
        let mut cells = || Int64Array::from_iter((0..9).map(|_| Some(rng.i64(0..6)).filter(|cell| *cell > 0)));
        let rows = RecordBatch::try_from_iter(["a", "b"].map(|name| (name, Arc::new(cells()) as ArrayRef))).unwrap();
        let (name, schema) = (name.to_owned(), rows.schema());
        let segments = Some(Arc::new(MemTable::try_new(schema.clone(), vec![vec![rows]]).unwrap()) as _);
        context.register_table(name.clone(), Arc::new(StoredTable { name, schema, segments })).unwrap();
    }
    context
}

/// A query with the columns `a` and `b`.
fn relation(rng: &mut Rng, depth: u32) -> String {
    let [one, other, third] = [(); 3].map(|()| ["a", "b"][rng.usize(..2)]);
    if depth == 0 {
        let (table, _) = TABLES[rng.usize(..3)];
        let is_filtered = rng.f32() < if table == "small" { 0.9 } else { 0.2 };
        return format!("SELECT a, b FROM {table} {}", if is_filtered { "WHERE a + b < 7" } else { "" });
    }
    let depths = [depth - 1, rng.u32(..depth)];
    let [left, right] = depths.map(|depth| relation(rng, depth));
    let kind = ["", "", "", "LEFT", "RIGHT", "FULL"][rng.usize(..6)];
    let (not, equal) = (["", "", "NOT"][rng.usize(..3)], if rng.u8(..8) == 0 { "IS NOT DISTINCT FROM" } else { "=" });
    match rng.u8(..10) {
        0 => format!("SELECT {one} AS a, COUNT(*) AS b FROM ({left}) l GROUP BY {one}"),
        1 => format!("SELECT a, b FROM ({left}) l WHERE {one} {not} IN (SELECT {other} FROM ({right}) r)"),
        2 => format!("SELECT a, b FROM ({left}) l WHERE {not} EXISTS (SELECT 1 FROM ({right}) r WHERE r.a = l.{one})"),
        3 => format!("SELECT a, COUNT(*) OVER (PARTITION BY b) AS b FROM ({left}) l"),
        4 => format!("SELECT a, b FROM ({left}) l ORDER BY a, b LIMIT 6"),
        _ => format!(
            "SELECT l.{third} AS a, r.{one} AS b FROM ({left}) l {kind} JOIN ({right}) r ON l.{one} {equal} r.{other}"
        ),
    }
}

fn answer(context: &SessionContext, plan: &LogicalPlan) -> Vec<Vec<Option<String>>> {
    let rows: Vec<_> = wait(async { hadal_runtime::start(plan, &context.state()).await?.try_collect().await }).unwrap();
    let mut rows = Vec::from_iter(rows.iter().flat_map(|own| hadal_import::cells_as_text(own).unwrap()));
    rows.sort();
    rows
}

#[test]
fn a_sieve_changes_no_answer() {
    let mut changed = 0;
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (context, sql) = (tables(rng), relation(rng, 3));
        let plan = wait(context.sql(&sql)).unwrap().into_optimized_plan().unwrap();
        let other = sieved(&plan, &|name| TABLES.iter().find(|table| table.0 == name).map(|table| table.1)).unwrap();
        if other != plan {
            assert_eq!(answer(&context, &other), answer(&context, &plan), "seed {seed}: {sql}\n{other}");
            changed += 1;
        }
    }
    assert!(changed > 25, "only {changed} plans were sieved");
}
