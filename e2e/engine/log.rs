//! The log tells what happened, holds no value, and shows tampering.

use hadal_api::*;

use crate::world::*;

#[test]
fn the_log_has_each_kind_of_event_and_no_constant() {
    let (world, colleague) = (World::new(), World::new());
    let _worker = world.site("remote", &[]);
    world.load("remote", "t", "name\nMarlowe\n", "").unwrap();
    world.answer("SELECT name FROM t /* Marlowe */ WHERE name IN ('Marlowe', $$Marlowe$$) OR 4711 = 0").unwrap();
    wait(world.engine.share_table("t".into(), colleague.identity(), "Bea".into(), None)).unwrap();
    world.edit("UPDATE t SET name = 'Marlowe 2' WHERE name = 'Marlowe'", false).unwrap();

    let entries = wait(world.engine.log(None, 1000, Vec::new())).unwrap();
    let of_t = |kind| {
        entries.iter().any(|entry| entry.event.kind == kind && entry.event.tables.iter().any(|table| table.name == "t"))
    };
    assert!(
        [EventKind::Import, EventKind::Query, EventKind::Keys, EventKind::Export, EventKind::Share, EventKind::Edit]
            .into_iter()
            .all(of_t)
    );
    let mut queries = entries.iter().filter(|entry| entry.event.kind == EventKind::Query);
    assert!(queries.all(|entry| entry.event.place.as_deref() == Some("remote")));
    let export = String::from_utf8(wait(world.engine.export_log(None)).unwrap()).unwrap();
    assert!(export.contains("SELECT name FROM t WHERE name IN (?, ?) OR ? = ?") && !export.contains("Marlowe"));
    assert!(
        wait(world.engine.history()).unwrap()[0].sql.contains("Marlowe"),
        "the search finds a constant where one is kept"
    );
    let page = wait(world.engine.log(Some(3), 1000, vec![EventKind::Workspace])).unwrap();
    assert_eq!(page.iter().map(|entry| entry.number).collect::<Vec<_>>(), [2, 1]);
}

#[test]
fn tampering_with_the_log_or_its_export_shows() {
    let world = World::new();
    world.load("local", "t", "a\n1\n", "").unwrap();
    let catalog = rusqlite::Connection::open(world.folder().join("catalog.sqlite")).unwrap();
    catalog.execute_batch("CREATE TEMP TABLE early AS SELECT * FROM records").unwrap();
    world.answer("SELECT a FROM t").unwrap();
    let export = String::from_utf8(wait(world.engine.export_log(None)).unwrap()).unwrap();
    let verify = |export: Option<&str>| wait(world.engine.verify_log(export.map(Into::into)));
    catalog.execute_batch("CREATE TEMP TABLE whole AS SELECT * FROM records").unwrap();

    let (first, last) =
        ("(SELECT MIN(rowid) FROM records WHERE kind = 'log')", "(SELECT MAX(rowid) FROM records WHERE kind = 'log')");
    for tampering in [
        format!("DELETE FROM records WHERE rowid = {last}"),
        format!("UPDATE records SET sealed = (SELECT sealed FROM records WHERE rowid = {last}) WHERE rowid = {first}"),
        "DELETE FROM records WHERE kind LIKE 'log%'".to_owned(),
        "UPDATE records SET sealed = (SELECT sealed FROM early WHERE kind = 'log head') WHERE kind = 'log head'"
            .to_owned(),
    ] {
        verify(Some(&export)).unwrap();
        catalog.execute_batch(&tampering).unwrap();
        assert_says(verify(None), "tampered with");
        // Going on working does not cover it up.
        world.answer("SELECT a FROM t").unwrap();
        assert_says(verify(None), "tampered with");
        catalog.execute_batch("DELETE FROM records; INSERT INTO records SELECT * FROM whole").unwrap();
    }
    catalog.execute_batch("DELETE FROM records; INSERT INTO records SELECT * FROM early").unwrap();
    verify(None).unwrap();
    assert_says(verify(Some(&export)), "cut back");

    assert_eq!(verify_log_export(&export).unwrap().1.to_string(), world.identity());
    for changed in [export.replace("Made the table", "Read the table"), export.split_once('\n').unwrap().1.to_owned()] {
        assert_says(verify_log_export(&changed), "has been changed");
    }
}
