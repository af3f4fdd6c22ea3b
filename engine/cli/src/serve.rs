use std::env;
use std::path::PathBuf;

use hadal_api::transport::{Loopback, serve_pipes};
use hadal_api::{Failure, QUICK_BUILD, WorkspaceState};

use crate::arguments::ServeArguments;
use crate::output::print;
use crate::workspace;

pub async fn run(arguments: ServeArguments) -> Result<(), Failure> {
    let engine = workspace::locked()?;
    if let Ok(passphrase) = env::var(workspace::PASSPHRASE)
        && engine.status().await?.workspace == WorkspaceState::Locked
    {
        engine.unlock(passphrase).await?;
    }
    tokio::spawn(std::sync::Arc::clone(&engine).lock_when_idle());
    if arguments.stdio {
        return serve_pipes(engine).await.map_err(Failure::other);
    }
    // As it was called first, since `bin/hadal` is a link into the build folder.
    let programs = env::args_os().next().map(PathBuf::from).into_iter().chain(env::current_exe());
    let mut folders = arguments
        .ui
        .map_or_else(|| programs.map(|program| program.with_file_name("ui")).collect(), |ui| vec![ui])
        .into_iter();
    let ui = folders.find(|ui| ui.join("index.html").is_file());
    let ui = ui.ok_or_else(|| {
        Failure::other("cannot find the app's files. Start it with `npm start`, or name their folder with --ui")
    })?;
    let server = Loopback::bind(engine, arguments.port, ui).await;
    let server = server.map_err(|error| {
        Failure::other(format!("cannot listen on port {}: {error}. Choose another with --port", arguments.port))
    })?;
    print(server.url())?;
    let port = server.port();
    eprintln!("Open that address in a browser. Whoever has it can use this workspace while it is unlocked.");
    eprintln!("From another computer, first run: ssh -L {port}:127.0.0.1:{port} USER@THIS-HOST");
    if QUICK_BUILD {
        eprintln!("This is a quick build, and slow on large tables. `npm run build` makes the optimized one.");
    }
    server.serve().await.map_err(Failure::other)
}
