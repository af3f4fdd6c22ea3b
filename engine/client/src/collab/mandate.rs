//! What a workspace tells the worker that acts for it.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;

use hadal_agreement::{Ask, Call, Document, Ground, Mandate, Outcome, Refusal, Report, Stance, Statement};
use hadal_attest::{Claims, SitePolicy};
use hadal_crypto::Digest;
use hadal_graph::Stage;
use hadal_plan::counted;
use hadal_protocol::{Release, Request};
use hadal_workspace::{Event, EventKind, SiteRecord};
use serde::de::DeserializeOwned;

use super::Collaboration;
use super::audit_copy::anchor;
use crate::connection::Connection;
use crate::{Client, ClientError, SIMULATED, SiteError, Witness};

/// A workspace's own worker in one collaboration.
pub(super) struct Delegate<'a> {
    pub(super) client: &'a Client,
    pub(super) collaboration: Collaboration,
    pub(super) site: SiteRecord,
    /// The latest that the workspace has signed.
    document: Arc<Document>,
    connection: Connection,
}

pub(super) async fn call<T: DeserializeOwned>(
    connection: &mut Connection,
    call: &Call,
) -> Result<Result<T, Refusal>, ClientError> {
    let call = serde_json::to_vec(call).expect("a call is plain data");
    let reply = connection.ask_with(&Request::Collaborate, &call).await;
    reply
        .and_then(|json| serde_json::from_slice(&json).map_err(|_| SiteError::Nonsense))
        .map_err(|cause| cause.at(&connection.label))
}

/// The agreement whose worker leads this workspace's runs, and whose log it copies.
fn acting(collaboration: &Collaboration) -> Option<Arc<Document>> {
    collaboration.in_force().cloned().or_else(|| collaboration.signed().pop())
}

/// What both accept.
fn strictest(one: &SitePolicy, other: &SitePolicy) -> SitePolicy {
    let both = |list: fn(&SitePolicy) -> &Vec<String>| {
        let accepts = |policy: &SitePolicy, item: &String| policy.allow_simulated || list(policy).contains(item);
        list(one).iter().chain(list(other)).filter(|item| accepts(one, item) && accepts(other, item)).cloned().collect()
    };
    SitePolicy {
        measurements: both(|policy| &policy.measurements),
        accept_tcb: both(|policy| &policy.accept_tcb),
        min_svn: one.min_svn.max(other.min_svn),
        allow_simulated: one.allow_simulated && other.allow_simulated,
    }
}

impl Delegate<'_> {
    async fn call<T: DeserializeOwned>(&mut self, own: &Call) -> Result<T, ClientError> {
        call(&mut self.connection, own).await?.map_err(|refusal| ClientError::Agreement(refusal.words(&self.document)))
    }

    pub(super) async fn mandate(&mut self, mandate: Mandate) -> Result<Report, ClientError> {
        self.call(&Call::Mandate(mandate)).await
    }

    async fn instruct(&mut self, gossips: bool) -> Result<Report, ClientError> {
        let (collaboration, worker) = (&self.collaboration, self.collaboration.worker_in(&self.document));
        let documents = collaboration
            .signed()
            .into_iter()
            .filter(|own| collaboration.worker_in(own) == worker)
            .map(|own| own.text.clone())
            .collect();
        let (id, from, notices) = (collaboration.record.id, anchor(collaboration), collaboration.record.notices.all());
        let is_copied = acting(collaboration).is_some_and(|own| collaboration.worker_in(&own) == worker);
        let report = self
            .mandate(Mandate { collaboration: id, documents, notices, recovered: Vec::new(), from, gossips })
            .await?;
        let taken = if is_copied { self.client.take_report(id, from, &report)? } else { None };
        self.collaboration =
            taken.map_or_else(|| self.client.revise(id, |catalog, own| own.hear(catalog, &report)), Ok)?;
        Ok(report)
    }

    /// Gives it all that it lacks. Returns what is still amiss.
    async fn update(&mut self) -> Result<Vec<String>, ClientError> {
        let Report { wanted, missing, troubles, .. } = self.instruct(true).await?;
        if !wanted.is_empty() && !self.collaboration.has_withdrawn() {
            self.delegate(&wanted).await?;
        }
        let (Collaboration { record, me, .. }, live) = (&self.collaboration, self.collaboration.live());
        // Until a member signs, its worker knows nothing of the collaboration.
        let has_joined = |member| live.iter().any(|own| record.notices.stance(member, own.digest) == Stance::Signed);
        let lost = |layout: &Digest| {
            let (table, _) = live.iter().find_map(|own| own.contribution(*me, *layout))?;
            Some(Ground::Unpinned.of_table(*me, self.document.tag(table)))
        };
        let troubles = troubles.into_iter().filter(|own| own.member.is_none_or(has_joined));
        let mut warnings =
            Vec::from_iter(missing.iter().filter_map(lost).chain(troubles).map(|own| own.words(&self.document)));
        warnings.dedup();
        Ok(warnings)
    }

    /// Gives the keys of the workspace's own publications, to an enclave that the site and the agreement both trust.
    async fn delegate(&mut self, salts: &[Digest]) -> Result<(), ClientError> {
        let (client, Collaboration { record, me, .. }) = (self.client, &self.collaboration);
        let is_own = |salt: &&Digest| {
            record
                .notices
                .by(*me)
                .any(|(_, notice)| matches!(&notice.act, hadal_agreement::Act::Published(own) if own.salt == **salt))
        };
        let salts = Vec::from_iter(salts.iter().filter(is_own));
        let policy = strictest(&self.site.policy, &self.document.terms().enclaves.policy());
        self.connection = client.attest(&SiteRecord { policy, ..self.site.clone() }, 0).await?;
        let enclave = match self.connection.claims().map_err(|cause| cause.at(&self.site.name))? {
            Claims::Simulated => SIMULATED.to_owned(),
            Claims::Quoted { measurement, .. } => format!("the enclave {measurement}"),
        };
        let text = format!(
            "Gave the keys of {} in {} to {enclave}, which keeps them.",
            counted(salts.len(), "contribution"),
            record.name
        );
        let consent = client.workspace.consent(Event::new(EventKind::Keys, text, []).at(&self.site.name))?;
        let keys = Vec::from_iter(salts.into_iter().map(|salt| client.workspace.contribution_key(salt, &consent)));
        self.connection.release_keys(Release::Delegated(&keys)).await.map_err(|cause| cause.at(&self.site.name))?;
        self.instruct(false).await.map(drop)
    }

    fn finish(self) -> Collaboration {
        self.client.put_back(&self.site.name, self.connection);
        self.collaboration
    }
}

