//! Putting a semi-join as near to its key's table as it can go.

use std::sync::Arc;

use datafusion::common::JoinType;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, Join, LogicalPlan};

use super::origin::{is_filtered, is_one_table, key_pairs, origin};

/// Keeps some rows of a plan, by one of its columns.
type Keep<'a> = &'a mut dyn FnMut(&LogicalPlan, usize) -> Result<LogicalPlan>;

pub(super) fn sunk(plan: &LogicalPlan, at: usize, keep: Keep) -> Result<LogicalPlan> {
    let Some((input, below)) = origin(plan, at).filter(|_| !is_one_table(plan)) else { return keep(plan, at) };
    let mut number = 0..;
    let each = |child: LogicalPlan| match number.next() == Some(input) {
        true => sunk(&child, below, keep).map(Transformed::yes),
        false => Ok(Transformed::no(child)),
    };
    Ok(plan.clone().map_children(each)?.data)
}

/// A query's own `IN` or `EXISTS`, moved below joins of whole tables, which seldom drop a row.
pub(super) fn sunk_semi_join(join: &Join) -> Result<Option<LogicalPlan>> {
    let is_plain = join.join_type == JoinType::LeftSemi && join.filter.is_none() && join.on.len() == 1;
    let keys = key_pairs(join).pop().filter(|_| is_plain && !is_filtered(&join.left) && only_joins(&join.left));
    let Some([key, _]) = keys.filter(|_| !is_one_table(&join.left)) else { return Ok(None) };
    let mut keep = |plan: &LogicalPlan, at: usize| {
        let on = vec![(Expr::Column(plan.schema().qualified_field(at).into()), join.on[0].1.clone())];
        let (left, schema) = (Arc::new(plan.clone()), Arc::clone(plan.schema()));
        Ok(LogicalPlan::Join(Join { left, on, schema, ..join.clone() }))
    };
    sunk(&join.left, key, &mut keep).map(Some)
}

fn only_joins(plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Join(join) if join.join_type != JoinType::Inner || join.filter.is_some() => false,
        LogicalPlan::Join(_) | LogicalPlan::Projection(_) | LogicalPlan::SubqueryAlias(_) => {
            plan.inputs().into_iter().all(only_joins)
        }
        _ => matches!(plan, LogicalPlan::TableScan(_)),
    }
}
