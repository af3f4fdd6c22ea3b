//! A join's conditions, wherever SQL has put them, as a join step and the filters around it.

use hadal_plan::same_name;
use sqlparser::ast::{self, BinaryOperator, Expr, TableFactor};

use super::Obstacle;
use super::draft::{Draft, Name, heading_in};
use crate::sql::syntax::{free_name, id_in, parts};
use crate::{Comparison, JoinCondition, JoinKind, Step};

impl<'a> Draft<'a> {
    pub(super) fn rename(&mut self, alias: &ast::TableAlias) {
        self.names.iter_mut().zip(&alias.columns).for_each(|(own, new)| own.name = new.name.value.clone());
    }

    pub(super) fn heading(&self, id: &str) -> Result<String, Obstacle> {
        Ok(heading_in(&self.columns()?, id).to_owned())
    }

    /// For each name in the expression, whether it is one of this draft's columns.
    fn owns(&self, expr: &Expr) -> Vec<bool> {
        parts(expr, |part| id_in(part).map(|_| self.find(part).is_some()))
    }

    /// A condition as comparisons of this draft's columns with those of `right`, with this side first.
    fn across<'e>(&self, right: &Self, condition: &'e Expr) -> Option<Vec<(&'e Expr, Comparison, &'e Expr)>> {
        match condition {
            Expr::BinaryOp { left: one, op, right: other } => Some(vec![self.compared(right, one, op, other)?]),
            Expr::Between { expr, negated: false, low, high } => Some(vec![
                self.compared(right, expr, &BinaryOperator::GtEq, low)?,
                self.compared(right, expr, &BinaryOperator::LtEq, high)?,
            ]),
            _ => None,
        }
    }

    fn compared<'e>(
        &self,
        right: &Self,
        one: &'e Expr,
        op: &BinaryOperator,
        other: &'e Expr,
    ) -> Option<(&'e Expr, Comparison, &'e Expr)> {
        let is_all = |owned: Vec<bool>, wanted: bool| !owned.is_empty() && owned.iter().all(|is| *is == wanted);
        let is_across = |own, theirs| {
            is_all(right.owns(theirs), true) && is_all(right.owns(own), false) && is_all(self.owns(own), true)
        };
        let comparison = |sign: &str| Comparison::ALL.into_iter().find(|known| known.sign() == sign);
        let mirrored = match op {
            BinaryOperator::Lt | BinaryOperator::LtEq => op.to_string().replace('<', ">"),
            BinaryOperator::Gt | BinaryOperator::GtEq => op.to_string().replace('>', "<"),
            _ => op.to_string(),
        };
        match (is_across(one, other), is_across(other, one)) {
            (true, _) => Some((one, comparison(&op.to_string())?, other)),
            (_, true) => Some((other, comparison(&mirrored)?, one)),
            _ => None,
        }
    }

    pub(super) fn join_by_where(
        &mut self,
        right: Self,
        place: &TableFactor,
        conditions: &mut Vec<&Expr>,
    ) -> Result<(), Obstacle> {
        let own: Vec<_> = conditions.extract_if(.., |condition| self.across(&right, condition).is_some()).collect();
        self.join(right, JoinKind::Inner, &own, place)
    }

    /// Each table is joined once a condition links it to those so far. Their columns stay in the order of `FROM`.
    pub(super) fn join_all_by_where(
        &mut self,
        mut rest: Vec<(Self, &TableFactor)>,
        conditions: &mut Vec<&Expr>,
    ) -> Result<(), Obstacle> {
        let tables: Vec<_> =
            rest.iter().map(|(right, _)| right.names.first().map(|first| first.table.clone())).collect();
        while !rest.is_empty() {
            let is_linked =
                |(right, _): &(Self, _)| conditions.iter().any(|condition| self.across(right, condition).is_some());
            let (right, place) = rest.remove(rest.iter().position(is_linked).unwrap_or(0));
            self.join_by_where(right, place, conditions)?;
        }
        self.names.sort_by_key(|known| tables.iter().position(|table| table.as_ref() == Some(&known.table)));
        Ok(())
    }

    pub(super) fn join_using(
        &mut self,
        mut right: Self,
        how: JoinKind,
        names: &[ast::ObjectName],
    ) -> Result<(), Obstacle> {
        let mut on = Vec::new();
        for name in names.iter().filter_map(|name| name.0.last()?.as_ident()) {
            let column = Expr::Identifier(name.clone());
            let (left, theirs) =
                self.find(&column).zip(right.find(&column)).ok_or_else(|| Obstacle::at(&column, "this USING"))?;
            right.names.iter_mut().filter(|known| known.id == theirs).for_each(|known| known.is_shadowed = true);
            on.push(JoinCondition { left, is: Comparison::Equal, right: right.heading(&theirs)? });
        }
        self.add_join(right, how, on)
    }

    pub(super) fn join(
        &mut self,
        mut right: Self,
        how: JoinKind,
        conditions: &[&Expr],
        place: &impl ast::Spanned,
    ) -> Result<(), Obstacle> {
        let (mut on, mut before, mut after) = (Vec::new(), Vec::new(), Vec::new());
        for condition in conditions {
            match (self.across(&right, condition), how) {
                (Some(comparisons), _) => {
                    for (own, is, theirs) in comparisons {
                        let left = self.column_for(&self.resolve(own, &[])?, "key")?;
                        let theirs = right.column_for(&right.resolve(theirs, &[])?, "key")?;
                        on.push(JoinCondition { left, is, right: right.heading(&theirs)? });
                    }
                }
                (None, JoinKind::Inner) => after.push(condition),
                (None, JoinKind::Left | JoinKind::HasMatch | JoinKind::HasNoMatch)
                    if right.owns(condition).iter().all(|is| *is) =>
                {
                    before.push(right.resolve(condition, &[])?);
                }
                _ => {
                    return Err(Obstacle::at(
                        *condition,
                        "this condition of a join, which is not a plain comparison of one side with the other",
                    ));
                }
            }
        }
        if on.is_empty() {
            return Err(Obstacle::at(place, "a join that compares no column of one side with one of the other"));
        }
        right.filter(&before)?;
        self.add_join(right, how, on)?;
        let after = after.into_iter().map(|condition| self.resolve(condition, &[])).collect::<Result<Vec<_>, _>>()?;
        self.filter(&after)
    }

    fn add_join(&mut self, right: Self, how: JoinKind, on: Vec<JoinCondition>) -> Result<(), Obstacle> {
        let is_taken = |name: &str| {
            self.steps.iter().any(|step| matches!(step, Step::Join { name: own, .. } if same_name(own, name)))
        };
        let columns = self.columns()?;
        let begins_id = |name: &str| {
            columns.iter().any(|column| column.id.to_lowercase().starts_with(&format!("{}.", name.to_lowercase())))
        };
        let wanted = right.names.first().and_then(|first| first.table.as_deref()).unwrap_or("joined");
        let name = free_name(wanted, |name| is_taken(name) || begins_id(name));
        self.steps.push(Step::Join { source: right.source(), name: name.clone(), how, on });
        if !matches!(how, JoinKind::HasMatch | JoinKind::HasNoMatch) {
            let columns = right.columns()?;
            for known in right.names {
                let heading = heading_in(&columns, &known.id);
                self.names.push(Name { id: format!("{name}.{heading}"), ..known });
            }
            self.aides.extend(right.aides);
        }
        Ok(())
    }
}
