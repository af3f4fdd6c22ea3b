//! An Excel workbook. Text is written as text, so it is never a formula, and so is any value that Excel would change.

use std::sync::Arc;

use datafusion::arrow::datatypes::DataType;
use datafusion::arrow::error::ArrowError;
use hadal_import::cells_as_text;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::Output;
use crate::results::ResultRows;

pub(super) const EXCEL_DIGITS: usize = 15;

pub(super) fn write(rows: &Arc<ResultRows>, names: &[String], output: Output) -> Result<(), ArrowError> {
    let refused = |error: XlsxError| {
        ArrowError::ExternalError(
            format!("the result does not fit an Excel sheet ({error}). Export it as CSV or Parquet").into(),
        )
    };
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .write_row_with_format(0, 0, names, &Format::new().set_bold())
        .and_then(|sheet| sheet.set_freeze_panes(1, 0))
        .map_err(refused)?;
    let mut numbers = 1..;
    for batch in rows.batches() {
        for (row, number) in cells_as_text(&batch?)?.into_iter().zip(&mut numbers) {
            for ((text, field), column) in row.iter().zip(rows.schema.fields()).zip(0..) {
                text.iter()
                    .try_for_each(|text| cell(sheet, number, column, text, field.data_type()))
                    .map_err(refused)?;
            }
        }
    }
    sheet.set_autofit_max_width(400).autofit();
    Ok(output.write_all(&workbook.save_to_buffer().map_err(refused)?)?)
}

pub(super) fn cell(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    text: &str,
    data_type: &DataType,
) -> Result<(), XlsxError> {
    let shown_as = |pattern: &str| Format::new().set_num_format(pattern);
    let digits = || text.replace(['-', '.'], "").trim_start_matches('0').len();
    let number = text
        .parse::<f64>()
        .ok()
        .filter(|number| number.is_finite() && (data_type.is_floating() || digits() <= EXCEL_DIGITS));
    // Excel keeps no zone and few fractions of a second, and its calendar is wrong before March 1900.
    let instant = || ExcelDateTime::parse_from_str(text).ok().filter(|_| text.len() <= 19 && text >= "1900-03");
    match (data_type, number) {
        (DataType::Boolean, _) => sheet.write_boolean(row, column, text == "true"),
        (DataType::Decimal128(_, places @ 1..), Some(number)) => sheet.write_number_with_format(
            row,
            column,
            number,
            &shown_as(&format!("0.{}", "0".repeat(*places as usize))),
        ),
        (_, Some(number)) if data_type.is_integer() => {
            sheet.write_number_with_format(row, column, number, &shown_as("0"))
        }
        (_, Some(number)) if data_type.is_numeric() => sheet.write_number(row, column, number),
        (DataType::Date32 | DataType::Timestamp(..), _) => match instant() {
            Some(instant) => {
                sheet.write_datetime_with_format(row, column, instant, &shown_as(&"yyyy-mm-dd hh:mm:ss"[..text.len()]))
            }
            None => sheet.write_string(row, column, text),
        },
        _ => sheet.write_string(row, column, text),
    }
    .map(drop)
}