impl Client {
    async fn delegate(
        &self,
        collaboration: &Collaboration,
        document: Arc<Document>,
    ) -> Result<Delegate<'_>, ClientError> {
        let site = self.own_site(collaboration.member_in(&document))?;
        Ok(Delegate {
            client: self,
            collaboration: collaboration.clone(),
            connection: self.worker(&site, 0).await?,
            site,
            document,
        })
    }

    /// Brings the workspace and its worker up to date with each other, and with the other members' workers. Returns the
    /// collaboration afterwards, and what is amiss.
    pub async fn sync_collaboration(
        &self,
        collaboration: &Collaboration,
    ) -> Result<(Collaboration, Vec<String>), ClientError> {
        let (mut collaboration, mut warnings) = (collaboration.clone(), Vec::new());
        let Some(before) = acting(&collaboration) else { return Ok((collaboration, warnings)) };
        // An amendment may move this workspace to another worker, and the present one may be gone.
        for document in collaboration.signed() {
            if collaboration.worker_in(&document) != collaboration.worker_in(&before) {
                let mut delegate = self.delegate(&collaboration, document).await?;
                delegate.update().await?;
                collaboration = delegate.finish();
            }
        }
        let document = acting(&collaboration).unwrap_or(before);
        let mut delegate = self.delegate(&collaboration, document).await?;
        // First, so that a worker never acts on a log that lacks debits which the copy has.
        let lost = delegate.copy_log().await?;
        warnings.extend((lost > 0).then(|| {
            format!("your worker had lost {lost} of its audit log's entries, as after a restore or a move. It has them back, with their debits")
        }));
        warnings.extend(delegate.update().await?);
        for earlier in self.left_behind(&delegate.collaboration) {
            let dismissed = async {
                let mut earlier = self.delegate(&collaboration, earlier).await?;
                delegate.inherit(&mut earlier).await?;
                earlier.call::<()>(&Call::Dismiss(collaboration.record.id)).await
            };
            warnings.extend(dismissed.await.err().map(|error| {
                format!(
                    "your earlier worker may still have your rows ({error}). If it is gone for good, remove its site"
                )
            }));
        }
        Ok((delegate.finish(), warnings))
    }

    /// An agreement for each worker that has acted for this workspace and no longer does.
    fn left_behind(&self, collaboration: &Collaboration) -> Vec<Arc<Document>> {
        let mut seen = HashSet::<_>::from_iter(collaboration.signed().iter().map(|own| collaboration.worker_in(own)));
        let is_left = |own: &&Arc<Document>| {
            collaboration.record.notices.has_signed(collaboration.me, own.digest)
                && self.own_site(collaboration.member_in(own)).is_ok()
                && seen.insert(collaboration.worker_in(own))
        };
        collaboration.documents.iter().filter(is_left).cloned().collect()
    }

    /// One file of a contribution that is about to be published.
    pub async fn deposit(
        &self,
        site: &SiteRecord,
        collaboration: Digest,
        pin: Digest,
        bytes: &[u8],
    ) -> Result<(), ClientError> {
        let mut connection = self.worker(site, 0).await?;
        connection
            .ask_with(&Request::Deposit { collaboration, pin }, bytes)
            .await
            .map_err(|cause| cause.at(&site.name))?;
        self.put_back(&site.name, connection);
        Ok(())
    }

    /// Tells `reached` of each stage of that ask's run over a network. It returns only if it fails.
    pub async fn watch_run(
        &self,
        collaboration: &Collaboration,
        ask: Digest,
        reached: impl Fn(Stage),
    ) -> Result<Infallible, ClientError> {
        let (mut delegate, mut past) = (self.delegate(collaboration, collaboration.current()).await?, None);
        loop {
            let stage = delegate.call(&Call::Progress { collaboration: collaboration.record.id, ask, past }).await?;
            reached(*past.insert(stage));
        }
    }

    /// Has the workspace's worker lead a run. Returns with it that worker's site, and what it proved.
    pub async fn ask_members(
        &self,
        collaboration: &Collaboration,
        ask: Statement<Ask>,
    ) -> Result<(Result<Outcome, Refusal>, String, Arc<Witness>), ClientError> {
        let (id, from) = (collaboration.record.id, anchor(collaboration));
        let mut delegate = self.delegate(collaboration, collaboration.current()).await?;
        let outcome = call::<Outcome>(&mut delegate.connection, &Call::Ask { collaboration: id, ask, from }).await?;
        let (site, witness) = (delegate.site.name.clone(), Arc::clone(&delegate.connection.witness));
        delegate.finish();
        // A full disk must not cost the analyst the answer. The next sync copies what this could not.
        let _ = outcome.as_ref().map(|outcome| self.take_report(id, from, &outcome.report));
        Ok((outcome, site, witness))
    }
}
