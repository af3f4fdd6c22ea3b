//! Acting for a workspace in its collaborations, while it is away too.
//!
//! The data folder has `collaborations/WORKSPACE/ID/` for each, and `mailboxes/WORKSPACE/`.

mod calls;
mod federation;
mod keeper;
mod link;
mod log;
mod mailbox;
mod mesh;
mod network;
mod parties;
mod port;
mod rendezvous;
mod run;
mod vault;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use hadal_agreement::{Ground, Refusal};
use hadal_crypto::{Digest, Identity, KeepingKey, PublicIdentity};

pub(crate) use self::calls::{answer, deposit};
use self::keeper::Keeper;
pub(crate) use self::link::{gossip_at_start, meet};
pub(crate) use self::mailbox::Mailboxes;
pub use self::vault::Part;
use self::vault::Vault;
use crate::Settings;
use crate::threads::held;

pub(crate) struct Collaborations {
    folder: PathBuf,
    key: KeepingKey,
    worker: Identity,
    keepers: Mutex<Vec<Arc<Keeper>>>,
    pub(crate) mailboxes: Mailboxes,
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Refusal> + Send + 'static) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Ground::Plan("its worker failed".to_owned()))?
}

/// The entries of a folder whose names are of that type.
fn named<T: std::str::FromStr>(folder: &Path) -> Vec<(T, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path()))).collect()
}

impl Collaborations {
    /// Blocks.
    pub(crate) fn open(settings: &Settings, worker: &Identity) -> io::Result<Self> {
        let (folder, key) = (settings.data.join("collaborations"), settings.attester.keeping_key(worker));
        let mailboxes = Mailboxes::open(settings.data.join("mailboxes"));
        let all = Self { folder, key, worker: worker.clone(), keepers: Mutex::default(), mailboxes };
        for (owner, own) in named(&all.folder) {
            named(&own).into_iter().try_for_each(|(id, _)| all.keeper(owner, id).map(drop))?;
        }
        Ok(all)
    }

    fn find(&self, owner: PublicIdentity, id: Digest) -> Option<Arc<Keeper>> {
        held(&self.keepers).iter().find(|keeper| (keeper.owner, keeper.id) == (owner, id)).cloned()
    }

    /// Makes it if it is new. Blocks.
    fn keeper(&self, owner: PublicIdentity, id: Digest) -> io::Result<Arc<Keeper>> {
        let mut keepers = held(&self.keepers);
        if let Some(known) = keepers.iter().find(|keeper| (keeper.owner, keeper.id) == (owner, id)) {
            return Ok(Arc::clone(known));
        }
        let context = [owner.spki(), id.0.to_vec()].concat();
        let vault = Vault::open(self.folder.join(owner.to_string()).join(id.to_string()), self.key.clone(), context)?;
        keepers.push(Arc::new(Keeper::open(owner, id, vault, self.worker.clone())?));
        Ok(Arc::clone(&keepers[keepers.len() - 1]))
    }

    /// Whether it is another member's worker, or holds a mailbox's key.
    pub(crate) fn expects(&self, guest: PublicIdentity) -> bool {
        self.mailboxes.owner_for(guest).is_some()
            || held(&self.keepers).iter().any(|keeper| keeper.member_at(guest).is_some())
    }

    /// Blocks.
    pub(crate) fn bytes_of(&self, owner: PublicIdentity) -> u64 {
        named::<Digest>(&self.folder.join(owner.to_string())).iter().map(|(_, folder)| Vault::bytes(folder)).sum()
    }
}
