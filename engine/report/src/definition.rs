//! Saved queries and reports. These are stored formats: a new field needs a default.

use std::collections::BTreeMap;

use hadal_builder::Query;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Chart;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SavedQuery {
    /// Empty until it is first saved.
    pub id: String,
    /// Rises with each save. A save is refused unless it names the stored one, so that no edit is overwritten.
    pub revision: u64,
    pub updated_at: u64,
    pub name: String,
    /// Such as `Finance/Monthly`, or empty.
    pub folder: String,
    pub query: Query,
    pub chart: Chart,
    /// The values with which it opens.
    pub parameters: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Empty until it is first saved.
    pub id: String,
    /// As a saved query's.
    pub revision: u64,
    pub updated_at: u64,
    pub name: String,
    /// An IANA name. Null is UTC.
    pub time_zone: Option<String>,
    pub small_groups: Option<SmallGroups>,
    pub parameters: Vec<ReportParameter>,
    pub cards: Vec<Card>,
}

/// Groups of fewer than `least` people are suppressed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct SmallGroups {
    pub least: u64,
    /// Each `table.column` that identifies a person. Columns that refer to one in a policy do too.
    pub people: Vec<String>,
}

/// A card's query names it as `$NAME`, or a date range as `$NAME_from` and `$NAME_to`. With no value, a builder filter
/// that uses it keeps every row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ReportParameter {
    /// Letters, digits and underscores.
    pub name: String,
    #[serde(default)]
    pub label: String,
    pub kind: ParameterKind,
    /// For a list, the `table.column` whose values it offers.
    #[serde(default)]
    pub from: Option<String>,
    /// Empty is no value. A date range is `2024-01-01..2024-03-31`, `last 3 months` or `this year`.
    #[serde(default)]
    pub default: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ParameterKind {
    Text,
    Number,
    DateRange,
    List,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Card {
    /// Unique in its report.
    pub id: String,
    pub title: String,
    pub place: CardPlace,
    pub content: CardContent,
}

/// On a grid of 12 columns, and rows of about 40 pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CardPlace {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
pub enum CardContent {
    Markdown {
        #[serde(default)]
        text: String,
    },
    Query {
        /// A saved query's id.
        saved: String,
        /// Null shows it as it was saved.
        #[serde(default)]
        chart: Option<Box<Chart>>,
    },
    /// From a later version's report file. It is kept as it came.
    Unreadable { raw: String },
}

impl SavedQuery {
    /// Its folder and its name, which no other has.
    pub fn path(&self) -> String {
        if self.folder.is_empty() { self.name.clone() } else { format!("{}/{}", self.folder, self.name) }
    }
}

impl CardContent {
    /// The id of the saved query that it shows.
    pub fn saved_mut(&mut self) -> Option<&mut String> {
        if let Self::Query { saved, .. } = self { Some(saved) } else { None }
    }
}

impl Report {
    /// The ids of the saved queries that its cards show.
    pub fn saved(&self) -> Vec<String> {
        self.cards.iter().filter_map(|card| card.content.clone().saved_mut().cloned()).collect()
    }
}
