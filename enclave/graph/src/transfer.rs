//! Moving a shared message from one vertex's block to a neighbour's, with neither block learning of the other (the
//! dissertation's §3.3.5). It takes four steps, each by other members:
//!
//! 1. Each of the first block splits its share into subshares, and encrypts every bit s as yK + sG, with one y for all.
//! 2. The vertex's owner adds these up for each receiver and bit, and adds even noise.
//! 3. The neighbour multiplies the ephemeral key by each factor that re-randomized a K.
//! 4. Each of its block decrypts its sums, whose parities are its share.
//!
//! An unused slot does all the same, from the vertex to itself.

use curve25519_dalek::ristretto::RistrettoBasepointTable;
use curve25519_dalek::{RistrettoPoint, Scalar};
use hadal_privacy::Laplace;
use subtle::{Choice, ConditionallySelectable};

use crate::blocks::Block;
use crate::group::{POINT_BYTES, doubled, encoded, point, points, secret};
use crate::links::Post;
use crate::logarithms::Logarithms;
use crate::setup::{NeighbourKey, Seat};
use crate::{Design, Halt, Link, Run, bits};

/// An ephemeral key, and a ciphertext for each key of a certificate.
pub(crate) fn ciphertext_bytes(design: &Design) -> usize {
    (1 + design.sums()) * POINT_BYTES
}

/// For each receiver in turn.
pub(crate) fn subshares(share: &[bool], receivers: usize) -> Vec<bool> {
    let subshares = bits::split(bits::to_bytes(share), receivers);
    #[cfg(test)]
    let subshares = crate::tests::subshares(subshares);
    subshares.iter().flat_map(|own| bits::from_bytes(own, share.len())).collect()
}

pub(crate) fn encrypt(subshares: &[bool], keys: &[u8]) -> Option<Vec<u8>> {
    // They are doubled as they are encoded.
    let (half_y, half) = (secret(), RistrettoPoint::mul_base(&Scalar::ONE.div_by_2()));
    let ciphertext = |(key, bit): (RistrettoPoint, &bool)| {
        let bit = Choice::from(u8::from(*bit));
        key * *half_y + RistrettoPoint::conditional_select(&RistrettoPoint::default(), &half, bit)
    };
    let ciphertexts = points(keys)?.into_iter().zip(subshares).map(ciphertext);
    Some(doubled(&Vec::from_iter([RistrettoPoint::mul_base(&half_y)].into_iter().chain(ciphertexts))))
}

/// Even numbers.
pub(crate) fn noise(half: &Laplace, count: usize) -> Vec<i64> {
    let halves = half.draws(count).into_iter();
    #[cfg(test)]
    let halves = halves.map(crate::tests::transfer_noise);
    halves.map(|own| 2 * own).collect()
}

pub(crate) fn add_up(ciphertexts: &[&[u8]], noise: &[i64]) -> Option<Vec<u8>> {
    // With no branch on its sign.
    let shift = Scalar::from(1u64 << 63);
    let noise = noise.iter().map(|own| RistrettoPoint::mul_base(&(Scalar::from(*own as u64 ^ 1 << 63) - shift)));
    let mut sums = Vec::from_iter([RistrettoPoint::default()].into_iter().chain(noise));
    for own in ciphertexts {
        sums.iter_mut().zip(points(own)?).for_each(|(sum, point)| *sum += point);
    }
    Some(encoded(sums))
}

/// For each receiver: its ephemeral keys, and then its sums.
pub(crate) fn adjust(sums: &[u8], key: &NeighbourKey, message_bits: usize) -> Option<Vec<Vec<u8>>> {
    let (ephemeral, sums) = sums.split_at(POINT_BYTES);
    let (ephemeral, factors) =
        (RistrettoBasepointTable::create(&point(ephemeral)?), key.factors(sums.len() / POINT_BYTES));
    let adjusted = doubled(&Vec::from_iter(factors.iter().map(|factor| &ephemeral * factor)));
    let each = message_bits * POINT_BYTES;
    Some(adjusted.chunks(each).zip(sums.chunks(each)).map(|(keys, sums)| [keys, sums].concat()).collect())
}

