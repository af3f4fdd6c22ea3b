//! Every change that Hadal makes to DataFusion's physical rules.

mod eager;
mod gathering;
mod missing_sorts;
mod namesakes;
mod nulled_constants;
mod yielding;

use std::sync::Arc;

use datafusion::common::config::{ConfigOptions, OptimizerOptions};
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::error::Result;
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::physical_plan::ExecutionPlan;

type Plan = Arc<dyn ExecutionPlan>;
type Rule = Arc<dyn PhysicalOptimizerRule + Send + Sync>;

pub(crate) fn turn_off(optimizer: &mut OptimizerOptions) {
    // MIN and MAX would skip blocks by their values, which no disclosure of a summary says.
    optimizer.enable_aggregate_dynamic_filter_pushdown = false;
    // In DataFusion 55 each of these takes one column for another of the same name, and gives wrong rows.
    optimizer.enable_topk_aggregation = false;
    optimizer.top_down_join_key_reordering = false;
}

pub(crate) fn rules(optimizer: &OptimizerOptions) -> Vec<Rule> {
    let own = |name, rewrite: Rewrite| Arc::new(NodeRule { name, rewrite }) as Rule;
    let changed = |rule: Rule| -> Option<Rule> {
        match rule.name() {
            name if name.starts_with("FilterPushdown") => Some(Arc::new(namesakes::Fenced(rule))),
            // It narrows the inputs of a join by sorting, and leaves its condition on the old columns.
            "ProjectionPushdown" if !optimizer.prefer_hash_join => None,
            "SanityCheckPlan" => Some(own("missing_sorts", missing_sorts::rewrite)),
            _ => Some(rule),
        }
    };
    let mut rules = vec![own("nulled_constants", nulled_constants::rewrite)];
    rules.extend(PhysicalOptimizer::new().rules.into_iter().filter_map(changed));
    rules.extend([own("eager_comparisons", eager::rewrite), own("yielding_joins", yielding::rewrite)]);
    rules.extend((!optimizer.prefer_hash_join).then(|| own("gathering", gathering::rewrite)));
    rules
}

type Rewrite = fn(Plan, &ConfigOptions) -> Result<Transformed<Plan>>;

/// Applies a rewrite to every node, from the leaves up.
#[derive(Debug)]
struct NodeRule {
    name: &'static str,
    rewrite: Rewrite,
}

impl PhysicalOptimizerRule for NodeRule {
    fn optimize(&self, plan: Plan, config: &ConfigOptions) -> Result<Plan> {
        Ok(plan.transform_up(|node| (self.rewrite)(node, config))?.data)
    }

    fn name(&self) -> &str {
        self.name
    }

    fn schema_check(&self) -> bool {
        true
    }
}

/// Rules that go by these options, whatever the session's are.
#[derive(Debug)]
pub(crate) struct WithOptions(pub(crate) Vec<Rule>, pub(crate) Arc<ConfigOptions>);

impl PhysicalOptimizerRule for WithOptions {
    fn optimize(&self, plan: Plan, _: &ConfigOptions) -> Result<Plan> {
        self.0.iter().try_fold(plan, |plan, rule| rule.optimize(plan, &self.1))
    }

    fn name(&self) -> &str {
        "with_options"
    }

    fn schema_check(&self) -> bool {
        true
    }
}
