//! A sensible chart for a result's shape.

use std::collections::HashSet;

use hadal_builder::Role;

use crate::{Answer, AnswerColumn, Chart, ChartKind};

const SAMPLE_ROWS: usize = 10_000;
const MAX_SERIES: usize = 8;

/// Chooses the columns, and the kind unless one is `wanted`. The styles of `earlier` are kept.
pub fn choose(answer: &Answer, wanted: Option<ChartKind>, earlier: Option<&Chart>) -> Result<Chart, String> {
    let shown = answer.columns.iter().enumerate().filter(|(_, column)| !column.is_aside());
    let (labels, values): (Vec<_>, Vec<_>) = shown.partition(|(_, column)| column.is_label());
    let mut counted = Vec::new();
    for (position, column) in labels {
        let mut seen = HashSet::new();
        (answer.read)(&[position], SAMPLE_ROWS, &mut |row| _ = seen.insert(row))?;
        counted.push((column, seen.len()));
    }
    let values: Vec<_> = values.into_iter().map(|(_, column)| column).collect();
    let kind = wanted.unwrap_or_else(|| kind_for(&counted, &values, answer.rows));
    if kind != ChartKind::Pivot {
        // Time goes along the axis, and otherwise whatever has more values.
        counted.sort_by_key(|(column, distinct)| (!column.kind.is_time(), std::cmp::Reverse(*distinct)));
    }

    let mut chart =
        Chart { kind, columns: earlier.map(|chart| chart.columns.clone()).unwrap_or_default(), ..Chart::default() };
    let mut labels: Vec<_> = counted.iter().map(|(column, _)| column.name.clone()).collect();
    let mut numbers: Vec<_> = values.iter().map(|column| column.name.clone()).collect();
    let binned =
        counted.iter().find(|(column, _)| column.kind.is_number() && (column.role.is_some() || values.is_empty()));
    match kind {
        ChartKind::Table => {}
        ChartKind::Number => chart.values.extend(numbers.into_iter().chain(labels).next()),
        ChartKind::Histogram => match binned {
            Some((column, _)) => {
                (chart.by, chart.values) = (vec![column.name.clone()], numbers.into_iter().take(1).collect())
            }
            None => chart.by.extend(numbers.into_iter().next()),
        },
        ChartKind::Pivot => {
            chart.series = if labels.len() > 1 { labels.pop() } else { None };
            (chart.by, chart.values) = (labels, numbers);
        }
        _ => {
            let is_by_number = numbers.len() > 1 && (labels.is_empty() || kind == ChartKind::Scatter);
            let mut labels = labels.into_iter();
            chart.by.extend(if is_by_number { Some(numbers.remove(0)) } else { labels.next() });
            let is_few = |name: &String| {
                counted.iter().any(|(column, distinct)| column.name == *name && *distinct <= MAX_SERIES)
            };
            chart.series = labels.find(|name| kind != ChartKind::Pie && (kind != ChartKind::Scatter || is_few(name)));
            // Measures seldom share a scale, so the rest are left for the settings.
            chart.values.extend(numbers.into_iter().next());
        }
    }
    for column in values.iter().filter(|_| matches!(kind, ChartKind::Table | ChartKind::Pivot)) {
        if matches!(column.role, Some(Role::Measure { adds: true, .. })) && answer.rows > 1 {
            chart
                .columns
                .entry(column.name.clone())
                .or_insert(crate::ColumnStyle { total: true, ..Default::default() });
        }
    }
    Ok(chart)
}

/// `labels` come with their numbers of distinct values.
fn kind_for(labels: &[(&AnswerColumn, usize)], values: &[&AnswerColumn], rows: usize) -> ChartKind {
    let over = |column: &AnswerColumn| if column.kind.is_time() { ChartKind::Line } else { ChartKind::Bar };
    match (labels, values.len()) {
        ([], 1) if rows <= 1 => ChartKind::Number,
        (_, 0) => ChartKind::Table,
        _ if rows <= 1 => ChartKind::Table,
        ([], 1) => ChartKind::Histogram,
        ([], _) => ChartKind::Scatter,
        ([(only, _)], _) if only.role == Some(Role::Bin) => ChartKind::Histogram,
        ([(only, _)], _) => over(only),
        ([(time, _), (_, few)] | [(_, few), (time, _)], _) if time.kind.is_time() && *few <= MAX_SERIES => {
            ChartKind::Line
        }
        ([(_, one), (_, other)], _) if *one.min(other) <= MAX_SERIES => ChartKind::Bar,
        ([_, _], _) => ChartKind::HeatMap,
        _ if labels.iter().all(|(column, _)| column.role.is_some()) => ChartKind::Pivot,
        _ => ChartKind::Table,
    }
}
