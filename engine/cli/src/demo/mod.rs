//! The main job from end to end, in a workspace that is thrown away.

mod banks;
mod hospitals;

use clap::Subcommand;
use hadal_api::{Engine, ExportFormat, Failure, Parameters, QUICK_BUILD, bundled_setup};

use crate::explain::{disclosure, print_disclosure};
use crate::output::print;
use crate::{import, query, tables};

#[derive(Subcommand)]
pub enum Scene {
    /// Three hospitals, each with its own workspace and worker, answer questions about the patients that they share
    Hospitals {
        /// Use secret shares, in place of simulated enclaves
        #[arg(long)]
        shares: bool,
    },
    /// A regulator learns how far a shock spreads among banks, each with its own workspace and worker, that show nobody their debts
    Banks {
        /// A fifth of them are the core
        #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u8).range(5..=100))]
        banks: u8,
    },
}

pub async fn run(scene: Option<Scene>) -> Result<(), Failure> {
    let folder = tempfile::tempdir().map_err(Failure::other)?;
    if QUICK_BUILD {
        print("This is a quick build. `npm run build` makes the optimized one.\n")?;
    }
    match scene {
        Some(Scene::Hospitals { shares }) => hospitals::play(folder.path(), shares).await,
        Some(Scene::Banks { banks }) => banks::play(folder.path(), banks.into()).await,
        None => clinic(folder.path()).await,
    }
}

async fn clinic(folder: &std::path::Path) -> Result<(), Failure> {
    let engine = Engine::new(folder.join("workspace"), bundled_setup());
    engine.create_workspace(hadal_api::throwaway_passphrase()).await?;

    print("== 1. Import a generated clinic. Its policy marks names, birth dates, diagnoses and costs high.\n")?;
    let sample = engine.import_sample().await?;
    import::tell(&engine, &sample.job, false).await?;

    print("\n== 2. What the site stores of the patients\n")?;
    tables::server_view(&engine, "patients".to_owned()).await?;

    for example in sample.examples.iter().take(1) {
        print(format!(
            "\n== 3. A question: {}\n\n{}\n\n== 4. What it would disclose\n",
            example.title.to_lowercase(),
            example.sql
        ))?;
        print_disclosure(&disclosure(&engine, &example.sql, &Parameters::new()).await?)?;
        print("\n== 5. The answer\n")?;
        query::answer(&engine, example.sql.clone(), Parameters::new(), Default::default(), ExportFormat::Table).await?;
    }
    print(
        "\nThe demo's workspace is now deleted. To open the app, start hadal-desktop, or run `npm start` in the source folder.",
    )
}
