//! An import lands whole and true to its policy, or changes nothing.

use hadal_api::ImportMode::{Append, Create, Replace};
use hadal_api::{FailureKind, JobStatus};

use crate::world::*;

#[test]
fn a_false_policy_is_named_and_changes_nothing() {
    let world = World::new();
    world.load("local", "owners", "id\n1\n2\n", "").unwrap();
    let stored = segments_in(&world.folder());
    for (policy, words) in [
        ("[tables.t]\nprimary_key = [\"owner\"]", "t.csv, line 4: the primary key (owner) is the same as on line 2"),
        ("[tables.t]\nprimary_key = [\"state\"]", "line 4, column state: the value is missing"),
        (
            "[tables.t.columns]\nowner = { references = \"owners.id\" }",
            "line 3: column t.owner refers to owners.id, which does not have",
        ),
        ("[tables.t.columns]\nowner = { references = \"owners.nr\" }", "owners.nr, and there is no such column"),
        ("[tables.t.columns]\ncost = { range = [0, 10.5] }", "line 3, column cost: the value is outside the range"),
        ("[tables.t.columns]\nstate = { values = [\"open\"] }", "line 3, column state: the value is not among"),
        (
            "[tables.t.columns]\ncost = { type = \"decimal(5,1)\" }",
            "line 3, column cost: the value does not fit the type decimal(5,1)",
        ),
        ("[tables.t.columns]\ncost = { type = \"money\" }", "policy.toml, line 2: \"money\" is not a type"),
        ("[tables.t.columns]\ncost = { sensitivty = \"low\" }", "policy.toml, line 2: unknown key `sensitivty`"),
        ("[tables.t.columns]\nprice = {}", "table t has no column price"),
    ] {
        let good = world.request("good", "a\n1\n", policy, Create);
        let bad = world.request("t", "owner,cost,state\n1,1.5,open\n9,10.75,shut\n1,0,\n", policy, Create);
        assert_says(world.import("local", vec![good, bad]), words);
        assert_eq!(wait(world.engine.tables()).unwrap().len(), 1);
        assert_eq!(segments_in(&world.folder()), stored);
    }
}

#[test]
fn append_and_replace_keep_the_policy_and_its_facts() {
    let world = World::new();
    let policy = "[tables.t]\nprimary_key = [\"id\"]\ncolumns.zip.sensitivity = \"low\"\n[tables.child.columns]\nt = { references = \"t.id\" }";
    world.load("local", "t", "id,zip\n1,007\n", policy).unwrap();
    world.load("local", "child", "t\n1\n", policy).unwrap();
    let policy_now = || wait(world.engine.tables()).unwrap().pop().unwrap().policy;
    let first = policy_now();

    assert_eq!(world.change("local", "T", "ZIP,id\n100,2\n", Append).unwrap().total_rows, 2);
    assert_says(
        world.change("local", "t", "id,zip\n3,1\n1,1\n", Append),
        "line 3: the primary key (id) is already in table t",
    );
    assert_says(world.change("local", "t", "id,more\n3,1\n", Append), "has no column zip, and has a column more");
    assert_says(world.change("local", "t", "id,zip\nthree,1\n", Append), "line 2, column id");
    assert_says(
        world.change("local", "t", "id,zip\n3,1\n04,1\n", Append),
        "line 3 of the new file would lose its leading zero",
    );
    assert_says(world.change("local", "t", "id,zip\n3,1\n", Create), "already a table t");
    assert_says(world.change("local", "absent", "id\n3\n", Append), "no table absent");
    assert_says(
        world.import("local", vec![world.request("t", "id,zip\n3,1\n", LOW, Append)]),
        "an append keeps the table's",
    );
    assert_says(world.change("local", "t", "id,zip\n5,1\n", Replace), "child.t refers to t.id");
    assert_eq!(world.answer("SELECT * FROM t ORDER BY id").unwrap(), "1 007; 2 100");

    world.change("local", "t", "id,zip\n1,200\n", Replace).unwrap();
    assert_eq!(world.answer("SELECT * FROM t").unwrap(), "1 200");
    assert_eq!(policy_now(), first);
    assert_eq!(segments_in(&world.folder()).len(), 2, "the replaced segments are gone");
    wait(world.engine.drop_table("T".into())).unwrap();
    assert_eq!(segments_in(&world.folder()).len(), 1);
}

#[test]
fn a_replace_can_move_a_table_and_an_empty_table_can_be_queried() {
    let world = World::new();
    let worker = world.site("remote", &[]);
    world.load("local", "t", "a\n1\n", "").unwrap();
    assert_says(world.change("remote", "t", "a\n2\n", Append), "an append cannot move it");
    world.change("remote", "t", "a\n2\n", Replace).unwrap();
    assert_eq!((segments_in(&world.folder()).len(), segments_in(&worker.data).len()), (0, 1));
    assert_eq!(world.answer("SELECT a FROM t").unwrap(), "2");
    assert_says(wait(world.engine.remove_site("remote".into())), "holds t");
    world.change("remote", "t", "a\n", Replace).unwrap();
    assert_eq!(world.answer("SELECT COUNT(*), SUM(a) FROM t").unwrap(), "0 NULL");
}

#[test]
fn a_column_below_its_suggestion_is_warned_of_and_left_as_marked() {
    let world = World::new();
    let warnings = world.load("local", "t", "salary,n\n1,2\n", LOW).unwrap().warnings;
    assert!(
        matches!(&warnings[..], [only] if only.starts_with("Column salary is marked low, below the suggested high"))
    );
    assert_eq!(wait(world.engine.tables()).unwrap()[0].policy.columns[0].sensitivity.to_string(), "low");
    assert!(world.load("local", "u", "salary,n\n1,2\n", "").unwrap().warnings.is_empty());
}

