//! From members' cards to terms, and from terms to an agreement that can be signed.

use std::collections::BTreeMap;

use hadal_agreement::{Act, Agreement, Document, Member, Terms};
use hadal_builder::quoted;
use hadal_client::{Client, Collaboration, Exit, LOCAL, Table, table_named};
use hadal_collab::{
    Card, Change, Letter, Section, derive, difference, named_only, offered, read_terms, sections, template,
    without_withdrawn, write_terms,
};
use hadal_crypto::{CollaborationKey, Digest};
use hadal_plan::{ColumnPolicy, ColumnType, same_name};
use hadal_protocol::RELEASE;
use hadal_workspace::now_ms;
use serde::Serialize;
use ts_rs::TS;

use super::info::{CollaborationInfo, info};
use super::letters::take_letter;
use super::objections::brings_back_deleted_rows;
use super::refusal;
use crate::export::deliver;
use crate::failure::blocking;
use crate::inquiry::Inquiry;
use crate::{Engine, Failure, FailureKind};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Drafted {
    pub collaboration: CollaborationInfo,
    /// The digest of its latest agreement.
    pub agreement: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct TermsPreview {
    pub sections: Vec<Section>,
    /// For an amendment.
    pub changes: Option<Vec<Change>>,
}

/// For each column: the bytes of its longest text, where its policy does not bound that.
async fn longest(inquiry: &Inquiry, table: &Table) -> Result<Vec<u64>, Failure> {
    let length = |(at, column): (usize, &ColumnPolicy)| match column.column_type {
        _ if column.secure.width.is_some() || column.values.is_some() => format!("0 AS c{at}"),
        ColumnType::Text => format!("CAST(MAX(OCTET_LENGTH({})) AS BIGINT) AS c{at}", quoted(&column.name)),
        ColumnType::Binary => {
            format!("CAST(MAX(OCTET_LENGTH(ENCODE({}, 'hex'))) / 2 AS BIGINT) AS c{at}", quoted(&column.name))
        }
        _ => format!("0 AS c{at}"),
    };
    let lengths = Vec::from_iter(table.facts.policy.columns.iter().enumerate().map(length)).join(", ");
    inquiry.counts(&format!("SELECT {lengths}, COUNT(*) FROM {}", quoted(&table.facts.name))).await
}

/// Each contribution's, with the version at which it is pinned.
fn shapes(document: &Document) -> BTreeMap<Digest, u64> {
    let contributions =
        document.terms().tables.iter().flat_map(|table| table.contributions.iter().map(move |own| (table, own)));
    contributions.map(|(table, own)| (document.shape(table, own), document.pinned_at(table, own))).collect()
}

/// The next version of a collaboration, or the first of a new one.
async fn document(client: &Client, terms: Terms, of: Option<&Collaboration>) -> Result<Document, Failure> {
    let (drafter, unsound) = (client.workspace().identity().public(), |fault: String| {
        refusal(format!("these terms cannot be an agreement: {fault}"))
    });
    let plans = derive(&terms).await.map_err(unsound)?;
    if of.is_some_and(|own| own.current().terms().network.is_some() != terms.network.is_some()) {
        return Err(unsound(
            "an amendment cannot turn tables into a network, or back. Draft a new collaboration".to_owned(),
        ));
    } else if terms.member_of(drafter).is_none() {
        return Err(unsound("this workspace is not among its members. Add your own card".to_owned()));
    }
    let (collaboration, key, version, since) = match of.map(Collaboration::latest) {
        Some(last) => {
            (last.agreement.collaboration, last.agreement.key.clone(), last.agreement.version + 1, last.agreement.since)
        }
        None => (Digest(hadal_crypto::random()), CollaborationKey::generate(), 1, now_ms()),
    };
    let agreement = Agreement {
        format: Agreement::FORMAT,
        collaboration,
        key,
        version,
        since,
        drafter,
        release: RELEASE.to_owned(),
        terms,
        plans,
        pinned_at: BTreeMap::new(),
    };
    let document = agreement.document().map_err(|fault| unsound(fault.0))?;
    let Some(current) = of.map(Collaboration::current) else { return Ok(document) };
    let kept = shapes(&current);
    let since = shapes(&document).into_keys().map(|shape| (shape, kept.get(&shape).copied().unwrap_or(version)));
    Agreement { pinned_at: since.filter(|(_, version)| *version > 1).collect(), ..agreement }
        .document()
        .map_err(|fault| unsound(fault.0))
}

pub(super) async fn draft(client: &Client, terms: Terms, of: Option<&Collaboration>) -> Result<Drafted, Failure> {
    let is_same = |own: &Document| {
        write_terms(own.terms()).is_ok_and(|text| Ok(text) == write_terms(&terms)) && own.agreement.release == RELEASE
    };
    let (collaboration, agreement) = match of {
        Some(own) if own.has_withdrawn() => {
            return Err(refusal(format!("you have withdrawn from {}. Draft a new collaboration", own.record.name)));
        }
        Some(own) if own.live().len() == 1 && own.in_force().is_some_and(|own| is_same(own)) => {
            return Err(refusal("those terms are the ones in force. Change one, to amend them"));
        }
        // A second click drafts no second version.
        Some(own) if is_same(&own.latest()) && !brings_back_deleted_rows(own, &own.latest()) => {
            (own.clone(), own.latest().digest)
        }
        None if client.collaborations()?.iter().any(|own| same_name(&own.record.name, &terms.name)) => {
            return Err(refusal(format!(
                "there is already a collaboration {0}. Amend it (`hadal collab amend {0} FILE`), or give this one another name",
                terms.name
            )));
        }
        _ => {
            let Document { text, digest, agreement, .. } = document(client, terms, of).await?;
            let notices = vec![client.notice(agreement.collaboration, Act::Drafted(digest))];
            (
                take_letter(client, Letter { format: Letter::FORMAT.to_owned(), documents: vec![text], notices })?.0,
                digest,
            )
        }
    };
    Ok(Drafted { collaboration: info(&collaboration), agreement: agreement.to_string() })
}

pub(super) fn read_cards(texts: &[String]) -> Result<Vec<Card>, Failure> {
    let mut cards = Vec::<Card>::new();
    for (number, text) in (1..).zip(texts) {
        let card = Card::read(text.trim_start_matches('\u{feff}'))
            .map_err(|why| Failure::new(FailureKind::File, format!("cannot read card {number}: {why}")))?;
        if cards.iter().any(|own| own.member.identity == card.member.identity) {
            let name = card.member.name;
            return Err(refusal(format!(
                "two of the cards are from the workspace of {name}. Give one for each member"
            )));
        }
        cards.push(card);
    }
    Ok(cards)
}

impl Engine {
    pub async fn write_card(
        &self,
        member: String,
        site: String,
        tables: Vec<String>,
        names_only: Option<bool>,
        path: Option<String>,
    ) -> Result<Vec<u8>, Failure> {
        self.allow_output(path.as_ref())?;
        let client = &self.session()?.client;
        client.restrictions().check_exit(Exit::Sharing)?;
        let (site, all, name) = (client.site(&site)?, client.tables()?, member.trim().to_owned());
        let [worker] = &site.workers[..] else {
            let why = if site.name == LOCAL {
                "runs only while Hadal does, where no other member can reach it"
            } else {
                "has several workers"
            };
            return Err(refusal(format!(
                "a member needs one worker of its own, and the site {} {why}. Add one with `hadal site add`",
                site.name
            )));
        };
        if name.is_empty() {
            return Err(refusal("say what the other members are to call you"));
        }
        client.open_mailbox(&site).await?;
        let (mut offers, mut oblivious_at_home) = (Vec::new(), false);
        for table in tables.iter().map(|name| table_named(&all, name)?.owned()).collect::<Result<Vec<_>, _>>()? {
            let longest = longest(&Inquiry::new(client, vec![table.clone()]), table).await?;
            let offer = offered(&name, &table.facts.name, &table.facts.policy, table.facts.rows, &longest);
            offers.push(if names_only == Some(true) { named_only(offer) } else { offer });
            oblivious_at_home |= client.is_padded(table.facts.protection);
        }
        let (identity, mailbox) = (client.workspace().identity().public(), client.workspace().mailbox());
        let member = Member { name, identity, worker: worker.to_string(), mailbox, oblivious_at_home };
        let card =
            Card { format: Card::FORMAT.to_owned(), member, enclaves: site.policy.clone().into(), tables: offers };
        self.note_export(None, "a member's card", [], path.as_ref())?;
        blocking(move || deliver(path, |output| writeln!(output, "{}", serde_json::to_string_pretty(&card)?))).await
    }

    pub async fn terms_from_cards(&self, name: String, cards: Vec<String>) -> Result<Terms, Failure> {
        Ok(template(name, read_cards(&cards)?))
    }

    pub async fn read_terms(&self, text: String) -> Result<Terms, Failure> {
        read_terms(&text).map_err(|why| Failure::new(FailureKind::File, format!("cannot read the terms: {why}")))
    }

    pub async fn write_terms(&self, terms: Terms) -> Result<String, Failure> {
        write_terms(&terms).map_err(Failure::policy)
    }

    pub async fn preview_terms(&self, terms: Terms, collaboration: Option<String>) -> Result<TermsPreview, Failure> {
        let client = &self.session()?.client;
        let of = collaboration.map(|name| client.collaboration(&name)).transpose()?;
        let own = document(client, terms, of.as_ref()).await?;
        Ok(TermsPreview { changes: of.map(|of| difference(&of.current(), &own)), sections: sections(&own) })
    }

    pub async fn draft_agreement(&self, terms: Terms, collaboration: Option<String>) -> Result<Drafted, Failure> {
        let client = &self.session()?.client;
        draft(client, terms, collaboration.map(|name| client.collaboration(&name)).transpose()?.as_ref()).await
    }

    pub async fn draft_without_withdrawn(&self, collaboration: String) -> Result<Drafted, Failure> {
        let client = &self.session()?.client;
        let collaboration = client.collaboration(&collaboration)?;
        let mut terms = collaboration.current().terms().clone();
        let gone = |member: &&Member| {
            collaboration.record.notices.stance(member.identity, Digest([0; 32])) == hadal_agreement::Stance::Withdrawn
        };
        for member in collaboration.current().terms().members.iter().filter(gone) {
            let rest = without_withdrawn(&terms, member.identity);
            terms = rest
                .ok_or_else(|| {
                    refusal(format!(
                        "too few members or tables are left to go on without {}. Amend the terms with another member",
                        member.name
                    ))
                })?
                .terms;
        }
        draft(client, terms, Some(&collaboration)).await
    }
}
