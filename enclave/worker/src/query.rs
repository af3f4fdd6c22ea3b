//! From a request to rows: verify the manifests, run the checker, and hand the stage to its protection.

use std::sync::Arc;

use bytes::Bytes;
use futures::TryStreamExt;
use hadal_attest::Attester;
use hadal_enclave_site::{EnclaveLeakage, OpenedFooters, ReleasedTable};
use hadal_plan::{Leakage, Plan, check};
use hadal_protocol::{BatchEncoder, Fault, SignedManifest, TableKeys};
use hadal_runtime::{session, session_config};
use tokio::sync::mpsc;

use crate::server::Shared;
use crate::storage::Shelf;

const PROTECTIONS: &[&dyn Leakage] = &[&EnclaveLeakage];

pub(crate) struct Query {
    pub(crate) manifests: Vec<SignedManifest>,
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
    let tables = released_tables(&shelf, &query.manifests, query.keys)?;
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

fn released_tables(shelf: &Shelf, manifests: &[SignedManifest], keys: Bytes) -> Result<Vec<ReleasedTable>, Fault> {
    let mut left = &keys[..];
    let release = |signed: &SignedManifest| {
        let manifest = signed.verify(&shelf.owner).map_err(Fault::refused)?;
        shelf.check_fresh(&manifest, signed.digest())?;
        let keys =
            TableKeys::take(&mut left, &manifest).ok_or_else(|| Fault::refused("the query came without its keys"))?;
        let facts = manifest.facts(signed.digest(), manifest.describe(&keys.description).map_err(Fault::refused)?);
        Ok(ReleasedTable { store: shelf.store(manifest.table), facts, manifest, keys })
    };
    manifests.iter().map(release).collect()
}
