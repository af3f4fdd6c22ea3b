//! Backing up, restoring, catching up and verifying.

use std::fs;

use hadal_api::ImportMode::Append;
use hadal_api::*;
use serde_json::json;

use crate::shop::sql_query;
use crate::world::*;

impl World {
    pub fn restore(&self, backup: &[u8], secret: &str, new_passphrase: Option<&str>) -> Result<Summary, Failure> {
        let source = Source::Path { path: self.file("backup", backup) };
        wait(self.engine.restore(source, Some(secret.into()), new_passphrase.map(Into::into)))
    }

    /// The segments that are named as damaged.
    pub fn damage(&self) -> Vec<String> {
        let job = wait(self.engine.start_verify(None)).unwrap();
        let Outcome::Verified { tables } = wait(self.engine.finish_job(&job, drop)).unwrap() else {
            panic!("no verdict")
        };
        assert!(tables.iter().all(|table| table.failure.is_none()), "{tables:?}");
        tables.into_iter().flat_map(|table| table.damaged).map(|damage| damage.segment).collect()
    }
}

#[test]
fn a_backup_opens_whole_or_not_at_all() {
    let world = World::absent();
    let recovery_key = wait(world.engine.create_workspace(PASSPHRASE.into())).unwrap();
    world.load("local", "patients", "name\nsecret person\n", LOW).unwrap();
    world.save("kept", sql_query("SELECT 1"), json!({}));
    let backup = wait(world.engine.backup(Vec::new(), None)).unwrap();
    let shows = |word: &str| backup.windows(word.len()).any(|window| window == word.as_bytes());
    assert!(shows("hadal-backup/1") && !["secret", "patients", "history", "PARE"].into_iter().any(shows));

    let laptop = World::absent();
    assert_says(laptop.restore(&backup, "not the passphrase", None), "passphrase is wrong");
    assert_says(laptop.restore(b"name\nAna\n", PASSPHRASE, None), "not a backup");
    assert_says(laptop.restore(b"hadal-backup/2\n", PASSPHRASE, None), "later version");
    let mut flipped = backup.clone();
    flipped[backup.len() - 200] ^= 1;
    // The second is cut between two pieces.
    for damaged in [&flipped[..], &backup[..backup.len() - 53], &backup[..backup.len() / 2]] {
        assert_says(laptop.restore(damaged, PASSPHRASE, None), "damaged");
    }
    assert!(files_in(laptop.root.path()).is_empty());

    laptop.restore(&backup, &recovery_key, Some("another passphrase")).unwrap();
    assert_eq!(
        (laptop.identity(), &*laptop.answer("SELECT name FROM patients").unwrap()),
        (world.identity(), "secret person")
    );
    assert_eq!(wait(laptop.engine.saved_queries()).unwrap()[0].name, "kept");
    wait(laptop.engine.verify_log(None)).unwrap();
    Workspace::unlock(&laptop.folder(), "another passphrase").unwrap();
    assert_says(World::new().restore(&backup, PASSPHRASE, None), "another workspace");
}

#[test]
fn an_old_backup_catches_up_and_destroys_nothing() {
    let world = World::new();
    let worker = world.site("remote", &[]);
    world.in_segments("remote", 2);
    let backup = wait(world.engine.backup(vec!["remote".into()], None)).unwrap();
    world.edit("DELETE FROM t WHERE id = 0", false).unwrap();
    world.rework("t", Rework::default()).unwrap();
    wait(world.engine.rename_table("t".into(), "renamed".into())).unwrap();
    world.load("remote", "t", "a\n7\n", "").unwrap();
    // A draft was shown to the site, and must not pass for a version.
    assert!(world.change("remote", "renamed", "id,n\n1,1\n", Append).is_err());
    let held = files_in(&worker.data);

    let laptop = World::absent();
    let summary = laptop.restore(&backup, PASSPHRASE, None).unwrap();
    assert!(summary.warnings.concat().contains("cannot tell whether site remote withheld newer versions"));
    assert_eq!(laptop.answer("SELECT (SELECT a FROM t), COUNT(*), SUM(n) FROM renamed").unwrap(), "7 3 60");
    laptop.finish(wait(laptop.engine.start_tidy(Some("t".into())))).unwrap();
    assert_eq!(files_in(&worker.data), held);

    laptop.change("remote", "t", "a\n8\n", Append).unwrap();
    assert_says(world.answer("SELECT SUM(a) FROM t"), "hadal site catch-up");
    wait(world.engine.catch_up("remote".into())).unwrap();
    assert_eq!(world.answer("SELECT SUM(a) FROM t").unwrap(), "15");
}

