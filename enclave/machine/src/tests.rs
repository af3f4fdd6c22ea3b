mod pool;

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use hadal_circuit::{Builder, ONE, ZERO};

use crate::*;

struct InMemory;

#[derive(Default)]
struct Shelf(Mutex<Vec<Vec<u8>>>);

impl Blocks for Shelf {
    fn fetch(&self, number: usize) -> Result<Vec<u8>, Halt> {
        Ok(self.0.lock().unwrap()[number].clone())
    }
}

impl Scratch for Shelf {
    fn append(&self, block: Vec<u8>) -> Result<usize, Halt> {
        let mut blocks = self.0.lock().unwrap();
        blocks.push(block);
        Ok(blocks.len() - 1)
    }
}

impl Host for InMemory {
    fn random(&self) -> u64 {
        4
    }

    fn scratch(&self) -> Result<Arc<dyn Scratch>, Halt> {
        Ok(Arc::<Shelf>::default())
    }
}

type Rows = Vec<Vec<u64>>;

/// Every path, with and without threads, helpers, room and an isolated cache, on tables of awkward sizes.
fn on_every_machine(check: impl Fn(&EnclaveMachine, &mut Rng, usize, usize)) {
    let draw = &mut Rng::with_seed(7);
    for path in Path::all() {
        for (threads, memory, isolated_cache) in
            [(1, 1 << 30, None), (2, 1 << 30, None), (2, 24 << 10, None), (1, 1 << 30, Some(8 << 10))]
        {
            let settings = Settings { path, threads, memory, isolated_cache };
            let machine = EnclaveMachine::new(settings, Arc::new(InMemory));
            let sizes =
                [0, 1, 2, 15, 16, 17, 64, 100, 512, draw.usize(..3000), draw.usize(..3000), draw.usize(17_000..40_000)];
            for rows in sizes {
                let words = draw.usize(1..6);
                check(&machine, draw, rows, words);
                if threads == 2 {
                    check(&pool::lead(settings, words, false).0, draw, rows, words);
                }
            }
        }
    }
}

fn table(draw: &mut Rng, rows: usize, words: usize) -> Rows {
    let spread = [1, 2, 9, 63][draw.usize(..4)];
    (0..rows).map(|_| (0..words).map(|_| draw.u64(..1 << spread).rotate_right(1)).collect()).collect()
}

fn load(machine: &EnclaveMachine, rows: &[Vec<u64>], words: usize) -> Vec<Column> {
    (0..words).map(|at| machine.load(&Vec::from_iter(rows.iter().map(|row| row[at])))).collect()
}

fn open(machine: &EnclaveMachine, words: &[Column]) -> Rows {
    let words = Vec::from_iter(words.iter().map(|word| machine.reveal(word, Reason::Answer).unwrap()));
    (0..words[0].len()).map(|row| words.iter().map(|word| word[row]).collect()).collect()
}

fn assert_sorted(mut found: Rows, mut given: Rows, keys: usize) {
    assert!(found.is_sorted_by_key(|row| &row[..keys]), "{} rows", given.len());
    found.sort();
    given.sort();
    assert!(found == given);
}

#[test]
fn sorts_and_merges_agree_with_the_librarys() {
    on_every_machine(|machine, draw, rows, words| {
        let (mut rows, keys) = (table(draw, rows, words), draw.usize(1..=words));
        let columns = load(machine, &rows, words);
        assert_sorted(open(machine, &machine.sort(&columns, 64 * keys, usize::MAX)), rows.clone(), keys);
        let at = draw.usize(..=rows.len());
        let (first, second) = rows.split_at_mut(at);
        let [first, second] = [first, second].map(|part| {
            part.sort();
            load(machine, part, words)
        });
        assert_sorted(open(machine, &machine.merge(&first, &second, 64 * keys)), rows.clone(), keys);

        let shift = draw.u32(20..64);
        rows.iter_mut().for_each(|row| row[0] = draw.u64(..) >> shift);
        let columns = load(machine, &rows, words);
        assert_sorted(open(machine, &machine.sort_public(&columns[0], &columns)), rows, 1);
    });
}

#[test]
fn gathering_a_public_keys_different_values_gives_the_key() {
    on_every_machine(|machine, draw, rows, _| {
        let shift = [draw.u32(1..50), draw.u32(50..64)][draw.usize(..2)];
        let keys = Vec::from_iter((0..rows).map(|_| vec![draw.u64(..) >> shift]));
        let Some([values, places]) = machine.distinct_public(&load(machine, &keys, 1)[0], u64::MAX) else {
            return assert!(rows > 8, "only a lack of memory stops it");
        };
        let values = [values];
        assert!(open(machine, &values).is_sorted_by(|one, next| one < next));
        assert!(open(machine, &machine.gather_public(&places, &values)) == keys);
    });
}

