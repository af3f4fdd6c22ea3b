//! DataFusion turns `EXISTS` into a join only in a filter. In a select list, an aggregate or a sort, this has it do so
//! for a filter that is then thrown away, and keeps the join with its mark.

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::Transformed;
use datafusion::common::{Column, not_impl_err};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, Filter, LogicalPlan, LogicalPlanBuilder};
use datafusion::optimizer::decorrelate_predicate_subquery::DecorrelatePredicateSubquery;
use datafusion::optimizer::{OptimizerContext, OptimizerRule};

use super::transform_expressions;

pub(super) fn rewrite(plan: LogicalPlan, aliases: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    let mut input = match &plan {
        LogicalPlan::Projection(_) | LogicalPlan::Aggregate(_) | LogicalPlan::Sort(_) | LogicalPlan::Window(_) => {
            plan.inputs()[0].clone()
        }
        _ => return Ok(Transformed::no(plan)),
    };
    let columns = plan.schema().columns();
    let marked = transform_expressions(plan, |part| {
        let Expr::Exists(_) = part else { return Ok(Transformed::no(part)) };
        let name = aliases.next("hadal_exists");
        input = with_mark(input.clone(), part, &name)?;
        Ok(Transformed::yes(Expr::Column(Column::new_unqualified(name))))
    })?;
    if !marked.transformed {
        return Ok(marked);
    }
    let plan = marked.data.with_new_exprs(marked.data.expressions(), vec![input])?;
    LogicalPlanBuilder::from(plan).project(columns.into_iter().map(Expr::Column))?.build().map(Transformed::yes)
}

/// `input`, with one more column that holds the value of `exists`.
fn with_mark(input: LogicalPlan, exists: Expr, name: &str) -> Result<LogicalPlan> {
    let columns = input.schema().columns().into_iter().map(Expr::Column);
    let filter = LogicalPlan::Filter(Filter::try_new(exists.is_true(), Arc::new(input))?);
    if let LogicalPlan::Projection(without_marks) =
        DecorrelatePredicateSubquery::new().rewrite(filter, &OptimizerContext::new())?.data
        && let LogicalPlan::Filter(filter) = &*without_marks.input
    {
        return LogicalPlanBuilder::from(Arc::clone(&filter.input))
            .project(columns.chain([filter.predicate.clone().alias(name)]))?
            .build();
    }
    not_impl_err!("this subquery cannot be used as a value. Write it as a join")
}
