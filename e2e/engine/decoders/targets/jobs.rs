//! The steps that a pool's lead gives to a helper.

use std::sync::Arc;

use hadal_machine::{Blocks, EnclaveMachine, Halt, Host, Line, Path, Scratch, Settings};

use super::Target;
use super::plans::circuits;

pub const TARGETS: &[Target] = &[Target { name: "jobs", run: job, samples: jobs }];

/// A few words can stand for a column of any length, and the work follows the rows.
const MAX_ROWS: u64 = 1 << 12;

struct Lead<'a>(&'a [u64]);

impl Line for Lead<'_> {
    fn send(&mut self, _: &[u64]) -> Result<(), Halt> {
        Ok(())
    }

    fn receive(&mut self, count: usize) -> Result<Vec<u64>, Halt> {
        self.0.split_off(..count).map(<[u64]>::to_vec).ok_or(Halt::Cancelled)
    }
}

/// It has one short block at every address, and no scratch.
struct Helper;

impl Blocks for Helper {
    fn fetch(&self, _: usize) -> Result<Vec<u8>, Halt> {
        Ok((0..64).collect())
    }
}

impl Host for Helper {
    fn random(&self) -> u64 {
        0
    }

    fn scratch(&self) -> Result<Arc<dyn Scratch>, Halt> {
        Err(Halt::Memory)
    }
}

/// A sort and a fold, each of two columns that have a piece of every kind.
fn jobs() -> Vec<Vec<u8>> {
    let bytes = |words: &[u64]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let list = |bytes: Vec<u8>| [(bytes.len() as u64 / 8).to_le_bytes().to_vec(), bytes].concat();
    let pieces = [[0, 2, 0, 0, 0, 0, 0, 0, 0, 0], [1, 1, 7, 0, 0, 0, 0, 0, 0, 0], [2, 3, 1, 1, 2, 0, 0, 0, 0, 0]];
    let columns = [list(bytes(pieces.as_flattened())), bytes(&[9, 4])].concat().repeat(2);
    vec![
        [list(bytes(&[0, 2, 6, 64, 6])), columns.clone()].concat(),
        [list(bytes(&[1, 2, 6, 128, 0])), list(circuits().remove(0)), columns].concat(),
    ]
}

fn job(input: &[u8]) -> Option<()> {
    let words = Vec::from_iter(input.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)));
    words.get(3).filter(|rows| **rows <= MAX_ROWS)?;
    let settings = Settings { path: Path::fastest(), threads: 1, memory: 1 << 16, isolated_cache: None };
    let machine = EnclaveMachine::new(settings, Arc::new(Helper));
    machine.help(&mut Lead(&words), &|_| Some(Arc::new(Helper))).ok().map(drop)
}
