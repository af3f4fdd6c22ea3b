//! What sites have learned of a table so far.

use hadal_api::*;
use hadal_plan::Protection;
use hadal_workspace::Disclosed;

use crate::collab::{BY_WARD, ENCLAVES, GROUPS, Study, VISIT_COLUMNS, local, query, table, visits};
use crate::world::*;

const ROWS: &str = "id,ward,<b>cost\n1,maternity,10\n2,oncology,20\n";

/// Each fact as "part: columns: text".
fn facts(site: &SiteLearned) -> Vec<String> {
    let of = |part: &LearnedPart| {
        Vec::from_iter(part.facts.iter().map(|own| format!("{}: {}: {}", part.title, own.columns.join(" "), own.text)))
    };
    site.parts.iter().flat_map(of).collect()
}

fn page(world: &World, table: &str) -> String {
    String::from_utf8(wait(world.engine.export_learned(table.into(), None)).unwrap()).unwrap()
}

fn seen(world: &World, table: &str) -> String {
    wait(world.engine.preview_rework(table.into(), Rework::default())).unwrap().seen.join("\n")
}

#[track_caller]
fn assert_has(text: &str, all: &[&str]) {
    all.iter().for_each(|words| assert!(text.contains(words), "no {words:?} in {text}"));
}

fn records(world: &World) -> Vec<Disclosed> {
    Workspace::unlock(&world.folder(), PASSPHRASE).unwrap().read(|catalog| catalog.all()).unwrap()
}

#[test]
fn storage_and_every_query_add_up_and_outlast_a_rename_and_a_move() {
    let world = World::new();
    let _workers = (world.site("old", &[]), world.ordinary_site("new"));
    world.load("old", "t", ROWS, LOW).unwrap();
    world.load("old", "other", ROWS, LOW).unwrap();
    let learned = |table: &str| wait(world.engine.learned(table.into())).unwrap();
    let has = |table: &str, fact: &str| facts(&learned(table).sites[0]).iter().any(|own| own.ends_with(fact));
    assert!(learned("t").sites[0].lines.concat().contains("has no release") && !has("t", "filtered"));

    wait(world.engine.explain("SELECT * FROM t ORDER BY id".into(), Parameters::new())).unwrap();
    world.answer("SELECT COUNT(*) FROM t WHERE ward = 'oncology'").unwrap();
    assert!(has("t", ": ward: filtered") && !has("t", "sorted") && !has("other", "filtered"));
    assert!(has("t", "because the site is sent the keys of those rows."));
    // The site has run it all the same.
    world.answer("SELECT ward FROM t WHERE 1 / (id - 1) > 0").unwrap_err();
    assert!(has("t", ": ward id: filtered"));

    wait(world.engine.rename_table("t".into(), "visits".into())).unwrap();
    let rework = Rework { site: Some("new".into()), protection: Some(Protection::Ciphertext), ..Rework::default() };
    world.rework("visits", rework).unwrap();
    let Learned { notes, sites, .. } = learned("visits");
    let titles = Vec::from_iter(sites.iter().map(|own| (&own.title[..], own.is_present)));
    assert_eq!(titles, [("Site new, protection ciphertext", true), ("Site old, protection enclave", false)]);
    assert!(
        sites[1].lines.concat().contains("into a simulated enclave") && facts(&sites[1]).concat().contains("filtered")
    );
    assert!(notes[0].contains("2 queries") && !notes.concat().contains("record began"), "{notes:?}");

    let page = String::from_utf8(wait(world.engine.export_learned("visits".into(), None)).unwrap()).unwrap();
    assert!(page.contains("Site old") && page.contains("&lt;b>cost (low)") && !page.contains("oncology"), "{page}");
}

#[test]
fn a_record_says_when_it_began_late_and_goes_with_its_table() {
    let world = World::new();
    world.load("local", "failed", "id\n1\n1\n", "tables.failed.primary_key = [\"id\"]").unwrap_err();
    world.load("local", "t", ROWS, LOW).unwrap();
    let [record] = &records(&world)[..] else { panic!("only the table that landed has a record") };
    let workspace = Workspace::unlock(&world.folder(), PASSPHRASE).unwrap();
    workspace.write(|catalog| catalog.remove::<Disclosed>(&record.table.to_string())).unwrap();
    world.answer("SELECT MAX(id) FROM t").unwrap();
    let learned = wait(world.engine.learned("t".into())).unwrap();
    assert!(
        learned.notes[1].starts_with("This record began on")
            && facts(&learned.sites[0])[0].starts_with("From storing it")
    );
    wait(world.engine.drop_table("t".into())).unwrap();
    assert_eq!(records(&world), []);
}

