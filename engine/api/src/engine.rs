//! The engine, and locking and unlocking its workspace.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use hadal_attest::Verifier;
use hadal_ciphertext_owner::Ciphertext;
use hadal_client::{Client, Restrictions, Setup};
use hadal_enclave_owner::Enclave;
use hadal_oblivious_owner::Oblivious;
use hadal_plan::Protection;
use hadal_planner::Protector;
use hadal_shares_owner::Shares;
use hadal_workspace::{Workspace, keychain};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;
use zeroize::Zeroizing;

use crate::access::Activity;
use crate::builder::Described;
use crate::failure::blocking;
use crate::jobs::Job;
use crate::queries::Run;
use crate::reports::Previewed;
use crate::uploads::Upload;
use crate::{Failure, FailureKind};

/// In the order in which they are recommended, where several suit the servers.
pub const PROTECTORS: &[&dyn Protector] = &[&Enclave, &Oblivious, &Ciphertext, &Shares];
pub const QUICK_BUILD: bool = cfg!(debug_assertions);

pub struct Engine {
    pub(crate) folder: PathBuf,
    setup: Setup,
    session: Mutex<Option<Arc<Session>>>,
    /// Not the session's, because a backup is uploaded before there is one.
    pub(crate) uploads: Registry<Upload>,
    pub(crate) activity: Mutex<Activity>,
    /// A browser has no paths, and its token must not reach the files of this account.
    pub(crate) refuses_paths: AtomicBool,
}

/// All that exists only while the workspace is unlocked.
pub(crate) struct Session {
    pub(crate) client: Arc<Client>,
    pub(crate) jobs: Registry<Job>,
    pub(crate) runs: Registry<Run>,
    pub(crate) previews: Arc<Registry<Previewed>>,
    pub(crate) described: Described,
    /// Stops the cards that are running, by their report's id.
    pub(crate) running: Mutex<HashMap<String, CancellationToken>>,
    /// Locking stops whatever is running, so that nothing keeps the keys.
    pub(crate) locked: CancellationToken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum WorkspaceState {
    Absent,
    Locked,
    Unlocked,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub workspace: WorkspaceState,
    pub path: String,
    pub identity: Option<String>,
    pub version: String,
    pub quick_build: bool,
    /// The passphrase is in the system's keychain.
    pub keychain: bool,
    /// Those that this version has.
    pub protections: Vec<Protection>,
}

/// Intel's root, and the worker that lies beside the running program, or else that program itself.
pub fn bundled_setup() -> Setup {
    let program = std::env::current_exe().unwrap_or_default();
    let beside = program.with_file_name(format!("hadal-worker{}", std::env::consts::EXE_SUFFIX));
    let worker_program = if beside.exists() { beside } else { program };
    Setup {
        worker_program,
        verifier: Verifier::intel(),
        protectors: PROTECTORS,
        restrictions: Restrictions::usual_files(),
    }
}

pub(crate) fn held<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn fresh_id() -> String {
    hex::encode(hadal_crypto::random::<12>())
}

impl Engine {
    pub fn new(folder: PathBuf, setup: Setup) -> Arc<Self> {
        let (session, uploads, activity, refuses_paths) = Default::default();
        Arc::new(Self { folder, setup, session, uploads, activity, refuses_paths })
    }

    pub(crate) fn session(&self) -> Result<Arc<Session>, Failure> {
        held(&self.session)
            .clone()
            .ok_or_else(|| Failure::new(FailureKind::Locked, "the workspace is locked. Unlock it first"))
    }

    /// Every path that a command names passes through here.
    pub(crate) fn allow_path(&self, path: Option<&String>) -> Result<(), Failure> {
        match path.is_some() && self.refuses_paths.load(Ordering::Relaxed) {
            true => Err(Failure::new(FailureKind::File, "a browser cannot name a path. Upload or download the file")),
            false => Ok(()),
        }
    }

