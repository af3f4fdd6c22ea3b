//! The engine against real workers. Run `cargo build --workspace` first: these tests start its programs.

mod attestation;
mod command_line;
mod exports;
mod import;
mod loopback;
mod reading_files;
mod secrecy;
mod sql;
mod tamper;
mod test_platform;
mod worker;
mod workspace;
mod world;
