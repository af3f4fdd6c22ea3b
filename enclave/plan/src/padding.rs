//! Sizes under a protection that pads them: what the analyst may choose, what is stored, and what the host will see.

use std::fmt;
use std::ops::Add;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::SegmentId;

/// The analyst's choices for one run. With none, every size follows from the policies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct Padding {
    /// The most ε to spend of each table's budget on smaller, noisy sizes.
    pub epsilon: Option<f64>,
    /// The same of δ. Null is one in a billion.
    pub delta: Option<f64>,
    /// No many-to-many join gives more rows than this.
    pub join_rows: Option<u64>,
    /// Sort inside a cache that the host is trusted to isolate.
    pub isolated_cache: bool,
    /// For benchmarks: the rules that the optimizer must not use.
    #[serde(skip)]
    #[ts(skip)]
    pub without: crate::Rules,
}

/// Amounts of ε and δ, in whole units so that they add up exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PrivacyCost {
    pub epsilon: u64,
    pub delta: u64,
}

/// All that the host can tell of one segment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SegmentShape {
    /// With the dummy rows of its tier.
    pub rows: u64,
    /// For each column: the bytes of its text where the policy declares no width or list, and otherwise 0.
    pub widths: Vec<u32>,
    /// Neighbouring segments of one run are in the table's stored order, taken together.
    pub run: u64,
}

/// What a version of a table is padded to, and what has been measured of it.
#[derive(Clone, Debug, Default)]
pub struct Stored {
    pub shapes: Vec<SegmentShape>,
    /// Its keys, references and bounds have been checked. A draft's have not: it is queried to check them.
    pub is_checked: bool,
    /// Only if they were measured of these very segments.
    pub statistics: Option<Statistics>,
}

/// Differentially private, and paid for once, so plans may depend on them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    pub segments: Vec<SegmentId>,
    /// One for each column.
    pub columns: Vec<ColumnStatistics>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ColumnStatistics {
    /// No value but NULL is in more rows than this. Its noise only ever adds.
    pub repeats: Option<u64>,
    /// About how many rows have each listed value, in the policy's order, or lie in each equal part of the range.
    pub histogram: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PaddedSize {
    /// Such as "orders, as stored" or "the answer".
    pub of: String,
    pub rows: u64,
    /// It is the true size plus noise, and `rows` is only what is expected.
    pub is_private: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Spend {
    pub table: String,
    pub epsilon: f64,
    pub delta: f64,
}

/// Every size that the host will see of a stage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Sizes {
    pub sizes: Vec<PaddedSize>,
    /// An estimate, for an optimized worker with two cores.
    pub seconds: f64,
    /// What a run takes from each table's budget.
    pub spends: Vec<Spend>,
    pub notes: Vec<String>,
    /// Among parties. `seconds` then follows from this, and from what earlier runs at the site took.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub traffic: Option<crate::Traffic>,
}

impl Padding {
    pub const USUAL_DELTA: f64 = 1e-9;

    /// What a run may spend of each table's budget.
    pub fn allowance(&self) -> Option<PrivacyCost> {
        Some(PrivacyCost::of(self.epsilon?, self.delta.unwrap_or(Self::USUAL_DELTA)))
    }
}

impl PrivacyCost {
    const IN_EPSILON: f64 = 1e6;
    const IN_DELTA: f64 = 1e15;

    pub fn of(epsilon: f64, delta: f64) -> Self {
        Self { epsilon: (epsilon * Self::IN_EPSILON).round() as u64, delta: (delta * Self::IN_DELTA).round() as u64 }
    }

    pub fn epsilon(self) -> f64 {
        self.epsilon as f64 / Self::IN_EPSILON
    }

    pub fn delta(self) -> f64 {
        self.delta as f64 / Self::IN_DELTA
    }

    /// One of that many equal shares, rounded down.
    pub fn share(self, of: usize) -> Self {
        Self { epsilon: self.epsilon / of.max(1) as u64, delta: self.delta / of.max(1) as u64 }
    }

    /// What is left of it, or nothing.
    pub fn less(self, spent: Self) -> Self {
        Self { epsilon: self.epsilon.saturating_sub(spent.epsilon), delta: self.delta.saturating_sub(spent.delta) }
    }

    pub fn is_within(self, other: Self) -> bool {
        self.epsilon <= other.epsilon && self.delta <= other.delta
    }
}

impl Add for PrivacyCost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { epsilon: self.epsilon.saturating_add(other.epsilon), delta: self.delta.saturating_add(other.delta) }
    }
}

impl fmt::Display for PrivacyCost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ε {} and δ {:e}", self.epsilon(), self.delta())
    }
}

impl Spend {
    pub fn cost(&self) -> PrivacyCost {
        PrivacyCost::of(self.epsilon, self.delta)
    }
}
