//! A table's segments, end to end.

use std::collections::BTreeMap;

use hadal_circuit::{Id, Kind, Malformed, ONE, Shape, Value, ZERO};
use hadal_machine::Column;
use hadal_plan::TableFacts;

use super::frame::Context;
use super::order::Order;
use super::rows::Rows;
use crate::{Layout, Plane, is_public, stored_order};

pub(crate) fn scan<'a>(
    context: &'a Context<'a>,
    table: &TableFacts,
    declared: &[Shape],
    columns: &[(Id, usize)],
    planes: &dyn Fn(usize, &Plane) -> Column,
) -> Result<Rows<'a>, Malformed> {
    let (machine, segments, has_tiers) = (context.machine, &table.stored.shapes, table.policy.row_tier.is_some());
    let layouts: Vec<_> = segments.iter().map(|segment| Layout::of(declared, segment, has_tiers)).collect();
    let stored: usize = segments.iter().map(|segment| segment.rows as usize).sum();
    let c = context.frame(stored.max(1));
    let field = |bits: u32, plane_of: &dyn Fn(&Layout) -> Option<(Plane, u32)>| {
        let part = |(at, layout)| match plane_of(layout) {
            Some((plane, 0)) => planes(at, &plane),
            Some((plane, shift)) => {
                let own = context.frame(plane.rows);
                own.emit(&[own.up(own.input(planes(at, &plane), plane.bits), shift)]).remove(0)
            }
            None => machine.constant(0, segments[at].rows as usize),
        };
        let parts = layouts.iter().enumerate().map(part).chain([machine.constant(0, c.rows - stored)]);
        c.input(machine.concat(&Vec::from_iter(parts)), bits)
    };
    let mut values = BTreeMap::new();
    for &(id, position) in columns {
        let kinds = layouts.iter().map(|layout| &layout.columns[position].0.kind);
        let kind = kinds.into_iter().try_fold(declared[position].kind.clone(), |widest: Kind, own| widest.with(own))?;
        let shape = Shape { kind, ..declared[position] };
        let widths = shape.widths();
        // Narrower text lacks words before the last field, which is the length, and its last word lacks its low bytes.
        let plane_of = |at: usize, layout: &Layout| {
            let (last, others) = layout.columns[position].1.split_last()?;
            let word = || others.get(at).map(|plane| (*plane, widths[at] - plane.bits));
            if at + 1 == widths.len() { Some((*last, 0)) } else { word() }
        };
        let fields = widths.iter().enumerate().map(|(at, bits)| field(*bits, &|layout| plane_of(at, layout)));
        values.insert(id, Value::of_fields(&c, &shape, &Vec::from_iter(fields)));
    }
    let valid = if has_tiers {
        field(1, &|layout| Some((layout.real?, 0)))
    } else if stored == 0 {
        ZERO
    } else {
        ONE
    };
    if context.is_joint {
        // A row with a code that its column cannot have would break the bounds that follow from the kinds.
        let is_sound = |value: &Value| Some(c.below(*value.parts.first()?, value.kind.count()?));
        let valid = c.all(values.values().filter_map(is_sound).chain([valid]));
        return Ok(Rows::new(c, valid, values));
    }
    let id_of = |position: usize| Some(columns.iter().find(|(_, own)| *own == position)?.0);
    let runs =
        segments.chunk_by(|one, next| one.run == next.run).map(|run| run.iter().map(|own| own.rows as usize).sum());
    let runs = if stored == 0 { vec![1] } else { runs.collect() };
    let by = stored_order(&table.policy).into_iter().map_while(id_of).collect();
    let public =
        columns.iter().filter(|(_, position)| is_public(&table.policy, *position)).map(|(id, _)| *id).collect();
    Ok(Rows { order: Order { by, runs, has_dummies_in_place: !has_tiers }, public, ..Rows::new(c, valid, values) })
}