/// The noisy sums of some transfers.
pub(crate) fn decrypt(bytes: &[u8], secrets: &[Scalar], table: &Logarithms) -> Option<Vec<i64>> {
    let all = points(bytes)?;
    let bits = all.chunks(2 * secrets.len()).flat_map(|own| own.iter().zip(&own[secrets.len()..]).zip(secrets));
    table.of(&Vec::from_iter(bits.map(|((ephemeral, sum), secret)| sum - ephemeral * secret)))
}

/// Gives each slot's neighbour that slot's message, and returns theirs. An unused slot gets its own back. Every other
/// member is sent as much, so that not even the wires show an edge.
pub(crate) fn with_neighbours(
    design: &Design,
    post: &mut Post,
    slots: &[Option<Link>],
    mut messages: Vec<Vec<u8>>,
) -> Result<Vec<Vec<u8>>, Halt> {
    let (me, size) = (post.me, messages[0].len());
    let others = (0..design.vertices()).filter(|member| *member != me);
    let others =
        others.map(|member| (member, slots.iter().position(|own| own.is_some_and(|own| own.neighbour == member))));
    #[cfg(test)]
    let others = crate::tests::addressed(others);
    for (member, slot) in others.clone() {
        post.send(member, slot.map_or_else(|| vec![0; size], |slot| messages[slot].clone()));
    }
    for (member, slot) in others {
        let received = post.receive(member, size)?;
        slot.into_iter().zip([received]).for_each(|(slot, received)| messages[slot] = received);
    }
    Ok(messages)
}

/// One communication step. `messages` has this member's shares for each vertex that it serves: first of what that one
/// sends, and afterwards of what it has received.
pub(crate) fn communicate(
    run: &Run,
    seat: &Seat,
    table: &Logarithms,
    post: &mut Post,
    messages: &mut [&mut [bool]],
) -> Result<(), Halt> {
    let (design, me) = (&run.design, post.me);
    let (width, size, own) = (design.model.message_bits(), ciphertext_bytes(design), Block::of(&seat.blocks, me));
    let owners = Vec::from_iter(seat.served(me).flat_map(|block| block.vertices().iter().copied()));
    for ((owner, shares), certified) in owners.iter().zip(&*messages).zip(&seat.certified) {
        let slots =
            shares.chunks(width).zip(certified).map(|(share, keys)| encrypt(&subshares(share, design.block), keys));
        post.send(*owner, slots.collect::<Option<Vec<_>>>().ok_or(Halt::Garbled)?.concat());
    }

    let sent =
        own.members.iter().map(|member| post.receive(*member, own.degree * size)).collect::<Result<Vec<_>, _>>()?;
    let sums = (0..own.degree).map(|slot| {
        let ciphertexts = Vec::from_iter(sent.iter().map(|all| &all[slot * size..][..size]));
        add_up(&ciphertexts, &noise(&run.noises.transfer, design.sums()))
    });
    let received = with_neighbours(design, post, &seat.slots, sums.collect::<Option<_>>().ok_or(Halt::Garbled)?)?;
    let adjusted = received.iter().zip(&seat.neighbour_keys).map(|(sums, key)| adjust(sums, key, width));
    let adjusted = adjusted.collect::<Option<Vec<_>>>().ok_or(Halt::Garbled)?;
    post.send_each(
        &own.members,
        (0..design.block).map(|at| adjusted.iter().flat_map(|slot| &slot[at]).copied().collect()),
    );

    for (owner, shares) in owners.iter().zip(messages) {
        let sums = decrypt(&post.receive(*owner, 2 * shares.len() * POINT_BYTES)?, &seat.secrets, table);
        shares.iter_mut().zip(sums.ok_or(Halt::Garbled)?).for_each(|(share, sum)| *share = sum & 1 == 1);
    }
    Ok(())
}
