//! The decoders whose crates need DataFusion. `e2e/fuzz` builds this folder with its feature `datafusion`.

mod collaborations;
mod pipes;
mod segments;
mod settings;
mod sql;
mod stages;
mod totals;
mod workers;

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Int64Array, StringViewArray};

use super::targets::{self, Target};

const ROWS: usize = 3;

fn numbers() -> ArrayRef {
    Arc::new(Int64Array::from(vec![Some(7), None, Some(7)]))
}

fn texts() -> ArrayRef {
    Arc::new(StringViewArray::from(vec![Some("short"), None, Some("longer than a view holds")]))
}

pub fn all() -> impl Iterator<Item = &'static Target> {
    [
        segments::TARGETS,
        stages::TARGETS,
        collaborations::TARGETS,
        settings::TARGETS,
        totals::TARGETS,
        workers::TARGETS,
        pipes::TARGETS,
        sql::TARGETS,
    ]
    .into_iter()
    .flatten()
}
