//! `hadal query` and `hadal history`, and reading the query that a command names.

use std::io::{self, BufWriter, IsTerminal, Write};

use hadal_api::{Engine, ExportFormat, Failure, FailureKind, Parameters};
use hadal_builder::Query;
use hadal_plan::Padding;

use crate::arguments::{OutputFormat, QueryArguments, Sql, misuse};
use crate::explain::padded_disclosure;
use crate::exposure::warn_of_exposure;
use crate::output::{print_columns, print_json, read_text, remarks, time, warn, written};

impl Sql {
    pub async fn query(self, engine: &Engine) -> Result<(Query, Parameters), Failure> {
        let (query, mut parameters) = match (self.steps, self.saved) {
            (Some(path), _) => {
                let fault = |fault| {
                    Failure::new(
                        FailureKind::File,
                        format!("{} does not hold steps as `hadal steps` prints them: {fault}", path.display()),
                    )
                };
                (Query::Steps { question: serde_json::from_str(&read_text(&path)?).map_err(fault)? }, Parameters::new())
            }
            (_, Some(name)) => crate::saved::find(engine, &name).await.map(|saved| (saved.query, saved.parameters))?,
            _ => {
                let sql = self.file.as_deref().map(read_text).transpose()?.or(self.sql).unwrap_or_default();
                // A query may begin with a comment, so a mistyped flag arrives here.
                if sql.starts_with('-') && !sql.contains('\n') {
                    misuse(&format!("unexpected argument '{sql}'"));
                }
                (Query::Sql { sql }, Parameters::new())
            }
        };
        // A saved query may keep a value that it no longer uses.
        if !parameters.is_empty() {
            let used = engine.explain(engine.sql_of(&query)?.0, Parameters::new()).await?.parameters;
            parameters.retain(|name, _| used.contains(name));
        }
        parameters.extend(self.parameters);
        Ok((query, parameters))
    }

    pub async fn read(self, engine: &Engine) -> Result<(String, Parameters), Failure> {
        let (query, parameters) = self.query(engine).await?;
        let (sql, warnings) = if let Query::Sql { sql } = query { (sql, Vec::new()) } else { engine.sql_of(&query)? };
        warnings.into_iter().for_each(|warning| warn(Some(warning)));
        Ok((sql, parameters))
    }
}

/// Names the place of a fault. The line is quoted only to a terminal, because it may hold a constant.
pub fn located(mut failure: Failure, sql: &str) -> Failure {
    if let Some(span) = failure.span {
        failure.message = format!("Line {}, column {}: {}", span.line, span.column, failure.message);
        if let Some(line) = sql.lines().nth(span.line as usize - 1).filter(|_| io::stderr().is_terminal()) {
            let length =
                if span.end_line == span.line { span.end_column.saturating_sub(span.column).max(1) } else { 1 };
            failure.message += &format!(
                "\n  {}\n  {}{}",
                line.replace('\t', " "),
                " ".repeat(span.column as usize - 1),
                "^".repeat(length as usize)
            );
        }
    }
    failure
}

pub async fn query(engine: &Engine, arguments: QueryArguments) -> Result<(), Failure> {
    let (format, padding) = (arguments.format.for_output(), arguments.padding.into());
    let (sql, parameters) = arguments.sql.read(engine).await?;
    if !hadal_api::is_edit(&sql) {
        return warn_and_answer(engine, sql, parameters, padding, format).await;
    }
    warn_of_exposure(padded_disclosure(engine, &sql, &parameters, padding).await?.0);
    crate::edit::run(engine, sql, parameters, arguments.confirmation).await
}

pub async fn warn_and_answer(
    engine: &Engine,
    sql: String,
    parameters: Parameters,
    padding: Padding,
    format: ExportFormat,
) -> Result<(), Failure> {
    let mut explained = padded_disclosure(engine, &sql, &parameters, padding).await;
    // An amendment may have come into force since the last sync.
    if explained.as_ref().is_err_and(|failure| failure.kind == FailureKind::Agreement) {
        engine.sync_collaborations(None).await?;
        explained = padded_disclosure(engine, &sql, &parameters, padding).await;
    }
    let disclosure = explained?.0;
    let (costs, forecast) = disclosure.agreed.clone().map(|own| (own.costs, own.forecast)).unwrap_or_default();
    warn_of_exposure(disclosure);
    remarks("cost", &costs);
    remarks("note", forecast.as_slice());
    answer(engine, sql, parameters, padding, format).await
}

/// Nothing is written until the whole answer is in, so a failure never leaves part of one.
pub async fn answer(
    engine: &Engine,
    sql: String,
    parameters: Parameters,
    padding: Padding,
    format: ExportFormat,
) -> Result<(), Failure> {
    let run = engine.start_padded_query(sql.clone(), parameters, padding).await?;
    crate::jobs::follow_run(engine, &run).await.map_err(|failure| located(failure, &sql))?;
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout());
    written(engine.write_run(&run, format, &mut output)?.and_then(|()| output.flush()))?;
    remarks("note", &engine.finish_run(&run).await?.notes);
    Ok(())
}

pub async fn history(engine: &Engine, format: OutputFormat) -> Result<(), Failure> {
    let history = engine.history().await?;
    if format == OutputFormat::Json {
        return print_json(&history);
    }
    print_columns(history.into_iter().rev().map(|entry| {
        let outcome = entry.rows.map_or_else(|| "failed".to_owned(), |rows| format!("{rows} row(s)"));
        [time(entry.at), outcome, entry.sql.split_whitespace().collect::<Vec<_>>().join(" ")]
    }))
}
