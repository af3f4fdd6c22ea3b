//! The analyst's side of padding: declared bounds, stored sizes, and the privacy budget.

use std::collections::HashSet;
use std::fs;
use std::process::Stdio;

use hadal_api::ImportMode::{Append, Merge, Replace};
use hadal_api::*;
use hadal_plan::{Padding, Statistics};
use hadal_protocol::{Manifest, SignedManifest};
use hadal_workspace::TableRecord;

use crate::world::*;

const POLICY: &str = "tables.t.columns.k.repeats = 50";
/// Fully padded, the join has fifty times the table's rows. It has about as many.
const JOIN: &str = "SELECT COUNT(*), SUM(a.n % (b.n + 1)) FROM t a JOIN t b ON a.k = b.k";
const ROWS: u32 = 4000;

fn rows(count: u32) -> String {
    numbers("k,n", (0..count).map(|n| format!("{n},{n}")))
}

/// With a table t, and a budget of that many ε.
fn funded(epsilon: f64) -> World {
    let world = World::oblivious();
    world.load("local", "t", rows(ROWS), POLICY).unwrap();
    wait(world.engine.set_budget("t".into(), epsilon, 1e-6)).unwrap();
    world
}

fn allowing(epsilon: f64) -> Padding {
    Padding { epsilon: Some(epsilon), ..Padding::default() }
}

impl World {
    fn privately(&self, sql: &str) -> Result<String, Failure> {
        self.padded_rows(sql, allowing(1.0)).map(spelled)
    }

    fn spent(&self, table: &str) -> f64 {
        (self.info(table).budget.unwrap().spent_epsilon * 100.0).round() / 100.0
    }

    pub fn releases(&self) -> usize {
        wait(self.engine.log(None, 1000, vec![EventKind::Keys])).unwrap().len()
    }

    fn statistics(&self, table: &str) -> Option<Statistics> {
        let workspace = Workspace::unlock(&self.folder(), PASSPHRASE).unwrap();
        let record = workspace.read(|catalog| catalog.get::<TableRecord>(table)).unwrap().unwrap();
        let manifest = record.manifest.verify(&workspace.identity().public()).unwrap();
        manifest.describe_with(&workspace.unwrap_table_key(manifest.table, &manifest.key).unwrap()).unwrap().statistics
    }
}

#[test]
fn a_budget_falls_and_then_refuses() {
    let world = World::oblivious();
    world.load("local", "t", rows(ROWS), POLICY).unwrap();
    assert_says(world.privately(JOIN), "no privacy budget");
    assert_says(wait(world.engine.set_budget("t".into(), f64::NAN, 1e-6)), "must be from 0");
    assert_says(wait(world.engine.start_padded_query(JOIN.into(), Parameters::new(), allowing(11.0))), "at most 10");
    wait(world.engine.set_budget("t".into(), 1.5, 1e-6)).unwrap();
    assert_eq!((world.privately(JOIN).unwrap(), world.spent("t")), (world.answer(JOIN).unwrap(), 1.0));

    let releases = world.releases();
    assert_says(world.privately(JOIN), "privacy budget of table t is spent");
    assert_eq!((world.spent("t"), world.releases()), (1.0, releases));
    let (_, output, warnings) = run(world.hadal(&["explain", JOIN, "--epsilon", "1"]));
    assert!(
        output.contains("with noise") && output.contains("It spends ε") && warnings.contains("is spent"),
        "{output}{warnings}"
    );

    world.change("local", "t", &rows(ROWS), Replace).unwrap();
    world.finish(wait(world.engine.start_rework("t".into(), Rework::default()))).unwrap();
    wait(world.engine.rename_table("t".into(), "u".into())).unwrap();
    wait(world.engine.set_budget("u".into(), 1.8, 1e-6)).unwrap();
    assert_eq!(world.spent("u"), 1.0);
    assert_eq!(run(world.hadal(&["budget", "reset", "u"])).0, 0);
    assert_eq!(world.spent("u"), 0.0);
}

