use std::io;
use std::sync::Arc;

use datafusion::error::DataFusionError;
use hadal_attest::Refusal;
use hadal_protocol::{ChannelError, Fault};
use hadal_runtime::{Trouble, root_message};
use hadal_workspace::WorkspaceError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ClientError {
    #[error("site {site}: {cause}")]
    Site { site: String, cause: Arc<SiteError> },
    #[error(
        "site {site}: {cause}. It is needed because it re-encrypts for {served}, which `hadal site reencrypt {served} --here` would end"
    )]
    Reencryptor { site: String, served: String, cause: Arc<SiteError> },
    #[error("there is no site {0}. Add it with `hadal site add`")]
    UnknownSite(String),
    #[error(
        "the worker at {address} has been worker {was} of a site, and as worker {now} it could be given enough shares to read a \
         table. Put its URL in place {was}, or have it started with a new data folder"
    )]
    Seat { address: String, was: usize, now: usize },
    #[error("there is no table {0}. `hadal tables` lists them")]
    UnknownTable(String),
    #[error("table {0} is shared with this workspace, read-only. Ask its owner to change it")]
    ReadOnly(String),
    #[error("cannot use the share file: {0}")]
    Invitation(&'static str),
    #[error("{0}")]
    Workspace(Arc<WorkspaceError>),
    #[error("{0}")]
    Overflow(String),
    #[error(
        "the local finish needs more memory than it may use, in a step that cannot spill to disk. Narrow the query"
    )]
    Memory,
    #[error("{0}")]
    Query(String),
    #[error("{0}")]
    Budget(String),
    #[error("{0}")]
    Agreement(String),
    #[error("{0}")]
    Restricted(String),
    #[error("the protection {0} is not available in this version")]
    Unavailable(hadal_plan::Protection),
}

#[derive(Debug, thiserror::Error)]
pub enum SiteError {
    #[error("cannot reach its worker at {address} ({cause}). Check that it is running, and that the address is right")]
    Unreachable { address: String, cause: io::Error },
    #[error("its worker stopped answering ({0}). Check that it is running, and try again")]
    Lost(String),
    #[error(transparent)]
    Channel(ChannelError),
    #[error("it was sent no keys, because {0}")]
    Untrusted(#[from] Refusal),
    #[error("it was sent no keys, because it gave no evidence. It said, unverified: {0:?}")]
    NoEvidence(String),
    #[error("its worker did not take the letter. It said: {0:?}")]
    Unposted(String),
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error(
        "its answer is not what the query asks for. Do not trust this site until its administrator has looked into it"
    )]
    Nonsense,
    #[error(
        "it offers an older version of table {0} than this workspace has seen. Ask the table's owner to run a query on it, which publishes the latest"
    )]
    Behind(String),
    #[error(
        "its share of the answer differs from that of {0}, so one of them is at fault. Do not trust this site until that has been looked into"
    )]
    Disagreement(String),
    #[error(
        "it has too few workers for this table. Add it again with its three URLs, in their first order (--replace)"
    )]
    TooFew,
    #[error(
        "two of its workers keep their shares in one bucket, whose owner could read the table. Each needs storage of its own"
    )]
    OneStorage,
    #[error(
        "it keeps its tables on its own disk, where the pool's other workers cannot read them. Its administrator must give all of them one bucket or shared folder, and copy its `workspaces` folder there"
    )]
    OwnStorage,
    #[error(
        "its storage is not that of worker {0}. Give all of the pool's workers one bucket and prefix, or one shared folder"
    )]
    OtherStorage(usize),
    #[error(
        "its storage is not the one that has this pool's tables. Give it the pool's bucket and prefix, or shared folder. If the whole pool has new storage, add the site again (--replace)"
    )]
    MovedStorage,
    #[error("none of its workers answers ({0}). Check that they are running, and this computer's network")]
    NoneAnswers(String),
    /// A worker of a pool, in the middle of a query.
    #[error("it stopped answering during the query. Check that it is running, and its log")]
    Left,
    #[error(
        "{from} cannot reach {to} ({cause}), though both answer this computer. Check the network between them, or take one out of the pool (`hadal site remove-worker`)"
    )]
    Partition { from: String, to: String, cause: String },
    #[error("{0}. Its worker is of an older version, so upgrading hadal-worker there may help")]
    OlderRefusal(String),
    #[error("cannot start its worker, {0}")]
    Local(String),
}

impl From<ChannelError> for SiteError {
    fn from(error: ChannelError) -> Self {
        match error {
            ChannelError::Io(_) | ChannelError::Closed => Self::Lost(error.to_string()),
            other => Self::Channel(other),
        }
    }
}

impl SiteError {
    pub(crate) fn is_absence(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Lost(_))
    }

    /// One worker has lost another.
    pub(crate) fn is_secondhand(&self) -> bool {
        matches!(self, Self::Fault(Fault::Detour(_) | Fault::Party { .. }))
    }

    pub(crate) fn at(self, site: &str) -> ClientError {
        match self {
            // These are the query's own, and would be the same anywhere.
            Self::Fault(Fault::Overflow(message)) => ClientError::Overflow(message),
            Self::Fault(Fault::Query(message)) => ClientError::Query(message),
            cause => ClientError::Site { site: site.to_owned(), cause: Arc::new(cause) },
        }
    }
}

impl ClientError {
    pub fn site_cause(&self) -> Option<&SiteError> {
        if let Self::Site { cause, .. } | Self::Reencryptor { cause, .. } = self { Some(cause) } else { None }
    }

    /// What is wrong with a segment, if that is the failure.
    pub fn segment_state(&self) -> Option<&str> {
        if let Some(SiteError::Fault(Fault::Segment { state, .. })) = self.site_cause() { Some(state) } else { None }
    }

    /// The site's name, with the worker's if it has several.
    pub fn place(&self) -> Option<&str> {
        if let Self::Site { site, .. } = self { Some(site) } else { None }
    }

    /// The rest of its pool may still answer.
    pub fn is_lost_worker(&self) -> bool {
        matches!(self.site_cause(), Some(SiteError::Left))
    }

    pub fn is_behind(&self) -> bool {
        matches!(self.site_cause(), Some(SiteError::Behind(_)))
    }

    pub fn is_out_of_memory(&self) -> bool {
        matches!(self, Self::Memory) || matches!(self.site_cause(), Some(SiteError::Fault(Fault::Memory)))
    }
}

impl From<WorkspaceError> for ClientError {
    fn from(error: WorkspaceError) -> Self {
        Self::Workspace(Arc::new(error))
    }
}

impl From<DataFusionError> for ClientError {
    fn from(error: DataFusionError) -> Self {
        // A site's failure, on its way up through the local finish.
        if let DataFusionError::External(cause) = error.find_root()
            && let Some(cause) = cause.downcast_ref::<Self>()
        {
            return cause.clone();
        }
        match Trouble::of(&error) {
            Trouble::Overflow => Self::Overflow(root_message(&error)),
            Trouble::Memory => Self::Memory,
            Trouble::Other => Self::Query(root_message(&error)),
        }
    }
}
