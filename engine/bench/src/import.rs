//! `hadal import` as a user runs it, beside DataFusion's own CSV to Parquet.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use datafusion::prelude::{CsvReadOptions, SessionConfig, SessionContext};
use hadal_api::{Engine, bundled_setup, throwaway_passphrase};
use tokio::process::Command;

use crate::memory::{in_mib, peak_kib};
use crate::workspaces::ALL_LOW;
use crate::{Result, Settings, answers, data};

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let csv = data::csv_file(folder, "lineitem", settings.scale)?;
    let (workspace, policy, parquet) = (folder.join("import"), folder.join("policy.toml"), folder.join("copy"));
    fs::write(&policy, ALL_LOW)?;
    let (mut plain, mut ours, mut peak) = (f64::INFINITY, f64::INFINITY, None);
    for _ in 0..settings.runs {
        let started = Instant::now();
        // Snappy, as Hadal writes. DataFusion's default, zstd, is slower.
        let context = SessionContext::new_with_config(
            SessionConfig::new().set_str("datafusion.execution.parquet.compression", "snappy"),
        );
        let rows = context.read_csv(csv.to_string_lossy().as_ref(), CsvReadOptions::new()).await?;
        let copied = rows.write_parquet(&format!("{}/", parquet.display()), Default::default(), None).await?;
        plain = plain.min(started.elapsed().as_secs_f64());
        fs::remove_dir_all(&parquet)?;

        let (engine, passphrase) = (Engine::new(workspace.clone(), bundled_setup()), throwaway_passphrase());
        engine.create_workspace(passphrase.clone()).await?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("import").arg(&csv).arg("--policy").arg(&policy).stderr(Stdio::piped());
        let started = Instant::now();
        let child = command.env("HADAL_WORKSPACE", &workspace).env("HADAL_PASSPHRASE", passphrase).spawn()?;
        let process = child.id().unwrap_or_default().to_string();
        let mut ended = Box::pin(child.wait_with_output());
        let output = loop {
            peak = peak.max(peak_kib(&process));
            if let Ok(output) = tokio::time::timeout(Duration::from_millis(50), &mut ended).await {
                break output?;
            }
        };
        ours = ours.min(started.elapsed().as_secs_f64());
        let imported = engine.tables().await?.first().map(|table| table.rows.to_string());
        if !output.status.success() || imported.as_ref() != answers::rows(&copied)?.first().and_then(|row| row.first())
        {
            return Err(format!(
                "the import did not give DataFusion's number of rows: {}",
                String::from_utf8_lossy(&output.stderr)
            )
            .into());
        }
        drop(engine);
        fs::remove_dir_all(&workspace)?;
    }
    let memory = in_mib(peak);
    println!("\nImport of lineitem, {} MiB of CSV", fs::metadata(&csv)?.len() >> 20);
    println!(
        "DataFusion {plain:.2} s, Hadal {ours:.2} s, ratio {:.2}. Peak memory of hadal and its worker: {memory}.",
        ours / plain
    );
    Ok(())
}
