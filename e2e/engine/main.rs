//! The engine against real workers. Run `cargo build --workspace` first: these tests start its programs.

mod attestation;
mod backup;
mod builder;
mod command_line;
mod exports;
mod figures;
mod fixtures;
mod import;
mod log;
mod loopback;
mod model;
mod reading_files;
mod receipts;
mod reports;
mod resavings;
mod round_trip;
mod secrecy;
mod sharing;
mod shop;
mod sql;
mod tables;
mod tamper;
mod test_platform;
mod worker;
mod workspace;
mod world;
