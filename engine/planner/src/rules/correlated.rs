//! Correlated subqueries that DataFusion refuses, or turns into a join with another meaning.
//!
//! It does handle a correlated aggregate that is used as a value, so these are put in that form where they can be.

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchema, JoinType, not_impl_err};
use datafusion::error::Result;
use datafusion::functions_aggregate::expr_fn::{count, first_value};
use datafusion::logical_expr::{Expr, FetchType, LogicalPlan, LogicalPlanBuilder, SkipType, Subquery, lit};
use hadal_runtime::Arithmetic;

use super::rewrite_expressions;

pub(super) fn rewrite(plan: LogicalPlan, _: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    rewrite_expressions(plan, mend)
}

fn mend(expr: &mut Expr, _: &DFSchema) -> Result<()> {
    let subquery = match &*expr {
        Expr::ScalarSubquery(subquery) => subquery,
        Expr::Exists(exists) => &exists.subquery,
        Expr::InSubquery(within) => &within.subquery,
        Expr::SetComparison(comparison) => &comparison.subquery,
        _ => return Ok(()),
    };
    let rows = &subquery.subquery;
    if subquery.outer_ref_columns.is_empty() {
        return Ok(());
    }
    let as_value = |rows: LogicalPlan| Expr::ScalarSubquery(subquery.with_plan(Arc::new(rows)));
    let is_bare_total = matches!(&**rows, LogicalPlan::Projection(list) if is_total(&list.input));
    *expr = match &*expr {
        _ if correlated(rows, changes_meaning)? => return not_impl_err!("{UNPLANNABLE}"),
        Expr::ScalarSubquery(_) if !correlated(rows, |node| matches!(node, LogicalPlan::Aggregate(_)))? => {
            look_up(subquery)?
        }
        Expr::ScalarSubquery(_) => return Ok(()),
        _ if !correlated(rows, is_total)? => return Ok(()),
        Expr::Exists(exists) if is_bare_total => lit(!exists.negated),
        Expr::Exists(exists) if exists.negated => as_value(having_verdict(rows)?).is_not_true(),
        Expr::Exists(_) => as_value(having_verdict(rows)?).is_true(),
        Expr::InSubquery(within) if is_bare_total && within.negated => {
            within.expr.clone().not_eq(as_value((**rows).clone()))
        }
        Expr::InSubquery(within) if is_bare_total => (*within.expr).clone().eq(as_value((**rows).clone())),
        _ => return not_impl_err!("{UNPLANNABLE}"),
    };
    Ok(())
}

pub(crate) const UNPLANNABLE: &str =
    "this correlated subquery cannot be run. Correlate it by = in its WHERE, or write it as a join";

/// For a `HAVING` over one total: a plan whose one value says whether the row is kept.
fn having_verdict(plan: &LogicalPlan) -> Result<LogicalPlan> {
    if let LogicalPlan::Projection(list) = plan
        && let LogicalPlan::Filter(having) = &*list.input
        && is_total(&having.input)
        && !having.predicate.contains_outer()
    {
        return LogicalPlanBuilder::from(Arc::clone(&having.input))
            .project([having.predicate.clone().alias("kept")])?
            .build();
    }
    not_impl_err!("{UNPLANNABLE}")
}

/// An aggregate without groups gives a row even where nothing matches, and a join would lose it.
fn is_total(node: &LogicalPlan) -> bool {
    matches!(node, LogicalPlan::Aggregate(aggregate) if aggregate.group_expr.is_empty())
}

/// Whether `is_it` holds for a node that has an outer reference in or below it.
fn correlated(plan: &LogicalPlan, is_it: impl Fn(&LogicalPlan) -> bool) -> Result<bool> {
    plan.exists(|node| Ok(is_it(node) && !node.all_out_ref_exprs().is_empty()))
}

/// Nodes above which a correlated condition cannot be lifted.
fn changes_meaning(node: &LogicalPlan) -> bool {
    let refers_out = |side: &LogicalPlan| !side.all_out_ref_exprs().is_empty();
    match node {
        LogicalPlan::Limit(limit) => !matches!(limit.get_skip_type(), Ok(SkipType::Literal(0))),
        LogicalPlan::Window(_) => true,
        LogicalPlan::Join(join) if join.join_type == JoinType::Left => {
            node.contains_outer_reference() || refers_out(&join.right)
        }
        LogicalPlan::Join(join) => matches!(join.join_type, JoinType::Right | JoinType::Full),
        _ => false,
    }
}

/// `(SELECT x FROM t WHERE …)`, perhaps with `ORDER BY … LIMIT 1`, as the first of the matching rows.
fn look_up(subquery: &Subquery) -> Result<Expr> {
    let (mut rows, mut is_limited) = (&subquery.subquery, false);
    if let LogicalPlan::Limit(limit) = &**rows {
        if !matches!(limit.get_fetch_type(), Ok(FetchType::Literal(Some(1)))) {
            return not_impl_err!("{UNPLANNABLE}");
        }
        (rows, is_limited) = (&limit.input, true);
    }
    let (mut value, mut order) = (Expr::Column(rows.schema().columns().swap_remove(0)), Vec::new());
    if let LogicalPlan::Projection(list) = &**rows
        && matches!(&*list.input, LogicalPlan::Sort(_))
    {
        (value, rows) = (list.expr[0].clone().unalias(), &list.input);
    }
    if let LogicalPlan::Sort(sort) = &**rows {
        (order, rows) = (sort.expr.clone(), &sort.input);
    }
    let total = |of: Expr| -> Result<Expr> {
        let plan = LogicalPlanBuilder::from(Arc::clone(rows)).aggregate(Vec::<Expr>::new(), [of])?;
        let column = Expr::Column(plan.schema().columns().swap_remove(0));
        Ok(Expr::ScalarSubquery(subquery.with_plan(Arc::new(plan.project([column])?.build()?))))
    };
    let first = total(first_value(value, order))?;
    Ok(if is_limited { first } else { Arithmetic::Only.udf().call(vec![first, total(count(lit(1i64)))?]) })
}
