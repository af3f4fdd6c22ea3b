//! Padding that hides a size: max(0, offset + G₁ − G₂), where each G is geometric with ratio α = e^(−ε/s).
//!
//! The bits of a geometric number are independent: bit i is set with chance α^(2^i) / (1 + α^(2^i)). So a draw is one
//! comparison for each bit, with no loop that depends on the outcome and no floating point.

#[cfg(test)]
mod tests;

use hadal_circuit::{Builder, Wire, ZERO};
use hadal_plan::PrivacyCost;

use crate::threshold::threshold;

const MAX_EPSILON: f64 = 10.0;
const MAX_OFFSET: f64 = (1u64 << 31) as f64;
const MAX_BITS: u32 = 40;
/// The bits end where α^(2^i) ≤ e^−45, which is below 2^−64.
const LAST_EXPONENT: u128 = 45;
/// Above the error of one bit's chance, and above the chance that any bit which is left out would have been set.
const BIT_ERROR: f64 = 1.0 / (1u64 << 63) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Noise {
    /// ε/s, as a fraction.
    rate: (u128, u128),
    bits: u32,
    offset: u64,
}

impl Noise {
    /// For a size that one row can move by `sensitivity`. `None` if ε is 0 or above 10, if δ does not cover the
    /// sampler's error, or if the padding would be out of all reach.
    pub fn new(cost: PrivacyCost, sensitivity: u64) -> Option<Self> {
        let (epsilon, sensitivity) = (cost.epsilon(), sensitivity.max(1));
        if cost.epsilon == 0 || epsilon > MAX_EPSILON {
            return None;
        }
        let rate = (u128::from(cost.epsilon), u128::from(PrivacyCost::of(1.0, 0.0).epsilon) * u128::from(sensitivity));
        let bits = (0..=MAX_BITS).find(|bits| rate.0 << bits >= LAST_EXPONENT * rate.1)?;
        // A sampler that is within η of the true distribution adds (1 + e^ε) η to δ.
        let delta = cost.delta() - (1.0 + epsilon.exp()) * f64::from(2 * (bits + 1)) * BIT_ERROR;
        // The clamp shows only if G₁ − G₂ < s − offset, whose chance is α^(offset − s + 1) / (1 + α). The spare α
        // covers the rounding here.
        let scale = sensitivity as f64 / epsilon;
        let tail = -((1.0 + (-1.0 / scale).exp()) * delta).ln();
        let offset = (sensitivity as f64 + scale * tail.max(0.0)).ceil();
        (delta > 0.0 && offset <= MAX_OFFSET).then_some(Self { rate, bits, offset: offset as u64 })
    }

    /// The expected padding.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many random 64-bit words a draw takes.
    pub fn words(&self) -> usize {
        2 * self.bits as usize
    }

    fn thresholds(&self) -> Vec<u64> {
        (0..self.bits).map(|bit| threshold(self.rate.0 << bit, self.rate.1)).collect()
    }

    /// `random` must be [`words`](Self::words) secret, uniform words that serve nothing else.
    pub fn padding(&self, c: &Builder, random: &[Wire]) -> Wire {
        assert_eq!(random.len(), self.words(), "a draw takes all of its random words");
        let thresholds = self.thresholds();
        let geometric = |words: &[Wire]| {
            c.any((0..).zip(words).zip(&thresholds).map(|((bit, word), chance)| c.up(c.below(*word, *chance), bit)))
        };
        let (first, second) = random.split_at(thresholds.len());
        let (up, down) = (c.add(c.constant(self.offset), geometric(first)), geometric(second));
        c.low(c.select(c.less(up, down), ZERO, c.subtract(up, down)), c.bits(up))
    }

    /// The same circuit in the clear, for the owner's own machine.
    pub fn draw(&self) -> u64 {
        self.sampler()(&mut || u64::from_le_bytes(hadal_crypto::random()))
    }

    fn sampler(&self) -> impl Fn(&mut dyn FnMut() -> u64) -> u64 + use<> {
        let c = Builder::default();
        let random: Vec<_> = (0..self.words()).map(|number| c.input(number, 64)).collect();
        let (circuit, inputs) = c.extract(&[self.padding(&c, &random)]);
        move |word| circuit.in_the_clear(&inputs.iter().map(|_| word()).collect::<Vec<_>>(), 0)[0]
    }
}
