//! Filters, and the conditions of conditional measures.

use hadal_plan::Operator;

use super::Compiler;
use super::rows::{Part, Rows};
use crate::sql::Problem;
use crate::sql::conditions::{self, Given};
use crate::sql::formula::{Formula, Formulas};
use crate::{Condition, Kind, Operand, StepOutline, Test, Unit};

/// Far enough for any calendar, and near enough for a date.
const MAX_PERIODS: i32 = 100_000;

impl Compiler<'_> {
    pub(super) fn filter(
        &mut self,
        rows: Rows,
        condition: &Condition,
        outline: &mut StepOutline,
    ) -> Result<Rows, Problem> {
        let (mut rows, mut ids) = (self.before(rows, Part::Where), Vec::new());
        let conjuncts = self.conjuncts(&rows, condition, &mut ids)?;
        outline.operators.push(Operator::Filter { on: rows.origin(&ids) });
        rows.conditions.extend(conjuncts);
        rows.reached = Part::Where;
        Ok(rows)
    }

    pub(super) fn formula(&self, rows: &Rows, formula: &str) -> Result<Formula, Problem> {
        Formulas { catalog: self.catalog, column: &|id| rows.term(id) }.to_sql(formula)
    }

    /// The SQL that must all hold. Adds the columns that it names to `ids`.
    pub(super) fn conjuncts(
        &self,
        rows: &Rows,
        condition: &Condition,
        ids: &mut Vec<String>,
    ) -> Result<Vec<String>, Problem> {
        let is_unset = |value: &Operand| matches!(value, Operand::Parameter { parameter } if self.settings.unset.contains(parameter));
        let mut each = |of: &[Condition]| match of {
            [] => Err("Add a condition.".to_owned()),
            _ => of.iter().map(|condition| self.conjuncts(rows, condition, ids)).collect::<Result<Vec<_>, _>>(),
        };
        Ok(vec![match condition {
            Condition::All { of } => return Ok(each(of)?.concat()),
            Condition::Any { of } if of.len() == 1 => return Ok(each(of)?.concat()),
            Condition::Any { of } => {
                let choice =
                    |all: Vec<String>| if all.len() > 1 { format!("({})", all.join(" AND ")) } else { all.concat() };
                let choices = each(of)?;
                if choices.iter().any(Vec::is_empty) {
                    return Ok(Vec::new());
                }
                format!("({})", choices.into_iter().map(choice).collect::<Vec<_>>().join(" OR "))
            }
            Condition::Test { values, .. } if values.iter().any(is_unset) => return Ok(Vec::new()),
            Condition::Test { column, test, values } => self.test(rows, column, *test, values, ids)?,
            Condition::Relative { column, unit, from, to } => {
                let time = rows.term(column)?;
                if !time.kind.is_time() {
                    return Err(format!("A relative date needs dates, and {column} holds {}.", time.kind.words()));
                }
                if *unit == Unit::Hour || from > to || *from < -MAX_PERIODS || *to > MAX_PERIODS {
                    return Err("Choose a number of days, weeks, months, quarters or years.".into());
                }
                ids.push(column.clone());
                self.clock().relative(&time, *unit, *from, *to)
            }
            Condition::Formula { formula } => {
                let Formula { term, ids: named, is_loose } = self.formula(rows, formula)?;
                if !matches!(term.kind, Kind::Boolean | Kind::Other) {
                    return Err(format!(
                        "A condition must be true or false, and this formula gives {}.",
                        term.kind.words()
                    ));
                }
                ids.extend(named);
                if is_loose { format!("({})", term.sql) } else { term.sql }
            }
        }])
    }

    fn test(
        &self,
        rows: &Rows,
        column: &str,
        test: Test,
        values: &[Operand],
        ids: &mut Vec<String>,
    ) -> Result<String, Problem> {
        let (term, mut given) = (rows.term(column)?, Vec::new());
        for operand in values {
            given.push(match operand {
                Operand::Value(value) => Given::Value(value),
                Operand::Parameter { parameter } => Given::Parameter(parameter),
                Operand::Column { column } => {
                    ids.push(column.clone());
                    Given::Column(rows.term(column)?)
                }
            });
        }
        ids.push(column.to_owned());
        conditions::test(&term, test, &given, self.clock()).map_err(|problem| format!("{column}: {problem}"))
    }
}
