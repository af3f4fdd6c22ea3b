//! What a run will take, from counting its gates, points and bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::hint::black_box;
use std::time::Instant;

use curve25519_dalek::RistrettoPoint;
use curve25519_dalek::ristretto::RistrettoBasepointTable;
use hadal_crypto::Signature;

use crate::aggregation::tree;
use crate::blocks::Block;
use crate::circuit::Circuit;
use crate::gmw::BATCH_BYTES;
use crate::group::{POINT_BYTES, encoded, point, secret};
use crate::logarithms::Logarithms;
use crate::ot::{OFFER_BYTES, Offer, REPLY_BYTES, ROW_BYTES, Sender};
use crate::reconcile::VETO_BYTES;
use crate::setup::{NeighbourKey, SEED_BYTES, certificate_bytes};
use crate::step::{FIGURE_BITS, Step};
use crate::transfer::{ciphertext_bytes, encrypt};
use crate::{Design, Noises, bits};

/// Seconds of one core.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    /// Decoding a point and multiplying it.
    pub multiply: f64,
    /// Multiplying one that has a table, and making that table.
    pub multiply_known: f64,
    pub table: f64,
    /// Encoding or decoding a point.
    pub code: f64,
    /// A baby step or a giant one.
    pub step: f64,
    /// Both ends of one oblivious transfer, and of one pair's base transfers.
    pub transfer: f64,
    pub base: f64,
}

/// One member's, or the coordinator's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    pub seconds: f64,
    pub sent: u64,
}

#[derive(Clone, Debug)]
pub struct Cost {
    pub members: Vec<Load>,
    pub coordinator: Load,
    /// How often the busiest member waits for others.
    pub rounds: u64,
    /// In one update of a vertex with the most slots.
    pub ands: usize,
}

/// The least of a few tries, for each of so many things.
fn timed<T>(count: usize, mut work: impl FnMut() -> T) -> f64 {
    let once = |_| {
        let started = Instant::now();
        black_box(work());
        started.elapsed().as_secs_f64() / count as f64
    };
    (0..5).map(once).fold(f64::INFINITY, f64::min)
}

impl Rates {
    /// As `hadal bench network` measured them, on the machine of the benchmarks.
    pub const USUAL: Self = Self {
        multiply: 41e-6,
        multiply_known: 16e-6,
        table: 1.2e-3,
        code: 5.4e-6,
        step: 1e-6,
        transfer: 76e-9,
        base: 28e-3,
    };

    /// On this computer. It takes about a second.
    pub fn measure() -> Self {
        const SOME: usize = 256;
        let (base, key) = (RistrettoPoint::mul_base(&secret()), NeighbourKey(hadal_crypto::random()));
        let tables = vec![RistrettoBasepointTable::create(&base); SOME];
        let (keys, choices) = (key.certified(&tables), bits::random(BATCH_BYTES));
        let meet = || {
            let (offer, sent) = Offer::new();
            Sender::accept(&sent).and_then(|(sender, reply)| Some((offer.accepted(&reply)?, sender)))
        };
        let (mut chooser, mut sender) = meet().expect("an honest offer is accepted");
        Self {
            multiply: timed(SOME, || encrypt(&[true; SOME], &keys)),
            multiply_known: timed(SOME, || key.certified(&tables)),
            table: timed(1, || RistrettoBasepointTable::create(&base)),
            code: timed(2 * SOME, || encoded(keys.chunks(POINT_BYTES).filter_map(point))),
            step: timed(SOME * SOME, || Logarithms::new((SOME * SOME) as u64, 0)),
            transfer: timed(8 * BATCH_BYTES, || sender.both(&chooser.choose(&choices).0)),
            base: timed(1, meet),
        }
    }
}

/// A member's load, and its rounds.
#[derive(Clone, Copy, Default)]
struct Tally(Load, u64);

impl Tally {
    fn work(&mut self, count: usize, seconds: f64) {
        self.0.seconds += count as f64 * seconds;
    }

    fn send(&mut self, count: usize, bytes: usize) {
        self.0.sent += (count * bytes) as u64;
    }

    fn evaluate(&mut self, circuit: &Circuit, times: usize, lanes: usize, others: usize, rates: &Rates) {
        let bytes = (circuit.ands() * lanes).div_ceil(8);
        let opened = circuit.widths().map(|ands| (2 * ands * lanes).div_ceil(8)).sum::<usize>();
        self.work(times * others * 8 * bytes, rates.transfer);
        self.send(times * others, (8 * ROW_BYTES + 1) * bytes + opened);
        self.1 += (times * (2 * bytes.div_ceil(BATCH_BYTES) + circuit.widths().count())) as u64;
    }
}

