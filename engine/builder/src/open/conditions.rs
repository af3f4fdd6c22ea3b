//! A condition as a filter's tests. What matches no test stays a formula.

use sqlparser::ast::{BinaryOperator, Expr, UnaryOperator, Value};

use super::Obstacle;
use super::draft::{Draft, reads, term};
use crate::sql::conditions::{Given, test};
use crate::sql::syntax::{bare, id_in, parts, print};
use crate::{Condition, Operand, Step, StepColumn, Test, Unit};

/// The operands of a chain of `AND`, or of `OR`.
pub(super) fn chain<'a>(expr: &'a Expr, joint: &BinaryOperator) -> Vec<&'a Expr> {
    match bare(expr) {
        Expr::BinaryOp { left, op, right } if op == joint => [chain(left, joint), chain(right, joint)].concat(),
        other => vec![other],
    }
}

pub(super) fn string_in(expr: &Expr) -> Option<String> {
    if let Expr::Value(value) = expr { value.value.clone().into_string() } else { None }
}

fn operands(expr: &Expr) -> Vec<Operand> {
    let mut sign = "";
    parts(expr, |part| {
        let before = std::mem::take(&mut sign);
        Some(match part {
            Expr::UnaryOp { op: UnaryOperator::Minus, .. } => {
                sign = "-";
                return None;
            }
            Expr::TypedString(typed) => Operand::Value(typed.value.value.clone().into_string()?),
            Expr::Value(value) => match &value.value {
                Value::Placeholder(name) => Operand::Parameter { parameter: name.get(1..)?.to_owned() },
                Value::Number(number, _) => Operand::Value(format!("{before}{number}")),
                Value::Boolean(truth) => Operand::Value(truth.to_string()),
                _ => Operand::Value(string_in(part)?),
            },
            _ => Operand::Column { column: id_in(part)? },
        })
    })
}

impl Draft<'_> {
    /// Adds a filter for expressions over ids, if there are any.
    pub(super) fn filter(&mut self, conjuncts: &[Expr]) -> Result<(), Obstacle> {
        let condition = self.all_of(&conjuncts.iter().collect::<Vec<_>>())?;
        self.steps.extend(condition.map(|condition| Step::Filter { condition }));
        Ok(())
    }

    pub(super) fn all_of(&self, conjuncts: &[&Expr]) -> Result<Option<Condition>, Obstacle> {
        if conjuncts.is_empty() {
            return Ok(None);
        }
        let columns = self.columns()?;
        let each = conjuncts.iter().flat_map(|expr| chain(expr, &BinaryOperator::And));
        let mut of = each.map(|expr| self.condition(expr, &columns)).collect::<Result<Vec<_>, _>>()?;
        Ok(if of.len() == 1 { of.pop() } else { Some(Condition::All { of }) })
    }

    fn condition(&self, expr: &Expr, columns: &[StepColumn]) -> Result<Condition, Obstacle> {
        let each =
            |joint| chain(expr, joint).into_iter().map(|part| self.condition(part, columns)).collect::<Result<_, _>>();
        Ok(match bare(expr) {
            Expr::BinaryOp { op: joint @ BinaryOperator::And, .. } => Condition::All { of: each(joint)? },
            Expr::BinaryOp { op: joint @ BinaryOperator::Or, .. } => Condition::Any { of: each(joint)? },
            _ => match self.as_test(expr, columns).or_else(|| self.as_relative(expr, columns)) {
                Some(condition) => condition,
                None => Condition::Formula { formula: self.formula(expr)? },
            },
        })
    }

    fn as_test(&self, expr: &Expr, columns: &[StepColumn]) -> Option<Condition> {
        let operands = operands(expr);
        let [Operand::Column { column }, rest @ ..] = &operands[..] else { return None };
        let own = term(columns, column)?;
        // SQL lets a date go without its keyword.
        let loosely = |sql: &str| if own.kind.is_time() { sql.replace("DATE '", "'") } else { sql.to_owned() };
        let written = loosely(&print(bare(expr)));
        // The first may be the time zone, or the empty text that `empty` looks for.
        [rest, rest.get(1..).unwrap_or_default()].into_iter().find_map(|values| {
            let given = values.iter().map(|operand| match operand {
                Operand::Value(value) => Some(Given::Value(value)),
                Operand::Parameter { parameter } => Some(Given::Parameter(parameter)),
                Operand::Column { column } => term(columns, column).map(Given::Column),
            });
            let given = given.collect::<Option<Vec<_>>>()?;
            let matches = |guess: &Test| {
                test(&own, *guess, &given, self.clock()).is_ok_and(|sql| loosely(&sql).eq_ignore_ascii_case(&written))
            };
            Test::ALL.into_iter().find(matches).map(|test| Condition::Test {
                column: column.clone(),
                test,
                values: values.to_vec(),
            })
        })
    }

    fn as_relative(&self, expr: &Expr, columns: &[StepColumn]) -> Option<Condition> {
        let Expr::Between { low, high, .. } = bare(expr) else { return None };
        let column = parts(expr, id_in).into_iter().next()?;
        let time = term(columns, &column).filter(|time| time.kind.is_time())?;
        let guesses = |end: &Expr| {
            let lengths = parts(end, |part| string_in(part)?.split(' ').next()?.parse::<i16>().ok().map(i32::from));
            let counts = lengths.into_iter().chain([0]).flat_map(|length| [length, -length, length / 3, -length / 3]);
            counts.flat_map(|count| [count, count - 1]).collect::<Vec<_>>()
        };
        let (starts, ends) = (guesses(low), guesses(high));
        let ranges =
            starts.iter().flat_map(|from| ends.iter().filter(move |to| from <= to).map(move |to| (*from, *to)));
        let mut all = Unit::ALL[1..].iter().flat_map(|unit| ranges.clone().map(|(from, to)| (*unit, from, to)));
        let (unit, from, to) =
            all.find(|(unit, from, to)| reads(expr, &self.clock().relative(&time, *unit, *from, *to)))?;
        Some(Condition::Relative { column, unit, from, to })
    }
}
