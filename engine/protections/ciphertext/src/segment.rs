use std::sync::Arc;

use bytes::Bytes;
use datafusion::arrow::array::{Array, ArrayRef, RecordBatch, UInt32Array, UInt64Array};
use datafusion::arrow::compute::{concat_batches, take, take_record_batch};
use datafusion::error::Result;
use hadal_ciphertext_site::block::Block;
use hadal_ciphertext_site::segment::{BLOCK_ROWS, Head, Writer, blocks_in, rows_of_block};
use hadal_crypto::{Sealed, SegmentKey};
use hadal_plan::{Scheme, Shape, TablePolicy};
use hadal_planner::Inspection;
use hadal_reencryptor::cells::dictionary;
use hadal_reencryptor::{damaged, encrypt_elgamal};
use hadal_schemes::randomized::Randomized;

use crate::recipe::{Recipe, Recipes, Source};
use crate::sums::Dealing;
use crate::values::compute;

const MAX_SEGMENT_ROWS: usize = 8 * BLOCK_ROWS;
/// Under Paillier or ElGamal, so that an import shows progress and can be cancelled.
const SLOW_SEGMENT_ROWS: usize = 256;
const USUAL_SEGMENT_BYTES: usize = 80 << 20;
/// Every block carries its segment's whole dictionary, so a larger one would save little.
const DICTIONARY_VALUES: usize = BLOCK_ROWS / 8;
/// The number of rows, sealed with all that comes before it as its context.
const SEAL_BYTES: usize = 12 + 4 + 16;

pub(crate) fn rows_in_full(policy: &TablePolicy) -> usize {
    if policy.columns.iter().any(|column| column.secure.paillier || column.secure.elgamal) {
        return SLOW_SEGMENT_ROWS;
    }
    let width: usize = policy.columns.iter().map(|column| column.column_type.usual_width()).sum();
    (1 << (USUAL_SEGMENT_BYTES / width.max(1)).max(1024).ilog2()).min(MAX_SEGMENT_ROWS)
}

fn strands(recipes: &Recipes) -> usize {
    recipes.all.last().map_or(0, |last| last.strand + recipes.lanes(&last.source))
}

pub(crate) fn seal(recipes: &Recipes, rows: Vec<RecordBatch>, key: &SegmentKey, context: &[u8]) -> Result<Vec<u8>> {
    let mut batch = concat_batches(&recipes.policy.schema(), &rows)?;
    drop(rows);
    let dealing = Dealing::of(recipes, &batch)?;
    if let Some(dealing) = &dealing {
        batch = take_record_batch(&batch, &UInt32Array::from(dealing.order().to_vec()))?;
    }
    let (count, mut writer) = (batch.num_rows(), Writer::new(context, strands(recipes), batch.num_rows()));
    for recipe in &recipes.all {
        match (&recipe.source, &dealing) {
            (Source::Bucket(_), Some(dealing)) => {
                write(&mut writer, &(Arc::new(UInt64Array::from(dealing.tags())) as _))?
            }
            (Source::Term(_) | Source::Code(_), _) => {
                let each = &mut |cells| write(&mut writer, &cells);
                crate::sums::encrypt(recipes, recipe, &batch, dealing.as_ref(), key, each)?
            }
            (source, _) => write_values(&mut writer, recipes, recipe, &compute(source, batch.columns())?, key)?,
        }
    }
    let mut bytes = writer.finish();
    let seal = key.seal(&bytes, &(count as u32).to_le_bytes());
    bytes.extend(seal.0);
    Ok(bytes)
}

fn write(writer: &mut Writer, cells: &ArrayRef) -> Result<()> {
    for rows in (0..blocks_in(cells.len())).map(|block| rows_of_block(cells.len(), block)) {
        let values = cells.slice(rows.start, rows.len());
        writer.push(&Block { nulls: values.nulls().cloned(), values, keys: None })?;
    }
    Ok(())
}

fn write_values(
    writer: &mut Writer,
    recipes: &Recipes,
    recipe: &Recipe,
    values: &ArrayRef,
    key: &SegmentKey,
) -> Result<()> {
    let cipher = recipes.cipher(recipe);
    match (recipe.scheme, &cipher.key, &recipe.paillier) {
        (Scheme::Randomized, ..) => return write(writer, &cipher.randomize(values, &key.strand(recipe.strand))?),
        (Scheme::Paillier, _, Some(key)) => return write(writer, &key.encrypt(values)),
        (Scheme::ElGamal, Some(key), _) => return write(writer, &encrypt_elgamal(key, values)),
        _ => {}
    }
    let shows_repeats = matches!(recipe.scheme, Scheme::Plain | Scheme::Deterministic | Scheme::Order);
    let most =
        if shows_repeats && recipes.shape(recipe) != Shape::U8 { DICTIONARY_VALUES.min(values.len() / 4) } else { 0 };
    let Some((firsts, keys)) = dictionary(values, most)? else { return write(writer, &cipher.encrypt(values)?) };
    let cells = cipher.encrypt(&take(values, &UInt32Array::from(firsts), None)?)?;
    for rows in (0..blocks_in(values.len())).map(|block| rows_of_block(values.len(), block)) {
        let nulls = values.nulls().map(|nulls| nulls.slice(rows.start, rows.len()));
        writer.push(&Block { values: Arc::clone(&cells), keys: Some(keys[rows].to_vec()), nulls })?;
    }
    Ok(())
}

pub(crate) fn inspect(
    recipes: &Recipes,
    segment: Bytes,
    key: &SegmentKey,
    context: &[u8],
    most: usize,
) -> Result<Inspection> {
    let (stored, seal) = segment.split_at(segment.len().checked_sub(SEAL_BYTES).ok_or_else(damaged)?);
    let count = key.open(stored, &Sealed(seal.to_vec())).map_err(|_| damaged())?;
    let count = u32::from_le_bytes(count[..].try_into().map_err(|_| damaged())?) as usize;
    let head = Head::read(stored, context, strands(recipes), count).ok_or_else(damaged)?;
    let homes: Vec<_> = (0..recipes.policy.columns.len())
        .map(|column| recipes.home(column).ok_or_else(damaged))
        .collect::<Result<_>>()?;
    let range = |recipe: &Recipe, block| {
        head.range(recipe.strand, block).start as usize..head.range(recipe.strand, block).end as usize
    };
    // The seal shows only that the owner wrote the head, and a shared table's owner is somebody else.
    let last = blocks_in(count).checked_sub(1).ok_or_else(damaged)?;
    if homes.iter().any(|recipe| range(recipe, last).end > stored.len()) {
        return Err(damaged());
    }

    let read = |block: usize| {
        let rows = rows_of_block(count.min(most), block);
        let column = |recipe: &&Recipe| {
            let cells =
                head.decode(recipe.strand, block, segment.slice(range(recipe, block)), &recipes.shape(recipe).arrow());
            let (cells, cipher) = (cells.ok_or_else(damaged)?.slice(0, rows.len()), recipes.cipher(recipe));
            if recipe.scheme != Scheme::Randomized {
                return cipher.decrypt(&cells);
            }
            let numbers = rows.clone().map(|row| row as u32).collect();
            cipher.reveal(&cells, &[(Arc::new(Randomized::new(&key.strand(recipe.strand))), numbers)])
        };
        Ok(RecordBatch::try_new(recipes.policy.schema(), homes.iter().map(column).collect::<Result<_>>()?)?)
    };
    let rows = (0..blocks_in(count.min(most))).map(read).collect::<Result<_>>()?;
    Ok(Inspection { columns: homes.iter().map(|recipe| range(recipe, 0)).collect(), rows })
}
