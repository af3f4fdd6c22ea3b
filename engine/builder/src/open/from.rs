//! `FROM` and `WHERE`: tables, joins, filters, and the subqueries that ask whether a row has a match.

use hadal_plan::same_name;
use sqlparser::ast::{
    self, BinaryOperator, Expr, GroupByExpr, JoinConstraint, JoinOperator, Select, SetExpr, TableFactor, UnaryOperator,
};

use super::conditions::chain;
use super::draft::{Draft, Name};
use super::summary::has_total;
use super::{Context, Obstacle};
use crate::sql::syntax::{bare, free_name, id_in, is_subquery, parts};
use crate::{Comparison, JoinCondition, JoinKind, Source, Step};

fn conjuncts(expr: Option<&Expr>) -> Vec<&Expr> {
    expr.map(|expr| chain(expr, &BinaryOperator::And)).unwrap_or_default()
}

impl<'a> Context<'a> {
    /// The rows that reach a select's list.
    pub(super) fn rows(&self, select: &'a Select) -> Result<Draft<'a>, Obstacle> {
        let mut conditions = conjuncts(select.selection.as_ref());
        let (mut draft, mut waiting) = (self.tables(select, &mut conditions)?, Vec::new());
        for condition in conditions {
            let (is_negated, inner) = match condition {
                Expr::UnaryOp { op: UnaryOperator::Not, expr } => (true, bare(expr)),
                other => (false, other),
            };
            if is_subquery(inner) {
                draft.filter(&std::mem::take(&mut waiting))?;
            }
            match inner {
                Expr::Exists { subquery, negated } => self.exists(&mut draft, subquery, *negated != is_negated)?,
                Expr::InSubquery { expr, subquery, negated } if *negated == is_negated => {
                    let right = self.query(subquery)?;
                    let [only] = &right.names[..] else { return Err(Obstacle::at(inner, "IN with several columns")) };
                    let left = draft.column_for(&draft.resolve(expr, &[])?, "key")?;
                    let on = vec![JoinCondition { left, is: Comparison::Equal, right: right.heading(&only.id)? }];
                    draft.steps.push(Step::Join {
                        source: right.source(),
                        name: "matches".into(),
                        how: JoinKind::HasMatch,
                        on,
                    });
                }
                Expr::InSubquery { .. } => {
                    return Err(Obstacle::at(
                        inner,
                        "NOT IN, which one empty value makes false for every row. NOT EXISTS opens as \"has no match\"",
                    ));
                }
                _ => waiting.push(draft.resolve(condition, &[])?),
            }
        }
        draft.filter(&waiting)?;
        Ok(draft)
    }

    /// A join that is written with a comma takes its conditions out of `conditions`.
    fn tables(&self, select: &'a Select, conditions: &mut Vec<&'a Expr>) -> Result<Draft<'a>, Obstacle> {
        let first = select.from.first().ok_or_else(|| Obstacle::at(select, "a SELECT without FROM"))?;
        let mut draft = self.table(&first.relation)?;
        for (position, tables) in select.from.iter().enumerate() {
            if position > 0 {
                draft.join_by_where(self.table(&tables.relation)?, &tables.relation, conditions)?;
            }
            for join in &tables.joins {
                let right = self.table(&join.relation)?;
                let (how, constraint) = match &join.join_operator {
                    JoinOperator::Join(on) | JoinOperator::Inner(on) | JoinOperator::CrossJoin(on) => {
                        (JoinKind::Inner, on)
                    }
                    JoinOperator::Left(on) | JoinOperator::LeftOuter(on) => (JoinKind::Left, on),
                    JoinOperator::Right(on) | JoinOperator::RightOuter(on) if position == 0 => (JoinKind::Right, on),
                    JoinOperator::FullOuter(on) if position == 0 => (JoinKind::Full, on),
                    JoinOperator::LeftSemi(on) => (JoinKind::HasMatch, on),
                    JoinOperator::LeftAnti(on) => (JoinKind::HasNoMatch, on),
                    _ => return Err(Obstacle::at(join, "this kind of JOIN")),
                };
                match constraint {
                    JoinConstraint::On(on) => draft.join(right, how, &conjuncts(Some(on)), &join.relation)?,
                    JoinConstraint::Using(names) if matches!(how, JoinKind::Inner | JoinKind::Left) => {
                        draft.join_using(right, how, names)?
                    }
                    JoinConstraint::None if how == JoinKind::Inner => {
                        draft.join_by_where(right, &join.relation, conditions)?
                    }
                    _ => {
                        return Err(Obstacle::at(
                            join,
                            "NATURAL JOIN, or USING in a right or full join. Write it with ON",
                        ));
                    }
                }
            }
        }
        Ok(draft)
    }

