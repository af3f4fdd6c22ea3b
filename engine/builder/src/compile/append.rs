//! One set of rows after another, with their columns matched by heading.

use hadal_plan::{Operator, same_name};

use super::Compiler;
use super::render::{Body, list};
use super::rows::{Column, Part, Rows};
use crate::sql::Problem;
use crate::sql::syntax::quoted;
use crate::{Kind, StepOutline};

fn under<'a>(rows: &'a Rows, heading: &str) -> Option<&'a Column> {
    let exact = rows.visible().find(|column| column.heading == heading);
    exact.or_else(|| rows.visible().find(|column| same_name(&column.heading, heading)))
}

impl Compiler<'_> {
    pub(super) fn append(&mut self, rows: Rows, more: Rows, outline: &mut StepOutline) -> Result<Rows, Problem> {
        let rows = self.before(rows, Part::From);
        let mut columns: Vec<_> = rows.visible().cloned().collect();
        let mut lone: Vec<_> =
            more.visible().filter(|column| under(&rows, &column.heading).is_none()).cloned().collect();
        for column in &mut columns {
            match under(&more, &column.heading) {
                Some(other) => merge(column, other)?,
                None => lone.push(column.clone()),
            }
        }
        if lone.len() == rows.visible().count() + more.visible().count() {
            return Err("The two have no column name in common. Rename some in a columns step first.".into());
        }
        if !lone.is_empty() {
            let names: Vec<_> = lone.iter().map(|column| &*column.heading).collect();
            outline.warnings.push(format!("Only one side has {}. The other's rows are empty there.", names.join(", ")));
        }
        columns.extend(more.visible().filter(|column| under(&rows, &column.heading).is_none()).cloned());
        for column in columns.iter_mut().filter(|column| lone.iter().any(|lone| lone.handle == column.handle)) {
            (column.is_person, column.stored) = (false, None);
        }
        let select = |side: &Rows| {
            let item = |column: &Column| match under(side, &column.heading) {
                Some(own) => own.sql(false),
                None => format!("NULL AS {}", quoted(&column.heading)),
            };
            format!(
                "{}\nFROM {}",
                list("SELECT", &columns.iter().map(item).collect::<Vec<_>>()),
                quoted(&side.sources[0].0)
            )
        };
        let name = self.name_part("", Body::Text(format!("{}\nUNION ALL\n{}", select(&rows), select(&more))));
        outline.operators.push(Operator::Union);
        let (is_personal, warnings) = (rows.is_personal || more.is_personal, [rows.warnings, more.warnings].concat());
        Ok(Rows { is_personal, warnings, ..Rows::of(&name, columns) })
    }
}

fn merge(column: &mut Column, other: &Column) -> Result<(), Problem> {
    if !column.kind.goes_with(other.kind) {
        let (heading, own, theirs) = (&column.heading, column.kind.words(), other.kind.words());
        return Err(format!("{heading} holds {own} here and {theirs} there. Convert one with a custom column first."));
    }
    column.kind = match (column.kind, other.kind) {
        (Kind::Other, wider) | (Kind::Integer, wider @ Kind::Number) | (_, wider @ Kind::ZonedTimestamp) => wider,
        (Kind::Date, Kind::Timestamp) => Kind::Timestamp,
        (own, _) => own,
    };
    column.origin.extend(other.origin.iter().cloned());
    column.repeats.extend(&other.repeats);
    column.is_person &= other.is_person;
    column.stored = column.stored.take().filter(|stored| Some(stored) == other.stored.as_ref());
    column.role = column.role.take().filter(|role| Some(role) == other.role.as_ref());
    Ok(())
}
