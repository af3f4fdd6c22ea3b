//! Values to a strand's cells and back, for every scheme that adds and multiplies nothing.

use std::sync::Arc;

use datafusion::arrow::array::{
    Array, ArrayData, ArrayRef, AsArray, BinaryViewArray, BinaryViewBuilder, FixedSizeBinaryArray, UInt32Array,
    make_array,
};
use datafusion::arrow::buffer::{Buffer, NullBuffer};
use datafusion::arrow::compute::{CastOptions, TakeOptions, cast, cast_with_options, take};
use datafusion::arrow::datatypes::{DataType, UInt32Type};
use datafusion::common::{exec_datafusion_err, internal_err};
use datafusion::error::Result;
use hadal_ciphertext_site::widened;
use hadal_crypto::SchemeKey;
use hadal_plan::{ColumnType, Scheme, Shape};
use hadal_schemes::deterministic::{Deterministic, shuffled_codes};
use hadal_schemes::order::Order;
use hadal_schemes::randomized::Randomized;
use hadal_schemes::search::{Search, Terms, Token, seal_tokens};
use serde::{Deserialize, Serialize};

use crate::cells::{Cells, blank, dictionary, from_units, places, units};
use crate::{List, damaged};

/// Text is padded to a multiple of a width between these.
const WIDTHS: (usize, usize) = (16, 256);
const END_OF_TEXT: u8 = 1;
/// Past this many distinct values, a batch's text is decrypted row by row.
const CACHED_VALUES: usize = 1024;

/// All that it takes to write and read one strand.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cipher {
    pub scheme: Scheme,
    pub shape: Shape,
    pub value_type: ColumnType,
    /// For a scheme whose key is the same in every segment.
    pub key: Option<SchemeKey>,
    /// The list whose shuffled places stand for the values.
    pub codes: Option<List>,
    /// For order: the least value, and how many bits the others take above it.
    pub span: Option<(i128, u32)>,
    pub delimiter: Option<char>,
    pub hides_nulls: bool,
    pub hides_lengths: bool,
}

impl Cipher {
    fn key(&self) -> Result<&SchemeKey> {
        self.key.as_ref().ok_or_else(damaged)
    }

    fn order(&self) -> Result<(Order, i128)> {
        let (least, bits) = self.span.ok_or_else(damaged)?;
        Ok((Order::new(self.key()?, bits), least))
    }

    fn terms(&self) -> Terms {
        self.delimiter.map_or(Terms::Trigrams, Terms::Words)
    }

    pub fn tokens(&self, values: &dyn Array) -> Result<Vec<Token>> {
        let (search, cells) = (Search::new(self.key()?), Cells::of(values)?);
        Ok((0..values.len()).map(|row| search.token(cells.get(row))).collect())
    }

    pub fn needles(&self, pattern: &str) -> Result<Vec<Token>> {
        Ok(Search::new(self.key()?).needles(self.terms(), pattern))
    }

    /// Under a scheme whose key is the same in every segment.
    pub fn encrypt(&self, values: &ArrayRef) -> Result<ArrayRef> {
        let (shape, nulls) = (self.shape, values.nulls());
        let mut cells: Vec<i128> = match (self.scheme, &self.codes) {
            (Scheme::Plain, _) => return Ok(Arc::clone(values)),
            (_, Some(List(list))) => {
                let codes = shuffled_codes(self.key()?, list.len());
                places(values, list)?
                    .into_iter()
                    .map(|place| codes.get(place as usize).map_or(0, |code| (*code).into()))
                    .collect()
            }
            (Scheme::Deterministic, _) => {
                let mut cipher = Deterministic::new(self.key()?);
                if shape == Shape::Bytes {
                    let texts = cast(values, &DataType::BinaryView)?;
                    let cells = texts.as_binary_view().iter().map(|text| text.map(|text| cipher.encrypt_bytes(text)));
                    return Ok(Arc::new(cells.collect::<BinaryViewArray>()));
                }
                let mut wide = units(values);
                if shape == Shape::U128 {
                    cipher.encrypt_wide(&mut wide);
                    wide
                } else {
                    let mut words: Vec<_> = wide.into_iter().map(|unit| unit as u64).collect();
                    cipher.encrypt_words(&mut words);
                    words.into_iter().map(i128::from).collect()
                }
            }
            (Scheme::Order, _) => {
                let (order, least) = self.order()?;
                let mut above: Vec<_> = units(values).into_iter().map(|unit| unit.wrapping_sub(least) as u64).collect();
                blank(&mut above, nulls);
                order.encrypt(&above).into_iter().map(|cell| cell as i128).collect()
            }
            (Scheme::Unique, _) => self.tokens(values)?.into_iter().map(i128::from_le_bytes).collect(),
            (Scheme::Token, _) => seal_tokens(&self.tokens(values)?),
            (Scheme::Search, _) => {
                let texts: Vec<_> = values.as_string_view().iter().map(Option::unwrap_or_default).collect();
                let filters = Search::new(self.key()?).seal_filters(self.terms(), &texts);
                return Ok(Arc::new(FixedSizeBinaryArray::try_new(
                    shape.usual_width() as i32,
                    filters.into(),
                    nulls.cloned(),
                )?));
            }
            _ => return internal_err!("the scheme needs a segment's key"),
        };
        // Under a NULL would lie the ciphertext of a known value.
        blank(&mut cells, nulls);
        from_units(cells.into_iter(), &shape.arrow(), nulls.cloned())
    }

