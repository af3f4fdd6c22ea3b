//! What a machine must be able to do to a row.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(pub(crate) u32);

pub const ZERO: Wire = Wire(0);
pub const ONE: Wire = Wire(1);

/// All are unsigned, and wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    /// The low 32 bits of one by those of the other.
    Multiply,
    And,
    Or,
    Xor,
    /// A shift by 64 or more gives zero.
    ShiftLeft,
    ShiftRight,
    /// These two give 0 or 1.
    Less,
    Equal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    Input(usize),
    Constant(u64),
    /// The row's number.
    Position,
    Apply(Op, Wire, Wire),
    /// The second if the first is 1, and the third if it is 0.
    Select(Wire, Wire, Wire),
}

/// Each gate reads only earlier ones.
#[derive(Clone, Debug, Default)]
pub struct Circuit {
    pub gates: Vec<Gate>,
    /// How many low bits of each gate can be set.
    pub bits: Vec<u32>,
    pub outputs: Vec<Wire>,
}

/// A word with its low `bits` set.
pub fn ones(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}

impl Wire {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Op {
    /// For public words only: this may branch.
    pub fn of_constants(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => (a & ones(32)) * (b & ones(32)),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.unbounded_shl(b.min(64) as u32),
            Self::ShiftRight => a.unbounded_shr(b.min(64) as u32),
            Self::Less => (a < b).into(),
            Self::Equal => (a == b).into(),
        }
    }
}

impl Gate {
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Wire> {
        let (wires, count) = match self {
            Self::Apply(_, a, b) => ([a, b, ZERO], 2),
            Self::Select(a, b, c) => ([a, b, c], 3),
            _ => ([ZERO; 3], 0),
        };
        wires.into_iter().take(count)
    }
}

impl Circuit {
    /// One row, in the clear: the oracle that machines are tested against.
    pub fn in_the_clear(&self, inputs: &[u64], position: u64) -> Vec<u64> {
        let mut words = Vec::<u64>::with_capacity(self.gates.len());
        for gate in &self.gates {
            words.push(match *gate {
                Gate::Input(at) => inputs[at],
                Gate::Constant(word) => word,
                Gate::Position => position,
                Gate::Apply(op, a, b) => op.of_constants(words[a.index()], words[b.index()]),
                Gate::Select(test, a, b) => words[if words[test.index()] == 1 { a } else { b }.index()],
            });
        }
        self.outputs.iter().map(|wire| words[wire.index()]).collect()
    }
}

/// How many it takes to write the word.
pub(crate) fn bits_of(word: u64) -> u32 {
    u64::BITS - word.leading_zeros()
}