impl Cost {
    /// For some assignment of blocks. Others differ only in who is the busiest, and in a few bytes.
    pub fn of(design: &Design, noises: &Noises, rates: &Rates) -> Self {
        let (model, blocks, others) = (&design.model, Block::assign(design, &[0; SEED_BYTES]), design.block - 1);
        let (count, iterations, width, sums) =
            (design.vertices(), model.iterations as usize, model.message_bits(), design.sums());
        let steps = BTreeSet::from_iter(&model.degrees).into_iter().map(|degree| (*degree, Step::of(model, *degree)));
        let (steps, certificate, ciphertext) =
            (BTreeMap::from_iter(steps), certificate_bytes(design), ciphertext_bytes(design));
        let member = |(me, degree): (usize, &usize)| {
            let (mut own, transfers, served) =
                (Tally::default(), iterations * degree, blocks.iter().filter(|own| own.has(me)));
            own.work(count - 1, 2.0 * rates.multiply + 3.0 * rates.code);
            own.send(count - 1, 2 * POINT_BYTES + 2 * VETO_BYTES + certificate + iterations * ciphertext);
            own.send(1, VETO_BYTES + width * POINT_BYTES + degree * SEED_BYTES);
            own.send(others, degree * certificate + steps[degree].update.inputs().div_ceil(8));
            own.work(transfers * sums, (design.block + 1) as f64 * rates.code + 2.0 * rates.multiply_known);
            own.work(transfers, rates.table);
            own.send(transfers * others, 2 * width * POINT_BYTES);
            let peers = BTreeSet::from_iter(served.clone().flat_map(|block| &block.members)).len() - 1;
            own.work(peers, rates.base);
            own.send(peers, OFFER_BYTES + REPLY_BYTES);
            let slots = iterations * served.clone().map(|block| block.lanes * block.degree).sum::<usize>();
            own.work(slots * (sums + width), rates.multiply);
            own.work(1, Logarithms::size(noises, slots * width).1 * rates.step);
            own.send(slots - transfers, ciphertext);
            for block in served {
                own.evaluate(&steps[&block.degree].update, iterations - 1, block.lanes, others, rates);
                own.evaluate(&steps[&block.degree].last, 1, block.lanes, others, rates);
            }
            Tally(own.0, own.1 + 12 + 3 * iterations as u64)
        };
        let (mut members, mut circuits) =
            (Vec::from_iter(model.degrees.iter().enumerate().map(member)), BTreeMap::new());
        for node in tree(design, &blocks).iter().flatten() {
            let (parent, shape) = (node.children[0], (node.children.len(), node.is_root));
            let circuit = circuits.entry(shape).or_insert_with(|| node.circuit(design, noises));
            for member in node.children.iter().flat_map(|child| &child.members) {
                members[*member].send(design.block - usize::from(parent.has(*member)), FIGURE_BITS / 8);
            }
            parent.members.iter().for_each(|member| members[*member].evaluate(circuit, 1, 1, others, rates));
        }
        let mut coordinator = Tally::default();
        coordinator.work(model.slots() * sums, rates.multiply_known);
        coordinator.work(blocks.len() * sums, rates.table);
        coordinator.send(count, Signature::BYTES + SEED_BYTES);
        coordinator.send(model.slots(), certificate);
        Self {
            rounds: members.iter().map(|own| own.1).max().unwrap_or(0),
            members: members.into_iter().map(|own| own.0).collect(),
            coordinator: coordinator.0,
            ands: steps.values().last().map_or(0, |step| step.update.ands()),
        }
    }

    pub fn mean(&self) -> Load {
        let count = self.members.len();
        Load {
            seconds: self.members.iter().map(|own| own.seconds).sum::<f64>() / count as f64,
            sent: self.members.iter().map(|own| own.sent).sum::<u64>() / count as u64,
        }
    }

    /// With one core for each, and nothing overlapped: the coordinator first, and then the busiest member.
    pub fn seconds(&self, bits_per_second: f64, round_trip: f64) -> f64 {
        let whole = |own: &Load| own.seconds + 8.0 * own.sent as f64 / bits_per_second;
        let busiest = self.members.iter().map(whole).fold(0.0, f64::max);
        whole(&self.coordinator) + busiest + self.rounds as f64 * round_trip / 2.0
    }
}
