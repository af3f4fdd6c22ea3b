//! Aligned columns, for a terminal.

use std::sync::Arc;

use datafusion::arrow::error::ArrowError;
use hadal_import::cells_as_text;

use super::Output;
use crate::results::ResultRows;

/// A longer cell is shown whole, but does not widen its column.
const MAX_WIDTH: usize = 80;

/// Control characters are spelled out, so that a cell cannot drive the terminal.
fn shown(cell: Option<&str>) -> String {
    cell.unwrap_or("NULL")
        .chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

pub(super) fn write(rows: &Arc<ResultRows>, names: &[String], output: Output) -> Result<(), ArrowError> {
    let each_row = |take: &mut dyn FnMut(Vec<String>) -> std::io::Result<()>| {
        for batch in rows.batches() {
            cells_as_text(&batch?)?
                .iter()
                .try_for_each(|row| take(row.iter().map(|cell| shown(cell.as_deref())).collect()))?;
        }
        Ok::<_, ArrowError>(())
    };
    let names: Vec<_> = names.iter().map(|name| shown(Some(name))).collect();
    let mut widths: Vec<_> = names.iter().map(|name| name.chars().count().min(MAX_WIDTH)).collect();
    each_row(&mut |row| {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.chars().count().clamp(*width, MAX_WIDTH));
        Ok(())
    })?;
    let mut line = |cells: Vec<String>| {
        let padded = cells.iter().zip(&widths).zip(rows.schema.fields()).map(|((cell, width), field)| {
            match field.data_type().is_numeric() {
                true => format!("{cell:>width$}"),
                false => format!("{cell:<width$}"),
            }
        });
        writeln!(output, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())
    };
    line(names)?;
    line(widths.iter().map(|width| "-".repeat(*width)).collect())?;
    each_row(&mut line)
}
