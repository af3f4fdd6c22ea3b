//! All that is public of a run.

use std::collections::BTreeSet;

use hadal_plan::PrivacyCost;
use hadal_privacy::Laplace;

use crate::programs::AMOUNT_BITS;
use crate::setup::certificate_bytes;
use crate::{Bounds, Program, Spread, Unfit, Vertex};

/// The transfers take one part in so many of a run's ε, and the answer the rest.
const EDGE_PARTS: u64 = 20;
/// A message is rounded down by less than this.
const ROUNDING: f64 = 1.5;
/// Beyond this, decrypting would take longer than all the rest.
const MAX_TRANSFER_SCALE: f64 = 1e9;

/// What is computed. It is all that a run in the clear needs.
#[derive(Clone)]
pub struct Model {
    pub program: &'static dyn Program,
    /// For each vertex: the most neighbours that it may have.
    pub degrees: Vec<usize>,
    /// For each vertex: the asker's percentage, or 0 if that does not apply to it.
    pub percents: Vec<u64>,
    pub iterations: u32,
    pub bounds: Bounds,
}

#[derive(Clone)]
pub struct Design {
    pub model: Model,
    /// How many members a block has. One fewer may collude.
    pub block: usize,
    /// The most by which neighbouring networks differ, in one edge or one figure.
    pub protects: u64,
    pub cost: PrivacyCost,
    /// How many figures one block of the aggregation tree takes.
    pub fan_in: usize,
}

#[derive(Clone, Copy)]
pub struct Noises {
    pub answer: Laplace,
    /// Half of what is added to each sum of subshares.
    pub transfer: Laplace,
    /// The parts of the run's ε that each takes.
    pub answer_cost: PrivacyCost,
    pub transfer_cost: PrivacyCost,
    pub sensitivity: u64,
    /// A sum that is further from 0 than this cannot be decrypted.
    pub reach: u64,
}

impl Model {
    pub fn message_bits(&self) -> usize {
        (u64::BITS - self.bounds.largest.leading_zeros()).max(1) as usize
    }

    pub fn slots(&self) -> usize {
        self.degrees.iter().sum()
    }

    /// A vertex must pass this before it is run. Its neighbours must be other vertices, each named once.
    pub fn check(&self, number: usize, vertex: &Vertex) -> Result<(), Unfit> {
        let (links, fits) = (&vertex.links, |amount: &u64| amount >> AMOUNT_BITS == 0);
        let is_sound = |(at, link): (usize, &crate::Link)| {
            link.neighbour != number
                && link.neighbour < self.degrees.len()
                && links[..at].iter().all(|other| other.neighbour != link.neighbour)
        };
        if links.len() > self.degrees[number] || !links.iter().enumerate().all(is_sound) {
            return Err(Unfit::Neighbours);
        }
        if let Some(link) = links.iter().find(|link| link.outgoing.max(link.incoming) > self.bounds.largest) {
            return Err(Unfit::Edge(link.neighbour));
        }
        let is_in_range = vertex.figures.len() == self.program.about().figures.len()
            && vertex.figures.iter().all(fits)
            && [0, 100].iter().all(|percent| self.program.state(vertex, *percent).iter().all(fits));
        if is_in_range { self.program.check(vertex, &self.bounds) } else { Err(Unfit::Range) }
    }
}

impl Design {
    pub const USUAL_FAN_IN: usize = 16;
    /// The chance that a run fails because some transfer's noise is out of reach is below this.
    pub const FAILURE: f64 = 1e-12;

    pub fn vertices(&self) -> usize {
        self.model.degrees.len()
    }

    /// The coordinator's number.
    pub fn coordinator(&self) -> usize {
        self.vertices()
    }

    /// The sums in one transfer, and the keys in one certificate.
    pub(crate) fn sums(&self) -> usize {
        self.block * self.model.message_bits()
    }

    /// Above the bytes of all the messages that can be on their way to one member, or from it, and of its table.
    pub fn memory(&self) -> usize {
        let degree = self.model.degrees.iter().copied().max().unwrap_or(0);
        let served = self.block * self.model.degrees.iter().collect::<BTreeSet<_>>().len();
        let slots = (3 * served * degree + 2 * self.vertices()).max(self.model.slots());
        slots * certificate_bytes(self) + self.block * (8 << 20) + (64 << 20)
    }

    pub fn sensitivity(&self) -> f64 {
        let Model { program, iterations, bounds, ref percents, .. } = self.model;
        program.sensitivity(&Spread {
            // Rounding an input to units may add one, and rounding its percentage another.
            change: self.protects as f64 + 2.0,
            rounding: ROUNDING * self.model.slots() as f64,
            vertices: self.vertices(),
            percent: percents.iter().copied().max().unwrap_or(0),
            iterations,
            bounds,
        })
    }

    /// `None` if either would be too large to work with, or if δ does not cover the samplers' error.
    pub fn noises(&self) -> Option<Noises> {
        let transfer_cost = PrivacyCost { epsilon: self.cost.epsilon / EDGE_PARTS, delta: 0 };
        let answer_cost = PrivacyCost { epsilon: self.cost.epsilon - transfer_cost.epsilon, ..self.cost };
        let sensitivity = self.sensitivity().ceil() as u64;
        // An edge decides what one slot at each of its ends receives. Half of a sum, rounded down, is at most half a
        // block, and its parity is a share that says nothing. Colluders see the sums of all but one member, and that
        // one's time to decrypt shows something of the rest.
        let seen = 2 * u64::from(self.model.iterations) * self.sums() as u64;
        let (answer, transfer) =
            (Laplace::new(answer_cost, sensitivity)?, Laplace::new(transfer_cost, seen * (self.block / 2) as u64)?);
        let draws = f64::from(self.model.iterations) * (self.model.slots() * self.sums()) as f64;
        let reach = 2 * transfer.margin(Self::FAILURE / draws) + self.block as u64;
        let error = answer.error(self.cost.epsilon()) + seen as f64 * transfer.error(self.cost.epsilon());
        (transfer.scale() <= MAX_TRANSFER_SCALE && error <= self.cost.delta()).then_some(Noises {
            answer,
            transfer,
            answer_cost,
            transfer_cost,
            sensitivity,
            reach,
        })
    }
}
