//! Plans `+`, `-`, `*` and `/` on numbers as Hadal's exact [`Arithmetic`].

use std::sync::Arc;

use datafusion::arrow::datatypes::DataType;
use datafusion::common::DFSchema;
use datafusion::error::Result;
use datafusion::logical_expr::planner::{ExprPlanner, PlannerResult, RawBinaryExpr};
use datafusion::logical_expr::{Expr, ExprSchemable, cast};
use datafusion::sql::sqlparser::ast::BinaryOperator;
use hadal_runtime::{Arithmetic, WIDE_INTEGER};

use crate::Width;

#[derive(Debug)]
struct Operators(Width);

pub(crate) fn operators(width: Width) -> Arc<dyn ExprPlanner> {
    Arc::new(Operators(width))
}

impl ExprPlanner for Operators {
    fn plan_binary_op(&self, raw: RawBinaryExpr, schema: &DFSchema) -> Result<PlannerResult<RawBinaryExpr>> {
        let arithmetic = match raw.op {
            BinaryOperator::Plus => Arithmetic::Add,
            BinaryOperator::Minus => Arithmetic::Subtract,
            BinaryOperator::Multiply => Arithmetic::Multiply,
            BinaryOperator::Divide => Arithmetic::Divide,
            _ => return Ok(PlannerResult::Original(raw)),
        };
        // An operand with no type here is a fault, which DataFusion reports with its place.
        let (Ok(left), Ok(right)) = (raw.left.get_type(schema), raw.right.get_type(schema)) else {
            return Ok(PlannerResult::Original(raw));
        };
        let is_wide = |side: &DataType| self.0 == Width::Wide && *side == WIDE_INTEGER;
        if !left.is_numeric() || !right.is_numeric() {
            // For a multiple of an interval, whether the interval is on the left.
            let repeated = match (&left, &right) {
                _ if arithmetic != Arithmetic::Multiply => None,
                (DataType::Interval(_), times) if times.is_numeric() => Some(true),
                (times, DataType::Interval(_)) if times.is_numeric() => Some(false),
                _ => None,
            };
            // Days added to a date, say, which must be an integer again.
            let narrow = |side: Expr, side_type| if is_wide(side_type) { cast(side, DataType::Int64) } else { side };
            let (left, right) = (narrow(raw.left, &left), narrow(raw.right, &right));
            return Ok(match repeated {
                Some(true) => PlannerResult::Planned(Arithmetic::Repeat.udf().call(vec![left, right])),
                Some(false) => PlannerResult::Planned(Arithmetic::Repeat.udf().call(vec![right, left])),
                None => PlannerResult::Original(RawBinaryExpr { op: raw.op, left, right }),
            });
        }
        let is_whole = arithmetic == Arithmetic::Divide && is_wide(&left) && is_wide(&right);
        let arithmetic = if is_whole { Arithmetic::DivideWhole } else { arithmetic };
        Ok(PlannerResult::Planned(arithmetic.udf().call(vec![raw.left, raw.right])))
    }
}
