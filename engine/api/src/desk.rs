//! History, and the app's open tabs.

use hadal_workspace::{Desk, HistoryEntry};

use crate::failure::blocking;
use crate::{Engine, Failure};

pub(crate) const HISTORY_LENGTH: u32 = 1000;

impl Engine {
    /// The latest first.
    pub async fn history(&self) -> Result<Vec<HistoryEntry>, Failure> {
        Ok(self.session()?.client.workspace().read(|catalog| catalog.all())?.into_iter().rev().collect())
    }

    pub async fn clear_history(&self) -> Result<(), Failure> {
        let session = self.session()?;
        blocking(move || session.client.workspace().write(|catalog| catalog.keep_latest::<HistoryEntry>(0))).await
    }

    pub async fn desk(&self) -> Result<Desk, Failure> {
        Ok(self.session()?.client.workspace().read(|catalog| catalog.get(""))?.unwrap_or_default())
    }

    pub async fn save_desk(&self, desk: Desk) -> Result<(), Failure> {
        let session = self.session()?;
        blocking(move || session.client.workspace().write(|catalog| catalog.put(&desk))).await
    }
}
