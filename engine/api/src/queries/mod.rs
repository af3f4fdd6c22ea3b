//! Explaining a query, running it, and reading its rows.

mod attempts;
mod provenance;
mod run;
mod sort;

use std::sync::Arc;

pub(crate) use attempts::Attempts;
use hadal_client::{Client, Table, trust_in};
use hadal_plan::{Disclosure, Padding, Place, Stage, TableFacts, Trust};
use hadal_planner::{Approach, Edit, Parameters, PlannedQuery, Planner, SqlError, check_padding, parameter_names};
use hadal_report::Cells;
use hadal_workspace::{HistoryEntry, now_ms};
pub(crate) use provenance::{Provenance, evidence};
pub(crate) use run::Run;
pub use run::{RunState, RunStatus, WorkerLoad};
use serde::Serialize;
use ts_rs::TS;

use crate::collab::JointQuery;
use crate::desk::HISTORY_LENGTH;
use crate::engine::{Session, fresh_id};
use crate::failure::blocking;
use crate::{Engine, Failure};

const MAX_PAGE_ROWS: u64 = 1 << 16;
const REWRITE: &str = "Once it is confirmed, the edit rewrites the segments that hold its rows, and a delete that follows \
    references those of other tables too. That shows which segments they are, and how many rows went from each.";
const PADDED_REWRITE: &str = "Once it is confirmed, the edit rewrites every segment, and a delete those of the tables that \
    refer to this one. That shows whether any row matched, and without a row tier how many were deleted.";

#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// It is a DELETE or an UPDATE: use `previewEdit`, not `startQuery`. The disclosure's steps are those of finding its rows.
    pub is_edit: bool,
    /// The parameters that the query names, as $name or :name.
    pub parameters: Vec<String>,
    /// Null while the query has a fault, or a parameter has no value.
    pub disclosure: Option<Disclosure>,
    pub failure: Option<Failure>,
    /// The id of the one whose tables it names.
    pub collaboration: Option<String>,
    /// Where an agreement forbids it: what `draftAmendment` would change to allow it.
    pub amendment: Option<String>,
}

pub(crate) async fn plan(
    client: &Client,
    tables: &[Table],
    sql: &str,
    parameters: &Parameters,
    approach: Approach,
) -> Result<PlannedQuery, SqlError> {
    let facts: Vec<_> = tables.iter().map(|table| table.facts.clone()).collect();
    Planner { tables: &facts, protectors: client.protectors(), profile: &client.profile() }
        .plan(sql, parameters, approach)
        .await
}

async fn plan_widening(
    client: &Client,
    tables: &[Table],
    sql: &str,
    parameters: &Parameters,
    padding: Padding,
) -> Result<PlannedQuery, SqlError> {
    let mut approach = Approach { padding, ..Approach::default() };
    loop {
        match (plan(client, tables, sql, parameters, approach).await, approach.widened(sql)) {
            (Err(SqlError::Overflow(_)), Some(wider)) => approach = wider,
            (planned, _) => return planned,
        }
    }
}

fn disclosure(client: &Client, query: &PlannedQuery) -> Result<Disclosure, Failure> {
    let sites = client.sites()?;
    let mut disclosure = query
        .checked
        .disclosure(&|name| sites.iter().find(|site| site.name == name).map_or(Trust::Unverified, trust_in));
    for site in &mut disclosure.sites {
        if sites.iter().any(|own| own.name == site.site && own.is_pool && own.workers.len() > 1) {
            let among = match (site.keys.is_empty(), site.sizes.is_some()) {
                (true, _) => "Its workers may send each other ciphertexts, and so each learns all of the above.",
                (false, true) => {
                    "Each of its workers may be sent the keys, once it is verified. How much they send each other follows from the sizes above."
                }
                (false, false) => {
                    "Each of its workers may be sent the keys, once it is verified. How much they send each other shows how many rows pass a filter, and how evenly they fall by the columns that are joined or grouped."
                }
            };
            site.learns.push(among.to_owned());
        }
        if let Some(sizes) = &mut site.sizes
            && let Some(traffic) = sizes.traffic
        {
            sizes.seconds = client.profile().mesh(&site.site).seconds(traffic);
        }
    }
    Ok(Disclosure { fetch_bytes: disclosure.fetch_bytes.map(|bytes| query.fetch_bytes.unwrap_or(bytes)), ..disclosure })
}

