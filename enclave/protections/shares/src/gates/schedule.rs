//! Gates in rounds. Each is done as late as it can be, which keeps few planes alive at once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use hadal_circuit::{Circuit, Gate, Wire};

use super::netlist::{Netlist, Node, Signal};

/// Past this many gates in all, the schedules that are kept are dropped.
const KEPT_GATES: usize = 1 << 21;

/// Where a plane is kept while it is needed, and whether it is to be read inverted.
pub(super) type Operand = (usize, bool);

pub(super) enum Local {
    Load { input: usize, to: usize },
    Xor { a: usize, b: usize, to: usize },
}

/// The ANDs come first. All their operands are read before any of their results is written.
#[derive(Default)]
pub(super) struct Round {
    /// Each is the XOR of some of the products, with the slot for it.
    pub(super) ands: Vec<(Range<usize>, usize)>,
    pub(super) products: Vec<[Operand; 2]>,
    pub(super) locals: Vec<Local>,
}

#[derive(Clone, Copy)]
pub(super) enum Output {
    Known(bool),
    /// One of the inputs, as it came.
    Input(usize),
    Computed(Operand),
}

pub(crate) struct Schedule {
    /// The first has no AND.
    pub(super) rounds: Vec<Round>,
    pub(super) outputs: Vec<Output>,
    pub(super) slots: usize,
    pub(super) ands: usize,
}

type Key = (Vec<Gate>, Vec<u32>, Vec<Wire>, Vec<Option<bool>>);

/// What has been worked out before. A planner meets the same circuits and sorts in plan after plan.
#[derive(Clone, Default)]
pub struct Schedules(Rc<RefCell<Kept>>);

#[derive(Default)]
struct Kept {
    circuits: HashMap<Key, Rc<Schedule>>,
    gates: usize,
    sorts: HashMap<[usize; 2], [usize; 2]>,
}

impl Schedule {
    pub(crate) fn of(net: &Netlist, outputs: &[Signal]) -> Self {
        let (nodes, count) = (|at: usize| net.nodes[at].0, net.nodes.len());
        let is_sent = |at: usize| !net.products(at).is_empty();
        let passed = |signal: &Signal| match nodes(signal.node()) {
            Node::False => Some(Output::Known(signal.is_inverted())),
            Node::Input(input) if !signal.is_inverted() => Some(Output::Input(input as usize)),
            _ => None,
        };
        let depth = outputs.iter().map(|signal| net.nodes[signal.node()].1).max().unwrap_or(0) as usize;
        let (mut due, mut uses) = (vec![depth; count], vec![0u32; count]);
        outputs.iter().filter(|signal| passed(signal).is_none()).for_each(|signal| uses[signal.node()] += 1);
        let mut by_round = vec![Vec::new(); depth + 1];
        for at in (0..count).rev() {
            if uses[at] > 0 {
                for operand in net.operands(at) {
                    due[operand] = due[operand].min(due[at] - usize::from(is_sent(at)));
                    uses[operand] += 1;
                }
                by_round[due[at]].push(at);
            }
        }

        let (mut slot, mut free, mut slots, mut rounds) = (vec![0; count], Vec::new(), 0, Vec::new());
        let mut take = |free: &mut Vec<usize>| {
            slots += usize::from(free.is_empty());
            free.pop().unwrap_or(slots - 1)
        };
        let mut release = |at: usize, slot: &[usize], free: &mut Vec<usize>| {
            for operand in net.operands(at) {
                uses[operand] -= 1;
                free.extend((uses[operand] == 0).then_some(slot[operand]));
            }
        };
        for own in by_round {
            let (ands, locals): (Vec<_>, Vec<_>) = own.into_iter().rev().partition(|at| is_sent(*at));
            let mut round = Round::default();
            ands.iter().for_each(|at| release(*at, &slot, &mut free));
            for at in ands.into_iter().chain(locals) {
                slot[at] = take(&mut free);
                let (to, read) = (slot[at], |signal: Signal| (slot[signal.node()], signal.is_inverted()));
                match nodes(at) {
                    Node::And(_) | Node::Dot(_) => {
                        let first = round.products.len();
                        round.products.extend(net.products(at).iter().map(|pair| pair.map(read)));
                        round.ands.push((first..round.products.len(), to));
                    }
                    Node::Input(input) => round.locals.push(Local::Load { input: input as usize, to }),
                    Node::Xor([a, b]) => {
                        round.locals.push(Local::Xor { a: read(a).0, b: read(b).0, to });
                        release(at, &slot, &mut free);
                    }
                    Node::False => {}
                }
            }
            rounds.push(round);
        }
        let output =
            |signal: &Signal| passed(signal).unwrap_or(Output::Computed((slot[signal.node()], signal.is_inverted())));
        let ands = rounds.iter().map(|round| round.ands.len()).sum();
        Self { rounds, outputs: outputs.iter().map(output).collect(), slots, ands }
    }

    /// Of the gates that `build` makes, and the outputs that it gives.
    pub(crate) fn built(build: impl FnOnce(&mut Netlist) -> Vec<Signal>) -> Self {
        let mut net = Netlist::default();
        let outputs = build(&mut net);
        Self::of(&net, &outputs)
    }

    pub(crate) fn depth(&self) -> usize {
        self.rounds.len() - 1
    }

    pub(crate) fn ands(&self) -> usize {
        self.ands
    }
}

impl Schedules {
    /// What a sort of these sizes is expected to take.
    pub(crate) fn sort(&self, sizes: [usize; 2], expected: fn([usize; 2]) -> [usize; 2]) -> [usize; 2] {
        *self.0.borrow_mut().sorts.entry(sizes).or_insert_with(|| expected(sizes))
    }

    pub(crate) fn of(&self, circuit: &Circuit, inputs: Vec<Option<bool>>) -> Rc<Schedule> {
        let Kept { circuits: kept, gates, .. } = &mut *self.0.borrow_mut();
        if *gates > KEPT_GATES {
            (*kept, *gates) = Default::default();
        }
        let key = (circuit.gates.clone(), circuit.bits.clone(), circuit.outputs.clone(), inputs);
        Rc::clone(kept.entry(key).or_insert_with_key(|key| {
            let schedule = Schedule::built(|net| net.lower(circuit, &key.3));
            *gates += schedule.ands + key.3.len();
            Rc::new(schedule)
        }))
    }
}
