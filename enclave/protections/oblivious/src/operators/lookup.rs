//! A join in which each row needs at most one of the other side. Both are merged by their key, with that one first, and
//! a scan copies it down to the rows that follow.

use std::collections::BTreeMap;

use hadal_circuit::{Field, Flag, Id, Kind, Malformed, ONE, Value, Wire, ZERO, pack, unpack};
use hadal_machine::Fold;

use super::cargo::{Cargo, led};
use super::frame::{Frame, each};
use super::order::Order;
use super::rows::Rows;
use crate::{Join, JoinKind};

/// One side of a merge, as it was packed.
pub(super) struct Side {
    pub(super) cargo: Cargo,
    pub(super) values: BTreeMap<Id, Value>,
    pub(super) words: usize,
    pub(super) most: usize,
    ids: Vec<Id>,
}

/// The rows of both sides in the same words. Of those with one key, the first side's come first.
pub(super) struct Merged<'a> {
    pub(super) frame: Frame<'a>,
    pub(super) words: Vec<Wire>,
    pub(super) sides: [Side; 2],
    /// The key, the side, and the validity bit.
    prefix: Vec<Field>,
    /// Which of the key's fields must be 1 for a match.
    null_bits: Vec<usize>,
    is_left_first: bool,
    /// What the second side's order was, where there is no key to disturb it.
    kept_order: Option<Order>,
    /// The first side is said to have each key once, by an owner who may be wrong.
    pub(super) doubts_key: bool,
}

/// What the front of a merged row says.
pub(super) struct Front {
    pub(super) key: Vec<Wire>,
    /// For each side, whether it is a real row of that side.
    pub(super) is_of: [Wire; 2],
    pub(super) can_match: Wire,
}

impl<'a> Merged<'a> {
    pub(super) fn of([left, right]: [Rows<'a>; 2], join: &Join, is_left_first: bool) -> Result<Self, Malformed> {
        let mut on = join.on.clone();
        on.sort_by_key(
            |(own, other)| if left.frame.rows < right.frame.rows { right.rank_of(*other) } else { left.rank_of(*own) },
        );
        let (mut keys, mut null_bits, mut fields) = ([Vec::new(), Vec::new()], Vec::new(), 0);
        for (own, other) in on {
            let (one, two) = (left.value(own)?, right.value(other)?);
            let (kind, may_be_null): (Kind, _) = (one.kind.with(&two.kind)?, one.present != ONE || two.present != ONE);
            null_bits.extend((may_be_null && !join.nulls_are_equal).then_some(fields));
            fields += usize::from(may_be_null) + kind.widths().len();
            keys[0].push((own, kind.clone(), may_be_null));
            keys[1].push((other, kind, may_be_null));
        }
        let (context, [left_keys, right_keys]) = (left.frame.context, keys);
        let (mut prefix, mut kept_order) = (Vec::new(), None);
        let mut line_up = |rows: Rows<'a>, keys: Vec<(Id, Kind, bool)>, tag| {
            let keyed = rows.keyed(&keys, true)?;
            let after = [Field::new(tag, 1), Field::new(keyed.rows.valid, 1)];
            let (cargo, words) = keyed.lined_up(&after);
            prefix = led(&[&keyed.key, &after[..]].concat());
            kept_order = keys.is_empty().then(|| keyed.rows.order.clone());
            let (ids, Rows { values, most, .. }) = (keys.iter().map(|(id, ..)| *id).collect(), keyed.rows);
            Ok((Side { cargo, values, words: words.len(), most, ids }, words))
        };
        let [first, second] = if is_left_first {
            [(left, left_keys), (right, right_keys)]
        } else {
            [(right, right_keys), (left, left_keys)]
        };
        let ((first, mut above), (second, mut below)) =
            (line_up(first.0, first.1, ZERO)?, line_up(second.0, second.1, ONE)?);
        let (machine, count, rows) =
            (context.machine, first.words.max(second.words), [above[0].rows(), below[0].rows()]);
        above.resize(count, machine.constant(0, rows[0]));
        below.resize(count, machine.constant(0, rows[1]));
        let merged = match &mut kept_order {
            Some(order) => {
                (order.runs[0], order.has_dummies_in_place) = (order.runs[0] + rows[0], false);
                above.into_iter().zip(below).map(|both| machine.concat(&<[_; 2]>::from(both))).collect()
            }
            None => machine.merge(&above, &below, first.cargo.key_bits),
        };
        let frame = context.frame(rows[0] + rows[1]);
        Ok(Self {
            words: frame.words(merged),
            frame,
            sides: [first, second],
            prefix,
            null_bits,
            is_left_first,
            kept_order,
            doubts_key: context.is_joint && join.needs_matches(),
        })
    }

