//! Algebra for additive schemes: an expression as sums of products of columns, so that its total is made of the totals
//! of precomputed products. `price * (1 - discount)` is `price - price * discount`.

use std::collections::BTreeSet;

use datafusion::arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{BinaryExpr, Case, Expr, Operator, lit};

use super::bare;
use crate::translate::Translator;
use crate::translate::atoms::as_atom;

const MAX_MONOMIALS: usize = 32;

#[derive(Clone, Default)]
pub(in crate::translate) struct Monomial {
    /// Constants, and expressions that could not be taken apart.
    pub(in crate::translate) coefficients: Vec<Expr>,
    pub(in crate::translate) factors: Vec<usize>,
}

/// The expression's value in some rows. No row is in two branches, and in a row that is in none the value is NULL.
#[derive(Clone, Default)]
pub(in crate::translate) struct Branch {
    /// Conditions, each with whether it is to be true.
    pub(in crate::translate) when: Vec<(Expr, bool)>,
    /// Atoms that must not be NULL. Without them, a monomial would count where another has made the whole NULL.
    pub(in crate::translate) guards: BTreeSet<usize>,
    pub(in crate::translate) monomials: Vec<Monomial>,
}

pub(in crate::translate) type Polynomial = Vec<Branch>;

fn constant(value: Expr) -> Polynomial {
    vec![Branch { monomials: vec![Monomial { coefficients: vec![value], factors: vec![] }], ..Branch::default() }]
}

fn combine(
    left: &Polynomial,
    right: &Polynomial,
    monomials: fn(&[Monomial], &[Monomial]) -> Vec<Monomial>,
) -> Option<Polynomial> {
    let both = |one: &Branch, other: &Branch| Branch {
        when: [&one.when[..], &other.when].concat(),
        guards: &one.guards | &other.guards,
        monomials: monomials(&one.monomials, &other.monomials),
    };
    let all: Vec<_> = left.iter().flat_map(|one| right.iter().map(move |other| both(one, other))).collect();
    (all.iter().map(|branch| branch.monomials.len()).sum::<usize>() <= MAX_MONOMIALS).then_some(all)
}

pub(in crate::translate) fn product(left: &Polynomial, right: &Polynomial) -> Option<Polynomial> {
    combine(left, right, |left, right| {
        let times = |one: &Monomial, other: &Monomial| Monomial {
            coefficients: [&one.coefficients[..], &other.coefficients].concat(),
            factors: [&one.factors[..], &other.factors].concat(),
        };
        left.iter().flat_map(|one| right.iter().map(move |other| times(one, other))).collect()
    })
}

/// 1 wherever the polynomial is not NULL.
pub(in crate::translate) fn indicator(polynomial: &Polynomial) -> Polynomial {
    polynomial.iter().map(|branch| Branch { monomials: vec![Monomial::default()], ..branch.clone() }).collect()
}

pub(in crate::translate) fn expand(translator: &Translator, expr: &Expr) -> Option<Polynomial> {
    let expr = bare(translator, expr);
    let is_number = |expr: &Expr| translator.atoms.type_of(expr).is_some_and(|own| own.is_numeric());
    let (is_float, inner) =
        (translator.atoms.type_of(expr)? == DataType::Float64, |expr: &Expr| expand(translator, expr));
    let negated = |expr: &Expr| product(&inner(expr)?, &constant(lit(-1i64)));
    let sum = |left: Polynomial, right: Polynomial| combine(&left, &right, |left, right| [left, right].concat());
    let (op, left, right) = match expr {
        // Infinity times a sum is not the sum of infinities.
        Expr::Literal(ScalarValue::Float64(Some(value)), _) if !value.is_finite() => return None,
        Expr::Literal(value, _) => return Some(if value.is_null() { Vec::new() } else { constant(expr.clone()) }),
        Expr::Column(_) => {
            let monomial = Monomial { coefficients: vec![], factors: vec![as_atom(expr)?] };
            return Some(vec![Branch { when: vec![], guards: [as_atom(expr)?].into(), monomials: vec![monomial] }]);
        }
        Expr::Case(case) => return branches(translator, case),
        Expr::Cast(cast) if is_float && is_number(&cast.expr) => return inner(&cast.expr),
        Expr::Negative(operand) if is_number(operand) => return negated(operand),
        Expr::BinaryExpr(BinaryExpr { left, op, right }) => (Some(*op), &**left, &**right),
        Expr::ScalarFunction(call) => match (call.name(), &call.args[..]) {
            ("hadal_term" | "hadal_wide_term" | "hadal_float" | "hadal_negatable", [operand]) => return inner(operand),
            ("hadal_add", [left, right]) => (Some(Operator::Plus), left, right),
            ("hadal_subtract", [left, right]) => (Some(Operator::Minus), left, right),
            ("hadal_multiply", [left, right]) => (Some(Operator::Multiply), left, right),
            ("hadal_divide", [left, right]) => (Some(Operator::Divide), left, right),
            _ => (None, expr, expr),
        },
        _ => (None, expr, expr),
    };
    let divisor = right.as_literal().and_then(|value| value.cast_to(&DataType::Float64).ok());
    match (op.filter(|_| is_number(left) && is_number(right)), divisor) {
        (Some(Operator::Plus), _) => sum(inner(left)?, inner(right)?),
        (Some(Operator::Minus), _) => sum(inner(left)?, negated(right)?),
        (Some(Operator::Multiply), _) => product(&inner(left)?, &inner(right)?),
        (Some(Operator::Divide), Some(ScalarValue::Float64(Some(divisor)))) if is_float && divisor.is_normal() => {
            product(&inner(left)?, &constant(lit(1.0 / divisor)))
        }
        _ => Some(vec![Branch {
            when: vec![(expr.clone().is_not_null(), true)],
            ..constant(expr.clone()).swap_remove(0)
        }]),
    }
}

fn branches(translator: &Translator, case: &Case) -> Option<Polynomial> {
    let (mut all, mut before) = (Vec::new(), Vec::new());
    let arms = case.when_then_expr.iter().map(|(when, then)| (Some(when), then));
    for (when, then) in arms.chain(case.else_expr.iter().map(|otherwise| (None, otherwise))) {
        let when = when
            .map(|when| case.expr.as_ref().map_or(*when.clone(), |subject| Expr::eq(*subject.clone(), *when.clone())));
        let reached: Vec<_> = before.iter().cloned().chain(when.clone().map(|when| (when, true))).collect();
        all.extend(
            expand(translator, then)?
                .into_iter()
                .map(|branch| Branch { when: [&reached[..], &branch.when].concat(), ..branch }),
        );
        before.extend(when.map(|when| (when, false)));
    }
    (all.len() <= MAX_MONOMIALS).then_some(all)
}
