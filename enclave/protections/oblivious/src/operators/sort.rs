//! Order by, with the real rows first.

use hadal_circuit::{Field, Malformed, ONE};
use hadal_machine::Column;

use super::rows::Rows;
use crate::SortKey;

/// For a limit, runs at least this long are sorted and cut, again and again.
const SHORTEST_RUN: usize = 1 << 10;

impl<'a> Rows<'a> {
    /// Also gives each key's fields, after the bit that puts the dummies last.
    pub(super) fn sorted(self, by: &[SortKey], keep: Option<u64>) -> Result<(Self, Vec<Vec<Field>>), Malformed> {
        let mut rows = self.shrunk(false);
        let mut keys = vec![vec![Field::new(rows.valid, 1).reversed_if(true)]];
        for key in by {
            let value = rows.key(key.column, &rows.value(key.column)?.kind)?;
            let null = (value.present != ONE).then(|| Field::new(value.present, 1).reversed_if(!key.nulls_first));
            keys.push(
                null.into_iter()
                    .chain(value.fields(false).into_iter().map(|field| field.reversed_if(key.is_descending)))
                    .collect(),
            );
        }
        let (cargo, machine) = (rows.cargo(&keys.concat(), &[]), rows.frame.machine());
        let keep = keep.unwrap_or(u64::MAX).clamp(1, rows.frame.rows as u64) as usize;
        let (mut words, run) = (cargo.load(&rows.frame), (8 * keep).next_power_of_two().max(SHORTEST_RUN));
        loop {
            let count = words[0].rows();
            let firsts = |word: &Column| {
                machine.concat(&Vec::from_iter(
                    (0..count).step_by(run).map(|start| machine.slice(word, start..count.min(start + keep))),
                ))
            };
            words = machine.sort(&words, cargo.keys, run).iter().map(firsts).collect();
            if count <= run {
                let (sorted, wiring) = rows.moved(&cargo, words);
                return Ok((sorted, keys.iter().map(|fields| wiring.fields(fields)).collect()));
            }
        }
    }
}

pub(crate) fn sort<'a>(rows: Rows<'a>, by: &[SortKey], keep: Option<u64>) -> Result<Rows<'a>, Malformed> {
    let (sorted, _) = rows.sorted(by, keep)?;
    Ok(if keep == Some(0) { sorted.limited(0, keep) } else { sorted })
}
