//! What one party sees must not depend on the data. Each test is run again with the fault that it is there to find.

use std::collections::HashSet;

use hadal_circuit::Builder;
use hadal_machine::{Column, Fold, Machine};

use super::{Outcome, View, together};
use crate::machine::SharesMachine;
use crate::party::Plant;

const ROWS: usize = 1 << 15;
const ALLOWED: [&str; 3] = ["a masked number", "shuffled places", "comparisons of shuffled rows"];

/// Every kind of message but quicksort's.
fn work(machine: &SharesMachine, inputs: &[Column]) -> Vec<Column> {
    let c = Builder::default();
    let less = machine.map(&c.extract(&[c.less(c.input(0, 8), c.input(1, 8))]).0, inputs, ROWS).remove(0);
    let sums = machine.scan(&less, &[(Fold::Sum, inputs[0].clone())]);
    machine.compact(&[sums[0].clone(), inputs[1].clone()], &less, ROWS)
}

fn on(words: impl Fn(u64) -> u64, plant: Option<Plant>) -> Outcome {
    together(&[0, 1].map(|at| (Vec::from_iter((0..ROWS as u64).map(|row| words(row + at))), 8)), false, plant, work)
}

#[test]
fn the_rounds_and_their_lengths_are_the_same_whatever_the_data() {
    let shape = |view: &View| {
        Vec::from_iter(view.transcript.iter().map(|(sent, taken)| (*sent, taken.each_ref().map(Vec::len))))
    };
    let (zeros, varied) = (on(|_| 0, None), on(|row| row * 77 % 256, None));
    for (one, other) in zeros.views.iter().zip(&varied.views) {
        assert_eq!(shape(one), shape(other));
        assert!(one.opened.iter().all(|(reason, _)| ALLOWED.contains(reason)));
    }
}

/// Whether each bit of the words is set about half the time, and none comes twice.
fn is_uniform(words: &[u64]) -> bool {
    let is_even = |bit: u32| {
        (words.iter().filter(|word| *word >> bit & 1 == 1).count() as f64 - words.len() as f64 / 2.0).abs()
            <= 3.5 * (words.len() as f64).sqrt()
    };
    (0..64).all(is_even) && words.iter().collect::<HashSet<_>>().len() == words.len()
}

/// Raw traffic looks random even if masks are missing, since shares do. So the shares here are all zero, and party 0's
/// streams are taken away: what is left is just the mask that it does not know.
#[test]
fn what_a_party_receives_is_uniform_once_it_takes_away_all_that_it_knows() {
    let residue = |plant| {
        let c = Builder::default();
        let circuit = c.extract(&[c.and(c.input(0, 1), c.input(1, 1))]).0;
        let rows = 64 * 2048;
        let outcome = together(&[(vec![0; rows], 1), (vec![0; rows], 1)], false, plant, |machine, inputs| {
            machine.map(&circuit, inputs, rows)
        });
        // With zero shares each party sends the XOR of its two streams, and the three messages cancel. Party 0 knows its
        // own message, so whatever it can work out is a function of that and of the one that it took.
        let words = |party: usize| crate::plane::read(&outcome.views[party].transcript[0].1[1], 8);
        let (taken, sent) = (words(0), words(2));
        [taken.clone(), taken.iter().zip(&sent).map(|(taken, sent)| taken ^ sent).collect()]
            .iter()
            .all(|words| is_uniform(words))
    };
    assert!(residue(None));
    assert!(!residue(Some(Plant::ShortMasks)) && !residue(Some(Plant::ReusedStream)));
}

/// The same of conversions and shuffles, for every party, where the secrets and all their first shares are zero.
#[test]
fn every_message_is_masked() {
    let is_masked = |plant| {
        let outcome = on(|_| 0, plant);
        let messages = outcome.views.iter().flat_map(|view| &view.transcript).flat_map(|(_, taken)| taken);
        let numbers =
            outcome.views.iter().flat_map(|view| &view.opened).filter(|(reason, _)| *reason == "a masked number");
        messages
            .map(|bytes| crate::plane::read(bytes, 8))
            .chain(numbers.map(|(_, words)| words.clone()))
            .all(|words| is_uniform(&words))
    };
    assert!(is_masked(None));
    assert!(!is_masked(Some(Plant::ShortMasks)) && !is_masked(Some(Plant::ReusedStream)));
}

/// What quicksort opens of 300 rows with these keys.
fn comparisons(key: fn(u64) -> u64, plant: Option<Plant>) -> Vec<Vec<u64>> {
    let given = [((0..300).map(|row| key(row) << 40).collect(), 64)];
    let mut outcome = together(&given, true, plant, |machine, inputs| machine.sort(inputs, 24, usize::MAX));
    outcome.views.remove(0).opened.into_iter().map(|(_, words)| words).collect()
}

#[test]
fn what_is_opened_is_of_a_random_permutation() {
    let shows_nothing = |plant| {
        // The first pivot's rank is uniform, so over 40 sorts its mean is 150, give or take 14.
        let is_even = |key: fn(u64) -> u64| {
            let runs: Vec<_> = (0..40).map(|_| comparisons(key, plant)).collect();
            let rank = |run: &Vec<Vec<u64>>| (0..299).filter(|pair| crate::plane::get(&run[0], *pair)).count();
            (70..230).contains(&(runs.iter().map(rank).sum::<usize>() / runs.len()))
                && runs.iter().collect::<HashSet<_>>().len() == runs.len()
        };
        is_even(|row| row) && is_even(|_| 0) && is_even(|row| row % 2)
    };
    assert!(shows_nothing(None));
    assert!(!shows_nothing(Some(Plant::SkippedShuffle)) && !shows_nothing(Some(Plant::TiedKeys)));

    let places = |plant| on(|_| 0, plant).views.remove(0).opened.pop().unwrap().1;
    assert!(places(None) != places(None) && places(Some(Plant::SkippedShuffle)).is_sorted());
}
