//! Where DataFusion would give a silently wrong answer, or refuse ordinary SQL. One rule to a file.

mod bag_operations;
mod cast_names;
mod correlated;
mod date_parts;
mod distinct_totals;
mod empty_subquery;
mod exact_aggregates;
mod exists_as_value;
mod far_dates;
mod fetch_first;
mod float_beside_decimal;
mod literals;
mod null_aware_in;
mod operators;
mod outer_types;
mod quantified;
mod repeated_columns;
mod repeated_keys;
mod rounding;
mod row_in;
mod signed_zero;
mod sort_conditions;
mod sum_beside_distinct;
mod syntax;
mod table_sample;
mod times;
mod unions;
mod unsound_shortcuts;
mod using;
mod whole_decimals;
mod widen;

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::error::Result;
use datafusion::execution::SessionState;
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::optimizer::{AnalyzerRule, OptimizerRule};
use datafusion::sql::sqlparser::ast::Query;
use futures::FutureExt;

pub(crate) use correlated::UNPLANNABLE;
pub(crate) use operators::operators;

use crate::planner::logical_plan;
use crate::{Approach, SqlError, Width};

/// The rules that must act before types are known, because they change them.
pub(crate) fn rewrite_syntax(query: &mut Query, approach: Approach, state: &SessionState) -> Result<(), SqlError> {
    let columns_of = |mut probe: Query| {
        rewrite_alone(&mut probe, approach).ok()?;
        // Planning has nothing to wait for, since the tables are in memory.
        Some(logical_plan(state, probe).now_or_never()?.ok()?.schema().columns())
    };
    if using::is_needed(query) {
        using::rewrite(query, &columns_of)?;
    }
    rewrite_alone(query, approach)
}

/// Those that need to know nothing of the tables.
fn rewrite_alone(query: &mut Query, Approach { width, has_far_dates, .. }: Approach) -> Result<(), SqlError> {
    table_sample::refuse(query)?;
    repeated_columns::rewrite(query);
    cast_names::rewrite(query);
    fetch_first::rewrite(query);
    row_in::rewrite(query)?;
    date_parts::rewrite(query);
    literals::rewrite(query);
    if width == Width::Wide {
        widen::rewrite(query);
    }
    if has_far_dates {
        far_dates::rewrite(query)?;
    }
    exact_aggregates::rewrite(query, width);
    Ok(())
}

type Rules = Vec<Arc<dyn AnalyzerRule + Send + Sync>>;

/// Hadal's rules around DataFusion's own, which coerce types.
pub(crate) fn analysis(coercion: Rules, frugal: bool) -> Rules {
    let rule = |name, rewrite| Arc::new(NodeRule { name, rewrite }) as Arc<dyn AnalyzerRule + Send + Sync>;
    let before = vec![
        rule("empty_subquery", empty_subquery::rewrite as Rewrite),
        rule("repeated_keys", repeated_keys::rewrite),
        rule("float_beside_decimal", float_beside_decimal::rewrite),
        rule("times", times::rewrite),
        rule("rounding", rounding::rewrite),
        rule("whole_decimals", whole_decimals::rewrite),
        rule("unions", unions::rewrite),
        rule("outer_types", outer_types::rewrite),
        // Only now do references to outer columns have their true types.
        rule("float_beside_outer_column", float_beside_decimal::rewrite),
        rule("quantified", quantified::rewrite),
        rule("correlated", correlated::rewrite),
    ];
    let mut after = vec![
        rule("unsound_shortcuts", unsound_shortcuts::rewrite),
        rule("bag_operations", bag_operations::rewrite),
        rule("null_aware_in", null_aware_in::rewrite),
        rule("exists_as_value", exists_as_value::rewrite),
        rule("sort_conditions", sort_conditions::rewrite),
    ];
    after.extend(frugal.then(|| rule("distinct_totals", distinct_totals::rewrite)));
    [before, coercion, after].concat()
}

pub(crate) fn optimization() -> Vec<Arc<dyn OptimizerRule + Send + Sync>> {
    let mut rules = sum_beside_distinct::optimization();
    rules.push(Arc::new(signed_zero::SignedZero));
    rules
}

type Rewrite = fn(LogicalPlan, &AliasGenerator) -> Result<Transformed<LogicalPlan>>;

/// Applies a rewrite to every node, from the leaves up, in subqueries too.
#[derive(Debug)]
struct NodeRule {
    name: &'static str,
    rewrite: Rewrite,
}

impl AnalyzerRule for NodeRule {
    fn analyze(&self, plan: LogicalPlan, _: &ConfigOptions) -> Result<LogicalPlan> {
        let aliases = AliasGenerator::new();
        Ok(plan.transform_up_with_subqueries(|node| (self.rewrite)(node, &aliases))?.data)
    }

    fn name(&self) -> &str {
        self.name
    }
}

/// Transforms each of a node's expressions from the inside out. Its columns keep their names.
fn transform_expressions(
    plan: LogicalPlan,
    mut transform: impl FnMut(Expr) -> Result<Transformed<Expr>>,
) -> Result<Transformed<LogicalPlan>> {
    let names = NamePreserver::new(&plan);
    plan.map_expressions(|expr| {
        let name = names.save(&expr);
        Ok(expr.transform_up(&mut transform)?.update_data(|expr| name.restore(expr)))
    })
}

/// The same in place, where the columns may change their types.
fn rewrite_expressions(
    plan: LogicalPlan,
    mend: fn(&mut Expr, &DFSchema) -> Result<()>,
) -> Result<Transformed<LogicalPlan>> {
    let schema = merge_schema(&plan.inputs());
    let mended = transform_expressions(plan, |mut part| mend(&mut part, &schema).map(|()| Transformed::yes(part)))?;
    mended.map_data(LogicalPlan::recompute_schema)
}

/// A literal, as it is before any cast.
fn constant(expr: &Expr) -> Option<&ScalarValue> {
    if let Expr::Cast(own) = expr { constant(&own.expr) } else { expr.as_literal() }
}
