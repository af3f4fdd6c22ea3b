//! In `x > ALL (SELECT x FROM t)` over the same table, DataFusion takes both for the inner `x`. So the subquery is named.

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, LogicalPlan, SubqueryAlias};

use super::transform_expressions;

pub(super) fn rewrite(plan: LogicalPlan, aliases: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    transform_expressions(plan, |part| {
        let Expr::SetComparison(mut comparison) = part else { return Ok(Transformed::no(part)) };
        let rows = SubqueryAlias::try_new(Arc::clone(&comparison.subquery.subquery), aliases.next("hadal_quantified"))?;
        comparison.subquery.subquery = Arc::new(LogicalPlan::SubqueryAlias(rows));
        Ok(Transformed::yes(Expr::SetComparison(comparison)))
    })
}
