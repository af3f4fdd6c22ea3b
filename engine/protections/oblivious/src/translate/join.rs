//! A logical join: an inner one joins a region, and any other becomes a step.

use datafusion::common::{JoinType, NullEquality};
use datafusion::logical_expr as logical;
use hadal_circuit::Id;
use hadal_oblivious_site::{Bounds, Join, JoinKind, Method, Size};

use super::draft::Draft;
use super::region::Region;
use super::rules::join_order::MAX_LEAVES;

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
        let other = self.close_with(&mut right, join.columns())?;
        self.attach(&mut left, other, join)?;
        match kind {
            JoinKind::Mark(id) => left.columns.push(id),
            JoinKind::Semi | JoinKind::Anti => {}
            JoinKind::Inner | JoinKind::Left | JoinKind::Full => left.columns = both,
        }
        Some(left)
    }

    /// Joins a step to a region, in a way whose order cannot be left open.
    pub(super) fn attach(&mut self, region: &mut Region, mut other: usize, mut join: Join) -> Option<()> {
        let own: Vec<_> = join.columns().into_iter().filter(|id| !self.bounds[other].has(*id)).collect();
        let only_asks = join.kind.only_asks();
        // A question about one leaf's rows is asked of that leaf, which may still be in its stored order.
        let leaf = match self.leaf_with(region, own.clone()).filter(|_| only_asks && region.leaves.len() > 1) {
            Some(leaf) => leaf,
            None => self.close_with(region, own).map(|_| 0)?,
        };
        let method = Bounds::method(&join, &self.bounds[region.leaves[leaf]], &self.bounds[other]);
        if only_asks && matches!(method, Method::Pairs(_)) {
            other = self.extremes(other, &mut join).unwrap_or(other);
        }
        region.leaves[leaf] = self.sized_join(region.leaves[leaf], other, join)?;
        Some(())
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
}
