use std::fs;

use hadal_api::{Engine, FailureKind, WorkspaceState, bundled_setup};

use hadal_api::Workspace;

use crate::world::*;

#[test]
fn only_the_passphrase_or_the_recovery_key_unlocks() {
    let folder = tempfile::tempdir().unwrap();
    let engine = Engine::new(folder.path().join("new"), bundled_setup());
    assert_says(wait(engine.create_workspace("short".into())), "at least 8");
    assert_eq!(wait(engine.status()).unwrap().workspace, WorkspaceState::Absent);
    let recovery_key = wait(engine.create_workspace(PASSPHRASE.into())).unwrap();
    let identity = wait(engine.status()).unwrap().identity;
    assert_says(wait(engine.create_workspace(PASSPHRASE.into())), "already a workspace");

    wait(engine.lock()).unwrap();
    assert_says(wait(engine.unlock("not the passphrase".into())), "passphrase is wrong");
    assert_says(wait(engine.recover("0".repeat(64), "a new passphrase".into())), "recovery key is wrong");
    assert_eq!(wait(engine.tables()).unwrap_err().kind, FailureKind::Locked);

    wait(engine.recover(recovery_key, "a new passphrase".into())).unwrap();
    wait(engine.lock()).unwrap();
    assert_says(wait(engine.unlock(PASSPHRASE.into())), "passphrase is wrong");
    wait(engine.unlock("a new passphrase".into())).unwrap();
    assert_eq!(wait(engine.status()).unwrap().identity, identity);
}

#[test]
fn a_users_passphrase_is_always_stretched_in_full() {
    let costs = |world: &World| {
        let keyring: serde_json::Value =
            serde_json::from_slice(&fs::read(world.folder().join("keyring.json")).unwrap()).unwrap();
        ["memory_kib", "passes", "lanes"].map(|cost| keyring["argon2id"][cost].as_u64().unwrap())
    };
    let (real, cheap) = (World::absent(), World::new());
    wait(real.engine.create_workspace(PASSPHRASE.into())).unwrap();
    assert_eq!([costs(&real), costs(&cheap)], [[64 << 10, 3, 4], [8, 1, 1]]);
    wait(cheap.engine.change_passphrase(PASSPHRASE.into(), "a new passphrase".into())).unwrap();
    assert_eq!(costs(&cheap), costs(&real));
}

#[test]
fn a_keyring_that_is_damaged_or_too_new_says_so() {
    let world = World::new();
    let path = world.folder().join("keyring.json");
    let keyring = fs::read_to_string(&path).unwrap();
    fs::write(&path, keyring.replace("\"format\": 1", "\"format\": 2")).unwrap();
    assert_says(wait(world.engine.unlock(PASSPHRASE.into())), "a later version");
    fs::write(&path, &keyring[..50]).unwrap();
    assert_says(wait(world.engine.unlock(PASSPHRASE.into())), "keyring.json is damaged");
}

#[test]
fn a_workspace_that_has_lost_a_file_does_not_pass_for_a_new_one() {
    let world = World::new();
    wait(world.engine.lock()).unwrap();
    let unlock = || wait(world.engine.unlock(PASSPHRASE.into()));
    fs::write(world.folder().join("catalog.sqlite"), "").unwrap();
    assert_says(unlock(), "catalog.sqlite is damaged");
    fs::rename(world.folder().join("catalog.sqlite"), world.folder().join("aside")).unwrap();
    assert_says(unlock(), "catalog.sqlite is missing");
    fs::rename(world.folder().join("keyring.json"), world.folder().join("catalog.sqlite")).unwrap();
    assert_says(unlock(), "keyring.json is missing");
}

#[test]
#[cfg(target_os = "linux")]
fn no_workspace_is_left_whose_recovery_key_nobody_saw() {
    let world = World::new();
    let mut init = world.hadal(&["init"]);
    init.env("HADAL_WORKSPACE", world.root.path().join("second"));
    assert!(!init.stdout(fs::File::create("/dev/full").unwrap()).output().unwrap().status.success());
    assert!(init.stdout(std::process::Stdio::piped()).output().unwrap().status.success());
}

#[test]
fn history_outlasts_a_lock_and_results_do_not() {
    let world = World::new();
    let run = world.run("SELECT 1", &[]).unwrap();
    world.run("SELECT nothing", &[]).unwrap_err();
    wait(world.engine.lock()).unwrap();
    wait(world.engine.unlock(PASSPHRASE.into())).unwrap();
    assert_says(wait(world.engine.page(run, 0, 1)), "no longer open");
    let history = wait(world.engine.history()).unwrap();
    assert_eq!(
        history.iter().map(|entry| (entry.sql.as_str(), entry.rows)).collect::<Vec<_>>(),
        [("SELECT nothing", None), ("SELECT 1", Some(1))]
    );
    wait(world.engine.clear_history()).unwrap();
    assert!(wait(world.engine.history()).unwrap().is_empty());
}

#[test]
fn a_changed_passphrase_replaces_the_old_and_keeps_the_recovery_key() {
    let world = World::absent();
    let recovery_key = wait(world.engine.create_workspace(PASSPHRASE.into())).unwrap();
    let change = |old: &str, new: &str| wait(world.engine.change_passphrase(old.into(), new.into()));
    assert_says(change("not the passphrase", "a new passphrase"), "passphrase is wrong");
    assert_says(change(PASSPHRASE, "short"), "at least 8");
    change(PASSPHRASE, "a new passphrase").unwrap();
    assert!(Workspace::unlock(&world.folder(), PASSPHRASE).is_err());
    Workspace::unlock(&world.folder(), "a new passphrase").unwrap();
    Workspace::recover(&world.folder(), &recovery_key, PASSPHRASE).unwrap();
}

#[test]
fn an_idle_workspace_locks_unless_that_is_turned_off() {
    let world = World::new();
    let is_locked_after = |minutes: u64| {
        wait(world.engine.lock_if_idle(std::time::SystemTime::now() + std::time::Duration::from_secs(minutes * 60)))
            .unwrap();
        wait(world.engine.tables()).is_err()
    };
    wait(world.engine.save_preferences(hadal_api::Preferences { idle_minutes: 0 })).unwrap();
    assert!(!is_locked_after(1000));
    wait(world.engine.save_preferences(hadal_api::Preferences { idle_minutes: 10 })).unwrap();
    assert!(!is_locked_after(5) && is_locked_after(11));
}

#[test]
fn only_the_latest_finished_jobs_are_remembered() {
    let world = World::new();
    let outcome = |job: &str| wait(world.engine.finish_job(job, drop));
    let mut jobs = Vec::new();
    for _ in 0..40 {
        let job = wait(world.engine.start_revoke("absent".into(), String::new())).unwrap();
        assert_says(outcome(&job), "no table absent");
        jobs.push(job);
    }
    assert_says(outcome(&jobs[0]), "no longer open");
    assert_says(outcome(&jobs[20]), "no table absent");
}
