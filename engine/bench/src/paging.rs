//! How soon the grid could show the first page of a million rows, beside the time for all of them.

use std::path::Path;
use std::time::Instant;

use hadal_api::{Parameters, RunState};
use hadal_plan::Sensitivity;

use crate::workspaces::loaded;
use crate::{Result, Settings, data};

const PAGE_ROWS: u64 = 500;

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let engine =
        loaded(&folder.join("paging"), &[data::csv_file(folder, "lineitem", settings.scale)?], Sensitivity::Low)
            .await?;
    let (mut first, mut whole, mut rows) = (f64::INFINITY, f64::INFINITY, 0);
    for _ in 0..settings.runs {
        let started = Instant::now();
        let run = engine.start_query("SELECT * FROM lineitem LIMIT 1000000".to_owned(), Parameters::new()).await?;
        loop {
            let status = engine.run_status(run.clone(), PAGE_ROWS).await?;
            if status.rows > PAGE_ROWS || status.state != RunState::Running {
                break;
            }
        }
        engine.page(run.clone(), 0, PAGE_ROWS).await?;
        first = first.min(started.elapsed().as_secs_f64());
        rows = engine.finish_run(&run).await?.rows;
        whole = whole.min(started.elapsed().as_secs_f64());
        engine.close_run(run).await?;
    }
    println!(
        "\nA result of {rows} rows: first page after {:.0} ms, all after {:.0} ms, ratio {:.2}.",
        first * 1000.0,
        whole * 1000.0,
        first / whole
    );
    Ok(())
}
