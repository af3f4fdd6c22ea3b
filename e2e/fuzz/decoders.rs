//! One program for every decoder, since each would link Arrow anew. An input's first byte chooses one.

#![no_main]

#[path = "../engine/decoders/mutation.rs"]
mod mutation;
#[path = "../engine/decoders/targets/mod.rs"]
mod targets;
#[cfg(feature = "datafusion")]
#[path = "../engine/decoders/with_datafusion/mod.rs"]
mod with_datafusion;

use ::arrow;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

use crate::targets::Target;

fn all() -> impl Iterator<Item = &'static Target> {
    let all = targets::all();
    #[cfg(feature = "datafusion")]
    let all = all.chain(with_datafusion::all());
    all
}

fn begin() {
    // libFuzzer's hook aborts, even where Hadal catches a library's panic. One that escapes still ends the run.
    drop(std::panic::take_hook());
    let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/decoders");
    std::fs::create_dir_all(corpus).unwrap();
    for (number, target) in (0u8..).zip(all()) {
        for (at, sample) in (target.samples)().into_iter().enumerate() {
            std::fs::write(format!("{corpus}/{}-{at}", target.name), [vec![number], sample].concat()).unwrap();
        }
    }
}

fuzz_target!(init: begin(), |data: &[u8]| {
    if let Some((target, input)) = data.split_first().and_then(|(first, rest)| all().nth(usize::from(*first)).zip(Some(rest))) {
        (target.run)(input);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let draw = &mut fastrand::Rng::with_seed(seed.into());
    let json = data.get(1..size).filter(|_| seed % 4 > 0).and_then(|input| mutation::mutated_json(input, draw));
    match json.filter(|json| json.len() < most) {
        Some(json) => {
            data[1..=json.len()].copy_from_slice(&json);
            json.len() + 1
        }
        None => fuzzer_mutate(data, size, most),
    }
});
