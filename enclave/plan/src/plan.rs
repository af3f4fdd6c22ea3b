//! A plan: a graph of stages, each of which runs at a site or on the analyst's machine.

use std::collections::BTreeSet;

use hadal_crypto::Digest;
use serde::{Deserialize, Serialize};

use crate::{CheckError, Protection, Reencryption, TableId};

const FORMAT: u8 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// The names of the query's parameter slots.
    pub parameters: Vec<String>,
    /// A stage reads only from earlier ones. The last gives the answer.
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    pub place: Place,
    pub inputs: Vec<Input>,
    /// What the body does, in the checker's terms. A worker derives them again and compares.
    pub operators: Vec<Operator>,
    /// The work, in the encoding of the stage's protection. Empty for the local finish.
    #[serde(with = "hex")]
    pub body: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Site {
        name: String,
        protection: Protection,
    },
    /// An enclave that converts the answer of a site's stage, of at most `rows` rows, and gives it back to that site.
    Reencryptor {
        name: String,
        rows: u64,
    },
    Local,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// One exact version of a table.
    Table {
        id: TableId,
        manifest: Digest,
    },
    Stage(usize),
    /// The rows of a local stage or a re-encryptor's, sent to the site.
    Supplied(usize),
}

impl Input {
    pub fn manifest(&self) -> Option<Digest> {
        if let Self::Table { manifest, .. } = self { Some(*manifest) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ColumnRef {
    pub table: String,
    pub position: usize,
}

/// The stored columns that a value comes from.
pub type Columns = BTreeSet<ColumnRef>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Scan {
        table: String,
        columns: Columns,
    },
    Filter {
        on: Columns,
    },
    Join {
        on: Columns,
    },
    Aggregate {
        by: Columns,
        of: Columns,
    },
    Window {
        by: Columns,
        order: Columns,
    },
    Sort {
        by: Columns,
    },
    Limit,
    Union,
    Unnest {
        of: Columns,
    },
    Recurse,
    /// At a site: takes what the analyst's machine or a re-encryptor has made of these columns.
    Reencrypt {
        of: Columns,
        how: Reencryption,
    },
}

impl Operator {
    /// What the operator does with which columns.
    pub fn uses(&self) -> Vec<(&'static str, &Columns)> {
        match self {
            Self::Scan { columns, .. } => vec![("read", columns)],
            Self::Filter { on } => vec![("filtered", on)],
            Self::Join { on } => vec![("joined", on)],
            Self::Aggregate { by, of } => vec![("grouped", by), ("aggregated", of)],
            Self::Window { by, order } => vec![("grouped", by), ("sorted", order)],
            Self::Sort { by } => vec![("sorted", by)],
            Self::Unnest { of } => vec![("unnested", of)],
            Self::Reencrypt { of, .. } => vec![("re-encrypted", of)],
            Self::Limit | Self::Union | Self::Recurse => vec![],
        }
    }

    /// The same, of other tables and columns.
    pub fn mapped(&self, table: &dyn Fn(&str) -> String, column: &dyn Fn(&ColumnRef) -> Columns) -> Self {
        let all = |columns: &Columns| columns.iter().flat_map(column).collect();
        match self {
            Self::Scan { table: name, columns } => Self::Scan { table: table(name), columns: all(columns) },
            Self::Filter { on } => Self::Filter { on: all(on) },
            Self::Join { on } => Self::Join { on: all(on) },
            Self::Aggregate { by, of } => Self::Aggregate { by: all(by), of: all(of) },
            Self::Window { by, order } => Self::Window { by: all(by), order: all(order) },
            Self::Sort { by } => Self::Sort { by: all(by) },
            Self::Unnest { of } => Self::Unnest { of: all(of) },
            Self::Reencrypt { of, how } => Self::Reencrypt { of: all(of), how: how.clone() },
            Self::Limit | Self::Union | Self::Recurse => self.clone(),
        }
    }

    pub fn renamed(&self, table: &dyn Fn(&str) -> String) -> Self {
        self.mapped(table, &|column| [ColumnRef { table: table(&column.table), position: column.position }].into())
    }
}

impl Plan {
    /// The format's number, then JSON with fields in their declared order: equal plans give equal bytes.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = vec![FORMAT];
        serde_json::to_writer(&mut bytes, self).expect("a plan is plain data");
        bytes
    }

    /// Takes only the canonical encoding, so that a signature over the bytes is a signature over the plan.
    pub fn decode(bytes: &[u8]) -> Result<Self, CheckError> {
        let json = bytes.strip_prefix(&[FORMAT]).ok_or(CheckError::Encoding)?;
        serde_json::from_slice::<Self>(json).ok().filter(|plan| plan.encode() == bytes).ok_or(CheckError::Encoding)
    }

    /// The plan that one site is sent: it has no business with the other stages, or their constants.
    pub fn only(&self, stage: usize) -> Self {
        let mut stage = self.stages[stage].clone();
        stage.inputs.retain(|input| input.manifest().is_some());
        Self { parameters: self.parameters.clone(), stages: vec![stage] }
    }

    /// For a site that is no enclave, which must learn no name. `table` gives what it calls each one.
    pub fn anonymous(mut self, table: &dyn Fn(&str) -> String) -> Self {
        self.parameters.clear();
        for stage in &mut self.stages {
            stage.operators.iter_mut().for_each(|operator| *operator = operator.renamed(table));
            if let Place::Site { name, .. } = &mut stage.place {
                name.clear();
            }
        }
        self
    }
}
