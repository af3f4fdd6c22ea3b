//! A stress test of generated banks, in a core and a periphery. None is a real bank.

use std::path::Path;

use hadal_agreement::{Bucket, Network, Terms};
use hadal_api::{ExportFormat, Failure, Parameters};
use hadal_bench::Member;
use hadal_graph::{Vertex, core_periphery, in_the_clear};
use indicatif::HumanCount;

use crate::collab::{print_agreement, print_neighbourhood};
use crate::output::print;
use crate::query;

const MILLION: u64 = 1_000_000;
/// The core absorbs the first, and falls with the second.
const SHOCKS: [u64; 2] = [15, 90];

fn tables(names: &[String], bank: usize, vertex: &Vertex) -> [(&'static str, String); 2] {
    let mut loans = "debtor,creditor,amount\n".to_owned();
    for link in &vertex.links {
        let (me, other) = (&names[bank], &names[link.neighbour]);
        for (debtor, creditor, amount) in [(me, other, link.outgoing), (other, me, link.incoming)] {
            loans.extend((amount > 0).then(|| format!("{debtor},{creditor},{}\n", amount * MILLION)));
        }
    }
    let (assets, debts) = (vertex.figures[0] * MILLION, vertex.figures[1] * MILLION);
    [("balance", format!("assets,debts\n{assets},{debts}\n")), ("loans", loans)]
}

fn settle(network: &mut Network, names: &[String], banks: &[Vertex], core: usize) {
    let degree = banks.iter().map(|own| own.links.len()).max().unwrap_or(1);
    (network.degree, network.buckets) = (2, vec![Bucket { degree, members: names[..core].to_vec() }]);
    (network.largest, network.leverage) = (65_000.0 * MILLION as f64, 0.3);
    let question = &mut network.questions[0];
    (question.name, question.shocked, question.epsilon) = ("regional".to_owned(), names[core..].to_vec(), 0.3);
}

/// Only the demo, which made up every bank, can know it.
fn true_shortfall(terms: &Terms, banks: &[Vertex], shock: u64) -> Option<(u64, Vec<u64>)> {
    let network = terms.network.as_ref()?;
    Some(in_the_clear(&network.design(terms, &network.questions[0], shock).model, banks))
}

pub(super) async fn play(folder: &Path, count: usize) -> Result<(), Failure> {
    let core = count / 5;
    let name =
        |bank: usize| if bank < core { format!("Core {}", bank + 1) } else { format!("Regional {}", bank + 1 - core) };
    let (banks, names) = (core_periphery(count, core, count), Vec::from_iter((0..count).map(name)));
    print(format!(
        "== 1. A regulator and {count} banks each start a workspace and a worker. Each bank imports its own balance and loans"
    ))?;
    let regulator = Member::start(folder, "Regulator", &[], "").await.map_err(Failure::other)?;
    let (mut cards, mut members) =
        (vec![regulator.card(Vec::new(), true).await.map_err(Failure::other)?], vec![regulator]);
    for (bank, vertex) in banks.iter().enumerate() {
        let member =
            Member::start(folder, &names[bank], &tables(&names, bank, vertex), "").await.map_err(Failure::other)?;
        cards.push(member.card(vec!["balance".to_owned(), "loans".to_owned()], true).await.map_err(Failure::other)?);
        members.push(member);
    }

    print("\n== 2. The regulator drafts the agreement\n")?;
    let regulator = &members[0].engine;
    let mut terms = regulator.network_from_cards("stress".to_owned(), cards, "eisenberg-noe".to_owned()).await?;
    terms.network.iter_mut().for_each(|network| settle(network, &names, &banks, core));
    regulator.draft_agreement(terms.clone(), None).await?;
    print_agreement(&regulator.agreement("stress".to_owned(), None).await?, false)?;
    print("== 3. Each bank holds its books to the agreement's bounds, pins them and signs")?;
    Member::sign_all(&members, "stress").await.map_err(Failure::other)?;
    let stress = regulator.collaboration("stress").await?;
    print(format!("{}\n\n== 4. All that one bank sees of the network\n", stress.line))?;
    members[count].engine.neighbourhood("stress".to_owned()).await?.iter().try_for_each(print_neighbourhood)?;

    for (step, shock) in (5..).zip(SHOCKS) {
        print(format!("\n== {step}. The regional banks lose {shock}% of their outside assets\n"))?;
        let (sql, parameters) =
            (stress.queries[0].sql.clone(), Parameters::from([("shock".to_owned(), shock.to_string())]));
        query::warn_and_answer(regulator, sql, parameters, Default::default(), ExportFormat::Table).await?;
        if let Some((total, figures)) = true_shortfall(&terms, &banks, shock) {
            let (total, fallen) = (HumanCount(total * MILLION), figures[..core].iter().filter(|own| **own > 0).count());
            print(format!(
                "No member can know it, but the true shortfall is {total}, and {fallen} of the core's {core} fall short."
            ))?;
        }
    }
    print("\nThe demo's workspaces and workers are now deleted.")
}
