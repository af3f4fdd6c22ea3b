//! Primary keys and references are checked by querying the tables as they will be, before the commit. So old rows
//! count as well as new, and the check needs no memory here however large the table is.

use std::sync::Arc;

use datafusion::arrow::array::{Array, RecordBatch, make_comparator};
use datafusion::arrow::compute::SortOptions;
use futures::TryStreamExt;
use hadal_client::{Client, ClientError, Table};
use hadal_import::{ImportError, Place, Progress};
use hadal_plan::{ColumnPolicy, TableFacts, same_name};
use hadal_planner::Parameters;

use super::Settled;
use crate::Failure;
use crate::failure::blocking;
use crate::queries::plan;

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(super) async fn check(client: &Arc<Client>, tables: &[Table], files: &mut [Settled]) -> Result<(), Failure> {
    let check = Check { client, tables };
    for TableFacts { name, policy, .. } in tables.iter().map(|table| &table.facts) {
        let own = files.iter().position(|file| file.summary.table == *name);
        if let Some(own) = own {
            check.primary_key(&files[own]).await?;
        }
        for column in &policy.columns {
            let Some((parent, key)) = column.referenced() else { continue };
            let known = tables.iter().map(|table| &table.facts).find(|table| same_name(&table.name, parent));
            match (known, own) {
                (None, Some(own)) => files[own].summary.warnings.push(format!(
                    "Column {} refers to {parent}.{key}, and there is no table {parent}. It will be checked when there is.",
                    column.name
                )),
                (Some(parent), _) if own.is_some() || files.iter().any(|file| file.summary.table == parent.name) => {
                    check.reference(name, column, parent, key, own.map(|own| &files[own])).await?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}

struct Check<'a> {
    client: &'a Arc<Client>,
    tables: &'a [Table],
}

impl Check<'_> {
    async fn primary_key(&self, file: &Settled) -> Result<(), Failure> {
        let (table, key) = (&file.summary.table, &file.policy.primary_key);
        if key.is_empty() {
            return Ok(());
        }
        let columns = key.iter().map(|column| quoted(column)).collect::<Vec<_>>().join(", ");
        let sql = format!("SELECT {columns} FROM {} GROUP BY {columns} HAVING COUNT(*) > 1 LIMIT 1", quoted(table));
        let Some(repeated) = self.first_row(&sql).await? else { return Ok(()) };
        let (name, key_names) = (file.source.name(), key.join(", "));
        let problem = match find(file, key, repeated).await?[..] {
            [first, second, ..] => format!("{name}, {second}: the primary key ({key_names}) is the same as on {first}"),
            [only] => format!("{name}, {only}: the primary key ({key_names}) is already in table {table}"),
            [] => format!("the primary key ({key_names}) repeats in table {table}"),
        };
        Err(Failure::policy(format!("{problem}. Remove the repeat, or import the table whole with another key")))
    }

    async fn reference(
        &self,
        table: &str,
        column: &ColumnPolicy,
        parent: &TableFacts,
        key: &str,
        file: Option<&Settled>,
    ) -> Result<(), Failure> {
        let reference = format!("{table}.{} refers to {}.{key}", column.name, parent.name);
        let Some(key_type) = parent.policy.position(key).map(|position| parent.policy.columns[position].column_type)
        else {
            return Err(Failure::policy(format!("column {reference}, and there is no such column")));
        };
        let (own, mut theirs) = (format!("c.{}", quoted(&column.name)), format!("p.{}", quoted(key)));
        let mut ours = own.clone();
        // A column with no values yet is text, and so are codes of which only some have leading zeros.
        if key_type.arrow().is_string() != column.column_type.arrow().is_string() {
            (ours, theirs) = (format!("CAST({ours} AS TEXT)"), format!("CAST({theirs} AS TEXT)"));
        }
        let matches = format!("SELECT 1 FROM {} p WHERE {theirs} = {ours}", quoted(&parent.name));
        let sql =
            format!("SELECT {own} FROM {} c WHERE {own} IS NOT NULL AND NOT EXISTS ({matches}) LIMIT 1", quoted(table));
        let Some(orphan) = self.first_row(&sql).await? else { return Ok(()) };
        let place = match file {
            Some(file) => find(file, std::slice::from_ref(&column.name), orphan)
                .await?
                .first()
                .map(|place| format!("{}, {place}", file.source.name())),
            None => None,
        };
        Err(Failure::policy(match place {
            Some(place) => format!(
                "{place}: column {reference}, which does not have this value. Correct the file, or remove the reference"
            ),
            None => format!(
                "column {reference}, which would not have all of its values. Import the two tables together, or remove the reference"
            ),
        }))
    }

    async fn first_row(&self, sql: &str) -> Result<Option<RecordBatch>, Failure> {
        let query = plan(self.client, self.tables, sql, &Parameters::new(), Default::default()).await?;
        let run = async |frugal| {
            let batches: Vec<_> =
                self.client.run(&query, self.tables, frugal, &Default::default()).await?.try_collect().await?;
            Ok::<_, ClientError>(batches.into_iter().find(|batch| batch.num_rows() > 0))
        };
        Ok(match run(false).await {
            Err(error) if error.is_out_of_memory() => run(true).await?,
            outcome => outcome?,
        })
    }
}

/// The first two places in the file where `columns` hold the one row of `values`.
async fn find(file: &Settled, columns: &[String], values: RecordBatch) -> Result<Vec<Place>, Failure> {
    let (source, survey, policy) = (file.source.clone(), Arc::clone(&file.survey), file.policy.clone());
    let positions: Vec<_> = columns.iter().filter_map(|column| policy.position(column)).collect();
    blocking(move || {
        let mut places = Vec::new();
        let search = hadal_import::read(&source, &survey, &policy, &Progress::default(), |rows| {
            let pairs = positions.iter().zip(values.columns());
            let comparators = pairs.map(|(position, value)| {
                make_comparator(rows.batch.column(*position), value as &dyn Array, SortOptions::default())
            });
            let comparators: Vec<_> = comparators.flatten().collect();
            let hits =
                (0..rows.batch.num_rows()).filter(|row| comparators.iter().all(|compare| compare(*row, 0).is_eq()));
            places.extend(hits.take(2).map(|row| rows.place(row)));
            if places.len() < 2 { Ok(()) } else { Err(ImportError::Cancelled) }
        });
        if places.is_empty() { search.map(|()| places) } else { Ok(places) }
    })
    .await
}
