//! Splits a logical plan into the largest parts that one site can run, and a local finish over their results.

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::common::{Column, internal_datafusion_err, not_impl_err};
use datafusion::datasource::provider_as_source;
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder, Projection, TableType};
use datafusion::physical_plan::ExecutionPlan;
use hadal_plan::{Columns, Input, Operator, Place, Plan, Stage, TableFacts};
use hadal_runtime::{StoredTable, describe};

use crate::Planner;

pub(crate) struct Lowered {
    pub(crate) plan: Plan,
    pub(crate) local_finish: Option<LogicalPlan>,
    pub(crate) outputs: Vec<Columns>,
}

/// A site stage's result, as the local finish reads it.
#[derive(Debug)]
pub struct StageRows {
    pub stage: usize,
    schema: SchemaRef,
    outputs: Vec<Columns>,
    /// Set by the client, which does the fetching.
    pub source: OnceLock<Arc<dyn TableProvider>>,
}

pub(crate) fn lower(
    plan: &LogicalPlan,
    planner: &Planner,
    context: &TaskContext,
    parameters: Vec<String>,
) -> Result<Lowered> {
    let mut lowering = Lowering { planner, context, stages: Vec::new() };
    if let Some((stage, outputs)) = lowering.stage(plan)? {
        return Ok(Lowered { plan: Plan { parameters, stages: vec![stage] }, local_finish: None, outputs });
    }
    let finish = lowering.split(plan.clone())?;
    let described = describe(&finish, &|table| table.downcast_ref::<StageRows>().map(|rows| rows.outputs.clone()))?;
    let mut stages = lowering.stages;
    let inputs = (0..stages.len()).map(Input::Stage).collect();
    stages.push(Stage { place: Place::Local, inputs, operators: described.operators, body: Vec::new() });
    Ok(Lowered { plan: Plan { parameters, stages }, local_finish: Some(finish), outputs: described.outputs })
}

struct Lowering<'a> {
    planner: &'a Planner<'a>,
    context: &'a TaskContext,
    stages: Vec<Stage>,
}

impl Lowering<'_> {
    /// All of `plan` as one stage, if its tables share a site and a protection that can run it.
    fn stage(&self, plan: &LogicalPlan) -> Result<Option<(Stage, Vec<Columns>)>> {
        let described = describe(plan, &|_| None)?;
        let is_read = |table: &&TableFacts| {
            described
                .operators
                .iter()
                .any(|operator| matches!(operator, Operator::Scan { table: name, .. } if *name == table.name))
        };
        let tables: Vec<_> = self.planner.tables.iter().filter(is_read).collect();
        let Some(first) = tables.first() else { return Ok(None) };
        let together = tables.iter().all(|table| table.site == first.site && table.protection == first.protection);
        let protector =
            self.planner.protectors.iter().find(|protector| protector.leakage().protection() == first.protection);
        let body = protector
            .filter(|_| together && !described.reads_elsewhere)
            .and_then(|protector| protector.lower(plan, self.context));
        Ok(body.map(|body| {
            let place = Place::Site { name: first.site.clone(), protection: first.protection };
            let inputs = tables.iter().map(|table| Input::Table { id: table.id, manifest: table.manifest }).collect();
            (Stage { place, inputs, operators: described.operators, body }, described.outputs)
        }))
    }

    /// Keeps `plan`'s own node for the local finish, and lowers what is below it.
    fn split(&mut self, plan: LogicalPlan) -> Result<LogicalPlan> {
        if let LogicalPlan::TableScan(scan) = &plan
            && let Some(table) = StoredTable::read_by(scan)
        {
            return not_impl_err!("table {} has a protection that this version cannot read", table.name);
        }
        let mut below = |part: LogicalPlan| {
            // A subquery's own node must stay around whatever replaces its plan.
            let stage = if matches!(part, LogicalPlan::Subquery(_)) { None } else { self.stage(&part)? };
            let lowered = match stage {
                Some((stage, outputs)) => self.read_back(&part, stage, outputs),
                None => self.split(part),
            };
            Ok(Transformed::new(lowered?, true, TreeNodeRecursion::Continue))
        };
        Ok(plan.map_subqueries(&mut below)?.data.map_children(&mut below)?.data)
    }

    /// A scan of the stage's result, under the names that `part` gave its columns.
    fn read_back(&mut self, part: &LogicalPlan, stage: Stage, outputs: Vec<Columns>) -> Result<LogicalPlan> {
        let (number, name) = (self.stages.len(), format!("hadal_stage_{}", self.stages.len()));
        self.stages.push(stage);
        let fields = part.schema().fields().iter().enumerate();
        let fields: Vec<_> = fields
            .map(|(at, field)| Field::new(format!("c{at}"), field.data_type().clone(), field.is_nullable()))
            .collect();
        let renamed = fields.iter().zip(part.schema().iter()).map(|(own, (qualifier, field))| {
            Expr::Column(Column::new(Some(name.as_str()), own.name())).alias_qualified(qualifier.cloned(), field.name())
        });
        let renamed = renamed.collect();
        let rows = StageRows { stage: number, schema: Arc::new(Schema::new(fields)), outputs, source: OnceLock::new() };
        let scan = LogicalPlanBuilder::scan(name, provider_as_source(Arc::new(rows)), None)?.build()?;
        Projection::try_new(renamed, Arc::new(scan)).map(LogicalPlan::Projection)
    }
}

#[async_trait]
impl TableProvider for StageRows {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::Temporary
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let source = self.source.get().ok_or_else(|| internal_datafusion_err!("stage {} has no source", self.stage))?;
        source.scan(state, projection, filters, limit).await
    }
}
