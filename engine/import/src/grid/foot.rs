//! Totals and notes below a table, which would be counted as data.

use super::block::{Block, Line, Row};
use crate::cell::Kind;

const TAIL_ROWS: usize = 12;
const TOTAL_WORDS: &str = "total totals subtotal sum summe gesamt gesamtergebnis gesamtsumme insgesamt totale totaal \
                           eindtotaal totales totalt somme suma summa razem celkem итого всего 合計 合计 总计";
const LESSER_WORDS: &str = "all overall grand sub general général generale alle";
const MAX_LABEL_BYTES: usize = 40;

/// The last rows so far.
#[derive(Default)]
pub(super) struct Tail(Vec<Line>);

fn words(cell: &str) -> Vec<String> {
    cell.to_lowercase().split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn is_among(word: &str, known: &str) -> bool {
    known.split(' ').any(|known| known == word)
}

/// "Total", "Grand total:" or "Total 2024", and not "Total knee replacement".
pub(crate) fn is_total_label(cell: &str) -> bool {
    let words = if cell.len() <= MAX_LABEL_BYTES { words(cell) } else { Vec::new() };
    words.iter().any(|word| is_among(word, TOTAL_WORDS))
        && words.iter().all(|word| is_among(word, TOTAL_WORDS) || is_among(word, LESSER_WORDS))
}

/// It has such a label, and no other text but words such as "all".
fn is_total(line: &Line) -> bool {
    let is_lesser = |cell: &str| words(cell).iter().all(|word| is_among(word, LESSER_WORDS));
    line.filled().any(is_total_label)
        && line.filled().all(|cell| is_total_label(cell) || is_lesser(cell) || Kind::of(Some(cell)) != Kind::Text)
}

/// A last row that has a column's sum, and a new gap or a telling word where the others have their text.
fn is_sum_of(rows: &[Row]) -> bool {
    let [body @ .., last] = rows else { return false };
    let number = |cell: &Option<String>| cell.as_ref()?.replace(',', ".").parse::<f64>().ok();
    let is_sum = |at: usize| {
        let terms: Vec<_> = body.iter().filter_map(|row| number(&row[at])).filter(|term| *term != 0.0).collect();
        terms.len() > 2
            && number(&last[at]).is_some_and(|sum| (terms.iter().sum::<f64>() - sum).abs() <= sum.abs() * 1e-9)
    };
    let is_telling =
        |cell: &String| words(cell).iter().any(|word| is_among(word, TOTAL_WORDS) || is_among(word, LESSER_WORDS));
    let has_new_gap = (0..last.len()).any(|at| last[at].is_none() && body.iter().all(|row| row[at].is_some()));
    match last.iter().flatten().any(is_telling) {
        true => (0..last.len()).any(is_sum),
        false => {
            has_new_gap
                && last.iter().any(Option::is_some)
                && (0..last.len()).all(|at| last[at].is_none() || is_sum(at))
        }
    }
}

impl Tail {
    pub(super) fn of(block: &Block) -> Self {
        let line = |row| Line {
            number: block.lines[row],
            cells: block.row(row),
            is_after_gap: block.after_gaps.contains(&row),
        };
        Self((block.lines.len().saturating_sub(TAIL_ROWS)..block.lines.len()).map(line).collect())
    }

    pub(super) fn extend(&mut self, later: Self) {
        self.0.extend(later.0);
        self.0.drain(..self.0.len().saturating_sub(TAIL_ROWS));
    }

    /// The line on which the foot begins, and what it is. `all` is the whole table, if it is small.
    pub(super) fn foot(&self, all: Option<&[Row]>) -> Option<(u64, &'static str)> {
        let is_note =
            |line: &Line| line.filled().count() == 1 && line.filled().all(|cell| Kind::of(Some(cell)) == Kind::Text);
        let data = self.0.iter().rposition(|line| line.filled().count() > 1 && !is_total(line))?;
        let below = &self.0[data + 1..];
        let is_foot = |at: &usize| {
            (below[*at].is_after_gap || is_total(&below[*at]))
                && below[*at..].iter().all(|line| is_total(line) || is_note(line))
        };
        match (0..below.len()).find(is_foot) {
            Some(at) => {
                Some((below[at].number, if below[at..].iter().any(is_total) { "a totals row" } else { "a note" }))
            }
            None => Some((self.0.last().filter(|_| all.is_some_and(is_sum_of))?.number, "a totals row")),
        }
    }
}
