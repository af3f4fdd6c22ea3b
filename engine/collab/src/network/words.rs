//! A network's agreement, and one run of it, in plain words.

use hadal_agreement::{Approved, Debits, Document, Network, Period, Question, Terms};
use hadal_graph::{AMOUNT_BITS, Cost, Design, Noises, Rates, Run, Stage};
use hadal_plan::{
    AgreedDisclosure, ColumnDisclosure, PrivacyCost, Protection, Sensitivity, SiteDisclosure, Trust, counted,
};
use hadal_protocol::{WorkerUrl, shares_a_host};

use super::question::margin;
use super::{amount, in_units};
use crate::plan_words::listed;
use crate::words::{Section, SectionKind, WITHDRAWAL, budget_words, identities, section};

/// What a forecast takes each member's link to be.
const BITS_PER_SECOND: f64 = 100e6;
const ROUND_TRIP: f64 = 0.02;

/// Why a shared host undoes the protection, if one does.
fn crowding(terms: &Terms, network: &Network) -> Option<String> {
    let urls = Vec::from_iter(network.seats(terms).into_iter().filter_map(|member| terms.members[member].url().ok()));
    let (coordinator, owners) = urls.split_last().filter(|_| shares_a_host(&urls))?;
    let beside =
        |one: &WorkerUrl| owners.iter().filter(|other| shares_a_host(&[one.clone(), (*other).clone()])).count();
    if owners.iter().any(|own| beside(own) > network.collusion) {
        let words = "The workers of enough members to fill a block are on one host, whose administrator may be able to read everything.";
        Some(words.to_owned())
    } else {
        let words = "The coordinator's worker is on one host with a member's, whose administrator can learn of edges.";
        (beside(coordinator) > 0).then(|| words.to_owned())
    }
}

pub(crate) fn trust(terms: &Terms, network: &Network) -> Trust {
    if crowding(terms, network).is_some() { Trust::OneHost } else { Trust::Blocks }
}

pub(crate) fn headline(terms: &Terms, network: &Network) -> String {
    crowding(terms, network).unwrap_or_else(|| assumptions(network))
}

fn assumptions(network: &Network) -> String {
    let Network { collusion, coordinator, .. } = network;
    let alone = if *collusion == 1 { "no two collude".to_owned() } else { format!("no more than {collusion} collude") };
    format!(
        "Blocks of {} members compute on shares. Amounts and neighbours stay hidden while all follow the protocol, {alone}, and the coordinator, {coordinator}, colludes with none.",
        collusion + 1
    )
}

/// The most that any member has spent, in the period of that time.
pub(super) fn spent(document: &Document, network: &Network, debits: &Debits, at: u64) -> PrivacyCost {
    let (terms, tag) = (document.terms(), document.tag(&document.terms().tables[0]));
    let each = network.owners(terms).into_iter().map(|own| debits.spent(own.identity, tag, &network.budget, at));
    each.fold(PrivacyCost::default(), |most, own| PrivacyCost {
        epsilon: most.epsilon.max(own.epsilon),
        delta: most.delta.max(own.delta),
    })
}

pub(crate) fn rule_note(network: &Network, question: &Question) -> String {
    let (name, meaning) = network.program().about().answer;
    format!(
        "{name} is {meaning}, after {}. Its noise ({}) hides a change of up to {} in one edge or one figure. It is within its margin 19 times in 20, and never shown below 0.",
        counted(network.iterations, "iteration"),
        question.cost(),
        amount(network.protects)
    )
}

fn error(network: &Network, noises: &Noises) -> String {
    let (name, sensitivity) = (network.program().about().answer.0, in_units(noises.sensitivity as f64, network.unit));
    format!(
        "{name} is within ± {}, 19 times in 20. The protected change can move it by {}, with rounding.",
        amount(margin(network, noises)),
        amount(sensitivity)
    )
}

fn split(noises: &Noises) -> String {
    let (answer, transfers) = (noises.answer_cost.epsilon(), noises.transfer_cost.epsilon());
    format!("ε {answer} pays for the answer, and ε {transfers} for what the transfers show of edges.")
}

fn forecast(design: &Design, noises: &Noises) -> String {
    let cost = Cost::of(design, noises, &Rates::USUAL);
    let time = match cost.seconds(BITS_PER_SECOND, ROUND_TRIP) {
        seconds @ ..100.0 => counted(seconds.ceil() as u64, "second"),
        seconds @ ..6000.0 => counted((seconds / 60.0).round() as u64, "minute"),
        seconds => format!("{:.1} hours", seconds / 3600.0),
    };
    format!(
        "A run takes about {time}, with one core and 100 Mbit/s at each worker and round trips of 20 ms. A member sends about {} MB, and receives as much.",
        amount((cost.mean().sent as f64 / 1e5).ceil() / 10.0)
    )
}

