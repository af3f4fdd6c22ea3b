//! A formula is SQL over column ids, but for division: `/` is true, `DIV` is whole, and either by zero is empty.

use sqlparser::ast::{BinaryOperator, Expr, Value, ValueWithSpan};

use super::syntax::{
    arguments, bare, edit, function_name, id_in, is_subquery, parse_expr, parts, print, quoted, verbatim,
};
use super::{Problem, Term};
use crate::{Catalog, Kind};

/// Planning takes time in the square of this.
const MAX_OPERATORS: usize = 250;

/// The planner names types as Arrow does.
fn in_plain_words(message: String) -> Problem {
    let types = [
        ("Utf8View", "text"),
        ("Utf8", "text"),
        ("Int64", "whole number"),
        ("Decimal128(18, 2)", "number"),
        ("Float64", "number"),
        ("Date32", "date"),
        ("Timestamp(ns)", "date and time"),
    ];
    let message = types.iter().fold(message, |message, (arrow, plain)| message.replace(arrow, plain));
    message.replacen("; has type", ": one is", 1).replace("; has type", ", and the other")
}

/// Types expressions over some columns.
pub(crate) struct Formulas<'a> {
    pub(crate) catalog: &'a Catalog<'a>,
    pub(crate) column: &'a dyn Fn(&str) -> Result<Term, Problem>,
}

pub(crate) struct Formula {
    pub(crate) term: Term,
    pub(crate) ids: Vec<String>,
    /// Whether it has an `OR` that would bind wrongly beside an `AND`.
    pub(crate) is_loose: bool,
}

fn binary(left: Expr, op: BinaryOperator, right: Expr) -> Expr {
    Expr::BinaryOp { left: Box::new(left), op, right: Box::new(right) }
}

fn is_constant(expr: &Expr, holds: fn(&str) -> bool) -> bool {
    matches!(expr, Expr::Value(ValueWithSpan { value: Value::Number(number, _), .. }) if holds(number))
}

fn unless_zero(divisor: &Expr) -> Result<Expr, Problem> {
    match is_constant(divisor, |number| number.parse() != Ok(0.0)) {
        true => Ok(divisor.clone()),
        false => parse_expr(&format!("NULLIF({}, 0)", print(bare(divisor)))),
    }
}

fn enclosed(expr: &Expr) -> Expr {
    let is_whole = matches!(expr, Expr::Value(_) | Expr::Function(_) | Expr::Nested(_)) || id_in(expr).is_some();
    if is_whole { expr.clone() } else { Expr::Nested(Box::new(expr.clone())) }
}

