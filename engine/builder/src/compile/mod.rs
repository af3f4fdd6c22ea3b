//! Steps to SQL. A step that cannot be compiled says why, and those after it are outlined without it.

mod append;
mod filter;
mod join;
mod people;
mod render;
mod reshape;
mod rows;
mod small_groups;
mod source;
mod summarize;

use std::collections::BTreeSet;

use hadal_plan::Operator;

pub use self::people::Suppression;
use self::render::{Body, Named, render};
use self::rows::{Column, Handle, Part, Rows};
use crate::sql::Problem;
use crate::sql::syntax::free_name;
use crate::sql::times::Clock;
use crate::{Catalog, JoinKind, Question, Role, SortKey, Step, StepColumn, StepOutline};

/// What a report adds to a question.
#[derive(Clone, Default)]
pub struct Settings {
    /// Parameters with no value. A test against one keeps every row.
    pub unset: Vec<String>,
    pub suppression: Option<Suppression>,
    /// The question's time zone holds for the saved queries that it uses, which otherwise keep their own.
    pub has_one_zone: bool,
}

pub struct Compiled {
    pub steps: Vec<StepOutline>,
    /// Or the first problem, with its step's number.
    pub sql: Result<String, String>,
    pub columns: Vec<StepColumn>,
    pub order: Vec<SortKey>,
    /// Those that follow the result.
    pub warnings: Vec<String>,
    /// Queries that count the suppressed groups, one for each summary that suppresses.
    pub suppressed: Vec<String>,
    /// Whether its rows are about single people. Where small groups are suppressed, such a result must not be shown.
    pub is_personal: bool,
}

struct Compiler<'a> {
    catalog: &'a Catalog<'a>,
    settings: &'a Settings,
    zone: Option<String>,
    parts: Vec<Named>,
    handles: Handle,
    /// For each side of a join that may give a row more than once, the join's name.
    repeats: Vec<String>,
    /// The repeats before which rows are numbered, so that a measure can count each once.
    numbered: BTreeSet<usize>,
    /// False on a first pass, which finds those.
    is_numbering: bool,
    /// Whether the rows at hand go into a later summary or a "has a match", and so are not shown.
    is_summarized_later: bool,
    tables: BTreeSet<String>,
    /// The saved queries that are being compiled, outermost first.
    within: Vec<String>,
    suppressed: Vec<String>,
}

pub fn compile(question: &Question, catalog: &Catalog, settings: &Settings) -> Compiled {
    let pass = |numbered: BTreeSet<usize>| {
        let mut compiler = Compiler {
            catalog,
            settings,
            zone: question.time_zone.clone(),
            parts: Vec::new(),
            handles: 0,
            repeats: Vec::new(),
            is_numbering: !numbered.is_empty(),
            numbered,
            is_summarized_later: false,
            tables: BTreeSet::new(),
            within: Vec::new(),
            suppressed: Vec::new(),
        };
        let (rows, steps) = compiler.steps(&question.steps);
        (compiler, rows, steps)
    };
    let first = pass(BTreeSet::new());
    let (compiler, rows, steps) = if first.0.numbered.is_empty() { first } else { pass(first.0.numbered) };
    let sql = first_problem(&steps)
        .map_or_else(|| Ok(steps.last().and_then(|last| last.sql.clone()).unwrap_or_default()), Err);
    let order = rows.iter().flat_map(|rows| {
        rows.order.iter().filter_map(|key| {
            let column = rows.by_handle(key.column)?.id.clone();
            Some(SortKey { column, descending: key.descending, empty_first: key.empty_first })
        })
    });
    Compiled {
        sql,
        order: order.collect(),
        columns: steps.last().map(|last| last.columns.clone()).unwrap_or_default(),
        is_personal: rows.as_ref().is_some_and(|rows| rows.is_personal),
        warnings: rows.map(|rows| rows.warnings).unwrap_or_default(),
        suppressed: compiler.suppressed,
        steps,
    }
}

fn first_problem(steps: &[StepOutline]) -> Option<Problem> {
    let found =
        steps.iter().zip(1..).find_map(|(step, number)| Some(format!("Step {number}: {}", step.problem.as_ref()?)));
    found.or_else(|| steps.is_empty().then(|| "There are no steps. Choose a table or a saved query.".to_owned()))
}

