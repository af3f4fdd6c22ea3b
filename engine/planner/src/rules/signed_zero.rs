//! DataFusion groups −0 with 0, but its distinct aggregates tell them apart. Adding 0 leaves only one of them.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{BinaryExpr, Expr, ExprSchemable, LogicalPlan, Operator, lit};
use datafusion::optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule};

use super::rewrite_expressions;

/// It follows the rule that makes a lone distinct aggregate a grouping, which needs no mending.
#[derive(Debug)]
pub(super) struct SignedZero;

fn adds_zero(expr: &Expr) -> bool {
    matches!(expr, Expr::BinaryExpr(BinaryExpr { op: Operator::Plus, right, .. }) if **right == lit(0.0))
}

fn is_distinct(expr: &Expr) -> bool {
    matches!(expr.clone().unalias_nested().data, Expr::AggregateFunction(call) if call.params.distinct)
}

impl OptimizerRule for SignedZero {
    fn name(&self) -> &str {
        "signed_zero"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::BottomUp)
    }

    fn rewrite(&self, plan: LogicalPlan, _: &dyn OptimizerConfig) -> Result<Transformed<LogicalPlan>> {
        if !matches!(&plan, LogicalPlan::Aggregate(summary) if summary.aggr_expr.iter().any(is_distinct)) {
            return Ok(Transformed::no(plan));
        }
        rewrite_expressions(plan, |expr, schema| {
            if let Expr::AggregateFunction(call) = expr
                && call.params.distinct
                && let [value] = &mut call.params.args[..]
                && matches!(value.get_type(schema), Ok(DataType::Float64))
                && !adds_zero(value)
            {
                *value = value.clone() + lit(0.0);
            }
            Ok(())
        })
    }
}
