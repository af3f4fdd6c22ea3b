//! What earlier versions stored still opens. A folder in `e2e/fixtures/stored` is never changed once it is released.

use std::fs;
use std::path::{Path, PathBuf};

use hadal_api::ImportMode::Append;
use serde_json::json;

use crate::shop::*;
use crate::world::*;

const POLICY: &str = r#"
    tables.visits = { primary_key = ["id"], columns.ward = { sensitivity = "low", values = ["A", "B"] } }
    tables.notes.columns.visit.references = "visits.id""#;
const VISITS: &str = "id,ward,name,cost,day,paid\n1,A,Zoë,1.50,2024-01-31,true\n2,B,,,,\n3,B,Gone,9,2024-02-01,false\n";
const ROWS: &str = "1 A Zoë 1.50 2024-01-31 true; 2 B NULL NULL NULL NULL; 4 A Late 2.25 2024-03-01 false";

fn stored() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/stored")
}

pub fn copy(from: &Path, to: &Path) {
    for file in files_in(from).into_iter().filter(|file| file.extension().is_none_or(|extension| extension != "lock")) {
        let target = to.join(file.strip_prefix(from).unwrap());
        fs::create_dir_all(target.parent().unwrap()).and_then(|()| fs::copy(&file, target)).unwrap();
    }
}

#[test]
#[ignore = "writes this version's fixtures"]
fn write_stored_formats() {
    let (world, colleague, folder) = (World::new(), World::new(), stored().join(env!("CARGO_PKG_VERSION")));
    assert!(!folder.exists(), "this version has its fixtures");
    let worker = world.site("remote", &["--allow", &colleague.identity()]);
    world.load("remote", "visits", VISITS, POLICY).unwrap();
    world.load("local", "notes", "visit,note\n1,kept\n", POLICY).unwrap();
    world.edit("DELETE FROM visits WHERE id = 3", false).unwrap();
    let share =
        wait(world.engine.share_table("visits".into(), colleague.identity(), "colleague".into(), None)).unwrap();
    let count = summarize(json!([]), json!([measure("count", None, json!({}))]));
    let report = world.report(&[world.save("count", steps_query(&[data("notes"), count]), json!({}))], json!({}));
    shown(world.card(&report, "count", &[])).unwrap();
    let backup = wait(world.engine.backup(vec!["remote".into()], None)).unwrap();
    world.change("remote", "visits", "id,ward,name,cost,day,paid\n4,A,Late,2.25,2024-03-01,false\n", Append).unwrap();

    for (world, name) in [(&world, "workspace"), (&colleague, "colleague")] {
        world.close();
        copy(&world.folder(), &folder.join(name));
    }
    copy(&worker.data, &folder.join("site"));
    fs::write(folder.join("workspace.hadal-backup"), backup)
        .and_then(|()| fs::write(folder.join("visits.hadal-share"), share))
        .unwrap();
}

#[test]
fn every_stored_workspace_site_share_and_backup_opens_whole() {
    let versions: Vec<_> = fs::read_dir(stored()).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!versions.is_empty());
    for folder in versions {
        let [world, colleague] = ["workspace", "colleague"].map(|name| {
            let world = World::absent();
            copy(&folder.join(name), &world.folder());
            wait(world.engine.unlock(PASSPHRASE.into())).unwrap();
            world
        });
        copy(&folder.join("site"), &world.root.path().join("remote"));
        let worker = world.site("remote", &["--allow", &colleague.identity()]);
        colleague.add_site("remote", &worker.url, simulated());
        wait(colleague.engine.accept_share(
            fs::read_to_string(folder.join("visits.hadal-share")).unwrap(),
            None,
            false,
        ))
        .unwrap();

        let restored = World::absent();
        restored.restore(&fs::read(folder.join("workspace.hadal-backup")).unwrap(), PASSPHRASE, None).unwrap();
        restored.add_site("remote", &worker.url, simulated());
        wait(restored.engine.catch_up("remote".into())).unwrap();

        for world in [&world, &restored] {
            assert_eq!(world.answer("SELECT * FROM visits ORDER BY id").unwrap(), ROWS);
            assert_eq!(world.answer("SELECT name, note FROM notes JOIN visits ON visit = id").unwrap(), "Zoë kept");
            let visits = world.info("visits");
            assert!(
                visits.shared_with[0].name == "colleague"
                    && visits.policy.primary_key == ["id"]
                    && world.damage().is_empty()
            );
            let report = wait(world.engine.reports()).unwrap().remove(0);
            assert_eq!(
                shown(wait(world.engine.report_state(report.id.clone(), None)).unwrap().cards.remove(0)).unwrap(),
                "1"
            );
            assert_eq!(shown(world.card(&report, "count", &[])).unwrap(), "1");
            wait(world.engine.verify_log(None)).unwrap();
        }
        world.edit("UPDATE visits SET cost = 5 WHERE id = 2", false).unwrap();
        assert_eq!(colleague.answer("SELECT SUM(cost) FROM visits").unwrap(), "8.75");
    }
}

const EVERY_SCHEME: &str = r#"
    default_sensitivity = "low"
    tables.b.columns = { town = { sensitivity = "high", values = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] }, pay.sensitivity = "high" }
    tables.c.columns.fee = { required = true, paillier = true, elgamal = true }
    tables.a.primary_key = ["id"]
    [tables.a.columns]
    ssn = { sensitivity = "high", unique = true, required = true }
    ward = { sensitivity = "high", values = ["A", "B"] }
    kind = { values = ["x", "y"] }
    cost = { sensitivity = "high" }
    rate = { sensitivity = "none" }"#;
