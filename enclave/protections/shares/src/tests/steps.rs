//! Each of the machine's steps beside a plain one, and beside what a rehearsal says that it sends.

use fastrand::Rng;
use hadal_circuit::{Builder, float, ones};
use hadal_crypto::Digest;
use hadal_machine::{Column, Fold, Halt, Machine};

use super::{Given, ring, together};
use crate::Schedules;
use crate::machine::SharesMachine;
use crate::party::Party;

const SIZES: [usize; 8] = [1, 2, 3, 64, 65, 700, 4097, 9001];

fn words(draw: &mut Rng, rows: usize, bits: usize) -> (Vec<u64>, usize) {
    let word = |_| [0, u64::MAX, draw.u64(..70), draw.u64(..), draw.u64(..)][draw.usize(..5)] & ones(bits as u32);
    ((0..rows).map(word).collect(), bits)
}

/// For a step whose traffic follows from its sizes alone.
fn exactly(given: Given, work: impl Fn(&SharesMachine, &[Column]) -> Vec<Column> + Sync) -> Vec<Vec<u64>> {
    let outcome = together(given, true, None, work);
    assert_eq!(outcome.counted(), outcome.predicted);
    outcome.columns
}

#[test]
fn circuits_give_what_they_do_in_the_clear() {
    let draw = &mut Rng::with_seed(1);
    for bits in [[64, 64], [64, 7], [1, 33], [20, 20]] {
        let c = Builder::default();
        let (a, b) = (c.input(0, bits[0] as u32), c.input(1, bits[1] as u32));
        let gates = [Builder::add, Builder::subtract, Builder::multiply, Builder::and, Builder::or, Builder::xor];
        let more =
            [Builder::shift_left, Builder::shift_right, Builder::less, Builder::equal, float::add, float::divide];
        let pairs = [(a, b), (b, a), (a, c.constant(37)), (c.constant(1 << 40), b), (c.up(a, 9), c.position())];
        let mut wires: Vec<_> =
            pairs.iter().flat_map(|(a, b)| gates.iter().chain(&more).map(|gate| gate(&c, *a, *b))).collect();
        wires.extend([c.select(c.less(a, b), a, b), a]);
        let ((circuit, order), given) = (c.extract(&wires), bits.map(|bits| words(draw, 200, bits)));
        let found = exactly(&given, |machine, inputs| {
            machine.map(&circuit, &Vec::from_iter(order.iter().map(|at| inputs[*at].clone())), 200)
        });
        for row in 0..200 {
            let expected = circuit.in_the_clear(&Vec::from_iter(order.iter().map(|at| given[*at].0[row])), row as u64);
            assert_eq!(Vec::from_iter(found.iter().map(|column| column[row])), expected, "{bits:?}");
        }
    }
}

fn fold(fold: Fold, so_far: u64, word: u64) -> u64 {
    match fold {
        Fold::Sum => so_far.wrapping_add(word),
        Fold::Max => so_far.max(word),
        Fold::Or => so_far | word,
        Fold::First => so_far,
    }
}

#[test]
fn folds_and_scans_agree_with_a_loop() {
    const FOLDS: [Fold; 5] = [Fold::Sum, Fold::Or, Fold::Sum, Fold::Max, Fold::First];
    let draw = &mut Rng::with_seed(2);
    for rows in SIZES {
        let mut given = Vec::from([64, 9, 1, 40, 64].map(|bits| words(draw, rows, bits)));
        given.push(((0..rows).map(|_| u64::from(draw.u8(..20) == 0)).collect(), 1));
        for count in [3, 4] {
            let c = Builder::default();
            let circuit = c.extract(&Vec::from_iter((0..count).map(|at| c.input(at, given[at].1 as u32)))).0;
            let expected =
                (0..count).map(|at| vec![given[at].0.iter().fold(0, |all, word| fold(FOLDS[at], all, *word))]);
            assert_eq!(
                exactly(&given, |machine, inputs| machine.fold(&circuit, &inputs[..count], rows, &FOLDS[..count])),
                Vec::from_iter(expected)
            );
        }
        for has_heads in [true, false] {
            let found = exactly(&given, |machine, inputs| {
                let heads = if has_heads { inputs[5].clone() } else { machine.constant(0, rows) };
                machine.scan(&heads, &Vec::from_iter(FOLDS.into_iter().zip(inputs.to_vec())))
            });
            for (at, own) in FOLDS.into_iter().enumerate() {
                let step = |so_far: &mut u64, (word, head): (&u64, &u64)| {
                    *so_far = if has_heads && *head == 1 { *word } else { fold(own, *so_far, *word) };
                    Some(*so_far)
                };
                assert!(given[at].0.iter().zip(&given[5].0).scan(0, step).eq(found[at].clone()), "{own:?} of {rows}");
            }
        }
    }
}

