//! A collaboration, its agreements and its audit log, as they are shown.

use hadal_agreement::{Act, Document, Method, Network, Parameter, Period, Stance, Table, Terms};
use hadal_client::{Client, Collaboration};
use hadal_collab::{
    Audit, Change, Section, difference, headline, in_words, local_name, rule_words, sections, trust, with_local_names,
    without_withdrawn,
};
use hadal_plan::{TablePolicy, Trust};
use hadal_workspace::now_ms;
use serde::Serialize;
use ts_rs::TS;

use super::objections::objections;
use super::tables::local_policy;
use super::{agreement_of, sentence};
use crate::failure::blocking;
use crate::{BudgetInfo, Engine, Failure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum CollaborationState {
    /// No agreement is in force yet.
    Proposed,
    Active,
    /// Another member has withdrawn.
    Stopped,
    Withdrawn,
}

/// All but `agreements` is of the agreement in force, or until there is one of the latest.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CollaborationInfo {
    pub id: String,
    /// What this workspace calls it. It begins its tables' names.
    pub name: String,
    /// What the agreement calls this workspace.
    pub me: String,
    pub members: Vec<String>,
    pub state: CollaborationState,
    /// The state in a sentence, with who is waited for.
    pub line: String,
    /// An agreement waits for this workspace to sign or decline it.
    pub needs_me: bool,
    /// `draftWithoutWithdrawn` would do this.
    pub remedy: Option<String>,
    pub on: Method,
    pub trust: Trust,
    pub headline: String,
    /// The one in force and those that would take its place, the latest last.
    pub agreements: Vec<AgreementInfo>,
    pub tables: Vec<CollaborationTable>,
    pub queries: Vec<CollaborationQuery>,
    /// On a graph. Its questions are then the queries, and the one table is the members' vertices and edges.
    pub network: Option<Network>,
    /// That other members state an edge otherwise than this one, as a sentence.
    pub dispute: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgreementInfo {
    pub digest: String,
    pub version: u64,
    pub drafter: String,
    pub is_in_force: bool,
    pub signatures: Vec<MemberStance>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MemberStance {
    pub member: String,
    pub identity: String,
    pub is_me: bool,
    pub stance: Stance,
    /// Why it declined.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CollaborationTable {
    /// As this workspace's queries name it, and as the agreement does.
    pub name: String,
    pub agreed_name: String,
    pub policy: TablePolicy,
    pub contributions: Vec<ContributionInfo>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ContributionInfo {
    pub member: String,
    pub is_mine: bool,
    /// What it is padded to.
    pub rows: u64,
    /// Null until it is published.
    pub version: Option<u64>,
    pub published_at: Option<u64>,
    pub updates: Period,
    /// The agreement lets its member publish another version now.
    pub may_publish: bool,
    /// What is spent is of the present period.
    pub budget: Option<BudgetInfo>,
    pub renewed: Period,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CollaborationQuery {
    pub name: String,
    /// With this workspace's names for its tables, ready to run.
    pub sql: String,
    pub parameters: Vec<Parameter>,
    pub rule: String,
    pub recipients: Vec<String>,
    pub may_ask: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct AgreementView {
    pub info: AgreementInfo,
    pub sections: Vec<Section>,
    /// For an amendment: how it differs from the agreement in force.
    pub changes: Option<Vec<Change>>,
    /// Why this workspace cannot sign it as it is, and what would mend that.
    pub objections: Vec<String>,
    pub terms: Terms,
}

fn agreement_info(collaboration: &Collaboration, document: &Document) -> AgreementInfo {
    let (terms, notices) = (document.terms(), &collaboration.record.notices);
    let signature = |member: &hadal_agreement::Member| {
        let stance = notices.stance(member.identity, document.digest);
        let reason = notices.by(member.identity).find_map(|(_, notice)| match &notice.act {
            Act::Declined(own, reason) if *own == document.digest => document.agreement.key.open(&own.0, reason).ok(),
            _ => None,
        });
        let reason = reason.map(|own| String::from_utf8_lossy(&own).replace(char::is_control, " "));
        MemberStance {
            member: member.name.clone(),
            identity: member.identity.to_string(),
            is_me: member.identity == collaboration.me,
            reason: reason.filter(|own| stance == Stance::Declined && !own.is_empty()),
            stance,
        }
    };
    AgreementInfo {
        digest: document.digest.to_string(),
        version: document.agreement.version,
        drafter: terms
            .member_of(document.agreement.drafter)
            .map(|own| terms.members[own].name.clone())
            .unwrap_or_default(),
        is_in_force: collaboration.in_force().is_some_and(|own| own.digest == document.digest),
        signatures: terms.members.iter().map(signature).collect(),
    }
}

fn table_info(collaboration: &Collaboration, document: &Document, table: &Table) -> CollaborationTable {
    let (terms, record, now) = (document.terms(), &collaboration.record, now_ms());
    let contribution = |(number, own): (usize, &hadal_agreement::Contribution)| {
        let (member, layout) = (terms.members[number].identity, document.layout(table, own));
        let published = record.notices.publication(member, layout).map(|(_, own, at)| (own.version, at));
        let budget = own.budget.map(|budget| {
            let spent = record.debits.spent(member, document.tag(table), &budget, now);
            BudgetInfo {
                epsilon: budget.epsilon,
                delta: budget.delta,
                spent_epsilon: spent.epsilon(),
                spent_delta: spent.delta(),
                is_restored: false,
            }
        });
        let may_publish = |(version, _): (u64, u64)| {
            record.notices.may_publish(document, member, layout, version.saturating_add(1), now).is_ok()
        };
        ContributionInfo {
            member: terms.members[number].name.clone(),
            is_mine: member == collaboration.me,
            rows: own.rows,
            version: published.map(|(version, _)| version),
            published_at: published.map(|(_, at)| at),
            updates: own.updates,
            may_publish: published.is_some_and(may_publish) && !collaboration.has_withdrawn(),
            renewed: own.budget.map(|budget| budget.renewed).unwrap_or_default(),
            budget,
        }
    };
    CollaborationTable {
        name: local_name(&record.name, &table.name),
        agreed_name: table.name.clone(),
        policy: local_policy(&record.name, document, table),
        contributions: terms.contributions(table).map(contribution).collect(),
    }
}

/// Where one that is not in force stands.
fn progress(agreement: &AgreementInfo) -> String {
    let with = |stance| {
        let mut members = Vec::from_iter(agreement.signatures.iter().filter(|own| own.stance == stance));
        members.sort_by_key(|own| own.is_me);
        Some(in_words(&Vec::from_iter(members.iter().map(|own| if own.is_me { "you" } else { &own.member }))))
            .filter(|own| !own.is_empty())
    };
    let version = agreement.version;
    match (with(Stance::Withdrawn), with(Stance::Declined), with(Stance::Waiting)) {
        (Some(members), ..) => format!("Version {version} cannot come into force: {members} withdrew."),
        (_, Some(members), _) => format!("Version {version} was declined by {members}."),
        (_, _, members) => format!("Version {version} waits for {} to sign.", members.unwrap_or_default()),
    }
}

/// Who has yet to publish a network's latest version, as a sentence.
pub(super) fn awaited(collaboration: &Collaboration) -> Option<String> {
    let document = collaboration.in_force().filter(|_| !collaboration.has_withdrawn())?;
    let (terms, behind) = (document.terms(), collaboration.record.notices.round(document).1);
    let others = terms.members.iter().filter(|own| own.identity != collaboration.me && behind.contains(&own.identity));
    let names = others.map(|own| &own.name[..]).chain(behind.contains(&collaboration.me).then_some("you"));
    let names = Some(in_words(&Vec::from_iter(names))).filter(|own| !own.is_empty())?;
    Some(format!(
        "Runs wait for {names} to publish too, changed or not, so that nobody can tell whose edges have changed."
    ))
}

pub(super) fn info(collaboration: &Collaboration) -> CollaborationInfo {
    let (document, name) = (collaboration.current(), &collaboration.record.name);
    let (terms, me) = (document.terms(), collaboration.number_in(&document));
    let agreements = Vec::from_iter(collaboration.live().iter().map(|own| agreement_info(collaboration, own)));
    let withdrawn = collaboration.record.notices.withdrawn(&document).filter(|_| !collaboration.has_withdrawn());
    let (state, standing) = match (withdrawn.and_then(|own| terms.member_of(own)), collaboration.in_force()) {
        _ if collaboration.has_withdrawn() => (CollaborationState::Withdrawn, Some("You have withdrawn.".to_owned())),
        (_, None) => (CollaborationState::Proposed, None),
        (Some(member), _) => (
            CollaborationState::Stopped,
            Some(format!("Nothing can run, since {} has withdrawn.", terms.members[member].name)),
        ),
        (None, _) => (CollaborationState::Active, Some(format!("Version {} is in force.", document.agreement.version))),
    };
    let leavers =
        terms.members.iter().filter(|own| collaboration.record.notices.has_left_out(own.identity, collaboration.me));
    let leavers = Some(in_words(&Vec::from_iter(leavers.map(|own| &own.name[..]))))
        .filter(|own| !own.is_empty() && state == CollaborationState::Active);
    let left_out = leavers.map(|own| format!("An amendment that leaves you out has been signed by {own}. If it holds, withdraw, so that your worker deletes your rows."));
    let pending = agreements.last().filter(|own| !own.is_in_force && state != CollaborationState::Withdrawn);
    let query = |own: &hadal_agreement::Query| CollaborationQuery {
        name: own.name.clone(),
        sql: with_local_names(own.sql.trim(), name, terms),
        parameters: own.parameters.clone(),
        rule: rule_words(&own.rule),
        recipients: own.recipients.clone(),
        may_ask: terms.numbers(&own.recipients).contains(&me),
    };
    CollaborationInfo {
        id: collaboration.record.id.to_string(),
        name: name.clone(),
        me: terms.members[me].name.clone(),
        members: terms.members.iter().map(|own| own.name.clone()).collect(),
        state,
        line: Vec::from_iter(
            standing.into_iter().chain(awaited(collaboration)).chain(left_out).chain(pending.map(progress)),
        )
        .join(" "),
        needs_me: pending
            .is_some_and(|own| own.signatures.iter().any(|own| own.is_me && own.stance == Stance::Waiting)),
        remedy: withdrawn.and_then(|member| without_withdrawn(terms, member)).map(|own| sentence(own.summary)),
        on: terms.on,
        trust: trust(terms),
        headline: headline(terms),
        tables: terms.tables.iter().map(|table| table_info(collaboration, &document, table)).collect(),
        queries: terms.queries.iter().map(query).collect(),
        network: terms.network.clone(),
        dispute: collaboration.dispute_warning().map(sentence),
        agreements,
    }
}

async fn view(client: &Client, collaboration: &Collaboration, document: &Document) -> Result<AgreementView, Failure> {
    let (info, own) = (agreement_info(collaboration, document), sections(document));
    let is_open = !collaboration.record.notices.has_signed(collaboration.me, document.digest);
    Ok(AgreementView {
        changes: collaboration.in_force().filter(|_| !info.is_in_force).map(|before| difference(before, document)),
        objections: if is_open { objections(client, collaboration, document).await? } else { Vec::new() },
        terms: document.terms().written(),
        sections: own,
        info,
    })
}

impl Engine {
    /// Contacts nobody.
    pub async fn collaborations(&self) -> Result<Vec<CollaborationInfo>, Failure> {
        Ok(self.session()?.client.collaborations()?.iter().map(info).collect())
    }

    pub async fn collaboration(&self, collaboration: &str) -> Result<CollaborationInfo, Failure> {
        Ok(info(&self.session()?.client.collaboration(collaboration)?))
    }

    pub async fn agreement(&self, collaboration: String, agreement: Option<String>) -> Result<AgreementView, Failure> {
        let client = &self.session()?.client;
        let collaboration = client.collaboration(&collaboration)?;
        view(client, &collaboration, &*agreement_of(&collaboration, agreement.as_deref())?).await
    }

    /// Of this workspace's copy, as of the last sync or run.
    pub async fn audit_log(&self, collaboration: String) -> Result<Audit, Failure> {
        let session = self.session()?;
        blocking(move || {
            let Collaboration { record, documents, me } = session.client.collaboration(&collaboration)?;
            let log = session.client.workspace().read(|catalog| catalog.audit_log(&record, 0))?;
            Ok::<_, Failure>(hadal_collab::audit(&log, &documents, me))
        })
        .await
    }
}
