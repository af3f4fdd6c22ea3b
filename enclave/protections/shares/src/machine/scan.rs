//! Folds and running folds. Sums are taken in arithmetic shares, where they need no message.

use hadal_machine::Fold;

use super::route::place_bits;
use crate::bit::Bit;
use crate::gates::{FALSE, Netlist, Schedule, Signal};
use crate::lane::ranges;
use crate::party::Party;
use crate::plane;

/// Up to this many rows, a round costs more than the gates that it would save.
const FEW_ROWS: usize = 1 << 12;
/// Each takes three rows to two, for one AND a bit. A conversion then costs little.
const CARRY_SAVE_ROUNDS: usize = 8;

/// A number's bits, and how its rows are combined.
pub(super) type Folded = (Fold, Vec<Bit>);

fn combine(net: &mut Netlist, fold: Fold, earlier: &[Signal], later: &[Signal]) -> Vec<Signal> {
    match fold {
        Fold::Sum => net.add(earlier, later),
        Fold::Or => net.each(earlier, later, Netlist::or),
        Fold::Max => {
            let is_less = net.compare(earlier, later).1;
            net.select_each(is_less, later, earlier)
        }
        Fold::First => earlier.to_vec(),
    }
}

fn flat(numbers: &[Folded]) -> Vec<Bit> {
    numbers.iter().flat_map(|(_, bits)| bits.clone()).collect()
}

fn split(bits: &[Bit], like: &[Folded]) -> Vec<Vec<Bit>> {
    ranges(like.iter().map(|(_, own)| own.len())).map(|range| bits[range].to_vec()).collect()
}

/// Which of a word's bits the fold of that many rows can set.
pub(super) fn reach(fold: Fold, word: &[Bit], rows: usize) -> Vec<usize> {
    let set: Vec<_> = (0..word.len()).filter(|at| word[*at].known() != Some(false)).collect();
    match (fold, set.first().zip(set.last())) {
        (Fold::Sum, Some((low, high))) => (*low..word.len().min(high + 1 + place_bits(rows))).collect(),
        _ => set,
    }
}

impl Party {
    /// Fewer rows with the same folds.
    pub(super) fn condensed(&self, mut numbers: Vec<Folded>, mut rows: usize) -> (Vec<Bit>, usize) {
        for _ in 0..CARRY_SAVE_ROUNDS {
            let (third, bits) = (rows.div_ceil(3), flat(&numbers));
            if rows <= FEW_ROWS || numbers.iter().any(|(fold, _)| *fold == Fold::Max) {
                break;
            }
            let [a, b, c] = [0, 1, 2].map(|at| self.stretch_of(&bits, at * third, third, rows));
            let both = self.apply([&a, &b, &c], third, |net, [a, b, c]| {
                let (mut sums, mut carries) = (Vec::new(), Vec::new());
                for ((fold, _), range) in numbers.iter().zip(ranges(numbers.iter().map(|(_, own)| own.len()))) {
                    let mut carry = FALSE;
                    for at in range {
                        let (sum, next) = if *fold == Fold::Sum {
                            net.full_adder([a[at], b[at], c[at]])
                        } else {
                            (net.or(a[at], b[at]), c[at])
                        };
                        sums.push(sum);
                        carries.push(if *fold == Fold::Sum { std::mem::replace(&mut carry, next) } else { next });
                    }
                }
                [sums, carries].concat()
            });
            let joined: Vec<_> =
                (0..bits.len()).map(|at| self.joined(&[(&both[at], third), (&both[bits.len() + at], third)])).collect();
            numbers = numbers.iter().map(|(fold, _)| *fold).zip(split(&joined, &numbers)).collect();
            rows = 2 * third;
        }
        (flat(&numbers), rows)
    }

    /// `count` rows from `start`, with zeros past the end.
    fn stretch_of(&self, bits: &[Bit], start: usize, count: usize, rows: usize) -> Vec<Bit> {
        let end = rows.min(start + count);
        let own = |bit: &Bit| match self.sliced(bit, start..end) {
            slice if end - start == count => slice,
            slice => self.joined(&[(&slice, end - start), (&Bit::ZERO, start + count - end)]),
        };
        bits.iter().map(own).collect()
    }

    /// One row.
    pub(super) fn folded(&self, numbers: Vec<Folded>, rows: usize) -> Vec<Vec<Bit>> {
        let (sums, others): (Vec<_>, Vec<_>) = numbers.iter().cloned().partition(|(fold, _)| *fold == Fold::Sum);
        let mut sums = self.summed(&sums, rows, true).into_iter();
        let (mut bits, mut rows) = (flat(&others), rows);
        while rows > 1 && !bits.is_empty() {
            let half = rows.div_ceil(2);
            let [first, second] = [0, half].map(|start| self.stretch_of(&bits, start, half, rows));
            bits = self.apply([&first, &second], half, |net, [first, second]| {
                let spans = others.iter().zip(ranges(others.iter().map(|(_, own)| own.len())));
                spans
                    .flat_map(|((fold, _), range)| combine(net, *fold, &first[range.clone()], &second[range]))
                    .collect()
            });
            rows = half;
        }
        let mut others = split(&bits, &others).into_iter();
        numbers.iter().filter_map(|(fold, _)| if *fold == Fold::Sum { sums.next() } else { others.next() }).collect()
    }

