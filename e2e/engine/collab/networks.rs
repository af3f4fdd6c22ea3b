//! Collaborations over a graph. Member a coordinates, and each other is a bank.

use hadal_agreement::{Bucket, Network};
use hadal_circuit::Literal;
use hadal_collab::WhatIf;
use hadal_graph::{Vertex, core_periphery, in_the_clear};

use super::budgets::spent;
use super::dishonest::Rogue;
use super::*;
use crate::secrecy::shown_in;

const EDGES: &str = "debtor,creditor,amount\n";
const BOOKS: &str = "assets,debts\n1000,500\n";

pub fn shortfall(shock: u64) -> String {
    format!("SELECT shortfall FROM s_shortfall WHERE shock = {shock}")
}

fn edges_of(bank: usize, vertex: &Vertex) -> String {
    let row = |own: &hadal_graph::Link| {
        let (me, other) = (NAMES[bank + 1], NAMES[own.neighbour + 1]);
        format!("{me},{other},{}\n{other},{me},{}\n", own.outgoing, own.incoming)
    };
    vertex.links.iter().map(row).collect()
}

/// Each bank has these figures, and the rows of the edges that name it.
pub fn banks(count: usize, edges: &str) -> Study {
    Study::of(count + 1, |member| {
        let own = edges.lines().filter(|row| row.split(',').any(|cell| cell == NAMES[member]));
        let tables = [("vertex", BOOKS.to_owned()), ("edges", own.fold(EDGES.to_owned(), |all, row| all + row + "\n"))];
        tables.into_iter().filter(|_| member > 0).collect()
    })
}

/// With so little noise that an answer can be checked. The budget pays for two runs.
pub fn terms(study: &Study, change: impl FnOnce(&mut Network)) -> Terms {
    let cards = study.0.iter().map(|member| member.card.clone()).collect();
    let mut terms = wait(study[0].engine.network_from_cards("s".into(), cards, "eisenberg-noe".into())).unwrap();
    let network = terms.network.as_mut().unwrap();
    (network.unit, network.largest, network.protects, network.iterations) = (1.0, 65_000.0, 1.0, 2);
    (network.collusion, network.budget.epsilon, network.questions[0].epsilon) = (1, 10.0, 5.0);
    change(network);
    terms
}

/// The noise is beyond ten margins once in 10^13 runs.
pub fn assert_near(answer: &str, expected: u64) {
    let [figure, margin] = [0, 1].map(|at| answer.split(' ').nth(at).unwrap().parse::<f64>().unwrap());
    assert!(
        (figure - expected as f64).abs() <= 10.0 * margin && 20.0 * margin < expected as f64,
        "{answer} for {expected}"
    );
}

fn replace(world: &World, table: &str, text: &str) {
    world.change("own", table, text, ImportMode::Replace).unwrap();
}

#[test]
fn ten_banks_workers_give_the_clear_answer_and_pay_for_it_once() {
    let vertices = core_periphery(10, 2, 9);
    let study = Study::of(11, |member| {
        let tables = |(bank, own): (usize, &Vertex)| {
            let figures = format!("assets,debts\n{},{}\n", own.figures[0], own.figures[1]);
            vec![("vertex", figures), ("edges", format!("{EDGES}{}", edges_of(bank, own)))]
        };
        member.checked_sub(1).map(|bank| tables((bank, &vertices[bank]))).unwrap_or_default()
    });
    let terms = terms(&study, |own| {
        (own.collusion, own.degree, own.budget.epsilon) = (2, 2, 5.0);
        own.buckets = vec![Bucket { degree: 9, members: vec!["b".into(), "c".into()] }];
        own.questions[0].recipients.push("k".into());
    });
    let written = hadal_collab::read_terms(&hadal_collab::write_terms(&terms).unwrap()).unwrap();
    study[0].draft(written).unwrap();
    study.sign_all();
    let (network, answer) = (terms.network.as_ref().unwrap(), study[0].answer(&shortfall(60)).unwrap());
    assert_near(&answer, in_the_clear(&network.design(&terms, &network.questions[0], 60).model, &vertices).0);

    eventually("k's worker had the answer", || {
        study[10].sync();
        study[10].explained(&shortfall(60)).disclosure.is_some_and(|own| own.agreed.unwrap().is_stored)
    });
    assert_eq!([0, 10].map(|member| study[member].answer(&shortfall(60)).unwrap()), [&answer[..]; 2]);
    assert_says(study[0].answer(&shortfall(61)), "less than that is left");
    assert_eq!(study[5].audited(AuditKind::Run), ["a: Ran shortfall of version 1 with $shock = 60."]);
    assert!(spent(&study[5]) == 5.0 && study[5].audit_faults().is_empty());
    // Its vertex is sealed, and its log, which is not, is there to be found.
    let shown = ["outgoing", "countersigned"].map(|text| shown_in(&study.0[1].worker.data, text));
    assert_eq!(shown, [false, true]);
}

