//! Counts, sums and extremes, of all rows or running. Each is a count and one more term, in which zero stands for no row.

use std::collections::BTreeMap;

use hadal_circuit::{Builder, Field, Flag, Kind, Malformed, Number, ONE, Value, Wire, ZERO, float, pack, unpack};
use hadal_machine::{Column, Fold};

use super::frame::Frame;
use super::rows::Rows;
use crate::Measure;

/// A term has at most this many digits, so that a sum has no more than a number may.
const TERM_DIGITS: u32 = 66;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Combine {
    Sum,
    /// Of the wires as one number.
    Max,
    FloatSum,
    /// A count, a mean and a spread, by Chan's formula.
    Moments,
}

#[derive(Clone)]
pub(super) struct Term {
    combine: Combine,
    wires: Vec<Wire>,
}

/// Over which rows terms are combined.
#[derive(Clone, Copy)]
pub(super) enum Span {
    /// From the last row in which this wire is 1.
    Since(Wire),
    All,
}

/// A measure of groups of at most `rows` real rows.
pub(super) struct Accumulator {
    measure: Measure,
    value: Value,
    rows: u64,
    pub(super) terms: [Term; 2],
}

fn spare_bits(rows: u64) -> u32 {
    u64::BITS - rows.leading_zeros()
}

impl Term {
    pub(super) fn counting(bit: Wire) -> Self {
        Self { combine: Combine::Sum, wires: vec![bit] }
    }

    /// Whether a machine folds it by itself.
    pub(super) fn is_native(&self) -> bool {
        self.combine == Combine::Sum || (self.combine == Combine::Max && self.wires.len() < 2)
    }

    pub(super) fn size(&self) -> usize {
        self.wires.len()
    }

    pub(super) fn masked(&self, c: &Builder, bit: Wire) -> Self {
        Self { wires: self.wires.iter().map(|wire| c.select(bit, *wire, ZERO)).collect(), ..*self }
    }
}

impl Combine {
    fn of(self, c: &Builder, a: &[Wire], b: &[Wire]) -> Vec<Wire> {
        match (self, a, b) {
            (Self::FloatSum, &[a], &[b]) => vec![float::add(c, a, b)],
            (Self::Moments, &[count, mean, spread], &[more, other_mean, other_spread]) => {
                let (all, apart) = (float::add(c, count, more), float::subtract(c, other_mean, mean));
                let step = float::multiply(c, apart, float::divide(c, more, all));
                let between = float::multiply(c, float::multiply(c, apart, step), count);
                let both =
                    [all, float::add(c, mean, step), float::add(c, float::add(c, spread, other_spread), between)];
                c.select_each(c.is(count, 0), b, &c.select_each(c.is(more, 0), a, &both))
            }
            _ => c.select_each(c.before(a, b), b, a),
        }
    }
}

impl Accumulator {
    pub(super) fn new(input: &Rows, measure: Measure, rows: u64) -> Result<Self, Malformed> {
        let c = &input.frame;
        let mut value = measure.column().map_or(Ok(Value::of_truth(ONE, ONE)), |id| input.value(id))?;
        let active = c.and(input.valid, value.present);
        let (combine, wires) = match measure {
            Measure::Count(_) => (Combine::Sum, Vec::new()),
            Measure::Sum(_) if value.kind == Kind::Float => (Combine::FloatSum, vec![value.float(c)?]),
            Measure::Sum(_) => {
                let (number, is_large) = value.number()?.held_to_digits(c, TERM_DIGITS);
                c.raise(Flag::Overflow.raised_if(c, c.and(active, is_large)));
                value = Value::of_number(number.clone(), value.present);
                (Combine::Sum, number.pieces(c, 64 - spare_bits(rows)))
            }
            Measure::Min(_) | Measure::Max(_) => (Combine::Max, turned(c, measure, &value.kind, &value.parts)),
            Measure::Spread(_) => (Combine::Moments, vec![c.constant(1f64.to_bits()), value.float(c)?, ZERO]),
        };
        Ok(Self { measure, value, rows, terms: [Term::counting(active), Term { combine, wires }.masked(c, active)] })
    }

    /// From its two terms' totals. If it `has_rows`, every group has a real row.
    pub(super) fn finish(&self, c: &Builder, totals: &[Vec<Wire>], has_rows: bool) -> Result<Value, Malformed> {
        let (count, own) = (Number::of_word(c, totals[0][0], self.rows), &totals[1]);
        let present = if has_rows && self.value.present == ONE { ONE } else { c.nonzero(totals[0][0]) };
        Ok(match self.measure {
            Measure::Count(_) => Value::of_number(count, ONE),
            Measure::Sum(_) if self.value.kind == Kind::Float => Value::of_float(c, own[0], present),
            Measure::Sum(_) => {
                Value::of_number(self.value.number()?.total(c, own, 64 - spare_bits(self.rows), &count), present)
            }
            Measure::Min(_) | Measure::Max(_) => {
                Value::new(c, self.value.kind.clone(), &turned(c, self.measure, &self.value.kind, own), present)
            }
            Measure::Spread(_) => Value::of_float(c, own[2], present),
        })
    }
}

