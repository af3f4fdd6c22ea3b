//! A workspace's collaborations: what it holds of them, what it tells its own worker, and its letters.

mod audit_copy;
mod letters;
mod mandate;

use std::sync::Arc;

use hadal_agreement::{Act, Disputes, Document, Member, Notice, Report, Stance, Statement};
use hadal_crypto::{Digest, PublicIdentity};
use hadal_plan::same_name;
use hadal_workspace::{AgreementRecord, CollaborationRecord, Event, SiteRecord, Transaction, WorkspaceError, now_ms};

use crate::client::held;
use crate::{Client, ClientError};

/// A collaboration as of one moment. Each of its agreements names this workspace, and it has at least one.
#[derive(Clone)]
pub struct Collaboration {
    pub record: CollaborationRecord,
    pub documents: Vec<Arc<Document>>,
    pub me: PublicIdentity,
}

impl Collaboration {
    pub fn in_force(&self) -> Option<&Arc<Document>> {
        self.record.notices.in_force(&self.documents)
    }

    /// The one in force and those that would take its place, the latest last.
    pub fn live(&self) -> Vec<Arc<Document>> {
        self.record.notices.live(&self.documents)
    }

    pub fn latest(&self) -> Arc<Document> {
        self.live().pop().expect("a collaboration has an agreement")
    }

    /// The one in force, or until there is one the latest.
    pub fn current(&self) -> Arc<Document> {
        self.in_force().cloned().unwrap_or_else(|| self.latest())
    }

    pub fn document(&self, digest: Digest) -> Option<&Arc<Document>> {
        self.documents.iter().find(|own| own.digest == digest)
    }

    /// Those of [`live`](Self::live) that this workspace has signed.
    pub fn signed(&self) -> Vec<Arc<Document>> {
        self.live().into_iter().filter(|own| self.record.notices.has_signed(self.me, own.digest)).collect()
    }

    pub fn has_withdrawn(&self) -> bool {
        self.record.notices.stance(self.me, self.documents[0].digest) == Stance::Withdrawn
    }

    /// The members that stated an edge otherwise than this workspace at the last run, where neither has published since.
    pub fn disputes(&self) -> Vec<String> {
        let (document, Disputes { with, publications }) = (self.current(), &self.record.disputes);
        let (terms, mut publications) = (document.terms(), publications.iter());
        let mut standing = [&self.me].into_iter().chain(with).map(|member| {
            let (compared, number) = (publications.next()?, terms.member_of(*member)?);
            let (table, own) = terms.contributed_by(number).next()?;
            let (latest, ..) = self.record.notices.publication(*member, document.layout(table, own))?;
            (latest.digest() == *compared).then(|| terms.members[number].name.clone())
        });
        standing.next().flatten().map(|_| standing.flatten().collect()).unwrap_or_default()
    }

    /// What to tell its member of those, in sentences.
    pub fn dispute_warning(&self) -> Option<String> {
        let members = Some(self.disputes().join(", ")).filter(|own| !own.is_empty())?;
        Some(format!(
            "a run was stopped because you and {members} state the edges between you differently. Compare them with each other, and whoever is wrong must correct its table. Publish when all the members are asked to, so that you do not stand out"
        ))
    }

    /// Takes a worker's notices, and any agreement that this workspace has signed and then lost.
    fn hear(&mut self, catalog: &Transaction, report: &Report) -> Result<(), ClientError> {
        for document in report.documents.iter().filter_map(|text| Document::read(text.clone()).ok()) {
            let is_signed = |own: &Statement<Notice>| {
                own.signer == self.me
                    && own.open().is_some_and(|own| matches!(own.act, Act::Signed(digest) if digest == document.digest))
            };
            if self.document(document.digest).is_none()
                && document.agreement.collaboration == self.record.id
                && report.notices.iter().any(is_signed)
            {
                self.keep(catalog, document)?;
            }
        }
        self.record.notices.absorb(report.notices.clone(), &self.documents, now_ms());
        Ok(())
    }

    /// The record itself is still to be put.
    pub fn keep(&mut self, catalog: &Transaction, document: Document) -> Result<(), WorkspaceError> {
        catalog.put(&AgreementRecord { digest: document.digest, text: document.text.clone() })?;
        self.record.agreements.push(document.digest);
        self.documents.push(Arc::new(document));
        Ok(())
    }

    /// The one that acts for this workspace under an agreement.
    fn worker_in(&self, document: &Document) -> Option<PublicIdentity> {
        self.member_in(document).url().ok().map(|url| url.fingerprint)
    }

