//! Columns of one length, and a circuit over them that grows until something needs its results. So filters and
//! expressions cost no pass of their own.

use std::cell::RefCell;
use std::ops::Deref;

use hadal_circuit::{Builder, Flag, Gate, ONE, Wire, ZERO};
use hadal_machine::{Column, Fold, Machine, Reason};
use hadal_plan::PaddedSize;
use hadal_privacy::Noise;

use crate::{Failed, Private};

/// What all of a run's operators share.
pub(crate) struct Context<'a> {
    pub(crate) machine: &'a dyn Machine,
    /// As its program is.
    pub(crate) is_joint: bool,
    flags: RefCell<Vec<Column>>,
    sizes: RefCell<Vec<PaddedSize>>,
}

#[derive(Clone)]
pub(crate) struct Frame<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) rows: usize,
    builder: Builder,
    columns: RefCell<Vec<Column>>,
}

const AS_STORED: &str = ", as stored";

impl<'a> Context<'a> {
    pub(crate) fn new(machine: &'a dyn Machine, is_joint: bool) -> Self {
        Self { machine, is_joint, flags: RefCell::default(), sizes: RefCell::default() }
    }

    pub(crate) fn frame(&'a self, rows: usize) -> Frame<'a> {
        Frame { context: self, rows, builder: Builder::default(), columns: RefCell::default() }
    }

    pub(crate) fn saw(&self, of: &str, rows: usize, is_private: bool) {
        let (mut sizes, later) = (self.sizes.borrow_mut(), format!("{of}, resized for the next step"));
        let before = sizes.last().filter(|last| last.of == of || last.of == later).map(|last| last.rows);
        if before != Some(rows as u64) {
            let of = if before.is_some() { later } else { of.to_owned() };
            sizes.push(PaddedSize { of, rows: rows as u64, is_private });
        }
    }

    pub(crate) fn saw_stored(&self, table: &str, rows: usize) {
        self.saw(&format!("{table}{AS_STORED}"), rows, false);
    }

    /// A table's stored size is given once, however often it is read.
    pub(crate) fn sizes(&self) -> Vec<PaddedSize> {
        let sizes = self.sizes.borrow();
        let is_new = |at: &usize| !sizes[*at].of.ends_with(AS_STORED) || !sizes[..*at].contains(&sizes[*at]);
        (0..sizes.len()).filter(is_new).map(|at| sizes[at].clone()).collect()
    }

    pub(crate) fn flags(&'a self) -> Column {
        let c = self.frame(1);
        c.emit(&[c.any(self.flags.borrow().iter().map(|flags| c.input(flags.clone(), 8)))]).remove(0)
    }

    /// Tells the analyst if a secret count is above its bound.
    pub(crate) fn hold(&'a self, count: &Column, bound: usize) {
        let c = self.frame(1);
        c.raise(Flag::Bound.raised_if(&c, c.less(c.constant(bound as u64), c.input(count.clone(), 64))));
    }

    /// The count with noise added, which never takes away, or the bound if that is less.
    pub(crate) fn padded(&'a self, count: &Column, bound: usize, private: &Private, of: &str) -> Result<usize, Failed> {
        let (c, noise) =
            (self.frame(1), Noise::new(private.cost, private.sensitivity).ok_or(hadal_circuit::Malformed)?);
        let random: Vec<_> = (0..noise.words()).map(|_| c.input(self.machine.random(1), 64)).collect();
        let size = c.add(c.input(count.clone(), 63), noise.padding(&c, &random));
        let size = c.select(c.below(size, bound as u64), size, c.constant(bound as u64));
        let revealed = self.machine.reveal(&c.emit(&[size])[0], Reason::PaddedSize)?;
        let size = revealed.first().copied().unwrap_or(private.expected.saturating_add(noise.offset()));
        let size = size.clamp(1, bound as u64) as usize;
        self.saw(of, size, true);
        Ok(size)
    }
}

impl Deref for Frame<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl Frame<'_> {
    pub(crate) fn machine(&self) -> &dyn Machine {
        self.context.machine
    }

    fn register(&self, column: Column) -> usize {
        self.columns.borrow_mut().push(column);
        self.columns.borrow().len() - 1
    }

    pub(crate) fn input(&self, column: Column, bits: u32) -> Wire {
        assert_eq!(column.rows(), self.rows);
        self.builder.input(self.register(column), bits)
    }

    pub(crate) fn words(&self, columns: Vec<Column>) -> Vec<Wire> {
        columns.into_iter().map(|column| self.input(column, 64)).collect()
    }

    /// A column of one row, in every row.
    pub(crate) fn scalar(&self, column: &Column, bits: u32) -> Wire {
        self.input(self.machine().repeat(column, self.rows, 1), bits)
    }