/// The least is the greatest with every bit inverted.
fn turned(c: &Builder, measure: Measure, kind: &Kind, parts: &[Wire]) -> Vec<Wire> {
    let mask = |bits| c.constant(if matches!(measure, Measure::Min(_)) { hadal_circuit::ones(bits) } else { 0 });
    parts.iter().zip(kind.widths()).map(|(part, bits)| c.xor(*part, mask(bits))).collect()
}

/// Each term's totals, on `to`: the same frame for a running total, and one of a single row for all. No span has more
/// than `rows` real rows.
pub(super) fn totals(from: &Frame, to: &Frame, terms: &[Term], rows: u64, span: Span) -> Vec<Vec<Wire>> {
    // Narrow sums share a word.
    let (mut words, mut places) = (Vec::<(Fold, Vec<Field>)>::new(), BTreeMap::new());
    for term in terms.iter().filter(|term| term.is_native()) {
        let (fold, spare) = if term.combine == Combine::Sum { (Fold::Sum, spare_bits(rows)) } else { (Fold::Max, 0) };
        for wire in &term.wires {
            places.entry((*wire, spare)).or_insert_with(|| {
                let field = Field::new(*wire, (from.bits(*wire) + spare).clamp(1, 64));
                let has_room = |(own, fields): &(Fold, Vec<Field>)| {
                    (*own, fold) == (Fold::Sum, Fold::Sum)
                        && fields.iter().map(|own| own.bits).sum::<u32>() + field.bits <= 64
                };
                let word = words.iter().position(has_room).unwrap_or(words.len());
                words.resize(words.len().max(word + 1), (fold, Vec::new()));
                words[word].1.push(field);
                (word, words[word].1.len() - 1)
            });
        }
    }
    let packed: Vec<_> = words.iter().map(|(fold, fields)| (*fold, pack(from, fields)[0])).collect();
    let folded = match span {
        Span::Since(heads) => from.scan(heads, &packed),
        Span::All => to.words(from.fold(&packed)),
    };
    let unpacked: Vec<_> = folded.iter().zip(&words).map(|(word, (_, fields))| unpack(to, &[*word], fields)).collect();
    let total = |term: &Term| match span {
        _ if term.is_native() => {
            let spare = if term.combine == Combine::Sum { spare_bits(rows) } else { 0 };
            term.wires.iter().map(|wire| places[&(*wire, spare)]).map(|(word, at)| unpacked[word][at]).collect()
        }
        Span::Since(ONE) => term.wires.clone(),
        Span::Since(heads) => to.words(doubling(from, term, heads)),
        Span::All => to.words(halving(from, term)),
    };
    terms.iter().map(total).collect()
}

/// Hillis and Steele's scan: each round reaches twice as far back, until it meets a head.
fn doubling(from: &Frame, term: &Term, heads: Wire) -> Vec<Column> {
    let mut columns = from.emit(&[&[heads], &term.wires[..]].concat());
    for round in 0..from.rows.next_power_of_two().ilog2() {
        let c = from.context.frame(from.rows);
        let own = Vec::from_iter(
            columns.into_iter().enumerate().map(|(at, column)| c.input(column, if at == 0 { 1 } else { 64 })),
        );
        let before = c.lagged(&own, 1 << round);
        let combined = c.select_each(own[0], &own[1..], &term.combine.of(&c, &before[1..], &own[1..]));
        columns = c.emit(&[&[c.or(own[0], before[0])], &combined[..]].concat());
    }
    columns.split_off(1)
}

fn halving(from: &Frame, term: &Term) -> Vec<Column> {
    let (machine, mut columns, mut rows) = (from.machine(), from.emit(&term.wires), from.rows);
    while rows > 1 {
        let c = from.context.frame(rows.div_ceil(2));
        let even: Vec<_> =
            columns.iter().map(|column| machine.concat(&[column.clone(), machine.constant(0, rows % 2)])).collect();
        let [first, second] = [0, c.rows]
            .map(|start| c.words(even.iter().map(|own| machine.slice(own, start..start + c.rows)).collect()));
        (columns, rows) = (c.emit(&term.combine.of(&c, &first, &second)), c.rows);
    }
    columns
}
