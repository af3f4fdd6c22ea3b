//! A union starts with its first branch's names. DataFusion gives the others those names only where they are
//! projections, and fails if it later drops the first.

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{LogicalPlan, Projection};

pub(super) fn rewrite(plan: LogicalPlan, _: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    let LogicalPlan::Union(mut union) = plan else { return Ok(Transformed::no(plan)) };
    for branch in &mut union.inputs {
        let mut pairs = branch.schema().fields().iter().zip(union.schema.fields());
        if pairs.any(|(own, first)| own.name() != first.name()) && !matches!(**branch, LogicalPlan::Projection(_)) {
            let whole = Projection::new_from_schema(Arc::clone(branch), Arc::clone(branch.schema()));
            *branch = Arc::new(LogicalPlan::Projection(whole));
        }
    }
    Ok(Transformed::yes(LogicalPlan::Union(union)))
}
