//! The compressed list of the rows that went into an ASHE sum, each as often as it was added.
//!
//! A list is its length in bytes, then one stretch for each aligned block of 2^15 ids that has any.
//! Numbers are varints.
//!
//! ```text
//! stretch = (blocks skipped << 2 | form), then by form: one run; runs and a 0; or first word, word count and words
//! run     = ((rows skipped + 1) << 1 | long), if long ((rows - 1) << 1 | repeated), if repeated (times)
//! ```

use crate::Malformed;

/// A row's id is `segment << ROW_BITS | row`.
pub const ROW_BITS: u32 = 20;
/// The most ids in one list, and so the most values in one sum.
pub const PART_ROWS: usize = 1 << 15;

const BLOCK_BITS: u32 = 15;
const BLOCK_ROWS: u64 = 1 << BLOCK_BITS;
const BLOCK_WORDS: usize = BLOCK_ROWS as usize / 64;

const ONE_RUN: u64 = 0;
const RUNS: u64 = 1;
const BITMAP: u64 = 2;

/// Which rows of one segment a stretch holds, in the form in which their pads are quickest to add up.
#[derive(Default)]
pub struct Edges {
    /// Each row where the multiplicity changes, and by how much it falls there.
    pub(crate) steps: Vec<(u32, i32)>,
    /// In place of steps, one bit for each row from `bitmap_start`, which is a multiple of 64.
    pub(crate) bitmap: Vec<u64>,
    pub(crate) bitmap_start: u32,
}

/// Appends the list of `ids`, which it may sort. There must be at most [`PART_ROWS`], or [`decode`] refuses the list.
#[inline(never)]
pub fn encode(ids: &mut [u64], out: &mut Vec<u8>) {
    let distinct = rises(ids) || {
        ids.sort_unstable();
        rises(ids)
    };
    let prefix = out.len();
    out.push(0);
    let (mut rest, mut next_block) = (&*ids, 0);
    while let Some(first) = rest.first() {
        let block = first >> BLOCK_BITS;
        let (stretch, later) = rest.split_at(rest.partition_point(|id| id >> BLOCK_BITS == block));
        put_stretch(stretch, block - next_block, distinct || rises(stretch), out);
        (rest, next_block) = (later, block + 1);
    }
    // The length was given one byte. A longer one is written last and rotated into its place.
    let length = out.len() - prefix - 1;
    if length < 0x80 {
        out[prefix] = length as u8;
    } else {
        let end = out.len();
        put(length as u64 >> 7, out);
        let extra = out.len() - end;
        out[prefix] = length as u8 | 0x80;
        out[prefix + 1..].rotate_right(extra);
    }
}

/// As [`encode`], if the ids are consecutive and in one block, which is how a scan gives them. It copies nothing.
pub fn encode_run(ids: &[u64], out: &mut Vec<u8>) -> bool {
    let (Some(&first), Some(&last)) = (ids.first(), ids.last()) else { return false };
    let is_run = first >> BLOCK_BITS == last >> BLOCK_BITS
        && last.wrapping_sub(first) == ids.len() as u64 - 1
        && ids.iter().zip(&ids[1..]).fold(0, |gaps, (id, next)| gaps | next.wrapping_sub(*id) ^ 1) == 0;
    if is_run {
        let prefix = out.len();
        out.push(0);
        put_stretch(ids, first >> BLOCK_BITS, true, out);
        out[prefix] = (out.len() - prefix - 1) as u8;
    }
    is_run
}

/// About how long the list of that many ids is, if they lie scattered over a table's rows.
pub fn usual_bytes(ids: f64, table_rows: f64) -> f64 {
    let rows = table_rows.max(1.0);
    let (density, blocks) = ((ids / rows).min(1.0), (rows / BLOCK_ROWS as f64).ceil());
    // A gap takes a second byte from 63 rows, and a third from 8191. A run of several rows takes one more.
    let run = 1.0 + (-63.0 * density).exp() + (-8191.0 * density).exp() + density;
    let stretches = -blocks * (-ids / blocks).exp_m1();
    2.0 * stretches + (ids * (1.0 - density) * run).min(rows / 8.0)
}

