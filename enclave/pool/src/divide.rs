//! Cutting a plan into stages with `datafusion-distributed`, where that keeps its answer. The same inputs give every
//! member the same stages.

use std::sync::Arc;

use async_trait::async_trait;
use datafusion::catalog::Session;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode, TreeNodeRecursion};
use datafusion::config::OptimizerOptions;
use datafusion::datasource::source::{DataSource, DataSourceExec};
use datafusion::error::Result;
use datafusion::execution::context::QueryPlanner;
use datafusion::execution::{SessionState, SessionStateBuilder};
use datafusion::logical_expr::{Expr, FetchType, LogicalPlan};
use datafusion::optimizer::Optimizer;
use datafusion::optimizer::scalar_subquery_to_join::ScalarSubqueryToJoin;
use datafusion::physical_plan::coalesce_partitions::CoalescePartitionsExec;
use datafusion::physical_plan::repartition::RepartitionExec;
use datafusion::physical_plan::{ExecutionPlan, Partitioning};
use datafusion::physical_planner::{DefaultPhysicalPlanner, PhysicalPlanner};
use datafusion::prelude::SessionConfig;
use datafusion_distributed::{
    BroadcastExec, DesiredTaskCountEvent, DesiredTaskCountEventResponse, DistributedExec, DistributedExt,
    SessionStateBuilderExt,
};

use crate::Seat;
use crate::gate::Gate;

/// A file of `least_rows` rows is taken to have at least this many bytes for each.
const ROW_BYTES: usize = 8;
/// Two members each take all of a join's smaller side if it is expected to be within these bytes or rows, and the larger
/// side stays where it is read. More members must each be sent it and each build its table, so they take much less.
const BROADCAST_BYTES: usize = 128 << 20;
const BROADCAST_ROWS: usize = 4_000_000;

/// The plan for one worker, made safe to divide.
#[derive(Debug)]
struct Undivided;

/// What divides plans for a seat. It has no channels, so it cannot run them.
pub(crate) fn dividing(
    state: &SessionState,
    seat: &Seat,
    is_stored: fn(&dyn DataSource) -> bool,
) -> Result<SessionState> {
    let (members, least_rows) = (seat.links.roster.members.len(), seat.least_rows);
    let tasks = move |event: DesiredTaskCountEvent| {
        let source = event.plan.downcast_ref::<DataSourceExec>()?.data_source();
        // What is above a single partition may count on its having all the rows.
        if !is_stored(&**source) || source.output_partitioning().partition_count() < 2 {
            return Some(Ok(DesiredTaskCountEventResponse::maximum(1)));
        }
        let rows = source.partition_statistics(None).map(|own| own.num_rows.get_value().copied());
        let is_small = |rows: Option<usize>| rows.is_some_and(|rows| rows < least_rows);
        Some(rows.map(|rows| DesiredTaskCountEventResponse::desired(if is_small(rows) { 1 } else { members })))
    };
    let builder = SessionStateBuilder::new_from_existing(state.clone())
        .with_config(dividing_config(state.config(), seat)?)
        .with_query_planner(Arc::new(Undivided))
        .with_distributed_planner()
        .with_distributed_desired_task_count_handler(tasks)
        .with_distributed_max_tasks_per_stage(members)?
        .with_distributed_children_isolator_unions(false)?
        .with_distributed_metrics_collection(false)?;
    Ok(builder.build())
}

fn dividing_config(own: &SessionConfig, seat: &Seat) -> Result<SessionConfig> {
    // DataFusion does not divide what fits in one batch. The plan is still run with the usual size.
    let batch_rows = own.batch_size().min(seat.least_rows.max(2));
    let mut config = own.clone().with_target_partitions(seat.partitions).with_batch_size(batch_rows);
    // A join would narrow its scan to what one task has seen, though that scan feeds the other tasks too.
    config.options_mut().set("datafusion.optimizer.enable_dynamic_filter_pushdown", "false")?;
    // A worker's own limits depend on its threads, and all members must make the same plan.
    let (usual, optimizer) = (OptimizerOptions::default(), &mut config.options_mut().optimizer);
    let others = seat.links.roster.members.len().saturating_sub(1).max(1);
    let [bytes, rows] = [BROADCAST_BYTES, BROADCAST_ROWS].map(|most| most / others.pow(2));
    optimizer.hash_join_single_partition_threshold = bytes.max(usual.hash_join_single_partition_threshold);
    optimizer.hash_join_single_partition_threshold_rows = rows.max(usual.hash_join_single_partition_threshold_rows);
    let least_bytes = seat.least_rows.saturating_mul(ROW_BYTES);
    optimizer.repartition_file_min_size = least_bytes.min(optimizer.repartition_file_min_size);
    Ok(config)
}

