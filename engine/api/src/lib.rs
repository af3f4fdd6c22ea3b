//! Every command that the app offers, typed once. The window, the browser and the command line all call these.

mod builder;
mod commands;
mod desk;
mod engine;
mod export;
mod failure;
mod import;
mod jobs;
mod queries;
mod reports;
mod results;
mod sample;
mod sites;
mod tables;
pub mod transport;
mod typescript;
mod uploads;

pub use builder::{ColumnValues, Drawn, Outline, Profile};
pub use engine::{Engine, PROTECTORS, QUICK_BUILD, Status, WorkspaceState, bundled_setup};
pub use export::ExportFormat;
pub use export::document::{remarks, totals};
pub use failure::{Failure, FailureKind};
pub use hadal_attest::SitePolicy;
pub use hadal_import::NamedPolicy;
pub use hadal_planner::Parameters;
pub use hadal_runtime::threads;
pub use hadal_workspace::{Workspace, default_folder};
pub use import::{FilePreview, ImportMode, ImportedTable, PolicyText, TableImport, table_name_for};
pub use jobs::{JobStatus, Outcome, Progress};
pub use queries::{Explanation, RunState, RunStatus};
pub use reports::{CardState, DocumentFormat, ExportPreview, ReportState};
pub use sample::{Example, Sample, throwaway_passphrase};
pub use sites::SiteInfo;
pub use tables::{ServerView, TableInfo};
pub use typescript::typescript;
pub use uploads::Source;
