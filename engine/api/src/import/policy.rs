//! Which policy an import uses. No suggestion is ever applied here.

use hadal_import::{Found, PolicyFile, Survey, suggest_sensitivities};
use hadal_plan::{ColumnPolicy, ColumnType, Sensitivity, TablePolicy};

use crate::{Failure, ImportMode, TableImport};

pub(super) fn settle(
    request: &TableImport,
    stored: Option<&TablePolicy>,
    vacant: &[String],
    survey: &Survey,
    notes: &mut Vec<String>,
    warnings: &mut Vec<String>,
) -> Result<TablePolicy, Failure> {
    let file = request.policy_file.as_ref().map(|file| PolicyFile::parse(&file.name, &file.text)).transpose()?;
    if let Some(file) = file.as_ref().filter(|file| !file.describes(&request.table) && !file.tables().is_empty()) {
        notes.push(format!(
            "The policy file has no section for {}. It describes {}.",
            request.table,
            file.tables().join(", ")
        ));
    }
    let file = file.filter(|file| file.covers(&request.table));
    let said = |base: &TablePolicy| match (&request.policy, &file) {
        (Some(policy), _) => Ok(policy.clone()),
        (None, Some(file)) => file.policy_for(&request.table, base),
        (None, None) => Ok(base.clone()),
    };
    let policy = match stored {
        Some(stored) if request.mode.keeps_rows() => {
            refuse_losses(request, stored, survey, file.as_ref())?;
            let base = extended(request, stored, vacant, survey, warnings)?;
            grown(request, stored, &base, said(&base)?, notes)?
        }
        Some(stored) if request.policy.is_none() => said(&carried_over(stored, survey, notes))?,
        _ => said(&survey.policy())?,
    };
    let is_found =
        |column: &&ColumnPolicy| survey.columns.iter().any(|found| hadal_plan::same_name(&found.name, &column.name));
    if let Some(absent) = policy.columns.iter().find(|column| !request.mode.keeps_rows() && !is_found(column)) {
        return Err(Failure::policy(format!(
            "the file for {} has no column {}. Take it out of the policy",
            request.table, absent.name
        )));
    }
    if request.mode == ImportMode::Replace && stored.is_some() && survey.rows == 0 {
        warnings.push("The file has no rows, so this empties the table.".to_owned());
    }
    warnings.extend(self::warnings(&policy, survey, stored));
    Ok(policy)
}

/// The stored policy, with room for the file's values and for its further columns. Those that are `vacant`
/// have had no value yet, and take the file's types.
fn extended(
    request: &TableImport,
    stored: &TablePolicy,
    vacant: &[String],
    survey: &Survey,
    warnings: &mut Vec<String>,
) -> Result<TablePolicy, Failure> {
    let (mut policy, mut lacking) =
        (stored.clone(), stored.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>());
    for found in &survey.columns {
        lacking.retain(|name| *name != found.name);
        match policy.columns.iter_mut().find(|column| column.name == found.name) {
            Some(column) if vacant.contains(&column.name) => {
                column.column_type = found.column_type.unwrap_or(column.column_type)
            }
            Some(column) if found.has_assumed_points && found.widen(column.column_type) != column.column_type => {
                return Err(Failure::policy(format!(
                    "column {} has had fewer decimals so far, so the point before three digits may separate thousands. Say which mark begins the decimals (--decimal-mark point, or --decimal-mark comma)",
                    column.name
                )));
            }
            Some(column) => column.column_type = found.widen(column.column_type),
            None => policy.columns.push(ColumnPolicy::new(
                &found.name,
                found.column_type.unwrap_or(ColumnType::Text),
                Sensitivity::High,
            )),
        }
    }
    let (table, names) = (&request.table, lacking.join(", "));
    match policy.columns.get(stored.columns.len()) {
        _ if lacking.is_empty() => {}
        // As likely a column that was renamed, or the wrong file.
        Some(new) => {
            return Err(Failure::policy(format!(
                "the file has no column {names}, and has a column {}, which table {table} does not. Make the columns match, or replace the table",
                new.name
            )));
        }
        None if request.mode == ImportMode::Merge => {
            return Err(Failure::policy(format!(
                "the file has no column {names}, and a merge would empty it in the rows that it replaces. Add it to the file"
            )));
        }
        None => warnings.push(format!("The file has no column {names}, so the new rows are NULL there.")),
    }
    Ok(policy)
}

