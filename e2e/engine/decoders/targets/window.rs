//! What the engine's pipe brings to the window.

use super::{Target, frame};

pub const TARGETS: &[Target] = &[Target { name: "pipe replies", run: replies, samples }];

fn samples() -> Vec<Vec<u8>> {
    vec![[frame::encode(2, b"\0null").unwrap(), frame::encode(1, b"").unwrap()].concat()]
}

fn replies(mut input: &[u8]) -> Option<()> {
    while !input.is_empty() {
        let (before, (id, body)) = (input, frame::read(&mut input).ok()?);
        assert!(before.starts_with(&frame::encode(id, &body).ok()?));
    }
    Some(())
}
