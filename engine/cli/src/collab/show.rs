//! Collaborations, agreements and audit logs as text.

use hadal_agreement::{Period, Stance};
use hadal_api::{AgreementView, CollaborationInfo, Failure};
use hadal_collab::Audit;
use hadal_plan::{PrivacyCost, counted};

use crate::output::{print, print_columns, time, warn};

fn print_lines<'a>(mark: &str, lines: impl IntoIterator<Item = &'a String>) -> Result<(), Failure> {
    lines.into_iter().flat_map(|own| own.lines()).try_for_each(|line| print(format!("{mark} {line}")))
}

pub fn print_agreement(
    AgreementView { info, sections, changes, objections, .. }: &AgreementView,
    is_full: bool,
) -> Result<(), Failure> {
    let standing = if info.is_in_force { ", in force" } else { "" };
    print(format!("Version {}, drafted by {}{standing}\nIts digest is {}", info.version, info.drafter, info.digest))?;
    match changes.as_ref().filter(|_| !is_full) {
        Some(changes) => {
            print("\nHow it differs from the agreement in force")?;
            for change in changes {
                print(format!("\n{}", change.title))?;
                print_lines("-", &change.removed).and_then(|()| print_lines("+", &change.added))?;
            }
        }
        None => {
            for section in sections {
                print(format!("\n{}", section.title))?;
                print_lines("   ", &section.sql).and_then(|()| print_lines(" ", &section.lines))?;
                print_lines("   ", section.details.iter().filter(|_| is_full))?;
            }
        }
    }
    if !objections.is_empty() {
        print("\nWhy you cannot sign it as it is").and_then(|()| print_lines(" ", objections))?;
    }
    print("")
}

pub(super) fn print_collaboration(info: &CollaborationInfo) -> Result<(), Failure> {
    print(format!("{}, in which you are {}\n{}\n{}", info.name, info.me, info.line, info.headline))?;
    warn(info.dispute.clone());
    for agreement in &info.agreements {
        let standing = if agreement.is_in_force { ", in force" } else { "" };
        print(format!(
            "\nVersion {}{standing} ({:.12}), drafted by {}",
            agreement.version, agreement.digest, agreement.drafter
        ))?;
        print_columns(agreement.signatures.iter().map(|own| {
            let stance = match own.stance {
                Stance::Waiting => "has not signed",
                Stance::Signed => "signed",
                Stance::Declined => "declined",
                Stance::Withdrawn => "withdrew",
            };
            [
                String::new(),
                own.member.clone(),
                stance.to_owned(),
                own.identity.clone(),
                own.reason.clone().unwrap_or_default(),
            ]
        }))?;
    }
    for table in &info.tables {
        let columns = Vec::from_iter(table.policy.columns.iter().map(|own| &own.name[..]));
        let title = info
            .network
            .as_ref()
            .map_or(format!("Table {}", table.name), |own| format!("The network, for {}", own.program));
        print(format!("\n{title} ({})", columns.join(", ")))?;
        print_columns(table.contributions.iter().map(|own| {
            let version = own
                .version
                .zip(own.published_at)
                .map_or("not published".to_owned(), |(version, at)| format!("version {version} of {}", time(at)));
            let budget = own.budget.as_ref().map(|budget| {
                let (spent, total) = (
                    PrivacyCost::of(budget.spent_epsilon, budget.spent_delta),
                    PrivacyCost::of(budget.epsilon, budget.delta),
                );
                let renewed = if own.renewed == Period::Never {
                    String::new()
                } else {
                    format!(", renewed {}", own.renewed.words())
                };
                format!("spent {spent}, of {total}{renewed}")
            });
            [
                String::new(),
                own.member.clone(),
                match &info.network {
                    Some(network) => format!("up to {}", counted(network.degree_of(&own.member), "neighbour")),
                    None => format!("up to {}", counted(own.rows, "row")),
                },
                version,
                budget.unwrap_or_default(),
            ]
        }))?;
    }
    print(if info.queries.is_empty() {
        "\nIt allows no query yet. `hadal collab amend` adds one."
    } else {
        "\nQueries"
    })?;
    print_columns(info.queries.iter().map(|own| {
        let parameters = Vec::from_iter(own.parameters.iter().map(|own| format!("${}", own.name)));
        [
            String::new(),
            own.name.clone(),
            own.rule.clone(),
            format!("for {}", own.recipients.join(", ")),
            parameters.join(" "),
        ]
    }))
}

pub fn print_audit(audit: &Audit) -> Result<(), Failure> {
    print_columns(audit.entries.iter().flat_map(|entry| {
        let run = entry.run.iter().map(|run| format!("run {run:.12}"));
        let details = run
            .chain(entry.versions.iter().map(|own| format!("read {own}")))
            .chain(entry.cost.iter().map(|cost| format!("cost {cost}")));
        let details = details.map(|line| [String::new(), String::new(), format!("  {line}")]);
        [[time(entry.at), entry.member.clone(), entry.text.clone()]].into_iter().chain(details)
    }))
}
