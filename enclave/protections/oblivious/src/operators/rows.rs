//! A step's result, and the operators that leave its rows in their order.

use std::collections::{BTreeMap, BTreeSet};

use hadal_circuit::{Evaluator, Expr, Field, Id, Malformed, ONE, Value, Wire, ZERO};
use hadal_machine::{Column, Fold};

use super::cargo::{Cargo, Wiring};
use super::frame::{Context, Frame};
use super::order::Order;
use crate::{Answer, Failed, Private};

/// There is always at least one row, real or not.
#[derive(Clone)]
pub(crate) struct Rows<'a> {
    pub(crate) frame: Frame<'a>,
    pub(crate) valid: Wire,
    pub(crate) values: BTreeMap<Id, Value>,
    /// A bound on the real rows.
    pub(crate) most: usize,
    pub(crate) label: &'a str,
    pub(super) order: Order,
    /// The columns that the host may learn, row by row.
    pub(super) public: BTreeSet<Id>,
}

impl<'a> Rows<'a> {
    pub(super) fn new(frame: Frame<'a>, valid: Wire, values: BTreeMap<Id, Value>) -> Self {
        Self { most: frame.rows, frame, valid, values, label: "", order: Order::default(), public: BTreeSet::new() }
    }

    /// Rows that another member has sent.
    pub(crate) fn received(context: &'a Context<'a>, ids: &[Id], sent: &Answer) -> Result<Self, Malformed> {
        let (valid, mut fields) = sent.columns.split_first().ok_or(Malformed)?;
        let (c, flags, mut values) = (context.frame(valid.rows()), context.frame(1), BTreeMap::new());
        flags.raise(flags.input(sent.flags.clone(), 8));
        for (id, shape) in ids.iter().zip(&sent.shapes) {
            let own = fields.split_off(..shape.widths().len()).ok_or(Malformed)?;
            let wires = own.iter().zip(shape.widths()).map(|(column, bits)| c.input(column.clone(), bits));
            values.insert(*id, Value::of_fields(&c, shape, &Vec::from_iter(wires)));
        }
        let valid = c.input(valid.clone(), 1);
        Ok(Self::new(c, valid, values))
    }

    /// Lets later steps use ordinary methods on these rows, as they lie.
    pub(crate) fn open(&mut self) {
        self.public = self.values.keys().copied().collect();
    }

    pub(crate) fn value(&self, id: Id) -> Result<Value, Malformed> {
        self.values.get(&id).cloned().ok_or(Malformed)
    }

    pub(crate) fn keep_only(&mut self, wanted: &BTreeSet<Id>) {
        let twin = |id: &Id| {
            let value = self.values.get(id)?;
            self.values.iter().find(|(other, own)| wanted.contains(other) && *own == value).map(|(other, _)| *other)
        };
        self.order.by = self.order.by.iter().map_while(twin).collect();
        self.values.retain(|id, _| wanted.contains(id));
    }

    /// With the flags that it raises.
    fn evaluated(&self, expr: &Expr, active: Wire) -> Result<(Value, Wire), Malformed> {
        let secrets = |number, bits| Some(self.frame.scalar(&self.frame.machine().secret(number)?, bits));
        let mut evaluator = Evaluator::new(&self.frame, &self.values);
        evaluator.secrets = &secrets;
        evaluator.value(expr, active).map(|value| (value, evaluator.flags))
    }

    /// Which of the `active` rows the condition is true of.
    pub(crate) fn satisfying(&self, condition: &Expr, active: Wire) -> Result<Wire, Malformed> {
        let (truth, flags) = self.evaluated(condition, active)?;
        self.frame.raise(flags);
        Ok(self.frame.and(active, truth.is_true(&self.frame)?))
    }

    pub(crate) fn compute<'e>(&mut self, values: impl Iterator<Item = &'e (Id, Expr)>) -> Result<(), Malformed> {
        let mut flags = ZERO;
        for (id, expr) in values {
            let (value, own_flags) = self.evaluated(expr, self.valid)?;
            flags = self.frame.or(flags, own_flags);
            self.values.insert(*id, value);
            match expr.columns().is_subset(&self.public) {
                true => self.public.insert(*id),
                false => self.public.remove(id),
            };
        }
        self.frame.raise(flags);
        Ok(())
    }

    pub(crate) fn limited(mut self, skip: u64, keep: Option<u64>) -> Self {
        let c = &self.frame;
        let rank = c.scan(ZERO, &[(Fold::Sum, self.valid)])[0];
        let is_late = keep.map_or(ZERO, |keep| c.less(c.constant(skip.saturating_add(keep)), rank));
        self.valid = c.all([self.valid, c.less(c.constant(skip), rank), c.not(is_late)]);
        self
    }

    pub(super) fn cargo(&self, key: &[Field], more: &[Wire]) -> Cargo {
        let wires = self.values.values().flat_map(Value::wires);
        Cargo::new(&self.frame, key, [self.valid].into_iter().chain(wires).chain(more.iter().copied()))
    }

    /// The same columns, from the words in which they have been moved.
    pub(super) fn moved(&self, cargo: &Cargo, words: Vec<Column>) -> (Self, Wiring) {
        let frame = self.frame.context.frame(words[0].rows());
        let wiring = cargo.unload(&frame, &frame.words(words));
        let (most, label) = (self.most.min(frame.rows), self.label);
        (Self { most, label, ..Self::new(frame, wiring.of(self.valid), wiring.values(&self.values)) }, wiring)
    }

    /// Drops the dummy rows that there are sure to be, if that is worth its cost or `is_due` anyway.
    pub(crate) fn shrunk(self, is_due: bool) -> Self {
        if self.most + if is_due { 0 } else { self.most / 8 } >= self.frame.rows {
            return self;
        }
        self.frame.context.saw(self.label, self.most, false);
        self.compacted(self.most)
    }

    pub(crate) fn trimmed(self, private: &Private) -> Result<Self, Failed> {
        let size = self.frame.context.padded(&self.frame.count(self.valid), self.most, private, self.label)?;
        Ok(self.compacted(size))
    }

    pub(crate) fn compacted(&self, size: usize) -> Self {
        let c = &self.frame;
        let (keep, cargo) = (c.emit(&[self.valid]).remove(0), self.cargo(&[], &[]));
        c.context.hold(&c.count(self.valid), size);
        let (mut rows, _) = self.moved(&cargo, c.machine().compact(&cargo.load(c), &keep, size));
        if self.order.runs.len() == 1 {
            rows.order = Order {
                by: self.order.by.clone(),
                runs: vec![size],
                has_dummies_in_place: self.valid == ONE && self.order.has_dummies_in_place,
            };
        }
        rows
    }
}
