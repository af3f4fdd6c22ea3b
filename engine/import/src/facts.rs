//! Holding each row to what the policy declares: ranges, value lists, and keys that are not NULL.

use std::collections::HashSet;
use std::slice;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, make_comparator};
use arrow::compute::SortOptions;
use arrow::error::ArrowError;
use arrow::row::{RowConverter, SortField};
use hadal_plan::{ColumnPolicy, ColumnType, TablePolicy};

use crate::cell::typed;
use crate::{ImportError, limits};

pub(crate) struct Facts(Vec<(usize, String, Fact)>);

/// A value that cannot be stored.
pub(crate) struct Breach {
    pub(crate) row: usize,
    pub(crate) column: String,
    pub(crate) problem: String,
}

enum Fact {
    Present,
    Short,
    /// The least and the greatest value.
    Within(ArrayRef),
    Among(RowConverter, HashSet<Box<[u8]>>),
}

/// Checks that a policy makes sense, before any data is read.
pub fn validate(policy: &TablePolicy) -> Result<(), ImportError> {
    Facts::of(policy).map(drop)
}

impl Facts {
    pub(crate) fn of(policy: &TablePolicy) -> Result<Self, ImportError> {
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

    pub(crate) fn check(&self, batch: &RecordBatch) -> Result<(), Breach> {
        for (position, name, fact) in &self.0 {
            let breach = |row, problem: String| Breach { row, column: name.clone(), problem };
            let Some(row) = fact.first_breach(batch.column(*position)).map_err(|error| breach(0, error.to_string()))?
            else {
                continue;
            };
            return Err(breach(
                row,
                match fact {
                    Fact::Present => "the value is missing, and the column is part of the primary key".into(),
                    Fact::Within(_) => "the value is outside the range that the policy declares".into(),
                    Fact::Among(..) => "the value is not among the values that the policy lists".into(),
                    Fact::Short => format!("the value is longer than {} MiB", limits::CELL_BYTES >> 20),
                },
            ));
        }
        Ok(())
    }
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
    if column.references.is_some() && column.referenced().is_none() {
        return Err("write its reference as \"table.column\"".to_owned());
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
        let converter =
            RowConverter::new(vec![SortField::new(values.data_type().clone())]).map_err(|error| error.to_string())?;
        let listed = converter.convert_columns(&[values]).map_err(|error| error.to_string())?;
        let listed = listed.iter().map(|value| value.data().into()).collect();
        facts.push(Fact::Among(converter, listed));
    }
    Ok(facts)
}

impl Fact {
    fn first_breach(&self, column: &ArrayRef) -> Result<Option<usize>, ArrowError> {
        let mut filled = (0..column.len()).filter(|row| column.is_valid(*row));
        Ok(match self {
            Self::Present => column.nulls().and_then(|nulls| nulls.iter().position(|is_valid| !is_valid)),
            Self::Short if column.get_buffer_memory_size() <= limits::CELL_BYTES => None,
            Self::Short => {
                let views =
                    column.as_string_view_opt().map_or_else(|| column.as_binary_view().views(), |text| text.views());
                // A view begins with its value's length.
                filled.find(|row| views[*row] as u32 as usize > limits::CELL_BYTES)
            }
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
