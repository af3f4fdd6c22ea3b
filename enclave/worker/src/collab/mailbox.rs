//! Letters for a workspace, from those to whom it has given its card. They are sealed for it, and the worker only keeps them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, io};

use bytes::Bytes;
use hadal_crypto::{Digest, PublicIdentity, Sealed};
use hadal_protocol::{Channel, Fault, Reply, Request};

use super::named;
use super::vault::keep;
use crate::server::Shared;
use crate::threads::{blocking, held};

const GUEST: &str = "guest";
const GUEST_FORMAT: &str = "hadal-mailbox/1";
const MAX_LETTERS: usize = 256;
const MAX_BYTES: u64 = 32 << 20;
const VISITING_TIME: Duration = Duration::from_secs(30);

pub(crate) struct Mailboxes {
    folder: PathBuf,
    /// Each workspace's one guest.
    guests: Mutex<HashMap<PublicIdentity, PublicIdentity>>,
    posting: Mutex<()>,
}

impl Mailboxes {
    pub(super) fn open(folder: PathBuf) -> Self {
        let guest = |own: PathBuf| fs::read_to_string(own.join(GUEST)).ok()?.strip_prefix(GUEST_FORMAT)?.parse().ok();
        let guests = named(&folder).into_iter().filter_map(|(owner, own)| Some((owner, guest(own)?))).collect();
        Self { folder, guests: Mutex::new(guests), posting: Mutex::default() }
    }

    pub(super) fn owner_for(&self, guest: PublicIdentity) -> Option<PublicIdentity> {
        held(&self.guests).iter().find(|(_, own)| **own == guest).map(|(owner, _)| *owner)
    }

    /// Blocks, as `post` does.
    pub(super) fn letters(
        &self,
        owner: PublicIdentity,
        guest: PublicIdentity,
        read: &[Digest],
    ) -> io::Result<Vec<Sealed>> {
        let folder = self.folder.join(owner.to_string());
        if self.owner_for(guest).is_none() {
            fs::create_dir_all(&folder)?;
            keep(&folder.join(GUEST), &[format!("{GUEST_FORMAT} {guest}\n").as_bytes()])?;
            held(&self.guests).insert(owner, guest);
        }
        let (gone, kept): (Vec<_>, Vec<_>) = named(&folder).into_iter().partition(|(name, _)| read.contains(name));
        gone.into_iter().try_for_each(|(_, file)| fs::remove_file(file))?;
        kept.into_iter().map(|(_, file)| fs::read(file).map(Sealed)).collect()
    }

    fn post(&self, owner: PublicIdentity, letter: &[u8]) -> Result<(), Fault> {
        let (_alone, folder) = (held(&self.posting), self.folder.join(owner.to_string()));
        let sizes = Vec::from_iter(
            named::<Digest>(&folder).into_iter().flat_map(|(_, file)| fs::metadata(file)).map(|own| own.len()),
        );
        if sizes.len() >= MAX_LETTERS || sizes.iter().sum::<u64>() + letter.len() as u64 > MAX_BYTES {
            return Err(Fault::refused("its mailbox is full, until its owner next opens Hadal"));
        }
        Ok(keep(&folder.join(Digest::of(letter).to_string()), &[letter])?)
    }

    /// A guest may attest the worker, and post.
    pub(crate) async fn serve(
        shared: Arc<Shared>,
        mut channel: Channel,
        guest: PublicIdentity,
        mut next: (Request, Bytes),
    ) -> Option<()> {
        loop {
            let owner = shared.collaborations.mailboxes.owner_for(guest).filter(|owner| shared.allows(owner))?;
            let own = Arc::clone(&shared);
            let reply = match next {
                (Request::Attest { nonce }, _) => {
                    shared.evidence(channel.binding().report_data(&nonce)).await.map(Reply::Evidence)
                }
                (Request::Post, letter) => {
                    blocking(move || own.collaborations.mailboxes.post(owner, &letter)).await.map(|()| Reply::Done)
                }
                _ => return None,
            };
            channel.send(&reply.unwrap_or_else(Reply::Fault), &[]).await.ok()?;
            next = tokio::time::timeout(VISITING_TIME, channel.receive()).await.ok()?.ok()?;
        }
    }
}