fn protection(terms: &Terms, network: &Network) -> Section {
    let lines = crowding(terms, network).into_iter().chain([
        assumptions(network),
        format!(
            "{} draws the blocks and certifies their keys, and then takes no part. It has no vertex.",
            network.coordinator
        ),
        "No worker need be an enclave. Each can read its own member's vertex and edges, and so can its administrator."
            .to_owned(),
        "Only the questions below can run. A run needs every member's worker, and goes into every member's audit log."
            .to_owned(),
        WITHDRAWAL.to_owned(),
    ]);
    let details = identities(terms).chain([format!("It is called {}", terms.name)]).collect();
    section(SectionKind::Protection, "Protection".to_owned(), lines.collect(), None, details)
}

fn program(terms: &Terms, network: &Network) -> Section {
    let (about, [unit, largest, penalty]) =
        (network.program().about(), [network.unit, network.largest, network.penalty].map(amount));
    let mut lines = vec![
        format!("{}, for {}. {}", about.title, counted(network.iterations, "iteration"), about.summary),
        format!("Amounts are rounded to the nearest {unit}, and an edge may be at most {largest}."),
    ];
    let outside = amount(100.0 * network.leverage);
    lines.extend(
        about.leverage.map(|of| format!("At least {outside}% of each member's {of} must lie outside the network.")),
    );
    lines.extend(about.bounds_penalties.then(|| {
        format!(
            "A penalty may be at most {penalty}. One dollar can bring on every member's, so the noise covers them all."
        )
    }));
    let columns = about.figures.iter().chain(&about.edge).map(|(name, meaning)| format!("{name} (high): {meaning}"));
    let widths =
        format!("A message has {} bits, and the arithmetic {AMOUNT_BITS}", network.model(terms).message_bits());
    let failure = format!("A run fails from a transfer's noise with a chance below {:e}", Design::FAILURE);
    section(SectionKind::Table, "The program".to_owned(), lines, None, columns.chain([widths, failure]).collect())
}

fn members(document: &Document, network: &Network) -> Section {
    let (terms, table, budget) = (document.terms(), &document.terms().tables[0], network.budget);
    let others = if network.buckets.is_empty() { "Each member" } else { "Any other member" };
    let bucket = |own: &hadal_agreement::Bucket| {
        format!(
            "All know that {} may have at most {}.",
            listed(terms, &terms.numbers(&own.members)),
            counted(own.degree, "neighbour")
        )
    };
    let mut lines = Vec::from_iter(network.buckets.iter().map(bucket));
    lines.extend([
        format!("{others} may have at most {}.", counted(network.degree, "neighbour")),
        "Its vertex and edges leave its worker only as shares, and what it sends is the same size whatever they are.".to_owned(),
        "Before a run, the two ends of each edge learn whether they state it alike. The others learn only whether all do.".to_owned(),
        format!("A change of up to {} in one edge or one figure is hidden. A larger one is hidden less, in proportion.", amount(network.protects)),
        format!("Its budget is {}.", budget_words(budget)),
        match network.updates {
            Period::Never => "Its vertex and edges are fixed when it signs.".to_owned(),
            period => format!("It may publish a new vertex and edges {}. All see when it does, and every other member must then publish too before a run.", period.words()),
        },
    ]);
    let source = |own: &hadal_agreement::Contribution| {
        let source = network.source(&own.member)?;
        let mapped = String::from_iter(source.columns.iter().map(|(name, own)| format!(", with {own} as {name}")));
        let version = Some(document.pinned_at(table, own)).filter(|version| *version > 1);
        let anew = version.map(|version| format!(", pinned anew when it signs version {version}")).unwrap_or_default();
        Some(format!("{} supplies its tables {} and {}{mapped}{anew}", own.member, source.vertex, source.edges))
    };
    let details = table.contributions.iter().filter_map(source).collect();
    section(SectionKind::Member, "What each member discloses".to_owned(), lines, None, details)
}

