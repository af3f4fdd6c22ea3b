//! An agreement as it is signed: its terms, with the plan that they give each query.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use hadal_circuit::{Kind, Literal};
use hadal_crypto::{CollaborationKey, Digest, PublicIdentity};
use hadal_oblivious_site::Program;
use hadal_plan::Sensitivity;
use serde::{Deserialize, Serialize};

use crate::{Checked, Contribution, Table, Terms, Unsound};

#[derive(Clone, Serialize, Deserialize)]
pub struct Agreement {
    pub format: u32,
    pub collaboration: Digest,
    pub key: CollaborationKey,
    /// Of those that all have signed, the latest is in force.
    pub version: u64,
    /// When the first version was drafted, in milliseconds since 1970.
    pub since: u64,
    pub drafter: PublicIdentity,
    /// Of the Hadal that derived the plans.
    pub release: String,
    pub terms: Terms,
    /// One for each query. A network has none: its circuits follow from its terms.
    pub plans: Vec<QueryPlan>,
    /// By a contribution's shape: the version at whose signing its rows are pinned, unless that is the first.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pinned_at: BTreeMap<Digest, u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct QueryPlan {
    pub program: Program,
    /// One for each parameter. Their words are the program's secrets, in order.
    pub slots: Vec<Slot>,
    pub columns: Vec<PlanColumn>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Slot {
    pub kind: Kind,
    pub allowed: Option<Vec<Literal>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PlanColumn {
    pub name: String,
    /// As Arrow spells it.
    pub data_type: String,
    pub sensitivity: Option<Sensitivity>,
    pub raw_high: bool,
    pub estimate: Option<Estimate>,
}

/// A noisy column, by the numbers of its terms in the program's release.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Estimate {
    pub term: usize,
    pub places: u32,
    /// For a mean: its count's term, and the output that has that count.
    pub count: Option<(usize, usize)>,
}

/// An agreement whose terms make sense, with the very text that is signed.
pub struct Document {
    pub text: String,
    pub digest: Digest,
    pub agreement: Agreement,
    checked: Vec<OnceLock<Result<Arc<Checked>, Unsound>>>,
    /// That of every vertex, in a network.
    network_shape: Option<Digest>,
}

/// Says why, as the end of a sentence.
#[derive(Debug)]
pub struct Unreadable(pub String);

impl Slot {
    /// A value only ever becomes the words of one constant, so none can change the plan.
    pub fn words(&self, value: &Literal) -> Option<Vec<u64>> {
        let (mut words, is_allowed) = (Vec::new(), self.allowed.as_ref().is_none_or(|allowed| allowed.contains(value)));
        self.kind
            .encode(value, |word| words.push(word))
            .filter(|()| is_allowed && *value != Literal::Null)
            .map(|()| words)
    }
}

impl QueryPlan {
    pub fn digest(&self) -> Digest {
        Digest::of(&serde_json::to_vec(self).expect("a plan is plain data"))
    }
}

impl Agreement {
    pub const FORMAT: u32 = 1;

    pub fn document(&self) -> Result<Document, Unreadable> {
        let written = Self { terms: self.terms.written(), ..self.clone() };
        Document::read(serde_json::to_string(&written).expect("an agreement is plain data"))
    }
}

impl Document {
    pub fn read(text: String) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Head {
            format: u32,
        }
        if serde_json::from_str(&text).is_ok_and(|head: Head| head.format > Agreement::FORMAT) {
            return Err(Unreadable("it is from a later version of Hadal. Upgrade this one".into()));
        }
        let mut agreement: Agreement = serde_json::from_str(&text).map_err(|_| Unreadable("it is damaged".into()))?;
        agreement.terms.validate().map_err(Unreadable)?;
        if agreement.plans.len() != agreement.terms.queries.len() {
            return Err(Unreadable("its queries and its plans do not match".into()));
        }
        if let Some(network) = &agreement.terms.network {
            if !agreement.plans.is_empty() {
                return Err(Unreadable("it is damaged".into()));
            }
            agreement.terms.queries = network.questions.iter().map(|own| network.query(own)).collect();
            agreement.terms.tables = vec![network.table(&agreement.terms)];
        }
        let checked = agreement.plans.iter().map(|_| OnceLock::new()).collect();
        let shape = agreement.terms.network.as_ref().map(|network| network.shape(&agreement.terms));
        let network_shape =
            shape.map(|own| agreement.key.tag(&serde_json::to_vec(&own).expect("terms are plain data")));
        Ok(Self { digest: Digest::of(text.as_bytes()), text, agreement, checked, network_shape })
    }

    pub fn terms(&self) -> &Terms {
        &self.agreement.terms
    }

    /// The only way to a plan that can be run.
    pub fn checked(&self, query: usize) -> Result<Arc<Checked>, Unsound> {
        let check =
            || Checked::of(self.terms(), &self.terms().queries[query], &self.agreement.plans[query]).map(Arc::new);
        self.checked[query].get_or_init(check).clone()
    }

    /// The same for two queries just if they give the same answer, but for its noise, to the same values on the same rows.
    pub fn plan_digest(&self, query: usize) -> Option<Digest> {
        match &self.terms().network {
            Some(network) => network.questions.get(query).map(|own| network.digest(own)),
            None => self.agreement.plans.get(query).map(QueryPlan::digest),
        }
    }

    /// What the audit log and the budgets call a table.
    pub fn tag(&self, table: &Table) -> Digest {
        self.agreement.key.tag(format!("table {}", table.name.to_lowercase()).as_bytes())
    }

    pub fn pinned_at(&self, table: &Table, own: &Contribution) -> u64 {
        self.agreement.pinned_at.get(&self.shape(table, own)).copied().unwrap_or(1)
    }

    /// An amendment that keeps this keeps the data. A shape that comes back has another, since its rows have been deleted.
    pub fn layout(&self, table: &Table, own: &Contribution) -> Digest {
        let shape = self.shape(table, own);
        self.agreement
            .pinned_at
            .get(&shape)
            .map_or(shape, |version| Digest::of(&[&shape.0[..], &version.to_be_bytes()].concat()))
    }

    /// Of all that decides how a contribution is stored, and where.
    pub fn shape(&self, table: &Table, own: &Contribution) -> Digest {
        let terms = self.terms();
        if let Some(shape) = self.network_shape {
            return shape;
        }
        let keepers = terms.numbers(&terms.parties).into_iter().chain(terms.member_named(&own.member));
        let workers = Vec::from_iter(keepers.map(|member| terms.members[member].url().ok().map(|url| url.fingerprint)));
        let columns = terms
            .policy(table)
            .columns
            .into_iter()
            .map(|own| (own.name, own.column_type, own.range, own.values, own.secure));
        let all =
            (&table.name, &table.key, Vec::from_iter(columns), own.rows, &own.table, &own.columns, terms.on, workers);
        self.agreement.key.tag(&serde_json::to_vec(&all).expect("terms are plain data"))
    }

    /// The table of a member's contribution with that layout.
    pub fn contribution(&self, member: PublicIdentity, layout: Digest) -> Option<(&Table, &Contribution)> {
        self.terms()
            .contributed_by(self.terms().member_of(member)?)
            .find(|(table, own)| self.layout(table, own) == layout)
    }
}
