//! What a column's cells say about its type.

use hadal_plan::ColumnType;

use crate::Place;
use crate::cell::{self, Instant, Plain};
use crate::columns::filled;

/// Decimals of up to this many digits are stored in 64 bits.
pub(crate) const SHORT_DIGITS: usize = 18;
/// Kept free before the point, for larger values in later appends.
pub(crate) const SPARE_DIGITS: usize = 2;
/// A float's shortest spelling never has more.
const FLOAT_DIGITS: usize = 17;

const TEXT: u8 = 1;
const NUMBER: u8 = 2;
const EXPONENT: u8 = 4;
const BOOLEAN: u8 = 8;
const DATE: u8 = 16;
const INSTANT: u8 = 32;
const TIME: u8 = 64;

#[derive(Clone, Default)]
pub(crate) struct Evidence {
    kinds: u8,
    whole_digits: usize,
    scale: usize,
    /// Some number needs more than 64 bits.
    is_long: bool,
    /// Some number would change if it became a float.
    pub(crate) beyond_float: bool,
    zoned: bool,
    needs_nanos: bool,
    beyond_nanos: bool,
    /// The first cell that is no number, date or the like.
    pub(crate) first_text: Option<FirstText>,
}

#[derive(Clone, Copy)]
pub struct FirstText {
    pub place: Place,
    /// It is a number but for a leading zero or plus sign.
    pub is_code: bool,
    /// Cells of another type came before it.
    pub is_late: bool,
}

impl Evidence {
    /// Stops at the first text, after which nothing can change the type.
    pub(crate) fn of<'a>(cells: impl Iterator<Item = Option<&'a str>>, lines: &[u64]) -> Self {
        let mut evidence = Self::default();
        for (text, line) in cells.zip(lines).filter_map(|(cell, line)| Some((filled(cell)?, line))) {
            evidence.observe(text);
            if evidence.kinds & TEXT != 0 {
                let is_code = Plain::parse(text.as_bytes()).is_some();
                evidence.first_text =
                    Some(FirstText { place: Place::Line(*line), is_code, is_late: evidence.kinds != TEXT });
                break;
            }
        }
        evidence
    }

    #[inline]
    fn observe(&mut self, text: &str) {
        let bytes = text.as_bytes();
        self.kinds |= if let Some(number) = Plain::parse(bytes) {
            self.observe_number(text, number)
        } else if cell::date(bytes).is_some() {
            self.beyond_nanos |= !(&b"1678"[..]..&b"2262"[..]).contains(&bytes);
            DATE
        } else if let Some(instant) = Instant::parse(bytes) {
            self.zoned |= instant.zoned;
            self.needs_nanos |= instant.micros().is_none();
            self.beyond_nanos |= instant.nanos().is_none();
            INSTANT
        } else if bytes.len() > 5 && cell::time(bytes).is_some() {
            // Without seconds it might as well be a score or a duration.
            TIME
        } else if cell::boolean(text).is_some() {
            BOOLEAN
        } else if is_float(text) {
            EXPONENT
        } else {
            TEXT
        };
    }

    #[inline]
    fn observe_number(&mut self, text: &str, number: Plain) -> u8 {
        if number.is_code(text) {
            return TEXT;
        }
        self.whole_digits = self.whole_digits.max(number.whole.len());
        self.scale = self.scale.max(number.fraction.len());
        if number.whole.len() + number.fraction.len() > 15 {
            self.is_long |= number.whole.len() > SHORT_DIGITS && cell::integer(text).is_none();
            self.beyond_float = self.beyond_float || !survives_as_float(text);
        }
        NUMBER
    }

    /// Whether these further cells leave the type as it is.
    pub(crate) fn stands<'a>(&self, cells: impl Iterator<Item = Option<&'a str>>, lines: &[u64]) -> bool {
        let mut further = self.clone();
        if self.kinds & TEXT == 0 {
            further.merge(&Self::of(cells, lines));
        }
        further.column_type() == self.column_type() && further.beyond_float == self.beyond_float
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        let theirs = other.first_text.map(|first| FirstText { is_late: first.is_late || self.kinds != 0, ..first });
        self.first_text = self.first_text.or(theirs);
        self.kinds |= other.kinds;
        self.whole_digits = self.whole_digits.max(other.whole_digits);
        self.scale = self.scale.max(other.scale);
        self.is_long |= other.is_long;
        self.beyond_float |= other.beyond_float;
        self.zoned |= other.zoned;
        self.needs_nanos |= other.needs_nanos;
        self.beyond_nanos |= other.beyond_nanos;
    }

    /// The type that loses nothing of any cell. `None` for a column with no values.
    pub(crate) fn column_type(&self) -> Option<ColumnType> {
        let digits = self.whole_digits + self.scale;
        let decimal = |precision| ColumnType::Decimal { precision, scale: self.scale as u8 };
        Some(match self.kinds {
            0 => return None,
            NUMBER if self.scale == 0 && !self.is_long => ColumnType::Integer,
            NUMBER if digits + SPARE_DIGITS <= SHORT_DIGITS => decimal(SHORT_DIGITS as u8),
            NUMBER if digits <= ColumnType::MAX_DIGITS.into() => decimal(ColumnType::MAX_DIGITS),
            kinds if kinds & !(NUMBER | EXPONENT) == 0 && !self.beyond_float => ColumnType::Float,
            BOOLEAN => ColumnType::Boolean,
            DATE => ColumnType::Date,
            TIME => ColumnType::Time,
            kinds if kinds & !(DATE | INSTANT) == 0 && !(self.needs_nanos && self.beyond_nanos) => {
                ColumnType::Timestamp { zoned: self.zoned, nanos: self.needs_nanos }
            }
            _ => ColumnType::Text,
        })
    }
}

/// `1.5e3` and `1e-7` are floats. `12E3` is as likely to be a code.
fn is_float(text: &str) -> bool {
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else {
        return matches!(text, "NaN" | "inf" | "-inf" | "Inf" | "-Inf" | "Infinity" | "-Infinity");
    };
    let is_marked =
        mantissa.contains('.') || exponent.starts_with(['+', '-']) || (mantissa.len() == 1 && text.contains('e'));
    let digits = significant(mantissa).len();
    is_marked && digits <= FLOAT_DIGITS && cell::float(text).is_some_and(|value| value != 0.0 || digits == 0)
}

fn significant(number: &str) -> String {
    number.replace(['.', '-', '+'], "").trim_matches('0').to_owned()
}

fn survives_as_float(text: &str) -> bool {
    cell::float(text).is_some_and(|value| significant(&value.to_string()) == significant(text))
}
