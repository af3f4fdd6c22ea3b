//! `GROUP BY`, totals and `HAVING`.

use std::ops::ControlFlow;

use hadal_plan::same_name;
use sqlparser::ast::{
    BinaryOperator, DuplicateTreatment, Expr, Function, FunctionArguments, GroupByExpr, Select, VisitMut, VisitorMut,
};

use super::Obstacle;
use super::conditions::chain;
use super::draft::{Aide, Draft, reads, term};
use super::select::{Item, item_at};
use crate::sql::Term;
use crate::sql::groups::{bin, bin_width};
use crate::sql::measures::{Key, copy_number, shown};
use crate::sql::syntax::{arguments, bare, edit, free_name, function_name, id_in, parse_expr, parts, print, reference};
use crate::{Catalog, Group, Grouping, Kind, Measure, Show, Step, Total, Unit};

fn total_in(expr: &Expr, catalog: &Catalog) -> Option<Function> {
    let Expr::Function(call) = expr else { return None };
    (call.over.is_none() && (catalog.is_aggregate)(&function_name(call))).then(|| call.clone())
}

pub(super) fn has_total(expr: &Expr, catalog: &Catalog) -> bool {
    !parts(expr, |part| total_in(part, catalog)).is_empty()
}

/// `100.0 * x / SUM(x) OVER ()` and its like, in terms of the share that the builder writes.
fn respell_share(expr: &mut Expr) -> Result<(), String> {
    let Expr::BinaryOp { left, op: BinaryOperator::Divide, right: whole } = &*expr else { return Ok(()) };
    let Expr::BinaryOp { left: one, op: BinaryOperator::Multiply, right: other } = bare(left) else { return Ok(()) };
    for (part, factor) in [(print(one), print(other)), (print(other), print(one))] {
        let is_decimal = factor.contains('.') && factor.parse::<f64>().is_ok();
        if is_decimal && reads(whole, &format!("SUM({part}) OVER ()")) {
            let share = format!("{part} * 1.0 / NULLIF(SUM({part}) OVER (), 0)");
            *expr = parse_expr(&if factor == "1.0" { share } else { format!("({share}) * {factor}") })?;
            break;
        }
    }
    Ok(())
}

struct Summary<'d, 'a> {
    draft: &'d mut Draft<'a>,
    items: &'d [Item],
    by: Vec<Group>,
    keys: Vec<Key>,
    measures: Vec<Measure>,
    /// The SQL of each of the summary's columns, with its id.
    known: Vec<(String, String)>,
}

impl Draft<'_> {
    /// If the select summarizes, adds the steps for that, and rewrites its items over the summary's columns.
    pub(super) fn summarize(&mut self, select: &Select, items: &mut [Item], shown: usize) -> Result<(), Obstacle> {
        items.iter_mut().try_for_each(|(_, expr)| edit(expr, respell_share))?;
        let (catalog, written) = (self.context.catalog, items.to_vec());
        let groups = match &select.group_by {
            GroupByExpr::All(modifiers) if modifiers.is_empty() => {
                written[..shown].iter().map(|(_, expr)| expr.clone()).filter(|expr| !has_total(expr, catalog)).collect()
            }
            GroupByExpr::Expressions(groups, modifiers) if modifiers.is_empty() => {
                let group = |expr: &Expr| match item_at(expr, &written[..shown]).filter(|_| self.find(expr).is_none()) {
                    _ if matches!(expr, Expr::Rollup(_) | Expr::Cube(_) | Expr::GroupingSets(_) | Expr::Tuple(_)) => {
                        Err(Obstacle::at(expr, "ROLLUP, CUBE or GROUPING SETS"))
                    }
                    Some(at) => Ok(written[at].1.clone()),
                    None => self.resolve(expr, &written[..shown]),
                };
                groups.iter().map(group).collect::<Result<Vec<_>, _>>()?
            }
            other => return Err(Obstacle::at(other, "ROLLUP, CUBE or GROUPING SETS")),
        };
        let mut having = select.having.as_ref().map(|having| self.resolve(having, &written[..shown])).transpose()?;
        if groups.is_empty() && having.is_none() && !written.iter().any(|(_, expr)| has_total(expr, catalog)) {
            return Ok(());
        }

        let (by, keys, measures, known) = Default::default();
        let mut summary = Summary { draft: self, items: &written, by, keys, measures, known };
        groups.iter().try_for_each(|group| summary.group(group))?;
        for expr in items.iter_mut().map(|(_, expr)| expr).chain(&mut having) {
            expr.visit(&mut summary).break_value().map_or(Ok(()), Err)?;
        }
        let Summary { by, measures, .. } = summary;
        let looks_across = measures.iter().any(|measure| measure.show.is_some())
            || by.iter().any(|group| matches!(group.into, Some(Grouping::Period { mark_partial: true, .. })));
        if let Some(having) = select.having.as_ref().filter(|_| looks_across) {
            return Err(Obstacle::at(having, "HAVING together with a window function"));
        }
        self.steps.push(Step::Summarize { by, measures });
        self.aides.clear();
        self.filter(having.as_slice())
    }
}

