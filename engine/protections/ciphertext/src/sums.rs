//! Terms under ASHE and SPLASHE: their strands, and the totals in what a site has added up.

use std::num::NonZero;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, LargeBinaryArray, RecordBatch, UInt32Array, UInt64Array};
use datafusion::common::HashMap;
use datafusion::error::Result;
use hadal_crypto::SegmentKey;
use hadal_reencryptor::cells::{blank, places};
use hadal_reencryptor::{damaged, overflow};
use hadal_schemes::ashe::{self, Ashe};
use hadal_schemes::ids::{self, Edges};
use hadal_schemes::{Malformed, splashe};

use crate::recipe::{Recipe, Recipes, Source};
use crate::values::summands;

/// Less than this is decrypted on one thread.
const PARALLEL_BYTES: usize = 64 << 10;

/// A segment's rows under enhanced SPLASHE. Each segment is balanced by itself, so no append can skew the whole.
pub(crate) struct Dealing(splashe::Balanced);

fn codes(recipes: &Recipes, batch: &RecordBatch, column: usize) -> Result<Vec<u32>> {
    places(batch.column(column), &recipes.list(&Source::Column(column)).ok_or_else(damaged)?)
}

impl Dealing {
    pub(crate) fn of(recipes: &Recipes, batch: &RecordBatch) -> Result<Option<Self>> {
        let Some(column) = recipes.balanced else { return Ok(None) };
        let values = recipes.dimension_size(column).ok_or_else(damaged)?;
        Ok(Some(Self(splashe::balance(&codes(recipes, batch, column)?, values as u32))))
    }

    pub(crate) fn order(&self) -> &[u32] {
        &self.0.order
    }

    /// A bucket's values differ from segment to segment, so no two segments share a tag.
    pub(crate) fn tags(&self) -> Vec<u64> {
        let first = u64::from_le_bytes(hadal_crypto::random());
        self.0.buckets.iter().map(|bucket| first.wrapping_add((*bucket).into())).collect()
    }
}

/// Gives each of a term's strands in turn: by splay, then by limb.
pub(crate) fn encrypt(
    recipes: &Recipes,
    recipe: &Recipe,
    batch: &RecordBatch,
    dealing: Option<&Dealing>,
    key: &SegmentKey,
    each: &mut dyn FnMut(ArrayRef) -> Result<()>,
) -> Result<()> {
    let (mut values, splay) = (vec![1i128; batch.num_rows()], recipe.source.splay());
    match &recipe.source {
        Source::Term(term) => {
            for column in &term.factors {
                let factors = summands(batch.column(*column), &recipes.policy.columns[*column]);
                values.iter_mut().zip(factors).for_each(|(value, factor)| *value = value.wrapping_mul(factor));
            }
            term.present.iter().for_each(|column| blank(&mut values, batch.column(*column).nulls()));
        }
        _ => values = codes(recipes, batch, splay[0])?.into_iter().map(i128::from).collect(),
    }
    let mut slots = vec![0; batch.num_rows()];
    match dealing.filter(|_| recipes.balanced.is_some_and(|balanced| splay == [balanced])) {
        Some(dealing) => slots.clone_from(&dealing.0.slots),
        None => {
            for column in splay {
                let size = recipes.dimension_size(*column).ok_or_else(damaged)? as u32;
                slots
                    .iter_mut()
                    .zip(codes(recipes, batch, *column)?)
                    .for_each(|(slot, code)| *slot = *slot * size + code);
            }
        }
    }
    let count = recipes.limbs(&recipe.source).ok_or_else(damaged)?;
    let limbs: Vec<_> = (0..count).map(|limb| ashe::split(&values, limb, count)).collect();
    for lane in 0..recipes.lanes(&recipe.source) {
        let mut cells = splashe::splay(&limbs[lane % count], &slots, (lane / count) as u32);
        Ashe::new(&key.strand(recipe.strand + lane)).encrypt(&mut cells);
        each(match recipes.is_narrow(&recipe.source, lane) {
            true => Arc::new(UInt32Array::from_iter_values(cells.into_iter().map(|cell| cell as u32))),
            false => Arc::new(UInt64Array::from(cells)),
        })?;
    }
    Ok(())
}

/// Terms of one table that the site adds up together. Under SPLASHE the first counts rows.
pub(crate) struct Bundle {
    pub(crate) recipes: Arc<Recipes>,
    pub(crate) terms: Vec<usize>,
}

impl Bundle {
    /// In the order of their sums in each part.
    pub(crate) fn strands(&self) -> impl Iterator<Item = usize> {
        let terms = self.terms.iter().map(|term| &self.recipes.all[*term]);
        terms.flat_map(|term| term.strand..term.strand + self.recipes.lanes(&term.source))
    }
}

