//! A report in each of the command line's formats.

use std::io::{self, IsTerminal};
use std::path::Path;

use clap::ValueEnum;
use hadal_api::{DocumentFormat, Engine, ExportPreview, Failure, remarks, totals};
use hadal_report::{Document, Figure, Shown};

use super::{Delivery, Format, pdf};
use crate::arguments::misuse;
use crate::output::{print_bytes, time, warn};

pub(super) fn format_of(delivery: &Delivery, default: Format) -> Format {
    let extension =
        delivery.output.as_ref().and_then(|path| Path::new(path).extension()?.to_str().map(str::to_lowercase));
    let by_extension = extension.as_deref().and_then(|extension| match extension {
        "toml" => Some(Format::Definition),
        "zip" => Some(Format::Csv),
        "txt" => Some(Format::Text),
        "htm" => Some(Format::Html),
        other => Format::from_str(other, true).ok(),
    });
    let format =
        delivery.format.or(by_extension).unwrap_or(if delivery.card.is_some() { Format::Csv } else { default });
    let is_archive = format == Format::Csv && delivery.card.is_none();
    if extension.is_some() && by_extension.or(delivery.format).is_none() {
        misuse("no format goes by this extension. Name one with --format");
    } else if delivery.card.is_some() && format != Format::Csv {
        misuse("--card goes with --format csv");
    } else if is_archive && extension.as_deref() == Some("csv") {
        misuse("a report has several tables. Name one with --card, or write them all to a .zip file");
    } else if delivery.output.is_none()
        && io::stdout().is_terminal()
        && (is_archive || matches!(format, Format::Html | Format::Pdf | Format::Xlsx))
    {
        misuse("this format is not for a terminal. Name a file with --output");
    }
    format
}

pub(super) async fn bytes(engine: &Engine, path: Option<String>, bytes: Vec<u8>) -> Result<(), Failure> {
    print_bytes(&engine.write_file(path, bytes.into()).await?)
}

pub(super) async fn document(
    engine: &Engine,
    preview: ExportPreview,
    format: Format,
    delivery: Delivery,
) -> Result<(), Failure> {
    let Delivery { output, card, allow_high, .. } = delivery;
    let export = |format| engine.report_file(&preview, format, allow_high);
    let json = |json: serde_json::Result<String>| json.map(|json| (json + "\n").into_bytes()).map_err(Failure::other);
    let content = match (format, card) {
        (_, Some(card)) => {
            let results = preview.document.results().filter(|(title, _)| hadal_plan::same_name(title, &card));
            results.take(1).flat_map(|(_, result)| remarks(result)).for_each(|remark| warn(Some(remark)));
            preview.card_csv(&card, allow_high)?
        }
        (Format::Html, _) => export(DocumentFormat::Html)?,
        (Format::Pdf, _) => {
            // Printing already writes beside it.
            engine.allow_output(output.as_ref())?;
            pdf::print(&export(DocumentFormat::Html)?, output.as_deref())?
        }
        (Format::Xlsx, _) => export(DocumentFormat::Xlsx)?,
        (Format::Csv, _) => export(DocumentFormat::Csv)?,
        (Format::Receipts, _) => json(serde_json::to_string_pretty(&preview.document.receipts()))?,
        (Format::Json, _) => {
            preview.refuse_high(allow_high)?;
            json(serde_json::to_string_pretty(&preview.document))?
        }
        // On the analyst's own terminal it is a view, and not an export.
        (Format::Text | Format::Definition, _) if output.is_none() && io::stdout().is_terminal() => {
            return bytes(engine, output, text(&preview.document).into_bytes()).await;
        }
        (Format::Text | Format::Definition, _) => {
            preview.refuse_high(allow_high)?;
            text(&preview.document).into_bytes()
        }
    };
    engine.note_report_export(&preview.document, output.as_ref())?;
    bytes(engine, output, content).await
}

fn text(document: &Document) -> String {
    let mut lines = vec![document.name.clone()];
    lines.extend(
        document
            .parameters
            .iter()
            .map(|own| format!("{}: {}", own.label, if own.value.is_empty() { "(any)" } else { &own.value })),
    );
    lines.extend(document.notes.iter().cloned());
    for card in &document.cards {
        lines.extend([String::new()].into_iter().chain((!card.title.is_empty()).then(|| card.title.clone())));
        match &card.content {
            Shown::Markdown { text } => lines.extend(text.lines().map(str::to_owned)),
            Shown::Failed { message } => lines.push(message.clone()),
            Shown::Figure { result } => lines.extend(
                table(&result.figure)
                    .into_iter()
                    .chain(remarks(result))
                    .chain([format!("Run at {}.", time(result.at))]),
            ),
        }
    }
    lines.into_iter().map(|line| line.replace(char::is_control, " ") + "\n").collect()
}

fn table(figure: &Figure) -> Vec<String> {
    let heading =
        figure.columns.iter().map(|column| column.style.label.clone().unwrap_or_else(|| column.name.clone())).collect();
    let spelled = |cells: &[Option<String>], missing: &str| {
        cells.iter().map(|cell| cell.clone().unwrap_or_else(|| missing.into())).collect()
    };
    let rows =
        figure.rows.iter().map(|row| spelled(row, "NULL")).chain(totals(figure).map(|totals| spelled(&totals, "")));
    let rows: Vec<Vec<String>> = [heading].into_iter().chain(rows).collect();
    let widths: Vec<_> = (0..figure.columns.len())
        .map(|at| rows.iter().map(|row| row[at].chars().count().min(80)).max().unwrap_or(0))
        .collect();
    let line = |row: &Vec<String>| {
        let padded = row.iter().zip(&widths).zip(&figure.columns).map(|((cell, width), column)| {
            if column.kind.is_number() { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
        });
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    let (mut lines, rule): (Vec<_>, _) =
        (rows.iter().map(line).collect(), line(&widths.iter().map(|width| "-".repeat(*width)).collect()));
    if totals(figure).is_some() {
        lines.insert(lines.len() - 1, rule.clone());
    }
    lines.insert(1, rule);
    lines
}
