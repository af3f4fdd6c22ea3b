//! The commands of the guides in `docs`, as they stand there.

use std::fs;
use std::net::TcpListener;
use std::process::Command;

use crate::world::*;

/// Begins a block that needs a real server.
const MARK: &str = "# Needs ";

/// Returns the folder that they ran in.
fn follow(guide: &str) -> tempfile::TempDir {
    let blocks = guide.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let mut script = String::from_iter(blocks.filter(|block| !block.starts_with(MARK)));
    for port in ["0.0.0.0:7433", "0.0.0.0:7434", "0.0.0.0:7435"] {
        script = script.replace(port, &TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string());
    }
    let (world, folder) = (World::absent(), tempfile::tempdir().unwrap());
    let path = format!("{}:{}", program("hadal").parent().unwrap().display(), std::env::var("PATH").unwrap());
    let output = Command::new("bash")
        .args(["-euc", &format!("trap 'kill $(jobs -p)' EXIT\n{script}")])
        .current_dir(folder.path())
        .envs([
            ("PATH", &*path),
            ("HADAL_PASSPHRASE", PASSPHRASE),
            ("HADAL_WORKSPACE", world.folder().to_str().unwrap()),
        ])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    folder
}

#[test]
fn the_collaboration_guide_leads_from_cards_to_answers() {
    let folder = follow(include_str!("../../docs/collaborations.md"));
    let [wards, cost] = ["wards.csv", "cost.csv"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(wards.lines().eq(["ward,visits", "maternity,24"]) && cost.lines().eq(["cost", "43.85"]), "{wards} {cost}");
}

#[test]
fn the_network_guide_leads_from_cards_to_a_figure() {
    let folder = follow(include_str!("../../docs/networks.md"));
    let [figure, what_if] =
        ["figure.csv", "what-if.txt"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(
        figure.lines().next() == Some("shortfall,shortfall ±") && what_if.starts_with("shortfall: 80000000000,"),
        "{figure} {what_if}"
    );
}

#[test]
fn the_deployment_guide_leads_from_an_ordinary_server_to_an_enclave_with_the_same_report() {
    let folder = follow(include_str!("../../docs/deployment.md"));
    let [before, after] = ["before.csv", "after.csv"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(before == after && after.contains("north,170"), "{before} {after}");
    assert!(
        segments_in(&folder.path().join("ordinary")).is_empty()
            && !segments_in(&folder.path().join("tables")).is_empty()
    );
}
