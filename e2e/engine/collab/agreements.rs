//! Drafting, signing, amending, publishing and withdrawing.

use hadal_agreement::{Act, Agreement, Document, Enclaves, Notice, Rule, Stance, Statement};
use hadal_collab::Letter;

use super::*;
use crate::command_line::run;

fn by_ward(members: usize) -> String {
    table("visits", members, "rows = 4", VISIT_COLUMNS) + &query("wards", BY_WARD, GROUPS, "")
}

#[test]
fn nothing_runs_until_all_have_signed_and_an_amendment_needs_them_all_again() {
    let (study, wards) = (Study::of(3, visits), local(BY_WARD));
    let (a, b, c) = (&study[0], &study[1], &study[2]);
    a.draft(study.terms(ENCLAVES, &by_ward(3))).unwrap();
    assert!(wait(b.engine.open_agreement(a.agreement_file())).unwrap().collaboration.needs_me);
    assert_says(wait(World::new().engine.open_agreement(a.agreement_file())), "not among its members");
    b.sign().unwrap();
    a.sync();
    a.sign().unwrap();
    assert_says(a.answer(&wards), "Version 1 waits for c to sign");
    assert_eq!(c.sync().notes, ["Version 1 of s has come."]);
    wait(c.engine.decline_agreement("s".into(), "1".into(), "Too soon".into())).unwrap();
    a.sync();
    assert_eq!(a.study().agreements[0].signatures[2].reason.as_deref(), Some("Too soon"));
    c.sign().unwrap();
    wait(b.engine.lock()).and(wait(c.engine.lock())).unwrap();
    assert_eq!(a.answer(&wards).unwrap(), "maternity 6", "their workers act for them");
    wait(b.engine.unlock(PASSPHRASE.into())).and(wait(c.engine.unlock(PASSPHRASE.into()))).unwrap();

    assert_says(b.answer(&wards), "Only a may receive the answer of wards");
    assert_eq!(b.explained(&wards).amendment.unwrap(), "Let b receive wards.");
    let listing = "SELECT who FROM s_visits WHERE cost > 25 ORDER BY who";
    assert_says(
        a.answer(listing),
        "The usual rule, \"groups of at least 2\", stands in the way too: it gives single rows",
    );
    a.amend_for(listing).unwrap();
    assert_eq!(a.amend_for(listing).unwrap().collaboration.agreements.len(), 2, "a second click drafts nothing more");
    a.sign().unwrap();
    b.sync();
    let changes = b.agreement().changes.unwrap();
    assert!(changes.iter().all(|change| change.removed.is_empty()));
    assert!(changes[1].added[0].contains("go into an answer for a: who (any rows)"), "{changes:?}");
    b.sign().unwrap();
    assert_says(a.answer(listing), "this is none of them");
    assert_eq!(a.answer(&wards).unwrap(), "maternity 6");
    c.sync();
    c.sign().unwrap();
    assert_eq!(a.answer(listing).unwrap(), "20; 21; 22");
    assert_eq!(
        c.audited(AuditKind::Run),
        ["a: Ran wards of version 1.", "a: Ran wards of version 1.", "a: Ran query 2 of version 2."]
    );
    assert!(c.audit_faults().is_empty());
}

#[test]
fn rows_are_pinned_until_the_agreement_lets_them_change_and_go_when_their_member_withdraws() {
    let (mut study, wards) = (Study::of(3, visits), local(BY_WARD));
    study.agree(ENCLAVES, &by_ward(3).replace("\"b\",", "\"b\", updates = \"anytime\","));
    for member in [1, 2] {
        study[member].change("own", "visits", "who,ward,cost\n7,maternity,1\n", ImportMode::Append).unwrap();
    }
    assert_eq!(study[0].answer(&wards).unwrap(), "maternity 6");
    assert_says(study[2].publish(), "does not let c publish another version of visits");
    study[1].publish().unwrap();
    assert_eq!(study[0].answer(&wards).unwrap(), "maternity 7");
    study[1].change("own", "visits", "who,ward,cost\n8,maternity,1\n", ImportMode::Append).unwrap();
    assert_says(study[1].publish(), "has 5 rows, and the agreement has room for 4");

    study.0[2].stop();
    assert_says(study[0].answer(&wards), "c is offline");
    study.0[2].restart();
    assert_eq!(study[0].answer(&wards).unwrap(), "maternity 7");
    assert_says(wait(study[2].engine.forget_collaboration("s".into())), "Withdraw first");
    assert_eq!(study.0[2].parts().len(), 1);
    wait(study[2].engine.withdraw("s".into())).unwrap();
    assert_eq!(study.0[2].parts().len(), 0);
    assert_says(study[0].answer(&wards), "c has withdrawn");
    wait(study[2].engine.forget_collaboration("s".into())).unwrap();
    study[0].amend_for(&wards).unwrap();
    let _gone = study.0.pop();
    study.sign_all();
    assert_eq!(study[0].answer(&wards).unwrap(), "maternity 5");
}

