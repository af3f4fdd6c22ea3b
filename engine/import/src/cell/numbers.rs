//! Numbers as people write them: grouped, with a unit, or negative in an accountant's way.

use std::borrow::Cow;

use hadal_plan::ColumnType;

use super::plain::Plain;
use crate::DecimalMark;

/// Decimals of up to this many digits are stored in 64 bits.
pub(super) const SHORT_DIGITS: usize = 18;
/// Kept free before the point, for larger values in later appends.
pub(super) const SPARE_DIGITS: usize = 2;

/// One that ends with another comes first.
const UNITS: [&str; 34] = [
    "%", "US$", "R$", "A$", "C$", "$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺", "₪", "₴", "₫", "฿", "₱", "USD", "EUR",
    "GBP", "CHF", "JPY", "CAD", "AUD", "SEK", "NOK", "DKK", "kr.", "kr", "zł", "Kč", "Fr.",
];
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// With the full-width digits and signs of East Asian keyboards as ASCII.
pub(super) fn narrow(text: &str) -> Cow<'_, str> {
    let narrow = |c: char| if ('！'..='～').contains(&c) { char::from((u32::from(c) - 0xfee0) as u8) } else { c };
    if text.is_ascii() { text.into() } else { text.chars().map(narrow).collect() }
}

/// A number, with its sign and its unit taken off.
pub(super) struct Written<'a> {
    negative: bool,
    pub(super) is_bracketed: bool,
    pub(super) unit: Option<&'static str>,
    pub(super) body: &'a str,
}

impl<'a> Written<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let mut number = Self { negative: false, is_bracketed: false, unit: None, body: text };
        // The sign and the unit come in either order.
        for _ in 0..2 {
            let body = number.body;
            let bracketed = body.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            let unsigned = bracketed.or(body.strip_prefix(['-', '−', '–'])).or(body.strip_suffix('-'));
            let unit = || {
                let around = |unit: &&'static str| Some((*unit, body.strip_prefix(unit).or(body.strip_suffix(unit))?));
                UNITS.iter().find_map(around)
            };
            if let Some(rest) = unsigned.filter(|_| !number.negative) {
                (number.negative, number.is_bracketed, number.body) = (true, bracketed.is_some(), rest.trim());
            } else if let Some((unit, rest)) = number.unit.is_none().then(unit).flatten() {
                (number.unit, number.body) = (Some(unit), rest.trim());
            }
        }
        if number.unit.is_some() && !number.negative {
            number.body = number.body.strip_prefix('+').unwrap_or(number.body);
        }
        number.body.ends_with(|c: char| c.is_ascii_digit()).then_some(number)
    }

    /// In plain notation, if it is a number where decimals begin with `mark`.
    pub(super) fn plain(&self, mark: DecimalMark) -> Option<String> {
        let (mark, other) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = self.body.split_once(mark).unwrap_or((self.body, ""));
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let mut plain = String::from(if self.negative { "-" } else { "" });
        match whole.chars().find(|c| !c.is_ascii_digit()) {
            None => plain += whole,
            Some(group) if group == other || GROUP_MARKS.contains(&group) => {
                let groups: Vec<_> = whole.split(group).collect();
                let [first, middle @ .., last] = &groups[..] else { return None };
                let all_have = |digits| middle.iter().all(|group| group.len() == digits);
                // India groups by twos above the thousands.
                let is_even = all_have(3) || (group == ',' && first.len() <= 2 && all_have(2));
                let is_grouped = is_even && (1..=3).contains(&first.len()) && last.len() == 3;
                if !is_grouped || first.starts_with('0') || !groups.iter().all(|group| is_digits(group)) {
                    return None;
                }
                plain.extend(groups);
            }
            Some(_) => return None,
        }
        if !fraction.is_empty() {
            plain.extend([".", fraction]);
        }
        // An exponent may follow, for a float.
        fraction.bytes().all(|byte| byte.is_ascii_digit() || b"eE+-".contains(&byte)).then_some(plain)
    }
}

/// The room that a column's numbers need.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Digits {
    pub(crate) whole: usize,
    pub(crate) scale: usize,
    /// The scale without trailing zeros.
    pub(crate) least_scale: usize,
    /// Some number needs more than 64 bits.
    pub(crate) is_long: bool,
    /// Some number would change if it became a float.
    pub(crate) beyond_float: bool,
}

impl Digits {
    #[inline]
    pub(super) fn observe(&mut self, text: &str, number: Plain) {
        self.whole = self.whole.max(number.whole.len());
        self.scale = self.scale.max(number.fraction.len());
        if number.fraction.len() > self.least_scale {
            let needed = number.fraction.iter().rposition(|digit| *digit != b'0').map_or(0, |last| last + 1);
            self.least_scale = self.least_scale.max(needed);
        }
        if number.whole.len() + number.fraction.len() > 15 {
            self.is_long |= number.whole.len() > SHORT_DIGITS && super::plain::integer(text).is_none();
            self.beyond_float = self.beyond_float || !super::survives_as_float(text);
        }
    }

    /// The room that a type has, if it is an exact number.
    pub(crate) fn of_type(column_type: ColumnType) -> Option<Self> {
        let (whole, scale) = match column_type {
            ColumnType::Integer => (SHORT_DIGITS + 1, 0),
            ColumnType::Decimal { precision, scale } => ((precision - scale).into(), scale.into()),
            _ => return None,
        };
        Some(Self { whole, scale, least_scale: scale, is_long: whole > SHORT_DIGITS + 1, beyond_float: false })
    }

    pub(crate) fn merge(self, other: Self) -> Self {
        Self {
            whole: self.whole.max(other.whole),
            scale: self.scale.max(other.scale),
            least_scale: self.least_scale.max(other.least_scale),
            is_long: self.is_long || other.is_long,
            beyond_float: self.beyond_float || other.beyond_float,
        }
    }

    /// The type that loses nothing.
    pub(crate) fn column_type(self) -> ColumnType {
        let decimal = |precision| ColumnType::Decimal { precision, scale: self.scale as u8 };
        match self.whole + self.scale {
            _ if self.scale == 0 && !self.is_long => ColumnType::Integer,
            digits if digits + SPARE_DIGITS <= SHORT_DIGITS => decimal(SHORT_DIGITS as u8),
            digits if digits <= ColumnType::MAX_DIGITS.into() => decimal(ColumnType::MAX_DIGITS),
            _ if self.beyond_float => ColumnType::Text,
            _ => ColumnType::Float,
        }
    }
}
