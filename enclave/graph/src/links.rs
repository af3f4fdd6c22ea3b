//! How members reach each other. Every message's sender, receiver, order and size follow from the design and the blocks.

use std::collections::VecDeque;

/// Private, authenticated and in order. Sending never waits.
pub trait Links {
    fn send(&mut self, to: usize, bytes: Vec<u8>);
    /// `None` if no more will come from that member.
    fn receive(&mut self, from: usize) -> Option<Vec<u8>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Lost(usize),
    /// That member sent what the protocol does not call for.
    Malformed(usize),
    /// A transfer or a certificate makes no sense. To say whose would show an edge.
    Garbled,
}

/// One member's end of all its links, and of one to itself.
pub(crate) struct Post<'a> {
    pub(crate) me: usize,
    links: &'a mut dyn Links,
    own: VecDeque<Vec<u8>>,
}

impl<'a> Post<'a> {
    pub(crate) fn new(me: usize, links: &'a mut dyn Links) -> Self {
        Self { me, links, own: VecDeque::new() }
    }

    pub(crate) fn send(&mut self, to: usize, bytes: Vec<u8>) {
        if to == self.me { self.own.push_back(bytes) } else { self.links.send(to, bytes) }
    }

    pub(crate) fn send_each(&mut self, members: &[usize], messages: impl IntoIterator<Item = Vec<u8>>) {
        members.iter().zip(messages).for_each(|(to, bytes)| self.send(*to, bytes));
    }

    pub(crate) fn receive(&mut self, from: usize, length: usize) -> Result<Vec<u8>, Halt> {
        let bytes = if from == self.me { self.own.pop_front() } else { self.links.receive(from) };
        Some(bytes.ok_or(Halt::Lost(from))?).filter(|bytes| bytes.len() == length).ok_or(Halt::Malformed(from))
    }

    /// The XOR of what each of them sends.
    pub(crate) fn combine(&mut self, members: &[usize], length: usize) -> Result<Vec<u8>, Halt> {
        members.iter().try_fold(vec![0; length], |mut all, from| {
            crate::bits::xor_into(&mut all, &self.receive(*from, length)?);
            Ok(all)
        })
    }
}