#[test]
fn amendments_can_be_undone_stacked_and_told_to_a_member_that_they_leave_out() {
    let (mut study, wards) = (Study::of(3, visits), local(BY_WARD));
    let twice = by_ward(3) + &query("exact", BY_WARD, AGGREGATES, "");
    assert_says(study[0].draft(study.terms(ENCLAVES, &twice)), "the queries wards and exact have the same SQL");
    study.agree(ENCLAVES, &by_ward(3));
    let backup = wait(study[0].engine.backup(Vec::new(), None)).unwrap();
    for width in ["width = 16", "width = 12"] {
        study[0].draft(study.terms(ENCLAVES, &by_ward(3).replace("width = 12", width))).unwrap();
        assert!(study[0].agreement().changes.unwrap()[0].added[0].contains("are pinned anew"));
        study.sign_all();
        assert_eq!(study[0].answer(&wards).unwrap(), "maternity 6");
    }
    let restored = World::absent();
    restored.restore(&backup, PASSPHRASE, None).unwrap();
    assert_eq!(restored.answer(&wards).unwrap(), "maternity 6", "its worker gives it the agreement in force");
    assert!(restored.audited(AuditKind::Run).len() == 3 && restored.audit_faults().is_empty());

    for sql in ["SELECT COUNT(*) FROM s_visits", "SELECT SUM(cost) FROM s_visits"] {
        study[0].amend_for(sql).unwrap();
    }
    assert_eq!(study[0].agreement().terms.queries.len(), 3);
    let left_out = study.0.pop().unwrap();
    study.agree(ENCLAVES, &by_ward(2));
    left_out.world.sync();
    assert!(left_out.world.study().line.contains("An amendment that leaves you out has been signed by a"));
    fs::remove_file(&study.0[1].parts()[0]).unwrap();
    assert!(study[1].sync().warnings[0].contains("the stored rows of visits from b are missing"));
}

#[test]
fn a_member_that_moves_is_heard_at_its_old_worker_until_that_is_dismissed() {
    let (study, wards) = (Study::of(2, visits), local(BY_WARD));
    study.agree(ENCLAVES, &by_ward(2).replace("rows = 4", "rows = 4, updates = \"anytime\""));
    let (b, new) = (&study[1], study[1].site("new", &[]));
    wait(b.engine.write_card("b".into(), "new".into(), Vec::new(), None, None)).unwrap();
    let mut terms = b.agreement().terms;
    terms.members[1].worker.clone_from(&new.url);
    b.draft(terms).and(b.sign()).unwrap();
    b.change("own", "visits", "who,ward,cost\n7,maternity,1\n", ImportMode::Append).and(b.publish()).unwrap();
    assert_eq!(study[0].answer(&wards).unwrap(), "maternity 5");
    study[0].sync();
    study[0].sign().unwrap();
    assert_eq!(
        study[0].answer(&wards).unwrap(),
        "maternity 4",
        "the new worker has the rows that b had when it signed"
    );
    b.sync();
    assert!(study.0[1].parts().is_empty());
    assert!(b.audited(AuditKind::Run).len() == 2 && b.audit_faults().is_empty());
}

