//! The engine against real workers. Run `cargo build --workspace` first: these tests start its programs.

mod attestation;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod audit;
mod backup;
mod bucket;
mod budget;
mod builder;
mod ciphertext;
mod collab;
mod command_line;
mod compare;
mod decoders;
#[cfg(unix)]
mod doctor;
mod exports;
#[cfg(target_os = "linux")]
mod faults;
mod figures;
mod fixtures;
mod generated;
#[cfg(target_os = "linux")]
mod gramine;
mod guide;
#[cfg(target_os = "linux")]
mod hosts;
mod http;
mod import;
mod learned;
mod log;
mod loopback;
mod memory;
mod model;
mod oblivious;
mod operations;
mod pool;
mod proxy;
mod reading_files;
mod receipts;
mod reencryption;
mod reference;
mod reports;
mod resavings;
mod restrictions;
mod round_trip;
mod seaweed;
mod secrecy;
mod secure_types;
mod shares;
mod sharing;
mod shop;
mod sieve;
mod sql;
mod tables;
mod tamper;
mod test_platform;
mod worker;
mod workspace;
mod world;

/// Its name comes first, so that SeaweedFS warms up while other tests run.
#[test]
fn a_bucket_server_starts() {
    seaweed::Seaweed::start();
}
