//! The messages of a network of two. An input is all that one member receives, each message after its length.

use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, Sender, channel};

use hadal_crypto::Digest;
use hadal_graph::{
    Bounds, Design, Link, Links, Model, Run, Stage, Vertex, coordinate, disputes, is_agreed, program_named, take_part,
};
use hadal_plan::PrivacyCost;

use super::{SIGNER, Target};

pub const TARGETS: &[Target] = &[
    Target { name: "edges", run: |input| reconcile(0, &mut Replay(input)), samples: || vec![heard(0, reconcile)] },
    Target {
        name: "block keys",
        run: |input| play(COORDINATOR, &mut Replay(input)),
        samples: || vec![heard(COORDINATOR, play)],
    },
    Target { name: "transfers", run: |input| play(0, &mut Replay(input)), samples: || vec![heard(0, play)] },
];

const COORDINATOR: usize = 2;
/// To the end of the first transfer. Any bytes of the right length are valid after that.
const MESSAGES: usize = 10;

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let (program, bounds) = (program_named("outbreak").unwrap(), Bounds { largest: 15, outside: 0.1, penalty: 0 });
    let model = Model { program, degrees: vec![1; 2], percents: vec![50; 2], iterations: 1, bounds };
    let design = Design { model, block: 2, protects: 1, cost: PrivacyCost::of(5.0, 1e-9), fan_in: 2 };
    Run::new(design, Digest([0; 32]), SIGNER.public()).unwrap()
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
}

impl Links for Recorder {
    fn send(&mut self, to: usize, bytes: Vec<u8>) {
        let _ = self.outboxes[to].send(bytes);
    }

    fn receive(&mut self, from: usize) -> Option<Vec<u8>> {
        (self.heard.len() < MESSAGES).then_some(())?;
        let bytes = self.inboxes[from].recv().ok()?;
        self.heard.push([&(bytes.len() as u16).to_le_bytes()[..], &bytes].concat());
        Some(bytes)
    }
}

/// What that member receives when all play this part.
fn heard(member: usize, part: fn(usize, &mut dyn Links) -> Option<()>) -> Vec<u8> {
    let mut all = Vec::from_iter((0..=COORDINATOR).map(|_| Recorder::default()));
    for (from, to) in (0..=COORDINATOR).flat_map(|from| (0..=COORDINATOR).map(move |to| (from, to))) {
        let (outbox, inbox) = channel();
        all[from].outboxes.push(outbox);
        all[to].inboxes.push(inbox);
    }
    let start = |(me, mut links): (usize, Recorder)| {
        std::thread::spawn(move || {
            part(me, &mut links);
            links.heard.concat()
        })
    };
    let threads = Vec::from_iter(all.into_iter().enumerate().map(start));
    Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap())).remove(member)
}
