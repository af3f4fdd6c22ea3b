//! Backing up, restoring, and catching up with sites that have moved on since.

use std::io;
use std::sync::Arc;

use chrono::DateTime;
use hadal_client::{CaughtUp, Change, LOCAL, Table};
use hadal_plan::counted;
use hadal_workspace::{BackupReader, BackupSecret, Event, EventKind, Workspace};
use zeroize::Zeroizing;

use crate::export::deliver;
use crate::failure::blocking;
use crate::tables::turn_now;
use crate::{Engine, Failure, Source, Summary};

fn withheld(site: &str) -> String {
    format!(
        "This workspace cannot tell whether site {site} withheld newer versions, or kept tables that were dropped. Check the tables against what you remember."
    )
}

fn tell_of(caught_up: &CaughtUp, site: &str, summary: &mut Summary) {
    for (table, before) in caught_up {
        let (name, version, rows) = (&table.facts.name, table.manifest.version, counted(table.facts.rows, "row"));
        summary.notes.push(match before {
            Some(before) => {
                format!("Table {name} caught up from version {before} to {version}, and has {rows}.")
            }
            None => format!("Table {name} was found at site {site}, with {rows}."),
        });
    }
    summary.warnings.extend((site != LOCAL).then(|| withheld(site)));
}

fn incomplete(table: &str, site: &str) -> String {
    format!(
        "Site {site} lacks segments of table {table}. It may have been moved or dropped since: add its new site and catch up with that, or restore a backup that has its data."
    )
}

/// Puts back each segment that a table lists, that the backup has, and that its site lacks or has damaged.
async fn mend(
    change: &Change,
    mut reader: BackupReader,
    reachable: &[String],
    summary: &mut Summary,
) -> Result<(), Failure> {
    let (client, mut mended) = (change.client(), Vec::<(&Table, usize)>::new());
    loop {
        let next;
        (next, reader) = blocking(move || reader.next_segment().map(|next| (next, reader))).await?;
        let Some((id, segment, bytes)) = next else { break };
        let table = change
            .before
            .iter()
            .find(|table| table.facts.id == id && table.owner.is_none() && reachable.contains(&table.facts.site));
        let Some((table, entry)) =
            table.and_then(|table| Some((table, table.manifest.segments.iter().find(|entry| entry.id == segment)?)))
        else {
            continue;
        };
        match client.download(table, entry).await {
            Ok(stored) if stored == bytes => continue,
            Err(error) if error.segment_state().is_none() => return Err(error.into()),
            _ => client.put_back_segment(table, entry, bytes.into()).await?,
        }
        match mended.last_mut().filter(|(last, _)| last.facts.id == id) {
            Some((_, count)) => *count += 1,
            None => mended.push((table, 1)),
        }
    }
    for (table, count) in mended {
        change.republish(table).await?;
        summary.notes.push(format!(
            "Put back {} of {} at site {}.",
            counted(count, "segment"),
            table.facts.name,
            table.facts.site
        ));
    }
    Ok(())
}

