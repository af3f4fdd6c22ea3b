//! The object at the top of a bucket's prefix or a shared folder, which tells it from any other.

use std::io;

use serde::{Deserialize, Serialize};

use super::{FORMAT, REMEMBERED};

pub(super) const NAME: &str = "site.json";

#[derive(Serialize, Deserialize)]
struct Marker {
    format: String,
    id: String,
}

fn other() -> io::Error {
    io::Error::other(format!(
        "it is not the one that this worker has used. Correct that, or to begin anew there remove {REMEMBERED} from the data folder"
    ))
}

/// For a place that has none. `known` is the id of the one that this worker has used before.
pub(super) fn new(known: Option<&str>) -> io::Result<Vec<u8>> {
    let marker = Marker { format: FORMAT.to_owned(), id: hex::encode(hadal_crypto::random::<16>()) };
    if known.is_some() { Err(other()) } else { Ok(serde_json::to_vec(&marker)?) }
}

pub fn id(bytes: &[u8], known: Option<&str>) -> io::Result<String> {
    let marker = serde_json::from_slice::<Marker>(bytes).ok().filter(|marker| marker.format == FORMAT);
    let marker = marker.ok_or_else(|| io::Error::other(format!("its {NAME} is damaged, or from a later version")))?;
    Some(marker.id).filter(|id| known.is_none_or(|known| known == id)).ok_or_else(other)
}
