use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use hadal_api::ExportFormat;
use hadal_plan::Protection;

use crate::advise::AdviseArguments;
use crate::audit::AuditArguments;
use crate::budget::{BudgetCommand, PaddingArguments};
use crate::collab::CollabCommand;
use crate::demo::Scene;
use crate::design::MeterArguments;
use crate::edit::Confirmation;
use crate::import::ImportArguments;
use crate::log::LogArguments;
use crate::reports::ReportCommand;
use crate::saved::SavedCommand;
use crate::share::ShareCommand;
use crate::sites::SiteCommand;
use crate::table::{ExportArguments, TableCommand};

const VERSION: &str = match hadal_api::QUICK_BUILD {
    true => concat!(env!("CARGO_PKG_VERSION"), " (quick build, not optimized)"),
    false => env!("CARGO_PKG_VERSION"),
};

/// A workbench for data that is too sensitive for the servers that process it.
///
/// The workspace is the folder $HADAL_WORKSPACE, or one in your data folder. Its passphrase is $HADAL_PASSPHRASE, or is
/// asked for.
#[derive(Parser)]
#[command(name = "hadal", version = VERSION)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Make a workspace, and print its recovery key
    Init,
    /// Print the workspace's public identity, for a worker's allow-list
    Identity,
    /// Set a new passphrase with the recovery key ($HADAL_RECOVERY_KEY, or asked for)
    Recover,
    /// Change the passphrase, to $HADAL_NEW_PASSPHRASE or to one that is asked for
    Passphrase,
    /// Show or change when the app locks, and whether the system's keychain keeps the passphrase
    Settings {
        /// Lock the app after this many idle minutes. 0 is never
        #[arg(long, value_name = "N")]
        idle_minutes: Option<u32>,
        /// on or off. While it is on, any program of this account can unlock the workspace
        #[arg(long, value_name = "on|off", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
        keychain: Option<bool>,
    },
    /// Add, list, verify and remove sites
    #[command(subcommand)]
    Site(SiteCommand),
    /// Encrypt files into tables
    Import(ImportArguments),
    /// Run a query, or a DELETE or an UPDATE
    Query(QueryArguments),
    /// Say what a query would run where, and what each site would learn
    Explain(ExplainArguments),
    /// Check under valgrind that an oblivious query runs the same way on very different tables
    Audit(AuditArguments),
    /// Print SQL as the builder's steps, or steps as SQL
    Steps(Sql),
    /// Save, list, rename and restore queries
    #[command(subcommand)]
    Saved(SavedCommand),
    /// List, run, export, import and verify reports
    #[command(subcommand)]
    Report(ReportCommand),
    /// Count each column's missing and distinct values, and show its range and distribution
    Profile {
        table: String,
        /// [default: all]
        columns: Vec<String>,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// List the tables, or one table's columns and how they are stored
    Tables(TablesArguments),
    /// Compare the protections for a table and its saved queries, recommend one, and move the table to it
    Advise(AdviseArguments),
    /// Try the textbook attacks, on this computer, on the columns that show their site equality or order
    Meter(MeterArguments),
    /// Show the bytes that a site stores beside the rows that they hold
    ServerView { table: String },
    /// Print tables' policies as a policy file
    Policy { tables: Vec<String> },
    /// Delete a table
    Drop { table: String },
    /// Rename, move, tidy or rotate the keys of a table, or change its policy
    #[command(subcommand)]
    Table(TableCommand),
    /// Show, set, reset and spend the privacy budget of a table whose sizes are padded
    #[command(subcommand)]
    Budget(BudgetCommand),
    /// Write out a whole table, or its keys
    Export(ExportArguments),
    /// Share tables with colleagues, and accept theirs
    #[command(subcommand)]
    Share(ShareCommand),
    /// Answer questions together with other owners, without showing each other your rows
    #[command(subcommand)]
    Collab(CollabCommand),
    /// Write the workspace and the local site's data to one encrypted file
    Backup {
        file: String,
        /// Also this site's data
        #[arg(long, value_name = "NAME")]
        site: Vec<String>,
    },
    /// Make the workspace from a backup. Where there is one already, put back its missing and damaged segments
    Restore {
        file: String,
        /// Open the backup with the recovery key ($HADAL_RECOVERY_KEY, or asked for), and set a new passphrase
        #[arg(long)]
        recover: bool,
    },
    /// Read every segment, and name the damaged ones
    Verify {
        /// [default: all]
        table: Option<String>,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Show, export or verify the log of imports, queries, exports, shares and key releases
    Log(LogArguments),
    /// List the queries that have been run
    History {
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Serve the app to a browser on this computer
    Serve(ServeArguments),
    /// Import, explain and query generated data, in a throwaway workspace
    Demo {
        #[command(subcommand)]
        scene: Option<Scene>,
    },
    /// Measure Hadal beside plain DataFusion
    Bench(hadal_bench::Settings),
    /// Print the commands' TypeScript types
    #[command(hide = true)]
    Types,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("query").required(true))]
pub struct Sql {
    #[arg(group = "query", allow_hyphen_values = true)]
    pub sql: Option<String>,
    /// Read the query from a file, or with - from standard input
    #[arg(long, group = "query")]
    pub file: Option<PathBuf>,
    /// Read the builder's steps from a file, as `hadal steps` prints them
    #[arg(long, group = "query", value_name = "FILE.json")]
    pub steps: Option<PathBuf>,
    /// Use a saved query, with its own parameter values unless others are given
    #[arg(long, group = "query", value_name = "NAME")]
    pub saved: Option<String>,
    /// A value for $NAME or :NAME in the query
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = parameter)]
    pub parameters: Vec<(String, String)>,
}

