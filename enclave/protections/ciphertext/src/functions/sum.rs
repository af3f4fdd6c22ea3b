//! Sums under ASHE. A group's answer is a series of *parts*: each strand's sum over some of its rows, and those rows'
//! ids. A part is too short for a sum to wrap, and parts are made and decrypted independently, which is Seabed's
//! inflation of groups. Merging is putting them end to end.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, LargeBinaryBuilder};
use datafusion::arrow::datatypes::UInt64Type;
use datafusion::error::Result;
use datafusion::logical_expr::EmitTo;
use hadal_schemes::ashe;
use hadal_schemes::ids::{self, PART_ROWS};

use super::summary::{Fold, Groups};

/// A part is closed once it has this many rows, and no more than this are added at once.
const STEP: usize = PART_ROWS / 2;

#[derive(Clone, Default)]
struct Group {
    open: Vec<u64>,
    parts: Vec<u8>,
}

pub(super) struct Sums {
    groups: Vec<Group>,
    /// By strand, then by group: the sum of the open part.
    sums: Vec<Vec<u64>>,
    held: usize,
}

impl Sums {
    pub(super) fn new(lanes: usize) -> Self {
        Self { groups: Vec::new(), sums: vec![Vec::new(); lanes], held: 0 }
    }

    fn grow(&mut self, count: usize) {
        self.groups.resize(count, Group::default());
        self.sums.iter_mut().for_each(|sums| sums.resize(count, 0));
    }

    fn close(&mut self, group: usize) {
        let Group { open, parts } = &mut self.groups[group];
        let before = parts.len() + size_of_val(&open[..]);
        self.sums.iter_mut().for_each(|sums| parts.extend(std::mem::take(&mut sums[group]).to_le_bytes()));
        ids::encode(open, parts);
        open.clear();
        self.held = (self.held + parts.len()).saturating_sub(before);
    }

    fn add_step(&mut self, values: &[ArrayRef], groups: Groups) {
        let cells = |at: usize| &values[at].as_primitive::<UInt64Type>().values()[..];
        let (rows, mut full) = (cells(0), Vec::new());
        self.held += size_of_val(rows);
        if groups.is_none() && values[0].null_count() == 0 {
            self.groups[0].open.extend_from_slice(rows);
            for (lane, sums) in self.sums.iter_mut().enumerate() {
                sums[0] = sums[0].wrapping_add(ashe::total(cells(lane + 1)));
            }
            full.extend((self.groups[0].open.len() >= STEP).then_some(0));
        } else {
            // An outer join leaves rows with no id.
            let (nulls, mut members) = (values[0].nulls(), Vec::with_capacity(rows.len()));
            let kept = (0..rows.len()).filter(|row| nulls.is_none_or(|nulls| nulls.is_valid(*row)));
            members.extend(kept.map(|row| (row as u32, groups.map_or(0, |groups| groups[row]) as u32)));
            for &(row, group) in &members {
                let open = &mut self.groups[group as usize].open;
                open.push(rows[row as usize]);
                if open.len() == STEP {
                    full.push(group as usize);
                }
            }
            for (lane, sums) in self.sums.iter_mut().enumerate() {
                let cells = cells(lane + 1);
                for &(row, group) in &members {
                    sums[group as usize] = sums[group as usize].wrapping_add(cells[row as usize]);
                }
            }
        }
        full.into_iter().for_each(|group| self.close(group));
    }
}

impl Fold for Sums {
    fn add(&mut self, values: &[ArrayRef], groups: Groups, count: usize) -> Result<()> {
        self.grow(count);
        for start in (0..values[0].len()).step_by(STEP) {
            let length = STEP.min(values[0].len() - start);
            let step: Vec<_> = values.iter().map(|cells| cells.slice(start, length)).collect();
            self.add_step(&step, groups.map(|groups| &groups[start..start + length]));
        }
        Ok(())
    }

    fn merge(&mut self, states: &ArrayRef, groups: Groups, count: usize) -> Result<()> {
        self.grow(count);
        for (row, parts) in states.as_binary::<i64>().iter().map(Option::unwrap_or_default).enumerate() {
            self.groups[groups.map_or(0, |groups| groups[row])].parts.extend_from_slice(parts);
            self.held += parts.len();
        }
        Ok(())
    }

    fn emit(&mut self, emit_to: EmitTo) -> Result<ArrayRef> {
        let count = if let EmitTo::First(count) = emit_to { count } else { self.groups.len() };
        let mut answers = LargeBinaryBuilder::with_capacity(count, 0);
        for group in 0..count {
            if !self.groups[group].open.is_empty() {
                self.close(group);
            }
            let Group { parts, .. } = std::mem::take(&mut self.groups[group]);
            self.held = self.held.saturating_sub(parts.len());
            answers.append_value(parts);
        }
        emit_to.take_needed(&mut self.groups);
        self.sums.iter_mut().for_each(|sums| drop(emit_to.take_needed(sums)));
        Ok(Arc::new(answers.finish()))
    }

    fn bytes(&self) -> usize {
        self.held + self.groups.len() * (size_of::<Group>() + 8 * self.sums.len())
    }
}
