//! The command line of `hadal-worker`.

mod options;
mod reload;

use std::io::{self, Read};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use hadal_attest::{Attester, Hardware};
use tokio_util::sync::CancellationToken;

pub use self::options::Options;
use self::options::{Arguments, Command};
use crate::{Doctor, Worker};

const CONNECTION_THREADS: usize = 2;

pub fn main() -> ExitCode {
    // A panic's message may quote a value, and standard error is the host's.
    std::panic::set_hook(Box::new(|panic| match panic.location() {
        Some(place) => eprintln!("hadal-worker: a request failed at {place}"),
        None => eprintln!("hadal-worker: a request failed"),
    }));
    let arguments = Arguments::parse();
    let run = async {
        match arguments.command {
            Some(Command::Doctor { ordinary, options }) => examine(options.load()?, ordinary).await,
            None => serve(arguments.options.load()?).await.map(|()| ExitCode::SUCCESS),
        }
    };
    hadal_runtime::threads(CONNECTION_THREADS).and_then(|threads| threads.block_on(run)).unwrap_or_else(|error| {
        eprintln!("hadal-worker: {error}");
        ExitCode::FAILURE
    })
}

async fn examine(options: Options, is_ordinary: bool) -> io::Result<ExitCode> {
    let doctor = Doctor {
        collateral: options.collateral(),
        settings: Arc::new(options.settings()?),
        root: "/".into(),
        is_ordinary,
    };
    Ok(if doctor.examine(|finding| println!("{finding}")).await { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn serve(options: Options) -> io::Result<()> {
    let (is_bundled, config) = (options.bundled, options.config.clone());
    let settings = options.settings()?;
    let nature = match &settings.attester {
        Attester::Hardware(device) if device.hardware == Hardware::Sgx => "Running in an SGX enclave.",
        Attester::Hardware(_) => "Running in a TDX trust domain.",
        Attester::Simulated => {
            "Simulated enclave: whoever controls this machine can read everything that is queried here."
        }
        Attester::None => {
            "No enclave here: this worker holds only tables under the protections `ciphertext` and `shares`."
        }
    };
    let nobody =
        if settings.access.allow.is_empty() { " Its allow-list is empty, so it serves nobody yet." } else { "" };
    let stop = CancellationToken::new();
    stop_on_signals(&stop)?;
    let worker = Worker::bind(settings).await?;
    println!("{}", worker.url());
    if is_bundled {
        // The pipe closes however the engine ends, even if it is killed.
        std::thread::spawn(|| {
            let _ = io::stdin().read(&mut [0]);
            std::process::exit(0)
        });
    } else {
        let monitor =
            worker.monitor().map(|address| format!(" Its health is at http://{address}/health")).unwrap_or_default();
        worker.journal().note("start", format!("{nature}{nobody}{monitor}"));
    }
    if let Some(path) = config {
        tokio::spawn(reload::follow(path, worker.access(), worker.journal()));
    }
    worker.serve(stop).await;
    Ok(())
}

fn stop_on_signals(stop: &CancellationToken) -> io::Result<()> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_shutdown()?;
    let stop = stop.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        }
        stop.cancel();
    });
    Ok(())
}
