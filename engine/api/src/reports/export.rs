//! A report's export. It is previewed first, and then just what was previewed is written.

use std::sync::Arc;

use hadal_plan::{Sensitivity, TableFacts, same_name};
use hadal_planner::Parameters;
use hadal_report::{
    CardContent, Document, ParameterKind, ReportParameter, Shown, ShownCard, ShownParameter, sealed_html, sealed_zip,
};
use hadal_workspace::now_ms;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::CardState;
use super::cards::values_for;
use crate::engine::Session;
use crate::export::{deliver, document};
use crate::failure::blocking;
use crate::{Engine, Failure, FailureKind};

const VIEWER: &str = "hadal-viewer.js";

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExportPreview {
    pub id: String,
    /// All that will leave.
    pub document: Document,
    /// Where it shows raw `high` values, in words. Any needs `allowHigh`.
    pub raw_high: Vec<String>,
}

/// `csv` is a zip archive with a file for each card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum DocumentFormat {
    Html,
    Xlsx,
    Csv,
}

pub(crate) struct Previewed {
    document: Document,
    raw_high: Vec<String>,
}

impl Engine {
    pub async fn preview_export(&self, report: String, parameters: Parameters) -> Result<ExportPreview, Failure> {
        let mut states = self.report_state(report.clone(), Some(parameters.clone())).await?.cards;
        for state in states.iter_mut().filter(|state| state.outdated || state.result.is_none()) {
            *state = self.run_card(report.clone(), state.card.clone(), parameters.clone()).await?;
        }
        self.preview_of(&report, &parameters, &states)
    }

    /// The preview of cards in these states.
    pub fn preview_of(
        &self,
        report: &str,
        parameters: &Parameters,
        states: &[CardState],
    ) -> Result<ExportPreview, Failure> {
        let mut report = self.report(report)?;
        let (values, bound) = values_for(&report, parameters)?;
        report.cards.sort_by_key(|card| (card.place.y, card.place.x));
        let cards = report.cards.iter().map(|card| {
            let content = match &card.content {
                CardContent::Markdown { text } => Shown::Markdown { text: text.clone() },
                _ => shown(states.iter().find(|state| state.card == card.id)),
            };
            ShownCard { title: card.title.clone(), place: card.place, content }
        });
        let cards: Vec<_> = cards.collect();
        let results = cards.iter().filter_map(|card| {
            if let Shown::Figure { result } = &card.content { Some((&card.title, result)) } else { None }
        });
        let mut raw_high: Vec<_> =
            results.clone().filter_map(|(title, result)| raw_columns(title, &result.figure)).collect();
        let receipts: Vec<_> = results.filter_map(|(_, result)| result.receipt.open().ok()).collect();
        let (tables, mut parameters) = (self.shelf()?.tables, Vec::new());
        for own in &report.parameters {
            let (names, value) = (own.names(), &values[&own.name]);
            let uses: Vec<_> = receipts
                .iter()
                .flat_map(|receipt| names.iter().filter_map(|name| receipt.parameters.get(name)))
                .collect();
            if !uses.is_empty() && (uses.contains(&&None) || lists_high(own, &tables)) {
                raw_high.push(format!(
                    "The parameter {} may be compared with a high column, and its value is shown.",
                    own.title()
                ));
            }
            let dates: Vec<_> = names.iter().filter_map(|name| bound.values.get(name).cloned()).collect();
            let value = match value {
                // No receipt vouches for it, and no figure depends on it.
                _ if uses.is_empty() && !value.is_empty() => "(not used)".to_owned(),
                _ if own.kind != ParameterKind::DateRange || dates.is_empty() => value.clone(),
                _ if value.contains("..") => dates.join(" to "),
                _ => format!("{value} ({})", dates.join(" to ")),
            };
            parameters.push(ShownParameter { label: own.title().to_owned(), value });
        }
        let document = Document {
            name: report.name.clone(),
            exported_at: now_ms(),
            time_zone: report.time_zone.clone().unwrap_or_else(|| "UTC".into()),
            parameters,
            notes: Vec::from_iter(
                report
                    .small_groups
                    .as_ref()
                    .map(|rule| format!("Groups of fewer than {} people are suppressed.", rule.least)),
            ),
            cards,
        };
        let id = self
            .session()?
            .previews
            .add(Arc::new(Previewed { document: document.clone(), raw_high: raw_high.clone() }));
        Ok(ExportPreview { id, document, raw_high })
    }

    /// For the command line's own formats, and for where it puts them.
    pub fn note_report_export(&self, document: &Document, path: Option<&String>) -> Result<(), Failure> {
        let receipts = document.results().filter_map(|(_, result)| result.receipt.open().ok());
        self.note_export(
            Some(hadal_client::Exit::Reports),
            &format!("the report {}", document.name),
            receipts.flat_map(|receipt| receipt.tables).map(|read| read.name),
            path,
        )
    }

