//! Steps as they are proposed. A search leaves many that are never used, and a program takes only those under its last.

use std::collections::BTreeMap;

use hadal_circuit::{Expr, Id};
use hadal_oblivious_site::{Action, Bound, Bounds, Program, Step, Table, Tables};
use hadal_plan::{Padding, Rule};

use super::region::Region;
use super::rules::proactive_sharing::Below;
use crate::declared::shapes;

pub(super) struct Draft<'a> {
    pub(super) tables: &'a Tables<'a>,
    pub(super) padding: Padding,
    pub(super) all: Program,
    pub(super) bounds: Vec<Bounds>,
    /// A guess at each step's real rows.
    pub(super) expected: Vec<f64>,
    /// The table and the position of each column that is read as it is stored.
    pub(super) stored: BTreeMap<Id, (usize, usize)>,
    pub(super) below: BTreeMap<Id, Below>,
    pub(super) estimates: usize,
    /// Of a collaboration's query: what stands for each parameter, the bounds on named rows, and the summary that an
    /// output rule has been applied to.
    pub(super) slots: &'a [Expr],
    pub(super) declared: BTreeMap<String, (Bound, bool)>,
    pub(super) summary: Option<Region>,
    cost: super::Cost<'a>,
    ids: u32,
}

impl<'a> Draft<'a> {
    pub(super) fn new(tables: &'a Tables<'a>, padding: Padding, cost: super::Cost<'a>) -> Self {
        let declared = tables.iter().map(|table| Table { name: table.name.clone(), shapes: shapes(&table.policy) });
        let all = Program {
            tables: declared.collect(),
            isolated_cache: padding.isolated_cache,
            splits_predicates: padding.without.has(Rule::PredicateFusion),
            splits_distinct: padding.without.has(Rule::DistinctFusion),
            ..Program::default()
        };
        let (bounds, expected, stored, below, slots, declared, summary) = Default::default();
        Self {
            tables,
            padding,
            all,
            bounds,
            expected,
            stored,
            below,
            estimates: 0,
            slots,
            declared,
            summary,
            cost,
            ids: 0,
        }
    }

    pub(super) fn uses(&self, rule: Rule) -> bool {
        !self.padding.without.has(rule)
    }

    pub(super) fn id(&mut self) -> Id {
        self.ids += 1;
        Id(self.ids)
    }

    pub(super) fn add(&mut self, inputs: Vec<usize>, action: Action) -> Option<usize> {
        let step = Step { inputs, action };
        let bounds = Bounds::of(&step, &self.bounds, &self.all, self.tables).ok()?;
        self.expected.push(self.rows_expected(&step).min(bounds.rows as f64));
        self.bounds.push(bounds);
        self.all.steps.push(step);
        Some(self.bounds.len() - 1)
    }

    /// Gives the step one more column, unless the expression is one already.
    pub(super) fn compute(&mut self, step: &mut usize, expr: Expr) -> Option<Id> {
        if let Expr::Column(id) = expr {
            return Some(id);
        }
        let (inputs, mut values) = match &self.all.steps[*step] {
            Step { inputs, action: Action::Compute(values) } => (inputs.clone(), values.clone()),
            _ => (vec![*step], Vec::new()),
        };
        if let Some((id, _)) = values.iter().find(|(_, own)| *own == expr) {
            return Some(*id);
        }
        let id = self.id();
        values.push((id, expr));
        *step = self.add(inputs, Action::Compute(values))?;
        Some(id)
    }

    /// The steps under `last`, and it. Each is `revised`, which may leave out one that has a single input.
    pub(super) fn program(&self, last: usize, outputs: &[Id], revised: &dyn Fn(usize) -> Option<Action>) -> Program {
        fn copy(all: &[Step], at: usize, revised: &dyn Fn(usize) -> Option<Action>, steps: &mut Vec<Step>) -> usize {
            let inputs = all[at].inputs.iter().map(|input| copy(all, *input, revised, steps)).collect();
            steps.extend(revised(at).map(|action| Step { inputs, action }));
            steps.len() - 1
        }
        let mut steps = Vec::new();
        copy(&self.all.steps, last, revised, &mut steps);
        Program { tables: self.all.tables.clone(), steps, outputs: outputs.to_vec(), ..self.all }
    }

    /// The same, with every step as it was proposed.
    pub(super) fn unrevised(&self, last: usize, outputs: &[Id]) -> Program {
        self.program(last, outputs, &|at| Some(self.all.steps[at].action.clone()))
    }

    /// The operators themselves are the cost model, on a machine that only counts.
    pub(super) fn seconds(&self, program: &Program) -> f64 {
        (self.cost)(program, self.tables).unwrap_or(f64::INFINITY)
    }

    /// The index of the fastest of these steps, each with the columns that are wanted of it.
    pub(super) fn fastest(&mut self, candidates: &[(usize, Vec<Id>)]) -> Option<usize> {
        if candidates.len() == 1 {
            return Some(0);
        }
        self.estimates += candidates.len();
        let seconds = candidates.iter().map(|(step, wanted)| self.seconds(&self.unrevised(*step, wanted)));
        seconds.enumerate().min_by(|(_, one), (_, other)| one.total_cmp(other)).map(|(at, _)| at)
    }
}
