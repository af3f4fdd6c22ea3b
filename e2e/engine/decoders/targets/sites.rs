//! What the engine and a site send each other, and what a site stores.

use std::sync::{Arc, LazyLock};

use bytes::BytesMut;
use hadal_agreement::{Call, Message};
use hadal_circuit::{Kind, Shape};
use hadal_crypto::{Digest, KEY_BYTES, PublicIdentity, RecoveryKey, SegmentKey, Signed, TableKey};
use hadal_oblivious_site::{AnswerBlock, Layout, ObliviousLeakage};
use hadal_plan::{SegmentId, TableId};
use hadal_protocol::{
    BatchDecoder, BatchEncoder, Fault, Manifest, Reply, Request, SegmentEntry, SignedManifest, TableKeys, TrueRows,
    WorkerUrl, take_frame,
};
use hadal_schemes::{elgamal, ids, paillier};
use serde_json::json;

use super::arrow::array::{ArrayRef, Int64Array, RecordBatch, StringViewArray};
use super::{SIGNER, Target, fixtures, text, visits};

pub const TARGETS: &[Target] = &[
    Target { name: "messages", run: message, samples: messages },
    Target { name: "frames", run: frames, samples: || vec![framed_requests()] },
    Target { name: "true rows", run: true_rows, samples: || vec![[100, 7].map(u64::to_be_bytes).concat()] },
    Target { name: "batches", run: batches, samples: || vec![stream()] },
    Target { name: "answers", run: answer, samples: answers },
    Target { name: "manifests", run: manifest, samples: manifests },
    Target { name: "released keys", run: released_keys, samples: releases },
    Target { name: "heads", run: head, samples: || fixtures("oblivious", ".parquet") },
    Target { name: "ids", run: id_list, samples: id_lists },
    Target {
        name: "keys",
        run: key,
        samples: || vec![SIGNER.public().spki().to_vec(), vec![b'0'; 64], vec![0xff; 256]],
    },
];

fn message(input: &[u8]) -> Option<()> {
    let read = [
        serde_json::from_slice::<Request>(input).map(|request| request.level()).is_ok(),
        serde_json::from_slice::<Reply>(input).is_ok(),
        serde_json::from_slice::<Fault>(input).map(|fault| fault.to_string()).is_ok(),
        serde_json::from_slice::<Message>(input).is_ok(),
        serde_json::from_slice::<Call>(input).is_ok(),
        text(input).and_then(|url| url.parse::<WorkerUrl>().ok()).map(|url| url.to_string()).is_some(),
    ];
    read.contains(&true).then_some(())
}

fn messages() -> Vec<Vec<u8>> {
    let put = Request::Put { table: TableId([1; 16]), segment: SegmentId([2; 16]), bytes: 9, may_replace: false };
    let all = [
        json!(put),
        json!(Request::Attest { nonce: [0; 32] }),
        json!(Reply::Fault(Fault::Stale { asked: 1, stored: 2 })),
    ];
    all.iter()
        .map(|own| own.to_string())
        .chain([format!("hadal://host:1/{}", SIGNER.public())])
        .map(Vec::from)
        .collect()
}

fn framed_requests() -> Vec<u8> {
    let counted = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes()[..], bytes].concat();
    let frame = |json: &[u8], payload: &[u8]| counted(&[&counted(json)[..], payload].concat());
    let requests = messages();
    [frame(&requests[0], b"a payload"), frame(&requests[1], b"")].concat()
}

fn frames(input: &[u8]) -> Option<()> {
    let mut arrived = BytesMut::from(input);
    while !arrived.is_empty() {
        take_frame::<Request>(&mut arrived).ok()?;
    }
    Some(())
}

/// Sealed by the table's owner, who may be somebody else than its reader.
fn true_rows(input: &[u8]) -> Option<()> {
    const PADDED: u64 = 100;
    let (table, table_key, key) = (TableId([1; 16]), TableKey::generate(), SegmentKey::generate());
    let context = [&table.0[..], b"rows"].concat();
    let wrapped = table_key.wrap_key(&key, &context);
    let sealed = json!({"key": wrapped, "counts": key.seal(&context, input)});
    let counts: TrueRows = serde_json::from_str(&sealed.to_string()).unwrap();
    let entry = SegmentEntry { id: SegmentId([2; 16]), place: 0, rows: PADDED, bytes: 0, key: wrapped, shape: None };
    let mut segments = [entry.clone(), entry];
    counts.put_back(&mut segments, table, &table_key).ok()?;
    assert!(segments.iter().all(|segment| segment.rows <= PADDED));
    Some(())
}

