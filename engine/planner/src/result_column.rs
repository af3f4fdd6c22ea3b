//! What the analyst is told of each column of a result.

use std::sync::Arc;

use datafusion::arrow::datatypes::{DataType, Field};
use datafusion::logical_expr::LogicalPlan;
use hadal_plan::{ColumnRef, ColumnType, Columns, Sensitivity};
use hadal_runtime::{describe, raw_outputs};
use serde::Serialize;
use ts_rs::TS;

use crate::SqlError;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ResultColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    /// The highest sensitivity among the columns that it comes from.
    pub sensitivity: Option<Sensitivity>,
    /// It may show values of a `high` column, and not just counts, sums or averages of them.
    pub raw_high: bool,
}

impl ResultColumn {
    pub fn of(name: String, data_type: &DataType, sensitivity: Option<Sensitivity>, raw_high: bool) -> Self {
        let type_name =
            ColumnType::nearest(data_type).map_or_else(|| data_type.to_string().to_lowercase(), String::from);
        Self { name, type_name, sensitivity, raw_high }
    }
}

pub(crate) fn result_columns(
    plan: &LogicalPlan,
    headings: Vec<String>,
    sensitivity: &dyn Fn(&ColumnRef) -> Sensitivity,
) -> Result<Vec<ResultColumn>, SqlError> {
    let origins = describe(plan, &|_| None)?.outputs.into_iter().zip(raw_outputs(plan)?);
    let column = |((name, field), (origin, raw)): ((String, &Arc<Field>), (Columns, Columns))| {
        let raw_high = raw.iter().any(|column| sensitivity(column) == Sensitivity::High);
        ResultColumn::of(name, field.data_type(), origin.iter().map(sensitivity).max(), raw_high)
    };
    Ok(headings.into_iter().zip(plan.schema().fields()).zip(origins).map(column).collect())
}
