//! What a workspace asks of its own worker.

use std::sync::Arc;

use bytes::Bytes;
use hadal_agreement::{Call, Ground, Mandate, Outcome, Refusal, Report};
use hadal_crypto::{Digest, PublicIdentity};
use hadal_protocol::Fault;
use serde::Serialize;

use super::link::gossip;
use super::{blocking, run};
use crate::server::Shared;
use crate::storage::Shelf;

fn json<T: Serialize>(reply: Result<T, Refusal>) -> Result<Vec<u8>, Fault> {
    serde_json::to_vec(&reply).map_err(Fault::refused)
}

pub(crate) async fn answer(
    shared: Arc<Shared>,
    owner: PublicIdentity,
    call: Bytes,
    keys: Bytes,
) -> Result<Vec<u8>, Fault> {
    match serde_json::from_slice(&call).map_err(|_| Fault::refused(hadal_protocol::ChannelError::Older))? {
        Call::Mandate(mandate) => json(take(shared, owner, mandate, keys).await),
        Call::Dismiss(collaboration) => json(
            blocking(move || {
                Ok(shared.collaborations.find(owner, collaboration).map_or(Ok(()), |keeper| keeper.dismiss())?)
            })
            .await,
        ),
        Call::Letters { guest, read } => {
            json(blocking(move || Ok(shared.collaborations.mailboxes.letters(owner, guest, &read)?)).await)
        }
        Call::Progress { collaboration, ask, past } => {
            let stage = async {
                let mut stages = shared.collaborations.find(owner, collaboration)?.stages.subscribe();
                stages.wait_for(|all| all.get(&ask).copied() > past).await.ok()?.get(&ask).copied()
            };
            json(stage.await.ok_or(Ground::Asleep.of(owner)))
        }
        Call::Ask { collaboration, ask, from } => {
            let outcome = async {
                let keeper = shared.collaborations.find(owner, collaboration).ok_or(Ground::Asleep.of(owner))?;
                let answer = run::lead(Arc::clone(&shared), Arc::clone(&keeper), ask).await;
                let (is_stored, report) =
                    (matches!(answer, Ok((_, true))), blocking(move || Ok(keeper.report(from)?)).await?);
                Ok(Outcome { answer: answer.map(|(answered, _)| answered), is_stored, report })
            };
            json(outcome.await)
        }
    }
}

async fn take(shared: Arc<Shared>, owner: PublicIdentity, mandate: Mandate, keys: Bytes) -> Result<Report, Refusal> {
    let (from, gossips, own) = (mandate.from, mandate.gossips, Arc::clone(&shared));
    let given = Vec::from_iter(mandate.documents.iter().map(|text| Digest::of(text.as_bytes())));
    let taking = blocking(move || {
        let keeper = own.collaborations.keeper(owner, mandate.collaboration)?;
        keeper.take(mandate, &keys).map(|()| keeper)
    });
    let keeper = taking.await?;
    let troubles = if gossips { gossip(&shared, &keeper).await } else { Vec::new() };
    let others = keeper.documents().into_iter().filter(|own| !given.is_empty() && !given.contains(&own.digest));
    let documents = others.map(|own| own.text.clone()).collect();
    blocking(move || Ok(Report { troubles, documents, ..keeper.report(from)? })).await
}

/// Blocks.
pub(crate) fn deposit(
    shared: &Shared,
    shelf: &Shelf,
    collaboration: Digest,
    pin: Digest,
    bytes: &[u8],
) -> Result<(), Fault> {
    let _charge = shared.charge(shelf, bytes.len() as u64)?;
    Ok(shared.collaborations.keeper(shelf.owner, collaboration)?.vault.deposit(pin, bytes)?)
}
