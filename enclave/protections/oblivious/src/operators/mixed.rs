//! A look-up by a key that the host may learn. Only the key's different values go through the oblivious join. Each row
//! then reads its value's answer, at an address that the public key gives, so the larger side never moves.

use std::collections::{BTreeMap, BTreeSet};

use hadal_circuit::{Id, Kind, Malformed, ONE, Shape, Value, Wire, ZERO, pack, unpack};
use hadal_machine::Column;

use super::lookup::{Merged, look_up};
use super::order::Order;
use super::rows::Rows;
use crate::{Join, JoinKind, Size};

/// Is not NULL where a value found its row.
const MET: Id = Id(u32::MAX);

pub(super) struct PublicKey<'a> {
    /// One row for each value, in their order.
    values: Rows<'a>,
    /// Which of those each row of its side has.
    places: Column,
    can_match: Wire,
    on: (Id, Id),
}

impl<'a> PublicKey<'a> {
    /// `None` where a merge is needed, or is as cheap.
    pub(super) fn of([left, right]: &[Rows<'a>; 2], join: &Join, is_left_one: bool) -> Option<Self> {
        let [(own, other)] = join.on[..] else { return None };
        let (many, one, on) = if is_left_one { (right, left, (other, own)) } else { (left, right, (own, other)) };
        let keeps_one = join.kind == JoinKind::Full || (is_left_one && join.kind != JoinKind::Inner);
        let (c, key) = (&many.frame, many.values.get(&on.0)?);
        let pays = (one.frame.rows..=3 * many.most).contains(&c.rows) && !many.is_sorted_by(&[on.0]);
        if keeps_one || !pays || !many.public.contains(&on.0) || key.kind == Kind::Float {
            return None;
        }
        // Arithmetic that failed in a dummy row can leave a code outside the kind, which would break the order.
        let within = |part: &Wire| key.kind.count().map_or(*part, |count| c.select(c.below(*part, count), *part, ZERO));
        let key = Value { parts: key.parts.iter().map(within).collect(), ..key.clone() }.canonical(c);
        // A NULL that can meet nothing needs no code of its own.
        let shape = Shape { may_be_null: join.nulls_are_equal && key.present != ONE, ..key.shape() };
        let fields = key.fields(shape.may_be_null);
        let can_match = if join.nulls_are_equal { ONE } else { key.present };
        let bits = Some(fields.iter().map(|field| field.bits).sum()).filter(|bits: &u32| (1..=64).contains(bits))?;
        let code = c.emit(&[c.down(pack(c, &fields)[0], 64 - bits)]).remove(0);
        let most = key.kind.count().map_or(u64::MAX, |count| count.saturating_add(shape.may_be_null.into()));
        let [codes, places] = c.machine().distinct_public(&code, most)?;

        let c = c.context.frame(codes.rows());
        let parts = unpack(&c, &[c.up(c.input(codes, bits), 64 - bits)], &fields);
        let order = Order { by: vec![on.0], runs: vec![c.rows], has_dummies_in_place: true };
        let values = BTreeMap::from([(on.0, Value::of_fields(&c, &shape, &parts))]);
        Some(Self { values: Rows { order, ..Rows::new(c, ONE, values) }, places, can_match, on })
    }

    pub(super) fn look_up(
        self,
        [mut many, mut one]: [Rows<'a>; 2],
        join: &Join,
        wanted: &BTreeSet<Id>,
    ) -> Result<Rows<'a>, Malformed> {
        one.values.insert(MET, Value::of_truth(ONE, ONE));
        let filtered = join.filter.iter().flat_map(|filter| filter.columns());
        let ids = wanted.iter().copied().chain(filtered).chain([MET]);
        let ids: BTreeSet<_> = ids.filter(|id| one.values.contains_key(id)).collect();
        let required: Vec<_> = ids.iter().filter(|id| one.values[id].present == ONE).collect();

        let (count, nulls_are_equal) = (self.values.frame.rows, join.nulls_are_equal);
        let each = Join { kind: JoinKind::Left, on: vec![self.on], nulls_are_equal, filter: None, size: Size::Derived };
        let mut merged = Merged::of([self.values, one], &each, false)?;
        merged.doubts_key &= join.needs_matches();
        let mut found = look_up(merged, &each)?;
        found.keep_only(&ids);
        let (keep, machine) = (found.frame.emit(&[found.valid]).remove(0), many.frame.context.machine);
        found.valid = ONE;
        let cargo = found.cargo(&[], &[]);
        let words = machine.gather_public(&self.places, &machine.compact(&cargo.load(&found.frame), &keep, count));
        let mut values = cargo.unload(&many.frame, &many.frame.words(words)).values(&found.values);

        let is_met = many.frame.all([many.valid, self.can_match, values[&MET].present]);
        values.iter_mut().filter(|(id, _)| required.contains(id)).for_each(|(_, value)| value.present = ONE);
        many.values.extend(values);
        let is_met = join.filter.as_ref().map_or(Ok(is_met), |filter| many.satisfying(filter, is_met))?;
        let c = &many.frame;
        match join.kind {
            JoinKind::Mark(id) => _ = many.values.insert(id, Value::of_truth(is_met, ONE)),
            JoinKind::Anti => many.valid = c.and(many.valid, c.not(is_met)),
            JoinKind::Left => {
                let looked_up = many.values.iter_mut().filter(|(id, _)| ids.contains(id));
                looked_up.for_each(|(_, value)| value.present = c.and(value.present, is_met));
            }
            _ => many.valid = is_met,
        }
        Ok(many)
    }
}
