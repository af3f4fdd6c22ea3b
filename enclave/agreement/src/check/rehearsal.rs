//! Running a plan on a machine with no data. That fixes every message's size from the agreement alone.

use hadal_circuit::Malformed;
use hadal_machine::{Machine, Tally};
use hadal_oblivious_site::{Action, Answer, Bounds, Form, Part, answer_form, compute_part};
use hadal_plan::{Mesh, TableFacts};
use hadal_shares_site::Schedules;

use super::{Checked, Mode, Place, Unsound};
use crate::{Method, Terms};

/// The rows that one member sends for a `Gather`.
#[derive(Clone, Debug)]
pub struct Crossing {
    pub step: usize,
    pub from: usize,
    /// With `None`, the member that asked.
    pub to: Option<Vec<usize>>,
    pub form: Form,
}

/// A plan as it stands at one member.
pub struct AtMember {
    /// Of its own rows.
    pub facts: Vec<TableFacts>,
    /// For each step: its bounds there, and whether the member's host may learn its rows.
    pub bounds: Vec<Bounds>,
    pub open: Vec<bool>,
}

impl Crossing {
    pub fn receivers(&self, asker: usize) -> Vec<usize> {
        self.to.clone().unwrap_or_else(|| vec![asker])
    }
}

impl Checked {
    pub fn at(&self, terms: &Terms, member: usize) -> Result<AtMember, Malformed> {
        let own = |table: &TableFacts| Some(terms.facts(terms.table(&table.name)?, Some(member), self.reliance));
        let facts: Vec<_> = self.facts.iter().map(own).collect::<Option<_>>().ok_or(Malformed)?;
        let (tables, mut bounds) = (Vec::from_iter(&facts), Vec::new());
        for ((step, place), whole) in self.program.steps.iter().zip(&self.places).zip(&self.bounds) {
            let is_home = matches!(place, Place::Home(_));
            bounds.push(if is_home { Bounds::of(step, &bounds, &self.program, &tables)? } else { whole.clone() });
        }
        let is_watched = !terms.members[member].oblivious_at_home;
        let open = self
            .modes
            .iter()
            .zip(&self.is_public)
            .map(|(mode, is_public)| *is_public || (is_watched && *mode == Mode::Federated));
        Ok(AtMember { facts, bounds, open: open.collect() })
    }

    /// The `Gather`s whose rows a step reads with no other between.
    pub fn gathers_under(&self, step: usize) -> Vec<usize> {
        match &self.program.steps[step] {
            own if matches!(own.action, Action::Gather { .. }) => vec![step],
            own => own.inputs.iter().flat_map(|input| self.gathers_under(*input)).collect(),
        }
    }

    pub(super) fn rehearse(&mut self, terms: &Terms) -> Result<(), Unsound> {
        let (program, whole) = (&self.program, Vec::from_iter(&self.facts));
        if terms.on == Method::Shares {
            let estimate = hadal_shares_site::estimate(program, &whole, &Schedules::default())?;
            (self.seconds, self.traffic) = (Mesh::default().seconds(estimate.traffic), Some(estimate.traffic));
            (self.answer, self.widest) = (answer_form(program, &whole)?, estimate.widest);
            return Ok(());
        }
        let (mut sent, mut crossings, mut seconds, mut widest) = (Vec::<(usize, Answer)>::new(), Vec::new(), 0.0, 0);
        let mut work = |sent: &[(usize, Answer)], member: usize, gather: Option<usize>| {
            let (tally, AtMember { facts, bounds, open }) = (Tally::default(), self.at(terms, member)?);
            let received = |step| sent.iter().filter(|(own, _)| *own == step).map(|(_, rows)| rows.clone()).collect();
            let part =
                Part { bounds: &bounds, open: &open, received: &received, sends: gather.map(|step| (step, None)) };
            let rows = compute_part(
                program,
                &Vec::from_iter(&facts),
                &tally,
                &|_, _, plane| tally.constant(0, plane.rows),
                &part,
            )?;
            widest = widest.max(tally.widest());
            Ok::<_, Unsound>((rows, tally.seconds()))
        };
        for (step, own) in program.steps.iter().enumerate() {
            let Action::Gather { from, to } = &own.action else { continue };
            let mut slowest = 0f64;
            for member in from {
                let (rows, time) = work(&sent, *member, Some(step))?;
                crossings.push(Crossing { step, from: *member, to: to.clone(), form: rows.form() });
                sent.push((step, rows));
                slowest = slowest.max(time);
            }
            seconds += slowest;
        }
        // No step at the asker reads a table, so it is the same whoever that is.
        let (answer, time) = work(&sent, 0, None)?;
        (self.crossings, self.answer, self.seconds, self.widest) = (crossings, answer.form(), seconds + time, widest);
        Ok(())
    }
}
