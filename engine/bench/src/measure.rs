//! Timing a query. Hadal's time runs from the SQL to the last row on the analyst's side: planning, the checker, key
//! release, the worker, the wire and decryption.

use std::time::Instant;

use datafusion::arrow::ipc::reader::StreamReader;
use datafusion::prelude::SessionContext;
use hadal_api::{Engine, ExportFormat, Parameters, RunStatus};
use hadal_plan::Padding;

use crate::Result;
use crate::answers::{self, Rows};

/// Plain DataFusion cuts a quotient of decimals short.
pub(crate) const BASELINE_TOLERANCE: f64 = 1e-4;

/// Each side's best seconds, with the bytes and the rows of Hadal's best run.
#[derive(Default)]
pub(crate) struct Comparison {
    pub(crate) plain: f64,
    pub(crate) ours: f64,
    pub(crate) fetched: u64,
    pub(crate) sent: u64,
    pub(crate) rows: Rows,
}

pub(crate) async fn timed(engine: &Engine, sql: &str) -> Result<(f64, Rows, RunStatus)> {
    timed_padded(engine, sql, Padding::default()).await
}

pub(crate) async fn timed_padded(engine: &Engine, sql: &str, padding: Padding) -> Result<(f64, Rows, RunStatus)> {
    let started = Instant::now();
    let run = engine.start_padded_query(sql.to_owned(), Parameters::new(), padding).await?;
    let status = engine.finish_run(&run).await?;
    let seconds = started.elapsed().as_secs_f64();
    let stream = engine.export_run(run.clone(), ExportFormat::Arrow, None).await?;
    engine.close_run(run).await?;
    let batches = StreamReader::try_new(&stream[..], None)?.collect::<std::result::Result<Vec<_>, _>>()?;
    Ok((seconds, answers::rows(&batches)?, status))
}

pub(crate) async fn timed_plain(context: &SessionContext, sql: &str) -> Result<(f64, Rows)> {
    let started = Instant::now();
    let batches = context.sql(sql).await?.collect().await?;
    let seconds = started.elapsed().as_secs_f64();
    Ok((seconds, answers::rows(&batches)?))
}

/// Interleaved, so that a noisy moment falls on both.
pub(crate) async fn compare(context: &SessionContext, engine: &Engine, sql: &str, runs: u32) -> Result<Comparison> {
    let mut best = Comparison { plain: f64::INFINITY, ours: f64::INFINITY, ..Comparison::default() };
    for _ in 0..runs {
        let (plain, expected) = timed_plain(context, sql).await?;
        let (ours, rows, status) = timed(engine, sql).await?;
        answers::check(sql, &rows, &expected, BASELINE_TOLERANCE)?;
        best.plain = best.plain.min(plain);
        if ours < best.ours {
            best = Comparison { plain: best.plain, ours, fetched: status.fetched_bytes, sent: status.sent_bytes, rows };
        }
    }
    Ok(best)
}

impl Comparison {
    pub(crate) const HEADINGS: &str = "plain ms  ciphertext ms   ratio  bytes returned";

    pub(crate) fn ratio(&self) -> f64 {
        self.ours / self.plain
    }

    pub(crate) fn cells(&self) -> String {
        format!("{:8.1}  {:13.1}  {:6.2}  {:14}", self.plain * 1000.0, self.ours * 1000.0, self.ratio(), self.fetched)
    }
}

pub(crate) fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

pub(crate) async fn stored_bytes(engine: &Engine) -> Result<u64> {
    Ok(engine.tables().await?.iter().map(|table| table.bytes).sum())
}

pub(crate) async fn print_stored(engine: &Engine, plain_bytes: u64) -> Result<()> {
    let (ours, plain) = (stored_bytes(engine).await? as f64, plain_bytes as f64);
    let mib = f64::from(1 << 20);
    println!("Stored: {:.1} MiB beside {:.1} MiB plain, ratio {:.2}.", ours / mib, plain / mib, ours / plain);
    Ok(())
}

/// The seconds that the disclosure predicts. `None` unless one padded stage gives the whole answer.
pub(crate) async fn predicted(engine: &Engine, sql: &str, padding: Padding) -> Result<Option<f64>> {
    let explanation = engine.explain_padded(sql.to_owned(), Parameters::new(), padding).await?;
    let disclosure = explanation.disclosure.ok_or_else(|| format!("{:?}: {sql}", explanation.failure))?;
    let is_whole = disclosure.sites.len() == 1 && disclosure.fetch_bytes.is_none();
    Ok(disclosure.sites.first().and_then(|site| site.sizes.as_ref()).filter(|_| is_whole).map(|sizes| sizes.seconds))
}
