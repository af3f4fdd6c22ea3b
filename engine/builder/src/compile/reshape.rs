//! Custom columns, choosing columns, sorting and limiting.

use super::Compiler;
use super::rows::{Column, Ordering, Part, Rows, check_name};
use crate::sql::Problem;
use crate::{Kept, SortKey};

impl Compiler<'_> {
    pub(super) fn custom(&mut self, rows: Rows, name: &str, formula: &str) -> Result<Rows, Problem> {
        check_name(&rows.columns, name)?;
        let mut rows = self.before(rows, Part::List);
        let mut compiled = self.formula(&rows, formula)?;
        if compiled.ids.iter().any(|id| rows.column(id).is_ok_and(Column::is_computed)) {
            rows = self.before(rows, Part::Where);
            compiled = self.formula(&rows, formula)?;
        }
        let used = compiled.ids.iter().map(|id| rows.column(id)).collect::<Result<Vec<_>, _>>()?;
        // Price times quantity belongs to the order's line, though the price alone is repeated.
        let repeats = match used.iter().all(|column| !column.repeats.is_empty()) {
            true => used.iter().flat_map(|column| column.repeats.clone()).collect(),
            false => Default::default(),
        };
        let column = Column::new(self.handle(), name, compiled.term, rows.origin(&compiled.ids));
        rows.columns.push(Column { repeats, ..column });
        rows.reached = Part::List;
        Ok(rows)
    }

    pub(super) fn columns(&mut self, rows: Rows, keep: &[Kept]) -> Result<Rows, Problem> {
        if keep.is_empty() {
            return Err("Choose at least one column.".into());
        }
        let (mut rows, mut columns) = (self.before(rows, Part::List), Vec::<Column>::new());
        for Kept { column, name } in keep {
            let mut column = rows.column(column)?.clone();
            if let Some(name) = name {
                (column.id, column.heading) = (name.clone(), name.clone());
            }
            // A table may have two names that differ by case alone.
            let mut others = columns.iter().map(|other| &other.heading);
            if name.is_some() || others.any(|other| *other == column.heading) {
                check_name(&columns, &column.heading)?;
            }
            if columns.iter().any(|other| other.handle == column.handle) {
                column.handle = self.handle();
            }
            columns.push(column);
        }
        for column in &rows.columns {
            let is_needed =
                column.is_hidden || column.is_person || rows.order.iter().any(|key| key.column == column.handle);
            if is_needed && columns.iter().all(|kept| kept.handle != column.handle) {
                let heading =
                    if column.is_hidden { column.heading.clone() } else { format!("hadal_kept_{}", column.handle) };
                columns.push(Column { id: heading.clone(), heading, is_hidden: true, ..column.clone() });
            }
        }
        (rows.columns, rows.reached) = (columns, Part::List);
        Ok(rows)
    }

    pub(super) fn sort(&mut self, rows: Rows, by: &[SortKey]) -> Result<Rows, Problem> {
        if by.is_empty() {
            return Err("Choose a column to sort by.".into());
        }
        let mut rows = self.before(rows, Part::Summary);
        let key = |key: &SortKey| {
            Ok(Ordering {
                column: rows.column(&key.column)?.handle,
                descending: key.descending,
                empty_first: key.empty_first,
            })
        };
        rows.order = by.iter().map(key).collect::<Result<_, Problem>>()?;
        Ok(rows)
    }

    pub(super) fn limit(&mut self, rows: Rows, count: u64, skip: u64) -> Result<Rows, Problem> {
        if count.max(skip) > u64::from(u32::MAX) {
            return Err(format!("Give a number of rows up to {}.", u32::MAX));
        }
        let mut rows = self.before(rows, Part::Summary);
        rows.limit = Some(if skip == 0 { format!("LIMIT {count}") } else { format!("LIMIT {count} OFFSET {skip}") });
        rows.reached = Part::Limit;
        Ok(rows)
    }
}
