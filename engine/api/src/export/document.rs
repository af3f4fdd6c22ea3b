//! A report as a workbook, or as CSV files. Each card's figure is a table, with its notes beside it.

use std::io;

use datafusion::arrow::datatypes::{DataType, TimeUnit};
use hadal_builder::Kind;
use hadal_report::{CardResult, Cells, Document, Figure, FigureColumn, NumberFormat, Shown};
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::csv::record;
use super::xlsx::{EXCEL_DIGITS, cell};
use crate::time;

const SHEET_NAME_CHARS: usize = 27;
const CELL_CHARS: usize = 32_000;

fn label(column: &FigureColumn) -> &str {
    column.style.label.as_deref().unwrap_or(&column.name)
}

/// All that must be read with a figure.
pub fn remarks(result: &CardResult) -> Vec<String> {
    let partial = result.figure.columns.iter().filter(|column| !column.partial.is_empty());
    let partial = partial.map(|column| {
        format!("The data covers only part of these periods of {}: {}.", label(column), column.partial.join(", "))
    });
    result.warnings.iter().chain(&result.figure.notes).cloned().chain(partial).collect()
}

pub fn totals(figure: &Figure) -> Option<Cells> {
    figure
        .columns
        .iter()
        .any(|column| column.total.is_some())
        .then(|| figure.columns.iter().map(|column| column.total.clone()).collect())
}

/// The report's parameters, text, remarks and receipts, as headings with their lines.
fn about(document: &Document) -> Vec<(String, String)> {
    let line = |heading: &str, text: String| (heading.to_owned(), text);
    let mut lines = vec![
        line("Report", document.name.clone()),
        line("Exported", time::second(document.exported_at)),
        line("Time zone", document.time_zone.clone()),
    ];
    lines.extend(
        document
            .parameters
            .iter()
            .map(|own| line(&own.label, if own.value.is_empty() { "(any)".into() } else { own.value.clone() })),
    );
    lines.extend(document.notes.iter().map(|note| line("Note", note.clone())));
    for card in &document.cards {
        lines.extend([line("", String::new()), line("Card", card.title.clone())]);
        match &card.content {
            Shown::Markdown { text } => lines.push(line("Text", text.clone())),
            Shown::Failed { message } => lines.push(line("Not shown", message.clone())),
            Shown::Figure { result } => {
                lines.extend(remarks(result).into_iter().map(|remark| line("Note", remark)));
                lines.extend([
                    line("Run", time::second(result.at)),
                    line("Signed by", result.receipt.signer.to_string()),
                ]);
                let Ok(receipt) = result.receipt.open() else { continue };
                lines.push(line("Query", receipt.sql));
                lines.extend(
                    receipt
                        .tables
                        .iter()
                        .map(|table| line("Table", format!("{}, version {}", table.name, table.version))),
                );
                lines.extend(
                    receipt
                        .disclosure
                        .sites
                        .iter()
                        .map(|site| line("Site", format!("{}: {}", site.site, site.headline))),
                );
                lines.extend(
                    receipt.joint.iter().flat_map(|joint| joint.lines()).map(|(heading, text)| line(heading, text)),
                );
                lines.push(line("Result's hash", receipt.result.to_string()));
            }
        }
    }
    lines
}

/// A number keeps names apart, and off those that Excel reserves.
fn short_name(number: usize, title: &str) -> String {
    let plain: String =
        title.chars().map(|c| if c.is_alphanumeric() || c == '-' { c } else { ' ' }).take(SHEET_NAME_CHARS).collect();
    format!("{number} {}", plain.trim()).trim_end().to_owned()
}

/// With formulas defused, as for any spreadsheet.
pub(crate) fn csv(figure: &Figure) -> io::Result<Vec<u8>> {
    let mut bytes = "\u{feff}".as_bytes().to_vec();
    record(figure.columns.iter().map(|column| (Some(label(column)), true)), &mut bytes)?;
    for row in &figure.rows {
        record(
            row.iter().zip(&figure.columns).map(|(cell, column)| (cell.as_deref(), !column.kind.is_number())),
            &mut bytes,
        )?;
    }
    Ok(bytes)
}

pub(crate) fn csv_files(document: &Document) -> io::Result<Vec<(String, Vec<u8>)>> {
    let mut notes = "\u{feff}".as_bytes().to_vec();
    about(document).iter().try_for_each(|(heading, text)| {
        record(
            [heading, text].into_iter().map(|cell| (Some(&**cell).filter(|cell| !cell.is_empty()), true)),
            &mut notes,
        )
    })?;
    let cards = document
        .results()
        .zip(1..)
        .map(|((title, result), number)| Ok((format!("{}.csv", short_name(number, title)), csv(&result.figure)?)));
    [Ok(("0 Read me first.csv".to_owned(), notes))].into_iter().chain(cards).collect()
}

