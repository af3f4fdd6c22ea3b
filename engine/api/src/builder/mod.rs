//! The builder's commands: outlining steps, opening SQL, drilling, and looking at columns and results.

mod columns;
mod draw;
mod marks;
mod shelf;

pub use columns::{ColumnValues, Profile};
pub use draw::Drawn;
pub(crate) use draw::with_answer;
use hadal_builder::{Drill, Query, Question, Settings, StepOutline};
use hadal_planner::{Parameters, Span, parameter_names};
use serde::Serialize;
pub(crate) use shelf::{Described, FROM_LATER, Shelf, Written};
use ts_rs::TS;

use crate::{Engine, Explanation, Failure};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Outline {
    pub steps: Vec<StepOutline>,
    /// Null while a step has a problem.
    pub sql: Option<String>,
    /// Those that follow the result into reports and exports.
    pub warnings: Vec<String>,
    pub explanation: Explanation,
}

impl Engine {
    pub async fn outline(&self, question: Question, parameters: Parameters) -> Result<Outline, Failure> {
        let shelf = self.shelf()?;
        let mut compiled = shelf.compile(&question, &Settings::default());
        marks::mark(&mut compiled.steps, &shelf)?;
        let explanation = match &compiled.sql {
            Ok(sql) => self.explain(sql.clone(), parameters).await?,
            Err(problem) => Explanation { failure: Some(Failure::sql(problem)), ..Explanation::default() },
        };
        if let Some(failure) = &explanation.failure
            && let Some(name) =
                explanation.parameters.iter().find(|name| failure.message.contains(&format!("parameter ${name} ")))
            && let Some(step) = compiled.steps.iter_mut().find(|step| {
                step.sql.as_deref().and_then(|sql| parameter_names(sql).ok()).is_some_and(|names| names.contains(name))
            })
        {
            step.problem = Some(failure.message.clone());
        }
        Ok(Outline { steps: compiled.steps, sql: compiled.sql.ok(), warnings: compiled.warnings, explanation })
    }

    pub async fn steps_of(&self, sql: String) -> Result<Question, Failure> {
        let shelf = self.shelf()?;
        shelf.planner().describe(&sql).await?;
        shelf.with_catalog(|catalog| hadal_builder::open(&sql, catalog)).map_err(|obstacle| {
            let (start, end) = (obstacle.span.start, obstacle.span.end);
            let span = Span { line: start.line, column: start.column, end_line: end.line, end_column: end.column };
            Failure { span: (span.line > 0).then_some(span), ..Failure::sql(obstacle.message) }
        })
    }

    pub async fn drill(&self, query: Query, drill: Drill) -> Result<Question, Failure> {
        self.shelf()?.with_catalog(|catalog| hadal_builder::drill(&query, &drill, catalog)).map_err(Failure::sql)
    }

    /// A query's SQL, and the warnings that follow its result.
    pub fn sql_of(&self, query: &Query) -> Result<(String, Vec<String>), Failure> {
        let written = self.shelf()?.write(query)?;
        Ok((written.sql, written.warnings))
    }
}
