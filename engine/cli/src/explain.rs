//! `hadal explain`: what a query would run where, and what each site would learn.

use hadal_api::{Engine, Failure, FailureKind, Parameters};
use hadal_plan::{Disclosure, Padding, SiteDisclosure};
use indicatif::HumanBytes;

use crate::arguments::{ExplainArguments, OutputFormat, misuse};
use crate::design::{advice_in_words, follow_advice};
use crate::output::{print, print_columns, print_json, warn};
use crate::query::located;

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

pub async fn run(engine: &Engine, arguments: ExplainArguments) -> Result<(), Failure> {
    let (sql, parameters) = arguments.sql.read(engine).await?;
    let (disclosure, refusal) = padded_disclosure(engine, &sql, &parameters, arguments.padding.into()).await?;
    match arguments.format {
        OutputFormat::Json => print_json(&disclosure)?,
        OutputFormat::Text => print_disclosure(&disclosure)?,
    }
    warn(refusal.map(|refusal| format!("This run would be refused. {refusal}")));
    let is_text = arguments.format == OutputFormat::Text;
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
