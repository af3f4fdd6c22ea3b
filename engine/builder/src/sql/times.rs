//! Days and periods, by the clock of a time zone.

use super::Term;
use super::syntax::text;
use crate::{Kind, Unit};

/// `None` is UTC. A timestamp that has no zone is already a reading of the local clock.
#[derive(Clone, Copy)]
pub(crate) struct Clock<'a>(pub(crate) Option<&'a str>);

impl Unit {
    pub(crate) const ALL: [Self; 6] = [Self::Hour, Self::Day, Self::Week, Self::Month, Self::Quarter, Self::Year];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
            Self::Quarter => "quarter",
            Self::Year => "year",
        }
    }

    /// What moves a time by `count` of these, with its sign.
    pub(crate) fn shift(self, count: i64) -> String {
        let (length, name) = if self == Self::Quarter { (count * 3, "month") } else { (count, self.name()) };
        let (sign, plural) = (if length < 0 { '-' } else { '+' }, if length.abs() == 1 { "" } else { "s" });
        if length == 0 { String::new() } else { format!(" {sign} INTERVAL '{} {name}{plural}'", length.abs()) }
    }
}

impl Clock<'_> {
    pub(crate) fn local(self, time: &Term) -> String {
        match self.0 {
            Some(zone) if time.kind == Kind::ZonedTimestamp => {
                format!("to_local_time({} AT TIME ZONE {})", time.sql, text(zone))
            }
            _ => time.sql.clone(),
        }
    }

    pub(crate) fn day(self, time: &Term) -> String {
        if time.kind == Kind::Date { time.sql.clone() } else { format!("CAST({} AS DATE)", self.local(time)) }
    }

    fn today(self) -> String {
        let now = Term { sql: "now() AT TIME ZONE 'UTC'".into(), kind: Kind::ZonedTimestamp };
        if self.0.is_some() { self.day(&now) } else { "CURRENT_DATE".into() }
    }

    pub(crate) fn relative(self, time: &Term, unit: Unit, from: i32, to: i32) -> String {
        let (day, today) = (self.day(time), self.today());
        if unit == Unit::Day {
            return format!("{day} BETWEEN {today}{} AND {today}{}", unit.shift(from.into()), unit.shift(to.into()));
        }
        let start = format!("DATE_TRUNC('{}', {today})", unit.name());
        let (first, after) = (unit.shift(from.into()), unit.shift(i64::from(to) + 1));
        format!("{day} BETWEEN {start}{first} AND {start}{after} - INTERVAL '1 day'")
    }

    pub(crate) fn period(self, time: &Term, unit: Unit) -> Term {
        let start = format!("DATE_TRUNC('{}', {})", unit.name(), self.local(time));
        match unit {
            Unit::Hour => Term { sql: start, kind: Kind::Timestamp },
            Unit::Day => Term { sql: format!("CAST({} AS DATE)", self.local(time)), kind: Kind::Date },
            _ => Term { sql: format!("CAST({start} AS DATE)"), kind: Kind::Date },
        }
    }

    /// In a summary by period. The rows cover a month if they reach its first and last days, and a day if its hours.
    pub(crate) fn is_partial(self, time: &Term, unit: Unit) -> String {
        let fine = match unit {
            Unit::Hour if time.kind != Kind::Date => "minute",
            Unit::Day if time.kind != Kind::Date => "hour",
            _ => "day",
        };
        let (start, local) = (self.period(time, unit).sql, self.local(time));
        let reach = |end: &str| format!("DATE_TRUNC('{fine}', {end}({end}({local})) OVER ())");
        format!("{start} < {} OR {start}{} > {} + INTERVAL '1 {fine}'", reach("MIN"), unit.shift(1), reach("MAX"))
    }
}