    /// The file, for a caller that will note where it goes.
    pub fn report_file(
        &self,
        preview: &ExportPreview,
        format: DocumentFormat,
        allow_high: bool,
    ) -> Result<Vec<u8>, Failure> {
        preview.refuse_high(allow_high)?;
        file(&*self.session()?, &preview.document, format)
    }

    pub async fn export_report(
        &self,
        preview: String,
        format: DocumentFormat,
        allow_high: bool,
        path: Option<String>,
    ) -> Result<Vec<u8>, Failure> {
        self.allow_output(path.as_ref())?;
        let session = self.session()?;
        let previewed = session.previews.get(&preview)?;
        refuse_high(&previewed.raw_high, allow_high)?;
        self.note_report_export(&previewed.document, path.as_ref())?;
        blocking(move || {
            let bytes = file(&session, &previewed.document, format)?;
            deliver(path, |output| output.write_all(&bytes))
        })
        .await
    }
}

impl ExportPreview {
    /// One card as CSV. A single file has no room for notes or a receipt.
    pub fn card_csv(&self, title: &str, allow_high: bool) -> Result<Vec<u8>, Failure> {
        let found = self.document.results().find(|(own, _)| same_name(own, title));
        let (title, result) =
            found.ok_or_else(|| Failure::other(format!("the report has no card {title} with a result")))?;
        refuse_high(&Vec::from_iter(raw_columns(title, &result.figure)), allow_high)?;
        document::csv(&result.figure).map_err(Failure::other)
    }

    pub fn refuse_high(&self, allow_high: bool) -> Result<(), Failure> {
        refuse_high(&self.raw_high, allow_high)
    }
}

fn refuse_high(places: &[String], allow_high: bool) -> Result<(), Failure> {
    match places.is_empty() || allow_high {
        true => Ok(()),
        false => Err(Failure::policy(format!(
            "this would export raw values of high columns. {} Confirm that they may leave (--allow-high), or take them out",
            places.join(" ")
        ))),
    }
}

fn shown(state: Option<&CardState>) -> Shown {
    match state {
        Some(CardState { failure: None, result: Some(result), changed_tables, .. }) => {
            let mut result = Box::new(result.clone());
            result.warnings.extend(
                changed_tables.iter().map(|table| format!("The table {table} has changed since this was run.")),
            );
            Shown::Figure { result }
        }
        Some(CardState { failure: Some(failure), .. }) if failure.kind == FailureKind::Policy => {
            Shown::Failed { message: failure.message.clone() }
        }
        // Any other message may quote a value.
        _ => Shown::Failed { message: "This card could not be run. Open the report in Hadal to see why.".into() },
    }
}

fn raw_columns(title: &str, figure: &hadal_report::Figure) -> Option<String> {
    let names: Vec<_> = figure.columns.iter().filter(|column| column.raw_high).map(|column| &*column.name).collect();
    (!names.is_empty() && !figure.rows.is_empty()).then(|| format!("The card \"{title}\" shows {}.", names.join(", ")))
}

fn lists_high(parameter: &ReportParameter, tables: &[TableFacts]) -> bool {
    let (table, column) = parameter.from.as_deref().and_then(|from| from.split_once('.')).unwrap_or_default();
    let policy = tables.iter().find(|known| same_name(&known.name, table)).map(|table| &table.policy);
    policy
        .and_then(|policy| policy.columns.get(policy.position(column)?))
        .is_some_and(|column| column.sensitivity == Sensitivity::High)
}

fn file(session: &Session, document: &Document, format: DocumentFormat) -> Result<Vec<u8>, Failure> {
    let identity = session.client.workspace().identity();
    let written = match format {
        DocumentFormat::Html => {
            let beside = || session.client.setup().worker_program.with_file_name(VIEWER);
            let path = std::env::var_os("HADAL_VIEWER").map_or_else(beside, Into::into);
            let viewer = std::fs::read_to_string(&path).map_err(|error| {
                Failure::other(format!(
                    "cannot read {}, which draws an HTML export: {error}. `npm start` or `npm run build` makes it",
                    path.display()
                ))
            })?;
            Ok(sealed_html(document, &viewer, identity))
        }
        DocumentFormat::Xlsx => {
            document::workbook(document).and_then(|workbook| sealed_zip(Some(workbook), &[], document, identity))
        }
        DocumentFormat::Csv => {
            document::csv_files(document).and_then(|files| sealed_zip(None, &files, document, identity))
        }
    };
    written.map_err(|error| Failure::other(format!("cannot make the export: {error}")))
}