    pub fn decrypt(&self, cells: &ArrayRef) -> Result<ArrayRef> {
        let (to, nulls) = (self.value_type.arrow(), cells.nulls().cloned());
        match (self.scheme, &self.codes, self.shape) {
            (Scheme::Plain, ..) => Ok(Arc::clone(cells)),
            (_, Some(List(list)), _) => {
                let mut places = vec![0; list.len()];
                (0..)
                    .zip(shuffled_codes(self.key()?, list.len()))
                    .for_each(|(place, code)| places[code as usize] = place);
                let codes = cast(cells, &DataType::UInt32)?;
                let place = |code: u32| places.get(code as usize).copied().ok_or_else(damaged);
                Ok(take(list, &codes.as_primitive::<UInt32Type>().try_unary::<_, UInt32Type, _>(place)?, None)?)
            }
            (Scheme::Deterministic, _, Shape::U64) => {
                let mut words: Vec<_> = units(cells).into_iter().map(|cell| cell as u64).collect();
                Deterministic::new(self.key()?).decrypt_words(&mut words);
                from_units(words.into_iter().map(|word| (word as i64).into()), &to, nulls)
            }
            (Scheme::Deterministic, _, Shape::U128) => {
                let mut wide = units(cells);
                Deterministic::new(self.key()?).decrypt_wide(&mut wide);
                from_units(wide.into_iter(), &to, nulls)
            }
            // These are slow, and show repeats, so each value is decrypted once.
            _ => match dictionary(cells, CACHED_VALUES.max(cells.len() / 4).min(u16::MAX.into()))? {
                Some((firsts, keys)) => {
                    let values = self.decrypt_each(&take(cells, &UInt32Array::from(firsts), None)?, &to)?;
                    let keys = UInt32Array::new(keys.into_iter().map(u32::from).collect(), nulls);
                    Ok(take(&values, &keys, Some(TakeOptions { check_bounds: false }))?)
                }
                None => self.decrypt_each(cells, &to),
            },
        }
    }

    fn decrypt_each(&self, cells: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
        if let Some(cells) = cells.as_binary_view_opt() {
            let mut cipher = Deterministic::new(self.key()?);
            let texts = cells.iter().map(|cell| cell.map(|cell| cipher.decrypt_bytes(cell)).transpose());
            return as_text(texts.collect::<Result<BinaryViewArray, _>>().map_err(|_| damaged())?, to);
        }
        let ((order, least), (mut wide, _)) = (self.order()?, widened(cells)?);
        let filler = order.encrypt(&[0])[0];
        (0..wide.len()).filter(|row| cells.is_null(*row)).for_each(|row| wide[row] = filler);
        let above = order.decrypt(&wide).map_err(|_| damaged())?;
        from_units(above.into_iter().map(|above| least + i128::from(above)), to, cells.nulls().cloned())
    }

