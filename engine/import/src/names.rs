//! The names of tables and columns, from what files call them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use hadal_plan::find_name;

/// The stem of a file or a folder, less any ending for compression. A dot would make it two names in SQL.
pub fn table_name_for(file: &str) -> String {
    Path::new(unpacked_name(file)).file_stem().unwrap_or_default().to_string_lossy().trim().replace('.', "_")
}

pub(crate) fn unpacked_name(file: &str) -> &str {
    match file.rsplit_once('.') {
        Some((stem, ending)) if ["gz", "gzip", "zst", "zstd"].contains(&&*ending.to_lowercase()) => stem,
        _ => file,
    }
}

pub(crate) fn extension(file: &str) -> String {
    Path::new(unpacked_name(file)).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Gives a name to a column that has none, and a number to one that repeats another's.
pub fn distinct_names(written: &[String], notes: &mut Vec<String>) -> Vec<String> {
    let written: Vec<_> = written.iter().map(|name| name.trim()).collect();
    let mut taken: HashSet<_> = written.iter().map(|name| name.to_lowercase()).collect();
    // Each name that has been seen, with the numbers that have not been tried for it.
    let mut untried = HashMap::new();
    let name = |(position, name): (usize, &&str)| {
        let is_first = !untried.contains_key(*name);
        let numbers = untried.entry((*name).to_owned()).or_insert(2..);
        if !name.is_empty() && is_first {
            return (*name).to_owned();
        }
        let (stem, numbers) = if name.is_empty() { ("column", &mut (position + 1..)) } else { (*name, numbers) };
        let free = numbers
            .map(|number| format!("{stem}_{number}"))
            .find(|free| taken.insert(free.to_lowercase()))
            .unwrap_or_default();
        let why = if name.is_empty() { "has no name".to_owned() } else { format!("repeats the name {name}") };
        notes.push(format!("Column {} {why}, and is called {free}.", position + 1));
        free
    };
    written.iter().enumerate().map(name).collect()
}

/// Where each of `names` is among `known`. "Patient ID" finds `patient_id`, unless that has a better match.
pub(crate) fn match_names(names: &[&str], known: &[&str]) -> Vec<Option<usize>> {
    if names == known {
        return (0..names.len()).map(Some).collect();
    }
    let bare = |name: &str| name.to_lowercase().replace(|c: char| c.is_whitespace() || "_-.".contains(c), "");
    let mut found: Vec<_> = names
        .iter()
        .map(|name| {
            let at = find_name(known.iter().copied(), name)?;
            (known[at] == *name || !names.contains(&known[at])).then_some(at)
        })
        .collect();
    for at in 0..names.len() {
        if found[at].is_none() {
            let name = bare(names[at]);
            let mut alike = (0..known.len()).filter(|own| bare(known[*own]) == name && !found.contains(&Some(*own)));
            found[at] = alike.next().filter(|_| alike.next().is_none());
        } else if found[..at].contains(&found[at]) {
            found[at] = None;
        }
    }
    found
}

/// A few names, for a sentence.
pub(crate) fn some_of(names: &[&str]) -> String {
    const SHOWN: usize = 8;
    match names.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
