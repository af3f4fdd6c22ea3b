//! Which policy an import uses. No suggestion is ever applied here.

use hadal_import::{PolicyFile, Survey, suggest_sensitivities};
use hadal_plan::{ColumnPolicy, ColumnType, TablePolicy};

use crate::{Failure, ImportMode, TableImport};

pub(super) fn settle(
    request: &TableImport,
    stored: Option<&TablePolicy>,
    survey: &Survey,
    notes: &mut Vec<String>,
) -> Result<TablePolicy, Failure> {
    let file = request.policy_file.as_ref().map(|file| PolicyFile::parse(&file.name, &file.text)).transpose()?;
    if let Some(file) = file.as_ref().filter(|file| !file.describes(&request.table) && !file.tables().is_empty()) {
        notes.push(format!(
            "The policy file has no section for {}. It describes {}.",
            request.table,
            file.tables().join(", ")
        ));
    }
    if let (Some(stored), ImportMode::Append) = (stored, request.mode) {
        refuse_losses(request, stored, survey, file.as_ref())?;
    }
    let base = match stored {
        Some(stored) if request.mode == ImportMode::Append => stored.clone(),
        Some(stored) if request.policy.is_none() => carried_over(stored, survey, notes),
        _ => survey.policy.clone(),
    };
    let policy = match (&request.policy, file.filter(|file| file.covers(&request.table))) {
        (Some(policy), _) => policy.clone(),
        (None, Some(file)) => file.policy_for(&request.table, &base)?,
        (None, None) => return Ok(base),
    };
    if request.mode == ImportMode::Append && policy != base {
        let column = policy.columns.iter().zip(&base.columns).find(|(new, old)| new != old);
        let what = column.map_or_else(|| "its key".to_owned(), |(column, _)| format!("column {}", column.name));
        return Err(Failure::policy(format!(
            "the policy differs from that of table {} in {what}, and an append keeps the table's. Leave out the policy, or replace the table",
            request.table
        )));
    }
    Ok(policy)
}

/// A code such as 007 would lose its zeros in a column of numbers, and a long number its digits in a column of floats.
/// Either is refused, unless the policy file asks for just that.
fn refuse_losses(
    request: &TableImport,
    stored: &TablePolicy,
    survey: &Survey,
    file: Option<&PolicyFile>,
) -> Result<(), Failure> {
    let declared = file
        .and_then(|file| file.policy_for(&request.table, &survey.policy).ok())
        .unwrap_or_else(|| survey.policy.clone());
    for ((column, first), is_long) in declared.columns.iter().zip(&survey.first_text).zip(&survey.beyond_float) {
        let is_float =
            stored.position(&column.name).is_some_and(|at| stored.columns[at].column_type == ColumnType::Float);
        if *is_long && is_float && column.column_type != ColumnType::Float {
            return Err(Failure::policy(format!(
                "column {} of table {} holds floats, and a value in the new file has more digits than a float keeps. \
                 Replace the table, or declare the type float in a policy file",
                column.name, request.table
            )));
        }
        let is_number =
            stored.position(&column.name).is_some_and(|at| stored.columns[at].column_type.arrow().is_numeric());
        if let Some(first) = first.filter(|first| first.is_code && is_number && column.column_type == ColumnType::Text)
        {
            return Err(Failure::policy(format!(
                "column {} of table {} holds numbers, and the value on {} of the new file would lose its leading zero or plus sign. \
                 Replace the table with that column as text, or declare its numeric type in a policy file",
                column.name, request.table, first.place
            )));
        }
    }
    Ok(())
}

/// The stored policy, for the columns of the file that replaces the table.
fn carried_over(stored: &TablePolicy, survey: &Survey, notes: &mut Vec<String>) -> TablePolicy {
    let carry = |(at, found): (usize, &ColumnPolicy)| {
        let Some(old) = stored.position(&found.name).map(|position| &stored.columns[position]) else {
            notes.push(format!("Column {} is new, so it is high.", found.name));
            return found.clone();
        };
        let would_round = old.column_type == ColumnType::Float && survey.beyond_float[at];
        let column_type = if survey.empty[at] || (holds(old.column_type, found.column_type) && !would_round) {
            old.column_type
        } else {
            found.column_type
        };
        if column_type != old.column_type {
            notes.push(format!("Column {} was {}, and is now {column_type}.", found.name, old.column_type));
        }
        ColumnPolicy { name: found.name.clone(), column_type, ..old.clone() }
    };
    TablePolicy {
        columns: survey.policy.columns.iter().enumerate().map(carry).collect(),
        primary_key: stored.primary_key.clone(),
    }
}

/// Whether a column should keep its type when its new cells suggest another.
fn holds(old: ColumnType, found: ColumnType) -> bool {
    use ColumnType::{Date, Decimal, Float, Integer, Text, Timestamp};
    match (old, found) {
        (Text, _) | (Float, Integer | Decimal { .. }) | (Decimal { .. }, Integer) | (Timestamp { .. }, Date) => true,
        (Decimal { scale, .. }, Decimal { scale: found_scale, .. }) => found_scale <= scale,
        _ => old == found,
    }
}

pub(super) fn warnings(policy: &TablePolicy, survey: &Survey, stored: Option<&TablePolicy>) -> Vec<String> {
    let sensitivity_in =
        |policy: &TablePolicy, name: &str| policy.position(name).map(|position| policy.columns[position].sensitivity);
    let warn = |suggestion: hadal_import::Suggestion| {
        let (column, marked) = (&suggestion.column, sensitivity_in(policy, &suggestion.column)?);
        let was = stored.and_then(|stored| sensitivity_in(stored, column)).filter(|was| marked < *was);
        let lowered = was.map(|was| format!("Column {column} was {was}, and is now {marked}."));
        let below = || {
            format!(
                "Column {column} is marked {marked}, below the suggested {}. {}",
                suggestion.sensitivity, suggestion.reason
            )
        };
        lowered.or_else(|| (marked < suggestion.sensitivity).then(below))
    };
    suggest_sensitivities(survey)
        .into_iter()
        .filter_map(warn)
        .chain(stored.into_iter().flat_map(|stored| dropped(stored, policy)))
        .collect()
}

/// The keys and facts that a replace gives up.
fn dropped(old: &TablePolicy, new: &TablePolicy) -> Vec<String> {
    let mut lost = Vec::from_iter(
        (!old.primary_key.is_empty() && new.primary_key.is_empty())
            .then(|| "The table no longer has a primary key.".to_owned()),
    );
    let facts = |column: &ColumnPolicy| {
        [
            ("reference", column.references.is_some()),
            ("range", column.range.is_some()),
            ("list of values", column.values.is_some()),
        ]
    };
    for (was, now) in old.columns.iter().filter_map(|was| Some((was, &new.columns[new.position(&was.name)?]))) {
        let gone = facts(was).into_iter().zip(facts(now)).filter(|(was, now)| was.1 && !now.1);
        lost.extend(gone.map(|((fact, _), _)| format!("Column {} no longer has its {fact}.", now.name)));
    }
    lost
}
