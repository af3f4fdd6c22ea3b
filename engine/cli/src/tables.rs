use hadal_api::{Engine, Failure, NamedPolicy, TableInfo};
use hadal_plan::same_name;
use indicatif::{HumanBytes, HumanCount};

use crate::arguments::{OutputFormat, TablesArguments};
use crate::design;
use crate::exposure::warn_if_simulated;
use crate::output::{print, print_columns, print_json, warn};

const SHOWN_HEX_DIGITS: usize = 40;
const SHOWN_VALUES: usize = 3;

/// All tables where none is named.
async fn named(engine: &Engine, names: &[String]) -> Result<Vec<TableInfo>, Failure> {
    let tables = engine.tables().await?;
    let find = |name: &String| {
        let table = tables.iter().find(|table| same_name(&table.name, name));
        table.cloned().ok_or_else(|| Failure::other(format!("there is no table {name}. `hadal tables` lists them")))
    };
    if names.is_empty() { Ok(tables.clone()) } else { names.iter().map(find).collect() }
}

pub async fn one(engine: &Engine, name: &String) -> Result<TableInfo, Failure> {
    Ok(named(engine, std::slice::from_ref(name)).await?.swap_remove(0))
}

pub async fn list(engine: &Engine, arguments: TablesArguments) -> Result<(), Failure> {
    let tables = named(engine, arguments.table.as_slice()).await?;
    for table in tables.iter().filter(|table| table.unfinished.is_some()) {
        warn(Some(format!(
            "A change to table {0} is unfinished. Run `hadal table resume {0}`, or abandon it.",
            table.name
        )));
    }
    match (arguments.format, &tables[..]) {
        (OutputFormat::Json, _) => print_json(&tables),
        (_, [table]) if arguments.table.is_some() => {
            let columns = table.policy.columns.iter().zip(&table.disclosure);
            let rows = columns.map(|(column, seen)| {
                [
                    column.name.clone(),
                    column.column_type.to_string(),
                    column.sensitivity.to_string(),
                    seen.learns.clone(),
                ]
            });
            print_columns(
                [["column", "type", "sensitivity", "the site learns"].map(String::from)].into_iter().chain(rows),
            )?;
            if table.is_padded {
                print(format!("\n{}", crate::budget::in_words(table)))?;
            }
            table.design.iter().try_for_each(|design| print(format!("\n{}", design::in_words(&table.name, design))))
        }
        _ => {
            let sites = engine.sites().await?;
            let rows = tables.into_iter().map(|table| {
                let trust = sites
                    .iter()
                    .find(|site| site.name == table.site)
                    .map(|site| crate::sites::trust_line(site, table.protection).to_owned())
                    .unwrap_or_default();
                [
                    table.name,
                    HumanCount(table.rows).to_string(),
                    HumanBytes(table.bytes).to_string(),
                    table.protection.to_string(),
                    table.site,
                    trust,
                ]
            });
            print_columns(
                [["table", "rows", "stored", "protection", "site", "trust"].map(String::from)].into_iter().chain(rows),
            )
        }
    }
}

pub async fn policy(engine: &Engine, names: &[String]) -> Result<(), Failure> {
    let policies =
        named(engine, names).await?.into_iter().map(|table| NamedPolicy { table: table.name, policy: table.policy });
    print(String::from_utf8_lossy(&engine.write_policy(policies.collect(), None).await?).trim_end())
}

pub async fn server_view(engine: &Engine, table: String) -> Result<(), Failure> {
    let view = engine.server_view(table).await?;
    let Some(segment) = view.segment else { return print("The table has no rows, so the site stores no segment.") };
    print(format!("Segment {segment}, {}", HumanBytes(view.segment_bytes)))?;
    let rows = view.columns.into_iter().enumerate().map(|(at, column)| {
        let values: Vec<_> =
            view.rows.iter().take(SHOWN_VALUES).map(|row| row[at].as_deref().unwrap_or("NULL")).collect();
        [
            column.name,
            column.sensitivity.to_string(),
            column.hex.chars().take(SHOWN_HEX_DIGITS).collect(),
            values.join(", "),
        ]
    });
    print_columns([["column", "sensitivity", "the site stores", "you see"].map(String::from)].into_iter().chain(rows))
}

pub async fn profile(
    engine: &Engine,
    table: String,
    mut columns: Vec<String>,
    format: OutputFormat,
) -> Result<(), Failure> {
    let info = one(engine, &table).await?;
    warn_if_simulated(engine, &info).await?;
    if columns.is_empty() {
        columns = info.policy.columns.into_iter().map(|column| column.name).collect();
    }
    let mut profiles = Vec::new();
    for column in columns {
        profiles.push((column.clone(), engine.profile(table.clone(), column).await?));
    }
    if format == OutputFormat::Json {
        return print_json(
            &profiles
                .iter()
                .map(|(column, profile)| serde_json::json!({ "column": column, "profile": profile }))
                .collect::<Vec<_>>(),
        );
    }
    for (column, profile) in profiles {
        let range = profile.min.zip(profile.max).map(|(min, max)| format!(", from {min} to {max}")).unwrap_or_default();
        print_columns([[format!(
            "{column}: {} missing of {}, {} distinct{range}",
            profile.missing, profile.rows, profile.distinct
        )]])?;
        let bars = profile
            .distribution
            .into_iter()
            .map(|bar| (bar.label, bar.rows))
            .chain((profile.other > 0).then(|| ("(others)".into(), profile.other)));
        print_columns(bars.map(|(label, rows)| [String::new(), label, rows.to_string()]))?;
    }
    Ok(())
}
