//! Bins of numbers.

use super::conditions::number;
use super::{Problem, Term};
use crate::Kind;

const BINS: u32 = 20;

/// The start and the end of a number's bin.
pub(crate) fn bin(value: &Term, width: &Term) -> (Term, Term) {
    let Term { sql: number, .. } = value;
    let (kind, width) = (if width.kind == Kind::Integer { value.kind } else { Kind::Number }, &width.sql);
    let edge = |next: &str| Term {
        kind,
        sql: match kind {
            Kind::Integer => format!("CAST(FLOOR({number} * 1.0 / {width}){next} AS BIGINT) * {width}"),
            // Rounded, since in floats 0.3 / 0.1 is just under 3.
            _ => format!("ROUND((FLOOR(ROUND({number} * 1.0 / {width}, 9)){next}) * {width}, 12)"),
        },
    };
    (edge(""), edge(" + 1"))
}

/// A width of 1, 2 or 5 times a power of ten, for a column of `rows`. Those are near the thirds of a power.
pub(crate) fn round_width(value: &Term, rows: &str) -> String {
    let Term { sql: number, kind } = value;
    let range = format!("CAST(MAX({number}) AS DOUBLE) - MIN({number})");
    let thirds = format!("SELECT CEIL(3 * LOG10(NULLIF({range}, 0) / {BINS})) / 3 AS k FROM {rows}");
    let width = "COALESCE(ROUND(POWER(10, k), CAST(0 - FLOOR(k) AS BIGINT)), 1)";
    match kind {
        Kind::Integer => format!("(SELECT CAST(GREATEST({width}, 1) AS BIGINT) FROM ({thirds}))"),
        _ => format!("(SELECT {width} FROM ({thirds}))"),
    }
}

pub(crate) fn bin_width(width: &str) -> Result<Term, Problem> {
    let sql = number(width).ok().filter(|sql| sql.parse().is_ok_and(|width: f64| width > 0.0));
    let sql = sql.ok_or("Give the bins a width above zero.")?;
    Ok(Term { kind: if sql.parse::<i64>().is_ok() { Kind::Integer } else { Kind::Number }, sql })
}
