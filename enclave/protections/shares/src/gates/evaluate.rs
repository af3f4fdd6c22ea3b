//! Running a schedule. An AND is Araki and others': each party makes one share of the result from the four that it has,
//! masks it with its part of a sharing of zero, and passes it on.

use std::mem::take;
use std::ops::Range;

use hadal_machine::Path;

use super::netlist::{Netlist, Signal};
use super::schedule::{Local, Operand, Output, Round, Schedule};
use crate::bit::Bit;
use crate::party::{NEXT, PARTIES, PREVIOUS, Party};
use crate::plane::{filled, words_for};

/// Rows are taken in stretches whose live planes fit in this. Only past that do rounds grow with rows.
const STRETCH_BYTES: usize = 128 << 20;

type Slot = [Vec<u64>; 2];

impl Party {
    pub(crate) fn evaluate(&self, schedule: &Schedule, inputs: &[Bit], rows: usize) -> Vec<Bit> {
        self.evaluate_in_stretches(schedule, inputs, rows, |bits, rows| (bits, rows)).0
    }

    /// For gates that are used once.
    pub(crate) fn apply<const N: usize>(
        &self,
        inputs: [&[Bit]; N],
        rows: usize,
        build: impl FnOnce(&mut Netlist, [Vec<Signal>; N]) -> Vec<Signal>,
    ) -> Vec<Bit> {
        let schedule = Schedule::built(|net| {
            let signals = inputs.map(|bits| net.inputs(bits));
            build(net, signals)
        });
        self.evaluate(&schedule, &inputs.concat(), rows)
    }

    /// Each stretch's outputs may be `condensed` to fewer rows before the next is begun.
    pub(crate) fn evaluate_in_stretches(
        &self,
        schedule: &Schedule,
        inputs: &[Bit],
        rows: usize,
        condensed: impl Fn(Vec<Bit>, usize) -> (Vec<Bit>, usize),
    ) -> (Vec<Bit>, usize) {
        let step = 64 * (STRETCH_BYTES / 16 / schedule.slots.max(1)).max(1);
        let stretches = (0..rows.max(1)).step_by(step).map(|start| start..rows.min(start + step));
        let mut parts: Vec<_> =
            stretches.map(|own| condensed(self.stretch(schedule, inputs, own.clone(), rows), own.len())).collect();
        let (total, count) = (parts.iter().map(|(_, rows)| rows).sum(), parts[0].0.len());
        self.hold(total, parts[0].0.iter().filter(|bit| bit.known().is_none()).count());
        if parts.len() == 1 {
            return parts.swap_remove(0);
        }
        let joined = |at: usize| self.joined(&Vec::from_iter(parts.iter().map(|(bits, rows)| (&bits[at], *rows))));
        ((0..count).map(joined).collect(), total)
    }

    fn stretch(&self, schedule: &Schedule, inputs: &[Bit], rows: Range<usize>, all_rows: usize) -> Vec<Bit> {
        let words = rows.start / 64..words_for(rows.end);
        self.count(PARTIES * 8 * words.len() * schedule.ands, schedule.depth());
        let mut slots = self.is_live().then(|| self.slots(schedule, inputs, words)).flatten().unwrap_or_default();
        let mut made = vec![[None, None]; slots.len()];
        let output = |output: &Output| match *output {
            Output::Known(bit) => Bit::Known(bit),
            Output::Input(at) if rows.len() == all_rows => inputs[at].clone(),
            Output::Input(at) => self.sliced(&inputs[at], rows.clone()),
            Output::Computed(_) if slots.is_empty() => Bit::Absent,
            Output::Computed((slot, is_inverted)) => {
                let [plain, inverted] = &mut made[slot];
                let plain = plain.get_or_insert_with(|| Bit::of(take(&mut slots[slot])));
                if is_inverted {
                    inverted.get_or_insert_with(|| self.not(plain, rows.len())).clone()
                } else {
                    plain.clone()
                }
            }
        };
        schedule.outputs.iter().map(output).collect()
    }

    fn slots(&self, schedule: &Schedule, inputs: &[Bit], words: Range<usize>) -> Option<Vec<Slot>> {
        let mut slots = vec![Slot::default(); schedule.slots];
        let (mut messages, mut masks) = ([Vec::new(), Vec::new()], [vec![0; words.len()], vec![0; words.len()]]);
        for round in &schedule.rounds {
            if !round.ands.is_empty() && !words.is_empty() {
                self.multiply(round, &mut slots, &mut messages, &mut masks)?;
            }
            for local in &round.locals {
                let (Local::Load { to, .. } | Local::Xor { to, .. }) = *local;
                let mut result = take(&mut slots[to]);
                for (at, share) in result.iter_mut().enumerate() {
                    share.clear();
                    match *local {
                        Local::Xor { a, b, .. } => {
                            share.extend(slots[a][at].iter().zip(&slots[b][at]).map(|(a, b)| a ^ b))
                        }
                        Local::Load { input, .. } => match &inputs[input] {
                            Bit::Secret(shares) => share.extend_from_slice(&shares[at][words.clone()]),
                            alike => share.resize(words.len(), self.shares(alike, 1)[at][0]),
                        },
                    }
                }
                slots[to] = result;
            }
        }
        Some(slots)
    }

    fn multiply(
        &self,
        round: &Round,
        slots: &mut [Slot],
        [sent, taken]: &mut [Vec<u8>; 2],
        masks: &mut Slot,
    ) -> Option<()> {
        let words = masks[0].len();
        let length = 8 * words * round.ands.len();
        sent.resize(sent.len().max(length), 0);
        taken.resize(sent.len(), 0);
        let read = |(slot, is_inverted): Operand| {
            [0, 1].map(|at| (&slots[slot][at][..words], filled(is_inverted && self.holds(0)[at])))
        };
        for ((products, _), message) in round.ands.iter().zip(sent.chunks_exact_mut(8 * words)) {
            let [sum, mask] = masks;
            self.draw(PREVIOUS, sum).and(self.draw(NEXT, mask))?;
            round.products[products.clone()].iter().for_each(|pair| add_product(pair.map(read), sum));
            for (bytes, (sum, mask)) in message.as_chunks_mut().0.iter_mut().zip(sum.iter().zip(&*mask)) {
                *bytes = (sum ^ mask).to_le_bytes();
            }
        }
        self.exchange([&sent[..length], &[]], [&mut [], &mut taken[..length]])?;
        for (at, (_, to)) in round.ands.iter().enumerate() {
            for (share, message) in slots[*to].iter_mut().zip([&sent, &taken]) {
                share.clear();
                share.extend(
                    message[8 * words * at..][..8 * words].as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)),
                );
            }
        }
        Some(())
    }
}

/// Each share comes with what inverts it.
fn add_product([[a, next_a], [b, next_b]]: [[(&[u64], u64); 2]; 2], sum: &mut [u64]) {
    fn turned((share, turn): (&[u64], u64)) -> impl Iterator<Item = u64> {
        share.iter().map(move |word| word ^ turn)
    }
    Path::fastest().inlining(
        #[inline(always)]
        || {
            let words = turned(a).zip(turned(next_a)).zip(turned(b).zip(turned(next_b)));
            for (sum, ((a, next_a), (b, next_b))) in sum.iter_mut().zip(words) {
                *sum ^= a & (b ^ next_b) ^ next_a & b;
            }
        },
    );
}
