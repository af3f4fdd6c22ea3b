//! Beside one `COUNT(DISTINCT …)`, DataFusion sums in two stages. That widens the sum twice, and a sum of integers
//! is known again only by its precision. So such a summary is left in one stage.

use std::sync::Arc;

use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlan;
use datafusion::optimizer::single_distinct_to_groupby::SingleDistinctToGroupBy;
use datafusion::optimizer::{ApplyOrder, Optimizer, OptimizerConfig, OptimizerRule};

#[derive(Debug)]
struct TypeKeeping(SingleDistinctToGroupBy);

/// DataFusion's rules, with that one held back.
pub(super) fn optimization() -> Vec<Arc<dyn OptimizerRule + Send + Sync>> {
    let (mut rules, own) = (Optimizer::new().rules, Arc::new(TypeKeeping(SingleDistinctToGroupBy::new())));
    rules.iter_mut().filter(|rule| rule.name() == own.name()).for_each(|rule| *rule = own.clone());
    rules
}

impl OptimizerRule for TypeKeeping {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        self.0.apply_order()
    }

    fn rewrite(&self, plan: LogicalPlan, config: &dyn OptimizerConfig) -> Result<Transformed<LogicalPlan>> {
        if !matches!(plan, LogicalPlan::Aggregate(_)) {
            return Ok(Transformed::no(plan));
        }
        let staged = self.0.rewrite(plan.clone(), config)?;
        let types =
            |plan: &LogicalPlan| Vec::from_iter(plan.schema().fields().iter().map(|field| field.data_type().clone()));
        Ok(if types(&staged.data) == types(&plan) { staged } else { Transformed::no(plan) })
    }
}
