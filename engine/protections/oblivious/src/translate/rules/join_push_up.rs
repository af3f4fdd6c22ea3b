//! A summary that repeated rows do not change, such as `DISTINCT`, need not wait for a join's pairs. A leaf that it takes
//! nothing from is only asked whether it has a match.

use hadal_circuit::{Expr, Function, Id};
use hadal_oblivious_site::{Join, JoinKind, Measure, Size};
use hadal_plan::Rule;

use crate::translate::draft::Draft;
use crate::translate::region::Region;

impl Draft<'_> {
    pub(in crate::translate) fn summarized_by_asking(
        &mut self,
        mut region: Region,
        leaf: usize,
        by: &[Id],
        measures: &[(Id, Measure)],
    ) -> Option<usize> {
        let other = region.leaves.remove(leaf);
        let is_theirs = |id: &Id| self.bounds[other].has(*id);
        let ignores_repeats = |(_, measure): &(Id, Measure)| match measure {
            Measure::Min(id) | Measure::Max(id) => !is_theirs(id),
            Measure::Count(_) | Measure::Sum(_) | Measure::Spread(_) => false,
        };
        if !self.uses(Rule::JoinPushUp) || by.iter().any(is_theirs) || !measures.iter().all(ignores_repeats) {
            return None;
        }
        let on = region.equalities.extract_if(.., |(one, other)| is_theirs(one) || is_theirs(other));
        let on: Vec<_> = on.map(|(one, other)| if is_theirs(&one) { (other, one) } else { (one, other) }).collect();
        if on.iter().any(|(own, _)| is_theirs(own)) {
            return None;
        }
        let mut parts: Vec<Expr> =
            region.conditions.extract_if(.., |condition| condition.columns().iter().any(is_theirs)).collect();
        let filter = if parts.len() > 1 { Some(Function::And.of(parts)) } else { parts.pop() };
        let join = Join { kind: JoinKind::Semi, on, nulls_are_equal: false, filter, size: Size::Derived };
        let other = self.trimmed(other)?;
        self.attach(&mut region, other, join)?;
        self.grouped(region, by, measures.to_vec())
    }
}
