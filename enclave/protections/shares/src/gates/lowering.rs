//! From a circuit on words to gates on bits.

use hadal_circuit::{Circuit, Gate, Op};

use super::netlist::{FALSE, Netlist, Signal};

impl Netlist {
    /// Its inputs are 64 bits of each word, and then those of the row's number. Gives 64 bits of each output.
    pub(super) fn lower(&mut self, circuit: &Circuit, inputs: &[Option<bool>]) -> Vec<Signal> {
        let inputs: Vec<_> = inputs.iter().map(|known| self.input(*known)).collect();
        let mut words = Vec::<Vec<Signal>>::with_capacity(circuit.gates.len());
        for (gate, bits) in circuit.gates.iter().zip(&circuit.bits) {
            let mut word = match *gate {
                Gate::Input(at) => inputs[64 * at..][..64].to_vec(),
                Gate::Position => inputs[inputs.len() - 64..].to_vec(),
                Gate::Constant(word) => (0..64).map(|bit| Signal::of(word >> bit & 1 == 1)).collect(),
                Gate::Apply(op, a, b) => self.apply(op, &words[a.index()], &words[b.index()], *bits as usize),
                Gate::Select(test, yes, no) => {
                    self.select_each(words[test.index()][0], &words[yes.index()], &words[no.index()])
                }
            };
            word.truncate(*bits as usize);
            word.resize(64, FALSE);
            words.push(word);
        }
        circuit.outputs.iter().flat_map(|wire| words[wire.index()].clone()).collect()
    }

    fn apply(&mut self, op: Op, a: &[Signal], b: &[Signal], bits: usize) -> Vec<Signal> {
        match op {
            Op::Add => self.add(&a[..bits], &b[..bits]),
            Op::Subtract => self.subtract(&a[..bits], &b[..bits]),
            Op::Multiply => {
                let mut weights = vec![Vec::new(); bits];
                for (i, j) in (0..32).flat_map(|i| (0..32).map(move |j| (i, j))).filter(|(i, j)| i + j < bits) {
                    weights[i + j].push(self.and(a[i], b[j]));
                }
                self.total(weights)
            }
            Op::And => self.each(a, b, Self::and),
            Op::Or => self.each(a, b, Self::or),
            Op::Xor => self.each(a, b, Self::xor),
            Op::ShiftLeft | Op::ShiftRight => {
                let mut word = a.to_vec();
                for step in (0..6).filter(|step| b[*step] != FALSE) {
                    let from =
                        |at: usize| if op == Op::ShiftLeft { at.wrapping_sub(1 << step) } else { at + (1 << step) };
                    let moved: Vec<_> = (0..64).map(|at| word.get(from(at)).copied().unwrap_or(FALSE)).collect();
                    word = self.select_each(b[step], &moved, &word);
                }
                let is_far = self.any(&b[6..]);
                word.into_iter().map(|bit| self.and(!is_far, bit)).collect()
            }
            Op::Less => vec![self.less(a, b)],
            Op::Equal => {
                let apart = self.each(a, b, Self::xor);
                vec![!self.any(&apart)]
            }
        }
    }
}