#[test]
fn a_failed_import_and_a_dropped_table_show_with_the_next_of_their_name() {
    let world = World::new();
    let _worker = world.site("sim", &[]);
    world.load("sim", "failed", "id\n1\n1\n", "tables.failed.primary_key = [\"id\"]").unwrap_err();
    world.load("sim", "first", ROWS, LOW).unwrap();
    world.answer("SELECT MAX(id) FROM first").unwrap();
    wait(world.engine.rename_table("first".into(), "dropped".into())).unwrap();
    wait(world.engine.drop_table("dropped".into())).unwrap();
    world.load("local", "other", ROWS, LOW).unwrap();
    assert!(seen(&world, "other").contains("no server saw it") && !page(&world, "other").contains("earlier table"));

    for name in ["failed", "dropped"] {
        world.load("local", name, ROWS, LOW).unwrap();
        let renamed = format!("{name}_again");
        wait(world.engine.rename_table(name.into(), renamed.clone())).unwrap();
        let (page, seen) = (page(&world, &renamed), seen(&world, &renamed));
        assert_has(&page, &["Site sim, protection enclave, for an earlier table", "each into a simulated enclave"]);
        assert_has(&seen, &["Of an earlier table of this name: Site sim has held", "each into a simulated enclave"]);
        assert!(!seen.contains("no server saw it"));
    }
}

#[test]
fn a_restored_workspace_says_what_it_cannot_know() {
    let (world, laptop) = (World::new(), World::absent());
    world.load("local", "t", ROWS, LOW).unwrap();
    laptop.restore(&wait(world.engine.backup(Vec::new(), None)).unwrap(), PASSPHRASE, None).unwrap();
    for text in [page(&laptop, "t"), seen(&laptop, "t")] {
        assert_has(&text, &["between that backup and the restore is missing"]);
        assert!(!text.contains("never sent") && !text.contains("no server saw it"), "{text}");
    }
    assert!(!page(&world, "t").contains("restore"));
}

#[test]
fn a_preview_names_the_server_that_a_table_has_left() {
    let world = World::new();
    let _worker = world.ordinary_site("plain");
    world.load("local", "t", ROWS, LOW).unwrap();
    for (site, protection) in [("plain", Protection::Ciphertext), ("local", Protection::Enclave)] {
        let rework = Rework { site: Some(site.into()), protection: Some(protection), ..Rework::default() };
        world.rework("t", rework).unwrap();
    }
    let seen = seen(&world, "t");
    assert!(seen.contains("Site plain has held the encrypted table") && !seen.contains("Site local"), "{seen}");
}

#[test]
fn a_collaboration_shows_with_its_keys_and_queries() {
    let study = Study::of(2, visits);
    study.agree(ENCLAVES, &[table("visits", 2, "rows = 8", VISIT_COLUMNS), query("q", BY_WARD, GROUPS, "")].concat());
    study[0].answer(&local(BY_WARD)).unwrap();
    let given = ["Sealed its rows as visits", "to a simulated enclave", "which keeps them"];
    assert_has(&page(&study[0], "visits"), &given);
    assert_has(&page(&study[0], "visits"), &["Collaboration s", "asked it 1 time: SELECT ward", "collab audit s"]);
    assert_has(&seen(&study[0], "visits"), &given);
}

#[test]
fn a_move_to_the_site_that_had_a_collaborations_keys_is_warned_of() {
    let study = Study::of(2, visits);
    study[0].rework("visits", Rework { site: Some("local".into()), ..Rework::default() }).unwrap();
    let warns = || {
        let back = Rework { site: Some("own".into()), protection: Some(Protection::Ciphertext), ..Rework::default() };
        wait(study[0].engine.preview_rework("visits".into(), back))
            .unwrap()
            .warnings
            .concat()
            .contains("could once read")
    };
    assert!(!warns());
    study.agree(ENCLAVES, &[table("visits", 2, "rows = 8", VISIT_COLUMNS), query("q", BY_WARD, GROUPS, "")].concat());
    assert!(warns());
}

