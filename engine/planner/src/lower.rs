//! Splits a logical plan into the largest parts that one site can run, and a local finish over their results.

use std::borrow::Cow;
use std::sync::Arc;

use datafusion::arrow::datatypes::{Field, Schema};
use datafusion::common::not_impl_err;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::logical_expr::LogicalPlan;
use hadal_plan::{Columns, Input, Operator, Padding, Place, Plan, Stage};
use hadal_runtime::{Described, StoredTable, describe};

use crate::{Delegation, Planner, Setting, StageRows, Width, sieved_body};

pub(crate) struct Lowered {
    pub(crate) plan: Plan,
    pub(crate) local_finish: Option<LogicalPlan>,
    pub(crate) fetch_bytes: Option<u64>,
}

pub(crate) fn lower(
    plan: &LogicalPlan,
    planner: &Planner,
    context: &TaskContext,
    width: Width,
    padding: Padding,
    parameters: Vec<String>,
) -> Result<Lowered> {
    let lowering = Lowering { planner, context, width, padding };
    let finish = match lowering.place(plan)? {
        Placed::Whole(stage, _) => {
            return Ok(Lowered {
                plan: Plan { parameters, stages: vec![stage] },
                local_finish: None,
                fetch_bytes: None,
            });
        }
        Placed::Translated(finish) => finish,
        Placed::Apart => lowering.split(plan.clone())?,
    };
    let mut listing = Listing { stages: Vec::new(), bytes: Some(0) };
    listing.local(&finish)?;
    Ok(Lowered {
        plan: Plan { parameters, stages: listing.stages },
        local_finish: Some(finish),
        fetch_bytes: listing.bytes,
    })
}

enum Placed {
    /// One site runs all of it.
    Whole(Stage, Vec<Columns>),
    /// Its protection has made stages and a local plan of it.
    Translated(LogicalPlan),
    Apart,
}

struct Lowering<'a> {
    planner: &'a Planner<'a>,
    context: &'a TaskContext,
    width: Width,
    padding: Padding,
}

impl Lowering<'_> {
    fn place(&self, plan: &LogicalPlan) -> Result<Placed> {
        let described = describe(plan, &|_| None)?;
        let scans = |name: &str| {
            described.operators.iter().any(|operator| matches!(operator, Operator::Scan { table, .. } if table == name))
        };
        let tables: Vec<_> = self.planner.tables.iter().filter(|table| scans(&table.name)).collect();
        let Some(first) = tables.first() else { return Ok(Placed::Apart) };
        let protector =
            self.planner.protectors.iter().find(|protector| protector.leakage().protection() == first.protection);
        let Some(protector) = protector.filter(|_| tables.iter().all(|table| table.protection == first.protection))
        else {
            return Ok(Placed::Apart);
        };
        let setting =
            Setting { tables: &tables, width: self.width, profile: self.planner.profile, padding: self.padding };
        if let Some(local) = protector.translate(plan, &setting)? {
            return Ok(Placed::Translated(local));
        }
        let is_together = tables.iter().all(|table| table.site == first.site) && !described.reads_elsewhere;
        if !is_together {
            return Ok(Placed::Apart);
        }
        let rows = |name: &str| Some(tables.iter().find(|table| table.name == name)?.rows);
        let Some((sieved, body)) = sieved_body(plan, &rows, |plan| protector.lower(plan, self.context))? else {
            return Ok(Placed::Apart);
        };
        let operators = match sieved {
            Cow::Owned(sieved) => describe(&sieved, &|_| None)?.operators,
            Cow::Borrowed(_) => described.operators,
        };
        let place = Place::Site { name: first.site.clone(), protection: first.protection };
        let inputs = tables.iter().map(|table| Input::Table { id: table.id, manifest: table.manifest }).collect();
        Ok(Placed::Whole(Stage { place, inputs, operators, body }, described.outputs))
    }

    /// Keeps `plan`'s own node for the local finish, and lowers what is below it.
    fn split(&self, plan: LogicalPlan) -> Result<LogicalPlan> {
        if let LogicalPlan::TableScan(scan) = &plan
            && let Some(table) = StoredTable::read_by(scan)
        {
            return not_impl_err!("table {} has a protection that this version cannot read", table.name);
        }
        let mut below = |part: LogicalPlan| {
            // A subquery's own node must stay around whatever replaces its plan.
            let lowered =
                match if matches!(part, LogicalPlan::Subquery(_)) { Placed::Apart } else { self.place(&part)? } {
                    Placed::Whole(stage, outputs) => read_back(&part, stage, outputs)?,
                    Placed::Translated(local) => local,
                    Placed::Apart => self.split(part)?,
                };
            Ok(Transformed::new(lowered, true, TreeNodeRecursion::Continue))
        };
        Ok(plan.map_subqueries(&mut below)?.data.map_children(&mut below)?.data)
    }
}

fn read_back(part: &LogicalPlan, stage: Stage, outputs: Vec<Columns>) -> Result<LogicalPlan> {
    let fields = part.schema().fields().iter().enumerate();
    let fields: Vec<_> = fields
        .map(|(at, field)| Field::new(format!("c{at}"), field.data_type().clone(), field.is_nullable()))
        .collect();
    StageRows::new(stage, Arc::new(Schema::new(fields)), outputs).scan_for(part)
}

/// Puts stages in an order in which each follows those that it reads.
struct Listing {
    stages: Vec<Stage>,
    bytes: Option<u64>,
}

impl Listing {
    /// Returns the stage's number, and every column that its rows depend on.
    fn local(&mut self, plan: &LogicalPlan) -> Result<(usize, Columns)> {
        let mut inputs = Vec::new();
        StageRows::each_in(plan, &mut |rows| self.site(rows).map(|number| inputs.push(Input::Stage(number))))?;
        let Described { operators, outputs, .. } =
            describe(plan, &|table| table.downcast_ref::<StageRows>().map(|rows| rows.outputs.clone()))?;
        let used = operators.iter().flat_map(Operator::uses).map(|(_, columns)| columns);
        let columns = used.chain(&outputs).flatten().cloned().collect();
        self.stages.push(Stage { place: Place::Local, inputs, operators, body: Vec::new() });
        Ok((self.stages.len() - 1, columns))
    }

    fn site(&mut self, rows: &StageRows) -> Result<usize> {
        if let Some(number) = rows.stage.get() {
            return Ok(*number);
        }
        let mut stage = rows.work.clone();
        for (at, supply) in rows.supplies.iter().enumerate() {
            let (number, of) = self.local(&supply.plan)?;
            let operator = Operator::Reencrypt { of, how: supply.how.clone() };
            if let Some(Delegation { enclave, rows, body, .. }) = supply.delegation.clone() {
                let (place, inputs) = (Place::Reencryptor { name: enclave, rows }, self.stages[number].inputs.clone());
                self.stages[number] = Stage { place, inputs, operators: vec![operator.clone()], body };
            }
            stage.inputs.push(Input::Supplied(number));
            stage.operators.insert(at, operator);
        }
        self.bytes = self.bytes.zip(rows.bytes).map(|(before, own)| before.saturating_add(own));
        self.stages.push(stage);
        Ok(*rows.stage.get_or_init(|| self.stages.len() - 1))
    }
}