impl Compiler<'_> {
    fn steps(&mut self, steps: &[Step]) -> (Option<Rows>, Vec<StepOutline>) {
        let (mut rows, mut outlines, mut is_sound) = (None, Vec::new(), true);
        let outer = self.is_summarized_later;
        for (position, step) in steps.iter().enumerate() {
            self.is_summarized_later = outer
                || steps[position + 1..].iter().any(|later| matches!(later, Step::Summarize { .. }))
                || matches!(step, Step::Join { how: JoinKind::HasMatch | JoinKind::HasNoMatch, .. });
            let mut outline = StepOutline::default();
            match self.step(step, rows.clone(), position == 0, &mut outline) {
                Ok(after) => rows = Some(after),
                Err(problem) => (outline.problem, is_sound) = (Some(problem), false),
            }
            outline.columns = rows.as_ref().map(|rows| self.outlined(rows)).unwrap_or_default();
            outline.sql = rows.as_ref().filter(|_| is_sound).map(|rows| render(&self.parts, rows));
            outline.tables = self.tables.iter().cloned().collect();
            outlines.push(outline);
        }
        self.is_summarized_later = outer;
        (rows, outlines)
    }

    fn step(
        &mut self,
        step: &Step,
        rows: Option<Rows>,
        is_first: bool,
        outline: &mut StepOutline,
    ) -> Result<Rows, Problem> {
        match (step, rows) {
            (Step::Data { source }, _) if is_first => self.source(source, outline),
            (Step::Data { .. }, _) => Err("Only the first step chooses data. Use a join or an append.".into()),
            (_, None) => Err("It has no rows to work on until the first step has data.".into()),
            (Step::Join { source, name, how, on }, Some(rows)) => {
                let right = self.source(source, outline)?;
                self.join(rows, right, name, *how, on, outline)
            }
            (Step::Custom { name, formula }, Some(rows)) => self.custom(rows, name, formula),
            (Step::Filter { condition }, Some(rows)) => self.filter(rows, condition, outline),
            (Step::Summarize { by, measures }, Some(rows)) => self.summarize(rows, by, measures, outline),
            (Step::Columns { keep }, Some(rows)) => self.columns(rows, keep),
            (Step::Sort { by }, Some(rows)) => {
                let rows = self.sort(rows, by)?;
                outline.operators.push(Operator::Sort { by: rows.origin(by.iter().map(|key| &key.column)) });
                Ok(rows)
            }
            (Step::Limit { rows: count, skip }, Some(rows)) => self.limit(rows, *count, *skip),
            (Step::Append { source }, Some(rows)) => {
                let more = self.source(source, outline)?;
                self.append(rows, more, outline)
            }
        }
    }

    fn outlined(&self, rows: &Rows) -> Vec<StepColumn> {
        let outline = |column: &Column| {
            let about = column.about.and_then(|handle| rows.by_handle(handle)).map(|about| about.id.clone());
            StepColumn {
                id: column.id.clone(),
                heading: column.heading.clone(),
                kind: column.kind,
                sensitivity: column.origin.iter().map(|stored| self.catalog.sensitivity(stored)).max(),
                role: match &column.role {
                    Some(Role::Partial { .. }) => about.map(|of| Role::Partial { of }),
                    Some(Role::BinEnd { .. }) => about.map(|of| Role::BinEnd { of }),
                    other => other.clone(),
                },
                repeated_by: column.repeats.first().map(|repeat| self.repeats[*repeat].clone()),
                stored: column.stored.clone(),
            }
        };
        rows.visible().map(outline).collect()
    }

    fn clock(&self) -> Clock<'_> {
        Clock(self.zone.as_deref().filter(|zone| *zone != "UTC"))
    }

    fn handle(&mut self) -> Handle {
        self.handles += 1;
        self.handles
    }

    /// Adds a part to `WITH`, and returns its name.
    fn name_part(&mut self, columns: &str, body: Body) -> String {
        let name = free_name(&format!("part_{}", self.parts.len() + 1), |name| self.catalog.table(name).is_some());
        self.parts.push((format!("{name}{columns}"), body));
        name
    }

    /// The same rows, in a select that has not passed `latest`.
    fn before(&mut self, rows: Rows, latest: Part) -> Rows {
        if rows.reached <= latest {
            return rows;
        }
        let name = self.name_part("", Body::Select(Box::new(rows.clone())));
        let Rows { columns, order, keys, is_personal, warnings, .. } = rows;
        Rows { order, keys, is_personal, warnings, ..Rows::of(&name, columns) }
    }

    /// Adds a column for a later step's use.
    fn with_hidden(&mut self, rows: Rows, name: &str, term: crate::sql::Term) -> (Rows, Handle) {
        let (mut rows, handle) = (self.before(rows, Part::List), self.handle());
        rows.columns.push(Column { is_hidden: true, ..Column::new(handle, name, term, Default::default()) });
        rows.reached = Part::List;
        (rows, handle)
    }
}
