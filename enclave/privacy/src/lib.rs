//! Differential privacy for sizes and answers: the noise, and the budget that pays for it.

mod budget;
mod laplace;
mod noise;
mod threshold;

pub use budget::Budget;
pub use laplace::Laplace;
pub use noise::Noise;