#[test]
fn expanding_undoes_compacting() {
    on_every_machine(|machine, draw, rows, words| {
        let (all, share) = (table(draw, rows, words), draw.u8(..=4));
        let places = Vec::from_iter((0..rows as u64).filter(|_| draw.u8(..4) < share));
        let keep = machine.load(&Vec::from_iter((0..rows as u64).map(|row| places.binary_search(&row).is_ok().into())));
        let kept = Vec::from_iter(places.iter().map(|row| all[*row as usize].clone()));
        let compacted = machine.compact(&load(machine, &all, words), &keep, kept.len());
        assert!(open(machine, &compacted) == kept, "{rows} rows");
        let expanded = machine.expand(&compacted, &machine.constant(1, kept.len()), &machine.load(&places), rows);
        let expanded = open(machine, &expanded);
        assert!(expanded.len() == rows && places.iter().all(|row| expanded[*row as usize] == all[*row as usize]));
    });
}

#[test]
fn scans_and_repeats_agree_with_loops() {
    on_every_machine(|machine, draw, rows, _| {
        let (words, heads) =
            (table(draw, rows, 1).concat(), Vec::from_iter((0..rows).map(|_| u64::from(draw.u8(..9) == 0))));
        type Oracle = fn(u64, u64) -> u64;
        let oracles: [(Fold, Oracle); 4] =
            [(Fold::Sum, u64::wrapping_add), (Fold::Max, u64::max), (Fold::Or, |a, b| a | b), (Fold::First, |a, _| a)];
        let backwards = machine.reverse(&machine.load(&Vec::from_iter(words.iter().rev().copied())));
        for (fold, oracle) in oracles {
            let expected = words.iter().zip(&heads).scan(0, |total, (word, head)| {
                *total = if *head == 1 { *word } else { oracle(*total, *word) };
                Some(*total)
            });
            let scanned = machine.scan(&machine.load(&heads), &[(fold, backwards.clone())]);
            assert!(open(machine, &scanned).concat() == Vec::from_iter(expected));
        }
        let (each, times) = (draw.usize(..4), draw.usize(..4));
        let expected = Vec::from_iter(words.iter().flat_map(|word| vec![*word; each])).repeat(times);
        assert!(machine.reveal(&machine.repeat(&backwards, each, times), Reason::Answer).unwrap() == expected);
    });
}

#[test]
fn circuits_agree_with_their_gates() {
    on_every_machine(|machine, draw, rows, words| {
        let (c, inputs) = (Builder::default(), table(draw, rows, words));
        let mut wires =
            Vec::from_iter((0..words).map(|at| c.input(at, 64)).chain([c.position(), c.constant(70), ONE, ZERO]));
        for _ in 0..40 {
            let [a, b, test] = [(); 3].map(|()| wires[draw.usize(..wires.len())]);
            let ops = [
                Builder::add,
                Builder::subtract,
                Builder::multiply,
                Builder::and,
                Builder::or,
                Builder::xor,
                Builder::less,
                Builder::equal,
            ];
            wires.push(match draw.usize(..11) {
                8 => c.shift_left(a, c.low(b, 7)),
                9 => c.shift_right(a, c.low(b, 7)),
                10 => c.select(c.low(test, 1), a, b),
                op => ops[op](&c, a, b),
            });
        }
        let ((circuit, used), columns) = (c.extract(&wires[wires.len() - 20..]), load(machine, &inputs, words));
        let columns = Vec::from_iter(used.iter().map(|at| columns[*at].clone()));
        let clear = |(row, position): (&Vec<u64>, u64)| {
            circuit.in_the_clear(&Vec::from_iter(used.iter().map(|at| row[*at])), position)
        };
        let expected = Vec::from_iter(inputs.iter().zip(0..).map(clear));
        assert!(open(machine, &machine.map(&circuit, &columns, rows)) == expected);
        let folds = [Fold::Sum, Fold::Max].repeat(10);
        let total = |at: usize| {
            expected.iter().fold(
                0,
                |all: u64, row| if folds[at] == Fold::Sum { all.wrapping_add(row[at]) } else { all.max(row[at]) },
            )
        };
        assert_eq!(
            open(machine, &machine.fold(&circuit, &columns, rows, &folds)),
            [Vec::from_iter((0..20).map(total))]
        );
    });
}
