//! Makes each gate once, folds constants, and knows how large each wire can be.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher};

use crate::gate::bits_of;
use crate::{Circuit, Gate, ONE, Op, Wire, ZERO, ones};

#[derive(Clone)]
pub struct Builder(RefCell<Gates>);

#[derive(Clone, Default)]
struct Gates {
    all: Vec<Gate>,
    /// It holds of every row, real or not.
    most: Vec<u64>,
    /// With a fixed hash key, so that two runs touch the same addresses.
    wires: HashMap<Gate, Wire, BuildHasherDefault<DefaultHasher>>,
}

impl Default for Builder {
    fn default() -> Self {
        let builder = Self(RefCell::default());
        assert_eq!((builder.constant(0), builder.constant(1)), (ZERO, ONE));
        builder
    }
}

macro_rules! operations {
    ($($name:ident $op:ident),*) => {$(
        pub fn $name(&self, a: Wire, b: Wire) -> Wire {
            self.apply(Op::$op, a, b)
        }
    )*};
}

impl Builder {
    fn push(&self, gate: Gate, most: u64) -> Wire {
        let Gates { all, most: bounds, wires } = &mut *self.0.borrow_mut();
        *wires.entry(gate).or_insert_with(|| {
            all.push(gate);
            bounds.push(most);
            Wire(all.len() as u32 - 1)
        })
    }

    pub fn gate(&self, wire: Wire) -> Gate {
        self.0.borrow().all[wire.index()]
    }

    pub fn most(&self, wire: Wire) -> u64 {
        self.0.borrow().most[wire.index()]
    }

    pub fn bits(&self, wire: Wire) -> u32 {
        bits_of(self.most(wire))
    }

    pub fn known(&self, wire: Wire) -> Option<u64> {
        if let Gate::Constant(word) = self.gate(wire) { Some(word) } else { None }
    }

    pub fn constant(&self, word: u64) -> Wire {
        self.push(Gate::Constant(word), word)
    }

    pub fn input(&self, number: usize, bits: u32) -> Wire {
        if bits == 0 { ZERO } else { self.push(Gate::Input(number), ones(bits)) }
    }

    pub fn position(&self) -> Wire {
        self.push(Gate::Position, ones(32))
    }

    /// Once a wire has been computed and kept, later circuits read it.
    pub fn replace(&self, wire: Wire, input: usize) {
        self.0.borrow_mut().all[wire.index()] = Gate::Input(input);
    }

    fn apply(&self, op: Op, a: Wire, b: Wire) -> Wire {
        let commutes = matches!(op, Op::Add | Op::Multiply | Op::And | Op::Or | Op::Xor | Op::Equal);
        let (left, right) = (self.most(a), self.most(b));
        let by = match (op, self.known(a), self.known(b)) {
            (_, Some(a), Some(b)) => return self.constant(op.of_constants(a, b)),
            (_, Some(_), None) if commutes => return self.apply(op, b, a),
            (Op::ShiftLeft | Op::ShiftRight, Some(0), _) | (Op::Multiply | Op::And, _, Some(0)) => return ZERO,
            (Op::Less | Op::Equal, _, by) => by,
            (_, _, Some(0)) => return a,
            (Op::Multiply, _, Some(1)) if left <= ones(32) => return a,
            (Op::And, _, Some(mask)) if ones(bits_of(left)) & !mask == 0 => return a,
            (Op::And | Op::Or, ..) if a == b => return a,
            (Op::Xor, _, Some(_)) => match self.gate(a) {
                Gate::Apply(Op::Xor, inner, mask) if mask == b => return inner,
                _ => None,
            },
            (_, _, by) => by,
        };
        let most = match op {
            Op::Add => left.saturating_add(right),
            Op::Subtract if self.known(a).is_some() && right <= left => left,
            Op::Subtract => u64::MAX,
            Op::Multiply => left.min(ones(32)) * right.min(ones(32)),
            Op::And => left.min(right),
            Op::Or | Op::Xor => ones(bits_of(left | right)),
            Op::ShiftLeft if right <= left.leading_zeros().into() => left.unbounded_shl(right as u32),
            Op::ShiftLeft => u64::MAX,
            Op::ShiftRight => op.of_constants(left, by.unwrap_or(0)),
            Op::Less | Op::Equal => 1,
        };
        if most == 0 { ZERO } else { self.push(Gate::Apply(op, a, b), most) }
    }

