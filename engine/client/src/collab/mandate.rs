//! What a workspace tells the worker that acts for it.

use std::sync::Arc;

use hadal_agreement::{Ask, Call, Document, Mandate, Outcome, Refusal, Report, Statement};
use hadal_attest::{Claims, SitePolicy};
use hadal_crypto::Digest;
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
        let Self { collaboration, document, .. } = &*self;
        let is_here = |own: &Arc<Document>| {
            let worker = |own: &Document| collaboration.member_in(own).url().ok().map(|url| url.fingerprint);
            worker(own) == worker(document)
        };
        let documents = collaboration.signed().into_iter().filter(is_here).map(|own| own.text.clone()).collect();
        let (id, from, notices) = (collaboration.record.id, anchor(collaboration), collaboration.record.notices.all());
        let report = self
            .mandate(Mandate { collaboration: id, documents, notices, recovered: Vec::new(), from, gossips })
            .await?;
        if let Some(now) = self.client.take_report(id, from, &report)? {
            self.collaboration = now;
        }
        Ok(report)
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

    fn dismiss(self) -> Collaboration {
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
        let Some(document) = collaboration.signed().pop() else { return Ok((collaboration.clone(), Vec::new())) };
        let mut delegate = self.delegate(collaboration, Arc::clone(&document)).await?;
        // First, so that a worker never acts on a log that lacks debits which the copy has.
        let lost = delegate.copy_log().await?;
        let Report { wanted, troubles, .. } = delegate.instruct(true).await?;
        if !wanted.is_empty() && !collaboration.has_withdrawn() {
            delegate.delegate(&wanted).await?;
        }
        let notices = &delegate.collaboration.record.notices;
        // Until a member signs, its worker knows nothing of the collaboration.
        let has_joined = |member| {
            notices
                .live(&collaboration.documents)
                .iter()
                .any(|own| notices.stance(member, own.digest) == hadal_agreement::Stance::Signed)
        };
        let troubles = troubles.iter().filter(|own| own.member.is_none_or(has_joined)).map(|own| own.words(&document));
        let recovered = (lost > 0).then(|| {
            format!("your worker had lost {lost} of its audit log's entries, as after a restore or a move. It has them back, with their debits")
        });
        let warnings = recovered.into_iter().chain(troubles).collect();
        Ok((delegate.dismiss(), warnings))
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
        delegate.dismiss();
        // A full disk must not cost the analyst the answer. The next sync copies what this could not.
        let _ = outcome.as_ref().map(|outcome| self.take_report(id, from, &outcome.report));
        Ok((outcome, site, witness))
    }
}
