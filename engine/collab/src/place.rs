//! OCQ's rules for where each step runs, and the caps that make a private plan's keys true.

use hadal_circuit::{Id, Malformed};
use hadal_oblivious_site::{Action, Bounds, Join, JoinKind, Measure, Method, Program, Step, Tables};

/// Those who have rows, or `None` for the member that asked.
type Sites = Option<Vec<usize>>;

struct Placing<'a> {
    program: &'a Program,
    bounds: Vec<Bounds>,
    /// For each table: who holds it, and whether it is public.
    homes: &'a [(Vec<usize>, bool)],
    /// These two are for each of the program's steps. Working them out at each use would take exponential time.
    sites: Vec<Sites>,
    unmixed: Vec<bool>,
    steps: Vec<Step>,
    ids: u32,
}

impl Placing<'_> {
    fn is_public(&self, at: usize) -> bool {
        let step = &self.program.steps[at];
        if let Action::Scan { table, .. } = step.action {
            self.homes[table].1
        } else {
            step.inputs.iter().all(|input| self.is_public(*input))
        }
    }

    /// Whether a step that is at home has met no other member's sensitive rows.
    fn is_unmixed(&self, at: usize) -> bool {
        let step = &self.program.steps[at];
        match &step.action {
            Action::Join(join) if !self.is_local(step) => self
                .kept(step, join)
                .is_some_and(|kept| self.unmixed[step.inputs[kept]] && self.is_public(step.inputs[1 - kept])),
            _ => step.inputs.iter().all(|input| self.unmixed[*input]),
        }
    }

    /// One member has all of every input.
    fn is_local(&self, step: &Step) -> bool {
        let homes = Vec::from_iter(step.inputs.iter().map(|input| self.home(*input)));
        homes.iter().all(|own| *own == homes[0] && own.as_ref().is_some_and(|members| members.len() == 1))
    }

    /// The side of a join that stays at home while the other is broadcast to it. With `None` both are collected.
    fn kept(&self, step: &Step, join: &Join) -> Option<usize> {
        let rows = |side: usize| self.bounds[step.inputs[side]].rows;
        let may_stay = |side: &usize| {
            let (own, other) = (step.inputs[*side], step.inputs[1 - side]);
            let is_sound = if *side == 0 { join.kind != JoinKind::Full } else { join.kind == JoinKind::Inner };
            self.home(own).filter(|_| is_sound).is_some_and(|members| {
                // The paper collects the other cases whatever their sizes. A small side is cheaper to broadcast.
                let is_papers = self.is_public(other) || (self.unmixed[own] && self.home(other).is_some());
                is_papers || rows(1 - side) <= rows(*side) / members.len() as u64
            })
        };
        [1, 0].into_iter().filter(may_stay).max_by_key(|side| rows(*side))
    }

    fn home(&self, at: usize) -> Sites {
        self.sites[at].clone()
    }

    /// The members that can each work out a part of a step's rows.
    fn find_home(&self, at: usize) -> Sites {
        let step = &self.program.steps[at];
        let first = || self.home(step.inputs[0]);
        match &step.action {
            Action::Scan { table, .. } => Some(self.homes[*table].0.clone()),
            Action::Filter(_) | Action::Compute(_) | Action::Bound(_) => first(),
            Action::Union(_) => {
                first().filter(|own| step.inputs.iter().all(|input| self.home(*input).as_ref() == Some(own)))
            }
            Action::Release(_) => None,
            _ if self.is_local(step) => first(),
            Action::Join(join) => self.home(step.inputs[self.kept(step, join)?]),
            _ => None,
        }
    }

    fn add(&mut self, inputs: Vec<usize>, action: Action) -> usize {
        self.steps.push(Step { inputs, action });
        self.steps.len() - 1
    }

    fn at_home(&mut self, at: usize) -> usize {
        let step = &self.program.steps[at];
        let broadcast = match &step.action {
            Action::Join(join) if !self.is_local(step) => self.kept(step, join).map(|kept| 1 - kept),
            _ => None,
        };
        let home = self.home(at);
        let input = |(side, input): (usize, &usize)| {
            if broadcast == Some(side) { self.whole(*input, &home) } else { self.at_home(*input) }
        };
        let inputs = step.inputs.iter().enumerate().map(input).collect();
        self.add(inputs, step.action.clone())
    }

    /// What each member can do first to its own rows, and what then finishes the step. `None` if that would not shorten them.
    fn halves(&mut self, at: usize, members: usize) -> Option<[Action; 2]> {
        let step = &self.program.steps[at];
        (self.bounds[at].rows < self.bounds[step.inputs[0]].rows.div_ceil(members as u64)).then_some(())?;
        match &step.action {
            Action::Sort { .. } => Some([step.action.clone(), step.action.clone()]),
            Action::Group { by, measures } => {
                let halve = |(id, measure): &(Id, Measure)| {
                    self.ids -= 1;
                    Some(((Id(self.ids), *measure), (*id, measure.of_parts(Id(self.ids))?)))
                };
                let (early, late) = measures.iter().map(halve).collect::<Option<(Vec<_>, Vec<_>)>>()?;
                Some([early, late].map(|measures| Action::Group { by: by.clone(), measures }))
            }
            _ => None,
        }
    }

    fn whole(&mut self, at: usize, to: &Sites) -> usize {
        let (step, gather) = (&self.program.steps[at], |from| Action::Gather { from, to: to.clone() });
        if let Some(members) = self.home(at) {
            let parts = self.at_home(at);
            return self.add(vec![parts], gather(members));
        }
        if let Some(members) = self.home(step.inputs[0])
            && let Some([early, late]) = self.halves(at, members.len())
        {
            let rows = self.at_home(step.inputs[0]);
            return [early, gather(members), late]
                .into_iter()
                .fold(rows, |input, action| self.add(vec![input], action));
        }
        let inputs = step.inputs.iter().map(|input| self.whole(*input, to)).collect();
        self.add(inputs, step.action.clone())
    }
}

