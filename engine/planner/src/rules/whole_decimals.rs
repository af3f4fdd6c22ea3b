//! The floor of −99.9 has a digit more than its type holds, and DataFusion would fail.

use datafusion::arrow::datatypes::{DECIMAL128_MAX_PRECISION, DataType};
use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan, cast};

use super::rewrite_expressions;

pub(super) fn rewrite(plan: LogicalPlan, _: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    rewrite_expressions(plan, |expr, schema| {
        if let Expr::ScalarFunction(call) = expr
            && matches!(call.name(), "floor" | "ceil")
            && let [value] = &mut call.args[..]
            && let Ok(DataType::Decimal128(digits @ ..DECIMAL128_MAX_PRECISION, places @ 1..)) = value.get_type(schema)
        {
            *value = cast(value.clone(), DataType::Decimal128(digits + 1, places));
        }
        Ok(())
    })
}
