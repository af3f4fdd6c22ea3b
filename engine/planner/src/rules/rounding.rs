//! A quotient such as 20.025 is a float just below the tie, and DataFusion would round it down a cent.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan, lit};
use hadal_runtime::Arithmetic;

use super::{constant, rewrite_expressions};

pub(super) fn rewrite(plan: LogicalPlan, _: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    rewrite_expressions(plan, |expr, schema| {
        if let Expr::ScalarFunction(call) = expr
            && call.name() == "round"
            && let Some(value) =
                call.args.first().filter(|value| matches!(value.get_type(schema), Ok(DataType::Float64)))
        {
            *expr = Arithmetic::Round.udf().call(vec![value.clone(), call.args.get(1).cloned().unwrap_or(lit(0i64))]);
        }
        // A decimal's type depends on the places only while they are a literal, and coercion would wrap them in a cast.
        if let Expr::ScalarFunction(call) = expr
            && call.name() == "round"
            && let Some(places) = call.args.get_mut(1)
            && let Some(Ok(fitted)) = constant(places).map(|own| own.cast_to(&DataType::Int32))
        {
            *places = lit(fitted);
        }
        if let Expr::Cast(cast) = expr
            && let DataType::Decimal128(_, places) = *cast.field.data_type()
            && matches!(cast.expr.get_type(schema), Ok(DataType::Float64))
        {
            *cast.expr = Arithmetic::Round.udf().call(vec![(*cast.expr).clone(), lit(i64::from(places))]);
        }
        Ok(())
    })
}
