//! What the subject runs: a real program, over small tables that have the real ones' policies and none of their data.

use std::sync::Arc;

use hadal_oblivious_site::Program;
use hadal_plan::{Protection, SegmentShape, Statistics, Stored, TableFacts, TablePolicy};
use serde::{Deserialize, Serialize};

/// Enough to have several segments in a run, and several runs.
const MAX_SEGMENTS: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Case {
    pub program: Program,
    tables: Vec<Table>,
    /// In bytes. With little, columns go to scratch and sorts become column sorts.
    pub memory: usize,
    pub plant: Option<Plant>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Table {
    name: String,
    policy: TablePolicy,
    shapes: Vec<SegmentShape>,
    statistics: Option<Statistics>,
}

/// What every secret cell is filled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    /// No keys match.
    Random,
    /// All is NULL where it can be, and otherwise equal, and every divisor is zero.
    Zeros,
    /// All is equal, and as large as it can be, so sums overflow.
    Ones,
    /// Sorted and distinct, and keys match one to one.
    Rising,
    /// Most rows have one value, and a few have others.
    Skewed,
}

/// A leak for the subject to add, so that a check can be seen to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Plant {
    Branch,
    Index,
    Division,
    UnpaddedMessage,
}

impl Fill {
    pub const ALL: [Self; 5] = [Self::Random, Self::Zeros, Self::Ones, Self::Rising, Self::Skewed];

    pub fn word(self, row: usize, random: &mut fastrand::Rng) -> u64 {
        match self {
            Self::Random => random.u64(..),
            Self::Zeros => 0,
            Self::Ones => u64::MAX,
            Self::Rising => row as u64 + 1,
            Self::Skewed => 1 + 2 * u64::from(random.u8(1..).trailing_zeros() / 2),
        }
    }
}

impl Case {
    /// With no more than `rows` in any table. `None` unless the body is an oblivious stage's, over these tables.
    pub fn of(body: &[u8], all: &[TableFacts], rows: u64) -> Option<Self> {
        let program = Program::decode(body).ok()?;
        let table = |facts: &TableFacts| {
            let kept = &facts.stored.shapes[..facts.stored.shapes.len().min(MAX_SEGMENTS)];
            let share = (rows / kept.len().max(1) as u64).max(1);
            let shapes =
                kept.iter().map(|shape| SegmentShape { rows: shape.rows.min(share), ..shape.clone() }).collect();
            let statistics = facts.stored.statistics.clone();
            Table { name: facts.name.clone(), policy: facts.policy.clone(), shapes, statistics }
        };
        let tables = program.facts(all)?.into_iter().map(table).collect();
        Some(Self { program, tables, memory: 1 << 30, plant: None })
    }

    pub fn facts(&self) -> Vec<TableFacts> {
        let facts = |Table { name, policy, shapes, statistics }| TableFacts {
            stored: Arc::new(Stored { shapes, is_checked: true, statistics }),
            ..TableFacts::sketch(name, String::new(), Protection::Oblivious, policy)
        };
        self.tables.iter().cloned().map(facts).collect()
    }
}
