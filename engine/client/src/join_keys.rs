//! What a key that columns have in common shows of each of them, whichever table is changed.

use hadal_plan::{Sensitivity, TableFacts};
use hadal_workspace::{DisclosedFact, Through, now_ms};

use crate::disclosed::Disclosing;
use crate::{Change, Client, ClientError, Draft};

impl Client {
    /// Pairs of positions, in `table` and in `other`.
    fn common_keys(&self, table: &TableFacts, other: &TableFacts) -> Vec<(usize, usize)> {
        let designer = self.protector(table.protection).ok().and_then(|protector| protector.designer());
        designer.map_or_else(Vec::new, |designer| designer.common_keys(table, other))
    }
}

impl Change {
    /// The workspace's own tables that have a design, as they will be.
    fn designed(&self) -> Vec<TableFacts> {
        let is_changed =
            |id| self.drafts.iter().any(|own| own.id == id) || self.dropped.iter().any(|own| own.facts.id == id);
        let others = self.before.iter().filter(|table| table.owner.is_none() && !is_changed(table.facts.id));
        let all = others.map(|table| table.facts.clone()).chain(self.drafts.iter().map(Draft::facts));
        all.filter(|table| table.design.is_some()).collect()
    }

    /// Each table with those of its columns that this change exposes: they have the key of a column that will be in the
    /// clear, or of one that is exposed already.
    fn newly_exposed(&self) -> Vec<(TableFacts, Vec<usize>)> {
        let is_exposed =
            |table: &TableFacts, column: usize| table.design.as_ref().is_some_and(|own| own.exposed.contains(&column));
        let is_opened = |table: &TableFacts, column: usize| {
            let was = &table.policy.columns[column];
            let now = self.drafts.iter().find(|own| own.id == table.id).and_then(|draft| {
                draft.policy.position(&was.name).map(|position| draft.policy.columns[position].sensitivity)
            });
            was.sensitivity != Sensitivity::None && now == Some(Sensitivity::None)
        };
        let is_known = |table: &TableFacts, column: usize| is_exposed(table, column) || is_opened(table, column);
        let after = self.designed();
        let versions = self.before.iter().map(|table| &table.facts).chain(&after);
        let sources =
            Vec::from_iter(versions.filter(|own| (0..own.policy.columns.len()).any(|column| is_known(own, column))));
        let mut all = Vec::new();
        for table in &after {
            let mut columns = Vec::new();
            for source in &sources {
                let pairs = self.client.common_keys(source, table).into_iter();
                columns.extend(pairs.filter(|(theirs, _)| is_known(source, *theirs)).map(|(_, own)| own));
            }
            columns.retain(|column| !is_exposed(table, *column));
            all.extend((!columns.is_empty()).then(|| (table.clone(), columns)));
        }
        all
    }

    /// Marks them in their tables' designs, so that every disclosure and every later design knows.
    pub(crate) async fn mark_exposed(&mut self) -> Result<(), ClientError> {
        for (table, columns) in self.newly_exposed() {
            let drafted = self.drafts.iter().find(|own| own.id == table.id).cloned();
            let mut draft = match drafted {
                Some(draft) => draft,
                None => self.revise(crate::table_named(&self.before, &table.name)?).await?,
            };
            draft.design = table.design.map(|design| design.exposing(columns));
            self.put(draft);
        }
        Ok(())
    }

    /// Names both ends of each key that a changed table shares, for the record of each.
    pub(crate) fn shared_keys(&self) -> Result<Vec<Disclosing>, ClientError> {
        let (after, mut all) = (self.designed(), Vec::new());
        let is_changed = |table: &TableFacts| self.drafts.iter().any(|own| own.id == table.id);
        for table in &after {
            let mut facts = Vec::new();
            for other in
                after.iter().filter(|other| other.site == table.site && (is_changed(table) || is_changed(other)))
            {
                let pairs = self.client.common_keys(table, other).into_iter();
                facts.extend(pairs.filter(|(own, theirs)| table.id != other.id || own != theirs).map(
                    |(own, theirs)| {
                        let text = format!(
                            "It has the key of {}.{}, so the stored data alone shows which rows of the two match.",
                            other.name, other.policy.columns[theirs].name
                        );
                        let columns = vec![table.policy.columns[own].name.clone()];
                        DisclosedFact { through: Through::Storage, text, columns, since: now_ms() }
                    },
                ));
            }
            if !facts.is_empty() {
                let (id, mut to) = self.client.of_storage(table)?;
                facts.into_iter().for_each(|fact| to.add(fact));
                all.push((id, to));
            }
        }
        Ok(all)
    }
}
