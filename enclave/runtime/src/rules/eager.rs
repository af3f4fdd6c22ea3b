//! DataFusion copies out the rows that pass one side of an `AND` before it tries the other, which costs far more than comparing
//! numbers does. So a filter's plain comparisons are all made first, on every row.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use datafusion::arrow::buffer::BooleanBuffer;
use datafusion::arrow::datatypes::{DataType, Schema};
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{ColumnarValue, Operator, Volatility, create_udf};
use datafusion::physical_expr::expressions::{BinaryExpr, Column, Literal};
use datafusion::physical_expr::{PhysicalExpr, ScalarFunctionExpr, conjunction, split_conjunction};
use datafusion::physical_plan::filter::{FilterExec, FilterExecBuilder};

use super::Plan;

/// It must follow the rules that read conditions, which cannot see into its function.
pub(super) fn rewrite(node: Plan, config: &ConfigOptions) -> Result<Transformed<Plan>> {
    let Some(filter) = node.downcast_ref::<FilterExec>() else { return Ok(Transformed::no(node)) };
    let schema = filter.input().schema();
    let (plain, others): (Vec<_>, Vec<_>) =
        split_conjunction(filter.predicate()).into_iter().cloned().partition(|part| is_plain(part, &schema));
    if plain.len() < 2 {
        return Ok(Transformed::no(node));
    }
    let invoke = Arc::new(|parts: &[ColumnarValue]| Ok(all(&ColumnarValue::values_to_arrays(parts)?).into()));
    let types = vec![DataType::Boolean; plain.len()];
    let function = create_udf("hadal_all", types, DataType::Boolean, Volatility::Immutable, invoke);
    let first = ScalarFunctionExpr::try_new(Arc::new(function), plain, &schema, Arc::new(config.clone()))?;
    let predicate = conjunction([Arc::new(first) as _].into_iter().chain(others));
    Ok(Transformed::yes(Arc::new(FilterExecBuilder::from(filter).with_predicate(predicate).build()?) as _))
}

/// It cannot fail, and takes about a nanosecond for a row. An equality is left, for what DataFusion infers from it.
fn is_plain(part: &Arc<dyn PhysicalExpr>, schema: &Schema) -> bool {
    let Some(comparison) = part.downcast_ref::<BinaryExpr>() else { return false };
    let sides = [comparison.left(), comparison.right()];
    let is_number = |side: &&Arc<dyn PhysicalExpr>| {
        (side.is::<Column>() || side.is::<Literal>()) && side.data_type(schema).is_ok_and(|own| own.is_primitive())
    };
    matches!(comparison.op(), Operator::Lt | Operator::LtEq | Operator::Gt | Operator::GtEq | Operator::NotEq)
        && sides.iter().all(is_number)
        && sides.iter().any(|side| side.is::<Column>())
}

/// To a filter, NULL is false.
fn all(parts: &[ArrayRef]) -> ArrayRef {
    let masks = parts.iter().flat_map(|part| [Some(part.as_boolean().values()), part.nulls().map(|own| own.inner())]);
    let rows = BooleanBuffer::new_set(parts.first().map_or(0, |part| part.len()));
    Arc::new(BooleanArray::from(masks.flatten().fold(rows, |rows, mask| &rows & mask)))
}
