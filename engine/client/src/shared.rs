//! Tables that another workspace owns: the file that invites a colleague, and following the owner's changes.

use hadal_attest::SitePolicy;
use hadal_crypto::{PublicIdentity, Sealed, Signature, Signed};
use hadal_protocol::{Fault, Request, SignedManifest, WorkerUrl};
use hadal_workspace::{SiteRecord, TableRecord, Transaction, WorkspaceError, now_ms};
use serde::{Deserialize, Serialize};

use crate::change::supersede;
use crate::{Client, ClientError, SiteError, Table};

const FORMAT: &str = "hadal-share/1";

/// The file. It shows whom it is for, and nothing else.
#[derive(Serialize, Deserialize)]
struct Envelope {
    format: String,
    to: PublicIdentity,
    sealed: Sealed,
}

#[derive(Serialize, Deserialize)]
struct SignedOffer {
    owner: PublicIdentity,
    /// An [`Offer`].
    text: String,
    signature: Signature,
}

/// It holds no key of its own: the manifest has the table key, sealed for each reader.
#[derive(Serialize, Deserialize)]
struct Offer {
    to: PublicIdentity,
    site: String,
    workers: Vec<WorkerUrl>,
    policy: SitePolicy,
    manifest: SignedManifest,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_pool: bool,
}

/// A shared table under its owner's names, and the site as its owner trusts it.
pub struct Invitation {
    pub table: Table,
    pub site: SiteRecord,
}

impl Client {
    /// For a reader whom the table's manifest lists.
    pub fn invite(&self, table: &Table, to: PublicIdentity) -> Result<Vec<u8>, ClientError> {
        let (SiteRecord { name: site, workers, policy, is_pool, .. }, identity) =
            (self.site(&table.facts.site)?, self.workspace.identity());
        let write = || {
            let text =
                serde_json::to_string(&Offer { to, site, workers, policy, manifest: table.signed.clone(), is_pool })
                    .ok()?;
            let signed = SignedOffer {
                owner: identity.public(),
                signature: identity.sign(Signed::Share, text.as_bytes()),
                text,
            };
            let sealed = to.seal(FORMAT.as_bytes(), &serde_json::to_vec(&signed).ok()?).ok()?;
            serde_json::to_vec_pretty(&Envelope { format: FORMAT.to_owned(), to, sealed }).ok()
        };
        write().ok_or(ClientError::Invitation("its addressee's identity is no real key"))
    }

    pub fn open_invitation(&self, text: &str) -> Result<Invitation, ClientError> {
        let (identity, refuse) = (self.workspace.identity(), ClientError::Invitation);
        let json: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        match json["format"].as_str() {
            Some(FORMAT) => {}
            Some(other) if other.starts_with("hadal-share/") => {
                return Err(refuse("it was written by a later version of Hadal. Upgrade this one"));
            }
            _ => {
                return Err(refuse("it is not a share file. Ask the table's owner for one (`hadal share add`)"));
            }
        }
        let envelope = serde_json::from_value::<Envelope>(json).ok();
        if envelope.as_ref().is_some_and(|envelope| envelope.to != identity.public()) {
            return Err(refuse(
                "it is for another workspace. Send the table's owner this workspace's identity (`hadal identity`)",
            ));
        }
        let open = || {
            let signed: SignedOffer =
                serde_json::from_slice(&identity.open(FORMAT.as_bytes(), &envelope?.sealed).ok()?).ok()?;
            signed.owner.verify(Signed::Share, signed.text.as_bytes(), &signed.signature).ok()?;
            let Offer { to, site, workers, policy, manifest, is_pool } = serde_json::from_str(&signed.text).ok()?;
            let record = TableRecord {
                name: String::new(),
                site: site.clone(),
                owner: Some(signed.owner),
                manifest,
                updated_at: now_ms(),
            };
            let mut table = self.open_table(record).ok().filter(|_| to == identity.public() && !workers.is_empty())?;
            table.facts.name = table.manifest.describe_with(&table.key).ok()?.name;
            Some(Invitation {
                table,
                site: SiteRecord {
                    name: site,
                    workers,
                    policy: policy.normalized().ok()?,
                    attestation: None,
                    reencryptor: None,
                    is_pool,
                    storage: None,
                },
            })
        };
        open().ok_or(refuse("it is damaged. Ask the table's owner for it again"))
    }

    /// Fails if the site has a later version of one of this workspace's own tables, and for no other reason.
    pub async fn check_latest(&self, table: &Table) -> Result<(), ClientError> {
        let (owner, site, asked) = (self.workspace.identity().public(), &table.facts.site, table.manifest.version);
        let answer = self.ask(site, &Request::Latest { owner, table: table.facts.id }).await.unwrap_or_default();
        match serde_json::from_slice::<SignedManifest>(&answer).ok().and_then(|signed| signed.verify(&owner).ok()) {
            Some(stored) if stored.table == table.facts.id && stored.version > asked => {
                Err(SiteError::Fault(Fault::Stale { asked, stored: stored.version }).at(site))
            }
            _ => Ok(()),
        }
    }

    /// Takes the owner's latest version of a shared table from its site.
    pub async fn refresh(&self, table: &Table) -> Result<(), ClientError> {
        let (Some(owner), site) = (table.owner, &table.facts.site) else { return Ok(()) };
        let answer = self.ask(site, &Request::Latest { owner, table: table.facts.id }).await?;
        let manifest: SignedManifest = serde_json::from_slice(&answer).map_err(|_| SiteError::Nonsense.at(site))?;
        if manifest == table.signed {
            return Ok(());
        }
        let latest = self
            .open_table(TableRecord { manifest, ..table.record() })
            .ok()
            .filter(|latest| latest.facts.id == table.facts.id);
        let latest = latest.ok_or_else(|| SiteError::Nonsense.at(site))?;
        if latest.manifest.version <= table.manifest.version {
            return Err(SiteError::Behind(table.facts.name.clone()).at(site));
        }
        Ok(self.workspace.write(|catalog| match catalog.get::<TableRecord>(&table.facts.name)? {
            Some(now) if now.manifest == table.signed => supersede(catalog, Some(table), Some(&latest)),
            _ => Ok(()),
        })?)
    }
}

/// Keeps a shared table under this workspace's own names, in place of what it was.
pub fn shelve(
    catalog: &Transaction,
    old: Option<&Table>,
    table: &Table,
    name: &str,
    site: &str,
) -> Result<(), WorkspaceError> {
    let mut table = old.filter(|old| old.manifest.version > table.manifest.version).unwrap_or(table).clone();
    (table.facts.name, table.facts.site) = (name.to_owned(), site.to_owned());
    supersede(catalog, old, Some(&table))
}
