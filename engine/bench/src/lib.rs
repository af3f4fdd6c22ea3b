//! `hadal bench`: every figure is a ratio to a baseline in the same run, and every answer is checked.

mod advise;
mod analysts;
mod answers;
mod appends;
mod ashe;
mod baseline;
mod builder;
mod data;
mod distance;
mod duckdb;
mod federation;
mod growth;
mod import;
mod measure;
mod member;
mod memory;
mod mixed_join;
mod network;
mod paging;
mod pool;
mod process;
mod queries;
mod shares;
mod sort;
mod sums;
mod taxi;
mod tpcds;
mod tpch;
mod tpch_ciphertext;
mod tpch_oblivious;
mod tpch_policy;
mod workspaces;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use hadal_api::QUICK_BUILD;
use hadal_plan::{Protection, Rule};

pub use self::data::csv_files as tpch_files;
pub use self::duckdb::DuckDb;
pub use self::member::Member;
pub use self::queries::all as tpch_queries;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const LEAST_SCALE: f64 = 0.01;

#[derive(Args)]
pub struct Settings {
    /// [default: all]
    suites: Vec<Suite>,
    /// TPC-H's scale factor, which sizes the other tables too. Scale 1 needs about 10 GB of disk
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// How often each is timed. The best counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Where to make the temporary folder for the data [default: the system's]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Under shares: milliseconds to add to a round trip between the parties
    #[arg(long, value_name = "MS", default_value_t = 0)]
    round_trip: u64,
    /// Under shares: rules that the optimizer must not use, such as keyed-join
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    without: Vec<Rule>,
    /// For tpcds: only these protections
    #[arg(long, value_delimiter = ',', value_parser = |name: &str| serde_json::from_value::<Protection>(name.into()))]
    protection: Vec<Protection>,
}

impl Settings {
    fn tenth_scale(&self) -> f64 {
        (self.scale / 10.0).max(LEAST_SCALE)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Suite {
    /// The 22 queries, with every column low and with every column high
    Tpch,
    /// lineitem from CSV
    Import,
    /// Appends to a small and a large table, and a query after 1,000 of them
    Appends,
    /// The first page of a large result
    Paging,
    /// An edit in the builder, on a table of 200 columns
    Builder,
    /// Encrypting with ASHE and with Paillier, beside bare AES
    Ashe,
    /// Sums over ciphertext: of 100 million values, and by groups
    Sums,
    /// The 22 queries over ciphertext
    TpchCiphertext,
    /// The oblivious sort, beside the standard library's
    Sort,
    /// The 22 queries, oblivious and fully padded
    TpchOblivious,
    /// Hermetic's taxi queries, with private and with full padding
    Taxi,
    /// An oblivious join with a public side, and with none
    MixedJoin,
    /// The 22 queries in shares, at a tenth of the scale
    TpchShares,
    /// Secrecy's eight queries, beside its quadratic plans and on a million rows
    Secrecy,
    /// 32 workspaces querying one worker at once, beside two at a time
    Analysts,
    /// Two workers beside one, each on its own core, and what each of 1, 2, 4 and 8 handles
    Pool,
    /// OCQ's queries over five distant members, beside the same in plaintext and beside one oblivious site
    Federation,
    /// DStress's transfers, its run of 100 banks, and the projection to 1,750. Scales below 1 have fewer banks
    Network,
    /// What `hadal advise` predicts for the 22 queries, beside what they take after each move
    Advise,
    /// TPC-DS at a hundredth of the scale but at least 0.01, under every protection. Only when it is named: it needs DuckDB, with its tpcds extension
    Tpcds,
    /// The 22 queries at ten times the scale, with 4 GiB. Only when it is named: scale 1 needs 25 GB of disk
    Growth,
}

pub async fn run(settings: Settings) -> Result<()> {
    if !(settings.scale >= LEAST_SCALE && settings.scale.is_finite()) {
        return Err(format!("the scale must be {LEAST_SCALE} or more").into());
    }
    if QUICK_BUILD {
        eprintln!(
            "warning: This is a quick build, so these figures say nothing of Hadal's speed. `npm run build` makes the optimized one."
        );
    }
    let parent = settings.dir.clone().unwrap_or_else(std::env::temp_dir);
    std::fs::create_dir_all(&parent).map_err(|error| format!("{} cannot be made: {error}", parent.display()))?;
    let folder = tempfile::Builder::new().prefix("hadal-bench-").tempdir_in(parent)?;
    let wanted = |suite| settings.suites.is_empty() || settings.suites.contains(&suite);
    println!(
        "Scale {}, best of {}, {} core(s), simulated enclave on loopback.",
        settings.scale,
        settings.runs,
        std::thread::available_parallelism()?
    );
    if wanted(Suite::Tpch) {
        tpch::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Import) {
        import::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Appends) {
        appends::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Paging) {
        paging::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Builder) {
        builder::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Ashe) {
        ashe::run(&settings)?;
    }
    if wanted(Suite::Sums) {
        sums::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::TpchCiphertext) {
        tpch_ciphertext::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Sort) {
        sort::run(&settings)?;
    }
    if wanted(Suite::TpchOblivious) {
        tpch_oblivious::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Taxi) {
        taxi::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::MixedJoin) {
        mixed_join::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::TpchShares) {
        shares::tpch::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Secrecy) {
        shares::secrecy::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Analysts) {
        analysts::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Pool) {
        pool::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Federation) {
        federation::run(&settings, folder.path()).await?;
    }
    if wanted(Suite::Network) {
        network::run(&settings)?;
    }
    if wanted(Suite::Advise) {
        advise::run(&settings, folder.path()).await?;
    }
    if settings.suites.contains(&Suite::Tpcds) {
        tpcds::run(&settings, folder.path()).await?;
    }
    if settings.suites.contains(&Suite::Growth) {
        growth::run(&settings, folder.path()).await?;
    }
    Ok(())
}
