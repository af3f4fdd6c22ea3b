use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use datafusion::execution::runtime_env::RuntimeEnv;
use hadal_attest::{Attester, Evidence};
use hadal_crypto::{Identity, PublicIdentity};
use hadal_pool::Door;
use hadal_protocol::{Acceptor, Fault, Greeting, Peer, Request, WorkerUrl};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::collab::{self, Collaborations, Mailboxes};
use crate::collateral::Pccs;
use crate::connection::Connection;
use crate::grant::Grants;
use crate::storage::{self, Charge, Depot, Shelf, Usage};
use crate::threads::{Threads, blocking};
use crate::turns::Turns;
use crate::{Access, Journal, Settings, Size, explain};

const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How long requests in progress may take to end, once the worker is asked to stop.
const GRACE: Duration = Duration::from_secs(5);

pub(crate) struct Shared {
    pub(crate) settings: Settings,
    /// Begins as that of the settings.
    pub(crate) access: watch::Sender<Access>,
    pub(crate) depot: Arc<dyn Depot>,
    pub(crate) usage: Usage,
    pub(crate) environment: Arc<RuntimeEnv>,
    pub(crate) queries: Threads,
    pub(crate) turns: Turns,
    /// Held by the oblivious query that is running.
    pub(crate) machine: Arc<tokio::sync::Mutex<()>>,
    /// Held for each job that is done for another worker. With one lock for both, two leads could wait for each other.
    pub(crate) helping: Arc<tokio::sync::Mutex<()>>,
    pub(crate) identity: Identity,
    pub(crate) grants: Grants,
    pub(crate) journal: Arc<Journal>,
    pub(crate) connections: TaskTracker,
    pub(crate) door: Door,
    pub(crate) collaborations: Collaborations,
    acceptor: Arc<Acceptor>,
}

pub struct Worker {
    listener: TcpListener,
    url: WorkerUrl,
    monitor: Option<SocketAddr>,
    shared: Arc<Shared>,
    _chores: Vec<AbortOnDropHandle<()>>,
}

impl Shared {
    /// Blocks.
    fn open(settings: Settings) -> io::Result<Self> {
        let scratch = settings.data.join("scratch");
        let identity = fs::create_dir_all(&scratch)
            .and_then(|()| storage::identity(&settings.data))
            .map_err(explain(format!("cannot use the data folder {}", settings.data.display())))?;
        let depot = storage::depot(&settings)?;
        storage::remember(&*depot, &settings.data)?;
        let acceptor = Arc::new(Acceptor::new(&identity)?);
        Ok(Self {
            access: watch::Sender::new(settings.access.clone()),
            depot,
            usage: Usage::default(),
            environment: hadal_runtime::environment(settings.memory_limit, scratch)?,
            queries: Threads::for_queries(settings.threads)?,
            turns: Turns::new(settings.queries),
            machine: Arc::default(),
            helping: Arc::default(),
            grants: Grants::default(),
            journal: Arc::new(Journal::open(settings.log.as_deref())?),
            connections: TaskTracker::new(),
            door: Door::new(Arc::clone(&acceptor), Handle::current()),
            collaborations: Collaborations::open(&settings, &identity)
                .map_err(explain("cannot read its collaborations".into()))?,
            acceptor,
            identity,
            settings,
        })
    }

    pub(crate) fn allows(&self, workspace: &PublicIdentity) -> bool {
        self.access.borrow().allow.contains(workspace)
    }

    pub(crate) fn check_takes_keys(&self) -> Result<(), Fault> {
        match self.settings.attester {
            Attester::None => Err(Fault::refused("its worker is no enclave, so it does not take keys")),
            _ => Ok(()),
        }
    }

    /// What a workspace has contributed to collaborations counts against its quota. Blocks.
    pub(crate) fn charge(&self, shelf: &Shelf, bytes: u64) -> Result<Charge, Fault> {
        let quota = self.access.borrow().quota_of(&shelf.owner);
        self.usage.charge(
            shelf,
            bytes,
            quota.map(|quota| Size(quota.0.saturating_sub(self.collaborations.bytes_of(shelf.owner)))),
        )
    }

    pub(crate) async fn evidence(self: &Arc<Self>, report_data: [u8; 64]) -> Result<Evidence, Fault> {
        let shared = Arc::clone(self);
        blocking(move || shared.settings.attester.evidence(&report_data).map_err(Fault::refused)).await
    }

    pub(crate) async fn probe(&self) -> Result<(), Fault> {
        let (depot, scratch) = (
            Arc::clone(&self.depot),
            self.settings.shared_folder.clone().unwrap_or_else(|| self.settings.data.join("scratch")),
        );
        blocking(move || Ok(storage::probe(&*depot, &scratch)?)).await
    }
}

