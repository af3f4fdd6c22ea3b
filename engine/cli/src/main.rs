//! `hadal`: the command line. It calls the same commands as the app.

mod advise;
mod arguments;
mod audit;
mod backup;
mod budget;
mod collab;
mod demo;
mod design;
mod edit;
mod explain;
mod exposure;
mod import;
mod jobs;
mod log;
mod output;
mod query;
mod reports;
mod saved;
mod serve;
mod share;
mod sites;
mod table;
mod tables;
mod workspace;

use std::num::NonZero;
use std::process::ExitCode;

use clap::Parser;
use hadal_api::Failure;

use crate::arguments::{Arguments, Command};
use crate::output::print;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // `cargo install` gives this program alone, which is then its own bundled worker.
    if std::env::args_os().nth(1).is_some_and(|first| first == "--bundled") {
        return hadal_worker::main();
    }
    let command = Arguments::parse().command;
    // A panic's message may quote a value, and standard error may be a log. The failure itself is reported as any other.
    std::panic::set_hook(Box::new(|_| ()));
    let outcome = hadal_api::threads(std::thread::available_parallelism().map_or(1, NonZero::get))
        .map_err(Failure::other)
        .and_then(|runtime| {
            // On a thread of the runtime, whose stack is large enough for planning.
            let outcome = runtime
                .block_on(runtime.spawn(run(command)))
                .unwrap_or_else(|_| Err(Failure::other("an internal error stopped the command")));
            runtime.shutdown_background();
            outcome
        });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("error: {failure}");
            ExitCode::FAILURE
        }
    }
}

async fn run(command: Command) -> Result<(), Failure> {
    match command {
        Command::Init => workspace::init().await,
        Command::Identity => print(workspace::unlocked().await?.status().await?.identity.unwrap_or_default()),
        Command::Recover => workspace::recover().await,
        Command::Passphrase => workspace::change_passphrase().await,
        Command::Settings { idle_minutes, keychain } => workspace::settings(idle_minutes, keychain).await,
        Command::Site(command) => sites::run(&*workspace::unlocked().await?, command).await,
        Command::Import(arguments) => import::run(&*workspace::unlocked().await?, arguments).await,
        Command::Query(arguments) => query::query(&*workspace::unlocked().await?, arguments).await,
        Command::Explain(arguments) => explain::run(&*workspace::unlocked().await?, arguments).await,
        Command::Audit(arguments) => audit::run(&*workspace::unlocked().await?, arguments).await,
        Command::Steps(sql) => saved::convert(&*workspace::unlocked().await?, sql).await,
        Command::Saved(command) => saved::run(&*workspace::unlocked().await?, command).await,
        Command::Report(command) => reports::run(command).await,
        Command::Profile { table, columns, format } => {
            tables::profile(&*workspace::unlocked().await?, table, columns, format).await
        }
        Command::Tables(arguments) => tables::list(&*workspace::unlocked().await?, arguments).await,
        Command::Advise(arguments) => advise::run(&*workspace::unlocked().await?, arguments).await,
        Command::Meter(arguments) => design::meter(&*workspace::unlocked().await?, arguments).await,
        Command::ServerView { table } => tables::server_view(&*workspace::unlocked().await?, table).await,
        Command::Policy { tables } => tables::policy(&*workspace::unlocked().await?, &tables).await,
        Command::Drop { table } => workspace::unlocked().await?.drop_table(table).await.map(output::warn),
        Command::Table(command) => table::run(&*workspace::unlocked().await?, command).await,
        Command::Budget(command) => budget::run(&*workspace::unlocked().await?, command).await,
        Command::Export(arguments) => table::export(&*workspace::unlocked().await?, arguments).await,
        Command::Share(command) => share::run(&*workspace::unlocked().await?, command).await,
        Command::Collab(command) => collab::run(&*workspace::unlocked().await?, command).await,
        Command::Backup { file, site } => backup::backup(file, site).await,
        Command::Restore { file, recover } => backup::restore(file, recover).await,
        Command::Verify { table, format } => table::verify(&*workspace::unlocked().await?, table, format).await,
        Command::Log(arguments) => log::run(arguments).await,
        Command::History { format } => query::history(&*workspace::unlocked().await?, format).await,
        Command::Serve(arguments) => serve::run(arguments).await,
        Command::Demo { scene } => demo::run(scene).await,
        Command::Bench(settings) => hadal_bench::run(settings).await.map_err(Failure::other),
        Command::Types => print(hadal_api::typescript().trim_end()),
    }
}
