//! The oblivious sort on one core, beside the standard library's.

use std::sync::Arc;
use std::time::Instant;

use hadal_machine::{EnclaveMachine, Halt, Host, Machine, Path, Reason, Scratch, Settings as MachineSettings};

use crate::data::random;
use crate::{Result, Settings};

struct InMemory;

impl Host for InMemory {
    fn random(&self) -> u64 {
        u64::from_le_bytes(hadal_crypto::random())
    }

    fn scratch(&self) -> std::result::Result<Arc<dyn Scratch>, Halt> {
        Err(Halt::Memory)
    }
}

pub(crate) fn run(settings: &Settings) -> Result<()> {
    println!("\nSorting rows of a 63-bit key and 8 more bytes, on one core");
    println!("     rows   kernels  sort_unstable ms  oblivious ms   ratio  ns / (n log² n)");
    for size in [20, 24].map(|power| (f64::from(1 << power) * settings.scale.min(1.0)) as u64) {
        let rows = Vec::from_iter((0..size).map(|row| [random(row, 0) >> 1, row]));
        for path in Path::all().into_iter().rev() {
            let mut best = [f64::INFINITY; 2];
            for _ in 0..settings.runs {
                let [plain, ours] = timed(&rows, path)?;
                best = [best[0].min(plain), best[1].min(ours)];
            }
            let ([plain, ours], work) = (best.map(|seconds| seconds * 1e3), size as f64 * (size as f64).log2().powi(2));
            println!(
                "{size:9}  {:>8}  {plain:16.1}  {ours:12.1}  {:6.2}  {:15.4}",
                path.name(),
                ours / plain,
                ours * 1e6 / work
            );
        }
    }
    Ok(())
}

/// From columns to columns, so the copies into and out of the network's own layout count.
fn timed(rows: &[[u64; 2]], path: Path) -> Result<[f64; 2]> {
    let mut sorted = rows.to_vec();
    let started = Instant::now();
    sorted.sort_unstable_by_key(|row| row[0]);
    let plain = started.elapsed().as_secs_f64();

    let settings = MachineSettings { path, threads: 1, memory: usize::MAX, isolated_cache: None };
    let machine = EnclaveMachine::new(settings, Arc::new(InMemory));
    let columns = [0, 1].map(|at| machine.load(&Vec::from_iter(rows.iter().map(|row| row[at]))));
    let started = Instant::now();
    let columns = machine.sort(&columns, 64, usize::MAX);
    let ours = started.elapsed().as_secs_f64();
    for (at, column) in columns.iter().enumerate() {
        if !machine.reveal(column, Reason::Answer)?.into_iter().eq(sorted.iter().map(|row| row[at])) {
            return Err("the oblivious sort differs from the standard library's".into());
        }
    }
    Ok([plain, ours])
}
