//! Reaching another member's worker as its guest, and fetching what guests have left at one's own.

use hadal_agreement::{Call, Ground, Member};
use hadal_attest::SitePolicy;
use hadal_crypto::{Digest, Sealed};
use hadal_protocol::ChannelError;
use hadal_workspace::{MailboxRecord, SiteRecord};

use super::mandate::call;
use crate::connection::Reached;
use crate::{Client, ClientError, SiteError};

const CONTEXT: &[u8] = b"letter";

fn trouble(member: &Member, cause: SiteError) -> ClientError {
    let name = &member.name;
    ClientError::Agreement(match cause {
        SiteError::Unreachable { address, cause } => {
            format!(
                "the member {name} is offline: its worker at {address} does not answer ({cause}). Ask them to start it"
            )
        }
        SiteError::Channel(ChannelError::NotAllowed) => {
            format!("the worker of {name} does not know its card. Ask them to write their card for that site again")
        }
        SiteError::Untrusted(refusal) => {
            format!("the worker of {name} is not an enclave that the agreement trusts, because {refusal}")
        }
        other => format!("at {name}, {other}"),
    })
}

impl Client {
    /// Another member's worker, as a site that is trusted so.
    pub fn site_of(member: &Member, policy: SitePolicy) -> SiteRecord {
        let (name, workers) = (format!("of {}", member.name), member.url().into_iter().collect());
        SiteRecord { name, workers, policy, attestation: None, reencryptor: None, is_pool: false, storage: None }
    }

    async fn visit(&self, member: &Member, site: &SiteRecord) -> Result<Reached, ClientError> {
        self.restrictions().check_site(site)?;
        let visit = async { Reached::open(&self.url_of(site, 0).await?, &member.mailbox.identity()).await };
        visit.await.map_err(|cause| trouble(member, cause))
    }

    /// Fails unless the member's worker is such an enclave.
    pub async fn attest_member(&self, member: &Member, policy: SitePolicy) -> Result<(), ClientError> {
        let site = Self::site_of(member, policy);
        let reached = self.visit(member, &site).await?;
        let attested = reached.attest(&self.setup.verifier, site.workers[0].clone(), site.policy, (0, site.name)).await;
        attested.and_then(|connection| connection.claims().map(drop)).map_err(|cause| trouble(member, cause))
    }

    pub async fn post(&self, member: &Member, letter: &[u8]) -> Result<(), ClientError> {
        let sealed = member.identity.seal(CONTEXT, letter).map_err(|_| trouble(member, SiteError::Nonsense))?;
        let reached = self.visit(member, &Self::site_of(member, SitePolicy::default())).await?;
        reached.post(&sealed).await.map_err(|cause| trouble(member, cause))
    }

    async fn letters(&self, site: &SiteRecord, read: Vec<Digest>) -> Result<Vec<Sealed>, ClientError> {
        let (mut connection, guest) = (self.worker(site, 0).await?, self.workspace.mailbox().identity().public());
        let letters = call(&mut connection, &Call::Letters { guest, read }).await?;
        self.put_back(&site.name, connection);
        letters.map_err(|refusal| match refusal.ground {
            Ground::Storage(cause) => SiteError::Fault(hadal_protocol::Fault::Storage(cause)).at(&site.name),
            _ => SiteError::Nonsense.at(&site.name),
        })
    }

    /// From now on the holders of this workspace's card may attest that worker, and post there.
    pub async fn open_mailbox(&self, site: &SiteRecord) -> Result<(), ClientError> {
        self.letters(site, Vec::new()).await?;
        Ok(self.workspace.write(|catalog| {
            site.workers.iter().try_for_each(|url| catalog.put(&MailboxRecord { worker: url.fingerprint }))
        })?)
    }

    pub fn mailboxes(&self) -> Result<Vec<SiteRecord>, ClientError> {
        let all = self.workspace.read(|catalog| catalog.all::<MailboxRecord>())?;
        all.into_iter().filter_map(|own| self.site_at(own.worker).transpose()).collect()
    }

    /// Gives `take` all the letters there. They are dropped unless it fails.
    pub async fn empty_mailbox<T, E: From<ClientError>>(
        &self,
        site: &SiteRecord,
        take: impl FnOnce(Vec<Vec<u8>>) -> Result<T, E>,
    ) -> Result<T, E> {
        let letters = self.letters(site, Vec::new()).await?;
        let opened = letters.iter().filter_map(|sealed| self.workspace.identity().open(CONTEXT, sealed).ok());
        let taken = take(opened.map(|letter| letter.to_vec()).collect())?;
        if !letters.is_empty() {
            self.letters(site, letters.iter().map(|sealed| Digest::of(&sealed.0)).collect()).await?;
        }
        Ok(taken)
    }
}
