//! A card's SQL under its report's time zone, parameters and rule for small groups.

use hadal_builder::{Query, Question, Settings, Source, Suppression};
use hadal_crypto::Digest;
use hadal_plan::{Sensitivity, same_name};
use hadal_planner::{Parameters, parameter_names};
use hadal_report::{Bound, CardContent, Chart, Report, SmallGroups};

use crate::builder::{FROM_LATER, Shelf, Written};
use crate::{Failure, FailureKind};

pub(super) struct Prepared {
    pub(super) written: Written,
    pub(super) parameters: Parameters,
    pub(super) chart: Chart,
    /// The least size of a group, if the report has one, and the queries that count the smaller groups.
    pub(super) suppression: Option<(u64, Vec<String>)>,
    /// The high columns of the tables that it names. What a result flags and masks depends on them.
    high: Vec<String>,
}

impl Prepared {
    pub(super) fn fingerprint(&self) -> Digest {
        let all = (&self.written.sql, &self.parameters, &self.chart, &self.suppression, &self.high);
        Digest::of(&serde_json::to_vec(&all).expect("a card is plain data"))
    }
}

pub(super) fn prepare(
    shelf: &Shelf,
    report: &Report,
    content: &CardContent,
    bound: &Bound,
) -> Result<Prepared, Failure> {
    let CardContent::Query { saved, chart } = content else { return Err(Failure::other(FROM_LATER)) };
    let saved = shelf.saved.iter().find(|known| known.id == *saved);
    let saved = saved.ok_or_else(|| Failure::other("its saved query has been deleted. Remove the card"))?;
    let rule = report.small_groups.as_ref().map(|rule| suppression(shelf, rule)).transpose()?;
    let unset = if matches!(saved.query, Query::Steps { .. }) { bound.unset.clone() } else { Vec::new() };
    let settings = Settings { unset, suppression: rule, has_one_zone: true };
    let question = match &saved.query {
        Query::Steps { question } => Some(Question { time_zone: report.time_zone.clone(), ..question.clone() }),
        Query::Sql { sql } => settings.suppression.as_ref().map(|_| Question::of(Source::Sql { sql: sql.clone() })),
        Query::Unreadable { .. } => None,
    };
    let compiled = question.map(|question| shelf.compile(&question, &settings));
    let suppressed = compiled.as_ref().map(|compiled| compiled.suppressed.clone()).unwrap_or_default();
    let written = match (compiled, &report.small_groups) {
        (Some(compiled), Some(rule)) if compiled.is_personal && compiled.sql.is_ok() => return Err(withheld(rule)),
        // SQL that is about nobody runs as it was written.
        (Some(compiled), _)
            if matches!(saved.query, Query::Steps { .. }) || compiled.sql.is_err() || !suppressed.is_empty() =>
        {
            Written { sql: compiled.sql.map_err(Failure::sql)?, columns: compiled.columns, warnings: compiled.warnings }
        }
        _ => shelf.write(&saved.query)?,
    };

    let mut parameters = Parameters::new();
    for name in parameter_names(&written.sql)? {
        let own = saved.parameters.get(&name).filter(|_| !bound.unset.contains(&name));
        let value = match (bound.faults.get(&name), bound.values.get(&name).or(own)) {
            (Some(fault), _) => return Err(Failure::sql(fault)),
            (_, Some(value)) => value.clone(),
            _ if bound.unset.contains(&name) => {
                return Err(Failure::sql(format!("this card needs a value for ${name}. Give the parameter one")));
            }
            _ => {
                return Err(Failure::sql(format!(
                    "this card uses ${name}, and the report has no such parameter. Add it in the report's settings"
                )));
            }
        };
        parameters.insert(name, value);
    }
    let suppression = report.small_groups.as_ref().map(|rule| (rule.least, suppressed));
    let words = written.sql.to_lowercase().replace("\"\"", "\"");
    let named = shelf.tables.iter().filter(|table| words.contains(&table.name.to_lowercase()));
    let high = named.flat_map(|table| &table.policy.columns).filter(|column| column.sensitivity == Sensitivity::High);
    let high = high.map(|column| column.name.clone()).collect();
    Ok(Prepared { high, written, parameters, chart: chart.as_deref().unwrap_or(&saved.chart).clone(), suppression })
}

/// With a column gone, tables that are about people would pass for others.
fn suppression(shelf: &Shelf, rule: &SmallGroups) -> Result<Suppression, Failure> {
    let exists = |person: &&String| {
        let (table, column) = person.split_once('.').unwrap_or_default();
        shelf.tables.iter().any(|known| same_name(&known.name, table) && known.policy.position(column).is_some())
    };
    match rule.people.iter().find(|person| !exists(person)) {
        Some(gone) => Err(Failure::sql(format!(
            "small groups cannot be suppressed, because there is no column {gone}. Choose another in the report's settings"
        ))),
        None => Ok(Suppression { least: rule.least, people: rule.people.clone() }),
    }
}

fn withheld(rule: &SmallGroups) -> Failure {
    let message = format!(
        "Withheld: this report suppresses groups of fewer than {} people, and this card lists single people, or its people cannot be counted. \
         Summarize it in the builder, over rows that have {}",
        rule.least,
        rule.people.join(" or ")
    );
    Failure::new(FailureKind::Policy, message)
}
