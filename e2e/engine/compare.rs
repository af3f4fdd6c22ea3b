//! Comparing the protections, and moving tables to one.

use hadal_api::ImportMode::{Append, Create, Replace};
use hadal_api::*;
use hadal_plan::{Planning, Protection, Sensitivity};
use serde_json::json;

use crate::shop::sql_query;
use crate::world::*;

const POLICY: &str = "default_sensitivity = \"low\"\ntables.wards.primary_key = [\"id\"]\ntables.visits.primary_key = [\"id\"]\n\
    tables.visits.columns.cost.sensitivity = \"high\"";
const BY_WARD: &str = "SELECT name, SUM(cost) FROM visits JOIN wards ON ward = wards.id GROUP BY name ORDER BY name";

fn visits(ids: std::ops::Range<u32>) -> String {
    numbers("id,ward,cost", ids.map(|id| format!("{id},{},{id}", id % 2)))
}

fn clinic() -> World {
    let world = World::new();
    let tables =
        [("wards", "id,name\n0,east\n1,west\n".to_owned()), ("visits", visits(1000..2000)), ("ward", visits(0..1))];
    world
        .import("local", tables.iter().map(|(name, rows)| world.request(name, rows, POLICY, Create)).collect())
        .unwrap();
    world.change("local", "visits", &visits(0..1000), Append).unwrap();
    // Only a report would give its parameter a value.
    world.save("By ward", sql_query(&BY_WARD.replace("GROUP", "WHERE visits.id >= $first GROUP")), json!({}));
    world
}

#[test]
fn each_protection_is_forecast_as_it_turns_out_after_the_move() {
    let world = clinic();
    let _worker = world.ordinary_site("plain");
    let (answer, releases) = (world.answer(BY_WARD).unwrap(), world.releases());
    let comparison = wait(world.engine.compare_protections("visits".into(), Planning::default())).unwrap();
    assert_eq!(
        (&comparison.tables[..], &comparison.queries[..]),
        (&["visits", "wards"].map(String::from)[..], &["By ward".to_owned()][..])
    );
    assert_eq!(world.releases(), releases, "no query was run");

    for choice in comparison.choices.iter().rev() {
        let (protection, site) = (choice.protection, choice.sites[0].site.clone());
        assert_eq!(
            (site == "plain", choice.is_present),
            (protection == Protection::Ciphertext, protection == Protection::Enclave)
        );
        let shows = |column: &str| {
            choice.shows.iter().any(|own| own.text.contains("same value") && own.columns.contains(&column.into()))
        };
        assert_eq!(
            (shows("wards.name"), shows("cost")),
            ([Protection::Enclave, Protection::Ciphertext].contains(&protection), false)
        );

        let moving =
            world.engine.preview_move(comparison.tables.clone(), site.clone(), protection, Planning::default());
        let previews = wait(moving).unwrap();
        world
            .finish(wait(world.engine.start_move(comparison.tables.clone(), site, protection, Planning::default())))
            .unwrap();
        for (table, preview) in previews {
            assert_eq!(json!(preview.disclosure), json!(world.info(&table).disclosure));
        }
        let run = world.run(BY_WARD, &[]).unwrap();
        let status = wait(world.engine.finish_run(&run)).unwrap();
        assert_eq!(spelled(decode(&world.export(&run, ExportFormat::Arrow))), answer);
        let forecast = choice.forecasts[0].as_ref().unwrap();
        let bytes = [
            (choice.stored_bytes.unwrap(), world.info("visits").bytes + world.info("wards").bytes),
            (forecast.exchanged_bytes + 1, status.traffic.map_or(0, |own| own.bytes) + 1),
        ];
        assert!(bytes.iter().all(|(said, was)| said / 2 < *was && was / 2 < *said), "{protection}: {bytes:?}");
        let disclosure = wait(world.engine.explain(BY_WARD.into(), Parameters::new())).unwrap().disclosure.unwrap();
        assert!(disclosure.sites[0].steps.iter().any(|step| step.starts_with("Join")), "{protection}");
    }
    assert_eq!(world.info("ward").version, 1);
    let again = world.engine.start_move(comparison.tables, "local".into(), Protection::Enclave, Planning::default());
    assert_says(wait(again), "Nothing to move");
}

