//! The files that members and colleagues pass to each other.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use hadal_agreement::{Document, Entry, Event, Ledger, Statement};
use hadal_api::PROTECTORS;
use hadal_client::{Client, Setup};
use hadal_collab::{Card, Letter, read_terms, write_terms};
use hadal_crypto::{PublicIdentity, Signed};
use hadal_workspace::Workspace;
use serde_json::{Value, json};

use super::targets::{FIXTURES, SIGNER, Target, fixtures, in_letters, text};

pub const TARGETS: &[Target] = &[
    Target { name: "terms", run: terms, samples: terms_files },
    Target { name: "cards", run: card, samples: cards },
    Target { name: "letters", run: letter, samples: || [fixtures("", ".hadal-agreement"), documents()].concat() },
    Target { name: "audit logs", run: audit_log, samples: audit_logs },
    Target { name: "invitations", run: invitation, samples: || COLLEAGUE.samples.clone() },
];

const SHARE_FORMAT: &str = "hadal-share/1";
static COLLEAGUE: LazyLock<Colleague> = LazyLock::new(Colleague::unlock);

fn documents() -> Vec<Vec<u8>> {
    in_letters(|letter| letter["documents"][0].as_str())
}

pub fn agreed() -> impl Iterator<Item = Document> {
    documents().into_iter().map(|text| Document::read(String::from_utf8(text).unwrap()).unwrap())
}

fn terms_files() -> Vec<Vec<u8>> {
    agreed().map(|document| write_terms(document.terms()).unwrap().into()).collect()
}

fn terms(input: &[u8]) -> Option<()> {
    let terms = read_terms(text(input)?).ok()?;
    write_terms(&terms).ok().and(terms.validate().ok())
}

fn cards() -> Vec<Vec<u8>> {
    let card = |document: Document| {
        let terms = document.terms().clone();
        let (format, member) = (Card::FORMAT.into(), terms.members[0].clone());
        json!(Card { format, member, enclaves: terms.enclaves, tables: terms.tables }).to_string().into()
    };
    agreed().map(card).chain(fixtures("collab", ".hadal-card")).collect()
}

fn card(input: &[u8]) -> Option<()> {
    let card = || Card::read(text(input)?).ok();
    let coordinator = Card { tables: Vec::new(), ..card()? };
    drop(hadal_collab::network_template("s".into(), vec![card()?, coordinator], "outbreak"));
    write_terms(&hadal_collab::template("s".into(), vec![card()?, card()?])).ok().map(drop)
}

/// Or one of its agreements. Each is put in words before anybody has signed it.
fn letter(input: &[u8]) -> Option<()> {
    let documents = Letter::read(input).map_or(vec![text(input)?.to_owned()], |letter| letter.documents);
    documents.into_iter().try_for_each(|text| Document::read(text).ok().map(|own| drop(hadal_collab::sections(&own))))
}

/// The events of each.
fn audit_logs() -> Vec<Vec<u8>> {
    let event = |line: &[u8]| Some(serde_json::from_slice::<Statement<Entry>>(line).ok()?.open()?.event);
    let events = |log: Vec<u8>| json!(Vec::from_iter(log.split(|byte| *byte == b'\n').filter_map(event)));
    fixtures("collab", "log").into_iter().map(|log| events(log).to_string().into()).collect()
}

fn audit_log(input: &[u8]) -> Option<()> {
    // The last has the signer as its first member's worker.
    static DOCUMENTS: LazyLock<Vec<Arc<Document>>> = LazyLock::new(|| {
        let mut amended = agreed().next().unwrap().agreement;
        amended.terms.members[0].worker = format!("hadal://host:1/{}", SIGNER.public());
        agreed().chain([amended.document().unwrap()]).map(Arc::new).collect()
    });
    let mut ledger = Ledger::default();
    let entry = |event: Event| {
        let entry = ledger.next(event, 0, &SIGNER);
        ledger.apply(&entry);
        entry
    };
    let log = Vec::from_iter(serde_json::from_slice::<Vec<Event>>(input).ok()?.into_iter().map(entry));
    let audit = hadal_collab::audit(&log, &DOCUMENTS, DOCUMENTS[0].terms().members[0].identity);
    (!audit.entries.is_empty()).then_some(())
}

/// The workspace that the fixtures' share file is for.
struct Colleague {
    client: Arc<Client>,
    identity: PublicIdentity,
    /// That file, and the offer that is sealed in it.
    samples: Vec<Vec<u8>>,
    _folder: tempfile::TempDir,
}

impl Colleague {
    fn unlock() -> Self {
        let (stored, folder) = (Path::new(FIXTURES).join("stored/0.1.0"), tempfile::tempdir().unwrap());
        for name in ["keyring.json", "catalog.sqlite"] {
            std::fs::copy(stored.join("colleague").join(name), folder.path().join(name)).unwrap();
        }
        let workspace = Workspace::unlock(folder.path(), "correct horse battery").unwrap();
        let file = std::fs::read(stored.join("visits.hadal-share")).unwrap();
        let sealed = serde_json::from_value(serde_json::from_slice::<Value>(&file).unwrap()["sealed"].take()).unwrap();
        let letter = workspace.identity().open(SHARE_FORMAT.as_bytes(), &sealed).unwrap();
        let offer = serde_json::from_slice::<Value>(&letter).unwrap()["text"].as_str().unwrap().into();
        let (identity, verifier) = (workspace.identity().public(), hadal_attest::Verifier::intel());
        let setup =
            Setup { worker_program: Default::default(), verifier, protectors: PROTECTORS, restrictions: Vec::new() };
        Self { client: Client::new(workspace, setup).unwrap(), identity, samples: vec![file, offer], _folder: folder }
    }

    /// The share file that the signer would send with this offer, as the table's owner.
    fn file_with(&self, offer: &[u8]) -> Option<String> {
        let mut offer: Value = serde_json::from_slice(offer).ok()?;
        let signature = SIGNER.sign(Signed::Manifest, offer.pointer("/manifest/text")?.as_str()?.as_bytes());
        *offer.pointer_mut("/manifest/signature")? = json!(signature);
        let text = offer.to_string();
        let letter =
            json!({"owner": SIGNER.public(), "signature": SIGNER.sign(Signed::Share, text.as_bytes()), "text": text});
        let sealed = self.identity.seal(SHARE_FORMAT.as_bytes(), letter.to_string().as_bytes()).unwrap();
        Some(json!({"format": SHARE_FORMAT, "to": self.identity, "sealed": sealed}).to_string())
    }
}

fn invitation(input: &[u8]) -> Option<()> {
    let file = COLLEAGUE.file_with(input).unwrap_or(text(input)?.to_owned());
    COLLEAGUE.client.open_invitation(&file).ok().map(drop)
}
