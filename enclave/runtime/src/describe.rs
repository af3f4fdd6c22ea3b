//! A logical plan in the checker's terms: its operators, and the stored columns that each one touches.

use std::sync::Arc;

use datafusion::catalog::TableProvider;
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{JoinType, plan_err};
use datafusion::datasource::source_as_provider;
use datafusion::error::Result;
use datafusion::logical_expr::{Distinct, Expr, LogicalPlan, TableScan};
use hadal_plan::{ColumnRef, Columns, Operator};

use crate::StoredTable;

#[derive(Debug, Default)]
pub struct Described {
    /// In the order in which they run.
    pub operators: Vec<Operator>,
    /// For each output column, where it comes from.
    pub outputs: Vec<Columns>,
    /// Whether it reads anything but stored tables: a series, say, or the rows of a recursion.
    pub reads_elsewhere: bool,
}

/// Says where the columns of a scan come from, if it reads what an earlier stage gave.
pub type StageResult<'a> = &'a dyn Fn(&Arc<dyn TableProvider>) -> Option<Vec<Columns>>;

/// Fails for a plan that does anything but read.
pub fn describe(plan: &LogicalPlan, stage_result: StageResult) -> Result<Described> {
    let mut walk = Walk { described: Described::default(), stage_result, skips_totals: false };
    walk.described.outputs = walk.node(plan)?;
    Ok(walk.described)
}

/// For each output column, the stored columns whose own values it may show. A count, a sum or a mean shows none.
pub fn raw_outputs(plan: &LogicalPlan) -> Result<Vec<Columns>> {
    Walk { described: Described::default(), stage_result: &|_| None, skips_totals: true }.node(plan)
}

const TOTALS: [&str; 11] = [
    "count",
    "approx_distinct",
    "sum",
    "avg",
    "stddev",
    "stddev_pop",
    "var",
    "var_pop",
    "corr",
    "covar_samp",
    "covar_pop",
];

struct Walk<'a> {
    described: Described,
    stage_result: StageResult<'a>,
    skips_totals: bool,
}

/// A node's inputs, each with the origins of its columns.
type Inputs<'a> = [(&'a LogicalPlan, Vec<Columns>)];

fn merged<'a>(origins: impl IntoIterator<Item = &'a Columns>) -> Columns {
    origins.into_iter().flatten().cloned().collect()
}

