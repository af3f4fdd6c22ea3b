//! A change to tables: upload new segments, commit them all in one workspace transaction, and only then tell the sites.

use std::collections::HashSet;
use std::sync::Arc;

use hadal_crypto::Signed;
use hadal_plan::same_name;
use hadal_protocol::Request;
use hadal_workspace::{BudgetRecord, Chore, Errand, Reworking, TableRecord, Transaction, WorkspaceError, WriterLock};

use crate::errands::{discard, sweep};
use crate::{Client, ClientError, Draft, Table, disclosed, rework};

pub struct Change {
    pub(crate) client: Arc<Client>,
    /// The tables as they were when the lock was taken.
    pub before: Vec<Table>,
    pub(crate) drafts: Vec<Draft>,
    pub(crate) dropped: Vec<Table>,
    _lock: WriterLock,
}

impl Client {
    /// `None` while another writer, in any process, is at work.
    pub fn try_change(self: &Arc<Self>) -> Result<Option<Change>, ClientError> {
        let Some(lock) = self.workspace.try_lock_for_writing()? else { return Ok(None) };
        Ok(Some(Change {
            client: Arc::clone(self),
            before: self.tables()?,
            drafts: Vec::new(),
            dropped: Vec::new(),
            _lock: lock,
        }))
    }
}

impl Change {
    pub fn client(&self) -> &Arc<Client> {
        &self.client
    }

    pub fn existing(&self, name: &str) -> Option<&Table> {
        self.before.iter().find(|table| same_name(&table.facts.name, name))
    }

    /// A table's next version. The site refuses if it has a later one, so an old copy of a workspace cannot fork a table.
    pub async fn revise(&self, table: &Table) -> Result<Draft, ClientError> {
        let draft = table.next()?;
        let publish = Request::Publish { manifest: table.signed.clone() };
        self.client.ask_all(&table.facts.site, self.client.parties_of(table)?, &publish).await?;
        Ok(draft)
    }

    /// The tables as they will be. They can be queried before the commit.
    pub fn after(&self) -> Vec<Table> {
        let changed: HashSet<_> =
            self.drafts.iter().map(|draft| draft.id).chain(self.dropped.iter().map(|table| table.facts.id)).collect();
        let drafts =
            self.drafts.iter().map(|draft| self.client.sign(draft, &draft.name, &draft.segments, Signed::Draft));
        self.before.iter().filter(|table| !changed.contains(&table.facts.id)).cloned().chain(drafts).collect()
    }

    /// Takes the place of the table's current version, and of any earlier draft of it.
    pub fn put(&mut self, draft: Draft) {
        self.drafts.retain(|earlier| earlier.id != draft.id);
        self.drafts.push(draft);
    }

    pub fn drop_table(&mut self, table: Table) {
        self.dropped.push(table);
    }

    /// `also` is part of the same transaction. Returns what the sites have yet to do, and why. They will at the next connection.
    pub async fn commit(
        mut self,
        also: impl FnOnce(&Transaction) -> Result<(), WorkspaceError>,
    ) -> Result<Vec<String>, ClientError> {
        self.mark_exposed().await?;
        let shared = self.shared_keys()?;
        let signed =
            self.drafts.iter().map(|draft| self.client.sign(draft, &draft.name, &draft.segments, Signed::Manifest));
        let old = |new: &Table| self.before.iter().find(|old| old.facts.id == new.facts.id);
        let versions: Vec<_> =
            signed.map(|new| (old(&new), Some(new))).chain(self.dropped.iter().map(|old| (Some(old), None))).collect();
        // The old version too, which may be older than the table's record.
        let stored =
            versions.iter().filter_map(|(old, new)| Some(old.iter().copied().chain([new.as_ref()?]))).flatten();
        let stored = stored.map(|table| self.client.of_storage(&table.facts)).collect::<Result<Vec<_>, _>>()?;
        let exists =
            |id| self.before.iter().any(|own| own.facts.id == id) || self.drafts.iter().any(|own| own.id == id);
        // If this fails it may still have reached the disk, so what was uploaded stays.
        let sites = self.client.workspace.write(|catalog| {
            // An unfinished rework may have copies of the old rows at another site.
            let is_touched =
                |work: &Reworking| versions.iter().any(|(old, _)| old.is_some_and(|old| old.facts.id == work.table));
            let reworked: Vec<_> = catalog
                .all()?
                .into_iter()
                .filter(|work| is_touched(work) && !work.done.is_empty())
                .map(|work| work.site)
                .collect();
            also(catalog)?;
            stored.iter().chain(&shared).try_for_each(|own| disclosed::note(catalog, own))?;
            let mut made = versions.iter().filter(|(old, _)| old.is_none()).filter_map(|(_, new)| new.as_ref());
            made.try_for_each(|new| disclosed::begin(catalog, new.facts.id, exists))?;
            versions.iter().try_for_each(|(old, new)| succeed(catalog, *old, new.as_ref()))?;
            let touched = versions
                .iter()
                .flat_map(|(old, new)| old.iter().copied().chain(new))
                .filter(|table| table.owner.is_none());
            Ok(touched.map(|table| table.facts.site.clone()).chain(reworked).chain(sweep(catalog)?).collect())
        })?;
        if versions
            .iter()
            .any(|(old, new)| old.is_some_and(|old| new.as_ref().is_none_or(|new| new.erasures > old.erasures)))
        {
            self.client.workspace.flush();
        }
        Ok(self.client.tell(sites).await)
    }

