//! DELETE and UPDATE: count first, then rewrite the segments concerned.

mod cascade;

use std::sync::Arc;

use hadal_builder::quoted;
use hadal_client::{Change, Client, Table, table_named};
use hadal_crypto::Digest;
use hadal_plan::{ColumnType, counted};
use hadal_planner::{Edit, Parameters, names_table, without_constants};
use hadal_workspace::{Event, EventKind};
use serde::Serialize;
use ts_rs::TS;

use self::cascade::{Target, referring};
use crate::inquiry::{Inquiry, Selection};
use crate::jobs::Job;
use crate::keys::{Check, Subject};
use crate::log::copies_of;
use crate::rewrite::Revision;
use crate::{Copies, Engine, Failure, Summary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum EditKind {
    Delete,
    Update,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Touched {
    pub table: String,
    pub rows: u64,
    pub total_rows: u64,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct EditPreview {
    pub kind: EditKind,
    pub touched: Touched,
    /// Rows of other tables, or of the same, that refer to the rows to be deleted. Without `cascade` they stand in the way.
    pub referring: Vec<Touched>,
    /// Where the rows as they are now may remain.
    pub copies: Vec<Copies>,
    pub notes: Vec<String>,
    /// Names the tables' versions. The edit is refused if they have changed since.
    pub state: String,
}

/// An edit, with its rows counted.
struct Counted {
    inquiry: Inquiry,
    assignments: Vec<(String, String)>,
    /// The rows that the condition itself picks.
    own: u64,
    /// The edited table comes first.
    targets: Vec<Target>,
}

/// Whether the text is a DELETE or an UPDATE.
pub fn is_edit(sql: &str) -> bool {
    Edit::begins(sql)
}

fn selection(edit: &Edit) -> Selection {
    Selection { alias: quoted(&edit.alias), condition: edit.condition.clone() }
}

/// A query that reads what the edit reads, for its disclosure and its faults.
pub(crate) fn as_query(sql: &str) -> Result<String, Failure> {
    let edit = Edit::parse(sql)?;
    let values: Vec<_> =
        edit.assignments.iter().zip(1..).map(|((_, value), at)| format!("{value} AS value_{at}")).collect();
    Ok(format!(
        "SELECT {} {}",
        if values.is_empty() { "COUNT(*)".to_owned() } else { values.join(", ") },
        selection(&edit).of(&quoted(&edit.table))
    ))
}

fn state(tables: &[Table]) -> String {
    Digest::of(&tables.iter().flat_map(|table| table.facts.manifest.0).collect::<Vec<_>>()).to_string()
}

impl Counted {
    async fn of(client: &Arc<Client>, tables: Vec<Table>, sql: &str, parameters: Parameters) -> Result<Self, Failure> {
        let (edit, inquiry) = (Edit::parse(sql)?, Inquiry { parameters, ..Inquiry::new(client, tables) });
        let table = table_named(&inquiry.tables, &edit.table)?.owned()?.clone();
        let (name, policy, mut assignments) = (&table.facts.name, &table.facts.policy, Vec::<(String, String)>::new());
        for (column, value) in &edit.assignments {
            let position =
                policy.position(column).ok_or_else(|| Failure::sql(format!("table {name} has no column {column}")))?;
            let column = policy.columns[position].name.clone();
            if assignments.iter().any(|(earlier, _)| *earlier == column) {
                return Err(Failure::sql(format!("column {column} is set twice")));
            }
            // The clock has nanoseconds, which nobody means to store.
            let is_now = ["now", "current_timestamp"].iter().any(|word| names_table(value, word));
            let is_coarser = matches!(policy.columns[position].column_type, ColumnType::Timestamp { nanos: false, .. });
            assignments.push((
                column,
                if is_now && is_coarser { format!("date_trunc('microsecond', {value})") } else { value.clone() },
            ));
        }
        let selection = selection(&edit);
        let own = inquiry.count(&selection.of(&quoted(name))).await?;
        let may_have_rows = own > 0 || client.is_padded(table.facts.protection);
        let first = Target { table, selection, rows: own };
        let targets =
            if assignments.is_empty() && may_have_rows { referring(&inquiry, first).await? } else { vec![first] };
        Ok(Self { inquiry, assignments, own, targets })
    }

    fn referring(&self) -> Vec<Touched> {
        let touched = |(at, Target { table, rows, .. }): (usize, &Target)| Touched {
            table: table.facts.name.clone(),
            rows: if at == 0 { rows - self.own } else { *rows },
            total_rows: table.facts.rows,
        };
        self.targets.iter().enumerate().map(touched).filter(|touched| touched.rows > 0).collect()
    }

    async fn apply(&self, change: &mut Change, job: &Arc<Job>) -> Result<(), Failure> {
        let mut subjects = Vec::new();
        for Target { table, selection, rows } in &self.targets {
            job.begin(format!("Rewriting {}", table.facts.name));
            let mut draft = change.revise(table).await?;
            let added = Revision { selection, rows: *rows, assignments: &self.assignments }
                .apply(change, &self.inquiry, &mut draft, job)
                .await?;
            draft.erasures += 1;
            change.put(draft.clone());
            // What a delete leaves has been checked before.
            let added = if self.assignments.is_empty() { Vec::new() } else { added };
            subjects.push(Subject { draft, added, has_lost_rows: true, survey: None });
        }
        job.begin("Checking keys");
        for subject in &subjects {
            Check::of(change).all(subject).await?;
        }
        Ok(())
    }
}

fn rows_of(touched: &[Touched]) -> String {
    touched
        .iter()
        .map(|touched| format!("{} of {}", counted(touched.rows, "row"), touched.table))
        .collect::<Vec<_>>()
        .join(", ")
}

impl Engine {
    pub async fn preview_edit(&self, sql: String, parameters: Parameters) -> Result<EditPreview, Failure> {
        let client = &self.session()?.client;
        let tables = crate::sharing::latest_tables(client, &sql).await?;
        let edit = Counted::of(client, tables, &sql, parameters).await?;
        let tables: Vec<_> = edit.targets.iter().map(|target| &target.table).collect();
        let text = format!("Counted the rows of: {}", without_constants(&sql));
        client.workspace().log(crate::log::query_event(text, &tables))?;
        let shared = tables.iter().filter(|table| !table.manifest.readers.is_empty()).map(|table| {
            format!("Table {} is shared. Colleagues' reports lose their results at their next query of it, but what they exported stays.", table.facts.name)
        });
        let always = [
            match tables.iter().all(|table| client.is_padded(table.facts.protection)) {
                true => {
                    "If any row meets the condition, every segment is rewritten, and after a delete so are the tables that refer to this one. The site sees that, and the new sizes, but not where the rows were. Its own backups may keep the old segments, encrypted."
                }
                false => {
                    "The site sees which segments are rewritten, and deletes the old ones. Its own backups may keep them, encrypted."
                }
            },
            "Reports lose the results that came from these tables. The history and saved queries keep any values that were typed into them.",
        ];
        Ok(EditPreview {
            kind: if edit.assignments.is_empty() { EditKind::Delete } else { EditKind::Update },
            touched: Touched { table: tables[0].facts.name.clone(), rows: edit.own, total_rows: tables[0].facts.rows },
            referring: edit.referring(),
            copies: copies_of(client, &tables)?,
            notes: always.map(String::from).into_iter().chain(shared).collect(),
            state: state(&edit.inquiry.tables),
        })
    }

    pub async fn start_edit(
        &self,
        sql: String,
        parameters: Parameters,
        cascade: bool,
        state: String,
    ) -> Result<String, Failure> {
        let session = self.session()?;
        let (client, previews) = (Arc::clone(&session.client), Arc::clone(&session.previews));
        Ok(session.start_job(|job| async move {
            let mut change = job.take_turn(&client).await?;
            if self::state(&change.before) != state {
                return Err(Failure::other("a table has changed since the rows were counted. Run it again"));
            }
            job.begin("Finding the rows");
            let edit = job.unless_cancelled(Counted::of(&client, change.before.clone(), &sql, parameters)).await?;
            let (referring, table) = (edit.referring(), &edit.targets[0].table.facts.name);
            if edit.own == 0 {
                // The rows may have gone in a replace or a merge, and still be in a result.
                change.commit(|catalog| catalog.forget_results_of(table)).await?;
                previews.clear();
                return Ok(Summary::of(format!(
                    "No row of {table} meets the condition. Reports have still lost the results that came from it."
                ))
                .into());
            }
            if !referring.is_empty() && !cascade {
                return Err(Failure::policy(format!(
                    "these rows are referred to by {}. Delete them too (--cascade), or change them first",
                    rows_of(&referring)
                )));
            }
            let outcome = job.unless_cancelled(edit.apply(&mut change, &job)).await;
            change.undo_if_failed(outcome).await?;

            let verb = if edit.assignments.is_empty() { "Deleted" } else { "Updated" };
            let also = if referring.is_empty() {
                String::new()
            } else {
                format!(", and {} that referred to them", rows_of(&referring))
            };
            let done = format!("{verb} {} of {table}{also}.", counted(edit.own, "row"));
            let tables = edit.targets.iter().map(|target| target.table.logged.clone());
            let event = Event::new(EventKind::Edit, format!("{done} {}", without_constants(&sql)), tables);
            let warnings = change.commit(|catalog| catalog.log(event)).await?;
            previews.clear();
            Ok(Summary { warnings, ..Summary::of(done) }.into())
        }))
    }
}
