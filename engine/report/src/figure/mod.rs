//! Cuts a result down to what its chart draws, and says what that leaves out.

mod groups;
mod histogram;

use std::collections::BTreeSet;

use hadal_builder::{Kind, Role};
use hadal_plan::find_name;

use crate::sum::Sum;
use crate::{Chart, ChartKind, Figure, FigureColumn, FigurePart, NumberFormat};

const MAX_ROWS: usize = 10_000;

pub type Cells = Vec<Option<String>>;

pub struct AnswerColumn {
    pub name: String,
    pub kind: Kind,
    /// It speaks of other columns by their names here.
    pub role: Option<Role>,
    pub raw_high: bool,
}

type Reader<'a> = &'a dyn Fn(&[usize], usize, &mut dyn FnMut(Cells)) -> Result<(), String>;

/// A query's result.
pub struct Answer<'a> {
    pub columns: Vec<AnswerColumn>,
    pub rows: usize,
    /// Gives each of the first so many rows, with the cells at these positions.
    pub read: Reader<'a>,
}

impl AnswerColumn {
    /// Whether it names or numbers something, and does not measure it.
    pub(crate) fn is_label(&self) -> bool {
        let name = self.name.to_lowercase();
        let last_word = name.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let is_code = ["id", "year", "quarter", "month", "week", "day", "hour", "code", "zip", "key"]
            .contains(&last_word)
            || self.name.ends_with("ID")
            || self.name.ends_with("Id");
        match self.role {
            _ if !self.kind.is_number() => true,
            Some(Role::Measure { .. } | Role::Margin { .. }) => false,
            Some(_) => true,
            None => is_code,
        }
    }

    /// Whether it only says something about another column.
    pub(crate) fn is_aside(&self) -> bool {
        matches!(self.role, Some(Role::Partial { .. } | Role::BinEnd { .. } | Role::Margin { .. }))
    }
}

impl Answer<'_> {
    fn position(&self, name: &str) -> Result<usize, String> {
        let exact = self.columns.iter().position(|column| column.name == name);
        exact.or_else(|| find_name(self.columns.iter().map(|column| &*column.name), name)).ok_or_else(|| {
            format!("The chart uses the column {name}, which the result no longer has. Choose another in its settings.")
        })
    }

    pub fn column(&self, position: usize, chart: &Chart, part: Option<FigurePart>) -> FigureColumn {
        let column = &self.columns[position];
        let mut style = chart.columns.get(&column.name).cloned().unwrap_or_default();
        style.format = style.format.or(match column.role {
            Some(Role::Measure { fraction: true, .. }) => Some(NumberFormat::Percent),
            _ => (column.kind.is_number() && column.is_label()).then_some(NumberFormat::Plain),
        });
        FigureColumn {
            name: column.name.clone(),
            part: part.unwrap_or(match column.role {
                Some(Role::Margin { .. }) => FigurePart::Margin,
                _ if column.is_label() => FigurePart::By,
                _ => FigurePart::Value,
            }),
            kind: column.kind,
            style,
            period: if let Some(Role::Period { unit }) = column.role { Some(unit) } else { None },
            partial: Vec::new(),
            total: None,
            raw_high: column.raw_high,
        }
    }

    fn first_rows(&self, positions: &[usize], count: usize) -> Result<Vec<Cells>, String> {
        let mut rows = Vec::new();
        (self.read)(positions, count, &mut |row| rows.push(row)).map(|()| rows)
    }
}

