//! The oblivious operators' second machine. A column is 64 bits, and only those that are not known cost anything.

mod route;
mod scan;
mod shuffle;
mod sort;

use std::ops::Range;

use hadal_circuit::{Circuit, Gate};
use hadal_machine::{Column, Fold, Halt, Machine, Reason};

use self::route::place_bits;
use self::scan::{Folded, reach};
use crate::bit::Bit;
use crate::lane::ranges;
use crate::party::{NEXT, PREVIOUS, Party};
use crate::plane;

pub(crate) struct SharesMachine {
    pub(crate) party: Party,
    /// This party's two shares of each of the query's constants. A rehearsal has none.
    pub(crate) constants: Option<Vec<[u64; 2]>>,
}

/// The bits above those that are given are zero.
pub(crate) fn column(rows: usize, mut bits: Vec<Bit>) -> Column {
    bits.resize(64, Bit::ZERO);
    Column::new(rows, bits)
}

pub(crate) fn bits_of(column: &Column) -> &[Bit] {
    column.body::<Vec<Bit>>()
}

fn all_bits(words: &[Column]) -> Vec<Bit> {
    words.iter().flat_map(|word| bits_of(word).to_vec()).collect()
}

fn columns(rows: usize, bits: &[Bit]) -> Vec<Column> {
    bits.chunks(64).map(|word| column(rows, word.to_vec())).collect()
}

/// Moves the bits at those `places`, and leaves the others, which are the same in every row.
fn moving(mut bits: Vec<Bit>, places: &[usize], rows: usize, how: impl FnOnce(Vec<Bit>) -> Vec<Bit>) -> Vec<Column> {
    let moved = how(places.iter().map(|at| std::mem::replace(&mut bits[*at], Bit::ZERO)).collect());
    places.iter().zip(moved).for_each(|(at, bit)| bits[*at] = bit);
    columns(rows, &bits)
}

fn places_of(bits: &[Bit], is_moved: impl Fn(Option<bool>) -> bool) -> Vec<usize> {
    (0..bits.len()).filter(|at| is_moved(bits[*at].known())).collect()
}

impl SharesMachine {
    fn each_bit(&self, word: &Column, rows: usize, how: impl Fn(&Bit) -> Bit) -> Column {
        column(rows, bits_of(word).iter().map(how).collect())
    }

    fn scalar(&self, shares: [u64; 2]) -> Column {
        column(1, (0..64).map(|bit| Bit::Uniform(shares.map(|share| share >> bit & 1 == 1))).collect())
    }

    fn inputs(&self, circuit: &Circuit, words: &[Column], rows: usize) -> Vec<Bit> {
        let numbers = if circuit.gates.contains(&Gate::Position) { self.party.positions(rows, 1) } else { Vec::new() };
        all_bits(&[words, &[column(rows, numbers)]].concat())
    }

    /// The first `wanted` rows, by `more` bits and then by the words' own key.
    fn ordered(&self, words: &[Column], key_bits: usize, more: Vec<Bit>, wanted: usize) -> Vec<Column> {
        let (bits, rows) = (all_bits(words), words[0].rows());
        let (mut key, others): (Vec<_>, Vec<_>) =
            places_of(&bits, |known| known.is_none()).into_iter().partition(|at| at ^ 63 < key_bits);
        key.sort_unstable_by_key(|at| std::cmp::Reverse(at ^ 63));
        moving(bits, &[&key[..], &others].concat(), wanted, |mut bits| {
            let added = key.len()..key.len() + more.len();
            bits.splice(key.len()..key.len(), more);
            let mut sorted = self.party.sorted(&bits, added.end, rows, wanted);
            sorted.drain(added);
            sorted
        })
    }

