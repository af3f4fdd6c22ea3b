//! DataFusion 55 moves a filter down a physical plan by its columns' names. Where two columns have one name, as after a
//! join of two tables that each have an `id`, the filter can land on the wrong one, and rows are lost. So while filters
//! move, a fence stops any that has such a name.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode, TreeNodeRecursion};
use datafusion::common::{JoinType, Statistics, internal_err};
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::filter_pushdown::{
    ChildFilterDescription, ChildPushdownResult, FilterDescription, FilterPushdownPhase, FilterPushdownPropagation,
};
use datafusion::physical_plan::joins::HashJoinExec;
use datafusion::physical_plan::union::UnionExec;
use datafusion::physical_plan::{
    ChildStats, DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties, StatisticsArgs,
};

use super::{Plan, Rule};

#[derive(Debug)]
pub(super) struct Fenced(pub(super) Rule);

#[derive(Debug)]
struct Fence {
    input: Plan,
    /// The columns whose filters may pass.
    open: HashSet<usize>,
}

fn names(plan: &Plan) -> Vec<String> {
    plan.schema().fields().iter().map(|field| field.name().clone()).collect()
}

/// The names that could mean another column in the node or just below it.
fn namesakes(node: &Plan) -> HashSet<String> {
    let (own, inputs) = (names(node), Vec::from_iter(node.children().into_iter().map(names)));
    let mut found = HashSet::new();
    for names in inputs.iter().chain([&own]) {
        let mut seen = HashSet::new();
        found.extend(names.iter().filter(|name| !seen.insert(*name)).cloned());
    }
    if node.is::<UnionExec>() {
        let differs = |(at, name): &(usize, &String)| inputs.iter().any(|names| names[*at] != **name);
        found.extend(own.iter().enumerate().filter(differs).map(|(_, name)| name.clone()));
    }
    // A filter on a semi join's key is given to its other side too, under the same name.
    if let Some(join) = node.downcast_ref::<HashJoinExec>()
        && matches!(join.join_type(), JoinType::LeftSemi | JoinType::RightSemi)
    {
        let is =
            |key: &Arc<dyn PhysicalExpr>, name: &str| key.downcast_ref().is_some_and(|own: &Column| own.name() == name);
        let is_joined = |name: &str| join.on().iter().any(|(left, right)| is(left, name) && is(right, name));
        found.extend(inputs[0].iter().filter(|name| inputs[1].contains(name) && !is_joined(name)).cloned());
    }
    found
}

impl PhysicalOptimizerRule for Fenced {
    fn optimize(&self, plan: Plan, config: &ConfigOptions) -> Result<Plan> {
        let put_up = |input: Plan| {
            let closed = namesakes(&input);
            if closed.is_empty() {
                return Ok(Transformed::no(input));
            }
            let open = (0..).zip(names(&input)).filter(|(_, name)| !closed.contains(name)).map(|(at, _)| at).collect();
            Ok(Transformed::yes(Arc::new(Fence { input, open }) as Plan))
        };
        let take_down = |node: Plan| match node.downcast_ref::<Fence>() {
            Some(fence) => Ok(Transformed::yes(Arc::clone(&fence.input))),
            None => Ok(Transformed::no(node)),
        };
        self.0.optimize(plan.transform_up(put_up)?.data, config)?.transform_up(take_down).data()
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn schema_check(&self) -> bool {
        self.0.schema_check()
    }
}

impl DisplayAs for Fence {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl ExecutionPlan for Fence {
    fn name(&self) -> &str {
        "Fence"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        self.input.properties()
    }

    fn children(&self) -> Vec<&Plan> {
        vec![&self.input]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, mut children: Vec<Plan>) -> Result<Plan> {
        Ok(Arc::new(Self { input: children.swap_remove(0), open: self.open.clone() }))
    }

    fn execute(&self, _: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        internal_err!("a fence is taken down before its plan runs")
    }

    fn child_stats_requests(&self, partition: Option<usize>) -> Vec<ChildStats> {
        vec![ChildStats::At(partition)]
    }

    fn statistics_from_inputs(&self, inputs: &[Arc<Statistics>], _: &StatisticsArgs) -> Result<Arc<Statistics>> {
        Ok(Arc::clone(&inputs[0]))
    }

    fn gather_filters_for_pushdown(
        &self,
        _: FilterPushdownPhase,
        filters: Vec<Arc<dyn PhysicalExpr>>,
        _: &ConfigOptions,
    ) -> Result<FilterDescription> {
        let passed = ChildFilterDescription::from_child_with_allowed_indices(&filters, self.open.clone(), &self.input)?;
        Ok(FilterDescription::new().with_child(passed))
    }

    fn handle_child_pushdown_result(
        &self,
        _: FilterPushdownPhase,
        result: ChildPushdownResult,
        _: &ConfigOptions,
    ) -> Result<FilterPushdownPropagation<Plan>> {
        Ok(FilterPushdownPropagation::if_all(result))
    }
}
