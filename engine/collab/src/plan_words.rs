//! One query of an agreement in plain words: its rule, its plan, its errors and what it discloses.

use hadal_agreement::{Checked, Document, Method, Mode, Place, Rule, Terms};
use hadal_circuit::Id;
use hadal_oblivious_owner::Privacy;
use hadal_oblivious_site::{Action, Keys, Step, describe};
use hadal_plan::{ColumnDisclosure, Operator, PaddedSize, Protection, SiteDisclosure, Sizes, Trust, counted};
use hadal_protocol::shares_a_host;

use crate::answer::{margins, release, without_margins};
use crate::network;

pub fn rule_words(rule: &Rule) -> String {
    match rule {
        Rule::Rows => "any rows".to_owned(),
        Rule::Aggregates => "aggregates only".to_owned(),
        Rule::Groups { least } => format!("groups of at least {least}"),
        Rule::Private { epsilon, .. } => format!("differential privacy, with ε {epsilon}"),
    }
}

/// What an answer under its rule holds. It goes with every such answer, so it must not depend on the rows.
pub fn rule_note(document: &Document, query: usize) -> String {
    if let Some(network) = &document.terms().network {
        return network::words::rule_note(network, &network.questions[query]);
    }
    let (terms, program) = (document.terms(), &document.agreement.plans[query].program);
    let has_people =
        program.tables.iter().any(|own| terms.table(&own.name).is_some_and(|table| table.person.is_some()));
    match &terms.queries[query].rule {
        Rule::Rows => "No output rule applies: the answer may show single people's rows.".to_owned(),
        Rule::Aggregates => {
            "The answer has only aggregates. A small group's figures may still be one person's.".to_owned()
        }
        Rule::Groups { least } => format!(
            "The minimum group size applies: every group of fewer than {least} {} is left out. The answer does not say whether there were any.",
            if has_people { "people" } else { "rows" }
        ),
        Rule::Private { rows, clamps, .. } => {
            let Some(release) = release(program) else { return String::new() };
            let clamps = String::from_iter(clamps.iter().map(|(name, (least, most))| {
                format!(
                    " Each {} is clamped to {least} to {most}.",
                    if name == Privacy::OTHERS { "computed value that is summed" } else { name }
                )
            }));
            let unmargined = match &without_margins(&document.agreement.plans[query])[..] {
                [] => String::new(),
                names => format!(" No margin is known for {}.", in_words(names)),
            };
            let groups = match &release.keys {
                _ if release.by.is_empty() => String::new(),
                Keys::Listed(_) => " Every possible group is listed, even one with nobody in it.".to_owned(),
                Keys::Threshold(least) => format!(" A group shows only if it has about {least} people or more."),
            };
            format!(
                "The answer is differentially private ({}): its figures have noise, and 19 in 20 are within their margins (±). One person counts with at most {} in {}, so those with more count for less.{clamps}{groups}{unmargined}",
                release.cost,
                counted(*rows, "row"),
                if release.groups == 1 { "one group".to_owned() } else { format!("each of {} groups", release.groups) }
            )
        }
    }
}

/// How far off each noisy column may be.
pub(crate) fn errors(document: &Document, query: usize) -> Vec<String> {
    let plan = &document.agreement.plans[query];
    let error = |column: &hadal_agreement::PlanColumn| {
        Some(match margins(&plan.program, &column.estimate?)? {
            (total, None) => format!("{} is within ± {total}, 19 times in 20.", column.name),
            (total, Some(count)) => format!(
                "{} is within about ± ({total} + {count} × the average) / the rows averaged, 19 times in 20.",
                column.name
            ),
        })
    };
    plan.columns.iter().filter_map(error).collect()
}

pub(crate) fn listed(terms: &Terms, members: &[usize]) -> String {
    in_words(&Vec::from_iter(members.iter().map(|member| &terms.members[*member].name[..])))
}

/// "a, b and c"
pub fn in_words(names: &[&str]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        one => one.concat(),
    }
}

fn mode_words(mode: Mode) -> &'static str {
    match mode {
        Mode::Federated => "federated",
        Mode::FederatedOblivious => "federated, oblivious",
        Mode::SingleSite => "single site",
        Mode::SingleSiteOblivious => "single site, oblivious",
    }
}

