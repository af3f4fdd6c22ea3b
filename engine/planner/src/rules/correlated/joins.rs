//! `LATERAL`, and subqueries in `ON`.

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::TreeNode;
use datafusion::common::{Column, JoinType, not_impl_err};
use datafusion::error::Result;
use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{Expr, Filter, Join, LogicalPlan, LogicalPlanBuilder, lit};
use hadal_runtime::Arithmetic;

use super::domain::attach;
use super::{UNPLANNABLE, from_outside, keep, outer_columns, subquery_of, unnest};

pub(super) fn rewrite(join: Join, aliases: &AliasGenerator) -> Result<LogicalPlan> {
    let is_lateral = is_marked_lateral(&join.right)
        && outer_columns(&join.right).iter().any(|column| join.left.schema().has_column(column));
    let is_hard = |part: &Expr| match part {
        Expr::ScalarSubquery(subquery) => Ok(!outer_columns(&subquery.subquery).is_empty()),
        other => Ok(subquery_of(other).is_some()),
    };
    if !is_lateral && !join.filter.as_ref().map_or(Ok(false), |on| on.exists(is_hard))? {
        return Ok(LogicalPlan::Join(join));
    }
    let columns = join.schema.columns();
    let keys = join.on.iter().map(|(left, right)| left.clone().eq(right.clone()));
    let on = conjunction(keys.chain(join.filter.clone())).unwrap_or(lit(true));
    let (left, right) = (Arc::unwrap_or_clone(join.left), Arc::unwrap_or_clone(join.right));
    let joined = match join.join_type {
        JoinType::Inner if !is_lateral => {
            filtered(LogicalPlanBuilder::from(left).cross_join(right)?.build()?, on, aliases)
        }
        JoinType::Inner => for_each_row(left, right, on, false, aliases),
        JoinType::Left => for_each_row(left, right, on, true, aliases),
        JoinType::Right if !is_lateral => for_each_row(right, left, on, true, aliases),
        _ => not_impl_err!("{UNPLANNABLE}"),
    };
    keep(joined?, columns)
}

fn is_marked_lateral(side: &LogicalPlan) -> bool {
    match side {
        LogicalPlan::SubqueryAlias(alias) => is_marked_lateral(&alias.input),
        other => matches!(other, LogicalPlan::Subquery(_)),
    }
}

fn filtered(rows: LogicalPlan, condition: Expr, aliases: &AliasGenerator) -> Result<LogicalPlan> {
    Ok(unnest(LogicalPlan::Filter(Filter::try_new(condition, Arc::new(rows))?), aliases)?.data)
}

/// Each row of `outer` beside the rows of `inner` that meet `on` for it.
fn for_each_row(
    outer: LogicalPlan,
    inner: LogicalPlan,
    on: Expr,
    keeps_unmatched: bool,
    aliases: &AliasGenerator,
) -> Result<LogicalPlan> {
    let (found, matched) = (aliases.next("hadal_found"), aliases.next("hadal_matched"));
    let inner = filtered(inner, from_outside(on, outer.schema())?, aliases)?;
    let marked = inner.schema().columns().into_iter().map(Expr::Column).chain([lit(1i64).alias(&matched)]);
    let inner = LogicalPlanBuilder::from(inner).project(marked)?.build()?;
    let at_least_one = LogicalPlanBuilder::empty(true).project([lit(1i64).alias(&found)])?;
    let at_least_one = at_least_one.join_on(inner, JoinType::Left, [lit(true)])?.build()?;

    let column = |name| Expr::Column(Column::new_unqualified(name));
    let is_found = Arithmetic::Found.udf().call(vec![column(found), lit(0i64)]).gt(lit(0i64));
    // One expression, or the optimizer would drop the unmatched rows before they are checked.
    let is_kept = if keeps_unmatched { is_found } else { is_found.eq(column(matched).is_not_null()) };
    LogicalPlanBuilder::from(attach(outer, at_least_one, aliases)?).filter(is_kept)?.build()
}
