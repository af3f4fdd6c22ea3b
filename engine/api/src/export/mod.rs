//! A finished result as a file. This is the one place where rows are written in the clear, and only when asked.

mod csv;
mod destination;
pub(crate) mod document;
mod json;
mod table;
mod xlsx;

use std::collections::BTreeSet;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytes::Bytes;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::arrow::error::ArrowError;
use datafusion::arrow::ipc::writer::StreamWriter;
use hadal_client::Exit;
use hadal_plan::counted;
use hadal_workspace::{Event, EventKind};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use serde::Deserialize;
use ts_rs::TS;

use crate::failure::blocking;
use crate::queries::Run;
use crate::results::ResultRows;
use crate::{Engine, Failure, FailureKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ExportFormat {
    /// For a terminal.
    #[ts(skip)]
    Table,
    Csv,
    /// With formulas defused.
    SpreadsheetCsv,
    Json,
    Arrow,
    Parquet,
    Xlsx,
}

/// The place that the log has for what was printed.
pub(crate) const STANDARD_OUTPUT: &str = "standard output";

type Output<'a> = &'a mut (dyn Write + Send);

impl Engine {
    pub async fn export_run(
        &self,
        run: String,
        format: ExportFormat,
        path: Option<String>,
    ) -> Result<Vec<u8>, Failure> {
        self.export(&*self.session()?.runs.get(&run)?, format, path).await
    }

    pub(crate) async fn export(
        &self,
        run: &Run,
        format: ExportFormat,
        path: Option<String>,
    ) -> Result<Vec<u8>, Failure> {
        let rows = run.whole_result()?;
        self.note_run_export(run, path.as_ref())?;
        blocking(move || deliver(path, |output| write(&rows, format, output))).await
    }

    pub async fn save_file(&self, path: Option<String>, bytes: Bytes) -> Result<Vec<u8>, Failure> {
        self.note_export(Some(Exit::Reports), "a chart's image", [], path.as_ref())?;
        self.write_file(path, bytes).await
    }

    /// For an export that the log already has, or that holds no data.
    pub async fn write_file(&self, path: Option<String>, bytes: Bytes) -> Result<Vec<u8>, Failure> {
        self.allow_output(path.as_ref())?;
        blocking(move || deliver(path, |output| output.write_all(&bytes))).await
    }

    /// Writes a finished run's rows to standard output. It blocks.
    pub fn write_run(&self, run: &str, format: ExportFormat, output: Output) -> Result<io::Result<()>, Failure> {
        let run = self.session()?.runs.get(run)?;
        let rows = run.whole_result()?;
        // Rows on a screen are no copy.
        if format != ExportFormat::Table || !io::stdout().is_terminal() {
            self.note_run_export(&run, None)?;
        }
        Ok(write(&rows, format, output))
    }

    fn note_run_export(&self, run: &Run, path: Option<&String>) -> Result<(), Failure> {
        let tables = run.provenance().into_iter().flat_map(|provenance| provenance.tables).map(|read| read.name);
        self.note_export(Some(Exit::Rows), &counted(run.status().rows, "row"), tables, path)
    }

    /// Every export passes through here first, so that erasing can say where rows have gone.
    pub(crate) fn note_export(
        &self,
        exit: Option<Exit>,
        what: &str,
        tables: impl IntoIterator<Item = String>,
        path: Option<&String>,
    ) -> Result<(), Failure> {
        self.allow_output(path)?;
        let (client, names) = (&self.session()?.client, BTreeSet::from_iter(tables));
        exit.map(|exit| client.restrictions().check_exit(exit)).transpose()?;
        let tables = names.iter().filter_map(|name| client.table(name).ok()).map(|table| table.logged);
        Ok(client
            .workspace()
            .log(Event::new(EventKind::Export, format!("Exported {what}."), tables).at(self.place_of(path)))?)
    }

    /// Where a file goes, for the log.
    pub(crate) fn place_of(&self, path: Option<&String>) -> String {
        match path {
            Some(path) => std::path::absolute(path).map_or_else(|_| path.clone(), |path| path.display().to_string()),
            None if self.refuses_paths.load(Ordering::Relaxed) => "a browser's downloads".to_owned(),
            None => STANDARD_OUTPUT.to_owned(),
        }
    }
}

/// Returns what `write` writes, or puts it at `path`, whole or not at all. [`Engine::allow_output`] comes first.
pub(crate) fn deliver(path: Option<String>, write: impl FnOnce(Output) -> io::Result<()>) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let Some(path) = path else { return write(&mut bytes).map(|()| bytes).map_err(Failure::other) };
    let save = || {
        let mut draft =
            tempfile::NamedTempFile::new_in(std::path::absolute(&path)?.parent().unwrap_or(Path::new(".")))?;
        let mut output = BufWriter::new(draft.as_file_mut());
        write(&mut output)?;
        output.into_inner()?.sync_all()?;
        draft.persist(&path)?;
        io::Result::Ok(bytes)
    };
    save().map_err(|error| Failure::new(FailureKind::File, format!("cannot write {path}: {error}")))
}

fn write(rows: &Arc<ResultRows>, format: ExportFormat, output: Output) -> io::Result<()> {
    let names: Vec<_> = rows.schema.fields().iter().map(|field| field.name().clone()).collect();
    let written = match format {
        ExportFormat::Table => table::write(rows, &names, output),
        ExportFormat::Csv => csv::write(rows, &names, false, output),
        ExportFormat::SpreadsheetCsv => csv::write(rows, &names, true, output),
        ExportFormat::Json => json::write(rows, &hadal_import::distinct_names(&names, &mut Vec::new()), output),
        ExportFormat::Xlsx => xlsx::write(rows, &names, output),
        ExportFormat::Arrow => arrow(rows, &portable_schema(&rows.schema, &names), output),
        ExportFormat::Parquet => parquet(
            rows,
            &portable_schema(&rows.schema, &hadal_import::distinct_names(&names, &mut Vec::new())),
            output,
        ),
    };
    written.map_err(|error| match error {
        ArrowError::IoError(_, cause) => cause,
        ArrowError::ExternalError(cause) => io::Error::other(cause),
        other => io::Error::other(other),
    })
}

/// Older readers do not know Arrow's view types.
fn portable_schema(schema: &Schema, names: &[String]) -> SchemaRef {
    let field = |(field, name): (&Arc<Field>, &String)| match field.data_type() {
        DataType::Utf8View => Field::new(name, DataType::Utf8, true),
        DataType::BinaryView => Field::new(name, DataType::Binary, true),
        other => Field::new(name, other.clone(), true),
    };
    Arc::new(Schema::new(schema.fields().iter().zip(names).map(field).collect::<Vec<_>>()))
}

fn portable(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch, ArrowError> {
    let columns = batch.columns().iter().zip(schema.fields()).map(|(column, field)| cast(column, field.data_type()));
    RecordBatch::try_new(Arc::clone(schema), columns.collect::<Result<_, _>>()?)
}

fn arrow(rows: &Arc<ResultRows>, schema: &SchemaRef, output: Output) -> Result<(), ArrowError> {
    let mut writer = StreamWriter::try_new(output, schema)?;
    rows.batches().try_for_each(|batch| writer.write(&portable(&batch?, schema)?))?;
    writer.finish()
}

fn parquet(rows: &Arc<ResultRows>, schema: &SchemaRef, output: Output) -> Result<(), ArrowError> {
    let settings = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(output, Arc::clone(schema), Some(settings))?;
    for batch in rows.batches() {
        writer.write(&portable(&batch?, schema)?)?;
    }
    Ok(writer.close().map(drop)?)
}
