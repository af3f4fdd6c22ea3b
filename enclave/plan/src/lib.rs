//! Policies, plans, disclosures, and the checker that stands between a plan and its run.

mod check;
mod column_type;
mod design;
mod disclosure;
mod facts;
mod ids;
mod leakage;
mod padding;
mod plan;
mod policy;
mod profile;
mod reencryption;
mod rules;
mod secure_type;
mod traffic;
mod trust;
mod words;

pub use check::{CheckError, CheckedPlan, check};
pub use column_type::ColumnType;
pub use design::{ColumnDesign, Design, DesignInfo, Layout, Planning, Scheme, SchemeUse, Shape, Strand};
pub use disclosure::{AgreedDisclosure, ColumnDisclosure, Disclosure, KeyRelease, SiteDisclosure, stored_disclosure};
pub use facts::TableFacts;
pub use ids::{SegmentId, TableId};
pub use leakage::{ColumnLeak, Leakage, Storage};
pub use padding::{ColumnStatistics, PaddedSize, Padding, PrivacyCost, SegmentShape, Sizes, Spend, Statistics, Stored};
pub use plan::{ColumnRef, Columns, Input, Operator, Place, Plan, Stage};
pub use policy::{ColumnPolicy, Protection, Sensitivity, TablePolicy, find_name, same_name};
pub use profile::Profile;
pub use reencryption::{Reencryption, Target};
pub use rules::{Rule, Rules};
pub use secure_type::{Comparison, Part, SecureType, Sign};
pub use traffic::{Mesh, Traffic};
pub use trust::Trust;
pub use words::counted;
