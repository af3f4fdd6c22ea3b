//! The functions that a site can compute.

use datafusion::arrow::datatypes::DataType;
use datafusion::logical_expr::{self as logical, BinaryExpr, Operator};
use hadal_circuit::{Expr, Flag, Function, Literal, Token};
use hadal_runtime::{Arithmetic, Conversion};

use super::cast::{float, places, rounded, rounded_float, scaled, text, whole};
use super::scalar::{Scope, not};
use super::time;

fn is_null(value: &Expr) -> Expr {
    Function::IsNull.of([value.clone()])
}

impl Scope<'_> {
    pub(super) fn function(&self, name: &str, arguments: &[logical::Expr], result: &DataType) -> Option<Expr> {
        if let Some(conversion) = Conversion::ALL.into_iter().find(|own| own.name() == name) {
            let (value, from) = (self.value(arguments.first()?)?, self.type_of(&arguments[0])?);
            return match conversion {
                Conversion::Float => self.value_as(&arguments[0], result),
                Conversion::Elapsed => Some(time::times(value, time::nanos(&from)?)),
                _ => Some(value),
            };
        }
        if let (Some(arithmetic), [left, right]) =
            (Arithmetic::ALL.into_iter().find(|own| own.name() == name), arguments)
        {
            return self.arithmetic(arithmetic, left, right, result);
        }
        let count = |expr: &logical::Expr| usize::try_from(whole(expr)?).ok();
        Some(match (name, arguments) {
            ("coalesce" | "nvl", _) => Function::Coalesce.of(self.alike(arguments)?),
            ("nullif", [value, _]) => {
                Function::Case.of([Function::In.of(self.alike(arguments)?), Expr::NULL, self.value(value)?])
            }
            ("greatest" | "least", [_, _]) => {
                let [one, other] = self.alike(arguments)?.try_into().ok()?;
                let pair = if name == "least" { [other.clone(), one.clone()] } else { [one.clone(), other.clone()] };
                Function::Case.of([Function::Or.of([is_null(&one), Function::Less.of(pair)]), other, one])
            }
            ("abs", [value]) => {
                let value = self.value(value)?;
                let zero = if result.is_floating() { Expr::Literal(Literal::Float(0)) } else { Expr::number(0) };
                let is_positive = Function::Less.of([zero.clone(), value.clone()]);
                Function::Case.of([is_positive, value.clone(), Function::Subtract.of([zero, value])])
            }
            ("round", [value, rest @ ..]) if result.is_decimal() => {
                let (own, kept) =
                    (places(&self.type_of(value)?), u32::try_from(rest.first().map_or(Some(0), whole)?).ok()?);
                scaled(
                    rounded(self.value(value)?, own.saturating_sub(kept)),
                    places(result).checked_sub(kept.min(own))?,
                )
            }
            ("character_length", [value]) => Function::Characters.of([self.value(value)?]),
            ("left", [value, length]) => Function::Substring(0, Some(count(length)?)).of([self.value(value)?]),
            ("substr", [value, start, length @ ..]) => {
                let length = length.first().map_or(Some(None), |length| count(length).map(Some))?;
                Function::Substring(count(start)?.checked_sub(1)?, length).of([self.value(value)?])
            }
            ("starts_with" | "ends_with" | "contains", [value, part]) => {
                let anything = |unless: &str| (name != unless).then_some(Token::Anything);
                let tokens = anything("starts_with")
                    .into_iter()
                    .chain(text(part)?.bytes().map(Token::Byte))
                    .chain(anything("ends_with"));
                Function::Like(tokens.collect()).of([self.value(value)?])
            }
            ("date_part", [part, value]) => {
                time::part(&text(part)?.to_lowercase(), self.value(value)?, &self.type_of(value)?)?
            }
            ("date_trunc", [part, value]) if self.type_of(value)? == *result => {
                time::truncated(&text(part)?.to_lowercase(), self.value(value)?, result)?
            }
            _ => return None,
        })
    }

    fn arithmetic(
        &self,
        arithmetic: Arithmetic,
        left: &logical::Expr,
        right: &logical::Expr,
        result: &DataType,
    ) -> Option<Expr> {
        let plainly = |op| self.binary(&BinaryExpr::new(left.clone().into(), op, right.clone().into()), result);
        let both = || Some([self.value(left)?, self.value(right)?]);
        // As the runtime does it: digits by digits, at one scale.
        let quotient = || {
            let scales = [places(&self.type_of(left)?), places(&self.type_of(right)?)];
            let digits = |(value, own): (Expr, u32)| match scales[0].max(scales[1]) - own {
                0 => float(value, 0),
                more => Function::Multiply
                    .of([float(value, 0), Expr::Literal(Literal::Float(10f64.powi(more as i32).to_bits()))]),
            };
            (*result == DataType::Float64).then_some(Function::Divide.of(both()?.into_iter().zip(scales).map(digits)))
        };
        Some(match arithmetic {
            Arithmetic::Add => plainly(Operator::Plus)?,
            Arithmetic::Subtract => plainly(Operator::Minus)?,
            Arithmetic::Multiply => plainly(Operator::Multiply)?,
            Arithmetic::Divide
                if [left, right].iter().any(|side| self.type_of(side).is_some_and(|own| own.is_decimal())) =>
            {
                let [dividend, divisor] = both()?;
                let is_safe = [is_null(&dividend), not(Function::Same.of([divisor, Expr::number(0)]))];
                Function::Require(Flag::DivisionByZero).of([Function::Or.of(is_safe), quotient()?])
            }
            Arithmetic::Divide => plainly(Operator::Divide)?,
            Arithmetic::DivideWhole => Function::Divide.of(both()?),
            Arithmetic::Mean => quotient()?,
            Arithmetic::Only => {
                let [value, rows] = both()?;
                let is_alone = Function::Or.of([is_null(&rows), Function::Less.of([rows, Expr::number(2)])]);
                Function::Require(Flag::SeveralRows).of([is_alone, value])
            }
            Arithmetic::Found => {
                Function::Require(Flag::UnsteadyRows).of([not(is_null(&self.value(left)?)), self.value(left)?])
            }
            // Elsewhere the analyst's machine does it, for far less.
            Arithmetic::Round if self.is_joint => rounded_float(self.value(left)?, whole(right)?),
            Arithmetic::Round | Arithmetic::Repeat => return None,
        })
    }
}
