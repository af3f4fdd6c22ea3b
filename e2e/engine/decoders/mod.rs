//! A short, seeded run of what `e2e/fuzz` fuzzes, and the inputs that once did harm.

mod mutation;
mod targets;
mod with_datafusion;

use datafusion::arrow;
use fastrand::Rng;
use serde_json::{Value, json};

use self::targets::{TARGETS, Target};
use crate::reading_files::table;
use crate::world::{assert_says, seeds};

const INPUTS: usize = 40;

fn mutated(sample: &[u8], draw: &mut Rng) -> Vec<u8> {
    mutation::mutated_json(sample, draw).unwrap_or_else(|| {
        let (mut bytes, at) = (sample.to_vec(), draw.usize(..sample.len()));
        match draw.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes[at..].iter_mut().take(draw.usize(1..9)).for_each(|byte| *byte = 0xff),
            2 => bytes.insert(at, sample[draw.usize(..sample.len())]),
            _ => bytes[at] = draw.u8(..),
        }
        bytes
    })
}

fn target(name: &str) -> &'static Target {
    TARGETS.iter().find(|target| target.name == name).unwrap()
}

fn check(targets: &[Target]) {
    for Target { name, run, samples } in targets {
        let samples = samples();
        assert!(samples.iter().any(|sample| run(sample).is_some()), "no sample of {name} is read to its end");
        for draw in &mut seeds(0..1).map(Rng::with_seed).collect::<Vec<_>>() {
            for _ in 0..INPUTS {
                let input = mutated(&samples[draw.usize(..samples.len())], draw);
                assert!(std::panic::catch_unwind(|| run(&input)).is_ok(), "{name}: {}", input.escape_ascii());
            }
        }
    }
}

#[test]
fn a_changed_input_is_read_or_refused_and_never_panics() {
    check(TARGETS);
}

#[test]
fn so_is_one_whose_decoder_needs_datafusion() {
    check(with_datafusion::TARGETS);
}

#[test]
fn a_program_cannot_size_the_stack_or_an_allocation() {
    let Target { run, samples, .. } = target("programs");
    let sound: Value = serde_json::from_slice(&samples()[0]).unwrap();
    let with = |place: &str, value: Value| {
        let mut program = sound.clone();
        *program.pointer_mut(place).unwrap() = value;
        run(program.to_string().as_bytes())
    };
    assert!(with("/tables/0/shapes/0/kind", json!({"Number": ["0x0", "0x5"]})).is_some());
    assert!(with("/tables/0/shapes/0/kind", json!({"Number": ["0x5", "0x0"]})).is_none());
    assert!(with("/tables/0/shapes/1/kind", json!({"Text": 1u64 << 40})).is_none());
    let limits = (3..100_000).map(|at| json!({"inputs": [at], "action": {"Limit": {"skip": 0, "keep": null}}}));
    assert!(with("/steps", sound["steps"].as_array().unwrap().iter().cloned().chain(limits).collect()).is_none());
}

#[test]
fn a_small_input_cannot_stand_for_a_vast_one() {
    assert_says(table(format!("a,b{}\n{}", ",".repeat(9000), "1,2\n".repeat(100_000))), "no name and no values");
    // Wherever an Arrow stream has a length, it may claim more than any machine has.
    let stream = (target("batches").samples)().remove(0);
    for at in (0..stream.len() - 8).step_by(4) {
        let vast = [&stream[..at], &(1u64 << 46).to_le_bytes(), &stream[at + 8..]].concat();
        assert!(["batches", "files"].iter().all(|name| std::panic::catch_unwind(|| (target(name).run)(&vast)).is_ok()));
    }
    let cohort = Vec::from_iter((0..11_000).map(|id| id.to_string())).join(", ");
    assert!((target("questions").run)(format!("SELECT a FROM visits WHERE a IN ({cohort})").as_bytes()).is_some());
    let doubling = (1..40).map(|at| format!(", x{at} AS (SELECT a FROM x{0} UNION ALL SELECT a FROM x{0})", at - 1));
    let sql = format!("WITH x0 AS (SELECT a FROM visits){} SELECT a FROM x39", String::from_iter(doubling));
    assert!((target("questions").run)(sql.as_bytes()).is_none());
}
