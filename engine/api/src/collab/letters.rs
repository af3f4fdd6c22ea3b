//! How agreements and notices travel: as a file, or through the members' workers.

use std::sync::Arc;

use futures::future::join_all;
use hadal_agreement::{Act, CLOCK_SLACK, Document, Member, Notice, Statement};
use hadal_client::{Client, Collaboration, Exit, free_name};
use hadal_collab::Letter;
use hadal_plan::same_name;
use hadal_workspace::{CollaborationRecord, now_ms};

use super::info::info;
use super::{Drafted, event, refusal, sentence};
use crate::export::deliver;
use crate::failure::blocking;
use crate::{Engine, Failure, FailureKind, Summary};

/// So that no member can use up the versions.
const MAX_VERSION: u64 = 1 << 32;

fn letter(collaboration: &Collaboration, is_wanted: impl Fn(&Document) -> bool) -> Vec<u8> {
    let documents = collaboration.live().iter().filter(|own| is_wanted(own)).map(|own| own.text.clone()).collect();
    let letter = Letter { format: Letter::FORMAT.to_owned(), documents, notices: collaboration.record.notices.all() };
    serde_json::to_vec(&letter).expect("a letter is plain data")
}

/// Only a member may propose an agreement, and must have put its name to that.
fn is_proposed(document: &Document, known: Option<&Collaboration>, notices: &[Statement<Notice>]) -> bool {
    let agreement = &document.agreement;
    let is_drafted = |own: &Statement<Notice>| {
        own.signer == agreement.drafter
            && own.open().is_some_and(|own| matches!(own.act, Act::Drafted(digest) if digest == document.digest))
    };
    let follows = |current: Arc<Document>| {
        let is_alike =
            (current.agreement.key.tag(&[]), current.agreement.since) == (agreement.key.tag(&[]), agreement.since);
        is_alike && current.terms().member_of(agreement.drafter).is_some()
    };
    let is_sound = agreement.version < MAX_VERSION && agreement.since <= now_ms() + CLOCK_SLACK;
    is_sound
        && document.terms().member_of(agreement.drafter).is_some()
        && notices.iter().any(is_drafted)
        && known.map(Collaboration::current).is_none_or(follows)
}

/// Returns the collaboration, and whether an agreement in it is new here. Or says why not, as the end of a sentence.
pub(super) fn take_letter(
    client: &Client,
    Letter { documents, notices, .. }: Letter,
) -> Result<(Collaboration, bool), Failure> {
    let (me, unfit) = (client.workspace().identity().public(), |why: &str| {
        Failure::new(FailureKind::File, format!("cannot take that agreement: {why}"))
    });
    let mut documents =
        documents.into_iter().map(Document::read).collect::<Result<Vec<_>, _>>().map_err(|fault| unfit(&fault.0))?;
    documents.retain(|own| own.terms().member_of(me).is_some());
    let first = documents
        .first()
        .ok_or_else(|| unfit("this workspace is not among its members. Send its drafter your card"))?;
    let (id, called) = (first.agreement.collaboration, first.terms().name.clone());
    client.workspace().try_write(|catalog| {
        let all = client.collaborations_in(catalog)?;
        let name = free_name(&called, |name| all.iter().any(|own| same_name(&own.record.name, name)));
        let (mut known, mut is_new) = (all.into_iter().find(|own| own.record.id == id), false);
        let mut is_known = false;
        for document in documents.into_iter().filter(|own| own.agreement.collaboration == id) {
            is_known |= known.as_ref().is_some_and(|own| own.document(document.digest).is_some());
            if known.as_ref().is_none_or(|own| own.document(document.digest).is_none())
                && is_proposed(&document, known.as_ref(), &notices)
            {
                let own = known.get_or_insert_with(|| Collaboration {
                    record: CollaborationRecord::new(id, name.clone()),
                    documents: Vec::new(),
                    me,
                });
                let verb = if document.agreement.drafter == me { "Drafted" } else { "Received" };
                catalog.log(event(
                    &own.record.name,
                    format!("{verb} version {}, {}.", document.agreement.version, document.digest),
                ))?;
                own.keep(catalog, document)?;
                own.record.notices.absorb(notices.clone(), &own.documents, now_ms());
                is_new = true;
            }
        }
        let mut known = known
            .filter(|_| is_known || is_new)
            .ok_or_else(|| unfit("its drafter has not signed for it, so it may have been altered. Ask for it again"))?;
        known.record.notices.absorb(notices, &known.documents, now_ms());
        catalog.put(&known.record)?;
        Ok((known, is_new))
    })
}

/// Returns a warning for each member that it could not reach.
async fn post(client: &Client, collaboration: &Collaboration) -> Vec<String> {
    let (live, mut members) = (collaboration.live(), Vec::<&Member>::new());
    for member in live.iter().rev().flat_map(|own| &own.terms().members) {
        if member.identity != collaboration.me && members.iter().all(|own| own.identity != member.identity) {
            members.push(member);
        }
    }
    let mut posts = Vec::new();
    for member in members {
        let letter = letter(collaboration, |own| own.terms().member_of(member.identity).is_some());
        posts.push(async move { client.post(member, &letter).await });
    }
    let name = &collaboration.record.name;
    let failures = join_all(posts).await.into_iter().filter_map(Result::err);
    failures
        .map(|error| {
            format!("{} Then send it again (`hadal collab send {name}`), or give them the file.", sentence(error))
        })
        .collect()
}

