//! Which of a file's rows are new to a table, and which change or repeat its own.

use std::sync::Arc;

use hadal_builder::quoted;
use hadal_client::{Client, Draft, Table};
use hadal_protocol::SegmentEntry;
use serde::Serialize;
use ts_rs::TS;

use crate::Failure;
use crate::inquiry::{Inquiry, Selection, comparable};

/// A file's rows beside a table's. With no key, `changed` is 0 and whole rows are compared. `absent` counts the table's rows that a replace would lose.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct RowChanges {
    pub key: Vec<String>,
    pub new: u64,
    pub changed: u64,
    pub repeated: u64,
    pub absent: u64,
}

/// Its aliases are long because a subquery takes one that is also a column's name for that column.
pub(super) struct Comparer {
    inquiry: Inquiry,
    old: (String, u64),
    new: (String, u64),
    key: Vec<String>,
    same_key: String,
    same_row: String,
    /// Then which queries are asked must not depend on their answers.
    is_padded: bool,
}

/// As a balanced tree, because a chain of thousands would be too deep to plan.
fn all_of(terms: &[String]) -> String {
    match terms {
        [] => "false".to_owned(),
        [only] => only.clone(),
        _ => format!("({} AND {})", all_of(&terms[..terms.len() / 2]), all_of(&terms[terms.len() / 2..])),
    }
}

impl Comparer {
    pub(super) fn new(
        client: &Arc<Client>,
        old: &Table,
        draft: &Draft,
        added: &[SegmentEntry],
        key: &[String],
    ) -> Self {
        let (mut inquiry, mut same_key, mut same_row) =
            (Inquiry::new(client, vec![old.clone()]), Vec::new(), Vec::new());
        let is_padded = client.is_padded(old.facts.protection) || client.is_padded(draft.protection);
        for column in &draft.policy.columns {
            let own = (format!("hadal_new.{}", quoted(&column.name)), column.column_type);
            let Some(theirs) = old.facts.policy.position(&column.name).map(|at| &old.facts.policy.columns[at]) else {
                same_row.push(format!("{} IS NULL", own.0));
                continue;
            };
            let (own, theirs) = comparable(own, (format!("hadal_old.{}", quoted(&theirs.name)), theirs.column_type));
            let is_key = key.contains(&column.name);
            let (equal, alike) = (format!("({own} = {theirs})"), format!("({own} IS NOT DISTINCT FROM {theirs})"));
            same_key.extend(is_key.then(|| equal.clone()));
            same_row.push(match (is_key, is_padded) {
                (false, _) => alike,
                (true, false) => equal,
                // With both kinds of equality only the key's would be sorted by, and all its pairs would be padded for.
                (true, true) => format!("({alike} AND {theirs} IS NOT NULL)"),
            });
        }
        let new = (inquiry.add(draft, added), added.iter().map(|segment| segment.rows).sum());
        let same_key = all_of(if key.is_empty() { &same_row } else { &same_key });
        Self {
            inquiry,
            old: (quoted(&old.facts.name), old.facts.rows),
            new,
            key: key.to_vec(),
            same_key,
            same_row: all_of(&same_row),
            is_padded,
        }
    }

    pub(super) async fn changes(&self, is_merge: bool) -> Result<RowChanges, Failure> {
        let ((old, old_rows), (new, new_rows)) = (&self.old, &self.new);
        let unkeyed: Vec<_> = self.key.iter().map(|column| format!("{} IS NULL", quoted(column))).collect();
        if is_merge && self.inquiry.count(&format!("FROM {new} WHERE {}", unkeyed.join(" OR "))).await? > 0 {
            return Err(Failure::policy(format!(
                "some rows have no value for the key ({}). Fill it in, or use another key",
                self.key.join(", ")
            )));
        }
        let matching =
            |same: &str| format!("FROM {new} hadal_new WHERE EXISTS (SELECT 1 FROM {old} hadal_old WHERE {same})");
        let known = self.inquiry.count(&matching(&self.same_key)).await?;
        let is_settled = known == 0 && !self.is_padded;
        let repeated = if is_settled || self.same_row == self.same_key {
            known
        } else {
            self.inquiry.count(&matching(&self.same_row)).await?
        };
        let superseded = if is_settled { 0 } else { self.inquiry.count(&self.selection().of(old)).await? };
        if is_merge && superseded > known {
            return Err(Failure::policy(format!(
                "the key ({}) repeats in the table, so one row of the file would take the place of several. Use a key that identifies a row",
                self.key.join(", ")
            )));
        }
        Ok(RowChanges {
            key: self.key.clone(),
            new: new_rows - known,
            changed: known - repeated,
            repeated,
            absent: old_rows - superseded,
        })
    }

    fn selection(&self) -> Selection {
        Selection {
            alias: "hadal_old".to_owned(),
            condition: format!("EXISTS (SELECT 1 FROM {} hadal_new WHERE {})", self.new.0, self.same_key),
        }
    }

    /// The table's rows whose place the file's take.
    pub(super) fn superseded(self) -> (Inquiry, Selection) {
        let selection = self.selection();
        (self.inquiry, selection)
    }
}
