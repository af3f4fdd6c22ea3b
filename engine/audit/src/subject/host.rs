//! Stands in for the worker's segments, scratch files and randomness, and says what a host would see of them.

use std::sync::{Arc, Mutex, PoisonError};

use hadal_audit::{Fill, Plant, line};
use hadal_machine::{Blocks, Halt, Host, Reason, Scratch};

use crate::{kernel, memcheck, saw, say};

/// A noisy size is public, so runs are compared as if the noise had given this one in each.
const PADDED_SIZE: u64 = 37;

pub struct Stored {
    pub name: String,
    pub blocks: Vec<Vec<u8>>,
    pub plant: Option<Plant>,
}

#[derive(Default)]
struct Spill(Mutex<Vec<Vec<u8>>>);

pub struct Watched(Mutex<fastrand::Rng>);

impl Blocks for Stored {
    fn fetch(&self, number: usize) -> Result<Vec<u8>, Halt> {
        saw(&self.name, number);
        self.plant.inspect(|plant| kernel::leak(*plant, self.blocks[number][0]));
        Ok(self.blocks[number].clone())
    }
}

impl Blocks for Spill {
    fn fetch(&self, number: usize) -> Result<Vec<u8>, Halt> {
        saw("scratch", number);
        Ok(self.0.lock().unwrap_or_else(PoisonError::into_inner)[number].clone())
    }
}

impl Scratch for Spill {
    fn append(&self, block: Vec<u8>) -> Result<usize, Halt> {
        saw("spill", block.len());
        let mut blocks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        blocks.push(block);
        Ok(blocks.len() - 1)
    }
}

impl Watched {
    /// The noise differs between fills too.
    pub fn new(fill: Fill) -> Self {
        Self(Mutex::new(fastrand::Rng::with_seed(fill as u64)))
    }
}

impl Host for Watched {
    fn random(&self) -> u64 {
        let mut word = [self.0.lock().unwrap_or_else(PoisonError::into_inner).u64(..)];
        memcheck::mark_secret(&mut word);
        word[0]
    }

    fn scratch(&self) -> Result<Arc<dyn Scratch>, Halt> {
        Ok(Arc::new(Spill::default()))
    }

    /// Only a padded size loses its mark. What is called public must never have had one.
    fn revealing(&self, words: &mut [u64], reason: Reason) {
        saw(&format!("{reason:?}"), words.len());
        match reason {
            Reason::PaddedSize => words.fill(PADDED_SIZE),
            Reason::Answer if memcheck::is_secret(words) => say(line::SECRET_ANSWER),
            Reason::Answer | Reason::Public => {}
        }
    }
}
