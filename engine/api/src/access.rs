//! The passphrase, the keychain, and locking when nobody is there.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use hadal_plan::counted;
use hadal_workspace::{Event, EventKind, Preferences, Workspace, keychain};
use zeroize::Zeroizing;

use crate::engine::held;
use crate::failure::blocking;
use crate::{Engine, Failure};

const WATCH: Duration = Duration::from_secs(2);

/// By the wall clock, which goes on while a laptop sleeps.
pub(crate) struct Activity {
    last: SystemTime,
    commands: usize,
}

impl Default for Activity {
    fn default() -> Self {
        Self { last: SystemTime::now(), commands: 0 }
    }
}

/// A command that is running.
pub(crate) struct Active<'a>(&'a Engine);

impl Drop for Active<'_> {
    fn drop(&mut self) {
        let mut activity = held(&self.0.activity);
        *activity = Activity { last: SystemTime::now(), commands: activity.commands - 1 };
    }
}

impl Engine {
    pub(crate) fn active(&self) -> Active<'_> {
        held(&self.activity).commands += 1;
        Active(self)
    }

    pub async fn touch(&self) -> Result<(), Failure> {
        self.session().map(drop)
    }

    /// For an engine that serves the app.
    pub async fn lock_when_idle(self: Arc<Self>) {
        loop {
            tokio::time::sleep(WATCH).await;
            let _ = self.lock_if_idle(SystemTime::now()).await;
        }
    }

    pub async fn lock_if_idle(&self, now: SystemTime) -> Result<(), Failure> {
        let (session, minutes) = (self.session()?, self.preferences().await?.idle_minutes);
        let is_working = session.jobs.any(|job| !job.has_ended()) || session.runs.any(|run| run.is_running());
        let is_idle = {
            let activity = held(&self.activity);
            activity.commands == 0
                && now.duration_since(activity.last).is_ok_and(|idle| idle.as_secs() >= u64::from(minutes) * 60)
        };
        if minutes > 0 && is_idle && !is_working { self.lock().await } else { Ok(()) }
    }

    pub async fn preferences(&self) -> Result<Preferences, Failure> {
        Ok(self.session()?.client.workspace().read(|catalog| catalog.get(""))?.unwrap_or_default())
    }

    pub async fn save_preferences(&self, preferences: Preferences) -> Result<(), Failure> {
        let text = match preferences.idle_minutes {
            0 => "Turned off locking when idle.".to_owned(),
            minutes => format!("Set the workspace to lock after {}.", counted(minutes, "idle minute")),
        };
        let event = Event::new(EventKind::Workspace, text, []);
        Ok(self
            .session()?
            .client
            .workspace()
            .write(|catalog| catalog.put(&preferences).and_then(|()| catalog.log(event)))?)
    }

    pub async fn change_passphrase(&self, passphrase: String, new_passphrase: String) -> Result<(), Failure> {
        let (client, old, new) =
            (Arc::clone(&self.session()?.client), Zeroizing::new(passphrase), Zeroizing::new(new_passphrase));
        let changed = new.clone();
        blocking(move || client.workspace().change_passphrase(&old, &changed)).await?;
        self.update_keychain(new).await.map_err(|failure| {
            Failure::other(format!("the passphrase is changed, but the keychain still has the old one. {failure}"))
        })
    }

    pub(crate) async fn update_keychain(&self, passphrase: Zeroizing<String>) -> Result<(), Failure> {
        let folder = self.folder.clone();
        blocking(move || if keychain::is_used(&folder) { keychain::keep(&folder, &passphrase) } else { Ok(()) }).await
    }

    pub async fn set_keychain(&self, passphrase: Option<String>) -> Result<(), Failure> {
        let (client, folder, passphrase) =
            (Arc::clone(&self.session()?.client), self.folder.clone(), passphrase.map(Zeroizing::new));
        blocking(move || {
            let text = match passphrase {
                Some(passphrase) => {
                    Workspace::unlock(&folder, &passphrase)?;
                    keychain::keep(&folder, &passphrase).map(|()| "Put the passphrase in the system's keychain.")?
                }
                None => keychain::forget(&folder).map(|()| "Took the passphrase out of the system's keychain.")?,
            };
            client.workspace().log(Event::new(EventKind::Workspace, text, []))
        })
        .await
    }

    pub async fn unlock_from_keychain(&self) -> Result<(), Failure> {
        let folder = self.folder.clone();
        self.begin(blocking(move || Workspace::unlock(&folder, &keychain::fetch(&folder)?)).await?)
    }
}
