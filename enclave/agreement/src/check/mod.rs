//! The checker of a collaboration's plans. It shares nothing with what wrote them, and every member's engine and worker
//! runs it.

mod places;
mod rehearsal;
mod rules;
mod whose;

use std::fmt;

use hadal_circuit::Malformed;
use hadal_oblivious_site::{Action, Bounds, Failed, Form, Join, Program, Size};
use hadal_plan::{TableFacts, Traffic};
pub use places::{Mode, Place};
pub use rehearsal::{AtMember, Crossing};

use crate::{Method, Query, QueryPlan, Reliance, Rule, Table, Terms};

/// An answer travels in one frame.
const MAX_ANSWER_BYTES: u64 = 48 << 20;
/// Between two members, as OCQ measured it.
const USUAL_BYTES_A_SECOND: f64 = 10e6;

/// A plan that keeps to its agreement, with all that follows from it.
pub struct Checked {
    pub program: Program,
    /// Of all members' rows, in the program's order of tables.
    pub facts: Vec<TableFacts>,
    pub bounds: Vec<Bounds>,
    /// These three are for each step, and empty on shares.
    pub places: Vec<Place>,
    pub modes: Vec<Mode>,
    /// It depends on public tables alone.
    is_public: Vec<bool>,
    /// All the rows that go from one member to another, in order.
    pub crossings: Vec<Crossing>,
    pub answer: Form,
    /// Among the parties, on shares.
    pub traffic: Option<Traffic>,
    /// Of computing, at whichever member has most to do.
    pub seconds: f64,
    /// The bytes of the widest step.
    pub widest: usize,
    reliance: Reliance,
}

#[derive(Clone, Debug)]
pub enum Unsound {
    /// It gives more than its output rule allows. Says how, as the end of a sentence.
    Rule(&'static str),
    Unbudgeted,
    TooLarge,
    Malformed,
}

impl fmt::Display for Unsound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rule(reason) => reason,
            Self::Unbudgeted => "a member has given no budget for a table that it reads. Add one to each contribution",
            Self::TooLarge => "its padded answer would be more than 48 MiB. Give it a LIMIT or a bound",
            Self::Malformed => "it is malformed, or runs a step where the rows are not",
        })
    }
}

impl From<Malformed> for Unsound {
    fn from(_: Malformed) -> Self {
        Self::Malformed
    }
}

impl From<Failed> for Unsound {
    fn from(failed: Failed) -> Self {
        if matches!(failed, Failed::TooLarge) { Self::TooLarge } else { Self::Malformed }
    }
}

impl Checked {
    pub fn of(terms: &Terms, query: &Query, plan: &QueryPlan) -> Result<Self, Unsound> {
        let program = Program::decode(&plan.program.encode())?;
        // Such a size would be shown to the hosts, and no budget here pays for it.
        let shows_a_size =
            |action: &Action| matches!(action, Action::Trim(_) | Action::Join(Join { size: Size::Private(_), .. }));
        let is_plain = program.is_joint && !program.isolated_cache && plan.slots.len() == query.parameters.len();
        if !is_plain
            || plan.columns.len() > program.outputs.len()
            || program.steps.iter().any(|step| shows_a_size(&step.action))
        {
            return Err(Unsound::Malformed);
        }
        let reliance = if query.rule.cost().is_some() { Reliance::None } else { Reliance::All };
        let checked = Self::rehearsed(terms, program, reliance, &query.rule)?;
        if checked.answer.bytes() > MAX_ANSWER_BYTES { Err(Unsound::TooLarge) } else { Ok(checked) }
    }

    /// For choosing among ways to run part of a query: its time on enclaves, with that of its largest crossings.
    pub fn predicted_seconds(terms: &Terms, program: Program, reliance: Reliance) -> Option<f64> {
        let Self { seconds, crossings, .. } = Self::rehearsed(terms, program, reliance, &Rule::Rows).ok()?;
        let largest = crossings
            .chunk_by(|one, other| one.step == other.step)
            .filter_map(|all| all.iter().map(|own| own.form.bytes()).max());
        Some(seconds + largest.sum::<u64>() as f64 / USUAL_BYTES_A_SECOND)
    }

    fn rehearsed(terms: &Terms, program: Program, reliance: Reliance, rule: &Rule) -> Result<Self, Unsound> {
        let tables: Vec<&Table> =
            program.tables.iter().map(|own| terms.table(&own.name)).collect::<Option<_>>().ok_or(Malformed)?;
        let facts = Vec::from_iter(tables.iter().map(|table| terms.facts(table, None, reliance)));
        let bounds = Bounds::of_all(&program, &program.facts(&facts).ok_or(Malformed)?)?;
        let is_public =
            places::publicness(&program, &Vec::from_iter(tables.iter().map(|table| terms.is_public(table))));
        rules::check(&program, &tables, &is_public, terms, rule)?;
        let places = match terms.on {
            Method::Enclaves => {
                places::check(&program, &Vec::from_iter(tables.iter().map(|table| terms.holders(table))))?
            }
            Method::Shares | Method::Graph => Vec::new(),
        };
        let (modes, answer) = (places::modes(&program, &places, &is_public), Form { rows: 0, shapes: Vec::new() });
        let (crossings, traffic, seconds, widest) = Default::default();
        let mut checked = Self {
            program,
            facts,
            bounds,
            places,
            modes,
            is_public,
            crossings,
            answer,
            traffic,
            seconds,
            widest,
            reliance,
        };
        checked.rehearse(terms).map(|()| checked)
    }
}
