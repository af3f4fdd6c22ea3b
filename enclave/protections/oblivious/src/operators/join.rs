//! Joins of every kind, from two methods: looking rows up, and making pairs.

use std::collections::BTreeSet;

use hadal_circuit::{Id, Number, ONE, Value};

use super::lookup::{Merged, look_up};
use super::mixed::PublicKey;
use super::pairs::pairs;
use super::rows::Rows;
use super::union::union;
use crate::{Failed, Join, JoinKind, Method, Size};

/// The numbers of each side's rows, by which their pairs are traced back to them.
const NUMBERS: [Id; 2] = [Id(u32::MAX), Id(u32::MAX - 1)];

pub(crate) fn join<'a>(
    mut sides: [Rows<'a>; 2],
    join: &Join,
    method: Method,
    wanted: &BTreeSet<Id>,
    label: &'a str,
) -> Result<Rows<'a>, Failed> {
    let bound = match method {
        Method::LookRight | Method::LookLeft => {
            let is_left_one = method == Method::LookLeft;
            let Some(key) = PublicKey::of(&sides, join, is_left_one) else {
                return Ok(look_up(Merged::of(sides, join, is_left_one)?, join)?);
            };
            sides.rotate_left(is_left_one.into());
            return Ok(key.look_up(sides, join, wanted)?);
        }
        Method::Pairs(bound) if join.kind == JoinKind::Inner => return pairs(sides, join, bound, label),
        Method::Pairs(bound) => bound,
    };
    for (side, id) in sides.iter_mut().zip(NUMBERS) {
        let number = Number::of_word(&side.frame, side.frame.position(), side.frame.rows as u64);
        side.values.insert(id, Value::of_number(number, ONE));
    }
    let mut paired = pairs(sides.clone(), join, bound, label)?;
    let [left, right] = sides;
    let asked = |mut side: Rows<'a>, number: Id, kind| {
        let mut numbers = paired.clone();
        numbers.keep_only(&[number].into());
        side.keep_only(&wanted.iter().copied().chain([number]).collect());
        let join = Join { kind, on: vec![(number, number)], nulls_are_equal: false, filter: None, size: Size::Derived };
        let mut rows = look_up(Merged::of([side, numbers], &join, false)?, &join)?;
        rows.keep_only(wanted);
        Ok::<_, Failed>(rows)
    };
    let mut parts = match join.kind {
        JoinKind::Left => vec![asked(left, NUMBERS[0], JoinKind::Anti)?],
        JoinKind::Full => vec![asked(left, NUMBERS[0], JoinKind::Anti)?, asked(right, NUMBERS[1], JoinKind::Anti)?],
        kind => return asked(left, NUMBERS[0], kind),
    };
    paired.keep_only(wanted);
    parts.push(paired);
    Ok(union(parts.into_iter().map(|part| part.shrunk(false)).collect())?)
}
