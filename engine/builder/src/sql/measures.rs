//! A summary's totals, and their shares, running totals and changes.

use super::{Problem, Term};
use crate::{Kind, Measure, Show, Total, Unit};

/// The function behind each total, and then other spellings of them.
const FUNCTIONS: [(&str, Total); 19] = [
    ("COUNT", Total::Count),
    ("SUM", Total::Sum),
    ("AVG", Total::Average),
    ("MIN", Total::Min),
    ("MAX", Total::Max),
    ("MEDIAN", Total::Median),
    ("PERCENTILE_CONT", Total::Percentile),
    ("STDDEV", Total::Deviation),
    ("STDDEV_POP", Total::PopulationDeviation),
    ("VAR_SAMP", Total::Variance),
    ("VAR_POP", Total::PopulationVariance),
    ("CORR", Total::Correlation),
    ("COUNT", Total::Distinct),
    ("MEAN", Total::Average),
    ("STDDEV_SAMP", Total::Deviation),
    ("VAR", Total::Variance),
    ("VAR_SAMPLE", Total::Variance),
    ("VAR_POPULATION", Total::PopulationVariance),
    ("QUANTILE_CONT", Total::Percentile),
];

impl Total {
    pub(crate) fn of_function(name: &str) -> Option<Self> {
        FUNCTIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, total)| *total)
    }

    /// Whether a repeated row changes it.
    pub(crate) fn feels_repeats(self) -> bool {
        !matches!(self, Self::Distinct | Self::Min | Self::Max)
    }

    pub(crate) fn adds(self) -> bool {
        matches!(self, Self::Count | Self::Sum)
    }
}

pub(crate) fn filtered(total: String, conditions: &[String]) -> String {
    if conditions.is_empty() { total } else { format!("{total} FILTER (WHERE {})", conditions.join(" AND ")) }
}

pub(crate) fn total(measure: &Measure, column: Option<&Term>, with: Option<&Term>) -> Result<Term, Problem> {
    let function = FUNCTIONS.iter().find(|(_, total)| *total == measure.total).map_or("", |(name, _)| name);
    let Some(Term { sql: of, kind }) = column else {
        return match measure.total {
            Total::Count => Ok(Term { sql: "COUNT(*)".into(), kind: Kind::Integer }),
            _ => Err(format!("Choose a column for {}.", measure.name)),
        };
    };
    let other = [Some(*kind), with.map(|with| with.kind)].into_iter().flatten();
    let other = other.into_iter().find(|kind| !kind.is_number() && *kind != Kind::Other);
    let (sql, kind) = match (measure.total, other) {
        (Total::Count, _) => (format!("COUNT({of})"), Kind::Integer),
        (Total::Distinct, _) => (format!("COUNT(DISTINCT {of})"), Kind::Integer),
        (Total::Min | Total::Max, _) | (Total::Sum, None) => (format!("{function}({of})"), *kind),
        (_, Some(other)) => {
            return Err(format!("{} needs numbers, and its column holds {}.", measure.name, other.words()));
        }
        (Total::Percentile, _) => {
            let percent = measure.percent.filter(|percent| (0.0..=100.0).contains(percent));
            let fraction = (percent.ok_or("Give a percentile from 0 to 100.")? * 1e8).round() / 1e10;
            (format!("{function}({fraction:?}) WITHIN GROUP (ORDER BY {of})"), Kind::Number)
        }
        (Total::Correlation, _) => (
            format!("{function}({of}, {})", with.ok_or("Choose a second column to correlate with.")?.sql),
            Kind::Number,
        ),
        _ => (format!("{function}({of})"), if *kind == Kind::Other { Kind::Other } else { Kind::Number }),
    };
    Ok(Term { sql, kind })
}

/// A summary's group, with its unit if it is a period.
pub(crate) type Key = (Term, Option<Unit>);

pub(crate) fn shown(total: &Term, how: Show, groups: &[Key]) -> Result<Term, Problem> {
    let Term { sql: value, kind } = total;
    if !kind.is_number() {
        return Err("Only numbers have shares, running totals and changes.".into());
    }
    let along = groups.iter().position(|(_, unit)| unit.is_some());
    let along = along.or_else(|| groups.iter().position(|(key, _)| key.kind.is_time())).unwrap_or(0);
    let others: Vec<_> = groups.iter().enumerate().filter(|(at, _)| *at != along).map(|(_, key)| &*key.0.sql).collect();
    let within = if others.is_empty() { String::new() } else { format!("PARTITION BY {} ", others.join(", ")) };
    let Some((Term { sql: time, .. }, unit)) = groups.get(along) else {
        return Err("A share, a running total or a change needs a group. Add one.".into());
    };
    let over = format!("OVER ({within}ORDER BY {time})");
    // A period with no rows is a gap, and the one before the gap is not the previous one.
    let change = |change: String| match unit {
        Some(unit) => Ok(format!("CASE WHEN LAG({time}) {over}{} = {time} THEN {change} END", unit.shift(1))),
        None => Err("A change from the previous period needs a group by period. Add one."),
    };
    let previous = format!("LAG({value}) {over}");
    let (sql, kind) = match how {
        Show::Share => (format!("{value} * 1.0 / NULLIF(SUM({value}) OVER (), 0)"), Kind::Number),
        Show::Running => (format!("SUM({value}) {over}"), *kind),
        Show::Change => (change(format!("{value} - {previous}"))?, *kind),
        Show::PercentChange => {
            (change(format!("({value} - {previous}) * 1.0 / NULLIF(ABS({previous}), 0)"))?, Kind::Number)
        }
    };
    Ok(Term { sql, kind })
}

/// Numbers the copies of a row within a group. Those that meet a measure's condition are numbered apart.
pub(crate) fn copy_number(groups: &[Key], condition: Option<&str>, rows: &[String]) -> String {
    let keys = groups.iter().map(|(key, _)| key.sql.clone()).chain(condition.map(|sql| format!("({sql})")));
    format!("ROW_NUMBER() OVER (PARTITION BY {})", keys.chain(rows.iter().cloned()).collect::<Vec<_>>().join(", "))
}
