//! A sort goes below what would only widen its rows, and one with a limit below a left join, which then has few rows.

use hadal_circuit::Id;
use hadal_oblivious_site::{Action, Join, JoinKind, Size, SortKey};
use hadal_plan::Rule;

use crate::translate::draft::Draft;
use crate::translate::region::may_fail;

impl Draft<'_> {
    pub(in crate::translate) fn sorted(
        &mut self,
        step: usize,
        by: &[SortKey],
        keep: Option<u64>,
        wanted: &[Id],
    ) -> Option<usize> {
        let late = self.add(vec![step], Action::Sort { by: by.to_vec(), keep })?;
        let early = self.uses(Rule::PushDown).then(|| self.sorted_early(step, by, keep)).flatten();
        let candidates: Vec<_> = [late].into_iter().chain(early).map(|step| (step, wanted.to_vec())).collect();
        self.fastest(&candidates).map(|at| candidates[at].0)
    }

    fn sorted_early(&mut self, step: usize, by: &[SortKey], keep: Option<u64>) -> Option<usize> {
        let (step, sort) = (self.all.steps[step].clone(), Action::Sort { by: by.to_vec(), keep });
        let first = *step.inputs.first().filter(|first| by.iter().all(|key| self.bounds[**first].has(key.column)))?;
        let is_apt = match &step.action {
            Action::Compute(values) => !values.iter().any(|(_, expr)| may_fail(expr)),
            // Every left row gives at least one row, so the first of the left give the first of all.
            Action::Join(join) => join.kind == JoinKind::Left && keep.is_some() && !join.filter.iter().any(may_fail),
            _ => false,
        };
        is_apt.then_some(())?;
        let below = self.sorted_early(first, by, keep).or_else(|| self.add(vec![first], sort.clone()))?;
        let Action::Join(join) = step.action else { return self.add(vec![below], step.action) };
        let joined = self.sized_join(below, step.inputs[1], Join { size: Size::Derived, ..join })?;
        self.add(vec![joined], sort)
    }
}
