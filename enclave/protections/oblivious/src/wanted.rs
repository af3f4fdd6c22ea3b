//! The columns that later steps read of each step.

use std::collections::BTreeSet;

use hadal_circuit::Id;

use crate::{Action, Bounds, Program};

impl Action {
    /// What it reads of one of its inputs to give these columns. Some may be its own, or another input's.
    pub fn reads(&self, input: usize, wanted: &BTreeSet<Id>) -> BTreeSet<Id> {
        let mut read = wanted.clone();
        match self {
            Self::Filter(condition) => read.extend(condition.columns()),
            Self::Compute(values) => {
                for (id, expr) in values.iter().rev() {
                    read.extend(if read.contains(id) { expr.columns() } else { BTreeSet::new() });
                }
            }
            Self::Join(join) => read.extend(join.columns()),
            Self::Group { by, measures } => {
                let measures = measures.iter().filter(|(id, _)| wanted.contains(id));
                read = by.iter().copied().chain(measures.filter_map(|(_, measure)| measure.column())).collect();
            }
            Self::Window { by, order, calls } => {
                read.extend(by.iter().copied().chain(order.iter().map(|key| key.column)));
                read.extend(calls.iter().flat_map(|(_, call)| call.columns()));
            }
            Self::Sort { by, .. } => read.extend(by.iter().map(|key| key.column)),
            Self::Union(columns) => {
                read = columns.iter().filter(|(id, _)| wanted.contains(id)).map(|(_, parts)| parts[input]).collect();
            }
            Self::Cap { by, .. } => read.extend(by),
            Self::Release(release) => {
                let terms = release.terms.iter().map(|term| term.of);
                read = release.by.iter().copied().chain(terms).chain([release.person, release.weight]).collect();
            }
            Self::Scan { .. } | Self::Limit { .. } | Self::Trim(_) | Self::Bound(_) | Self::Gather { .. } => {}
        }
        read
    }

    /// The values that a `Compute` must work out to give these columns.
    pub(crate) fn needed(&self, wanted: &BTreeSet<Id>) -> BTreeSet<Id> {
        self.reads(0, wanted)
    }
}

impl Program {
    /// One set for each step. `bounds` are this program's.
    pub fn wanted(&self, bounds: &[Bounds]) -> Vec<BTreeSet<Id>> {
        let mut all = vec![BTreeSet::new(); self.steps.len()];
        all.last_mut().into_iter().for_each(|last| last.extend(&self.outputs));
        for (number, step) in self.steps.iter().enumerate().rev() {
            for (at, input) in step.inputs.iter().enumerate() {
                let read = step.action.reads(at, &all[number]);
                all[*input].extend(read.into_iter().filter(|id| bounds[*input].has(*id)));
            }
        }
        all
    }
}
