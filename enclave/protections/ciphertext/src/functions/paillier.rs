//! Sums under Paillier, of each cell times a plain factor. A sum is the modulus and then one ciphertext, however many
//! rows it covers.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, LargeBinaryArray};
use datafusion::arrow::datatypes::{Decimal128Type, Int64Type};
use datafusion::common::HashMap;
use datafusion::error::Result;
use datafusion::logical_expr::EmitTo;
use hadal_schemes::paillier::{CIPHERTEXT_BYTES, PublicKey};

use super::summary::{Fold, Groups};
use super::{damaged, overflow};

#[derive(Default)]
pub(super) struct PaillierSums {
    modulus: Vec<u8>,
    /// The factors of a cell that a join repeats are added up first, so that it is raised to a power once.
    groups: Vec<HashMap<Vec<u8>, i128>>,
    cells: usize,
}

impl PaillierSums {
    fn take(&mut self, group: usize, modulus: &[u8], cell: &[u8], factor: i128) -> Result<()> {
        if self.modulus.is_empty() {
            self.modulus = modulus.to_vec();
        }
        let known = self.groups[group].len();
        let factors = self.groups[group].entry_ref(cell).or_default();
        *factors = factors.checked_add(factor).ok_or_else(overflow)?;
        self.cells += self.groups[group].len() - known;
        Ok(())
    }
}

impl Fold for PaillierSums {
    fn add(&mut self, values: &[ArrayRef], groups: Groups, count: usize) -> Result<()> {
        self.groups.resize_with(count, HashMap::default);
        let factors: Vec<_> = match values[1].as_primitive_opt::<Int64Type>() {
            Some(whole) => whole.iter().map(|factor| factor.map(i128::from)).collect(),
            None => values[1].as_primitive::<Decimal128Type>().iter().collect(),
        };
        for (row, (cell, factor)) in values[0].as_binary_view().iter().zip(factors).enumerate() {
            let Some((cell, factor)) = cell.zip(factor) else { continue };
            self.take(groups.map_or(0, |groups| groups[row]), values[2].as_binary_view().value(row), cell, factor)?;
        }
        Ok(())
    }

    fn merge(&mut self, states: &ArrayRef, groups: Groups, count: usize) -> Result<()> {
        self.groups.resize_with(count, HashMap::default);
        for (row, sum) in states.as_binary::<i64>().iter().enumerate() {
            let Some(sum) = sum else { continue };
            let (modulus, cell) = sum.split_at(sum.len() / 3);
            self.take(groups.map_or(0, |groups| groups[row]), modulus, cell, 1)?;
        }
        Ok(())
    }

    fn emit(&mut self, emit_to: EmitTo) -> Result<ArrayRef> {
        let (key, groups) = (PublicKey::from_bytes(&self.modulus), emit_to.take_needed(&mut self.groups));
        self.cells -= groups.iter().map(HashMap::len).sum::<usize>();
        let total = |cells: &HashMap<Vec<u8>, i128>| {
            let key = key.as_ref()?;
            let add =
                |sum, (cell, factor): (&Vec<u8>, &i128)| Some(key.add(&sum, &key.scale(&key.read(cell)?, *factor)));
            Some([self.modulus.clone(), cells.iter().try_fold(key.zero(), add)?.to_bytes()].concat())
        };
        let sums = groups.iter().map(|cells| (!cells.is_empty()).then(|| total(cells).ok_or_else(damaged)).transpose());
        Ok(Arc::new(sums.collect::<Result<LargeBinaryArray>>()?))
    }

    fn bytes(&self) -> usize {
        self.cells * (CIPHERTEXT_BYTES + size_of::<(Vec<u8>, i128)>()) + size_of_val(&self.groups[..])
    }
}
