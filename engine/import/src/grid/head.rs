//! Where a table begins: below any titles, and with or without a header.

use hadal_plan::counted;

use super::block::Line;
use crate::cell::Kind;
use crate::{Doubt, Place, ReadOptions};

/// The rows that are looked at, and those of them among which the header is sought.
pub(super) const HEAD_ROWS: usize = 200;
const MAX_TITLES: usize = 30;
const MAX_UNIT_LETTERS: usize = 5;
const MAX_UNIT_CHARS: usize = 12;

#[derive(Clone)]
pub(crate) struct Head {
    /// The names as the file has them, one for each column. Empty where there is none.
    pub(super) written: Vec<String>,
    pub(super) has_header: bool,
    /// More than one column is in use.
    pub(super) is_wide: bool,
    /// The line of the header, or of the first row.
    pub(super) start: u64,
    /// The line below the header that gives units, and no data.
    pub(super) units: Option<u64>,
    /// The first line that is past the table.
    pub(super) end: u64,
    pub(super) doubts: Vec<Doubt>,
}

fn is_text(line: &Line) -> bool {
    line.filled().all(|cell| matches!(Kind::of(Some(cell)), Kind::Text | Kind::Missing))
}

/// The kind that a column's cells have, if all but a few share one that is not text.
fn kind_below(body: &[Line], at: usize) -> Option<Kind> {
    let kinds: Vec<_> = body.iter().map(|line| Kind::of(line.cell(at))).filter(|kind| *kind != Kind::Missing).collect();
    let is_usual = |kind: &Kind| kinds.iter().filter(|own| *own == kind).count() * 3 > kinds.len() * 2;
    [Kind::Number, Kind::Time, Kind::Truth].into_iter().find(is_usual)
}

/// The position of the table's first line, and whether that is sure. A title is narrower than what follows it.
fn first_line(lines: &[Line]) -> (usize, bool) {
    let (mut first, mut widest) = ((0, true), lines[0].filled().count());
    for (at, line) in lines.iter().enumerate().take(MAX_TITLES).skip(1) {
        let (filled, body) = (line.filled().count(), &lines[at + 1..]);
        let agreeing = body.iter().filter(|below| below.cells.len() == line.cells.len()).count();
        let is_followed = agreeing * 2 > body.len() || (body.is_empty() && line.is_after_gap);
        let is_above_values = || {
            is_text(line) && (0..line.cells.len()).any(|at| line.cell(at).is_some() && kind_below(body, at).is_some())
        };
        // A header may lack the name of its first column, and be as narrow as a title.
        let is_unnamed_index = at == 1 && filled == 2 && lines[0].cell(0).is_none() && line.cell(0).is_some();
        let is_ragged_below_header = widest > 1 && !is_text(line);
        if is_followed && filled > 1 && line.cells != lines[first.0].cells && !is_ragged_below_header {
            if line.is_after_gap && filled > widest {
                first = (at, widest <= 1 || is_above_values());
            } else if line.is_after_gap && filled == widest && is_above_values() {
                first = (at, false);
            } else if widest * 2 <= filled && is_text(line) && !is_unnamed_index {
                // Group names above a header are spread over it, where a header's own names stand side by side.
                let has_two_names = |above: &Line| above.cell(0).is_some() && above.cell(1).is_some();
                first = (at, is_above_values() && !has_two_names(&lines[at - 1]));
            }
        }
        widest = widest.max(filled);
    }
    first
}

