//! A condition as the site can test it: true, false and NULL in just the same rows.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::{BinaryExpr, Case, Expr, Operator, binary_expr, lit};

use super::atoms::{as_atom, atoms_in};
use super::rules::{self, is_widening};
use super::{Relation, Translator};

/// Functions that fail on nothing, or only by an overflow, after which the query is planned again.
const SAFE: [&str; 13] = [
    "date_part",
    "date_trunc",
    "lower",
    "upper",
    "btrim",
    "character_length",
    "starts_with",
    "hadal_add",
    "hadal_subtract",
    "hadal_multiply",
    "hadal_term",
    "hadal_float",
    "hadal_negatable",
];

/// Whether the site may compute what can fail. It must not on rows that the query would have left out first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Risk {
    Taken,
    Avoided,
}

impl Risk {
    pub(super) fn of(relation: &Relation) -> Self {
        if relation.pending.is_empty() { Self::Taken } else { Self::Avoided }
    }
}

pub(super) fn unknown() -> Expr {
    lit(ScalarValue::Boolean(None))
}

pub(super) fn has_subquery(expr: &Expr) -> bool {
    let is_one = |part: &Expr| {
        Ok(matches!(part, Expr::ScalarSubquery(_) | Expr::Exists(_) | Expr::InSubquery(_) | Expr::SetComparison(_)))
    };
    expr.exists(is_one).unwrap_or(true)
}

impl Translator<'_> {
    pub(super) fn may_fail(&self, expr: &Expr) -> bool {
        let fails = |part: &Expr| {
            Ok(match part {
                Expr::BinaryExpr(BinaryExpr { op: Operator::Plus | Operator::Minus | Operator::Multiply, .. }) => {
                    self.is_wary
                }
                Expr::BinaryExpr(BinaryExpr { op, .. }) => !(op.is_logic_operator() || rules::is_comparison(*op)),
                Expr::ScalarFunction(call) => self.is_wary || !SAFE.contains(&call.name()),
                Expr::Cast(cast) => self.atoms.type_of(&cast.expr).is_none_or(|from| {
                    let to = cast.field.data_type();
                    !(is_widening(&from, to)
                        || (from.is_numeric() && *to == DataType::Float64)
                        || *to == DataType::Utf8View)
                }),
                Expr::SimilarTo(_) | Expr::HigherOrderFunction(_) => true,
                _ => false,
            })
        };
        expr.exists(fails).unwrap_or(true)
    }

    /// The same expression at the site, if all that it uses is in the clear there.
    pub(super) fn clear(&self, expr: &Expr, risk: Risk) -> Option<Expr> {
        // Beside a count, or a mark of which rows joined, a text or a date would put a name to an encrypted condition.
        let atoms = atoms_in(expr);
        let is_of_columns = !atoms.is_empty() && atoms.iter().all(|atom| self.atoms[*atom].stored.is_some());
        let is_telling = |part: &Expr| {
            Ok(part.as_literal().is_some_and(|value| {
                !(value.is_null() || value.data_type().is_numeric() || value.data_type() == DataType::Boolean)
            }))
        };
        let mut is_clear = (is_of_columns || !expr.exists(is_telling).ok()?)
            && !has_subquery(expr)
            && (risk == Risk::Taken || !self.may_fail(expr));
        let replaced = expr.clone().transform_up(|part| {
            let site = as_atom(&part).map(|atom| self.atoms[atom].clear().cloned());
            is_clear &= !matches!(site, Some(None));
            Ok(site.flatten().map_or(Transformed::no(part), Transformed::yes))
        });
        replaced.ok().filter(|_| is_clear).map(|replaced| replaced.data)
    }

    pub(super) fn condition(&mut self, expr: &Expr, risk: Risk) -> Option<Expr> {
        if let Some(site) = self.clear(expr, risk).or_else(|| rules::value_lists::evaluate(self, expr)) {
            return Some(site);
        }
        let mut inner = |part: &Expr| self.condition(part, risk);
        match expr {
            // Both sides are tried, so that the wishes of each are heard.
            Expr::BinaryExpr(BinaryExpr { left, op, right }) if op.is_logic_operator() => {
                inner(left).zip(inner(right)).map(|(left, right)| binary_expr(left, *op, right))
            }
            Expr::Not(part) => inner(part).map(|site| Expr::Not(site.into())),
            Expr::IsTrue(part) => inner(part).map(Expr::is_true),
            Expr::IsFalse(part) => inner(part).map(Expr::is_false),
            Expr::IsNotTrue(part) => inner(part).map(Expr::is_not_true),
            Expr::IsNotFalse(part) => inner(part).map(Expr::is_not_false),
            Expr::Case(Case { expr: None, when_then_expr, else_expr }) => {
                let arms = when_then_expr.iter().map(|(when, then)| Some((inner(when)?.into(), inner(then)?.into())));
                let arms = arms.collect::<Option<_>>()?;
                Some(Expr::Case(Case::new(
                    None,
                    arms,
                    Some(else_expr.as_deref().map_or(Some(unknown()), inner)?.into()),
                )))
            }
            Expr::IsNotNull(part) => self.has_value(as_atom(part)?),
            Expr::IsNull(part) => self.has_value(as_atom(part)?).map(|present| Expr::Not(present.into())),
            _ => {
                let simpler = rules::composites::simplify(self, expr).or_else(|| rules::expansion::expand(self, expr));
                match simpler {
                    Some(simpler) => self.condition(&simpler, risk),
                    None => rules::constants::compare(self, expr).or_else(|| rules::columns::compare(self, expr)),
                }
            }
        }
    }

    /// A test that is true at least wherever the condition is, and the part of the condition that it stands for.
    pub(super) fn necessary(&mut self, expr: &Expr) -> Option<(Expr, Expr)> {
        let combined = |op, one: (Expr, Expr), other: (Expr, Expr)| {
            (binary_expr(one.0, op, other.0), binary_expr(one.1, op, other.1))
        };
        if let Some(exact) = self.condition(expr, Risk::Avoided) {
            return Some((exact, expr.clone()));
        }
        match expr {
            Expr::BinaryExpr(BinaryExpr { left, op: Operator::And, right }) => {
                let parts = [self.necessary(left), self.necessary(right)];
                parts.into_iter().flatten().reduce(|one, other| combined(Operator::And, one, other))
            }
            Expr::BinaryExpr(BinaryExpr { left, op: Operator::Or, right }) => {
                self.necessary(left).zip(self.necessary(right)).map(|(one, other)| combined(Operator::Or, one, other))
            }
            _ => rules::words::narrow(self, expr).map(|test| (test, expr.clone())),
        }
    }
}
