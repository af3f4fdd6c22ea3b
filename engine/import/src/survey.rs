//! The two passes over a file, whatever its format.

use std::collections::HashSet;

use arrow::array::{Array, RecordBatch};
use arrow::error::ArrowError;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use hadal_plan::{ColumnPolicy, ColumnType, Sensitivity, TablePolicy, find_name};

use crate::evidence::{Evidence, FirstText};
use crate::facts::Facts;
use crate::{ImportError, Place, Progress, Source, csv, parquet_file};

pub(crate) const SAMPLE_ROWS: usize = 1000;

/// Formats that would otherwise be taken for damaged text.
const UNREAD_FORMATS: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "an Excel workbook or a zip archive"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"ARROW1\0", "an Arrow file"),
    (b"%PDF", "a PDF"),
];

#[derive(Clone)]
pub(crate) enum Format {
    Csv(csv::Header),
    Parquet,
}

/// How much of a file a survey reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Saves a pass over a large CSV file. Its rows and notes are then those of the start.
    Start,
}

/// What a file holds.
#[derive(Clone)]
pub struct Survey {
    /// The file's columns with their types. Every one is `high`, and there are no keys.
    pub policy: TablePolicy,
    /// The columns that have no value at all, and so no evidence for their type.
    pub empty: Vec<bool>,
    /// What made each column text, where its cells decided that.
    pub first_text: Vec<Option<FirstText>>,
    /// The columns with a number that would change if it became a float.
    pub beyond_float: Vec<bool>,
    pub rows: u64,
    /// The first rows.
    pub sample: Vec<Vec<Option<String>>>,
    /// What was changed on the way in.
    pub notes: Vec<String>,
    /// The evidence, if it comes from only the start of the file.
    pub(crate) unproved: Option<Vec<Evidence>>,
    pub(crate) has_spaces: bool,
    format: Format,
}

/// Typed rows, which know where in the file they came from.
pub struct Rows {
    pub batch: RecordBatch,
    places: Places,
}

enum Places {
    Lines(Vec<u64>),
    RowsAfter(u64),
}

impl Rows {
    pub(crate) fn on_lines(batch: RecordBatch, lines: Vec<u64>) -> Self {
        Self { batch, places: Places::Lines(lines) }
    }

    pub(crate) fn after_row(batch: RecordBatch, before: u64) -> Self {
        Self { batch, places: Places::RowsAfter(before) }
    }

    pub fn place(&self, row: usize) -> Place {
        match &self.places {
            Places::Lines(lines) => Place::Line(lines[row]),
            Places::RowsAfter(before) => Place::Row(before + row as u64 + 1),
        }
    }
}

impl Survey {
    pub(crate) fn new(
        names: Vec<String>,
        types: Vec<Option<ColumnType>>,
        rows: u64,
        sample: Vec<Vec<Option<String>>>,
        notes: Vec<String>,
        format: Format,
    ) -> Self {
        let column = |(name, found): (String, &Option<_>)| {
            ColumnPolicy::new(name, found.unwrap_or(ColumnType::Text), Sensitivity::High)
        };
        let policy =
            TablePolicy { columns: names.into_iter().zip(&types).map(column).collect(), primary_key: Vec::new() };
        Self {
            policy,
            empty: types.iter().map(Option::is_none).collect(),
            first_text: vec![None; types.len()],
            beyond_float: vec![false; types.len()],
            has_spaces: false,
            unproved: None,
            rows,
            sample,
            notes,
            format,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.unproved.is_none()
    }

    /// Says why a column is text, where that may not be what was meant.
    pub fn doubts(&self, policy: &TablePolicy) -> Vec<String> {
        let is_text =
            |name: &str| policy.position(name).is_some_and(|at| policy.columns[at].column_type == ColumnType::Text);
        let texts =
            self.policy.columns.iter().map(|column| column.name.as_str()).enumerate().filter(|(_, name)| is_text(name));
        let empty: Vec<_> =
            texts.clone().filter(|(at, _)| self.empty[*at] && self.rows > 0).map(|(_, name)| name).collect();
        let late = texts.filter_map(|(at, name)| {
            let first = self.first_text[at].filter(|first| first.is_late && !first.is_code)?;
            Some(format!("Column {name} is text, because of {}.", first.place))
        });
        (!empty.is_empty())
            .then(|| format!("With no values, and so text: {}.", empty.join(", ")))
            .into_iter()
            .chain(late)
            .collect()
    }

    /// Where each of a policy's columns is in the file. They are matched by name, and none may be left over.
    pub fn positions(&self, source: &Source, policy: &TablePolicy) -> Result<Vec<usize>, ImportError> {
        let names = || self.policy.columns.iter().map(|column| column.name.as_str());
        let mismatch = |problem| {
            ImportError::Policy(format!("{} {problem}. Make the columns match, or replace the table", source.name()))
        };
        let position = |column: &ColumnPolicy| {
            find_name(names(), &column.name).ok_or_else(|| mismatch(format!("has no column {}", column.name)))
        };
        let positions = policy.columns.iter().map(position).collect::<Result<Vec<_>, _>>()?;
        match names().enumerate().find(|(at, _)| !positions.contains(at)) {
            Some((_, extra)) => Err(mismatch(format!("has a column {extra}, and the table does not"))),
            None => Ok(positions),
        }
    }
}

pub fn survey(source: &Source, extent: Extent, progress: &Progress) -> Result<Survey, ImportError> {
    let start = source.read_at(0, 8).map_err(|error| source.unreadable(error))?;
    let extension = source.name().rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    let is_json = matches!(extension.as_deref(), Some("json" | "jsonl" | "ndjson")).then_some("JSON");
    if let Some(format) =
        UNREAD_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, format)| *format).or(is_json)
    {
        return Err(
            source.unreadable(format!("it is {format}. This version reads CSV and Parquet: save it as one of those"))
        );
    }
    let end = source.read_at(source.size().saturating_sub(4), 4).map_err(|error| source.unreadable(error))?;
    match (start.starts_with(b"PAR1") && end == b"PAR1") || extension.as_deref() == Some("parquet") {
        true => parquet_file::survey(source, progress),
        false => csv::survey(source, extent, progress),
    }
}