impl Engine {
    pub async fn backup(&self, sites: Vec<String>, path: Option<String>) -> Result<Vec<u8>, Failure> {
        self.allow_path(path.as_ref())?;
        let session = self.session()?;
        let client = Arc::clone(&session.client);
        let sites = sites
            .iter()
            .map(String::as_str)
            .chain([LOCAL])
            .map(|site| Ok(client.site(site)?.name))
            .collect::<Result<Vec<_>, Failure>>()?;
        // Nothing may change between the catalog and the last segment.
        let change = turn_now(&client)?;
        let held: Vec<_> =
            change.before.iter().filter(|table| table.owner.is_none() && sites.contains(&table.facts.site)).collect();
        let text = format!("Backed up the workspace, with the data of site {}.", sites.join(", "));
        // Every table is named, because the catalog has their keys and their reports' results.
        let event = Event::new(EventKind::Backup, text, change.before.iter().map(|table| table.logged.clone()));
        let consent = client.workspace().consent(event.at(self.place_of(path.as_ref())))?;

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
            for (table, entry) in held
                .iter()
                .flat_map(|table| table.manifest.segments.iter().map(move |entry| (table, entry)))
                .collect::<Vec<_>>()
            {
                // A damaged copy must not take the place of a sound backup.
                let stored = client.download(table, entry).await?;
                client.inspect(table, entry, stored.clone(), usize::MAX).await?;
                if sender.send(Some((table.facts.id, entry.id, stored.into()))).await.is_err() {
                    break;
                }
            }
            let _ = sender.send(None).await;
            Ok::<_, Failure>(())
        };
        let (written, fetched) = tokio::join!(writing, session.locked.run_until_cancelled(fetching));
        fetched.transpose()?;
        written
    }

    pub async fn restore(
        &self,
        source: Source,
        secret: Option<String>,
        new_passphrase: Option<String>,
    ) -> Result<Summary, Failure> {
        let (file, is_new) = (self.open(&source)?, !Workspace::exists(&self.folder));
        if is_new {
            let (folder, input) = (self.folder.clone(), Box::new(file.reader()));
            let (secret, new_passphrase) =
                (Zeroizing::new(secret.unwrap_or_default()), new_passphrase.map(Zeroizing::new));
            let restored = blocking(move || {
                let recovery = new_passphrase
                    .as_deref()
                    .map(|new_passphrase| BackupSecret::Recovery { key: &secret, new_passphrase });
                Workspace::restore(&folder, input, recovery.unwrap_or(BackupSecret::Passphrase(&secret)))
            });
            self.begin(restored.await?)?;
        }
        let client = &self.session()?.client;
        let (reader, mut change) = (client.workspace().read_backup(Box::new(file.reader()))?, turn_now(client)?);
        let made = DateTime::from_timestamp_millis(reader.at as i64).unwrap_or_default().format("%Y-%m-%d %H:%M UTC");
        let mut summary = Summary::of(match is_new {
            true => format!("Restored the workspace as it was on {made}."),
            false => format!("Mended the tables from the backup of {made}."),
        });
        client.workspace().log(Event::new(EventKind::Workspace, format!("Restored from the backup of {made}."), []))?;
        summary.warnings.extend(is_new.then(|| "Rows that were erased after the backup was made are back wherever a table did not catch up. Erase them again.".to_owned()));

        let mut reachable = Vec::new();
        for site in client.sites()?.into_iter().map(|site| site.name) {
            match change.catch_up(&site).await {
                Ok(caught_up) => tell_of(&caught_up, &site, &mut summary),
                Err(error) => {
                    summary.warnings.push(format!(
                        "{} When it can be reached, restore again or catch up with it.",
                        Failure::from(error)
                    ));
                    continue;
                }
            }
            reachable.push(site);
        }
        mend(&change, reader, &reachable, &mut summary).await?;
        if !is_new {
            if summary.notes.is_empty() {
                summary.done = format!("The backup of {made} has nothing that the tables lack.");
            }
            summary.notes.push(
                "Only missing or damaged segments are put back. To go back to that day, restore it into a new folder."
                    .to_owned(),
            );
        }
        for site in &reachable {
            summary.warnings.extend(change.incomplete(site).await?.iter().map(|table| incomplete(table, site)));
        }
        Ok(summary)
    }

    pub async fn catch_up(&self, site: String) -> Result<Summary, Failure> {
        let client = &self.session()?.client;
        let (site, mut change) = (client.site(&site)?.name, turn_now(client)?);
        let caught_up = change.catch_up(&site).await?;
        let mut summary = Summary::of(match caught_up.len() {
            0 => format!("Site {site} offers nothing later than this workspace has."),
            count => format!("Caught up with {} at site {site}.", counted(count, "table")),
        });
        tell_of(&caught_up, &site, &mut summary);
        summary.warnings.extend(change.incomplete(&site).await?.iter().map(|table| incomplete(table, &site)));
        Ok(summary)
    }
}
