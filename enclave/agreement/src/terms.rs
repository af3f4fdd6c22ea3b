//! The part of an agreement that people write. It is stored and signed, so a new field needs a default.

use std::collections::BTreeMap;

use hadal_attest::SitePolicy;
use hadal_crypto::{MailboxKey, PublicIdentity};
use hadal_plan::{ColumnType, PrivacyCost, Sensitivity, find_name, same_name};
use hadal_protocol::{UrlError, WorkerUrl};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Network, Period};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "AgreementTerms")]
pub struct Terms {
    pub name: String,
    pub on: Method,
    /// On shares: the three members whose workers hold them.
    #[serde(default)]
    pub parties: Vec<String>,
    #[serde(default)]
    pub enclaves: Enclaves,
    /// The one that an amendment gives a new query, where it fits.
    #[serde(default)]
    pub rule: Rule,
    pub members: Vec<Member>,
    #[serde(default)]
    pub tables: Vec<Table>,
    #[serde(default)]
    pub queries: Vec<Query>,
    /// On a graph. The tables and the queries then follow from this, and whatever is given for them is passed over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub network: Option<Network>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "CollaborationMethod")]
pub enum Method {
    Enclaves,
    Shares,
    Graph,
}

/// What every member's worker must prove, on enclaves.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Enclaves {
    pub measurements: Vec<String>,
    pub accept_tcb: Vec<String>,
    pub min_svn: u16,
    pub allow_simulated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub name: String,
    /// Its workspace's.
    #[ts(type = "string")]
    pub identity: PublicIdentity,
    /// The URL of the worker that acts for it.
    pub worker: String,
    #[ts(type = "string")]
    pub mailbox: MailboxKey,
    /// Its own worker's host must learn no more of its rows than another member's does.
    #[serde(default)]
    pub oblivious_at_home: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "AgreedTable")]
pub struct Table {
    pub name: String,
    /// The column that says whom a row is about.
    #[serde(default)]
    pub person: Option<String>,
    /// No member has two rows that agree in these columns.
    #[serde(default)]
    pub key: Vec<String>,
    /// Nor have two members.
    #[serde(default)]
    pub key_across_members: bool,
    pub columns: Vec<Column>,
    pub contributions: Vec<Contribution>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "AgreedColumn")]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub column_type: ColumnType,
    #[serde(default)]
    pub sensitivity: Sensitivity,
    #[serde(default)]
    pub required: bool,
    /// For text: the most bytes that a value has.
    #[serde(default)]
    pub width: Option<u32>,
    #[serde(default)]
    pub range: Option<(String, String)>,
    #[serde(default)]
    pub values: Option<Vec<String>>,
    /// "table.column"
    #[serde(default)]
    pub references: Option<String>,
    /// The most rows of one member that have any one value.
    #[serde(default)]
    pub repeats: Option<u64>,
    /// The most different values among all members' rows.
    #[serde(default)]
    pub distinct: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Contribution {
    pub member: String,
    /// It is padded to this many, whatever it has.
    pub rows: u64,
    /// What the member's own workspace calls the table, and any column that it calls otherwise.
    #[serde(default)]
    pub table: Option<String>,
    #[serde(default)]
    pub columns: BTreeMap<String, String>,
    /// How often the member may publish a new version.
    #[serde(default)]
    pub updates: Period,
    #[serde(default)]
    pub budget: Option<Budget>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "AgreedBudget")]
pub struct Budget {
    pub epsilon: f64,
    pub delta: f64,
    #[serde(default)]
    pub renewed: Period,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "AgreedQuery")]
pub struct Query {
    pub name: String,
    pub sql: String,
    /// The members who may ask it, and get its answer.
    pub recipients: Vec<String>,
    pub rule: Rule,
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    /// The most rows of an alias, of a part of WITH, or that pass a table's filter: a number, or a share such as "1%".
    #[serde(default)]
    pub bounds: BTreeMap<String, String>,
    /// The most rows of a many-to-many join.
    #[serde(default)]
    pub join_rows: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "AgreedParameter")]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub column_type: ColumnType,
    #[serde(default)]
    pub width: Option<u32>,
    #[serde(default)]
    pub range: Option<(String, String)>,
    #[serde(default)]
    pub values: Option<Vec<String>>,
}

/// What an answer may hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
#[ts(rename = "OutputRule")]
pub enum Rule {
    /// Whatever the query gives.
    Rows,
    Aggregates,
    /// Aggregates of groups that have at least this many people.
    Groups {
        least: u64,
    },
    /// Differentially private counts, sums and averages.
    Private {
        epsilon: f64,
        delta: f64,
        /// The most groups that one person counts in, and the most rows in each.
        groups: u64,
        rows: u64,
        /// By column: the range that its values are clamped to, in place of the declared one.
        #[serde(default)]
        clamps: BTreeMap<String, (String, String)>,
    },
}

