//! Each decoder, with what its receiver does next, and some valid inputs. `e2e/fuzz` builds this folder too.

mod agreements;
mod attestation;
pub mod documents;
#[path = "../../../../src-tauri/src/frame.rs"]
pub mod frame;
mod jobs;
mod networks;
mod parties;
mod plans;
mod sites;
mod window;
mod workspace;

use std::sync::{Arc, LazyLock};

use hadal_crypto::{Digest, Identity};
use hadal_plan::*;
use serde_json::Value;

use super::arrow;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../e2e/fixtures");
pub static SIGNER: LazyLock<Identity> = LazyLock::new(|| Identity::from_seed(&[1; 32]));

pub struct Target {
    pub name: &'static str,
    /// `None` where the input is refused.
    pub run: fn(&[u8]) -> Option<()>,
    pub samples: fn() -> Vec<Vec<u8>>,
}

/// The files below a folder of the fixtures whose names end so.
pub fn fixtures(folder: &str, ending: &str) -> Vec<Vec<u8>> {
    let (mut open, mut found) = (vec![std::path::Path::new(FIXTURES).join(folder)], Vec::new());
    while let Some(path) = open.pop() {
        open.extend(std::fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        found.extend(path.to_string_lossy().ends_with(ending).then(|| std::fs::read(&path).unwrap()));
    }
    found.sort();
    found
}

pub fn in_letters(part: fn(&Value) -> Option<&str>) -> Vec<Vec<u8>> {
    let letters = fixtures("", ".hadal-agreement").into_iter().map(|text| serde_json::from_slice(&text).unwrap());
    letters.map(|letter: Value| part(&letter).unwrap().into()).collect()
}

pub fn text(input: &[u8]) -> Option<&str> {
    std::str::from_utf8(input).ok()
}

pub fn visits() -> TableFacts {
    let columns = [("a", ColumnType::Integer), ("b", ColumnType::Text), ("c", ColumnType::Integer)];
    let columns = columns.map(|(name, column_type)| ColumnPolicy::new(name, column_type, Sensitivity::High)).into();
    let policy = TablePolicy { columns, primary_key: Vec::new(), row_tier: None };
    let shapes = vec![SegmentShape { rows: 100, widths: vec![0, 8, 0], run: 0 }];
    let stored = Arc::new(Stored { shapes, is_checked: true, statistics: None });
    let sketch = TableFacts::sketch("visits".into(), "s".into(), Protection::Oblivious, policy);
    TableFacts { id: TableId([0; 16]), manifest: Digest([0; 32]), segments: 1, rows: 100, stored, ..sketch }
}

pub fn all() -> impl Iterator<Item = &'static Target> {
    [
        sites::TARGETS,
        plans::TARGETS,
        jobs::TARGETS,
        agreements::TARGETS,
        networks::TARGETS,
        documents::TARGETS,
        workspace::TARGETS,
        parties::TARGETS,
        attestation::TARGETS,
        window::TARGETS,
    ]
    .into_iter()
    .flatten()
}
