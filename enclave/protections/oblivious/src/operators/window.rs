//! Window functions: a sort, and then scans that start afresh with each partition.

use hadal_circuit::{Id, Malformed, Number, ONE, Value, Wire, ZERO, pack};
use hadal_machine::Fold;

use super::frame::each;
use super::measures::{Accumulator, Span, totals};
use super::rows::Rows;
use crate::{Call, Extent, SortKey};

pub(crate) fn window<'a>(
    rows: Rows<'a>,
    by: &[Id],
    order: &[SortKey],
    calls: &[(Id, Call)],
) -> Result<Rows<'a>, Malformed> {
    let partition = by.iter().map(|id| SortKey { column: *id, is_descending: false, nulls_first: true });
    let (mut rows, keys) = rows.sorted(&Vec::from_iter(partition.chain(order.iter().copied())), None)?;
    let c = &rows.frame;
    let [(heads, tails), (first_peers, last_peers)] =
        [&keys[..=by.len()], &keys].map(|keys| c.stretches(&pack(c, &keys.concat())));
    let counted = |wire: Wire| Value::of_number(Number::of_word(c, wire, c.rows as u64), ONE);
    let since = |heads, fold, wire| c.scan(heads, &[(fold, wire)])[0];
    let mut values = Vec::new();
    for (id, call) in calls {
        let value = match *call {
            Call::RowNumber => counted(since(heads, Fold::Sum, ONE)),
            Call::Rank => counted(since(first_peers, Fold::First, since(heads, Fold::Sum, ONE))),
            Call::DenseRank => counted(since(heads, Fold::Sum, first_peers)),
            Call::Lag { value, rows: by, otherwise } => {
                let (value, partition) = (rows.value(value)?, since(ZERO, Fold::Sum, heads));
                let lagged = c.lagged(&Vec::from_iter(value.wires().chain([partition])), by);
                let count = value.parts.len();
                let found = Value::new(c, value.kind, &lagged[..count], lagged[count]);
                Value::select(c, c.equal(partition, lagged[count + 1]), &found, &rows.value(otherwise)?)?
            }
            Call::Total(measure, extent) => {
                let accumulator = Accumulator::new(&rows, measure, c.rows as u64)?;
                let ends = match extent {
                    Extent::Row => ONE,
                    Extent::Peers => last_peers,
                    Extent::Partition => tails,
                };
                let running = totals(c, c, &accumulator.terms, c.rows as u64, Span::Since(heads));
                let at_the_end = running.iter().map(|wires| c.scan_back(ends, &each(Fold::First, wires)));
                accumulator.finish(c, &Vec::from_iter(at_the_end), true)?
            }
        };
        values.push((*id, value));
    }
    rows.values.extend(values);
    Ok(rows)
}
