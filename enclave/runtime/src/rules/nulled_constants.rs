//! An outer join and a grouping set put NULLs in their input's columns. DataFusion takes one that was constant or in
//! order to be so still, and leaves out a sort by it. Such columns pass through an expression that it cannot see into.

use std::collections::HashSet;
use std::sync::Arc;

use datafusion::common::JoinType;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::functions::math::random;
use datafusion::logical_expr::Operator;
use datafusion::physical_expr::expressions::{Column, binary, case, lit};
use datafusion::physical_expr::utils::collect_columns;
use datafusion::physical_expr::{PhysicalExpr, ScalarFunctionExpr};
use datafusion::physical_plan::aggregates::AggregateExec;
use datafusion::physical_plan::joins::{HashJoinExec, NestedLoopJoinExec, SortMergeJoinExec};
use datafusion::physical_plan::projection::ProjectionExec;
use datafusion::physical_plan::replace_children_if_necessary;

use super::Plan;

fn join_type(node: &Plan) -> Option<JoinType> {
    let hashed = node.downcast_ref::<HashJoinExec>().map(|join| *join.join_type());
    let sorted = node.downcast_ref::<SortMergeJoinExec>().map(SortMergeJoinExec::join_type);
    hashed.or(sorted).or(node.downcast_ref::<NestedLoopJoinExec>().map(|join| *join.join_type()))
}

fn places_in<'a>(exprs: impl Iterator<Item = &'a Arc<dyn PhysicalExpr>>) -> HashSet<usize> {
    exprs.flat_map(collect_columns).map(|column| column.index()).collect()
}

/// Columns that only equal each other are left, since a join makes them NULL together.
fn constants(side: &Plan) -> HashSet<usize> {
    let known = side.properties().equivalence_properties().eq_group();
    let is_doubtful =
        |own: &Arc<dyn PhysicalExpr>| own.downcast_ref::<Column>().is_none() || known.is_expr_constant(own).is_some();
    places_in(known.iter().filter(|alike| alike.iter().any(is_doubtful)).flat_map(|alike| alike.iter()))
}

/// For each of the node's inputs, the columns to veil.
fn doubtful(node: &Plan) -> Vec<HashSet<usize>> {
    let sides = node.children();
    match (join_type(node), node.downcast_ref::<AggregateExec>().map(AggregateExec::group_expr)) {
        (Some(JoinType::Left), _) => vec![HashSet::new(), constants(sides[1])],
        (Some(JoinType::Right), _) => vec![constants(sides[0]), HashSet::new()],
        (Some(JoinType::Full), _) => sides.into_iter().map(constants).collect(),
        // Every key, since later rules may yet put the rows in order.
        (_, Some(keys)) if keys.has_grouping_set() => vec![places_in(keys.expr().iter().map(|(key, _)| key))],
        _ => Vec::new(),
    }
}

fn veiled(side: &Plan, places: HashSet<usize>, config: &ConfigOptions) -> Result<Plan> {
    if places.is_empty() {
        return Ok(Arc::clone(side));
    }
    // DataFusion's own parts, since a pool must send the plan to its workers.
    let schema = side.schema();
    let varying = ScalarFunctionExpr::try_new(random(), Vec::new(), &schema, Arc::new(config.clone()))?;
    let varying: Arc<dyn PhysicalExpr> = Arc::new(varying);
    let values = schema.fields().iter().enumerate().map(|(at, field)| {
        let own: Arc<dyn PhysicalExpr> = Arc::new(Column::new(field.name(), at));
        let value = match places.contains(&at) {
            true => {
                // A bound of its own, or two equal columns would give equal expressions.
                let always = binary(Arc::clone(&varying), Operator::Lt, lit(1.0 + at as f64), &schema)?;
                case(None, vec![(always, Arc::clone(&own))], Some(own))?
            }
            false => own,
        };
        Ok((value, field.name().clone()))
    });
    Ok(Arc::new(ProjectionExec::try_new(values.collect::<Result<Vec<_>>>()?, Arc::clone(side))?))
}

pub(super) fn rewrite(node: Plan, config: &ConfigOptions) -> Result<Transformed<Plan>> {
    let doubtful = doubtful(&node);
    if doubtful.iter().all(HashSet::is_empty) {
        return Ok(Transformed::no(node));
    }
    let sides = node.children().into_iter().zip(doubtful).map(|(side, places)| veiled(side, places, config));
    let sides = sides.collect::<Result<_>>()?;
    replace_children_if_necessary(node, sides).map(Transformed::yes)
}
