//! Renaming, moving, tidying, verifying and exporting tables.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use hadal_api::{Engine, ExportFormat, Failure, Learned, NamedPolicy, Outcome, Parameters, Rework};
use hadal_builder::quoted;
use hadal_plan::{Padding, Protection, counted};

use crate::arguments::{OutputFormat, RowFormat, TablesArguments, protection};
use crate::design::{self, PlanningArguments};
use crate::jobs::{change, follow};
use crate::output::{print, print_bytes, print_columns, print_json, read_text, remarks, summarize, time};
use crate::tables::one;

#[derive(Subcommand)]
pub enum TableCommand {
    /// Show a table's columns, how they are stored, and its privacy budget
    Show {
        table: String,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Show what each site has learned of a table so far, from its storage and from every query
    Learned {
        table: String,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
        /// Write it as a page for a security review instead
        #[arg(long, short, value_name = "FILE.html", conflicts_with = "format")]
        output: Option<String>,
    },
    /// Rename a table. Saved queries, reports and references follow
    Rename { table: String, name: String },
    /// Encrypt a table again with another policy, site or protection, or for a workload. It stays readable meanwhile
    #[command(group = clap::ArgGroup::new("what").args(["workload", "budget"]).required(true).multiple(true))]
    Change {
        table: String,
        /// The whole of its new policy. `hadal policy TABLE` prints the present one
        #[arg(long, value_name = "FILE.toml", group = "what")]
        policy: Option<PathBuf>,
        #[arg(long, value_name = "NAME", group = "what")]
        site: Option<String>,
        #[arg(long, value_parser = protection, group = "what")]
        protection: Option<Protection>,
        #[command(flatten)]
        planning: PlanningArguments,
        /// Say what would change, and what servers have already seen
        #[arg(long, visible_alias = "dry-run")]
        preview: bool,
    },
    /// Encrypt a table again under new keys
    Rotate { table: String },
    /// Go on with a change or a rotation that was interrupted
    Resume { table: String },
    /// Give up a change or a rotation that was interrupted
    Abandon { table: String },
    /// Merge small segments, and remove what interrupted uploads left behind
    Tidy {
        /// [default: all]
        table: Option<String>,
    },
}

#[derive(Args)]
pub struct ExportArguments {
    table: String,
    /// [default: by the output's extension, or csv]
    #[arg(long)]
    format: Option<RowFormat>,
    /// [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<String>,
    /// Instead of the rows, the keys that open the table's segments, in the clear
    #[arg(long, conflicts_with = "format")]
    keys: bool,
}

fn print_learned(learned: &Learned) -> Result<(), Failure> {
    learned.notes.iter().try_for_each(print)?;
    for site in &learned.sites {
        print(format!("\n{}{}", site.title, if site.is_present { ", where it is now" } else { "" }))?;
        print_columns(site.lines.iter().map(|line| [String::new(), line.clone()]))?;
        for part in &site.parts {
            print(format!("\n  {}", part.title))?;
            print_columns(part.facts.iter().map(|own| {
                let of = if own.columns.is_empty() { String::new() } else { format!("{}: ", own.columns.join(", ")) };
                ["  ".to_owned(), time(own.since), format!("{of}{}", own.text)]
            }))?;
        }
    }
    Ok(())
}

pub async fn run(engine: &Engine, command: TableCommand) -> Result<(), Failure> {
    let unfinished = async |table: &String| {
        let nothing = || Failure::other(format!("no change to table {table} is unfinished"));
        one(engine, table).await?.unfinished.ok_or_else(nothing)
    };
    match command {
        TableCommand::Show { table, format } => {
            crate::tables::list(engine, TablesArguments { table: Some(table), format }).await
        }
        TableCommand::Learned { table, output: Some(path), .. } => {
            engine.export_learned(table, Some(path)).await.map(drop)
        }
        TableCommand::Learned { table, format: OutputFormat::Json, .. } => print_json(&engine.learned(table).await?),
        TableCommand::Learned { table, .. } => print_learned(&engine.learned(table).await?),
        TableCommand::Rename { table, name } => engine.rename_table(table, name).await.map(summarize),
        TableCommand::Change { table, policy, site, protection, planning, preview } => {
            let info = one(engine, &table).await?;
            let policy = match policy {
                Some(path) => engine
                    .read_policy(read_text(&path)?, vec![NamedPolicy { table: info.name, policy: info.policy }])
                    .await?
                    .pop(),
                None => None,
            };
            let rework =
                Rework { policy: policy.map(|named| named.policy), site, protection, planning: planning.read()? };
            if !preview {
                return change(engine, engine.start_rework(table, rework).await?).await;
            }
            let preview = engine.preview_rework(table.clone(), rework).await?;
            eprintln!("Nothing has changed yet. Without --preview:");
            remarks("change", &preview.changes);
            remarks("warning", &preview.warnings);
            remarks("already seen", &preview.seen);
            preview.design.iter().for_each(|design| eprintln!("{}", design::in_words(&table, design)));
            Ok(())
        }
        TableCommand::Rotate { table } => change(engine, engine.start_rework(table, Rework::default()).await?).await,
        TableCommand::Resume { table } => {
            let rework = unfinished(&table).await?.rework;
            change(engine, engine.start_rework(table, rework).await?).await
        }
        TableCommand::Abandon { table } => {
            unfinished(&table).await?;
            engine
                .abandon_rework(table.clone())
                .await
                .map(|()| eprintln!("Table {table} stays as it is, under its old keys."))
        }
        TableCommand::Tidy { table } => change(engine, engine.start_tidy(table).await?).await,
    }
}

pub async fn verify(engine: &Engine, table: Option<String>, format: OutputFormat) -> Result<(), Failure> {
    let Outcome::Verified { tables } = follow(engine, &engine.start_verify(table).await?).await? else { return Ok(()) };
    if format == OutputFormat::Json {
        print_json(&tables)?;
    }
    for health in tables.iter().filter(|_| format == OutputFormat::Text) {
        let sound = health.segments - health.damaged.len();
        print(match &health.failure {
            Some(failure) => format!("{} could not be read. {failure}", health.table),
            None => {
                format!(
                    "{} at {}: {sound} of {} sound.",
                    health.table,
                    health.site,
                    counted(health.segments, "segment")
                )
            }
        })?;
        health.damaged.iter().try_for_each(|damage| {
            print(format!("  Segment {}, of {}, is {}.", damage.segment, counted(damage.rows, "row"), damage.state))
        })?;
    }
    match (tables.iter().any(|health| !health.damaged.is_empty()), tables.iter().any(|health| health.failure.is_some()))
    {
        (true, _) => Err(Failure::other(
            "some segments are damaged. Put them back from a backup (`hadal restore`), or import the table again with --replace",
        )),
        (_, true) => Err(Failure::other("some tables could not be read")),
        _ => Ok(()),
    }
}

pub async fn export(
    engine: &Engine,
    ExportArguments { table, format, output, keys }: ExportArguments,
) -> Result<(), Failure> {
    let info = one(engine, &table).await?;
    if keys {
        eprintln!(
            "warning: With these keys anybody can read the table's present segments. `hadal table rotate` ends that for all but copies."
        );
        return print_bytes(&engine.export_keys(table, output).await?);
    }
    crate::exposure::warn_if_simulated(engine, &info).await?;
    let extension = output.as_deref().and_then(|path| path.rsplit_once('.')).map(|(_, extension)| extension);
    let format = format.or_else(|| clap::ValueEnum::from_str(extension?, true).ok()).unwrap_or(RowFormat::Csv);
    match output {
        Some(path) => engine.export_table(table, ExportFormat::from(format), Some(path)).await.map(drop),
        None => {
            crate::query::answer(
                engine,
                format!("SELECT * FROM {}", quoted(&info.name)),
                Parameters::new(),
                Padding::default(),
                format.for_output(),
            )
            .await
        }
    }
}
