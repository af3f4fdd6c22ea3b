//! A relation's *twin* gives the same rows as the site has, but from the tables in the clear and with atoms for columns.
//! It is never run or sent, and no choice depends on it. It is what samples can be tried on.

use std::sync::Arc;

use datafusion::common::{Column, JoinConstraint, JoinType};
use datafusion::error::Result;
use datafusion::logical_expr::{Aggregate, Expr, Join, LogicalPlan, LogicalPlanBuilder, TableScan};

use super::atoms::atom_name;
use super::nodes::{project, restrict};

/// Empty once the relation has done something that it cannot follow.
#[derive(Clone, Default)]
pub(super) struct Twin(Option<Arc<LogicalPlan>>);

impl Twin {
    pub(super) fn of_scan(scan: &TableScan, atoms: &[usize]) -> Self {
        let columns = scan.projected_schema.columns().into_iter().zip(atoms);
        let named = columns.map(|(column, atom)| Expr::Column(column).alias(atom_name(*atom)));
        Self(project(LogicalPlan::TableScan(scan.clone()), named.collect()).ok().map(Arc::new))
    }

    pub(super) fn plan(&self) -> Option<&LogicalPlan> {
        self.0.as_deref()
    }

    pub(super) fn position(&self, atom: usize) -> Option<usize> {
        self.plan()?.schema().maybe_index_of_column(&Column::new_unqualified(atom_name(atom)))
    }

    fn then(&self, step: impl FnOnce(LogicalPlan) -> Result<LogicalPlan>) -> Self {
        Self(self.plan().and_then(|plan| step(plan.clone()).ok()).map(Arc::new))
    }

    pub(super) fn filtered(&self, condition: &Expr) -> Self {
        self.then(|plan| restrict(plan, [condition.clone()]))
    }

    pub(super) fn limited(&self, rows: usize) -> Self {
        self.then(|plan| LogicalPlanBuilder::from(plan).limit(0, Some(rows.min(i64::MAX as usize)))?.build())
    }

    pub(super) fn grouped(&self, keys: Vec<Expr>, measures: Vec<Expr>) -> Self {
        self.then(|plan| Aggregate::try_new(Arc::new(plan), keys, measures).map(LogicalPlan::Aggregate))
    }

    /// Of the same kind as `like`.
    pub(super) fn joined(&self, right: &Self, like: &Join, on: Vec<(Expr, Expr)>, filter: Option<Expr>) -> Self {
        match (like.join_type, self.0.clone().zip(right.0.clone())) {
            (JoinType::LeftMark, _) => self.clone(),
            (JoinType::RightMark, _) => right.clone(),
            (kind, sides) => Self(sides.and_then(|(left, right)| {
                let join = Join::try_new(left, right, on, filter, kind, JoinConstraint::On, like.null_equality, false);
                Some(Arc::new(LogicalPlan::Join(join.ok()?)))
            })),
        }
    }
}
