//! Restoring, and catching up with sites that have moved on since.

use hadal_client::{CaughtUp, Change, LOCAL, Table};
use hadal_plan::counted;
use hadal_workspace::{BackupReader, BackupSecret, Event, EventKind, Workspace};
use zeroize::Zeroizing;

use crate::failure::blocking;
use crate::tables::turn_now;
use crate::{Engine, Failure, Source, Summary, time};

/// Returns how many tables were adopted.
async fn catch_up(change: &mut Change, site: &str, summary: &mut Summary) -> Result<usize, Failure> {
    let before = summary.notes.len();
    for caught_up in change.catch_up(site).await? {
        match caught_up {
            CaughtUp::Adopted(table, before) => {
                let (name, version, rows) = (&table.facts.name, table.manifest.version, counted(table.facts.rows, "row"));
                summary.notes.push(match before {
                    Some(before) => format!("Table {name} caught up from version {before} to {version}, and has {rows}."),
                    None => format!("Table {name} was found at site {site}, with {rows}."),
                });
                summary.warnings.extend((before == Some(version)).then(|| format!("The last change to {name} here never reached its site, and is lost. Make it again.")));
            }
            CaughtUp::Forked(name) => summary.warnings.push(format!(
                "Site {site} has another history of table {name}, which has changed here too. Both are kept. To take the site's, export and drop this one, and catch up again."
            )),
        }
    }
    summary.warnings.extend((site != LOCAL).then(|| {
        format!("This workspace cannot tell whether site {site} withheld newer versions, or kept tables that were dropped. Check the tables against what you remember.")
    }));
    Ok(summary.notes.len() - before)
}

fn incomplete(table: &Table) -> String {
    format!(
        "Site {} lacks segments of table {}. If the table has moved, add its new site and catch up with that. To put it back as it was, restore a backup that has its data into this workspace.",
        table.facts.site, table.facts.name
    )
}

/// Puts back each segment of these tables that the backup has, and that its site lacks or has damaged. Returns the
/// tables that got any, with how many.
async fn mend<'a>(
    change: &Change,
    mut reader: BackupReader,
    tables: &[&'a Table],
) -> Result<Vec<(&'a Table, usize)>, Failure> {
    let (client, mut mended) = (change.client(), Vec::<(&Table, usize)>::new());
    loop {
        let next;
        (next, reader) = blocking(move || reader.next_segment().map(|next| (next, reader))).await?;
        let Some((id, segment, bytes)) = next else { return Ok(mended) };
        let Some(table) = tables.iter().find(|table| table.facts.id == id) else { continue };
        let Some(entry) = table.manifest.segments.iter().find(|entry| entry.id == segment) else { continue };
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
}

impl Engine {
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
        let made = time::minute(reader.at);
        client.workspace().log(Event::new(EventKind::Workspace, format!("Restored from the backup of {made}."), []))?;

        let (mut summary, mut reachable, mut gone) = (Summary::of(""), Vec::new(), Vec::new());
        for site in client.sites()?.into_iter().map(|site| site.name) {
            match catch_up(&mut change, &site, &mut summary).await {
                Ok(_) => reachable.push(site),
                Err(failure) => summary.warnings.push(format!(
                    "{failure} If its worker has a new URL, give the site that (`hadal site add --replace`). Then restore again, or catch up with it."
                )),
            }
        }
        for site in reachable.iter().filter(|site| *site != LOCAL) {
            gone.extend(
                change
                    .incomplete(site)
                    .await?
                    .into_iter()
                    .filter(|(_, is_gone)| *is_gone)
                    .map(|(table, _)| table.facts.id),
            );
        }
        // A table that a server no longer has was perhaps taken from it on purpose, so that takes a second restore.
        let is_wanted = |table: &&Table| {
            table.owner.is_none()
                && reachable.contains(&table.facts.site)
                && !(is_new && gone.contains(&table.facts.id))
        };
        let tables = change.before.clone();
        for (table, count) in mend(&change, reader, &tables.iter().filter(is_wanted).collect::<Vec<_>>()).await? {
            let name = &table.facts.name;
            summary.notes.push(format!(
                "Put back {} of {name} at site {}.",
                counted(count, "segment"),
                table.facts.site
            ));
            // The backup cannot know who has been revoked since.
            if gone.contains(&table.facts.id) && !table.manifest.readers.is_empty() {
                let mut draft = table.next()?;
                table
                    .manifest
                    .readers
                    .iter()
                    .try_for_each(|reader| draft.dismiss(reader.identity))
                    .map_err(Failure::other)?;
                change.put(draft);
                summary.warnings.push(format!(
                    "Table {name} is no longer shared. Share it again with those who should still have it."
                ));
            } else {
                change.revise(table).await?;
            }
        }
        for site in &reachable {
            summary.warnings.extend(change.incomplete(site).await?.iter().map(|(table, _)| incomplete(table)));
        }
        summary.warnings.extend(change.commit(|_| Ok(())).await?);

        if is_new || !gone.is_empty() {
            summary.warnings.push("Rows that were erased after the backup was made are back wherever a table did not catch up. Erase them again.".to_owned());
        }
        summary.done = match (is_new, summary.notes.is_empty()) {
            (true, _) => format!("Restored the workspace from the backup of {made}."),
            (false, true) => format!("Nothing was put back from the backup of {made}."),
            (false, false) => format!("Mended the tables from the backup of {made}."),
        };
        summary.notes.extend((!is_new).then(|| {
            "In a workspace that exists, a restore only puts back missing or damaged segments. It undoes no change."
                .to_owned()
        }));
        Ok(summary)
    }

    pub async fn catch_up(&self, site: String) -> Result<Summary, Failure> {
        let client = &self.session()?.client;
        let (site, mut change, mut summary) = (client.site(&site)?.name, turn_now(client)?, Summary::of(""));
        summary.done = match catch_up(&mut change, &site, &mut summary).await? {
            0 => format!("Site {site} offers nothing later than this workspace has."),
            count => format!("Caught up with {} at site {site}.", counted(count, "table")),
        };
        summary.warnings.extend(change.incomplete(&site).await?.iter().map(|(table, _)| incomplete(table)));
        Ok(summary)
    }
}