    /// A whole segment's values, under its own key.
    pub fn randomize(&self, values: &ArrayRef, key: &SchemeKey) -> Result<ArrayRef> {
        let (cells, hides_nulls) = (Cells::of(values)?, self.hides_nulls);
        let (cipher, rows, mut bytes) = (Randomized::new(key), Vec::from_iter(0..values.len() as u32), Vec::new());
        let nulls = values.nulls().filter(|_| !hides_nulls).cloned();
        let each = (0..values.len()).map(|row| values.is_valid(row).then(|| cells.get(row)));
        if let Shape::Fixed(width) = self.shape {
            for (row, cell) in each.enumerate() {
                bytes.extend(cell.into_iter().flatten().chain(cell.filter(|_| hides_nulls).map(|_| &1)));
                bytes.resize((row + 1) * usize::from(width), 0);
            }
            cipher.apply(&rows, width.into(), &mut bytes);
            return Ok(Arc::new(FixedSizeBinaryArray::try_new(width.into(), bytes.into(), nulls)?));
        }
        let longest = each.clone().flatten().map(<[u8]>::len).max().unwrap_or(0);
        let width =
            if self.hides_lengths { (longest + 1).next_power_of_two().clamp(WIDTHS.0, WIDTHS.1) } else { WIDTHS.0 };
        let mut lengths = Vec::with_capacity(values.len());
        for cell in each {
            let (start, length) = (bytes.len(), (cell.map_or(0, <[u8]>::len) + 1).next_multiple_of(width));
            bytes.extend_from_slice(cell.unwrap_or_default());
            bytes.extend(cell.map(|_| END_OF_TEXT));
            bytes.resize(start + length, 0);
            lengths.push(length as u32);
        }
        cipher.apply_ragged(&rows, &lengths, &mut bytes);
        let kept = |row| Some(lengths[row]).filter(|_| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)));
        Ok(Arc::new(views(bytes, &lengths, kept)?))
    }

    /// `runs` are the stretches of rows that share a segment: its cipher, and the rows' numbers.
    pub fn reveal(&self, cells: &ArrayRef, runs: &[(Arc<Randomized>, Vec<u32>)]) -> Result<ArrayRef> {
        let (value_type, stored, rows) = (self.value_type, Cells::of(cells)?, cells.len());
        let Cells::Fixed(bytes, width) = &stored else {
            let texts = cells.as_binary_view().iter().map(Option::unwrap_or_default);
            let lengths: Vec<_> = texts.clone().map(|cell| cell.len() as u32).collect();
            let mut bytes = texts.collect::<Vec<_>>().concat();
            let (mut left, mut lengths_left) = (&mut bytes[..], &lengths[..]);
            for (cipher, rows) in runs {
                let own = lengths_left.split_off(..rows.len()).ok_or_else(damaged)?;
                let total = own.iter().map(|length| *length as usize).sum();
                cipher.apply_ragged(rows, own, left.split_off_mut(..total).ok_or_else(damaged)?);
            }
            let mut left = &bytes[..];
            let end = |length: &u32| {
                left.split_off(..*length as usize)?.iter().rposition(|byte| *byte != 0).map(|end| end as u32)
            };
            let ends: Vec<_> = lengths.iter().map(end).collect();
            return as_text(views(bytes, &lengths, |row| ends[row])?, &value_type.arrow());
        };
        let mut bytes = bytes[..rows * width].to_vec();
        let mut left = &mut bytes[..];
        for (cipher, rows) in runs {
            cipher.apply(rows, *width, left.split_off_mut(..rows.len() * width).ok_or_else(damaged)?);
        }
        let mut nulls = cells.nulls().cloned();
        if self.hides_nulls {
            let present = NullBuffer::from_iter(bytes.chunks_exact(*width).map(|cell| cell[width - 1] == 1));
            nulls = NullBuffer::union(nulls.as_ref(), Some(&present));
            (0..rows).for_each(|row| bytes.copy_within(row * width..(row + 1) * width - 1, row * (width - 1)));
        }
        let carrier = if value_type == ColumnType::Boolean { DataType::UInt8 } else { value_type.arrow() };
        let data = ArrayData::builder(carrier).len(rows).add_buffer(Buffer::from_vec(bytes)).nulls(nulls);
        Ok(cast(&make_array(data.align_buffers(true).build()?), &value_type.arrow())?)
    }
}

/// Cells that lie end to end, each cut to what is `kept` of it, or NULL.
fn views(bytes: Vec<u8>, lengths: &[u32], kept: impl Fn(usize) -> Option<u32>) -> Result<BinaryViewArray> {
    u32::try_from(bytes.len()).map_err(|_| exec_datafusion_err!("a column has too much text for one segment"))?;
    let (mut cells, mut start) = (BinaryViewBuilder::with_capacity(lengths.len()), 0);
    let buffer = cells.append_block(Buffer::from_vec(bytes));
    for (row, length) in lengths.iter().enumerate() {
        match kept(row) {
            Some(kept) => cells.try_append_view(buffer, start, kept)?,
            None => cells.append_null(),
        }
        start += length;
    }
    Ok(cells.finish())
}

fn as_text(bytes: BinaryViewArray, to: &DataType) -> Result<ArrayRef> {
    Ok(cast_with_options(&bytes, to, &CastOptions { safe: false, ..Default::default() })?)
}
