//! A column that is only shown need not travel through joins and sorts. After a sort with a limit, the few rows that are
//! left look it up by their table's primary key.

use std::collections::{BTreeMap, BTreeSet};

use hadal_circuit::Id;
use hadal_oblivious_site::{Action, Join, JoinKind, Size, SortKey, Step};
use hadal_plan::Rule;

use crate::translate::draft::Draft;
use crate::translate::region::Region;

/// Columns of one scan, each with its position in the table.
struct Late {
    table: usize,
    key: Vec<(Id, usize)>,
    shown: Vec<(Id, usize)>,
}

impl Draft<'_> {
    /// The one leaf of `best` is the sort.
    pub(in crate::translate) fn looked_up_late(
        &mut self,
        mut best: Region,
        by: &[SortKey],
        keep: Option<u64>,
    ) -> Option<Region> {
        // No key of a joint table is believed.
        if keep.is_none() || self.all.is_joint || !self.uses(Rule::LateLookup) {
            return Some(best);
        }
        let mut scans = BTreeMap::<_, BTreeSet<_>>::new();
        for id in best.columns.iter().filter(|id| by.iter().all(|key| key.column != **id)) {
            if let Some(scan) = self.scan_of(best.leaves[0], *id) {
                scans.entry(scan).or_default().insert(*id);
            }
        }
        for (scan, shown) in scans {
            let sort = Action::Sort { by: by.to_vec(), keep };
            let Some(other) = self.late(scan, &shown).and_then(|late| self.with_lookup(&best, &late, sort)) else {
                continue;
            };
            if self.fastest(&[&best, &other].map(|own| (own.leaves[0], own.columns.clone())))? == 1 {
                best = other;
            }
        }
        Some(best)
    }

    /// Which of the step's inputs gives it this column.
    fn input_with(&self, step: &Step, id: Id) -> Option<usize> {
        step.inputs.iter().position(|input| self.bounds[*input].has(id))
    }

    fn scan_of(&self, step: usize, id: Id) -> Option<usize> {
        match &self.all.steps[step] {
            Step { action: Action::Scan { .. }, .. } => Some(step),
            own => self.scan_of(own.inputs[self.input_with(own, id)?], id),
        }
    }

    fn late(&mut self, scan: usize, shown: &BTreeSet<Id>) -> Option<Late> {
        let Action::Scan { table, columns } = self.all.steps[scan].action.clone() else { return None };
        let policy = &self.tables[table].policy;
        let mut key = Vec::new();
        for position in policy.primary_key.iter().map(|name| policy.position(name)) {
            let read = columns.iter().find(|(_, own)| Some(*own) == position);
            key.push((read.map_or_else(|| self.id(), |(id, _)| *id), position?));
        }
        let shown = Vec::from_iter(columns.into_iter().filter(|own| shown.contains(&own.0) && !key.contains(own)));
        (!key.is_empty() && !shown.is_empty()).then_some(Late { table, key, shown })
    }

    fn with_lookup(&mut self, sorted: &Region, late: &Late, sort: Action) -> Option<Region> {
        let again = BTreeMap::from_iter(late.key.iter().chain(&late.shown).map(|(id, at)| (*id, (self.id(), *at))));
        let table =
            self.add(Vec::new(), Action::Scan { table: late.table, columns: again.values().copied().collect() })?;
        let on = Vec::from_iter(late.key.iter().map(|(id, _)| (*id, again[id].0)));
        // A draft's key is not yet checked.
        (self.bounds[table].repeats(&Vec::from_iter(on.iter().map(|(_, id)| *id)), true) == 1).then_some(())?;

        let columns = Vec::from_iter(sorted.columns.iter().map(|id| if late.shows(*id) { again[id].0 } else { *id }));
        let few = self.without(sorted.leaves[0], &columns.iter().copied().collect(), late)?;
        // An outer join may have left a row with no key, and then it has NULL for all the rest.
        let join = Join { kind: JoinKind::Left, on, nulls_are_equal: false, filter: None, size: Size::Derived };
        let joined = self.add(vec![few, table], Action::Join(join))?;
        Some(Region::of(self.add(vec![joined], sort)?, columns))
    }

    /// The same step, with the key, and with the shown columns only where they are `wanted`.
    fn without(&mut self, step: usize, wanted: &BTreeSet<Id>, late: &Late) -> Option<usize> {
        let mut step = self.all.steps[step].clone();
        // Its sensitivity was derived from the keys that the step had.
        step.action.private().is_none().then_some(())?;
        match &mut step.action {
            Action::Scan { columns, .. } => {
                let missing = Vec::from_iter(late.key.iter().filter(|own| !columns.contains(own)));
                columns.extend(missing);
                return self.add(Vec::new(), step.action);
            }
            Action::Group { by, .. } => {
                late.key.iter().all(|(id, _)| by.contains(id)).then_some(())?;
                by.retain(|id| !late.shows(*id) || wanted.contains(id));
            }
            _ => {}
        }
        let at = self.input_with(&step, late.shown[0].0)?;
        step.inputs[at] = self.without(step.inputs[at], &step.action.reads(at, wanted), late)?;
        self.add(step.inputs, step.action)
    }
}

impl Late {
    fn shows(&self, id: Id) -> bool {
        self.shown.iter().any(|(own, _)| *own == id)
    }
}
