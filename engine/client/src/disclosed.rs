//! Noting what a site is about to learn of a table, before it is sent anything. So a query that fails still counts.

use hadal_plan::{
    CheckedPlan, ColumnDisclosure, ColumnRef, Columns, Input, Protection, SiteDisclosure, TableFacts, TableId, Trust,
    stored_disclosure,
};
use hadal_workspace::{
    Disclosed, DisclosedFact, DisclosedTo, LoggedTable, SiteRecord, Through, Transaction, WorkspaceError, now_ms,
};

use crate::{Client, ClientError, LOCAL, Table, trust_in};

/// What one site learns of one table.
pub(crate) type Disclosing = (LoggedTable, DisclosedTo);

fn say(to: &mut DisclosedTo, through: Through, text: &str, column: Option<&str>) {
    // So that columns of which the same is said come together.
    let text = column.map_or(text.to_owned(), |column| text.replace(&format!("`{column}`"), "it"));
    to.add(DisclosedFact { through, text, columns: column.into_iter().map(str::to_owned).collect(), since: now_ms() });
}

fn to_site(site: &SiteRecord, protection: Protection, headline: &str) -> DisclosedTo {
    let (addresses, fingerprints) = site.workers.iter().map(|url| (url.address.clone(), url.fingerprint)).unzip();
    let (site, (reencrypts_for, readable, facts)) = (site.name.clone(), Default::default());
    let mut to = DisclosedTo { site, protection, reencrypts_for, addresses, fingerprints, readable, facts };
    say(&mut to, Through::Trust, headline, None);
    to
}

fn of_query(site: &SiteRecord, disclosure: &SiteDisclosure, table: &str) -> DisclosedTo {
    let SiteDisclosure { protection, headline, learns, columns, reencrypts_for, .. } = disclosure;
    let mut to = DisclosedTo { reencrypts_for: reencrypts_for.clone(), ..to_site(site, *protection, headline) };
    learns.iter().for_each(|text| say(&mut to, Through::Queries, text, None));
    for ColumnDisclosure { column, uses, learns, is_readable, .. } in columns.iter().filter(|own| own.table == table) {
        to.readable.extend(is_readable.then(|| column.clone()));
        // A sentence at a time, so that what queries have in common is said once.
        for sentence in learns.split_inclusive(". ") {
            say(&mut to, Through::Queries, sentence.trim_end(), Some(column));
        }
        uses.iter().for_each(|verb| say(&mut to, Through::Use, verb, Some(column)));
    }
    to
}

/// The table's record with that added, and whether that changed it.
fn added(catalog: &Transaction, (table, to): &Disclosing) -> Result<(Disclosed, bool), WorkspaceError> {
    let known = catalog.get::<Disclosed>(&table.id.to_string())?;
    let new = || Disclosed { table: table.id, name: table.name.clone(), since: Some(now_ms()), sites: Vec::new() };
    let mut all = known.clone().unwrap_or_else(new);
    all.add(to.clone());
    let is_new = known.as_ref() != Some(&all);
    Ok((all, is_new))
}

pub(crate) fn note(catalog: &Transaction, disclosing: &Disclosing) -> Result<(), WorkspaceError> {
    let (all, is_new) = added(catalog, disclosing)?;
    if is_new { catalog.put(&all) } else { Ok(()) }
}

/// A server may keep what it saw of a table that is gone, so such a record stays.
fn outlasts_its_table(record: &Disclosed) -> bool {
    record.sites.iter().any(|own| own.site != LOCAL)
}

/// For a table that is being dropped.
pub(crate) fn end(catalog: &Transaction, table: &LoggedTable) -> Result<(), WorkspaceError> {
    match catalog.get::<Disclosed>(&table.id.to_string())?.filter(outlasts_its_table) {
        Some(own) => catalog.put(&Disclosed { name: table.name.clone(), ..own }),
        None => catalog.remove::<Disclosed>(&table.id.to_string()),
    }
}

/// For a table that has just been made. The records of imports that failed on this computer go at the same time.
pub(crate) fn begin(
    catalog: &Transaction,
    table: TableId,
    exists: impl Fn(TableId) -> bool,
) -> Result<(), WorkspaceError> {
    catalog.all::<Disclosed>()?.into_iter().try_for_each(|own| match own.table {
        id if id == table => catalog.put(&Disclosed { since: None, ..own }),
        id if exists(id) || outlasts_its_table(&own) => Ok(()),
        id => catalog.remove::<Disclosed>(&id.to_string()),
    })
}

