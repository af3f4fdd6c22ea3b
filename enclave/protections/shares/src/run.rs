//! Running a program as one party, and rehearsing it to find what that will take.

use std::ops::Range;

use hadal_circuit::Malformed;
use hadal_crypto::Digest;
use hadal_machine::{Halt, Machine};
use hadal_oblivious_site::{Action, Answer, Failed, Layout, Plane, Planes, Program, Tables, compute};
use hadal_plan::{PaddedSize, Traffic};

use crate::Schedules;
use crate::bit::Bit;
use crate::machine::{SharesMachine, column};
use crate::party::{Link, Party};
use crate::segment::Parts;

/// Gives bytes of this party's part of a table's segment, each by its place in the program and in the manifest.
type Stored<'a> = &'a dyn Fn(usize, usize, Range<usize>) -> Result<Vec<u8>, Halt>;

/// What a party has for a run.
pub struct Seat<'a> {
    pub number: usize,
    pub link: Box<dyn Link>,
    /// Of all that the three must have in common.
    pub work: Digest,
    /// Its two shares of each constant.
    pub constants: &'a [u8],
    /// What ties each segment of each table to its place.
    pub contexts: &'a [Vec<Vec<u8>>],
    pub stored: Stored<'a>,
    pub schedules: &'a Schedules,
}

pub struct Estimate {
    pub traffic: Traffic,
    /// The bytes that a party holds of the largest step.
    pub widest: usize,
    pub sizes: Vec<PaddedSize>,
}

/// The analyst must learn neither where the dummy rows were, nor any order that the query did not ask for.
fn answer(program: &Program, tables: &Tables, machine: &SharesMachine, planes: Planes) -> Result<Answer, Failed> {
    let mut answer = compute(program, tables, machine, planes)?;
    let valid = &answer.columns[0];
    answer.columns = match program.steps.iter().any(|step| matches!(step.action, Action::Sort { .. })) {
        // It has been compacted already.
        true if program.is_joint => answer.columns.clone(),
        true => machine.compact(&answer.columns, valid, valid.rows()),
        false => machine.shuffled(&answer.columns),
    };
    machine.party.outcome()?;
    Ok(answer)
}

/// Of a program whose constants have been concealed. All but quicksort's part of the traffic is exact.
pub fn estimate(program: &Program, tables: &Tables, schedules: &Schedules) -> Result<Estimate, Failed> {
    let machine = SharesMachine { party: Party::rehearsing(schedules), constants: None };
    // To agree on the plan and on keys.
    machine.party.count(3 * 96, 1);
    let planes = |_, _, plane: &Plane| column(plane.rows, vec![Bit::Absent; plane.bits as usize]);
    let sizes = answer(program, tables, &machine, &planes)?.sizes;
    Ok(Estimate { traffic: machine.party.predicted(), widest: machine.party.widest(), sizes })
}

/// Gives this party's shares of the answer, a block at a time.
pub fn run(
    program: &Program,
    tables: &Tables,
    seat: Seat,
    send: &mut dyn FnMut(Vec<u8>) -> Result<(), Halt>,
) -> Result<(), Failed> {
    let (constants, []) = seat.constants.as_chunks().0.as_chunks() else { return Err(Malformed.into()) };
    let constants = Some(constants.iter().map(|shares: &[[u8; 8]; 2]| shares.map(u64::from_le_bytes)).collect());
    let machine = SharesMachine { party: Party::seated(seat.number, seat.link, seat.work, seat.schedules)?, constants };
    let read = |table: usize, segment: usize, plane: &Plane| {
        let (facts, damaged) = (tables[table], || Halt::Damaged(tables[table].name.clone()));
        let layout =
            Layout::of(&program.tables[table].shapes, &facts.stored.shapes[segment], facts.policy.row_tier.is_some());
        let parts = Parts::of(&layout, &seat.contexts[table][segment]);
        let seeds =
            parts.seeds(seat.number, &(seat.stored)(table, segment, 0..parts.head_bytes())?).ok_or_else(damaged)?;
        parts.bits(seat.number, &seeds, plane, &(seat.stored)(table, segment, parts.range(plane))?).ok_or_else(damaged)
    };
    let planes = |table: usize, segment: usize, plane: &Plane| {
        let bits =
            machine.party.is_live().then(|| read(table, segment, plane).map_err(|halt| machine.party.stop(halt)).ok());
        column(plane.rows, bits.flatten().unwrap_or_else(|| vec![Bit::Absent; plane.bits as usize]))
    };
    let answer = answer(program, tables, &machine, &planes)?;
    Ok(machine.party.blocks(&answer).try_for_each(send)?)
}
