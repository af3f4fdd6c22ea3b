//! Helpers in the same process.

use std::collections::VecDeque;

use super::*;

/// The length of every message, both ways.
type Lengths = Arc<Mutex<Vec<usize>>>;

#[derive(Clone)]
struct Others {
    settings: Settings,
    count: usize,
    lengths: Lengths,
    /// A planted leak: zeros take no room.
    compresses: bool,
}

struct Job {
    others: Others,
    arrived: VecDeque<u64>,
    sent: Vec<u64>,
}

impl Line for Job {
    fn send(&mut self, words: &[u64]) -> Result<(), Halt> {
        let length = words.iter().filter(|word| **word != 0 || !self.others.compresses).count();
        self.others.lengths.lock().unwrap().push(length);
        self.sent.extend(words);
        Ok(())
    }

    fn receive(&mut self, count: usize) -> Result<Vec<u64>, Halt> {
        if self.arrived.is_empty() && !self.sent.is_empty() {
            self.arrived = self.others.help(std::mem::take(&mut self.sent))?.into();
        }
        if count <= self.arrived.len() { Ok(self.arrived.drain(..count).collect()) } else { Err(Halt::Cancelled) }
    }
}

impl Others {
    fn job(&self, arrived: Vec<u64>) -> Job {
        Job { others: self.clone(), arrived: arrived.into(), sent: Vec::new() }
    }

    fn help(&self, job: Vec<u64>) -> Result<Vec<u64>, Halt> {
        let mut line = self.job(job);
        EnclaveMachine::new(self.settings, Arc::new(InMemory)).help(&mut line, &|_| None).map(|_| line.sent)
    }
}

impl Helpers for Others {
    fn count(&self) -> usize {
        self.count
    }

    fn least_rows(&self) -> usize {
        1
    }

    fn call(&self, _: usize) -> Result<Box<dyn Line>, Halt> {
        Ok(Box::new(self.job(Vec::new())))
    }
}

pub(super) fn lead(settings: Settings, count: usize, compresses: bool) -> (EnclaveMachine, Lengths) {
    let others = Others { settings, count, lengths: Lengths::default(), compresses };
    (EnclaveMachine::new(settings, Arc::new(InMemory)).with_helpers(Box::new(others.clone())), others.lengths)
}

fn settings(memory: usize) -> Settings {
    Settings { path: Path::fastest(), threads: 1, memory, isolated_cache: None }
}

/// Long enough to be worth sending its input for.
fn long_circuit(constant: u64) -> Circuit {
    let c = Builder::default();
    let last = (0..40).fold(c.input(0, 64), |wire, _| c.xor(c.add(wire, c.position()), c.constant(constant)));
    c.extract(&[last]).0
}

#[test]
fn the_size_of_no_message_depends_on_a_value() {
    let lengths = |memory, compresses, most: u64| {
        let ((machine, lengths), draw) = (lead(settings(memory), 2, compresses), &mut Rng::with_seed(most));
        let columns = [(); 2].map(|()| machine.load(&Vec::from_iter((0..3000).map(|_| draw.u64(..most)))));
        let sorted = machine.sort(&columns, 64, usize::MAX);
        let after_sort = lengths.lock().unwrap().len();
        machine.fold(&long_circuit(most | 2), &sorted[..1], 3000, &[Fold::Sum]);
        let lengths = lengths.lock().unwrap().clone();
        assert!(0 < after_sort && after_sort < lengths.len(), "both steps are shared");
        lengths
    };
    // With the smaller memory it is a column sort.
    for memory in [1 << 30, 24 << 10] {
        assert_eq!(lengths(memory, false, 1), lengths(memory, false, 1 << 60));
        assert_ne!(lengths(memory, true, 1), lengths(memory, true, 1 << 60));
    }
}

#[test]
fn a_shared_total_keeps_each_rows_number() {
    let (circuit, words) = (long_circuit(99), Vec::from_iter(5..3005));
    let expected =
        words.iter().zip(0..).map(|(word, row)| circuit.in_the_clear(&[*word], row)[0]).fold(0, u64::wrapping_add);
    let (machine, lengths) = lead(settings(1 << 30), 3, false);
    assert_eq!(open(&machine, &machine.fold(&circuit, &[machine.load(&words)], 3000, &[Fold::Sum])), [[expected]]);
    assert!(!lengths.lock().unwrap().is_empty());
}

#[test]
fn a_garbled_job_brings_no_helper_down() {
    let others = Others { settings: settings(1 << 20), count: 0, lengths: Lengths::default(), compresses: false };
    let circuit = long_circuit(7).to_words();
    let column = [10, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0, 4, 3, 2, 1];
    let sort = [&[5, 0, 1, 4, 64, 4], &column[..]].concat();
    let fold = [&[5, 1, 1, 4, 128, 0, circuit.len() as u64], &circuit[..], &column].concat();
    assert_eq!(others.help(sort.clone()), Ok(vec![1, 2, 3, 4]));
    assert_eq!(others.help(fold.clone()).map(|totals| totals.len()), Ok(1));
    for job in [sort, fold] {
        for (at, word) in (0..job.len()).flat_map(|at| [0, 1, 2, 9, 1 << 40, u64::MAX].map(|word| (at, word))) {
            let _ = others.help([&job[..at], &[word], &job[at + 1..]].concat());
        }
    }
}