/// Whether each id is above the one before. It takes the borrow of a subtraction, since that vectorizes everywhere.
fn rises(ids: &[u64]) -> bool {
    let pairs = ids.iter().zip(ids.get(1..).unwrap_or_default());
    let borrows = pairs.fold(u64::MAX, |all, (&id, &next)| all & (!id & next | !(id ^ next) & id.wrapping_sub(next)));
    borrows >> 63 == 1
}

fn put_stretch(ids: &[u64], skipped: u64, distinct: bool, out: &mut Vec<u8>) {
    let (first, last) = (ids[0] % BLOCK_ROWS, ids[ids.len() - 1] % BLOCK_ROWS);
    if distinct && last - first + 1 == ids.len() as u64 {
        put(skipped << 2 | ONE_RUN, out);
        return put_run(first, ids.len() as u64, 1, out);
    }
    let span = first as usize / 64..last as usize / 64 + 1;
    let bitmap_bytes = 8 * span.len() + 2;
    let start = out.len();
    // A bitmap cannot count. Nor can it win against few ids: a gap costs one byte, and one more if it is 63 or over.
    if !distinct || ids.len() + span.len() + 3 <= bitmap_bytes {
        return put_runs(ids, skipped, out);
    }
    let words = &to_bitmap(ids)[span.clone()];
    if least_run_bytes(words) < bitmap_bytes {
        put_runs(ids, skipped, out);
        if out.len() - start <= bitmap_bytes + 1 {
            return;
        }
        out.truncate(start);
    }
    put(skipped << 2 | BITMAP, out);
    put(span.start as u64, out);
    put(span.len() as u64, out);
    out.reserve(bitmap_bytes);
    words.iter().for_each(|word| out.extend_from_slice(&word.to_le_bytes()));
}

fn to_bitmap(ids: &[u64]) -> [u64; BLOCK_WORDS] {
    let mut words = [0; BLOCK_WORDS];
    let mut set = |id: u64| words[id as usize / 64 % BLOCK_WORDS] |= 1 << (id % 64);
    // Neighbouring ids share a word, and each would wait for the store before it. Four places at once need not.
    let (early, late) = ids.split_at(ids.len() / 2);
    let ((a, b), (c, d)) = (early.split_at(early.len() / 2), late.split_at(late.len() / 2));
    for (((&a, &b), &c), &d) in a.iter().zip(b).zip(c).zip(d) {
        [a, b, c, d].into_iter().for_each(&mut set);
    }
    [b, c, d].iter().flat_map(|quarter| &quarter[a.len()..]).for_each(|&id| set(id));
    words
}

/// A byte for each run, and another if it is long.
fn least_run_bytes(words: &[u64]) -> usize {
    let (mut bytes, mut carry) = (0, 0);
    for word in words {
        let starts = word & !(word << 1 | carry);
        bytes += (starts | word & starts << 1).count_ones() as usize;
        carry = word >> 63;
    }
    bytes
}

fn put_runs(ids: &[u64], skipped: u64, out: &mut Vec<u8>) {
    put(skipped << 2 | RUNS, out);
    let mut counted = ids.chunk_by(u64::eq).map(|same| (same[0] % BLOCK_ROWS, same.len() as u64));
    let Some((mut start, mut times)) = counted.next() else { return };
    let (mut written, mut end) = (0, start + 1);
    for (row, count) in counted {
        if row != end || count != times {
            put_run(start - written, end - start, times, out);
            (written, start, times) = (end, row, count);
        }
        end = row + 1;
    }
    put_run(start - written, end - start, times, out);
    out.push(0);
}

#[inline]
fn put_run(gap: u64, rows: u64, times: u64, out: &mut Vec<u8>) {
    let long = rows > 1 || times > 1;
    put((gap + 1) << 1 | u64::from(long), out);
    if long {
        put((rows - 1) << 1 | u64::from(times > 1), out);
    }
    if times > 1 {
        put(times, out);
    }
}