impl Session {
    /// Starts a run that stays out of the history.
    fn start_aside(self: &Arc<Self>, sql: String, parameters: Parameters) -> String {
        let session = Arc::clone(self);
        self.start_run(
            |run| async move { attempts::answer(&session, &run, &sql, &parameters, Padding::default()).await },
            |_| (),
        )
    }

    /// Runs a query to its end for the engine's own use. Dropping the future stops it.
    pub(crate) async fn ask(self: &Arc<Self>, sql: String, parameters: Parameters) -> Result<Arc<Run>, Failure> {
        struct Open<'a>(&'a Session, String);
        impl Drop for Open<'_> {
            fn drop(&mut self) {
                self.0.runs.remove(&self.1).inspect(|run| run.cancel());
            }
        }
        let open = Open(self, self.start_aside(sql, parameters));
        let run = self.runs.get(&open.1)?;
        run.finish().await.map(|_| run)
    }
}

impl Engine {
    pub async fn explain(&self, sql: String, parameters: Parameters) -> Result<Explanation, Failure> {
        self.explain_padded(sql, parameters, Padding::default()).await
    }

    /// Contacts no site, and spends nothing.
    pub async fn explain_padded(
        &self,
        sql: String,
        parameters: Parameters,
        padding: Padding,
    ) -> Result<Explanation, Failure> {
        let session = self.session()?;
        let (client, tables, is_edit) = (&session.client, session.client.tables()?, Edit::begins(&sql));
        if let Some(joint) = JointQuery::of(&session, &tables, &sql, &parameters)? {
            return Ok(joint.explain().await);
        }
        let sql = match if is_edit { crate::edit::as_query(&sql) } else { Ok(sql) } {
            Ok(sql) => sql,
            Err(failure) => {
                return Ok(Explanation { is_edit, failure: Some(failure), ..Explanation::default() });
            }
        };
        // An edit is always fully padded.
        let padding = if is_edit { Padding::default() } else { padding };
        let planned = plan_widening(client, &tables, &sql, &parameters, padding).await;
        let (disclosure, failure) = match planned {
            Ok(query) => {
                let refusal = client.afford(query.checked.sizes().map(|(_, sizes)| sizes), &tables).err();
                let mut disclosure = disclosure(client, &query)?;
                for site in disclosure.sites.iter_mut().filter(|_| is_edit) {
                    site.learns.push(if site.sizes.is_some() { PADDED_REWRITE } else { REWRITE }.to_owned());
                }
                (Some(disclosure), refusal.map(Failure::from))
            }
            Err(SqlError::MissingParameter(_)) => (None, None),
            Err(fault) if is_edit => (None, Some(Failure { span: None, ..fault.into() })),
            Err(fault) => (None, Some(fault.into())),
        };
        Ok(Explanation {
            is_edit,
            parameters: parameter_names(&sql).unwrap_or_default(),
            disclosure,
            failure,
            ..Explanation::default()
        })
    }

    /// What the sites would be sent, and the tables that it refers to.
    pub async fn site_stages(
        &self,
        sql: &str,
        parameters: &Parameters,
        padding: Padding,
    ) -> Result<(Vec<Stage>, Vec<TableFacts>), Failure> {
        let client = &self.session()?.client;
        let tables = client.tables()?;
        let query = plan_widening(client, &tables, sql, parameters, padding).await?;
        let stages = query.checked.plan().stages.iter().filter(|stage| matches!(stage.place, Place::Site { .. }));
        Ok((stages.cloned().collect(), tables.into_iter().map(|table| table.facts).collect()))
    }

    pub async fn functions(&self) -> Result<Vec<String>, Failure> {
        Ok(hadal_planner::function_names())
    }