/// The totals of some terms that were added up together.
pub(crate) struct Totals {
    pub(crate) slots: usize,
    terms: usize,
    /// By row, then by term, then by slot.
    values: Vec<i128>,
}

impl Totals {
    pub(crate) fn open(bundle: &Bundle, answers: &LargeBinaryArray, keys: &[SegmentKey]) -> Result<Self> {
        let (recipes, strands) = (&bundle.recipes, Vec::from_iter(bundle.strands()));
        let terms: Vec<_> = bundle.terms.iter().map(|term| &recipes.all[*term]).collect();
        let slots = recipes.slots(terms[0].source.splay()).ok_or_else(damaged)?;
        let limbs = |term: &&Recipe| {
            let count = recipes.lanes(&term.source) / slots;
            std::iter::repeat_n((count, recipes.is_narrow(&term.source, count - 1)), slots)
        };
        let limbs: Vec<_> = terms.iter().flat_map(limbs).collect();

        let parts = split_parts(answers, strands.len())?;
        let open = |parts: &[(usize, &[u8])]| open_parts(parts, &strands, &limbs, keys);
        let opened = if answers.values().len() < PARALLEL_BYTES || parts.is_empty() {
            vec![open(&parts)]
        } else {
            let share = parts.len().div_ceil(std::thread::available_parallelism().map_or(1, NonZero::get));
            std::thread::scope(|scope| {
                let threads: Vec<_> = parts.chunks(share).map(|parts| scope.spawn(|| open(parts))).collect();
                threads.into_iter().map(|thread| thread.join().unwrap_or_else(|_| Err(damaged()))).collect()
            })
        };
        let (opened, mut values) =
            (opened.into_iter().collect::<Result<Vec<_>>>()?, vec![0i128; answers.len() * limbs.len()]);
        for ((row, _), own) in parts.iter().zip(opened.iter().flat_map(|opened| opened.chunks(limbs.len()))) {
            for (total, own) in values[row * limbs.len()..].iter_mut().zip(own) {
                *total = total.checked_add(*own).ok_or_else(overflow)?;
            }
        }
        Ok(Self { slots, terms: terms.len(), values })
    }

    /// For each row, each slot in turn.
    pub(crate) fn of(&self, term: usize) -> impl Iterator<Item = i128> {
        self.values.chunks(self.slots).skip(term).step_by(self.terms).flatten().copied()
    }
}

/// Each part, with its row: a sum for each of the strands, and a list of ids.
pub fn split_parts(answers: &LargeBinaryArray, strands: usize) -> Result<Vec<(usize, &[u8])>> {
    let mut parts = Vec::new();
    for (row, mut left) in answers.iter().map(Option::unwrap_or_default).enumerate() {
        while !left.is_empty() {
            let mut rest = left.get(8 * strands..).ok_or_else(damaged)?;
            ids::skip(&mut rest).map_err(|_| damaged())?;
            parts.push((row, &left[..left.len() - rest.len()]));
            left = rest;
        }
    }
    Ok(parts)
}

/// Of what [`split_parts`] gave. `limbs` are each total's number of them, and whether its last is narrow.
pub fn open_parts(
    parts: &[(usize, &[u8])],
    strands: &[usize],
    limbs: &[(usize, bool)],
    keys: &[SegmentKey],
) -> Result<Vec<i128>> {
    let (mut ciphers, mut edges) = (HashMap::<u64, Vec<Ashe>>::new(), Edges::default());
    let (mut sums, mut totals) = (Vec::new(), Vec::with_capacity(parts.len() * limbs.len()));
    for (_, part) in parts {
        let (stored, mut list) = part.split_at(8 * strands.len());
        sums.clear();
        sums.extend(stored.as_chunks().0.iter().map(|sum| u64::from_le_bytes(*sum)));
        let unpad = &mut |segment: u64, edges: &Edges| {
            let key = keys.get(segment as usize).ok_or(Malformed)?;
            let ciphers = ciphers
                .entry(segment)
                .or_insert_with(|| strands.iter().map(|strand| Ashe::new(&key.strand(*strand))).collect());
            sums.iter_mut().zip(&*ciphers).for_each(|(sum, cipher)| *sum = sum.wrapping_sub(cipher.pads(edges)));
            Ok(())
        };
        ids::decode(&mut list, &mut edges, unpad).map_err(|_| damaged())?;
        let mut left = &mut sums[..];
        for (count, is_narrow) in limbs {
            let own = left.split_off_mut(..*count).ok_or_else(damaged)?;
            if *is_narrow {
                own[count - 1] = i64::from(own[count - 1] as i32) as u64;
            }
            totals.push(ashe::join(own).ok_or_else(overflow)?);
        }
    }
    Ok(totals)
}
