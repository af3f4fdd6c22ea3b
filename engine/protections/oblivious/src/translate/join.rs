//! A logical join: an inner one joins a region, and any other becomes a step.

use datafusion::common::{JoinType, NullEquality};
use datafusion::logical_expr as logical;
use hadal_circuit::{Expr, Function, Id};
use hadal_oblivious_site::{Action, Bounds, Join, JoinKind, Measure, Method, Size};

use super::draft::Draft;
use super::join_order::MAX_LEAVES;
use super::region::Region;

impl Draft<'_> {
    pub(super) fn join(&mut self, plan: &logical::Join) -> Option<Region> {
        let (mut left, mut right) = (self.relation(&plan.left)?, self.relation(&plan.right)?);
        let (own, others): (Vec<_>, Vec<_>) = plan.on.iter().map(|(own, other)| (own, other)).unzip();
        let own = self.columns(&mut left, plan.left.schema(), &own)?;
        let others = self.columns(&mut right, plan.right.schema(), &others)?;
        let both = [&left.columns[..], &right.columns].concat();
        let filter = match &plan.filter {
            Some(filter) => {
                self.scalars(&mut left, &plan.left.schema().join(plan.right.schema()).ok()?, &both, &[filter])?.pop()
            }
            None => None,
        };
        let kind = match plan.join_type {
            _ if plan.null_aware => return None,
            JoinType::Inner => JoinKind::Inner,
            JoinType::Left | JoinType::Right => JoinKind::Left,
            JoinType::Full => JoinKind::Full,
            JoinType::LeftSemi | JoinType::RightSemi => JoinKind::Semi,
            JoinType::LeftAnti | JoinType::RightAnti => JoinKind::Anti,
            JoinType::LeftMark | JoinType::RightMark => JoinKind::Mark(self.id()),
        };
        let nulls_are_equal = plan.null_equality == NullEquality::NullEqualsNull;
        let mut join =
            Join { kind, on: own.into_iter().zip(others).collect(), nulls_are_equal, filter, size: Size::Derived };
        if matches!(plan.join_type, JoinType::Right | JoinType::RightSemi | JoinType::RightAnti | JoinType::RightMark) {
            (left, right, join.on) = (right, left, join.on.iter().map(|(own, other)| (*other, *own)).collect());
        }
        if kind == JoinKind::Inner && !nulls_are_equal {
            return self.merged([left, right], join, both);
        }
        let needed = join.columns();
        let mut other = self.close_with(&mut right, needed.clone())?;
        let own: Vec<_> = needed.iter().copied().filter(|id| !self.bounds[other].has(*id)).collect();
        // A question about one leaf's rows is asked of that leaf, which may still be in its stored order.
        let leaf = match self.leaf_with(&left, own.clone()).filter(|_| kind.only_asks() && left.leaves.len() > 1) {
            Some(leaf) => leaf,
            None => self.close_with(&mut left, own).map(|_| 0)?,
        };
        if kind.only_asks()
            && matches!(Bounds::method(&join, &self.bounds[left.leaves[leaf]], &self.bounds[other]), Method::Pairs(_))
        {
            other = self.extremes(other, &mut join).unwrap_or(other);
        }
        left.leaves[leaf] = self.sized_join(left.leaves[leaf], other, join)?;
        match kind {
            JoinKind::Mark(id) => left.columns.push(id),
            JoinKind::Semi | JoinKind::Anti => {}
            JoinKind::Inner | JoinKind::Left | JoinKind::Full => left.columns = both,
        }
        Some(left)
    }

    fn merged(&mut self, mut sides: [Region; 2], join: Join, columns: Vec<Id>) -> Option<Region> {
        if sides.iter().map(|side| side.leaves.len()).sum::<usize>() > MAX_LEAVES {
            sides.iter_mut().try_for_each(|side| self.close_with(side, join.columns()).map(drop))?;
        }
        let [left, right] = sides;
        let mut region = Region {
            leaves: [left.leaves, right.leaves].concat(),
            equalities: [left.equalities, right.equalities, join.on].concat(),
            conditions: [left.conditions, right.conditions].concat(),
            columns,
        };
        join.filter.into_iter().try_for_each(|filter| self.restrict(&mut region, filter))?;
        Some(region)
    }

    /// Some row's value is above, below or unlike another just if the least or the greatest is. So such a question needs
    /// one row for each key, and no pairs.
    fn extremes(&mut self, mut rows: usize, join: &mut Join) -> Option<usize> {
        let (is_negated, comparison) = match join.filter.clone()? {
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
