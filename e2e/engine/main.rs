//! The engine against real workers. Run `cargo build --workspace` first: these tests start its programs.

mod attestation;
mod builder;
mod command_line;
mod exports;
mod figures;
mod import;
mod loopback;
mod reading_files;
mod receipts;
mod reports;
mod round_trip;
mod secrecy;
mod shop;
mod sql;
mod tamper;
mod test_platform;
mod worker;
mod workspace;
mod world;
