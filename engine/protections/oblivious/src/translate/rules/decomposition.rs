//! Under a summary or `DISTINCT` over a join, one side is summarized first. That gives it a key, and so spares the join
//! its pairs.

use hadal_circuit::{Expr, Function, Id};
use hadal_oblivious_site::{Action, Measure};
use hadal_plan::Rule;

use crate::translate::draft::Draft;
use crate::translate::region::Region;

impl Draft<'_> {
    /// Counts and sums of the other leaves' columns are weighed by how many rows each of this leaf's groups stands for.
    pub(in crate::translate) fn summarized_early(
        &mut self,
        mut region: Region,
        leaf: usize,
        by: &[Id],
        measures: &[(Id, Measure)],
    ) -> Option<usize> {
        let bounds = self.bounds[region.leaves[leaf]].clone();
        let joined = region.equalities.iter().flat_map(|(one, other)| [*one, *other]);
        let keys = joined.chain(region.conditions.iter().flat_map(Expr::columns)).chain(by.iter().copied());
        let keys: Vec<_> = keys.filter(|id| bounds.has(*id)).collect();
        // With no key, a summary of no rows would still give one.
        if keys.is_empty()
            || !self.uses(Rule::Decomposition)
            || bounds.repeats(&keys, true) == 1
            || measures.iter().any(|(_, measure)| matches!(measure, Measure::Spread(_)))
        {
            return None;
        }
        let weight = self.id();
        let (mut early, mut terms) = (vec![(weight, Measure::Count(None))], Vec::new());
        for (_, measure) in measures {
            terms.push(match (measure, measure.column()) {
                (_, None) => Expr::Column(weight),
                (_, Some(id)) if bounds.has(id) => {
                    early.push((self.id(), *measure));
                    Expr::Column(early[early.len() - 1].0)
                }
                (Measure::Count(_), Some(id)) => {
                    Function::Case.of([Function::IsNull.of([Expr::Column(id)]), Expr::number(0), Expr::Column(weight)])
                }
                (Measure::Sum(_), Some(id)) => Function::Multiply.of([id, weight].map(Expr::Column)),
                (_, Some(id)) => Expr::Column(id),
            });
        }
        let rows = self.trimmed(region.leaves[leaf])?;
        region.leaves[leaf] = self.add(vec![rows], Action::Group { by: keys, measures: early })?;
        let (mut late, mut counts) = (Vec::new(), Vec::new());
        for ((id, measure), term) in measures.iter().zip(self.named(&mut region, terms)?) {
            late.push(match measure {
                Measure::Min(_) => (*id, Measure::Min(term)),
                Measure::Max(_) => (*id, Measure::Max(term)),
                Measure::Count(_) => {
                    let sum = self.id();
                    counts.push((*id, Function::Coalesce.of([Expr::Column(sum), Expr::number(0)])));
                    (sum, Measure::Sum(term))
                }
                _ => (*id, Measure::Sum(term)),
            });
        }
        let step = self.grouped(region, by, late)?;
        self.add(vec![step], Action::Compute(counts))
    }
}
