//! What a site has added up under ASHE.

use datafusion::arrow::array::LargeBinaryArray;
use hadal_ciphertext_owner::{open_parts, split_parts};
use hadal_crypto::SegmentKey;
use hadal_schemes::ids;

use super::targets::Target;

pub const TARGETS: &[Target] = &[Target { name: "totals", run: totals, samples }];

const STRANDS: [usize; 3] = [0, 1, 2];
/// One total of a narrow limb, and one of two wide ones.
const LIMBS: [(usize, bool); 2] = [(1, true), (2, false)];

fn samples() -> Vec<Vec<u8>> {
    let part = |step: u64| {
        let mut bytes = vec![7; 8 * STRANDS.len()];
        ids::encode(&mut Vec::from_iter((0..100).map(|at| at * step)), &mut bytes);
        bytes
    };
    vec![part(1), [part(2), part(100)].concat()]
}

fn totals(input: &[u8]) -> Option<()> {
    let answers = LargeBinaryArray::from_opt_vec(vec![None, Some(input)]);
    let parts = split_parts(&answers, STRANDS.len()).ok()?;
    let keys = [1, 2].map(|byte| SegmentKey::from_released(&[byte; 32]));
    let totals = open_parts(&parts, &STRANDS, &LIMBS, &keys).ok()?;
    assert_eq!(totals.len(), parts.len() * LIMBS.len());
    Some(())
}
