//! Primary keys, unique columns, bounds on repeats and references are checked by querying the tables as they will be,
//! before the commit. So old rows count as well as new, and the check needs no memory here however large the table is.

use std::sync::Arc;

use datafusion::arrow::array::{Array, RecordBatch, make_comparator};
use datafusion::arrow::compute::SortOptions;
use hadal_builder::quoted;
use hadal_client::{Change, Draft};
use hadal_import::{ImportError, Progress, Survey};
use hadal_plan::{ColumnPolicy, SecureType, TableFacts, same_name};
use hadal_protocol::SegmentEntry;

use crate::Failure;
use crate::failure::blocking;
use crate::inquiry::{Inquiry, comparable};

/// A table that has changed.
#[derive(Clone)]
pub(crate) struct Subject {
    pub(crate) draft: Draft,
    /// The segments whose rows have not been checked before.
    pub(crate) added: Vec<SegmentEntry>,
    /// Values that other tables refer to may be gone.
    pub(crate) has_lost_rows: bool,
    /// The files that the added rows came from, so that a fault can be named by its line.
    pub(crate) survey: Option<Arc<Survey>>,
}

pub(crate) struct Check(Inquiry);

/// A column of `child` and the column of `parent` that it refers to, as they can be compared.
pub(crate) fn reference_sides(
    column: &ColumnPolicy,
    parent: &TableFacts,
    key: &str,
    aliases: [&str; 2],
) -> Option<(String, String)> {
    let key = &parent.policy.columns[parent.policy.position(key)?];
    let side = |alias: &str, column: &ColumnPolicy| (format!("{alias}{}", quoted(&column.name)), column.column_type);
    Some(comparable(side(aliases[0], column), side(aliases[1], key)))
}

impl Check {
    pub(crate) fn of(change: &Change) -> Self {
        Self(Inquiry::new(change.client(), change.after()))
    }

    /// Returns warnings.
    pub(crate) async fn all(&mut self, subject: &Subject) -> Result<Vec<String>, Failure> {
        let (Subject { draft, .. }, mut warnings) = (subject, Vec::new());
        self.unique(subject, &draft.policy.primary_key, "the primary key").await?;
        for column in &draft.policy.columns {
            if column.secure.unique && draft.policy.primary_key != [column.name.as_str()] {
                self.unique_column(subject, &column.name).await?;
            }
            if !subject.added.is_empty() {
                self.bounds(draft, column).await?;
            }
        }
        let tables: Vec<_> = self
            .0
            .tables
            .iter()
            .filter(|table| table.facts.name == table.logged.name)
            .map(|table| (table.facts.clone(), table.owner))
            .collect();
        let named = |name: &str| tables.iter().map(|(table, _)| table).find(|table| same_name(&table.name, name));
        let added = self.0.add(draft, &subject.added);
        for (column, (parent, key)) in
            draft.policy.columns.iter().filter_map(|column| Some((column, column.referenced()?)))
        {
            match named(parent) {
                Some(parent) if subject.added.is_empty() && parent.policy.position(key).is_some() => {}
                Some(parent) => self.reference((&draft.name, &added), column, parent, key, Some(subject)).await?,
                None => warnings.push(format!(
                    "Column {} refers to {parent}.{key}, and there is no table {parent}. It will be checked when there is.",
                    column.name
                )),
            }
        }
        let Some(parent) = named(&draft.name).filter(|_| subject.has_lost_rows) else { return Ok(warnings) };
        // A shared table's references are to its owner's tables.
        for (child, _) in tables.iter().filter(|(_, owner)| owner.is_none()) {
            for (column, (target, key)) in
                child.policy.columns.iter().filter_map(|column| Some((column, column.referenced()?)))
            {
                if same_name(target, &parent.name) {
                    self.reference((&child.name, &quoted(&child.name)), column, parent, key, None).await?;
                }
            }
        }
        Ok(warnings)
    }

    /// Values that the added rows have in these columns twice, or that the table's other rows have too. `filter` may be
    /// a WHERE clause on `hadal_new`.
    async fn repeat(
        &mut self,
        subject: &Subject,
        key: &[String],
        filter: &str,
    ) -> Result<Option<RecordBatch>, Failure> {
        let Subject { draft, added, .. } = subject;
        if key.is_empty() || added.is_empty() {
            return Ok(None);
        }
        let columns = key.iter().map(|column| format!("hadal_new.{}", quoted(column))).collect::<Vec<_>>().join(", ");
        let new = self.0.add(draft, added);
        let mut repeated = self
            .0
            .first_row(&format!("SELECT {columns} FROM {new} hadal_new{filter} GROUP BY {columns} HAVING COUNT(*) > 1"))
            .await?;
        let kept: Vec<_> =
            draft.segments.iter().filter(|segment| added.iter().all(|new| new.id != segment.id)).cloned().collect();
        if repeated.is_none() && !kept.is_empty() {
            let equal: Vec<_> =
                key.iter().map(|column| format!("hadal_new.{0} = hadal_old.{0}", quoted(column))).collect();
            let old = self.0.add(draft, &kept);
            // Not a join, which would be padded as if keys that are yet to be checked could all be equal.
            repeated = self
                .0
                .first_row(&format!(
                    "SELECT {columns} FROM {new} hadal_new WHERE EXISTS (SELECT 1 FROM {old} hadal_old WHERE {})",
                    equal.join(" AND ")
                ))
                .await?;
        }
        Ok(repeated)
    }

