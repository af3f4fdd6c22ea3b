//! Runs a program on a machine. Each step is asked only for the columns that a later one reads.

use std::collections::BTreeSet;

use hadal_circuit::{Id, Malformed, Shape, Value, ZERO};
use hadal_machine::{Column, Halt, MAX_ROWS, Machine, Reason, Tally};
use hadal_plan::{PaddedSize, TableFacts};

use crate::operators::{Context, Rows, cap, group, join, release, scan, sort, union, window};
use crate::{Action, AnswerBlock, Bounds, Plane, Program, describe};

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
#[derive(Clone)]
pub struct Answer {
    pub shapes: Vec<Shape>,
    /// One row, with a bit for each `Flag`.
    pub flags: Column,
    /// Which rows are real, and then every field of every column.
    pub columns: Vec<Column>,
    /// Those that the run had.
    pub sizes: Vec<PaddedSize>,
}

/// How many rows a member sends, and their columns' shapes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    pub rows: usize,
    pub shapes: Vec<Shape>,
}

/// One member's part in a program that a federation runs.
pub struct Part<'a> {
    /// For each step: its bounds here, and whether this member's host may learn its rows.
    pub bounds: &'a [Bounds],
    pub open: &'a [bool],
    /// What each member has sent for a `Gather`.
    pub received: &'a dyn Fn(usize) -> Vec<Answer>,
    /// The `Gather` to work out this member's rows for, and the form that they must take. With none, it is the answer.
    pub sends: Option<(usize, Option<&'a Form>)>,
}

struct Run<'a> {
    context: &'a Context<'a>,
    program: &'a Program,
    tables: &'a Tables<'a>,
    planes: Planes<'a>,
    part: &'a Part<'a>,
    wanted: Vec<BTreeSet<Id>>,
    labels: &'a [String],
}

impl Program {
    pub fn facts<'a>(&self, all: &'a [TableFacts]) -> Option<Vec<&'a TableFacts>> {
        let fits = |facts: &TableFacts, count| {
            let is_sound = |own: &hadal_plan::SegmentShape| {
                own.rows > 0
                    && own.widths.len() == count
                    && own.widths.iter().all(|own| *own as usize <= hadal_circuit::Kind::MAX_WIDTH)
            };
            facts.policy.columns.len() == count && facts.stored.shapes.iter().all(is_sound)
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
    let answer = compute(program, tables, &tally, &|_, _, plane| tally.constant(0, plane.rows))?;
    // Not block by block, as a run does: a join order that will be rejected may have billions of rows.
    answer.columns.iter().try_for_each(|column| tally.reveal(column, Reason::Answer).map(drop))?;
    Ok((tally, answer.sizes))
}

/// With its dummy rows.
pub fn answer_form(program: &Program, tables: &Tables) -> Result<Form, Failed> {
    let tally = Tally::default();
    Ok(compute(program, tables, &tally, &|_, _, plane| tally.constant(0, plane.rows))?.form())
}

/// Returns the sizes that the run had.
pub fn run(
    program: &Program,
    tables: &Tables,
    machine: &dyn Machine,
    planes: Planes,
    answer: &mut dyn FnMut(AnswerBlock) -> Result<(), Halt>,
) -> Result<Vec<PaddedSize>, Failed> {
    let computed = compute(program, tables, machine, planes)?;
    computed.reveal(machine, answer)?;
    Ok(computed.sizes)
}

impl Answer {
    pub fn form(&self) -> Form {
        Form { rows: self.columns[0].rows(), shapes: self.shapes.clone() }
    }

    pub fn reveal(
        &self,
        machine: &dyn Machine,
        take: &mut dyn FnMut(AnswerBlock) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (Form { rows, shapes }, flags) = (self.form(), machine.reveal(&self.flags, Reason::Answer)?);
        let step = (ANSWER_BLOCK_BYTES / AnswerBlock::row_bytes(&shapes)).max(1);
        for start in (0..rows).step_by(step) {
            let reveal = |column| machine.reveal(&machine.slice(column, start..rows.min(start + step)), Reason::Answer);
            let planes = self.columns.iter().map(reveal).collect::<Result<_, _>>()?;
            take(AnswerBlock { shapes: shapes.clone(), flags: flags.first().copied().unwrap_or(0), planes })?;
        }
        Ok(())
    }
}

impl Form {
    pub fn bytes(&self) -> u64 {
        (self.rows as u64).saturating_mul(AnswerBlock::row_bytes(&self.shapes) as u64)
    }
}

pub fn compute(program: &Program, tables: &Tables, machine: &dyn Machine, planes: Planes) -> Result<Answer, Failed> {
    let part = Part { bounds: &Bounds::of_all(program, tables)?, open: &[], received: &|_| Vec::new(), sends: None };
    compute_part(program, tables, machine, planes, &part)
}

