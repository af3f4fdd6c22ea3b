//! `FROM` and `WHERE`: tables, joins, filters, and the subqueries that ask whether a row has a match.

use hadal_plan::same_name;
use sqlparser::ast::{
    self, BinaryOperator, Expr, GroupByExpr, JoinConstraint, JoinOperator, Select, SetExpr, TableFactor, UnaryOperator,
};

use super::conditions::chain;
use super::draft::{Draft, Name};
use super::summary::has_total;
use super::{Context, Obstacle};
use crate::sql::syntax::{bare, is_subquery};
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
        if select.from.iter().skip(1).all(|tables| tables.joins.is_empty()) && first.joins.is_empty() {
            let rest = select.from[1..].iter().map(|tables| Ok((self.table(&tables.relation)?, &tables.relation)));
            draft.join_all_by_where(rest.collect::<Result<_, Obstacle>>()?, conditions)?;
            return Ok(draft);
        }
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
