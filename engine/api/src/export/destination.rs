//! Where a file may not go. This is asked before anything is logged or changed.

use std::fs;
use std::path::Path;

use hadal_workspace::is_backup;

use crate::{Engine, Failure, FailureKind};

/// Whether `path`, or what it links to, is in `folder` or in something that the folder links to.
fn is_within(path: &Path, folder: &Path) -> bool {
    let entry = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    let places = [entry(), path.canonicalize().ok()];
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut own = entries.chain([folder.to_owned()]).filter_map(|own| own.canonicalize().ok());
    own.any(|own| places.iter().flatten().any(|place| place.starts_with(&own)))
}

fn refuse(path: Option<&String>, why: &str) -> Result<(), Failure> {
    path.map_or(Ok(()), |path| Err(Failure::new(FailureKind::File, format!("cannot write {path}: {why}"))))
}

/// So that the log does not take a mistyped path for an export.
fn check_spelling(path: Option<&String>) -> Result<(), Failure> {
    let is_folder = |path: &&String| {
        matches!(path.rsplit(std::path::is_separator).next(), Some("" | "." | "..")) || Path::new(path).is_dir()
    };
    refuse(path.filter(is_folder), "it names a folder. Add a file's name")?;
    let has_folder = |path: &String| std::path::absolute(path).is_ok_and(|own| own.parent().is_some_and(Path::is_dir));
    refuse(path.filter(|path| !has_folder(path)), "its folder does not exist. Create it, or name another file")
}

impl Engine {
    /// For any file but a backup.
    pub fn allow_output(&self, path: Option<&String>) -> Result<(), Failure> {
        self.allow_backup(path)?;
        refuse(
            path.filter(|path| is_backup(Path::new(path))),
            "it is a backup, which only another backup may replace. Name another file",
        )
    }

    pub(crate) fn allow_backup(&self, path: Option<&String>) -> Result<(), Failure> {
        self.allow_path(path)?;
        refuse(
            path.filter(|path| is_within(Path::new(path), &self.folder)),
            "it is among the workspace's own files. Name a file outside the workspace's folder",
        )?;
        check_spelling(path)
    }
}
