//! The secret half of a design: what each strand holds, and under which key. This is a stored format.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, BooleanArray, Int64Array};
use datafusion::common::plan_datafusion_err;
use datafusion::error::Result;
use hadal_crypto::SchemeKey;
use hadal_import::declared_values;
use hadal_plan::{ColumnType, Design, Layout, Part, Scheme, Sensitivity, Shape, Strand, TablePolicy};
use hadal_reencryptor::{Cipher, List, PaillierKey};
use hadal_schemes::{ashe, elgamal, order, paillier, search};
use serde::{Deserialize, Serialize};

use crate::values::{magnitude, order_bounds};

pub(crate) const FORMAT: u32 = 1;
const LIMB_BITS: u32 = ashe::LIMB_BITS as u32;
const NARROW_LIMB_BITS: u32 = LIMB_BITS - 32;

/// A function of one row. None depends on a query's constants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    Column(usize),
    Part(usize, Part),
    /// -1, 0 or 1, as the first column is below, equal to or above the second.
    Comparison(usize, usize),
    Term(Term),
    /// Under enhanced SPLASHE: the row's bucket, and its value's place in the column's list.
    Bucket(usize),
    Code(usize),
}

/// The product of some columns, or 0 where any of them, or of those that must be `present`, is NULL. With no factors it
/// counts rows. With a `splay` there is one for each combination of those columns' values, and all but the row's own are 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Term {
    pub(crate) factors: Vec<usize>,
    pub(crate) present: Vec<usize>,
    pub(crate) splay: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reason {
    /// Every column is stored in some way that can be decrypted.
    Values,
    Key,
    Declared,
    Workload,
    Usual,
}

/// What must be alike in every segment. Columns that may be joined are in one group.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SharedKey {
    pub(crate) group: u64,
    /// Rises with each rotation, so that no table goes back to a key that was given up.
    pub(crate) generation: u32,
    /// Names the key.
    pub(crate) edition: u64,
    pub(crate) key: SchemeKey,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub(crate) source: Source,
    pub(crate) scheme: Scheme,
    pub(crate) reason: Reason,
    /// It may be joined with other columns, so its ciphertexts do not depend on its list of values.
    pub(crate) is_linked: bool,
    pub(crate) key: Option<SharedKey>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) paillier: Option<PaillierKey>,
    /// Its first strand. A sum has one for each limb of each splay.
    pub(crate) strand: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Recipes {
    pub(crate) format: u32,
    pub(crate) policy: TablePolicy,
    pub(crate) all: Vec<Recipe>,
    /// The dimension under enhanced SPLASHE, by which each segment's rows are dealt into buckets.
    pub(crate) balanced: Option<usize>,
}

impl SharedKey {
    pub(crate) fn generate() -> Self {
        let name = || u64::from_le_bytes(hadal_crypto::random());
        Self { group: name(), generation: 0, edition: name(), key: SchemeKey::generate() }
    }

    pub(crate) fn rotated(&self) -> Self {
        Self { group: self.group, generation: self.generation + 1, ..Self::generate() }
    }
}

impl Source {
    pub(crate) fn columns(&self) -> Vec<usize> {
        let mut columns = match self {
            Self::Column(column) | Self::Part(column, _) | Self::Bucket(column) | Self::Code(column) => vec![*column],
            Self::Comparison(one, other) => vec![*one, *other],
            Self::Term(Term { factors, present, splay }) => [&factors[..], present, splay].concat(),
        };
        let mut seen = std::collections::HashSet::new();
        columns.retain(|column| seen.insert(*column));
        columns
    }

    pub(crate) fn splay(&self) -> &[usize] {
        match self {
            Self::Term(term) => &term.splay,
            Self::Code(column) => std::slice::from_ref(column),
            _ => &[],
        }
    }
}

impl Recipes {
    pub(crate) fn of(design: Option<&Design>) -> Result<Arc<Self>> {
        let recipes = design.and_then(Design::secret::<Self>).filter(|recipes| recipes.format == FORMAT);
        recipes
            .ok_or_else(|| plan_datafusion_err!("the table was designed by a later version of Hadal. Upgrade this one"))
    }

    pub(crate) fn find(&self, source: &Source, scheme: Scheme) -> Option<usize> {
        self.all.iter().position(|recipe| recipe.scheme == scheme && recipe.source == *source)
    }

