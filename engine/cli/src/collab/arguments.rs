//! The commands under `hadal collab`, with their help.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::network::WhatIfArguments;
use crate::arguments::{OutputFormat, RowFormat, parameter};

#[derive(Subcommand)]
pub enum CollabCommand {
    /// Write the card that you give whoever drafts: your name, your worker, and the columns of the tables that you offer
    Card {
        /// What the other members are to call you
        member: String,
        /// The site of the one worker that will act for you
        #[arg(long, value_name = "NAME")]
        site: String,
        /// A table to offer
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        table: Vec<String>,
        /// Leave out the tables' rough sizes and declared facts. A network needs neither
        #[arg(long)]
        names_only: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Print terms to edit: new ones from the members' cards, your own too, or with no card a collaboration's own
    Terms {
        name: String,
        #[arg(value_name = "CARD")]
        cards: Vec<PathBuf>,
        /// Make them those of a network, with this vertex program
        #[arg(long, value_name = "NAME", requires = "cards")]
        program: Option<String>,
    },
    /// List the vertex programs that a network can run, with their columns
    Programs {
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Show your own vertex and edges in a network, and what is wrong with them
    Neighbours {
        name: String,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Run a vertex program in the clear, on a whole network in two of your own tables
    WhatIf(WhatIfArguments),
    /// Make a new collaboration from a file of terms. Nothing is signed or sent
    Draft { file: PathBuf },
    /// Draft an amendment: from a file of terms, or the smallest that allows a query or goes on without who withdrew
    #[command(group = clap::ArgGroup::new("change").required(true))]
    Amend {
        name: String,
        #[arg(group = "change")]
        file: Option<PathBuf>,
        #[arg(long, group = "change", value_name = "SQL")]
        allow: Option<String>,
        /// A value for $NAME in that query
        #[arg(long = "param", value_name = "NAME=VALUE", value_parser = parameter, requires = "allow")]
        parameters: Vec<(String, String)>,
        #[arg(long, group = "change")]
        without_withdrawn: bool,
    },
    /// List the collaborations, as of the last sync
    List {
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Show a collaboration's agreements, signatures, tables, budgets and queries
    Show {
        name: String,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Read an agreement in plain words, or an amendment as a difference
    Read {
        #[command(flatten)]
        named: Named,
        /// All of it, with each plan's steps and each column
        #[arg(long)]
        full: bool,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Check an agreement, attest the members' workers, pin your rows, sign, and tell the members
    Sign {
        #[command(flatten)]
        named: Named,
        /// Go ahead without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Decline an agreement, and tell the members
    Decline {
        #[command(flatten)]
        named: Named,
        #[arg(long, default_value = "", hide_default_value = true)]
        reason: String,
    },
    /// Leave the agreement at the other members' workers
    Send { name: String },
    /// Write the agreement, with its signatures so far, as a file for another member
    Export {
        name: String,
        #[command(flatten)]
        output: Output,
    },
    /// Take in an agreement that came as a file. Nothing is signed
    Open { file: PathBuf },
    /// Fetch invitations, signatures and the audit log from your worker, and give it what it lacks
    Sync {
        /// [default: all]
        name: Option<String>,
    },
    /// Run one of the agreement's queries or questions by its name
    Run {
        name: String,
        query: String,
        #[arg(long = "param", value_name = "NAME=VALUE", value_parser = parameter)]
        parameters: Vec<(String, String)>,
        /// Only say what it would disclose and cost
        #[arg(long)]
        explain: bool,
        #[arg(long, default_value = "table")]
        format: RowFormat,
    },
    /// Pin a new version of your rows of a table, if the agreement allows one. A network's table is `network`
    Publish { name: String, table: String },
    /// Sync, and then show and verify the audit log
    Audit {
        name: String,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Leave for good. Every run stops, and the workers delete your rows
    Withdraw {
        name: String,
        /// Go ahead without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Remove a collaboration that you never signed or have withdrawn from, with its audit log
    Forget { name: String },
}

#[derive(Args)]
pub struct Named {
    pub(super) name: String,
    /// Its version or its digest [default: the latest]
    #[arg(long)]
    pub(super) agreement: Option<String>,
}

#[derive(Args)]
pub struct Output {
    /// [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    pub(super) output: Option<String>,
}
