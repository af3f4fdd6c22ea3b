//! Correlated subqueries that DataFusion refuses, or turns into a join with another meaning.
//!
//! Each is run once for all the distinct outer values that it refers to, and joined back on them (Neumann and Kemper,
//! "Unnesting Arbitrary Queries"). The few shapes that DataFusion does well are left to it.

mod domain;
mod joins;
mod shapes;

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::common::{Column, DFSchema, ScalarValue};
use datafusion::error::Result;
use datafusion::functions_aggregate::expr_fn::{count, first_value};
use datafusion::logical_expr::expr::SetQuantifier;
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder, Operator, Subquery, binary_expr, lit, when};
use hadal_runtime::Arithmetic;

use self::domain::attach;
use super::transform_expressions;

pub(crate) const UNPLANNABLE: &str = "this correlated subquery cannot be run. Write it as a join";

pub(super) fn rewrite(plan: LogicalPlan, aliases: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    use LogicalPlan::{Aggregate, Filter, Join, Projection, Sort, Window};
    match plan {
        Join(join) => joins::rewrite(join, aliases).map(Transformed::yes),
        Filter(_) | Projection(_) | Aggregate(_) | Sort(_) | Window(_) => unnest(plan, aliases),
        _ => Ok(Transformed::no(plan)),
    }
}

fn subquery_of(expr: &Expr) -> Option<&Subquery> {
    match expr {
        Expr::ScalarSubquery(subquery) => Some(subquery),
        Expr::Exists(exists) => Some(&exists.subquery),
        Expr::InSubquery(within) => Some(&within.subquery),
        Expr::SetComparison(comparison) => Some(&comparison.subquery),
        _ => None,
    }
}

/// Replaces the subqueries in a node of one input with columns that are joined to that input.
fn unnest(plan: LogicalPlan, aliases: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    let mut input = plan.inputs()[0].clone();
    let rewritten = transform_expressions(plan.clone(), |part| {
        let Some(subquery) = subquery_of(&part).filter(|_| !shapes::is_left_to_datafusion(&part, &plan)) else {
            return Ok(Transformed::no(part));
        };
        if matches!(plan, LogicalPlan::Sort(_)) {
            input = with_unselected(input.clone(), &subquery.subquery)?;
        }
        let (totals, value) = as_totals(&part, subquery, input.schema(), aliases)?;
        input = attach(input.clone(), totals, aliases)?;
        Ok(Transformed::yes(value))
    })?;
    if !rewritten.transformed {
        return Ok(rewritten);
    }
    let node = rewritten.data.with_new_exprs(rewritten.data.expressions(), vec![input])?;
    keep(node, plan.schema().columns()).map(Transformed::yes)
}

/// `ORDER BY` may refer to columns that the select list has dropped.
fn with_unselected(input: LogicalPlan, subquery: &LogicalPlan) -> Result<LogicalPlan> {
    let LogicalPlan::Projection(list) = &input else { return Ok(input) };
    let is_dropped = |column: &Column| !list.schema.has_column(column) && list.input.schema().has_column(column);
    let dropped = outer_columns(subquery).into_iter().filter(is_dropped).map(Expr::Column);
    LogicalPlanBuilder::from(Arc::clone(&list.input)).project(list.expr.iter().cloned().chain(dropped))?.build()
}

/// The subquery as one row of totals, and the expression's value in terms of them.
fn as_totals(
    expr: &Expr,
    subquery: &Subquery,
    outer: &DFSchema,
    aliases: &AliasGenerator,
) -> Result<(LogicalPlan, Expr)> {
    let mut totals = Vec::new();
    let mut total = |of: Expr| {
        let name = aliases.next("hadal_total");
        totals.push(of.alias(&name));
        Expr::Column(Column::new_unqualified(name))
    };
    let first_column = || Expr::Column(subquery.subquery.schema().columns().swap_remove(0));
    let rows = Arithmetic::Found.udf().call(vec![total(count(lit(1i64))), lit(0i64)]);
    let mut for_any = |x: &Expr, operator: Operator, wanted: bool| {
        let test = binary_expr(from_outside(x.clone(), outer)?, operator, first_column());
        let hits = total(count(when(test.clone().eq(lit(wanted)), lit(1i64)).end()?));
        when(hits.gt(lit(0i64)), lit(true))
            .when(total(count(test)).lt(rows.clone()), lit(ScalarValue::Boolean(None)))
            .otherwise(lit(false))
    };
    let value = match expr {
        Expr::Exists(exists) if exists.negated => rows.eq(lit(0i64)),
        Expr::Exists(_) => rows.gt(lit(0i64)),
        Expr::InSubquery(within) if within.negated => !for_any(&within.expr, Operator::Eq, true)?,
        Expr::InSubquery(within) => for_any(&within.expr, Operator::Eq, true)?,
        Expr::SetComparison(all) if all.quantifier == SetQuantifier::All => !for_any(&all.expr, all.op, false)?,
        Expr::SetComparison(any) => for_any(&any.expr, any.op, true)?,
        _ => Arithmetic::Only.udf().call(vec![total(first_value(first_column(), vec![])), rows]),
    };
    let totals = LogicalPlanBuilder::from(Arc::clone(&subquery.subquery)).aggregate(Vec::<Expr>::new(), totals)?;
    Ok((totals.build()?, value))
}

/// `expr` as a subquery would write it: the columns of `outer` become outer references.
fn from_outside(expr: Expr, outer: &DFSchema) -> Result<Expr> {
    expr.transform_up(|part| match part {
        Expr::Column(column) if outer.has_column(&column) => {
            let (_, field) = outer.qualified_field_from_column(&column)?;
            Ok(Transformed::yes(Expr::OuterReferenceColumn(Arc::clone(field), column)))
        }
        other => Ok(Transformed::no(other)),
    })
    .data()
}

fn outer_columns(plan: &LogicalPlan) -> Vec<Column> {
    let mut columns = Vec::new();
    for reference in plan.all_out_ref_exprs() {
        if let Expr::OuterReferenceColumn(_, column) = reference
            && !columns.contains(&column)
        {
            columns.push(column);
        }
    }
    columns
}

fn keep(plan: LogicalPlan, columns: impl IntoIterator<Item = Column>) -> Result<LogicalPlan> {
    LogicalPlanBuilder::from(plan).project(columns.into_iter().map(Expr::Column))?.build()
}
