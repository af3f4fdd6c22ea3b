//! A circuit as words, for another worker. Its length says nothing of its constants.

use crate::{Circuit, Gate, Op, Wire};

const OPS: [Op; 10] =
    [Op::Add, Op::Subtract, Op::Multiply, Op::And, Op::Or, Op::Xor, Op::ShiftLeft, Op::ShiftRight, Op::Less, Op::Equal];
const GATE_WORDS: usize = 5;

impl Circuit {
    pub fn to_words(&self) -> Vec<u64> {
        let at = |wire: &Wire| u64::from(wire.0);
        let gate = |(gate, bits): (&Gate, &u32)| {
            let [kind, a, b, c] = match gate {
                Gate::Input(input) => [0, *input as u64, 0, 0],
                Gate::Constant(word) => [1, *word, 0, 0],
                Gate::Position => [2, 0, 0, 0],
                Gate::Apply(op, a, b) => [3, OPS.iter().take_while(|own| *own != op).count() as u64, at(a), at(b)],
                Gate::Select(test, a, b) => [4, at(test), at(a), at(b)],
            };
            [kind, a, b, c, u64::from(*bits)]
        };
        let gates = self.gates.iter().zip(&self.bits).flat_map(gate);
        [self.gates.len() as u64].into_iter().chain(gates).chain(self.outputs.iter().map(at)).collect()
    }

    /// `None` unless each gate reads only earlier ones, and one of that many inputs.
    pub fn from_words(words: &[u64], inputs: usize) -> Option<Self> {
        let (count, words) = words.split_first()?;
        let (gates, outputs) = words.split_at_checked((*count as usize).checked_mul(GATE_WORDS)?)?;
        let (mut circuit, wire) = (Self::default(), |at: u64, end: usize| (at < end as u64).then_some(Wire(at as u32)));
        for (end, &[kind, a, b, c, bits]) in gates.as_chunks::<GATE_WORDS>().0.iter().enumerate() {
            circuit.gates.push(match kind {
                0 if a < inputs as u64 => Gate::Input(a as usize),
                1 => Gate::Constant(a),
                2 => Gate::Position,
                3 => Gate::Apply(*OPS.get(a as usize)?, wire(b, end)?, wire(c, end)?),
                4 => Gate::Select(wire(a, end)?, wire(b, end)?, wire(c, end)?),
                _ => return None,
            });
            circuit.bits.push(bits.min(64) as u32);
        }
        circuit.outputs = outputs.iter().map(|at| wire(*at, circuit.gates.len())).collect::<Option<_>>()?;
        Some(circuit)
    }
}
