//! From a member's question to leave for one run of it.

use std::sync::Arc;

use hadal_circuit::Literal;
use hadal_crypto::{Digest, PublicIdentity, Sealed, Signed};
use hadal_graph::Run;
use hadal_plan::PrivacyCost;
use serde::{Deserialize, Serialize};

use crate::statement::Said;
use crate::{
    CLOCK_SLACK, Checked, Crossing, Document, Ground, Network, Notice, Notices, Publication, Refusal, Statement, Table,
};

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

pub enum Work {
    Program(Arc<Checked>),
    Network(Box<Network>, Arc<Run>),
}

/// A run that the agreement allows, if the budgets do.
pub struct Approved {
    pub document: Arc<Document>,
    pub work: Work,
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

/// The words of an ask's values, or the number of the first that is not allowed.
fn words_of(document: &Document, query: usize, values: &[Literal]) -> Result<Vec<u64>, usize> {
    if let Some(network) = &document.terms().network {
        return network.questions[query].percent_in(values).map(|percent| vec![percent]).ok_or(0);
    }
    let slots = &document.agreement.plans[query].slots;
    let words = |at: usize| slots.get(at).zip(values.get(at)).and_then(|(slot, value)| slot.words(value)).ok_or(at);
    (0..slots.len().max(values.len())).map(words).collect::<Result<Vec<_>, _>>().map(|all| all.concat())
}

/// Or why its plan cannot run.
fn work_of(document: &Document, query: usize, words: &[u64], run: Digest) -> Result<Work, String> {
    let terms = document.terms();
    let Some(network) = &terms.network else {
        return document.checked(query).map(Work::Program).map_err(|fault| fault.to_string());
    };
    let coordinator = terms.member_named(&network.coordinator).and_then(|own| terms.members[own].url().ok());
    let design = network.design(terms, &network.questions[query], words[0]);
    let run = coordinator.and_then(|url| Run::new(design, run, url.fingerprint));
    run.map(|run| Work::Network(Box::new(network.clone()), Arc::new(run)))
        .ok_or_else(|| "its noise is too large".to_owned())
}

impl Document {
    /// Those that a query reads, in its program's order.
    pub fn tables_of(&self, query: usize) -> Vec<&Table> {
        match self.agreement.plans.get(query) {
            Some(plan) => plan.program.tables.iter().filter_map(|own| self.terms().table(&own.name)).collect(),
            None => self.terms().tables.iter().collect(),
        }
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
        let terms = document.terms();
        if let Some(member) = notices.withdrawn(document) {
            return Err(Ground::Withdrawn.of(member));
        }
        let (query, plan) =
            terms.queries.get(asked.query).zip(document.plan_digest(asked.query)).ok_or(Ground::NoQuery.of(lead))?;
        let asker = terms.member_of(lead).filter(|asker| terms.numbers(&query.recipients).contains(asker));
        let asker = asker.ok_or(Ground::NotRecipient.of(lead))?;
        if asked.at.abs_diff(now) > CLOCK_SLACK {
            return Err(Ground::Clock.of(lead));
        }
        let words = words_of(document, asked.query, &asked.values(document).unwrap_or_default());
        let words = words.map_err(|at| Ground::Parameter(at).of(lead))?;
        if let Some(member) = notices.round(document).1.first() {
            return Err(Ground::Behind.of(*member));
        }
        let (mut inputs, mut publications, mut debits) = (Vec::new(), Vec::new(), Vec::new());
        for table in document.tables_of(asked.query) {
            let (tag, mut parts) = (document.tag(table), Vec::new());
            let cost = query.rule.cost().filter(|_| table.person.is_some() || terms.network.is_some());
            for (number, own) in terms.contributions(table) {
                let member = terms.members[number].identity;
                let published = notices.publication(member, document.layout(table, own));
                let (statement, publication, _) = published.ok_or(Ground::Unpublished.of_table(member, tag))?;
                inputs.push(Pin { member, table: tag, version: publication.version, publication: statement.digest() });
                debits.extend(cost.map(|cost| Debit { member, table: tag, cost }));
                parts.push((number, publication.clone()));
            }
            publications.push(parts);
        }
        let question = serde_json::to_vec(&(plan, &words, &inputs)).expect("a question is plain data");
        let run = run_id(ask, &inputs);
        Ok(Self {
            question: document.agreement.key.tag(&question),
            work: work_of(document, asked.query, &words, run).map_err(|fault| Ground::Plan(fault).of(lead))?,
            run,
            document: Arc::clone(document),
            ask: ask.clone(),
            query: asked.query,
            at: asked.at,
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

    /// The rows that go from one member's enclave to another's.
    pub fn crossings(&self) -> &[Crossing] {
        if let Work::Program(checked) = &self.work { &checked.crossings } else { &[] }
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
