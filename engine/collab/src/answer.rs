//! Opening an answer, and giving each noisy figure its margin.

use std::collections::BTreeSet;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, Float64Array, RecordBatch};
use datafusion::arrow::compute::concat_batches;
use datafusion::arrow::datatypes::{DataType, Field, Float64Type, Int64Type, Schema};
use hadal_agreement::{Answered, Document, Estimate, Method, QueryPlan, run_id};
use hadal_circuit::Flag;
use hadal_crypto::Identity;
use hadal_oblivious_owner::unpadded;
use hadal_oblivious_site::{Action, AnswerBlock, Program, Release};
use hadal_planner::ResultColumn;
use hadal_shares_site::combine;

/// Ends the name of a column that has another's margin.
pub const MARGIN: &str = " ±";
/// That a figure is further off than its margin.
pub(crate) const CHANCE: f64 = 0.05;
pub(crate) const FORGED: &str =
    "the answer is not the one that the agreed workers sealed for this run. Do not trust it, and look into your worker";

pub struct Opened {
    pub columns: Vec<ResultColumn>,
    pub rows: RecordBatch,
}

pub(crate) fn release(program: &Program) -> Option<&Release> {
    program.steps.iter().find_map(|step| if let Action::Release(release) = &step.action { Some(release) } else { None })
}

/// The columns that are worked out from noisy figures in some other way than as a mean.
pub(crate) fn without_margins(plan: &QueryPlan) -> Vec<&str> {
    let mut noisy =
        BTreeSet::from_iter(release(&plan.program).into_iter().flat_map(|own| &own.terms).map(|term| term.id));
    for step in &plan.program.steps {
        let made = match &step.action {
            Action::Compute(values) => values.iter().map(|(id, expr)| (*id, Vec::from_iter(expr.columns()))).collect(),
            Action::Window { calls, .. } => {
                calls.iter().map(|(id, call)| (*id, Vec::from_iter(call.columns()))).collect()
            }
            _ => Vec::new(),
        };
        for (id, from) in made {
            noisy.extend(from.iter().any(|own| noisy.contains(own)).then_some(id));
        }
    }
    let columns = plan.columns.iter().zip(&plan.program.outputs);
    columns
        .filter(|(column, id)| column.estimate.is_none() && noisy.contains(id))
        .map(|(column, _)| &column.name[..])
        .collect()
}

/// Of a total, or of a mean's sum and its count, in the column's own units.
pub(crate) fn margins(program: &Program, estimate: &Estimate) -> Option<(f64, Option<f64>)> {
    let (noises, chance) = (release(program)?.noises()?, if estimate.count.is_some() { CHANCE / 2.0 } else { CHANCE });
    let margin = |term: usize| noises.get(term).map(|noise| noise.margin(chance) as f64);
    Some((
        margin(estimate.term)? / 10f64.powi(estimate.places as i32),
        estimate.count.and_then(|(term, _)| margin(term)),
    ))
}

fn margin_column(plan: &QueryPlan, at: usize, rows: &RecordBatch) -> Option<ArrayRef> {
    let estimate = plan.columns[at].estimate?;
    let (total, of_count) = margins(&plan.program, &estimate)?;
    let Some(((_, counts), of_count)) = estimate.count.zip(of_count) else {
        return Some(Arc::new(Float64Array::from(vec![total; rows.num_rows()])));
    };
    let (means, counts) = (
        rows.column(at).as_primitive_opt::<Float64Type>()?,
        rows.columns().get(counts)?.as_primitive_opt::<Int64Type>()?,
    );
    let margin = |(mean, count): (Option<f64>, Option<i64>)| {
        Some(((total + mean?.abs() * of_count) / count? as f64 * 1e4).ceil() / 1e4)
    };
    Some(Arc::new(Float64Array::from_iter(means.iter().zip(counts).map(margin))))
}

fn blocks(document: &Document, answered: &Answered, recipient: &Identity) -> Option<Result<Vec<AnswerBlock>, String>> {
    let (terms, run) = (document.terms(), run_id(&answered.ask, &answered.inputs));
    let producers = if terms.on == Method::Shares {
        terms.numbers(&terms.parties)
    } else {
        vec![terms.member_of(answered.ask.signer)?]
    };
    let open = |(at, member): (usize, &usize)| {
        answered.envelopes.get(at)?.open(run, recipient, terms.members[*member].url().ok()?.fingerprint)
    };
    let pieces = producers.iter().enumerate().map(open).collect::<Option<Vec<_>>>()?;
    let [first, second, third] = &pieces[..] else {
        return pieces[0].iter().map(|block| AnswerBlock::decode(block)).collect::<Option<_>>().map(Ok);
    };
    (first.len() == second.len() && second.len() == third.len()).then_some(())?;
    let names =
        |party: usize| [party, (party + 1) % 3].map(|party| &terms.members[producers[party]].name[..]).join(" and ");
    let disagree =
        |party| format!("the shares of the answer from {} differ, so one of their workers is at fault", names(party));
    Some(
        (0..first.len())
            .map(|at| combine([&first[at], &second[at], &third[at]]).map_err(|fault| disagree(fault.0)))
            .collect(),
    )
}

/// `document` is the agreement under which it was answered. Or says why it cannot be had, as the end of a sentence.
pub fn open_answer(
    document: &Document,
    plan: &QueryPlan,
    answered: &Answered,
    recipient: &Identity,
) -> Result<Opened, String> {
    let blocks = blocks(document, answered, recipient).ok_or(FORGED)??;
    if blocks.iter().any(|block| Flag::first_in(block.flags) == Some(Flag::Bound)) {
        let reason = "a bound or a key that the agreement declares does not hold of the members' rows, so the answer would be wrong. \
            Amend the query's bounds, or the table's key_across_members, distinct or references";
        return Err(reason.to_owned());
    }
    let types =
        plan.columns.iter().map(|column| column.data_type.parse::<DataType>().map_err(|error| error.to_string()));
    let types = types.chain(std::iter::repeat(Ok(DataType::Int64))).take(plan.program.outputs.len());
    let fields = types
        .enumerate()
        .map(|(at, own)| Ok(Field::new(format!("c{at}"), own?, true)))
        .collect::<Result<Vec<_>, String>>()?;
    let (schema, explain) = (Arc::new(Schema::new(fields)), |error: datafusion::error::DataFusionError| {
        hadal_runtime::root_message(&error)
    });
    let batches = blocks
        .into_iter()
        .map(|block| unpadded(Some(block), &schema))
        .collect::<Result<Vec<_>, _>>()
        .map_err(explain)?;
    let rows = concat_batches(&schema, &batches).map_err(|error| error.to_string())?;

    let own = plan
        .columns
        .iter()
        .zip(rows.columns())
        .map(|(column, values)| (column.name.clone(), column.sensitivity, column.raw_high, Arc::clone(values)));
    let margins = plan.columns.iter().enumerate().filter_map(|(at, column)| {
        Some((format!("{}{MARGIN}", column.name), None, false, margin_column(plan, at, &rows)?))
    });
    let (mut columns, mut arrays) = (Vec::new(), Vec::new());
    for (name, sensitivity, raw_high, values) in own.chain(margins) {
        columns.push(ResultColumn::of(name.clone(), values.data_type(), sensitivity, raw_high));
        arrays.push((name, values, true));
    }
    Ok(Opened { columns, rows: RecordBatch::try_from_iter_with_nullable(arrays).map_err(|error| error.to_string())? })
}
