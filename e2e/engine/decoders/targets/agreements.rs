//! What a collaboration's members sign and seal.

use hadal_agreement::{Document, Entry, Envelope, Ledger, Notices, Statement};
use hadal_crypto::{Digest, Signed};
use serde_json::json;

use super::{SIGNER, Target, in_letters, text};

pub const TARGETS: &[Target] = &[
    Target { name: "agreements", run: agreement, samples: || in_letters(|letter| letter["documents"][0].as_str()) },
    Target { name: "notices", run: notice, samples: || in_letters(|letter| letter["notices"][0]["text"].as_str()) },
    Target { name: "envelopes", run: envelope, samples: || vec![[&3u64.to_le_bytes()[..], b"abc"].concat()] },
];

fn agreement(input: &[u8]) -> Option<()> {
    let document = Document::read(text(input)?.to_owned()).ok()?;
    (0..document.agreement.plans.len()).for_each(|query| drop(document.checked(query)));
    Some(())
}

fn stated<T: serde::de::DeserializeOwned>(input: &[u8], kind: Signed) -> Option<Statement<T>> {
    serde_json::from_value(
        json!({"text": text(input)?, "signer": SIGNER.public(), "signature": SIGNER.sign(kind, input)}),
    )
    .ok()
}

fn notice(input: &[u8]) -> Option<()> {
    Ledger::default().apply(&stated::<Entry>(input, Signed::Entry)?);
    let statement = stated(input, Signed::Notice)?;
    Notices::default().absorb(vec![Statement::clone(&statement)], &[], 0);
    statement.open().map(drop)
}

/// What is sealed in one.
fn envelope(input: &[u8]) -> Option<()> {
    let (run, worker) = (Digest([0; 32]), SIGNER.public());
    let sealed = worker.seal(&run.0, input).unwrap().0;
    let signature = SIGNER.sign(Signed::Envelope, &[&run.0[..], &worker.spki(), &Digest::of(&sealed).0].concat());
    Envelope::received(signature, &sealed).open(run, &SIGNER, worker).map(drop)
}
