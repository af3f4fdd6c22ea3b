//! What the members of a collaboration sign, and what each member's worker holds a run to. Nothing here does any I/O.

mod ask;
mod check;
mod document;
mod facts;
mod ledger;
mod message;
mod network;
mod notice;
mod period;
mod refusal;
mod statement;
mod terms;
mod validate;

pub use ask::{Approved, Ask, Countersignature, Debit, Motion, Pin, Work, run_id};
pub use check::{AtMember, Checked, Crossing, Mode, Place, Unsound};
pub use document::{Agreement, Document, Estimate, PlanColumn, QueryPlan, Slot, Unreadable};
pub use facts::Reliance;
pub use ledger::{Debits, Entry, Event, Ledger};
pub use message::{Answered, Call, Envelope, Mandate, Message, Outcome, Report};
pub use network::{Bucket, Disputes, Network, Question, Source};
pub use notice::{Act, Notice, Notices, Publication, SegmentPin, Stance};
pub use period::Period;
pub use refusal::{Ground, Refusal};
pub use statement::Statement;
pub use terms::{Budget, Column, Contribution, Enclaves, Member, Method, Parameter, Query, Rule, Table, Terms};
pub use validate::is_invisible;

/// How far, in milliseconds, a member's clock may be from another's.
pub const CLOCK_SLACK: u64 = 5 * 60 * 1000;
