//! A group key that is written twice is one column. Later rules pair a summary's keys with its columns by position.

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::utils::grouping_set_to_exprlist;
use datafusion::logical_expr::{Expr, LogicalPlan};

pub(super) fn rewrite(mut plan: LogicalPlan, _: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    let LogicalPlan::Aggregate(summary) = &mut plan else { return Ok(Transformed::no(plan)) };
    if !summary.group_expr.iter().any(|key| matches!(key, Expr::GroupingSet(_))) {
        summary.group_expr = grouping_set_to_exprlist(&summary.group_expr)?.into_iter().cloned().collect();
    }
    Ok(Transformed::yes(plan))
}
