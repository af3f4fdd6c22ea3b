//! Padding for one query, and the privacy budgets that pay for it.

use clap::{Args, Subcommand};
use hadal_api::{Engine, Failure, TableInfo};
use hadal_plan::{Padding, PrivacyCost, Sizes};
use indicatif::HumanCount;

use crate::arguments::OutputFormat;
use crate::exposure::warn_if_simulated;
use crate::output::{print, print_columns, print_json};
use crate::tables::one;

#[derive(Args)]
#[command(next_help_heading = "Padding, under oblivious and shares")]
pub struct PaddingArguments {
    /// Spend at most this ε of each table's privacy budget on smaller, noisy sizes
    #[arg(long, value_name = "E")]
    epsilon: Option<f64>,
    /// And at most this δ [default: 1e-9]
    #[arg(long, value_name = "D", requires = "epsilon")]
    delta: Option<f64>,
    /// No many-to-many join gives more rows than this. If one does, the query fails
    #[arg(long, value_name = "N")]
    join_rows: Option<u64>,
    /// Under oblivious, sort inside a cache that the host is trusted to isolate
    #[arg(long)]
    isolated_cache: bool,
}

#[derive(Subcommand)]
pub enum BudgetCommand {
    /// Show a table's privacy budget, and how much of it is spent
    Show {
        table: String,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Set the most that may ever be spent. What has been spent stays spent
    Set {
        table: String,
        #[arg(long, value_name = "E")]
        epsilon: f64,
        #[arg(long, value_name = "D", default_value = "1e-6")]
        delta: f64,
    },
    /// Count none of it as spent, as after a restore. What the site has learned, it keeps
    Reset { table: String },
    /// Spend some of it on noisy statistics, by which private padding is planned
    Measure {
        table: String,
        #[arg(long, value_name = "E")]
        epsilon: f64,
    },
}

impl From<PaddingArguments> for Padding {
    fn from(PaddingArguments { epsilon, delta, join_rows, isolated_cache }: PaddingArguments) -> Self {
        Self { epsilon, delta, join_rows, isolated_cache, ..Self::default() }
    }
}

pub fn in_words(table: &TableInfo) -> String {
    let name = &table.name;
    let Some(budget) = table.budget else {
        return format!("Table {name} has no privacy budget here, so it allows no private padding.");
    };
    let (total, spent) =
        (PrivacyCost::of(budget.epsilon, budget.delta), PrivacyCost::of(budget.spent_epsilon, budget.spent_delta));
    let state = match budget.is_restored {
        true => {
            "It came from a backup, so all of it counts as spent until it is reset (`hadal budget reset`).".to_owned()
        }
        false => format!("Of that, {spent} are spent."),
    };
    let measured = if table.is_measured { " Its rows have been measured." } else { "" };
    format!("Table {name} has a privacy budget of {total}. {state}{measured}")
}

pub fn print_sizes(sizes: &Sizes) -> Result<(), Failure> {
    print("\nEvery size that the host sees")?;
    print_columns(sizes.sizes.iter().map(|size| {
        let rows = format!("{} row(s)", HumanCount(size.rows));
        [String::new(), size.of.clone(), if size.is_private { format!("about {rows}, with noise") } else { rows }]
    }))?;
    print("\nWhat it costs")?;
    let basis = sizes.traffic.map_or("on an optimized worker with two cores".to_owned(), |traffic| {
        format!(
            "for {} in {} rounds between the workers",
            indicatif::HumanBytes(traffic.bytes),
            HumanCount(traffic.rounds)
        )
    });
    let time = format!("About {:.1$} seconds, {basis}.", sizes.seconds.max(0.1), usize::from(sizes.seconds < 10.0));
    let spends = sizes
        .spends
        .iter()
        .map(|spend| format!("It spends {} of the privacy budget of {}.", spend.cost(), spend.table));
    print_columns([time].into_iter().chain(spends).chain(sizes.notes.iter().cloned()).map(|line| [String::new(), line]))
}

pub async fn run(engine: &Engine, command: BudgetCommand) -> Result<(), Failure> {
    let table = match command {
        BudgetCommand::Show { table, format } => {
            let table = one(engine, &table).await?;
            return if format == OutputFormat::Json { print_json(&table.budget) } else { print(in_words(&table)) };
        }
        BudgetCommand::Set { table, epsilon, delta } => {
            engine.set_budget(table.clone(), epsilon, delta).await.and(Ok(table))
        }
        BudgetCommand::Reset { table } => engine.reset_budget(table.clone()).await.and(Ok(table)),
        BudgetCommand::Measure { table, epsilon } => {
            warn_if_simulated(engine, &one(engine, &table).await?).await?;
            engine.measure_table(table.clone(), epsilon).await.and(Ok(table))
        }
    };
    eprintln!("{}", in_words(&one(engine, &table?).await?));
    Ok(())
}
