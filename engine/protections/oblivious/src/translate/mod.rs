//! A logical plan to a program. Throughout, `None` means that the site cannot do it: the planner then keeps that node
//! for the local finish, and tries again below it.
//!
//! Nothing here may depend on the data but through padded sizes and private statistics, since the host sees the result.

mod aggregate;
mod cast;
mod draft;
mod estimates;
mod expected;
mod functions;
mod guard;
mod join;
mod joint;
mod padding;
mod region;
mod relation;
mod rules;
mod scalar;
mod time;
mod window;

use std::sync::Arc;

use datafusion::arrow::datatypes::{Field, Schema};
use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlan;
use hadal_oblivious_site::{Action, Program, Tables, answer_form, describe, estimate};
use hadal_plan::{Input, Leakage, Padding, Place, Stage};
use hadal_planner::{Setting, StageRows};

pub(crate) use self::cast::literal;
use self::draft::Draft;
pub use self::guard::{Estimate, Guard, Privacy};
pub use self::joint::{Joint, Obstacle, Written};
use crate::opener::Unpadding;

/// A step may have this many rows, or `GROWTH` times as many as are read. Past that, fetching its inputs is cheaper.
const ALWAYS_AFFORDABLE: u64 = 1 << 22;
const GROWTH: u64 = 16;

/// The seconds that a program would take on a protection's machine.
pub type Cost<'a> = &'a dyn Fn(&Program, &Tables) -> Option<f64>;

pub fn translate(
    plan: &LogicalPlan,
    setting: &Setting,
    leakage: &dyn Leakage,
    cost: Cost,
) -> Result<Option<LogicalPlan>> {
    // These serve only a node above, which the site cannot do. Wider types give others, and the program must stay the same.
    if plan.schema().fields().iter().any(|field| field.name().starts_with("__common_expr")) {
        return Ok(None);
    }
    let tables = setting.tables;
    let is_together = tables.iter().all(|table| table.site == tables[0].site);
    let Some(program) = is_together.then(|| program(plan, setting, cost)).flatten() else { return Ok(None) };
    let described = describe(&program, tables);
    let stage = Stage {
        place: Place::Site { name: tables[0].site.clone(), protection: leakage.protection() },
        inputs: tables.iter().map(|table| Input::Table { id: table.id, manifest: table.manifest }).collect(),
        operators: described.operators,
        body: program.encode(),
    };
    let fields = plan.schema().fields().iter().enumerate();
    let schema = Arc::new(Schema::new(Vec::from_iter(
        fields.map(|(at, own)| Field::new(format!("c{at}"), own.data_type().clone(), true)),
    )));
    let opener = Arc::new(Unpadding(Arc::clone(&schema)));
    // Each party sends a share.
    let bytes = answer_form(&program, tables).ok().map(|form| form.bytes().saturating_mul(leakage.parties() as u64));
    StageRows { opener: Some(opener), bytes, ..StageRows::new(stage, schema, described.outputs) }
        .scan_for(plan)
        .map(Some)
}

fn program(plan: &LogicalPlan, setting: &Setting, cost: Cost) -> Option<Program> {
    let mut draft = Draft::new(setting.tables, setting.padding, cost);
    let mut answer = draft.relation(plan)?;
    let last = draft.close(&mut answer)?;
    // Decoding refuses an expression that is nested too deeply.
    let program = Program::decode(&draft.with_best_padding(last, &answer.columns).encode()).ok()?;
    (excess(&program, setting.tables, setting.padding)? == 0).then_some(program)
}

/// By how many rows its largest step is past what is worth running at the site.
pub fn excess(program: &Program, tables: &Tables, padding: Padding) -> Option<u64> {
    let largest = estimate(program, tables).ok()?.1.iter().map(|size| size.rows).max()?;
    Some(largest.saturating_sub(affordable(program, tables, padding.join_rows)))
}

fn affordable(program: &Program, tables: &Tables, join_rows: Option<u64>) -> u64 {
    let scanned = program
        .steps
        .iter()
        .filter_map(|step| if let Action::Scan { table, .. } = step.action { Some(tables[table]) } else { None });
    let read: u64 = scanned.flat_map(|table| &table.stored.shapes).map(|shape| shape.rows).sum();
    ALWAYS_AFFORDABLE.max(GROWTH * read).max(join_rows.map_or(0, |rows| rows.saturating_mul(2)))
}
