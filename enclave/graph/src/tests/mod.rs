//! The hooks by which a test plants a flaw in the protocol or watches it, each for one member's thread.

mod answers;
mod secrecy;
mod sensitivity;

use std::cell::RefCell;

use curve25519_dalek::Scalar;
use hadal_plan::PrivacyCost;

use crate::*;

#[derive(Clone, Copy, Default, PartialEq)]
enum Flaw {
    #[default]
    None,
    NoNoise,
    /// The whole share goes to the receiver at this place.
    NoSubshares(usize),
    NoRerandomization,
    /// As in the paper.
    OneFactor,
    /// For all the bits of a member.
    OneSecret,
    HalfTransferNoise,
    NoFiller,
    /// The triples mask nothing, though every answer is still right.
    NoMasks,
    /// After so many messages.
    DropsOut(usize),
}

#[derive(Default)]
struct Watch {
    flaw: Flaw,
    /// Each message's receiver and size.
    traffic: Vec<(usize, usize)>,
    /// The latest few messages, the last first.
    sent: Vec<Vec<u8>>,
    subshares: Vec<Vec<Vec<u8>>>,
}

thread_local!(static WATCH: RefCell<Watch> = RefCell::default());

fn flaw() -> Flaw {
    WATCH.with_borrow(|own| own.flaw)
}

fn watched<T>(flaw: Flaw, work: impl FnOnce() -> T) -> (T, Watch) {
    WATCH.set(Watch { flaw, ..Watch::default() });
    (work(), WATCH.take())
}

/// So that two runs have the same blocks.
pub(crate) fn seed(_: [u8; 32]) -> [u8; 32] {
    [0; 32]
}

pub(crate) fn chances(true_ones: Vec<u64>) -> Vec<u64> {
    if flaw() == Flaw::NoNoise { Vec::new() } else { true_ones }
}

pub(crate) fn masks(true_ones: Vec<u8>) -> Vec<u8> {
    if flaw() == Flaw::NoMasks { vec![0; true_ones.len()] } else { true_ones }
}

pub(crate) fn factors(true_ones: impl Iterator<Item = Scalar>) -> impl Iterator<Item = Scalar> {
    true_ones.scan(None, |first, own| match flaw() {
        Flaw::NoRerandomization => Some(Scalar::ONE.div_by_2()),
        Flaw::OneFactor => Some(*first.get_or_insert(own)),
        _ => Some(own),
    })
}

pub(crate) fn secrets(true_ones: impl Iterator<Item = Scalar>) -> impl Iterator<Item = Scalar> {
    true_ones.scan(None, |first, own| Some(if flaw() == Flaw::OneSecret { *first.get_or_insert(own) } else { own }))
}

pub(crate) fn transfer_noise(true_one: i64) -> i64 {
    if flaw() == Flaw::HalfTransferNoise { true_one / 2 } else { true_one }
}

pub(crate) fn addressed(
    all: impl Iterator<Item = (usize, Option<usize>)> + Clone,
) -> impl Iterator<Item = (usize, Option<usize>)> + Clone {
    all.filter(|(_, slot)| slot.is_some() || flaw() != Flaw::NoFiller)
}

pub(crate) fn subshares(mut all: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    if let Flaw::NoSubshares(place) = flaw() {
        let mut share = vec![0; all[0].len()];
        all.iter_mut().for_each(|own| bits::xor_into(&mut share, &std::mem::replace(own, vec![0; own.len()])));
        all[place] = share;
    }
    WATCH.with_borrow_mut(|own| own.subshares.push(all.clone()));
    all
}

pub(crate) fn tap(to: usize, bytes: Vec<u8>) -> Option<Vec<u8>> {
    WATCH.with_borrow_mut(|own| {
        own.traffic.push((to, bytes.len()));
        own.sent.truncate(3);
        own.sent.insert(0, bytes.clone());
        Some(bytes).filter(|_| !matches!(own.flaw, Flaw::DropsOut(after) if own.traffic.len() > after))
    })
}

const BOUNDS: Bounds = Bounds { largest: 65_535, outside: 0.1, penalty: 20_000 };

fn model(program: &str, degrees: Vec<usize>, iterations: u32, percent: u64) -> Model {
    let (program, percents) = (program_named(program).unwrap(), vec![percent; degrees.len()]);
    Model { program, percents, degrees, iterations, bounds: BOUNDS }
}

fn design(model: Model, block: usize) -> Design {
    Design { model, block, protects: 100, cost: PrivacyCost::of(5.0, 1e-9), fan_in: 3 }
}

/// Gives a network's vertices figures that keep the program's bounds.
fn furnish(model: &Model, vertices: &mut [Vertex], draw: &mut fastrand::Rng) {
    for (number, vertex) in vertices.iter_mut().enumerate() {
        let (out, spare) = (vertex.outgoing(), draw.u64(..3) * draw.u64(..40_000));
        let least = out + out.div_ceil(9);
        vertex.figures = match model.program.about().figures[1].0 {
            "debts" => vec![draw.u64(..=least + spare), least - out + spare],
            "threshold" => {
                let value = (least + spare).max(vertex.incoming());
                vec![value - vertex.incoming(), value - draw.u64(..=value / 4), draw.u64(..=BOUNDS.penalty)]
            }
            _ => vec![out + spare, draw.u64(..2) * draw.u64(..=(out + spare) / 8)],
        };
        assert_eq!(model.check(number, vertex), Ok(()));
    }
}

fn random_network(model: &Model, draw: &mut fastrand::Rng) -> Vec<Vertex> {
    let mut all = vec![Vertex::default(); model.degrees.len()];
    for _ in 0..model.slots() {
        let [one, other] = [(); 2].map(|()| draw.usize(..all.len()));
        let [outgoing, incoming] =
            [(); 2].map(|()| [0, BOUNDS.largest, draw.u64(..BOUNDS.largest)][draw.usize(..5).min(2)]);
        let has_room = [one, other].iter().all(|own| all[*own].links.len() < model.degrees[*own]);
        if has_room && one != other && all[one].links.iter().all(|own| own.neighbour != other) {
            all[one].links.push(Link { neighbour: other, outgoing, incoming });
            all[other].links.push(Link { neighbour: one, outgoing: incoming, incoming: outgoing });
        }
    }
    furnish(model, &mut all, draw);
    all
}

fn run(design: &Design, vertices: &[Vertex], flaw: impl Fn(usize) -> Flaw + Sync) -> Vec<Rehearsed<Watch>> {
    rehearse(design, vertices, |member, work| watched(flaw(member), work).1).unwrap()
}

/// With its coordinator.
fn run_of(design: &Design) -> (Run, hadal_crypto::Identity) {
    let coordinator = hadal_crypto::Identity::generate();
    (Run::new(design.clone(), hadal_crypto::Digest([1; 32]), coordinator.public()).unwrap(), coordinator)
}
