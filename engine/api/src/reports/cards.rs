//! Running a report's cards, one apart from another, and keeping their results.

use hadal_plan::{Disclosure, Sensitivity};
use hadal_planner::Parameters;
use hadal_report::TableVersion;
use hadal_report::{
    Bound, Card, CardContent, CardResult, Receipt, Report, SignedReceipt, bind, mask, mask_name, shape, today_in,
};
use hadal_workspace::{LastResult, TableRecord, now_ms};
use serde::Serialize;
use ts_rs::TS;

use super::prepare::{Prepared, prepare};
use crate::builder::{Shelf, Written, with_answer};
use crate::engine::held;
use crate::failure::blocking;
use crate::queries::Provenance;
use crate::{Engine, Failure, FailureKind};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CardState {
    pub card: String,
    /// Its last result.
    pub result: Option<CardResult>,
    /// The result is not that of the card as it is now, with these parameter values.
    pub outdated: bool,
    /// The tables that have changed since the result.
    pub changed_tables: Vec<String>,
    /// Why it cannot run, or from `runCard` why that run failed.
    pub failure: Option<Failure>,
    /// What a run would disclose.
    pub disclosure: Option<Disclosure>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ReportState {
    /// The values that were asked for, or else those of the last run, or else the defaults.
    pub parameters: Parameters,
    /// The same, as the cards' queries get them.
    pub bound: Parameters,
    /// One for each card that is not Markdown.
    pub cards: Vec<CardState>,
}

/// A value for each of the report's parameters, and for no other.
pub(super) fn values_for(report: &Report, given: &Parameters) -> Result<(Parameters, Bound), Failure> {
    let values = report
        .parameters
        .iter()
        .map(|own| (own.name.clone(), given.get(&own.name).unwrap_or(&own.default).clone()))
        .collect();
    let bound = bind(&report.parameters, &values, today_in(report.time_zone.as_deref()).map_err(Failure::other)?);
    Ok((values, bound))
}

fn last_result(shelf: &Shelf, report: &Report, card: &Card) -> Result<Option<LastResult>, Failure> {
    Ok(shelf.session.client.workspace().read(|catalog| catalog.get(&LastResult::name_of(&report.id, &card.id)))?)
}

impl Engine {
    pub async fn report_state(&self, id: String, parameters: Option<Parameters>) -> Result<ReportState, Failure> {
        let (report, shelf) = (self.report(&id)?, self.shelf()?);
        let cards: Vec<_> =
            report.cards.iter().filter(|card| !matches!(card.content, CardContent::Markdown { .. })).collect();
        let results = cards.iter().map(|card| last_result(&shelf, &report, card)).collect::<Result<Vec<_>, _>>()?;
        let latest = || results.iter().flatten().max_by_key(|last| last.result.at).map(|last| last.parameters.clone());
        let (parameters, bound) = values_for(&report, &parameters.or_else(latest).unwrap_or_default())?;
        let mut states = Vec::new();
        for (card, last) in cards.into_iter().zip(results) {
            states.push(self.card_state(&shelf, card, &prepare(&shelf, &report, &card.content, &bound), last).await?);
        }
        Ok(ReportState { parameters, bound: bound.values, cards: states })
    }

    async fn card_state(
        &self,
        shelf: &Shelf,
        card: &Card,
        prepared: &Result<Prepared, Failure>,
        last: Option<LastResult>,
    ) -> Result<CardState, Failure> {
        let (disclosure, failure) = match prepared {
            Ok(prepared) => {
                let explanation = self.explain(prepared.written.sql.clone(), prepared.parameters.clone()).await?;
                (explanation.disclosure, explanation.failure.map(|failure| Failure { span: None, ..failure }))
            }
            Err(failure) => (None, Some(failure.clone())),
        };
        let read = last
            .as_ref()
            .and_then(|last| last.result.receipt.open().ok())
            .map(|receipt| receipt.tables)
            .unwrap_or_default();
        let changed = read.into_iter().filter(|read| shelf.tables.iter().all(|table| table.manifest != read.manifest));
        Ok(CardState {
            card: card.id.clone(),
            outdated: last
                .as_ref()
                .is_some_and(|last| !prepared.as_ref().is_ok_and(|now| now.fingerprint() == last.fingerprint)),
            result: last.map(|last| last.result),
            changed_tables: changed.map(|table| table.name).collect(),
            failure,
            disclosure,
        })
    }

    pub async fn run_card(&self, report: String, card: String, parameters: Parameters) -> Result<CardState, Failure> {
        let (report, shelf) = (self.report(&report)?, self.shelf()?);
        let card = report
            .cards
            .iter()
            .find(|known| known.id == card)
            .ok_or_else(|| Failure::other("this card has been removed"))?;
        let (parameters, bound) = values_for(&report, &parameters)?;
        let prepared = prepare(&shelf, &report, &card.content, &bound);
        let state = self.card_state(&shelf, card, &prepared, last_result(&shelf, &report, card)?).await?;
        let (Ok(prepared), None) = (prepared, &state.failure) else { return Ok(state) };

        let stop = held(&shelf.session.running).entry(report.id.clone()).or_default().clone();
        let fingerprint = prepared.fingerprint();
        let outcome = stop.run_until_cancelled(self.answer_card(prepared)).await;
        let result = match outcome.unwrap_or_else(|| Err(Failure::new(FailureKind::Cancelled, "the run was stopped"))) {
            Ok(result) => result,
            Err(failure) => return Ok(CardState { failure: Some(failure), ..state }),
        };
        let last = LastResult {
            report: report.id.clone(),
            card: card.id.clone(),
            fingerprint,
            parameters,
            result: result.clone(),
        };
        let rule = report.small_groups.clone();
        self.transact(move |catalog| {
            let now = catalog.get::<Report>(&last.report)?;
            let still_holds =
                now.is_some_and(|now| now.small_groups == rule && now.cards.iter().any(|card| card.id == last.card));
            // Rows may have been erased while it ran.
            let is_current = |read: &TableVersion| {
                catalog
                    .get::<TableRecord>(&read.name)
                    .is_ok_and(|now| now.is_some_and(|now| now.manifest.digest() == read.manifest))
            };
            let is_current = last
                .result
                .receipt
                .open()
                .is_ok_and(|receipt| receipt.joint.is_some() || receipt.tables.iter().all(is_current));
            Ok(if still_holds && is_current { catalog.put(&last) } else { Ok(()) }?)
        })
        .await?;
        Ok(CardState { result: Some(result), outdated: false, changed_tables: Vec::new(), ..state })
    }

    async fn answer_card(
        &self,
        Prepared { written, parameters, chart, suppression, .. }: Prepared,
    ) -> Result<CardResult, Failure> {
        let run = self.session()?.ask(written.sql.clone(), parameters.clone()).await?;
        let Provenance { disclosure, tables, sites, joint } =
            run.provenance().ok_or_else(|| Failure::other("the run left no record"))?;
        let Written { sql, columns: outlined, mut warnings } = written;
        let names: Vec<_> = outlined.iter().map(|column| column.heading.clone()).collect();
        let notes = run.status().notes;
        let mut figure = blocking(move || with_answer(&run, &outlined, |answer| shape(answer, &chart))).await?;
        figure.notes.extend(notes);
        if let Some((least, counts)) = suppression {
            figure.notes.push(self.suppression_note(least, counts, &parameters).await?);
        }

        let columns = disclosure.sites.iter().flat_map(|site| &site.columns);
        let high: Vec<_> = columns
            .filter(|column| column.sensitivity == Sensitivity::High)
            .map(|column| column.column.clone())
            .collect();
        for name in figure.columns.iter().map(|column| &column.name).chain(&names) {
            let masked = mask_name(name, &high);
            figure.notes.iter_mut().chain(&mut warnings).for_each(|remark| *remark = remark.replace(name, &masked));
        }
        figure.columns.iter_mut().for_each(|column| column.name = mask_name(&column.name, &high));
        let masked = mask(&sql, &high).map_err(Failure::sql)?;
        let shown =
            |(name, value): (String, String)| (name.clone(), (!masked.parameters.contains(&name)).then_some(value));
        let (at, parameters) = (now_ms(), parameters.into_iter().map(shown).collect());
        let receipt = Receipt {
            format: Receipt::FORMAT,
            at,
            sql: masked.sql,
            parameters,
            tables,
            sites,
            disclosure,
            joint,
            result: figure.digest(),
        };
        Ok(CardResult { at, figure, warnings, receipt: receipt.sign(self.session()?.client.workspace().identity()) })
    }

    async fn suppression_note(
        &self,
        least: u64,
        counts: Vec<String>,
        parameters: &Parameters,
    ) -> Result<String, Failure> {
        if counts.is_empty() {
            return Ok(
                "Nothing is suppressed here: none of this card's tables has a column that identifies people.".into()
            );
        }
        let mut groups = 0;
        for sql in counts {
            let rows = self.ask_cells(sql, parameters.clone()).await?;
            groups += rows.iter().flatten().flatten().filter_map(|count| count.parse::<u64>().ok()).sum::<u64>();
        }
        let counted = match groups {
            0 => "No group has".to_owned(),
            1 => "Suppressed: 1 group with".to_owned(),
            _ => format!("Suppressed: {groups} groups with"),
        };
        Ok(format!("{counted} fewer than {least} people. A figure that rests on fewer is left empty."))
    }

    pub async fn cancel_report(&self, id: String) -> Result<(), Failure> {
        held(&self.session()?.running).remove(&id).inspect(|running| running.cancel());
        Ok(())
    }

    pub async fn read_receipt(&self, receipt: SignedReceipt) -> Result<Receipt, Failure> {
        let verified = receipt.verify(&self.session()?.client.setup().verifier);
        verified.map_err(|fault| Failure::other(format!("this receipt cannot be trusted: {fault}")))
    }
}
