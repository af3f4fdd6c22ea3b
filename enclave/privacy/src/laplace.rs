//! The discrete Laplace distribution: G₁ − G₂, where each G is geometric with ratio α = e^(−ε/s).
//!
//! The bits of a geometric number are independent: bit i is set with chance α^(2^i) / (1 + α^(2^i)). So a draw is one
//! comparison for each bit, with no loop that depends on the outcome and no floating point.

use hadal_circuit::{Builder, Wire};
use hadal_plan::PrivacyCost;

use crate::threshold::threshold;

const MAX_EPSILON: f64 = 10.0;
const MAX_BITS: u32 = 60;
/// The bits end where α^(2^i) ≤ e^−45, which is below 2^−64.
const LAST_EXPONENT: u128 = 45;
/// Above the error of one bit's chance, and above the chance that any bit which is left out would have been set.
const BIT_ERROR: f64 = 1.0 / (1u64 << 63) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Laplace {
    /// ε/s, as a fraction.
    pub(crate) rate: (u128, u128),
    pub(crate) bits: u32,
}

impl Laplace {
    /// For a figure that can move by `sensitivity`. Only the cost's ε counts. `None` if that is 0 or above 10, or if the
    /// noise would not fit a word.
    pub fn new(cost: PrivacyCost, sensitivity: u64) -> Option<Self> {
        let unit = u128::from(PrivacyCost::of(1.0, 0.0).epsilon);
        let rate = (u128::from(cost.epsilon), unit * u128::from(sensitivity.max(1)));
        let bits = (0..=MAX_BITS).find(|bits| rate.0 << bits >= LAST_EXPONENT * rate.1)?;
        (cost.epsilon() <= MAX_EPSILON).then_some(Self { rate, bits })
    }

    /// s/ε.
    pub fn scale(&self) -> f64 {
        self.rate.1 as f64 / self.rate.0 as f64
    }

    /// What a draw adds to δ in a mechanism with that ε: (1 + e^ε) η, for a sampler within η of the true distribution.
    pub fn error(&self, epsilon: f64) -> f64 {
        (1.0 + epsilon.exp()) * f64::from(2 * (self.bits + 1)) * BIT_ERROR
    }

    /// The chance of a draw of `least` or more, α^least / (1 + α).
    pub fn tail(&self, least: u64) -> f64 {
        (-(least as f64) / self.scale()).exp() / (1.0 + (-1.0 / self.scale()).exp())
    }

    /// Where the tail's chance is just that.
    pub fn reach(&self, chance: f64) -> f64 {
        self.scale() * (-((1.0 + (-1.0 / self.scale()).exp()) * chance).ln()).max(0.0)
    }

    /// A draw is further from zero than this with at most that chance.
    pub fn margin(&self, chance: f64) -> u64 {
        (self.reach(chance / 2.0).ceil() as u64).saturating_sub(1)
    }

    /// How many random 64-bit words a draw takes.
    pub fn words(&self) -> usize {
        2 * self.bits as usize
    }

    /// The chance of each bit of a geometric number, the lowest first, in 2^64.
    pub fn thresholds(&self) -> Vec<u64> {
        (0..self.bits).map(|bit| threshold(self.rate.0 << bit, self.rate.1)).collect()
    }

    /// In the clear, for one who may know them.
    pub fn draws(&self, count: usize) -> Vec<i64> {
        let (thresholds, mut random) = (self.thresholds(), vec![[0; 8]; count * self.words()]);
        hadal_crypto::fill(random.as_flattened_mut());
        let geometric = |words: &[[u8; 8]]| {
            let bits = words.iter().zip(&thresholds).map(|(word, chance)| u64::from_le_bytes(*word) < *chance);
            bits.rev().fold(0, |number, bit| number << 1 | i64::from(bit))
        };
        let draw = |words: &[[u8; 8]]| geometric(&words[..thresholds.len()]) - geometric(&words[thresholds.len()..]);
        random.chunks(self.words()).map(draw).collect()
    }

    /// G₁ and G₂. `random` must be [`words`](Self::words) secret, uniform words that serve nothing else.
    pub fn draw(&self, c: &Builder, random: &[Wire]) -> [Wire; 2] {
        assert_eq!(random.len(), self.words(), "a draw takes all of its random words");
        let thresholds = self.thresholds();
        let geometric = |words: &[Wire]| {
            c.any((0..).zip(words).zip(&thresholds).map(|((bit, word), chance)| c.up(c.below(*word, *chance), bit)))
        };
        <[_; 2]>::from(random.split_at(thresholds.len())).map(geometric)
    }
}