/// Gives `take` the file's rows in order, in the policy's columns and types, once they have met its facts.
/// Keys, which concern all rows together, are the caller's to check.
pub fn read(
    source: &Source,
    survey: &Survey,
    policy: &TablePolicy,
    progress: &Progress,
    mut take: impl FnMut(Rows) -> Result<(), ImportError>,
) -> Result<(), ImportError> {
    let (positions, facts, mut count) = (survey.positions(source, policy)?, Facts::of(policy)?, 0);
    let checked = |rows: Rows| {
        facts.check(&rows, source)?;
        count += rows.batch.num_rows() as u64;
        take(rows)
    };
    match &survey.format {
        Format::Csv(header) => csv::read(source, header, survey, policy, &positions, progress, checked)?,
        Format::Parquet => parquet_file::read(source, policy, &positions, progress, checked)?,
    }
    if !source.has_changed() && (count == survey.rows || !survey.is_whole()) {
        Ok(())
    } else {
        Err(source.unreadable("it changed while it was being read. Import it again"))
    }
}

/// Gives a name to a column that has none, and a number to one that repeats another's.
pub fn distinct_names(written: &[String], notes: &mut Vec<String>) -> Vec<String> {
    let written: Vec<_> = written.iter().map(|name| name.trim()).collect();
    let mut taken: HashSet<_> = written.iter().map(|name| name.to_lowercase()).collect();
    let mut seen = HashSet::new();
    let name = |(position, name): (usize, &&str)| {
        if !name.is_empty() && seen.insert((*name).to_owned()) {
            return (*name).to_owned();
        }
        let (stem, first) = if name.is_empty() { ("column", position + 1) } else { (*name, 2) };
        let free = (first..)
            .map(|number| format!("{stem}_{number}"))
            .find(|free| taken.insert(free.to_lowercase()))
            .unwrap_or_default();
        let why = if name.is_empty() { "has no name".to_owned() } else { format!("repeats the name {name}") };
        notes.push(format!("Column {} {why}, and is called {free}.", position + 1));
        free
    };
    written.iter().enumerate().map(name).collect()
}

/// A column's values as Arrow spells them.
pub fn column_as_text(column: &dyn Array) -> Result<Vec<Option<String>>, ArrowError> {
    let (formatter, nulls) = (ArrayFormatter::try_new(column, &FormatOptions::new())?, column.logical_nulls());
    let is_value = |row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
    (0..column.len()).map(|row| is_value(row).then(|| formatter.value(row).try_to_string()).transpose()).collect()
}

/// Row after row.
pub fn cells_as_text(batch: &RecordBatch) -> Result<Vec<Vec<Option<String>>>, ArrowError> {
    let mut rows = vec![Vec::new(); batch.num_rows()];
    for column in batch.columns() {
        rows.iter_mut().zip(column_as_text(column)?).for_each(|(row, cell)| row.push(cell));
    }
    Ok(rows)
}
