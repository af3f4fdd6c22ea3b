//! A worker's own files, which its host can change, and what the others in its pool ask of it.

use std::io::Cursor;

use hadal_agreement::Publication;
use hadal_crypto::Digest;
use hadal_pool::Ask;
use hadal_worker::files::{Part, cached_block, identity_in, site_id};

use super::targets::{Target, text};

pub const TARGETS: &[Target] = &[
    Target { name: "parts", run: part, samples: parts },
    Target {
        name: "cached blocks",
        run: |input| cached_block(input.to_vec().into()).map(drop),
        samples: || vec![[&0xcbf4_3926_u32.to_le_bytes()[..], b"123456789"].concat()],
    },
    Target {
        name: "markers",
        run: |input| site_id(input, Some("00")).or_else(|_| site_id(input, None)).ok().map(drop),
        samples: || vec![r#"{"format":"hadal-site/1","id":"00"}"#.into()],
    },
    Target {
        name: "identities",
        run: |input| identity_in(text(input)?).map(drop),
        samples: || vec![format!("hadal-site/1 {}\n", "01".repeat(32)).into()],
    },
    Target {
        name: "pool asks",
        run: |input| Ask::at(text(input)?).map(drop),
        samples: || ["/job", "/2/15"].map(Vec::from).into(),
    },
];

fn parts() -> Vec<Vec<u8>> {
    let file = |length: usize| {
        let content = vec![7; length];
        [&content[..], &Publication::index(&content), &(length as u64).to_le_bytes(), b"hadal-p1"].concat()
    };
    [1, 40, Publication::PIECE_BYTES + 1].map(file).into()
}

/// Its publisher chose the pin, so that matches whatever the index is.
fn part(input: &[u8]) -> Option<()> {
    let (body, trailer) = input.split_at(input.len().saturating_sub(16));
    let length = trailer.first_chunk().map_or(0, |length| u64::from_le_bytes(*length) as usize);
    let part = Part::open(Cursor::new(input), Digest::of(body.get(length..).unwrap_or_default()))?;
    for range in [0..0, length / 2..length, length..length / 2, length..length + 1, 0..usize::MAX] {
        assert!(part.read(range.clone()).is_none_or(|bytes| bytes == body[range]));
    }
    part.read(0..length).map(drop)
}