    /// In an order that nobody knows, and under fresh shares.
    pub(crate) fn shuffled(&self, words: &[Column]) -> Vec<Column> {
        let (bits, rows, party) = (all_bits(words), words[0].rows(), &self.party);
        let places = places_of(&bits, |known| known.is_none());
        moving(bits, &places, rows, |bits| party.bits(&party.shuffle(party.lanes(&bits, rows), rows), rows, |row| row))
    }
}

/// The bits that each word's fold can set, and how to put them back in words.
fn narrowed(words: &[(Fold, &[Bit])], rows: usize) -> (Vec<Folded>, Vec<Vec<usize>>) {
    let own = |(fold, word): &(Fold, &[Bit])| {
        let places = reach(*fold, word, rows);
        ((*fold, places.iter().map(|at| word[*at].clone()).collect()), places)
    };
    words.iter().map(own).unzip()
}

fn widened(numbers: Vec<Vec<Bit>>, places: &[Vec<usize>], rows: usize) -> Vec<Column> {
    numbers
        .into_iter()
        .zip(places)
        .flat_map(|(bits, places)| moving(vec![Bit::ZERO; 64], places, rows, |_| bits))
        .collect()
}

impl Machine for SharesMachine {
    fn constant(&self, word: u64, rows: usize) -> Column {
        column(rows, (0..64).map(|bit| Bit::Known(word >> bit & 1 == 1)).collect())
    }

    fn secret(&self, number: usize) -> Option<Column> {
        self.constants.as_ref().map_or(Some([0; 2]), |all| all.get(number).copied()).map(|shares| self.scalar(shares))
    }

    fn random(&self, rows: usize) -> Column {
        let drawn = |at: usize| self.party.drawn([PREVIOUS, NEXT][at], plane::words_for(rows)).unwrap_or_default();
        column(rows, (0..64).map(|_| self.party.made(drawn)).collect())
    }

    fn slice(&self, word: &Column, rows: Range<usize>) -> Column {
        if rows.len() == word.rows() {
            word.clone()
        } else {
            self.each_bit(word, rows.len(), |bit| self.party.sliced(bit, rows.clone()))
        }
    }

    fn concat(&self, words: &[Column]) -> Column {
        let rows = words.iter().map(Column::rows).sum();
        let bit =
            |at: usize| self.party.joined(&Vec::from_iter(words.iter().map(|word| (&bits_of(word)[at], word.rows()))));
        words
            .iter()
            .find(|word| word.rows() == rows)
            .cloned()
            .unwrap_or_else(|| column(rows, (0..64).map(bit).collect()))
    }

    fn reverse(&self, word: &Column) -> Column {
        self.each_bit(word, word.rows(), |bit| self.party.moved(bit, |own| plane::reversed(own, word.rows())))
    }

    fn repeat(&self, word: &Column, each: usize, times: usize) -> Column {
        self.each_bit(word, word.rows() * each * times, |bit| self.party.repeated(bit, word.rows(), each, times))
    }

    fn map(&self, circuit: &Circuit, words: &[Column], rows: usize) -> Vec<Column> {
        let inputs = self.inputs(circuit, words, rows);
        let schedule = self.party.schedules.of(circuit, inputs.iter().map(Bit::known).collect());
        columns(rows, &self.party.evaluate(&schedule, &inputs, rows))
    }

    fn fold(&self, circuit: &Circuit, words: &[Column], rows: usize, folds: &[Fold]) -> Vec<Column> {
        let (inputs, places) = (self.inputs(circuit, words, rows), std::cell::OnceCell::new());
        let schedule = self.party.schedules.of(circuit, inputs.iter().map(Bit::known).collect());
        let (bits, left) = self.party.evaluate_in_stretches(&schedule, &inputs, rows, |bits, own_rows| {
            let (numbers, own) = narrowed(&Vec::from_iter(folds.iter().copied().zip(bits.chunks(64))), rows);
            places.get_or_init(|| own);
            self.party.condensed(numbers, own_rows)
        });
        let places = places.into_inner().unwrap_or_default();
        let numbers =
            folds.iter().zip(ranges(places.iter().map(Vec::len))).map(|(fold, range)| (*fold, bits[range].to_vec()));
        widened(self.party.folded(numbers.collect(), left), &places, 1)
    }