impl Summary<'_, '_> {
    /// The name of the item that is just this expression, or else `fallback`.
    fn name_for(&self, expr: &Expr, fallback: &str) -> String {
        let item =
            self.items.iter().find(|(name, item)| !name.starts_with("hadal_") && reads(item, &print(bare(expr))));
        let is_taken = |name: &str| self.known.iter().any(|(_, id)| same_name(id, name));
        free_name(item.map_or(fallback, |(name, _)| name), is_taken)
    }

    fn known(&self, expr: &Expr) -> Option<String> {
        let sql = print(bare(expr));
        // Text that differs by case is another constant.
        let is_same = |known: &str| {
            known == sql
                || (known.eq_ignore_ascii_case(&sql)
                    && known.split('\'').skip(1).step_by(2).eq(sql.split('\'').skip(1).step_by(2))
                    && id_in(bare(expr)).is_none())
        };
        self.known.iter().find(|(known, _)| is_same(known)).map(|(_, id)| id.clone())
    }

    fn group(&mut self, expr: &Expr) -> Result<(), Obstacle> {
        if self.known(expr).is_some() {
            return Ok(());
        }
        let (columns, ids) = (self.draft.columns()?, parts(expr, id_in));
        let first = ids.first().and_then(|id| term(&columns, id));
        let name = self.name_for(expr, ids.first().filter(|_| first.is_some()).map_or("group", |id| id));
        let guess = first
            .and_then(|value| self.as_period(expr, &value, &name).or_else(|| self.as_bins(expr, &value, &ids, &name)));
        let (column, into) = match guess {
            Some(into) => (ids[0].clone(), Some(into)),
            None => (self.draft.column_for(expr, &name)?, None),
        };
        let unit = if let Some(Grouping::Period { unit, .. }) = into { Some(unit) } else { None };
        let kind = term(&self.draft.columns()?, &column).map_or(Kind::Other, |value| value.kind);
        self.keys.push((Term { sql: print(bare(expr)), kind }, unit));
        self.known.push((print(bare(expr)), name.clone()));
        self.by.push(Group { name, column, into });
        Ok(())
    }

    fn as_period(&mut self, expr: &Expr, time: &Term, name: &str) -> Option<Grouping> {
        let clock = self.draft.clock();
        let unit =
            Unit::ALL.into_iter().find(|unit| time.kind.is_time() && reads(expr, &clock.period(time, *unit).sql))?;
        let partial = clock.is_partial(time, unit);
        let mark_partial = self.items.iter().any(|(_, item)| reads(item, &partial));
        self.known.extend(mark_partial.then(|| (partial, format!("{name} is partial"))));
        Some(Grouping::Period { unit, mark_partial })
    }

    fn as_bins(&mut self, expr: &Expr, value: &Term, ids: &[String], name: &str) -> Option<Grouping> {
        let is_automatic = |id: &&String| matches!(self.draft.aide(id), Some(Aide::Width(of)) if *of == ids[0]);
        let automatic = ids.iter().filter(is_automatic).map(|id| (Term { sql: id.clone(), kind: value.kind }, None));
        let numbers = parts(expr, |part| bin_width(&part.to_string()).ok().filter(|_| matches!(part, Expr::Value(_))));
        let mut widths = automatic.chain(numbers.into_iter().map(|width| (width.clone(), Some(width.sql))));
        let (term, width) =
            widths.find(|(width, _)| value.kind.is_number() && reads(expr, &bin(value, width).0.sql))?;
        self.known.push((bin(value, &term).1.sql, format!("{name} to")));
        Some(Grouping::Bins { width })
    }

