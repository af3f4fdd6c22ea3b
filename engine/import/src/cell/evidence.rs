//! What a column's cells say about its type and its spelling.

use super::columns::filled;
use super::plain::{self, Instant, Plain};
use super::words::Truths;
use super::{Digits, dates, may_be_missing, numbers};
use crate::{DateOrder, DecimalMark, Place};

/// A float's shortest spelling never has more.
const FLOAT_DIGITS: usize = 17;

pub(super) const TEXT: u8 = 1;
pub(super) const NUMBER: u8 = 2;
pub(super) const EXPONENT: u8 = 4;
pub(super) const BOOLEAN: u8 = 8;
pub(super) const DATE: u8 = 16;
pub(super) const INSTANT: u8 = 32;
pub(super) const TIME: u8 = 64;

/// The things that some cell has shown.
pub(super) mod seen {
    pub const MAYBE_MISSING: u32 = 1;
    /// A number that is one only with a decimal point, or only with a decimal comma.
    pub const POINT: u32 = 1 << 1;
    pub const COMMA: u32 = 1 << 2;
    /// `1.234`, or `1,234`.
    pub const OPEN_POINT: u32 = 1 << 3;
    pub const OPEN_COMMA: u32 = 1 << 4;
    pub const GROUPS: u32 = 1 << 5;
    pub const BRACKETS: u32 = 1 << 6;
    pub const MIXED_UNITS: u32 = 1 << 7;
    /// A number that is not just digits in groups of three between spaces, as a telephone number may be.
    pub const QUANTITY: u32 = 1 << 8;
    pub const DAY_FIRST: u32 = 1 << 9;
    pub const MONTH_FIRST: u32 = 1 << 10;
    /// A date that could be either, with dots or without.
    pub const OPEN_DOTS: u32 = 1 << 11;
    pub const OPEN_ORDER: u32 = 1 << 12;
    pub const SHORT_YEAR: u32 = 1 << 13;
    pub const ZONE: u32 = 1 << 14;
    pub const NO_ZONE: u32 = 1 << 15;
    pub const NANOS: u32 = 1 << 16;
    pub const BEYOND_NANOS: u32 = 1 << 17;
    /// A number other than zero with no unit.
    pub const NO_UNIT: u32 = 1 << 18;
    /// A number that the format stores as one, and so says nothing of how people write.
    pub const STORED_NUMBER: u32 = 1 << 19;
    /// A number with no mark in it.
    pub const WHOLE: u32 = 1 << 20;
    pub const TRAILING_MINUS: u32 = 1 << 21;
    /// The two kinds of `MAYBE_MISSING`: what a float can hold, and the rest.
    pub const NAN: u32 = 1 << 22;
    pub const PLACEHOLDER: u32 = 1 << 23;
}

#[derive(Clone, Default)]
pub(crate) struct Evidence {
    pub(super) kinds: u8,
    pub(super) seen: u32,
    /// With a decimal point, and with a decimal comma.
    pub(super) digits: [Digits; 2],
    pub(super) unit: Option<&'static str>,
    pub(super) truths: Truths,
    /// Of dates such as 24/01/15, a bit for each first number and for each last.
    pub(super) ends: [u128; 2],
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

/// What one cell looks like by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Missing,
    Text,
    Number,
    Time,
    Truth,
}

impl Kind {
    pub(crate) fn of(cell: Option<&str>) -> Self {
        let mut evidence = Evidence::default();
        filled(cell).inspect(|text| evidence.observe(text));
        match evidence.kinds {
            0 => Self::Missing,
            NUMBER | EXPONENT => Self::Number,
            DATE | INSTANT | TIME => Self::Time,
            BOOLEAN if evidence.truths.pair().is_some() => Self::Truth,
            _ if filled(cell).is_some_and(|code| Plain::parse(code.as_bytes()).is_some()) => Self::Number,
            _ => Self::Text,
        }
    }
}