pub(crate) fn steps(terms: &Terms, checked: &Checked) -> Vec<String> {
    let (program, origins) = (&checked.program, describe(&checked.program, &Vec::from_iter(&checked.facts)).origins);
    let named = |lead: &str, ids: &mut dyn Iterator<Item = Id>| {
        let columns = std::collections::BTreeSet::from_iter(ids.filter_map(|id| origins.get(&id)).flatten());
        let name = |own: &hadal_plan::ColumnRef| {
            Some(format!("{}.{}", own.table, terms.table(&own.table)?.columns.get(own.position)?.name))
        };
        let names = Vec::from_iter(columns.into_iter().filter_map(name));
        if names.is_empty() { String::new() } else { format!(" {lead} {}", names.join(", ")) }
    };
    let step = |(number, step): (usize, &Step)| {
        let is_broadcast = |input: &usize| {
            matches!(
                (checked.places.get(number), checked.places.get(*input)),
                (Some(Place::Home(_)), Some(Place::Each(_)))
            )
        };
        let what = match &step.action {
            Action::Scan { table, .. } => format!("Read {}", program.tables[*table].name),
            Action::Filter(condition) => format!("Filter{}", named("on", &mut condition.columns().into_iter())),
            Action::Join(join) => {
                let method =
                    match step.inputs.iter().find(|input| is_broadcast(input)).map(|input| checked.modes[*input]) {
                        Some(Mode::SingleSite) => "Broadcast join",
                        Some(_) => "Mixed-sensitivity join",
                        None => "Join",
                    };
                format!("{method}{}", named("on", &mut join.columns().into_iter()))
            }
            Action::Group { by, .. } => format!("Summarize{}", named("by", &mut by.iter().copied())),
            Action::Window { by, .. } => format!("Compute over a window{}", named("by", &mut by.iter().copied())),
            Action::Sort { by, .. } => format!("Sort{}", named("by", &mut by.iter().map(|key| key.column))),
            Action::Union(_) => "Append the results".to_owned(),
            Action::Cap { by, most } => {
                format!("Keep at most {}{}", counted(*most, "row"), named("for each", &mut by.iter().copied()))
            }
            Action::Release(release) => format!(
                "Limit each person's part, summarize{}, and add noise",
                named("by", &mut release.by.iter().copied())
            ),
            Action::Gather { from, to } => {
                let rows =
                    checked.crossings.iter().filter(|own| own.step == number).map(|own| own.form.rows).sum::<usize>();
                let to = to.as_ref().map_or("the member that asked".to_owned(), |to| listed(terms, to));
                let of = named("of", &mut program.wanted(&checked.bounds)[number].iter().copied());
                return Some(format!(
                    "Send {}{of}, padded and encrypted, from {} to {to}",
                    counted(rows, "row"),
                    listed(terms, from)
                ));
            }
            Action::Compute(_) | Action::Limit { .. } | Action::Trim(_) | Action::Bound(_) => return None,
        };
        Some(checked.modes.get(number).map_or(what.clone(), |mode| format!("{what} ({})", mode_words(*mode))))
    };
    program.steps.iter().enumerate().filter_map(step).collect()
}

/// The least that the terms let the members' workers be.
pub fn trust(terms: &Terms) -> Trust {
    let parties =
        Vec::from_iter(terms.numbers(&terms.parties).into_iter().filter_map(|party| terms.members[party].url().ok()));
    match terms.on {
        Method::Graph => terms.network.as_ref().map_or(Trust::Unverified, |own| network::words::trust(terms, own)),
        Method::Shares if shares_a_host(&parties) => Trust::OneHost,
        Method::Shares => Trust::Split,
        Method::Enclaves if terms.enclaves.allow_simulated => Trust::Simulated,
        Method::Enclaves if terms.enclaves.measurements.iter().any(|own| own.starts_with("tdx:")) => Trust::Tdx,
        Method::Enclaves => Trust::Sgx,
    }
}