impl Walk<'_> {
    fn node(&mut self, plan: &LogicalPlan) -> Result<Vec<Columns>> {
        let inputs =
            plan.inputs().into_iter().map(|input| Ok((input, self.node(input)?))).collect::<Result<Vec<_>>>()?;
        let mut outputs: Vec<Columns> = inputs.iter().flat_map(|(_, origins)| origins.clone()).collect();
        let operator = match plan {
            LogicalPlan::TableScan(scan) => return self.scan(scan),
            LogicalPlan::Projection(projection) => return self.each(&projection.expr, &inputs),
            LogicalPlan::EmptyRelation(_) | LogicalPlan::Values(_) => {
                let origin = self.all(&plan.expressions(), &inputs)?;
                return Ok(vec![origin; plan.schema().fields().len()]);
            }
            LogicalPlan::SubqueryAlias(_) | LogicalPlan::Subquery(_) | LogicalPlan::Repartition(_) => {
                return Ok(outputs);
            }
            LogicalPlan::Filter(filter) => Operator::Filter { on: self.all([&filter.predicate], &inputs)? },
            LogicalPlan::Limit(_) => Operator::Limit,
            LogicalPlan::Sort(sort) => Operator::Sort { by: self.all(sort.expr.iter().map(|key| &key.expr), &inputs)? },
            LogicalPlan::Distinct(Distinct::All(_)) => Operator::Aggregate { by: merged(&outputs), of: Columns::new() },
            LogicalPlan::Distinct(Distinct::On(distinct)) => {
                outputs = self.each(&distinct.select_expr, &inputs)?;
                Operator::Aggregate { by: self.all(&plan.expressions(), &inputs)?, of: merged(&outputs) }
            }
            LogicalPlan::Aggregate(aggregate) => {
                let (keys, totals) =
                    (self.each(&aggregate.group_expr, &inputs)?, self.each(&aggregate.aggr_expr, &inputs)?);
                let (by, of) = (merged(&keys), merged(&totals));
                let key_count = plan.schema().fields().len() - totals.len();
                // Grouping sets give more columns than expressions.
                outputs = if keys.len() == key_count { keys } else { vec![by.clone(); key_count] };
                outputs.extend(totals);
                Operator::Aggregate { by, of }
            }
            LogicalPlan::Window(window) => {
                let (mut by, mut order) = (Columns::new(), Columns::new());
                for expr in &window.window_expr {
                    if let Expr::WindowFunction(function) = expr.clone().unalias_nested().data {
                        by.extend(self.all(&function.params.partition_by, &inputs)?);
                        order.extend(self.all(function.params.order_by.iter().map(|key| &key.expr), &inputs)?);
                    }
                }
                outputs.extend(self.each(&window.window_expr, &inputs)?);
                Operator::Window { by, order }
            }
            LogicalPlan::Join(join) => {
                let mut on = self.all(join.on.iter().map(|(left, _)| left), &inputs[..1])?;
                on.extend(self.all(join.on.iter().map(|(_, right)| right), &inputs[1..])?);
                on.extend(self.all(&join.filter, &inputs)?);
                match join.join_type {
                    JoinType::Inner | JoinType::Left | JoinType::Right | JoinType::Full => {}
                    JoinType::LeftSemi | JoinType::LeftAnti | JoinType::LeftMark => outputs = inputs[0].1.clone(),
                    JoinType::RightSemi | JoinType::RightAnti | JoinType::RightMark => outputs = inputs[1].1.clone(),
                }
                // A mark join adds a column that says whether the row matched.
                outputs.resize(plan.schema().fields().len(), on.clone());
                Operator::Join { on }
            }
            LogicalPlan::Union(_) | LogicalPlan::RecursiveQuery(_) => {
                let position = |at| merged(inputs.iter().filter_map(|(_, origins)| origins.get(at)));
                outputs = (0..plan.schema().fields().len()).map(position).collect();
                if matches!(plan, LogicalPlan::Union(_)) { Operator::Union } else { Operator::Recurse }
            }
            LogicalPlan::Unnest(unnest) => {
                let of =
                    self.all(&unnest.exec_columns.iter().cloned().map(Expr::Column).collect::<Vec<_>>(), &inputs)?;
                outputs = unnest
                    .dependency_indices
                    .iter()
                    .map(|from| outputs.get(*from).cloned().unwrap_or_default())
                    .collect();
                Operator::Unnest { of }
            }
            LogicalPlan::Statement(_)
            | LogicalPlan::Explain(_)
            | LogicalPlan::Analyze(_)
            | LogicalPlan::Extension(_)
            | LogicalPlan::Dml(_)
            | LogicalPlan::Ddl(_)
            | LogicalPlan::Copy(_)
            | LogicalPlan::DescribeTable(_) => return plan_err!("only queries that read can be run"),
        };
        if operator == Operator::Union {
            // Said once, at the last, so that it reads the same however the unions are nested.
            self.described.operators.retain(|earlier| *earlier != Operator::Union);
        }
        self.described.operators.push(operator);
        if matches!(plan, LogicalPlan::Sort(sort) if sort.fetch.is_some()) {
            self.described.operators.push(Operator::Limit);
        }
        self.described.operators.dedup_by(|a, b| *a == Operator::Limit && a == b);
        Ok(outputs)
    }

    fn scan(&mut self, scan: &TableScan) -> Result<Vec<Columns>> {
        let positions = scan.projection.clone().unwrap_or_else(|| (0..scan.source.schema().fields().len()).collect());
        let Some(table) = StoredTable::read_by(scan) else {
            self.described.reads_elsewhere = true;
            let origins = source_as_provider(&scan.source).ok().and_then(|provider| (self.stage_result)(&provider));
            let origin =
                |at: &usize| origins.as_ref().and_then(|origins| origins.get(*at)).cloned().unwrap_or_default();
            return Ok(positions.iter().map(origin).collect());
        };
        let origin = |position| Columns::from([ColumnRef { table: table.name.clone(), position }]);
        let outputs: Vec<_> = positions.into_iter().map(origin).collect();
        self.described.operators.push(Operator::Scan { table: table.name, columns: merged(&outputs) });
        Ok(outputs)
    }

    fn each<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, inputs: &Inputs) -> Result<Vec<Columns>> {
        exprs.into_iter().map(|expr| self.origin(expr, inputs)).collect()
    }

    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, inputs: &Inputs) -> Result<Columns> {
        Ok(merged(&self.each(exprs, inputs)?))
    }

    fn origin(&mut self, expr: &Expr, inputs: &Inputs) -> Result<Columns> {
        let mut origin = Columns::new();
        expr.apply(|part| {
            let subquery = match part {
                Expr::Column(column) => {
                    for (input, origins) in inputs {
                        origin.extend(merged(
                            input.schema().maybe_index_of_column(column).and_then(|at| origins.get(at)),
                        ));
                    }
                    return Ok(TreeNodeRecursion::Continue);
                }
                Expr::AggregateFunction(call) if self.skips_totals && TOTALS.contains(&call.func.name()) => {
                    return Ok(TreeNodeRecursion::Jump);
                }
                Expr::ScalarSubquery(subquery) => subquery,
                Expr::Exists(exists) => &exists.subquery,
                Expr::InSubquery(within) => &within.subquery,
                Expr::SetComparison(comparison) => &comparison.subquery,
                _ => return Ok(TreeNodeRecursion::Continue),
            };
            origin.extend(merged(&self.node(&subquery.subquery)?));
            Ok(TreeNodeRecursion::Continue)
        })?;
        Ok(origin)
    }
}
