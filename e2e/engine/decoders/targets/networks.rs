//! The messages of a network of two. To set-up and transfers, an input is all that one member receives, each
//! message after its length.

use std::ops::Range;
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, Sender, channel};

use hadal_crypto::Digest;
use hadal_graph::{
    Bounds, Design, Halt, Link, Links, Model, PROGRAMS, Run, Stage, Vertex, coordinate, disputes, is_agreed,
    program_named, take_part,
};
use hadal_plan::PrivacyCost;
use serde_json::json;

use super::{SIGNER, Target};

pub const TARGETS: &[Target] = &[
    Target { name: "edges", run: |input| reconcile(0, &mut Replay(input)), samples: || vec![opening(0, reconcile)] },
    Target {
        name: "block keys",
        run: |input| play(COORDINATOR, &mut Replay(input)),
        samples: || vec![opening(COORDINATOR, play)],
    },
    Target { name: "transfers", run: |input| play(0, &mut Replay(input)), samples: || vec![opening(0, play)] },
    Target { name: "gates", run: gates, samples: gate_samples },
    Target { name: "vertices", run: published_vertex, samples: || vec![json!(vertex(0)).to_string().into()] },
];

const COORDINATOR: usize = 2;
/// Where the transfer's messages are among those that an owner receives. GMW and aggregation have the rest.
const TRANSFER: Range<usize> = 7..10;

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let (program, bounds) = (program_named("outbreak").unwrap(), Bounds { largest: 15, outside: 0.1, penalty: 0 });
    let model = Model { program, degrees: vec![1; 2], percents: vec![50; 2], iterations: 1, bounds };
    let design = Design { model, block: 2, protects: 1, cost: PrivacyCost::of(5.0, 1e-9), fan_in: 2 };
    Run::new(design, Digest([0; 32]), SIGNER.public()).unwrap()
});

/// All that the first owner receives in a run, but with a transfer of zeros, which decrypts under any keys.
static WHOLE_RUN: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut all = heard(0, play, usize::MAX);
    all[TRANSFER].iter_mut().for_each(|message| message.fill(0));
    all
});

fn vertex(me: usize) -> Vertex {
    Vertex { figures: vec![20, 1], links: vec![Link { neighbour: 1 - me, outgoing: 5, incoming: 5 }] }
}

fn reconcile(me: usize, links: &mut dyn Links) -> Option<()> {
    let found = if me == COORDINATOR { Vec::new() } else { disputes(&RUN, me, &vertex(me), links).ok()? };
    is_agreed(&RUN, me, &found, links).ok().map(drop)
}

/// A member draws new keys each time, so a replayed transfer is read but does not decrypt.
fn play(me: usize, links: &mut dyn Links) -> Option<()> {
    if me == COORDINATOR {
        return coordinate(&RUN, &SIGNER, links).ok();
    }
    let mut reached = Stage::SettingUp;
    let _ = take_part(&RUN, me, &vertex(me), links, &mut |stage| reached = stage);
    (reached > Stage::SettingUp).then_some(())
}

/// The triples, the first layer of gates, and places from there to the noise's last layer.
fn gate_samples() -> Vec<Vec<u8>> {
    let count = WHOLE_RUN.len() - TRANSFER.end;
    let places = [0, 1, 2, count / 2, count - 1].into_iter();
    places.flat_map(|at| [0, 1].map(|form| [&(at as u16).to_le_bytes()[..], &[form], b"\xff\0\x5a"].concat())).collect()
}

/// Two bytes choose a message of GMW or aggregation. By the third, the rest either takes its place, or is repeated to fill
/// it and all after it. Only a wrong length may halt the run.
fn gates(input: &[u8]) -> Option<()> {
    let ([low, high, form], bytes) = input.split_first_chunk::<3>()?;
    let mut all = WHOLE_RUN.clone();
    let at = TRANSFER.end + usize::from(u16::from_le_bytes([*low, *high])) % (all.len() - TRANSFER.end);
    if form % 2 == 0 {
        all[at..].iter_mut().flatten().zip(bytes.iter().cycle()).for_each(|(own, byte)| *own = *byte);
    } else {
        all[at] = bytes.to_vec();
    }
    let expected = (all[at].len() != WHOLE_RUN[at].len()).then_some(Halt::Malformed(1));
    let outcome = take_part(&RUN, 0, &vertex(0), &mut Script(all.into_iter()), &mut drop);
    assert_eq!(outcome.err(), expected);
    outcome.ok().map(drop)
}

/// As a worker finds it in its member's publication.
fn published_vertex(input: &[u8]) -> Option<()> {
    let vertex: Vertex = serde_json::from_slice(input).ok()?;
    let models = PROGRAMS.map(|program| Model { program, degrees: vec![3; 4], ..RUN.design.model.clone() });
    (models.iter().filter(|model| model.check(0, &vertex).is_ok()).count() > 0).then_some(())
}

struct Script(std::vec::IntoIter<Vec<u8>>);

impl Links for Script {
    fn send(&mut self, _: usize, _: Vec<u8>) {}

    fn receive(&mut self, _: usize) -> Option<Vec<u8>> {
        self.0.next()
    }
}

struct Replay<'a>(&'a [u8]);

impl Links for Replay<'_> {
    fn send(&mut self, _: usize, _: Vec<u8>) {}

    fn receive(&mut self, _: usize) -> Option<Vec<u8>> {
        let length = u16::from_le_bytes(self.0.split_off(..2)?.try_into().ok()?);
        self.0.split_off(..usize::from(length)).map(<[u8]>::to_vec)
    }
}

#[derive(Default)]
struct Recorder {
    outboxes: Vec<Sender<Vec<u8>>>,
    inboxes: Vec<Receiver<Vec<u8>>>,
    heard: Vec<Vec<u8>>,
    most: usize,
}

impl Links for Recorder {
    fn send(&mut self, to: usize, bytes: Vec<u8>) {
        let _ = self.outboxes[to].send(bytes);
    }

    fn receive(&mut self, from: usize) -> Option<Vec<u8>> {
        (self.heard.len() < self.most).then_some(())?;
        let bytes = self.inboxes[from].recv().ok()?;
        self.heard.push(bytes.clone());
        Some(bytes)
    }
}

type Part = fn(usize, &mut dyn Links) -> Option<()>;

/// To the end of the transfer, for a [`Replay`].
fn opening(member: usize, part: Part) -> Vec<u8> {
    let counted = |bytes: Vec<u8>| [&(bytes.len() as u16).to_le_bytes()[..], &bytes].concat();
    heard(member, part, TRANSFER.end).into_iter().flat_map(counted).collect()
}

/// What that member receives when all play this part, and each stops after so many messages.
fn heard(member: usize, part: Part, most: usize) -> Vec<Vec<u8>> {
    let mut all = Vec::from_iter((0..=COORDINATOR).map(|_| Recorder { most, ..Recorder::default() }));
    for (from, to) in (0..=COORDINATOR).flat_map(|from| (0..=COORDINATOR).map(move |to| (from, to))) {
        let (outbox, inbox) = channel();
        all[from].outboxes.push(outbox);
        all[to].inboxes.push(inbox);
    }
    let start = |(me, mut links): (usize, Recorder)| {
        std::thread::spawn(move || {
            part(me, &mut links);
            links.heard
        })
    };
    let threads = Vec::from_iter(all.into_iter().enumerate().map(start));
    Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap())).remove(member)
}