    /// Starts over. What was uploaded is removed as far as the sites can be reached: no table ever listed it.
    pub async fn undo(&mut self) {
        (self.drafts, self.dropped) = (Vec::new(), Vec::new());
        if let Ok(sites) = self.client.workspace.write(sweep) {
            self.client.tell_briefly(sites).await;
        }
    }

    pub async fn undo_if_failed<T, E>(&mut self, outcome: Result<T, E>) -> Result<T, E> {
        if outcome.is_err() {
            self.undo().await;
        }
        outcome
    }
}

/// Records that `new` has taken the place of `old`, and asks nothing of their sites.
pub(crate) fn supersede(catalog: &Transaction, old: Option<&Table>, new: Option<&Table>) -> Result<(), WorkspaceError> {
    if let Some(old) = old {
        let is_gone = new.is_none_or(|new| new.facts.name != old.facts.name);
        if is_gone {
            catalog.remove::<TableRecord>(&old.facts.name)?;
        }
        if is_gone || new.is_some_and(|new| new.erasures > old.erasures) {
            catalog.forget_results_of(&old.facts.name)?;
        }
        if new.is_none() {
            catalog.forget_files_of(old.facts.id)?;
            catalog.remove::<BudgetRecord>(&old.facts.id.to_string())?;
            disclosed::end(catalog, &old.logged)?;
        }
    }
    if let Some(new) = new {
        catalog.put(&new.record())?;
    }
    old.map_or(Ok(()), |old| rework::follow(catalog, old, new))
}

/// As [`supersede`], with what the sites must do about it.
fn succeed(catalog: &Transaction, old: Option<&Table>, new: Option<&Table>) -> Result<(), WorkspaceError> {
    supersede(catalog, old, new)?;
    if let Some(new) = new.filter(|new| new.owner.is_none()) {
        catalog.put(&Errand { site: new.facts.site.clone(), chore: Chore::Publish(new.signed.clone()) })?;
        crate::errands::claim(catalog, new.manifest.segments.iter().map(|segment| segment.id))?;
    }
    let Some(old) = old.filter(|old| old.owner.is_none()) else { return Ok(()) };
    vacate(catalog, old, new.filter(|new| new.facts.site == old.facts.site))
}

/// Has a site remove what it holds of `old`, but for what the version that `stays` there needs.
pub(crate) fn vacate(catalog: &Transaction, old: &Table, stays: Option<&Table>) -> Result<(), WorkspaceError> {
    if stays.is_none() {
        catalog.put(&Errand { site: old.facts.site.clone(), chore: Chore::Remove(old.signed.clone()) })?;
    }
    let kept: HashSet<_> = stays.iter().flat_map(|new| &new.manifest.segments).map(|segment| segment.id).collect();
    let replaced = old.manifest.segments.iter().map(|segment| segment.id).filter(|segment| !kept.contains(segment));
    discard(catalog, &old.facts.site, old.facts.id, replaced.collect())
}
