//! A segment is a head and then *planes*: one field of every row, in blocks that are sealed one by one. Where anything
//! lies follows from the policy and the segment's shape.

use std::ops::Range;

use hadal_circuit::{Kind, Shape};
use hadal_machine::{BLOCK_ROWS, EnclaveMachine};
use hadal_plan::{ColumnType, SegmentShape, Sensitivity, TablePolicy};

const MAGIC: &[u8; 8] = b"hadal-o1";
const TAG_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub struct Plane {
    pub bits: u32,
    pub rows: usize,
    /// Its place among its segment's planes, and the bits of those before it.
    pub number: usize,
    pub bits_before: usize,
    offset: usize,
    first_block: usize,
}

pub struct Layout {
    /// It is in the clear, and the segment's key is derived from it.
    pub head: Vec<u8>,
    /// Each column's shape in this segment, with a plane for each of its fields.
    pub columns: Vec<(Shape, Vec<Plane>)>,
    /// Says which rows are real, in a table that is stored in tiers.
    pub real: Option<Plane>,
    pub bytes: usize,
}

/// The columns by which each run is sorted: the primary key, or else the first reference.
pub fn stored_order(policy: &TablePolicy) -> Vec<usize> {
    let mut order: Vec<_> = policy.primary_key.iter().filter_map(|name| policy.position(name)).collect();
    if order.is_empty() {
        order.extend(policy.columns.iter().position(|column| column.references.is_some()));
    }
    // Zero has two signs, which sort apart and join alike.
    order.into_iter().take_while(|at| policy.columns[*at].column_type != ColumnType::Float).collect()
}

/// Whether the column may be shown as it is stored. Its order would show that of the key, and its dummies their number.
pub fn is_public(policy: &TablePolicy, position: usize) -> bool {
    let is_open = |at: usize| policy.columns[at].sensitivity == Sensitivity::None;
    is_open(position) && policy.row_tier.is_none() && stored_order(policy).into_iter().all(is_open)
}

impl Plane {
    /// The bytes of each row.
    pub fn width(&self) -> usize {
        EnclaveMachine::width_for(self.bits)
    }

    pub fn blocks(&self) -> usize {
        self.rows.div_ceil(BLOCK_ROWS)
    }

    /// A block's number among all the segment's, and its sealed bytes.
    pub fn block(&self, own: usize) -> (usize, Range<usize>) {
        let start = self.offset + own * (BLOCK_ROWS * self.width() + TAG_BYTES);
        (self.first_block + own, start..start + BLOCK_ROWS.min(self.rows - own * BLOCK_ROWS) * self.width() + TAG_BYTES)
    }
}

impl Layout {
    pub fn of(declared: &[Shape], segment: &SegmentShape, has_tiers: bool) -> Self {
        let widths = segment.widths.iter().flat_map(|width| width.to_le_bytes());
        let head: Vec<_> = MAGIC.iter().copied().chain(segment.rows.to_le_bytes()).chain(widths).collect();
        let mut next = Plane {
            bits: 0,
            rows: segment.rows as usize,
            number: 0,
            bits_before: 0,
            offset: head.len(),
            first_block: 0,
        };
        let mut plane = |bits: u32| {
            let own = Plane { bits, ..next };
            next.offset += own.rows * own.width() + own.blocks() * TAG_BYTES;
            (next.number, next.bits_before) = (own.number + 1, own.bits_before + bits as usize);
            next.first_block += own.blocks();
            own
        };
        let column = |(shape, width): (&Shape, &u32)| {
            let kind = if shape.kind == Kind::Text(0) { Kind::Text(*width as usize) } else { shape.kind.clone() };
            let shape = Shape { kind, ..*shape };
            let planes = shape.widths().into_iter().map(&mut plane).collect();
            (shape, planes)
        };
        let columns = declared.iter().zip(&segment.widths).map(column).collect();
        Self { real: has_tiers.then(|| plane(1)), head, columns, bytes: next.offset }
    }

    /// In their order.
    pub fn planes(&self) -> impl Iterator<Item = &Plane> {
        self.columns.iter().flat_map(|(_, planes)| planes).chain(&self.real)
    }

    /// What its blocks are sealed under, given what ties it to its table and place.
    pub fn context(&self, place: &[u8]) -> Vec<u8> {
        [place, &self.head].concat()
    }

    /// The shape that a segment of that many columns claims.
    pub fn claimed(segment: &[u8], columns: usize) -> Option<SegmentShape> {
        let (rows, rest) = segment.strip_prefix(MAGIC)?.split_first_chunk()?;
        let widths: Vec<_> =
            rest.as_chunks().0.get(..columns)?.iter().map(|width| u32::from_le_bytes(*width)).collect();
        let rows = u64::from_le_bytes(*rows);
        let least = widths.iter().map(|width| u64::from(*width)).sum::<u64>().max(1).checked_mul(rows.max(1))?;
        (rows > 0 && least <= segment.len() as u64).then_some(SegmentShape { rows, widths, run: 0 })
    }
}
