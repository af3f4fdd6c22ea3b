use hadal_api::{Engine, Failure, ImportMode, Outcome, PolicyText, Source, TableImport, table_name_for};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::arguments::{ImportArguments, misuse};
use crate::output::read_text;

pub async fn run(engine: &Engine, arguments: ImportArguments) -> Result<(), Failure> {
    let ImportArguments { files, table, site, protection, policy, workload, append, replace } = arguments;
    if table.is_some() && files.len() > 1 {
        misuse("--table names the table of one file. Import the first, then the others with --append");
    }
    workload.as_deref().map(read_text).transpose()?;
    let policy_file = policy
        .map(|path| Ok::<_, Failure>(PolicyText { text: read_text(&path)?, name: path.display().to_string() }))
        .transpose()?;
    let mode = match (append, replace) {
        (true, _) => ImportMode::Append,
        (_, true) => ImportMode::Replace,
        _ => ImportMode::Create,
    };
    let request = |path: String| TableImport {
        table: table.clone().unwrap_or_else(|| table_name_for(&path)),
        source: Source::Path { path },
        mode,
        policy: None,
        policy_file: policy_file.clone(),
    };
    follow(engine, &engine.start_import(files.into_iter().map(request).collect(), site, protection).await?).await
}

/// Shows an import's progress, cancels it on Ctrl-C, and says what it did.
pub async fn follow(engine: &Engine, job: &str) -> Result<(), Failure> {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}").map_err(Failure::other)?;
    let bar = ProgressBar::new(1).with_style(style);
    let finish = || {
        engine.finish_job(job, |progress| {
            bar.set_length(progress.total);
            bar.set_position(progress.done);
            bar.set_message(progress.step);
        })
    };
    let outcome = tokio::select! {
        outcome = finish() => outcome,
        Ok(()) = tokio::signal::ctrl_c() => {
            engine.cancel_job(job.to_owned()).await?;
            finish().await
        }
    };
    bar.finish_and_clear();
    let Outcome::Imported { tables } = outcome? else { return Ok(()) };
    let sites = engine.sites().await?;
    for table in &tables {
        let total = if table.total_rows == table.rows {
            String::new()
        } else {
            format!(", which now has {}", HumanCount(table.total_rows))
        };
        let rows = if table.rows == 1 { "1 row".to_owned() } else { format!("{} rows", HumanCount(table.rows)) };
        eprintln!(
            "Imported {rows} into {}{total}, at site {} under the protection {}.",
            table.table, table.site, table.protection
        );
        table.notes.iter().for_each(|note| eprintln!("  note: {note}"));
        table.warnings.iter().for_each(|warning| eprintln!("  warning: {warning}"));
    }
    for site in sites.iter().filter(|site| tables.iter().any(|table| table.site == site.name)) {
        eprintln!("Site {}: {}.", site.name, site.trust_line);
    }
    Ok(())
}
