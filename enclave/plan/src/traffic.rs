//! What the parties of a site send each other, and how long that takes.

use std::ops::Add;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Traffic {
    /// Of all the parties together.
    pub bytes: u64,
    /// How often each must wait for another.
    pub rounds: u64,
}

/// Seconds, with the work that goes with each.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mesh {
    pub byte: f64,
    pub round: f64,
}

impl Add for Traffic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { bytes: self.bytes.saturating_add(other.bytes), rounds: self.rounds.saturating_add(other.rounds) }
    }
}

/// Until a site has been measured, its parties are taken to be in one room.
impl Default for Mesh {
    fn default() -> Self {
        Self { byte: 3e-9, round: 2e-4 }
    }
}

impl Mesh {
    pub fn seconds(&self, traffic: Traffic) -> f64 {
        traffic.bytes as f64 * self.byte + traffic.rounds as f64 * self.round
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_count_that_a_party_reports_overflows_a_total() {
        let most = Traffic { bytes: u64::MAX, rounds: u64::MAX };
        assert_eq!(most + Traffic { bytes: 1, rounds: 1 }, most);
    }
}
