//! Group by. With few possible keys, every row is added to every group, as zero to all but its own. Otherwise the rows
//! are brought together, and each group's last row takes its running totals.

use std::collections::BTreeMap;

use hadal_circuit::{Id, Malformed, ONE, Value, Wire, ZERO, pack};

use super::frame::Frame;
use super::measures::{Accumulator, Span, Term, totals};
use super::order::Order;
use super::rows::Rows;
use crate::Measure;

/// Adding a row to more totals than this costs more than sorting it.
const MAX_TOTALS: u64 = 160;

struct Summary {
    accumulators: Vec<(Id, Accumulator)>,
    /// The first counts the real rows.
    terms: Vec<Term>,
    repeats: u64,
}

impl Summary {
    fn of(rows: &Rows, measures: &[(Id, Measure)], repeats: u64) -> Result<Self, Malformed> {
        let accumulators = measures.iter().map(|(id, measure)| Ok((*id, Accumulator::new(rows, *measure, repeats)?)));
        let accumulators: Vec<_> = accumulators.collect::<Result<_, _>>()?;
        let terms =
            [Term::counting(rows.valid)].into_iter().chain(accumulators.iter().flat_map(|(_, own)| own.terms.clone()));
        Ok(Self { terms: terms.collect(), accumulators, repeats })
    }

    fn values(&self, c: &Frame, totals: &[Vec<Wire>], has_rows: bool) -> Result<BTreeMap<Id, Value>, Malformed> {
        let pairs = self.accumulators.iter().zip(totals[1..].chunks(2));
        pairs.map(|((id, own), totals)| Ok((*id, own.finish(c, totals, has_rows)?))).collect()
    }
}

/// No group has more than `repeats` rows, and there should be no more than `bound` groups.
pub(crate) fn group<'a>(
    mut rows: Rows<'a>,
    by: &[Id],
    measures: &[(Id, Measure)],
    repeats: u64,
    bound: u64,
) -> Result<Rows<'a>, Malformed> {
    let (repeats, mut by) = (repeats.min(rows.frame.rows as u64), by.to_vec());
    let shapes = by.iter().map(|id| Ok(rows.value(*id)?.shape())).collect::<Result<Vec<_>, _>>()?;
    let keys = shapes
        .iter()
        .try_fold(1u64, |all, shape| all.checked_mul(shape.kind.count()?.checked_add(shape.may_be_null.into())?));
    if by.is_empty() || (repeats > 1 && keys.is_some_and(|keys| (1..=MAX_TOTALS).contains(&keys))) {
        let summary = Summary::of(&rows, measures, repeats)?;
        let size = summary.terms.iter().map(Term::size).sum::<usize>() - measures.len();
        if by.is_empty() || (summary.terms.iter().all(Term::is_native) && keys.unwrap_or(1) * size as u64 <= MAX_TOTALS)
        {
            return into_every_group(&rows, &by, &summary);
        }
    }
    let (mut heads, mut tails) = (ONE, ONE);
    if repeats > 1 {
        by.sort_by_key(|id| (rows.rank_of(*id), *id));
        by.dedup_by_key(|id| rows.values.get(id).cloned());
        let keys = by.iter().map(|id| rows.value(*id).map(|value| (*id, value.kind, value.present != ONE)));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        let (arranged, key) = rows.keyed(&keys, false)?.arranged();
        rows = arranged;
        (heads, tails) = rows.frame.stretches(&pack(&rows.frame, &key));
        rows.order = Order { by, runs: vec![rows.frame.rows], has_dummies_in_place: true };
    }
    let (c, summary) = (&rows.frame, Summary::of(&rows, measures, repeats)?);
    let totals = totals(c, c, &summary.terms, summary.repeats, Span::Since(heads));
    let (valid, values) = (c.and(tails, c.nonzero(totals[0][0])), summary.values(c, &totals, true)?);
    if bound < rows.most as u64 {
        c.context.hold(&c.count(valid), bound as usize);
    }
    rows.values.extend(values);
    rows.public.clear();
    Ok(Rows { valid, ..rows })
}

fn into_every_group<'a>(rows: &Rows<'a>, by: &[Id], summary: &Summary) -> Result<Rows<'a>, Malformed> {
    let (from, machine) = (&rows.frame, rows.frame.machine());
    // Each group's key, as a bit for NULL and a code for each column, and which rows have it.
    let mut groups = vec![(Vec::new(), ONE)];
    for id in by {
        let value = rows.value(*id)?;
        let code = value.parts.first().copied().unwrap_or(ZERO);
        let null = (value.present != ONE).then(|| ([0, 0], from.not(value.present)));
        let codes = (0..value.kind.count().ok_or(Malformed)?)
            .map(|own| ([1, own], from.and(value.present, from.is(code, own))));
        let choices: Vec<_> = null.into_iter().chain(codes).collect();
        let extended = |(key, is_in): &(Vec<u64>, Wire)| {
            Vec::from_iter(choices.iter().map(|(own, has)| ([key, &own[..]].concat(), from.and(*is_in, *has))))
        };
        groups = groups.iter().flat_map(extended).collect();
    }
    let terms = groups.iter().flat_map(|(_, is_in)| summary.terms.iter().map(|term| term.masked(from, *is_in)));
    let (one, c) = (from.context.frame(1), from.context.frame(groups.len()));
    let all = totals(from, &one, &Vec::from_iter(terms), summary.repeats, Span::All);
    one.emit(&all.concat());
    let stacked = |term: usize| {
        let wire = |at: usize| {
            let wires = Vec::from_iter(all.iter().skip(term).step_by(summary.terms.len()).map(|totals| totals[at]));
            c.input(machine.concat(&one.emit(&wires)), wires.iter().map(|wire| one.bits(*wire)).max().unwrap_or(0))
        };
        Vec::from_iter((0..all[term].len()).map(wire))
    };
    let totals: Vec<_> = (0..summary.terms.len()).map(stacked).collect();
    let mut values = summary.values(&c, &totals, !by.is_empty())?;
    for (at, id) in by.iter().enumerate() {
        let part = |at: usize, bits| {
            c.input(machine.concat(&Vec::from_iter(groups.iter().map(|(key, _)| machine.constant(key[at], 1)))), bits)
        };
        let value = rows.value(*id)?;
        let present = if value.present == ONE { ONE } else { part(2 * at, 1) };
        values.insert(*id, Value::new(&c, value.kind, &[part(2 * at + 1, 64)], present));
    }
    let valid = if by.is_empty() { ONE } else { c.nonzero(totals[0][0]) };
    Ok(Rows::new(c, valid, values))
}
