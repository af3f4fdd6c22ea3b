//! Set-up (the dissertation's §3.3.4). The coordinator draws the blocks and signs a certificate for each slot of each
//! vertex. It gets public keys and some random bytes from each member, whatever edges that one has, and then takes no part.

use curve25519_dalek::ristretto::RistrettoBasepointTable;
use curve25519_dalek::{RistrettoPoint, Scalar};
use hadal_crypto::graph_labels::NEIGHBOUR_KEY;
use hadal_crypto::{Digest, Identity, PublicIdentity, Signature, Signed};
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use crate::blocks::Block;
use crate::group::{Expansion, POINT_BYTES, doubled, encoded, points, secret};
use crate::links::Post;
use crate::transfer::with_neighbours;
use crate::{Design, Halt, Link, Links, Noises, Vertex};

pub(crate) const SEED_BYTES: usize = 32;

/// One run, as each who takes part in it knows it.
pub struct Run {
    pub design: Design,
    pub noises: Noises,
    /// Of no other run.
    pub id: Digest,
    /// Whose signature the certificates must have.
    pub coordinator: PublicIdentity,
}

/// Re-randomizes a block's keys for one slot of one vertex.
#[derive(Zeroize, ZeroizeOnDrop)]
pub(crate) struct NeighbourKey(pub(crate) [u8; SEED_BYTES]);

/// What set-up leaves a member with.
pub(crate) struct Seat {
    pub(crate) secrets: Zeroizing<Vec<Scalar>>,
    pub(crate) blocks: Vec<Block>,
    /// Its own vertex's, in a random order, so that one more edge changes one slot.
    pub(crate) slots: Vec<Option<Link>>,
    pub(crate) neighbour_keys: Vec<NeighbourKey>,
    /// For each vertex that it holds shares of, in the blocks' order, and each slot: the keys to encrypt to.
    pub(crate) certified: Vec<Vec<Vec<u8>>>,
}

impl NeighbourKey {
    /// One for each bit of each member. With the paper's one factor for a whole certificate, whoever knew two of its
    /// secret keys could tell it from any other.
    pub(crate) fn factors(&self, count: usize) -> Zeroizing<Vec<Scalar>> {
        let mut bytes = Expansion::of(NEIGHBOUR_KEY, &[&self.0]);
        let factors = (0..count).map(|_| Scalar::from_bytes_mod_order_wide(&bytes.next()));
        #[cfg(test)]
        let factors = crate::tests::factors(factors);
        Zeroizing::new(factors.collect())
    }

    /// `keys` are all those of the block's members. Each is multiplied by twice its factor, as the ephemeral key will be.
    pub(crate) fn certified(&self, keys: &[RistrettoBasepointTable]) -> Vec<u8> {
        doubled(&Vec::from_iter(keys.iter().zip(self.factors(keys.len()).iter()).map(|(key, factor)| key * factor)))
    }
}

/// One for each bit of a message, since the bits share an ephemeral key. Factors would not do for that: a neighbour knows
/// its own, and could cancel a key that two bits had in common.
pub(crate) fn secrets(message_bits: usize) -> Zeroizing<Vec<Scalar>> {
    let secrets = (0..message_bits).map(|_| *secret());
    #[cfg(test)]
    let secrets = crate::tests::secrets(secrets);
    Zeroizing::new(secrets.collect())
}

impl Run {
    /// `None` if the design has no [`Noises`].
    pub fn new(design: Design, id: Digest, coordinator: PublicIdentity) -> Option<Self> {
        Some(Self { noises: design.noises()?, design, id, coordinator })
    }

    fn sign(&self, kind: Signed, content: Vec<u8>, coordinator: &Identity) -> Vec<u8> {
        [coordinator.sign(kind, &[&self.id.0[..], &content].concat()).bytes(), &content].concat()
    }