#[test]
fn a_member_alone_is_told_what_is_wrong_with_its_books_before_anything_is_pinned() {
    let study = banks(3, "b,c,100\nb,d,100");
    study[0].draft(terms(&study, |own| own.buckets = vec![Bucket { degree: 1, members: vec!["c".into()] }])).unwrap();
    study[0].sign().unwrap();
    study[2].sync();
    for (table, rows, words) in [
        ("edges", "b,c,1\nc,d,1", "you have 2 neighbours, and the agreement allows you 1"),
        ("edges", "b,c,40000\nB, c ,30000", "your edge with b is above 65,000"),
        ("edges", "c,b,4501", "90.01% of your debts is inside the network"),
        ("edges", "c,a,1", "edges.creditor has \"a\", which is not a member with a vertex"),
        ("edges", "b,d,1", "goes from b to d, and you are c"),
        ("edges", "c,c,1", "from c to itself"),
        ("edges", "c,b,-1", "must be a number that is 0 or more"),
        ("edges", "c,b,4500", ""),
        ("vertex", "4294967296,500", "above 4,294,967,295"),
        ("vertex", "1,500\n1,500", "has 2 rows"),
        ("vertex", ",500", "has no assets"),
    ] {
        replace(&study[2], table, &format!("{}{rows}\n", if table == "edges" { EDGES } else { "assets,debts\n" }));
        let problem = planning(&study[2], |engine| async move { engine.neighbourhood("s".into()).await })
            .unwrap()
            .unwrap()
            .problem;
        assert_eq!(problem.is_none(), words.is_empty(), "{problem:?}");
        if let Some(problem) = problem {
            assert!(problem.to_lowercase().contains(words), "{problem}");
            assert_says(study[2].sign(), words);
        }
    }
    assert!(study.0[2].parts().is_empty() && study[0].audited(AuditKind::Publication).is_empty());
    wait(study[2].engine.drop_table("edges".into())).unwrap();
    assert!(study[2].agreement().objections[0].contains("you have no such table"));
}

#[test]
fn an_edge_that_its_ends_state_differently_is_told_to_them_alone_and_costs_nothing() {
    let study = banks(3, "b,c,1000\nc,d,1000");
    replace(&study[2], "edges", &format!("{EDGES}b,c,1001\nc,d,1000\n"));
    study[0].draft(terms(&study, |_| ())).unwrap();
    study.sign_all();
    assert_says(study[0].answer(&shortfall(100)), "state it differently. Nothing was spent");
    let told = [0, 1, 2, 3].map(|member| study[member].sync().warnings.concat());
    assert!(told[1].contains("you and c state") && told[2].contains("you and b state"), "{told:?}");
    assert_eq!([&told[0], &told[3]], ["", ""]);
    assert!((0..4).all(|member| spent(&study[member]) == 0.0 && study[member].audited(AuditKind::Run).is_empty()));

    replace(&study[2], "edges", &format!("{EDGES}b,c,1000\nc,d,1000\n"));
    let publish =
        |member: usize| study[member].finish(wait(study[member].engine.start_publishing("s".into(), "network".into())));
    assert!(publish(2).unwrap().notes[0].starts_with("Runs wait for b and d to publish"));
    publish(1).unwrap();
    // Or the two that published would stand out.
    assert_says(study[0].answer(&shortfall(100)), "member d has not yet published");
    assert!(study[3].sync().warnings[0].contains("until you publish too") && study[1].sync().warnings.is_empty());
    publish(3).unwrap();
    // With no assets, b and c fail to pay all their 1,500, and d its 500.
    assert_near(&study[0].answer(&shortfall(100)).unwrap(), 3500);
}

/// A run that has come to its iterations.
fn begun(engine: &Engine, shock: u64) -> String {
    let run = wait(engine.start_query(shortfall(shock), Parameters::new())).unwrap();
    let step = || wait(engine.run_status(run.clone(), 0)).unwrap().step.unwrap_or_default();
    eventually("an iteration began", || step().starts_with("Iteration") || step().starts_with("Adding"));
    run
}

#[test]
fn after_the_set_up_a_run_does_without_its_coordinator() {
    let mut study = banks(2, "b,c,1000");
    study[0]
        .draft(terms(&study, |own| (own.iterations, own.questions[0].recipients) = (16, vec!["b".into()])))
        .unwrap();
    study.sign_all();
    let run = begun(&study[1].engine, 100);
    study.0[0].stop();
    wait(study[1].engine.finish_run(&run)).unwrap();
    assert_near(&spelled(decode(&study[1].export(&run, ExportFormat::Arrow))), 2000);
}

#[test]
fn a_member_that_drops_out_fails_the_run_by_name_and_no_answer_is_kept() {
    let mut study = banks(3, "b,c,100");
    study[0].draft(terms(&study, |own| own.iterations = 64)).unwrap();
    study.sign_all();
    let engine = Arc::clone(&study[0].engine);
    let run = begun(&engine, 50);
    study.0[3].stop();
    let failure = wait(engine.finish_run(&run)).unwrap_err().message;
    assert!(failure.contains("member d is offline") && failure.contains("is spent"), "{failure}");
    assert!(
        spent(&study[0]) == 5.0 && !study[0].explained(&shortfall(50)).disclosure.unwrap().agreed.unwrap().is_stored
    );
    assert_says(study[0].answer(&shortfall(50)), "member d is offline");
    assert_eq!(spent(&study[0]), 5.0, "one that is known to be offline costs nothing");
}

