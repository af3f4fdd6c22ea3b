//! The steps so far, and the names by which SQL knows their columns.

use hadal_plan::{find_name, same_name};
use sqlparser::ast::{Expr, Ident};

use super::{Context, Obstacle};
use crate::sql::formula::Formulas;
use crate::sql::syntax::{bare, edit, formula_name, free_name, id_in, is_subquery, parts, print, reference};
use crate::sql::times::Clock;
use crate::sql::{Problem, Term};
use crate::{Compiled, Group, Kept, Question, Settings, Source, Step, StepColumn, compile};

#[derive(Clone)]
pub(super) struct Name {
    pub(super) table: Option<String>,
    pub(super) name: String,
    pub(super) id: String,
    /// The right side's copy of a column in `USING`, which only its table's name reaches.
    pub(super) is_shadowed: bool,
}

/// A column that the builder adds to its own SQL, and that no step names.
#[derive(Clone)]
pub(super) enum Aide {
    RowNumber,
    /// With the SQL that it came from, over ids.
    CopyNumber(String),
    /// Of the automatic bins of the column with this id.
    Width(String),
}

#[derive(Clone)]
pub(super) struct Draft<'a> {
    pub(super) context: Context<'a>,
    pub(super) steps: Vec<Step>,
    /// Within a select, the columns of its `FROM`. After one, its select list.
    pub(super) names: Vec<Name>,
    pub(super) aides: Vec<(String, Aide)>,
}

impl Name {
    pub(super) fn new(name: &str, id: &str) -> Self {
        Self { table: None, name: name.to_owned(), id: id.to_owned(), is_shadowed: false }
    }
}