    /// The measure that an expression is, if it is one: a total, or its share, running total or change.
    fn measure(&mut self, expr: &Expr) -> Result<Option<Measure>, Obstacle> {
        let Some(call) = parts(expr, |part| total_in(part, self.draft.context.catalog)).into_iter().next() else {
            return Ok(None);
        };
        let place = Expr::Function(call.clone());
        let whole = Term { sql: print(&place), kind: Kind::Number };
        let mut guesses = [Show::Share, Show::Running, Show::Change, Show::PercentChange].into_iter();
        let show = guesses.find(|how| shown(&whole, *how, &self.keys).is_ok_and(|guess| reads(expr, &guess.sql)));
        if show.is_none() && !matches!(expr, Expr::Function(own) if *own == call) {
            return Ok(None);
        }
        let refusal = || Obstacle::at(&place, &format!("this use of {}", call.name.to_string().to_uppercase()));
        let FunctionArguments::List(list) = &call.args else { return Err(refusal()) };
        let is_distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
        let total =
            match Total::of_function(&function_name(&call)).filter(|_| list.clauses.is_empty()).ok_or_else(refusal)? {
                Total::Count if is_distinct => Total::Distinct,
                _ if is_distinct => return Err(refusal()),
                total => total,
            };
        let fraction = |expr: &Expr| {
            expr.to_string().parse::<f64>().map(|part| (part * 1e10).round() / 1e8).map_err(|_| refusal())
        };
        let (column, with, percent) = match (total, &arguments(&call)[..], &call.within_group[..]) {
            (Total::Count, [], []) => (None, None, None),
            (Total::Count, [one], []) if one.to_string() == "1" => (None, None, None),
            (Total::Percentile, [part], [key]) if key.options.asc != Some(false) => {
                (Some(&key.expr), None, Some(fraction(part)?))
            }
            (Total::Percentile, [value, part], []) => (Some(*value), None, Some(fraction(part)?)),
            (Total::Correlation, [one, other], []) => (Some(*one), Some(*other), None),
            (_, [value], []) => (Some(*value), None, None),
            _ => return Err(refusal()),
        };
        let name = self.name_for(expr, &function_name(&call));
        let mut column_for = |expr: Option<&Expr>| expr.map(|expr| self.draft.column_for(expr, "value")).transpose();
        let (column, with) = (column_for(column)?, column_for(with)?);
        let mut conditions = call.filter.as_deref().map(|only| chain(only, &BinaryOperator::And)).unwrap_or_default();
        let once = conditions.split_last().is_some_and(|(last, only)| self.is_first_copy(last, only));
        conditions.truncate(conditions.len() - usize::from(once));
        let only = self.draft.all_of(&conditions)?;
        Ok(Some(Measure { name, total, column, with, percent, only, once, show }))
    }

    /// Whether a condition is the one by which this summary, under the conditions `only`, counts each row once.
    fn is_first_copy(&self, condition: &Expr, only: &[&Expr]) -> bool {
        let Some(name) = parts(condition, id_in).pop().filter(|name| reads(condition, &format!("{name} = 1"))) else {
            return false;
        };
        let Some(Aide::CopyNumber(written)) = self.draft.aide(&name) else { return false };
        let is_number = |word: &&str| matches!(self.draft.aide(word), Some(Aide::RowNumber));
        let numbers: Vec<_> = written.split([' ', ',', ')']).filter(is_number).map(str::to_owned).collect();
        let loose = |expr: &&Expr| match expr {
            Expr::BinaryOp { op: BinaryOperator::Or, .. } => format!("({})", print(expr)),
            _ => print(expr),
        };
        let only = (!only.is_empty()).then(|| only.iter().map(loose).collect::<Vec<_>>().join(" AND "));
        !numbers.is_empty() && *written == copy_number(&self.keys, only.as_deref(), &numbers)
    }
}

/// Replaces each group and measure in an expression with the summary's column for it.
impl VisitorMut for Summary<'_, '_> {
    type Break = Obstacle;

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Obstacle> {
        let id = match self.known(expr) {
            Some(id) => id,
            None if id_in(expr).is_some() => {
                return ControlFlow::Break(Obstacle::at(&*expr, "a column that is neither grouped nor summarized"));
            }
            None => match self.measure(expr) {
                Ok(Some(measure)) => {
                    let id = measure.name.clone();
                    self.known.push((print(bare(expr)), id.clone()));
                    self.measures.push(measure);
                    id
                }
                Ok(None) => return ControlFlow::Continue(()),
                Err(obstacle) => return ControlFlow::Break(obstacle),
            },
        };
        *expr = reference(&id);
        ControlFlow::Continue(())
    }
}