/// The plan below the coordinator. `None` if one worker is to run it all.
pub(crate) async fn divide(plan: &LogicalPlan, state: &SessionState) -> Result<Option<Arc<dyn ExecutionPlan>>> {
    if stays_whole(plan, &|subquery| !has_one_row_at_most(subquery))? {
        return Ok(None);
    }
    // A subquery's value would stay with one member, so it is joined in. That is right only for a single row.
    let joining = Optimizer::with_rules(vec![Arc::new(ScalarSubqueryToJoin::new())]);
    let plan = joining.optimize(plan.clone(), state, |_, _| ())?;
    if stays_whole(&plan, &|_| true)? {
        return Ok(None);
    }
    let divided = state.query_planner().create_physical_plan(&plan, state).await?;
    let is_ordered_shuffle = |node: &Arc<dyn ExecutionPlan>| {
        Ok(node
            .downcast_ref::<RepartitionExec>()
            .is_some_and(|own| own.preserve_order() && matches!(own.partitioning(), Partitioning::Hash(..))))
    };
    if !divided.is::<DistributedExec>() || divided.exists(is_ordered_shuffle)? {
        return Ok(None);
    }
    // A broadcast whose input panics would just end, and the answer lack rows.
    let guard = |node: Arc<dyn ExecutionPlan>| match node.downcast_ref::<BroadcastExec>() {
        Some(own) => {
            let guarded = BroadcastExec::new(Gate::open(Arc::clone(own.input())), own.consumer_task_count());
            Ok(Transformed::yes(Arc::new(guarded) as _))
        }
        // A scan could keep its thread to the end, and the other members would not be asked for their rows till then.
        None if node.children().is_empty() => Ok(Transformed::yes(Gate::open(node))),
        None => Ok(Transformed::no(node)),
    };
    Arc::clone(divided.children()[0]).transform_up(guard).data().map(Some)
}

/// DataFusion's own `max_rows` says so of a full join too.
fn has_one_row_at_most(plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Aggregate(own) if own.group_expr.is_empty() => true,
        LogicalPlan::Limit(own) if matches!(own.get_fetch_type(), Ok(FetchType::Literal(Some(..=1)))) => true,
        LogicalPlan::Projection(_) | LogicalPlan::SubqueryAlias(_) | LogicalPlan::Filter(_) | LogicalPlan::Sort(_) => {
            plan.inputs().into_iter().all(has_one_row_at_most)
        }
        _ => false,
    }
}

/// Whether it recurses, or has a scalar subquery that `is_obstacle`.
fn stays_whole(plan: &LogicalPlan, is_obstacle: &dyn Fn(&LogicalPlan) -> bool) -> Result<bool> {
    let has_obstacle = |expr: &Expr| Ok(matches!(expr, Expr::ScalarSubquery(own) if is_obstacle(&own.subquery)));
    let stop_if = |is_found| if is_found { TreeNodeRecursion::Stop } else { TreeNodeRecursion::Continue };
    let walked = plan.apply_with_subqueries(|node| match node {
        LogicalPlan::RecursiveQuery(_) => Ok(TreeNodeRecursion::Stop),
        _ => node.apply_expressions(|expr| expr.exists(has_obstacle).map(stop_if)),
    })?;
    Ok(walked == TreeNodeRecursion::Stop)
}

#[async_trait]
impl QueryPlanner for Undivided {
    async fn create_physical_plan(&self, plan: &LogicalPlan, session: &dyn Session) -> Result<Arc<dyn ExecutionPlan>> {
        // Left bare under a join, a limit would move above the broadcast, where each task might keep other rows.
        let cover = |node: Arc<dyn ExecutionPlan>| match node.is::<CoalescePartitionsExec>() && node.fetch().is_some() {
            true => Ok(Transformed::yes(Gate::open(node))),
            false => Ok(Transformed::no(node)),
        };
        DefaultPhysicalPlanner::default().create_physical_plan(plan, session).await?.transform_up(cover).data()
    }
}
