//! Order by, with the real rows first.

use hadal_circuit::{Field, Malformed, ONE};

use super::rows::Rows;
use crate::SortKey;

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
        let (sorted, wiring) = rows.moved(&cargo, machine.leading(&cargo.load(&rows.frame), cargo.key_bits, keep));
        Ok((sorted, keys.iter().map(|fields| wiring.fields(fields)).collect()))
    }
}

pub(crate) fn sort<'a>(rows: Rows<'a>, by: &[SortKey], keep: Option<u64>) -> Result<Rows<'a>, Malformed> {
    let (sorted, _) = rows.sorted(by, keep)?;
    Ok(if keep == Some(0) { sorted.limited(0, keep) } else { sorted })
}
