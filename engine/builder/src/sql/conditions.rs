//! One column's test.

use chrono::{DateTime, NaiveDate, NaiveDateTime};

use super::syntax::text;
use super::times::Clock;
use super::{Problem, Term};
use crate::{Kind, Test};

pub(crate) enum Given<'a> {
    Value(&'a str),
    Parameter(&'a str),
    Column(Term),
}

impl Test {
    /// `missing` and `present` come after the tests that are written the same for all but text.
    pub(crate) const ALL: [Self; 16] = [
        Self::Is,
        Self::IsNot,
        Self::Differs,
        Self::Contains,
        Self::Lacks,
        Self::Starts,
        Self::Ends,
        Self::Less,
        Self::AtMost,
        Self::Greater,
        Self::AtLeast,
        Self::Between,
        Self::Empty,
        Self::NotEmpty,
        Self::Missing,
        Self::Present,
    ];
}

pub(crate) fn number(value: &str) -> Result<String, Problem> {
    let value = value.trim().trim_start_matches('+');
    match value.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(value.to_owned()),
        _ => Err(format!("\"{value}\" is not a number. Write it as 1234.5.")),
    }
}

pub(crate) fn local_time(value: &str) -> Option<NaiveDateTime> {
    let value = value.trim().replacen(' ', "T", 1);
    let parse = |format| NaiveDateTime::parse_from_str(&value, format).ok();
    parse("%Y-%m-%dT%H:%M:%S%.f").or_else(|| parse("%Y-%m-%dT%H:%M"))
}

/// The two sides of a comparison.
fn sides(column: &Term, given: &Given, clock: Clock) -> Result<(String, String), Problem> {
    let own = column.sql.clone();
    Ok(match given {
        Given::Column(other) if column.kind.goes_with(other.kind) => (own, other.sql.clone()),
        Given::Column(other) => {
            return Err(format!("It compares {} with {}.", column.kind.words(), other.kind.words()));
        }
        Given::Parameter(name) if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
            return Err("Name the parameter with letters, digits and underscores.".into());
        }
        Given::Parameter(name) => (if column.kind.is_time() { clock.day(column) } else { own }, format!("${name}")),
        Given::Value(value) if column.kind != Kind::Text && value.trim().is_empty() => {
            return Err("Give a value.".into());
        }
        Given::Value(value) if column.kind.is_number() => (own, number(value)?),
        Given::Value(value) if column.kind == Kind::Boolean => {
            (own, value.parse::<bool>().map_err(|_| format!("\"{value}\" is neither true nor false."))?.to_string())
        }
        Given::Value(value) if !column.kind.is_time() || DateTime::parse_from_rfc3339(value).is_ok() => {
            (own, text(value))
        }
        Given::Value(value) if value.strip_suffix(" UTC").and_then(local_time).is_some() => {
            (own, text(&value.replace(" UTC", "Z")))
        }
        Given::Value(value) => match (value.trim().parse::<NaiveDate>(), local_time(value)) {
            (Ok(day), _) => (clock.day(column), format!("DATE '{day}'")),
            (_, Some(time)) => (clock.local(column), format!("TIMESTAMP '{time}'")),
            _ => return Err(format!("\"{value}\" is not a date. Write it as 2024-01-31.")),
        },
    })
}

pub(crate) fn test(column: &Term, test: Test, given: &[Given], clock: Clock) -> Result<String, Problem> {
    let sides = given.iter().map(|given| sides(column, given, clock)).collect::<Result<Vec<_>, _>>()?;
    let own = sides.first().map_or(&column.sql, |(own, _)| own);
    if sides.iter().any(|(other, _)| other != own) {
        return Err("Give all of its dates a time, or none.".into());
    }
    let values: Vec<_> = sides.iter().map(|(_, value)| value.as_str()).collect();
    let among = |one: &str, many: &str| match values[..] {
        [value] => format!("{own} {one} {value}"),
        _ => format!("{own} {many} ({})", values.join(", ")),
    };
    let search = |function: &str, value: &str| match column.kind {
        Kind::Text => Ok(format!("{function}(lower({own}), lower({value}))")),
        other => Err(format!("Only text can be searched, and this column holds {}.", other.words())),
    };
    let blank_as_null = if column.kind == Kind::Text { format!("NULLIF({own}, '')") } else { own.clone() };
    Ok(match (test, &values[..]) {
        (Test::Is, [_, ..]) => among("=", "IN"),
        (Test::IsNot, [_, ..]) => format!("({}) IS NOT TRUE", among("=", "IN")),
        (Test::Differs, [_, ..]) => among("<>", "NOT IN"),
        (Test::Contains, [value]) => search("contains", value)?,
        (Test::Lacks, [value]) => format!("{} IS NOT TRUE", search("contains", value)?),
        (Test::Starts, [value]) => search("starts_with", value)?,
        (Test::Ends, [value]) => search("ends_with", value)?,
        (Test::Less, [value]) => format!("{own} < {value}"),
        (Test::AtMost, [value]) => format!("{own} <= {value}"),
        (Test::Greater, [value]) => format!("{own} > {value}"),
        (Test::AtLeast, [value]) => format!("{own} >= {value}"),
        (Test::Between, [low, high]) => format!("{own} BETWEEN {low} AND {high}"),
        (Test::Empty, []) => format!("{blank_as_null} IS NULL"),
        (Test::NotEmpty, []) => format!("{blank_as_null} IS NOT NULL"),
        (Test::Missing, []) => format!("{own} IS NULL"),
        (Test::Present, []) => format!("{own} IS NOT NULL"),
        (Test::Between, _) => return Err("Give both ends of the range.".into()),
        (_, []) => return Err("Give a value.".into()),
        _ => return Err("This test has more values than it takes. Remove some.".into()),
    })
}
