//! One of the three: its link to the others, the streams that it shares with each, and the count of what is sent.

use std::cell::{Cell, RefCell};

use hadal_crypto::{Digest, KEY_BYTES, SchemeKey};
use hadal_machine::Halt;
use hadal_plan::Traffic;
use hadal_schemes::stream::Stream;

use crate::Schedules;
use crate::plane;

pub const PARTIES: usize = 3;
/// Of two shares, streams or messages: the one that concerns the previous party, and the next.
pub(crate) const PREVIOUS: usize = 0;
pub(crate) const NEXT: usize = 1;

/// Connections to the previous party and to the next, which only those can read or write.
pub trait Link {
    /// Sends to both, and meanwhile fills a buffer from each.
    fn exchange(&mut self, to: [&[u8]; 2], from: [&mut [u8]; 2]) -> Result<(), Halt>;
}

/// A fault that a test plants, to show that it would be found.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(test), allow(dead_code))]
pub(crate) enum Plant {
    ShortMasks,
    ReusedStream,
    SkippedShuffle,
    TiedKeys,
}

struct Live {
    link: Box<dyn Link>,
    /// Each is known to one neighbour, and not to the other. A stream cannot be copied or turned back, and its key is
    /// dropped once it is made, so nothing can be drawn twice.
    streams: [Stream; 2],
}

pub(crate) struct Party {
    pub(crate) number: usize,
    /// Without it, this is a rehearsal, which only counts.
    live: RefCell<Option<Live>>,
    halt: RefCell<Option<Halt>>,
    /// What all three would send, by the public sizes alone.
    predicted: Cell<Traffic>,
    widest: Cell<usize>,
    pub(crate) schedules: Schedules,
    #[cfg(test)]
    pub(crate) plant: Option<Plant>,
    /// Every value that has been opened, with its reason.
    #[cfg(test)]
    pub(crate) opened: RefCell<Vec<(&'static str, Vec<u64>)>>,
}

impl Party {
    pub(crate) fn rehearsing(schedules: &Schedules) -> Self {
        Self {
            number: 0,
            live: RefCell::default(),
            halt: RefCell::default(),
            predicted: Cell::default(),
            widest: Cell::default(),
            schedules: schedules.clone(),
            #[cfg(test)]
            plant: None,
            #[cfg(test)]
            opened: RefCell::default(),
        }
    }

    /// Checks that the neighbours were given the same `work`, and agrees on a fresh key with each.
    pub(crate) fn seated(
        number: usize,
        mut link: Box<dyn Link>,
        work: Digest,
        schedules: &Schedules,
    ) -> Result<Self, Halt> {
        let (own, mut theirs, mut before) = (SchemeKey::generate(), [[0; KEY_BYTES]; 2], [0; 32]);
        link.exchange([&[work.0, *own.expose()].concat(), &work.0], [&mut before, theirs.as_flattened_mut()])?;
        if let Some(side) = [before, theirs[0]].iter().position(|digest| *digest != work.0) {
            return Err(Halt::Party(
                neighbour(number, side),
                "it was given another plan, or another version of a table".into(),
            ));
        }
        let streams = [own, SchemeKey::from_bytes(theirs[1])].map(|key| Stream::keyed(&key, 0));
        Ok(Self { number, live: RefCell::new(Some(Live { link, streams })), ..Self::rehearsing(schedules) })
    }

    #[cfg(test)]
    pub(crate) fn has(&self, plant: Plant) -> bool {
        self.plant == Some(plant)
    }

    #[cfg(not(test))]
    pub(crate) fn has(&self, _: Plant) -> bool {
        false
    }

    pub(crate) fn is_live(&self) -> bool {
        self.live.borrow().is_some()
    }

    /// Whether the share of that number is this party's own, and whether it is its next.
    pub(crate) fn holds(&self, share: usize) -> [bool; 2] {
        [0, 1].map(|at| (self.number + at) % PARTIES == share)
    }

    /// From here on it only rehearses, which ends the run quickly.
    pub(crate) fn stop(&self, halt: Halt) {
        self.halt.borrow_mut().get_or_insert(halt);
        self.live.take();
    }

    pub(crate) fn outcome(&self) -> Result<(), Halt> {
        self.halt.borrow().clone().map_or(Ok(()), Err)
    }

    pub(crate) fn count(&self, bytes: usize, rounds: usize) {
        self.predicted.set(self.predicted.get() + Traffic { bytes: bytes as u64, rounds: rounds as u64 });
    }

    pub(crate) fn predicted(&self) -> Traffic {
        self.predicted.get()
    }

    /// Notes a step that holds that many secret bits of each row.
    pub(crate) fn hold(&self, rows: usize, bits: usize) {
        self.widest.set(self.widest.get().max(rows.saturating_mul(bits) / 4));
    }

    pub(crate) fn widest(&self) -> usize {
        self.widest.get()
    }

    pub(crate) fn stream<T>(&self, side: usize, draw: impl FnOnce(&mut Stream) -> T) -> Option<T> {
        Some(draw(&mut self.live.borrow_mut().as_mut()?.streams[side]))
    }

    /// Words that this party and that neighbour both get.
    pub(crate) fn draw(&self, side: usize, words: &mut [u64]) -> Option<()> {
        self.stream(side, |stream| stream.fill(words))?;
        if self.has(Plant::ShortMasks) {
            words.iter_mut().for_each(|word| *word >>= 33);
        }
        if self.has(Plant::ReusedStream) {
            (256..words.len()).for_each(|at| words[at] = words[at - 256]);
        }
        Some(())
    }

    pub(crate) fn drawn(&self, side: usize, count: usize) -> Option<Vec<u64>> {
        let mut words = vec![0; count];
        self.draw(side, &mut words).map(|()| words)
    }

    /// One round.
    pub(crate) fn exchange(&self, to: [&[u8]; 2], from: [&mut [u8]; 2]) -> Option<()> {
        let outcome = self.live.borrow_mut().as_mut()?.link.exchange(to, from);
        outcome.map_err(|halt| self.stop(halt)).ok()
    }

    /// Sends to the previous party, and takes as much from the next.
    pub(crate) fn pass(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut taken = vec![0; bytes.len()];
        self.exchange([bytes, &[]], [&mut [], &mut taken]).map(|()| taken)
    }

    /// The share that this party lacks, of words that are `width` bytes wide. Each party gives its next one.
    pub(crate) fn third_share(&self, next: &[u64], width: usize) -> Option<Vec<u64>> {
        let mut bytes = Vec::new();
        plane::write(next, width, &mut bytes);
        Some(plane::read(&self.pass(&bytes)?, width))
    }

    /// Every opening passes through here.
    pub(crate) fn opened(&self, _reason: &'static str, words: Vec<u64>) -> Vec<u64> {
        #[cfg(test)]
        self.opened.borrow_mut().push((_reason, words.clone()));
        words
    }
}

pub(crate) fn neighbour(number: usize, side: usize) -> usize {
    (number + if side == NEXT { 1 } else { PARTIES - 1 }) % PARTIES
}
