//! Holding each row to what the policy declares: accuracies, signs, widths, ranges, value lists, and what may not be NULL.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::slice;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, make_comparator};
use arrow::compute::SortOptions;
use arrow::datatypes::{DataType, Decimal128Type, Float64Type, Int64Type};
use arrow::error::ArrowError;
use arrow::row::{RowConverter, SortField};
use hadal_plan::{ColumnPolicy, ColumnType, Part, SecureType, Sign, TablePolicy};

use crate::accuracy::{round_all, rounded};
use crate::cell::typed;
use crate::{ImportError, limits};

/// A segment is sealed in memory, with all of its dummy rows.
const MAX_ROW_TIER: u64 = 1 << 20;

pub(crate) struct Facts(Vec<(usize, String, Fact)>);

/// A value that cannot be stored.
pub(crate) struct Breach {
    pub(crate) row: usize,
    pub(crate) column: String,
    pub(crate) problem: String,
}

enum Fact {
    Present,
    Required,
    Short,
    /// No longer than this many bytes.
    Narrow(u32),
    /// Rounded to this many places. It comes before the facts that look at the value.
    Accurate(u8),
    Signed(Sign),
    /// The least and the greatest value.
    Within(ArrayRef),
    Among(RowConverter, HashSet<Box<[u8]>>),
}

/// A policy's bounds or listed values, as its column holds them.
pub fn declared_values(texts: &[String], column_type: ColumnType) -> Option<ArrayRef> {
    typed(texts.iter().map(|text| Some(text.as_str())), column_type, None).ok()
}

/// Checks that a policy makes sense, before any data is read.
pub fn validate(policy: &TablePolicy) -> Result<(), ImportError> {
    Facts::of(policy).map(drop)
}

impl Facts {
    pub(crate) fn of(policy: &TablePolicy) -> Result<Self, ImportError> {
        if policy.row_tier.is_some_and(|rows| !(1..=MAX_ROW_TIER).contains(&rows)) {
            return Err(ImportError::Policy(format!(
                "the policy's row_tier must be from 1 to {MAX_ROW_TIER} rows. Change it, or leave it out"
            )));
        }
        let mut facts = Vec::new();
        for name in &policy.primary_key {
            let position = policy.position(name).ok_or_else(|| {
                ImportError::Policy(format!("the primary key names a column {name}, and there is none"))
            })?;
            facts.push((position, policy.columns[position].name.clone(), Fact::Present));
        }
        for (position, column) in policy.columns.iter().enumerate() {
            let declared = declared(column)
                .map_err(|problem| ImportError::Policy(format!("the policy of column {}: {problem}", column.name)))?;
            facts.extend(declared.into_iter().map(|fact| (position, column.name.clone(), fact)));
        }
        Ok(Self(facts))
    }

    /// The rows as they are to be stored.
    pub(crate) fn admit(&self, mut batch: RecordBatch) -> Result<RecordBatch, Breach> {
        for (position, name, fact) in &self.0 {
            let breach = |row, problem: String| Breach { row, column: name.clone(), problem };
            let Some(row) = fact.hold(&mut batch, *position).map_err(|error| breach(0, error.to_string()))? else {
                continue;
            };
            return Err(breach(
                row,
                match fact {
                    Fact::Present => "the value is missing, and the column is part of the primary key".into(),
                    Fact::Required => "the value is missing, and the policy declares the column required".into(),
                    Fact::Accurate(_) => format!(
                        "the value is not finite, or has {} digits or more at the accuracy that the policy declares",
                        SecureType::ACCURATE_DIGITS
                    ),
                    Fact::Signed(sign) => {
                        format!("the value is not {sign}, which is the sign that the policy declares")
                    }
                    Fact::Within(_) => "the value is outside the range that the policy declares".into(),
                    Fact::Among(..) => "the value is not among the values that the policy lists".into(),
                    Fact::Short => format!("the value is longer than {} MiB", limits::CELL_BYTES >> 20),
                    Fact::Narrow(width) => {
                        format!("the value has more than {width} bytes, which is the width that the policy declares")
                    }
                },
            ));
        }
        Ok(batch)
    }
}

