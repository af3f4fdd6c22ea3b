//! How a table's schemes are chosen, what they are, and what they give away.

use std::path::PathBuf;

use clap::Args;
use hadal_api::{Advice, Engine, Failure};
use hadal_plan::{DesignInfo, Planning, SchemeUse, counted};
use indicatif::HumanBytes;

use crate::arguments::{OutputFormat, misuse};
use crate::jobs::change;
use crate::output::{print, print_json, read_text};
use crate::tables::one;

#[derive(Args)]
pub struct PlanningArguments {
    /// Sample queries, apart by semicolons. Ciphertext chooses its schemes by them [default: the saved queries and the history]
    #[arg(long, value_name = "FILE.sql")]
    workload: Option<PathBuf>,
    /// The most that ciphertext may store, as a multiple of the plain size [default: 6]
    #[arg(long, value_name = "N")]
    budget: Option<f64>,
}

#[derive(Args)]
pub struct MeterArguments {
    table: String,
    /// [default: all that show equality or order]
    columns: Vec<String>,
    #[arg(long, default_value = "text")]
    format: OutputFormat,
    /// Follow the safer choice for the one column that is named. The table is encrypted again
    #[arg(long)]
    apply: bool,
}

impl PlanningArguments {
    pub fn read(self) -> Result<Option<Planning>, Failure> {
        let (workload, budget) = (self.workload.as_deref().map(read_text).transpose()?, self.budget);
        Ok((workload.is_some() || budget.is_some()).then(|| Planning { workload, budget, ..Planning::default() }))
    }
}

/// Names come from files, so their control characters are blanked.
fn joined(lines: Vec<String>) -> String {
    lines.iter().map(|line| line.replace(char::is_control, " ")).collect::<Vec<_>>().join("\n")
}

/// What it holds goes unsaid where that is just the `column` above it.
fn scheme_line(used: &SchemeUse, column: Option<&str>) -> String {
    let scheme = format!("{:?}", used.scheme).to_lowercase();
    let of = if column == Some(used.holds.as_str()) { String::new() } else { format!(" of {}", used.holds) };
    let (why, reveals) = (used.why.trim_end_matches('.'), used.reveals.trim_end_matches('.'));
    format!("    {scheme}{of}, {} a row. Why: {why}. Reveals: {reveals}.", counted(used.bytes, "byte"))
}

pub fn in_words(table: &str, design: &DesignInfo) -> String {
    let mut lines = vec![format!(
        "Table {table} takes about {} a row, {:.1} times the plain {}:",
        counted(design.bytes, "byte"),
        design.bytes as f64 / design.plain_bytes.max(1) as f64,
        design.plain_bytes
    )];
    for column in &design.columns {
        lines.push(format!("  {} ({})", column.column, column.sensitivity));
        lines.extend(column.schemes.iter().map(|used| scheme_line(used, Some(&column.column))));
    }
    lines.extend(design.notes.iter().map(|note| format!("  note: {note}")));
    if design.columns.iter().any(|column| column.metered) {
        lines.push("  `hadal meter` measures what the columns that show equality or order give away.".to_owned());
    }
    joined(lines)
}

pub fn advice_in_words(advice: &Advice) -> String {
    let (before, after) = (HumanBytes(advice.bytes_before), HumanBytes(advice.bytes_after));
    let mut lines = vec![format!("Advice: with these schemes as well, it would fetch about {after} and not {before}.")];
    for change in &advice.changes {
        lines.push(format!("  {}", change.cost));
        lines.extend(change.adds.iter().map(|used| scheme_line(used, None)));
    }
    joined(lines)
}

pub async fn follow_advice(engine: &Engine, advice: Option<Advice>) -> Result<(), Failure> {
    let Some(advice) = advice else {
        eprintln!("There is no advice for this query, so nothing has changed.");
        return Ok(());
    };
    for advised in advice.changes {
        change(engine, engine.start_rework(advised.table, advised.rework).await?).await?;
    }
    Ok(())
}

pub async fn meter(engine: &Engine, arguments: MeterArguments) -> Result<(), Failure> {
    let MeterArguments { table, mut columns, format, apply } = arguments;
    if apply && columns.len() != 1 {
        misuse("--apply changes one column. Name it after the table");
    }
    if columns.is_empty() {
        let info = one(engine, &table).await?;
        columns = match info.design {
            Some(design) => design.columns.into_iter().filter(|own| own.metered).map(|own| own.column).collect(),
            // The engine says why such a table has no meter.
            None => info.policy.columns.into_iter().map(|column| column.name).collect(),
        };
    }
    let (mut readings, mut lines) = (Vec::new(), Vec::new());
    for column in columns {
        readings.push(engine.meter(table.clone(), column).await?);
    }
    for reading in &readings {
        let (rows, distinct) = (counted(reading.rows, "row"), counted(reading.distinct, "different value"));
        lines.push(format!("{}: {distinct} in {rows}", reading.column));
        lines.extend(reading.attacks.is_empty().then(|| "  It shows neither equality nor order.".to_owned()));
        lines.extend(reading.attacks.iter().map(|attack| format!("  {}: {}", attack.name, attack.words)));
        lines.extend(reading.safer.iter().map(|safer| format!("  Safer: {}", safer.words)));
    }
    if readings.is_empty() {
        lines.push(format!("No encrypted column of table {table} shows equality or order."));
    }
    if !apply && readings.iter().any(|reading| reading.safer.is_some()) {
        lines.push("`hadal meter TABLE COLUMN --apply` follows a safer choice.".to_owned());
    }
    match format {
        OutputFormat::Json => print_json(&readings)?,
        OutputFormat::Text => print(joined(lines))?,
    }
    let Some(reading) = readings.pop().filter(|_| apply) else { return Ok(()) };
    let Some(safer) = reading.safer else {
        return Err(Failure::other(match reading.attacks.is_empty() {
            true => format!("column {} has no safer choice to follow, so nothing has changed", reading.column),
            false => format!("only its owner can change table {table}. Ask them to make {} high", reading.column),
        }));
    };
    change(engine, engine.start_rework(table, safer.rework).await?).await
}
