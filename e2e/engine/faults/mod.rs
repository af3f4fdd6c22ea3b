//! A kill, a full disk or a cut connection in the middle of each kind of change. `HADAL_FAULTS=all` tries every write and
//! message, and otherwise each seed tries one.

use std::fs;
use std::process::{Command, Output};

use hadal_api::ImportMode::{Append, Create, Replace};

use crate::world::*;

const FAULTS: [&str; 3] = ["kill", "full", "cut"];
const POLICY: &str = "default_sensitivity = \"low\"\ntables.t.primary_key = [\"id\"]";
const FIRST: &str = "id,n\n1,10\n2,20\n";
const SECOND: &str = "id,n\n3,30\n";
const BEFORE: &str = "1 10; 2 20; 3 30";

/// Runs the command once for each chosen fault. `outcome` is told whether the command said that it had done its work,
/// holds what is left to that, and readies the next run.
fn inject(world: &World, arguments: &[&str], mut outcome: impl FnMut(&Output, &str)) {
    let (shim, counter) = (world.inputs.path().join("shim.so"), world.file("counter", ""));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/faults/shim.c");
    assert!(Command::new("cc").args(["-shared", "-fPIC", source, "-ldl", "-o"]).arg(&shim).status().unwrap().success());
    let mut run = |fault: &str, at: u64| {
        fs::write(&counter, [0; 8]).unwrap();
        let mut command = world.hadal(arguments);
        command.env("LD_PRELOAD", &shim).env("FAULT_COUNTER", &counter).env("FAULT_ROOT", world.root.path());
        let output = command.env("FAULT", fault).env("FAULT_AT", at.to_string()).output().unwrap();
        let (calls, said) = (fs::read(&counter).unwrap(), String::from_utf8_lossy(&output.stderr));
        let place = format!("{fault} at {at} of {arguments:?}: {}, {said}", output.status);
        assert!((at > 0 || output.status.success()) && !said.contains("internal error"), "{place}");
        outcome(&output, &place);
        (u64::from_ne_bytes(calls.try_into().unwrap()), output.status.success())
    };
    let is_whole = std::env::var("HADAL_FAULTS").is_ok_and(|which| which == "all");
    for fault in FAULTS {
        let calls = run(fault, 0).0;
        assert!(calls > 0 || fault == "cut", "the shim saw nothing");
        let chosen = seeds(0..1).filter(|_| calls > 0).map(|seed| fastrand::Rng::with_seed(seed).u64(1..=calls));
        let places = if is_whole { Vec::from_iter(1..=calls) } else { chosen.collect() };
        let failed = places.iter().filter(|at| !run(fault, **at).1).count();
        println!("{}: {fault} at {} of {calls} calls, and {failed} runs failed", arguments[0], places.len());
        assert!(failed > 0 || !is_whole || calls == 0, "no fault was felt");
    }
}

impl World {
    fn with_two_segments() -> Self {
        let world = Self::new();
        world.load("local", "t", FIRST, POLICY).unwrap();
        world.change("local", "t", SECOND, Append).unwrap();
        world
    }

    /// The rows are those from before or from after, and the latter if the command said so.
    fn changed_whole(&self, after: &str, output: &Output, place: &str) {
        let rows = self.answer("SELECT * FROM t ORDER BY id").expect(place);
        assert!(rows == after || (rows == BEFORE && !output.status.success()), "{rows} after {place}");
        assert!(self.damage().is_empty(), "{place}");
        wait(self.engine.verify_log(None)).expect(place);
        self.change("local", "t", FIRST, Replace).expect(place);
        self.change("local", "t", SECOND, Append).expect(place);
    }
}

#[test]
fn an_import_lands_whole_or_not_at_all() {
    let world = World::new();
    let (file, policy) = (world.file("t.csv", FIRST), world.file("policy.toml", POLICY));
    inject(&world, &["import", &file, "--policy", &policy], |output, place| {
        if wait(world.engine.tables()).expect(place).is_empty() {
            assert!(!output.status.success(), "{place}");
            world.import("local", vec![world.request("t", FIRST, POLICY, Create)]).expect(place);
        }
        assert_eq!(world.answer("SELECT * FROM t ORDER BY id").expect(place), "1 10; 2 20", "{place}");
        wait(world.engine.drop_table("t".into())).expect(place);
    });
}

#[test]
fn an_append_lands_whole_or_not_at_all() {
    let world = World::with_two_segments();
    let file = world.file("more.csv", "id,n\n4,40\n");
    inject(&world, &["import", &file, "--table", "t", "--append"], |output, place| {
        world.changed_whole(&format!("{BEFORE}; 4 40"), output, place);
    });
}

#[test]
fn a_delete_lands_whole_or_not_at_all() {
    let world = World::with_two_segments();
    inject(&world, &["query", "DELETE FROM t WHERE id > 1", "--yes"], |output, place| {
        world.changed_whole("1 10", output, place)
    });
}

#[test]
fn a_rotation_leaves_the_old_keys_or_the_new() {
    let world = World::with_two_segments();
    let segments = || {
        let keys = wait(world.engine.export_keys("t".into(), None)).unwrap();
        serde_json::from_slice::<serde_json::Value>(&keys).unwrap()["segments"].clone()
    };
    let mut old = segments();
    inject(&world, &["table", "rotate", "t"], |output, place| {
        if let Some(unfinished) = world.info("t").unfinished {
            assert!(!output.status.success(), "{place}");
            world.rework("t", unfinished.rework).expect(place);
        }
        assert!(segments() != old || !output.status.success(), "{place}");
        world.changed_whole(BEFORE, output, place);
        old = segments();
    });
}

#[test]
fn a_backup_is_whole_or_leaves_the_last_one() {
    let world = World::with_two_segments();
    let (file, mut last) = (world.root.path().join("kept.hadal-backup"), Vec::new());
    inject(&world, &["backup", file.to_str().unwrap()], |output, place| {
        let backup = fs::read(&file).expect(place);
        assert!(backup != last || !output.status.success(), "{place}");
        if backup != last {
            let laptop = World::absent();
            laptop.restore(&backup, PASSPHRASE, None).expect(place);
            assert_eq!(laptop.answer("SELECT * FROM t ORDER BY id").expect(place), BEFORE, "{place}");
        }
        last = backup;
    });
}

#[test]
fn no_key_is_released_for_a_run_that_is_not_paid_for() {
    let world = World::oblivious();
    world
        .load("local", "t", numbers("k,n", (0..4000).map(|n| format!("{n},{n}"))), "tables.t.columns.k.repeats = 50")
        .unwrap();
    wait(world.engine.set_budget("t".into(), 1000.0, 1e-3)).unwrap();
    let state = || (world.info("t").budget.unwrap().spent_epsilon, world.releases());
    let (mut before, sql) = (state(), "SELECT COUNT(*), SUM(a.n % (b.n + 1)) FROM t a JOIN t b ON a.k = b.k");
    let first = before.1;
    inject(&world, &["query", sql, "--epsilon", "1"], |output, place| {
        let (spent, releases) = state();
        let runs = (releases - before.1).max(usize::from(!output.stdout.is_empty()));
        assert!(spent - before.0 >= 0.99 * runs as f64, "{spent} and {releases} after {before:?} and {place}");
        before = (spent, releases);
    });
    assert!(before.1 > first, "the log shows no release");
}
