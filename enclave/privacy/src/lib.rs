//! Differential privacy for sizes: the noise, and the budget that pays for it.

mod budget;
mod noise;
mod threshold;

pub use budget::Budget;
pub use noise::Noise;
