use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use clap::Args;
use hadal_api::{
    DateOrder, DecimalMark, Engine, Failure, FailureKind, FileSet, Foot, ImportMode, ImportedTable, Outcome,
    PolicyText, ReadOptions, Source, TableImport, table_name_for,
};
use hadal_plan::{Protection, counted};
use indicatif::HumanCount;

use crate::arguments::{misuse, named, protection};
use crate::design::{self, PlanningArguments};
use crate::jobs::follow;
use crate::output::{read_text, remarks};

const STANDARD_INPUT: &str = "-";
const PIECE_BYTES: u64 = 4 << 20;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("mode"))]
pub struct ImportArguments {
    /// CSV, TSV, Excel, JSON, JSON Lines, Parquet or Arrow, perhaps under gzip or zstd. A folder makes one table. - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// The one table that all the files make [default: a table for each, named after its stem]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// [default: the table's own, or local]
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
    /// enclave, oblivious, ciphertext or shares [default: the table's own, shares at a site of three, ciphertext at one with no enclave, or enclave]
    #[arg(long, value_parser = protection)]
    protection: Option<Protection>,
    /// Sensitivities, types, keys and facts. Without one, every column is high
    #[arg(long, value_name = "FILE.toml")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    planning: PlanningArguments,
    /// Add the rows to the table
    #[arg(long, group = "mode")]
    append: bool,
    /// Put the rows in place of the table's
    #[arg(long, group = "mode")]
    replace: bool,
    /// Put each row in place of the table's row with the same key, and add the rest
    #[arg(long, group = "mode")]
    merge: bool,
    /// What a merge goes by [default: the primary key]
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', requires = "merge", conflicts_with_all = ["append", "replace"])]
    key: Vec<String>,
    /// Say what would be imported, with the counts of new, changed and repeated rows, and change no table. To
    /// count them against a stored table, the rows are sent as the import would send them, and then removed
    #[arg(long, visible_alias = "dry-run")]
    preview: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Reading the files (worked out from them where not given)")]
struct Reading {
    /// A workbook's sheet, or the key under which a JSON file has its rows
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// One character, or tab
    #[arg(long, value_name = "CHARACTER")]
    delimiter: Option<String>,
    /// Such as utf-8, utf-16le, windows-1252 or shift_jis
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// The number of lines above the table
    #[arg(long, value_name = "N")]
    skip: Option<u64>,
    /// The table's first line names its columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The table's first line is data
    #[arg(long)]
    no_header: bool,
    /// day-first or month-first, for a column whose dates could be either
    #[arg(long, value_name = "ORDER", value_parser = |text: &str| named::<DateOrder>(text, "use day-first or month-first"))]
    date_order: Option<DateOrder>,
    /// point or comma, for a column whose numbers could have either
    #[arg(long, value_name = "MARK", value_parser = |text: &str| named::<DecimalMark>(text, "use point or comma"))]
    decimal_mark: Option<DecimalMark>,
    /// drop or keep, for totals and notes below the table
    #[arg(long, value_name = "WHAT", value_parser = |text: &str| named::<Foot>(text, "use drop or keep"))]
    foot: Option<Foot>,
}

impl From<Reading> for ReadOptions {
    fn from(reading: Reading) -> Self {
        let Reading { sheet, delimiter, encoding, skip, header, no_header, date_order, decimal_mark, foot } = reading;
        Self {
            sheet,
            delimiter,
            encoding,
            skip,
            header: (header || no_header).then_some(header),
            date_order,
            decimal_mark,
            foot,
        }
    }
}

/// An import may read its file twice, so standard input is kept, sealed.
pub async fn source(engine: &Engine, path: String) -> Result<Source, Failure> {
    if path != STANDARD_INPUT {
        return Ok(Source::Path { path });
    }
    if io::stdin().is_terminal() {
        misuse("- reads standard input. Pipe a file to it");
    }
    let id = engine.begin_upload("standard input".to_owned()).await?;
    loop {
        let mut piece = Vec::new();
        let read = io::stdin().take(PIECE_BYTES).read_to_end(&mut piece);
        match read.map_err(|error| Failure::new(FailureKind::File, format!("cannot read standard input: {error}")))? {
            0 => return Ok(Source::Upload { id }),
            _ => engine.append_upload(id.clone(), piece.into()).await?,
        }
    }
}

pub async fn run(engine: &Engine, arguments: ImportArguments) -> Result<(), Failure> {
    let ImportArguments {
        files,
        table,
        site,
        protection,
        policy,
        planning,
        append,
        replace,
        merge,
        key,
        preview,
        reading,
    } = arguments;
    if table.is_none() && files.iter().any(|file| file == STANDARD_INPUT) {
        misuse("standard input has no name. Give its table one with --table");
    }
    let planning = planning.read()?;
    let policy_file = policy
        .map(|path| Ok::<_, Failure>(PolicyText { text: read_text(&path)?, name: path.display().to_string() }))
        .transpose()?;
    let modes = [(append, ImportMode::Append), (replace, ImportMode::Replace), (merge, ImportMode::Merge)];
    let mode = modes.into_iter().find(|(is_chosen, _)| *is_chosen).map_or(ImportMode::Create, |(_, mode)| mode);
    let (options, mut tables) = (ReadOptions::from(reading), Vec::<TableImport>::new());
    for path in files {
        // "." has a name only when it is spelled out.
        let name =
            table_name_for(&std::path::absolute(&path).map_or(path.clone(), |whole| whole.display().to_string()));
        let source = source(engine, path).await?;
        match tables.first_mut().filter(|_| table.is_some()) {
            Some(only) => only.files.sources.push(source),
            None => tables.push(TableImport {
                files: FileSet { sources: vec![source], options: options.clone() },
                table: table.clone().unwrap_or(name),
                mode,
                key: Some(key.clone()),
                policy: None,
                policy_file: policy_file.clone(),
                planning: planning.clone(),
            }),
        }
    }
    let job = match preview {
        true => engine.preview_import(tables, site, protection).await?,
        false => engine.start_import(tables, site, protection).await?,
    };
    tell(engine, &job, preview).await
}

/// Follows an import, and says what it inferred and changed.
pub async fn tell(engine: &Engine, job: &str, is_preview: bool) -> Result<(), Failure> {
    let Outcome::Imported { tables } = follow(engine, job).await? else { return Ok(()) };
    for ImportedTable { table, site, protection, rows, total_rows, changes, columns, design, notes, warnings } in
        &tables
    {
        let (did, has) = if is_preview { ("Would import", "would then have") } else { ("Imported", "now has") };
        let total =
            if total_rows == rows { String::new() } else { format!(", which {has} {}", HumanCount(*total_rows)) };
        let rows = counted(*rows, "row");
        eprintln!("{did} {rows} into {table}{total}, at site {site} under the protection {protection}.");
        if let Some(changes) = changes {
            let by = if changes.key.is_empty() { "whole rows".to_owned() } else { changes.key.join(", ") };
            let [new, changed, repeated, absent] =
                [changes.new, changes.changed, changes.repeated, changes.absent].map(HumanCount);
            eprintln!(
                "  rows, by {by}: {new} new, {changed} changed, {repeated} repeated. {absent} of the table's are not in the file."
            );
        }
        if is_preview && changes.is_some() {
            eprintln!("  sent: To count them, the rows went to site {site} as the import would send them.");
        }
        remarks("columns", std::slice::from_ref(columns));
        remarks("note", notes);
        remarks("warning", warnings);
        design.iter().for_each(|design| eprintln!("{}", design::in_words(table, design)));
    }
    if is_preview {
        eprintln!("Primary keys and references are checked only by the import.");
    }
    for site in engine.sites().await? {
        let there = tables.iter().filter(|table| table.site == site.name);
        for line in BTreeSet::from_iter(there.map(|table| crate::sites::trust_line(&site, table.protection))) {
            eprintln!("Site {}: {line}.", site.name);
        }
    }
    Ok(())
}
