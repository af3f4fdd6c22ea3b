//! What is displayed, and so all that an export holds. A figure is also stored, as a card's last result.

use hadal_builder::{Kind, Unit};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CardPlace, ChartKind, ColumnStyle, SignedReceipt};

/// A result, cut down to what a chart draws.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Figure {
    pub kind: ChartKind,
    pub stacked: bool,
    /// For a table, its visible columns. Otherwise `by`, `series` and `values`, in that order. A histogram always has
    /// a bin's start and end as `by`, and one value.
    pub columns: Vec<FigureColumn>,
    /// Exact text. Except in a table or a scatter plot, no two rows have the same `by` and `series`.
    pub rows: Vec<Vec<Option<String>>>,
    /// The label of a pie's slice that stands for several values.
    pub rest: Option<String>,
    /// What was left out, added up or suppressed. Shown wherever the figure is.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FigureColumn {
    pub name: String,
    pub part: FigurePart,
    pub kind: Kind,
    pub style: ColumnStyle,
    /// Where its values are the starts of periods.
    pub period: Option<Unit>,
    /// Its values that are periods which the data covers only in part.
    pub partial: Vec<String>,
    /// Over all of the result's rows, where the style asks for it.
    pub total: Option<String>,
    /// It shows values of a `high` column, and not just counts, sums or averages of them.
    pub raw_high: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum FigurePart {
    By,
    Series,
    Value,
    /// How far off the value may be whose name it has, before " ±".
    Margin,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ReportDocument")]
pub struct Document {
    pub name: String,
    pub exported_at: u64,
    pub time_zone: String,
    pub parameters: Vec<ShownParameter>,
    /// About the whole report, such as its suppression of small groups.
    pub notes: Vec<String>,
    /// From the top left.
    pub cards: Vec<ShownCard>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ShownParameter {
    pub label: String,
    /// Empty is no value. A relative date range has its dates after it.
    pub value: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ShownCard {
    pub title: String,
    pub place: CardPlace,
    pub content: Shown,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Shown {
    Markdown { text: String },
    Figure { result: Box<CardResult> },
    Failed { message: String },
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct CardResult {
    /// When it was run, in milliseconds since 1970.
    pub at: u64,
    pub figure: Figure,
    /// Such as a sum that a join repeats. Shown wherever the figure is.
    pub warnings: Vec<String>,
    pub receipt: SignedReceipt,
}