const ASKED: [(&str, &str); 10] = [
    ("SELECT SUM(fee) FROM c", "-3"),
    ("SELECT name FROM a WHERE ssn = 's2' AND id = 2", "Zoë Brown"),
    ("SELECT ward, SUM(cost) FROM a GROUP BY ward ORDER BY ward", "A 1.50; B -9.00"),
    ("SELECT SUM(cost * rate) FROM a WHERE kind = 'y'", "-27.00"),
    ("SELECT MAX(day) FROM a WHERE day < DATE '2024-02-01'", "2024-01-31"),
    ("SELECT id FROM a WHERE name LIKE '%Brown%'", "2"),
    ("SELECT id FROM a WHERE room = 7", "1"),
    ("SELECT city, EXTRACT(YEAR FROM due), COUNT(*) FROM a WHERE day < due GROUP BY 1, 2", "Oslo 2025 1"),
    ("SELECT town, SUM(pay) FROM b GROUP BY town ORDER BY town", "3 30; 16 5"),
    ("SELECT * FROM a WHERE id = 1", "1 s1 A x 1.50 2 2024-01-31 2025-01-01 NULL 7 Oslo"),
];

fn designed() -> PathBuf {
    stored().with_file_name("ciphertext")
}

#[test]
#[ignore = "writes this version's fixtures"]
fn write_stored_formats_of_ciphertext() {
    let (world, folder) =
        (World::new().for_ciphertext(&ASKED.map(|(sql, _)| sql).join(";")), designed().join(env!("CARGO_PKG_VERSION")));
    assert!(!folder.exists(), "this version has its fixtures");
    let rows = "id,ssn,ward,kind,cost,rate,day,due,name,room,city\n1,s1,A,x,1.50,2,2024-01-31,2025-01-01,,7,Oslo\n2,s2,B,y,-9,3,2024-02-01,,Zoë Brown,8,Rome\n";
    world.load("local", "a", rows, EVERY_SCHEME).unwrap();
    world.load("local", "b", "town,pay\n3,10\n16,5\n3,20\n", EVERY_SCHEME).unwrap();
    world.load("local", "c", "fee\n4\n-7\n", EVERY_SCHEME).unwrap();
    world.close();
    copy(&world.folder(), &folder);
}

#[test]
fn every_stored_scheme_still_answers() {
    for folder in fs::read_dir(designed()).unwrap() {
        let world = World::absent();
        copy(&folder.unwrap().path(), &world.folder());
        wait(world.engine.unlock(PASSPHRASE.into())).unwrap();
        let columns = ["a", "c"].map(|table| world.info(table).design.unwrap().columns).concat();
        let schemes: std::collections::BTreeSet<_> =
            columns.iter().flat_map(|column| &column.schemes).map(|used| used.scheme).collect();
        assert_eq!(schemes.len(), 11, "{schemes:?}");
        ASKED.iter().for_each(|(sql, answer)| assert_eq!(world.answer(sql).unwrap(), *answer, "{sql}"));
        assert!(world.damage().is_empty());
    }
}

const EVERY_SHAPE: &str = r#"
    [tables.a]
    primary_key = ["id"]
    row_tier = 4
    columns = { ward.values = ["A", "B"], code.width = 3, age = { range = [-1, 120], required = true } }"#;

#[test]
#[ignore = "writes this version's fixtures"]
fn write_stored_formats_of_oblivious() {
    write_every_shape(&World::oblivious(), "oblivious", EVERY_SHAPE);
}

#[test]
#[ignore = "writes this version's fixtures"]
fn write_stored_formats_of_shares() {
    write_every_shape(&World::in_shares(), "shares", &EVERY_SHAPE.replace("required", "compared = [7], required"));
}

fn write_every_shape(world: &World, name: &str, policy: &str) {
    let folder = stored().with_file_name(name).join(env!("CARGO_PKG_VERSION"));
    assert!(!folder.exists(), "this version has its fixtures");
    let header = "id,ward,code,age,name,cost,weight,day,seen,paid";
    let first =
        format!("{header}\n3,B,abc,-1,Zoë Brown,-1.50,2.5e-1,2024-01-31,2024-01-31 10:00:01,true\n1,,,120,,,,,,\n");
    world.load("local", "a", first, policy).unwrap();
    world
        .change("local", "a", &format!("{header}\n2,A,x,7,Al,9,1e3,1969-12-31,1969-12-31 23:59:59,false\n"), Append)
        .unwrap();
    wait(world.engine.set_budget("a".into(), 3.0, 1e-6)).unwrap();
    wait(world.engine.measure_table("a".into(), 1.0)).unwrap();
    world.close();
    copy(&world.folder(), &folder);
}

#[test]
fn every_stored_shape_and_budget_is_still_read() {
    for folder in
        ["oblivious", "shares"].into_iter().flat_map(|name| fs::read_dir(stored().with_file_name(name)).unwrap())
    {
        let world = World::absent();
        copy(&folder.unwrap().path(), &world.folder());
        wait(world.engine.unlock(PASSPHRASE.into())).unwrap();
        assert_eq!(
            world.answer("SELECT * FROM a ORDER BY id").unwrap(),
            "1 NULL NULL 120 NULL NULL NULL NULL NULL NULL; 2 A x 7 Al 9.00 1000.0 1969-12-31 1969-12-31T23:59:59 false; \
             3 B abc -1 Zoë Brown -1.50 0.25 2024-01-31 2024-01-31T10:00:01 true"
        );
        assert_eq!(world.answer("SELECT count(*) FROM a WHERE age <= 7").unwrap(), "2");
        let table = world.info("a");
        assert!(table.is_measured && table.budget.unwrap().spent_epsilon > 0.9 && world.damage().is_empty());
    }
}
