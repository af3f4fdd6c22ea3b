//! What an owner may declare of a column's values, beyond a range and a list. An import enforces it, and the data
//! planner relies on it.

use std::fmt;
use std::num::NonZero;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SecureType {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub sign: Option<Sign>,
    /// For floats: the decimal places to which they are rounded on import, so that they can be summed encrypted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub accuracy: Option<u8>,
    /// No two rows have the same value.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub unique: bool,
    /// No row is NULL.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub required: bool,
    /// For text: the character between its words.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub delimiter: Option<char>,
    /// The parts that queries ask about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Part>>", optional)]
    pub composite: Vec<Part>,
    /// For text and binary: the most bytes that a value has.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub width: Option<u32>,
    /// The most rows that have any one value, but NULL.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub repeats: Option<u64>,
    /// The most different values that there are, but NULL.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub distinct: Option<u64>,
    /// For exact numbers: a scheme that is too slow for the data planner to choose unasked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub paillier: bool,
    /// The same.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub elgamal: bool,
    /// Public constants, with which `shares` compares every value on import.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub compared: Vec<String>,
    /// In a column that `shares` adds for one of those.
    #[serde(skip)]
    #[ts(skip)]
    pub comparison: Option<Comparison>,
}

/// Whether the column at a position is less than a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub of: usize,
    pub with: String,
    pub or_equal: bool,
}

impl SecureType {
    pub const MAX_COMPARED: usize = 32;
    pub const MAX_ACCURACY: u8 = 9;
    /// A float with an accuracy has fewer digits than this in all, so that each one is exact.
    pub const ACCURATE_DIGITS: u8 = 15;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Sign {
    Positive,
    Nonnegative,
    Negative,
    Nonpositive,
}

/// As a policy file spells it: year, month, day, or prefix(N) for the first N characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(try_from = "String", into = "String")]
#[ts(type = "string")]
pub enum Part {
    Year,
    Month,
    Day,
    Prefix(NonZero<u8>),
}

impl fmt::Display for Sign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Year => f.write_str("year"),
            Self::Month => f.write_str("month"),
            Self::Day => f.write_str("day"),
            Self::Prefix(length) => write!(f, "prefix({length})"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("\"{0}\" is not a part of a value. Use year, month, day, or prefix(N) with N from 1 to 255")]
pub struct UnknownPart(String);

impl TryFrom<String> for Part {
    type Error = UnknownPart;

    fn try_from(text: String) -> Result<Self, UnknownPart> {
        let prefix = || Some(Self::Prefix(text.strip_prefix("prefix(")?.strip_suffix(')')?.parse().ok()?));
        let named = [Self::Year, Self::Month, Self::Day].into_iter().find(|part| part.to_string() == text);
        named.or_else(prefix).ok_or(UnknownPart(text))
    }
}

impl From<Part> for String {
    fn from(part: Part) -> Self {
        part.to_string()
    }
}