    /// The running sums, or just the last of them.
    fn summed(&self, numbers: &[Folded], rows: usize, is_total: bool) -> Vec<Vec<Bit>> {
        if numbers.iter().all(|(_, bits)| bits.is_empty()) || rows == 1 {
            return numbers.iter().map(|(_, bits)| bits.clone()).collect();
        }
        let lanes = self.to_arithmetic(&split(&flat(numbers), numbers), rows);
        let kept = if is_total { 1 } else { rows };
        let sums = lanes
            .into_iter()
            .map(|lane| lane.running_sums().mapped(|share| share[share.len().saturating_sub(kept)..].to_vec()));
        self.to_boolean(&Vec::from_iter(sums), kept)
    }

    /// A sum since the last head is the running sum, less what that was just before the head.
    pub(super) fn scanned(&self, heads: &Bit, numbers: Vec<Folded>, rows: usize) -> Vec<Vec<Bit>> {
        if heads.known() == Some(true) {
            return numbers.into_iter().map(|(_, bits)| bits).collect();
        }
        let sums: Vec<_> = numbers.iter().filter(|(fold, _)| *fold == Fold::Sum).cloned().collect();
        let running = self.summed(&sums, rows, false);
        let (mut each, has_heads) = (running.iter(), heads.known().is_none());
        let before = |(fold, bits): &Folded| match fold {
            Fold::Sum => (
                Fold::First,
                each.next().into_iter().flatten().filter(|_| has_heads).map(|bit| self.lagged(bit, 1, rows)).collect(),
            ),
            _ => (*fold, bits.clone()),
        };
        let plain: Vec<_> = numbers.iter().map(before).collect();
        let mut results = split(&self.since_heads(heads, &plain, rows), &plain);

        let is_sum = |(_, (fold, _)): &(&mut Vec<Bit>, &Folded)| *fold == Fold::Sum;
        let mut starts: Vec<_> = results.iter_mut().zip(&numbers).filter(is_sum).map(|(bits, _)| bits).collect();
        let mut totals = running.concat();
        if has_heads {
            let start: Vec<_> = starts.iter().flat_map(|bits| bits.to_vec()).collect();
            totals = self.apply([&totals, &start], rows, |net, [all, start]| {
                ranges(running.iter().map(Vec::len))
                    .flat_map(|range| net.subtract(&all[range.clone()], &start[range]))
                    .collect()
            });
        }
        starts.iter_mut().zip(split(&totals, &sums)).for_each(|(bits, total)| **bits = total);
        results
    }

    fn since_heads(&self, heads: &Bit, numbers: &[Folded], rows: usize) -> Vec<Bit> {
        let bits = flat(numbers);
        if bits.is_empty() {
            return bits;
        }
        let step = Schedule::built(|net| {
            let (earlier, later) = (net.secrets(1 + bits.len()), net.secrets(1 + bits.len()));
            let mut outputs = vec![net.or(earlier[0], later[0])];
            for ((fold, _), range) in numbers.iter().zip(ranges(numbers.iter().map(|(_, own)| own.len()))) {
                let (earlier_bits, later_bits) = (&earlier[1..][range.clone()], &later[1..][range]);
                let both = combine(net, *fold, earlier_bits, later_bits);
                outputs.extend(net.select_each(later[0], later_bits, &both));
            }
            outputs
        });
        self.prefixes(&step, [std::slice::from_ref(heads), &bits].concat(), rows).split_off(1)
    }

    /// Brent and Kung's scan, which does each step twice a row in all, and on few rows Hillis and Steele's. Every row
    /// also meets the zero above the first.
    fn prefixes(&self, step: &Schedule, bits: Vec<Bit>, rows: usize) -> Vec<Bit> {
        let after = |earlier: &[Bit], by: usize, later: &[Bit], rows: usize| {
            let earlier = earlier.iter().map(|bit| self.lagged(bit, by, rows));
            self.evaluate(step, &Vec::from_iter(earlier.chain(later.iter().cloned())), rows)
        };
        if rows <= FEW_ROWS {
            return (0..=rows.max(1).ilog2()).fold(bits, |bits, round| after(&bits, 1 << round, &bits, rows));
        }
        let half = rows.div_ceil(2);
        let [even, odd] = [false, true]
            .map(|is_odd| Vec::from_iter(bits.iter().map(|bit| self.moved(bit, |own| plane::alternate(own, is_odd)))));
        drop(bits);
        let odd = self.prefixes(step, after(&even, 0, &odd, half), half);
        let woven = |(even, odd): (&Bit, &Bit)| {
            self.made(|at| plane::interleaved(&self.shares(even, half)[at], &self.shares(odd, half)[at], rows))
        };
        after(&odd, 1, &even, half).iter().zip(&odd).map(woven).collect()
    }
}