impl Formulas<'_> {
    fn kind(&self, expr: &Expr) -> Result<Kind, Problem> {
        let (mut expr, mut columns) = (expr.clone(), Vec::new());
        edit(&mut expr, |part| {
            let Some(id) = id_in(part) else { return Ok::<_, Problem>(()) };
            let null = match (self.column)(&id)?.kind {
                Kind::Text => "CAST(NULL AS VARCHAR)",
                Kind::Integer => "CAST(NULL AS BIGINT)",
                Kind::Number => "CAST(NULL AS DECIMAL(18, 2))",
                Kind::Boolean => "CAST(NULL AS BOOLEAN)",
                Kind::Date => "CAST(NULL AS DATE)",
                Kind::Timestamp => "CAST(NULL AS TIMESTAMP)",
                Kind::ZonedTimestamp => "CAST(NULL AS TIMESTAMP) AT TIME ZONE 'UTC'",
                Kind::Other => "NULL",
            };
            let name = quoted(&id.to_lowercase());
            columns.push(format!(", {null} AS {name}"));
            *part = verbatim(name);
            Ok(())
        })?;
        columns.sort();
        columns.dedup();
        let sql = format!("SELECT {} AS hadal_value FROM (SELECT 1 AS hadal_one{})", print(&expr), columns.concat());
        Ok((self.catalog.describe)(&sql).map_err(in_plain_words)?.first().map_or(Kind::Other, |column| column.kind))
    }

    pub(crate) fn to_sql(&self, formula: &str) -> Result<Formula, Problem> {
        if formula.trim().is_empty() {
            return Err("Write a formula.".into());
        }
        let mut expr = parse_expr(formula)?;
        let is_loose = matches!(expr, Expr::BinaryOp { op: BinaryOperator::Or | BinaryOperator::Xor, .. });
        if parts(&expr, |part| is_subquery(part).then_some(())).pop().is_some() {
            return Err("A formula cannot hold a query. Use a join step.".into());
        }
        if parts(&expr, |part| matches!(part, Expr::BinaryOp { .. }).then_some(())).len() > MAX_OPERATORS {
            return Err(format!("A formula may have {MAX_OPERATORS} operators. Split it into several custom columns."));
        }
        let is_unknown = |part: &Expr| matches!(part, Expr::Identifier(name) if name.quote_style == Some('"') && (self.column)(&name.value).is_err());
        if let Some(name) = parts(&expr, |part| id_in(part).filter(|_| is_unknown(part))).first() {
            return Err(format!("There is no column {name} here. If it is text, put it in single quotes."));
        }
        edit(&mut expr, |part| self.divide(part))?;
        let (kind, ids) = (self.kind(&expr)?, parts(&expr, id_in));
        edit(&mut expr, |part| {
            id_in(part).map_or(Ok(()), |id| (self.column)(&id).map(|column| *part = verbatim(column.sql)))
        })?;
        Ok(Formula { term: Term { sql: print(&expr), kind }, ids, is_loose })
    }

    fn divide(&self, expr: &mut Expr) -> Result<(), Problem> {
        match &*expr {
            Expr::Function(call) if call.over.is_some() || (self.catalog.is_aggregate)(&function_name(call)) => {
                return Err(format!("A formula works on one row at a time. For {}, add a summarize step.", call.name));
            }
            Expr::Function(call) if function_name(call) == "div" => {
                let [left, right] = arguments(call)[..] else { return Err("DIV takes two whole numbers.".into()) };
                let quotient = binary(enclosed(left), BinaryOperator::Divide, unless_zero(right)?);
                if self.kind(&quotient)? == Kind::Number {
                    return Err("DIV takes two whole numbers. For others, write FLOOR(a / b).".into());
                }
                *expr = Expr::Nested(Box::new(quotient));
            }
            Expr::BinaryOp { left, op: BinaryOperator::Divide, right } => {
                let mut left = (**left).clone();
                if self.kind(expr)? != Kind::Number {
                    left = binary(left, BinaryOperator::Multiply, Expr::value(Value::Number("1.0".into(), false)));
                }
                *expr = binary(left, BinaryOperator::Divide, unless_zero(right)?);
            }
            _ => {}
        }
        Ok(())
    }

    /// The formula that means what a SQL expression over column ids does.
    pub(crate) fn of_sql(&self, expr: &Expr) -> Result<String, Problem> {
        let mut expr = bare(expr).clone();
        // Each quotient is typed while all are still SQL, and they are met again in the same order.
        let mut kinds = Vec::new();
        edit(&mut expr, |part| {
            if matches!(part, Expr::BinaryOp { op: BinaryOperator::Divide, .. }) {
                kinds.push(self.kind(part)?);
            }
            Ok::<_, Problem>(())
        })?;
        let mut kinds = kinds.into_iter();
        edit(&mut expr, |part| {
            match &*part {
                Expr::BinaryOp { left, op: BinaryOperator::Divide, right } => {
                    *part = quotient(left, right, kinds.next() == Some(Kind::Integer))?;
                }
                Expr::Nested(inner) if matches!(**inner, Expr::Function(_)) => *part = (**inner).clone(),
                _ => {}
            }
            Ok::<_, Problem>(())
        })?;
        Ok(print(&expr))
    }
}

fn quotient(left: &Expr, right: &Expr, is_whole: bool) -> Result<Expr, Problem> {
    let right = match right {
        Expr::Function(call) if function_name(call) == "nullif" => match arguments(call)[..] {
            [divisor, zero] if is_constant(zero, |number| number == "0") => enclosed(divisor),
            _ => right.clone(),
        },
        _ => right.clone(),
    };
    let left = match left {
        Expr::BinaryOp { left, op: BinaryOperator::Multiply, right }
            if is_constant(right, |number| number == "1.0") =>
        {
            left
        }
        _ => left,
    };
    match is_whole {
        true => parse_expr(&format!("DIV({}, {})", print(bare(left)), print(bare(&right)))),
        false => Ok(binary(left.clone(), BinaryOperator::Divide, right)),
    }
}
