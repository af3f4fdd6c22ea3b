//! The queries that a design is for.

use std::sync::Arc;

use datafusion::logical_expr::LogicalPlan;
use hadal_builder::Query;
use hadal_plan::{ColumnType, Planning, TableFacts};
use hadal_planner::{Edit, Parameters, Planner, names_table, parameter_names, statements};
use hadal_report::SavedQuery;
use hadal_workspace::HistoryEntry;

use crate::Failure;
use crate::builder::Shelf;
use crate::engine::Session;

/// The latest, so that designing stays quick.
const REMEMBERED_QUERIES: usize = 100;

/// A query of a workload.
pub(crate) struct Wanted {
    /// That of a saved query, or its label or place in a file. One from the history has none.
    pub(crate) name: Option<String>,
    pub(crate) sql: String,
    pub(crate) parameters: Parameters,
    /// Then a report may be what fills in its parameters.
    is_saved: bool,
}

impl Wanted {
    /// It is from a workload's text.
    pub(crate) fn is_given(&self) -> bool {
        self.name.is_some() && !self.is_saved
    }

    pub(crate) fn title(&self) -> String {
        self.name.clone().unwrap_or_else(|| Vec::from_iter(self.sql.split_whitespace()).join(" "))
    }

    /// Gives a stand-in to each parameter of a saved query that has no value.
    pub(crate) async fn fill_in(&mut self, planner: &Planner<'_>) {
        let is_unset = |name: &String| !self.parameters.contains_key(name);
        if !self.is_saved || !parameter_names(&self.sql).unwrap_or_default().iter().any(is_unset) {
            return;
        }
        let types = planner.parameter_types(&self.sql).await.unwrap_or_default();
        for (place, (name, column_type)) in types.into_iter().enumerate() {
            let value = stand_in(place, &name, column_type);
            self.parameters.entry(name).or_insert(value);
        }
    }
}

fn remembered(session: &Arc<Session>) -> Result<Vec<Wanted>, Failure> {
    let shelf = Shelf::of(Arc::clone(session))?;
    let mut history = session.client.workspace().read(|catalog| catalog.all::<HistoryEntry>())?;
    let saved = shelf.saved.iter().cloned().filter_map(|SavedQuery { name, query, parameters, .. }| {
        let sql = match query {
            Query::Sql { sql } => sql,
            steps => shelf.write(&steps).ok()?.sql,
        };
        Some(Wanted { name: Some(name), sql, parameters, is_saved: true })
    });
    history.sort_by_key(|entry| std::cmp::Reverse(entry.at));
    let run = history.into_iter().filter(|entry| entry.error.is_none());
    let unnamed = |HistoryEntry { sql, parameters, .. }| Wanted { name: None, sql, parameters, is_saved: false };
    Ok(saved.chain(run.map(unnamed)).collect())
}

/// Each differs by its place among the query's parameters. The optimizer takes a range with equal ends for an equality,
/// and the design would then have no order.
fn stand_in(place: usize, name: &str, column_type: Option<ColumnType>) -> String {
    match column_type {
        Some(ColumnType::Date | ColumnType::Timestamp { .. }) if name.ends_with("_to") => "2100-01-01".to_owned(),
        Some(ColumnType::Date | ColumnType::Timestamp { .. }) => format!("{}-01-01", 1900 + place),
        Some(ColumnType::Time) => format!("12:{:02}:00", place % 60),
        Some(ColumnType::Boolean) => "true".to_owned(),
        _ => (place + 1).to_string(),
    }
}

/// A comment of one word on the line above `statement`, which is a slice of `text`.
fn label<'a>(text: &'a str, statement: &str) -> Option<&'a str> {
    let before = text.get(..statement.as_ptr().addr().checked_sub(text.as_ptr().addr())?)?;
    let word = before.trim_end().lines().next_back()?.trim().strip_prefix("--")?.trim();
    (!word.contains([' ', ';']) && word.starts_with(char::is_alphanumeric)).then_some(word)
}

/// The queries that were given, or else the saved ones and then the history, the latest first.
pub(crate) fn wanted(session: &Arc<Session>, planning: &Planning) -> Result<Vec<Wanted>, Failure> {
    let Some(text) = &planning.workload else { return remembered(session) };
    let each = statements(text).map_err(|fault| Failure::sql(format!("the workload cannot be read: {fault}")))?;
    let query = |(number, sql): (u32, &str)| Wanted {
        name: Some(label(text, sql).map_or_else(|| format!("Query {number}"), str::to_owned)),
        sql: sql.to_owned(),
        parameters: planning.parameters.clone(),
        is_saved: false,
    };
    Ok((1..).zip(each).map(query).collect())
}

/// With notes on the queries that were given, and could not be planned.
pub(super) async fn plans(
    session: &Arc<Session>,
    planner: &Planner<'_>,
    subjects: &[TableFacts],
    planning: Option<&Planning>,
) -> Result<(Vec<LogicalPlan>, Vec<String>), Failure> {
    let Some(planning @ Planning { workload, .. }) = planning else { return Ok(Default::default()) };
    let (mut plans, mut notes, mut seen) = (Vec::new(), Vec::new(), Vec::new());
    for (number, mut own) in (1..).zip(wanted(session, planning)?) {
        let is_relevant = subjects.iter().any(|table| names_table(&own.sql, &table.name)) && !seen.contains(&own.sql);
        if !is_relevant || (workload.is_none() && seen.len() == REMEMBERED_QUERIES) {
            continue;
        }
        own.fill_in(planner).await;
        let Wanted { sql, parameters, .. } = own;
        let query = if Edit::begins(&sql) { crate::edit::as_query(&sql) } else { Ok(sql.clone()) };
        match async { Ok::<_, Failure>(planner.optimized(&query?, &parameters).await?) }.await {
            Ok(plan) => plans.push(plan),
            Err(fault) => {
                notes.extend(workload.as_ref().map(|_| format!("Query {number} of the workload was left out. {fault}")))
            }
        }
        seen.push(sql);
    }
    if workload.as_ref().is_some_and(|text| !text.trim().is_empty()) && plans.is_empty() {
        notes.push("No query of the workload reads the table, so its schemes are chosen by types and keys.".to_owned());
    }
    Ok((plans, notes))
}
