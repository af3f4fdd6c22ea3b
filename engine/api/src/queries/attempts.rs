//! A query runs the fast way first. It runs again, another way, after the few failures that this can mend.

use std::pin::pin;
use std::sync::Arc;

use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::datatypes::{DataType, Decimal128Type, Decimal256Type};
use futures::{TryStreamExt, stream};
use hadal_client::{Client, ClientError, SiteError, Spool, Table};
use hadal_plan::Padding;
use hadal_planner::{Approach, Parameters, SqlError, Width, without_constants};
use hadal_protocol::Fault;

use super::provenance::read_by;
use super::{Provenance, Run, plan};
use crate::Failure;
use crate::collab::JointQuery;
use crate::engine::Session;
use crate::failure::blocking;
use crate::log::query_event;
use crate::sharing::latest_tables;

/// So few, because the query itself may be what brings a pool's workers down.
const MAX_LOSSES: usize = 2;
const MAX_ATTEMPTS: usize = 7 + MAX_LOSSES;

/// What one query's attempts carry from each to the next.
#[derive(Default)]
pub(crate) struct Attempts {
    pub(crate) approach: Approach,
    pub(crate) spool: Spool,
    losses: usize,
}

impl Attempts {
    /// Prepares the next attempt, or gives the error back if another would not mend it.
    pub(crate) fn mend(&mut self, error: ClientError, sql: &str) -> Result<(), ClientError> {
        self.spool.failed(&error);
        match error {
            ClientError::Overflow(_) => self.approach = self.approach.widened(sql).ok_or(error)?,
            _ if error.is_out_of_memory() && !self.approach.frugal => self.approach.frugal = true,
            _ if error.is_lost_worker() && self.losses < MAX_LOSSES => self.losses += 1,
            _ => return Err(error),
        }
        Ok(())
    }
}

pub(super) async fn answer(
    session: &Arc<Session>,
    run: &Run,
    sql: &str,
    parameters: &Parameters,
    padding: Padding,
) -> Result<(), Failure> {
    let client = &session.client;
    let mut tables = latest_tables(client, sql).await?;
    if let Some(joint) = JointQuery::of(session, &tables, sql, parameters)? {
        return joint.answer(run).await;
    }
    let mut attempts = Attempts { approach: Approach { padding, ..Approach::default() }, ..Attempts::default() };
    let mut is_logged = false;
    for _ in 0..MAX_ATTEMPTS {
        let approach = attempts.approach;
        let error = match plan(client, &tables, sql, parameters, approach).await {
            Ok(query) => {
                if !std::mem::replace(&mut is_logged, true) {
                    let read = Vec::from_iter(read_by(&query, &tables));
                    let (event, client) = (query_event(without_constants(sql), &read), Arc::clone(client));
                    blocking(move || client.workspace().log(event)).await?;
                }
                let dealings = run.begin_attempt(Arc::clone(&query.schema), query.columns.clone());
                let started = client.run(&query, &tables, approach.frugal, &dealings, &mut attempts.spool).await;
                let mut batches = pin!(stream::iter([started]).try_flatten());
                loop {
                    match batches.try_next().await.and_then(|batch| batch.map(within_precision).transpose()) {
                        Ok(Some(batch)) => run.push(&batch)?,
                        Ok(None) => {
                            run.count(&dealings);
                            client.learn_from(&dealings);
                            run.record(Provenance::of(client, &query, &tables, &dealings)?);
                            return Ok(());
                        }
                        Err(error) => break error,
                    }
                }
            }
            Err(SqlError::Overflow(cause)) => ClientError::Overflow(cause),
            // It planned when narrow, so the wider types are what it cannot take.
            Err(fault) if approach.width == Width::Wide => ClientError::Overflow(fault.to_string()),
            Err(fault) => return Err(fault.into()),
        };
        let is_outdated =
            matches!(error.site_cause(), Some(SiteError::Fault(Fault::Stale { .. } | Fault::Segment { .. })));
        if let Err(error) = attempts.mend(error, sql)
            && !(is_outdated && reload(client, sql, &mut tables).await?)
        {
            return Err(error.into());
        }
    }
    Err(Failure::other("the tables kept changing while the query ran. Run it again when the imports have ended"))
}

/// Whether any table has changed.
async fn reload(client: &Client, sql: &str, tables: &mut Vec<Table>) -> Result<bool, ClientError> {
    let before = std::mem::replace(tables, latest_tables(client, sql).await?);
    Ok(!before.iter().map(|table| table.facts.manifest).eq(tables.iter().map(|table| table.facts.manifest)))
}

/// Decimal arithmetic fails only past 128 or 256 bits, and a value short of that but past its type would print cut.
fn within_precision(batch: RecordBatch) -> Result<RecordBatch, ClientError> {
    for column in batch.columns() {
        let checked = match *column.data_type() {
            DataType::Decimal128(digits, _) => {
                column.as_primitive::<Decimal128Type>().validate_decimal_precision(digits)
            }
            DataType::Decimal256(digits, _) => {
                column.as_primitive::<Decimal256Type>().validate_decimal_precision(digits)
            }
            _ => Ok(()),
        };
        checked.map_err(|_| ClientError::Overflow(format!("it does not fit {}", column.data_type())))?;
    }
    Ok(batch)
}
