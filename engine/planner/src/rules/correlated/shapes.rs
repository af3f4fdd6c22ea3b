//! The correlated subqueries that DataFusion turns into one right join, with no second reading of the outer rows.

use datafusion::common::tree_node::TreeNode;
use datafusion::logical_expr::utils::split_conjunction;
use datafusion::logical_expr::{BinaryExpr, Distinct, Expr, LogicalPlan, Operator};

use super::{outer_columns, subquery_of};

/// `expr` is a subquery expression of the node `parent`.
pub(super) fn is_left_to_datafusion(expr: &Expr, parent: &LogicalPlan) -> bool {
    let Some(subquery) = subquery_of(expr) else { return true };
    let (rows, outer) = (&*subquery.subquery, outer_columns(&subquery.subquery));
    let is_comparison = matches!(expr, Expr::SetComparison(_));
    if expr.contains_outer() {
        return false;
    }
    if outer.is_empty() {
        return !is_comparison || matches!(parent, LogicalPlan::Filter(_));
    }
    // The list is stale where a subquery inside this one referred two levels out.
    let is_direct = outer.len() == subquery.outer_ref_columns.len()
        && outer.iter().all(|column| parent.inputs()[0].schema().has_column(column));
    match expr {
        _ if !is_direct || is_comparison || matches!(parent, LogicalPlan::Sort(_)) => false,
        Expr::ScalarSubquery(_) => {
            matches!(parent, LogicalPlan::Filter(_) | LogicalPlan::Projection(_)) && is_total_by_equality(rows)
        }
        _ => conditions(rows).is_some_and(|conditions| {
            conditions.iter().all(|part| part.any_column_refs()) && !has_namesakes(rows, &conditions)
        }),
    }
}

/// DataFusion brings the conditions' columns up beside the subquery's own, under one alias, and then goes by name.
fn has_namesakes(rows: &LogicalPlan, conditions: &[&Expr]) -> bool {
    let brought = Vec::from_iter(conditions.iter().flat_map(|part| part.column_refs()));
    let mut beside = Vec::from_iter(brought.iter().copied().cloned());
    let mut node = rows;
    while let LogicalPlan::Projection(_) | LogicalPlan::Distinct(_) = node {
        beside.extend(node.schema().columns());
        node = node.inputs()[0];
    }
    brought.iter().any(|own| beside.iter().any(|other| other.name == own.name && other != *own))
}

fn is_total_by_equality(rows: &LogicalPlan) -> bool {
    let LogicalPlan::Projection(list) = rows else { return false };
    let LogicalPlan::Aggregate(total) = &*list.input else { return false };
    total.group_expr.is_empty()
        && !rows.contains_outer_reference()
        && !list.input.contains_outer_reference()
        && matches!(&*total.input, LogicalPlan::Filter(_))
        && conditions(&total.input)
            .is_some_and(|conditions| !has_namesakes(rows, &conditions) && conditions.into_iter().all(is_equality))
}

fn is_equality(condition: &Expr) -> bool {
    let Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) = condition else { return false };
    matches!(
        (&**left, &**right),
        (Expr::Column(_), Expr::OuterReferenceColumn(..)) | (Expr::OuterReferenceColumn(..), Expr::Column(_))
    )
}

/// The correlated conditions, if they all stand in the topmost filter and hold no subquery.
fn conditions(rows: &LogicalPlan) -> Option<Vec<&Expr>> {
    match rows {
        LogicalPlan::Projection(list) if !rows.contains_outer_reference() => conditions(&list.input),
        LogicalPlan::Distinct(Distinct::All(input)) => conditions(input),
        LogicalPlan::Filter(filter) if outer_columns(&filter.input).is_empty() => {
            let mut correlated = split_conjunction(&filter.predicate);
            correlated.retain(|part| part.contains_outer());
            (!correlated.iter().any(|part| has_subquery(part))).then_some(correlated)
        }
        _ => None,
    }
}

fn has_subquery(expr: &Expr) -> bool {
    expr.exists(|part| Ok(subquery_of(part).is_some())).unwrap_or(true)
}
