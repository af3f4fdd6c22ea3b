//! Some row's value is above, below or unlike another just if the least or the greatest is. So such a question needs one
//! row for each key, and no pairs.

use hadal_circuit::{Expr, Function};
use hadal_oblivious_site::{Action, Join, Measure};
use hadal_plan::Rule;

use crate::translate::draft::Draft;

impl Draft<'_> {
    pub(in crate::translate) fn extremes(&mut self, mut rows: usize, join: &mut Join) -> Option<usize> {
        let (is_negated, comparison) = match join.filter.clone().filter(|_| self.uses(Rule::Extremes))? {
            Expr::Call(Function::Not, mut inner) => (true, inner.pop()?),
            comparison => (false, comparison),
        };
        let Expr::Call(function, sides) = comparison else { return None };
        let is_theirs = |side: &Expr, all: bool| side.columns().iter().all(|id| self.bounds[rows].has(*id) == all);
        let is_apt = sides.len() == 2 && (function == Function::Less || (function == Function::In && is_negated));
        let at = (0..2).find(|at| is_apt && is_theirs(&sides[*at], true) && is_theirs(&sides[1 - at], false))?;
        let value = self.compute(&mut rows, sides[at].clone())?;
        let measures = vec![(self.id(), Measure::Min(value)), (self.id(), Measure::Max(value))];
        join.filter = Some(Function::Or.of(measures.iter().map(|(id, _)| {
            let mut sides = sides.clone();
            sides[at] = Expr::Column(*id);
            if is_negated { Function::Not.of([function.clone().of(sides)]) } else { function.clone().of(sides) }
        })));
        self.add(vec![rows], Action::Group { by: join.on.iter().map(|(_, key)| *key).collect(), measures })
    }
}