    operations!(add Add, subtract Subtract, multiply Multiply, and And, or Or, xor Xor, less Less, equal Equal);
    operations!(shift_left ShiftLeft, shift_right ShiftRight);

    pub fn select(&self, test: Wire, yes: Wire, no: Wire) -> Wire {
        match (test, yes, no) {
            (ONE, ..) => yes,
            _ if test == ZERO || yes == no => no,
            (_, ONE, ZERO) => test,
            (_, _, ZERO) if self.most(yes) <= 1 => self.and(test, yes),
            _ => self.push(Gate::Select(test, yes, no), self.most(yes).max(self.most(no))),
        }
    }

    pub fn not(&self, bit: Wire) -> Wire {
        self.xor(bit, ONE)
    }

    pub fn nonzero(&self, word: Wire) -> Wire {
        if self.most(word) <= 1 { word } else { self.less(ZERO, word) }
    }

    pub fn is(&self, wire: Wire, word: u64) -> Wire {
        self.equal(wire, self.constant(word))
    }

    pub fn below(&self, wire: Wire, word: u64) -> Wire {
        self.less(wire, self.constant(word))
    }

    pub fn low(&self, wire: Wire, bits: u32) -> Wire {
        self.and(wire, self.constant(ones(bits)))
    }

    pub fn up(&self, wire: Wire, bits: u32) -> Wire {
        self.shift_left(wire, self.constant(bits.into()))
    }

    pub fn down(&self, wire: Wire, bits: u32) -> Wire {
        self.shift_right(wire, self.constant(bits.into()))
    }

    pub fn all(&self, bits: impl IntoIterator<Item = Wire>) -> Wire {
        bits.into_iter().fold(ONE, |all, bit| self.and(all, bit))
    }

    pub fn any(&self, words: impl IntoIterator<Item = Wire>) -> Wire {
        // As a tree, since among parties each level is a round.
        let mut open: Vec<_> = words.into_iter().collect();
        while open.len() > 1 {
            open = open.chunks(2).map(|pair| self.or(pair[0], pair[pair.len() - 1])).collect();
        }
        open.first().copied().unwrap_or(ZERO)
    }

    pub fn select_each(&self, test: Wire, yes: &[Wire], no: &[Wire]) -> Vec<Wire> {
        yes.iter().zip(no).map(|(yes, no)| self.select(test, *yes, *no)).collect()
    }

    pub fn same(&self, a: &[Wire], b: &[Wire]) -> Wire {
        self.all(a.iter().zip(b).map(|(a, b)| if a == b { ONE } else { self.equal(*a, *b) }))
    }

    /// As in a dictionary: the first words count most.
    pub fn before(&self, a: &[Wire], b: &[Wire]) -> Wire {
        let step = |later, (a, b): (&Wire, &Wire)| self.or(self.less(*a, *b), self.and(self.equal(*a, *b), later));
        a.iter().zip(b).rev().filter(|(a, b)| a != b).fold(ZERO, step)
    }

    /// The gates that `outputs` need, and the numbers of the inputs that those read. Each gate comes just before its
    /// first use, which keeps few alive at once.
    pub fn extract(&self, outputs: &[Wire]) -> (Circuit, Vec<usize>) {
        let gates = self.0.borrow();
        let (mut circuit, mut inputs, mut placed) = (Circuit::default(), Vec::new(), vec![None; gates.all.len()]);
        let mut pending: Vec<_> = outputs.iter().rev().copied().collect();
        while let Some(wire) = pending.pop() {
            let gate = gates.all[wire.index()];
            if placed[wire.index()].is_some() {
                continue;
            }
            if let Some(missing) = gate.operands().find(|operand| placed[operand.index()].is_none()) {
                pending.extend([wire, missing]);
                continue;
            }
            let at = |wire: Wire| placed[wire.index()].unwrap_or(ZERO);
            circuit.gates.push(match gate {
                Gate::Input(number) => {
                    inputs.push(number);
                    Gate::Input(inputs.len() - 1)
                }
                Gate::Apply(op, a, b) => Gate::Apply(op, at(a), at(b)),
                Gate::Select(test, a, b) => Gate::Select(at(test), at(a), at(b)),
                Gate::Constant(_) | Gate::Position => gate,
            });
            circuit.bits.push(bits_of(gates.most[wire.index()]));
            placed[wire.index()] = Some(Wire(circuit.gates.len() as u32 - 1));
        }
        circuit.outputs = outputs.iter().filter_map(|wire| placed[wire.index()]).collect();
        (circuit, inputs)
    }
}