    /// That the added rows differ in these columns from each other, and from the table's other rows.
    pub(crate) async fn unique(&mut self, subject: &Subject, key: &[String], what: &str) -> Result<(), Failure> {
        let Some(repeated) = self.repeat(subject, key, "").await? else { return Ok(()) };
        let (table, key_names) = (&subject.draft.name, key.join(", "));
        Err(Failure::policy(match &find(subject, key, repeated).await?[..] {
            [first, second, ..] => {
                let first = seen_from(second, first);
                format!(
                    "{}, {}: {what} ({key_names}) is the same as on {first}. Remove the repeat, or use another key",
                    second.0, second.1
                )
            }
            [(file, place)] => format!(
                "{file}, {place}: {what} ({key_names}) is already in table {table}. Remove the repeat, or merge the file (--merge)"
            ),
            [] => format!("{what} ({key_names}) would repeat in table {table}. No table has changed"),
        }))
    }

    /// The same for a column that is declared unique, where NULL may repeat.
    async fn unique_column(&mut self, subject: &Subject, column: &String) -> Result<(), Failure> {
        let (key, filled) = (std::slice::from_ref(column), format!(" WHERE hadal_new.{} IS NOT NULL", quoted(column)));
        let Some(repeated) = self.repeat(subject, key, &filled).await? else { return Ok(()) };
        let table = &subject.draft.name;
        let fault = match &find(subject, key, repeated).await?[..] {
            [first, second, ..] => {
                format!(
                    "{}, {}: column {column} has the same value as on {}",
                    second.0,
                    second.1,
                    seen_from(second, first)
                )
            }
            [(file, place)] => format!("{file}, {place}: column {column} has a value that is already in table {table}"),
            [] => format!("a value of column {column} would repeat in table {table}"),
        };
        Err(Failure::policy(format!(
            "{fault}, and the policy declares it unique. Remove the repeat, or change the policy"
        )))
    }

    /// That no value is in more rows, and that there are no more values, than the policy declares.
    async fn bounds(&mut self, draft: &Draft, column: &ColumnPolicy) -> Result<(), Failure> {
        let SecureType { repeats, distinct, .. } = column.secure;
        if repeats.or(distinct).is_none() {
            return Ok(());
        }
        let (table, name) = (self.0.add(draft, &draft.segments), quoted(&column.name));
        let groups = format!("SELECT COUNT(*) AS hadal_rows FROM {table} WHERE {name} IS NOT NULL GROUP BY {name}");
        let found = self.0.counts(&format!("SELECT MAX(hadal_rows), COUNT(*) FROM ({groups})")).await?;
        let bounds = [(repeats, "rows with one value", "repeats"), (distinct, "different values", "distinct")];
        for ((most, what, key), found) in bounds.into_iter().zip(found) {
            if let Some(most) = most.filter(|most| found > *most) {
                return Err(Failure::policy(format!(
                    "column {} of table {} would have {found} {what}, and the policy declares {key} = {most}. Correct the rows, or raise the bound",
                    column.name, draft.name
                )));
            }
        }
        Ok(())
    }

    async fn reference(
        &self,
        (table, rows): (&str, &str),
        column: &ColumnPolicy,
        parent: &TableFacts,
        key: &str,
        subject: Option<&Subject>,
    ) -> Result<(), Failure> {
        let reference = format!("{table}.{} refers to {}.{key}", column.name, parent.name);
        let sides = reference_sides(column, parent, key, ["hadal_child.", "hadal_parent."]);
        let (ours, theirs) =
            sides.ok_or_else(|| Failure::policy(format!("column {reference}, and there is no such column")))?;
        let (own, matches) = (
            format!("hadal_child.{}", quoted(&column.name)),
            format!("SELECT 1 FROM {} hadal_parent WHERE {theirs} = {ours}", quoted(&parent.name)),
        );
        let sql = format!("SELECT {own} FROM {rows} hadal_child WHERE {own} IS NOT NULL AND NOT EXISTS ({matches})");
        let Some(orphan) = self.0.first_row(&sql).await? else { return Ok(()) };
        let places = match subject {
            Some(subject) => find(subject, std::slice::from_ref(&column.name), orphan).await?,
            None => Vec::new(),
        };
        Err(Failure::policy(match places.first() {
            Some((file, place)) => format!(
                "{file}, {place}: column {reference}, which does not have this value. Correct the file, or remove the reference"
            ),
            None => format!(
                "column {reference}, which would not have all of its values. Import the two tables together, delete the rows that refer to it, or remove the reference"
            ),
        }))
    }
}

/// A place, with its file if that is not the one already named.
fn seen_from((named, _): &(String, String), (file, place): &(String, String)) -> String {
    if file == named { place.clone() } else { format!("{place} of {file}") }
}

/// The first two files and places where `columns` hold the one row of `values`.
async fn find(subject: &Subject, columns: &[String], values: RecordBatch) -> Result<Vec<(String, String)>, Failure> {
    let (Some(survey), policy) = (subject.survey.clone(), subject.draft.policy.clone()) else { return Ok(Vec::new()) };
    let positions: Vec<_> = columns.iter().filter_map(|column| policy.position(column)).collect();
    blocking(move || {
        let mut places = Vec::new();
        let search = survey.read(&policy, &Progress::default(), |rows| {
            let pairs = positions.iter().zip(values.columns());
            let comparators = pairs.map(|(position, value)| {
                make_comparator(rows.batch.column(*position), value as &dyn Array, SortOptions::default())
            });
            let comparators: Vec<_> = comparators.flatten().collect();
            let hits =
                (0..rows.batch.num_rows()).filter(|row| comparators.iter().all(|compare| compare(*row, 0).is_eq()));
            places.extend(hits.take(2).map(|row| (rows.file.clone(), rows.place(row).to_string())));
            if places.len() < 2 { Ok(()) } else { Err(ImportError::Cancelled) }
        });
        if places.is_empty() { search.map(|_| places) } else { Ok(places) }
    })
    .await
}
