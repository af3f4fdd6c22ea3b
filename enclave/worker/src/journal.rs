//! Who did what, as lines of JSON and as counts. The host reads both, so a request leaves only ids, its time and a word
//! for how it ended: never a name, a message or the size of an answer.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use chrono::{SecondsFormat, Utc};
use hadal_crypto::PublicIdentity;
use hadal_protocol::{ChannelError, Fault, NamedManifest, Request};
use serde_json::{Value, json};

use crate::threads::held;

const FORMAT: u32 = 1;
/// Anybody can be refused, and must not be able to fill the disk by it.
const REFUSALS_A_SECOND: u32 = 10;

pub(crate) struct Journal {
    output: Option<Mutex<Box<dyn Write + Send>>>,
    counts: Mutex<Counts>,
    /// When this second began, and its refusals.
    lately: Mutex<(Instant, u32)>,
}

#[derive(Clone, Default)]
pub(crate) struct Counts {
    /// By event and outcome: how many, and their seconds.
    pub(crate) requests: BTreeMap<(&'static str, &'static str), (u64, f64)>,
    pub(crate) refusals: u64,
}

/// A request that has begun.
pub(crate) struct Deed {
    event: &'static str,
    tables: Vec<String>,
    started: Instant,
}

impl Deed {
    /// `None` for what only keeps a connection going.
    pub(crate) fn of(request: &Request, workspace: &PublicIdentity) -> Option<Self> {
        let read = |manifests: &[NamedManifest]| {
            manifests
                .iter()
                .filter_map(|named| crate::query::opened(named, workspace).ok())
                .map(|own| own.table)
                .collect()
        };
        let (event, tables) = match request {
            Request::Attest { .. } => ("attest", Vec::new()),
            Request::Put { table, .. } => ("upload", vec![*table]),
            Request::Read { table, .. } => ("download", vec![*table]),
            Request::Latest { table, .. } => ("latest", vec![*table]),
            Request::Discard { table, .. } => ("discard", vec![*table]),
            Request::Publish { manifest } | Request::Remove { manifest } => (
                if matches!(request, Request::Publish { .. }) { "publish" } else { "remove" },
                Vec::from_iter(manifest.verify(workspace).map(|manifest| manifest.table)),
            ),
            Request::Run { manifests, roster: Some(roster), .. } if roster.place > 0 => ("help", read(manifests)),
            Request::Run { manifests, .. } | Request::Compute { manifests, .. } => ("query", read(manifests)),
            Request::Grant(_) => ("reencrypt", Vec::new()),
            Request::Collaborate => ("collaborate", Vec::new()),
            Request::Deposit { .. } => ("contribute", Vec::new()),
            Request::List => ("list", Vec::new()),
            Request::Probe => ("probe", Vec::new()),
            Request::Ping
            | Request::Cue { .. }
            | Request::Forget { .. }
            | Request::Keys
            | Request::Piece
            | Request::Post
            | Request::Meet { .. }
            | Request::Visit { .. } => {
                return None;
            }
        };
        Some(Self { event, tables: tables.iter().map(ToString::to_string).collect(), started: Instant::now() })
    }
}

fn word_for<T>(outcome: &Result<Result<T, Fault>, ChannelError>) -> &'static str {
    match outcome {
        Ok(Ok(_)) => "done",
        Ok(Err(Fault::NotShared | Fault::Stale { .. } | Fault::Refused(_))) | Err(ChannelError::NotAllowed) => {
            "refused"
        }
        Ok(Err(Fault::Storage(_) | Fault::Segment { .. })) => "storage",
        // Which of these it was can depend on a value.
        Ok(Err(Fault::Overflow(_) | Fault::Query(_) | Fault::Memory)) => "failed",
        Ok(Err(Fault::Detour(_) | Fault::Party { .. } | Fault::Link { .. })) => "peer",
        Ok(Err(Fault::Busy)) => "busy",
        Err(_) => "abandoned",
    }
}

impl Journal {
    pub(crate) fn open(log: Option<&Path>) -> io::Result<Self> {
        let open = |path: &Path| -> io::Result<Box<dyn Write + Send>> {
            if path == Path::new("-") {
                return Ok(Box::new(io::stderr()));
            }
            let file = File::options().create(true).append(true).open(path);
            Ok(Box::new(file.map_err(crate::explain(format!("cannot write the log {}", path.display())))?))
        };
        let output = log.map(open).transpose()?.map(Mutex::new);
        Ok(Self { output, counts: Mutex::default(), lately: Mutex::new((Instant::now(), 0)) })
    }

    fn write(&self, event: &str, fields: Value) {
        let (Some(output), Value::Object(fields)) = (&self.output, fields) else { return };
        let mut line = json!({ "format": FORMAT, "time": Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true), "event": event });
        fields.into_iter().for_each(|(name, value)| line[name] = value);
        // A full disk must not stop the queries that need none.
        let _ = held(output).write_all(format!("{line}\n").as_bytes());
    }

    /// Of the worker itself. With no log it goes to standard error.
    pub(crate) fn note(&self, event: &str, text: impl ToString) {
        match self.output {
            Some(_) => self.write(event, json!({ "text": text.to_string() })),
            None => eprintln!("hadal-worker: {}", text.to_string()),
        }
    }

    pub(crate) fn record<T>(
        &self,
        Deed { event, tables, started }: Deed,
        (workspace, from): (PublicIdentity, SocketAddr),
        outcome: &Result<Result<T, Fault>, ChannelError>,
    ) {
        let (outcome, time) = (word_for(outcome), started.elapsed());
        {
            let mut counts = held(&self.counts);
            let (count, seconds) = counts.requests.entry((event, outcome)).or_default();
            (*count, *seconds) = (*count + 1, *seconds + time.as_secs_f64());
        }
        let (workspace, ms) = (workspace.to_string(), time.as_millis() as u64);
        self.write(
            event,
            json!({ "workspace": workspace, "from": from, "tables": tables, "outcome": outcome, "ms": ms }),
        );
    }

    /// Of somebody who is not on the allow-list.
    pub(crate) fn refuse(&self, workspace: PublicIdentity, from: SocketAddr) {
        held(&self.counts).refusals += 1;
        let mut lately = held(&self.lately);
        *lately =
            if lately.0.elapsed() < Duration::from_secs(1) { (lately.0, lately.1 + 1) } else { (Instant::now(), 1) };
        if lately.1 <= REFUSALS_A_SECOND {
            self.write("connect", json!({ "workspace": workspace.to_string(), "from": from, "outcome": "refused" }));
        }
    }

    pub(crate) fn counts(&self) -> Counts {
        held(&self.counts).clone()
    }
}
