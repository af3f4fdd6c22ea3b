//! A colleague reads a table, cannot change it, and loses it when it is revoked.

use std::fs;

use hadal_api::ImportMode::{Append, Replace};
use hadal_api::Workspace;
use hadal_protocol::{Manifest, Request, SegmentEntry};
use hadal_workspace::TableRecord;
use serde_json::json;

use crate::shop::*;
use crate::worker::{ask, connect};
use crate::world::*;

const TOTAL: &str = "SELECT SUM(a) AS n FROM t";

fn share(owner: &World, colleague: &World) -> String {
    String::from_utf8(wait(owner.engine.share_table("t".into(), colleague.identity(), String::new(), None)).unwrap())
        .unwrap()
}

fn manifest(world: &World, owner: &World) -> Manifest {
    let record =
        Workspace::unlock(&world.folder(), PASSPHRASE).unwrap().read(|catalog| catalog.get::<TableRecord>("t"));
    record.unwrap().unwrap().manifest.verify(&owner.identity().parse().unwrap()).unwrap()
}

#[test]
fn a_share_is_for_one_reader_and_follows_the_table_until_it_is_revoked() {
    let [owner, leaver, stayer] = [(); 3].map(|()| World::new());
    let worker = owner.site("remote", &["--allow", &leaver.identity(), &stayer.identity()]);
    owner.load("remote", "t", "a\n1\n", "").unwrap();
    owner.load("local", "here", "a\n1\n", "").unwrap();
    assert_says(
        wait(owner.engine.share_table("here".into(), leaver.identity(), String::new(), None)),
        "Move it to a site",
    );
    let file = share(&owner, &leaver);
    let accept = |world: &World, file: &str, allow| wait(world.engine.accept_share(file.into(), None, allow));
    assert_says(accept(&stayer, &file, true), "for another workspace");
    assert_says(accept(&stayer, &file.replace(&leaver.identity(), &stayer.identity()), true), "damaged");
    assert_says(accept(&leaver, &file, false), "simulated enclave");
    assert!(accept(&leaver, &file, true).unwrap().done.contains("can now be queried"));
    let unlisted = World::new();
    let waiting = accept(&unlisted, &share(&owner, &unlisted), true).unwrap();
    assert!(
        waiting.done.contains("cannot be queried yet") && waiting.warnings.concat().contains("allow-list"),
        "{waiting:?}"
    );
    accept(&stayer, &share(&owner, &stayer), true).unwrap();

    owner.change("remote", "t", "a,b\n2,x\n", Append).unwrap();
    assert_eq!(leaver.answer("SELECT SUM(a), MAX(b) FROM t").unwrap(), "3 x");
    assert_says(leaver.change("remote", "t", "a\n9\n", Replace), "read-only");
    assert_says(leaver.edit("DELETE FROM t WHERE true", false), "read-only");
    assert_says(wait(leaver.engine.share_table("t".into(), stayer.identity(), String::new(), None)), "read-only");

    let report = stayer.report(&[stayer.save("total", sql_query(TOTAL), json!({}))], json!({}));
    assert_eq!(shown(stayer.card(&report, "total", &[])).unwrap(), "3");
    owner.edit("DELETE FROM t WHERE a = 1", false).unwrap();
    assert_eq!([&stayer, &leaver].map(|world| world.answer(TOTAL).unwrap()), ["2", "2"]);
    assert!(wait(stayer.engine.report_state(report.id, None)).unwrap().cards[0].result.is_none());

    // With all that the leaver has kept, and the site's help.
    let (theirs, known) = (Workspace::unlock(&leaver.folder(), PASSPHRASE).unwrap(), manifest(&leaver, &owner));
    let key = known.key_for(theirs.identity()).unwrap();
    let opens = |now: &Manifest| {
        let unwraps =
            |own: &SegmentEntry| key.unwrap_key(&own.key, &SegmentEntry::context(now.table, own.id, own.place)).is_ok();
        now.segments.iter().any(|own| unwraps(own) || known.segments.iter().any(|old| old.id == own.id))
    };
    let reads = |now: &Manifest| {
        let read = Request::Read {
            owner: owner.identity().parse().unwrap(),
            table: now.table,
            segment: now.segments[0].id,
            offset: 0,
            length: 9,
        };
        ask(&mut connect(&worker.url, theirs.identity()), &read, &[]).is_ok()
    };
    assert!(opens(&manifest(&owner, &owner)) && reads(&manifest(&owner, &owner)));
    owner.finish(wait(owner.engine.start_revoke("t".into(), leaver.identity()))).unwrap();
    assert!(!opens(&manifest(&owner, &owner)) && !reads(&manifest(&owner, &owner)));
    assert_says(leaver.answer(TOTAL), "no longer shared");
    assert_eq!(stayer.answer(TOTAL).unwrap(), "2");

    wait(stayer.engine.rename_table("t".into(), "theirs".into())).unwrap();
    assert_eq!(stayer.answer("SELECT a FROM theirs").unwrap(), "2");
    wait(stayer.engine.drop_table("theirs".into())).unwrap();
    assert_eq!(owner.answer(TOTAL).unwrap(), "2");
}

#[test]
fn a_colleague_refuses_a_site_that_was_rolled_back() {
    let (owner, colleague) = (World::new(), World::new());
    let worker = owner.site("remote", &["--allow", &colleague.identity()]);
    owner.load("remote", "t", "a\n1\n", "").unwrap();
    wait(colleague.engine.accept_share(share(&owner, &colleague), None, true)).unwrap();
    let old: Vec<_> =
        files_in(&worker.data.join("workspaces")).into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect();
    owner.change("remote", "t", "a\n2\n", Append).unwrap();
    assert_eq!(colleague.answer(TOTAL).unwrap(), "3");
    old.iter().for_each(|(bytes, file)| fs::write(file, bytes).unwrap());
    assert_says(colleague.answer(TOTAL), "an older version of table t");
}
