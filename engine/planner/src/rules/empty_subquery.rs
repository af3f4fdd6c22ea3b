//! A subquery that stands for a value is NULL when it finds no row. DataFusion takes it never to be, if its column is not.

use datafusion::common::ScalarValue;
use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::functions::expr_fn::nullif;
use datafusion::logical_expr::{Expr, LogicalPlan, lit};

use super::rewrite_expressions;

fn always_has_a_row(plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Projection(own) => always_has_a_row(&own.input),
        LogicalPlan::Aggregate(own) => own.group_expr.is_empty(),
        LogicalPlan::EmptyRelation(own) => own.produce_one_row,
        _ => false,
    }
}

/// The NULL that DataFusion has overlooked, if it has.
fn overlooked(expr: &Expr) -> Option<ScalarValue> {
    let Expr::ScalarSubquery(own) = expr else { return None };
    let field = own.subquery.schema().fields().first()?;
    let is_overlooked = !field.is_nullable() && !always_has_a_row(&own.subquery);
    is_overlooked.then(|| ScalarValue::try_from(field.data_type()).ok())?
}

pub(super) fn rewrite(plan: LogicalPlan, _: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    rewrite_expressions(plan, |expr, _| {
        if let Some(null) = overlooked(expr) {
            *expr = nullif(expr.clone(), lit(null));
        }
        Ok(())
    })
}
