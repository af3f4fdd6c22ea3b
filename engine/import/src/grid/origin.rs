//! Where a grid's blocks come from.

use super::block::Block;
use super::csv::Dialect;
use super::head::Head;
use super::json::Records;
use super::workbook::Sheet;
use crate::{Extent, ImportError, Place, Progress, ReadOptions, Source};

#[derive(Clone)]
pub(crate) enum Origin {
    Delimited(Dialect),
    Json(Records),
    Workbook(Sheet),
}

type Begun = Result<(Origin, Head), ImportError>;

impl Origin {
    pub(crate) fn delimited(source: &Source, options: &ReadOptions, extent: Extent, notes: &mut Vec<String>) -> Begun {
        Dialect::find(source, options, extent, notes).map(|(dialect, head)| (Self::Delimited(dialect), head))
    }

    pub(crate) fn json(source: &Source, options: &ReadOptions, progress: &Progress, notes: &mut Vec<String>) -> Begun {
        Records::find(source, options, progress, notes).map(|(records, head)| (Self::Json(records), head))
    }

    pub(crate) fn workbook(source: &Source, options: &ReadOptions, notes: &mut Vec<String>) -> Begun {
        Sheet::find(source, options, notes).map(|(sheet, head)| (Self::Workbook(sheet), head))
    }

    pub(super) fn place(&self) -> fn(u64) -> Place {
        if matches!(self, Self::Delimited(_)) { Place::Line } else { Place::Row }
    }

    pub(super) fn delimiter(&self) -> Option<u8> {
        if let Self::Delimited(dialect) = self { Some(dialect.delimiter) } else { None }
    }

    pub(super) fn shows_percent(&self, column: usize) -> bool {
        matches!(self, Self::Workbook(sheet) if sheet.formats.get(&column).is_some_and(|format| format.ends_with('%')))
    }

    pub(super) fn sheets(&self) -> (Vec<String>, Option<String>) {
        match self {
            Self::Delimited(_) => Default::default(),
            Self::Json(records) => (records.lists.clone(), records.list.clone()),
            Self::Workbook(sheet) => (sheet.all.clone(), Some(sheet.name.clone())),
        }
    }

    /// Does `work` on each block, and gives `take` the results in order. Says whether it came to the file's end.
    pub(super) fn blocks<O: Send>(
        &self,
        source: &Source,
        head: &Head,
        extent: Extent,
        progress: &Progress,
        work: impl Fn(Block) -> Result<O, ImportError> + Sync,
        mut take: impl FnMut(O) -> Result<(), ImportError>,
    ) -> Result<bool, ImportError> {
        match self {
            Self::Delimited(dialect) => return dialect.blocks(source, head, extent, progress, work, take),
            Self::Json(records) => records.blocks(source, head, progress, &mut |block| take(work(block)?))?,
            Self::Workbook(sheet) => sheet.blocks(source, head, progress, &mut |block| take(work(block)?))?,
        }
        Ok(true)
    }
}

/// The wanted one of a file's sheets, whatever its letter case.
pub(super) fn sheet_named(source: &Source, all: &[String], wanted: &str) -> Result<String, ImportError> {
    let found = hadal_plan::find_name(all.iter().map(|name| name.trim()), wanted.trim());
    found.map(|at| all[at].clone()).ok_or_else(|| match all {
        [] => source.unreadable("it has no sheets. Leave out the sheet's name"),
        _ => source.unreadable(format!("it has no sheet {wanted}. Its sheets are {}", all.join(", "))),
    })
}
