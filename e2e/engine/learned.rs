//! What sites have learned of a table so far.

use hadal_api::*;
use hadal_plan::Protection;
use hadal_workspace::Disclosed;

use crate::world::*;

const ROWS: &str = "id,ward,<b>cost\n1,maternity,10\n2,oncology,20\n";

/// Each fact as "part: columns: text".
fn facts(site: &SiteLearned) -> Vec<String> {
    let of = |part: &LearnedPart| {
        Vec::from_iter(part.facts.iter().map(|own| format!("{}: {}: {}", part.title, own.columns.join(" "), own.text)))
    };
    site.parts.iter().flat_map(of).collect()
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
    assert!(learned("t").sites[0].lines.concat().contains("never sent it") && !has("t", "filtered"));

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