/// That the secure type suits the column's own.
fn check_suited(ColumnPolicy { column_type, secure, .. }: &ColumnPolicy) -> Result<(), String> {
    let is_text = *column_type == ColumnType::Text;
    let is_day = matches!(column_type, ColumnType::Date | ColumnType::Timestamp { .. });
    let is_exact = matches!(column_type, ColumnType::Integer | ColumnType::Decimal { .. });
    let prefixes = secure.composite.iter().filter(|part| matches!(part, Part::Prefix(_))).count();
    let rules = [
        (secure.sign.is_some() && !column_type.arrow().is_numeric(), "a sign is for numbers"),
        (secure.accuracy.is_some() && *column_type != ColumnType::Float, "an accuracy is for floats"),
        (secure.delimiter.is_some() && !is_text, "a delimiter is for text"),
        (secure.width.is_some() && !is_text && *column_type != ColumnType::Binary, "a width is for text and binary"),
        ((secure.paillier || secure.elgamal) && !is_exact, "paillier and elgamal are for integers and decimals"),
        (
            !secure.compared.is_empty() && !is_exact && !is_day,
            "compared is for integers, decimals, dates and timestamps",
        ),
        (prefixes > 0 && !is_text, "a prefix is for text"),
        (prefixes < secure.composite.len() && !is_day, "a year, a month or a day is for dates and timestamps"),
    ];
    if let Some((_, rule)) = rules.into_iter().find(|(is_broken, _)| *is_broken) {
        return Err(format!("{rule}, and its type is {column_type}. Leave that out, or declare another type"));
    }
    if secure.accuracy.is_some_and(|places| places > SecureType::MAX_ACCURACY) {
        return Err(format!(
            "its accuracy must be at most {} places. For more, declare a decimal type",
            SecureType::MAX_ACCURACY
        ));
    }
    if secure.width.is_some_and(|bytes| !(1..=limits::CELL_BYTES).contains(&(bytes as usize))) {
        return Err(format!("its width must be from 1 to {} bytes. Change it, or leave it out", limits::CELL_BYTES));
    }
    if let Some((key, _)) =
        [("repeats", secure.repeats), ("distinct", secure.distinct)].iter().find(|(_, most)| *most == Some(0))
    {
        return Err(format!("its {key} must be at least 1. Change that, or leave it out"));
    }
    if secure.composite.iter().enumerate().any(|(at, part)| secure.composite[..at].contains(part)) {
        return Err("its composite names a part twice. Remove the repeat".to_owned());
    }
    Ok(())
}

/// The first row of a column of numbers whose value has not this sign. NaN has none, and -0 is 0.
pub(crate) fn first_without(sign: Sign, numbers: &ArrayRef) -> Option<usize> {
    fn first<T: PartialOrd + Default>(sign: Sign, mut values: impl Iterator<Item = Option<T>>) -> Option<usize> {
        let has = match sign {
            Sign::Positive => Ordering::is_gt,
            Sign::Nonnegative => Ordering::is_ge,
            Sign::Negative => Ordering::is_lt,
            Sign::Nonpositive => Ordering::is_le,
        };
        values.position(|value| value.is_some_and(|value| !value.partial_cmp(&T::default()).is_some_and(has)))
    }
    match numbers.data_type() {
        DataType::Int64 => first(sign, numbers.as_primitive::<Int64Type>().iter()),
        DataType::Float64 => first(sign, numbers.as_primitive::<Float64Type>().iter()),
        _ => first(sign, numbers.as_primitive::<Decimal128Type>().iter()),
    }
}

/// The first row of a column of text or binary whose value has more bytes than this.
fn first_longer(bytes: usize, column: &ArrayRef) -> Option<usize> {
    let views = column.as_string_view_opt().map_or_else(|| column.as_binary_view().views(), |text| text.views());
    // A view begins with its value's length.
    (0..column.len()).find(|row| column.is_valid(*row) && views[*row] as u32 as usize > bytes)
}

