//! A result's pages, order and files.

use hadal_api::ExportFormat::{Arrow, Csv, Json, Parquet, SpreadsheetCsv, Table, Xlsx};

use crate::world::*;

const AWKWARD: &str = "SELECT -12.50 AS \"=money\", 9007199254740993 AS id, '=1+1' AS formula, '' AS empty, CAST(NULL AS TEXT) AS absent, \
                       'a,\"b\"' AS quoted, DATE '2024-02-29' AS day, 1 AS id";

#[test]
fn each_format_keeps_values_exact_and_only_spreadsheets_get_them_defused() {
    let world = World::new();
    let run = world.run(AWKWARD, &[]).unwrap();
    let text = |format| String::from_utf8(world.export(&run, format)).unwrap();
    assert_eq!(
        text(Csv),
        "=money,id,formula,empty,absent,quoted,day,id\r\n-12.50,9007199254740993,=1+1,\"\",,\"a,\"\"b\"\"\",2024-02-29,1\r\n"
    );
    assert_eq!(
        text(SpreadsheetCsv),
        format!("\u{feff}{}", text(Csv).replace("=money", "\"'=money\"").replace("=1+1", "\"'=1+1\""))
    );
    assert_eq!(
        text(Json),
        "[\n{\"=money\":-12.50,\"id\":9007199254740993,\"formula\":\"=1+1\",\"empty\":\"\",\"absent\":null,\"quoted\":\"a,\\\"b\\\"\",\"day\":\"2024-02-29\",\"id_2\":1}\n]\n"
    );
    assert!(world.export(&run, Xlsx).starts_with(b"PK"));
    for (table, format) in [("from_csv", Csv), ("from_parquet", Parquet)] {
        world.load("local", table, world.export(&run, format), "").unwrap();
        assert_eq!(world.rows(&format!("SELECT * FROM {table}")).unwrap(), decode(&world.export(&run, Arrow)));
    }
    let escape = world.run("SELECT chr(27) || '[2J' AS a", &[]).unwrap();
    assert!(!world.export(&escape, Table).contains(&27) && world.export(&escape, Csv).contains(&27));
}

#[test]
fn pages_cover_a_result_that_outgrows_memory_and_it_sorts() {
    let (world, mut draw) = (World::new(), fastrand::Rng::with_seed(8));
    let run = world.run("SELECT value, repeat('x', 4000) FROM generate_series(0, 49999)", &[]).unwrap();
    let firsts = |run: &String, offset, limit| {
        let rows = decode(&wait(world.engine.page(run.clone(), offset, limit)).unwrap());
        rows.into_iter().map(|row| row[0].as_ref().unwrap().parse().unwrap()).collect::<Vec<u64>>()
    };
    for (offset, limit) in
        (0..6).map(|_| (draw.u64(..50_000), draw.u64(..300))).chain([(8190, 5), (49_990, 100), (50_000, 5)])
    {
        assert_eq!(firsts(&run, offset, limit), (offset..50_000.min(offset + limit)).collect::<Vec<_>>());
    }
    let sorted = wait(world.engine.sort_run(run, 0, true)).unwrap();
    assert_eq!(wait(world.engine.finish_run(&sorted)).unwrap().rows, 50_000);
    assert_eq!(firsts(&sorted, 1, 2), [49_998, 49_997]);
}

#[test]
fn rows_can_be_paged_before_the_end_but_not_exported() {
    let world = World::new();
    world.load("local", "t", numbers("a", (0..5000).map(|a| a.to_string())), LOW).unwrap();
    let run =
        wait(world.engine.start_query("SELECT x.a + y.a + z.a FROM t x, t y, t z".into(), Default::default())).unwrap();
    eventually("rows arrive", || wait(world.engine.run_status(run.clone(), 10)).unwrap().rows > 10);
    assert_eq!(decode(&wait(world.engine.page(run.clone(), 0, 10)).unwrap()).len(), 10);
    wait(world.engine.cancel_run(run.clone())).unwrap();
    assert_says(wait(world.engine.export_run(run, Csv, None)), "not complete");
}

#[test]
fn no_file_goes_into_the_workspace_and_only_a_backup_replaces_a_backup() {
    let world = World::new();
    world.load("local", "t", "id\n1\n", LOW).unwrap();
    let export = |path: &str| wait(world.engine.export_table("t".into(), Csv, Some(path.into())));
    let back_up = |path: &str| wait(world.engine.backup(Vec::new(), Some(path.into())));
    let names = ["keyring.json", "catalog.sqlite", "new.csv", "local/new.csv", "../workspace/keyring.json"];
    let mut inside = names.map(|name| world.folder().join(name)).to_vec();
    #[cfg(unix)]
    for (link, target, rest) in [("folder", world.folder(), "folder/new.csv"), ("file", inside[0].clone(), "file")] {
        std::os::unix::fs::symlink(target, world.root.path().join(link)).unwrap();
        inside.push(world.root.path().join(rest));
    }
    for path in inside.iter().map(|path| path.to_str().unwrap()) {
        assert_says(export(path), "the workspace's own files");
        assert_says(back_up(path), "the workspace's own files");
        assert_says(wait(world.engine.export_log(Some(path.into()))), "the workspace's own files");
    }
    let logged = wait(world.engine.log(None, 10, vec![hadal_api::EventKind::Export, hadal_api::EventKind::Backup]));
    assert!(logged.unwrap().is_empty());

    let beside = format!("{}-copy", world.folder().display());
    for write in [export(&beside), export(&beside), back_up(&beside), back_up(&beside)] {
        write.unwrap();
    }
    assert_says(export(&beside), "it is a backup");
    World::absent().restore(&std::fs::read(&beside).unwrap(), PASSPHRASE, None).unwrap();
}