pub fn compute_part(
    program: &Program,
    tables: &Tables,
    machine: &dyn Machine,
    planes: Planes,
    part: &Part,
) -> Result<Answer, Failed> {
    let (context, labels) = (Context::new(machine, program.is_joint), describe(program, tables).labels);
    let run =
        Run { context: &context, program, tables, planes, part, wanted: program.wanted(part.bounds), labels: &labels };
    let (rows, outputs, form) = match part.sends {
        Some((gather, form)) => {
            let rows = run.rows(program.steps[gather].inputs[0])?.shrunk(true);
            let rows = form
                .filter(|form| form.rows != rows.frame.rows)
                .map_or_else(|| rows.clone(), |form| rows.compacted(form.rows));
            (rows, Vec::from_iter(run.wanted[gather].iter().copied()), form)
        }
        None => {
            let mut rows = run.rows(program.steps.len().checked_sub(1).ok_or(Malformed)?)?;
            rows.label = "The answer";
            // Where the dummy rows lie says something of rows that are not the analyst's to see.
            let rows =
                if program.is_joint { rows.compacted(rows.most.min(rows.frame.rows)) } else { rows.shrunk(true) };
            context.saw(rows.label, rows.frame.rows, false);
            (rows, program.outputs.clone(), None)
        }
    };
    let (c, values) = (&rows.frame, outputs.iter().map(|id| rows.value(*id)).collect::<Result<Vec<_>, _>>()?);
    let shapes = form.map_or_else(|| values.iter().map(Value::shape).collect(), |form| form.shapes.clone());
    let mut wires = vec![rows.valid];
    for (value, shape) in values.iter().zip(&shapes) {
        let value = value.widened(c, &shape.kind)?;
        // A NULL's parts are whatever lay near it, which may be another owner's.
        let is_shown = if program.is_joint { c.and(rows.valid, value.present) } else { rows.valid };
        wires.extend(value.fields(shape.may_be_null).iter().map(|field| c.select(is_shown, field.wire, ZERO)));
    }
    // An error would be an answer with no noise.
    let is_noisy = part.sends.is_none() && program.steps.iter().any(|step| matches!(step.action, Action::Release(_)));
    let columns = c.emit(&wires);
    let flags = if is_noisy { machine.constant(0, 1) } else { context.flags() };
    Ok(Answer { shapes, flags, columns, sizes: context.sizes() })
}

impl<'a> Run<'a> {
    fn rows(&self, number: usize) -> Result<Rows<'a>, Failed> {
        let (step, wanted, label) = (&self.program.steps[number], &self.wanted[number], &self.labels[number][..]);
        let (bounds, before) = (&self.part.bounds[number], |at: usize| &self.part.bounds[step.inputs[at]]);
        let (input, is_joint) = (|at: usize| self.rows(step.inputs[at]), self.program.is_joint);
        let mut rows = match &step.action {
            Action::Scan { table, columns } => {
                let columns: Vec<_> = columns.iter().copied().filter(|(id, _)| wanted.contains(id)).collect();
                let planes = |segment, plane: &Plane| (self.planes)(*table, segment, plane);
                scan(self.context, self.tables[*table], &self.program.tables[*table].shapes, &columns, &planes)?
            }
            Action::Filter(condition) => input(0)?.filtered(condition, !self.program.splits_predicates)?,
            Action::Compute(values) => {
                let (rows, needed) = (input(0)?, step.action.needed(wanted));
                let mut rows = if rows.most <= rows.frame.rows / SPARSE { rows.shrunk(true) } else { rows };
                rows.compute(values.iter().filter(|(id, _)| needed.contains(id)))?;
                rows
            }
            Action::Join(own) => {
                join([input(0)?, input(1)?], own, Bounds::method(own, before(0), before(1)), wanted, label)?
            }
            Action::Group { by, measures } => {
                let measures: Vec<_> = measures.iter().copied().filter(|(id, _)| wanted.contains(id)).collect();
                let is_fused = !(self.program.splits_distinct && measures.is_empty());
                let repeats = if is_joint { u64::MAX } else { before(0).repeats(by, true) };
                group(input(0)?.before_distinct(is_fused), by, &measures, repeats, bounds.rows)?
            }
            Action::Window { by, order, calls } => window(input(0)?, by, order, calls)?,
            Action::Sort { by, keep } => sort(input(0)?, by, *keep)?,
            Action::Limit { skip, keep } => input(0)?.limited(*skip, *keep),
            Action::Union(columns) => {
                let part = |at: usize| {
                    let (mut rows, columns) = (input(at)?, columns.iter().filter(|(id, _)| wanted.contains(id)));
                    let renamed = columns.map(|(id, parts)| Ok((*id, rows.value(parts[at])?)));
                    rows.values = renamed.collect::<Result<_, Malformed>>()?;
                    Ok(rows)
                };
                union((0..step.inputs.len()).map(part).collect::<Result<_, Failed>>()?)?
            }
            Action::Trim(private) => input(0)?.trimmed(private)?,
            Action::Bound(_) => {
                let rows = input(0)?;
                rows.compacted(rows.frame.rows.min(bounds.rows as usize))
            }
            Action::Cap { by, most } => cap(input(0)?, by, *most)?,
            Action::Gather { .. } => {
                let (ids, sent) = (Vec::from_iter(wanted.iter().copied()), (self.part.received)(number));
                union(sent.iter().map(|own| Rows::received(self.context, &ids, own)).collect::<Result<_, _>>()?)?
            }
            Action::Release(own) => release(input(0)?, own, before(0).repeats(&[own.person], true), bounds.rows)?,
        };
        if rows.frame.rows >= MAX_ROWS {
            return Err(Failed::TooLarge);
        }
        match step.action {
            Action::Scan { .. } => self.context.saw_stored(label, rows.frame.rows),
            Action::Join(_) | Action::Union(_) => self.context.saw(label, rows.frame.rows, false),
            _ => {}
        }
        rows.keep_only(wanted);
        let most = bounds.rows.try_into().unwrap_or(usize::MAX);
        if is_joint && most < rows.most && !matches!(step.action, Action::Group { .. }) {
            self.context.hold(&rows.frame.count(rows.valid), most);
        }
        if self.part.open.get(number) == Some(&true) {
            rows.open();
        }
        (rows.most, rows.label) = (rows.most.min(most), label);
        Ok(rows)
    }
}
