//! `hadal-audit CASE PATH FILL`: the program that valgrind watches. `hadal audit` starts it.
//!
//! All that differs between fills is done before the line `@begin`, and in memory of the same sizes.

mod host;
mod kernel;
#[allow(unsafe_code)]
mod memcheck;

use std::collections::BTreeMap;
use std::error::Error;
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use hadal_audit::{Case, Fill, Plant, line};
use hadal_machine::{BLOCK_ROWS, Column, EnclaveMachine, Path, Settings};
use hadal_oblivious_site::{AnswerBlock, Layout, Plane, is_public, run};
use hadal_plan::TableFacts;

use crate::host::{Stored, Watched};

const ISOLATED_CACHE: usize = 1 << 12;

/// In one write, so that valgrind's lines cannot split it.
fn say(line: &str) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

fn saw(what: &str, size: usize) {
    say(&format!("{} {what} {size}", line::TRAFFIC));
}

/// By table, segment and first block.
fn columns(case: &Case, tables: &[TableFacts], fill: Fill) -> BTreeMap<(usize, usize, usize), Column> {
    let mut all = BTreeMap::new();
    for (table, (facts, declared)) in tables.iter().zip(&case.program.tables).enumerate() {
        for (segment, shape) in facts.stored.shapes.iter().enumerate() {
            let layout = Layout::of(&declared.shapes, shape, facts.policy.row_tier.is_some());
            let planes =
                layout.columns.iter().enumerate().flat_map(|(at, (_, planes))| {
                    planes.iter().map(move |plane| (plane, is_public(&facts.policy, at)))
                });
            for (plane, is_public) in planes.chain(layout.real.iter().map(|plane| (plane, false))) {
                let (fill, mut random) =
                    (if is_public { Fill::Random } else { fill }, fastrand::Rng::with_seed(all.len() as u64));
                let mask = u64::MAX.checked_shr(64 - plane.bits).unwrap_or(0);
                let words = Vec::from_iter((0..plane.rows).map(|row| fill.word(row, &mut random) & mask));
                let mut blocks =
                    Vec::from_iter(words.chunks(BLOCK_ROWS).map(|words| AnswerBlock::bytes(words, plane.width())));
                blocks.iter_mut().filter(|_| !is_public).for_each(|block| memcheck::mark_secret(block));
                let stored = Stored { name: format!("plane {}", all.len()), blocks, plant: case.plant };
                all.insert(
                    (table, segment, plane.block(0).0),
                    EnclaveMachine::stored(Arc::new(stored), plane.rows, plane.width()),
                );
            }
        }
    }
    all
}

fn perform() -> Result<(), Box<dyn Error>> {
    let arguments: [String; 4] =
        Vec::from_iter(std::env::args()).try_into().map_err(|_| "run `hadal audit`, which starts this program")?;
    let [_, case, path, fill] = &arguments;
    let case: Case = serde_json::from_slice(&std::fs::read(case)?)?;
    let path = Path::all().into_iter().find(|own| own.name() == path).ok_or("valgrind's processor lacks that path")?;
    let fill = *Fill::ALL.get(fill.parse::<usize>()?).ok_or("there is no such fill")?;
    let tables = case.facts();
    let columns = columns(&case, &tables, fill);
    let isolated_cache = case.program.isolated_cache.then_some(ISOLATED_CACHE);
    let machine = EnclaveMachine::new(
        Settings { path, threads: 1, memory: case.memory, isolated_cache },
        Arc::new(Watched::new(fill)),
    );
    let planes = |table, segment, plane: &Plane| columns[&(table, segment, plane.block(0).0)].clone();
    let mut send = |block: AnswerBlock| {
        let message = block.encode();
        saw(
            "message",
            if case.plant == Some(Plant::UnpaddedMessage) { kernel::unpadded(&message) } else { message.len() },
        );
        Ok(())
    };
    say(line::BEGIN);
    run(&case.program, &Vec::from_iter(&tables), &machine, &planes, &mut send)?;
    say(line::END);
    Ok(())
}

fn main() -> ExitCode {
    perform()
        .map_err(|cause| say(&format!("{} {cause}", line::FAILED)))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
