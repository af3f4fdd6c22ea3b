//! `EXCEPT ALL` and `INTERSECT ALL` count repeats, and DataFusion's semi and anti joins do not. Numbering the copies of
//! each row on both sides, and matching on the number too, pairs them off one for one.

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::common::{JoinType, NullEquality};
use datafusion::error::Result;
use datafusion::functions_window::expr_fn::row_number;
use datafusion::logical_expr::{Expr, ExprFunctionExt, Join, LogicalPlan, LogicalPlanBuilder, col};

pub(super) fn rewrite(plan: LogicalPlan, aliases: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    // Before optimization only a set operation makes such a join, and without ALL its left side is distinct.
    let join = match plan {
        LogicalPlan::Join(join)
            if matches!(join.join_type, JoinType::LeftSemi | JoinType::LeftAnti)
                && join.null_equality == NullEquality::NullEqualsNull
                && !matches!(*join.left, LogicalPlan::Distinct(_)) =>
        {
            join
        }
        other => return Ok(Transformed::no(other)),
    };
    let number_copies = |side: &Arc<LogicalPlan>, keys: Vec<Expr>| -> Result<_> {
        let name = aliases.next("hadal_copy");
        let number = row_number().partition_by(keys).build()?.alias(&name);
        Ok((Arc::new(LogicalPlanBuilder::from(Arc::clone(side)).window([number])?.build()?), col(name)))
    };
    let (left_keys, right_keys) = join.on.iter().cloned().unzip();
    let ((left, left_copy), (right, right_copy)) =
        (number_copies(&join.left, left_keys)?, number_copies(&join.right, right_keys)?);
    let on = [join.on, vec![(left_copy, right_copy)]].concat();
    let paired =
        Join::try_new(left, right, on, join.filter, join.join_type, join.join_constraint, join.null_equality, false)?;
    let columns = join.schema.columns().into_iter().map(Expr::Column);
    LogicalPlanBuilder::from(LogicalPlan::Join(paired)).project(columns)?.build().map(Transformed::yes)
}
