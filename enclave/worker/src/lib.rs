//! `hadal-worker`: stores segments, proves what it is, and runs the plans of the workspaces on its allow-list.

mod connection;
mod detour;
mod grant;
mod oblivious;
mod party;
mod query;
mod server;
mod storage;

pub use server::{Settings, Worker};
