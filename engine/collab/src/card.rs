//! What members send each other. A *card* offers a member's tables to whoever drafts, and a *letter* carries an agreement.

use std::collections::BTreeMap;

use hadal_agreement::{Column, Contribution, Enclaves, Member, Notice, Period, Statement, Table};
use hadal_plan::{ColumnType, TablePolicy};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Card {
    pub format: String,
    pub member: Member,
    pub enclaves: Enclaves,
    pub tables: Vec<Table>,
}

/// The same goes in a file, or sealed through a member's worker.
#[derive(Serialize, Deserialize)]
pub struct Letter {
    pub format: String,
    /// The texts of the agreement in force, and of those that would take its place.
    pub documents: Vec<String>,
    pub notices: Vec<Statement<Notice>>,
}

fn read<T: DeserializeOwned>(text: &[u8], format: &str, what: &str) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Head {
        format: String,
    }
    let kind = |format: &str| format.split('/').next().map(str::to_owned);
    match serde_json::from_slice::<Head>(text) {
        Ok(head) if head.format == format => {
            serde_json::from_slice(text).map_err(|_| "it is damaged. Ask for it again".to_owned())
        }
        Ok(head) if kind(&head.format) == kind(format) => {
            Err("it is from a later version of Hadal. Upgrade this one".to_owned())
        }
        _ => Err(format!("it is not {what}")),
    }
}

impl Card {
    pub const FORMAT: &str = "hadal-card/1";

    pub fn read(text: &str) -> Result<Self, String> {
        read(text.as_bytes(), Self::FORMAT, "a member's card, as `hadal collab card` writes one")
    }
}

impl Letter {
    pub const FORMAT: &str = "hadal-agreement/1";

    pub fn read(text: &[u8]) -> Result<Self, String> {
        read(text, Self::FORMAT, "an agreement, as `hadal collab export` writes one")
    }
}

/// One of a member's tables as its card has it. Its size and each column's `longest` value show only roughly.
pub fn offered(member: &str, name: &str, policy: &TablePolicy, rows: u64, longest: &[u64]) -> Table {
    let column = |(at, own): (usize, &hadal_plan::ColumnPolicy)| {
        let is_free = matches!(own.column_type, ColumnType::Text | ColumnType::Binary) && own.values.is_none();
        Column {
            name: own.name.clone(),
            column_type: own.column_type,
            sensitivity: own.sensitivity,
            required: policy.is_required(at),
            width: own.secure.width.or(is_free.then(|| longest[at].max(8).next_power_of_two() as u32)),
            range: own.range.clone(),
            values: own.values.clone(),
            references: own.references.clone(),
            repeats: own.secure.repeats.or(own.secure.unique.then_some(1)),
            distinct: None,
        }
    };
    let (word, rows) =
        (|name: &str| name.replace(|c: char| !c.is_alphanumeric(), "_"), rows.max(16).next_power_of_two());
    let agreed = if name.starts_with(char::is_alphabetic) { word(name) } else { format!("t_{}", word(name)) };
    let (table, columns) = ((agreed != name).then(|| name.to_owned()), BTreeMap::new());
    Table {
        name: agreed,
        person: None,
        key: policy.primary_key.clone(),
        key_across_members: false,
        columns: policy.columns.iter().enumerate().map(column).collect(),
        contributions: vec![Contribution {
            member: member.to_owned(),
            rows,
            table,
            columns,
            updates: Period::Never,
            budget: None,
        }],
    }
}

/// The same, with nothing but its columns' names, types and sensitivities. Even a rough count of edges says something of a vertex.
pub fn named_only(mut table: Table) -> Table {
    for column in &mut table.columns {
        (column.required, column.width, column.range, column.values, column.references, column.repeats) =
            Default::default();
    }
    table.key.clear();
    table.contributions.iter_mut().for_each(|own| own.rows = 1);
    table
}
