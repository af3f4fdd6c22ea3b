//! A query of a collaboration. It is planned once, with slots for its parameters, and for an output rule it is cut in
//! two at its last summary.

use std::collections::BTreeSet;
use std::sync::Arc;

use datafusion::arrow::datatypes::{DataType, Field, Schema};
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::common::{JoinType, plan_datafusion_err};
use datafusion::datasource::provider_as_source;
use datafusion::error::Result;
use datafusion::execution::SessionState;
use datafusion::logical_expr::{
    self as logical, Aggregate, Distinct, Expr, LogicalPlan, LogicalPlanBuilder, Volatility,
};
use datafusion::optimizer::Optimizer;
use datafusion::sql::parser::Statement;
use datafusion::sql::sqlparser::ast::{self, Query};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::parser::Parser;
use hadal_plan::{ColumnRef, ColumnType, Sensitivity};
use hadal_runtime::StoredTable;

use crate::parse::parameters_of;
use crate::planner::{Parsed, refuse_unplannable_subqueries};
use crate::result_column::result_columns;
use crate::scans::{scanned_tables, under_names};
use crate::{Approach, Planner, ResultColumn, SqlError, parameters, rules};

/// What the upper part of a query that has been cut calls its summary.
pub const SUMMARY: &str = "hadal summary";
/// These would leave something other than one summary on top.
const RESHAPING: [&str; 4] = [
    "single_distinct_aggregation_to_group_by",
    "common_sub_expression_eliminate",
    "eliminate_group_by_constant",
    "eliminate_duplicated_expr",
];

pub struct Agreed {
    pub columns: Vec<ResultColumn>,
    pub types: Vec<DataType>,
    /// The names of the tables that it reads.
    pub tables: BTreeSet<String>,
    analyzed: LogicalPlan,
    state: SessionState,
}

pub struct Cut {
    /// Reads the table [`SUMMARY`].
    pub upper: LogicalPlan,
    pub summary: Aggregate,
    /// The summary has one more key than the upper part reads, which is the person.
    pub has_person: bool,
}

/// Why a query cannot be cut.
pub enum Uncut {
    NoSummary,
    /// Its summary's rows come from a table about people, and no longer say whose they are.
    NoPerson,
    ByPerson,
    Sql(SqlError),
}

/// The position of a table's person column, by the table's name.
type People<'a> = &'a dyn Fn(&str) -> Option<usize>;

fn sql_type(column_type: ColumnType) -> Option<ast::DataType> {
    let spelled = match column_type {
        ColumnType::Integer => "BIGINT".to_owned(),
        ColumnType::Float => "DOUBLE".to_owned(),
        ColumnType::Timestamp { zoned: false, nanos: false } => "TIMESTAMP(6)".to_owned(),
        ColumnType::Boolean | ColumnType::Decimal { .. } | ColumnType::Text | ColumnType::Date => {
            column_type.to_string()
        }
        _ => return None,
    };
    Parser::new(&GenericDialect).try_with_sql(&spelled).ok()?.parse_data_type().ok()
}

async fn prepared(state: &SessionState, query: Query, data_types: Vec<ast::DataType>) -> Result<LogicalPlan> {
    let statement = Box::new(ast::Statement::Query(Box::new(query)));
    let prepare = ast::Statement::Prepare { name: "agreed".into(), data_types, statement };
    match state.statement_to_plan(Statement::Statement(Box::new(prepare))).await? {
        LogicalPlan::Statement(logical::Statement::Prepare(prepare)) => Ok(Arc::unwrap_or_clone(prepare.input)),
        _ => Err(plan_datafusion_err!("it is not a query")),
    }
}

/// Any function whose value would be fixed when it is planned.
fn unsteady_function(plan: &LogicalPlan) -> Result<Option<String>> {
    let mut unsteady = None;
    plan.apply_with_subqueries(|node| {
        node.apply_expressions(|expr| {
            expr.apply(|part| {
                if let Expr::ScalarFunction(call) = part
                    && call.func.signature().volatility != Volatility::Immutable
                {
                    unsteady = Some(call.name().to_owned());
                }
                Ok(TreeNodeRecursion::Continue)
            })
        })
    })?;
    Ok(unsteady)
}

