//! Dates and times as people write them, respelled as ISO 8601.

use chrono::{NaiveDate, TimeDelta};

use crate::DateOrder;

/// As in Excel: a year of two digits below this is in this century.
pub(super) const CENTURY_TURN: i32 = 30;

/// English, German, French, Spanish, Italian, Dutch and Portuguese. Three letters of a name will do, if they are its own.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février fevrier febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

pub(super) struct Written {
    year: i32,
    /// The day and the month, in the order of `order` or in either.
    pair: (u32, u32),
    order: Option<DateOrder>,
    pub(super) is_dotted: bool,
    pub(super) has_short_year: bool,
    /// With its leading space, or empty.
    time: String,
}

fn month(word: &str) -> Option<u32> {
    let word = word.to_lowercase();
    let mut months = (1..).zip(MONTHS).filter(|(_, names)| names.split(' ').any(|name| name.starts_with(&word)));
    months.next().filter(|_| word.chars().count() >= 3 && months.next().is_none()).map(|(number, _)| number)
}

fn digits(text: &str, lengths: std::ops::RangeInclusive<usize>) -> Option<u32> {
    (lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?
}

impl Written {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (day, time) = match text.find(':').filter(|_| text.len() <= 64) {
            Some(colon) => {
                let (day, clock) = text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
                (day.strip_suffix([' ', 'T', 't'])?.trim_end_matches(" at"), format!(" {}", time(clock)?))
            }
            None if text.len() <= 40 => (text, String::new()),
            None => return None,
        };
        let is_filler = |word: &&str| {
            let is_weekday = |name: &&str| word.len() >= 3 && name.starts_with(&word.to_ascii_lowercase());
            ["", "de", "of"].contains(word) || WEEKDAYS.iter().any(is_weekday)
        };
        let words: Vec<_> = day.split([' ', ',', '.', '/', '-']).filter(|word| !is_filler(word)).collect();
        let [first, second, third] = words[..] else { return None };
        let mark = ['/', '.', '-'].into_iter().find(|mark| day.matches(*mark).count() >= 2);
        let small = |word: &str| {
            digits(["st", "nd", "rd", "th", "er"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word), 1..=2)
        };
        // Three short numbers between dots may be a version, and between dashes may begin with the year.
        let is_padded = |words: [&str; 2]| mark != Some('.') || words.iter().all(|word| word.len() == 2);
        let (year, pair, order) = match (month(first), month(second)) {
            (Some(month), None) => (third, (month, small(second)?), Some(DateOrder::MonthFirst)),
            (None, Some(month)) if first.len() == 4 && small(first).is_none() => {
                (first, (month, small(third)?), Some(DateOrder::MonthFirst))
            }
            (None, Some(month)) => (third, (small(first)?, month), Some(DateOrder::DayFirst)),
            _ if mark.is_none() => return None,
            _ if first.len() == 4 && is_padded([second, third]) => {
                (first, (digits(second, 1..=2)?, digits(third, 1..=2)?), Some(DateOrder::MonthFirst))
            }
            _ if third.len() == 4 || (mark != Some('-') && is_padded([first, second])) => {
                (third, (digits(first, 1..=2)?, digits(second, 1..=2)?), None)
            }
            _ => return None,
        };
        let has_short_year = year.len() == 2;
        let year = match digits(year, 2..=4)? as i32 {
            short if has_short_year => short + if short < CENTURY_TURN { 2000 } else { 1900 },
            year @ 1000.. => year,
            _ => return None,
        };
        Some(Self { year, pair, order, is_dotted: mark == Some('.'), has_short_year, time })
    }

    /// Its first and last numbers, if either could be a year of two digits.
    pub(super) fn ends(&self) -> Option<[u32; 2]> {
        (self.has_short_year && self.order.is_none()).then_some([self.pair.0, self.year as u32 % 100])
    }

    /// As ISO 8601, if it is a date when read in that order. A spelling that shows its own order keeps it.
    pub(super) fn plain(&self, order: DateOrder) -> Option<String> {
        let (first, second) = self.pair;
        let (month, day) = if self.order.unwrap_or(order) == DateOrder::DayFirst { (second, first) } else { self.pair };
        Some(format!("{}{}", NaiveDate::from_ymd_opt(self.year, month, day)?, self.time))
    }
}

/// `20240131`, or Excel's `45322.5`. These are numbers, until a policy says that they are dates.
pub(super) fn from_number(text: &str) -> Option<String> {
    if digits(text, 8..=8).is_some() {
        return Some([&text[..4], &text[4..6], &text[6..]].join("-"));
    }
    digits(text.split(['.', ',']).next()?, 5..=5)?;
    let seconds = (text.replace(',', ".").parse::<f64>().ok()? * 86_400.0).round();
    let day_zero = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_hms_opt(0, 0, 0)?;
    Some(day_zero.checked_add_signed(TimeDelta::try_seconds(seconds as i64)?)?.to_string())
}

/// `9:05`, `1:05:07,5 PM` and the like, and then perhaps a zone, as `HH:MM…`.
pub(super) fn time(text: &str) -> Option<String> {
    let (hours, rest) = text.split_once(':')?;
    let (clock, rest) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(rest.len()));
    let (hours, rest) = (digits(hours, 1..=2)?, rest.trim_start().to_ascii_uppercase());
    let half = [("AM", 0), ("A.M.", 0), ("PM", 12), ("P.M.", 12)];
    let (hours, zone) = match half.iter().find_map(|(word, offset)| Some((offset, rest.strip_prefix(word)?))) {
        Some(_) if !(1..=12).contains(&hours) => return None,
        Some((offset, zone)) => (hours % 12 + offset, zone.trim_start()),
        None => (hours, &*rest),
    };
    Some(format!("{hours:02}:{}{}", clock.replace(',', "."), if matches!(zone, "GMT" | "UTC") { "Z" } else { zone }))
}