    pub(super) fn front(&self, words: &[Wire]) -> Front {
        let c = &self.frame;
        let fields = unpack(c, words, &self.prefix);
        let (key, tag, valid) = (&fields[1..fields.len() - 2], fields[fields.len() - 2], fields[fields.len() - 1]);
        let packed =
            pack(c, &Vec::from_iter(key.iter().zip(&self.prefix[1..]).map(|(wire, own)| Field::new(*wire, own.bits))));
        let can_match = c.all(self.null_bits.iter().map(|at| key[*at]));
        Front { key: packed, is_of: [c.and(valid, c.not(tag)), c.and(valid, tag)], can_match }
    }
}

pub(super) fn look_up<'a>(merged: Merged<'a>, join: &Join) -> Result<Rows<'a>, Malformed> {
    let (c, [one, many], own) = (&merged.frame, &merged.sides, merged.front(&merged.words));
    let [is_one, is_many] = own.is_of;
    let copied = c.scan(is_one, &each(Fold::First, &merged.words[..one.words]));
    let above = merged.front(&copied);
    let is_met = c.all([is_many, above.is_of[0], own.can_match, c.same(&own.key, &above.key)]);
    if merged.doubts_key {
        let before = c.lagged(&[&above.is_of[..1], &above.key].concat(), 1);
        c.raise(Flag::Bound.raised_if(c, c.all([is_one, own.can_match, before[0], c.same(&own.key, &before[1..])])));
    }
    let mut of_one = one.cargo.unload(c, &copied).values(&one.values);
    let mut of_many = many.cargo.unload(c, &merged.words).values(&many.values);
    let (most, is_left_first, ids) = (one.most + many.most, merged.is_left_first, [one.ids.clone(), many.ids.clone()]);

    let mut rows = Rows::new(merged.frame, is_met, of_one.clone().into_iter().chain(of_many.clone()).collect());
    let is_met = join.filter.as_ref().map_or(Ok(is_met), |filter| rows.satisfying(filter, is_met))?;
    let c = &rows.frame;
    let was_met = || c.scan_back(c.lagged(&[is_one], -1)[0], &[(Fold::Or, is_met)])[0];
    let keeps_many = join.kind == JoinKind::Full || (join.kind == JoinKind::Left && !is_left_first);
    let keeps_one = join.kind == JoinKind::Full || (join.kind == JoinKind::Left && is_left_first);
    if join.kind.only_asks() {
        let (is_asked, is_met, mut values) =
            if is_left_first { (is_one, was_met(), of_one) } else { (is_many, is_met, of_many) };
        rows.valid = match join.kind {
            JoinKind::Mark(id) => {
                values.insert(id, Value::of_truth(is_met, ONE));
                is_asked
            }
            JoinKind::Anti => c.and(is_asked, c.not(is_met)),
            _ => c.and(is_asked, is_met),
        };
        rows.values = values;
    } else {
        for (values, may_lack, has) in
            [(&mut of_one, keeps_many, c.or(is_met, is_one)), (&mut of_many, keeps_one, is_many)]
        {
            values.values_mut().filter(|_| may_lack).for_each(|value| value.present = c.and(value.present, has));
        }
        let is_lone = if keeps_one { c.and(is_one, c.not(was_met())) } else { ZERO };
        rows.valid = c.or(if keeps_many { is_many } else { is_met }, is_lone);
        rows.values = of_one.into_iter().chain(of_many).collect();
    }
    if join.kind == JoinKind::Inner {
        for (one, many) in ids[0].iter().zip(&ids[1]) {
            let value = rows.value(*many)?;
            rows.values.entry(*one).and_modify(|own| {
                if own.kind == value.kind && own.kind != Kind::Float {
                    *own = value;
                }
            });
        }
    }
    let is_by_one = is_left_first && join.kind != JoinKind::Inner;
    rows.order = match merged.kept_order {
        _ if join.kind == JoinKind::Full => Order::default(),
        Some(order) => {
            if is_by_one {
                Order::default()
            } else {
                order
            }
        }
        None => {
            let by = ids[usize::from(!is_by_one)].clone();
            // Each row's own key is in order. That is the column itself, unless it had to be converted or lacks the bit for NULL.
            let fields = by
                .iter()
                .map(|id| rows.value(*id).map(|value| value.fields(value.present != ONE)))
                .collect::<Result<Vec<_>, _>>()?;
            let has_dummies_in_place = pack(&rows.frame, &fields.concat()) == own.key;
            Order { by, runs: vec![rows.frame.rows], has_dummies_in_place }
        }
    };
    Ok(Rows { most, ..rows })
}
