use std::sync::Arc;

use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{TableReference, plan_datafusion_err};
use datafusion::execution::SessionState;
use datafusion::logical_expr::LogicalPlan;
use datafusion::optimizer::Analyzer;
use datafusion::prelude::{SQLOptions, SessionConfig, SessionContext};
use datafusion::sql::parser::Statement;
use datafusion::sql::sqlparser::ast::{self, Query};
use datafusion::sql::sqlparser::tokenizer::TokenWithSpan;
use hadal_plan::{CheckedPlan, ColumnType, Columns, Padding, Profile, TableFacts, check};
use hadal_runtime::{StoredTable, describe, session};

use crate::allowance::{check_padding, overspenders, share};
use crate::lower::{Lowered, lower};
use crate::names::{Names, mentioned};
use crate::parse::{parameters_of, parse, tokenize};
use crate::result_column::result_columns;
use crate::{Parameters, Protector, ResultColumn, SqlError, parameters, rules};

/// A query is planned narrow, with SQL's usual types and every overflow an error, and planned wide if one occurs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Width {
    #[default]
    Narrow,
    Wide,
}

/// How to plan. The default is the fastest way, and the others mend its failures.
#[derive(Clone, Copy, Debug, Default)]
pub struct Approach {
    pub width: Width,
    pub has_far_dates: bool,
    /// Prefer operators that can spill.
    pub frugal: bool,
    /// Its ε and δ are for all stages together.
    pub padding: Padding,
}

impl Approach {
    /// What is left to try after an overflow. Wide types come first and alone, since they leave a padded stage as it
    /// is, and such a stage cannot be run again.
    pub fn widened(self, sql: &str) -> Option<Self> {
        match self.width {
            Width::Narrow => Some(Self { width: Width::Wide, ..self }),
            Width::Wide if self.has_far_dates || !sql.to_lowercase().contains("date_trunc") => None,
            Width::Wide => Some(Self { has_far_dates: true, ..self }),
        }
    }
}

pub struct PlannedQuery {
    pub checked: CheckedPlan,
    /// Reads the site stages through [`StageRows`](crate::StageRows). `None` where one stage gives the whole answer.
    pub local_finish: Option<LogicalPlan>,
    pub columns: Vec<ResultColumn>,
    /// The result's columns, under their headings. Any may hold NULL.
    pub schema: SchemaRef,
    /// About how much comes back, where every stage's protection can tell.
    pub fetch_bytes: Option<u64>,
}

pub struct Planner<'a> {
    pub tables: &'a [TableFacts],
    pub protectors: &'a [&'static dyn Protector],
    pub profile: &'a Profile,
}

pub(crate) struct Parsed<'a> {
    pub(crate) tokens: Vec<TokenWithSpan>,
    pub(crate) written: Query,
    /// With its names folded.
    pub(crate) query: Query,
    pub(crate) tables: Vec<&'a TableFacts>,
    pub(crate) names: Names,
    pub(crate) state: SessionState,
}

/// A query, before any protection has had a say.
struct Optimized<'a> {
    plan: LogicalPlan,
    written: Query,
    tables: Vec<&'a TableFacts>,
    names: Names,
    state: SessionState,
    parameter_names: Vec<String>,
}

