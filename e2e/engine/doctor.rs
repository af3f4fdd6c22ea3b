//! `hadal-worker doctor`, on a file system that lacks one thing after another.

use std::fs;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::sync::Arc;

use hadal_attest::Attester;
use hadal_worker::{Access, Doctor, Settings};

use crate::test_platform::{Platform, stand_in_pccs};
use crate::world::*;

fn last_finding(root: &Path, change: impl FnOnce(&mut Settings)) -> String {
    let mut settings = Settings::new("127.0.0.1:0".into(), root.join("srv/data"), Access::default(), Attester::None);
    change(&mut settings);
    let doctor = Doctor {
        settings: Arc::new(settings),
        collateral: root.join("collateral.json"),
        root: root.into(),
        is_ordinary: false,
    };
    let mut last = String::new();
    let is_ready =
        wait(doctor.examine(|finding| last = finding.to_string().split_whitespace().collect::<Vec<_>>().join(" ")));
    assert_eq!(is_ready, !last.starts_with("FAILED"));
    last
}

#[test]
fn it_stops_at_the_first_thing_that_is_missing_and_says_how_to_get_it() {
    let (root, platform) = (tempfile::tempdir().unwrap(), Platform::new());
    let write = |path: &str, text: &str| {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), text).unwrap();
    };
    let fails_with = |change: &dyn Fn(&mut Settings), step: &str, remedy: &str| {
        let last = last_finding(root.path(), change);
        assert!(last.starts_with(&format!("FAILED {step}")) && last.contains(remedy), "{last}");
    };
    let fails = |step, remedy| fails_with(&|_| (), step, remedy);

    fails("processor", "--ordinary");
    write("proc/cpuinfo", "flags : fpu tdx_guest\n");
    fails("devices", "modprobe tdx_guest");
    write("proc/cpuinfo", "flags : fpu sgx\n");
    fails("processor", "flexible launch control");
    write("proc/cpuinfo", "flags : fpu sgx sgx_lc\n");
    fails("devices", "Linux 5.11");
    ["dev/sgx_enclave", "dev/sgx_provision", "var/run/aesmd/other"].iter().for_each(|file| write(file, ""));
    fails("quoting service", "systemctl start aesmd");
    let _aesmd = UnixListener::bind(root.path().join("var/run/aesmd/aesm.socket")).unwrap();
    fails("collateral", "Give the worker a PCCS");
    fails_with(&|settings| settings.pccs = Some("http://127.0.0.1:1".into()), "collateral", "does not answer");
    write("collateral.json", &platform.collateral("UpToDate", 2021));
    fails("collateral", "expired at 2021");
    write("collateral.json", &platform.collateral("UpToDate", 2200));
    let behind = stand_in_pccs(&platform.collateral("UpToDate", 2200), "Wed, 01 Jan 2020 00:00:00 GMT");
    fails_with(&|settings| settings.pccs = Some(behind.clone()), "clock", "set-ntp");
    write("srv", "");
    fails("storage", "give that user the folder");
    fs::remove_file(root.path().join("srv")).unwrap();
    fails_with(&|settings| settings.listen = behind.replace("http://", ""), "reachability", "Choose a free port");
    fails("versions", "gramine-sgx is not installed");
    write("usr/bin/gramine-sgx", "");
    assert!(last_finding(root.path(), |_| ()).starts_with("ok versions"));
    assert!(!root.path().join("srv").exists());
}
