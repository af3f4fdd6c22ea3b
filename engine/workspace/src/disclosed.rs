//! The disclosures of one table, added up. It has names of columns and sentences of Hadal's own, and no value.

use hadal_crypto::PublicIdentity;
use hadal_plan::{ColumnDisclosure, Design, Protection, TableId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::catalog::record;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disclosed {
    pub table: TableId,
    /// What it was called when it was dropped, or else when this record began.
    #[serde(default)]
    pub name: String,
    /// When this record began, unless the table began with it.
    pub since: Option<u64>,
    pub sites: Vec<DisclosedTo>,
}

/// To one site, in one role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DisclosedTo {
    pub site: String,
    pub protection: Protection,
    /// For an enclave that only re-encrypts: the site for which it does.
    pub reencrypts_for: Option<String>,
    /// Those of all the workers that the site has had meanwhile.
    pub addresses: Vec<String>,
    /// The same workers', which stay when an address is written another way.
    #[serde(default)]
    pub fingerprints: Vec<PublicIdentity>,
    /// The columns whose values someone there could read, as they were then called.
    #[serde(default)]
    pub readable: Vec<String>,
    pub facts: Vec<DisclosedFact>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DisclosedFact {
    pub through: Through,
    pub text: String,
    /// Those that it is said of, as they were then called. With none, the table.
    pub columns: Vec<String>,
    /// When it was first so, of any of them.
    pub since: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "DisclosedThrough")]
pub enum Through {
    /// What the site was.
    Trust,
    Storage,
    Queries,
    /// What queries did with the columns.
    Use,
}

impl DisclosedTo {
    /// Takes back that the values of these columns are hidden, and keeps the rest of what was said with it.
    fn retract(&mut self, exposed: &[String]) {
        for fact in std::mem::take(&mut self.facts) {
            let Some(rest) = ColumnDisclosure::DENIALS.iter().find_map(|denial| fact.text.strip_prefix(denial)) else {
                self.merge(fact);
                continue;
            };
            let (known, hidden): (Vec<_>, Vec<_>) = fact.columns.iter().cloned().partition(|own| exposed.contains(own));
            for (text, columns) in [(fact.text.as_str(), hidden), (rest.trim_start(), known)] {
                if !text.is_empty() && !columns.is_empty() {
                    self.merge(DisclosedFact { text: text.to_owned(), columns, ..fact.clone() });
                }
            }
        }
    }

    pub fn add(&mut self, new: DisclosedFact) {
        if new.text.starts_with(Design::EXPOSED) {
            self.retract(&new.columns);
        }
        self.merge(new);
    }

    fn merge(&mut self, new: DisclosedFact) {
        match self.facts.iter_mut().find(|own| (own.through, &own.text) == (new.through, &new.text)) {
            Some(known) => extend(&mut known.columns, new.columns),
            None => self.facts.push(new),
        }
    }
}

impl Disclosed {
    pub fn add(&mut self, new: DisclosedTo) {
        let role = |own: &DisclosedTo| (own.site.clone(), own.protection, own.reencrypts_for.clone());
        match self.sites.iter_mut().find(|own| role(own) == role(&new)) {
            Some(known) => {
                extend(&mut known.addresses, new.addresses);
                extend(&mut known.fingerprints, new.fingerprints);
                extend(&mut known.readable, new.readable);
                new.facts.into_iter().for_each(|fact| known.add(fact));
            }
            None => self.sites.push(new),
        }
    }
}

fn extend<T: PartialEq>(known: &mut Vec<T>, mut new: Vec<T>) {
    new.retain(|own| !known.contains(own));
    known.extend(new);
}

record!(Disclosed, "disclosed", |own| own.table.to_string());