    /// This workspace's, among an agreement's members.
    pub fn number_in(&self, document: &Document) -> usize {
        document.terms().member_of(self.me).expect("its agreements name this workspace")
    }

    pub fn member_in<'a>(&self, document: &'a Document) -> &'a Member {
        &document.terms().members[self.number_in(document)]
    }
}

impl Client {
    fn opened(&self, catalog: &Transaction, record: CollaborationRecord) -> Result<Collaboration, WorkspaceError> {
        let mut known = held(&self.documents);
        let mut document = |digest: &Digest| {
            if !known.contains_key(digest) {
                let stored = catalog.get::<AgreementRecord>(&digest.to_string())?;
                let document =
                    stored.and_then(|own| Document::read(own.text).ok()).ok_or_else(|| self.workspace.damaged())?;
                known.insert(*digest, Arc::new(document));
            }
            Ok(Arc::clone(&known[digest]))
        };
        let documents = record.agreements.iter().map(&mut document).collect::<Result<_, WorkspaceError>>()?;
        Ok(Collaboration { record, documents, me: self.workspace.identity().public() })
    }

    pub fn collaborations_in(&self, catalog: &Transaction) -> Result<Vec<Collaboration>, WorkspaceError> {
        catalog.all()?.into_iter().map(|record| self.opened(catalog, record)).collect()
    }

    pub fn collaborations(&self) -> Result<Vec<Collaboration>, ClientError> {
        Ok(self.workspace.read(|catalog| self.collaborations_in(catalog))?)
    }

    /// By its name or its id.
    pub fn collaboration(&self, name: &str) -> Result<Collaboration, ClientError> {
        let is_meant = |own: &Collaboration| same_name(&own.record.name, name) || own.record.id.to_string() == name;
        self.collaborations()?.into_iter().find(is_meant).ok_or_else(|| unknown(name))
    }

    /// Changes it as it is now, which another process may have changed. Returns it afterwards.
    fn revise(
        &self,
        id: Digest,
        change: impl FnOnce(&Transaction, &mut Collaboration) -> Result<(), ClientError>,
    ) -> Result<Collaboration, ClientError> {
        self.workspace.try_write(|catalog| {
            let record = catalog.get(&id.to_string())?.ok_or_else(|| unknown(&id.to_string()))?;
            let mut collaboration = self.opened(catalog, record)?;
            change(catalog, &mut collaboration)?;
            catalog.put(&collaboration.record)?;
            Ok(collaboration)
        })
    }

    pub fn notice(&self, collaboration: Digest, act: Act) -> Statement<Notice> {
        Statement::sign(&Notice { collaboration, at: now_ms(), act }, self.workspace.identity())
    }

    /// Commits this workspace to all of these, or to none. Nobody has been told yet.
    pub fn declare(&self, id: Digest, acts: Vec<Act>, event: Event) -> Result<Collaboration, ClientError> {
        self.revise(id, |catalog, collaboration| {
            for act in acts {
                let statement = self.notice(id, act);
                match collaboration.record.notices.judge(&statement, &collaboration.documents, now_ms()) {
                    Ok(Some(notice)) => collaboration.record.notices.add(statement, notice),
                    Ok(None) => {
                        return Err(ClientError::Agreement(
                            "the collaboration has changed meanwhile. Look at it again".to_owned(),
                        ));
                    }
                    Err(refusal) => return Err(ClientError::Agreement(refusal.words(&collaboration.latest()))),
                }
            }
            Ok(catalog.log(event)?)
        })
    }

    fn site_at(&self, worker: PublicIdentity) -> Result<Option<SiteRecord>, ClientError> {
        Ok(self.sites()?.into_iter().find(|site| matches!(&site.workers[..], [url] if url.fingerprint == worker)))
    }

    /// The site of the worker that acts for a member, which is this workspace.
    pub fn own_site(&self, member: &Member) -> Result<SiteRecord, ClientError> {
        let site = member.url().ok().map(|url| self.site_at(url.fingerprint)).transpose()?.flatten();
        site.ok_or_else(|| {
            ClientError::Agreement(format!(
                "the agreement has the worker {} act for you, and none of your sites is that worker alone. If it is yours, add it (`hadal site add`)",
                member.worker
            ))
        })
    }
}

fn unknown(name: &str) -> ClientError {
    ClientError::Agreement(format!(
        "there is no collaboration {name}. `hadal collab list` lists them, and `hadal collab sync` fetches invitations"
    ))
}