    /// A second window that unlocks joins the session of the first.
    pub(crate) fn begin(&self, workspace: Workspace) -> Result<(), Failure> {
        let client = Client::new(workspace, self.setup.clone())?;
        let (jobs, runs, previews, described, running) = Default::default();
        held(&self.session).get_or_insert(Arc::new(Session {
            client,
            jobs,
            runs,
            previews,
            described,
            running,
            locked: CancellationToken::new(),
        }));
        Ok(())
    }

    pub async fn status(&self) -> Result<Status, Failure> {
        let identity = self.session().ok().map(|session| session.client.workspace().identity().public().to_string());
        let workspace = match &identity {
            Some(_) => WorkspaceState::Unlocked,
            None if Workspace::exists(&self.folder) => WorkspaceState::Locked,
            None => WorkspaceState::Absent,
        };
        let (path, version) = (self.folder.display().to_string(), env!("CARGO_PKG_VERSION").to_owned());
        let protections = self.setup.protectors.iter().map(|protector| protector.leakage().protection()).collect();
        Ok(Status {
            workspace,
            path,
            identity,
            version,
            quick_build: QUICK_BUILD,
            keychain: keychain::is_used(&self.folder),
            protections,
        })
    }

    pub async fn restrictions(&self) -> Result<Vec<String>, Failure> {
        Ok(self.session()?.client.restrictions().lines())
    }

    pub async fn create_workspace(&self, passphrase: String) -> Result<String, Failure> {
        // Otherwise the workspace would be made, and its recovery key never shown.
        Restrictions::read(&self.setup.restrictions)?;
        let (folder, passphrase) = (self.folder.clone(), Zeroizing::new(passphrase));
        let (workspace, recovery_key) = blocking(move || Workspace::create(&folder, &passphrase)).await?;
        self.begin(workspace)?;
        Ok(recovery_key.spell().to_string())
    }

    pub async fn unlock(&self, passphrase: String) -> Result<(), Failure> {
        let (folder, passphrase) = (self.folder.clone(), Zeroizing::new(passphrase));
        self.begin(blocking(move || Workspace::unlock(&folder, &passphrase)).await?)
    }

    pub async fn recover(&self, recovery_key: String, new_passphrase: String) -> Result<(), Failure> {
        let (folder, key, passphrase) =
            (self.folder.clone(), Zeroizing::new(recovery_key), Zeroizing::new(new_passphrase));
        let kept = passphrase.clone();
        self.begin(blocking(move || Workspace::recover(&folder, &key, &passphrase)).await?)?;
        // The keychain may be just what was lost. If it keeps the old passphrase, that is only asked for again.
        let _ = self.update_keychain(kept).await;
        Ok(())
    }

    pub async fn lock(&self) -> Result<(), Failure> {
        if let Some(session) = held(&self.session).take() {
            session.locked.cancel();
        }
        self.uploads.clear();
        Ok(())
    }
}

/// Things that a caller knows by an id.
pub(crate) struct Registry<T>(Mutex<HashMap<String, Arc<T>>>);

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Registry<T> {
    pub(crate) fn add(&self, entry: Arc<T>) -> String {
        let id = fresh_id();
        held(&self.0).insert(id.clone(), entry);
        id
    }

    pub(crate) fn get(&self, id: &str) -> Result<Arc<T>, Failure> {
        held(&self.0).get(id).cloned().ok_or_else(|| Failure::other("this is no longer open. Start it again"))
    }

    pub(crate) fn any(&self, holds: impl Fn(&T) -> bool) -> bool {
        held(&self.0).values().any(|entry| holds(entry))
    }

    /// Of the entries that have ended, forgets all but the latest `count`.
    pub(crate) fn keep_latest(&self, count: usize, ended_at: impl Fn(&T) -> Option<Instant>) {
        let mut entries = held(&self.0);
        let mut ended = Vec::from_iter(entries.iter().filter_map(|(id, entry)| Some((ended_at(entry)?, id.clone()))));
        ended.sort();
        for (_, id) in ended.iter().rev().skip(count) {
            entries.remove(id);
        }
    }

    pub(crate) fn clear(&self) {
        held(&self.0).clear();
    }

    pub(crate) fn remove(&self, id: &str) -> Option<Arc<T>> {
        held(&self.0).remove(id)
    }
}