impl Draft<'_> {
    pub(super) fn compiled(&self) -> Result<Compiled, Problem> {
        let question = Question { steps: self.steps.clone(), time_zone: self.context.zone.clone() };
        let compiled = compile(&question, self.context.catalog, &Settings::default());
        compiled.steps.iter().find_map(|step| step.problem.clone()).map_or(Ok(compiled), Err)
    }

    pub(super) fn columns(&self) -> Result<Vec<StepColumn>, Problem> {
        Ok(self.compiled()?.columns)
    }

    pub(super) fn clock(&self) -> Clock<'_> {
        Clock(self.context.zone.as_deref())
    }

    pub(super) fn aide(&self, name: &str) -> Option<&Aide> {
        self.aides.iter().find(|(own, _)| own == name).map(|(_, aide)| aide)
    }

    /// The id of the column that SQL names.
    pub(super) fn find(&self, expr: &Expr) -> Option<String> {
        let (table, name): (Option<&Ident>, _) = match expr {
            Expr::Identifier(name) => (None, name),
            Expr::CompoundIdentifier(parts) if parts.len() == 2 => (parts.first(), &parts[1]),
            _ => return None,
        };
        let is_in_reach = |known: &&Name| match table {
            Some(table) => known.table.as_ref().is_some_and(|own| same_name(own, &table.value)),
            None => !known.is_shadowed,
        };
        let reach = self.names.iter().filter(is_in_reach);
        let found =
            find_name(reach.clone().map(|known| &*known.name), &name.value).and_then(|at| reach.clone().nth(at));
        found.map(|known| known.id.clone()).or_else(|| self.aide(&name.value).map(|_| name.value.clone()))
    }

    /// The expression over ids. A name that is no column may be one of the `aliases`.
    pub(super) fn resolve(&self, expr: &Expr, aliases: &[(String, Expr)]) -> Result<Expr, Obstacle> {
        if let Some(subquery) = parts(expr, |part| is_subquery(part).then(|| part.clone())).first() {
            return Err(Obstacle::at(subquery, "a subquery, other than IN or EXISTS as one of WHERE's conditions"));
        }
        let mut expr = bare(expr).clone();
        edit(&mut expr, |part| {
            let Some(name) = id_in(part) else { return Ok::<_, Obstacle>(()) };
            *part = match (self.find(part), aliases.iter().find(|(alias, _)| same_name(alias, &name))) {
                (Some(id), _) => {
                    Expr::Identifier(Ident { span: sqlparser::ast::Spanned::span(part), ..Ident::with_quote('"', id) })
                }
                (None, Some((_, value @ Expr::BinaryOp { .. }))) => Expr::Nested(Box::new(value.clone())),
                (None, Some((_, value))) => value.clone(),
                (None, None) => {
                    return Err(Obstacle::at(&*part, &format!("the use of {name} from an outer query here")));
                }
            };
            Ok(())
        })?;
        Ok(bare(&expr).clone())
    }

    /// The formula for an expression over ids.
    pub(super) fn formula(&self, expr: &Expr) -> Result<String, Obstacle> {
        let is_window = |part: &Expr| matches!(part, Expr::Function(call) if call.over.is_some()).then(|| part.clone());
        if let Some(window) = parts(expr, is_window).first() {
            return Err(Obstacle::at(window, "this window function (OVER)"));
        }
        let columns = self.columns()?;
        let column = |id: &str| term(&columns, id).ok_or_else(|| format!("It uses {id} in a way that no step does."));
        Ok(Formulas { catalog: self.context.catalog, column: &column }.of_sql(expr)?)
    }

    /// The id of a column that holds an expression over ids. It is made under the name `wanted` if there is none.
    pub(super) fn column_for(&mut self, expr: &Expr, wanted: &str) -> Result<String, Obstacle> {
        if let Some(id) = id_in(bare(expr)) {
            return Ok(id);
        }
        let (formula, columns) = (self.formula(expr)?, self.columns()?);
        let is_taken =
            |name: &str| columns.iter().any(|known| same_name(&known.id, name) || same_name(&known.heading, name));
        let name = free_name(wanted, is_taken);
        self.steps.push(Step::Custom { name: name.clone(), formula });
        Ok(name)
    }

    pub(super) fn source(&self) -> Source {
        match &self.steps[..] {
            [Step::Data { source }] => source.clone(),
            steps => Source::Steps { steps: steps.to_vec() },
        }
    }

    /// Makes the columns just those that SQL names, in its order and under its names.
    fn finish(&mut self) -> Result<(), Obstacle> {
        let (columns, mut keep) = (self.columns()?, Vec::new());
        for at in 0..self.names.len() {
            let (earlier, Name { name, id, .. }) = (&self.names[..at], &self.names[at]);
            let heading = heading_in(&columns, id);
            let is_taken = |name: &str| earlier.iter().any(|other| other.name == name);
            let name = if is_taken(name) { free_name(heading, is_taken) } else { name.clone() };
            let kept = Kept { column: id.clone(), name: (name != heading).then(|| name.clone()) };
            self.names[at] = Name::new(&name, kept.name.as_ref().unwrap_or(&kept.column));
            keep.push(kept);
        }
        let is_same = |(kept, column): (&Kept, &StepColumn)| kept.name.is_none() && kept.column == column.id;
        if keep.len() != columns.len() || !keep.iter().zip(&columns).all(is_same) {
            self.steps.push(Step::Columns { keep });
        }
        Ok(())
    }

    pub(super) fn finished(mut self) -> Result<Vec<Step>, Obstacle> {
        self.finish().map(|()| self.steps)
    }

    /// SQL matches the two sides' columns by position, and the step does by name.
    pub(super) fn append(&mut self, mut more: Self) -> Result<(), Obstacle> {
        self.finish()?;
        more.names.iter_mut().zip(&self.names).for_each(|(theirs, own)| theirs.name = own.name.clone());
        more.finish()?;
        self.steps.push(Step::Append { source: more.source() });
        Ok(())
    }

    pub(super) fn distinct(&mut self) {
        let mut by = Vec::<Group>::new();
        for name in &mut self.names {
            let own = free_name(&name.name, |name| by.iter().any(|group| same_name(&group.name, name)));
            by.push(Group { name: own.clone(), column: std::mem::replace(&mut name.id, own), into: None });
        }
        self.steps.push(Step::Summarize { by, measures: Vec::new() });
    }
}

pub(super) fn heading_in<'a>(columns: &'a [StepColumn], id: &'a str) -> &'a str {
    columns.iter().find(|column| column.id == id).map_or(id, |column| &column.heading)
}

/// A column as an expression over ids prints it.
pub(super) fn term(columns: &[StepColumn], id: &str) -> Option<Term> {
    columns.iter().find(|column| column.id == id).map(|column| Term { sql: formula_name(id), kind: column.kind })
}

/// Whether an expression over ids is this SQL. Constants in a guess come from the expression, so case can be ignored.
pub(super) fn reads(expr: &Expr, sql: &str) -> bool {
    print(bare(expr)).eq_ignore_ascii_case(sql)
}

pub(super) fn references(names: &[Name]) -> Vec<(String, Expr)> {
    names.iter().map(|known| (known.name.clone(), reference(&known.id))).collect()
}
