//! From a request to rows: verify the manifests, run the checker, and hand the stage to its protection.

use std::sync::Arc;

use bytes::Bytes;
use hadal_ciphertext_site::{CiphertextLeakage, HeldTable};
use hadal_crypto::{PublicIdentity, Signed};
use hadal_enclave_site::{EnclaveLeakage, OpenedFooters, ReleasedTable};
use hadal_oblivious_site::ObliviousLeakage;
use hadal_plan::{Design, Leakage, Plan, Protection, TableFacts, check};
use hadal_pool::Seat;
use hadal_protocol::{BatchDecoder, Fault, Manifest, NamedManifest, TableKeys};
use hadal_runtime::{session, session_config};
use hadal_shares_site::SharesLeakage;
use tokio::sync::mpsc;

use crate::server::Shared;
use crate::storage::{Pin, Shelf};
use crate::threads::blocking;

pub(crate) const PROTECTIONS: &[&dyn Leakage] =
    &[&EnclaveLeakage, &ObliviousLeakage, &CiphertextLeakage, &SharesLeakage];

pub(crate) struct Query {
    pub(crate) manifests: Vec<NamedManifest>,
    pub(crate) keys: Bytes,
    pub(crate) plan: Bytes,
    pub(crate) frugal: bool,
    pub(crate) supplied: Vec<Vec<Bytes>>,
    pub(crate) footers: Arc<OpenedFooters>,
}

pub(crate) async fn run(
    shared: Arc<Shared>,
    shelf: Shelf,
    query: Query,
    seat: Option<Seat>,
    output: mpsc::Sender<Vec<u8>>,
) -> Result<(), Fault> {
    let named = query.manifests.clone();
    let admitted =
        blocking(move || named.iter().map(|named| admit(&shelf, named)).collect::<Result<Vec<_>, _>>()).await?;
    let (manifests, _pins): (Vec<_>, Vec<_>) =
        admitted.into_iter().map(|(manifest, shelf, pin)| ((shelf.store(manifest.table), manifest), pin)).unzip();
    let protection = manifests.first().map(|(_, manifest)| manifest.protection);
    let tables = manifests.into_iter().zip(&query.manifests);
    let checked = |facts: Vec<TableFacts>| {
        check(Plan::decode(&query.plan).map_err(Fault::refused)?, facts, PROTECTIONS).map_err(Fault::refused)
    };
    let config = session_config(shared.settings.threads, query.frugal);
    let state = session(config).with_runtime_env(Arc::clone(&shared.environment)).build();

    let prepared = if protection == Some(Protection::Ciphertext) {
        let hold = |((store, manifest), named): ((_, Manifest), &NamedManifest)| {
            let layout = manifest.layout.clone().ok_or_else(|| Fault::refused("a manifest has no layout"))?;
            let design = Some(Design::new(layout.clone(), String::new()));
            let facts = manifest.facts(
                named.manifest.digest(),
                named.name.clone(),
                named.site.clone(),
                layout.policy(),
                design,
            );
            Ok((facts, HeldTable { name: named.name.clone(), store, manifest, layout }))
        };
        let (facts, tables) = tables.map(hold).collect::<Result<(Vec<_>, Vec<_>), Fault>>()?;
        let decode = |pieces: &Vec<Bytes>| {
            let mut decoder = BatchDecoder::default();
            let batches = pieces.iter().map(|piece| decoder.decode(piece.clone())).collect::<Result<Vec<_>, _>>();
            Ok(batches.map_err(Fault::refused)?.concat())
        };
        let supplied = query.supplied.iter().map(decode).collect::<Result<_, Fault>>()?;
        hadal_ciphertext_site::prepare(&checked(facts)?, tables, supplied, state).await?
    } else if protection == Some(Protection::Shares) {
        return Err(Fault::refused("a table in shares is read by three workers together"));
    } else {
        shared.check_takes_keys()?;
        let mut left = &query.keys[..];
        let release = |((store, manifest), named): ((_, Manifest), &NamedManifest)| {
            let keys = TableKeys::take(&mut left, &manifest)
                .ok_or_else(|| Fault::refused("the query came without its keys"))?;
            let description = manifest.describe(&keys.description).map_err(Fault::refused)?;
            let (digest, name, site) = (named.manifest.digest(), named.name.clone(), named.site.clone());
            let stored = description.stored(&manifest, named.manifest.verify(&named.owner).is_ok());
            let facts = TableFacts { stored, ..manifest.facts(digest, name, site, description.policy, None) };
            Ok((facts.clone(), ReleasedTable { store, facts, manifest, keys }))
        };
        let (facts, tables) = tables.map(release).collect::<Result<(Vec<_>, Vec<_>), Fault>>()?;
        if protection == Some(Protection::Oblivious) {
            return crate::oblivious::run(Arc::clone(&shared), checked(facts)?, tables, seat, output).await;
        }
        hadal_enclave_site::prepare(&checked(facts)?, tables, &query.footers, state).await?
    };
    hadal_pool::run(prepared, seat, &output).await
}

/// A workspace may query its own drafts.
pub(crate) fn opened(named: &NamedManifest, workspace: &PublicIdentity) -> Result<Manifest, Fault> {
    let NamedManifest { manifest: signed, owner, .. } = named;
    match signed.verify(owner) {
        Err(_) if owner == workspace => signed.verify_as(Signed::Draft, owner),
        verified => verified,
    }
    .map_err(Fault::refused)
}

/// A manifest that this workspace may query, the shelf of its segments, and what keeps them in place. Blocks.
pub(crate) fn admit(own: &Shelf, named: &NamedManifest) -> Result<(Manifest, Shelf, Pin), Fault> {
    let manifest = opened(named, &own.owner)?;
    let shelf = own.holding(named.owner, manifest.table)?;
    let pin = shelf.pin(manifest.table);
    shelf.check_fresh(&manifest, &named.manifest)?;
    Ok((manifest, shelf, pin))
}
