//! DataFusion gives up its thread only when it reads input, and a join can make rows for hours from input that it
//! already has. Such a query could not be cancelled, and would starve the others.

use std::sync::Arc;

use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::physical_plan::coop::CooperativeExec;

use super::Plan;

pub(super) fn rewrite(node: Plan, _: &ConfigOptions) -> Result<Transformed<Plan>> {
    match node.children().len() {
        2 => Ok(Transformed::yes(Arc::new(CooperativeExec::new(node)) as _)),
        _ => Ok(Transformed::no(node)),
    }
}
