//! Runs a program on a machine. Each step is asked only for the columns that a later one reads.

use std::collections::BTreeSet;

use hadal_circuit::{Id, Malformed, Shape, Value, ZERO};
use hadal_machine::{Column, Halt, MAX_ROWS, Machine, Reason, Tally};
use hadal_plan::{PaddedSize, TableFacts};

use crate::operators::{Context, Rows, group, join, scan, sort, union, window};
use crate::{Action, AnswerBlock, Bounds, Plane, Program, Step, describe};

const ANSWER_BLOCK_BYTES: usize = 1 << 20;
/// Where at most one row in this many is real, as after a summary, the others are dropped before anything is computed.
const SPARSE: usize = 16;

/// The facts of each of a program's tables, in its order.
pub type Tables<'a> = [&'a TableFacts];

/// Gives a plane of a table's segment, as a column of the machine.
pub type Planes<'a> = &'a dyn Fn(usize, usize, &Plane) -> Column;

#[derive(Debug, thiserror::Error)]
pub enum Failed {
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error(transparent)]
    Halted(#[from] Halt),
    #[error("a step would have more than {MAX_ROWS} rows")]
    TooLarge,
}

/// A program's result, still in the machine. Dummy rows are all zeros.
pub struct Answer {
    pub shapes: Vec<Shape>,
    /// One row, with a bit for each `Flag`.
    pub flags: Column,
    /// Which rows are real, and then every field of every column.
    pub columns: Vec<Column>,
    /// Those that the run had.
    pub sizes: Vec<PaddedSize>,
}

struct Run<'a> {
    context: &'a Context<'a>,
    program: &'a Program,
    tables: &'a Tables<'a>,
    planes: Planes<'a>,
    bounds: Vec<Bounds>,
    labels: &'a [String],
}

impl Program {
    pub fn facts<'a>(&self, all: &'a [TableFacts]) -> Option<Vec<&'a TableFacts>> {
        let fits = |facts: &TableFacts, count| {
            facts.policy.columns.len() == count && facts.stored.shapes.iter().all(|shape| shape.widths.len() == count)
        };
        self.tables
            .iter()
            .map(|own| all.iter().find(|facts| facts.name == own.name && fits(facts, own.shapes.len())))
            .collect()
    }
}

/// What a run would take, and every size in it.
pub fn estimate(program: &Program, tables: &Tables) -> Result<(Tally, Vec<PaddedSize>), Failed> {
    let tally = Tally::default();
    let sizes = run(program, tables, &tally, &|_, _, plane| tally.constant(0, plane.rows), &mut |_| Ok(()))?;
    Ok((tally, sizes))
}

/// With its dummy rows.
pub fn answer_bytes(program: &Program, tables: &Tables) -> Result<u64, Failed> {
    let tally = Tally::default();
    let answer = compute(program, tables, &tally, &|_, _, plane| tally.constant(0, plane.rows))?;
    Ok((answer.columns[0].rows() as u64).saturating_mul(AnswerBlock::row_bytes(&answer.shapes) as u64))
}

/// Returns the sizes that the run had.
pub fn run(
    program: &Program,
    tables: &Tables,
    machine: &dyn Machine,
    planes: Planes,
    answer: &mut dyn FnMut(AnswerBlock) -> Result<(), Halt>,
) -> Result<Vec<PaddedSize>, Failed> {
    let Answer { shapes, flags, columns, sizes } = compute(program, tables, machine, planes)?;
    let (rows, flags) = (columns[0].rows(), machine.reveal(&flags, Reason::Answer)?);
    let step = (ANSWER_BLOCK_BYTES / AnswerBlock::row_bytes(&shapes)).max(1);
    for start in (0..rows).step_by(step) {
        let reveal = |column| machine.reveal(&machine.slice(column, start..rows.min(start + step)), Reason::Answer);
        let planes = columns.iter().map(reveal).collect::<Result<_, _>>()?;
        answer(AnswerBlock { shapes: shapes.clone(), flags: flags.first().copied().unwrap_or(0), planes })?;
    }
    Ok(sizes)
}

pub fn compute(program: &Program, tables: &Tables, machine: &dyn Machine, planes: Planes) -> Result<Answer, Failed> {
    let (context, labels) = (Context::new(machine), describe(program, tables).labels);
    let run =
        Run { context: &context, program, tables, planes, bounds: Bounds::of_all(program, tables)?, labels: &labels };
    let last = program.steps.len().checked_sub(1).ok_or(Malformed)?;
    let mut rows = run.rows(last, &program.outputs.iter().copied().collect())?;
    rows.label = "The answer";
    let rows = rows.shrunk(true);
    context.saw(rows.label, rows.frame.rows, false);

    let values = program.outputs.iter().map(|id| rows.value(*id)).collect::<Result<Vec<_>, _>>()?;
    let (c, shapes) = (&rows.frame, Vec::from_iter(values.iter().map(Value::shape)));
    let fields = values.iter().zip(&shapes).flat_map(|(value, shape)| value.fields(shape.may_be_null));
    let wires = [rows.valid].into_iter().chain(fields.map(|field| c.select(rows.valid, field.wire, ZERO)));
    let columns = c.emit(&Vec::from_iter(wires));
    Ok(Answer { shapes, flags: context.flags(), columns, sizes: context.sizes() })
}