/// The positions of the columns that a chart draws, with the part that each plays.
fn drawn(answer: &Answer, chart: &Chart) -> Result<Vec<(usize, Option<FigurePart>)>, String> {
    use ChartKind::{HeatMap, Histogram, Number, Pie, Pivot, Scatter, Table};
    let Chart { kind, by, series, values, .. } = chart;
    if *kind == Table {
        let is_hidden = |column: &AnswerColumn| {
            matches!(column.role, Some(Role::Partial { .. }))
                || chart.columns.get(&column.name).is_some_and(|style| style.hidden)
        };
        return Ok((0..answer.columns.len())
            .filter(|at| !is_hidden(&answer.columns[*at]))
            .map(|at| (at, None))
            .collect());
    }
    let by = &by[..by.len().min(match kind {
        Number => 0,
        Pivot => usize::MAX,
        _ => 1,
    })];
    let series = series.as_ref().filter(|_| !matches!(kind, Number | Pie | Histogram));
    let is_single = matches!(kind, Number | Pie | Histogram | HeatMap) || (series.is_some() && *kind != Pivot);
    let values = &values[..values.len().min(if is_single { 1 } else { usize::MAX })];
    match kind {
        _ if by.is_empty() && *kind != Number => {
            return Err("This chart needs a column to go by. Choose one in its settings.".into());
        }
        _ if values.is_empty() && *kind != Histogram => {
            return Err("This chart needs a column of numbers. Choose one in its settings, or summarize first.".into());
        }
        HeatMap if series.is_none() => {
            return Err("A heat map needs a second column to go by. Choose one in its settings.".into());
        }
        _ => {}
    }
    let named = by.iter().map(|name| (name, FigurePart::By)).chain(series.map(|name| (name, FigurePart::Series)));
    let place = |(name, part): (&String, FigurePart)| {
        let position = answer.position(name)?;
        let own = answer.columns[position].kind;
        let is_fit = match (part, kind) {
            (FigurePart::Value, Number) => true,
            (FigurePart::By, Scatter) => own.is_number() || own.is_time(),
            (FigurePart::Value, _) | (FigurePart::By, Histogram) => own.is_number(),
            _ => true,
        };
        if is_fit {
            Ok((position, Some(part)))
        } else {
            Err(format!("This chart needs numbers where it has {name}. Choose another column."))
        }
    };
    let margin = |name: &String| {
        let of = answer.columns[answer.position(name).ok()?].name.clone();
        answer.columns.iter().find(|column| column.role == Some(Role::Margin { of: of.clone() }))
    };
    let has_error_bars = matches!(kind, Number | ChartKind::Bar | ChartKind::Line | Scatter) && !chart.stacked;
    let margins =
        values.iter().filter(|_| has_error_bars).filter_map(margin).map(|column| (&column.name, FigurePart::Margin));
    named.chain(values.iter().map(|name| (name, FigurePart::Value))).chain(margins).map(place).collect()
}

pub fn shape(answer: &Answer, chart: &Chart) -> Result<Figure, String> {
    let drawn = drawn(answer, chart)?;
    let positions: Vec<_> = drawn.iter().map(|(position, _)| *position).collect();
    let columns = drawn.iter().map(|(position, part)| answer.column(*position, chart, *part)).collect();
    let mut figure =
        Figure { kind: chart.kind, stacked: chart.stacked, columns, rows: Vec::new(), rest: None, notes: Vec::new() };
    match chart.kind {
        ChartKind::Table | ChartKind::Scatter | ChartKind::Number => {
            let most = if chart.kind == ChartKind::Number { 1 } else { MAX_ROWS };
            figure.rows = answer.first_rows(&positions, most)?;
            figure.notes.extend((answer.rows > most).then(|| left_out("the first", most, answer.rows, "rows")));
        }
        ChartKind::Histogram => histogram::fill(&mut figure, answer, &positions)?,
        _ => groups::fill(&mut figure, answer, &positions)?,
    }
    if chart.kind == ChartKind::Table {
        add_totals(&mut figure, answer, &positions)?;
    }
    let is_noisy = |column: &FigureColumn| {
        answer.columns.iter().any(|own| own.role == Some(Role::Margin { of: column.name.clone() }))
    };
    if figure.columns.iter().any(is_noisy) && figure.columns.iter().all(|column| column.part != FigurePart::Margin) {
        figure.notes.push(
            "The figures' margins are not shown. A table, or bars that are not stacked, can show them.".to_owned(),
        );
    }
    mark_partial(&mut figure, answer)?;
    Ok(figure)
}

fn left_out(which: &str, shown: usize, all: usize, what: &str) -> String {
    let grouped = |number: usize| {
        let digits = number.to_string().into_bytes();
        digits.rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
    };
    format!(
        "Shows {which} {} of {} {what}. The other {} are left out.",
        grouped(shown),
        grouped(all),
        grouped(all - shown)
    )
}

fn add_totals(figure: &mut Figure, answer: &Answer, positions: &[usize]) -> Result<(), String> {
    for (column, position) in
        figure.columns.iter_mut().zip(positions).filter(|(column, _)| column.style.total && column.kind.is_number())
    {
        let mut sum = Sum::default();
        (answer.read)(&[*position], usize::MAX, &mut |row| sum.add(Sum::of(row[0].as_deref())))?;
        column.total = sum.text();
    }
    Ok(())
}

fn mark_partial(figure: &mut Figure, answer: &Answer) -> Result<(), String> {
    for (flag, aside) in answer.columns.iter().enumerate() {
        let Some(Role::Partial { of }) = &aside.role else { continue };
        let Some(at) = figure.columns.iter().position(|column| column.name == *of) else { continue };
        let mut partial = BTreeSet::new();
        (answer.read)(&[answer.position(of)?, flag], usize::MAX, &mut |mut row| {
            partial.extend(row[0].take().filter(|_| row[1].as_deref() == Some("true")));
        })?;
        partial.retain(|period| figure.rows.iter().any(|row| row[at].as_ref() == Some(period)));
        figure.columns[at].partial = partial.into_iter().collect();
    }
    Ok(())
}