impl Planner<'_> {
    /// The plan has `$1` for the first of the parameters, and so on.
    pub async fn agreed(&self, sql: &str, declared: &[(String, ColumnType)]) -> Result<Agreed, SqlError> {
        let Parsed { tokens, written, query, tables, names, state } = self.parsed(sql, Approach::default())?;
        let (used, mut types) = (parameters_of(&query), Vec::new());
        for (name, column_type) in declared {
            if !used.contains(name) {
                return Err(SqlError::invalid(format!("it does not use its parameter ${name}. Take that out")));
            }
            let advice = "Use boolean, integer, decimal(P,S), float, text, date or timestamp";
            let unfit =
                || SqlError::invalid(format!("the parameter ${name} cannot be of the type {column_type}. {advice}"));
            types.push(sql_type(*column_type).ok_or_else(unfit)?);
        }
        let mut query = parameters::in_order(query, &Vec::from_iter(declared.iter().map(|(name, _)| name.clone())))?;
        rules::rewrite_syntax(&mut query, Approach::default(), &state)?;
        let plan = prepared(&state, query, types).await.map_err(|error| SqlError::among(error, &tokens))?;
        let read = scanned_tables(&plan);
        if let Some(function) = unsteady_function(&plan)? {
            return Err(SqlError::invalid(format!(
                "{function}() differs from run to run, and a plan cannot. Use a parameter"
            )));
        }
        let analyzed = state.analyzer().execute_and_check(plan, state.config_options(), |_, _| ())?;
        let sensitivity = |column: &ColumnRef| {
            let table = tables.iter().find(|table| table.name == column.table);
            table
                .and_then(|table| table.policy.columns.get(column.position))
                .map_or(Sensitivity::High, |own| own.sensitivity)
        };
        let schema = analyzed.schema().as_arrow();
        let columns = result_columns(&analyzed, names.headings(&written, schema), &sensitivity)?;
        let types = schema.fields().iter().map(|field| field.data_type().clone()).collect();
        Ok(Agreed { columns, types, tables: read, analyzed, state })
    }
}

fn last_summary(plan: &LogicalPlan) -> Option<&Aggregate> {
    use LogicalPlan::{Filter, Limit, Projection, Sort, SubqueryAlias, Window};
    match plan {
        LogicalPlan::Aggregate(summary) => Some(summary),
        Projection(_) | Filter(_) | Sort(_) | Limit(_) | SubqueryAlias(_) | Window(_) => last_summary(plan.inputs()[0]),
        _ => None,
    }
}

fn position(expr: &Expr, input: &LogicalPlan) -> Option<usize> {
    input.schema().maybe_index_of_column(expr.clone().unalias().try_as_col()?)
}

/// The positions of the columns that are a person column as it is stored.
fn persons(plan: &LogicalPlan, people: People) -> Vec<usize> {
    let kept = |exprs: &[Expr], input: &LogicalPlan| {
        let own = persons(input, people);
        Vec::from_iter((0..exprs.len()).filter(|at| position(&exprs[*at], input).is_some_and(|at| own.contains(&at))))
    };
    use LogicalPlan::{Filter, Limit, Sort, Subquery, SubqueryAlias, Window};
    match plan {
        LogicalPlan::TableScan(scan) => {
            Vec::from_iter(StoredTable::read_by(scan).and_then(|table| people(&table.name)))
        }
        LogicalPlan::Projection(projection) => kept(&projection.expr, &projection.input),
        LogicalPlan::Aggregate(summary) => kept(&summary.group_expr, &summary.input),
        LogicalPlan::Join(join) => {
            let (left, right) = (persons(&join.left, people), persons(&join.right, people));
            let after = right.iter().map(|at| at + join.left.schema().fields().len());
            match join.join_type {
                JoinType::Inner | JoinType::Left => left.into_iter().chain(after).collect(),
                JoinType::Right => after.chain(left).collect(),
                JoinType::LeftSemi | JoinType::LeftAnti | JoinType::LeftMark => left,
                JoinType::RightSemi | JoinType::RightAnti | JoinType::RightMark => right,
                JoinType::Full => Vec::new(),
            }
        }
        LogicalPlan::Union(union) => {
            let parts = union.inputs.iter().map(|input| persons(input, people));
            parts.reduce(|all, own| all.into_iter().filter(|at| own.contains(at)).collect()).unwrap_or_default()
        }
        Filter(_)
        | Limit(_)
        | Sort(_)
        | Subquery(_)
        | SubqueryAlias(_)
        | Window(_)
        | LogicalPlan::Distinct(Distinct::All(_)) => persons(plan.inputs()[0], people),
        _ => Vec::new(),
    }
}

