//! Boolean circuits, with their AND gates in layers. Each AND costs every pair in a block two oblivious transfers, and each
//! layer a round, so these are built bit by bit, and not from the words of `hadal-circuit`.

mod number;

use std::cell::RefCell;

pub use self::number::{Fraction, Number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bit(u32);

pub(crate) const ZERO: Bit = Bit(0);
pub(crate) const ONE: Bit = Bit(1);

#[derive(Clone, Copy)]
enum Gate {
    Given,
    Xor(Bit, Bit),
    And(Bit, Bit),
}

/// What a program is written against. It records gates, and works out those of constants at once.
pub struct Builder {
    gates: RefCell<Vec<Gate>>,
    inputs: RefCell<Vec<Bit>>,
}

/// Each gate is its output and its two inputs. The XORs may read the ANDs, and each other in order.
#[derive(Default)]
struct Layer {
    ands: Vec<[u32; 3]>,
    xors: Vec<[u32; 3]>,
}

pub(crate) struct Circuit {
    wires: usize,
    inputs: Vec<Bit>,
    layers: Vec<Layer>,
    outputs: Vec<Bit>,
}

impl Default for Builder {
    fn default() -> Self {
        Self { gates: RefCell::new(vec![Gate::Given; 2]), inputs: RefCell::default() }
    }
}

impl Builder {
    fn push(&self, gate: Gate) -> Bit {
        let mut gates = self.gates.borrow_mut();
        gates.push(gate);
        Bit(gates.len() as u32 - 1)
    }

    pub(crate) fn input_bit(&self) -> Bit {
        let bit = self.push(Gate::Given);
        self.inputs.borrow_mut().push(bit);
        bit
    }

    pub fn xor(&self, one: Bit, other: Bit) -> Bit {
        match (one, other) {
            (ZERO, bit) | (bit, ZERO) => bit,
            _ if one == other => ZERO,
            _ => self.push(Gate::Xor(one, other)),
        }
    }

    pub fn and(&self, one: Bit, other: Bit) -> Bit {
        match (one, other) {
            (ZERO, _) | (_, ZERO) => ZERO,
            (ONE, bit) | (bit, ONE) => bit,
            _ if one == other => one,
            _ => self.push(Gate::And(one, other)),
        }
    }

    pub fn not(&self, bit: Bit) -> Bit {
        self.xor(bit, ONE)
    }

    /// With only the gates that these need.
    pub(crate) fn finish(&self, outputs: Vec<Bit>) -> Circuit {
        let gates = self.gates.borrow();
        let mut is_needed = vec![false; gates.len()];
        outputs.iter().for_each(|bit| is_needed[bit.0 as usize] = true);
        for (at, gate) in gates.iter().enumerate().rev() {
            if let (true, Gate::Xor(one, other) | Gate::And(one, other)) = (is_needed[at], gate) {
                (is_needed[one.0 as usize], is_needed[other.0 as usize]) = (true, true);
            }
        }
        let (mut depths, mut layers) = (vec![0; gates.len()], Vec::<Layer>::new());
        for (at, gate) in gates.iter().enumerate().filter(|(at, _)| is_needed[*at]) {
            let (Gate::Xor(one, other) | Gate::And(one, other)) = *gate else { continue };
            let is_and = matches!(gate, Gate::And(..));
            depths[at] = usize::max(depths[one.0 as usize], depths[other.0 as usize]) + usize::from(is_and);
            layers.resize_with(layers.len().max(depths[at] + 1), Layer::default);
            let layer = &mut layers[depths[at]];
            if is_and { &mut layer.ands } else { &mut layer.xors }.push([at as u32, one.0, other.0]);
        }
        Circuit { wires: gates.len(), inputs: self.inputs.borrow().clone(), layers, outputs }
    }
}

impl Circuit {
    /// The AND gates of each layer that has any.
    pub(crate) fn widths(&self) -> impl Iterator<Item = usize> {
        self.layers.iter().map(|layer| layer.ands.len()).filter(|width| *width > 0)
    }

    pub(crate) fn ands(&self) -> usize {
        self.widths().sum()
    }

    pub(crate) fn inputs(&self) -> usize {
        self.inputs.len()
    }

    /// Each lane of the words is a run of its own. `one` is the constant, or a share of it, and `and` does a whole layer.
    pub(crate) fn evaluate<E>(
        &self,
        inputs: &[u64],
        one: u64,
        mut and: impl FnMut(Vec<[u64; 2]>) -> Result<Vec<u64>, E>,
    ) -> Result<Vec<u64>, E> {
        assert_eq!(inputs.len(), self.inputs.len(), "a circuit takes all of its inputs");
        let mut wires = vec![0; self.wires];
        wires[ONE.0 as usize] = one;
        self.inputs.iter().zip(inputs).for_each(|(bit, word)| wires[bit.0 as usize] = *word);
        for Layer { ands, xors } in &self.layers {
            if !ands.is_empty() {
                let products = and(ands.iter().map(|[_, x, y]| [wires[*x as usize], wires[*y as usize]]).collect())?;
                ands.iter().zip(products).for_each(|([to, ..], product)| wires[*to as usize] = product);
            }
            xors.iter().for_each(|[to, x, y]| wires[*to as usize] = wires[*x as usize] ^ wires[*y as usize]);
        }
        Ok(self.outputs.iter().map(|bit| wires[bit.0 as usize]).collect())
    }

    pub(crate) fn in_the_clear(&self, inputs: &[u64]) -> Vec<u64> {
        let and = |pairs: Vec<[u64; 2]>| Ok::<_, std::convert::Infallible>(pairs.iter().map(|[x, y]| x & y).collect());
        let Ok(outputs) = self.evaluate(inputs, u64::MAX, and);
        outputs
    }
}
