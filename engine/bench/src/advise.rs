//! What `hadal advise` predicts for TPC-H, beside what is measured once the tables have been moved.

use std::path::Path;

use hadal_api::Engine;
use hadal_plan::{Planning, Protection};

use crate::measure::{BASELINE_TOLERANCE, geometric_mean, stored_bytes, timed};
use crate::workspaces::{imported, planning_for};
use crate::{Result, Settings, answers, data, queries, tpch_policy};

const SITE: &str = "local";

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let single = [Protection::Enclave, Protection::Ciphertext, Protection::Oblivious];
    at_scale(settings, folder, settings.scale, &single).await?;
    at_scale(settings, &folder.join("tenth"), settings.tenth_scale(), &[Protection::Shares]).await
}

/// Every prediction is made while the tables are under `enclave`, before any query has run.
async fn at_scale(settings: &Settings, folder: &Path, scale: f64, protections: &[Protection]) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let (files, queries) = (data::csv_files(folder, scale)?, queries::all(scale));
    let engine = imported(&folder.join("advised"), &files, &tpch_policy::bounded(scale), None, None).await?;
    let planning = planning_for(queries.iter().map(|(_, sql)| sql.as_str()));
    let mut comparisons = Vec::new();
    // Between them, these are read by every query.
    for table in ["lineitem", "partsupp", "orders"] {
        comparisons.push(engine.compare_protections(table.to_owned(), planning.clone()).await?);
    }
    let mut expected = Vec::new();
    for (_, sql) in &queries {
        expected.push(timed(&engine, sql).await?.1);
    }

    for (at, choice) in
        comparisons[0].choices.iter().enumerate().filter(|(_, own)| protections.contains(&own.protection))
    {
        if !choice.is_present {
            move_to(&engine, &comparisons[0].tables, choice.protection, &planning).await?;
        }
        println!("\nAdvice for {}, at scale {scale}", choice.protection);
        println!("query  predicted ms  measured ms  ratio  predicted bytes  measured bytes  ratio");
        let mut lines = Vec::new();
        for ((number, sql), expected) in queries.iter().zip(&expected) {
            let forecast = comparisons.iter().find_map(|own| {
                own.choices[at].forecasts[own.queries.iter().position(|name| *name == format!("Query {number}"))?]
                    .as_ref()
            });
            let forecast = forecast.ok_or_else(|| format!("query {number} has no forecast: {:?}", choice.obstacles))?;
            let (mut best, mut bytes) = (f64::INFINITY, 0);
            for _ in 0..settings.runs {
                let (seconds, rows, status) = timed(&engine, sql).await?;
                if !answers::agree(&rows, expected, BASELINE_TOLERANCE) {
                    return Err(format!("the answer to query {number} has changed").into());
                }
                (best, bytes) = (best.min(seconds), status.fetched_bytes + status.traffic.map_or(0, |own| own.bytes));
            }
            lines.push([
                forecast.seconds,
                best,
                (forecast.fetched_bytes + forecast.exchanged_bytes) as f64,
                bytes as f64,
            ]);
            print_line(&number.to_string(), lines[lines.len() - 1]);
        }
        print_line("total", std::array::from_fn(|at| lines.iter().map(|line| line[at]).sum()));
        for (what, at) in [("Time", 0), ("Traffic", 2)] {
            let errors =
                Vec::from_iter(lines.iter().map(|line| (line[at] / line[at + 1]).max(line[at + 1] / line[at])));
            let (within, worst) =
                (errors.iter().filter(|error| **error <= 2.0).count(), errors.iter().copied().fold(1.0, f64::max));
            println!(
                "{what}: {within} within a factor of 2, the mean error {:.2}, the worst {worst:.1}.",
                geometric_mean(&errors)
            );
        }
        let stored = choice.stored_bytes.unwrap_or(0) as f64 / stored_bytes(&engine).await? as f64;
        println!("Storage: {stored:.2} of what is stored.");
    }
    Ok(())
}

async fn move_to(engine: &Engine, tables: &[String], protection: Protection, planning: &Planning) -> Result<()> {
    eprintln!("Moving to {protection}");
    let job = engine.start_move(tables.to_vec(), SITE.to_owned(), protection, planning.clone()).await?;
    Ok(engine.finish_job(&job, drop).await.map(drop)?)
}

fn print_line(name: &str, [predicted, measured, predicted_bytes, bytes]: [f64; 4]) {
    println!(
        "{name:>5}  {:12.0}  {:11.0}  {:5.2}  {predicted_bytes:15.0}  {bytes:14.0}  {:5.2}",
        predicted * 1e3,
        measured * 1e3,
        predicted / measured,
        predicted_bytes / bytes
    );
}
