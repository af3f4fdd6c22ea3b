//! What an append costs as the table grows, and what many small ones cost a query.

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use hadal_api::{Engine, ExportFormat, ImportMode, Parameters, PolicyText, Source, TableImport};
use hadal_plan::Sensitivity;

use crate::workspaces::loaded;
use crate::{Result, Settings};

const APPENDS: f64 = 1000.0;
const BATCH_ROWS: u64 = 10_000;
const QUERY: &str = "SELECT ward, COUNT(*), SUM(cost) FROM TABLE WHERE day >= '2024-03-01' GROUP BY ward ORDER BY ward";

/// Returns the seconds that it took, without the making of the file.
async fn import(engine: &Engine, folder: &Path, table: &str, ids: Range<u64>, key: Option<Sensitivity>) -> Result<f64> {
    let (path, mode) =
        (folder.join("visits.csv"), if ids.start == 0 { ImportMode::Create } else { ImportMode::Append });
    let row = |id: u64| {
        format!(
            "{id},ward {},{}.{:02},2024-{:02}-{:02}\n",
            id % 23,
            id * 7919 % 5000,
            id % 100,
            id % 12 + 1,
            id % 28 + 1
        )
    };
    std::fs::write(&path, ["id,ward,cost,day\n".to_owned()].into_iter().chain(ids.map(row)).collect::<String>())?;
    let key = key
        .map(|level| format!("tables.{table} = {{ primary_key = [\"id\"], columns.id.sensitivity = \"{level}\" }}"))
        .unwrap_or_default();
    let request = TableImport {
        files: Source::Path { path: path.display().to_string() }.into(),
        table: table.to_owned(),
        mode,
        key: None,
        policy: None,
        planning: None,
        policy_file: Some(PolicyText { name: "policy".into(), text: format!("default_sensitivity = \"low\"\n{key}") }),
    };
    let started = Instant::now();
    engine.finish_job(&engine.start_import(vec![request], None, None).await?, drop).await?;
    Ok(started.elapsed().as_secs_f64())
}

async fn query(engine: &Engine, table: &str) -> Result<(f64, Vec<u8>)> {
    let started = Instant::now();
    let run = engine.start_query(QUERY.replace("TABLE", table), Parameters::new()).await?;
    engine.finish_run(&run).await?;
    Ok((started.elapsed().as_secs_f64(), engine.export_run(run, ExportFormat::Csv, None).await?))
}

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let engine = loaded(&folder.join("appends"), &[], Sensitivity::Low).await?;
    let large = (settings.scale * 5e6) as u64;
    println!(
        "\nAppending {BATCH_ROWS} rows to a table of {BATCH_ROWS}, and to one of {large} (the mean of {})",
        4 * settings.runs
    );
    for key in [None, Some(Sensitivity::Low), Some(Sensitivity::High)] {
        let name = key.map_or("no".to_owned(), |level| level.to_string());
        let mut means = Vec::new();
        for rows in [BATCH_ROWS, large] {
            let (table, mut seconds) = (format!("{name}_{}", means.len()), 0.0);
            import(&engine, folder, &table, 0..rows, key).await?;
            // The mean, so that the appends which merge segments count too.
            for first in (rows..).step_by(BATCH_ROWS as usize).take(4 * settings.runs as usize) {
                seconds += import(&engine, folder, &table, first..first + BATCH_ROWS, key).await?;
            }
            means.push(seconds * 1000.0 / f64::from(4 * settings.runs));
        }
        println!("With {name} key: {:.0} ms and {:.0} ms, ratio {:.2}.", means[0], means[1], means[1] / means[0]);
    }

    let appends = (APPENDS * settings.scale.min(1.0)) as u64;
    for each in [10, 1000] {
        let (once, many) = (format!("once_{each}"), format!("many_{each}"));
        import(&engine, folder, &once, 0..appends * each, None).await?;
        for at in 0..appends {
            import(&engine, folder, &many, at * each..(at + 1) * each, None).await?;
        }
        let mut best = [f64::INFINITY; 2];
        for _ in 0..settings.runs {
            let (whole, appended) = (query(&engine, &once).await?, query(&engine, &many).await?);
            if whole.1 != appended.1 {
                return Err("the appended table gives another answer".into());
            }
            best = [best[0].min(whole.0), best[1].min(appended.0)];
        }
        let segments = engine.tables().await?.iter().find(|table| table.name == many).map_or(0, |table| table.segments);
        println!(
            "A query on {appends} appends of {each} rows ({segments} segments): {:.1} ms, imported once {:.1} ms, ratio {:.2}.",
            best[1] * 1000.0,
            best[0] * 1000.0,
            best[1] / best[0]
        );
    }
    Ok(())
}
