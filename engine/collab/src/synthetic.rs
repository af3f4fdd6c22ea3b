//! Made-up rows for previews. They follow from the agreement and the query alone.

use std::sync::Arc;

use chrono::{Days, NaiveDate};
use datafusion::arrow::array::{RecordBatch, new_null_array};
use datafusion::common::tree_node::Transformed;
use datafusion::datasource::{MemTable, provider_as_source};
use datafusion::error::Result;
use datafusion::logical_expr::{LogicalPlan, TableScan};
use hadal_agreement::{Column, Table, Terms};
use hadal_import::declared_values;
use hadal_plan::{ColumnType, Profile};
use hadal_planner::{Parameters, SqlError};
use hadal_runtime::StoredTable;

use crate::derive::{described, planner};
use crate::lexemes::{Lexeme, lexemes};

/// Of a table that others refer to, and so of the people.
const FEW: usize = 40;
const MANY: usize = 200;
const KINDS: usize = 6;

/// The value that lies that far, from 0 to 1, through the column's range. `number` names one that has no order.
fn value(column: &Column, share: f64, number: usize) -> String {
    if let Some(values) = column.values.as_ref().filter(|values| !values.is_empty()) {
        return values[number % values.len()].clone();
    }
    let range = |usual: [&str; 2]| column.range.clone().map_or(usual.map(str::to_owned), <[_; 2]>::from);
    let number_in = |usual| {
        let [least, most] = range(usual).map(|end| end.parse().unwrap_or(0.0));
        least + share * (most - least)
    };
    let [first, last] = range(["2020-01-01", "2025-12-31"])
        .map(|end| end.get(..10).and_then(|day| day.parse::<NaiveDate>().ok()).unwrap_or_default());
    let day = first + Days::new(((last - first).num_days() as f64 * share) as u64);
    match column.column_type {
        ColumnType::Boolean => (share < 0.5).to_string(),
        ColumnType::Integer => format!("{:.0}", number_in(["0", "1000"])),
        ColumnType::Decimal { precision, scale } => {
            format!(
                "{:.*}",
                usize::from(scale),
                number_in(["0", &format!("{}", 0.9 * 10f64.powi(i32::from(precision - scale).min(3)))])
            )
        }
        ColumnType::Float => format!("{:.2}", number_in(["0", "1000"])),
        ColumnType::Date => day.to_string(),
        ColumnType::Time => format!("{:02}:00:00", (share * 23.0) as u8),
        ColumnType::Timestamp { zoned, .. } => format!("{day} 00:00:00{}", if zoned { "Z" } else { "" }),
        ColumnType::Text | ColumnType::Binary => format!("{} {}", column.name.to_lowercase(), number + 1),
    }
}

/// A key's value is the same wherever it is referred to.
fn key(column: &Column, number: usize) -> String {
    match column.column_type {
        ColumnType::Integer if column.values.is_none() => {
            let first = column.range.as_ref().and_then(|(least, _)| least.parse().ok()).unwrap_or(1i64);
            first.saturating_add(number as i64).to_string()
        }
        ColumnType::Text if column.values.is_none() => format!("id {}", number + 1),
        _ => value(column, number as f64 / MANY as f64, number),
    }
}

/// The texts that a column is compared with, so that a filter on it keeps some rows.
fn compared(column: &Column, sql: &str, given: &Parameters) -> Vec<String> {
    let (name, mut found, mut is_near) = (Lexeme::Word(column.name.to_lowercase()), Vec::new(), false);
    for (lexeme, _) in
        lexemes(sql).into_iter().filter(|_| column.column_type == ColumnType::Text && column.values.is_none())
    {
        match &lexeme {
            Lexeme::Constant(text, "'") if is_near => found.push(text.replace('%', "")),
            Lexeme::Parameter(own) if is_near => found.extend(given.get(own).cloned()),
            Lexeme::Word(word) if !["in", "like", "not"].contains(&&word[..]) => is_near = lexeme == name,
            _ => {}
        }
    }
    found
}

fn rows(terms: &Terms, table: &Table, stored: &StoredTable, sql: &str, given: &Parameters) -> Result<RecordBatch> {
    let parent = |column: &Column| {
        let (table, key) = column.references.as_ref()?.split_once('.')?;
        terms.table(table).and_then(|table| Some((table, &table.columns[table.position(key)?])))
    };
    let is_parent =
        terms.tables.iter().flat_map(|own| &own.columns).filter_map(parent).any(|(own, _)| own.name == table.name);
    let is_key = |at: usize| table.key.first().is_some_and(|name| table.position(name) == Some(at));
    let listed =
        (0..table.columns.len()).find(|at| is_key(*at)).and_then(|at| table.columns[at].values.as_ref()).map(Vec::len);
    let count =
        listed.unwrap_or(MANY).min(if is_parent || table.person_position().is_some_and(is_key) { FEW } else { MANY });
    let columns = table.columns.iter().enumerate().zip(stored.schema.fields()).map(|((at, column), field)| {
        let (mut draw, wanted) =
            (fastrand::Rng::with_seed((at + 31 * table.name.len()) as u64), compared(column, sql, given));
        let cell = |row: usize| match parent(column) {
            Some((_, own)) => key(own, if is_key(at) { row } else { draw.usize(..FEW) }),
            None if is_key(at) => key(column, row),
            None if table.person_position() == Some(at) => key(column, draw.usize(..FEW)),
            None if !wanted.is_empty() && draw.u8(..3) == 0 => wanted[draw.usize(..wanted.len())].clone(),
            None => {
                value(column, draw.f64(), draw.usize(..column.values.as_ref().map_or(KINDS, |own| own.len().max(1))))
            }
        };
        declared_values(&Vec::from_iter((0..count).map(cell)), column.column_type)
            .unwrap_or_else(|| new_null_array(field.data_type(), count))
    });
    Ok(RecordBatch::try_new(Arc::clone(&stored.schema), columns.collect())?)
}

/// A plan that runs here. `sql` has the agreement's names for its tables.
pub async fn with_synthetic_rows(terms: &Terms, sql: &str, given: &Parameters) -> Result<LogicalPlan, SqlError> {
    let plan = planner(&described(terms), &Profile::default()).optimized(sql, given).await?;
    let fill = |node: LogicalPlan| {
        let LogicalPlan::TableScan(scan) = node else { return Ok(Transformed::no(node)) };
        let Some((table, stored)) =
            StoredTable::read_by(&scan).and_then(|stored| Some((terms.table(&stored.name)?, stored)))
        else {
            return Ok(Transformed::no(LogicalPlan::TableScan(scan)));
        };
        let rows = MemTable::try_new(Arc::clone(&stored.schema), vec![vec![rows(terms, table, &stored, sql, given)?]])?;
        Ok(Transformed::yes(LogicalPlan::TableScan(TableScan { source: provider_as_source(Arc::new(rows)), ..scan })))
    };
    Ok(plan.transform_up_with_subqueries(fill)?.data)
}
