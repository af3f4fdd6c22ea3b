//! Where a float meets a decimal, DataFusion makes both decimals of 15 places, which rounds small floats and fails on
//! large ones. SQL makes both floats.

use std::sync::Arc;

use datafusion::arrow::datatypes::DataType;
use datafusion::common::DFSchema;
use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::expr::{InSubquery, SetComparison};
use datafusion::logical_expr::{
    Expr, ExprSchemable, LogicalPlan, LogicalPlanBuilder, Operator, Projection, Union, Values, cast,
};

use super::rewrite_expressions;

const CHOOSE_AMONG_ARGUMENTS: [&str; 6] = ["coalesce", "greatest", "least", "nullif", "nvl", "nvl2"];

pub(super) fn rewrite(plan: LogicalPlan, _: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    match plan {
        LogicalPlan::Union(union) => reconcile_union(union).map(Transformed::yes),
        LogicalPlan::Values(values) => rewrite_expressions(reconcile_values(values)?, reconcile),
        LogicalPlan::Join(mut join) => {
            // USING, INTERSECT and EXCEPT have pairs of keys in place of a condition.
            for (left, right) in &mut join.on {
                let types = [type_of(left, join.left.schema()), type_of(right, join.right.schema())];
                make_floats(vec![left, right], &types);
            }
            rewrite_expressions(LogicalPlan::Join(join), reconcile)
        }
        _ => rewrite_expressions(plan, reconcile),
    }
}

fn type_of(expr: &Expr, schema: &DFSchema) -> DataType {
    expr.get_type(schema).unwrap_or(DataType::Null)
}

/// Until coercion a `CASE` or a union has its first branch's type, so what seems an integer or a NULL may be a decimal.
fn must_change(own: &DataType, types: &[DataType]) -> bool {
    match own.is_decimal() {
        true => types.iter().any(DataType::is_floating),
        false => (own.is_integer() || own.is_null()) && types.contains(&DataType::Float64),
    }
}

/// `types` begins with those of `peers`.
fn make_floats(peers: Vec<&mut Expr>, types: &[DataType]) {
    for (peer, _) in peers.into_iter().zip(types).filter(|(_, own)| must_change(own, types)) {
        *peer = cast(std::mem::take(peer), DataType::Float64);
    }
}

fn reconcile(expr: &mut Expr, schema: &DFSchema) -> Result<()> {
    let among = |peers: Vec<&mut Expr>| {
        let types = Vec::from_iter(peers.iter().map(|peer| type_of(peer, schema)));
        make_floats(peers, &types);
    };
    match expr {
        Expr::BinaryExpr(own) if own.op != Operator::StringConcat => among(vec![&mut own.left, &mut own.right]),
        Expr::Between(between) => among(vec![&mut between.expr, &mut between.low, &mut between.high]),
        Expr::InList(list) => among(list.list.iter_mut().chain([&mut *list.expr]).collect()),
        Expr::Case(case) => {
            let (whens, thens): (Vec<_>, Vec<_>) =
                case.when_then_expr.iter_mut().map(|(when, then)| (&mut **when, &mut **then)).unzip();
            if let Some(operand) = case.expr.as_deref_mut() {
                among(whens.into_iter().chain([operand]).collect());
            }
            among(thens.into_iter().chain(case.else_expr.as_deref_mut()).collect());
        }
        Expr::ScalarFunction(call) if CHOOSE_AMONG_ARGUMENTS.contains(&call.name()) => {
            let conditions = usize::from(call.name() == "nvl2");
            among(call.args.iter_mut().skip(conditions).collect());
        }
        Expr::InSubquery(InSubquery { expr, subquery, .. })
        | Expr::SetComparison(SetComparison { expr, subquery, .. }) => {
            let rows = &mut subquery.subquery;
            let [field] = &rows.schema().fields()[..] else { return Ok(()) };
            let types = [type_of(expr, schema), field.data_type().clone()];
            make_floats(vec![expr], &types);
            if must_change(&types[1], &types) {
                // Under a name of its own, since joining a correlated subquery may bring up the column itself too.
                let float =
                    cast(Expr::Column(rows.schema().columns().remove(0)), DataType::Float64).alias("hadal_float");
                *rows = Arc::new(LogicalPlan::Projection(Projection::try_new(vec![float], Arc::clone(rows))?));
            }
        }
        _ => {}
    }
    Ok(())
}

fn reconcile_union(union: Union) -> Result<LogicalPlan> {
    let types = |at: usize| {
        Vec::from_iter(union.inputs.iter().filter_map(|own| Some(own.schema().fields().get(at)?.data_type().clone())))
    };
    let reconciled = |branch: &Arc<LogicalPlan>| {
        let changes = |at: usize| must_change(branch.schema().field(at).data_type(), &types(at));
        if !(0..branch.schema().fields().len()).any(changes) {
            return Ok(Arc::clone(branch));
        }
        let columns = branch.schema().columns().into_iter().enumerate().map(|(at, column)| match changes(at) {
            true => cast(Expr::Column(column.clone()), DataType::Float64).alias_qualified(column.relation, column.name),
            false => Expr::Column(column),
        });
        Ok(Arc::new(LogicalPlan::Projection(Projection::try_new(columns.collect(), Arc::clone(branch))?)))
    };
    let inputs = union.inputs.iter().map(reconciled).collect::<Result<_>>()?;
    Union::try_new_with_loose_types(inputs).map(LogicalPlan::Union)
}

/// Here DataFusion has made its decimals already, with a cast around each cell.
fn reconcile_values(mut rows: Values) -> Result<LogicalPlan> {
    let written = |cell: &Expr| match cell {
        Expr::Cast(own) if matches!(own.field.data_type(), DataType::Decimal128(_, 15..)) => (*own.expr).clone(),
        _ => cell.clone(),
    };
    let is_float = |cell: &Expr| type_of(cell, &DFSchema::empty()).is_floating();
    let is_mixed = |at: &usize| rows.values.iter().any(|row| !is_float(&row[*at]) && is_float(&written(&row[*at])));
    let mixed = Vec::from_iter((0..rows.schema.fields().len()).filter(is_mixed));
    if mixed.is_empty() {
        return Ok(LogicalPlan::Values(rows));
    }
    for row in &mut rows.values {
        mixed.iter().for_each(|at| row[*at] = cast(written(&row[*at]), DataType::Float64));
    }
    LogicalPlanBuilder::values(rows.values)?.build()
}