/// Tells this workspace's worker, which tells the others', and if it `posts` leaves a letter for each member too.
pub(super) async fn announce(client: &Client, collaboration: &Collaboration, posts: bool) -> Vec<String> {
    let (collaboration, troubles) = match client.sync_collaboration(collaboration).await {
        Ok((now, troubles)) => (now, Vec::from_iter(troubles.into_iter().map(sentence))),
        Err(error) => {
            let name = &collaboration.record.name;
            (
                collaboration.clone(),
                vec![format!(
                    "Your worker has not been told. {} Then sync (`hadal collab sync {name}`).",
                    sentence(error)
                )],
            )
        }
    };
    [troubles, if posts { post(client, &collaboration).await } else { Vec::new() }].concat()
}

async fn fetch_letters(client: &Client, summary: &mut Summary) -> Result<(), Failure> {
    for site in client.mailboxes()? {
        let take = |letters: Vec<Vec<u8>>| {
            for letter in letters {
                let letter = Letter::read(&letter).map_err(|why| Failure::new(FailureKind::File, why));
                match letter.and_then(|letter| take_letter(client, letter)) {
                    Ok((own, true)) => summary.notes.push(format!(
                        "Version {} of {} has come.",
                        own.latest().agreement.version,
                        own.record.name
                    )),
                    Ok(_) => {}
                    Err(failure) if failure.kind == FailureKind::File => {
                        summary.warnings.push(format!("A letter at {} was dropped. {failure}", site.name))
                    }
                    Err(failure) => return Err(failure),
                }
            }
            Ok(())
        };
        let fetched = client.empty_mailbox(&site, take).await;
        summary.warnings.extend(fetched.err().map(|failure| failure.message));
    }
    Ok(())
}

impl Engine {
    /// Fetches letters, and brings one collaboration or all up to date with their workers.
    pub async fn sync_collaborations(&self, collaboration: Option<String>) -> Result<Summary, Failure> {
        let (client, mut summary) = (&self.session()?.client, Summary::of(""));
        fetch_letters(client, &mut summary).await?;
        let all = match &collaboration {
            Some(name) => vec![client.collaboration(name)?],
            None => client.collaborations()?,
        };
        let mut tasks = Vec::new();
        for own in all {
            let name = &own.record.name;
            let about = |words: String| sentence(format!("in {name}, {words}"));
            match client.sync_collaboration(&own).await {
                Ok((now, troubles)) => {
                    summary.warnings.extend(troubles.into_iter().map(about));
                    let is_behind = now.in_force().is_some_and(|own| now.record.notices.round(own).1.contains(&now.me));
                    let publish = format!(
                        "nothing can run until you publish too, changed or not (`hadal collab publish {name} network`)"
                    );
                    tasks.extend(now.dispute_warning().into_iter().chain(is_behind.then_some(publish)).map(about));
                }
                Err(error) if collaboration.is_some() => return Err(error.into()),
                Err(error) => summary.warnings.push(sentence(format!("in {name}, {error}"))),
            }
        }
        summary.done = if summary.warnings.is_empty() { "Up to date." } else { "Not all is up to date." }.to_owned();
        summary.warnings.extend(tasks);
        Ok(summary)
    }

    pub async fn send_agreement(&self, collaboration: String) -> Result<Summary, Failure> {
        let client = &self.session()?.client;
        client.restrictions().check_exit(Exit::Sharing)?;
        let collaboration = client.collaboration(&collaboration)?;
        match post(client, &collaboration).await {
            warnings if warnings.is_empty() => Ok(Summary::of("Left it at every member's worker.")),
            warnings => Err(refusal(format!("not every member has it. {}", warnings.join(" ")))),
        }
    }

    pub async fn export_agreement(&self, collaboration: String, path: Option<String>) -> Result<Vec<u8>, Failure> {
        let collaboration = self.session()?.client.collaboration(&collaboration)?;
        self.note_export(
            Some(Exit::Sharing),
            &format!("the agreement of {}", collaboration.record.name),
            [],
            path.as_ref(),
        )?;
        blocking(move || deliver(path, |output| output.write_all(&letter(&collaboration, |_| true)))).await
    }

    /// Signs nothing, and contacts nobody.
    pub async fn open_agreement(&self, text: String) -> Result<Drafted, Failure> {
        let letter = Letter::read(text.trim_start_matches('\u{feff}').as_bytes());
        let letter = letter.map_err(|why| Failure::new(FailureKind::File, format!("cannot open that file: {why}")))?;
        let collaboration = take_letter(&self.session()?.client, letter)?.0;
        Ok(Drafted { agreement: collaboration.latest().digest.to_string(), collaboration: info(&collaboration) })
    }
}
