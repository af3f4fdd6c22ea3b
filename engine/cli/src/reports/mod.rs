//! `hadal report`.

mod pdf;
mod verify;
mod write;

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use hadal_api::{CardState, Engine, Failure, Parameters};
use hadal_crypto::PublicIdentity;
use hadal_plan::same_name;
use hadal_report::Report;

use crate::arguments::{OutputFormat, parameter};
use crate::exposure::{is_exposed, warn_simulated};
use crate::output::{print_columns, print_json, read_text, time, warn};
use crate::workspace::unlocked;

#[derive(Subcommand)]
pub enum ReportCommand {
    /// List the reports
    List {
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Run every card, keep the results, and print or export them
    Run(Delivery),
    /// Export the definition, or with a format the last results
    Export(Delivery),
    /// Add a report from its definition
    Import {
        /// Or - for standard input
        file: PathBuf,
        /// Put it in place of the report of that name, and its queries in place of theirs
        #[arg(long)]
        replace: bool,
    },
    /// Check an export's signature and receipts. It needs no workspace and no network
    Verify {
        file: PathBuf,
        /// The identity of the workspace that must have signed it
        #[arg(long, value_name = "IDENTITY")]
        signer: Option<PublicIdentity>,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Delete a report. Its saved queries stay
    Remove { name: String },
}

#[derive(Args)]
pub struct Delivery {
    name: String,
    /// A parameter's value. A date range is 2024-01-01..2024-03-31, "last 3 months" or "this year"
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = parameter)]
    parameters: Vec<(String, String)>,
    /// [default: by the output's extension; else text for run, and definition for export]
    #[arg(long)]
    format: Option<Format>,
    /// [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<String>,
    /// With csv, write just this card, as a plain file
    #[arg(long, value_name = "TITLE")]
    card: Option<String>,
    /// Let raw values of high columns leave
    #[arg(long)]
    allow_high: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
    /// Printed by Chromium or Chrome
    Pdf,
    Xlsx,
    /// A zip archive with a file for each card
    Csv,
    /// The signed receipts alone
    Receipts,
    /// The report and its queries as TOML, with no results
    Definition,
}

pub async fn run(command: ReportCommand) -> Result<(), Failure> {
    match command {
        ReportCommand::Verify { file, signer, format } => verify::run(&file, signer, format),
        ReportCommand::List { format } => list(&*unlocked().await?, format).await,
        ReportCommand::Run(delivery) => deliver(delivery, true).await,
        ReportCommand::Export(delivery) => deliver(delivery, false).await,
        ReportCommand::Import { file, replace } => {
            let engine = unlocked().await?;
            let report = engine.import_definition(read_text(&file)?, replace).await?;
            eprintln!("Imported the report {}, with {} card(s).", report.name, report.cards.len());
            remark_on(&report, &engine.report_state(report.id.clone(), None).await?.cards);
            Ok(())
        }
        ReportCommand::Remove { name } => {
            let engine = unlocked().await?;
            engine.delete_report(find(&engine, &name).await?.id).await
        }
    }
}

async fn find(engine: &Engine, name: &str) -> Result<Report, Failure> {
    let found = engine.reports().await?.into_iter().find(|report| same_name(&report.name, name));
    found.ok_or_else(|| Failure::other(format!("there is no report {name}. `hadal report list` lists them")))
}

async fn list(engine: &Engine, format: OutputFormat) -> Result<(), Failure> {
    let reports = engine.reports().await?;
    if format == OutputFormat::Json {
        return print_json(&reports);
    }
    print_columns(reports.into_iter().map(|report| {
        let parameters = report.parameters.iter().map(|own| format!("{}={}", own.name, own.default));
        [
            report.name,
            format!("{} card(s)", report.cards.len()),
            time(report.updated_at),
            parameters.collect::<Vec<_>>().join(", "),
        ]
    }))
}

/// Warns of each card that has failed, and returns how many have.
fn remark_on(report: &Report, states: &[CardState]) -> usize {
    let title = |state: &CardState| {
        report.cards.iter().find(|card| card.id == state.card).map(|card| card.title.replace(char::is_control, " "))
    };
    let failures =
        states.iter().filter_map(|state| Some(format!("Card \"{}\": {}", title(state)?, state.failure.as_ref()?)));
    failures.map(|failure| warn(Some(failure))).count()
}

/// Without `is_fresh`, a card is run only if it has no result for these values.
async fn deliver(delivery: Delivery, is_fresh: bool) -> Result<(), Failure> {
    let format = write::format_of(&delivery, if is_fresh { Format::Text } else { Format::Definition });
    let engine = unlocked().await?;
    let report = find(&engine, &delivery.name).await?;
    if format == Format::Definition {
        return write::bytes(&engine, delivery.output, engine.export_definition(report.id, None).await?).await;
    }
    if let Some((unknown, _)) =
        delivery.parameters.iter().find(|(name, _)| report.parameters.iter().all(|own| own.name != *name))
    {
        return Err(Failure::other(format!(
            "the report has no parameter {unknown}. `hadal report list` shows those that it has"
        )));
    }
    let given = Some(Parameters::from_iter(delivery.parameters.clone())).filter(|given| is_fresh || !given.is_empty());
    let mut state = engine.report_state(report.id.clone(), given).await?;
    let sites = state.cards.iter().flat_map(|card| card.disclosure.iter().flat_map(|disclosure| &disclosure.sites));
    let simulated: std::collections::BTreeSet<_> =
        sites.filter(|site| is_exposed(site)).map(|site| &site.site).collect();
    simulated.into_iter().for_each(|site| warn_simulated(site));
    for card in state.cards.iter_mut().filter(|card| is_fresh || card.outdated || card.result.is_none()) {
        *card = engine.run_card(report.id.clone(), card.card.clone(), state.parameters.clone()).await?;
    }
    let failed = remark_on(&report, &state.cards);
    write::document(&engine, engine.preview_of(&report.id, &state.parameters, &state.cards)?, format, delivery).await?;
    match failed {
        0 => Ok(()),
        _ => Err(Failure::other(format!(
            "{failed} of the report's {} card(s) failed, as said above. The rest are in the output",
            state.cards.len()
        ))),
    }
}