impl Evidence {
    /// Stops at the first text, after which nothing can change the type.
    pub(crate) fn of<'a>(cells: impl Iterator<Item = Option<&'a str>>, place: impl Fn(usize) -> Place) -> Self {
        let mut evidence = Self::default();
        for (row, text) in cells.enumerate().filter_map(|(row, cell)| Some((row, filled(cell)?))) {
            evidence.observe(text);
            if evidence.kinds & TEXT != 0 {
                let is_code = Plain::parse(text.as_bytes()).is_some();
                evidence.first_text = Some(FirstText { place: place(row), is_code, is_late: evidence.kinds != TEXT });
                break;
            }
        }
        evidence
    }

    #[inline]
    fn observe(&mut self, text: &str) {
        let bytes = text.as_bytes();
        self.kinds |= if let Some(number) = Plain::parse(bytes) {
            self.observe_plain(text, number)
        } else if plain::date(bytes).is_some() {
            self.mark(seen::BEYOND_NANOS, !(&b"1678"[..]..&b"2262"[..]).contains(&bytes));
            DATE
        } else if let Some(instant) = Instant::parse(bytes) {
            self.observe_instant(&instant)
        } else if may_be_missing(text) {
            self.seen |= seen::MAYBE_MISSING | if plain::float(text).is_some() { seen::NAN } else { seen::PLACEHOLDER };
            0
        } else if let Some(truths) = Truths::of(text) {
            self.truths.merge(truths);
            BOOLEAN
        } else if is_float(text) {
            self.mark(seen::POINT, text.contains('.'));
            self.seen |= seen::QUANTITY;
            EXPONENT
        } else if is_time(text) {
            TIME
        } else {
            self.observe_number(text).or_else(|| self.observe_date(text)).unwrap_or(TEXT)
        };
    }

    #[inline]
    fn mark(&mut self, what: u32, is_seen: bool) {
        self.seen |= if is_seen { what } else { 0 };
    }

    #[inline]
    fn observe_plain(&mut self, text: &str, number: Plain) -> u8 {
        if number.is_code(text) {
            return TEXT;
        }
        self.digits[0].observe(text, number);
        self.mark(seen::NO_UNIT | seen::QUANTITY, true);
        match (number.whole, number.fraction.len()) {
            (_, 0) => {
                self.seen |= seen::WHOLE;
                self.digits[1].observe(text, number)
            }
            ([b'1'..=b'9', rest @ ..], 3) if rest.len() < 3 => {
                self.seen |= seen::OPEN_POINT;
                self.digits[1].whole = self.digits[1].whole.max(rest.len() + 4);
            }
            _ => self.seen |= seen::POINT,
        }
        NUMBER
    }

    fn observe_number(&mut self, text: &str) -> Option<u8> {
        let text = &*numbers::narrow(text);
        let number = numbers::Written::parse(text)?;
        let readings = [DecimalMark::Point, DecimalMark::Comma].map(|mark| {
            let is_number = |plain: &String| {
                Plain::parse(plain.as_bytes()).map_or_else(|| is_float(plain), |number| !number.is_code(plain))
            };
            number.plain(mark).filter(is_number)
        });
        self.seen |= match &readings {
            [None, None] => return None,
            [Some(_), None] => seen::POINT,
            [None, Some(_)] => seen::COMMA,
            [point, comma] if point == comma => 0,
            _ if number.body.contains('.') => seen::OPEN_POINT,
            _ => seen::OPEN_COMMA,
        };
        let mut kind = NUMBER;
        for (digits, plain) in self.digits.iter_mut().zip(&readings) {
            match plain.as_ref().map(|plain| (plain, Plain::parse(plain.as_bytes()))) {
                Some((plain, Some(parsed))) => digits.observe(plain, parsed),
                Some((_, None)) => kind = EXPONENT,
                None => {}
            }
        }
        let marks = number.body.matches(|c: char| !c.is_ascii_digit()).count();
        let plain_marks = readings.iter().flatten().map(|plain| usize::from(plain.contains('.'))).max();
        self.mark(seen::GROUPS, kind == NUMBER && Some(marks) > plain_marks);
        self.mark(seen::QUANTITY, !text.bytes().all(|byte| byte.is_ascii_digit() || byte == b' '));
        self.mark(seen::TRAILING_MINUS, text.ends_with('-'));
        self.mark(seen::BRACKETS, number.is_bracketed);
        self.mark(seen::NO_UNIT, number.unit.is_none());
        self.observe_unit(number.unit);
        Some(kind)
    }

    fn observe_unit(&mut self, unit: Option<&'static str>) {
        self.mark(seen::MIXED_UNITS, self.unit.zip(unit).is_some_and(|(one, other)| one != other));
        self.unit = self.unit.or(unit);
    }

    fn observe_date(&mut self, text: &str) -> Option<u8> {
        let date = dates::Written::parse(text)?;
        let readings = [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| date.plain(order));
        let plain = readings.iter().flatten().next()?;
        let instant = Instant::parse(plain.as_bytes())?;
        self.seen |= match &readings {
            [Some(_), None] => seen::DAY_FIRST,
            [None, Some(_)] => seen::MONTH_FIRST,
            [day_first, month_first] if day_first == month_first => 0,
            _ if date.is_dotted => seen::OPEN_DOTS,
            _ => seen::OPEN_ORDER,
        };
        self.mark(seen::SHORT_YEAR, date.has_short_year);
        date.ends().into_iter().flatten().zip(&mut self.ends).for_each(|(number, seen)| *seen |= 1 << number);
        self.mark(seen::BEYOND_NANOS, instant.nanos().is_none());
        Some(if plain::date(plain.as_bytes()).is_some() { DATE } else { self.observe_instant(&instant) })
    }

    fn observe_instant(&mut self, instant: &Instant) -> u8 {
        self.seen |= if instant.zoned { seen::ZONE } else { seen::NO_ZONE };
        self.mark(seen::NANOS, instant.micros().is_none());
        self.mark(seen::BEYOND_NANOS, instant.nanos().is_none());
        INSTANT
    }

    pub(crate) fn is_text(&self) -> bool {
        self.kinds & TEXT != 0
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        let theirs = other.first_text.map(|first| FirstText { is_late: first.is_late || self.kinds != 0, ..first });
        self.first_text = self.first_text.or(theirs);
        self.kinds |= other.kinds;
        self.seen |= other.seen;
        self.digits = [0, 1].map(|mark| self.digits[mark].merge(other.digits[mark]));
        self.ends = [0, 1].map(|end| self.ends[end] | other.ends[end]);
        self.truths.merge(other.truths);
        self.observe_unit(other.unit);
    }

    /// For a workbook or JSON, where a number's point is never between thousands.
    pub(crate) fn note_stored_numbers(&mut self, have_points: bool) {
        self.mark(seen::POINT, have_points && self.seen & seen::OPEN_POINT != 0);
        self.seen |= seen::STORED_NUMBER;
    }
}

/// Without seconds or a half of the day it might as well be a score or a duration.
fn is_time(text: &str) -> bool {
    text.len() > 5 && dates::time(text).is_some_and(|time| plain::time(time.as_bytes()).is_some())
}

/// `1.5e3` and `1e-7` are floats. `12E3` is as likely to be a code.
fn is_float(text: &str) -> bool {
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else {
        return matches!(text, "inf" | "-inf" | "Inf" | "-Inf" | "Infinity" | "-Infinity");
    };
    let is_marked =
        mantissa.contains('.') || exponent.starts_with(['+', '-']) || (mantissa.len() == 1 && text.contains('e'));
    let digits = significant(mantissa).len();
    is_marked && digits <= FLOAT_DIGITS && plain::float(text).is_some_and(|value| value != 0.0 || digits == 0)
}

fn significant(number: &str) -> String {
    number.replace(['.', '-', '+'], "").trim_matches('0').to_owned()
}

pub(crate) fn survives_as_float(text: &str) -> bool {
    plain::float(text).is_some_and(|value| significant(&value.to_string()) == significant(text))
}