fn question(terms: &Terms, network: &Network, question: &Question) -> Section {
    let ((parameter, meaning), (least, most)) = (network.program().about().parameter, question.percent);
    let mut lines = vec![
        format!("{} may ask it, and get its answer.", listed(terms, &terms.numbers(&question.recipients))),
        format!("The asker chooses ${parameter}, from {least} to {most}: {meaning}."),
    ];
    lines.extend(network.program().about().leverage.map(|_| match terms.numbers(&question.shocked) {
        all if all.is_empty() => "Every member is shocked.".to_owned(),
        some => format!("The shock falls on {}.", listed(terms, &some)),
    }));
    lines.push(rule_note(network, question));
    let (design, cost, total) = (network.design(terms, question, most), question.cost(), network.budget.total());
    if let Some(noises) = design.noises() {
        let runs = match (total.epsilon / cost.epsilon).min(total.delta / cost.delta) {
            0 => "It cannot run, since one run costs more than the whole budget.".to_owned(),
            runs => format!("The budget pays for {}.", counted(runs, "run")),
        };
        lines.extend([error(network, &noises), format!("{} {runs}", split(&noises)), forecast(&design, &noises)]);
    }
    section(SectionKind::Query, format!("Question \"{}\"", question.name), lines, None, Vec::new())
}

pub(crate) fn sections(document: &Document, network: &Network) -> Vec<Section> {
    let terms = document.terms();
    let questions = network.questions.iter().map(|own| question(terms, network, own));
    [protection(terms, network), program(terms, network), members(document, network)]
        .into_iter()
        .chain(questions)
        .collect()
}

/// What a run discloses and costs. `local` is what this workspace calls the collaboration.
pub fn network_disclosure(
    approved: &Approved,
    network: &Network,
    Run { design, noises, .. }: &Run,
    (local, debits, is_stored): (&str, &Debits, bool),
) -> (SiteDisclosure, AgreedDisclosure) {
    let (document, question, terms) =
        (&approved.document, &network.questions[approved.query], approved.document.terms());
    let column = |own: &hadal_agreement::Column| ColumnDisclosure {
        table: Network::TABLE.to_owned(),
        column: own.name.clone(),
        sensitivity: Sensitivity::High,
        uses: vec!["read".to_owned()],
        learns: match trust(terms, network) {
            Trust::Blocks => "Only its own member's worker can read it.",
            _ => "The administrator of the shared host may be able to read it.",
        }
        .to_owned(),
        is_readable: trust(terms, network) != Trust::Blocks,
        scheme: "GMW on XOR shares, with transfers under re-randomized ElGamal keys".to_owned(),
    };
    let steps = [
        "Compare the two ends of every edge, before anything is spent".to_owned(),
        format!("{} draws blocks of {}, and certifies their keys", network.coordinator, design.block),
        format!(
            "{}: send a message over each of {}, used or not, and update each vertex in shares",
            counted(network.iterations, "iteration"),
            counted(design.model.slots(), "slot")
        ),
        "Add up the vertices' figures and the noise, in shares".to_owned(),
    ];
    let learns = [
        "Every member learns that you asked this, when, and with which value. It goes into their audit logs.",
        "All learn whether the members state their edges alike.",
        "Each message's size follows from the agreement alone. A block's members see noisy sums, which the budget pays for.",
    ];
    let site = SiteDisclosure {
        site: local.to_owned(),
        protection: Protection::Shares,
        trust: trust(terms, network),
        headline: headline(terms, network),
        steps: steps.into(),
        keys: Vec::new(),
        learns: learns.map(str::to_owned).into(),
        columns: terms.tables[0].columns.iter().map(column).collect(),
        sizes: None,
        reencrypts_for: None,
    };
    let left = network.budget.total().less(spent(document, network, debits, approved.at) + question.cost());
    let cost = format!("It spends {} of each member's budget, which leaves {left}. {}", question.cost(), split(noises));
    let agreed = AgreedDisclosure {
        collaboration: document.agreement.collaboration.to_string(),
        query: question.name.clone(),
        rule: rule_note(network, question),
        recipients: question.recipients.clone(),
        costs: Vec::from_iter((!is_stored).then_some(cost)),
        errors: vec![error(network, noises)],
        forecast: (!is_stored).then(|| forecast(design, noises)),
        is_stored,
    };
    (site, agreed)
}

/// With the share of the run that is behind it.
pub fn stage_words(stage: Stage, iterations: u32) -> (String, f64) {
    let (words, done) = match stage {
        Stage::Reconciling => ("Comparing the members' edges".to_owned(), 0.2),
        Stage::SettingUp => ("Setting up the blocks".to_owned(), 0.5),
        Stage::Iteration(number) => (format!("Iteration {number} of {iterations}"), f64::from(number)),
        Stage::Aggregating => ("Adding up, with noise".to_owned(), f64::from(iterations + 1)),
    };
    (words, (done / (f64::from(iterations) + 1.3)).min(1.0))
}