#[test]
fn the_traffic_of_ciphertext_is_forecast_from_the_sample() {
    let world = World::new();
    let _worker = world.ordinary_site("plain");
    let rows = (0..20_000).map(|id| format!("{id},{},{},{}", id / 4, id * 7 % 10, id % 1000));
    let policy = "default_sensitivity = \"low\"\ntables.sales.columns.cost.sensitivity = \"high\"";
    world.load("local", "sales", numbers("id,basket,shop,cost", rows), policy).unwrap();

    // A saved range whose ends have no values shapes the design as a range does, and not as an equality.
    let filtered = |filter: &str| format!("SELECT cost FROM sales WHERE {filter}");
    world.save("Range", sql_query(&filtered("basket >= $low AND basket <= $high")), json!({}));
    let design = |workload: Option<String>| {
        let sketch = TableSketch { table: "sales".into(), policy: world.info("sales").policy, rows: 20_000 };
        let planning = Planning { workload, ..Planning::default() };
        let designs = wait(world.engine.preview_design(vec![sketch], None, Protection::Ciphertext, planning)).unwrap();
        json!(designs[0].as_ref().unwrap().columns)
    };
    let saved = design(None);
    assert_eq!(saved, design(Some(filtered("basket >= 1 AND basket <= 2"))));
    assert_ne!(saved, design(Some(filtered("basket = 1"))));

    let queries = [
        "SELECT cost FROM sales WHERE id < 200",
        "SELECT cost FROM sales WHERE id >= 200",
        "SELECT basket, SUM(cost) FROM sales GROUP BY basket",
        "SELECT shop, SUM(cost) FROM sales GROUP BY shop",
    ];
    let planning = Planning { workload: Some(queries.join(";\n")), ..Planning::default() };
    let comparison = wait(world.engine.compare_protections("sales".into(), planning.clone())).unwrap();
    let choice = comparison.choices.iter().find(|own| own.protection == Protection::Ciphertext).unwrap();
    let moving = world.engine.start_move(comparison.tables.clone(), "plain".into(), choice.protection, planning);
    world.finish(wait(moving)).unwrap();
    for (sql, forecast) in queries.iter().zip(&choice.forecasts) {
        let run = world.run(sql, &[]).unwrap();
        let (said, was) =
            (forecast.as_ref().unwrap().fetched_bytes, wait(world.engine.finish_run(&run)).unwrap().fetched_bytes);
        assert!(said / 2 < was && was / 2 < said, "{sql}: {said} forecast, {was} fetched");
    }
}

#[test]
fn a_move_or_a_rotation_leaves_a_keyed_table_in_one_sorted_run() {
    let world = clinic();
    for rework in [Rework { protection: Some(Protection::Oblivious), ..Rework::default() }, Rework::default()] {
        world.rework("visits", rework).unwrap();
        let (_, tables) = wait(world.engine.site_stages("SELECT 1", &Parameters::new(), Default::default())).unwrap();
        let shapes = &tables.iter().find(|table| table.name == "visits").unwrap().stored.shapes;
        assert!(shapes.iter().all(|shape| shape.run == shapes[0].run), "{shapes:?}");
        assert_eq!(
            world.answer("SELECT COUNT(*) FROM visits a JOIN visits b ON a.id = b.id").unwrap(),
            world.info("visits").rows.to_string()
        );
        let next = world.info("visits").rows as u32;
        world.change("local", "visits", &visits(next..next + 5), Append).unwrap();
    }
}

