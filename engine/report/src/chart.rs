//! How a result is shown. It is a stored format: a new field needs a default.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Columns are named by their headings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Chart {
    pub kind: ChartKind,
    /// The x axis or the slices: one column, or for a pivot table any number. None for a table or a single number.
    pub by: Vec<String>,
    /// Splits the values into series. The y axis of a heat map, and the columns of a pivot table.
    pub series: Option<String>,
    /// Numbers. A histogram with none counts `by` into bins, and with one takes `by` as the starts of bins.
    pub values: Vec<String>,
    pub stacked: bool,
    pub columns: BTreeMap<String, ColumnStyle>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ChartKind {
    #[default]
    Table,
    Bar,
    Line,
    Area,
    Scatter,
    Histogram,
    Pie,
    HeatMap,
    Number,
    Pivot,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ColumnStyle {
    pub label: Option<String>,
    pub format: Option<NumberFormat>,
    /// An ISO 4217 code.
    pub currency: Option<String>,
    pub decimals: Option<u8>,
    /// In a table or a pivot table, add it up.
    pub total: bool,
    /// In a table, leave it out.
    pub hidden: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum NumberFormat {
    /// With thousands separators.
    Number,
    /// As it is, for years and codes.
    Plain,
    Currency,
    /// 0.25 is 25%.
    Percent,
}
