//! `hadal collab`. A collaboration's tables are queried, explained and saved as any others are.

mod arguments;
mod network;
mod show;

use std::io::{self, IsTerminal};
use std::path::Path;

use hadal_agreement::Terms;
use hadal_api::{Drafted, Engine, Failure, FailureKind};
use hadal_plan::same_name;

pub use self::arguments::CollabCommand;
use self::arguments::Named;
pub use self::network::print_neighbourhood;
pub use self::show::{print_agreement, print_audit};
use crate::arguments::OutputFormat;
use crate::explain::{disclosure, print_disclosure};
use crate::output::{agrees, print, print_bytes, print_json, read_text, summarize, warn};
use crate::{jobs, query};

fn confirm(yes: bool, question: &str) -> Result<(), Failure> {
    match yes || (io::stdin().is_terminal() && agrees(question)) {
        true => Ok(()),
        false if io::stdin().is_terminal() => Err(Failure::other("nothing has changed")),
        false => Err(Failure::other("nothing has changed. Add --yes to go ahead")),
    }
}

async fn terms_in(engine: &Engine, file: &Path) -> Result<Terms, Failure> {
    engine.read_terms(read_text(file)?).await
}

async fn present(engine: &Engine, Drafted { collaboration, agreement }: Drafted) -> Result<(), Failure> {
    print_agreement(&engine.agreement(collaboration.id, Some(agreement)).await?, false)?;
    let next = if collaboration.needs_me {
        format!(" To sign it and send it on, run `hadal collab sign {}`.", collaboration.name)
    } else {
        String::new()
    };
    eprintln!("{}{next}", collaboration.line);
    Ok(())
}

async fn sign(engine: &Engine, Named { name, agreement }: Named, yes: bool) -> Result<(), Failure> {
    // By its version, so that one of two rivals is never chosen unasked.
    let latest = engine.collaboration(&name).await?.agreements.pop().map(|own| own.version.to_string());
    let view = engine.agreement(name.clone(), agreement.or(latest)).await?;
    if !yes && view.objections.is_empty() {
        print_agreement(&view, false)?;
        confirm(yes, &format!("Sign version {}?", view.info.version))?;
    }
    jobs::change(engine, engine.start_signing(name, view.info.digest).await?).await
}

/// What is amiss shows in what comes next.
async fn sync_quietly(engine: &Engine, name: &str) -> Result<(), Failure> {
    let _ = engine.sync_collaborations(Some(name.to_owned())).await;
    engine.collaboration(name).await.map(drop)
}

async fn sql_of(engine: &Engine, name: &str, query: &str) -> Result<String, Failure> {
    sync_quietly(engine, name).await?;
    let unknown = || {
        Failure::new(
            FailureKind::Agreement,
            format!("the agreement of {name} has no query {query}. `hadal collab show {name}` lists them"),
        )
    };
    Ok(engine
        .collaboration(name)
        .await?
        .queries
        .into_iter()
        .find(|own| same_name(&own.name, query))
        .ok_or_else(unknown)?
        .sql)
}

