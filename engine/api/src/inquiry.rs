//! The queries by which a change finds and rewrites rows. They are planned and run like any other, so every protection
//! can be changed without knowing how.

use std::ops::Range;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, RecordBatch};
use datafusion::arrow::datatypes::Int64Type;
use futures::{TryStreamExt, stream};
use hadal_builder::quoted;
use hadal_client::{Client, ClientError, Draft, Table};
use hadal_plan::ColumnType;
use hadal_planner::{Parameters, SqlError};
use hadal_protocol::SegmentEntry;

use crate::Failure;
use crate::queries::{Attempts, plan};

/// Some versions of tables, committed or not, to ask things of.
#[derive(Clone)]
pub(crate) struct Inquiry {
    pub(crate) client: Arc<Client>,
    pub(crate) tables: Vec<Table>,
    pub(crate) parameters: Parameters,
}

/// The rows of a table for which an expression is true.
#[derive(Clone)]
pub(crate) struct Selection {
    /// What the expression calls the table, quoted.
    pub(crate) alias: String,
    pub(crate) condition: String,
}

impl Selection {
    pub(crate) fn of(&self, table: &str) -> String {
        format!("FROM {table} AS {} WHERE {}", self.alias, self.condition)
    }

    /// The other rows, those for which it is NULL among them.
    pub(crate) fn rest(&self) -> Self {
        Self { alias: self.alias.clone(), condition: format!("({}) IS NOT TRUE", self.condition) }
    }
}

/// Two columns as they can be compared. A column with no values yet is text, and so are codes of which only some have
/// leading zeros.
pub(crate) fn comparable(
    (one, one_type): (String, ColumnType),
    (other, other_type): (String, ColumnType),
) -> (String, String) {
    let is_day = |column_type| matches!(column_type, ColumnType::Date | ColumnType::Timestamp { .. });
    let are_numbers = one_type.arrow().is_numeric() && other_type.arrow().is_numeric();
    match one_type == other_type || are_numbers || (is_day(one_type) && is_day(other_type)) {
        true => (one, other),
        false => (format!("CAST({one} AS TEXT)"), format!("CAST({other} AS TEXT)")),
    }
}

impl Inquiry {
    pub(crate) fn new(client: &Arc<Client>, tables: Vec<Table>) -> Self {
        Self { client: Arc::clone(client), tables, parameters: Parameters::new() }
    }

    /// Adds some of a draft's segments as a table, and returns its quoted name.
    pub(crate) fn add(&mut self, draft: &Draft, segments: &[SegmentEntry]) -> String {
        let part = self.client.part(draft, segments);
        let name = quoted(&part.facts.name);
        self.tables.push(part);
        name
    }

    /// For an answer that fits in memory.
    pub(crate) async fn rows(&self, sql: &str) -> Result<Vec<RecordBatch>, Failure> {
        let mut attempts = Attempts::default();
        loop {
            let Attempts { approach, ref mut spool, .. } = attempts;
            let error = match plan(&self.client, &self.tables, sql, &self.parameters, approach).await {
                Ok(query) => {
                    let started =
                        self.client.run(&query, &self.tables, approach.frugal, &Default::default(), spool).await;
                    let batches = stream::iter([started]).try_flatten();
                    match batches.try_filter(|batch| std::future::ready(batch.num_rows() > 0)).try_collect().await {
                        Ok(batches) => return Ok(batches),
                        Err(error) => error,
                    }
                }
                Err(SqlError::Overflow(cause)) => ClientError::Overflow(cause),
                // The place is in this text, and not in the analyst's.
                Err(fault) => return Err(Failure { span: None, ..fault.into() }),
            };
            attempts.mend(error, sql)?;
        }
    }

    pub(crate) async fn first_row(&self, sql: &str) -> Result<Option<RecordBatch>, Failure> {
        Ok(self.rows(&format!("{sql} LIMIT 1")).await?.pop())
    }

    /// `from` begins with FROM.
    pub(crate) async fn count(&self, from: &str) -> Result<u64, Failure> {
        Ok(self.counts(&format!("SELECT COUNT(*) {from}")).await?[0])
    }

    /// For a query that gives one row of counts. NULL is 0.
    pub(crate) async fn counts(&self, sql: &str) -> Result<Vec<u64>, Failure> {
        let count =
            |column: &ArrayRef| Some(column.as_primitive_opt::<Int64Type>()?.iter().next()?.unwrap_or(0) as u64);
        let counts = self.rows(sql).await?.first().and_then(|row| row.columns().iter().map(count).collect());
        counts.ok_or_else(|| Failure::other("the site gave no count"))
    }

    /// How many selected rows each of the segments has, found by halving so that untouched ones cost little.
    pub(crate) async fn locate(
        &self,
        draft: &Draft,
        segments: &[SegmentEntry],
        selection: &Selection,
        total: u64,
    ) -> Result<Vec<u64>, Failure> {
        let (mut counts, mut open): (_, Vec<(Range<usize>, u64)>) =
            (vec![0; segments.len()], vec![(0..segments.len(), total)]);
        while let Some((range, count)) = open.pop() {
            if count == 0 {
                continue;
            }
            if count >= segments[range.clone()].iter().map(|segment| segment.rows).sum() {
                range.for_each(|at| counts[at] = segments[at].rows);
            } else if range.len() == 1 {
                counts[range.start] = count;
            } else {
                let (middle, mut narrowed) = (range.start + range.len() / 2, self.clone());
                let half = narrowed.add(draft, &segments[range.start..middle]);
                let first = narrowed.count(&selection.of(&half)).await?;
                open.extend([(range.start..middle, first), (middle..range.end, count.saturating_sub(first))]);
            }
        }
        Ok(counts)
    }
}