#[inline]
fn put(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Consumes one list, calls `each` with the segment and the edges of every stretch, and returns the number of ids.
#[inline(never)]
pub fn decode(
    bytes: &mut &[u8],
    edges: &mut Edges,
    each: &mut dyn FnMut(u64, &Edges) -> Result<(), Malformed>,
) -> Result<usize, Malformed> {
    let list = &mut take_list(bytes)?;
    let (mut count, mut next_block) = (0, 0);
    while !list.is_empty() {
        let header = take(list)?;
        let block = at_most(next_block + (header >> 2), u64::MAX >> BLOCK_BITS)?;
        let first_id = block << BLOCK_BITS;
        let first_row = first_id % (1 << ROW_BITS);
        edges.steps.clear();
        edges.bitmap.clear();
        let added = match header & 3 {
            form @ (ONE_RUN | RUNS) => take_runs(list, first_row, form == RUNS, edges)?,
            BITMAP => take_bitmap(list, first_row, edges)?,
            _ => return Err(Malformed),
        };
        if added == 0 {
            return Err(Malformed);
        }
        count = at_most(count + added, PART_ROWS as u64)?;
        each(first_id >> ROW_BITS, edges)?;
        next_block = block + 1;
    }
    Ok(count as usize)
}

#[inline(never)]
pub fn skip(bytes: &mut &[u8]) -> Result<(), Malformed> {
    take_list(bytes).map(drop)
}

fn take_list<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Malformed> {
    let length = usize::try_from(take(bytes)?).map_err(|_| Malformed)?;
    bytes.split_off(..length).ok_or(Malformed)
}

fn take_runs(list: &mut &[u8], first_row: u64, several: bool, edges: &mut Edges) -> Result<u64, Malformed> {
    let (mut count, mut end) = (0, first_row);
    loop {
        let head = take(list)?;
        if head == 0 {
            return Ok(count);
        }
        let gap = at_most((head >> 1).wrapping_sub(1), BLOCK_ROWS)?;
        let shape = if head & 1 == 1 { take(list)? } else { 0 };
        let rows = at_most((shape >> 1) + 1, BLOCK_ROWS)?;
        let times = if shape & 1 == 1 { at_most(take(list)?, PART_ROWS as u64)? } else { 1 };
        let start = end + gap;
        end = at_most(start + rows, first_row + BLOCK_ROWS)?;
        count += rows * times;
        match edges.steps.last_mut() {
            Some((_, fall)) if gap == 0 => *fall -= times as i32,
            _ => edges.steps.push((start as u32, -(times as i32))),
        }
        edges.steps.push((end as u32, times as i32));
        if !several {
            return Ok(count);
        }
    }
}

fn take_bitmap(list: &mut &[u8], first_row: u64, edges: &mut Edges) -> Result<u64, Malformed> {
    let first_word = at_most(take(list)?, BLOCK_WORDS as u64)?;
    let words = at_most(take(list)?, BLOCK_WORDS as u64 - first_word)?;
    let bytes = list.split_off(..8 * words as usize).ok_or(Malformed)?;
    edges.bitmap_start = (first_row + 64 * first_word) as u32;
    edges.bitmap.extend(bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)));
    Ok(edges.bitmap.iter().map(|word| u64::from(word.count_ones())).sum())
}

/// No number in a list needs more than nine bytes, which cannot overflow.
#[inline]
fn take(bytes: &mut &[u8]) -> Result<u64, Malformed> {
    let mut number = 0;
    for at in 0..9 {
        let byte = bytes.split_off_first().ok_or(Malformed)?;
        number |= u64::from(byte & 0x7f) << (7 * at);
        if byte & 0x80 == 0 {
            return Ok(number);
        }
    }
    Err(Malformed)
}

fn at_most(number: u64, limit: u64) -> Result<u64, Malformed> {
    if number <= limit { Ok(number) } else { Err(Malformed) }
}

#[cfg(test)]
pub(crate) mod tests;