pub fn stream() -> Vec<u8> {
    let columns: [(_, ArrayRef); 2] = [
        ("a", Arc::new(Int64Array::from(vec![Some(1), None]))),
        ("b", Arc::new(StringViewArray::from(vec!["short", "longer than a view holds"]))),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut encoder = BatchEncoder::new(&batch.schema()).unwrap();
    [encoder.encode(&batch).unwrap(), encoder.finish().unwrap()].concat()
}

fn batches(input: &[u8]) -> Option<()> {
    let mut decoder = BatchDecoder::default();
    input
        .chunks(61)
        .try_for_each(|piece| decoder.decode(piece.to_vec().into()).map(drop))
        .and_then(|()| decoder.finish())
        .ok()
}

fn answers() -> Vec<Vec<u8>> {
    let shapes =
        vec![Shape { kind: Kind::Float, may_be_null: false }, Shape { kind: Kind::Text(3), may_be_null: false }];
    vec![AnswerBlock { shapes, flags: 0, planes: vec![vec![1], vec![7], vec![0], vec![0]] }.encode()]
}

fn answer(input: &[u8]) -> Option<()> {
    // Three equal shares add up to any one of them.
    let share = [&Digest::of(input).0[..], input].concat();
    hadal_shares_site::combine([&share, &share, &share]).ok().or(AnswerBlock::decode(input)).map(drop)
}

fn manifests() -> Vec<Vec<u8>> {
    let files = ["oblivious", "ciphertext"].into_iter().flat_map(|folder| fixtures(folder, "manifest.json"));
    files.map(|file| serde_json::from_slice::<SignedManifest>(&file).unwrap().text.into()).collect()
}

fn signed(input: &[u8]) -> Option<SignedManifest> {
    Some(SignedManifest { signature: SIGNER.sign(Signed::Manifest, input), text: text(input)?.to_owned() })
}

fn manifest(input: &[u8]) -> Option<()> {
    let signed = signed(input)?;
    let manifest = signed.verify(&SIGNER.public()).ok()?;
    let policy = manifest.layout.as_ref().map_or(visits().policy, |layout| layout.policy());
    let facts = manifest.facts(signed.digest(), "t".into(), "s".into(), policy, None);
    (manifest.key_for(&SIGNER).is_err() && facts.check_storage(&ObliviousLeakage).is_ok()).then_some(())
}

/// Those of one query.
static TABLES: LazyLock<Vec<Manifest>> =
    LazyLock::new(|| manifests().iter().map(|own| signed(own).unwrap().verify(&SIGNER.public()).unwrap()).collect());

fn releases() -> Vec<Vec<u8>> {
    vec![vec![7; TABLES.iter().map(|table| (1 + table.segments.len()) * KEY_BYTES).sum()]]
}

fn released_keys(mut input: &[u8]) -> Option<()> {
    for table in TABLES.iter() {
        let (before, keys) = (input.len(), TableKeys::take(&mut input, table)?);
        assert_eq!(keys.segments.len(), table.segments.len());
        assert_eq!(before - input.len(), (1 + keys.segments.len()) * KEY_BYTES);
    }
    Some(())
}

fn head(input: &[u8]) -> Option<()> {
    let declared = |count| vec![Shape { kind: Kind::Float, may_be_null: true }; count];
    let of = |count| Some(Layout::of(&declared(count), &Layout::claimed(input, count)?, false));
    let shared = hadal_shares_site::segment::head(input).and_then(|head| Layout::claimed(head, 3));
    ((1..12).filter_map(of).count() > 0 || shared.is_some()).then_some(())
}

fn id_lists() -> Vec<Vec<u8>> {
    let list = |step: u64| {
        let mut bytes = Vec::new();
        ids::encode(&mut Vec::from_iter((0..300).map(|at| at * step + at % 3)), &mut bytes);
        bytes
    };
    [3, 5, 1000, 1 << 30].map(list).into()
}

fn id_list(input: &[u8]) -> Option<()> {
    let skipped = ids::skip(&mut &input[..]).is_ok();
    (ids::decode(&mut &input[..], &mut Default::default(), &mut |_, _| Ok(())).is_ok() && skipped).then_some(())
}

fn key(input: &[u8]) -> Option<()> {
    let read = [
        PublicIdentity::from_spki(input).into_iter().count(),
        text(input).into_iter().flat_map(RecoveryKey::parse).count(),
        paillier::PublicKey::from_bytes(input).map(|key| key.read(input)).into_iter().count(),
        elgamal::Ciphertext::from_bytes(input).into_iter().count(),
    ];
    read.contains(&1).then_some(())
}
