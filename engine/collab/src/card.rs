//! What members send each other. A *card* offers a member's tables to whoever drafts, and a *letter* carries an agreement.

use std::collections::BTreeMap;

use hadal_agreement::{Column, Contribution, Enclaves, Member, Method, Notice, Period, Rule, Statement, Table, Terms};
use hadal_circuit::Literal;
use hadal_oblivious_owner::declared_literal;
use hadal_plan::{ColumnType, Sensitivity, TablePolicy, same_name};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Enough for a number or a time as text.
const SPELLED_BYTES: u32 = 32;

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

/// A column with no values yet is text, and so are codes of which only some have leading zeros. Whatever this chooses,
/// rows that do not fit it exactly are refused when their member signs.
fn common_type(one: ColumnType, other: ColumnType) -> ColumnType {
    use ColumnType::{Decimal, Float, Integer, Text};
    let digits = |own| match own {
        Integer => Some((19, 0)),
        Decimal { precision, scale } => Some((precision - scale, scale)),
        _ => None,
    };
    match ((one, other), digits(one).zip(digits(other))) {
        _ if one == other => one,
        (_, Some((a, b))) => {
            Decimal { precision: (a.0.max(b.0) + a.1.max(b.1)).min(ColumnType::MAX_DIGITS), scale: a.1.max(b.1) }
        }
        ((Float, own) | (own, Float), _) if digits(own).is_some() => Float,
        ((Text, own) | (own, Text), _) if own != Integer => own,
        _ => Text,
    }
}

/// The narrowest range that has both.
pub(crate) fn widest(
    one: (String, String),
    other: (String, String),
    column_type: ColumnType,
) -> Option<(String, String)> {
    let rank = |text: &String| match declared_literal(text, column_type)? {
        Literal::Number(number) => Some(number.as_f64()),
        Literal::Float(bits) => Some(f64::from_bits(bits)),
        _ => None,
    };
    Some((
        if rank(&one.0)? <= rank(&other.0)? { one.0 } else { other.0 },
        if rank(&one.1)? >= rank(&other.1)? { one.1 } else { other.1 },
    ))
}

fn common_column(one: &Column, other: &Column) -> Column {
    let column_type = common_type(one.column_type, other.column_type);
    let longest = |own: &Column| {
        let listed = own.values.iter().flatten().map(|value| value.len() as u32).max();
        own.width.or(listed).unwrap_or(SPELLED_BYTES)
    };
    let values = one.values.clone().zip(other.values.clone()).map(|(mut all, more)| {
        all.extend(Vec::from_iter(more.into_iter().filter(|value| !all.contains(value))));
        all
    });
    let is_free = matches!(column_type, ColumnType::Text | ColumnType::Binary) && values.is_none();
    Column {
        column_type,
        sensitivity: one.sensitivity.max(other.sensitivity),
        required: one.required && other.required,
        width: is_free.then(|| longest(one).max(longest(other))),
        range: one.range.clone().zip(other.range.clone()).and_then(|(one, other)| widest(one, other, column_type)),
        references: one.references.clone().or(other.references.clone()),
        repeats: one.repeats.zip(other.repeats).map(|(one, other)| one.max(other)),
        values,
        ..one.clone()
    }
}

/// Takes the sensitive table that most others refer to, and that refers to none, for one of people.
fn mark_people(tables: &mut [Table]) {
    let refers = |column: &Column, to: &Table| {
        column.references.as_ref().is_some_and(|own| same_name(own, &format!("{}.{}", to.name, to.key[0])))
    };
    let is_fit = |table: &&Table| {
        table.key.len() == 1
            && table.columns.iter().all(|own| own.references.is_none())
            && table.columns.iter().any(|own| own.sensitivity == Sensitivity::High)
    };
    let referrers = |to: &Table| tables.iter().filter(|table| table.columns.iter().any(|own| refers(own, to))).count();
    let Some(people) = tables.iter().filter(is_fit).max_by_key(|table| referrers(table)).cloned() else { return };
    for table in tables {
        let reference = table.columns.iter().find(|own| refers(own, &people));
        table.person =
            if table.name == people.name { Some(people.key[0].clone()) } else { reference.map(|own| own.name.clone()) };
    }
}

/// Terms to start from. Tables of one name become a common table, with the columns that all have.
pub fn template(name: String, cards: Vec<Card>) -> Terms {
    let (mut members, mut tables, mut enclaves) = (Vec::new(), Vec::<Table>::new(), None::<Enclaves>);
    for card in cards {
        for offer in card.tables {
            let Some(table) = tables.iter_mut().find(|table| same_name(&table.name, &offer.name)) else {
                tables.push(offer);
                continue;
            };
            let common = |own: &Column| Some(common_column(own, &offer.columns[offer.position(&own.name)?]));
            table.columns = table.columns.iter().filter_map(common).collect();
            let is_keyed_alike = table.key.len() == offer.key.len()
                && table.key.iter().zip(&offer.key).all(|(one, other)| same_name(one, other));
            if !is_keyed_alike || table.key.iter().any(|name| table.position(name).is_none()) {
                table.key.clear();
            }
            table.contributions.extend(offer.contributions);
        }
        let all = enclaves.get_or_insert_with(|| card.enclaves.clone());
        all.measurements.retain(|own| card.enclaves.measurements.contains(own));
        all.accept_tcb.retain(|own| card.enclaves.accept_tcb.contains(own));
        (all.min_svn, all.allow_simulated) =
            (all.min_svn.max(card.enclaves.min_svn), all.allow_simulated && card.enclaves.allow_simulated);
        members.push(card.member);
    }
    let keys = Vec::from_iter(
        tables.iter().filter(|table| table.key.len() == 1).map(|table| format!("{}.{}", table.name, table.key[0])),
    );
    for column in tables.iter_mut().flat_map(|table| &mut table.columns) {
        column.references.take_if(|reference| !keys.iter().any(|key| same_name(key, reference)));
    }
    mark_people(&mut tables);
    let enclaves = enclaves.unwrap_or_default();
    let (on, parties) = match enclaves.allow_simulated || !enclaves.measurements.is_empty() {
        true => (Method::Enclaves, Vec::new()),
        false => (Method::Shares, members.iter().take(3).map(|member| member.name.clone()).collect()),
    };
    Terms { name, on, parties, enclaves, rule: Rule::default(), members, tables, queries: Vec::new(), network: None }
}
