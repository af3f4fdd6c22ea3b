//! RFC 4180. NULL is an empty field, and the empty string is `""`.

use std::io;
use std::sync::Arc;

use datafusion::arrow::error::ArrowError;
use hadal_import::{cells_as_text, is_missing};

use super::Output;
use crate::results::ResultRows;

/// `for_spreadsheets` adds the mark by which Excel knows UTF-8, and keeps text from being run as a formula.
pub(super) fn write(
    rows: &Arc<ResultRows>,
    names: &[String],
    for_spreadsheets: bool,
    output: Output,
) -> Result<(), ArrowError> {
    if for_spreadsheets {
        output.write_all("\u{feff}".as_bytes())?;
    }
    record(names.iter().map(|name| (Some(name.as_str()), for_spreadsheets)), output)?;
    let defused: Vec<_> =
        rows.schema.fields().iter().map(|field| for_spreadsheets && !field.data_type().is_numeric()).collect();
    for batch in rows.batches() {
        for row in cells_as_text(&batch?)? {
            record(row.iter().map(Option::as_deref).zip(defused.iter().copied()), output)?;
        }
    }
    Ok(())
}

pub(super) fn record<'a>(cells: impl Iterator<Item = (Option<&'a str>, bool)>, output: Output) -> io::Result<()> {
    for (position, (cell, defused)) in cells.enumerate() {
        if position > 0 {
            output.write_all(b",")?;
        }
        let Some(text) = cell else { continue };
        let is_formula = defused
            && (text.starts_with(['\t', '\r', '\n'])
                || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']));
        // Quoted wherever an import would otherwise read something else, or a spreadsheet might split the cell.
        let is_special = text.is_empty() || is_missing(text.as_bytes()) || text.trim() != text;
        if is_formula || is_special || text.contains([',', '"', '\r', '\n']) || (defused && text.contains([';', '\t']))
        {
            write!(output, "\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))?;
        } else {
            output.write_all(text.as_bytes())?;
        }
    }
    output.write_all(b"\r\n")
}
