use std::collections::{BTreeMap, BTreeSet};

use hadal_circuit::{Kind, Literal, Malformed, ONE, Value, Wire};

use super::rows::Rows;

/// A column that a part lacks is NULL there.
pub(crate) fn union(parts: Vec<Rows>) -> Result<Rows, Malformed> {
    let context = parts.first().ok_or(Malformed)?.frame.context;
    let c = context.frame(parts.iter().map(|part| part.frame.rows).sum());
    let stack = |wires: Vec<Wire>| {
        if wires.iter().all(|wire| *wire == ONE) {
            return ONE;
        }
        let columns = parts.iter().zip(&wires).flat_map(|(part, wire)| part.frame.emit(&[*wire]));
        let bits = parts.iter().zip(&wires).map(|(part, wire)| part.frame.bits(*wire)).max();
        c.input(context.machine.concat(&Vec::from_iter(columns)), bits.unwrap_or(0))
    };
    let mut values = BTreeMap::new();
    for id in parts.iter().flat_map(|part| part.values.keys().copied()).collect::<BTreeSet<_>>() {
        let own = |part: &Rows| part.value(id).unwrap_or_else(|_| Value::literal(&part.frame, &Literal::Null));
        let kind = parts.iter().try_fold(Kind::Nothing, |kind, part| kind.with(&own(part).kind))?;
        let alike = parts.iter().map(|part| own(part).widened(&part.frame, &kind)).collect::<Result<Vec<_>, _>>()?;
        let fields = (0..kind.widths().len()).map(|at| stack(alike.iter().map(|value| value.parts[at]).collect()));
        let present = stack(alike.iter().map(|value| value.present).collect());
        values.insert(id, Value::new(&c, kind.clone(), &Vec::from_iter(fields), present));
    }
    let (valid, most) =
        (stack(parts.iter().map(|part| part.valid).collect()), parts.iter().map(|part| part.most).sum());
    Ok(Rows { most, ..Rows::new(c, valid, values) })
}
