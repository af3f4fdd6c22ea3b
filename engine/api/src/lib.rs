//! Every command that the app offers, typed once. The window, the browser and the command line all call these.

mod access;
mod backup;
mod builder;
mod collab;
mod commands;
mod compare;
mod design;
mod desk;
mod edit;
mod engine;
mod export;
mod failure;
mod import;
mod inquiry;
mod jobs;
mod keys;
mod log;
mod pool;
mod queries;
mod reports;
mod restore;
mod results;
mod rewrite;
mod sample;
mod sharing;
mod sites;
mod tables;
mod time;
pub mod transport;
mod typescript;
mod uploads;

pub use builder::{ColumnValues, Drawn, Outline, Profile};
pub use collab::{AgreementView, CollaborationInfo, CollaborationState, Drafted, TermsPreview};
pub use compare::{
    Destination, Forecast, MoveOutline, ProtectionChoice, ProtectionComparison, Recommendation, Servers, ShownLeak,
};
pub use design::{Advice, AdvisedChange, Attack, MeterReading, SaferChoice, TableSketch};
pub use edit::{EditKind, EditPreview, Touched, is_edit};
pub use engine::{Engine, PROTECTORS, QUICK_BUILD, Status, WorkspaceState, bundled_setup};
pub use export::ExportFormat;
pub use export::document::{remarks, totals};
pub use failure::{Failure, FailureKind};
pub use hadal_attest::SitePolicy;
pub use hadal_import::{DateOrder, DecimalMark, Foot, NamedPolicy, ReadOptions, table_name_for};
pub use hadal_planner::Parameters;
pub use hadal_protocol::{Finding, Verdict};
pub use hadal_runtime::threads;
pub use hadal_workspace::{EventKind, LogEntry, Preferences, Rework, Workspace, default_folder, verify_log_export};
pub use import::{FilePreview, FileSet, ImportMode, ImportedTable, PolicyText, RowChanges, TableImport};
pub use jobs::{JobStatus, Outcome, Progress, Summary};
pub use log::Copies;
pub use queries::{Explanation, RunState, RunStatus, WorkerLoad};
pub use reports::{CardState, DocumentFormat, ExportPreview, ReportState};
pub use sample::{Example, Sample, throwaway_passphrase};
pub use sharing::ShareOffer;
pub use sites::SiteInfo;
pub use tables::{
    BudgetInfo, Learned, LearnedPart, ReworkPreview, ServerView, SiteLearned, TableHealth, TableInfo, Unfinished,
};
pub use typescript::typescript;
pub use uploads::Source;
