//! What earlier versions stored of a collaboration still opens, and its workers still run it.

use std::path::PathBuf;

use hadal_agreement::Act;
use hadal_client::Client;
use hadal_workspace::Event;

use super::budgets::{count, counting, spent};
use super::*;

/// Nothing can listen on this port.
const NOWHERE: &str = "127.0.0.1:0";

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/collab")
}

/// Workers call the addresses in their agreements, which would be other programs' by the time that these are read.
fn move_nowhere(study: &Study) {
    let mut terms = study[0].agreement().terms;
    terms
        .members
        .iter_mut()
        .for_each(|member| member.worker = format!("hadal://{NOWHERE}/{}", member.url().unwrap().fingerprint));
    let Drafted { collaboration, agreement } = study[0].draft(terms).unwrap();
    for member in [0, 1] {
        wait(study[member].engine.open_agreement(study[0].agreement_file())).unwrap();
        let client = Client::new(Workspace::unlock(&study[member].folder(), PASSPHRASE).unwrap(), setup()).unwrap();
        let (signed, event) =
            (Act::Signed(agreement.parse().unwrap()), Event::new(EventKind::Collaboration, "Signed.", []));
        client.declare(collaboration.id.parse().unwrap(), vec![signed], event).unwrap();
    }
    wait(study[0].engine.open_agreement(study[1].agreement_file())).unwrap();
}

#[test]
#[ignore = "writes this version's fixtures"]
fn write_stored_formats_of_collaborations() {
    let (study, folder) = (Study::of(2, visits), folder().join(env!("CARGO_PKG_VERSION")));
    assert!(!folder.exists(), "this version has its fixtures");
    study.agree(ENCLAVES, &(counting(2, 2) + &query("wards", BY_WARD, AGGREGATES, "")));
    let answer = study[0].answer(&count(1)).unwrap();
    move_nowhere(&study);
    let letter = study[0].agreement_file();
    for (member, name) in study.0.iter().zip(NAMES) {
        member.world.sync();
        wait(member.world.engine.lock()).unwrap();
        eventually("the catalog was closed", || !member.world.folder().join("catalog.sqlite-wal").exists());
        copy_folder(&member.world.folder(), &folder.join(name).join("workspace"));
        copy_folder(&member.worker.data, &folder.join(name).join("site"));
        fs::write(folder.join(name).join("member.hadal-card"), &member.card).unwrap();
    }
    fs::write(folder.join("s.hadal-agreement"), letter)
        .and_then(|()| fs::write(folder.join("answer.txt"), answer))
        .unwrap();
}

#[test]
fn every_stored_collaboration_keeps_its_rows_its_debits_and_its_answers() {
    let versions = Vec::from_iter(fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path()));
    assert!(!versions.is_empty());
    for folder in versions {
        let text = |file: &str| fs::read_to_string(folder.join(file)).unwrap();
        let member = |name: &str| {
            let world = World::absent();
            copy_folder(&folder.join(name).join("workspace"), &world.folder());
            copy_folder(&folder.join(name).join("site"), &world.root.path().join("own"));
            wait(world.engine.unlock(PASSPHRASE.into())).unwrap();
            wait(world.engine.open_agreement(text("s.hadal-agreement"))).unwrap();
            Member { worker: world.site("own", &[]), card: text(&format!("{name}/member.hadal-card")), world }
        };
        let study = Study(vec![member("a"), member("b")]);
        assert!(study.0.iter().all(|member| Card::read(&member.card).is_ok()));
        assert_eq!((study[0].answer(&count(1)).unwrap(), spent(&study[1])), (text("answer.txt"), 1.0));
        let mut terms = study[0].agreement().terms;
        terms.members.iter_mut().zip(&study.0).for_each(|(member, own)| member.worker.clone_from(&own.worker.url));
        study[0].draft(terms).unwrap();
        for member in [0, 1] {
            study[member].sync();
            study[member].sign().unwrap();
        }
        assert_eq!(study[0].answer(&local(BY_WARD)).unwrap(), "maternity 4; ward 0 1; ward 1 1");
        assert!(study[1].audit_faults().is_empty());
    }
}
