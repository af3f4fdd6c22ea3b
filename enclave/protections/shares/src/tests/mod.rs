//! Three parties on threads of their own.

mod steps;
mod view;

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use hadal_crypto::Digest;
use hadal_machine::{Column, Halt};
use hadal_plan::Traffic;

use crate::bit::Bit;
use crate::machine::{SharesMachine, bits_of, column};
use crate::party::{Link, Party, Plant};
use crate::{Schedules, plane};

/// For each round: the lengths sent to each side, and what came from each.
type Transcript = Vec<([usize; 2], [Vec<u8>; 2])>;

struct Pipes {
    to: [Sender<Vec<u8>>; 2],
    from: [Receiver<Vec<u8>>; 2],
    transcript: Arc<Mutex<Transcript>>,
}

impl Link for Pipes {
    fn exchange(&mut self, to: [&[u8]; 2], mut from: [&mut [u8]; 2]) -> Result<(), Halt> {
        for (pipe, bytes) in self.to.iter().zip(to).filter(|(_, bytes)| !bytes.is_empty()) {
            pipe.send(bytes.to_vec()).map_err(|_| Halt::Cancelled)?;
        }
        for (pipe, bytes) in self.from.iter().zip(&mut from).filter(|(_, bytes)| !bytes.is_empty()) {
            bytes.copy_from_slice(&pipe.recv().map_err(|_| Halt::Cancelled)?);
        }
        self.transcript.lock().unwrap().push((to.map(<[u8]>::len), from.map(|bytes| bytes.to_vec())));
        Ok(())
    }
}

fn ring() -> Vec<Pipes> {
    let [(down, mut from_next), (up, mut from_previous)] =
        [(); 2].map(|()| (0..3).map(|_| channel()).unzip::<_, _, Vec<_>, Vec<_>>());
    let pipes = |party: usize| Pipes {
        to: [down[(party + 2) % 3].clone(), up[(party + 1) % 3].clone()],
        from: [from_previous.remove(0), from_next.remove(0)],
        transcript: Arc::default(),
    };
    (0..3).map(pipes).collect()
}

/// What one party saw, after the keys were agreed.
struct View {
    transcript: Transcript,
    opened: Vec<(&'static str, Vec<u64>)>,
    shares: Vec<[Vec<u64>; 2]>,
}

struct Outcome {
    columns: Vec<Vec<u64>>,
    views: Vec<View>,
    predicted: Traffic,
}

/// Columns of words, each of some bits.
type Given<'a> = &'a [(Vec<u64>, usize)];

/// With `is_masked` false, share 2 is the secret itself and the others are zero, which party 0 cannot tell.
fn together(
    given: Given,
    is_masked: bool,
    plant: Option<Plant>,
    work: impl Fn(&SharesMachine, &[Column]) -> Vec<Column> + Sync,
) -> Outcome {
    let play = |(number, pipes): (usize, Pipes)| {
        let (transcript, mut random) = (Arc::clone(&pipes.transcript), fastrand::Rng::with_seed(7));
        let mut party = Party::seated(number, Box::new(pipes), Digest([0; 32]), &Schedules::default()).unwrap();
        party.plant = plant;
        let dealt = |(words, bits): &(Vec<u64>, usize)| {
            let bit = |plane: Vec<u64>| {
                let [first, second] =
                    [(); 2].map(|()| Vec::from_iter(plane.iter().map(|_| if is_masked { random.u64(..) } else { 0 })));
                let third = (0..plane.len()).map(|at| plane[at] ^ first[at] ^ second[at]).collect();
                let shares = [first, second, third];
                Bit::of([0, 1].map(|at| shares[(number + at) % 3].clone()))
            };
            column(words.len(), plane::of_rows(words.len(), *bits, |row| words[row]).into_iter().map(bit).collect())
        };
        let (inputs, machine) = (Vec::from_iter(given.iter().map(dealt)), SharesMachine { party, constants: None });
        let shares = work(&machine, &inputs)
            .into_iter()
            .map(|word| machine.party.lanes(bits_of(&word), word.rows()).remove(0).shares);
        let (shares, transcript) = (shares.collect(), transcript.lock().unwrap().split_off(1));
        View { transcript, opened: machine.party.opened.take(), shares }
    };
    let views: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = ring().into_iter().enumerate().map(|seat| scope.spawn(|| play(seat))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let opened = |at: usize| {
        (0..3).for_each(|party| assert!(views[party].shares[at][1] == views[(party + 1) % 3].shares[at][0]));
        (0..views[0].shares[at][0].len())
            .map(|row| views.iter().fold(0, |word, view| word ^ view.shares[at][0][row]))
            .collect()
    };
    let machine = SharesMachine { party: Party::rehearsing(&Schedules::default()), constants: None };
    work(&machine, &Vec::from_iter(given.iter().map(|(words, bits)| column(words.len(), vec![Bit::Absent; *bits]))));
    Outcome { columns: (0..views[0].shares.len()).map(opened).collect(), predicted: machine.party.predicted(), views }
}

impl Outcome {
    fn counted(&self) -> Traffic {
        let sent = self.views.iter().flat_map(|view| &view.transcript).flat_map(|(sent, _)| sent).sum::<usize>();
        Traffic {
            bytes: sent as u64,
            rounds: self.views.iter().map(|view| view.transcript.len() as u64).max().unwrap(),
        }
    }
}