impl Client {
    pub(crate) fn of_storage(&self, table: &TableFacts) -> Result<Disclosing, ClientError> {
        let (site, leakage) = (self.site(&table.site)?, self.protector(table.protection)?.leakage());
        let mut to = to_site(&site, table.protection, trust_in(&site).under(leakage).headline(leakage.needs_keys()));
        for own in stored_disclosure(table, leakage, trust_in(&site)) {
            say(&mut to, Through::Storage, &own.learns, Some(&own.column));
            to.readable.extend(own.is_readable.then_some(own.column));
        }
        Ok((LoggedTable { id: table.id, name: table.name.clone() }, to))
    }

    /// Most queries show nothing new, and then nothing is written.
    pub(crate) fn disclose(&self, all: &[Disclosing]) -> Result<(), ClientError> {
        let is_new =
            |catalog: &Transaction| all.iter().try_fold(false, |is_new, own| Ok(is_new || added(catalog, own)?.1));
        if self.workspace.read(is_new)? {
            self.workspace.write(|catalog| all.iter().try_for_each(|own| note(catalog, own)))?;
        }
        Ok(())
    }

    pub(crate) fn disclose_query(&self, checked: &CheckedPlan, tables: &[Table]) -> Result<(), ClientError> {
        let (sites, inputs) =
            (self.sites()?, Vec::from_iter(checked.plan().stages.iter().flat_map(|stage| &stage.inputs)));
        let named = |name: &str| sites.iter().find(|site| site.name == name);
        let is_read = |own: &TableFacts| inputs.contains(&&Input::Table { id: own.id, manifest: own.manifest });
        let read = Vec::from_iter(tables.iter().filter(|table| is_read(&table.facts)));
        let mut all = Vec::new();
        for disclosure in checked.disclosure(&|name| named(name).map_or(Trust::Unverified, trust_in)).sites {
            let concerns = |table: &TableFacts| match disclosure.reencrypts_for {
                None => (&table.site, table.protection) == (&disclosure.site, disclosure.protection),
                Some(_) => disclosure.keys.iter().any(|own| own.table == table.name),
            };
            let Some(site) = named(&disclosure.site) else { continue };
            let each = read.iter().filter(|table| concerns(&table.facts));
            all.extend(each.map(|table| (table.logged.clone(), of_query(site, &disclosure, &table.facts.name))));
            if disclosure.reencrypts_for.is_some() {
                all.extend(self.of_shared_keys(site, &disclosure, tables)?);
            }
        }
        self.disclose(&all)
    }

    /// What a re-encryptor's keys open besides the columns for which they are sent.
    fn of_shared_keys(
        &self,
        site: &SiteRecord,
        disclosure: &SiteDisclosure,
        tables: &[Table],
    ) -> Result<Vec<Disclosing>, ClientError> {
        let find = |own: &ColumnDisclosure| {
            let table = tables.iter().find(|table| table.facts.name == own.table)?;
            Some(ColumnRef { table: own.table.clone(), position: table.facts.policy.position(&own.column)? })
        };
        let tell = |(table, column): (LoggedTable, String)| {
            let mut to = to_site(site, disclosure.protection, &disclosure.headline);
            to.reencrypts_for.clone_from(&disclosure.reencrypts_for);
            let text = "It shares a key with a column whose keys the enclave was sent, so those may open it too.";
            say(&mut to, Through::Queries, text, Some(&column));
            to.readable.extend((disclosure.trust == Trust::Simulated).then_some(column));
            (table, to)
        };
        let sent = disclosure.columns.iter().filter_map(find).collect();
        Ok(self.sharing_keys(&sent, tables)?.into_iter().map(tell).collect())
    }

    /// The other columns, of any table, that have a key in common with these of a query's `tables`.
    pub(crate) fn sharing_keys(
        &self,
        of: &Columns,
        tables: &[Table],
    ) -> Result<Vec<(LoggedTable, String)>, ClientError> {
        let (others, mut all) = (self.tables()?, Vec::new());
        let is_among = |table: &Table, position| of.contains(&ColumnRef { table: table.facts.name.clone(), position });
        for table in tables.iter().filter(|table| of.iter().any(|column| column.table == table.facts.name)) {
            let Some(designer) = self.protector(table.facts.protection)?.designer() else { continue };
            for other in &others {
                for (own, theirs) in designer.common_keys(&table.facts, &other.facts) {
                    if is_among(table, own) && !is_among(other, theirs) {
                        all.push((other.logged.clone(), other.facts.policy.columns[theirs].name.clone()));
                    }
                }
            }
        }
        Ok(all)
    }

    /// With what its present storage shows, even if it is older than its record.
    pub fn disclosed(&self, table: &Table) -> Result<Disclosed, ClientError> {
        let stored = self.of_storage(&table.facts)?;
        Ok(self.workspace.read(|catalog| added(catalog, &stored))?.0)
    }
}
