//! DataFusion can lose track of an order by a condition, and then refuses its own plan. So that becomes a column first.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::Column;
use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan, LogicalPlanBuilder};

pub(super) fn rewrite(plan: LogicalPlan, aliases: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    let LogicalPlan::Sort(sort) = &plan else { return Ok(Transformed::no(plan)) };
    let own = || sort.input.schema().columns().into_iter().map(Expr::Column);
    let (mut keys, mut conditions) = (sort.expr.clone(), Vec::new());
    for key in &mut keys {
        if !matches!(key.expr, Expr::Column(_)) && key.expr.get_type(sort.input.schema())? == DataType::Boolean {
            let name = aliases.next("hadal_order");
            conditions.push(std::mem::replace(&mut key.expr, Expr::Column(Column::new_unqualified(&name))).alias(name));
        }
    }
    if conditions.is_empty() {
        return Ok(Transformed::no(plan));
    }
    let rows = LogicalPlanBuilder::from(sort.input.clone()).project(own().chain(conditions))?;
    rows.sort_with_limit(keys, sort.fetch)?.project(own())?.build().map(Transformed::yes)
}
