use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use datafusion::execution::runtime_env::RuntimeEnv;
use hadal_attest::Attester;
use hadal_crypto::{Identity, PublicIdentity};
use hadal_protocol::{Acceptor, Peer, WorkerUrl};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{Handle, Runtime};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::connection::Connection;
use crate::grant::Grants;
use crate::storage::{self, Shelf};

const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How long requests in progress may take to end, once the worker is asked to stop.
const GRACE: Duration = Duration::from_secs(5);

pub struct Settings {
    pub listen: String,
    pub data: PathBuf,
    pub allow: Vec<PublicIdentity>,
    pub attester: Attester,
    pub memory_limit: usize,
    pub threads: usize,
    /// The bytes of cache that the host is trusted to hide, if any.
    pub isolated_cache: Option<usize>,
}

pub(crate) struct Shared {
    pub(crate) settings: Settings,
    pub(crate) environment: Arc<RuntimeEnv>,
    pub(crate) queries: QueryThreads,
    /// Held by the oblivious query that is running.
    pub(crate) machine: Arc<tokio::sync::Mutex<()>>,
    pub(crate) identity: Identity,
    pub(crate) grants: Grants,
    acceptor: Acceptor,
}

/// Queries have threads of their own, so that however busy they are, connections are still answered.
pub(crate) struct QueryThreads {
    pub(crate) handle: Handle,
    runtime: Option<Runtime>,
}

impl Drop for QueryThreads {
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

pub struct Worker {
    listener: TcpListener,
    url: WorkerUrl,
    shared: Arc<Shared>,
}

impl Worker {
    pub async fn bind(settings: Settings) -> io::Result<Self> {
        let explain = |what: String| move |error: io::Error| io::Error::new(error.kind(), format!("{what}: {error}"));
        let scratch = settings.data.join("scratch");
        let identity = fs::create_dir_all(&scratch)
            .and_then(|()| storage::identity(&settings.data))
            .map_err(explain(format!("cannot use the data folder {}", settings.data.display())))?;
        let listener = TcpListener::bind(&settings.listen)
            .await
            .map_err(explain(format!("cannot listen on {}", settings.listen)))?;
        let host = settings.listen.rsplit_once(':').map_or("", |(host, _)| host);
        let url =
            WorkerUrl { address: format!("{host}:{}", listener.local_addr()?.port()), fingerprint: identity.public() };
        let acceptor = Acceptor::new(&identity, settings.allow.clone())?;
        let environment = hadal_runtime::environment(settings.memory_limit, scratch)?;
        let runtime = hadal_runtime::threads(settings.threads)?;
        let queries = QueryThreads { handle: runtime.handle().clone(), runtime: Some(runtime) };
        Ok(Self {
            listener,
            url,
            shared: Arc::new(Shared {
                settings,
                environment,
                queries,
                machine: Arc::default(),
                identity,
                grants: Grants::default(),
                acceptor,
            }),
        })
    }

    pub fn url(&self) -> &WorkerUrl {
        &self.url
    }

    pub async fn serve(self, stop: CancellationToken) {
        let connections = TaskTracker::new();
        while let Some(accepted) = stop.run_until_cancelled(self.listener.accept()).await {
            match accepted {
                Ok((socket, _)) => drop(connections.spawn(admit(Arc::clone(&self.shared), socket, stop.clone()))),
                // Out of file descriptors, most likely. Waiting lets some connections end.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
        drop(self.listener);
        connections.close();
        let _ = tokio::time::timeout(GRACE, connections.wait()).await;
    }
}

async fn admit(shared: Arc<Shared>, socket: TcpStream, stop: CancellationToken) {
    let accepted = shared.acceptor.accept(socket, |site| shared.grants.expects(site));
    match stop.run_until_cancelled(tokio::time::timeout(HANDSHAKE_TIME, accepted)).await {
        Some(Ok(Ok((channel, Peer::Workspace(workspace))))) => {
            let shelf = Shelf::new(&shared.settings.data, workspace);
            // A broken connection concerns only its client, which reports it.
            let _ = Connection { channel, shelf, shared, footers: Arc::default(), kept: Vec::new() }.serve(stop).await;
        }
        Some(Ok(Ok((channel, Peer::Guest(site))))) => shared.grants.receive(channel, site).await,
        _ => {}
    }
}
