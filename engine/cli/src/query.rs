use std::io::{self, BufWriter, IsTerminal, Write};

use hadal_api::{Engine, ExportFormat, Failure, FailureKind, PROTECTORS, Parameters};
use hadal_builder::Query;
use hadal_plan::{Disclosure, Padding, SiteDisclosure, Trust};
use indicatif::HumanBytes;

use crate::arguments::{ExplainArguments, QueryArguments, ReportFormat, Sql, misuse};
use crate::design::{advice_in_words, follow_advice};
use crate::output::{print, print_columns, print_json, read_text, remarks, time, warn, written};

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

/// A simulated enclave is no danger to a table whose keys it is not sent.
pub fn is_exposed(site: &SiteDisclosure) -> bool {
    let mut leakages = PROTECTORS.iter().map(|protector| protector.leakage());
    site.trust == Trust::Simulated
        && leakages.any(|leakage| leakage.protection() == site.protection && leakage.needs_keys())
}

pub fn warn_simulated(site: &str) {
    warn(Some(format!("Site {site} is allowed to be a simulated enclave: its administrator can read everything.")));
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

pub async fn disclosure(engine: &Engine, sql: &str, parameters: &Parameters) -> Result<Disclosure, Failure> {
    Ok(padded_disclosure(engine, sql, parameters, Padding::default()).await?.0)
}

/// With a budget's refusal, if there would be one.
pub async fn padded_disclosure(
    engine: &Engine,
    sql: &str,
    parameters: &Parameters,
    padding: Padding,
) -> Result<(Disclosure, Option<Failure>), Failure> {
    if hadal_api::is_edit(sql) && padding != Padding::default() {
        misuse("a DELETE or an UPDATE is always fully padded. Leave out the options for padding");
    }
    let explanation = engine.explain_padded(sql.to_owned(), parameters.clone(), padding).await?;
    let refused = |message| Err(Failure::new(FailureKind::Sql, message));
    if let Some(mut failure) = explanation.failure.clone().filter(|_| explanation.disclosure.is_none()) {
        if let Some((amendment, id)) = explanation.amendment.as_ref().zip(explanation.collaboration.as_ref()) {
            let hadal_api::CollaborationInfo { name, remedy, .. } = engine.collaboration(id).await?;
            let flag = if remedy.is_some() { "--without-withdrawn" } else { "--allow SQL" };
            failure.message +=
                &format!("\nThe smallest amendment: {amendment}\nDraft it with `hadal collab amend {name} {flag}`.");
        }
        return Err(located(failure, sql));
    }
    if let Some(unused) = parameters.keys().find(|name| !explanation.parameters.contains(name)) {
        return refused(format!("the query has no parameter ${unused}. Check its spelling"));
    }
    let missing =
        explanation.parameters.iter().find(|name| !parameters.contains_key(*name)).cloned().unwrap_or_default();
    explanation.disclosure.map_or_else(
        || refused(format!("the parameter ${missing} has no value. Give it one with --param {missing}=VALUE")),
        |disclosure| Ok((disclosure, explanation.failure)),
    )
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

fn warn_of_exposure(Disclosure { mut sites, agreed, .. }: Disclosure) {
    sites.retain(is_exposed);
    sites.dedup_by(|one, other| one.site == other.site);
    for site in sites {
        if agreed.is_some() { warn(Some(site.headline)) } else { warn_simulated(&site.site) }
    }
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

pub async fn explain(engine: &Engine, arguments: ExplainArguments) -> Result<(), Failure> {
    let (sql, parameters) = arguments.sql.read(engine).await?;
    let (disclosure, refusal) = padded_disclosure(engine, &sql, &parameters, arguments.padding.into()).await?;
    match arguments.format {
        ReportFormat::Json => print_json(&disclosure)?,
        ReportFormat::Text => print_disclosure(&disclosure)?,
    }
    warn(refusal.map(|refusal| format!("This run would be refused. {refusal}")));
    let is_text = arguments.format == ReportFormat::Text;
    let advice = if is_text || arguments.apply_advice { engine.advice(sql, parameters).await? } else { None };
    if let Some(advice) = advice.as_ref().filter(|_| is_text) {
        let next = if arguments.apply_advice { "" } else { "\nAdd --apply-advice to follow it." };
        print(format!("\n{}{next}", advice_in_words(advice)))?;
    }
    if arguments.apply_advice { follow_advice(engine, advice).await } else { Ok(()) }
}

fn print_site_details(site: &SiteDisclosure) -> Result<(), Failure> {
    for column in &site.columns {
        print_columns([[
            String::new(),
            format!(
                "{}.{} ({}; {}): {}",
                column.table,
                column.column,
                column.sensitivity,
                column.uses.join(", "),
                column.learns
            ),
        ]])?;
    }
    site.sizes.iter().try_for_each(crate::budget::print_sizes)
}

pub fn print_disclosure(disclosure: &Disclosure) -> Result<(), Failure> {
    let list = |heading: &str, lines: &[String]| {
        print(format!("\n{heading}"))?;
        print_columns(lines.iter().map(|line| [String::new(), line.clone()]))
    };
    if let (Some(agreed), [site]) = (&disclosure.agreed, &disclosure.sites[..]) {
        print(format!("Collaboration {}, query {}\n{}", site.site, agreed.query, site.headline))?;
        let stored =
            agreed.is_stored.then(|| "It has been answered before. That answer is given again, at no cost.".to_owned());
        let answer = [format!("It goes to {}.", agreed.recipients.join(", ")), agreed.rule.clone()].into_iter();
        list(
            "The answer",
            &Vec::from_iter(
                answer
                    .chain(agreed.errors.clone())
                    .chain(agreed.costs.clone())
                    .chain(agreed.forecast.clone())
                    .chain(stored),
            ),
        )?;
        list("What the members' workers run", &site.steps)?;
        list("What they learn", &site.learns)?;
        return print_site_details(site);
    }
    for site in &disclosure.sites {
        let (role, opened) = match &site.reencrypts_for {
            Some(served) => (format!("re-encrypting for {served}"), None),
            None => (format!("protection {}", site.protection), Some("which open every column")),
        };
        print(format!("Site {}, {role}\n{}", site.site, site.headline))?;
        list("What runs there", &site.steps)?;
        let keys = site.keys.iter().map(|keys| match opened {
            Some(opened) => format!("{}: the keys of its {} current segment(s), {opened}", keys.table, keys.segments),
            None => format!("{}: the keys of the columns below", keys.table),
        });
        list("Which keys go", &keys.chain(site.keys.is_empty().then(|| "None".to_owned())).collect::<Vec<_>>())?;
        list("What the site learns", &site.learns)?;
        print_site_details(site)?;
        print("")?;
    }
    print(match (disclosure.sites.is_empty(), disclosure.fetch_bytes) {
        (true, _) => "No site is contacted: all of it runs on this computer.".to_owned(),
        (_, Some(bytes)) => {
            let is_padded = disclosure.sites.iter().all(|site| site.sizes.is_some());
            let when = if is_padded { "with its padding" } else { "if no row is filtered out" };
            format!("This computer fetches about {} {when}, and finishes the query:", HumanBytes(bytes))
        }
        (_, None) => {
            "This computer only receives the answer's rows, and computes any cell that the site did not.".to_owned()
        }
    })?;
    print_columns(disclosure.local_finish.iter().map(|step| [String::new(), step.clone()]))
}

pub async fn history(engine: &Engine, format: ReportFormat) -> Result<(), Failure> {
    let history = engine.history().await?;
    if format == ReportFormat::Json {
        return print_json(&history);
    }
    print_columns(history.into_iter().rev().map(|entry| {
        let outcome = entry.rows.map_or_else(|| "failed".to_owned(), |rows| format!("{rows} row(s)"));
        [time(entry.at), outcome, entry.sql.split_whitespace().collect::<Vec<_>>().join(" ")]
    }))
}
