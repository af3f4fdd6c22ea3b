//! Plain DataFusion and DuckDB, on the same rows.

use datafusion::arrow::array::RecordBatch;
use datafusion::execution::SessionStateBuilder;
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::prelude::{SessionConfig, SessionContext};
use hadal_bench::DuckDb;
use hadal_plan::TablePolicy;

use super::columns::Column;
use crate::world::*;

pub type Rows = Vec<Vec<Option<String>>>;

pub struct Oracles {
    plain: SessionContext,
    duckdb: DuckDb,
}

/// Whether the answers are equal, but for numbers that are `near`.
fn alike(ours: &Rows, theirs: &Rows, near: impl Fn(usize, f64, f64) -> bool) -> bool {
    let number = |cell: &Option<String>| cell.as_ref()?.parse().ok();
    let cells = ours.iter().zip(theirs).flat_map(|(own, their)| own.iter().zip(their).enumerate());
    ours.len() == theirs.len()
        && cells.into_iter().all(|(column, (own, their))| {
            own == their || number(own).zip(number(their)).is_some_and(|(own, their)| near(column, own, their))
        })
}

/// Plain DataFusion cuts an average of decimals short.
fn is_near(own: f64, their: f64) -> bool {
    (own - their).abs() <= 1e-4 + 1e-9 * own.abs()
}

/// Where floats near 2⁶³ cancel in a sum, its last few thousand depend on the order of the rows.
fn differ_by_rounding(ours: &Rows, theirs: &Rows) -> bool {
    let is_huge = |cell: &String| cell.contains('e') && cell.parse::<f64>().is_ok_and(|own| own.abs() > 1e18);
    let has_huge = |column: usize| ours.iter().any(|row| row[column].as_ref().is_some_and(is_huge));
    alike(ours, theirs, |column, own, their| is_near(own, their) || (has_huge(column) && (own - their).abs() <= 1e5))
}

impl Oracles {
    pub fn new() -> Self {
        let config = SessionConfig::new()
            .with_target_partitions(1)
            .set_bool("datafusion.sql_parser.parse_float_as_decimal", true);
        let mut duckdb = DuckDb::start().unwrap();
        duckdb.cells("SET threads = 1").unwrap();
        // DataFusion's own moving of filters confuses columns of one name.
        let mut rules = PhysicalOptimizer::new().rules;
        rules.retain(|rule| !rule.name().starts_with("FilterPushdown"));
        let plain = SessionStateBuilder::new_with_default_features().with_config(config);
        Self { plain: plain.with_physical_optimizer_rules(rules).build().into(), duckdb }
    }

    /// No cell of the CSV has a comma. Those before `columns` are integers.
    pub fn load(&mut self, world: &World, table: &str, policy: &TablePolicy, columns: &[Column], csv: &str) {
        let cell = |cell: &str| (!cell.is_empty()).then(|| cell.trim_matches('"').to_owned());
        let rows: Rows = csv.lines().skip(1).map(|line| line.split(',').map(cell).collect()).collect();
        let typed = policy.columns.iter().enumerate().map(|(at, column)| {
            let texts = datafusion::arrow::array::StringArray::from_iter(rows.iter().map(|row| row[at].as_deref()));
            datafusion::arrow::compute::cast(&texts, &column.column_type.arrow()).unwrap()
        });
        self.plain.deregister_table(table).unwrap();
        self.plain.register_batch(table, RecordBatch::try_new(policy.schema(), typed.collect()).unwrap()).unwrap();

        let declared = policy.columns.iter().map(|own| {
            let kind = columns.iter().find(|column| column.name == own.name).map_or("bigint", |own| own.kind.types().1);
            format!("{} {kind}", own.name)
        });
        let file = DuckDb::literal(world.file(&format!("whole-{table}.csv"), csv).as_ref());
        let create = format!("CREATE OR REPLACE TABLE {table} ({})", Vec::from_iter(declared).join(", "));
        self.duckdb
            .cells(&format!("{create}; COPY {table} FROM {file} (HEADER, AUTO_DETECT false, ALLOW_QUOTED_NULLS false)"))
            .unwrap();
    }

    /// Whether it could be judged, or what the oracles say. On extreme values DataFusion wraps and DuckDB refuses or
    /// rounds, so there one that agrees will do. It confuses the columns of nested queries, so there DuckDB will do.
    pub fn judge(&mut self, sql: &str, ours: &Rows, is_extreme: bool, is_nested: bool) -> Result<bool, String> {
        let plain = wait(async { self.plain.sql(sql).await?.collect().await }).map_err(|error| error.to_string());
        let plain = plain
            .map(|batches| Rows::from_iter(batches.iter().flat_map(|own| hadal_import::cells_as_text(own).unwrap())));
        // DuckDB's cast rounds.
        let cut = ["p2", "c2", "p.v2", "c.v2"].iter().fold(sql.to_owned(), |sql, column| {
            sql.replace(&format!("{column} AS INT"), &format!("trunc({column}) AS INT"))
        });
        // DuckDB 2.0.0 can pass a limit where an outer join's NULLs come first.
        let most = sql.rsplit_once("LIMIT ").and_then(|(_, rows)| rows.parse().ok()).unwrap_or(usize::MAX);
        let duckdb = self
            .duckdb
            .cells(&cut)
            .map(|(_, rows)| Rows::from_iter(rows.into_iter().take(most)))
            .map_err(|error| error.to_string());
        let verdicts = [&plain, &duckdb]
            .map(|theirs| theirs.as_ref().ok().map(|theirs| alike(ours, theirs, |_, own, their| is_near(own, their))));
        match verdicts {
            [Some(true), Some(true)] => Ok(true),
            [Some(true), _] | [_, Some(true)] if is_extreme => Ok(true),
            [_, Some(true)] if is_nested => Ok(true),
            [Some(true), None] => Ok(false),
            [_, None] if is_extreme => Ok(false),
            _ if duckdb.as_ref().is_ok_and(|theirs| is_extreme && differ_by_rounding(ours, theirs)) => Ok(false),
            _ => Err(format!("  DataFusion: {:?}\n  DuckDB: {:?}", plain.map(spelled), duckdb.map(spelled))),
        }
    }
}