pub(crate) fn placed(program: &Program, tables: &Tables, homes: &[(Vec<usize>, bool)]) -> Result<Program, Malformed> {
    let (bounds, (sites, unmixed, steps)) = (Bounds::of_all(program, tables)?, Default::default());
    // The translator's columns are numbered from 1 up, and the operators' own from the very top down.
    let mut placing = Placing { program, bounds, homes, sites, unmixed, steps, ids: 1 << 31 };
    for at in 0..program.steps.len() {
        placing.sites.push(placing.find_home(at));
        placing.unmixed.push(placing.is_unmixed(at));
    }
    placing.whole(program.steps.len() - 1, &None);
    Ok(Program { steps: placing.steps, ..program.clone() })
}

/// A private answer cannot say that a key did not hold, so each that a join counts on is enforced just before it.
pub(crate) fn capped(program: &Program, trusted: &Tables, enforced: &Tables) -> Result<Program, Malformed> {
    let (planned, mut capped) = (Bounds::of_all(program, trusted)?, Program { steps: Vec::new(), ..program.clone() });
    let mut numbers = Vec::new();
    for step in &program.steps {
        let mut inputs = Vec::from_iter(step.inputs.iter().map(|input| numbers[*input]));
        if let (Action::Join(join), [left, right]) = (&step.action, &step.inputs[..]) {
            let (sure, (left, right)) = (Bounds::of_all(&capped, enforced)?, (&planned[*left], &planned[*right]));
            let (counted, sure) =
                (Bounds::matches(join, left, right), Bounds::matches(join, &sure[inputs[0]], &sure[inputs[1]]));
            let sides: &[usize] = match Bounds::method(join, left, right) {
                _ if !join.needs_matches() || join.on.is_empty() => &[],
                Method::LookLeft => &[0],
                Method::LookRight => &[1],
                Method::Pairs(_) => &[0, 1],
            };
            for &side in sides.iter().filter(|side| counted[**side] < sure[**side].min([left, right][**side].rows)) {
                let by = join.on.iter().map(|pair| <[Id; 2]>::from(*pair)[side]).collect();
                capped.steps.push(Step { inputs: vec![inputs[side]], action: Action::Cap { by, most: counted[side] } });
                inputs[side] = capped.steps.len() - 1;
            }
        }
        numbers.push(capped.steps.len());
        capped.steps.push(Step { inputs, action: step.action.clone() });
    }
    Ok(capped)
}
