//! GMW among a block: XORs are local, and a layer of ANDs takes one round and a triple for each. Nobody deals the triples.
//! Each pair of members makes its shares of their cross terms by oblivious transfer.

use std::collections::BTreeMap;

use crate::circuit::Circuit;
use crate::links::Post;
use crate::ot::{Chooser, OFFER_BYTES, Offer, PIECE_BYTES, REPLY_BYTES, ROW_BYTES, Sender};
use crate::{Halt, bits};

/// Triples are made for so many bytes of gates at a time, which keeps a message near 2 MB.
pub(crate) const BATCH_BYTES: usize = 8 * PIECE_BYTES;

/// One member's oblivious transfers with each other that it shares a block with.
pub(crate) struct Peers(BTreeMap<usize, (Chooser, Sender)>);

impl Peers {
    pub(crate) fn meet(post: &mut Post, peers: &[usize]) -> Result<Self, Halt> {
        let (offers, sent): (Vec<_>, Vec<_>) = peers.iter().map(|_| Offer::new()).unzip();
        post.send_each(peers, sent);
        let mut senders = Vec::new();
        for peer in peers {
            let (sender, reply) = Sender::accept(&post.receive(*peer, OFFER_BYTES)?).ok_or(Halt::Malformed(*peer))?;
            post.send(*peer, reply);
            senders.push(sender);
        }
        let pair = |((peer, offer), sender): ((&usize, Offer), Sender)| {
            Ok((*peer, (offer.accepted(&post.receive(*peer, REPLY_BYTES)?).ok_or(Halt::Malformed(*peer))?, sender)))
        };
        peers.iter().zip(offers).zip(senders).map(pair).collect::<Result<_, _>>().map(Self)
    }

    fn with(&mut self, peer: usize) -> &mut (Chooser, Sender) {
        self.0.get_mut(&peer).expect("a block's members have met")
    }

    /// Shares of a, b and c = ab. With m₀ and m₁ from a transfer in which i chose by aᵢ, j sends t = m₀ ⊕ m₁ ⊕ bⱼ. Then
    /// m₀ and (what i chose) ⊕ aᵢt are shares of aᵢbⱼ.
    fn triples(&mut self, post: &mut Post, others: &[usize], length: usize) -> Result<[Vec<u8>; 3], Halt> {
        let (a, b) = (bits::random(length), bits::random(length));
        #[cfg(test)]
        let [a, b] = [a, b].map(crate::tests::masks);
        let mut c = Vec::from_iter(a.iter().zip(&b).map(|(a, b)| a & b));
        for ((a, b), c) in a.chunks(BATCH_BYTES).zip(b.chunks(BATCH_BYTES)).zip(c.chunks_mut(BATCH_BYTES)) {
            for peer in others {
                let (message, chosen) = self.with(*peer).0.choose(a);
                bits::xor_into(c, &chosen);
                post.send(*peer, message);
            }
            for peer in others {
                let [no, mut correction] = self.with(*peer).1.both(&post.receive(*peer, 8 * ROW_BYTES * a.len())?);
                bits::xor_into(c, &no);
                [&no[..], b].into_iter().for_each(|own| bits::xor_into(&mut correction, own));
                post.send(*peer, correction);
            }
            let corrections = post.combine(others, a.len())?;
            c.iter_mut().zip(a.iter().zip(corrections)).for_each(|(c, (a, correction))| *c ^= a & correction);
        }
        Ok([a, b, c])
    }

    /// From this member's shares of each lane's inputs, to its shares of their outputs.
    pub(crate) fn evaluate(
        &mut self,
        post: &mut Post,
        members: &[usize],
        circuit: &Circuit,
        inputs: &[Vec<bool>],
    ) -> Result<Vec<Vec<bool>>, Halt> {
        let (lanes, one) = (inputs.len(), if members[0] == post.me { u64::MAX } else { 0 });
        let others = Vec::from_iter(members.iter().copied().filter(|member| *member != post.me));
        let triples = self.triples(post, &others, (circuit.ands() * lanes).div_ceil(8))?;
        let [a, b, c] = triples.each_ref().map(|own| bits::unpacked(own, lanes));
        let mut triples = a.zip(b).zip(c);
        let outputs = circuit.evaluate(&bits::sliced(inputs), one, |pairs| {
            let own = Vec::from_iter(triples.by_ref().take(pairs.len()));
            let masked = bits::packed(pairs.iter().zip(&own).flat_map(|([x, y], ((a, b), _))| [x ^ a, y ^ b]), lanes);
            others.iter().for_each(|peer| post.send(*peer, masked.clone()));
            let mut opened = post.combine(&others, masked.len())?;
            bits::xor_into(&mut opened, &masked);
            let opened = Vec::from_iter(bits::unpacked(&opened, lanes));
            let product = |([d, e], ((a, b), c)): (&[u64; 2], ((u64, u64), u64))| c ^ d & b ^ e & a ^ d & e & one;
            Ok(opened.as_chunks().0.iter().zip(own).map(product).collect())
        })?;
        Ok((0..lanes).map(|lane| bits::lane(&outputs, lane)).collect())
    }
}
