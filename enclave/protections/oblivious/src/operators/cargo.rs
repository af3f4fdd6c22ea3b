//! Rows on their way through a sort, a merge or a compaction: packed, key first, into as few words as they take.

use std::collections::{BTreeMap, BTreeSet};

use hadal_circuit::{Field, Id, Value, Wire, ZERO, pack, unpack};
use hadal_machine::Column;

use super::frame::Frame;

pub(super) struct Cargo {
    fields: Vec<Field>,
    constants: Vec<(Wire, u64)>,
    pub(super) key_bits: usize,
}

/// Which wire each has become.
pub(super) struct Wiring(BTreeMap<Wire, Wire>);

/// A key begins with a zero, so that no row sorts with a machine's filling.
pub(super) fn led(key: &[Field]) -> Vec<Field> {
    [&[Field::new(ZERO, 1)], key].concat()
}

impl Cargo {
    pub(super) fn new(frame: &Frame, key: &[Field], wires: impl IntoIterator<Item = Wire>) -> Self {
        let (mut fields, mut constants) = (led(key), Vec::new());
        let key_bits = fields.iter().map(|field| field.bits as usize).sum();
        let mut seen: BTreeSet<_> = key.iter().map(|field| field.wire).collect();
        for wire in wires {
            match frame.known(wire) {
                Some(word) => constants.push((wire, word)),
                None if seen.insert(wire) => fields.push(Field::new(wire, frame.bits(wire))),
                None => {}
            }
        }
        Self { fields, constants, key_bits }
    }

    pub(super) fn load(&self, frame: &Frame) -> Vec<Column> {
        frame.emit(&pack(frame, &self.fields))
    }

    pub(super) fn unload(&self, frame: &Frame, words: &[Wire]) -> Wiring {
        let moved = self.fields.iter().map(|field| field.wire).zip(unpack(frame, words, &self.fields));
        Wiring(moved.chain(self.constants.iter().map(|(wire, word)| (*wire, frame.constant(*word)))).collect())
    }
}

impl Wiring {
    pub(super) fn of(&self, wire: Wire) -> Wire {
        self.0[&wire]
    }

    pub(super) fn values(&self, values: &BTreeMap<Id, Value>) -> BTreeMap<Id, Value> {
        values.iter().map(|(id, value)| (*id, value.rewired(|wire| self.of(wire)))).collect()
    }

    pub(super) fn fields(&self, fields: &[Field]) -> Vec<Field> {
        fields.iter().map(|field| Field { wire: self.of(field.wire), ..*field }).collect()
    }
}
