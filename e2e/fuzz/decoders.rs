//! One program for every decoder, since each would link Arrow anew. An input's first byte chooses one.
//!
//! `HADAL_DECODERS` names those to fuzz, with commas between. A decoder's number is the same whichever are named.

#![no_main]

#[path = "../engine/decoders/mutation.rs"]
mod mutation;
#[path = "../engine/decoders/targets/mod.rs"]
mod targets;
#[cfg(feature = "datafusion")]
#[path = "../engine/decoders/with_datafusion/mod.rs"]
mod with_datafusion;

use std::path::Path;
use std::sync::LazyLock;

use ::arrow;
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};

use crate::targets::Target;

static CHOSEN: LazyLock<Vec<(u8, &Target)>> = LazyLock::new(|| {
    let all = targets::all();
    #[cfg(feature = "datafusion")]
    let all = all.chain(with_datafusion::all());
    let all = Vec::from_iter((0..).zip(all));
    let Ok(names) = std::env::var("HADAL_DECODERS") else { return all };
    let named = |name: &str| {
        all.iter().copied().find(|(_, target)| target.name == name.trim()).unwrap_or_else(|| {
            let known = Vec::from_iter(all.iter().map(|(_, target)| target.name)).join(",");
            eprintln!("There is no decoder called \"{name}\". There are: {known}");
            std::process::exit(2)
        })
    };
    names.split(',').map(named).collect()
});

fn chosen(input: &[u8]) -> Option<&'static Target> {
    CHOSEN.iter().find(|(number, _)| input.first() == Some(number)).map(|(_, target)| *target)
}

fn begin() {
    // libFuzzer's hook aborts, even where Hadal catches a library's panic. One that escapes still ends the run.
    drop(std::panic::take_hook());
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/decoders");
    std::fs::create_dir_all(&corpus).unwrap();
    for (number, target) in CHOSEN.iter() {
        let path = |at: usize| corpus.join(format!("{number}-{}-{at}", target.name));
        // Some samples take seconds to make, and with `-fork` every job starts here.
        if !path(0).exists() {
            for (at, sample) in (target.samples)().into_iter().enumerate().rev() {
                std::fs::write(path(at), [vec![*number], sample].concat()).unwrap();
            }
        }
    }
}

fuzz_target!(init: begin(), |data: &[u8]| -> Corpus {
    let Some(target) = chosen(data) else { return Corpus::Reject };
    (target.run)(&data[1..]);
    Corpus::Keep
});

// An input stays with its decoder.
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    if most < 2 {
        return size.min(most);
    }
    let draw = &mut fastrand::Rng::with_seed(seed.into());
    if chosen(&data[..size]).is_none() {
        data[0] = CHOSEN[draw.usize(..CHOSEN.len())].0;
    }
    let (input, size, most) = (&mut data[1..], size.clamp(1, most) - 1, most - 1);
    let json = (seed % 4 > 0).then(|| mutation::mutated_json(&input[..size], draw)).flatten();
    1 + match json.filter(|json| json.len() <= most) {
        Some(json) => {
            input[..json.len()].copy_from_slice(&json);
            json.len()
        }
        None => fuzzer_mutate(input, size, most),
    }
});