    fn table(&self, factor: &'a TableFactor) -> Result<Draft<'a>, Obstacle> {
        let (mut draft, own_name, alias) = match factor {
            TableFactor::Table { name, alias, args: None, .. } => {
                let name = name.0.last().and_then(|part| part.as_ident()).map_or("", |name| &name.value);
                (self.named(name)?, Some(name), alias)
            }
            TableFactor::Derived { lateral: false, subquery, alias, .. } => (self.query(subquery)?, None, alias),
            _ => return Err(Obstacle::at(factor, "this part of FROM")),
        };
        let table = alias.as_ref().map(|alias| &*alias.name.value).or(own_name);
        draft.names.iter_mut().for_each(|name| name.table = table.map(str::to_owned));
        alias.iter().for_each(|alias| draft.rename(alias));
        Ok(draft)
    }

    fn named(&self, name: &str) -> Result<Draft<'a>, Obstacle> {
        if let Some(at) = self.with.iter().rposition(|part| same_name(&part.alias.name.value, name)) {
            let mut draft = Self { with: self.with[..at].to_vec(), ..self.clone() }.query(&self.with[at].query)?;
            draft.rename(&self.with[at].alias);
            return Ok(draft);
        }
        let table = self.catalog.table(name).ok_or_else(|| format!("There is no table {name}."))?;
        let steps = vec![Step::Data { source: Source::Table { name: table.name.clone() } }];
        let names = table.policy.columns.iter().map(|column| Name::new(&column.name, &column.name)).collect();
        Ok(Draft { context: self.clone(), steps, names, aides: Vec::new() })
    }

    fn exists(&self, draft: &mut Draft<'a>, query: &'a ast::Query, is_negated: bool) -> Result<(), Obstacle> {
        let is_plain = |select: &Select| {
            let totals = select
                .projection
                .iter()
                .filter_map(super::select::expression)
                .any(|expr| has_total(expr, self.catalog));
            matches!(&select.group_by, GroupByExpr::Expressions(groups, _) if groups.is_empty())
                && select.having.is_none()
                && select.qualify.is_none()
                && !totals
        };
        match &*query.body {
            SetExpr::Select(select)
                if is_plain(select)
                    && query.with.is_none()
                    && query.limit_clause.is_none()
                    && query.fetch.is_none() =>
            {
                let mut conditions = conjuncts(select.selection.as_ref());
                let right = self.tables(select, &mut conditions)?;
                draft.join(
                    right,
                    if is_negated { JoinKind::HasNoMatch } else { JoinKind::HasMatch },
                    &conditions,
                    query,
                )
            }
            _ => Err(Obstacle::at(query, "an EXISTS that holds more than FROM and WHERE")),
        }
    }
}

impl<'a> Draft<'a> {
    fn rename(&mut self, alias: &ast::TableAlias) {
        self.names.iter_mut().zip(&alias.columns).for_each(|(own, new)| own.name = new.name.value.clone());
    }

    fn heading(&self, id: &str) -> Result<String, Obstacle> {
        Ok(self
            .columns()?
            .into_iter()
            .find(|column| column.id == id)
            .map_or_else(|| id.to_owned(), |column| column.heading))
    }

    /// For each name in the expression, whether it is one of this draft's columns.
    fn owns(&self, expr: &Expr) -> Vec<bool> {
        parts(expr, |part| id_in(part).map(|_| self.find(part).is_some()))
    }

    /// A comparison of this draft's columns with those of `right`, with this side first.
    fn across<'e>(&self, right: &Self, condition: &'e Expr) -> Option<(&'e Expr, Comparison, &'e Expr)> {
        let Expr::BinaryOp { left: one, op, right: other } = condition else { return None };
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

    fn join_by_where(&mut self, right: Self, place: &TableFactor, conditions: &mut Vec<&Expr>) -> Result<(), Obstacle> {
        let own: Vec<_> = conditions.extract_if(.., |condition| self.across(&right, condition).is_some()).collect();
        self.join(right, JoinKind::Inner, &own, place)
    }

    fn join_using(&mut self, mut right: Self, how: JoinKind, names: &[ast::ObjectName]) -> Result<(), Obstacle> {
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

    fn join(
        &mut self,
        mut right: Self,
        how: JoinKind,
        conditions: &[&Expr],
        place: &impl ast::Spanned,
    ) -> Result<(), Obstacle> {
        let (mut on, mut before, mut after) = (Vec::new(), Vec::new(), Vec::new());
        for condition in conditions {
            match (self.across(&right, condition), how) {
                (Some((own, is, theirs)), _) => {
                    let left = self.column_for(&self.resolve(own, &[])?, "key")?;
                    let theirs = right.column_for(&right.resolve(theirs, &[])?, "key")?;
                    on.push(JoinCondition { left, is, right: right.heading(&theirs)? });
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
                        "this condition of a join, which does not compare one side with the other",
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
                let heading =
                    columns.iter().find(|column| column.id == known.id).map_or(&known.id, |column| &column.heading);
                self.names.push(Name { id: format!("{name}.{heading}"), ..known });
            }
            self.aides.extend(right.aides);
        }
        Ok(())
    }
}
