//! What earlier versions stored of a collaboration still opens, and its workers still run it.

use std::path::PathBuf;

use hadal_agreement::{Act, Period};
use hadal_client::Client;
use hadal_workspace::Event;

use super::budgets::{count, counting, spent};
use super::*;

/// Nothing can listen on this port.
const NOWHERE: &str = "127.0.0.1:0";

fn folder(kind: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(kind)
}

/// Workers call the addresses in their agreements, which would be other programs' by the time that these are read.
fn move_nowhere(study: &Study) {
    let mut terms = study[0].agreement().terms;
    terms
        .members
        .iter_mut()
        .for_each(|member| member.worker = format!("hadal://{NOWHERE}/{}", member.url().unwrap().fingerprint));
    let Drafted { collaboration, agreement } = study[0].draft(terms).unwrap();
    for member in 0..study.0.len() {
        wait(study[member].engine.open_agreement(study[0].agreement_file())).unwrap();
        let client = Client::new(Workspace::unlock(&study[member].folder(), PASSPHRASE).unwrap(), setup()).unwrap();
        let (signed, event) =
            (Act::Signed(agreement.parse().unwrap()), Event::new(EventKind::Collaboration, "Signed.", []));
        client.declare(collaboration.id.parse().unwrap(), vec![signed], event).unwrap();
        wait(study[0].engine.open_agreement(study[member].agreement_file())).unwrap();
    }
}

/// With the answer that it has stored.
fn store(study: &Study, kind: &str, answer: String) {
    let folder = folder(kind).join(env!("CARGO_PKG_VERSION"));
    assert!(!folder.exists(), "this version has its fixtures");
    move_nowhere(study);
    let letter = study[0].agreement_file();
    for (member, name) in study.0.iter().zip(NAMES) {
        member.world.sync();
        member.world.close();
        copy_folder(&member.world.folder(), &folder.join(name).join("workspace"));
        copy_folder(&member.worker.data, &folder.join(name).join("site"));
        fs::write(folder.join(name).join("member.hadal-card"), &member.card).unwrap();
    }
    fs::write(folder.join("s.hadal-agreement"), letter)
        .and_then(|()| fs::write(folder.join("answer.txt"), answer))
        .unwrap();
}

/// Each version's, with its stored answer.
fn restored(kind: &str) -> Vec<(Study, String)> {
    let version = |folder: PathBuf| {
        let text = |file: &str| fs::read_to_string(folder.join(file)).unwrap();
        let member = |name: &str| {
            let world = World::absent();
            copy_folder(&folder.join(name).join("workspace"), &world.folder());
            copy_folder(&folder.join(name).join("site"), &world.root.path().join("own"));
            wait(world.engine.unlock(PASSPHRASE.into())).unwrap();
            wait(world.engine.open_agreement(text("s.hadal-agreement"))).unwrap();
            let card = text(&format!("{name}/member.hadal-card"));
            assert!(Card::read(&card).is_ok());
            Member { worker: world.site("own", &[]), card, world }
        };
        (Study(NAMES.into_iter().filter(|name| folder.join(name).exists()).map(member).collect()), text("answer.txt"))
    };
    let versions = Vec::from_iter(fs::read_dir(folder(kind)).unwrap().map(|entry| version(entry.unwrap().path())));
    assert!(!versions.is_empty());
    versions
}

fn move_back(study: &Study) {
    let mut terms = study[0].agreement().terms;
    terms.members.iter_mut().zip(&study.0).for_each(|(member, own)| member.worker.clone_from(&own.worker.url));
    study[0].draft(terms).unwrap();
    for member in &study.0 {
        member.world.sync();
        member.world.sign().unwrap();
    }
}

#[test]
#[ignore = "writes this version's fixtures"]
fn write_stored_formats_of_collaborations() {
    let study = Study::of(2, visits);
    study.agree(ENCLAVES, &(counting(2, 2) + &query("wards", BY_WARD, AGGREGATES, "")));
    store(&study, "collab", study[0].answer(&count(1)).unwrap());
}

#[test]
#[ignore = "writes this version's fixtures"]
fn write_stored_formats_of_networks() {
    let study = networks::banks(2, "b,c,1000");
    study[0].draft(networks::terms(&study, |own| own.budget.renewed = Period::Never)).unwrap();
    study.sign_all();
    store(&study, "network", study[0].answer(&networks::shortfall(10)).unwrap());
}

#[test]
fn every_stored_collaboration_keeps_its_rows_its_debits_and_its_answers() {
    for (study, answer) in restored("collab") {
        assert_eq!((study[0].answer(&count(1)).unwrap(), spent(&study[1])), (answer, 1.0));
        move_back(&study);
        assert_eq!(study[0].answer(&local(BY_WARD)).unwrap(), "maternity 4; ward 0 1; ward 1 1");
        assert!(study[1].audit_faults().is_empty());
    }
}

#[test]
fn every_stored_network_keeps_its_vertices_its_debits_and_its_answers() {
    for (study, answer) in restored("network") {
        assert_eq!((study[0].answer(&networks::shortfall(10)).unwrap(), spent(&study[1])), (answer, 5.0));
        move_back(&study);
        networks::assert_near(&study[0].answer(&networks::shortfall(100)).unwrap(), 2000);
        assert!(study[1].audit_faults().is_empty());
    }
}
