//! Holding a question to a network's agreement, and opening its answer.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Float64Array, RecordBatch};
use datafusion::arrow::datatypes::DataType;
use hadal_agreement::{Answered, Document, Network, Terms, run_id};
use hadal_circuit::Literal;
use hadal_crypto::Identity;
use hadal_graph::{Noises, figure_of};
use hadal_plan::{ColumnPolicy, ColumnType, Sensitivity, TablePolicy, same_name};
use hadal_planner::{Parameters, ResultColumn, names_table};

use super::in_units;
use crate::answer::{CHANCE, FORGED};
use crate::{Allowed, Amendment, MARGIN, Opened, Standing, Verdict};

/// Of the table by which a question is asked.
pub fn question_policy(network: &Network) -> TablePolicy {
    let about = network.program().about();
    let columns = [(about.parameter.0, ColumnType::Integer), (about.answer.0, ColumnType::Float)];
    let columns = columns.map(|(name, column_type)| ColumnPolicy::new(name, column_type, Sensitivity::None));
    TablePolicy { columns: columns.into(), primary_key: Vec::new(), row_tier: None }
}

pub(super) fn margin(network: &Network, noises: &Noises) -> f64 {
    in_units(noises.answer.margin(CHANCE) as f64, network.unit)
}

pub(crate) fn judge(standing: &Standing, network: &Network, number: usize, given: &Parameters) -> Verdict {
    let (terms, parameter) = (standing.document.terms(), network.program().about().parameter.0);
    let (me, text) = (&terms.members[standing.me].name, given.get(parameter).map_or("", String::as_str));
    let Some(percent) = text.trim().parse::<u64>().ok().filter(|own| *own <= 100) else {
        return Verdict::Mistyped(format!(
            "${parameter} must be a whole percentage, from 0 to 100, and \"{text}\" is not"
        ));
    };
    let (mut amended, mut reasons, mut changes) = (network.clone(), Vec::new(), Vec::new());
    let (question, allowed) =
        (&mut amended.questions[number], Allowed { query: number, values: vec![Literal::Number(percent.into())] });
    if !question.recipients.iter().any(|own| same_name(own, me)) {
        reasons.push(format!("only {} may receive the answer of {}", question.recipients.join(", "), question.name));
        changes.push(format!("let {me} receive {}", question.name));
        question.recipients.push(me.clone());
    }
    if question.percent_in(&allowed.values).is_none() {
        let (least, most) = question.percent;
        reasons.push(format!("${parameter} must be from {least} to {most}"));
        changes.push(format!("let ${parameter} be {percent}"));
        question.percent = (least.min(percent), most.max(percent));
    }
    let (cost, budget) = (question.cost(), &mut amended.budget);
    let needed = super::words::spent(standing.document, network, standing.debits, standing.now) + cost;
    if !needed.is_within(budget.total()) && (!reasons.is_empty() || !(standing.is_stored)(&allowed)) {
        reasons.push(format!("it costs {cost}, and less than that is left in the members' budgets"));
        changes.push("raise the budget by what one run lacks".to_owned());
        budget.raise_to(needed);
    }
    if reasons.is_empty() {
        return Verdict::Allowed(allowed);
    }
    let terms = Terms { network: Some(amended), ..terms.written() };
    Verdict::Forbidden(reasons.join(", and "), Some(Box::new(Amendment { terms, summary: changes.join(", and ") })))
}

/// For SQL that is none of the questions'.
pub(crate) fn unknown(network: &Network, sql: &str) -> Verdict {
    let about = network.program().about();
    let name = network.questions.iter().map(|own| &own.name).find(|name| names_table(sql, name));
    let (answer, parameter, name) = (about.answer.0, about.parameter.0, name.map_or("a question", String::as_str));
    let reason = format!(
        "a network has no rows to query, and gives one figure for {name}. Select just {answer}, where {parameter} equals a percentage"
    );
    Verdict::Forbidden(reason, None)
}

/// Each member with a vertex has sealed its share. `document` is the agreement under which it was answered.
pub fn open_figure(
    document: &Document,
    noises: &Noises,
    answered: &Answered,
    recipient: &Identity,
) -> Result<Opened, String> {
    let (terms, run) = (document.terms(), run_id(&answered.ask, &answered.inputs));
    let network = terms.network.as_ref().ok_or(FORGED)?;
    let share = |(at, member): (usize, &hadal_agreement::Member)| {
        let blocks = answered.envelopes.get(at)?.open(run, recipient, member.url().ok()?.fingerprint)?;
        Some(u64::from_le_bytes(blocks.concat().try_into().ok()?))
    };
    let shares = network.owners(terms).into_iter().enumerate().map(share).collect::<Option<Vec<_>>>().ok_or(FORGED)?;
    // No true answer is below 0, so this only brings it nearer.
    let (figure, name) = (in_units(figure_of(shares).max(0) as f64, network.unit), network.program().about().answer.0);
    let cells = [(name.to_owned(), figure), (format!("{name}{MARGIN}"), margin(network, noises))];
    let columns =
        cells.iter().map(|(name, _)| ResultColumn::of(name.clone(), &DataType::Float64, None, false)).collect();
    let arrays = cells.map(|(name, value)| (name, Arc::new(Float64Array::from(vec![value])) as ArrayRef, true));
    Ok(Opened { columns, rows: RecordBatch::try_from_iter_with_nullable(arrays).map_err(|error| error.to_string())? })
}

/// `None` for its coordinator.
pub(crate) fn without(network: &Network, member: &str) -> Option<Network> {
    let (mut rest, is_other) = (network.clone(), |own: &String| !same_name(own, member));
    rest.sources.retain(|own| is_other(&own.member));
    rest.collusion = rest.collusion.min(rest.sources.len().saturating_sub(1));
    rest.buckets.iter_mut().for_each(|bucket| bucket.members.retain(is_other));
    // With nobody left to shock, a question would come to shock everybody.
    rest.questions.retain(|own| {
        own.recipients.iter().any(is_other) && (own.shocked.is_empty() || own.shocked.iter().any(is_other))
    });
    for question in &mut rest.questions {
        [&mut question.recipients, &mut question.shocked].into_iter().for_each(|own| own.retain(is_other));
    }
    is_other(&network.coordinator).then_some(rest)
}