#[test]
fn sorts_are_stable_by_any_width_of_key() {
    let draw = &mut Rng::with_seed(3);
    for (rows, key_bits) in SIZES.into_iter().flat_map(|rows| [2, 30, 70].map(|bits| (rows, bits))) {
        let (given, keep) = ([64, 64, 13].map(|bits| words(draw, rows, bits)), draw.usize(1..=rows.min(20)));
        let key = |row: &usize| (u128::from(given[0].0[*row]) << 64 | u128::from(given[1].0[*row])) >> (128 - key_bits);
        let expected = |order: &[usize]| {
            Vec::from_iter(given.iter().map(|(words, _)| Vec::from_iter(order.iter().map(|row| words[*row]))))
        };
        let mut order = Vec::from_iter(0..rows);
        order.chunks_mut(500).for_each(|run| run.sort_by_key(key));
        assert!(
            together(&given, true, None, |machine, inputs| machine.sort(inputs, key_bits, 500)).columns
                == expected(&order)
        );
        order.sort_by_key(key);
        let sorted = together(&given, true, None, |machine, inputs| machine.sort(inputs, key_bits, usize::MAX));
        assert!(sorted.columns == expected(&order), "{rows} rows by {key_bits} bits");
        assert!((0.6..1.6).contains(&((1 + sorted.counted().bytes) as f64 / (1 + sorted.predicted.bytes) as f64)));
        assert!(
            together(&given, true, None, |machine, inputs| machine.leading(inputs, key_bits, keep)).columns
                == expected(&order[..keep])
        );
    }
}

#[test]
fn compaction_keeps_the_order_and_expansion_undoes_it() {
    let draw = &mut Rng::with_seed(4);
    for rows in SIZES {
        let given = [words(draw, rows, 64), words(draw, rows, 1), ((0..rows as u64).collect(), 14)];
        let kept: Vec<_> = (0..rows).filter(|row| given[1].0[*row] == 1).collect();
        let bound = kept.len() + draw.usize(1..4);
        let found = exactly(&given, |machine, inputs| {
            let front = machine.compact(inputs, &inputs[1], bound);
            [front[0].clone(), machine.expand(&front, &front[1], &front[2], rows).remove(0)].into()
        });
        assert!(kept.iter().map(|row| given[0].0[*row]).eq(found[0][..kept.len()].to_vec()) && found[0].len() == bound);
        assert!((0..rows).map(|row| given[0].0[row] * given[1].0[row]).eq(found[1].clone()), "{rows} rows");
    }
}

#[test]
fn rows_are_cut_joined_turned_and_repeated_without_a_message() {
    let given = [words(&mut Rng::with_seed(5), 150, 64)];
    let outcome = together(&given, true, None, |machine, inputs| {
        let (middle, one) = (machine.slice(&inputs[0], 3..140), machine.slice(&inputs[0], 77..78));
        vec![
            machine.reverse(&machine.concat(&[machine.constant(5, 2), middle.clone(), machine.repeat(&one, 70, 1)])),
            machine.repeat(&middle, 3, 2),
        ]
    });
    let words = &given[0].0;
    assert!([&[5, 5], &words[3..140], &[words[77]; 70]].concat().iter().rev().eq(&outcome.columns[0]));
    assert_eq!(Vec::from_iter(words[3..140].iter().flat_map(|word| [*word; 3])).repeat(2), outcome.columns[1]);
    assert_eq!(outcome.counted().bytes, 0);
}

#[test]
fn a_party_with_other_work_is_named_by_both_of_its_neighbours() {
    let seat = |(number, pipes)| {
        std::thread::spawn(move || {
            Party::seated(number, Box::new(pipes), Digest([u8::from(number == 1); 32]), &Schedules::default()).err()
        })
    };
    let halts: Vec<_> =
        Vec::from_iter(ring().into_iter().enumerate().map(seat)).into_iter().map(|own| own.join().unwrap()).collect();
    assert!(matches!(halts[..], [Some(Halt::Party(1, _)), Some(_), Some(Halt::Party(1, _))]));
}