#[derive(Args)]
pub struct QueryArguments {
    #[command(flatten)]
    pub sql: Sql,
    #[arg(long, default_value = "table")]
    pub format: RowFormat,
    #[command(flatten)]
    pub confirmation: Confirmation,
    #[command(flatten)]
    pub padding: PaddingArguments,
}

#[derive(Args)]
pub struct ExplainArguments {
    #[command(flatten)]
    pub sql: Sql,
    #[arg(long, default_value = "text")]
    pub format: OutputFormat,
    /// Add the schemes that would keep the query from fetching so much. Their tables are encrypted again
    #[arg(long)]
    pub apply_advice: bool,
    #[command(flatten)]
    pub padding: PaddingArguments,
}

#[derive(Args)]
pub struct TablesArguments {
    pub table: Option<String>,
    #[arg(long, default_value = "text")]
    pub format: OutputFormat,
}

#[derive(Args)]
pub struct ServeArguments {
    /// [default: any free port]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    pub port: u16,
    /// The built app [default: ui beside this program]
    #[arg(long, value_name = "DIR", env = "HADAL_UI")]
    pub ui: Option<PathBuf>,
    /// Serve the desktop window, over standard input and output
    #[arg(long, hide = true)]
    pub stdio: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RowFormat {
    Table,
    Csv,
    /// CSV with formulas defused
    SpreadsheetCsv,
    Json,
    Arrow,
    Parquet,
    Xlsx,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Text,
    Json,
}

impl From<RowFormat> for ExportFormat {
    fn from(format: RowFormat) -> Self {
        match format {
            RowFormat::Table => Self::Table,
            RowFormat::Csv => Self::Csv,
            RowFormat::SpreadsheetCsv => Self::SpreadsheetCsv,
            RowFormat::Json => Self::Json,
            RowFormat::Arrow => Self::Arrow,
            RowFormat::Parquet => Self::Parquet,
            RowFormat::Xlsx => Self::Xlsx,
        }
    }
}

impl RowFormat {
    /// Ends the program if standard output is no place for it.
    pub fn for_output(self) -> ExportFormat {
        if matches!(self, Self::Arrow | Self::Parquet | Self::Xlsx) && io::stdout().is_terminal() {
            misuse("this format is not for a terminal. Send it to a file with > FILE");
        }
        self.into()
    }
}

/// A value that is spelled as in the app's commands.
pub fn named<T: serde::de::DeserializeOwned>(text: &str, advice: &'static str) -> Result<T, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| advice)
}

pub fn protection(text: &str) -> Result<Protection, &'static str> {
    named(text, "use enclave, oblivious, ciphertext or shares")
}

pub fn parameter(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim_start_matches(['$', ':']).to_owned(), value.to_owned()))
}

/// Ends as any other wrong usage does.
pub fn misuse(message: &str) -> ! {
    <Arguments as clap::CommandFactory>::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit()
}