impl Planner<'_> {
    pub async fn optimized(&self, sql: &str, values: &Parameters) -> Result<LogicalPlan, SqlError> {
        Ok(self.optimize(sql, values, Approach::default()).await?.plan)
    }

    /// For each parameter, in order: the type that its place calls for, if that shows.
    pub async fn parameter_types(&self, sql: &str) -> Result<Vec<(String, Option<ColumnType>)>, SqlError> {
        let Parsed { query, state, .. } = self.parsed(sql, Approach::default())?;
        let names = parameters_of(&query);
        let plan = logical_plan(&state, parameters::in_order(query, &names)?).await;
        let types = plan.ok().and_then(|plan| plan.get_parameter_types().ok()).unwrap_or_default();
        let own = |number: usize| ColumnType::nearest(types.get(&format!("${number}"))?.as_ref()?);
        Ok(names.into_iter().zip((1..).map(own)).collect())
    }

    pub(crate) fn parsed(&self, sql: &str, approach: Approach) -> Result<Parsed<'_>, SqlError> {
        let mut tokens = tokenize(sql)?;
        let written = parse(tokens.clone())?;
        let tables = mentioned(&tokens, self.tables);
        let names = Names::new(&tokens, &tables);
        names.fold_tokens(&mut tokens);
        let (query, state) = (parse(tokens.clone())?, planning_state(&tables, &names, approach)?);
        Ok(Parsed { tokens, written, query, tables, names, state })
    }

    async fn optimize(&self, sql: &str, values: &Parameters, approach: Approach) -> Result<Optimized<'_>, SqlError> {
        let Parsed { tokens, written, mut query, tables, names, state } = self.parsed(sql, approach)?;
        let parameter_names = parameters_of(&query);
        if !parameter_names.is_empty() {
            // Where inference fails, each value's own form decides. A real fault shows below.
            let unbound = logical_plan(&state, parameters::numbered(query.clone())).await;
            let types = unbound.ok().and_then(|plan| plan.get_parameter_types().ok()).unwrap_or_default();
            parameters::bind(&mut query, values, &types)?;
        }
        rules::rewrite_syntax(&mut query, approach, &state)?;
        let plan = logical_plan(&state, query).await.map_err(|error| SqlError::among(error, &tokens))?;
        let plan = state.optimize(&plan)?;
        refuse_unplannable_subqueries(&plan)?;
        Ok(Optimized { plan, written, tables, names, state, parameter_names })
    }

    pub async fn plan(&self, sql: &str, values: &Parameters, approach: Approach) -> Result<PlannedQuery, SqlError> {
        check_padding(approach.padding)?;
        let Optimized { plan, written, tables, names, state, parameter_names } =
            self.optimize(sql, values, approach).await?;

        let leakages: Vec<_> = self.protectors.iter().map(|protector| protector.leakage()).collect();
        let mut shares = 1;
        let (checked, local_finish, fetch_bytes) = loop {
            let padding = share(approach.padding, shares);
            let Lowered { plan: stages, local_finish, fetch_bytes } =
                lower(&plan, self, &state.task_ctx(), approach.width, padding, parameter_names.clone())?;
            let checked = check(stages, tables.iter().copied().cloned().collect(), &leakages)?;
            match overspenders(&checked, approach.padding) {
                None => break (checked, local_finish, fetch_bytes),
                Some(stages) if stages > shares => shares = stages,
                Some(_) => {
                    let message =
                        "the plan would spend more than the ε and δ that it was given. Run it without private padding";
                    return Err(SqlError::invalid(message));
                }
            }
        };
        let schema = plan.schema().as_arrow();
        let columns = result_columns(&plan, names.headings(&written, schema), &|column| checked.sensitivity(column))?;
        let fields = columns
            .iter()
            .zip(schema.fields())
            .map(|(column, field)| Field::new(&column.name, field.data_type().clone(), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        Ok(PlannedQuery { checked, local_finish, columns, schema, fetch_bytes })
    }

    /// A query's columns under their headings, with their origins. It needs no parameter's value, and optimizes nothing.
    pub async fn describe(&self, sql: &str) -> Result<Vec<(Field, Columns)>, SqlError> {
        let Parsed { tokens, written, mut query, names, state, .. } = self.parsed(sql, Approach::default())?;
        parameters::blank(&mut query);
        rules::rewrite_syntax(&mut query, Approach::default(), &state)?;
        let plan = logical_plan(&state, query).await.map_err(|error| SqlError::among(error, &tokens))?;
        let plan = state.analyzer().execute_and_check(plan, state.config_options(), |_, _| ())?;
        let schema = plan.schema().as_arrow();
        let fields = names.headings(&written, schema).into_iter().zip(schema.fields());
        let fields = fields.map(|(name, field)| Field::new(name, field.data_type().clone(), true));
        Ok(fields.zip(describe(&plan, &|_| None)?.outputs).collect())
    }
}

pub(crate) async fn logical_plan(state: &SessionState, query: Query) -> datafusion::error::Result<LogicalPlan> {
    let plan = state.statement_to_plan(Statement::Statement(Box::new(ast::Statement::Query(Box::new(query))))).await?;
    let read_only = SQLOptions::new().with_allow_ddl(false).with_allow_dml(false).with_allow_statements(false);
    read_only.verify_plan(&plan).map_err(|_| plan_datafusion_err!("a query cannot change or make a table"))?;
    Ok(plan)
}

/// A correlated subquery that the optimizer could not make a join would fail only after the keys had gone.
pub(crate) fn refuse_unplannable_subqueries(plan: &LogicalPlan) -> Result<(), SqlError> {
    let mut is_left = false;
    plan.apply_with_subqueries(|node| {
        is_left |= matches!(node, LogicalPlan::Subquery(subquery) if !subquery.outer_ref_columns.is_empty());
        Ok(TreeNodeRecursion::Continue)
    })?;
    if is_left { Err(SqlError::invalid(rules::UNPLANNABLE)) } else { Ok(()) }
}

fn planning_state(tables: &[&TableFacts], names: &Names, approach: Approach) -> Result<SessionState, SqlError> {
    let mut config = SessionConfig::new();
    config.options_mut().sql_parser.parse_float_as_decimal = true;
    config.options_mut().sql_parser.collect_spans = true;
    let mut builder = session(config)
        .with_analyzer_rules(rules::analysis(Analyzer::new().rules, approach.frugal))
        .with_optimizer_rules(rules::optimization());
    builder.expr_planners().get_or_insert_default().insert(0, rules::operators(approach.width));
    let context = SessionContext::new_with_state(builder.build());
    for table in tables {
        let stored = StoredTable { name: table.name.clone(), schema: names.schema(table), segments: None };
        context.register_table(TableReference::bare(table.name.to_lowercase()), Arc::new(stored))?;
    }
    Ok(context.state())
}
