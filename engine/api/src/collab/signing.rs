//! Signing, declining, withdrawing and forgetting.

use std::sync::Arc;

use futures::future::join_all;
use hadal_agreement::{Act, Document, Method, Stance};
use hadal_client::Collaboration;

use super::info::info;
use super::letters::announce;
use super::objections::objections;
use super::publishing::deposit;
use super::{agreement_of, event, refusal};
use crate::engine::Session;
use crate::jobs::Job;
use crate::{Engine, Failure, FailureKind, Summary};

const MAX_REASON_CHARS: usize = 1000;
/// Among more members, a letter from each would fill every mailbox. Those who sign then hear of each other by their workers.
const MOST_TO_POST_TO: usize = 32;

/// The signature, with a publication of each contribution that has none in the layout that this agreement gives it.
async fn prepare(
    session: &Arc<Session>,
    job: &Job,
    collaboration: &Collaboration,
    document: &Document,
) -> Result<Vec<Act>, Failure> {
    let (client, terms, mut acts) = (&session.client, document.terms(), vec![Act::Signed(document.digest)]);
    job.begin("Deriving the plans");
    let objections = objections(client, collaboration, document).await?;
    if !objections.is_empty() {
        return Err(refusal(format!("version {} is not signed. {}", document.agreement.version, objections.join(" "))));
    }
    if terms.on == Method::Enclaves {
        job.begin("Attesting the members' workers");
        let verdicts = join_all(Vec::from_iter(
            terms.members.iter().map(|member| client.attest_member(member, terms.enclaves.policy())),
        ))
        .await;
        verdicts
            .into_iter()
            .collect::<Result<(), _>>()
            .map_err(|error| Failure::new(FailureKind::Attestation, format!("nothing is signed: {error}")))?;
    }
    for (table, own) in Vec::from_iter(terms.contributed_by(collaboration.number_in(document))) {
        if collaboration.record.notices.publication(collaboration.me, document.layout(table, own)).is_none() {
            acts.push(Act::Published(deposit(session, job, collaboration, document, (table, own), 1).await?));
        }
    }
    let before =
        collaboration.in_force().into_iter().flat_map(|own| &own.terms().members).map(|member| member.identity);
    let is_left_out = |member: &_| {
        terms.member_of(*member).is_none() && !collaboration.record.notices.has_left_out(collaboration.me, *member)
    };
    // First, since the signature may be what puts the earlier agreement out of force.
    Ok(before.filter(is_left_out).map(Act::LeftOut).chain(acts).collect())
}

async fn sign(session: &Arc<Session>, job: &Job, collaboration: &str, agreement: &str) -> Result<Summary, Failure> {
    let (client, collaboration) = (&session.client, session.client.collaboration(collaboration)?);
    let (document, name) = (agreement_of(&collaboration, Some(agreement))?, &collaboration.record.name);
    let (version, mut notes) = (document.agreement.version, Vec::new());
    if !collaboration.record.notices.has_signed(collaboration.me, document.digest) {
        let acts = job.unless_cancelled(prepare(session, job, &collaboration, &document)).await?;
        notes.extend(acts.iter().any(|act| matches!(act, Act::Published(_))).then(|| {
            "Your rows are pinned as they are now. Later changes to your tables count only once you publish them."
                .to_owned()
        }));
        client.declare(
            collaboration.record.id,
            acts,
            event(name, format!("Signed version {version}, {}.", document.digest)),
        )?;
    }
    job.begin("Telling the members");
    let id = collaboration.record.id.to_string();
    let posts = document.terms().members.len() <= MOST_TO_POST_TO || document.agreement.drafter == collaboration.me;
    let warnings = announce(client, &client.collaboration(&id)?, posts).await;
    let done = format!("Signed version {version} of {name}. {}", info(&client.collaboration(&id)?).line);
    Ok(Summary { done, notes, warnings })
}

impl Engine {
    pub async fn start_signing(&self, collaboration: String, agreement: String) -> Result<String, Failure> {
        let session = self.session()?;
        let own = Arc::clone(&session);
        Ok(session.start_job(|job| async move { Ok(sign(&own, &job, &collaboration, &agreement).await?.into()) }))
    }

    pub async fn decline_agreement(
        &self,
        collaboration: String,
        agreement: String,
        reason: String,
    ) -> Result<Summary, Failure> {
        let client = &self.session()?.client;
        let mut collaboration = client.collaboration(&collaboration)?;
        let document = agreement_of(&collaboration, Some(&agreement))?;
        let (version, name) = (document.agreement.version, collaboration.record.name.clone());
        let done = format!("Declined version {version} of {name}.");
        match collaboration.record.notices.stance(collaboration.me, document.digest) {
            _ if reason.chars().count() > MAX_REASON_CHARS => {
                return Err(refusal(format!("give a reason of up to {MAX_REASON_CHARS} characters")));
            }
            Stance::Signed => {
                return Err(refusal(format!(
                    "you have signed version {version}, and a signature stands. Draft an amendment, or withdraw"
                )));
            }
            Stance::Declined | Stance::Withdrawn => {}
            Stance::Waiting => {
                let reason = document.agreement.key.seal(&document.digest.0, reason.trim().as_bytes());
                collaboration = client.declare(
                    collaboration.record.id,
                    vec![Act::Declined(document.digest, reason)],
                    event(&name, &done),
                )?;
            }
        }
        Ok(Summary { warnings: announce(client, &collaboration, true).await, ..Summary::of(done) })
    }

    pub async fn withdraw(&self, collaboration: String) -> Result<Summary, Failure> {
        let client = &self.session()?.client;
        let mut collaboration = client.collaboration(&collaboration)?;
        let (name, done) = (collaboration.record.name.clone(), format!("Withdrew from {}.", collaboration.record.name));
        if !collaboration.has_withdrawn() {
            collaboration = client.declare(collaboration.record.id, vec![Act::Withdrew], event(&name, &done))?;
        }
        let note = "Each worker that hears of it refuses every run, and deletes your rows and their keys. Answers that were given stay with their recipients.";
        Ok(Summary { done, notes: vec![note.to_owned()], warnings: announce(client, &collaboration, true).await })
    }

    pub async fn forget_collaboration(&self, collaboration: String) -> Result<(), Failure> {
        let client = &self.session()?.client;
        let collaboration = client.collaboration(&collaboration)?;
        let name = &collaboration.record.name;
        if !collaboration.signed().is_empty() {
            if !collaboration.has_withdrawn() {
                return Err(refusal(format!("your worker still acts for you in {name}. Withdraw first")));
            }
            // Otherwise nothing would be left here to tell it.
            if client.own_site(collaboration.member_in(&collaboration.current())).is_ok() {
                client.sync_collaboration(&collaboration).await?;
            }
        }
        let (record, forgot) =
            (client.collaboration(name)?.record, event(name, "Forgot the collaboration, with its audit log."));
        Ok(client
            .workspace()
            .write(|catalog| catalog.forget_collaboration(&record).and_then(|()| catalog.log(forgot)))?)
    }
}
