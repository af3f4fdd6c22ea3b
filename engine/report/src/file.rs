//! A report's definition as a TOML file. It has no ids, times or defaults, so a diff shows only what was changed.

use std::collections::BTreeMap;

use hadal_builder::Query;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::{Card, CardContent, CardPlace, Chart, Report, ReportParameter, SavedQuery, SmallGroups};

const FORMAT: i64 = 1;

/// A report, and the saved queries that it uses. In one that was read, each query's id is its path.
pub struct Definition {
    pub report: Report,
    pub queries: Vec<SavedQuery>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct File {
    format: i64,
    name: String,
    time_zone: Option<String>,
    small_groups: Option<SmallGroups>,
    #[serde(default)]
    parameters: Vec<ReportParameter>,
    #[serde(default)]
    cards: Vec<Table>,
    #[serde(default)]
    queries: Vec<Table>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FileCard {
    #[serde(default)]
    title: String,
    /// x, y, width and height.
    place: [u32; 4],
    content: CardContent,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FileQuery {
    name: String,
    #[serde(default)]
    folder: String,
    #[serde(default)]
    parameters: BTreeMap<String, String>,
    query: Query,
    #[serde(default)]
    chart: Chart,
}

/// Takes out whatever would be read back as its default.
fn tidy(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Table(table) => {
            table.iter_mut().for_each(|(_, value)| tidy(value));
            table.retain(|key, value| match value {
                Value::Boolean(is) => *is,
                Value::Array(items) => !items.is_empty() || key == "steps" || key == "people",
                Value::Table(table) => !table.is_empty(),
                Value::String(text) => !text.is_empty() || !["folder", "title", "label", "default"].contains(&key),
                _ => true,
            });
        }
        _ => {}
    }
}

fn tidy_table(value: &impl Serialize) -> Result<Table, String> {
    let mut value = Value::try_from(value).map_err(|error| error.to_string())?;
    tidy(&mut value);
    value.try_into().map_err(|error: toml::de::Error| error.to_string())
}

pub fn write_definition(Definition { report, queries }: &Definition) -> Result<String, String> {
    let paths: BTreeMap<_, _> = queries.iter().map(|saved| (saved.id.clone(), saved.path())).collect();
    let by_path = |id: &mut String| *id = paths.get(id).cloned().unwrap_or_default();
    let (mut cards, mut format) = (report.cards.clone(), FORMAT);
    cards.sort_by_key(|card| (card.place.y, card.place.x));
    let mut as_it_came = |raw: &str| {
        format = FORMAT + 1;
        raw.parse::<Table>().map_err(|error| error.to_string())
    };
    let mut tables = (Vec::new(), Vec::new());
    for Card { title, place: CardPlace { x, y, width, height }, mut content, .. } in cards {
        content.saved_mut().into_iter().for_each(by_path);
        tables.0.push(match &content {
            CardContent::Unreadable { raw } => as_it_came(raw)?,
            _ => tidy_table(&FileCard { title, place: [x, y, width, height], content })?,
        });
    }
    let mut queries = queries.clone();
    queries.sort_by_key(SavedQuery::path);
    for SavedQuery { name, folder, parameters, mut query, chart, .. } in queries {
        query.saved_mut().into_iter().for_each(by_path);
        tables.1.push(match &query {
            Query::Unreadable { raw } => as_it_came(raw)?,
            _ => tidy_table(&FileQuery { name, folder, parameters, query, chart })?,
        });
    }
    let Report { name, time_zone, small_groups, parameters, .. } = report.clone();
    let head = File { format, name, time_zone, small_groups, parameters, cards: Vec::new(), queries: Vec::new() };
    let mut text = format!("# A Hadal report. It holds no results.\n{}", lines("", &tidy_table(&head)?));
    for (key, tables) in [("cards", tables.0), ("queries", tables.1)] {
        text.extend(tables.iter().map(|table| format!("\n[[{key}]]\n{}", lines("", table))));
    }
    Ok(text)
}

/// Dotted keys, and a line for each step. The library would give every part of a step a section of its own.
fn lines(prefix: &str, table: &Table) -> String {
    let line = |(key, value): (&String, &Value)| {
        let is_bare = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let key =
            format!("{prefix}{}", if is_bare { key.clone() } else { serde_json::Value::from(&**key).to_string() });
        match value {
            Value::Table(inner) if !inner.is_empty() => lines(&format!("{key}."), inner),
            Value::Array(items) if items.iter().any(Value::is_table) => {
                format!("{key} = [\n{}]\n", items.iter().map(|item| format!("  {item},\n")).collect::<String>())
            }
            _ => format!("{key} = {value}\n"),
        }
    };
    table.iter().map(line).collect()
}

/// A card or a query that only a later version can read is kept as it came, and says so where it shows.
pub fn read_definition(text: &str) -> Result<Definition, String> {
    let table = text
        .trim_start_matches('\u{feff}')
        .parse::<Table>()
        .map_err(|error| format!("this is not a report's definition: {error}"))?;
    let format = table.get("format").and_then(Value::as_integer).filter(|format| *format > 0);
    let is_later = format
        .ok_or("this is not a report's definition: it has no format. Make one with `hadal report export`")?
        > FORMAT;
    // A setting of the whole report may protect something, so it is never passed over.
    let file: File = table.try_into().map_err(|error: toml::de::Error| match is_later {
        true => format!("this report is from a later version of Hadal, and has a setting that this one lacks ({}). Upgrade this one", error.message()),
        false => format!("the report's definition has a fault: {}", error.message()),
    })?;
    let text_at = |table: &Table, key: &str| table.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();

    let mut cards = Vec::new();
    for (table, number) in file.cards.into_iter().zip(1..) {
        let FileCard { title, place: [x, y, width, height], content } =
            part(&table, is_later, &format!("card {number}"))?.unwrap_or_else(|| FileCard {
                title: text_at(&table, "title"),
                place: table.get("place").and_then(|place| place.clone().try_into().ok()).unwrap_or([0, 0, 6, 4]),
                content: CardContent::Unreadable { raw: table.to_string() },
            });
        cards.push(Card { id: format!("card-{number}"), title, place: CardPlace { x, y, width, height }, content });
    }
    let mut queries = Vec::new();
    for table in file.queries {
        let own = text_at(&table, "name");
        let FileQuery { name, folder, parameters, query, chart } = part(&table, is_later, &format!("query {own}"))?
            .unwrap_or_else(|| FileQuery {
                name: own,
                folder: text_at(&table, "folder"),
                parameters: BTreeMap::new(),
                query: Query::Unreadable { raw: table.to_string() },
                chart: Chart::default(),
            });
        let saved =
            SavedQuery { id: String::new(), revision: 0, updated_at: 0, name, folder, query, chart, parameters };
        queries.push(SavedQuery { id: saved.path(), ..saved });
    }
    let File { name, time_zone, small_groups, parameters, .. } = file;
    Ok(Definition {
        report: Report {
            id: String::new(),
            revision: 0,
            updated_at: 0,
            name,
            time_zone,
            small_groups,
            parameters,
            cards,
        },
        queries,
    })
}

/// `None` for a part of a later version's file that this one cannot read.
fn part<T: DeserializeOwned>(table: &Table, is_later: bool, which: &str) -> Result<Option<T>, String> {
    match table.clone().try_into() {
        Ok(part) => Ok(Some(part)),
        Err(_) if is_later => Ok(None),
        Err(error) => Err(format!("the definition of {which} has a fault: {}", error.message())),
    }
}
