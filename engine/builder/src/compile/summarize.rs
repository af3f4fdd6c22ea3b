//! Summaries: their groups and measures, counting repeated rows once, and suppressing small groups.

use std::collections::BTreeSet;

use hadal_plan::{Columns, Operator};

use super::Compiler;
use super::join::row_name;
use super::rows::{Column, Handle, Ordering, Part, Rows, check_name};
use super::small_groups::Rule;
use crate::sql::groups::{bin, bin_width, round_width};
use crate::sql::measures::{self, Key, copy_number, filtered};
use crate::sql::syntax::quoted;
use crate::sql::{Problem, Term};
use crate::{Group, Grouping, Kind, Measure, Role, Show, StepOutline};

/// A group's value, and the column that goes beside it: a bin's end, or whether a period is partial.
struct Grouped {
    key: Key,
    role: Role,
    beside: Option<(String, Term, Role)>,
}

impl Compiler<'_> {
    pub(super) fn summarize(
        &mut self,
        rows: Rows,
        by: &[Group],
        measures: &[Measure],
        outline: &mut StepOutline,
    ) -> Result<Rows, Problem> {
        if by.is_empty() && measures.is_empty() {
            return Err("Choose a measure or a group.".into());
        }
        let (rows, widths) = self.with_widths(rows, by)?;
        let (mut rows, copies) = self.with_copies(rows, by, &widths, measures, outline)?;
        let grouped = self.groups(&rows, by, &widths)?;
        let keys: Vec<_> = grouped.iter().map(|group| group.key.clone()).collect();

        let (mut columns, mut key) = (Vec::<Column>::new(), Vec::new());
        for (group, Grouped { key: (term, _), role, beside }) in by.iter().zip(grouped) {
            check_name(&columns, &group.name)?;
            let (source, handle) = (rows.column(&group.column)?.clone(), self.handle());
            rows.groups.push(term.sql.clone());
            let mut column =
                Column { role: Some(role), ..Column::new(handle, &group.name, term, source.origin.clone()) };
            if group.into.is_none() {
                (column.value, column.stored, column.is_person) = (source.value, source.stored, source.is_person);
                column.role = source.role.filter(|role| matches!(role, Role::Period { .. })).or(column.role);
            }
            columns.push(column);
            key.push(handle);
            if let Some((name, term, role)) = beside {
                check_name(&columns, &name)?;
                rows.groups.extend(matches!(role, Role::BinEnd { .. }).then(|| term.sql.clone()));
                let column = Column::new(self.handle(), &name, term, source.origin);
                columns.push(Column { role: Some(role), about: Some(handle), ..column });
            }
        }
        let mut seen = BTreeSet::new();
        rows.groups.retain(|group| seen.insert(group.clone()));

        // Only the summary that is shown suppresses: an earlier one would change its figures.
        let is_shown = !self.is_summarized_later && !columns.iter().any(|column| column.is_person);
        let rule = self.rule(&rows);
        let mut of = Columns::new();
        for (measure, copy) in measures.iter().zip(copies) {
            check_name(&columns, &measure.name)?;
            let column = self.measure(&rows, measure, copy, &keys, rule.as_ref().filter(|_| is_shown))?;
            of.extend(column.origin.iter().cloned());
            columns.push(column);
        }
        columns.sort_by_key(|column| matches!(column.role, Some(Role::Partial { .. })));
        outline.operators.push(Operator::Aggregate { by: rows.origin(by.iter().map(|group| &group.column)), of });

        rows.order =
            key.iter().map(|column| Ordering { column: *column, descending: false, empty_first: false }).collect();
        (rows.columns, rows.keys, rows.reached) = (columns, vec![key.into_iter().collect()], Part::Summary);
        match rule {
            Some(rule) if is_shown => self.suppress(&mut rows, &rule),
            Some(rule) => self.pass_on(&mut rows, &rule),
            None => {}
        }
        Ok(rows)
    }

    /// Adds the width of each group's automatic bins.
    fn with_widths(&mut self, mut rows: Rows, by: &[Group]) -> Result<(Rows, Vec<Option<Handle>>), Problem> {
        let mut widths = Vec::new();
        for group in by {
            let mut width = None;
            if group.into == Some(Grouping::Bins { width: None }) {
                rows = self.before(rows, Part::From);
                let value = rows.term(&group.column)?;
                let term = Term { sql: round_width(&value, &quoted(&rows.sources[0].0)), kind: value.kind };
                let (with, handle) = self.with_hidden(rows, &format!("hadal_width_{}", self.handles), term);
                (rows, width) = (with, Some(handle));
            }
            widths.push(width);
        }
        Ok((self.before(rows, Part::Where), widths))
    }

    /// Warns of each measure that a join repeats, or adds the column by which it counts each row once.
    fn with_copies(
        &mut self,
        mut rows: Rows,
        by: &[Group],
        widths: &[Option<Handle>],
        measures: &[Measure],
        outline: &mut StepOutline,
    ) -> Result<(Rows, Vec<Option<Handle>>), Problem> {
        let mut copies = vec![None; measures.len()];
        for (position, measure) in measures.iter().enumerate() {
            let columns =
                measure.column.iter().chain(&measure.with).map(|id| rows.column(id)).collect::<Result<Vec<_>, _>>()?;
            let repeats: BTreeSet<_> = columns.iter().flat_map(|column| column.repeats.clone()).collect();
            let is_repeated = measure.total.feels_repeats() && columns.iter().all(|column| !column.repeats.is_empty());
            let Some(first) = repeats.first().filter(|_| is_repeated) else { continue };
            outline.repeated_measures.push(position);
            if !measure.once {
                let (name, column, join) = (&measure.name, &columns[0].id, &self.repeats[*first]);
                let warning =
                    format!("{name} may count a row more than once, because the join with {join} repeats {column}.");
                outline.warnings.push(warning.clone());
                rows.warnings.push(warning);
                continue;
            }
            self.numbered.extend(&repeats);
            if !self.is_numbering {
                continue;
            }
            let number = |repeat: &usize| rows.columns.iter().find(|column| column.heading == row_name(*repeat));
            let numbers = repeats
                .iter()
                .map(|repeat| number(repeat).map(|column| rows.term_of(column).sql))
                .collect::<Option<Vec<_>>>();
            let numbers = numbers.ok_or("Rows cannot be counted once after an append. Summarize before appending.")?;
            let keys: Vec<_> = self.groups(&rows, by, widths)?.into_iter().map(|group| group.key).collect();
            let only = measure.only.as_ref().map(|only| self.conjuncts(&rows, only, &mut Vec::new())).transpose()?;
            let sql = copy_number(
                &keys,
                only.filter(|all| !all.is_empty()).map(|all| all.join(" AND ")).as_deref(),
                &numbers,
            );
            let (with, handle) =
                self.with_hidden(rows, &format!("hadal_copy_{}", self.handles), Term { sql, kind: Kind::Integer });
            (rows, copies[position]) = (with, Some(handle));
        }
        Ok((self.before(rows, Part::Where), copies))
    }

    fn groups(&self, rows: &Rows, by: &[Group], widths: &[Option<Handle>]) -> Result<Vec<Grouped>, Problem> {
        let group = |(group, automatic): (&Group, &Option<Handle>)| {
            let (value, of) = (rows.term(&group.column)?, String::new());
            let refusal = |needed| format!("{needed}, and {} holds {}.", group.column, value.kind.words());
            Ok(match &group.into {
                None => Grouped { key: (value, None), role: Role::Group, beside: None },
                Some(Grouping::Period { .. }) if !value.kind.is_time() => return Err(refusal("Periods need dates")),
                Some(Grouping::Bins { .. }) if !value.kind.is_number() => return Err(refusal("Bins need numbers")),
                &Some(Grouping::Period { unit, mark_partial }) => {
                    let partial = Term { sql: self.clock().is_partial(&value, unit), kind: Kind::Boolean };
                    let beside =
                        mark_partial.then(|| (format!("{} is partial", group.name), partial, Role::Partial { of }));
                    Grouped {
                        key: (self.clock().period(&value, unit), Some(unit)),
                        role: Role::Period { unit },
                        beside,
                    }
                }
                Some(Grouping::Bins { width }) => {
                    let width = match automatic.and_then(|handle| rows.by_handle(handle)) {
                        Some(column) => rows.term_of(column),
                        None => bin_width(width.as_deref().unwrap_or_default())?,
                    };
                    let (start, end) = bin(&value, &width);
                    let beside = Some((format!("{} to", group.name), end, Role::BinEnd { of }));
                    Grouped { key: (start, None), role: Role::Bin, beside }
                }
            })
        };
        by.iter().zip(widths).map(group).collect()
    }

    fn measure(
        &mut self,
        rows: &Rows,
        measure: &Measure,
        copy: Option<Handle>,
        keys: &[Key],
        rule: Option<&Rule>,
    ) -> Result<Column, Problem> {
        let term = |id: &Option<String>| id.as_deref().map(|id| rows.term(id)).transpose();
        let mut total = measures::total(measure, term(&measure.column)?.as_ref(), term(&measure.with)?.as_ref())?;
        let mut ids: Vec<_> = measure.column.iter().chain(&measure.with).cloned().collect();
        let only =
            measure.only.as_ref().map(|only| self.conjuncts(rows, only, &mut ids)).transpose()?.unwrap_or_default();
        let once = copy.and_then(|handle| rows.by_handle(handle)).map(|copy| format!("{} = 1", rows.term_of(copy).sql));
        total.sql = filtered(total.sql, &only.iter().cloned().chain(once).collect::<Vec<_>>());
        if let Some(rule) = rule {
            total.sql = rule.guard(total.sql, measure.total, term(&measure.column)?.as_ref(), &only);
        }
        if matches!(measure.show, Some(Show::Share | Show::Running)) && !measure.total.adds() {
            return Err(format!(
                "{} does not add up. Only a count or a sum has a share or a running total.",
                measure.name
            ));
        }
        let term = measure.show.map_or(Ok(total.clone()), |how| measures::shown(&total, how, keys))?;
        let role = Role::Measure {
            adds: measure.total.adds() && matches!(measure.show, None | Some(Show::Share)),
            fraction: matches!(measure.show, Some(Show::Share | Show::PercentChange)),
        };
        Ok(Column { role: Some(role), ..Column::new(self.handle(), &measure.name, term, rows.origin(&ids)) })
    }
}