    fn scan(&self, heads: &Column, words: &[(Fold, Column)]) -> Vec<Column> {
        let rows = heads.rows();
        let (numbers, places) =
            narrowed(&Vec::from_iter(words.iter().map(|(fold, word)| (*fold, bits_of(word)))), rows);
        widened(self.party.scanned(&bits_of(heads)[0], numbers, rows), &places, rows)
    }

    fn sort(&self, words: &[Column], key_bits: usize, run: usize) -> Vec<Column> {
        let rows = words[0].rows();
        self.ordered(words, key_bits, self.party.positions(rows, run), rows)
    }

    fn leading(&self, words: &[Column], key_bits: usize, keep: usize) -> Vec<Column> {
        self.ordered(words, key_bits, Vec::new(), keep)
    }

    fn merges_cheaply(&self) -> bool {
        false
    }

    fn merge(&self, first: &[Column], second: &[Column], key_bits: usize) -> Vec<Column> {
        let both = first.iter().zip(second).map(|(first, second)| self.concat(&[first.clone(), second.clone()]));
        self.sort(&Vec::from_iter(both), key_bits, usize::MAX)
    }

    /// Nothing is public among the parties, so this is an ordinary sort.
    fn sort_public(&self, key: &Column, words: &[Column]) -> Vec<Column> {
        self.sort(&[std::slice::from_ref(key), words].concat(), 64, usize::MAX).split_off(1)
    }

    fn distinct_public(&self, _: &Column, _: u64) -> Option<[Column; 2]> {
        None
    }

    fn gather_public(&self, _: &Column, _: &[Column]) -> Vec<Column> {
        unreachable!("only `distinct_public` gives places")
    }

    fn compact(&self, words: &[Column], keep: &Column, bound: usize) -> Vec<Column> {
        let (bits, rows) = (all_bits(words), keep.rows());
        let (places, kept) = (places_of(&bits, |known| known != Some(false)), bound.min(rows));
        let front = moving(bits, &places, kept, |bits| self.party.compacted(&bits, &bits_of(keep)[0], rows, kept));
        front.into_iter().map(|word| self.concat(&[word, self.constant(0, bound - kept)])).collect()
    }

    fn expand(&self, words: &[Column], is_real: &Column, places: &Column, rows: usize) -> Vec<Column> {
        let (party, given) = (&self.party, is_real.rows().min(rows));
        let all = all_bits(words);
        let moved = places_of(&all, |known| known != Some(false));
        moving(all, &moved, rows, |bits| {
            let (count, mut numbers) = (bits.len(), party.positions(given, 1));
            numbers.resize(place_bits(rows), Bit::ZERO);
            let inputs = [&bits_of(is_real)[..1], &bits, &bits_of(places)[..numbers.len()], &numbers];
            let real = party.apply(inputs, given, |net, [is_real, bits, places, numbers]| {
                [bits, net.subtract(&places, &numbers)]
                    .concat()
                    .into_iter()
                    .map(|bit| net.and(is_real[0], bit))
                    .collect()
            });
            let mut real: Vec<_> =
                real.iter().map(|bit| party.joined(&[(bit, given), (&Bit::ZERO, rows - given)])).collect();
            let distance = real.split_off(count);
            party.spread(real, distance, rows)
        })
    }

    /// To all three. An answer goes to the analyst in shares instead.
    fn reveal(&self, word: &Column, reason: Reason) -> Result<Vec<u64>, Halt> {
        assert_eq!(reason, Reason::PaddedSize, "the parties may learn nothing else");
        let lanes = self.party.lanes(bits_of(word), word.rows());
        let words = self.party.open(&lanes[0], word.rows(), "a noisy size").unwrap_or_default();
        self.party.outcome().map(|()| words)
    }
}
