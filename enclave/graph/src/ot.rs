//! Random oblivious transfers of one bit, between two members. The base transfers (Chou and Orlandi) and their extension
//! (Asharov and others) are the library's.

use aes::Aes128;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use ark_ec::AffineRepr;
use ark_secp256r1::Affine;
use ark_serialize::{CanonicalDeserialize, CanonicalSerialize};
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use hadal_crypto::graph_labels::EXTENSION;
use oblivious_transfer_protocols::BitMatrix;
use oblivious_transfer_protocols::base_ot::simplest_ot::{
    OneOfTwoROTSenderKeys, ROTReceiverKeys, ROTSenderSetup, ReceiverPubKeys, SenderPubKey,
};
use oblivious_transfer_protocols::configs::{OTConfig, OTEConfig};
use oblivious_transfer_protocols::ot_extensions::alsz_ote::{OTExtensionReceiverSetup, OTExtensionSenderSetup};
use sha3::Shake128;
use zeroize::Zeroizing;

use crate::bits;
use crate::group::Expansion;

const BASES: usize = 128;
const BASE: OTConfig = OTConfig { num_ot: BASES as u16, num_messages: 2 };
/// What the chooser sends for each transfer.
pub(crate) const ROW_BYTES: usize = BASES / 8;
pub(crate) const OFFER_BYTES: usize = 33;
pub(crate) const REPLY_BYTES: usize = BASES * OFFER_BYTES;
/// The choices of one extension. Its matrices fit the cache, and their rows do not fall on the same lines.
pub(crate) const PIECE_BYTES: usize = 65 * 32;

pub(crate) struct Offer(ROTSenderSetup<Affine>);

/// The end that gets one of each two bits.
pub(crate) struct Chooser {
    keys: Zeroizing<OneOfTwoROTSenderKeys>,
    pieces: u64,
}

/// The end that gets both.
pub(crate) struct Sender {
    keys: Zeroizing<ROTReceiverKeys>,
    choices: Zeroizing<Vec<bool>>,
    pieces: u64,
}

fn encoded(points: &[Affine]) -> Vec<u8> {
    let mut bytes = Vec::new();
    points.iter().for_each(|point| point.serialize_compressed(&mut bytes).expect("a vector has room"));
    bytes
}

fn decoded(bytes: &[u8]) -> Option<Vec<Affine>> {
    // The curve's order is prime, so whatever decompresses is in the group.
    bytes.chunks(OFFER_BYTES).map(|own| Affine::deserialize_compressed_unchecked(own).ok()).collect()
}

/// The library starts its generators afresh at each call, so each piece needs keys of its own.
fn for_piece(key: &[u8], piece: u64) -> Vec<u8> {
    Expansion::of(EXTENSION, &[key, &piece.to_le_bytes()]).next::<16>().to_vec()
}

fn extension(choice_bytes: usize) -> OTEConfig {
    OTEConfig { num_base_ot: BASES as u16, num_ot_extensions: 8 * choice_bytes as u32 }
}

/// One bit of π(x) ⊕ x for each row x, which is correlation robust (Guo, Katz, Wang and Yu, 2020). The library's own hash
/// of a row allocates.
fn hashed(rows: &[u8], offset: u128) -> Vec<u8> {
    let (permutation, mut bytes) = (Aes128::new(&[0; 16].into()), Vec::with_capacity(rows.len() / (8 * ROW_BYTES)));
    let mut batch = [[0; ROW_BYTES]; 512];
    for rows in rows.as_chunks::<ROW_BYTES>().0.chunks(batch.len()) {
        let images = &mut batch[..rows.len()];
        images.iter_mut().zip(rows).for_each(|(own, row)| *own = (u128::from_le_bytes(*row) ^ offset).to_le_bytes());
        permutation.encrypt_blocks(aes::Block::cast_slice_from_core_mut(images));
        let bit = |at: usize| (images[at][0] ^ rows[at][0] ^ offset as u8) & 1;
        bytes.extend((0..rows.len() / 8).map(|byte| (0..8).fold(0, |all, at| all | bit(8 * byte + at) << at)));
    }
    bytes
}

impl Offer {
    pub(crate) fn new() -> (Self, Vec<u8>) {
        let (setup, key) =
            ROTSenderSetup::new(&mut StdRng::from_seed(hadal_crypto::random()), BASE, &Affine::generator());
        (Self(setup), encoded(&[key.0]))
    }

