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

fn copy(from: &Path, to: &Path) {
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
        wait(world.engine.lock()).unwrap();
        eventually("the catalog was closed", || !world.folder().join("catalog.sqlite-wal").exists());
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
