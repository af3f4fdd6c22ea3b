//! What the other two parties send to one, while it sorts and compacts a small table.

use std::ops::Range;

use hadal_crypto::{Digest, SegmentKey};
use hadal_machine::Halt;
use hadal_oblivious_site::{Layout, Program};
use hadal_plan::{SegmentShape, Stored, TableFacts};
use hadal_shares_site::segment::Parts;
use hadal_shares_site::{Link, PARTIES, Seat, concealed, run, shared};
use serde_json::json;

use super::{Target, visits};

pub const TARGETS: &[Target] = &[Target { name: "rounds", run: rounds, samples }];

const WORK: Digest = Digest([0; 32]);
/// With a power of two, any place that is opened is a row's, so that any bytes lead to the end.
const ROWS: [u64; 2] = [128, 100];

/// Neighbours that send these bytes, and then hang up.
struct Script<I>(I);

impl<I: Iterator<Item = u8>> Link for Script<I> {
    fn exchange(&mut self, _: [&[u8]; 2], from: [&mut [u8]; 2]) -> Result<(), Halt> {
        for byte in from.into_iter().flatten() {
            *byte = self.0.next().ok_or(Halt::Cancelled)?;
        }
        Ok(())
    }
}

fn samples() -> Vec<Vec<u8>> {
    let sample = |seat: u8, doublings: u8| {
        let mut draw = fastrand::Rng::with_seed(seat.into());
        let noise = Vec::from_iter((0..937).map(|_| draw.u8(..)));
        [&[seat, doublings][..], &WORK.0, &WORK.0, &noise].concat()
    };
    vec![sample(0, 15), sample(1, 15), sample(2, 15), sample(3, 15), sample(0, 1), sample(1, 3), sample(2, 5)]
}

/// The key is wide enough for quicksort.
fn sorting() -> Program {
    let number = |most: &str| json!({"kind": {"Number": ["0x0", most]}, "may_be_null": true});
    let shapes = json!([number("0xffffffff"), {"kind": {"Text": 0}, "may_be_null": true}, number("0x9")]);
    let by = json!([{"column": 0, "is_descending": false, "nulls_first": false}]);
    let steps = json!([
        {"inputs": [], "action": {"Scan": {"table": 0, "columns": [[0, 0], [2, 2]]}}},
        {"inputs": [0], "action": {"Sort": {"by": by, "keep": null}}},
    ]);
    let tables = json!([{"name": "visits", "shapes": shapes}]);
    let program = json!({"tables": tables, "steps": steps, "outputs": [0, 2], "isolated_cache": false});
    Program::decode(&[&[1], program.to_string().as_bytes()].concat()).unwrap()
}

/// One byte chooses the party and the table, and one how often the rest is sent, so that a short input reaches late rounds.
fn rounds(input: &[u8]) -> Option<()> {
    let ([seat, doublings], sent) = input.split_first_chunk::<2>()?;
    let (number, rows) = (usize::from(*seat) % PARTIES, ROWS[usize::from(*seat) / PARTIES % ROWS.len()]);
    let script = Vec::from(sent).into_iter();
    let link = Box::new(Script(std::iter::repeat_n(script, 1 << (doublings % 16)).flatten()));

    let (program, constants) = concealed(&sorting());
    let shape = SegmentShape { rows, widths: vec![0, 8, 0], run: 0 };
    let layout = Layout::of(&program.tables[0].shapes, &shape, false);
    let planes = Vec::from_iter(layout.planes().map(|plane| (*plane, vec![0; plane.rows])));
    let parts = Parts::of(&layout, &[]);
    let segment = parts.seal(&SegmentKey::from_released(&[2; 32]), &planes);
    let stored = Stored { shapes: vec![shape], is_checked: true, statistics: None };
    let table = TableFacts { rows, stored: stored.into(), ..visits() };

    let seat = Seat {
        number,
        link,
        work: WORK,
        constants: &shared(&constants, || 0)[number],
        contexts: &[vec![Vec::new()]],
        stored: &|_, _, range: Range<usize>| Ok(segment[number * parts.bytes..][range].to_vec()),
        schedules: &Default::default(),
    };
    run(&program, &[&table], seat, &mut |_| Ok(())).ok()
}
