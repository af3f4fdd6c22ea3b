//! Sealing one version of a contribution, padded to the size that the agreement gives it.

use datafusion::arrow::array::RecordBatch;
use datafusion::common::exec_datafusion_err;
use datafusion::error::Result;
use hadal_agreement::{Contribution, Document, Method, Publication, SegmentPin, Table};
use hadal_crypto::{Digest, PublicIdentity, SegmentKey};
use hadal_oblivious_owner::segment;
use hadal_plan::TablePolicy;
use hadal_shares_site::segment::Parts;

/// A file for the member's own worker.
pub struct Deposit {
    pub pin: Digest,
    pub bytes: Vec<u8>,
}

pub struct Sealer {
    policy: TablePolicy,
    /// On enclaves.
    key: Option<SegmentKey>,
    /// On shares: the parties' workers, but for the member's own.
    parties: Vec<Option<PublicIdentity>>,
    pub segment_rows: usize,
    pub segments: usize,
    pub publication: Publication,
}

fn pin(file: &[u8]) -> Digest {
    Digest::of(&Publication::index(file))
}

impl Sealer {
    /// `key` gives the key for a salt.
    pub fn new(
        document: &Document,
        table: &Table,
        own: &Contribution,
        version: u64,
        key: impl FnOnce(&Digest) -> SegmentKey,
    ) -> Self {
        let (terms, salt, (rows, segments)) = (document.terms(), Digest(hadal_crypto::random()), table.segments(own));
        let key = (terms.on == Method::Enclaves).then(|| key(&salt));
        let worker =
            |party: usize| terms.members[party].url().ok().filter(|_| terms.member_named(&own.member) != Some(party));
        let publication = Publication {
            layout: document.layout(table, own),
            version,
            salt,
            key: key.as_ref().map(SegmentKey::commitment),
            segments: Vec::new(),
        };
        Self {
            policy: TablePolicy { row_tier: Some(rows), ..terms.policy(table) },
            parties: terms
                .numbers(&terms.parties)
                .into_iter()
                .map(|party| worker(party).map(|url| url.fingerprint))
                .collect(),
            segment_rows: rows as usize,
            key,
            segments,
            publication,
        }
    }

    /// The next segment, from no more than `segment_rows` rows.
    pub fn seal(&mut self, rows: &[RecordBatch]) -> Result<Vec<Deposit>> {
        let context = self.publication.context(self.publication.segments.len());
        if let Some(key) = &self.key {
            let bytes = segment::seal(&self.policy, rows, key, &context)?;
            self.publication.segments.push(SegmentPin { parts: vec![pin(&bytes)], shares: Vec::new() });
            return Ok(vec![Deposit { pin: pin(&bytes), bytes }]);
        }
        let (layout, mut planes, mut pins) =
            (segment::layout(&self.policy, rows)?, Vec::new(), SegmentPin { parts: Vec::new(), shares: Vec::new() });
        segment::each_plane(&layout, rows, |plane, words| planes.push((*plane, words)))?;
        let (parts, mut deposits) = (Parts::of(&layout, &context), Vec::new());
        // Nobody keeps this key: the shares are all that there is.
        for (party, part) in parts.seal(&SegmentKey::generate(), &planes).chunks(parts.bytes).enumerate() {
            let pin = pin(part);
            pins.parts.push(pin);
            pins.shares.extend(parts.digests(&layout, party, part).map(|[own, _]| own));
            let bytes = self.parties[party]
                .map_or_else(|| Ok(part.to_vec()), |worker| worker.seal(&pin.0, part).map(|sealed| sealed.0));
            deposits.push(Deposit {
                pin,
                bytes: bytes.map_err(|_| exec_datafusion_err!("a party's URL has no real key in it"))?,
            });
        }
        self.publication.segments.push(pins);
        Ok(deposits)
    }
}
