use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use datafusion::execution::runtime_env::RuntimeEnv;
use hadal_agreement::Document;
use hadal_attest::Verifier;
use hadal_crypto::{Digest, PublicIdentity};
use hadal_plan::{Profile, Protection};
use hadal_planner::Protector;
use hadal_workspace::Workspace;

use crate::connection::Connection;
use crate::local::LocalWorker;
use crate::{ClientError, Dealings, Restrictions};

const LOCAL_FINISH_MEMORY: usize = 4 << 30;

/// What a client is made from, besides its workspace.
#[derive(Clone)]
pub struct Setup {
    /// `hadal-worker`, for the site `local`.
    pub worker_program: PathBuf,
    pub verifier: Verifier,
    pub protectors: &'static [&'static dyn Protector],
    /// The administrator's files, which need not exist.
    pub restrictions: Vec<PathBuf>,
}

pub struct Client {
    pub(crate) workspace: Workspace,
    pub(crate) setup: Setup,
    restrictions: Restrictions,
    pub(crate) environment: Arc<RuntimeEnv>,
    pub(crate) local: [tokio::sync::Mutex<Option<LocalWorker>>; crate::sites::PARTIES],
    /// Attested connections between requests, by site and worker.
    pub(crate) idle: Mutex<HashMap<(String, usize), Vec<Connection>>>,
    /// When each of the pools' workers was last found to be away.
    pub(crate) away: Mutex<HashMap<PublicIdentity, Instant>>,
    pub(crate) profile: Mutex<Profile>,
    /// Agreements that have been read, with the plans of theirs that have been checked.
    pub(crate) documents: Mutex<HashMap<Digest, Arc<Document>>>,
}

pub(crate) fn held<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Client {
    pub fn new(workspace: Workspace, setup: Setup) -> Result<Arc<Self>, ClientError> {
        let environment = hadal_runtime::environment(LOCAL_FINISH_MEMORY, workspace.scratch())?;
        let profile = Mutex::new(workspace.read(|catalog| catalog.get(""))?.unwrap_or_default());
        Ok(Arc::new(Self {
            profile,
            restrictions: Restrictions::read(&setup.restrictions)?,
            workspace,
            setup,
            environment,
            local: Default::default(),
            idle: Default::default(),
            away: Default::default(),
            documents: Default::default(),
        }))
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn restrictions(&self) -> &Restrictions {
        &self.restrictions
    }

    pub fn environment(&self) -> Arc<RuntimeEnv> {
        Arc::clone(&self.environment)
    }

    pub fn profile(&self) -> Profile {
        held(&self.profile).clone()
    }

    /// `record` says whether what it added is worth storing.
    pub(crate) fn learn(self: &Arc<Self>, record: impl FnOnce(&mut Profile) -> bool) {
        let mut profile = held(&self.profile);
        if record(&mut profile) {
            let (client, profile) = (Arc::clone(self), profile.clone());
            // Only the choice between plans depends on it.
            tokio::task::spawn_blocking(move || client.workspace.write(|catalog| catalog.put(&profile)));
        }
    }

    /// Once a query has ended, since its every attempt must be planned alike.
    pub fn learn_from(self: &Arc<Self>, dealings: &Dealings) {
        for (site, own) in held(&dealings.exchanged).iter() {
            self.learn(|profile| profile.record_joint(site, own.traffic, own.seconds, own.round));
        }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn protectors(&self) -> &'static [&'static dyn Protector] {
        self.setup.protectors
    }

    pub fn protector(&self, protection: Protection) -> Result<&'static dyn Protector, ClientError> {
        let found = self.protectors().iter().find(|protector| protector.leakage().protection() == protection);
        found.copied().ok_or(ClientError::Unavailable(protection))
    }

    /// Whether nothing that this client does to such a table may depend on its rows.
    pub fn is_padded(&self, protection: Protection) -> bool {
        self.protector(protection).is_ok_and(|protector| protector.leakage().is_padded())
    }
}
