//! Parquet and Arrow files, which bring their own types.

mod arrow_lengths;
mod parquet_file;
mod parquet_lengths;
mod parquet_text;

use std::io::{self, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchReader, new_null_array};
use arrow::datatypes::{DataType, Field};
use arrow::error::ArrowError;
use arrow::ipc::reader::{FileReader, StreamReader};
use hadal_plan::{ColumnType, TablePolicy};

use crate::cell::misfit;
use crate::conform::convert;
use crate::file::{Content, File, SAMPLE_ROWS};
use crate::rows::Places;
use crate::source::Onward;
use crate::stream::Stream;
use crate::{Found, ImportError, Progress, Rows, Source, cells_as_text, distinct_names, limits};

const BATCH_ROWS: usize = 8192;

#[derive(Clone, Copy)]
pub(crate) enum Typed {
    Parquet,
    ArrowFile,
    ArrowStream,
}

/// A file whose lengths the survey has held to its size.
#[derive(Clone, Copy)]
pub(crate) struct Checked {
    format: Typed,
    /// How many rows of Parquet to decode at a time.
    batch_rows: usize,
}

struct Opened {
    batches: Box<dyn RecordBatchReader>,
    /// Where the file says how many it has.
    rows: Option<u64>,
}

fn overstated() -> io::Error {
    io::Error::other("a part is not as long as it says")
}

fn depth(data_type: &DataType) -> usize {
    match data_type {
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::FixedSizeList(item, _)
        | DataType::Map(item, _) => 1 + depth(item.data_type()),
        DataType::Struct(fields) => 1 + fields.iter().map(|field| depth(field.data_type())).max().unwrap_or(0),
        _ => 0,
    }
}

impl Typed {
    /// Both libraries panic on some damage.
    fn guarded<T>(self, source: &Source, work: impl FnOnce() -> Result<T, ArrowError>) -> Result<T, ImportError> {
        let format = if matches!(self, Self::Parquet) { "a Parquet" } else { "an Arrow" };
        let damaged = |cause: String| source.unreadable(format!("it is damaged, or not {format} file ({cause})"));
        catch_unwind(AssertUnwindSafe(work)).map_err(|_| damaged("its pages do not decode".into()))?.map_err(|error| {
            match error {
                ArrowError::IoError(_, own) if own.kind() == io::ErrorKind::FileTooLarge => source.unreadable(own),
                _ => damaged(error.to_string()),
            }
        })
    }

    fn open(self, source: &Source, batch_rows: usize) -> Result<Opened, ImportError> {
        let stream = Stream::bytes(source)?;
        self.guarded(source, || {
            Ok(match self {
                Self::Parquet => parquet_file::open(source, batch_rows)?,
                Self::ArrowFile => Opened {
                    batches: Box::new(FileReader::try_new(BufReader::new(Onward::new(source, 0)), None)?),
                    rows: None,
                },
                Self::ArrowStream => {
                    Opened { batches: Box::new(StreamReader::try_new_buffered(stream, None)?), rows: None }
                }
            })
        })
    }

    pub(crate) fn survey(self, source: &Source, progress: &Progress) -> Result<File, ImportError> {
        let stream = Stream::bytes(source)?;
        let batch_rows = self.guarded(source, || match self {
            Self::Parquet => parquet_file::check(source),
            Self::ArrowFile => Ok(arrow_lengths::check_file(source).map(|()| BATCH_ROWS)?),
            Self::ArrowStream => Ok(arrow_lengths::check_stream(stream).map(|()| BATCH_ROWS)?),
        })?;
        let Opened { mut batches, rows: stated } = self.open(source, batch_rows)?;
        let (schema, mut notes) = (batches.schema(), Vec::new());
        if schema.fields().len() > limits::COLUMNS {
            return Err(source.unreadable(limits::too_wide()));
        }
        if schema.fields().iter().any(|field| depth(field.data_type()) > limits::NESTING) {
            return Err(source.unreadable(limits::too_deep()));
        }
        let written: Vec<_> = schema.fields().iter().map(|field| field.name().clone()).collect();
        let names = distinct_names(&written, &mut notes);
        let found = |(field, name): (&Arc<Field>, String)| {
            let column_type = ColumnType::nearest(field.data_type()).or_else(|| {
                let kept_as = if field.data_type().is_nested() { "JSON text" } else { "text" };
                notes.extend((!field.data_type().is_null()).then(|| format!("Column {name} is kept as {kept_as}.")));
                (!field.data_type().is_null()).then_some(ColumnType::Text)
            });
            Found::typed(name, column_type)
        };
        let columns = schema.fields().iter().zip(names).map(found).collect();
        let (mut sample, mut rows) = (Vec::new(), 0);
        while let Some(batch) = self.guarded(source, || batches.next().transpose())? {
            // Only a preview: a value that cannot be shown must not stop the import.
            let shown = batch.slice(0, batch.num_rows().min(SAMPLE_ROWS - sample.len()));
            sample.extend(cells_as_text(&shown).unwrap_or_default());
            rows += batch.num_rows() as u64;
            progress.advance(0)?;
            if stated.is_some() {
                break;
            }
        }
        progress.advance(source.size())?;
        let (source, rows, content) =
            (source.clone(), stated.unwrap_or(rows), Content::Typed(Checked { format: self, batch_rows }));
        Ok(File { source, columns, rows, sample, notes, doubts: Vec::new(), content })
    }
}

impl Checked {
    /// `positions` gives the place in the file of each of the policy's columns.
    pub(crate) fn read(
        self,
        source: &Source,
        policy: &TablePolicy,
        positions: &[Option<usize>],
        progress: &Progress,
        take: &mut dyn FnMut(Rows) -> Result<(), ImportError>,
    ) -> Result<(), ImportError> {
        let (Opened { mut batches, rows }, schema, mut before) =
            (self.format.open(source, self.batch_rows)?, policy.schema(), 0);
        while let Some(whole) = self.format.guarded(source, || batches.next().transpose())? {
            for start in (0..whole.num_rows()).step_by(BATCH_ROWS) {
                let (batch, places) =
                    (whole.slice(start, BATCH_ROWS.min(whole.num_rows() - start)), Places::RowsAfter(before));
                let columns = policy.columns.iter().zip(positions).map(|(column, position)| {
                    let Some(position) = position else {
                        return Ok(new_null_array(&column.column_type.arrow(), batch.num_rows()));
                    };
                    let converted = convert(batch.column(*position), column.column_type)
                        .map_err(|error| source.unreadable(format!("column {}: {error}", column.name)))?;
                    converted.map_err(|row| ImportError::Cell {
                        file: source.name().to_owned(),
                        place: places.of(row),
                        column: column.name.clone(),
                        problem: misfit(column.column_type),
                    })
                });
                let converted = RecordBatch::try_new(schema.clone(), columns.collect::<Result<_, _>>()?)
                    .map_err(|error| source.unreadable(error))?;
                let share = |rows: u64| (source.size() as f64 * batch.num_rows() as f64 / rows.max(1) as f64) as u64;
                progress.advance(rows.map_or_else(|| converted.get_array_memory_size() as u64, share))?;
                take(Rows { batch: converted, file: source.name().to_owned(), places })?;
                before += batch.num_rows() as u64;
            }
        }
        Ok(())
    }
}