/// Whom the members trust.
pub fn headline(terms: &Terms) -> String {
    match terms.on {
        Method::Graph => terms.network.as_ref().map(|own| network::words::headline(terms, own)).unwrap_or_default(),
        Method::Shares if trust(terms) == Trust::OneHost => format!(
            "The workers of {} hold shares, but two of them are on one host, whose administrator can read everything.",
            listed(terms, &terms.numbers(&terms.parties))
        ),
        Method::Enclaves if terms.enclaves.allow_simulated => {
            "The members' workers may be simulated enclaves, so their administrators can read everything that reaches them, other members' rows too.".to_owned()
        }
        Method::Enclaves => "Each member's worker is an enclave. They attest each other before any row crosses, and no host can read the values.".to_owned(),
        Method::Shares => format!(
            "The workers of {} hold shares that say nothing alone. They are trusted to follow the protocol, and any two of them together could read everything.",
            listed(terms, &terms.numbers(&terms.parties))
        ),
    }
}

/// What the members' workers, taken as one site, learn of a run. Also each noisy column's error.
pub fn disclosure(document: &Document, query: usize, checked: &Checked, local: &str) -> (SiteDisclosure, Vec<String>) {
    let (terms, operators) = (document.terms(), describe(&checked.program, &Vec::from_iter(&checked.facts)).operators);
    let is_watched = terms.on == Method::Enclaves && terms.members.iter().any(|member| !member.oblivious_at_home);
    let reader = match terms.on {
        Method::Enclaves if terms.enclaves.allow_simulated => Some("The administrators can read the values."),
        Method::Shares if trust(terms) == Trust::OneHost => {
            Some("Whoever has two of the workers' folders can read the values.")
        }
        _ => None,
    };
    let hidden = reader.unwrap_or(match is_watched {
        true => "Nothing, at the other members. A member's own host may see which of its rows are equal or larger.",
        false => "Neither the values, nor which are equal or larger.",
    });
    let mut columns = Vec::<ColumnDisclosure>::new();
    for (verb, used) in operators.iter().flat_map(Operator::uses) {
        for (table, position) in used.iter().filter_map(|own| Some((terms.table(&own.table)?, own.position))) {
            let (policy, name) =
                (terms.policy(table).columns.swap_remove(position), crate::local_name(local, &table.name));
            let at = columns
                .iter()
                .position(|own| (&own.table, &own.column) == (&name, &policy.name))
                .unwrap_or(columns.len());
            let learns =
                if terms.is_public(table) { "The values may show: the table is public." } else { hidden }.to_owned();
            let scheme = if terms.on == Method::Shares {
                "Replicated secret sharing"
            } else {
                "AES-256-GCM, at a fixed width, inside enclaves"
            }
            .to_owned();
            columns.extend((at == columns.len()).then(|| ColumnDisclosure {
                table: name,
                column: policy.name,
                sensitivity: policy.sensitivity,
                uses: Vec::new(),
                learns,
                is_readable: reader.is_some() || terms.is_public(table),
                scheme,
            }));
            if !columns[at].uses.iter().any(|own| own == verb) {
                columns[at].uses.push(verb.to_owned());
            }
        }
    }
    let stored = checked.facts.iter().map(|table| (format!("{}, as agreed", table.name), table.rows));
    let sizes = stored.chain([("The answer".to_owned(), checked.answer.rows as u64)]).map(|(of, rows)| PaddedSize {
        of,
        rows,
        is_private: false,
    });
    let learns = [
        "Every member learns that you asked this, when, and with which values. It goes into their audit logs.",
        "Each message's size follows from the agreement alone. How long a member takes can depend on its own rows.",
    ];
    let site = SiteDisclosure {
        site: local.to_owned(),
        protection: if terms.on == Method::Shares { Protection::Shares } else { Protection::Enclave },
        trust: trust(terms),
        headline: headline(terms),
        steps: steps(terms, checked),
        keys: Vec::new(),
        learns: learns.map(str::to_owned).into(),
        columns,
        sizes: Some(Sizes {
            sizes: sizes.collect(),
            seconds: checked.seconds,
            traffic: checked.traffic,
            ..Sizes::default()
        }),
        reencrypts_for: None,
    };
    (site, errors(document, query))
}
