//! Reading one cell in plain notation. Nothing here rounds or drops a digit: what does not fit is `None`.

use std::sync::LazyLock;

use chrono::NaiveDate;

const NANOS_PER_SECOND: i64 = 1_000_000_000;
const SECONDS_PER_DAY: i64 = 86_400;

/// The day on which each month of the years 0 to 9999 begins, and then the next. A look-up is faster than the calendar.
static MONTH_STARTS: LazyLock<Vec<i32>> = LazyLock::new(|| {
    let start =
        |month: u32| NaiveDate::from_ymd_opt((month / 12) as i32, month % 12 + 1, 1).map(|date| date.to_epoch_days());
    (0..=10_000 * 12).filter_map(start).collect()
});

/// A number in plain notation, taken apart.
#[derive(Clone, Copy)]
pub(crate) struct Plain<'a> {
    negative: bool,
    pub(crate) whole: &'a [u8],
    pub(crate) fraction: &'a [u8],
}

impl<'a> Plain<'a> {
    #[inline]
    pub(crate) fn parse(text: &'a [u8]) -> Option<Self> {
        let (negative, digits) = match text {
            [b'-', digits @ ..] => (true, digits),
            [b'+', digits @ ..] => (false, digits),
            digits => (false, digits),
        };
        let (whole, rest) =
            digits.split_at(digits.iter().position(|byte| !byte.is_ascii_digit()).unwrap_or(digits.len()));
        let fraction = match rest {
            [] if !whole.is_empty() => rest,
            [b'.', fraction @ ..] if !fraction.is_empty() && fraction.iter().all(u8::is_ascii_digit) => fraction,
            _ => return None,
        };
        Some(Self { negative, whole, fraction })
    }

    /// A code or a telephone number, which as a number would lose its first character. `text` is what was parsed.
    #[inline]
    pub(crate) fn is_code(self, text: &str) -> bool {
        matches!(self.whole, [b'0', _, ..]) || (text.starts_with('+') && self.fraction.is_empty())
    }

    /// The value times ten to the `scale`.
    #[inline]
    pub(crate) fn scaled(self, scale: u8) -> Option<i128> {
        let (kept, dropped) = self.fraction.split_at(self.fraction.len().min(scale.into()));
        if dropped.iter().any(|digit| *digit != b'0') {
            return None;
        }
        let zeros = usize::from(scale) - kept.len();
        let magnitude = if self.whole.len() + usize::from(scale) <= 18 {
            let append = |sum: u64, digit: &u8| sum * 10 + u64::from(digit - b'0');
            (kept.iter().fold(self.whole.iter().fold(0, append), append) * 10u64.pow(zeros as u32)).into()
        } else {
            let append = |sum: i128, digit: &u8| sum.checked_mul(10)?.checked_add((digit - b'0').into());
            self.whole.iter().chain(kept).try_fold(0, append)?.checked_mul(10i128.checked_pow(zeros as u32)?)?
        };
        Some(if self.negative { -magnitude } else { magnitude })
    }
}

#[inline]
pub(crate) fn integer(text: &str) -> Option<i64> {
    Plain::parse(text.as_bytes())?.scaled(0)?.try_into().ok()
}

pub(crate) fn float(text: &str) -> Option<f64> {
    // A finite number too large for a float would become infinity.
    text.parse().ok().filter(|value: &f64| value.is_finite() || !text.contains(|c: char| c.is_ascii_digit()))
}

#[inline]
fn number(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + u32::from(digit - b'0')))
}

/// `YYYY-MM-DD` or `YYYY/MM/DD`, as days since 1970.
#[inline]
pub(crate) fn date(text: &[u8]) -> Option<i32> {
    let [_, _, _, _, first @ (b'-' | b'/'), _, _, second, _, _] = text else { return None };
    let (year, month, day) = (number(&text[..4])?, number(&text[5..7])?, number(&text[8..])?);
    let months =
        MONTH_STARTS.get((year * 12 + month).wrapping_sub(1) as usize..).filter(|_| (1..=12).contains(&month))?;
    Some(months[0] + day as i32 - 1).filter(|days| first == second && (months[0]..months[1]).contains(days))
}

/// `HH:MM`, `HH:MM:SS` or `HH:MM:SS.fraction`, as nanoseconds since midnight.
pub(crate) fn time(text: &[u8]) -> Option<i64> {
    let (seconds, fraction): (&[u8], &[u8]) = match text {
        [_, _, b':', _, _] => (&[], &[]),
        [_, _, b':', _, _, b':', _, _] => (&text[6..], &[]),
        [_, _, b':', _, _, b':', _, _, b'.', fraction @ ..] if (1..=9).contains(&fraction.len()) => {
            (&text[6..8], fraction)
        }
        _ => return None,
    };
    let (hours, minutes, seconds) = (number(&text[..2])?, number(&text[3..5])?, number(seconds)?);
    let nanos = number(fraction)? * 10u32.pow(9 - fraction.len() as u32);
    (hours < 24 && minutes < 60 && seconds < 60)
        .then(|| i64::from(hours * 3600 + minutes * 60 + seconds) * NANOS_PER_SECOND + i64::from(nanos))
}

pub(crate) struct Instant {
    /// Since 1970, in UTC.
    nanos: i128,
    pub(crate) zoned: bool,
}

impl Instant {
    /// A date, then perhaps a time, then perhaps a zone.
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        let (day, rest) = text.split_at_checked(10)?;
        let rest = match rest {
            [] => b"00:00",
            [b'T' | b' ', rest @ ..] => rest,
            _ => return None,
        };
        let (clock, zone) = rest.split_at(rest.iter().position(|byte| b"Z+- ".contains(byte)).unwrap_or(rest.len()));
        let offset = match zone.trim_ascii_start() {
            [] | b"Z" | b"UTC" => 0,
            [sign @ (b'+' | b'-'), h1, h2, minutes @ ..] => {
                let minutes = Some(minutes.strip_prefix(b":").unwrap_or(minutes))
                    .filter(|minutes| matches!(minutes.len(), 0 | 2))?;
                let (hours, minutes) = (
                    number(&[*h1, *h2]).filter(|hours| *hours < 24)?,
                    number(minutes).filter(|minutes| *minutes < 60)?,
                );
                i64::from(hours * 3600 + minutes * 60) * if *sign == b'-' { -1 } else { 1 }
            }
            _ => return None,
        };
        let seconds = i64::from(date(day)?) * SECONDS_PER_DAY - offset;
        Some(Self {
            nanos: i128::from(seconds) * i128::from(NANOS_PER_SECOND) + i128::from(time(clock)?),
            zoned: !zone.is_empty(),
        })
    }

    pub(crate) fn nanos(&self) -> Option<i64> {
        self.nanos.try_into().ok()
    }

    pub(crate) fn micros(&self) -> Option<i64> {
        (self.nanos % 1000 == 0).then_some((self.nanos / 1000) as i64)
    }

    pub(crate) fn days(&self) -> Option<i32> {
        let day = i128::from(SECONDS_PER_DAY * NANOS_PER_SECOND);
        (self.nanos % day == 0).then_some((self.nanos / day) as i32)
    }
}