/// A scan of [`SUMMARY`], under the summary's own names.
fn stand_in(summary: &Aggregate) -> Result<LogicalPlan> {
    let fields = summary.schema.fields().iter().enumerate();
    let fields = Vec::from_iter(fields.map(|(at, own)| Field::new(format!("c{at}"), own.data_type().clone(), true)));
    let table = StoredTable { name: SUMMARY.to_owned(), schema: Arc::new(Schema::new(fields)), segments: None };
    let scan = LogicalPlanBuilder::scan("hadal_summary", provider_as_source(Arc::new(table)), None)?.build()?;
    under_names(scan, &summary.schema)
}

impl Agreed {
    fn optimized(&self, plan: LogicalPlan, without: &[&str]) -> Result<LogicalPlan, SqlError> {
        let rules = self.state.optimizers().iter().filter(|rule| !without.contains(&rule.name()));
        let plan = Optimizer::with_rules(rules.cloned().collect()).optimize(plan, &self.state, |_, _| ())?;
        refuse_unplannable_subqueries(&plan).map(|()| plan)
    }

    pub fn whole(&self) -> Result<LogicalPlan, SqlError> {
        self.optimized(self.analyzed.clone(), &[])
    }

    pub fn cut(&self, people: People) -> Result<Cut, Uncut> {
        let summary = last_summary(&self.analyzed).ok_or(Uncut::NoSummary)?;
        let (input, sql) = (&summary.input, |error: datafusion::error::DataFusionError| Uncut::Sql(error.into()));
        let persons = persons(input, people);
        let is_person = |expr: &Expr| position(expr, input).filter(|at| persons.contains(at));
        if summary.group_expr.iter().any(|key| is_person(key).is_some()) {
            return Err(Uncut::ByPerson);
        }
        let counted = summary.aggr_expr.iter().find_map(|total| match total.clone().unalias_nested().data {
            Expr::AggregateFunction(call) if call.params.distinct => is_person(call.params.args.first()?),
            _ => None,
        });
        let person =
            counted.or(persons.first().copied()).map(|at| Expr::Column(input.schema().columns().swap_remove(at)));
        if person.is_none() && scanned_tables(input).iter().any(|table| people(table).is_some()) {
            return Err(Uncut::NoPerson);
        }
        let (has_person, keys) = (person.is_some(), summary.group_expr.iter().cloned().chain(person).collect());
        let lower = Aggregate::try_new(Arc::clone(input), keys, summary.aggr_expr.clone()).map_err(sql)?;
        let (width, lower) = (lower.schema.fields().len(), self.optimized(LogicalPlan::Aggregate(lower), &RESHAPING));
        let lower = match lower.map_err(Uncut::Sql)? {
            LogicalPlan::Aggregate(lower) if lower.schema.fields().len() == width => lower,
            _ => return Err(Uncut::NoSummary),
        };
        let replace = |node: LogicalPlan| match node {
            LogicalPlan::Aggregate(_) => Ok(Transformed::new(stand_in(summary)?, true, TreeNodeRecursion::Stop)),
            other => Ok(Transformed::no(other)),
        };
        let upper = self.analyzed.clone().transform_down(replace).map_err(sql)?.data;
        Ok(Cut { upper: self.optimized(upper, &[]).map_err(Uncut::Sql)?, summary: lower, has_person })
    }
}
