//! From a member's question to leave for one run of it.

use std::sync::Arc;

use hadal_circuit::Literal;
use hadal_crypto::{Digest, PublicIdentity, Sealed, Signed};
use hadal_plan::PrivacyCost;
use serde::{Deserialize, Serialize};

use crate::statement::Said;
use crate::{CLOCK_SLACK, Checked, Document, Ground, Notice, Notices, Publication, Refusal, Statement};

/// Signed by the workspace that asks. The answer goes to that one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ask {
    pub agreement: Digest,
    pub query: usize,
    /// Their values, under the collaboration's key.
    pub parameters: Sealed,
    pub nonce: Digest,
    pub at: u64,
}

/// What the asker's worker sends the others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Motion {
    pub ask: Statement<Ask>,
    pub inputs: Vec<Pin>,
    /// For a worker that has missed a signature or a publication.
    pub notices: Vec<Statement<Notice>>,
}

/// One member's rows of one table, at one version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub member: PublicIdentity,
    pub table: Digest,
    pub version: u64,
    pub publication: Digest,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Debit {
    pub member: PublicIdentity,
    pub table: Digest,
    pub cost: PrivacyCost,
}

/// A worker's word that a run and its debits are in its log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Countersignature {
    pub run: Digest,
    /// How many it has given, with this. One that is given twice shows a disk that was restored or cloned.
    pub count: u64,
}

/// A run that the agreement allows, if the budgets do.
pub struct Approved {
    pub document: Arc<Document>,
    pub checked: Arc<Checked>,
    pub ask: Statement<Ask>,
    pub query: usize,
    pub at: u64,
    pub run: Digest,
    pub asker: usize,
    pub words: Vec<u64>,
    pub inputs: Vec<Pin>,
    /// For each of the program's tables: its contributors, with what each has published.
    pub publications: Vec<Vec<(usize, Publication)>>,
    pub debits: Vec<Debit>,
    /// The same for every run of this plan, with these values, on these versions.
    pub question: Digest,
}

impl Said for Ask {
    const KIND: Signed = Signed::Ask;
}

impl Said for Countersignature {
    const KIND: Signed = Signed::Countersignature;
}

pub fn run_id(ask: &Statement<Ask>, inputs: &[Pin]) -> Digest {
    Digest::of(&serde_json::to_vec(&(ask.digest(), inputs)).expect("pins are plain data"))
}

impl Ask {
    pub fn new(document: &Document, query: usize, values: &[Literal], at: u64) -> Self {
        let (nonce, values) =
            (Digest(hadal_crypto::random()), serde_json::to_vec(values).expect("values are plain data"));
        Self {
            agreement: document.digest,
            query,
            parameters: document.agreement.key.seal(&nonce.0, &values),
            nonce,
            at,
        }
    }

    pub fn values(&self, document: &Document) -> Option<Vec<Literal>> {
        serde_json::from_slice(&document.agreement.key.open(&self.nonce.0, &self.parameters).ok()?).ok()
    }
}

impl Approved {
    /// `lead` is the member whose worker brought it.
    pub fn of(
        ask: &Statement<Ask>,
        lead: PublicIdentity,
        documents: &[Arc<Document>],
        notices: &Notices,
        now: u64,
    ) -> Result<Self, Refusal> {
        let asked = ask.open().filter(|_| ask.signer == lead).ok_or(Ground::Unsigned.of(lead))?;
        let document = notices
            .in_force(documents)
            .filter(|own| own.digest == asked.agreement)
            .ok_or(Ground::NotAgreed.of(lead))?;
        let (terms, plans) = (document.terms(), &document.agreement.plans);
        if let Some(member) = notices.withdrawn(document) {
            return Err(Ground::Withdrawn.of(member));
        }
        let (query, plan) =
            terms.queries.get(asked.query).zip(plans.get(asked.query)).ok_or(Ground::NoQuery.of(lead))?;
        let asker = terms.member_of(lead).filter(|asker| terms.numbers(&query.recipients).contains(asker));
        let asker = asker.ok_or(Ground::NotRecipient.of(lead))?;
        if asked.at.abs_diff(now) > CLOCK_SLACK {
            return Err(Ground::Clock.of(lead));
        }
        let (values, mut words) = (asked.values(document).unwrap_or_default(), Vec::new());
        for at in 0..plan.slots.len().max(values.len()) {
            let own = plan.slots.get(at).zip(values.get(at)).and_then(|(slot, value)| slot.words(value));
            words.extend(own.ok_or(Ground::Parameter(at).of(lead))?);
        }
        let checked = document.checked(asked.query).map_err(|fault| Ground::Plan(fault.to_string()).of(lead))?;
        let (mut inputs, mut publications, mut debits) = (Vec::new(), Vec::new(), Vec::new());
        for table in plan.program.tables.iter().filter_map(|own| terms.table(&own.name)) {
            let (tag, mut parts) = (document.tag(table), Vec::new());
            for (number, own) in terms.contributions(table) {
                let member = terms.members[number].identity;
                let published = notices.publication(member, document.layout(table, own));
                let (statement, publication, _) = published.ok_or(Ground::Unpublished.of_table(member, tag))?;
                inputs.push(Pin { member, table: tag, version: publication.version, publication: statement.digest() });
                debits.extend(query.rule.cost().filter(|_| table.person.is_some()).map(|cost| Debit {
                    member,
                    table: tag,
                    cost,
                }));
                parts.push((number, publication.clone()));
            }
            publications.push(parts);
        }
        let question = serde_json::to_vec(&(plan.digest(), &words, &inputs)).expect("a question is plain data");
        Ok(Self {
            question: document.agreement.key.tag(&question),
            run: run_id(ask, &inputs),
            document: Arc::clone(document),
            ask: ask.clone(),
            query: asked.query,
            at: asked.at,
            checked,
            asker,
            words,
            inputs,
            publications,
            debits,
        })
    }

    /// Holds a motion's inputs to those that this worker knows to be the latest.
    pub fn check_inputs(&self, named: &[Pin]) -> Result<(), Refusal> {
        let other =
            self.inputs.iter().find(|pin| !named.contains(pin)).or(named.iter().find(|pin| !self.inputs.contains(pin)));
        match other.or(self.inputs.first().filter(|_| self.inputs != named)) {
            Some(pin) => Err(Ground::OtherInput.of_table(pin.member, pin.table)),
            None => Ok(()),
        }
    }

    pub fn is_private(&self) -> bool {
        self.document.terms().queries[self.query].rule.cost().is_some()
    }

    /// A private answer goes to all who may have it, so that none of them pays for it again.
    pub fn recipients(&self) -> Vec<usize> {
        let terms = self.document.terms();
        if self.is_private() { terms.numbers(&terms.queries[self.query].recipients) } else { vec![self.asker] }
    }
}