    pub(crate) fn sensitivity(&self, source: &Source) -> Sensitivity {
        source
            .columns()
            .iter()
            .map(|column| self.policy.columns[*column].sensitivity)
            .max()
            .unwrap_or(Sensitivity::None)
    }

    pub(crate) fn value_type(&self, source: &Source) -> ColumnType {
        match source {
            Source::Column(column) | Source::Part(column, Part::Prefix(_)) => self.policy.columns[*column].column_type,
            _ => ColumnType::Integer,
        }
    }

    pub(crate) fn may_be_null(&self, source: &Source) -> bool {
        source.columns().iter().any(|column| !self.policy.is_required(*column))
    }

    pub(crate) fn hides_nulls(&self, source: &Source) -> bool {
        self.may_be_null(source) && self.sensitivity(source) == Sensitivity::High
    }

    /// Every value that it can have, if that is known.
    pub(crate) fn list(&self, source: &Source) -> Option<ArrayRef> {
        let numbers =
            |range: std::ops::RangeInclusive<i64>| Some(Arc::new(Int64Array::from_iter_values(range)) as ArrayRef);
        match source {
            Source::Column(column) => match &self.policy.columns[*column] {
                column if column.column_type == ColumnType::Boolean => {
                    Some(Arc::new(BooleanArray::from(vec![false, true])))
                }
                column if column.column_type == ColumnType::Float => None,
                column => declared_values(column.values.as_ref()?, column.column_type).filter(|list| !list.is_empty()),
            },
            Source::Part(_, Part::Month) => numbers(1..=12),
            Source::Part(_, Part::Day) => numbers(1..=31),
            Source::Comparison(..) => numbers(-1..=1),
            _ => None,
        }
    }

    /// The list whose shuffled places stand for its values.
    pub(crate) fn codes(&self, recipe: &Recipe) -> Option<ArrayRef> {
        self.list(&recipe.source).filter(|_| recipe.scheme == Scheme::Deterministic && !recipe.is_linked)
    }

    pub(crate) fn cipher(&self, recipe: &Recipe) -> Cipher {
        let (source, column) = (&recipe.source, recipe.source.columns()[0]);
        Cipher {
            scheme: recipe.scheme,
            shape: self.shape(recipe),
            value_type: self.value_type(source),
            key: recipe.key.as_ref().map(|shared| shared.key.clone()),
            codes: self.codes(recipe).map(List),
            span: (recipe.scheme == Scheme::Order).then(|| self.order_span(column)).flatten(),
            delimiter: self.policy.columns[column].secure.delimiter,
            hides_nulls: self.hides_nulls(source),
            hides_lengths: self.sensitivity(source) == Sensitivity::High,
        }
    }

    /// Equal values are stored alike, and can be decrypted.
    pub(crate) fn is_exact(&self, recipe: &Recipe) -> bool {
        match recipe.scheme {
            Scheme::Plain | Scheme::Deterministic => true,
            // It forgets the sign of zero.
            Scheme::Order => self.value_type(&recipe.source) != ColumnType::Float,
            _ => false,
        }
    }

    /// The recipe from which a column is read back.
    pub(crate) fn home(&self, column: usize) -> Option<&Recipe> {
        let is_home = |recipe: &&Recipe| self.is_exact(recipe) || recipe.scheme == Scheme::Randomized;
        self.all
            .iter()
            .filter(|recipe| recipe.source == Source::Column(column))
            .filter(is_home)
            .min_by_key(|recipe| recipe.scheme)
    }

    /// The least value, and how many bits the others take above it.
    pub(crate) fn order_span(&self, column: usize) -> Option<(i128, u32)> {
        let (least, greatest) = order_bounds(&self.policy.columns[column])?;
        let span = u64::try_from(greatest.checked_sub(least)?).ok()?;
        Some((least, (u64::BITS - span.leading_zeros()).max(1)))
    }

    /// A dimension's values, with NULL after the others.
    pub(crate) fn dimension_size(&self, column: usize) -> Option<usize> {
        Some(self.list(&Source::Column(column))?.len() + usize::from(!self.policy.is_required(column)))
    }

    pub(crate) fn slots(&self, splay: &[usize]) -> Option<usize> {
        if self.balanced.is_some_and(|balanced| splay == [balanced]) {
            return Some(2);
        }
        splay.iter().try_fold(1usize, |slots, column| slots.checked_mul(self.dimension_size(*column)?))
    }