fn declared(column: &ColumnPolicy) -> Result<Vec<Fact>, String> {
    let parse = |what: &str, texts: &[&String], column_type: ColumnType| {
        let values = typed(texts.iter().map(|text| Some(text.as_str())), column_type, None)
            .ok()
            .filter(|values| values.null_count() == 0);
        values.ok_or_else(|| format!("its {what} must be of the column's type, which is {column_type}. Change the {what}, or declare another type"))
    };
    let mut facts =
        Vec::from_iter(matches!(column.column_type, ColumnType::Text | ColumnType::Binary).then_some(Fact::Short));
    check_suited(column)?;
    let SecureType { required, accuracy, sign, width, .. } = column.secure;
    facts.extend(required.then_some(Fact::Required));
    facts.extend(accuracy.map(Fact::Accurate));
    facts.extend(sign.map(Fact::Signed));
    facts.extend(width.map(Fact::Narrow));
    if column.references.is_some() && column.referenced().is_none() {
        return Err("write its reference as \"table.column\"".to_owned());
    }
    if column.secure.compared.len() > SecureType::MAX_COMPARED {
        return Err(format!("it may be compared with {} constants at most. Remove some", SecureType::MAX_COMPARED));
    }
    for constant in &column.secure.compared {
        parse(&format!("compared constant {constant:?}"), &[constant], column.column_type)?;
    }
    if let Some((least, greatest)) = &column.range {
        let bounds = parse("range", &[least, greatest], column.column_type)?;
        if make_comparator(&bounds, &bounds, SortOptions::default()).is_ok_and(|compare| compare(0, 1).is_gt()) {
            return Err("its range must give the least value first".to_owned());
        }
        facts.push(Fact::Within(bounds));
    }
    if let Some(values) = &column.values {
        let values = parse("values", &values.iter().collect::<Vec<_>>(), column.column_type)?;
        let floats = values.as_primitive_opt::<Float64Type>().map_or(&[][..], |floats| &floats.values()[..]);
        if floats.iter().any(|value| value.is_nan()) {
            return Err("its list of values has NaN, which is not a number. Remove it".to_owned());
        }
        let is_kept = |value: f64, places| rounded(value, places).map(f64::to_bits) == Some(value.to_bits());
        if accuracy.is_some_and(|places| !floats.iter().all(|value| is_kept(*value, places))) {
            return Err("its list has a value that its accuracy does not allow. List the rounded values".to_owned());
        }
        if width.is_some_and(|bytes| first_longer(bytes as usize, &values).is_some()) {
            return Err("its list has a value that is longer than its width. Raise the width".to_owned());
        }
        let count = values.len();
        let converter =
            RowConverter::new(vec![SortField::new(values.data_type().clone())]).map_err(|error| error.to_string())?;
        let listed = converter.convert_columns(&[values]).map_err(|error| error.to_string())?;
        let listed: HashSet<Box<[u8]>> = listed.iter().map(|value| value.data().into()).collect();
        if listed.len() < count {
            return Err("its list has a value twice. Remove the repeat".to_owned());
        }
        facts.push(Fact::Among(converter, listed));
    }
    Ok(facts)
}

impl Fact {
    /// Returns the first row that breaks it.
    fn hold(&self, batch: &mut RecordBatch, position: usize) -> Result<Option<usize>, ArrowError> {
        let column = &Arc::clone(batch.column(position));
        let mut filled = (0..column.len()).filter(|row| column.is_valid(*row));
        Ok(match self {
            Self::Present | Self::Required => {
                column.nulls().and_then(|nulls| nulls.iter().position(|is_valid| !is_valid))
            }
            Self::Accurate(places) => match round_all(column, *places) {
                Ok(floats) => {
                    let mut columns = batch.columns().to_vec();
                    columns[position] = Arc::new(floats);
                    *batch = RecordBatch::try_new(batch.schema(), columns)?;
                    None
                }
                Err(row) => Some(row),
            },
            Self::Signed(sign) => first_without(*sign, column),
            Self::Short if column.get_buffer_memory_size() <= limits::CELL_BYTES => None,
            Self::Short => first_longer(limits::CELL_BYTES, column),
            Self::Narrow(width) => first_longer(*width as usize, column),
            Self::Within(bounds) => {
                let compare = make_comparator(column, bounds, SortOptions::default())?;
                filled.find(|row| compare(*row, 0).is_lt() || compare(*row, 1).is_gt())
            }
            Self::Among(converter, listed) => {
                let values = converter.convert_columns(slice::from_ref(column))?;
                filled.find(|row| !listed.contains(values.row(*row).data()))
            }
        })
    }
}