#[test]
fn verify_names_the_damaged_segments_and_a_backup_mends_them() {
    let world = World::new();
    let worker = world.site("remote", &[]);
    world.in_segments("remote", 3);
    let [without, with] = [vec![], vec!["remote".into()]].map(|sites| wait(world.engine.backup(sites, None)).unwrap());
    assert!(world.damage().is_empty());

    let segments = segments_in(&worker.data);
    let mut bytes = fs::read(&segments[0]).unwrap();
    bytes[40] ^= 1;
    fs::write(&segments[0], bytes).and_then(|()| fs::remove_file(&segments[1])).unwrap();
    let named = world.damage();
    assert!(
        named.len() == 2 && segments[..2].iter().all(|path| named.iter().any(|id| path.to_string_lossy().contains(id)))
    );
    let kept = world.file("kept", "an earlier backup");
    assert_says(wait(world.engine.backup(vec!["remote".into()], Some(kept.clone()))), "a segment of table t is");
    assert_eq!(fs::read_to_string(&kept).unwrap(), "an earlier backup");
    assert_says(
        wait(world.engine.backup(vec!["remote".into()], Some(format!("{kept}-new")))),
        "written, without the damaged",
    );
    World::absent().restore(&fs::read(format!("{kept}-new")).unwrap(), PASSPHRASE, None).unwrap();

    assert!(world.restore(&without, "", None).unwrap().warnings.concat().contains("lacks segments of table t"));
    assert!(world.restore(&with, "", None).unwrap().notes[0].contains("Put back 2 segments of t"));
    assert!(world.damage().is_empty() && world.answer("SELECT SUM(n) FROM t").unwrap() == "150");
}

#[test]
fn a_restore_gives_a_server_no_table_unasked_and_no_colleague_their_access_back() {
    let (world, leaver) = (World::new(), World::new());
    let worker = world.site("remote", &["--allow", &leaver.identity()]);
    world.load("remote", "t", "a\n1\n", "").unwrap();
    let share = wait(world.engine.share_table("t".into(), leaver.identity(), String::new(), None)).unwrap();
    wait(leaver.engine.accept_share(String::from_utf8(share).unwrap(), None, true)).unwrap();
    assert_eq!(leaver.answer("SELECT a FROM t").unwrap(), "1");
    let backup = wait(world.engine.backup(vec!["remote".into()], None)).unwrap();
    wait(world.engine.drop_table("t".into())).unwrap();

    let laptop = World::absent();
    assert!(laptop.restore(&backup, PASSPHRASE, None).unwrap().warnings.concat().contains("lacks segments of table t"));
    assert!(files_in(&worker.data.join("workspaces")).is_empty());
    assert!(laptop.restore(&backup, "", None).unwrap().warnings.concat().contains("no longer shared"));
    assert_eq!(laptop.answer("SELECT a FROM t").unwrap(), "1");
    assert_says(leaver.answer("SELECT a FROM t"), "no longer shared");
}

#[test]
fn catching_up_follows_a_move_and_keeps_both_sides_of_a_fork() {
    let world = World::new();
    world.load("local", "t", "a\n1\n", "").unwrap();
    let (backup, worker) = (wait(world.engine.backup(Vec::new(), None)).unwrap(), world.site("remote", &[]));
    world.rework("t", Rework { site: Some("remote".into()), ..Default::default() }).unwrap();
    world.change("remote", "t", "a\n2\n", Append).unwrap();

    for (own_rows, total, local_segments) in [(None, "3", 0), (Some("a\n9\n"), "10", 2)] {
        let laptop = World::absent();
        laptop.restore(&backup, PASSPHRASE, None).unwrap();
        own_rows.inspect(|rows| drop(laptop.change("local", "t", rows, Append).unwrap()));
        laptop.add_site("remote", &worker.url, simulated());
        let warnings = wait(laptop.engine.catch_up("remote".into())).unwrap().warnings.concat();
        assert_eq!(warnings.contains("another history"), own_rows.is_some());
        assert_eq!(
            (&*laptop.answer("SELECT SUM(a) FROM t").unwrap(), segments_in(&laptop.folder()).len()),
            (total, local_segments)
        );
    }
}
