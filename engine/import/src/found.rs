//! A column as a survey found it, and the type that holds both its values and others.

use hadal_plan::ColumnType::{self, Date, Decimal, Float, Integer, Text, Timestamp};

use crate::FirstText;
use crate::cell::Digits;

#[derive(Clone)]
pub struct Found {
    pub name: String,
    /// `None` where it has no value at all.
    pub column_type: Option<ColumnType>,
    /// What made it text, where its cells decided that.
    pub first_text: Option<FirstText>,
    /// All of its decimals are like `1.500`, and nothing in the file proves that they are not thousands.
    pub has_assumed_points: bool,
    pub(crate) digits: Digits,
}

fn later(one: ColumnType, other: ColumnType) -> Option<ColumnType> {
    match (one, other) {
        (Timestamp { zoned, nanos }, Timestamp { zoned: also_zoned, nanos: also_nanos }) => {
            Some(Timestamp { zoned: zoned || also_zoned, nanos: nanos || also_nanos })
        }
        (instant @ Timestamp { .. }, Date) | (Date, instant @ Timestamp { .. }) => Some(instant),
        _ => None,
    }
}

impl Found {
    /// For a file that brings its own types.
    pub(crate) fn typed(name: String, column_type: Option<ColumnType>) -> Self {
        Self {
            name,
            column_type,
            first_text: None,
            has_assumed_points: false,
            digits: column_type.and_then(Digits::of_type).unwrap_or_default(),
        }
    }

    pub(crate) fn is_number(&self) -> bool {
        self.column_type.is_some_and(|found| found.arrow().is_numeric())
    }

    /// Some number would change if it became a float.
    pub fn is_beyond_float(&self) -> bool {
        self.digits.beyond_float
    }

    /// Takes in the same column of another file.
    pub(crate) fn merge(&mut self, other: &Self) {
        (self.digits, self.first_text) = (self.digits.merge(other.digits), self.first_text.or(other.first_text));
        self.has_assumed_points |= other.has_assumed_points;
        self.column_type = match (self.column_type, other.column_type) {
            (Some(one), Some(other)) if one != other => Some(match (one, other) {
                (Integer | Decimal { .. }, Integer | Decimal { .. }) => self.digits.column_type(),
                (Integer | Decimal { .. } | Float, Integer | Decimal { .. } | Float) if !self.is_beyond_float() => {
                    Float
                }
                _ => later(one, other).unwrap_or(Text),
            }),
            (one, other) => one.or(other),
        };
    }

    /// `stored` if it has room for these values, or else the least type of its kind that has. Nothing widens to text or
    /// to a float, which would change what the old rows mean.
    pub fn widen(&self, stored: ColumnType) -> ColumnType {
        let Some(found) = self.column_type else { return stored };
        let Some(room) = Digits::of_type(stored).filter(|_| Digits::of_type(found).is_some()) else {
            return later(stored, found).unwrap_or(stored);
        };
        let is_too_long = if stored == Integer { self.digits.is_long } else { self.digits.whole > room.whole };
        if !is_too_long && self.digits.least_scale <= room.scale {
            return stored;
        }
        let scale = if self.digits.least_scale > room.scale { self.digits.scale } else { room.scale };
        let most = usize::from(ColumnType::MAX_DIGITS);
        match self.digits.whole + scale <= most {
            true => {
                Decimal { precision: (room.whole.max(self.digits.whole) + scale).min(most) as u8, scale: scale as u8 }
            }
            false => stored,
        }
    }
}
