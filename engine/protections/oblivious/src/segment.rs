//! Sealing and opening segments. Their layout is the site's, in [`Layout`].

use std::ops::Range;

use datafusion::arrow::array::{RecordBatch, RecordBatchOptions};
use datafusion::common::{exec_datafusion_err, exec_err};
use datafusion::error::{DataFusionError, Result};
use hadal_circuit::{Kind, Shape};
use hadal_crypto::SegmentKey;
use hadal_machine::BLOCK_ROWS;
use hadal_oblivious_site::{AnswerBlock, Layout, Plane};
use hadal_plan::{SegmentShape, TablePolicy};
use hadal_planner::Inspection;

use crate::cells::{decode, encode, texts};
use crate::declared::shapes;

const USUAL_SEGMENT_BYTES: usize = 128 << 20;
const MAX_SEGMENT_BYTES: usize = 2 << 30;
const MAX_SEGMENT_ROWS: usize = 1 << 18;

/// In a table with tiers it is one of them, so that only a run's last segment has dummy rows.
pub fn rows_in_full(policy: &TablePolicy) -> usize {
    let widths = policy
        .columns
        .iter()
        .map(|column| column.secure.width.map_or(column.column_type.usual_width(), |own| own as usize));
    let rows = (USUAL_SEGMENT_BYTES / widths.sum::<usize>().max(1)).clamp(1, MAX_SEGMENT_ROWS);
    let tier = policy.row_tier.unwrap_or(1) as usize;
    tier << (rows / tier).max(1).ilog2()
}

pub fn shape(policy: &TablePolicy, rows: &[RecordBatch]) -> SegmentShape {
    let width = |(at, declared): (usize, Shape)| {
        let longest = || rows.iter().flat_map(|batch| texts(batch.column(at)).flatten()).map(<[u8]>::len).max();
        if declared.kind == Kind::Text(0) { longest().unwrap_or(0).next_power_of_two() as u32 } else { 0 }
    };
    let rows = policy.padded(rows.iter().map(|batch| batch.num_rows() as u64).sum());
    SegmentShape { rows, widths: shapes(policy).into_iter().enumerate().map(width).collect(), run: 0 }
}

/// Of a segment with these rows.
pub fn layout(policy: &TablePolicy, rows: &[RecordBatch]) -> Result<Layout> {
    let shape = shape(policy, rows);
    let layout = Layout::of(&shapes(policy), &shape, policy.row_tier.is_some());
    if layout.bytes > MAX_SEGMENT_BYTES {
        let widest = shape.widths.iter().zip(&policy.columns).max_by_key(|(width, _)| **width);
        return exec_err!(
            "under this protection every value takes as much room as the longest, and those of column {} are too \
             long for that. Declare its width, which makes segments shorter, or leave it out",
            widest.map_or("", |(_, column)| &column.name)
        );
    }
    Ok(layout)
}

/// Gives every row's word in each plane, in the layout's order.
pub fn each_plane(layout: &Layout, rows: &[RecordBatch], mut take: impl FnMut(&Plane, Vec<u64>)) -> Result<()> {
    let mut padded = |plane: &Plane, mut words: Vec<u64>| {
        words.resize(plane.rows, 0);
        take(plane, words);
    };
    for (at, (shape, planes)) in layout.columns.iter().enumerate() {
        let mut words = vec![Vec::new(); planes.len()];
        rows.iter().try_for_each(|batch| encode(batch.column(at), shape, &mut words))?;
        planes.iter().zip(words).for_each(|(plane, words)| padded(plane, words));
    }
    layout.real.iter().for_each(|plane| padded(plane, vec![1; rows.iter().map(RecordBatch::num_rows).sum()]));
    Ok(())
}

/// The real rows among the first `count` of those whose words `read` gives.
pub fn rows_from(
    policy: &TablePolicy,
    layout: &Layout,
    count: usize,
    read: impl Fn(&Plane) -> Result<Vec<u64>>,
) -> Result<RecordBatch> {
    let real = layout.real.as_ref().map(&read).transpose()?;
    let rows: Vec<_> = (0..count).filter(|row| real.as_ref().is_none_or(|real| real[*row] == 1)).collect();
    let columns = layout.columns.iter().zip(&policy.columns).map(|((shape, planes), column)| {
        decode(&planes.iter().map(&read).collect::<Result<Vec<_>>>()?, shape, &rows, &column.column_type.arrow())
    });
    let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
    Ok(RecordBatch::try_new_with_options(policy.schema(), columns.collect::<Result<_>>()?, &options)?)
}

/// Where each of the policy's columns lies, given where a plane does.
pub fn extents(policy: &TablePolicy, layout: &Layout, of: impl Fn(&Plane) -> Range<usize>) -> Vec<Range<usize>> {
    let extent = |(_, planes): &(Shape, Vec<Plane>)| {
        planes.first().zip(planes.last()).map_or(0..0, |(first, last)| of(first).start..of(last).end)
    };
    layout.columns.iter().take(policy.columns.len()).map(extent).collect()
}

pub fn damaged() -> DataFusionError {
    exec_datafusion_err!("damaged, or not the one that belongs in its place")
}

pub fn seal(policy: &TablePolicy, rows: &[RecordBatch], key: &SegmentKey, context: &[u8]) -> Result<Vec<u8>> {
    let layout = layout(policy, rows)?;
    let (mut sealer, mut sealed) = (key.seal_blocks(&layout.context(context)), Vec::with_capacity(layout.bytes));
    sealed.extend(&layout.head);
    each_plane(&layout, rows, |plane, words| {
        words.chunks(BLOCK_ROWS).for_each(|block| sealed.extend(sealer.seal(AnswerBlock::bytes(block, plane.width()))));
    })?;
    Ok(sealed)
}

pub(crate) fn inspect(
    policy: &TablePolicy,
    segment: &[u8],
    key: &SegmentKey,
    context: &[u8],
    most: usize,
) -> Result<Inspection> {
    let shape = Layout::claimed(segment, policy.columns.len()).ok_or_else(damaged)?;
    let layout = Some(Layout::of(&shapes(policy), &shape, policy.row_tier.is_some()));
    let layout = layout.filter(|layout| layout.bytes == segment.len()).ok_or_else(damaged)?;
    let (opener, stored) = (key.open_blocks(&layout.context(context)), shape.rows as usize);
    let batch = |block: usize| {
        let read = |plane: &Plane| {
            let (number, bytes) = plane.block(block);
            let opened = opener.open_at(number, segment[bytes].to_vec()).map_err(|_| damaged())?;
            Ok(AnswerBlock::words(&opened, plane.width()))
        };
        rows_from(policy, &layout, BLOCK_ROWS.min(stored.min(most) - block * BLOCK_ROWS), read)
    };
    let rows = (0..stored.min(most).div_ceil(BLOCK_ROWS)).map(batch).collect::<Result<_>>()?;
    Ok(Inspection {
        columns: extents(policy, &layout, |plane| plane.block(0).1.start..plane.block(plane.blocks() - 1).1.end),
        rows,
    })
}
