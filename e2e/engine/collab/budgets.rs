//! A budget is spent once, whatever becomes of the disks and the processes.

use hadal_agreement::Period;
use hadal_circuit::Literal;

use super::dishonest::Rogue;
use super::*;

/// Each value of `least` is another question, and costs ε 1.
pub fn counting(members: usize, epsilon: u32) -> String {
    let visits =
        table("visits", members, &format!("rows = 4, budget = {{ epsilon = {epsilon}, delta = 1e-6 }}"), VISIT_COLUMNS);
    let more = "recipients = [\"a\", \"b\"]\nparameters = [{ name = \"least\", type = \"integer\" }]";
    visits
        + &query(
            "count",
            "SELECT COUNT(*) AS n, SUM(cost) AS cost FROM visits WHERE cost > $least",
            &private(1.0),
            more,
        )
}

pub fn count(least: usize) -> String {
    format!("SELECT COUNT(*) AS n, SUM(cost) AS cost FROM s_visits WHERE cost > {least}")
}

pub fn spent(world: &World) -> f64 {
    world.sync();
    world.study().tables[0].contributions[1].budget.as_ref().unwrap().spent_epsilon
}

fn at_once<T: Send, const N: usize>(work: impl Fn(usize) -> T + Sync) -> [T; N] {
    let work = &work;
    std::thread::scope(|scope| {
        std::array::from_fn(|number| scope.spawn(move || work(number))).map(|own| own.join().unwrap())
    })
}

#[test]
fn a_question_is_paid_for_once_and_a_spent_budget_needs_an_amendment() {
    let study = Study::of(3, visits);
    let (a, b) = (&study[0], &study[1]);
    study.agree(SHARES, &counting(3, 2));
    let before = a.explained(&count(1)).disclosure.unwrap().agreed.unwrap();
    assert!(before.costs[1].contains("ε 1 and δ 1e-9 of the budget of b for visits, which leaves ε 1"), "{before:?}");
    assert_eq!(before.errors[0], "n is within ± 6, 19 times in 20.");
    let [first, second] = at_once(|_| a.answer(&count(1)).unwrap());
    eventually("b has the answer", || {
        spent(b) > 0.0
            && b.explained(&count(1))
                .disclosure
                .unwrap()
                .agreed
                .is_some_and(|own| own.is_stored && own.costs.is_empty())
    });
    assert_eq!([&second, &b.answer(&count(1)).unwrap()], [&first; 2]);
    assert_eq!([spent(a), spent(&study[2])], [1.0; 2]);

    a.answer(&count(2)).unwrap();
    assert_says(b.answer(&count(3)), "less than that is left in the budget of a for visits");
    assert_eq!(b.answer(&count(1)).unwrap(), first);
    a.amend_for(&count(3)).unwrap();
    study.sign_all();
    assert_eq!(a.answer(&count(1)).unwrap(), first, "an amendment keeps the stored answers");
    b.answer(&count(3)).unwrap();
    assert_says(a.answer(&count(4)), "less than that is left");
}

#[test]
fn queries_at_once_never_spend_more_than_there_is() {
    let study = Study::of(2, visits);
    study.agree(ENCLAVES, &counting(2, 3));
    let asked: [_; 8] = at_once(|least| study[least % 2].answer(&count(least)));
    assert!((1..=3).contains(&asked.iter().flatten().count()), "{asked:?}");
    assert_eq!([spent(&study[0]), spent(&study[1])], [3.0; 2]);
}

#[test]
fn a_restored_or_cloned_disk_spends_nothing_twice_while_one_log_stands() {
    let mut study = Study::of(2, visits);
    study.agree(ENCLAVES, &counting(2, 1));
    let snapshots = [0, 1].map(|member| study[member].root.path().join("snapshot"));
    study.0.iter().zip(&snapshots).for_each(|(member, snapshot)| copy_folder(&member.worker.data, snapshot));
    let rogue = Rogue::of(&study.0[0]);
    let again = |least: i64| rogue.bring(&rogue.motion(0, &[Literal::Number(least.into())])).map(drop);
    study[0].answer(&count(1)).unwrap();
    assert_eq!(spent(&study[1]), 1.0);
    let restore = |study: &mut Study, member: usize| {
        let clone = study[member].root.path().join("clone");
        study.0[member].stop();
        copy_folder(&snapshots[member], &clone);
        study.0[member].start_on(&clone);
    };

    restore(&mut study, 0);
    assert_says(again(2), "the worker of b refused: too little is left of the budget");
    assert!(study[0].sync().warnings[0].contains("had lost 2 of its audit log's entries"));
    restore(&mut study, 1);
    again(3).expect("with its log put back too, b knows of no debit");
    restore(&mut study, 1);
    assert_eq!(spent(&study[1]), 1.0, "its owner's copy gives the debit back");
    assert_says(again(4), "too little is left of the budget");
    assert!(study[1].audit_faults().is_empty());
}

#[test]
fn a_kill_in_mid_run_refunds_nothing_and_a_damaged_log_stops_its_worker() {
    let mut study = Study::of(2, visits);
    study.agree(ENCLAVES, &counting(2, 1));
    let rogue = Rogue::of(&study.0[0]);
    let begin = |least: i64| rogue.bring(&rogue.motion(0, &[Literal::Number(least.into())]));
    let _midway = begin(1).unwrap();
    study.0[1].stop();
    study.0[1].restart();
    assert_says(begin(2).map(drop), "too little is left of the budget");
    assert_eq!(
        study[1].audited(AuditKind::Run),
        ["a: Asked count of version 1 with $least = 1. Not every member countersigned."]
    );

    study.0[1].stop();
    let log = files_in(&study.0[1].worker.data).into_iter().find(|file| file.ends_with("log")).unwrap();
    fs::write(&log, fs::read_to_string(&log).unwrap().replacen("countersigned", "countersigneD", 1)).unwrap();
    study.0[1].restart();
    assert!(study[0].sync().warnings[0].contains("the worker of b does not have the agreement"));
    assert_eq!(spent(&study[1]), 1.0);
    assert_says(begin(3).map(drop), "too little is left of the budget");
}

#[test]
fn budgets_are_renewed_by_the_calendar() {
    let at = |time: &str| time.parse::<chrono::DateTime<chrono::Utc>>().unwrap().timestamp_millis() as u64;
    let renewals = |before: &str, after: &str| {
        [Period::Never, Period::Yearly, Period::Quarterly, Period::Monthly, Period::Weekly, Period::Daily]
            .map(|own| own.of(at(after)) - own.of(at(before)))
    };
    assert_eq!(renewals("2023-12-31T23:59:59Z", "2024-01-01T00:00:00Z"), [0, 1, 1, 1, 1, 1]);
    assert_eq!(renewals("2024-01-01T00:00:00Z", "2024-01-07T23:59:59Z"), [0, 0, 0, 0, 0, 6]);
    assert_eq!(renewals("2024-03-31T12:00:00Z", "2024-05-01T00:00:00Z"), [0, 0, 1, 2, 5, 31]);
}
