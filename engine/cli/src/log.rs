use std::path::PathBuf;

use clap::{Args, Subcommand};
use hadal_api::{EventKind, Failure, verify_log_export};

use crate::arguments::{OutputFormat, named};
use crate::output::{print_bytes, print_columns, print_json, read_text, summarize, time};
use crate::workspace::unlocked;

const KINDS: &str = "use workspace, import, query, edit, table, export, share, backup, keys or collaboration";

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct LogArguments {
    #[command(subcommand)]
    command: Option<LogCommand>,
    /// workspace, import, query, edit, table, export, share, backup, keys or collaboration [default: all]
    #[arg(long, value_delimiter = ',', value_parser = |text: &str| named::<EventKind>(text, KINDS))]
    kind: Vec<EventKind>,
    /// Only the latest N [default: all]
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    #[arg(long, default_value = "text")]
    format: OutputFormat,
}

#[derive(Subcommand)]
enum LogCommand {
    /// Write the log as signed JSON Lines
    Export {
        /// [default: standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<String>,
    },
    /// Check that nothing in the log was changed or taken out
    Verify {
        /// An earlier export, with which the log must begin
        export: Option<PathBuf>,
        /// Check only the export, with no workspace
        #[arg(long, requires = "export")]
        alone: bool,
    },
}

pub async fn run(LogArguments { command, kind, last, format }: LogArguments) -> Result<(), Failure> {
    match command {
        Some(LogCommand::Export { output }) => print_bytes(&unlocked().await?.export_log(output).await?),
        Some(LogCommand::Verify { export: Some(path), alone: true }) => {
            let (entries, signer) = verify_log_export(&read_text(&path)?)?;
            eprintln!("Its {entries} entries form an unbroken chain, signed by the workspace {signer}.");
            Ok(())
        }
        Some(LogCommand::Verify { export, .. }) => {
            unlocked().await?.verify_log(export.as_deref().map(read_text).transpose()?).await.map(summarize)
        }
        None => {
            let mut entries = unlocked().await?.log(None, last.unwrap_or(usize::MAX), kind).await?;
            entries.reverse();
            if format == OutputFormat::Json {
                return print_json(&entries);
            }
            print_columns(entries.into_iter().map(|entry| {
                let tables: Vec<_> = entry.event.tables.into_iter().map(|table| table.name).collect();
                let place = entry.event.place.map(|place| format!(" ({place})")).unwrap_or_default();
                let kind = format!("{:?}", entry.event.kind).to_lowercase();
                [entry.number.to_string(), time(entry.at), kind, tables.join(", "), entry.event.text + &place]
            }))
        }
    }
}
