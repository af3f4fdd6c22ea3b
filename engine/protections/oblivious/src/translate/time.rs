//! Dates, times and lengths of time, which are counts of some unit from 1970. Only UTC is a fixed distance from those.

use datafusion::arrow::datatypes::{DataType, TimeUnit};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{self as logical, Operator};
use hadal_circuit::{Expr, Function, I256, Literal};

use super::scalar::Scope;

const MINUTE: i64 = 60_000_000_000;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// The nanoseconds in the type's unit.
pub(super) fn nanos(data_type: &DataType) -> Option<i64> {
    let unit = match data_type {
        DataType::Date32 => return Some(DAY),
        DataType::Timestamp(unit, zone) if zone.as_deref().is_none_or(|zone| ["+00:00", "UTC"].contains(&zone)) => unit,
        DataType::Time64(unit) | DataType::Duration(unit) => unit,
        _ => return None,
    };
    Some(match unit {
        TimeUnit::Second => 1_000_000_000,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1_000,
        TimeUnit::Nanosecond => 1,
    })
}

fn is_moment(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Date32 | DataType::Timestamp(..))
}

pub(super) fn times(value: Expr, factor: impl Into<I256>) -> Expr {
    match (value, factor.into()) {
        (value, I256::ONE) => value,
        (Expr::Literal(Literal::Number(own)), factor) if own.checked_mul(factor).is_some() => {
            Expr::number(own * factor)
        }
        (value, factor) => Function::Multiply.of([value, Expr::number(factor)]),
    }
}

fn plus(value: Expr, term: i64) -> Expr {
    Function::Add.of([value, Expr::number(term)])
}

fn floor(value: Expr, by: i64) -> Expr {
    Function::Floor(by.into()).of([value])
}

fn modulo(value: Expr, by: i64) -> Expr {
    Function::Modulo(by.into()).of([value])
}

/// A count of one unit as a count of another, rounded down.
fn counted(value: Expr, from: i64, to: i64) -> Expr {
    if from >= to { times(value, from / to) } else { floor(value, to / from) }
}

pub(super) fn cast(value: Expr, from: &DataType, to: &DataType) -> Option<Expr> {
    let (before, after) = nanos(from).zip(nanos(to)).filter(|_| is_moment(from) && is_moment(to))?;
    // Arrow cuts a finer timestamp towards zero.
    let is_cut = before < after && *to != DataType::Date32;
    Some(if is_cut {
        Function::Divide.of([value, Expr::number(after / before)])
    } else {
        counted(value, before, after)
    })
}

fn quarter(days: Expr) -> Expr {
    floor(plus(Function::Month.of([days]), 2), 3)
}

pub(super) fn part(name: &str, value: Expr, of: &DataType) -> Option<Expr> {
    let unit = nanos(of).filter(|_| !matches!(of, DataType::Duration(_)))?;
    let days = is_moment(of).then(|| counted(value.clone(), unit, DAY));
    Some(match name {
        "year" => Function::Year.of([days?]),
        "quarter" => quarter(days?),
        "month" => Function::Month.of([days?]),
        "day" => Function::Day.of([days?]),
        // 1970 began on a Thursday.
        "dow" => modulo(plus(days?, 4), 7),
        "hour" => modulo(counted(value, unit, HOUR), 24),
        "minute" => modulo(counted(value, unit, MINUTE), 60),
        _ => return None,
    })
}

pub(super) fn truncated(name: &str, value: Expr, of: &DataType) -> Option<Expr> {
    let unit = nanos(of).filter(|_| is_moment(of))?;
    let days = counted(value.clone(), unit, DAY);
    let (count, step) = match name {
        "minute" => (counted(value, unit, MINUTE), MINUTE),
        "hour" => (counted(value, unit, HOUR), HOUR),
        "day" => (days, DAY),
        "week" => (plus(times(floor(plus(days, 3), 7), 7), -3), DAY),
        "month" => (plus(Function::Subtract.of([days.clone(), Function::Day.of([days])]), 1), DAY),
        "year" => {
            let since = |year: i64| plus(Function::Year.of([days.clone()]), -year);
            let leaps = Function::Subtract.of([floor(since(1969), 4), floor(since(1901), 100)]);
            (Function::Add.of([times(since(1970), 365), Function::Add.of([leaps, floor(since(1601), 400)])]), DAY)
        }
        _ => return None,
    };
    Some(counted(count, step, unit))
}

impl Scope<'_> {
    /// A sum or a difference, in the unit of its result. Months have no fixed length, and are left to the local finish.
    pub(super) fn in_time(
        &self,
        left: &logical::Expr,
        op: Operator,
        right: &logical::Expr,
        result: &DataType,
    ) -> Option<Expr> {
        let unit = if *result == DataType::Int64 {
            DAY
        } else {
            nanos(result).filter(|_| !matches!(result, DataType::Time64(_)))?
        };
        let side = |expr: &logical::Expr| match expr.as_literal() {
            Some(ScalarValue::IntervalMonthDayNano(Some(length))) => {
                (length.months == 0 && length.nanoseconds % unit == 0).then(|| {
                    Expr::number(
                        I256::from(length.days) * I256::from(DAY / unit) + I256::from(length.nanoseconds / unit),
                    )
                })
            }
            _ => Some(times(self.value(expr)?, nanos(&self.type_of(expr)?).filter(|own| *own >= unit)? / unit)),
        };
        Some(if op == Operator::Plus { Function::Add } else { Function::Subtract }.of([side(left)?, side(right)?]))
    }
}
