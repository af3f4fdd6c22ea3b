use std::io;
use std::path::Path;
use std::sync::Arc;

use hadal_client::LOCAL;
use hadal_workspace::{Event, EventKind};

use crate::export::deliver;
use crate::failure::blocking;
use crate::tables::turn_now;
use crate::{Engine, Failure};

impl Engine {
    pub async fn backup(&self, sites: Vec<String>, path: Option<String>) -> Result<Vec<u8>, Failure> {
        self.allow_backup(path.as_ref())?;
        let session = self.session()?;
        let client = Arc::clone(&session.client);
        client.restrictions().check_exit(hadal_client::Exit::Backups)?;
        let sites = sites
            .iter()
            .map(String::as_str)
            .chain([LOCAL])
            .map(|site| Ok(client.site(site)?.name))
            .collect::<Result<Vec<_>, Failure>>()?;
        // Nothing may change between the catalog and the last segment.
        let change = turn_now(&client)?;
        let held = change.before.iter().filter(|table| table.owner.is_none() && sites.contains(&table.facts.site));
        let wanted: Vec<_> =
            held.flat_map(|table| table.manifest.segments.iter().map(move |entry| (table, entry))).collect();
        let text = format!("Began a backup, with the data of site {}.", sites.join(", "));
        // Every table is named, because the catalog has their keys and their reports' results.
        let event = Event::new(EventKind::Backup, text, change.before.iter().map(|table| table.logged.clone()));
        let consent = client.workspace().consent(event.at(self.place_of(path.as_ref())))?;
        // A failing disk is just when the rest should be saved, but never over an earlier backup.
        let may_lack = path.as_ref().is_some_and(|path| !Path::new(path).exists());

        let ((sender, mut segments), writer) = (tokio::sync::mpsc::channel(1), Arc::clone(&client));
        let writing = blocking(move || {
            deliver(path, |output| {
                let mut backup = writer.workspace().begin_backup(output, consent)?;
                while let Some((table, segment, bytes)) = segments.blocking_recv().ok_or(io::ErrorKind::Interrupted)? {
                    backup.segment(table, segment, bytes)?;
                }
                backup.end()
            })
        });
        let fetching = async move {
            let mut damage = None;
            for (table, entry) in wanted {
                let sound = async {
                    let stored = client.download(table, entry).await?;
                    client.inspect(table, entry, stored.clone(), usize::MAX).await.map(|_| stored)
                };
                match sound.await {
                    Ok(stored) => drop(sender.send(Some((table.facts.id, entry.id, stored.into()))).await),
                    Err(error) if error.segment_state().is_none() => return Err(error.into()),
                    Err(error) if may_lack => damage = Some(Failure::from(error)),
                    Err(error) => {
                        return Err(Failure::other(format!(
                            "no backup was written. {} To save all the rest, name a file that does not exist yet",
                            Failure::from(error)
                        )));
                    }
                }
                if sender.is_closed() {
                    break;
                }
            }
            let _ = sender.send(None).await;
            Ok(damage)
        };
        let (written, fetched) = tokio::join!(writing, session.locked.run_until_cancelled(fetching));
        let (damage, bytes) = (fetched.transpose()?.flatten(), written?);
        damage.map_or(Ok(bytes), |damage| {
            Err(Failure::other(format!(
                "the backup is written, without the damaged segments. Keep the earlier ones. {damage}"
            )))
        })
    }
}