    pub(crate) fn accepted(self, reply: &[u8]) -> Option<Chooser> {
        let keys = self.0.derive_keys::<Shake128, 128>(ReceiverPubKeys(decoded(reply)?)).ok()?;
        Some(Chooser { keys: Zeroizing::new(keys.try_into().ok()?), pieces: 0 })
    }
}

impl Chooser {
    /// What to send, and the chosen bits.
    pub(crate) fn choose(&mut self, choices: &[u8]) -> (Vec<u8>, Vec<u8>) {
        let (mut message, mut chosen) = (Vec::with_capacity(8 * ROW_BYTES * choices.len()), Vec::new());
        for choices in choices.chunks(PIECE_BYTES) {
            self.pieces += 1;
            let keys = self.keys.0.iter().map(|(no, yes)| (for_piece(no, self.pieces), for_piece(yes, self.pieces)));
            let (config, choices) = (extension(choices.len()), bits::from_bytes(choices, 8 * choices.len()));
            let (own, sent) = OTExtensionReceiverSetup::new(config, choices, OneOfTwoROTSenderKeys(keys.collect()))
                .expect("the sizes are the configuration's");
            message.extend(sent.0);
            chosen.extend(hashed(&own.T.0, 0));
        }
        (message, chosen)
    }
}

impl Sender {
    /// With its reply.
    pub(crate) fn accept(offer: &[u8]) -> Option<(Self, Vec<u8>)> {
        let (offer, choices) =
            (SenderPubKey(decoded(offer)?.pop()?), bits::from_bytes(&bits::random(ROW_BYTES), BASES));
        let (keys, reply) = ROTReceiverKeys::new::<_, _, Shake128, 128>(
            &mut StdRng::from_seed(hadal_crypto::random()),
            BASE,
            choices.iter().map(|bit| u16::from(*bit)).collect(),
            offer,
            &Affine::generator(),
        )
        .ok()?;
        Some((Self { keys: Zeroizing::new(keys), choices: Zeroizing::new(choices), pieces: 0 }, encoded(&reply.0)))
    }

    /// The bits for a choice of 0, and of 1. The message must be of a whole number of bytes of choices.
    pub(crate) fn both(&mut self, message: &[u8]) -> [Vec<u8>; 2] {
        let mut both = [Vec::new(), Vec::new()];
        for piece in message.chunks(8 * ROW_BYTES * PIECE_BYTES) {
            self.pieces += 1;
            let keys = ROTReceiverKeys(self.keys.0.iter().map(|key| for_piece(key, self.pieces)).collect());
            let config = extension(piece.len() / (8 * ROW_BYTES));
            let own = OTExtensionSenderSetup::new(config, BitMatrix(piece.to_vec()), self.choices.to_vec(), keys)
                .expect("the sizes are the configuration's");
            let offset = own.base_ot_choices.iter().rev().fold(0, |all, byte| all << 8 | u128::from(*byte));
            both[0].extend(hashed(&own.Q.0, 0));
            both[1].extend(hashed(&own.Q.0, offset));
        }
        both
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chooser_gets_its_bit_of_two_unrelated_ones_and_no_message_shows_a_choice() {
        let (offer, sent) = Offer::new();
        let (mut sender, reply) = Sender::accept(&sent).unwrap();
        assert_eq!((sent.len(), reply.len()), (OFFER_BYTES, REPLY_BYTES));
        let (mut chooser, choices) = (offer.accepted(&reply).unwrap(), bits::random(2 * PIECE_BYTES + 3));
        let is_balanced = |one: &[u8], other: &[u8]| {
            let unlike = one.iter().zip(other).map(|(x, y)| (x ^ y).count_ones()).sum::<u32>();
            (f64::from(unlike) / (8 * one.len()) as f64 - 0.5).abs() < 0.02
        };
        let messages = [(); 2].map(|()| {
            let (message, chosen) = chooser.choose(&choices);
            let [no, yes] = sender.both(&message);
            assert!((0..choices.len()).all(|at| chosen[at] == no[at] & !choices[at] | yes[at] & choices[at]));
            assert!(is_balanced(&no, &yes));
            message
        });
        assert!(is_balanced(&messages[0], &messages[1]), "the same choices, under a piece's own keys");
    }
}
