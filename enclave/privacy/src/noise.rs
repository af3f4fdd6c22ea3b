//! Padding that hides a size: max(0, offset + a draw of the discrete Laplace distribution).

#[cfg(test)]
mod tests;

use hadal_circuit::{Builder, Wire, ZERO};
use hadal_plan::PrivacyCost;

use crate::Laplace;

const MAX_OFFSET: f64 = (1u64 << 31) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Noise {
    laplace: Laplace,
    offset: u64,
}

impl Noise {
    /// For a size that one row can move by `sensitivity`. `None` if ε is 0 or above 10, if δ does not cover the
    /// sampler's error, or if the padding would be out of all reach.
    pub fn new(cost: PrivacyCost, sensitivity: u64) -> Option<Self> {
        let laplace = Laplace::new(cost, sensitivity)?;
        let delta = cost.delta() - laplace.error(cost.epsilon());
        // The clamp shows only if G₁ − G₂ < s − offset, whose chance is α^(offset − s + 1) / (1 + α). The spare α
        // covers the rounding here.
        let offset = (sensitivity.max(1) as f64 + laplace.reach(delta)).ceil();
        (delta > 0.0 && offset <= MAX_OFFSET).then_some(Self { laplace, offset: offset as u64 })
    }

    /// The expected padding.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many random 64-bit words a draw takes.
    pub fn words(&self) -> usize {
        self.laplace.words()
    }

    /// `random` must be [`words`](Self::words) secret, uniform words that serve nothing else.
    pub fn padding(&self, c: &Builder, random: &[Wire]) -> Wire {
        let [up, down] = self.laplace.draw(c, random);
        let up = c.add(c.constant(self.offset), up);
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
