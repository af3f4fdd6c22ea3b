//! Limiting what one key or one person can add, and drawing an answer's noise.

use std::collections::BTreeMap;

use hadal_circuit::{Expr, Function, Id, Malformed, Number, ONE, Shape, Value, ZERO};
use hadal_privacy::Laplace;

use super::frame::Context;
use super::{Rows, group, union, window};
use crate::{Call, Keys, Measure, Release, SortKey, Term};

const NUMBER: Id = Id(u32::MAX);
/// Not NULL in a person's rows, and in the rows of the listed keys.
const PERSON: Id = Id(u32::MAX - 1);
const LISTED: Id = Id(u32::MAX - 2);

fn rising(column: Id) -> SortKey {
    SortKey { column, is_descending: false, nulls_first: true }
}

/// The order must leave no ties between rows that differ: a network would break them by where other people's rows lie.
fn numbered<'a>(rows: Rows<'a>, by: &[Id], first: Option<SortKey>) -> Result<Rows<'a>, Malformed> {
    let is_other = |id: &Id| !by.contains(id) && first.is_none_or(|first| first.column != *id);
    let order = Vec::from_iter(first.into_iter().chain(rows.values.keys().copied().filter(is_other).map(rising)));
    window(rows, by, &order, &[(NUMBER, Call::RowNumber)])
}

fn is_within(most: u64) -> Expr {
    Function::Not.of([Function::Less.of([Expr::number(most), Expr::Column(NUMBER)])])
}

pub(crate) fn cap<'a>(rows: Rows<'a>, by: &[Id], most: u64) -> Result<Rows<'a>, Malformed> {
    let nulls = by.iter().map(|id| Function::IsNull.of([Expr::Column(*id)]));
    numbered(rows, by, None)?.filtered(&Function::Or.of(nulls.chain([is_within(most)])), true)
}

/// NULL counts as zero.
fn clamped(rows: &Rows, term: &Term) -> Result<Value, Malformed> {
    let (c, value) = (&*rows.frame, rows.value(term.of)?);
    let [least, most, zero] = [term.least, term.most, 0].map(Number::constant);
    let number = Number::select(c, value.present, &value.number()?, &zero);
    let number = Number::select(c, number.less(c, &least), &least, &number);
    let number = Number::select(c, most.less(c, &number), &most, &number).ranging(c, term.least, term.most);
    // Arithmetic that failed can leave a code outside its range, which those comparisons may take on trust.
    let Value { kind, parts, .. } = Value::of_number(number, ONE);
    let code = c.select(c.below(parts[0], kind.count().ok_or(Malformed)?), parts[0], ZERO);
    Ok(Value::new(c, kind, &[code], ONE))
}

/// A row for each combination of the shapes' values.
fn listed<'a>(context: &'a Context<'a>, by: &[Id], shapes: &[Shape]) -> Result<Rows<'a>, Malformed> {
    let count = Keys::count(shapes).filter(|_| by.len() == shapes.len()).ok_or(Malformed)? as usize;
    let (c, mut values, mut times) = (context.frame(count), BTreeMap::from([(LISTED, Value::of_truth(ONE, ONE))]), 1);
    for (id, shape) in by.iter().zip(shapes) {
        let codes = shape.kind.count().ok_or(Malformed)?;
        let own = context.frame(codes as usize + usize::from(shape.may_be_null));
        let column = context.machine.repeat(&own.emit(&[own.position()])[0], count / times / own.rows, times);
        let code = c.input(column, own.bits(own.constant(own.rows as u64)));
        let present = if shape.may_be_null { c.below(code, codes) } else { ONE };
        values.insert(*id, Value::new(&c, shape.kind.clone(), &[code], present));
        times *= own.rows;
    }
    Ok(Rows::new(c, ONE, values))
}

fn noisy(rows: &Rows, id: Id, noise: &Laplace) -> Result<Value, Malformed> {
    let (c, value) = (&rows.frame, rows.value(id)?);
    let random: Vec<_> = (0..noise.words()).map(|_| c.input(c.machine().random(c.rows), 64)).collect();
    let drawn = noise.draw(c, &random);
    // Now, so that the random words need not be kept.
    c.emit(&drawn);
    let [up, down] = drawn.map(|wire| Number::of_word(c, wire, c.most(wire)));
    let total = Number::select(c, value.present, &value.number()?, &Number::constant(0));
    Ok(Value::of_number(total.plus(c, &up).minus(c, &down), ONE))
}

/// No person has more than `repeats` of the rows, and there are no more than `bound` groups.
pub(crate) fn release<'a>(mut rows: Rows<'a>, own: &Release, repeats: u64, bound: u64) -> Result<Rows<'a>, Malformed> {
    let (context, noises) = (rows.frame.context, own.noises().ok_or(Malformed)?);
    if repeats > own.groups {
        let heaviest = SortKey { is_descending: true, ..rising(own.weight) };
        rows = numbered(rows, &[own.person], Some(heaviest))?.filtered(&is_within(own.groups), true)?;
    }
    let terms = own.terms.iter().map(|term| Ok((term.id, clamped(&rows, term)?)));
    let keys = own.by.iter().map(|id| Ok((*id, rows.value(*id)?)));
    rows.values = terms.chain(keys).chain([Ok((PERSON, Value::of_truth(ONE, ONE)))]).collect::<Result<_, _>>()?;
    let sums = own.terms.iter().map(|term| (term.id, Measure::Sum(term.id)));
    let is_below = |id, least: u64| Function::Less.of([Expr::Column(id), Expr::number(least)]);
    let summary = |rows, counted| {
        let measures = Vec::from_iter(sums.clone().chain([(counted, Measure::Count(Some(counted)))]));
        group(rows, &own.by, &measures, u64::MAX, u64::MAX)
    };
    let mut rows = match &own.keys {
        Keys::Listed(shapes) => summary(union(vec![rows, listed(context, &own.by, shapes)?])?, LISTED)?
            .filtered(&Function::Not.of([is_below(LISTED, 1)]), true)?,
        Keys::Threshold(_) => summary(rows, PERSON)?,
    };
    // A group's place among the dummy rows shows how large those before it are.
    rows = rows.compacted(rows.frame.rows.min(bound as usize));
    for (id, noise) in own.terms.iter().map(|term| term.id).chain([PERSON]).zip(&noises) {
        let value = noisy(&rows, id, noise)?;
        rows.values.insert(id, value);
    }
    let Keys::Threshold(least) = own.keys else { return Ok(rows) };
    let rows = rows.filtered(&Function::Not.of([is_below(PERSON, least)]), true)?;
    Ok(rows.compacted(rows.frame.rows))
}
