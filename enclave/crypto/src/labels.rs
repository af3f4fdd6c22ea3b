//! Every derivation and signature label. Stored data depends on them: add labels, never change one.

pub(crate) const MASTER_UNDER_PASSPHRASE: &str = "hadal/1 master key under passphrase";
pub(crate) const MASTER_UNDER_RECOVERY: &str = "hadal/1 master key under recovery key";
pub(crate) const CATALOG_RECORD: &str = "hadal/1 catalog record";
pub(crate) const CATALOG_SLOT: &str = "hadal/1 catalog slot";
pub(crate) const WORKSPACE_IDENTITY: &str = "hadal/1 workspace identity";
pub(crate) const TABLE_KEY: &str = "hadal/1 table key";
pub(crate) const SEGMENT_KEY: &str = "hadal/1 segment key";
pub(crate) const SEGMENT_CONTENT: &str = "hadal/1 segment content";
pub(crate) const STRAND: &str = "hadal/1 strand";
pub(crate) const SHARE_SEED: &str = "hadal/1 share seed";
pub(crate) const BLOCKS: &str = "hadal/1 segment blocks";
pub(crate) const SUBKEY: &str = "hadal/1 scheme subkey";
pub(crate) const REPORT_DATA: &str = "hadal/1 report data";
pub(crate) const BACKUP: &str = "hadal/1 backup";
pub(crate) const ADDRESSED: &str = "hadal/1 for an identity";
pub(crate) const CONTRIBUTION: &str = "hadal/1 contribution";
pub(crate) const MAILBOX: &str = "hadal/1 mailbox";
pub(crate) const MAILBOX_IDENTITY: &str = "hadal/1 mailbox identity";
pub(crate) const AMONG_MEMBERS: &str = "hadal/1 among members";
pub(crate) const TAG: &str = "hadal/1 collaboration tag";
pub(crate) const KEEPING_KEY: &str = "hadal/1 keeping key";
pub(crate) const KEPT: &str = "hadal/1 kept by a worker";
pub(crate) const COMMITMENT: &str = "hadal/1 key commitment";
pub const TLS_EXPORTER: &[u8] = b"EXPORTER-hadal-1-attestation";

/// Those of a run over a graph.
pub mod graph_labels {
    pub const BLOCKS: &str = "hadal/1 graph blocks";
    pub const NEIGHBOUR_KEY: &str = "hadal/1 graph neighbour key";
    pub const EXTENSION: &str = "hadal/1 graph transfer extension";
    pub const EDGE: &str = "hadal/1 graph edge";
}

/// What a signature vouches for, so that one kind can never pass for another.
#[derive(Clone, Copy)]
pub enum Signed {
    Manifest,
    TlsKey,
    Receipt,
    Export,
    /// A manifest that may be queried, and never published.
    Draft,
    Share,
    Log,
    /// Leave for a worker to take a visit from another, once.
    Grant,
    Notice,
    Ask,
    Countersignature,
    /// A line of a collaboration's audit log.
    Entry,
    Envelope,
    /// A coordinator's assignment of blocks, and its keys for one slot of a vertex.
    Blocks,
    Certificate,
}

impl Signed {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Manifest => "hadal/1 manifest\0",
            Self::TlsKey => "hadal/1 worker tls key\0",
            Self::Receipt => "hadal/1 receipt\0",
            Self::Export => "hadal/1 export\0",
            Self::Draft => "hadal/1 draft manifest\0",
            Self::Share => "hadal/1 share\0",
            Self::Log => "hadal/1 log\0",
            Self::Grant => "hadal/1 grant\0",
            Self::Notice => "hadal/1 notice\0",
            Self::Ask => "hadal/1 ask\0",
            Self::Countersignature => "hadal/1 countersignature\0",
            Self::Entry => "hadal/1 audit entry\0",
            Self::Envelope => "hadal/1 envelope\0",
            Self::Blocks => "hadal/1 blocks\0",
            Self::Certificate => "hadal/1 block certificate\0",
        }
    }
}
