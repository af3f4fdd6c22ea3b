//! Charts with one mark for each pair of `by` and `series`.

use std::collections::{HashMap, HashSet};

use super::{Answer, Cells, left_out};
use crate::sum::Sum;
use crate::{ChartKind, Figure, FigurePart};

/// The most values of `by`, and of `series`, that each kind can show and still be read.
fn limits(kind: ChartKind) -> (usize, usize) {
    match kind {
        ChartKind::Pie => (8, 1),
        ChartKind::Bar => (200, 8),
        ChartKind::HeatMap => (200, 60),
        ChartKind::Pivot => (2_000, 100),
        _ => (5_000, 8),
    }
}

type Mark = (Cells, Vec<Sum>);

pub(super) fn fill(figure: &mut Figure, answer: &Answer, positions: &[usize]) -> Result<(), String> {
    let count = |part| figure.columns.iter().filter(|column| column.part == part).count();
    let (by, keys) = (count(FigurePart::By), count(FigurePart::By) + count(FigurePart::Series));
    let (mut marks, mut places) = (Vec::<Mark>::new(), HashMap::new());
    (answer.read)(positions, usize::MAX, &mut |mut key| {
        let values = key.split_off(keys);
        let place = *places.entry(key).or_insert_with_key(|key| {
            marks.push((key.clone(), vec![Sum::default(); values.len()]));
            marks.len() - 1
        });
        marks[place].1.iter_mut().zip(values).for_each(|(sum, cell)| sum.add(Sum::of(cell.as_deref())));
    })?;
    let names = |range: std::ops::Range<usize>| {
        figure.columns[range].iter().map(|column| &*column.name).collect::<Vec<_>>().join(" and ")
    };
    let mut notes = Vec::from_iter(
        (marks.len() < answer.rows).then(|| format!("Rows with the same {} are added up.", names(0..keys))),
    );

    let (most, most_series) = limits(figure.kind);
    if keys > by {
        let all = keep(&mut marks, by..keys, most_series, Which::Largest);
        notes.extend(
            (all > most_series)
                .then(|| left_out("the largest", most_series, all, &format!("values of {}", names(by..keys)))),
        );
    }
    let axis = figure.columns[0].kind;
    if figure.kind == ChartKind::Pie {
        figure.rest = slices(&mut marks, most, &mut notes, &names(0..1));
    } else {
        let is_ranked = matches!(figure.kind, ChartKind::Bar | ChartKind::Pivot);
        if (axis.is_time() && figure.kind != ChartKind::Pivot) || (axis.is_number() && !is_ranked) {
            let number = |mark: &Mark| {
                mark.0[0].as_ref().filter(|_| axis.is_number()).and_then(|cell| cell.parse().ok()).unwrap_or(0.0)
            };
            marks.sort_by(|a, b| {
                a.0[0]
                    .is_none()
                    .cmp(&b.0[0].is_none())
                    .then(f64::total_cmp(&number(a), &number(b)))
                    .then_with(|| a.0[0].cmp(&b.0[0]))
            });
        }
        let (which, words) =
            if axis.is_time() && by == 1 { (Which::Last, "the last") } else { (Which::First, "the first") };
        let all = keep(&mut marks, 0..by, most, which);
        notes.extend((all > most).then(|| left_out(words, most, all, &format!("values of {}", names(0..by)))));
    }
    figure.notes = notes;
    figure.rows =
        marks.into_iter().map(|(key, sums)| key.into_iter().chain(sums.into_iter().map(Sum::text)).collect()).collect();
    Ok(())
}

#[derive(Clone, Copy)]
enum Which {
    First,
    Last,
    Largest,
}

/// Keeps the marks of at most `most` values of these cells, and returns how many values there were.
fn keep(marks: &mut Vec<Mark>, cells: std::ops::Range<usize>, most: usize, which: Which) -> usize {
    let (mut values, mut places) = (Vec::<(Cells, f64)>::new(), HashMap::new());
    for (key, sums) in marks.iter() {
        let place = *places.entry(&key[cells.clone()]).or_insert_with_key(|value| {
            values.push((value.to_vec(), 0.0));
            values.len() - 1
        });
        values[place].1 += sums[0].roughly().abs();
    }
    match which {
        Which::First => {}
        Which::Last => values.reverse(),
        Which::Largest => values.sort_by(|a, b| b.1.total_cmp(&a.1)),
    }
    let all = values.len();
    let kept: HashSet<_> = values.into_iter().take(most).map(|(value, _)| value).collect();
    marks.retain(|(key, _)| kept.contains(&key[cells.clone()]));
    all
}

/// A pie must add up, so its smallest slices become one. Returns that one's label.
fn slices(marks: &mut Vec<Mark>, most: usize, notes: &mut Vec<String>, name: &str) -> Option<String> {
    let negative = marks.extract_if(.., |(_, sums)| sums[0].roughly() < 0.0).count();
    notes.extend((negative > 0).then(|| format!("A pie cannot show values below zero: {negative} are left out.")));
    marks.sort_by(|a, b| b.1[0].roughly().total_cmp(&a.1[0].roughly()));
    if marks.len() <= most {
        return None;
    }
    let (rest, mut sum) = (marks.split_off(most - 1), Sum::default());
    rest.iter().for_each(|(_, sums)| sum.add(sums[0]));
    let label = format!("{} others", rest.len());
    notes.push(format!("The {} smallest values of {name} are added up as one slice.", rest.len()));
    marks.push((vec![Some(label.clone())], vec![sum]));
    Some(label)
}