async fn listen(address: &str) -> io::Result<TcpListener> {
    TcpListener::bind(address).await.map_err(explain(format!("cannot listen on {address}")))
}

impl Worker {
    pub async fn bind(settings: Settings) -> io::Result<Self> {
        let shared = Arc::new(tokio::task::spawn_blocking(|| Shared::open(settings)).await??);
        let (settings, mut chores, mut monitor) = (&shared.settings, Vec::new(), None);
        let listener = listen(&settings.listen).await?;
        let host = settings.listen.rsplit_once(':').map_or("", |(host, _)| host);
        let address = format!("{host}:{}", listener.local_addr()?.port());
        if let Some(address) = &settings.monitor {
            let listener = listen(address).await?;
            monitor = Some(listener.local_addr()?);
            chores.push(AbortOnDropHandle::new(tokio::spawn(crate::monitor::serve(listener, Arc::clone(&shared)))));
        }
        if let Some(pccs) = Pccs::of(settings)? {
            let (mut pause, shared) = (pccs.refresh(&shared).await, Arc::clone(&shared));
            chores.push(AbortOnDropHandle::new(tokio::spawn(async move {
                loop {
                    tokio::time::sleep(pause).await;
                    pause = pccs.refresh(&shared).await;
                }
            })));
        }
        chores.push(AbortOnDropHandle::new(tokio::spawn(collab::gossip_at_start(Arc::clone(&shared)))));
        let url = WorkerUrl { address, fingerprint: shared.identity.public() };
        Ok(Self { listener, url, monitor, shared, _chores: chores })
    }

    pub fn url(&self) -> &WorkerUrl {
        &self.url
    }

    pub(crate) fn monitor(&self) -> Option<SocketAddr> {
        self.monitor
    }

    /// What is sent here holds at once, for open connections too.
    pub(crate) fn access(&self) -> watch::Sender<Access> {
        self.shared.access.clone()
    }

    pub(crate) fn journal(&self) -> Arc<Journal> {
        Arc::clone(&self.shared.journal)
    }

    pub async fn serve(self, stop: CancellationToken) {
        let connections = &self.shared.connections;
        while let Some(accepted) = stop.run_until_cancelled(self.listener.accept()).await {
            match accepted {
                Ok((socket, from)) => {
                    drop(connections.spawn(admit(Arc::clone(&self.shared), socket, from, stop.clone())))
                }
                // Out of file descriptors, most likely. Waiting lets some connections end.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
        drop(self.listener);
        connections.close();
        let _ = tokio::time::timeout(GRACE, connections.wait()).await;
    }
}

async fn admit(shared: Arc<Shared>, socket: TcpStream, from: SocketAddr, stop: CancellationToken) {
    let accepted = shared.acceptor.accept(socket, Greeting::own(shared.depot.id()), |key| {
        let guest = (shared.grants.expects(&key) || shared.door.expects(&key)).then_some(Peer::Guest(key));
        let peer = guest.or(shared.allows(&key).then_some(Peer::Workspace(key)));
        // Last, since any workspace could name another's identity as its guest's.
        let peer = peer.or_else(|| shared.collaborations.expects(key).then_some(Peer::Guest(key)));
        if peer.is_none() {
            shared.journal.refuse(key, from);
        }
        peer
    });
    match stop.run_until_cancelled(tokio::time::timeout(HANDSHAKE_TIME, accepted)).await {
        Some(Ok(Ok((channel, Peer::Workspace(workspace))))) => {
            let shelf = Shelf::new(shared.settings.tables(), Arc::clone(&shared.depot), workspace);
            // A broken connection concerns only its client, which reports it.
            let _ = Connection { channel, from, shelf, shared, footers: Arc::default(), kept: Vec::new() }
                .serve(stop)
                .await;
        }
        Some(Ok(Ok((mut channel, Peer::Guest(guest))))) => {
            let Ok(Ok(first)) = tokio::time::timeout(HANDSHAKE_TIME, channel.receive()).await else { return };
            match first.0 {
                Request::Visit { ticket } => match shared.grants.redeem(guest, ticket) {
                    Some(arrival) => drop(arrival.send(channel)),
                    None => shared.door.receive(channel, guest, ticket).await,
                },
                Request::Meet { collaboration, member } => {
                    stop.run_until_cancelled(collab::meet(shared, channel, guest, member, collaboration)).await;
                }
                _ => drop(stop.run_until_cancelled(Mailboxes::serve(shared, channel, guest, first)).await),
            }
        }
        _ => {}
    }
}