#[test]
fn processes_at_once_cannot_overspend() {
    let world = funded(1.5);
    let start = |_| {
        world.hadal(&["query", JOIN, "--epsilon", "1"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let succeeded = [(); 3].map(start).map(|mut process| process.wait().unwrap().success());
    assert_eq!((succeeded.iter().filter(|did| **did).count(), world.spent("t")), (1, 1.0));
}

#[test]
fn a_run_that_fails_or_is_killed_stays_paid_for() {
    let world = funded(5.0);
    assert_says(world.privately(&JOIN.replace("b.n + 1", "b.n - 7")), "by zero");
    assert_eq!(world.spent("t"), 1.0);
    let mut process = world.hadal(&["query", JOIN, "--epsilon", "1"]).stdout(Stdio::null()).spawn().unwrap();
    let releases = world.releases();
    eventually("the query's keys left", || world.releases() > releases);
    process.kill().and_then(|()| process.wait()).unwrap();
    assert_eq!(world.spent("t"), 2.0);
}

#[test]
fn an_overflow_asks_nothing_more_of_the_site() {
    let world = World::oblivious();
    world.load("local", "t", "n\n9223372036854775807\n1\n", "").unwrap();
    for sql in ["SELECT SUM(n) FROM t", "SELECT MAX(n + 1) FROM t"] {
        let (releases, answer) = (world.releases(), world.answer(sql));
        assert_eq!(world.releases(), releases + 1, "{sql}");
        match answer {
            Ok(answer) => assert_eq!(answer, "9223372036854775808"),
            refusal => assert_says(refusal, "would show that to the server"),
        }
    }
}

#[test]
fn a_restored_budget_is_spent_until_it_is_reset() {
    let (backup, laptop) = (wait(funded(5.0).engine.backup(Vec::new(), None)).unwrap(), World::absent());
    laptop.restore(&backup, PASSPHRASE, None).unwrap();
    assert!(laptop.info("t").budget.unwrap().is_restored);
    assert_eq!((laptop.spent("t"), laptop.info("t").rows), (5.0, ROWS.into()));
    wait(laptop.engine.set_budget("t".into(), 9.0, 1e-6)).unwrap();
    assert_says(laptop.privately(JOIN), "restored from a backup");
    wait(laptop.engine.reset_budget("t".into())).unwrap();
    laptop.privately(JOIN).unwrap();
}

#[test]
fn only_a_tables_owner_spends_its_budget() {
    let (owner, colleague) = (World::oblivious(), World::new());
    let _worker = owner.site("remote", &["--allow", &colleague.identity()]);
    owner.load("remote", "t", rows(ROWS), &format!("{POLICY}\ntables.t.row_tier = 4096")).unwrap();
    wait(owner.engine.set_budget("t".into(), 5.0, 1e-6)).unwrap();
    let file = wait(owner.engine.share_table("t".into(), colleague.identity(), String::new(), None)).unwrap();
    wait(colleague.engine.accept_share(String::from_utf8(file).unwrap(), None, true)).unwrap();
    assert_eq!(
        (colleague.info("t").rows, colleague.answer("SELECT COUNT(*) FROM t").unwrap()),
        (ROWS.into(), ROWS.to_string())
    );
    assert_says(colleague.privately(JOIN), "only its owner");
    assert_says(wait(colleague.engine.set_budget("t".into(), 5.0, 1e-6)), "read-only");
    assert_says(wait(owner.engine.export_keys("t".into(), None)), "Only Hadal reads");
}

#[test]
fn statistics_are_paid_for_once_and_last_until_the_rows_change() {
    let world = World::oblivious();
    let policy = "[tables.t.columns]\nk.references = 'u.id'\nkind.values = ['x', 'b', 'a']\nn.range = [0, 1600]\n\
        day.range = ['2024-01-01', '2024-01-17']\ncost = { type = 'decimal(6,2)', range = [0, 1] }\n\
        at.range = ['2024-01-01T00:00:00Z', '2024-01-01T16:00:00Z']";
    let row =
        |n: u32| format!("{},{},{n},2024-01-02,0.99,2024-01-01T02:30:00Z", n % 4, ["a", "a", "a", "b"][n as usize % 4]);
    let content = numbers("k,kind,n,day,cost,at", (0..1600).map(row));
    world.load("local", "t", &content, policy).unwrap();
    let measure = |epsilon| wait(world.engine.measure_table("t".into(), epsilon));
    assert_says(measure(1.0), "no privacy budget");
    wait(world.engine.set_budget("t".into(), 10.0, 1e-6)).unwrap();
    measure(10.0).unwrap();
    assert_says(measure(1.0), "is spent");
    assert!(world.info("t").is_measured && world.spent("t") == 10.0);

    let columns = world.statistics("t").unwrap().columns;
    assert!((401..450).contains(&columns[0].repeats.unwrap()), "{columns:?}");
    let all_in = |part| (0..16).map(|at| if at == part { 1600 } else { 0 }).collect();
    let exact: [Vec<u64>; 5] = [vec![0, 400, 1200], vec![100; 16], all_in(1), all_in(15), all_in(2)];
    for (column, exact) in columns[1..].iter().zip(&exact) {
        let is_near = column.histogram.iter().zip(exact).all(|(noisy, exact)| noisy.abs_diff(*exact) < 30);
        assert!(is_near && column.histogram.len() == exact.len(), "{column:?}");
    }
    assert!(columns[1..].iter().zip(&exact).any(|(column, exact)| column.histogram != *exact), "there is no noise");

    wait(world.engine.rename_table("t".into(), "v".into())).unwrap();
    assert!(world.info("v").is_measured);
    world.change("local", "v", &content, Append).unwrap();
    assert!(!world.info("v").is_measured && world.statistics("v").is_none());
}

#[test]
fn measured_repeats_keep_a_many_to_many_join_at_the_site() {
    let world = World::oblivious();
    let sql = "SELECT a.id, b.id FROM a JOIN b USING (place) WHERE a.id = 7";
    for table in ["a", "b"] {
        let content = numbers("id,place", (0..3000).map(|n| format!("{n},{}", n % 1500)));
        world.load("local", table, content, "").unwrap();
        wait(world.engine.set_budget(table.into(), 10.0, 1e-6)).unwrap();
    }
    let is_fetched = || {
        let explained = wait(world.engine.explain_padded(sql.into(), Default::default(), Padding::default()));
        !explained.unwrap().disclosure.unwrap().local_finish.is_empty()
    };
    assert!(is_fetched());
    wait(world.engine.measure_table("b".into(), 10.0)).unwrap();
    assert!(!is_fetched());
    assert_eq!(world.answer(&format!("{sql} ORDER BY 2")).unwrap(), "7 7; 7 1507");
}

#[test]
fn declared_bounds_hold_for_old_and_new_rows_together() {
    for world in [World::new(), World::oblivious()] {
        let load = |policy: &str| {
            world.load("local", "t", "id,tag\n1,né\n2,né\n3,\n4,\n5,\n6,x\n", &format!("[tables.t]\n{policy}"))
        };
        for (policy, words) in [
            ("columns.tag.width = 2", "line 2, column tag: the value has more than 2 bytes"),
            ("columns.tag.repeats = 1", "would have 2 rows with one value"),
            ("columns.tag.distinct = 1", "would have 2 different values"),
            ("columns.id.width = 8", "a width is for text"),
            ("columns.tag = { width = 1, values = ['né', 'x'] }", "longer than its width"),
            ("columns.tag.repeats = 0", "at least 1"),
            ("row_tier = 0", "row_tier must be"),
        ] {
            assert_says(load(policy), words);
        }
        load("primary_key = ['id']\ncolumns.tag = { width = 3, repeats = 2, distinct = 2 }").unwrap();
        assert_says(world.change("local", "t", "id,tag\n7,né\n", Append), "repeats = 2");
        assert_says(world.change("local", "t", "id,tag\n7,y\n", Append), "distinct = 2");
        assert_says(world.change("local", "t", "id,tag\n6,x\n", Append), "already in table t");
        assert_says(world.edit("UPDATE t SET tag = 'long' WHERE id = 3", false), "more than 3 bytes");
        assert_says(world.edit("UPDATE t SET tag = 'né' WHERE id = 3", false), "repeats = 2");
        world.change("local", "t", "id,tag\n6,y\n", Merge).unwrap();
        let written = wait(
            world.engine.write_policy(vec![NamedPolicy { table: "t".into(), policy: world.info("t").policy }], None),
        );
        assert!(String::from_utf8(written.unwrap()).unwrap().contains("width = 3, repeats = 2, distinct = 2"));
    }
}

#[test]
fn a_row_tier_hides_the_true_count_from_the_site() {
    // The size of each file, and the counts in the manifest.
    let seen = |count: u32, policy: &str| {
        let world = World::oblivious();
        world.load("local", "t", rows(count), policy).unwrap();
        assert_eq!(
            (world.info("t").rows, world.answer("SELECT COUNT(*) FROM t").unwrap()),
            (count.into(), count.to_string())
        );
        let files = files_in(&world.folder().join("local/workspaces"));
        let text = fs::read(files.iter().find(|file| file.ends_with("manifest.json")).unwrap()).unwrap();
        let manifest: Manifest =
            serde_json::from_str(&serde_json::from_slice::<SignedManifest>(&text).unwrap().text).unwrap();
        let counts: Vec<_> = manifest.segments.iter().map(|segment| (segment.rows, segment.shape.clone())).collect();
        (files.iter().map(|file| fs::metadata(file).unwrap().len()).collect::<Vec<_>>(), counts)
    };
    let tier = "tables.t.row_tier = 1000";
    assert_eq!(seen(3, tier), seen(987, tier));
    assert_ne!(seen(3, ""), seen(987, ""));
}

#[test]
fn an_edit_rewrites_every_segment_into_one_sorted_run() {
    let world = World::oblivious();
    world.load("local", "t", "id,n\n5,0\n1,0\n", "tables.t.primary_key = ['id']").unwrap();
    let stored = || segments_in(&world.folder().join("local")).into_iter().collect::<HashSet<_>>();
    let in_order = || spelled(wait(world.engine.server_view("t".into())).unwrap().rows);
    assert_eq!(in_order(), "1 0; 5 0");
    for (added, sql, left) in [
        ("id,n\n4,0\n2,0\n", "DELETE FROM t WHERE id = 4", "1 0; 2 0; 5 0"),
        ("id,n\n3,0\n", "UPDATE t SET n = 7 WHERE id = 3", "1 0; 2 0; 3 7; 5 0"),
    ] {
        world.change("local", "t", added, Append).unwrap();
        let before = stored();
        world.edit(sql, false).unwrap();
        assert!(before.len() == 2 && stored().len() == 1 && stored().is_disjoint(&before));
        assert_eq!(in_order(), left);
    }
}
