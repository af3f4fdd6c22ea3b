use std::path::PathBuf;

use clap::Subcommand;
use hadal_api::{Engine, Failure};

use crate::jobs::change;
use crate::output::{print_bytes, print_columns, read_text, summarize};

#[derive(Subcommand)]
pub enum ShareCommand {
    /// Let a colleague query a table, and write the file that only they can open
    Add {
        table: String,
        /// What `hadal identity` prints in their workspace
        identity: String,
        /// What to call them here
        #[arg(long, default_value = "", hide_default_value = true)]
        name: String,
        /// [default: standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<String>,
    },
    /// List who can read which table, and the tables that others have shared
    List,
    /// End a colleague's access, and encrypt the table again under new keys
    Revoke {
        table: String,
        #[arg(value_name = "IDENTITY_OR_NAME")]
        colleague: String,
    },
    /// Add a table that somebody has shared with this workspace
    Accept {
        file: PathBuf,
        /// [default: its owner's name for it]
        #[arg(long, value_name = "NAME")]
        table: Option<String>,
        /// Send keys to its site even if that is a simulated enclave, whose administrator can then read everything
        #[arg(long)]
        allow_simulated: bool,
    },
}

pub async fn run(engine: &Engine, command: ShareCommand) -> Result<(), Failure> {
    match command {
        ShareCommand::Add { table, identity, name, output } => {
            print_bytes(&engine.share_table(table.clone(), identity, name, output).await?)?;
            eprintln!("Shared {table}, read-only, with every column. Send them the file, for `hadal share accept`.");
            eprintln!("The site's administrator must have their identity on the worker's allow-list.");
            Ok(())
        }
        ShareCommand::List => {
            let mut rows = vec![["table", "", "identity", "name"].map(String::from)];
            for table in engine.tables().await? {
                rows.extend(table.owner.map(|owner| [table.name.clone(), "from".into(), owner, String::new()]));
                rows.extend(
                    table
                        .shared_with
                        .into_iter()
                        .map(|with| [table.name.clone(), "with".into(), with.identity, with.name]),
                );
            }
            print_columns(rows)
        }
        ShareCommand::Revoke { table, colleague } => change(engine, engine.start_revoke(table, colleague).await?).await,
        ShareCommand::Accept { file, table, allow_simulated } => {
            engine.accept_share(read_text(&file)?, table, allow_simulated).await.map(summarize)
        }
    }
}