#[test]
fn a_member_does_not_sign_what_would_weaken_its_protection_or_has_been_altered() {
    let mut study = Study::of(2, visits);
    let honest = study.terms(ENCLAVES, &by_ward(2));
    let offer = |study: &Study, change: &dyn Fn(&mut Terms)| {
        let mut terms = honest.clone();
        change(&mut terms);
        study[0].draft(terms).unwrap();
        wait(study[1].engine.open_agreement(study[0].agreement_file())).unwrap();
        study[1].sign()
    };
    let public = |terms: &mut Terms| {
        terms.tables[0].columns.iter_mut().for_each(|column| column.sensitivity = hadal_plan::Sensitivity::None);
        (terms.tables[0].person, terms.queries) = (None, Vec::new());
    };
    assert_says(offer(&study, &public), "It understates visits.who as none, which your policy marks low");
    assert_says(
        offer(&study, &|terms| terms.tables[0].columns[1].width = Some(6)),
        "in column ward, the value has more than 6 bytes",
    );
    assert_says(
        offer(&study, &|terms| terms.tables[0].columns[1].repeats = Some(1)),
        "2 rows of your table visits have the same ward",
    );
    assert_says(
        offer(&study, &|terms| terms.tables[0].contributions[1].table = Some("stays".into())),
        "you have no such table",
    );
    let pinned = Enclaves { measurements: vec!["ab".repeat(32)], ..Enclaves::default() };
    assert_says(
        offer(&study, &|terms| terms.enclaves = pinned.clone()),
        "the worker of a is not an enclave that the agreement trusts",
    );

    let drafter = Workspace::unlock(&study[0].folder(), PASSPHRASE).unwrap();
    let altered = |change: &dyn Fn(&mut Agreement), is_signed: bool| {
        study[0].draft(honest.clone()).unwrap();
        let mut letter = Letter::read(study[0].agreement_file().as_bytes()).unwrap();
        let mut agreement = Document::read(letter.documents.pop().unwrap()).unwrap().agreement;
        change(&mut agreement);
        let Document { text, digest, .. } = agreement.document().unwrap();
        let notice = Notice { collaboration: agreement.collaboration, at: 0, act: Act::Drafted(digest) };
        letter.notices.extend(is_signed.then(|| Statement::sign(&notice, drafter.identity())));
        letter.documents = vec![text];
        wait(study[1].engine.open_agreement(serde_json::to_string(&letter).unwrap()))?;
        study[1].finish(wait(study[1].engine.start_signing("s".into(), digest.to_string())))
    };
    // The words then promise groups of 3, and the plan still gives those of 2.
    let stricter = |own: &mut Agreement| own.terms.queries[0].rule = Rule::Groups { least: 3 };
    assert_says(altered(&stricter, false), "its drafter has not signed for it");
    assert_says(altered(&stricter, true), "The plan that it has for wards is not the one that its SQL gives here");
    assert!(study[1].study().agreements.iter().all(|own| own.signatures[1].stance == Stance::Waiting));

    study[1].add_site("own", &study.0[1].worker.url, pinned.policy());
    assert_says(
        offer(&study, &|terms| terms.tables[0].contributions[0].rows = 5),
        "It accepts a simulated enclave, and your site own does not",
    );
    study[1].add_site("own", &study.0[1].worker.url, simulated());
    study.0[0].stop();
    assert_says(study[1].sign(), "a is offline");
    study.0[0].restart();
    study[1].sign().unwrap();
}

#[test]
fn the_command_line_says_what_stands_in_the_way_and_what_applied() {
    let study = Study::of(2, visits);
    study.agree(ENCLAVES, &by_ward(2));
    let (status, _, refusal) = run(study[1].hadal(&["query", &local(BY_WARD)]));
    assert!(status == 1 && refusal.contains("The smallest amendment: Let b receive wards."), "{refusal}");
    assert!(
        run(study[1].hadal(&["collab", "amend", "s", "--allow", &local(BY_WARD)])).1.contains("+ a and b may ask it")
    );
    assert!(run(study[1].hadal(&["collab", "sign", "s"])).2.contains("Add --yes"));
    let (_, _, remarks) = run(study[0].hadal(&["collab", "run", "s", "wards"]));
    assert!(remarks.contains("simulated enclaves") && remarks.contains("minimum group size"), "{remarks}");
    let (status, log, _) = run(study[1].hadal(&["collab", "audit", "s"]));
    assert!(
        status == 0 && log.contains("Ran wards of version 1.") && log.contains("read visits of b, version 1"),
        "{log}"
    );

    let mut other = study.terms(ENCLAVES, &by_ward(2));
    other.name = "other".into();
    planning(&study[0], |engine| async move { engine.draft_agreement(other, None).await }).unwrap();
    let (status, _, refusal) =
        run(study[0].hadal(&["collab", "amend", "other", "--allow", "SELECT who FROM s_visits"]));
    assert!(status == 1 && refusal.contains("reads the tables of s, not of other"), "{refusal}");
}

#[test]
fn the_hospitals_demo_plays_to_its_end() {
    let (status, output, errors) = run(World::absent().hadal(&["demo", "hospitals"]));
    assert!(
        status == 0 && output.contains("Ran query 3 of version 2.") && output.contains("cost ±"),
        "{output} {errors}"
    );
}
