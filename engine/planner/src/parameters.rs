//! Parameters are bound as values in the syntax tree, so that no value can become SQL.

use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;

use datafusion::arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::sql::sqlparser::ast::{Expr, Query, Spanned, UnaryOperator, Value, visit_expressions_mut};

use crate::SqlError;
use crate::parse::parameter_name;

/// Values as the analyst typed them. Each is read as the type that its place in the query calls for.
pub type Parameters = BTreeMap<String, String>;

/// Numbers the placeholders, which is the form whose types DataFusion infers.
pub(crate) fn numbered(mut query: Query) -> Query {
    let mut count = 0;
    let _ = visit_expressions_mut(&mut query, |expr| {
        if parameter_name(expr).is_some() {
            count += 1;
            *expr = Expr::value(Value::Placeholder(format!("${count}")));
        }
        ControlFlow::<()>::Continue(())
    });
    query
}

/// Gives each placeholder the number of its name among these.
pub(crate) fn in_order(mut query: Query, names: &[String]) -> Result<Query, SqlError> {
    let outcome = visit_expressions_mut(&mut query, |expr| {
        let Some(name) = parameter_name(expr) else { return ControlFlow::Continue(()) };
        let Some(at) = names.iter().position(|own| own == name) else {
            return ControlFlow::Break(SqlError::at(
                expr.span(),
                format!("${name} is not among its parameters. Declare it"),
            ));
        };
        *expr = Expr::value(Value::Placeholder(format!("${}", at + 1)));
        ControlFlow::Continue(())
    });
    outcome.break_value().map_or(Ok(query), Err)
}

/// Puts NULL in each parameter's place.
pub(crate) fn blank(query: &mut Query) {
    let _ = visit_expressions_mut(query, |expr| {
        if parameter_name(expr).is_some() {
            *expr = Expr::value(Value::Null);
        }
        ControlFlow::<()>::Continue(())
    });
}

/// `types` are those inferred for the [`numbered`] query.
pub(crate) fn bind(
    query: &mut Query,
    values: &Parameters,
    types: &HashMap<String, Option<DataType>>,
) -> Result<(), SqlError> {
    let mut count = 0;
    let outcome = visit_expressions_mut(query, |expr| {
        let Some(name) = parameter_name(expr) else { return ControlFlow::Continue(()) };
        let Some(text) = values.get(name) else {
            return ControlFlow::Break(SqlError::MissingParameter(name.to_owned()));
        };
        count += 1;
        *expr = match (types.get(&format!("${count}")).and_then(Option::as_ref), number(text)) {
            (Some(wanted), Some(number)) if wanted.is_numeric() => number,
            (Some(wanted), None) if wanted.is_numeric() => {
                return ControlFlow::Break(SqlError::at(
                    expr.span(),
                    format!("the parameter ${name} must be a number, not \"{text}\""),
                ));
            }
            (None, Some(number)) if !has_leading_zero(text) => number,
            (Some(DataType::Boolean) | None, _) if matches!(text.as_str(), "true" | "false") => {
                Expr::value(Value::Boolean(text == "true"))
            }
            (Some(wanted @ (DataType::Date32 | DataType::Timestamp(..))), _)
                if ScalarValue::try_from_string(text.clone(), wanted).is_err()
                    || (*wanted == DataType::Date32 && text.contains(':')) =>
            {
                let message = format!("the parameter ${name} must be a date such as 2024-01-31, not \"{text}\"");
                return ControlFlow::Break(SqlError::at(expr.span(), message));
            }
            // Text is coerced where a date or a time is wanted.
            _ => Expr::value(Value::SingleQuotedString(text.clone())),
        };
        ControlFlow::Continue(())
    });
    outcome.break_value().map_or(Ok(()), Err)
}

fn number(text: &str) -> Option<Expr> {
    let text = text.trim();
    let digits = text.strip_prefix('-').unwrap_or(text);
    digits.parse::<f64>().ok().filter(|_| digits.starts_with(|first: char| first.is_ascii_digit() || first == '.'))?;
    let number = Expr::value(Value::Number(digits.to_owned(), false));
    Some(if digits == text { number } else { Expr::UnaryOp { op: UnaryOperator::Minus, expr: Box::new(number) } })
}

fn has_leading_zero(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
}