/// What was `said` may describe new columns, and nothing else anew. A policy file's type keeps a column from widening.
fn grown(
    request: &TableImport,
    stored: &TablePolicy,
    base: &TablePolicy,
    mut said: TablePolicy,
    notes: &mut Vec<String>,
) -> Result<TablePolicy, Failure> {
    let differs = |what: String| {
        Failure::policy(format!(
            "the policy differs from that of table {} in {what}, and an append keeps the table's. Leave out the policy, or change the table's first (`hadal table change`)",
            request.table
        ))
    };
    if said.primary_key != stored.primary_key || said.columns.len() != base.columns.len() {
        return Err(differs("its key or its columns".to_owned()));
    }
    if said.row_tier != stored.row_tier {
        return Err(differs("its row tier".to_owned()));
    }
    for ((old, widened), new) in stored.columns.iter().zip(&base.columns).zip(&mut said.columns) {
        if new != old && new != widened {
            return Err(differs(format!("column {}", old.name)));
        }
        if request.policy.is_some() {
            new.column_type = widened.column_type;
        }
        notes.extend(
            (new != old)
                .then(|| format!("Column {} was {}, and is now {}.", old.name, old.column_type, new.column_type)),
        );
    }
    for new in &said.columns[stored.columns.len()..] {
        notes.push(format!("Column {} is new: it is {}, and NULL in the old rows.", new.name, new.sensitivity));
    }
    Ok(said)
}

/// A code such as 007 would lose its zeros in a column of numbers, and a long number its digits in a column of floats.
/// Either is refused, unless the policy file asks for just that.
fn refuse_losses(
    request: &TableImport,
    stored: &TablePolicy,
    survey: &Survey,
    file: Option<&PolicyFile>,
) -> Result<(), Failure> {
    let declared =
        file.and_then(|file| file.policy_for(&request.table, &survey.policy()).ok()).unwrap_or_else(|| survey.policy());
    for (column, found) in declared.columns.iter().zip(&survey.columns) {
        let Some(old) = stored.position(&column.name).map(|at| &stored.columns[at]) else { continue };
        let held = old.column_type;
        if would_round(old, found) && column.column_type != ColumnType::Float {
            return Err(Failure::policy(format!(
                "column {} of table {} holds floats, and a value in the new file has more digits than a float keeps. \
                 Replace the table, or declare the type float in a policy file",
                column.name, request.table
            )));
        }
        if let Some(first) = found
            .first_text
            .filter(|first| first.is_code && held.arrow().is_numeric() && column.column_type == ColumnType::Text)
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

/// Unasked, that is: an accuracy asks for rounding.
fn would_round(old: &ColumnPolicy, found: &Found) -> bool {
    old.column_type == ColumnType::Float && old.secure.accuracy.is_none() && found.is_beyond_float()
}

/// The stored policy, for the columns of the file that replaces the table.
fn carried_over(stored: &TablePolicy, survey: &Survey, notes: &mut Vec<String>) -> TablePolicy {
    let carry = |found: &Found| {
        let Some(old) = stored.position(&found.name).map(|position| &stored.columns[position]) else {
            notes.push(format!("Column {} is new, so it is high.", found.name));
            return ColumnPolicy::new(&found.name, found.column_type.unwrap_or(ColumnType::Text), Sensitivity::High);
        };
        let column_type = found
            .column_type
            .filter(|own| !holds(old.column_type, *own) || would_round(old, found))
            .unwrap_or_else(|| found.widen(old.column_type));
        if column_type != old.column_type {
            notes.push(format!("Column {} was {}, and is now {column_type}.", found.name, old.column_type));
        }
        ColumnPolicy { name: found.name.clone(), column_type, ..old.clone() }
    };
    TablePolicy {
        columns: survey.columns.iter().map(carry).collect(),
        primary_key: stored.primary_key.clone(),
        row_tier: stored.row_tier,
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

fn warnings(policy: &TablePolicy, survey: &Survey, stored: Option<&TablePolicy>) -> Vec<String> {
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
    lost.extend(
        (old.row_tier.is_some() && new.row_tier.is_none()).then(|| "The table no longer has a row tier.".to_owned()),
    );
    let facts = |column: &ColumnPolicy| {
        [
            ("reference", column.references.is_some()),
            ("range", column.range.is_some()),
            ("list of values", column.values.is_some()),
            ("sign", column.secure.sign.is_some()),
            ("accuracy", column.secure.accuracy.is_some()),
            ("rule against repeats", column.secure.unique),
            ("rule against NULL", column.secure.required),
            ("delimiter", column.secure.delimiter.is_some()),
            ("composite parts", !column.secure.composite.is_empty()),
            ("width", column.secure.width.is_some()),
            ("bound on repeats", column.secure.repeats.is_some()),
            ("bound on distinct values", column.secure.distinct.is_some()),
            ("Paillier encryption", column.secure.paillier),
            ("ElGamal encryption", column.secure.elgamal),
            ("compared constants", !column.secure.compared.is_empty()),
        ]
    };
    for (was, now) in old.columns.iter().filter_map(|was| Some((was, &new.columns[new.position(&was.name)?]))) {
        let gone = facts(was).into_iter().zip(facts(now)).filter(|(was, now)| was.1 && !now.1);
        lost.extend(gone.map(|((fact, _), _)| format!("Column {} no longer has its {fact}.", now.name)));
    }
    lost
}
