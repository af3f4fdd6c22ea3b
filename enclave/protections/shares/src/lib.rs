//! The protection `shares` at a site: the oblivious operators, on a machine that three parties make together.
//!
//! A secret is the XOR, or the sum, of three shares. Party `i` has shares `i` and `i + 1`, which say nothing of it.

mod answer;
mod bit;
mod brief;
mod constants;
mod gates;
mod lane;
mod leakage;
mod machine;
mod outline;
mod party;
mod plane;
mod run;
pub mod segment;
#[cfg(test)]
mod tests;

pub use answer::{Disagreement, combine};
pub use brief::{Brief, Outline, deal, shared};
pub use constants::concealed;
pub use gates::Schedules;
pub use leakage::SharesLeakage;
pub use outline::outline;
pub use party::{Link, PARTIES};
pub use run::{Estimate, Seat, estimate, run};
