use hadal_client::{ClientError, SiteError};
use hadal_import::ImportError;
use hadal_planner::{Span, SqlError};
use hadal_workspace::WorkspaceError;
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    Passphrase,
    Locked,
    Sql,
    File,
    Policy,
    Site,
    Attestation,
    /// A collaboration's agreement, or one of its members, stands in the way.
    Agreement,
    Cancelled,
    Other,
}

/// Any command's error, as the analyst is to read it.
#[derive(Clone, Debug, Serialize, TS, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub span: Option<Span>,
}

impl Failure {
    /// Makes a sentence of the message.
    pub fn new(kind: FailureKind, message: impl ToString) -> Self {
        let mut message = message.to_string();
        // A first word with more than letters in it is a file's name.
        if message
            .split(' ')
            .next()
            .is_some_and(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase()))
        {
            message[..1].make_ascii_uppercase();
        }
        if !message.ends_with(['.', '?', '\n']) {
            message.push('.');
        }
        Self { kind, message, span: None }
    }

    pub fn other(message: impl ToString) -> Self {
        Self::new(FailureKind::Other, message)
    }

    pub(crate) fn sql(message: impl ToString) -> Self {
        Self::new(FailureKind::Sql, message)
    }

    pub(crate) fn policy(message: impl ToString) -> Self {
        Self::new(FailureKind::Policy, message)
    }
}

impl From<WorkspaceError> for Failure {
    fn from(error: WorkspaceError) -> Self {
        use WorkspaceError::{ShortPassphrase, WrongPassphrase, WrongRecoveryKey};
        let is_passphrase = matches!(error, WrongPassphrase | WrongRecoveryKey | ShortPassphrase(_));
        Self::new(if is_passphrase { FailureKind::Passphrase } else { FailureKind::Other }, error)
    }
}

impl From<ImportError> for Failure {
    fn from(error: ImportError) -> Self {
        let kind = match error {
            ImportError::Policy(_) => FailureKind::Policy,
            ImportError::Cancelled => FailureKind::Cancelled,
            ImportError::Misjudged(_)
            | ImportError::Unsettled(_)
            | ImportError::Unreadable { .. }
            | ImportError::Malformed { .. }
            | ImportError::Cell { .. } => FailureKind::File,
        };
        Self::new(kind, error)
    }
}

impl From<SqlError> for Failure {
    fn from(error: SqlError) -> Self {
        match error {
            SqlError::Overflow(cause) => ClientError::Overflow(cause).into(),
            _ => Self { span: error.span(), ..Self::new(FailureKind::Sql, error) },
        }
    }
}

impl From<ClientError> for Failure {
    fn from(error: ClientError) -> Self {
        match &error {
            ClientError::Overflow(cause) => Self::new(
                FailureKind::Sql,
                format!(
                    "an overflow: a value is too large for its type ({cause}). Cast it to DOUBLE if an approximate answer will do"
                ),
            ),
            ClientError::Query(_) | ClientError::Memory => Self::new(FailureKind::Sql, error),
            _ if matches!(error.site_cause(), Some(SiteError::Untrusted(_) | SiteError::NoEvidence(_))) => {
                Self::new(FailureKind::Attestation, error)
            }
            ClientError::Site { .. }
            | ClientError::Reencryptor { .. }
            | ClientError::UnknownSite(_)
            | ClientError::Seat { .. } => Self::new(FailureKind::Site, error),
            ClientError::Budget(_) | ClientError::Restricted(_) => Self::policy(error),
            ClientError::Agreement(_) => Self::new(FailureKind::Agreement, error),
            ClientError::Invitation(_) => Self::new(FailureKind::File, error),
            ClientError::Workspace(_)
            | ClientError::Unavailable(_)
            | ClientError::UnknownTable(_)
            | ClientError::ReadOnly(_) => Self::other(error),
        }
    }
}

/// Runs work that blocks, off the threads that serve commands.
pub(crate) async fn blocking<T: Send + 'static, E: Into<Failure> + Send + 'static>(
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work).await.map_err(Failure::other)?.map_err(Into::into)
}
