//! Collaborations: drafting and signing their agreements, publishing to them, and asking them.

mod asking;
mod drafting;
mod info;
mod letters;
mod network;
mod objections;
mod publishing;
mod signing;
mod tables;

use std::sync::Arc;

pub(crate) use asking::JointQuery;
pub use drafting::{Drafted, TermsPreview};
use hadal_agreement::Document;
use hadal_client::Collaboration;
use hadal_workspace::{Event, EventKind};
pub use info::{AgreementView, CollaborationInfo, CollaborationState};
pub(crate) use tables::shelved;

use crate::{Failure, FailureKind};

/// The least of a digest that names an agreement. A shorter text is a version.
const SHORT_DIGEST: usize = 12;

fn refusal(message: impl ToString) -> Failure {
    Failure::new(FailureKind::Agreement, message)
}

fn event(collaboration: &str, text: impl ToString) -> Event {
    Event::new(EventKind::Collaboration, text, []).at(collaboration)
}

/// By its version or its digest, and with neither the latest.
fn agreement_of(collaboration: &Collaboration, named: Option<&str>) -> Result<Arc<Document>, Failure> {
    let Some(named) = named else { return Ok(collaboration.latest()) };
    let is_meant = |own: &&Arc<Document>| match named.len() >= SHORT_DIGEST {
        true => own.digest.to_string().starts_with(named),
        false => own.agreement.version.to_string() == named,
    };
    let name = &collaboration.record.name;
    match Vec::from_iter(collaboration.documents.iter().filter(is_meant))[..] {
        [only] => Ok(Arc::clone(only)),
        [] => Err(refusal(format!("{name} has no agreement {named}. `hadal collab show {name}` lists them"))),
        _ => Err(refusal(format!(
            "{name} has more than one version {named}. Name one by its digest, as `hadal collab show {name}` lists it"
        ))),
    }
}

fn sentence(words: impl ToString) -> String {
    Failure::other(words).message
}