#[test]
fn a_writer_waits_for_the_lock_and_can_be_cancelled() {
    let world = World::new();
    let other = hadal_workspace::Workspace::unlock(&world.folder(), PASSPHRASE).unwrap();
    let lock = other.try_lock_for_writing().unwrap().unwrap();
    let start =
        |table| wait(world.engine.start_import(vec![world.request(table, "a\n1\n", "", Create)], None, None)).unwrap();
    let (cancelled, patient) = (start("t"), start("u"));
    eventually(
        "it waits",
        || matches!(wait(world.engine.job_status(patient.clone())).unwrap(), JobStatus::Running { progress } if progress.step.starts_with("Waiting")),
    );
    wait(world.engine.cancel_job(cancelled.clone())).unwrap();
    assert_eq!(wait(world.engine.finish_job(&cancelled, drop)).unwrap_err().kind, FailureKind::Cancelled);
    drop(lock);
    wait(world.engine.finish_job(&patient, drop)).unwrap();
    assert_eq!(wait(world.engine.tables()).unwrap().into_iter().map(|table| table.name).collect::<Vec<_>>(), ["u"]);
}

#[test]
fn a_program_that_is_being_started_does_not_keep_the_writer_lock() {
    let world = World::new();
    let workspace = hadal_workspace::Workspace::unlock(&world.folder(), PASSPHRASE).unwrap();
    std::thread::scope(|scope| {
        let starting = scope.spawn(|| (0..100).all(|_| std::process::Command::new("true").status().unwrap().success()));
        while !starting.is_finished() {
            assert!(workspace.try_lock_for_writing().unwrap().is_some());
        }
        assert!(starting.join().unwrap());
    });
}

#[test]
fn a_full_disk_at_the_site_is_named_and_changes_nothing() {
    let world = World::new();
    // A limit on file size fails a write as a full disk does, and needs no root.
    let worker = WorkerProcess::start(
        world.root.path().join("small"),
        &["--simulate", "--allow", &world.identity()],
        "trap '' XFSZ; ulimit -f 64",
    );
    world.add_site("small", &worker.url, simulated());
    world.load("small", "t", "a\n1\n", "").unwrap();
    let stored = files_in(&worker.data);
    assert_says(
        world.change("small", "t", &numbers("a", (0..50_000).map(|n| n.to_string())), Append),
        "Site small: its storage failed",
    );
    assert_eq!(world.answer("SELECT COUNT(*) FROM t").unwrap(), "1");
    assert_eq!(files_in(&worker.data), stored);
}

#[test]
fn what_may_not_have_been_meant_is_pointed_out() {
    let world = World::new();
    let worker = world.site("remote", &[]);
    let notes = world.load("remote", "t", "a,b,c\n1,,1\n2,,1O\n", "[tables.tt]").unwrap().notes;
    assert_eq!(
        notes,
        [
            "The policy file has no section for t. It describes tt.",
            "These columns are empty, so they are given the type text: b.",
            "Column c is text, because of line 3."
        ]
    );
    let replace = |policy| {
        world.import("remote", vec![world.request("t", "a\n1\n", policy, Replace)]).unwrap().remove(0).warnings
    };
    replace("[tables.t]\nprimary_key = [\"a\"]\ncolumns.a.range = [0, 1]");
    assert_eq!(
        replace(LOW),
        [
            "Column a was high, and is now low.",
            "The table no longer has a primary key.",
            "Column a no longer has its range."
        ]
    );
    drop(worker);
    assert!(wait(world.engine.drop_table("t".into())).unwrap().unwrap().contains("keeps the encrypted segments"));
    assert!(wait(world.engine.remove_site("remote".into())).unwrap().unwrap().contains("still holds"));
}

#[test]
fn a_cell_far_past_the_start_of_a_file_still_decides_its_type() {
    let (world, filler) = (World::new(), "x".repeat(2000));
    let start = numbers("n,cost,day,empty,filler", (0..5000).map(|_| format!("1,1.5,2024-01-01,,{filler}")));
    for (last, types) in [
        ("2,3,2024-01-02,", "integer decimal(18,1) date text"),
        ("02,3,2024-01-02,", "text decimal(18,1) date text"),
        ("2.0,3.25,2024-01-02,", "decimal(18,1) decimal(18,2) date text"),
        ("2,3,2024-01-02T00:00:00,", "integer decimal(18,1) timestamp text"),
        ("2,3,2024-01-02,7", "integer decimal(18,1) date integer"),
    ] {
        assert_eq!(world.load("local", "t", format!("{start}{last},x\n"), LOW).unwrap().rows, 5001);
        let columns = wait(world.engine.tables()).unwrap().remove(0).policy.columns;
        assert_eq!(
            columns[..4].iter().map(|column| column.column_type.to_string()).collect::<Vec<_>>().join(" "),
            types
        );
        assert_eq!(segments_in(&world.folder()).len(), 1, "nothing is left of a first try");
        wait(world.engine.drop_table("t".into())).unwrap();
    }
    assert_says(world.load("local", "t", format!("{start}1,2\n"), LOW), "line 5002: the row has 2");
}

#[test]
fn a_column_of_floats_does_not_round_what_comes_later() {
    let (world, long) = (World::new(), "a\n9007199254740993\n");
    world.load("local", "t", "a\n1.5e3\n", "").unwrap();
    assert_says(world.change("local", "t", long, Append), "more digits than a float keeps");
    world.change("local", "t", long, Replace).unwrap();
    assert_eq!(world.answer("SELECT a FROM t").unwrap(), "9007199254740993");
}
