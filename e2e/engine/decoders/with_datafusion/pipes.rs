//! What the window's pipe brings to the engine.

use bytes::BytesMut;
use hadal_api::transport::take_request;

use super::targets::{Target, frame};

pub const TARGETS: &[Target] = &[Target { name: "pipe requests", run: requests, samples }];

fn samples() -> Vec<Vec<u8>> {
    let bodies: [&[u8]; 2] = [b"\x06status\x02\0\0\0{}", b"\x0cappendUpload\x08\0\0\0{\"id\":1}a,b"];
    vec![(1..).zip(bodies).flat_map(|(id, body)| frame::encode(id, body).unwrap()).collect()]
}

fn requests(input: &[u8]) -> Option<()> {
    let mut arrived = BytesMut::from(input);
    while !arrived.is_empty() {
        take_request(&mut arrived)?;
    }
    Some(())
}
