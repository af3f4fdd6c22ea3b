//! Terms to start from, made of what the members' cards have in common.

use hadal_agreement::{Column, Enclaves, Method, Rule, Table, Terms};
use hadal_circuit::Literal;
use hadal_oblivious_owner::declared_literal;
use hadal_plan::{ColumnType, Sensitivity, same_name};

use crate::Card;

/// Enough for a number or a time as text.
const SPELLED_BYTES: u32 = 32;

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
