//! The policy file, in TOML.

use std::collections::BTreeMap;

use hadal_plan::{ColumnPolicy, ColumnType, Part, SecureType, Sensitivity, Sign, TablePolicy, find_name, same_name};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};
use ts_rs::TS;

use crate::ImportError;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct NamedPolicy {
    pub table: String,
    pub policy: TablePolicy,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PolicyFile {
    #[serde(skip)]
    name: String,
    default_sensitivity: Option<Sensitivity>,
    #[serde(default)]
    tables: BTreeMap<String, TableEntry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct TableEntry {
    primary_key: Option<Vec<String>>,
    row_tier: Option<u64>,
    #[serde(default)]
    columns: BTreeMap<String, ColumnEntry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ColumnEntry {
    sensitivity: Option<Sensitivity>,
    #[serde(rename = "type")]
    column_type: Option<ColumnType>,
    references: Option<String>,
    range: Option<[Value; 2]>,
    values: Option<Vec<Value>>,
    // Not a flattened `SecureType`, beside which a misspelt key would pass.
    sign: Option<Sign>,
    accuracy: Option<u8>,
    #[serde(default)]
    unique: bool,
    #[serde(default)]
    required: bool,
    delimiter: Option<char>,
    #[serde(default)]
    composite: Vec<Part>,
    width: Option<u32>,
    repeats: Option<u64>,
    distinct: Option<u64>,
    #[serde(default)]
    paillier: bool,
    #[serde(default)]
    elgamal: bool,
    #[serde(default)]
    compared: Vec<Value>,
}

impl PolicyFile {
    pub fn parse(name: &str, text: &str) -> Result<Self, ImportError> {
        let text = text.trim_start_matches('\u{feff}');
        let file: Self = toml::from_str(text).map_err(|error| {
            let line =
                error.span().map_or(1, |span| text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1);
            ImportError::Policy(format!(
                "{name}, line {line}: {}",
                error.message().replace("unknown field", "unknown key").replace("unknown variant", "unknown value")
            ))
        })?;
        Ok(Self { name: name.to_owned(), ..file })
    }

    fn entry(&self, table: &str) -> Option<&TableEntry> {
        self.tables.iter().find(|(name, _)| same_name(name, table)).map(|(_, entry)| entry)
    }

    pub fn describes(&self, table: &str) -> bool {
        self.entry(table).is_some()
    }

    pub fn tables(&self) -> Vec<&str> {
        self.tables.keys().map(String::as_str).collect()
    }

    /// Whether the file says anything that bears on this table.
    pub fn covers(&self, table: &str) -> bool {
        self.default_sensitivity.is_some() || self.entry(table).is_some()
    }

    /// The file's policy for a table with these columns. A column whose type it does not give keeps its own.
    pub fn policy_for(&self, table: &str, columns: &TablePolicy) -> Result<TablePolicy, ImportError> {
        let default = self.default_sensitivity.unwrap_or_default();
        let plain = |column: &ColumnPolicy| ColumnPolicy::new(&column.name, column.column_type, default);
        let mut policy = TablePolicy {
            columns: columns.columns.iter().map(plain).collect(),
            primary_key: Vec::new(),
            row_tier: None,
        };
        let Some(entry) = self.entry(table) else { return Ok(policy) };
        policy.row_tier = entry.row_tier;
        let names: Vec<_> = columns.columns.iter().map(|column| column.name.as_str()).collect();
        let position = |name: &str| {
            let unknown =
                || format!("{}: table {table} has no column {name}. Its columns are {}", self.name, names.join(", "));
            find_name(names.iter().copied(), name).ok_or_else(|| ImportError::Policy(unknown()))
        };
        for name in entry.primary_key.iter().flatten() {
            policy.primary_key.push(names[position(name)?].to_owned());
        }
        for (name, said) in &entry.columns {
            let column = &mut policy.columns[position(name)?];
            column.sensitivity = said.sensitivity.unwrap_or(default);
            column.column_type = said.column_type.unwrap_or(column.column_type);
            column.references.clone_from(&said.references);
            column.range = said.range.as_ref().map(|[least, greatest]| (text_of(least), text_of(greatest)));
            column.values = said.values.as_ref().map(|values| values.iter().map(text_of).collect());
            let ColumnEntry { sign, accuracy, unique, required, delimiter, width, repeats, distinct, .. } = *said;
            let (composite, paillier, elgamal) = (said.composite.clone(), said.paillier, said.elgamal);
            column.secure = SecureType {
                sign,
                accuracy,
                unique,
                required,
                delimiter,
                composite,
                width,
                repeats,
                distinct,
                paillier,
                elgamal,
                compared: said.compared.iter().map(text_of).collect(),
                comparison: None,
            };
        }
        Ok(policy)
    }
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        // Without an exponent, which a decimal does not take.
        Value::Float(number) => number.to_string(),
        other => other.to_string(),
    }
}

/// A file that gives these policies exactly, whatever the next file's cells suggest.
pub fn write_policy(tables: &[NamedPolicy]) -> String {
    // The library quotes a key only as part of a line.
    let key = |name: &str| {
        Table::from_iter([(name.to_owned(), Value::Integer(0))]).to_string().trim_end_matches(" = 0\n").to_owned()
    };
    let mut text = String::new();
    for NamedPolicy { table, policy } in tables {
        let primary_key = (!policy.primary_key.is_empty())
            .then(|| format!("primary_key = {}\n", Value::from(policy.primary_key.clone())));
        let own: String =
            primary_key.into_iter().chain(policy.row_tier.map(|rows| format!("row_tier = {rows}\n"))).collect();
        if !own.is_empty() {
            text += &format!("[tables.{}]\n{own}\n", key(table));
        }
        text += &format!("[tables.{}.columns]\n", key(table));
        for column in &policy.columns {
            text += &format!("{} = {}\n", key(&column.name), Value::Table(entry_of(column)));
        }
        text.push('\n');
    }
    text
}

fn entry_of(column: &ColumnPolicy) -> Table {
    // Anything but a whole number is quoted, because TOML's floats would round it.
    let value = |text: &String| match text.parse::<i64>() {
        Ok(number) if column.column_type != ColumnType::Text => Value::Integer(number),
        _ => Value::String(text.clone()),
    };
    let SecureType {
        sign,
        accuracy,
        unique,
        required,
        delimiter,
        composite,
        width,
        repeats,
        distinct,
        paillier,
        elgamal,
        compared,
        comparison: _,
    } = &column.secure;
    let count = |count: u64| Value::Integer(count.try_into().unwrap_or(i64::MAX));
    let parts = composite.iter().map(|part| Value::String(part.to_string()));
    let entries = [
        ("sensitivity", Some(column.sensitivity.to_string().into())),
        ("type", Some(column.column_type.to_string().into())),
        ("references", column.references.clone().map(Value::String)),
        ("range", column.range.as_ref().map(|(least, greatest)| Value::Array(vec![value(least), value(greatest)]))),
        ("values", column.values.as_ref().map(|values| Value::Array(values.iter().map(value).collect()))),
        ("sign", sign.map(|sign| Value::String(sign.to_string()))),
        ("accuracy", accuracy.map(|places| Value::Integer(places.into()))),
        ("unique", unique.then_some(Value::Boolean(true))),
        ("required", required.then_some(Value::Boolean(true))),
        ("delimiter", delimiter.map(|delimiter| Value::String(delimiter.to_string()))),
        ("composite", (!composite.is_empty()).then(|| Value::Array(parts.collect()))),
        ("width", width.map(|bytes| count(bytes.into()))),
        ("repeats", repeats.map(count)),
        ("distinct", distinct.map(count)),
        ("paillier", paillier.then_some(Value::Boolean(true))),
        ("elgamal", elgamal.then_some(Value::Boolean(true))),
        ("compared", (!compared.is_empty()).then(|| Value::Array(compared.iter().map(value).collect()))),
    ];
    entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}