    fn read(&self, inputs: &[usize]) -> Vec<Column> {
        inputs.iter().map(|input| self.columns.borrow()[*input].clone()).collect()
    }

    pub(crate) fn emit(&self, wires: &[Wire]) -> Vec<Column> {
        let at_hand = |wire: &Wire| match self.gate(*wire) {
            Gate::Constant(word) => Some(self.machine().constant(word, self.rows)),
            Gate::Input(input) => Some(self.columns.borrow()[input].clone()),
            _ => None,
        };
        let mut missing: Vec<_> = wires.iter().copied().filter(|wire| at_hand(wire).is_none()).collect();
        missing.sort();
        missing.dedup();
        if !missing.is_empty() {
            let (circuit, inputs) = self.extract(&missing);
            let columns = self.machine().map(&circuit, &self.read(&inputs), self.rows);
            missing.into_iter().zip(columns).for_each(|(wire, column)| self.replace(wire, self.register(column)));
        }
        wires.iter().filter_map(at_hand).collect()
    }

    pub(crate) fn fold(&self, folds: &[(Fold, Wire)]) -> Vec<Column> {
        let (folds, wires): (Vec<_>, Vec<_>) = folds.iter().copied().unzip();
        let (circuit, inputs) = self.extract(&wires);
        self.machine().fold(&circuit, &self.read(&inputs), self.rows, &folds)
    }

    /// The bit is kept, since whatever asks for a count goes on to use it.
    pub(crate) fn count(&self, bit: Wire) -> Column {
        self.emit(&[bit]);
        self.fold(&[(Fold::Sum, bit)]).remove(0)
    }

    pub(crate) fn raise(&self, flags: Wire) {
        if flags != ZERO {
            self.context.flags.borrow_mut().extend(self.fold(&[(Fold::Or, flags)]));
        }
    }

    fn scan_turned(&self, heads: Wire, folds: &[(Fold, Wire)], turn: &dyn Fn(&Column) -> Column) -> Vec<Wire> {
        let is_moot = |(fold, wire): &&(Fold, Wire)| heads == ONE || (*wire == ZERO && *fold != Fold::First);
        let open: Vec<_> = folds.iter().filter(|own| !is_moot(own)).collect();
        let columns = self.emit(&Vec::from_iter([heads].into_iter().chain(open.iter().map(|(_, wire)| *wire))));
        let pairs: Vec<_> = open.iter().zip(&columns[1..]).map(|((fold, _), column)| (*fold, turn(column))).collect();
        let mut scanned = self.machine().scan(&turn(&columns[0]), &pairs).into_iter();
        let result = |own: &(Fold, Wire)| {
            let bits = self.bits(own.1) + if own.0 == Fold::Sum { usize::BITS - self.rows.leading_zeros() } else { 0 };
            (!is_moot(&own))
                .then(|| scanned.next())
                .flatten()
                .map_or(own.1, |column| self.input(turn(&column), bits.min(64)))
        };
        folds.iter().map(result).collect()
    }

    pub(crate) fn scan(&self, heads: Wire, folds: &[(Fold, Wire)]) -> Vec<Wire> {
        self.scan_turned(heads, folds, &Column::clone)
    }

    /// From the last row up.
    pub(crate) fn scan_back(&self, tails: Wire, folds: &[(Fold, Wire)]) -> Vec<Wire> {
        self.scan_turned(tails, folds, &|column| self.machine().reverse(column))
    }

    /// What the wires were that many rows before, or after if it is negative. Past the ends they are zero.
    pub(crate) fn lagged(&self, wires: &[Wire], rows: i64) -> Vec<Wire> {
        let (machine, by) = (self.machine(), rows.unsigned_abs().min(self.rows as u64) as usize);
        let lag = |(column, wire): (&Column, &Wire)| {
            let parts = match rows < 0 {
                true => [machine.slice(column, by..self.rows), machine.constant(0, by)],
                false => [machine.constant(0, by), machine.slice(column, 0..self.rows - by)],
            };
            self.input(machine.concat(&parts), self.bits(*wire))
        };
        self.emit(wires).iter().zip(wires).map(lag).collect()
    }

    /// The first and the last row of each stretch in which the words stay the same.
    pub(crate) fn stretches(&self, words: &[Wire]) -> (Wire, Wire) {
        let edge = |rows, end: usize| {
            self.or(self.is(self.position(), end as u64), self.not(self.same(words, &self.lagged(words, rows))))
        };
        (edge(1, 0), edge(-1, self.rows - 1))
    }
}

pub(crate) fn each(fold: Fold, wires: &[Wire]) -> Vec<(Fold, Wire)> {
    wires.iter().map(|wire| (fold, *wire)).collect()
}
