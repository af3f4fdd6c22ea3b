//! Saved queries and reports: keeping them, running their cards, and exporting them.

mod cards;
mod definitions;
mod export;
mod prepare;
mod saved;
mod store;

pub use cards::{CardState, ReportState};
pub(crate) use export::Previewed;
pub use export::{DocumentFormat, ExportPreview};
use hadal_workspace::Transaction;

use crate::failure::blocking;
use crate::{Engine, Failure};

const MAX_NAME_CHARS: usize = 200;

impl Engine {
    /// One transaction, of which a refusal leaves nothing.
    async fn transact<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let session = self.session()?;
        blocking(move || session.client.workspace().try_write(work)).await
    }
}

fn check_name(name: &str, what: &str) -> Result<(), Failure> {
    match name.is_empty() || name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
        true => {
            Err(Failure::other(format!("give the {what} a name of up to {MAX_NAME_CHARS} characters, on one line")))
        }
        false => Ok(()),
    }
}

/// Refuses a save that was not made from the stored revision.
fn check_revision(stored: Option<u64>, revision: u64, name: &str) -> Result<(), Failure> {
    match stored {
        Some(stored) if stored == revision => Ok(()),
        Some(_) => Err(Failure::other(format!(
            "{name} has been changed elsewhere since it was opened. Open it again, or save a copy"
        ))),
        None => Err(Failure::other(format!("{name} has been deleted. Save it as a new one"))),
    }
}
