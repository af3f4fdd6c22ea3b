//! How a table is stored at a site that has no keys. Each column becomes one or more *strands*, each under a scheme.

use std::any::Any;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, OnceLock};

use arrow::datatypes::DataType;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use zeroize::Zeroize;

use crate::{ColumnPolicy, ColumnType, Sensitivity, TablePolicy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Scheme {
    Plain,
    Randomized,
    Deterministic,
    /// Deterministic, for a column with no repeats, under a key of its own.
    Unique,
    Order,
    /// Tests for a whole value, given its token.
    Token,
    /// Tests for a word or a piece of text, given its token.
    Search,
    Ashe,
    Splashe,
    Paillier,
    ElGamal,
}

/// What a strand's cells are to the site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Clear(ColumnType),
    U8,
    U32,
    U64,
    U128,
    Fixed(u8),
    /// Of one width too, but so wide that a join should not copy them.
    Wide(u16),
    Bytes,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strand {
    pub scheme: Scheme,
    pub shape: Shape,
    /// The positions of the columns that it is made from.
    pub of: Vec<usize>,
    /// It holds only some of its column, such as a date's year.
    pub is_part: bool,
    /// Whether a NULL is stored as one, for the site to see.
    pub shows_nulls: bool,
}

/// The part of a design that the site is told. It has no names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub sensitivities: Vec<Sensitivity>,
    pub strands: Vec<Strand>,
}

#[derive(Serialize, Deserialize)]
pub struct Design {
    pub layout: Layout,
    /// The columns that were given a key for joins. Others may have lent theirs to a later table.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub linked: BTreeSet<usize>,
    /// The columns of which [`Self::EXPOSED`] is true.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub exposed: BTreeSet<usize>,
    /// What each strand holds, and its keys, in the protection's own encoding.
    secret: String,
    #[serde(skip)]
    parsed: OnceLock<Option<Arc<dyn Any + Send + Sync>>>,
}

impl Scheme {
    /// A site can make new ciphertexts from these, of values that it chooses.
    pub fn is_arithmetic(self) -> bool {
        self.is_public_key() || matches!(self, Self::Ashe | Self::Splashe)
    }

    pub fn is_public_key(self) -> bool {
        matches!(self, Self::Paillier | Self::ElGamal)
    }
}

impl Shape {
    pub fn arrow(self) -> DataType {
        match self {
            Self::Clear(column_type) => column_type.arrow(),
            Self::U8 => DataType::UInt8,
            Self::U32 => DataType::UInt32,
            Self::U64 => DataType::UInt64,
            // Arrow's one primitive of 128 bits that DataFusion hashes and compares quickly.
            Self::U128 => DataType::Decimal128(38, 0),
            Self::Fixed(bytes) => DataType::FixedSizeBinary(bytes.into()),
            Self::Wide(_) | Self::Bytes => DataType::BinaryView,
        }
    }

    pub fn usual_width(self) -> usize {
        match self {
            Self::Clear(column_type) => column_type.usual_width(),
            Self::Fixed(bytes) => bytes.into(),
            Self::Wide(bytes) => bytes.into(),
            _ => self.arrow().primitive_width().unwrap_or(48),
        }
    }
}

impl Layout {
    pub fn strands_of(&self, column: usize) -> impl Iterator<Item = &Strand> {
        self.strands.iter().filter(move |strand| strand.of.contains(&column))
    }

    /// All of the policy that a site can check a plan against.
    pub fn policy(&self) -> TablePolicy {
        let column = |(at, sensitivity): (usize, &Sensitivity)| {
            ColumnPolicy::new(at.to_string(), ColumnType::Binary, *sensitivity)
        };
        TablePolicy {
            columns: self.sensitivities.iter().enumerate().map(column).collect(),
            primary_key: Vec::new(),
            row_tier: None,
        }
    }
}

impl Design {
    pub const EXPOSED: &str = "The values may be known: a site has held it in the clear, or a column that shared its key, and new keys cannot undo that.";

    pub fn new(layout: Layout, secret: String) -> Arc<Self> {
        Self::with_links(layout, secret, BTreeSet::new())
    }

    pub fn with_links(layout: Layout, secret: String, linked: BTreeSet<usize>) -> Arc<Self> {
        Arc::new(Self { layout, linked, exposed: BTreeSet::new(), secret, parsed: OnceLock::new() })
    }

    /// The same strands and keys, with these columns exposed too.
    pub fn exposing(&self, columns: impl IntoIterator<Item = usize>) -> Arc<Self> {
        Arc::new(Self {
            layout: self.layout.clone(),
            linked: self.linked.clone(),
            exposed: self.exposed.iter().copied().chain(columns).collect(),
            secret: self.secret.clone(),
            parsed: self.parsed.clone(),
        })
    }

    /// Parsed once. `None` at a site, and for a design from a later version.
    pub fn secret<T: serde::de::DeserializeOwned + Send + Sync + 'static>(&self) -> Option<Arc<T>> {
        let parse = || Some(Arc::new(serde_json::from_str::<T>(&self.secret).ok()?) as Arc<dyn Any + Send + Sync>);
        self.parsed.get_or_init(parse).clone()?.downcast().ok()
    }
}

impl Drop for Design {
    fn drop(&mut self) {
        self.secret.zeroize();
    }
}

impl fmt::Debug for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Design({} strands)", self.layout.strands.len())
    }
}

/// What a table's schemes are chosen by.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Planning {
    /// Sample queries, apart by semicolons. Null takes the workspace's saved queries and history.
    pub workload: Option<String>,
    /// Values for the workload's parameters.
    pub parameters: std::collections::BTreeMap<String, String>,
    /// The most to store, as a multiple of the plain rows' size. Null is 6.
    pub budget: Option<f64>,
}

/// One way in which a column is stored.
#[derive(Clone, Debug, Serialize, TS)]
pub struct SchemeUse {
    pub scheme: Scheme,
    /// The scheme's name and how it works.
    pub name: String,
    /// The column itself, or something precomputed from it, such as "price × discount".
    pub holds: String,
    pub why: String,
    pub reveals: String,
    /// For each row, before repeats are compressed. What several columns share is counted under the first.
    pub bytes: usize,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ColumnDesign {
    pub column: String,
    pub sensitivity: Sensitivity,
    pub schemes: Vec<SchemeUse>,
    /// It shows equality or order, so the leakage meter has something to say of it.
    pub metered: bool,
}

/// A design, in plain words.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DesignInfo {
    pub columns: Vec<ColumnDesign>,
    /// Both are estimates for one row.
    pub bytes: usize,
    pub plain_bytes: usize,
    pub notes: Vec<String>,
}
