//! A circuit, run a gate at a time over a tile of rows.

use hadal_circuit::{Circuit, Gate, Op, Wire};

use super::lanes::{Lanes, mask_of};
use super::{Kernel, Path, TILE};
use crate::Fold;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Register([[u64; 4]; TILE / 4]);

#[derive(Clone, Copy)]
enum Operand {
    Register(usize),
    Word(u64),
}

#[derive(Clone, Copy)]
enum Work {
    Splat(u64),
    Position,
    Apply(Op, usize, Operand),
    Select(usize, usize, usize),
    /// Into the register's first quad, which holds the totals of four lanes.
    Fold(Fold, usize),
}

enum Step {
    Load {
        input: usize,
        into: usize,
    },
    /// Each with the register that it writes.
    Compute(Vec<(usize, Work)>),
    Store {
        output: usize,
        from: usize,
    },
}

pub(crate) struct Program {
    steps: Vec<Step>,
    registers: usize,
}

/// The first are the totals of a fold's outputs.
pub(crate) struct Registers(Vec<Register>);

impl Program {
    /// With `folds`, the outputs are folded and not stored.
    pub(crate) fn of(circuit: &Circuit, folds: &[Fold]) -> Self {
        let constant =
            |wire: Wire| if let Gate::Constant(word) = circuit.gates[wire.index()] { Some(word) } else { None };
        let in_registers = |gate: Gate| {
            let is_immediate = matches!(gate, Gate::Apply(_, _, second) if constant(second).is_some());
            gate.operands().take(if is_immediate { 1 } else { 3 })
        };
        let mut last_use = vec![None; circuit.gates.len()];
        let mut outputs = vec![Vec::new(); circuit.gates.len()];
        circuit.outputs.iter().enumerate().for_each(|(output, wire)| outputs[wire.index()].push(output));
        for (at, gate) in circuit.gates.iter().enumerate() {
            last_use[at] = (!outputs[at].is_empty()).then_some(at);
            in_registers(*gate).for_each(|operand| last_use[operand.index()] = Some(at));
        }
        let mut program = Self { steps: Vec::new(), registers: folds.len() };
        let (mut held, mut free) = (vec![0; circuit.gates.len()], Vec::new());
        for (at, gate) in circuit.gates.iter().enumerate().filter(|(at, _)| last_use[*at].is_some()).collect::<Vec<_>>()
        {
            for operand in in_registers(*gate).map(Wire::index) {
                free.extend(last_use[operand].take_if(|last| *last == at).map(|_| held[operand]));
            }
            let into = free.pop().unwrap_or(program.registers);
            (held[at], program.registers) = (into, program.registers.max(into + 1));
            let own = |wire: Wire| held[wire.index()];
            match *gate {
                Gate::Input(input) => program.steps.push(Step::Load { input, into }),
                Gate::Constant(word) => program.compute(into, Work::Splat(word)),
                Gate::Position => program.compute(into, Work::Position),
                Gate::Apply(op, a, b) => program.compute(
                    into,
                    Work::Apply(op, own(a), constant(b).map_or(Operand::Register(own(b)), Operand::Word)),
                ),
                Gate::Select(test, yes, no) => program.compute(into, Work::Select(own(test), own(yes), own(no))),
            }
            for &output in &outputs[at] {
                match folds.get(output) {
                    Some(fold) => program.compute(output, Work::Fold(*fold, into)),
                    None => program.steps.push(Step::Store { output, from: into }),
                }
            }
            free.extend((last_use[at] == Some(at)).then_some(into));
        }
        program
    }

    fn compute(&mut self, into: usize, work: Work) {
        match self.steps.last_mut() {
            Some(Step::Compute(works)) => works.push((into, work)),
            _ => self.steps.push(Step::Compute(vec![(into, work)])),
        }
    }

    pub(crate) fn registers(&self) -> Registers {
        Registers(vec![Register([[0; 4]; TILE / 4]); self.registers])
    }