    /// What a sum's terms take, but for their sign.
    fn bits(&self, source: &Source) -> Option<u32> {
        let most = match source {
            Source::Term(term) => term
                .factors
                .iter()
                .try_fold(1u128, |most, column| most.checked_mul(magnitude(&self.policy.columns[*column])?))?,
            Source::Code(column) => self.dimension_size(*column)? as u128,
            _ => return Some(LIMB_BITS),
        };
        Some((u128::BITS - most.leading_zeros()).max(1)).filter(|bits| *bits <= 127)
    }

    pub(crate) fn limbs(&self, source: &Source) -> Option<usize> {
        self.bits(source).map(ashe::limbs)
    }

    /// A top limb whose sums fit in 32 bits is stored in 32.
    pub(crate) fn is_narrow(&self, source: &Source, lane: usize) -> bool {
        let is_short = |(bits, limbs): (u32, usize)| {
            lane % limbs == limbs - 1 && bits - LIMB_BITS * (limbs as u32 - 1) <= NARROW_LIMB_BITS
        };
        self.bits(source).zip(self.limbs(source)).is_some_and(is_short)
    }

    pub(crate) fn strands(&self, recipe: &Recipe) -> impl Iterator<Item = Strand> {
        let strand = self.strand(recipe);
        (0..self.lanes(&recipe.source)).map(move |lane| Strand {
            shape: if self.is_narrow(&recipe.source, lane) { Shape::U32 } else { strand.shape },
            ..strand.clone()
        })
    }

    pub(crate) fn lanes(&self, source: &Source) -> usize {
        self.limbs(source).zip(self.slots(source.splay())).map_or(0, |(limbs, slots)| limbs * slots)
    }

    pub(crate) fn shape(&self, recipe: &Recipe) -> Shape {
        let value_type = self.value_type(&recipe.source);
        let width = if value_type == ColumnType::Boolean { Some(1) } else { value_type.arrow().primitive_width() };
        match (recipe.scheme, &recipe.source) {
            (Scheme::Plain, _) => Shape::Clear(value_type),
            (Scheme::Randomized, source) => {
                width.map_or(Shape::Bytes, |width| Shape::Fixed(width as u8 + u8::from(self.hides_nulls(source))))
            }
            (Scheme::Deterministic, _) => match (self.codes(recipe), value_type) {
                (Some(list), _) if list.len() <= 256 => Shape::U8,
                (Some(_), _) => Shape::U32,
                (_, ColumnType::Text | ColumnType::Binary) => Shape::Bytes,
                (_, ColumnType::Decimal { precision: 19.., .. }) => Shape::U128,
                _ => Shape::U64,
            },
            (Scheme::Order, source) => match self.order_span(source.columns()[0]).map(|(_, bits)| order::plane(bits)) {
                Some(16) => Shape::U32,
                Some(32) => Shape::U64,
                _ => Shape::U128,
            },
            (Scheme::Unique | Scheme::Token, _) => Shape::U128,
            (Scheme::Search, _) => Shape::Fixed(search::FILTER_BYTES as u8),
            (Scheme::Ashe | Scheme::Splashe, _) => Shape::U64,
            (Scheme::Paillier, _) => Shape::Wide(paillier::CIPHERTEXT_BYTES as u16),
            (Scheme::ElGamal, _) => Shape::Wide(elgamal::CIPHERTEXT_BYTES as u16),
        }
    }

    pub(crate) fn strand(&self, recipe: &Recipe) -> Strand {
        let source = &recipe.source;
        Strand {
            scheme: recipe.scheme,
            shape: self.shape(recipe),
            of: source.columns(),
            is_part: matches!(source, Source::Part(..)),
            shows_nulls: !recipe.scheme.is_arithmetic() && self.may_be_null(source) && !self.hides_nulls(source),
        }
    }

    /// Numbers the strands.
    pub(crate) fn into_design(mut self) -> Arc<Design> {
        let mut strands = Vec::new();
        for at in 0..self.all.len() {
            self.all[at].strand = strands.len();
            strands.extend(self.strands(&self.all[at]));
        }
        let sensitivities = self.policy.columns.iter().map(|column| column.sensitivity).collect();
        let linked = self.all.iter().filter(|recipe| recipe.is_linked).flat_map(|recipe| recipe.source.columns());
        let secret = serde_json::to_string(&self).expect("recipes are plain data");
        Design::with_links(Layout { sensitivities, strands }, secret, linked.collect())
    }
}
