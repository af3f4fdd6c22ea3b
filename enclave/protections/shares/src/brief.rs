//! What the parties are told of a query: its program without the constants, and its tables without names or values.

use std::sync::Arc;

use hadal_oblivious_site::{Program, describe};
use hadal_plan::{
    ColumnPolicy, ColumnType, Plan, SecureType, Sensitivity, Stage, Statistics, Stored, TableFacts, TablePolicy,
    same_name,
};
use serde::{Deserialize, Serialize};

use crate::party::PARTIES;
use crate::{concealed, outline};

/// All three are given the same one.
#[derive(Serialize, Deserialize)]
pub struct Brief {
    /// Parties that differ in this could disagree on a circuit, and give nonsense.
    pub version: String,
    pub plan: Plan,
    pub outlines: Vec<Outline>,
}

/// What bounds a table's sizes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outline {
    pub policy: TablePolicy,
    pub statistics: Option<Statistics>,
    pub is_checked: bool,
}

impl Brief {
    pub const VERSION: &str = env!("CARGO_PKG_VERSION");
}

impl Outline {
    /// Completes what a manifest says.
    pub fn describing(&self, facts: TableFacts) -> TableFacts {
        let stored = Stored {
            shapes: facts.stored.shapes.clone(),
            is_checked: self.is_checked,
            statistics: self.statistics.clone(),
        };
        TableFacts { policy: self.policy.clone(), stored: Arc::new(stored), ..facts }
    }
}

/// An outlined table, with numbers for its columns' names and aliases for tables'. The program has its ranges.
fn anonymous(table: &TableFacts, all: &[&TableFacts]) -> Outline {
    let policy = outline(&table.policy);
    let column = |(at, column): (usize, &ColumnPolicy)| {
        let SecureType { unique, required, repeats, distinct, .. } = column.secure;
        let distinct = distinct.into_iter().chain(column.values.as_ref().map(|values| values.len() as u64)).min();
        let parent = |(name, _)| {
            all.iter().find(|other| same_name(&other.name, name)).map_or("other".into(), |other| other.alias())
        };
        ColumnPolicy {
            references: column.referenced().map(|key| format!("{}.key", parent(key))),
            secure: SecureType { unique, required, repeats, distinct, ..SecureType::default() },
            ..ColumnPolicy::new(
                at.to_string(),
                if column.column_type == ColumnType::Float { ColumnType::Float } else { ColumnType::Integer },
                Sensitivity::High,
            )
        }
    };
    let primary_key = policy.primary_key.iter().filter_map(|name| Some(policy.position(name)?.to_string())).collect();
    let mut statistics = table.stored.statistics.clone();
    statistics.iter_mut().flat_map(|own| &mut own.columns).for_each(|column| column.histogram.clear());
    let policy = TablePolicy {
        columns: policy.columns.iter().enumerate().map(column).collect(),
        primary_key,
        row_tier: policy.row_tier,
    };
    Outline { policy, statistics, is_checked: table.stored.is_checked }
}

/// The brief for a stage, and each party's shares of its constants. `tables` are the stage's, in its order.
pub fn deal(stage: &Stage, tables: &[&TableFacts]) -> Option<(Vec<u8>, [Vec<u8>; PARTIES])> {
    let (mut program, words) = concealed(&Program::decode(&stage.body).ok()?);
    let outlines: Vec<_> = tables.iter().map(|table| anonymous(table, tables)).collect();
    for declared in &mut program.tables {
        declared.name = tables.iter().find(|table| table.name == declared.name)?.alias();
    }
    // It is only a guess, and may follow from a constant.
    program.steps.iter_mut().filter_map(|step| step.action.private_mut()).for_each(|private| private.expected = 0);
    let known = tables
        .iter()
        .zip(&outlines)
        .map(|(table, own)| own.describing(TableFacts { name: table.alias(), ..(*table).clone() }));
    let known: Vec<_> = known.collect();
    let stage = Stage {
        operators: describe(&program, &program.facts(&known)?).operators,
        body: program.encode(),
        ..stage.clone()
    };
    let plan = Plan { parameters: Vec::new(), stages: vec![stage] }.anonymous(&str::to_owned);
    let brief = serde_json::to_vec(&Brief { version: Brief::VERSION.to_owned(), plan, outlines }).ok()?;

    Some((brief, shared(&words, || u64::from_le_bytes(hadal_crypto::random()))))
}

/// Each party's shares of these words, two of which are masks.
pub fn shared(words: &[u64], mask: fn() -> u64) -> [Vec<u8>; PARTIES] {
    let mut dealt = [const { Vec::new() }; PARTIES];
    for word in words {
        let (first, second) = (mask(), mask());
        let shares = [first, second, word ^ first ^ second, first].map(u64::to_le_bytes);
        dealt.iter_mut().zip(shares.windows(2)).for_each(|(own, shares)| own.extend(shares.as_flattened()));
    }
    dealt
}