#[test]
fn a_question_is_held_to_the_agreement_and_amendments_keep_or_pin_the_vertices_anew() {
    let study = banks(3, "b,c,1000");
    study[0].draft(terms(&study, |own| (own.collusion, own.questions[0].percent) = (2, (0, 50)))).unwrap();
    study.sign_all();
    assert_says(study[0].answer("SELECT * FROM s_shortfall"), "gives one figure");
    assert_says(study[0].answer(&shortfall(101)), "whole percentage");
    assert_says(study[1].answer(&shortfall(10)), "Only a may receive");
    let rogue = Rogue::of(&study.0[0]);
    let mut motion = rogue.motion(0, &[Literal::Number(50.into())]);
    motion.ask = rogue.signed(&rogue.ask(0, &[Literal::Number(51.into())]));
    assert_says(rogue.bring(&motion).map(drop), "parameter 1 is not one that the agreement allows");

    study[0].amend_for(&shortfall(100)).unwrap();
    study.sign_all();
    assert_eq!(study[0].audited(AuditKind::Publication).len(), 3);
    wait(study[3].engine.withdraw("s".into())).unwrap();
    study[0].sync();
    planning(&study[0], |engine| async move { engine.draft_without_withdrawn("s".into()).await }).unwrap();
    for member in 0..3 {
        study[member].sync();
        study[member].sign().unwrap();
    }
    assert_near(&study[0].answer(&shortfall(100)).unwrap(), 2000);
    assert!(study[0].audited(AuditKind::Publication).len() == 5 && study.0[3].parts().is_empty());
}

#[test]
fn terms_that_make_no_sense_say_why() {
    let study = Study::of(4, |_| Vec::new());
    type Change = fn(&mut Network);
    let cases: [(Change, &str); 10] = [
        (|own| own.program = "pagerank".into(), "no program"),
        (|own| own.collusion = 3, "from 1 to 2"),
        (|own| _ = own.sources[0].columns.insert("debtor".into(), "creditor".into()), "one column for two"),
        (|own| own.leverage = 0.0, "leverage must be"),
        (|own| own.largest = f64::NAN, "largest edge"),
        (|own| own.sources.truncate(2), "d has no source"),
        (|own| own.coordinator = "b".into(), "coordinator b has no vertex"),
        (|own| own.questions[0].percent = (0, 101), "within 0 to 100"),
        (|own| _ = own.sources[0].columns.insert("cash".into(), "x".into()), "maps cash"),
        (
            |own| (own.program, own.iterations) = ("elliott-golub-jackson-gradual".into(), 64),
            "noise would be too large",
        ),
    ];
    cases.into_iter().for_each(|(change, words)| assert_says(study[0].draft(terms(&study, change)), words));
}

#[test]
fn a_what_if_runs_on_ones_own_tables_with_no_noise() {
    let world = World::new();
    world.load("local", "homes", "home,people,infected\nA,100,50\nB,40,0\nC,10,0\n", LOW).unwrap();
    world.load("local", "visits", "origin,destination,visitors\nA,B,20\nB,C,10\n", LOW).unwrap();
    let what_if = |change: fn(&mut WhatIf)| {
        let (program, vertices, edges) = ("outbreak".into(), "homes".into(), "visits".into());
        let columns = [("name".to_owned(), "home".to_owned())].into();
        let mut asked = WhatIf { program, vertices, edges, columns, percent: 50, shocked: Vec::new(), iterations: 2 };
        change(&mut asked);
        planning(&world, |engine| async move { engine.what_if(asked).await })
    };
    // B gains 5 in each step, and in the second passes on 10 × 5/40 × 50%.
    let parts = [("A".to_owned(), 50.0), ("B".to_owned(), 10.0), ("C".to_owned(), 0.625)];
    assert_eq!(what_if(|_| ()).map(|own| (own.total, own.vertices)).unwrap(), (60.625, parts.into()));
    assert_says(what_if(|own| own.columns.clear()), "no column name");
    assert_says(what_if(|own| own.percent = 101), "from 0 to 100");
    world.change("local", "homes", "home,people,infected\nD,100000000000,1\n", ImportMode::Append).unwrap();
    assert_says(what_if(|_| ()), "would be nothing");
}

#[test]
fn the_banks_demo_plays_to_its_end() {
    let (status, output, errors) = crate::command_line::run(World::absent().hadal(&["demo", "banks", "--banks", "5"]));
    assert!(
        status == 0 && output.contains("1 of the core's 1 fall short") && errors.contains("Iteration 3 of 3"),
        "{output} {errors}"
    );
}