    fn open<'a>(&self, kind: Signed, signed: &'a [u8]) -> Option<&'a [u8]> {
        let (signature, content) = signed.split_first_chunk()?;
        let verdict = self.coordinator.verify(kind, &[&self.id.0[..], content].concat(), &Signature::of(signature));
        verdict.ok().map(|()| content)
    }
}

pub(crate) fn certificate_bytes(design: &Design) -> usize {
    Signature::BYTES + design.sums() * POINT_BYTES
}

/// All that the coordinator does.
pub fn coordinate(run: &Run, identity: &Identity, links: &mut dyn Links) -> Result<(), Halt> {
    let (design, seed) = (&run.design, hadal_crypto::random::<SEED_BYTES>());
    #[cfg(test)]
    let seed = crate::tests::seed(seed);
    let (mut post, mut keys, mut neighbour_keys) = (Post::new(design.coordinator(), links), Vec::new(), Vec::new());
    let (assignment, key_bytes) =
        (run.sign(Signed::Blocks, seed.to_vec(), identity), design.model.message_bits() * POINT_BYTES);
    for (member, degree) in design.model.degrees.iter().enumerate() {
        let request = Zeroizing::new(post.receive(member, key_bytes + degree * SEED_BYTES)?);
        keys.push(points(&request[..key_bytes]).ok_or(Halt::Malformed(member))?);
        neighbour_keys.push(Vec::from_iter(request[key_bytes..].as_chunks().0.iter().map(|own| NeighbourKey(*own))));
        post.send(member, assignment.clone());
    }
    for block in Block::assign(design, &seed) {
        let keys =
            Vec::from_iter(block.members.iter().flat_map(|member| &keys[*member]).map(RistrettoBasepointTable::create));
        let certificate = |own: &NeighbourKey| run.sign(Signed::Certificate, own.certified(&keys), identity);
        for vertex in block.vertices() {
            post.send(*vertex, neighbour_keys[*vertex].iter().flat_map(certificate).collect());
        }
    }
    Ok(())
}

impl Seat {
    pub(crate) fn take(run: &Run, vertex: &Vertex, post: &mut Post) -> Result<Self, Halt> {
        let (design, me, secrets) = (&run.design, post.me, secrets(run.design.model.message_bits()));
        let (coordinator, degree, size) = (design.coordinator(), design.model.degrees[me], certificate_bytes(design));
        let neighbour_keys = Vec::from_iter((0..degree).map(|_| NeighbourKey(hadal_crypto::random())));
        let keys = encoded(secrets.iter().map(RistrettoPoint::mul_base));
        post.send(coordinator, keys.into_iter().chain(neighbour_keys.iter().flat_map(|own| own.0)).collect());
        let assignment = post.receive(coordinator, Signature::BYTES + SEED_BYTES)?;
        let seed = run.open(Signed::Blocks, &assignment).and_then(|seed| seed.try_into().ok());
        let blocks = Block::assign(design, seed.ok_or(Halt::Malformed(coordinator))?);

        let mut slots = Vec::from_iter((0..degree).map(|slot| vertex.links.get(slot).copied()));
        slots.sort_by_cached_key(|_| hadal_crypto::random::<16>());
        let own = post.receive(coordinator, degree * size)?.chunks(size).map(<[u8]>::to_vec).collect();
        let theirs = with_neighbours(design, post, &slots, own)?.concat();
        Block::of(&blocks, me).members.iter().for_each(|member| post.send(*member, theirs.clone()));
        let mut certified = Vec::new();
        for block in blocks.iter().filter(|block| block.has(me)) {
            for owner in block.vertices() {
                let keys = |signed| run.open(Signed::Certificate, signed).map(<[u8]>::to_vec).ok_or(Halt::Garbled);
                certified
                    .push(post.receive(*owner, block.degree * size)?.chunks(size).map(keys).collect::<Result<_, _>>()?);
            }
        }
        Ok(Self { secrets, blocks, slots, neighbour_keys, certified })
    }

    /// Those that this member is in.
    pub(crate) fn served(&self, me: usize) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.has(me))
    }
}
