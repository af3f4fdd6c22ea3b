//! `/health` and `/metrics`, over plain HTTP. They name no workspace and no table.

use std::fmt::{Display, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use hadal_attest::Attester;
use hadal_protocol::RELEASE;
use tokio::net::TcpListener;
use tokio::sync::Mutex;

use crate::collateral::Validity;
use crate::server::Shared;

/// However often it is asked, the storage is tried only this often, and for this long.
const PROBE_INTERVAL: Duration = Duration::from_secs(5);

struct Monitor {
    shared: Arc<Shared>,
    last_probe: Mutex<Option<(Instant, bool)>>,
}

pub(crate) async fn serve(listener: TcpListener, shared: Arc<Shared>) {
    let monitor = Arc::new(Monitor { shared, last_probe: Mutex::default() });
    let routes = Router::new().route("/health", get(health)).route("/metrics", get(metrics)).with_state(monitor);
    let _ = axum::serve(listener, routes).await;
}

/// Under hardware: the seconds for which its collateral still holds.
fn collateral_life(shared: &Shared) -> Option<i64> {
    let Attester::Hardware(device) = &shared.settings.attester else { return None };
    Some(
        Validity::in_file(&device.collateral).map_or(0, |validity| (validity.until - chrono::Utc::now()).num_seconds()),
    )
}

async fn health(State(monitor): State<Arc<Monitor>>) -> impl IntoResponse {
    let mut last = monitor.last_probe.lock().await;
    let (_, can_store) = match last.filter(|(at, _)| at.elapsed() < PROBE_INTERVAL) {
        Some(recent) => recent,
        None => {
            let can_store = matches!(tokio::time::timeout(PROBE_INTERVAL, monitor.shared.probe()).await, Ok(Ok(())));
            *last.insert((Instant::now(), can_store))
        }
    };
    match (can_store, collateral_life(&monitor.shared)) {
        (false, _) => (StatusCode::SERVICE_UNAVAILABLE, "storage: run hadal-worker doctor\n"),
        (_, Some(..=0)) => (StatusCode::SERVICE_UNAVAILABLE, "collateral: run hadal-worker doctor\n"),
        _ => (StatusCode::OK, "ok\n"),
    }
}

fn family(text: &mut String, name: &str, help: &str, samples: impl IntoIterator<Item = (String, impl Display)>) {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    let _ = writeln!(text, "# HELP hadal_{name} {help}\n# TYPE hadal_{name} {kind}");
    for (labels, value) in samples {
        let labels = if labels.is_empty() { labels } else { format!("{{{labels}}}") };
        let _ = writeln!(text, "hadal_{name}{labels} {value}");
    }
}

async fn metrics(State(monitor): State<Arc<Monitor>>) -> impl IntoResponse {
    let (shared, mut text) = (&monitor.shared, String::new());
    let enclave = match &shared.settings.attester {
        Attester::None => "none".to_owned(),
        Attester::Simulated => "simulated".to_owned(),
        Attester::Hardware(device) => device.hardware.to_string().to_lowercase(),
    };
    let by = |label: &str, values: [&str; 2]| values.map(|value| format!("{label}=\"{value}\"")).into_iter();
    let counts = shared.journal.counts();
    let requests = counts.requests.iter();
    let requests =
        requests.map(|((event, outcome), counted)| (format!("event=\"{event}\",outcome=\"{outcome}\""), *counted));

    let about = format!("version=\"{RELEASE}\",enclave=\"{enclave}\"");
    family(&mut text, "worker_info", "Its version, and its kind of enclave.", [(about, 1)]);
    family(&mut text, "connections", "Open connections.", [(String::new(), shared.connections.len())]);
    family(
        &mut text,
        "queries",
        "Queries that have a turn, or wait for one.",
        by("state", ["running", "waiting"]).zip(shared.turns.counts()),
    );
    family(
        &mut text,
        "requests_total",
        "Requests that have ended.",
        requests.clone().map(|(labels, (count, _))| (labels, count)),
    );
    family(
        &mut text,
        "request_seconds_total",
        "The time that they took.",
        requests.map(|(labels, (_, seconds))| (labels, seconds)),
    );
    family(
        &mut text,
        "refusals_total",
        "Connections from those not on the allow-list.",
        [(String::new(), counts.refusals)],
    );
    family(
        &mut text,
        "block_bytes_total",
        "What queries have read of a bucket.",
        by("from", ["cache", "bucket"]).zip(shared.depot.traffic()),
    );
    family(
        &mut text,
        "collateral_seconds",
        "Until its collateral expires.",
        collateral_life(shared).map(|life| (String::new(), life)),
    );
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text)
}
