//! `COUNT(DISTINCT x)` keeps its values in memory. In a frugal run each such total becomes two groupings, which spill.

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::common::{Column, JoinConstraint, JoinType, NullEquality};
use datafusion::error::Result;
use datafusion::logical_expr::{Aggregate, Expr, Join, LogicalPlan, LogicalPlanBuilder};

pub(super) fn rewrite(plan: LogicalPlan, aliases: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    let LogicalPlan::Aggregate(whole) = &plan else { return Ok(Transformed::no(plan)) };
    let totals: Vec<_> = whole.aggr_expr.iter().cloned().map(Expr::unalias).collect();
    let is_distinct = |total: &Expr| matches!(total, Expr::AggregateFunction(call) if call.params.distinct && call.params.order_by.is_empty());
    if !totals.iter().any(is_distinct) || whole.group_expr.iter().any(|group| matches!(group, Expr::GroupingSet(_))) {
        return Ok(Transformed::no(plan));
    }
    let name = |expr: &mut Expr, list: &mut Vec<Expr>| {
        let name = aliases.next("hadal_part");
        list.push(std::mem::replace(expr, Expr::Column(Column::new_unqualified(&name))).unalias().alias(name));
    };
    let (mut joined, mut outputs): (Option<(LogicalPlan, Vec<Expr>)>, _) = (None, Vec::new());
    for mut total in totals {
        let (mut keys, mut groups, mut input) = (whole.group_expr.clone(), Vec::new(), Arc::clone(&whole.input));
        keys.iter_mut().for_each(|key| name(key, &mut groups));
        if is_distinct(&total)
            && let Expr::AggregateFunction(call) = &mut total
        {
            call.params.distinct = false;
            let values = call.params.args.iter_mut().chain(call.params.filter.as_deref_mut());
            values.for_each(|value| name(value, &mut groups));
            input = Arc::new(LogicalPlan::Aggregate(Aggregate::try_new(input, groups, Vec::new())?));
            groups = keys.clone();
        }
        let mut own = Vec::new();
        name(&mut total, &mut own);
        outputs.push(total);
        let part = LogicalPlan::Aggregate(Aggregate::try_new(input, groups, own)?);
        joined = Some(match joined {
            None => (part, keys),
            Some((left, first_keys)) => {
                let (left, right, on) =
                    (Arc::new(left), Arc::new(part), first_keys.iter().cloned().zip(keys).collect());
                let nulls = NullEquality::NullEqualsNull;
                let join = Join::try_new(left, right, on, None, JoinType::Inner, JoinConstraint::On, nulls, false)?;
                (LogicalPlan::Join(join), first_keys)
            }
        });
    }
    let Some((rows, keys)) = joined else { return Ok(Transformed::no(plan)) };
    let columns = keys.into_iter().chain(outputs).zip(whole.schema.columns());
    let columns = columns.map(|(value, column)| value.alias_qualified(column.relation, column.name));
    LogicalPlanBuilder::from(rows).project(columns)?.build().map(Transformed::yes)
}
