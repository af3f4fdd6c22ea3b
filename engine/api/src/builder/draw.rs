//! A finished run as a chart's figure.

use hadal_builder::{Kind, Query, Role, StepColumn};
use hadal_collab::MARGIN;
use hadal_plan::ColumnType;
use hadal_report::{Answer, AnswerColumn, Chart, ChartKind, Figure, FigureColumn, choose, shape};
use serde::Serialize;
use ts_rs::TS;

use crate::failure::blocking;
use crate::queries::Run;
use crate::{Engine, Failure};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Drawn {
    /// The one that was asked for, or the one that was chosen.
    pub chart: Chart,
    pub figure: Figure,
    /// All of the result's columns, for the chart's settings.
    pub columns: Vec<FigureColumn>,
}

impl Engine {
    pub async fn draw(
        &self,
        run: String,
        query: Query,
        chart: Option<Chart>,
        kind: Option<ChartKind>,
    ) -> Result<Drawn, Failure> {
        let (run, shelf) = (self.session()?.runs.get(&run)?, self.shelf()?);
        let outlined = shelf.write(&query).map(|written| written.columns).unwrap_or_default();
        blocking(move || {
            with_answer(&run, &outlined, |answer| {
                let chart = match chart {
                    Some(chart) if kind.is_none() => chart,
                    earlier => choose(answer, kind, earlier.as_ref())?,
                };
                let shown = (0..answer.columns.len())
                    .filter(|at| !matches!(answer.columns[*at].role, Some(Role::Partial { .. })));
                Ok(Drawn {
                    figure: shape(answer, &chart)?,
                    columns: shown.map(|at| answer.column(at, &chart, None)).collect(),
                    chart,
                })
            })
        })
        .await
    }
}

/// `outlined` is what the query's steps say of its columns, if it has steps.
pub(crate) fn with_answer<T>(
    run: &Run,
    outlined: &[StepColumn],
    work: impl FnOnce(&Answer) -> Result<T, String>,
) -> Result<T, Failure> {
    let (rows, status) = (run.whole_result()?, run.status());
    let margin_of = |name: &str| {
        name.strip_suffix(MARGIN).filter(|of| status.columns.iter().any(|own| own.name == *of)).map(str::to_owned)
    };
    let is_outlined =
        status.columns.get(outlined.len()..).is_some_and(|rest| rest.iter().all(|own| margin_of(&own.name).is_some()));
    let outlined = if is_outlined { outlined } else { &[] };
    let names = hadal_import::distinct_names(
        &Vec::from_iter(status.columns.iter().map(|column| column.name.clone())),
        &mut Vec::new(),
    );
    let name_of = |id: String| outlined.iter().position(|column| column.id == id).map_or(id, |at| names[at].clone());
    let columns =
        status.columns.iter().zip(rows.schema.fields()).enumerate().map(|(at, (column, field))| AnswerColumn {
            name: names[at].clone(),
            kind: if field.data_type().is_decimal() {
                Kind::Number
            } else {
                ColumnType::nearest(field.data_type()).into()
            },
            role: match outlined.get(at).and_then(|column| column.role.clone()) {
                Some(Role::Partial { of }) => Some(Role::Partial { of: name_of(of) }),
                Some(Role::BinEnd { of }) => Some(Role::BinEnd { of: name_of(of) }),
                None => margin_of(&column.name).map(|of| Role::Margin { of }),
                other => other,
            },
            raw_high: column.raw_high,
        });
    let read = |positions: &[usize], count, take: &mut dyn FnMut(_)| {
        rows.read(positions, count, take).map_err(|error| error.to_string())
    };
    work(&Answer { columns: columns.collect(), rows: status.rows as usize, read: &read }).map_err(Failure::other)
}
