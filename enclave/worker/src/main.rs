mod options;

use std::io::{self, Read};
use std::process::ExitCode;

use hadal_attest::Attester;
use hadal_worker::{Settings, Worker};
use tokio_util::sync::CancellationToken;

use crate::options::Options;

const CONNECTION_THREADS: usize = 2;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // A panic's message may quote a value, and standard error is the host's.
    std::panic::set_hook(Box::new(|panic| match panic.location() {
        Some(place) => eprintln!("hadal-worker: a request failed at {place}"),
        None => eprintln!("hadal-worker: a request failed"),
    }));
    let served = Options::load().and_then(|options| {
        let is_bundled = options.bundled;
        let settings = options.settings()?;
        hadal_runtime::threads(CONNECTION_THREADS)?.block_on(serve(settings, is_bundled))
    });
    match served {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("hadal-worker: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn serve(settings: Settings, is_bundled: bool) -> io::Result<()> {
    let nature = match settings.attester {
        Attester::Gramine(_) => "Running in an SGX enclave.",
        Attester::Simulated => {
            "Simulated enclave: whoever controls this machine can read everything that is queried here."
        }
        Attester::None => "No SGX enclave here: this worker cannot hold tables under the protection `enclave`.",
    };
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
        eprintln!("{nature}");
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