#[test]
fn three_answers_give_a_protection_or_say_that_none_will_do() {
    let world = clinic();
    let advised = |has_enclave, is_watched, has_three| {
        wait(world.engine.recommend_protection(Servers { has_enclave, is_watched, has_three })).unwrap().protection
    };
    for has_three in [false, true] {
        assert_eq!(advised(true, false, has_three), Some(Protection::Enclave));
        assert_eq!(advised(true, true, has_three), Some(Protection::Oblivious));
        assert_eq!(advised(false, false, has_three), Some(Protection::Ciphertext));
        assert_eq!(advised(false, true, has_three), has_three.then_some(Protection::Shares));
    }

    let said = |flags: &[&str]| {
        let output = world.hadal(&[&["advise", "visits"], flags].concat()).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let text = said(&["--watched", "no"]);
    assert!(
        ["By ward", "Storage", "Choose ciphertext", "A trial that protects nothing"]
            .iter()
            .all(|words| text.contains(words)),
        "{text}"
    );
    assert!(said(&["--move-to", "local"]).contains("the protection is already enclave"));
    assert!(said(&["--budget", "0"]).contains("from 1 to 1000"));
    let _worker = world.ordinary_site("plain");
    assert!(said(&["--move-to", "plain"]).contains("No protection hides"));
    assert!(said(&["--enclave", "yes", "--move-to", "plain", "--yes"]).contains("has none that this workspace trusts"));
    assert!(world.info("visits").unfinished.is_none());
    assert!(said(&[]).contains("What is said of ciphertext is for site plain"));
    let text = said(&["--watched", "yes", "--protection", "ciphertext", "--move-to", "plain"]);
    for words in ["goes against your answer", "is local, and will be plain", "will learn of cost", "It shares a key"] {
        assert!(text.contains(words), "{words}: {text}");
    }
    assert!(said(&["--enclave", "yes", "--move-to", "local"]).contains("the protection is already enclave"));
    assert!(said(&["--protection", "oblivious", "--move-to", "local"]).contains("Nothing was moved"));
    assert!(
        said(&["--protection", "oblivious", "--move-to", "local", "--yes"])
            .contains("Moved to the protection oblivious, at site local: visits, wards")
    );
}

#[test]
fn the_longest_text_of_a_segment_counts_and_a_query_that_would_be_split_is_named() {
    let world = clinic();
    let notes =
        numbers("id,note", (0..33_000).map(|id| format!("{id},{}", "x".repeat(if id == 32_999 { 60 } else { 1 }))));
    world.load("local", "notes", notes, LOW).unwrap();
    world.save("Noted", sql_query("SELECT COUNT(*) FROM notes JOIN wards USING (id)"), json!({}));
    let workload = |workload: &str| Planning { workload: Some(workload.into()), ..Planning::default() };
    let comparison = wait(world.engine.compare_protections("notes".into(), workload(""))).unwrap();
    assert!(comparison.choices[1].stored_bytes > Some(64 * 33_000));
    let labelled = workload("-- all-wards\nSELECT * FROM wards;\n-- A remark\nSELECT id FROM wards");
    let comparison = wait(world.engine.compare_protections("wards".into(), labelled)).unwrap();
    assert_eq!(comparison.queries, ["all-wards", "Query 2"]);
    let comparison = wait(world.engine.compare_protections("visits".into(), Planning::default())).unwrap();
    assert!(comparison.notes[1].starts_with("Noted also reads notes"), "{:?}", comparison.notes);

    let objections = |protection| {
        let (table, site) = ("visits".into(), "local".into());
        wait(world.engine.move_objections(table, site, protection, comparison.servers, Planning::default())).unwrap()
    };
    assert_eq!(objections(Protection::Oblivious), comparison.notes[1..2]);
    assert_eq!(objections(Protection::Enclave), [""; 0], "that is where notes is");

    let broken = workload("SELEC x; SELECT * FROM nothing; SELECT id FROM wards");
    let outline =
        world.engine.outline_move("wards".into(), "local".into(), Protection::Oblivious, comparison.servers, broken);
    let notes = wait(outline).unwrap().notes;
    assert!(notes.len() == 2 && notes.iter().all(|note| note.contains("was left out")), "{notes:?}");
}

#[test]
fn before_a_move_one_is_told_that_the_site_could_once_read_the_table() {
    let world = World::new();
    let open = world.site("open", &[]);
    world.load("open", "costs", visits(0..3), "").unwrap();
    world.answer("SELECT SUM(cost) FROM costs").unwrap();
    let choices = || wait(world.engine.compare_protections("costs".into(), Planning::default())).unwrap().choices;
    let ciphertext = || choices().into_iter().find(|own| own.protection == Protection::Ciphertext).unwrap();
    let known = "could once read values of costs";
    assert!(ciphertext().obstacles[0].contains(known));
    let _plain = world.ordinary_site("plain");
    assert!(ciphertext().sites[0].site == "plain" && ciphertext().obstacles.is_empty());

    let said = |site| {
        let output = world.hadal(&["advise", "costs", "--watched", "no", "--move-to", site]).output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    world.add_site("again", &open.url.replace("127.0.0.1", "localhost"), Default::default());
    assert_eq!(["open", "again", "plain"].map(|site| said(site).contains(known)), [true, true, false]);
    assert!(said("again").contains("Site again, which has a server that site open has had, could"));
    let text = said("plain");
    assert!(text.contains("already seen: Site open has held") && !text.contains("columns marked"), "{text}");

    // Held in the clear, and then brought home and marked high.
    let high = world.info("costs").policy;
    let mut clear = high.clone();
    clear.columns[2].sensitivity = Sensitivity::None;
    for (site, protection, policy) in [("plain", Protection::Ciphertext, clear), ("local", Protection::Enclave, high)] {
        let (site, protection, policy) = (Some(site.into()), Some(protection), Some(policy));
        world.rework("costs", Rework { site, protection, policy, ..Rework::default() }).unwrap();
        assert_eq!(choices()[0].sites[0].site, "local", "it comes before a simulated enclave elsewhere");
    }
    assert!(said("plain").contains(&format!("{known} (cost),")));

    // The name now stands for a server that has read nothing.
    let other = world.ordinary_site("other");
    world.add_site("open", &other.url, Default::default());
    assert!(!said("open").contains(known) && said("again").contains(&format!("{known} (id, ward, cost),")));

    wait(world.engine.drop_table("costs".into())).unwrap();
    world.load("local", "costs", visits(0..3), "").unwrap();
    let (code, _, text) = run(world.hadal(&["advise", "costs", "--watched", "no", "--move-to", "plain", "--yes"]));
    assert_eq!((code, text.matches("values of an earlier table called costs (cost),").count()), (0, 1), "{text}");
}

fn says_once_read(lines: &[String]) -> bool {
    lines.iter().any(|line| line.contains("could once read values of"))
}

#[test]
fn an_import_and_the_record_say_that_the_site_could_once_read_the_table() {
    let mut world = World::new();
    let (_open, _plain) = (world.site("open", &[]), world.ordinary_site("plain"));
    let recorded = |world: &World| says_once_read(&wait(world.engine.learned("costs".into())).unwrap().sites[0].lines);
    world.load("open", "costs", visits(0..3), "").unwrap();

    // The preview's own comparison is the first query.
    let request = world.request("costs", visits(0..3), "", Replace);
    let job = wait(world.engine.preview_import(vec![request], None, Some(Protection::Ciphertext))).unwrap();
    let Outcome::Imported { tables } = wait(world.engine.finish_job(&job, drop)).unwrap() else { panic!("no import") };
    assert!(says_once_read(&tables[0].warnings));
    assert!(!recorded(&world), "the site can read it still, and its headline says so");

    world.protection = Some(Protection::Ciphertext);
    let replace = |site| says_once_read(&world.change(site, "costs", &visits(0..3), Replace).unwrap().warnings);
    assert_eq!(["open", "open", "local", "open"].map(replace), [true, false, false, true]);
    for (site, is_known) in [("open", true), ("plain", false)] {
        wait(world.engine.drop_table("costs".into())).unwrap();
        let warnings = world.load(site, "costs", visits(0..3), "").unwrap().warnings;
        assert_eq!((says_once_read(&warnings), recorded(&world)), (is_known, is_known), "{site}");
    }
}

#[test]
fn a_clear_column_is_warned_of_when_it_is_raised_or_moved() {
    let world = World::new();
    let _plain = world.ordinary_site("plain");
    let clear = "default_sensitivity = \"none\"";
    world.load("plain", "t", "cost\n1\n", clear).unwrap();
    wait(world.engine.drop_table("t".into())).unwrap();
    assert!(!says_once_read(&world.load("plain", "t", "Cost\n1\n", clear).unwrap().warnings));
    world.load("plain", "twins", "cost,Cost\n1,2\n", clear).unwrap();
    for (table, column) in [("t", "(Cost)"), ("twins", "(cost)")] {
        let mut policy = world.info(table).policy;
        policy.columns[0].sensitivity = Sensitivity::High;
        let raise = Rework { policy: Some(policy), ..Rework::default() };
        let warnings = wait(world.engine.preview_rework(table.into(), raise)).unwrap().warnings;
        assert!(says_once_read(&warnings) && warnings.concat().contains(column), "{warnings:?}");
    }

    let _other = world.ordinary_site("other");
    let away =
        wait(world.engine.preview_rework("t".into(), Rework { site: Some("other".into()), ..Rework::default() }));
    assert!(away.unwrap().warnings.concat().contains("will be able to read the columns marked none"));
}

#[test]
fn a_change_that_will_send_keys_to_a_simulated_enclave_says_so_though_the_site_stays() {
    let world = World::new().for_ciphertext("");
    let _open = world.site("open", &[]);
    world.load("open", "costs", visits(0..3), "").unwrap();
    let warns = |protection| {
        let rework = Rework { protection, ..Rework::default() };
        let warnings = wait(world.engine.preview_rework("costs".into(), rework)).unwrap().warnings;
        warnings.concat().contains("its administrator can read everything")
    };
    assert_eq!([None, Some(Protection::Enclave)].map(warns), [false, true]);
}

#[test]
fn a_simulated_enclave_counts_as_having_read_where_the_log_cannot_know() {
    let (world, colleague, laptop) = (World::new(), World::new(), World::absent());
    let _open = world.site("open", &[]);
    world.load("open", "costs", visits(0..3), "").unwrap();
    let warns = |world: &World| {
        let rework = Rework { protection: Some(Protection::Ciphertext), ..Rework::default() };
        says_once_read(&wait(world.engine.preview_rework("costs".into(), rework)).unwrap().warnings)
    };
    laptop.restore(&wait(world.engine.backup(Vec::new(), None)).unwrap(), PASSPHRASE, None).unwrap();
    assert!(!warns(&world) && warns(&laptop));
    wait(world.engine.share_table("costs".into(), colleague.identity(), String::new(), None)).unwrap();
    assert!(warns(&world));
}