impl<'a> Run<'a> {
    fn input(&self, step: &Step, at: usize, wanted: impl IntoIterator<Item = Id>) -> Result<Rows<'a>, Failed> {
        let input = step.inputs[at];
        self.rows(input, &wanted.into_iter().filter(|id| self.bounds[input].has(*id)).collect())
    }

    fn rows(&self, number: usize, wanted: &BTreeSet<Id>) -> Result<Rows<'a>, Failed> {
        let (step, bounds, label) = (&self.program.steps[number], &self.bounds[number], &self.labels[number][..]);
        let with = |more: &mut dyn Iterator<Item = Id>| Vec::from_iter(wanted.iter().copied().chain(more));
        let before = |at: usize| &self.bounds[step.inputs[at]];
        let mut rows = match &step.action {
            Action::Scan { table, columns } => {
                let columns: Vec<_> = columns.iter().copied().filter(|(id, _)| wanted.contains(id)).collect();
                let planes = |segment, plane: &Plane| (self.planes)(*table, segment, plane);
                scan(self.context, self.tables[*table], &self.program.tables[*table].shapes, &columns, &planes)?
            }
            Action::Filter(condition) => {
                let rows = self.input(step, 0, with(&mut condition.columns().into_iter()))?;
                rows.filtered(condition, !self.program.splits_predicates)?
            }
            Action::Compute(values) => {
                let mut needed = wanted.clone();
                for (id, expr) in values.iter().rev() {
                    needed.extend(if needed.contains(id) { expr.columns() } else { BTreeSet::new() });
                }
                let rows = self.input(step, 0, needed.clone())?;
                let mut rows = if rows.most <= rows.frame.rows / SPARSE { rows.shrunk(true) } else { rows };
                rows.compute(values.iter().filter(|(id, _)| needed.contains(id)))?;
                rows
            }
            Action::Join(own) => {
                let needed = with(&mut own.columns().into_iter());
                let sides = [self.input(step, 0, needed.clone())?, self.input(step, 1, needed)?];
                join(sides, own, Bounds::method(own, before(0), before(1)), wanted, label)?
            }
            Action::Group { by, measures } => {
                let measures: Vec<_> = measures.iter().copied().filter(|(id, _)| wanted.contains(id)).collect();
                let needed = by.iter().copied().chain(measures.iter().filter_map(|(_, measure)| measure.column()));
                let is_fused = !(self.program.splits_distinct && measures.is_empty());
                group(
                    self.input(step, 0, needed)?.before_distinct(is_fused),
                    by,
                    &measures,
                    before(0).repeats(by, true),
                    bounds.rows,
                )?
            }
            Action::Window { by, order, calls } => {
                let keys = by.iter().copied().chain(order.iter().map(|key| key.column));
                let needed = with(&mut keys.chain(calls.iter().flat_map(|(_, call)| call.columns())));
                window(self.input(step, 0, needed)?, by, order, calls)?
            }
            Action::Sort { by, keep } => {
                sort(self.input(step, 0, with(&mut by.iter().map(|key| key.column)))?, by, *keep)?
            }
            Action::Limit { skip, keep } => self.input(step, 0, wanted.clone())?.limited(*skip, *keep),
            Action::Union(columns) => {
                let columns: Vec<_> = columns.iter().filter(|(id, _)| wanted.contains(id)).collect();
                let part = |at: usize| {
                    let mut rows = self.input(step, at, columns.iter().map(|(_, parts)| parts[at]))?;
                    let renamed = columns.iter().map(|(id, parts)| Ok((*id, rows.value(parts[at])?)));
                    rows.values = renamed.collect::<Result<_, Malformed>>()?;
                    Ok(rows)
                };
                union((0..step.inputs.len()).map(part).collect::<Result<_, Failed>>()?)?
            }
            Action::Trim(private) => self.input(step, 0, wanted.clone())?.trimmed(private)?,
        };
        if rows.frame.rows >= MAX_ROWS {
            return Err(Failed::TooLarge);
        }
        match step.action {
            Action::Scan { .. } => self.context.saw(&format!("{label}, as stored"), rows.frame.rows, false),
            Action::Join(_) | Action::Union(_) => self.context.saw(label, rows.frame.rows, false),
            _ => {}
        }
        rows.keep_only(wanted);
        (rows.most, rows.label) = (rows.most.min(bounds.rows.try_into().unwrap_or(usize::MAX)), label);
        Ok(rows)
    }
}
