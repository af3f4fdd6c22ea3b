//! From a request to rows: verify the manifests, run the checker, and hand the stage to its protection.

use std::sync::Arc;

use bytes::Bytes;
use futures::TryStreamExt;
use hadal_attest::Attester;
use hadal_crypto::Signed;
use hadal_enclave_site::{EnclaveLeakage, OpenedFooters, ReleasedTable};
use hadal_plan::{Leakage, Plan, check};
use hadal_protocol::{BatchEncoder, Fault, NamedManifest, TableKeys};
use hadal_runtime::{session, session_config};
use tokio::sync::mpsc;

use crate::server::Shared;
use crate::storage::{Pin, Shelf};

const PROTECTIONS: &[&dyn Leakage] = &[&EnclaveLeakage];

pub(crate) struct Query {
    pub(crate) manifests: Vec<NamedManifest>,
    pub(crate) keys: Bytes,
    pub(crate) plan: Bytes,
    pub(crate) frugal: bool,
    pub(crate) footers: Arc<OpenedFooters>,
}

pub(crate) async fn run(
    shared: Arc<Shared>,
    shelf: Shelf,
    query: Query,
    output: mpsc::Sender<Vec<u8>>,
) -> Result<(), Fault> {
    if matches!(shared.settings.attester, Attester::None) {
        return Err(Fault::refused("its worker is no enclave, so it does not take keys"));
    }
    let (tables, _pins): (Vec<_>, Vec<_>) = released_tables(&shelf, &query.manifests, query.keys)?.into_iter().unzip();
    let plan = Plan::decode(&query.plan).map_err(Fault::refused)?;
    let plan =
        check(plan, tables.iter().map(|table| table.facts.clone()).collect(), PROTECTIONS).map_err(Fault::refused)?;

    let config = session_config(shared.settings.threads, query.frugal);
    let state = session(config).with_runtime_env(Arc::clone(&shared.environment)).build();
    let (schema, mut rows) = hadal_enclave_site::execute(&plan, tables, &query.footers, state).await?;
    let mut encoder = BatchEncoder::new(&schema).map_err(Fault::refused)?;
    while let Some(batch) = rows.try_next().await? {
        output.send(encoder.encode(&batch).map_err(Fault::refused)?).await.map_err(Fault::refused)?;
    }
    output.send(encoder.finish().map_err(Fault::refused)?).await.map_err(Fault::refused)
}

/// Each with what keeps its segments in place.
fn released_tables(own: &Shelf, manifests: &[NamedManifest], keys: Bytes) -> Result<Vec<(ReleasedTable, Pin)>, Fault> {
    let mut left = &keys[..];
    let release = |NamedManifest { manifest: signed, owner, name, site }: &NamedManifest| {
        let manifest = match signed.verify(owner) {
            Err(_) if *owner == own.owner => signed.verify_as(Signed::Draft, owner),
            verified => verified,
        };
        let manifest = manifest.map_err(Fault::refused)?;
        let shelf = own.holding(*owner, manifest.table)?;
        let pin = shelf.pin(manifest.table);
        shelf.check_fresh(&manifest, signed)?;
        let keys =
            TableKeys::take(&mut left, &manifest).ok_or_else(|| Fault::refused("the query came without its keys"))?;
        let policy = manifest.describe(&keys.description).map_err(Fault::refused)?.policy;
        let facts = manifest.facts(signed.digest(), name.clone(), site.clone(), policy);
        Ok((ReleasedTable { store: shelf.store(manifest.table), facts, manifest, keys }, pin))
    };
    manifests.iter().map(release).collect()
}
