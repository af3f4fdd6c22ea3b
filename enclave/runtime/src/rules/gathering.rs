//! Dealing a union's rows out to one partition buffers them without need, in memory that a frugal run's sorts must have.

use std::sync::Arc;

use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::physical_plan::coalesce_partitions::CoalescePartitionsExec;
use datafusion::physical_plan::repartition::RepartitionExec;

use super::Plan;

pub(super) fn rewrite(node: Plan, _: &ConfigOptions) -> Result<Transformed<Plan>> {
    match node.downcast_ref::<RepartitionExec>() {
        Some(own) if own.partitioning().partition_count() == 1 && !own.preserve_order() => {
            Ok(Transformed::yes(Arc::new(CoalescePartitionsExec::new(Arc::clone(own.input()))) as Plan))
        }
        _ => Ok(Transformed::no(node)),
    }
}
