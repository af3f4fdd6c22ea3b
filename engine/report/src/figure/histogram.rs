//! A histogram's bins: those of a summary, or round ones over a column of numbers.

use std::collections::BTreeMap;

use hadal_builder::{Kind, Role};

use super::{Answer, left_out};
use crate::sum::Sum;
use crate::{ColumnStyle, Figure, FigureColumn, FigurePart};

const BINS: f64 = 20.0;
const MAX_BINS: usize = 1_000;

fn number(cell: &Option<String>) -> Option<f64> {
    cell.as_ref()?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Without the last digits of a float, which are noise.
fn tidy(number: f64) -> Option<String> {
    format!("{number:.13e}").parse::<f64>().ok().map(|number| number.to_string())
}

pub(super) fn fill(figure: &mut Figure, answer: &Answer, positions: &[usize]) -> Result<(), String> {
    let start = figure.columns[0].clone();
    figure.columns.insert(1, FigureColumn { name: format!("{} to", start.name), ..start.clone() });
    let skipped = match positions {
        [values] => {
            let count = FigureColumn {
                name: "Rows".into(),
                part: FigurePart::Value,
                kind: Kind::Integer,
                style: ColumnStyle::default(),
                raw_high: false,
                ..start
            };
            figure.columns.push(count);
            counted(figure, answer, *values)?
        }
        _ => summarized(figure, answer, positions)?,
    };
    figure.notes.extend(
        (skipped > 0).then(|| format!("{skipped} row(s) with no value of {} are left out.", figure.columns[0].name)),
    );
    Ok(())
}

/// Returns the number of rows in no bin.
fn counted(figure: &mut Figure, answer: &Answer, position: usize) -> Result<usize, String> {
    let mut values = Vec::new();
    (answer.read)(&[position], usize::MAX, &mut |row| values.extend(number(&row[0])))?;
    let (least, most) =
        values.iter().fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(*value), most.max(*value)));
    let rough = most / BINS - least / BINS;
    let power = 10f64.powf(rough.log10().floor());
    let width = [1.0, 2.0, 5.0, 10.0]
        .map(|step| step * power)
        .into_iter()
        .find(|width| *width >= rough && rough > 0.0)
        .unwrap_or(1.0);
    let width = if figure.columns[0].kind == Kind::Integer { width.max(1.0) } else { width };
    let mut counts = BTreeMap::<i64, usize>::new();
    values.iter().for_each(|value| *counts.entry((value / width + 1e-9).floor() as i64).or_default() += 1);
    let row = |(bin, count): (i64, usize)| {
        vec![tidy(bin as f64 * width), tidy((bin as f64 + 1.0) * width), Some(count.to_string())]
    };
    figure.rows = counts.into_iter().map(row).collect();
    Ok(answer.rows - values.len())
}

fn summarized(figure: &mut Figure, answer: &Answer, positions: &[usize]) -> Result<usize, String> {
    let is_end = |role: &Option<Role>| matches!(role, Some(Role::BinEnd { of }) if *of == figure.columns[0].name);
    let end = answer.columns.iter().position(|column| is_end(&column.role));
    let mut bins = Vec::new();
    (answer.read)(&[positions, end.as_slice()].concat(), usize::MAX, &mut |row| {
        bins.extend(number(&row[0]).map(|start| (start, row.get(2).cloned().flatten(), Sum::of(row[1].as_deref()))));
    })?;
    let skipped = answer.rows - bins.len();
    bins.sort_by(|a, b| a.0.total_cmp(&b.0));
    bins.dedup_by(|later, first| (later.0 == first.0).then(|| first.2.add(later.2)).is_some());
    figure.notes.extend(
        (bins.len() + skipped < answer.rows)
            .then(|| format!("Rows with the same {} are added up.", figure.columns[0].name)),
    );
    let gap = bins.windows(2).map(|pair| pair[1].0 - pair[0].0).reduce(f64::min).unwrap_or(1.0);
    figure.notes.extend((bins.len() > MAX_BINS).then(|| left_out("the first", MAX_BINS, bins.len(), "bins")));
    let row = |(start, end, sum): (f64, Option<String>, Sum)| {
        vec![Some(start.to_string()), end.or_else(|| tidy(start + gap)), sum.text()]
    };
    figure.rows = bins.into_iter().take(MAX_BINS).map(row).collect();
    Ok(skipped)
}
