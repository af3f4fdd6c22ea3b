//! Where a float meets a decimal, DataFusion makes both decimals of 15 places, which rounds small floats and fails on
//! large ones. SQL makes both floats.

use std::sync::Arc;

use datafusion::arrow::datatypes::DataType;
use datafusion::common::DFSchema;
use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan, Projection, Subquery, Union, cast};

use super::rewrite_expressions;

const CHOOSE_AMONG_ARGUMENTS: [&str; 5] = ["coalesce", "greatest", "least", "nullif", "nvl"];

pub(super) fn rewrite(plan: LogicalPlan, _: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    if let LogicalPlan::Union(union) = plan {
        return reconcile_union(union).map(Transformed::yes);
    }
    rewrite_expressions(plan, reconcile)
}

fn reconcile(expr: &mut Expr, schema: &DFSchema) -> Result<()> {
    let mut has_float = false;
    let peers: Vec<&mut Expr> = match expr {
        Expr::BinaryExpr(binary) => vec![&mut binary.left, &mut binary.right],
        Expr::Between(between) => vec![&mut between.expr, &mut between.low, &mut between.high],
        Expr::InList(list) => list.list.iter_mut().chain([&mut *list.expr]).collect(),
        Expr::Case(case) => {
            case.when_then_expr.iter_mut().map(|(_, then)| &mut **then).chain(case.else_expr.as_deref_mut()).collect()
        }
        Expr::ScalarFunction(call) if CHOOSE_AMONG_ARGUMENTS.contains(&call.name()) => call.args.iter_mut().collect(),
        Expr::InSubquery(within) => {
            let Subquery { subquery: rows, .. } = &mut within.subquery;
            if within.expr.get_type(schema).is_ok_and(|own| own.is_floating()) {
                *rows = as_floats(rows, &[true])?;
            }
            has_float = rows.schema().fields().iter().any(|field| field.data_type().is_floating());
            vec![&mut within.expr]
        }
        _ => return Ok(()),
    };
    let types: Vec<_> = peers.iter().map(|peer| peer.get_type(schema).unwrap_or(DataType::Null)).collect();
    if has_float || types.iter().any(DataType::is_floating) {
        for (peer, _) in peers.into_iter().zip(types).filter(|(_, own)| own.is_decimal()) {
            *peer = cast(std::mem::take(peer), DataType::Float64);
        }
    }
    Ok(())
}

fn reconcile_union(union: Union) -> Result<LogicalPlan> {
    let is_float = |at: usize| {
        union
            .inputs
            .iter()
            .any(|input| input.schema().fields().get(at).is_some_and(|field| field.data_type().is_floating()))
    };
    let floats: Vec<_> = (0..union.schema.fields().len()).map(is_float).collect();
    let inputs = union.inputs.iter().map(|input| as_floats(input, &floats)).collect::<Result<Vec<_>>>()?;
    Ok(LogicalPlan::Union(if inputs == union.inputs { union } else { Union::try_new_with_loose_types(inputs)? }))
}

/// Makes floats of the decimal columns at the marked positions.
fn as_floats(plan: &Arc<LogicalPlan>, marked: &[bool]) -> Result<Arc<LogicalPlan>> {
    let changes = |at: usize| marked.get(at) == Some(&true) && plan.schema().field(at).data_type().is_decimal();
    if !(0..plan.schema().fields().len()).any(changes) {
        return Ok(Arc::clone(plan));
    }
    let columns = plan.schema().columns().into_iter().enumerate().map(|(at, column)| match changes(at) {
        true => cast(Expr::Column(column.clone()), DataType::Float64).alias_qualified(column.relation, column.name),
        false => Expr::Column(column),
    });
    Ok(Arc::new(LogicalPlan::Projection(Projection::try_new(columns.collect(), Arc::clone(plan))?)))
}