impl Default for Rule {
    fn default() -> Self {
        Self::Groups { least: Self::USUAL_LEAST }
    }
}

impl Terms {
    /// Without what follows from a network.
    pub fn written(&self) -> Self {
        match self.network {
            Some(_) => Self { tables: Vec::new(), queries: Vec::new(), ..self.clone() },
            None => self.clone(),
        }
    }

    /// What a query can name after FROM.
    pub fn queried(&self) -> Vec<&String> {
        match &self.network {
            Some(network) => network.questions.iter().map(|own| &own.name).collect(),
            None => self.tables.iter().map(|own| &own.name).collect(),
        }
    }

    pub fn member_named(&self, name: &str) -> Option<usize> {
        self.members.iter().position(|member| same_name(&member.name, name))
    }

    pub fn member_of(&self, workspace: PublicIdentity) -> Option<usize> {
        self.members.iter().position(|member| member.identity == workspace)
    }

    pub fn member_at(&self, worker: PublicIdentity) -> Option<usize> {
        self.members.iter().position(|member| member.url().is_ok_and(|url| url.fingerprint == worker))
    }

    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| same_name(&table.name, name))
    }

    pub fn numbers(&self, names: &[String]) -> Vec<usize> {
        names.iter().filter_map(|name| self.member_named(name)).collect()
    }

    /// Each with its member's number.
    pub fn contributions<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = (usize, &'a Contribution)> {
        table.contributions.iter().filter_map(|own| Some((self.member_named(&own.member)?, own)))
    }

    /// The members that contribute to it, rising.
    pub fn holders(&self, table: &Table) -> Vec<usize> {
        let mut holders = Vec::from_iter(self.contributions(table).map(|(member, _)| member));
        holders.sort_unstable();
        holders
    }

    pub fn contributed_by(&self, member: usize) -> impl Iterator<Item = (&Table, &Contribution)> {
        self.tables
            .iter()
            .filter_map(move |table| Some((table, self.contributions(table).find(|(own, _)| *own == member)?.1)))
    }
}

impl Enclaves {
    pub fn policy(&self) -> SitePolicy {
        let Self { measurements, accept_tcb, min_svn, allow_simulated } = self.clone();
        SitePolicy { measurements, accept_tcb, min_svn, allow_simulated }
    }
}

impl From<SitePolicy> for Enclaves {
    fn from(SitePolicy { measurements, accept_tcb, min_svn, allow_simulated }: SitePolicy) -> Self {
        Self { measurements, accept_tcb, min_svn, allow_simulated }
    }
}

impl Member {
    pub fn url(&self) -> Result<WorkerUrl, UrlError> {
        self.worker.parse()
    }
}

impl Table {
    pub fn position(&self, column: &str) -> Option<usize> {
        find_name(self.columns.iter().map(|own| own.name.as_str()), column)
    }

    pub fn person_position(&self) -> Option<usize> {
        self.position(self.person.as_ref()?)
    }

    pub fn rows(&self) -> u64 {
        self.contributions.iter().map(|own| own.rows).sum()
    }
}

pub(crate) fn mapped<'a>(names: &'a BTreeMap<String, String>, column: &'a str) -> &'a str {
    names.iter().find(|(name, _)| same_name(name, column)).map_or(column, |(_, own)| own)
}

impl Contribution {
    /// What the member's own table calls a column.
    pub fn source_of<'a>(&'a self, column: &'a str) -> &'a str {
        mapped(&self.columns, column)
    }
}

impl Budget {
    pub(crate) fn is_sound(&self) -> bool {
        (0.0..=1e6).contains(&self.epsilon) && (0.0..=0.1).contains(&self.delta) && self.renewed != Period::Anytime
    }

    pub fn total(&self) -> PrivacyCost {
        PrivacyCost::of(self.epsilon, self.delta)
    }

    /// By no more than it lacks.
    pub fn raise_to(&mut self, needed: PrivacyCost) {
        (self.epsilon, self.delta) = (self.epsilon.max(needed.epsilon()), self.delta.max(needed.delta()));
    }
}

impl Rule {
    pub const USUAL_LEAST: u64 = 10;

    /// What a run takes from the budget of each table that it reads.
    pub fn cost(&self) -> Option<PrivacyCost> {
        if let Self::Private { epsilon, delta, .. } = *self { Some(PrivacyCost::of(epsilon, delta)) } else { None }
    }
}