pub(crate) fn workbook(document: &Document) -> io::Result<Vec<u8>> {
    let write = || {
        let (mut workbook, bold) = (Workbook::new(), Format::new().set_bold());
        let sheet = workbook.add_worksheet().set_name("Report")?.set_column_width(0, 18)?.set_column_width(1, 110)?;
        for ((heading, text), row) in about(document).iter().zip(0..) {
            sheet.write_string_with_format(row, 0, heading, &bold)?;
            sheet.write_string_with_format(
                row,
                1,
                text.chars().take(CELL_CHARS).collect::<String>(),
                &Format::new().set_text_wrap(),
            )?;
        }
        for ((title, result), number) in document.results().zip(1..) {
            card_sheet(workbook.add_worksheet().set_name(short_name(number, title))?, result, &bold)?;
        }
        workbook.save_to_buffer()
    };
    write().map_err(|error| io::Error::other(format!("it does not fit a workbook ({error}). Export it as CSV")))
}

fn card_sheet(sheet: &mut Worksheet, result: &CardResult, bold: &Format) -> Result<(), XlsxError> {
    let (figure, totals) = (&result.figure, totals(&result.figure));
    // Excel keeps no zone.
    let heading = |column: &FigureColumn| {
        format!("{}{}", label(column), if column.kind == Kind::ZonedTimestamp { " (UTC)" } else { "" })
    };
    sheet.write_row_with_format(0, 0, figure.columns.iter().map(heading), bold)?.set_freeze_panes(1, 0)?;
    let mut end = 0;
    for (cells, row) in figure.rows.iter().chain(&totals).zip(1..) {
        for ((text, column), position) in cells.iter().zip(&figure.columns).zip(0..) {
            text.iter().try_for_each(|text| styled_cell(sheet, row, position, text, column))?;
        }
        end = row;
    }
    if let Some(totals) = totals {
        sheet.write_string_with_format(
            end,
            totals.iter().position(Option::is_none).unwrap_or(totals.len()) as u16,
            "Total",
            bold,
        )?;
    }
    sheet.set_autofit_max_width(400).autofit();
    remarks(result).iter().zip(end + 2..).try_for_each(|(remark, row)| sheet.write_string(row, 0, remark).map(drop))
}

fn styled_cell(
    sheet: &mut Worksheet,
    row: u32,
    position: u16,
    text: &str,
    column: &FigureColumn,
) -> Result<(), XlsxError> {
    let places = |usual| {
        Some("0".repeat(column.style.decimals.unwrap_or(usual).into()))
            .filter(|zeros| !zeros.is_empty())
            .map_or(String::new(), |zeros| format!(".{zeros}"))
    };
    let code: String =
        column.style.currency.as_deref().unwrap_or("USD").chars().filter(char::is_ascii_alphabetic).collect();
    let pattern = match column.style.format {
        Some(NumberFormat::Currency) => Some(format!("[${code}] #,##0{}", places(2))),
        Some(NumberFormat::Percent) => Some(format!("0{}%", places(1))),
        _ => column.style.decimals.map(|_| format!("#,##0{}", places(0))),
    };
    // Excel would change the last digits of a long whole number, so that stays text.
    let is_short = text.split('.').next().is_some_and(|whole| whole.trim_start_matches('-').len() <= EXCEL_DIGITS);
    let number = text.parse::<f64>().ok().filter(|number| column.kind.is_number() && number.is_finite() && is_short);
    let (text, data_type) = match (column.kind, number.zip(pattern)) {
        (_, Some((number, pattern))) => {
            return sheet
                .write_number_with_format(row, position, number, &Format::new().set_num_format(pattern))
                .map(drop);
        }
        (Kind::Number, _) if is_short => (text, DataType::Float64),
        (Kind::Integer, _) => (text, DataType::Int64),
        (Kind::Boolean, _) => (text, DataType::Boolean),
        (kind, _) if kind.is_time() => (
            text.strip_suffix('Z').filter(|time| time.len() <= 19).unwrap_or(text),
            DataType::Timestamp(TimeUnit::Second, None),
        ),
        _ => (text, DataType::Utf8),
    };
    cell(sheet, row, position, text, &data_type)
}