    /// Runs the `rows` that begin at `position`.
    pub(crate) fn run(
        &self,
        path: Path,
        registers: &mut Registers,
        (position, rows): (usize, usize),
        mut load: impl FnMut(usize, &mut [u64]),
        mut store: impl FnMut(usize, &[u64]),
    ) {
        for step in &self.steps {
            match step {
                Step::Load { input, into } => load(*input, &mut registers.0[*into].0.as_flattened_mut()[..rows]),
                Step::Compute(works) => path.run(Compute { works, registers: &mut registers.0, position, rows }),
                Step::Store { output, from } => store(*output, &registers.0[*from].0.as_flattened()[..rows]),
            }
        }
    }
}

impl Registers {
    pub(crate) fn totals(&self, output: usize) -> [u64; 4] {
        self.0[output].0[0]
    }
}

struct Compute<'a> {
    works: &'a [(usize, Work)],
    registers: &'a mut [Register],
    position: usize,
    rows: usize,
}

#[inline(always)]
fn folded<V: Lanes>(fold: Fold, total: V, next: V) -> V {
    match fold {
        Fold::Sum => total.add(next),
        Fold::Max => total.below(next).select(next, total),
        Fold::Or | Fold::First => total.or(next),
    }
}

impl Kernel for Compute<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let (registers, quads, lanes) = (self.registers, self.rows.div_ceil(4).min(TILE / 4), V::of([0, 1, 2, 3]));
        for &(into, work) in self.works {
            macro_rules! each_quad {
                (|$quad:ident| $result:expr) => {
                    // Eight at a time, to share the loop's own cost.
                    for eight in 0..quads.div_ceil(8) {
                        for $quad in 8 * eight..8 * eight + 8 {
                            registers[into].0[$quad] = $result.words();
                        }
                    }
                };
            }
            macro_rules! each_op {
                ($op:ident, $first:ident, |$quad:ident| $second:expr) => {
                    each_op!($op, $first, $quad, $second, Add add, Subtract subtract, Multiply multiply, And and, Or or,
                        Xor xor, ShiftLeft shift_left, ShiftRight shift_right, Less below 1, Equal equals 1)
                };
                ($op:ident, $first:ident, $quad:ident, $second:expr, $($name:ident $method:ident $($bit:literal)?),*) => {
                    match $op {
                        $(Op::$name => each_quad!(|$quad| V::of(registers[$first].0[$quad]).$method($second)$(.and(V::splat($bit)))?),)*
                    }
                };
            }
            match work {
                Work::Splat(word) => each_quad!(|quad| V::splat(word)),
                Work::Position => each_quad!(|quad| lanes.add(V::splat((self.position + 4 * quad) as u64))),
                Work::Apply(op, a, Operand::Word(word)) => each_op!(op, a, |quad| V::splat(word)),
                Work::Apply(op, a, Operand::Register(b)) => each_op!(op, a, |quad| V::of(registers[b].0[quad])),
                Work::Select(test, yes, no) => each_quad!(|quad| V::of(registers[test].0[quad])
                    .equals(V::splat(1))
                    .select(V::of(registers[yes].0[quad]), V::of(registers[no].0[quad]))),
                Work::Fold(fold, from) => {
                    let (mut total, whole) = (V::of(registers[into].0[0]), self.rows / 4);
                    let quads = registers[from].0.iter().take(whole).map(|quad| V::of(*quad));
                    // The compiler leaves the choice inside one loop.
                    macro_rules! all {
                        ($fold:expr) => {
                            for quad in quads {
                                total = folded($fold, total, quad);
                            }
                        };
                    }
                    match fold {
                        Fold::Sum => all!(Fold::Sum),
                        Fold::Max => all!(Fold::Max),
                        Fold::Or | Fold::First => all!(Fold::Or),
                    }
                    if let Some(last) = registers[from].0.get(whole) {
                        let is_row = |lane: usize| mask_of((lane < self.rows % 4).into());
                        total = folded(fold, total, V::of(*last).and(V::of([is_row(0), is_row(1), is_row(2), 0])));
                    }
                    registers[into].0[0] = total.words();
                }
            }
        }
    }
}
