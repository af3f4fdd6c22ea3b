//! Sums under ASHE. A group's answer is a series of *parts*: each strand's sum over some of its rows, and those rows'
//! ids. A part is too short for a sum to wrap, and parts are made and decrypted independently, which is Seabed's
//! inflation of groups. Merging is putting them end to end.

use std::ops::Range;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, LargeBinaryBuilder};
use datafusion::arrow::datatypes::{UInt32Type, UInt64Type};
use datafusion::error::Result;
use datafusion::logical_expr::EmitTo;
use hadal_schemes::ashe;
use hadal_schemes::ids::{self, PART_ROWS};

use super::summary::{Fold, Groups};

/// A part is closed once it has this many rows, and no more than this are added at once.
const STEP: usize = PART_ROWS / 2;
/// Rows are added a run at a time where the first of them come in runs this long.
const LONG_RUN: usize = 16;
const SAMPLED_ROWS: usize = 512;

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

    /// Rows that are all of one group.
    fn add_run(&mut self, group: usize, rows: &[u64], lanes: &[Lane], at: Range<usize>) {
        let Group { open, parts } = &mut self.groups[group];
        let (before, mut list) = (parts.len(), Vec::new());
        if rows.len() == STEP && ids::encode_run(rows, &mut list) {
            lanes.iter().for_each(|lane| parts.extend(lane.total(at.clone()).to_le_bytes()));
            parts.extend(list);
            self.held += parts.len() - before;
            return;
        }
        open.extend_from_slice(rows);
        self.held += size_of_val(rows);
        for (lane, sums) in lanes.iter().zip(&mut self.sums) {
            sums[group] = sums[group].wrapping_add(lane.total(at.clone()));
        }
        if open.len() >= STEP {
            self.close(group);
        }
    }

    fn add_each(&mut self, members: impl Iterator<Item = (usize, usize)> + Clone, rows: &[u64], lanes: &[Lane]) {
        let mut full = Vec::new();
        for (row, group) in members.clone() {
            let open = &mut self.groups[group].open;
            open.push(rows[row]);
            if open.len() == STEP {
                full.push(group);
            }
        }
        self.held += size_of_val(rows);
        for (lane, sums) in lanes.iter().zip(&mut self.sums) {
            let mut add = |group: usize, cell: u64| sums[group] = sums[group].wrapping_add(cell);
            match lane {
                Lane::Wide(cells) => members.clone().for_each(|(row, group)| add(group, cells[row])),
                Lane::Narrow(cells) => members.clone().for_each(|(row, group)| add(group, cells[row].into())),
            }
        }
        full.into_iter().for_each(|group| self.close(group));
    }

    fn add_step(&mut self, values: &[ArrayRef], groups: Groups) {
        let (rows, lanes) =
            (values[0].as_primitive::<UInt64Type>().values(), Vec::from_iter(values[1..].iter().map(Lane::of)));
        let changes = |groups: &[usize]| groups.iter().zip(&groups[1..]).filter(|(one, next)| one != next).count();
        match (values[0].nulls().filter(|nulls| nulls.null_count() > 0), groups) {
            // An outer join leaves rows with no id.
            (Some(nulls), _) => {
                let members =
                    Vec::from_iter(nulls.valid_indices().map(|row| (row, groups.map_or(0, |groups| groups[row]))));
                self.add_each(members.into_iter(), rows, &lanes)
            }
            (None, None) => self.add_run(0, rows, &lanes, 0..rows.len()),
            (None, Some(groups)) if changes(&groups[..groups.len().min(SAMPLED_ROWS)]) * LONG_RUN < SAMPLED_ROWS => {
                let mut start = 0;
                for run in groups.chunk_by(|one, next| one == next) {
                    let at = start..start + run.len();
                    start = at.end;
                    self.add_run(run[0], &rows[at.clone()], &lanes, at);
                }
            }
            (None, Some(groups)) => self.add_each(groups.iter().copied().enumerate(), rows, &lanes),
        }
    }
}

/// A narrow strand's sum means something only in its low 32 bits.
enum Lane<'a> {
    Wide(&'a [u64]),
    Narrow(&'a [u32]),
}

impl<'a> Lane<'a> {
    fn of(cells: &'a ArrayRef) -> Self {
        match cells.as_primitive_opt::<UInt32Type>() {
            Some(narrow) => Self::Narrow(narrow.values()),
            None => Self::Wide(cells.as_primitive::<UInt64Type>().values()),
        }
    }

    fn total(&self, at: Range<usize>) -> u64 {
        match self {
            Self::Wide(cells) => ashe::total(&cells[at]),
            Self::Narrow(cells) => cells[at].iter().fold(0u32, |sum, cell| sum.wrapping_add(*cell)).into(),
        }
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
