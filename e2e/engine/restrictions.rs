//! The administrator's file on the analyst's computer.

use std::fs;

use hadal_api::{DocumentFormat, ExportFormat, Rework, SitePolicy};
use hadal_plan::Protection;
use serde_json::json;

use crate::shop::sql_query;
use crate::world::*;

const STAFF: &str = "id,Home_SSN_last,ward\n1,1234,north\n";

fn restrict(world: &World, lines: &str) -> Result<(), hadal_api::Failure> {
    fs::write(world.root.path().join("restrictions.toml"), format!("version = 1\n{lines}")).unwrap();
    wait(world.engine.lock()).unwrap();
    wait(world.engine.unlock(PASSPHRASE.into()))
}

#[test]
fn sites_and_measurements_can_be_fixed_for_sites_that_are_there_already() {
    let world = World::new();
    let [allowed, other] = ["allowed", "other"].map(|name| world.site(name, &[]));
    for site in ["allowed", "other", "local"] {
        world.load(site, &format!("at_{site}"), STAFF, "").unwrap();
    }
    let add = |url: &str, policy| wait(world.engine.add_site("new".into(), vec![url.into()], policy, true));

    restrict(&world, &format!("contact = \"the help desk\"\nsites = [{:?}]", allowed.url)).unwrap();
    assert_eq!(world.answer("SELECT id FROM at_allowed").unwrap(), "1");
    assert_says(world.answer("SELECT id FROM at_other"), "does not allow the site other");
    assert_says(world.answer("SELECT id FROM at_local"), "ask the help desk");
    assert_says(add(&other.url, simulated()), "does not allow the site new");
    assert!(world.last_finding("other").starts_with("FAILED restrictions"));

    restrict(&world, &format!("measurements = [{:?}]\naccept_tcb = []", "AB".repeat(32))).unwrap();
    assert_says(world.answer("SELECT id FROM at_allowed"), "a simulated enclave");
    assert_eq!(world.answer("SELECT id FROM at_local").unwrap(), "1");
    let pinned = SitePolicy { measurements: vec!["ab".repeat(32)], ..SitePolicy::default() };
    assert_says(
        add(&other.url, SitePolicy { accept_tcb: vec!["OutOfDate".into()], ..pinned.clone() }),
        "TCB status OutOfDate",
    );
    add(&other.url, pinned).unwrap();
    assert_says(wait(world.engine.approve_measurement("new".into(), "cd".repeat(32), false)), "the measurement cdcd");

    for mistake in ["site = []", "sites = [\"other\"]", "exports = [\"all\"]"] {
        assert_says(restrict(&world, mistake), "restrictions.toml");
    }
}

#[test]
fn protections_sensitivities_and_exports_can_be_fixed() {
    let world = World::new();
    let _worker = world.site("remote", &[]);
    let lines = "protections = [\"enclave\"]\nexports = [\"backups\"]\nleast_sensitivity = { \"*\" = \"low\", \"h*ssn*\" = \"high\", \"war\" = \"high\" }";
    restrict(&world, lines).unwrap();
    assert_says(world.load("remote", "t", STAFF, LOW), "column Home_SSN_last to be low");
    assert_says(world.load("remote", "t", STAFF, "tables.t.columns.id.sensitivity = \"none\""), "at least low");
    world.load("remote", "t", STAFF, "tables.t.columns.ward.sensitivity = \"low\"").unwrap();
    let mut policy = world.info("t").policy;
    policy.columns[1].sensitivity = hadal_plan::Sensitivity::Low;
    assert_says(world.rework("t", Rework { policy: Some(policy), ..Rework::default() }), "at least high");
    assert_says(
        world.rework("t", Rework { protection: Some(Protection::Ciphertext), ..Rework::default() }),
        "protection ciphertext",
    );

    let run = world.run("SELECT * FROM t", &[]).unwrap();
    assert_says(wait(world.engine.export_run(run, ExportFormat::Csv, None)), "exporting rows");
    let report = world.report(&[world.save("count", sql_query("SELECT COUNT(*) FROM t"), json!({}))], json!({}));
    let preview = wait(world.engine.preview_export(report.id, Default::default())).unwrap();
    // The app asks for this before it prints.
    assert_says(wait(world.engine.export_report(preview.id, DocumentFormat::Html, true, None)), "exporting reports");
    assert_says(wait(world.engine.export_keys("t".into(), None)), "exporting keys");
    assert_says(
        wait(world.engine.share_table("t".into(), World::new().identity(), String::new(), None)),
        "sharing tables",
    );
    wait(world.engine.backup(Vec::new(), None)).unwrap();
    wait(world.engine.export_log(None)).unwrap();
    assert!(wait(world.engine.restrictions()).unwrap().contains(&"Exports: backups".to_owned()));

    let piped = world
        .hadal(&["query", "SELECT * FROM t"])
        .env("HADAL_RESTRICTIONS", world.root.path().join("restrictions.toml"))
        .output();
    assert!(piped.is_ok_and(
        |output| output.stdout.is_empty() && String::from_utf8_lossy(&output.stderr).contains("exporting rows")
    ));
}