    pub async fn start_query(&self, sql: String, parameters: Parameters) -> Result<String, Failure> {
        self.start_padded_query(sql, parameters, Padding::default()).await
    }

    pub async fn start_padded_query(
        &self,
        sql: String,
        parameters: Parameters,
        padding: Padding,
    ) -> Result<String, Failure> {
        check_padding(padding)?;
        let session = self.session()?;
        let own = Arc::clone(&session);
        let mut entry = HistoryEntry {
            id: fresh_id(),
            sql: sql.clone(),
            parameters: parameters.clone(),
            at: now_ms(),
            elapsed_ms: 0,
            rows: None,
            error: None,
        };
        let recorder = Arc::clone(&session.client);
        let record = move |status: &RunStatus| {
            entry.elapsed_ms = status.elapsed_ms;
            entry.error = status.failure.as_ref().map(|failure| failure.message.clone());
            entry.rows = entry.error.is_none().then_some(status.rows);
            // A full disk must not cost the analyst the answer.
            let _ = recorder.workspace().write(|catalog| {
                catalog.put(&entry).and_then(|()| catalog.keep_latest::<HistoryEntry>(HISTORY_LENGTH))
            });
        };
        Ok(session
            .start_run(|run| async move { attempts::answer(&own, &run, &sql, &parameters, padding).await }, record))
    }

    pub async fn start_preview(&self, sql: String, parameters: Parameters, rows: u64) -> Result<String, Failure> {
        // The builder writes a limit on a line of its own. Wrapping every query would lose its order.
        let is_limited = sql.lines().last().is_some_and(|line| line.starts_with("LIMIT "));
        let sql = if is_limited { format!("SELECT * FROM (\n{sql}\n)") } else { sql };
        let (session, sql) = (self.session()?, format!("{sql}\nLIMIT {rows}"));
        Ok(match JointQuery::of(&session, &session.client.tables()?, &sql, &parameters)? {
            Some(joint) => session.start_run(|run| async move { joint.preview(&run).await }, |_| ()),
            None => session.start_aside(sql, parameters),
        })
    }

    /// All the rows of a small answer.
    pub(crate) async fn ask_cells(&self, sql: String, parameters: Parameters) -> Result<Vec<Cells>, Failure> {
        let (rows, mut cells) = (self.session()?.ask(sql, parameters).await?.whole_result()?, Vec::new());
        let positions: Vec<_> = (0..rows.schema.fields().len()).collect();
        rows.read(&positions, usize::MAX, &mut |row| cells.push(row)).map_err(Failure::other)?;
        Ok(cells)
    }

    pub async fn run_status(&self, run: String, seen: u64) -> Result<RunStatus, Failure> {
        Ok(self.session()?.runs.get(&run)?.status_after(seen).await)
    }

    /// Waits for a run's end.
    pub async fn finish_run(&self, run: &str) -> Result<RunStatus, Failure> {
        self.session()?.runs.get(run)?.finish().await
    }

    pub async fn page(&self, run: String, offset: u64, limit: u64) -> Result<Vec<u8>, Failure> {
        let rows = self.session()?.runs.get(&run)?.rows()?;
        blocking(move || rows.page(offset, limit.min(MAX_PAGE_ROWS)).map_err(Failure::other)).await
    }

    pub async fn sort_run(&self, run: String, column: usize, descending: bool) -> Result<String, Failure> {
        let session = self.session()?;
        let (unsorted, client) = (session.runs.get(&run)?, Arc::clone(&session.client));
        Ok(session.start_run(
            |run| async move {
                unsorted.provenance().into_iter().for_each(|provenance| run.record(provenance));
                run.remark(unsorted.status().notes, unsorted.status().is_made_up);
                sort::sort(&client, &unsorted, &run, column, descending).await
            },
            |_| (),
        ))
    }

    pub async fn cancel_run(&self, run: String) -> Result<(), Failure> {
        self.session()?.runs.get(&run)?.cancel();
        Ok(())
    }

    pub async fn close_run(&self, run: String) -> Result<(), Failure> {
        self.session()?.runs.remove(&run).inspect(|run| run.cancel());
        Ok(())
    }
}