pub async fn run(engine: &Engine, command: CollabCommand) -> Result<(), Failure> {
    match command {
        CollabCommand::Card { member, site, table, names_only, output } => {
            let has = match (table.is_empty(), names_only) {
                (true, _) => "and offers no table",
                (_, true) => "but has its tables' columns",
                _ => "but has its tables' columns, declared facts and rough sizes",
            };
            print_bytes(&engine.write_card(member, site, table, Some(names_only), output.output).await?)?;
            eprintln!("Give the card to whoever drafts, by a way that you trust. It has no rows, {has}.");
            Ok(())
        }
        CollabCommand::Terms { name, cards, program } => {
            let cards = cards.iter().map(|card| read_text(card)).collect::<Result<Vec<_>, _>>()?;
            let terms = match program {
                Some(program) => engine.network_from_cards(name, cards, program).await?,
                None if cards.is_empty() => engine.agreement(name, None).await?.terms,
                None => engine.terms_from_cards(name, cards).await?,
            };
            print(engine.write_terms(terms).await?.trim_end())
        }
        CollabCommand::Programs { format } => network::programs(engine, format).await,
        CollabCommand::Neighbours { name, format } => {
            sync_quietly(engine, &name).await?;
            network::neighbours(engine, name, format).await
        }
        CollabCommand::WhatIf(arguments) => network::what_if(engine, arguments).await,
        CollabCommand::Draft { file } => {
            present(engine, engine.draft_agreement(terms_in(engine, &file).await?, None).await?).await
        }
        CollabCommand::Amend { name, file, allow, parameters, without_withdrawn: _ } => {
            sync_quietly(engine, &name).await?;
            let drafted = match (file, allow) {
                (Some(file), _) => engine.draft_agreement(terms_in(engine, &file).await?, Some(name)).await?,
                (_, Some(sql)) => {
                    let drafted =
                        engine.draft_amendment_of(Some(&name), sql.clone(), parameters.into_iter().collect()).await;
                    drafted.map_err(|own| query::located(own, &sql))?
                }
                _ => engine.draft_without_withdrawn(name).await?,
            };
            present(engine, drafted).await
        }
        CollabCommand::List { format: OutputFormat::Json } => print_json(&engine.collaborations().await?),
        CollabCommand::List { .. } => crate::output::print_columns(
            engine.collaborations().await?.into_iter().map(|own| [own.name, own.members.join(", "), own.line]),
        ),
        CollabCommand::Show { name, format: OutputFormat::Json } => print_json(&engine.collaboration(&name).await?),
        CollabCommand::Show { name, .. } => show::print_collaboration(&engine.collaboration(&name).await?),
        CollabCommand::Read { named, full, format } => {
            let view = engine.agreement(named.name, named.agreement).await?;
            if format == OutputFormat::Json { print_json(&view) } else { print_agreement(&view, full) }
        }
        CollabCommand::Sign { named, yes } => sign(engine, named, yes).await,
        CollabCommand::Decline { named, reason } => {
            let digest = engine.agreement(named.name.clone(), named.agreement).await?.info.digest;
            engine.decline_agreement(named.name, digest, reason).await.map(summarize)
        }
        CollabCommand::Send { name } => engine.send_agreement(name).await.map(summarize),
        CollabCommand::Export { name, output } => print_bytes(&engine.export_agreement(name, output.output).await?),
        CollabCommand::Open { file } => present(engine, engine.open_agreement(read_text(&file)?).await?).await,
        CollabCommand::Sync { name } => engine.sync_collaborations(name).await.map(summarize),
        CollabCommand::Run { name, query, parameters, explain, format } => {
            let (sql, parameters) = (sql_of(engine, &name, &query).await?, parameters.into_iter().collect());
            match explain {
                true => print_disclosure(&disclosure(engine, &sql, &parameters).await?),
                false => query::warn_and_answer(engine, sql, parameters, Default::default(), format.for_output()).await,
            }
        }
        CollabCommand::Publish { name, table } => {
            jobs::change(engine, engine.start_publishing(name, table).await?).await
        }
        CollabCommand::Audit { name, format } => {
            engine.collaboration(&name).await?;
            warn(
                engine
                    .sync_collaborations(Some(name.clone()))
                    .await
                    .err()
                    .map(|failure| format!("This is the log as of the last sync. {failure}")),
            );
            let audit = engine.audit_log(name).await?;
            if format == OutputFormat::Json {
                print_json(&audit)?
            } else {
                print_audit(&audit)?
            }
            if !audit.faults.is_empty() {
                return Err(Failure::new(
                    FailureKind::Agreement,
                    format!("the log does not verify. {}", audit.faults.join(" ")),
                ));
            }
            eprintln!("Every entry follows the one before, and has the signatures that it must.");
            Ok(())
        }
        CollabCommand::Withdraw { name, yes } => {
            let name = engine.collaboration(&name).await?.name;
            confirm(yes, &format!("Withdraw from {name}? This cannot be undone."))?;
            engine.withdraw(name).await.map(summarize)
        }
        CollabCommand::Forget { name } => engine.forget_collaboration(name).await,
    }
}