#[test]
fn a_preview_of_a_new_table_sends_no_rows() {
    let world = World::new();
    let log = world.root.path().join("worker.log");
    let _worker = world.site("sim", &["--log", log.to_str().unwrap()]);
    let uploads = || std::fs::read_to_string(&log).unwrap().matches("upload").count();
    let file = world.file("t.csv", ROWS);
    let (code, _, said) = run(world.hadal(&["import", &file, "--site", "sim", "--preview"]));
    assert!(code == 0 && said.contains("Would import 2 rows into t, at site sim"), "{said}");
    world.load("sim", "t", ROWS, LOW).unwrap();
    world.answer("SELECT MAX(id) FROM t").unwrap();
    assert_eq!(uploads(), 1, "the import's alone");
    assert!(!page(&world, "t").contains("earlier table") && !said.contains("rows went to"));
    let (_, _, said) = run(world.hadal(&["import", &file, "--replace", "--preview"]));
    assert_has(&said, &["the rows went to site sim", "checked only by the import"]);
}

#[test]
fn printed_results_are_told_from_exports_and_the_page_is_only_html() {
    let world = World::new();
    world.load("local", "t", ROWS, LOW).unwrap();
    assert!(world.hadal(&["query", "SELECT MAX(id) FROM t"]).output().unwrap().status.success());
    let printed = page(&world, "t");
    assert!(printed.contains("standard output 1 time") && !printed.contains("export"), "{printed}");
    wait(world.engine.export_keys("t".into(), None)).unwrap();
    assert_has(&page(&world, "t"), &["standard output 1 time", "1 export from it"]);

    let export = |name: &str| wait(world.engine.export_learned("t".into(), Some(world.file(name, ""))));
    assert_says(export("review.pdf"), "only as HTML");
    export("review.HTML").unwrap();
}

#[test]
fn a_reencryptor_shows_for_a_table_that_only_shares_the_key() {
    let world = World::new().for_ciphertext(
        "SELECT COUNT(*) FROM visits JOIN people ON id = person; SELECT COUNT(*) FROM bills JOIN people ON id = payer",
    );
    let _worker = world.ordinary_site("plain");
    let policy = format!(
        "{LOW}\ntables.people.primary_key = [\"id\"]\n\
         tables.visits.columns.person.references = \"people.id\"\ntables.bills.columns.payer.references = \"people.id\""
    );
    let requests =
        [("people", "id", 40), ("visits", "person", 400), ("bills", "payer", 40)].map(|(name, column, rows)| {
            world.request(
                name,
                numbers(column, (0..rows).map(|row| (row % 40).to_string())),
                &policy,
                ImportMode::Create,
            )
        });
    world.import("plain", requests.into()).unwrap();
    world.set_link_speed("plain", 1000.0);
    let _helper = world.reencryptor_for("plain");
    world.part_keys("visits", "plain");
    assert_eq!(world.answer("SELECT COUNT(*) FROM visits JOIN people ON id = person").unwrap(), "400");
    assert_has(&page(&world, "people"), &["Site reencryptor, re-encrypting for plain"]);
    assert_has(&page(&world, "bills"), &["Site reencryptor, re-encrypting for plain", "It shares a key with"]);
    assert_has(&seen(&world, "bills"), &["Site reencryptor was sent some of its keys, into a simulated enclave"]);
}

#[test]
fn an_export_to_a_mistyped_path_is_refused_and_not_logged() {
    let world = World::new();
    world.load("local", "visits", ROWS, "").unwrap();
    let said = |arguments: &[&str]| {
        let output = world.hadal(arguments).current_dir(world.inputs.path()).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    for command in [&["table", "learned", "visits", "--output"][..], &["export", "visits", "--keys", "--output"]] {
        let folders = ["absent/", "absent/.", "absent/..", "."].map(|path| (path, "names a folder"));
        for (path, why) in [("absent/own.html", "does not exist")].into_iter().chain(folders) {
            assert_has(&said(&[command, &[path]].concat()), &[why]);
        }
    }
    assert!(!said(&["log"]).contains("Exported"));
    said(&["table", "learned", "visits", "--output", "review.html"]);
    assert_has(&said(&["log"]), &["Exported"]);
}