/// Whether the first line names the columns, or `None` if it might be either.
fn is_header(first: &Line, body: &[Line]) -> Option<bool> {
    let is_year = |cell: Option<&str>| {
        cell.and_then(|cell| cell.parse::<u32>().ok()).is_some_and(|year| (1900..=2100).contains(&year))
    };
    let (mut alike, mut years, mut is_odd) = (0, 0, false);
    for at in 0..first.cells.len() {
        let (own, Some(kind)) = (Kind::of(first.cell(at)), kind_below(body, at)) else { continue };
        if own != kind && own != Kind::Missing {
            // Such as <5, which is no number and no name either.
            if own == Kind::Text
                && first.cell(at).is_some_and(|cell| {
                    cell.contains(|c: char| c.is_ascii_digit()) && !cell.contains(char::is_alphabetic)
                })
            {
                is_odd = true;
                continue;
            }
            return Some(true);
        }
        alike += usize::from(own == kind);
        years += usize::from(is_year(first.cell(at)) && !body.iter().any(|line| is_year(line.cell(at))));
    }
    let numbers: Vec<i64> = first.filled().filter_map(|cell| cell.parse().ok()).collect();
    let counts_up = numbers.len() > 2 && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    let recurs = |at: usize| {
        first.cell(at).is_some()
            && body.iter().any(|line| line.cell(at) == first.cell(at) && line.cells[1..] != first.cells[1..])
    };
    match alike {
        _ if is_odd => None,
        0 if body.is_empty() => is_text(first).then_some(true),
        0 => (!(0..first.cells.len()).any(recurs)).then_some(true),
        _ if years == alike => (years > 1).then_some(true),
        _ => (!counts_up).then_some(false),
    }
}

/// Short texts above numbers and nothing else, or a rule of dashes.
fn gives_units(line: &Line, body: &[Line]) -> bool {
    let filled: Vec<_> =
        (0..line.cells.len()).filter(|at| line.cell(*at).is_some_and(|cell| !matches!(cell, "" | "-"))).collect();
    let is_unit = |at: &usize| {
        let is_short = line.cell(*at).is_some_and(|cell| {
            cell.chars().count()
                <= if cell.chars().all(char::is_alphabetic) { MAX_UNIT_LETTERS } else { MAX_UNIT_CHARS }
        });
        is_short && Kind::of(line.cell(*at)) == Kind::Text && kind_below(body, *at) == Some(Kind::Number)
    };
    let is_bracketed = |at: &usize| line.cell(*at).is_some_and(|cell| cell.starts_with(['(', '[']));
    let is_sparse = filled.len() < line.cells.len() && body.iter().all(|below| below.filled().count() > filled.len());
    let is_rule = line.filled().count() == line.cells.len()
        && line.filled().all(|cell| cell.len() > 1 && cell.bytes().all(|byte| byte == b'-'));
    is_rule || (!filled.is_empty() && filled.iter().all(is_unit) && (is_sparse || filled.iter().all(is_bracketed)))
}

impl Head {
    /// For a format that names its columns itself.
    pub(super) fn named(written: Vec<String>) -> Self {
        Self { written, has_header: true, is_wide: true, start: 0, units: None, end: u64::MAX, doubts: Vec::new() }
    }

    /// `lines` are the first that are not empty, past any that the options skip. There is at least one.
    pub(super) fn find(
        lines: &[Line],
        place: fn(u64) -> Place,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Self {
        let (at, is_sure) = if options.skip.is_some() { (0, true) } else { first_line(lines) };
        let (first, body) = (&lines[at], &lines[at + 1..]);
        let mut doubts = Vec::from_iter((!is_sure).then(|| Doubt::start(place, [lines[0].number, first.number])));
        let has_header = options.header.or_else(|| is_header(first, body)).unwrap_or_else(|| {
            doubts.push(Doubt::header(place(first.number)));
            true
        });
        if at > 0 {
            notes.push(format!("Left out {} above {}.", counted(at, "title row"), place(first.number)));
        }
        if !has_header {
            notes.push(format!("There is no header: {} is data, and the columns are numbered.", place(first.number)));
        }
        let units =
            body.split_first().filter(|(line, rest)| has_header && options.header.is_none() && gives_units(line, rest));
        let units = units.map(|(line, _)| line.number);
        notes.extend(units.map(|line| {
            format!(
                "Left out {}, which belongs to the header. If it is data, say that there is one header (--header).",
                place(line)
            )
        }));
        let name = |cell: &Option<String>| match cell {
            Some(name) if has_header => {
                name.split(['\r', '\n']).map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
            }
            _ => String::new(),
        };
        let is_wide = lines[at..].iter().any(|line| line.filled().count() > 1);
        Self {
            written: first.cells.iter().map(name).collect(),
            has_header,
            is_wide,
            start: first.number,
            units,
            end: u64::MAX,
            doubts,
        }
    }
}
