//! Bringing equal keys together in the cheapest way: not at all, by merging sorted runs, or by a sort.

use std::collections::BTreeMap;

use hadal_circuit::{Field, Id, Kind, Malformed, Value, ZERO, pack};
use hadal_machine::{Column, Fold};

use super::cargo::Cargo;
use super::frame::each;
use super::rows::Rows;

/// Past this many runs, merging them saves little.
const MAX_RUNS: usize = 64;

/// Within each run the real rows rise by these columns, with NULL first.
#[derive(Clone, Default)]
pub(super) struct Order {
    pub(super) by: Vec<Id>,
    /// Their lengths.
    pub(super) runs: Vec<usize>,
    /// The dummy rows are in order too.
    pub(super) has_dummies_in_place: bool,
}

/// Rows whose key is ready to be packed.
pub(super) struct Keyed<'a> {
    pub(super) rows: Rows<'a>,
    pub(super) key: Vec<Field>,
    is_sorted: bool,
    is_public: bool,
}

impl<'a> Rows<'a> {
    /// Where a column stands in the order of the rows.
    pub(super) fn rank_of(&self, id: Id) -> usize {
        self.order.by.iter().position(|own| self.values.get(own) == self.values.get(&id)).unwrap_or(usize::MAX)
    }

    pub(super) fn is_sorted_by(&self, ids: &[Id]) -> bool {
        let is_prefix = ids.iter().enumerate().all(|(at, id)| self.rank_of(*id) == at);
        // A float's key is not its value, so a dummy that is given a neighbour's key would keep its own value.
        let has_float = ids.iter().any(|id| self.values.get(id).is_some_and(|value| value.kind == Kind::Float));
        ids.is_empty() || (is_prefix && !has_float && self.order.runs.len() <= MAX_RUNS)
    }

    /// The column's value, made fit to be a key. It takes the column's place where nothing is lost by that.
    pub(super) fn key(&mut self, id: Id, kind: &Kind) -> Result<Value, Malformed> {
        let old = self.value(id)?;
        let key = old.widened(&self.frame, kind)?.canonical(&self.frame);
        if matches!(kind, Kind::Number(..)) || (*kind == old.kind && *kind != Kind::Float) {
            self.values.values_mut().filter(|value| **value == old).for_each(|value| *value = key.clone());
        }
        Ok(key)
    }

    /// Each key comes with its kind, and whether it needs a bit for NULL.
    pub(super) fn keyed(self, keys: &[(Id, Kind, bool)], is_joined: bool) -> Result<Keyed<'a>, Malformed> {
        let ids: Vec<_> = keys.iter().map(|(id, ..)| *id).collect();
        let may_be_open = is_joined || self.frame.context.is_joint;
        let is_public = |rows: &Self| may_be_open && ids.iter().all(|id| rows.public.contains(id));
        let merges = self.frame.machine().merges_cheaply();
        let is_sorted = |rows: &Self| {
            rows.is_sorted_by(&ids) && (merges || ids.is_empty() || (!is_joined && rows.order.runs.len() == 1))
        };
        let is_cheap = (is_sorted(&self) || is_public(&self)) && self.frame.rows <= 3 * self.most;
        let mut rows = if is_cheap { self } else { self.shrunk(false) };
        let (is_sorted, is_public, mut key) = (is_sorted(&rows), is_public(&rows), Vec::new());
        for (id, kind, may_be_null) in keys {
            key.extend(rows.key(*id, kind)?.fields(*may_be_null));
        }
        if ids.is_empty() {
            rows.order.runs.resize(rows.order.runs.len().max(1), rows.frame.rows);
        } else if is_sorted && !rows.order.has_dummies_in_place {
            rows.put_dummies_in_place(&mut key);
        }
        Ok(Keyed { rows, key, is_sorted, is_public })
    }

    /// Gives each dummy row the key of the real one before it.
    fn put_dummies_in_place(&mut self, key: &mut [Field]) {
        let c = &self.frame;
        let starts = self.order.runs.iter().scan(0, |start, run| Some(std::mem::replace(start, *start + run) as u64));
        let heads = c.or(self.valid, c.any(starts.skip(1).map(|start| c.is(c.position(), start))));
        let wires: Vec<_> = key.iter().map(|field| field.wire).filter(|wire| c.known(*wire).is_none()).collect();
        let real: Vec<_> = wires.iter().map(|wire| c.select(self.valid, *wire, ZERO)).collect();
        let filled: BTreeMap<_, _> = wires.into_iter().zip(c.scan(heads, &each(Fold::First, &real))).collect();
        let renewed = |wire| filled.get(&wire).copied().unwrap_or(wire);
        key.iter_mut().for_each(|field| field.wire = renewed(field.wire));
        self.values.values_mut().for_each(|value| *value = value.rewired(renewed));
    }
}

impl<'a> Keyed<'a> {
    /// Packed behind the key and `after` it, and sorted by the key, unless a merge is to do that.
    pub(super) fn lined_up(&self, after: &[Field]) -> (Cargo, Vec<Column>) {
        let (c, machine) = (&self.rows.frame, self.rows.frame.machine());
        let cargo = self.rows.cargo(&[&self.key, after].concat(), &[]);
        let (words, bits) = (cargo.load(c), self.key.iter().map(|field| field.bits).sum::<u32>());
        let sorted = match self.is_sorted {
            true if self.key.is_empty() => words,
            true => self.merged(&words, &self.rows.order.runs, cargo.key_bits),
            false if !after.is_empty() && !machine.merges_cheaply() => words,
            false if self.is_public && (1..=64).contains(&bits) => {
                machine.sort_public(&c.emit(&[c.down(pack(c, &self.key)[0], 64 - bits)])[0], &words)
            }
            false => machine.sort(&words, cargo.key_bits, usize::MAX),
        };
        (cargo, sorted)
    }

    fn merged(&self, words: &[Column], runs: &[usize], key_bits: usize) -> Vec<Column> {
        if runs.len() < 2 {
            return words.to_vec();
        }
        let (machine, (first, second)) = (self.rows.frame.machine(), runs.split_at(runs.len() / 2));
        let at = first.iter().sum();
        let [first, second] = [(first, 0..at), (second, at..words[0].rows())].map(|(runs, rows)| {
            self.merged(&Vec::from_iter(words.iter().map(|word| machine.slice(word, rows.clone()))), runs, key_bits)
        });
        machine.merge(&first, &second, key_bits)
    }

    /// The rows in the key's order, dummies too, and the key.
    pub(super) fn arranged(self) -> (Rows<'a>, Vec<Field>) {
        if self.is_sorted && self.rows.order.runs.len() == 1 {
            return (self.rows, self.key);
        }
        let (cargo, words) = self.lined_up(&[]);
        let (rows, wiring) = self.rows.moved(&cargo, words);
        (rows, wiring.fields(&self.key))
    }
}
