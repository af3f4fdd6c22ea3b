//! Decrypting what a stage returns.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, RecordBatch, RecordBatchOptions, UInt32Array};
use datafusion::arrow::compute::take;
use datafusion::arrow::datatypes::{DataType, SchemaRef};
use datafusion::common::HashMap;
use datafusion::error::Result;
use hadal_crypto::SegmentKey;
use hadal_planner::Opener;
use hadal_reencryptor::cells::from_units;
use hadal_reencryptor::{Reading, damaged};

use crate::recipe::Source;
use crate::sums::{Bundle, Totals};

/// How one column of the answer comes from a stored one. A `table` is a place among the stage's.
pub(crate) enum Opening {
    Cells(Box<Reading>),
    Total {
        bundle: Arc<Bundle>,
        table: usize,
        term: usize,
    },
    /// The value of a splayed column to which each total belongs.
    Slot {
        bundle: Arc<Bundle>,
        table: usize,
        column: usize,
    },
}

pub(crate) struct Openings {
    pub(crate) stored: SchemaRef,
    pub(crate) schema: SchemaRef,
    pub(crate) columns: Vec<(usize, Opening)>,
}

impl Openings {
    /// `None` if a total is among them.
    pub(crate) fn readings(&self) -> Option<Vec<(usize, Reading)>> {
        let own = |(stored, opening): &(usize, Opening)| match opening {
            Opening::Cells(reading) => Some((*stored, Reading::clone(reading))),
            _ => None,
        };
        self.columns.iter().map(own).collect()
    }
}

impl Opener for Openings {
    fn stored(&self) -> SchemaRef {
        Arc::clone(&self.stored)
    }

    /// A stored row with splayed totals becomes one row for each of their slots.
    fn open(&self, batch: &RecordBatch, keys: &[Vec<SegmentKey>]) -> Result<RecordBatch> {
        let mut totals = HashMap::new();
        for (stored, opening) in &self.columns {
            if let Opening::Total { bundle, table, .. } | Opening::Slot { bundle, table, .. } = opening
                && !totals.contains_key(stored)
            {
                totals.insert(*stored, Totals::open(bundle, batch.column(*stored).as_binary(), &keys[*table])?);
            }
        }
        let slots = totals.values().map(|totals| totals.slots).max().unwrap_or(1);
        let rows = batch.num_rows() * slots;
        let repeated = |values: ArrayRef| match slots {
            1 => Ok(values),
            _ => Ok(take(&values, &UInt32Array::from_iter_values((0..rows).map(|row| (row / slots) as u32)), None)?),
        };
        let open = |((stored, opening), to): (&(usize, Opening), &DataType)| {
            let cells = batch.column(*stored);
            match opening {
                Opening::Cells(reading) => {
                    let key_of = |segment: usize| match **reading {
                        Reading::Reveal { table, strand, .. } => Some(keys[table].get(segment)?.strand(strand)),
                        _ => None,
                    };
                    repeated(reading.apply(batch, *stored, to, &key_of)?)
                }
                Opening::Total { term, .. } => {
                    from_units(totals[stored].of(*term), to, cells.nulls().filter(|_| slots == 1).cloned())
                }
                Opening::Slot { bundle, column, .. } => dimension(bundle, &totals[stored], *column, rows),
            }
        };
        let types = self.schema.fields().iter().map(|field| field.data_type());
        let columns = self.columns.iter().zip(types).map(open).collect::<Result<_>>()?;
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(RecordBatch::try_new_with_options(Arc::clone(&self.schema), columns, &options)?)
    }
}

fn dimension(Bundle { recipes, terms }: &Bundle, totals: &Totals, column: usize, rows: usize) -> Result<ArrayRef> {
    let (splay, size) =
        (recipes.all[terms[0]].source.splay(), |column: &usize| recipes.dimension_size(*column).unwrap_or(1));
    let places: Vec<_> = match terms.iter().position(|term| recipes.all[*term].source == Source::Code(column)) {
        // Every row of a bucket's slot has one code, so it is their mean.
        Some(code) => totals
            .of(code)
            .zip(totals.of(0))
            .map(|(codes, count)| codes.checked_div(count).unwrap_or(0) as usize)
            .collect(),
        None => {
            let inner: usize = splay.iter().skip_while(|other| **other != column).skip(1).map(size).product();
            let own = size(&column);
            (0..rows).map(|row| row % totals.slots / inner % own).collect()
        }
    };
    let list = recipes.list(&Source::Column(column)).ok_or_else(damaged)?;
    let places = places.into_iter().map(|place| (place < list.len()).then_some(place as u32));
    Ok(take(&list, &places.collect::<UInt32Array>(), None)?)
}
