//! A subquery's reference to an outer column keeps the type that the column had at first. Rules and coercion may change
//! that, as for a union or a `CASE` of integers and decimals.

use std::sync::Arc;

use datafusion::common::DFSchema;
use datafusion::common::alias::AliasGenerator;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::error::Result;
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::optimizer::AnalyzerRule;
use datafusion::optimizer::analyzer::type_coercion::TypeCoercion;

use super::transform_expressions;

/// The inputs' columns as they will be. An error is left for the coercion itself to report.
fn coerced(inputs: Vec<&LogicalPlan>) -> DFSchema {
    let coerce = |input: &LogicalPlan| TypeCoercion::new().analyze(input.clone(), &ConfigOptions::new()).ok();
    let inputs = Vec::from_iter(inputs.into_iter().filter_map(coerce));
    merge_schema(&Vec::from_iter(&inputs))
}

pub(super) fn rewrite(plan: LogicalPlan, _: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    let mut is_correlated = false;
    plan.apply_subqueries(|subquery| {
        is_correlated |= matches!(subquery, LogicalPlan::Subquery(own) if !own.outer_ref_columns.is_empty());
        Ok(TreeNodeRecursion::Continue)
    })?;
    if !is_correlated {
        return Ok(Transformed::no(plan));
    }
    let outer = coerced(plan.inputs());
    let retyped = |expr: Expr| {
        if let Expr::OuterReferenceColumn(old, column) = &expr
            && let Ok((_, field)) = outer.qualified_field_from_column(column)
            && field.data_type() != old.data_type()
        {
            return Ok(Transformed::yes(Expr::OuterReferenceColumn(Arc::clone(field), column.clone())));
        }
        Ok(Transformed::no(expr))
    };
    plan.map_subqueries(|subquery| {
        let LogicalPlan::Subquery(mut subquery) = subquery else { return Ok(Transformed::no(subquery)) };
        let references = subquery.outer_ref_columns.into_iter().map(|expr| Ok(retyped(expr)?.data));
        subquery.outer_ref_columns = references.collect::<Result<_>>()?;
        let inner = Arc::unwrap_or_clone(subquery.subquery)
            .transform_up(|node| transform_expressions(node, retyped)?.map_data(LogicalPlan::recompute_schema))?;
        subquery.subquery = Arc::new(inner.data);
        Ok(Transformed::yes(LogicalPlan::Subquery(subquery)))
    })
}
