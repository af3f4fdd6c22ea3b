//! The columns of a `FROM` clause, worked out join by join while each `USING` becomes an `ON`.

use datafusion::common::Column;
use datafusion::sql::sqlparser::ast::{
    BinaryOperator, Expr, Ident, JoinConstraint, JoinOperator, TableFactor, TableWithJoins,
};

use super::Scope;
use super::keys::replace_keys;
use crate::rules::syntax::{call, folded};

#[derive(Clone)]
pub(super) enum Joined {
    /// A key stands for the columns of that name on both sides of a join.
    Column { name: String, value: Box<Expr>, is_key: bool },
    /// The columns, whatever they are, of the table with this alias.
    Unknown(Ident),
}

/// Whose rows come through with no match, or for a semi join or an anti join whose columns do at all.
#[derive(Clone, Copy, PartialEq)]
enum Kept {
    Neither,
    Left,
    Right,
    Both,
    OnlyLeft,
    OnlyRight,
}

fn parts(operator: &mut JoinOperator) -> Option<(Kept, &mut JoinConstraint)> {
    use JoinOperator::*;
    Some(match operator {
        Join(on) | Inner(on) | CrossJoin(on) => (Kept::Neither, on),
        Left(on) | LeftOuter(on) => (Kept::Left, on),
        Right(on) | RightOuter(on) => (Kept::Right, on),
        FullOuter(on) => (Kept::Both, on),
        Semi(on) | LeftSemi(on) | Anti(on) | LeftAnti(on) => (Kept::OnlyLeft, on),
        RightSemi(on) | RightAnti(on) => (Kept::OnlyRight, on),
        _ => return None,
    })
}

pub(super) fn has_outer_using(from: &TableWithJoins) -> bool {
    use JoinOperator::{FullOuter, Left, LeftOuter, Right, RightOuter};
    let is_one = |operator: &JoinOperator| match operator {
        Left(on) | LeftOuter(on) | Right(on) | RightOuter(on) | FullOuter(on) => {
            matches!(on, JoinConstraint::Using(_) | JoinConstraint::Natural)
        }
        _ => false,
    };
    let holds_one = |table: &TableFactor| match table {
        TableFactor::NestedJoin { table_with_joins, .. } => has_outer_using(table_with_joins),
        _ => false,
    };
    holds_one(&from.relation) || from.joins.iter().any(|join| is_one(&join.join_operator) || holds_one(&join.relation))
}

/// The place and the value of the only column with this name.
pub(super) fn find<'a>(columns: &'a [Joined], wanted: &str) -> Option<(usize, &'a Expr)> {
    let mut named = columns.iter().enumerate().filter_map(|(at, column)| match column {
        Joined::Column { name, value, .. } if name == wanted => Some((at, &**value)),
        _ => None,
    });
    named.next().filter(|_| named.next().is_none())
}

impl Joined {
    fn name(&self) -> Option<&String> {
        if let Self::Column { name, .. } = self { Some(name) } else { None }
    }

    fn plain(column: Column) -> Self {
        let [table, name] = [column.relation.as_ref().map(|own| own.table()), Some(&column.name)];
        let mut path = Vec::from_iter(table.into_iter().chain(name).map(|part| Ident::with_quote('"', part)));
        let value = if path.len() == 1 { Expr::Identifier(path.remove(0)) } else { Expr::CompoundIdentifier(path) };
        Self::Column { name: column.name, value: Box::new(value), is_key: false }
    }

    fn of_table(table: &mut TableFactor, scope: &mut Scope) -> Option<Vec<Self>> {
        match table {
            TableFactor::NestedJoin { table_with_joins, alias: None } => return Self::of(table_with_joins, scope),
            TableFactor::NestedJoin { table_with_joins, .. } if has_outer_using(table_with_joins) => return None,
            _ => {}
        }
        match (scope.columns(table), table) {
            (Some(columns), _) => Some(columns.into_iter().map(Self::plain).collect()),
            (None, TableFactor::Derived { alias: Some(alias), .. }) => Some(vec![Self::Unknown(alias.name.clone())]),
            _ => None,
        }
    }

    pub(super) fn of(from: &mut TableWithJoins, scope: &mut Scope) -> Option<Vec<Self>> {
        let mut left = Self::of_table(&mut from.relation, scope)?;
        for join in &mut from.joins {
            let mut right = Self::of_table(&mut join.relation, scope)?;
            let (kept, constraint) = parts(&mut join.join_operator)?;
            let both = [&left[..], &right].concat();
            let names = match constraint {
                JoinConstraint::Using(names) => {
                    names.iter().map(|name| name.0.last()?.as_ident().map(folded)).collect::<Option<_>>()?
                }
                JoinConstraint::Natural => {
                    both.iter().try_for_each(|column| column.name().map(drop))?;
                    let is_shared = |name: &&String| left.iter().any(|column| column.name() == Some(name));
                    right.iter().filter_map(Self::name).filter(is_shared).cloned().collect()
                }
                JoinConstraint::On(condition) => {
                    replace_keys(condition, &both, &[]);
                    Vec::new()
                }
                JoinConstraint::None => Vec::new(),
            };
            let pairs = names.into_iter().map(|name| merge(&mut left, &mut right, name, kept));
            let and = |all, next| binary(all, BinaryOperator::And, next);
            if let Some(condition) = pairs.collect::<Option<Vec<_>>>()?.into_iter().reduce(and) {
                *constraint = JoinConstraint::On(condition);
            }
            match kept {
                Kept::OnlyLeft => {}
                Kept::OnlyRight => left = right,
                _ => left.extend(right),
            }
        }
        Some(left)
    }
}

fn binary(left: Expr, op: BinaryOperator, right: Expr) -> Expr {
    Expr::BinaryOp { left: Box::new(left), op, right: Box::new(right) }
}

/// Makes one key of the two sides' columns, in the left one's place, and returns their equality.
fn merge(left: &mut [Joined], right: &mut Vec<Joined>, name: String, kept: Kept) -> Option<Expr> {
    let ((at, own), (other, their)) = (find(left, &name)?, find(right, &name)?);
    let equality = binary(own.clone(), BinaryOperator::Eq, their.clone());
    let value = match kept {
        Kept::OnlyRight => return Some(equality),
        Kept::Right => their.clone(),
        Kept::Both => call("coalesce", vec![own.clone(), their.clone()]),
        _ => own.clone(),
    };
    left[at] = Joined::Column { name, value: Box::new(value), is_key: true };
    right.remove(other);
    Some(equality)
}
