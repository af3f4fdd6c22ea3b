//! The app in a browser. Any page or user on this computer can reach the port, so a command needs the token, and a
//! request that names another host or comes from another origin is turned away.

use std::io;
use std::net::Ipv4Addr;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;

use super::{Answer, MAX_REQUEST_BYTES, call, failure_json};
use crate::{Engine, Failure};

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; worker-src 'self'; font-src 'self' data:; \
         img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    // A browser's cache is a disk.
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

pub struct Loopback {
    listener: TcpListener,
    port: u16,
    served: Arc<Served>,
}

struct Served {
    engine: Arc<Engine>,
    ui: PathBuf,
    token: String,
}

impl Loopback {
    pub async fn bind(engine: Arc<Engine>, port: u16, ui: PathBuf) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        engine.refuses_paths.store(true, Ordering::Relaxed);
        let token = hex::encode(hadal_crypto::random::<32>());
        Ok(Self { port: listener.local_addr()?.port(), listener, served: Arc::new(Served { engine, ui, token }) })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// The token is in the fragment, which a browser does not send.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/#token={}", self.port, self.served.token)
    }

    pub async fn serve(self) -> io::Result<()> {
        use axum::serve::ListenerExt;
        let listener = self.listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        axum::serve(listener, Router::new().fallback(respond).with_state(self.served)).await
    }
}

async fn respond(State(served): State<Arc<Served>>, request: Request) -> Response {
    let path = request.uri().path().to_owned();
    let mut response = match (path.strip_prefix("/api/"), request.method()) {
        _ if !is_own(request.headers()) => {
            refuse(StatusCode::FORBIDDEN, "only Hadal's own page, at 127.0.0.1 or localhost, may call it")
        }
        (Some(name), &Method::POST) => served.command(name, request).await,
        (None, &Method::GET) => served.file(&path).await,
        _ => StatusCode::METHOD_NOT_ALLOWED.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Any port will do, because an SSH tunnel may change it.
fn is_own(headers: &HeaderMap) -> bool {
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost"].contains(&name)
        && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
}

fn typed(status: StatusCode, content_type: &'static str, body: Vec<u8>) -> Response {
    (status, [(header::CONTENT_TYPE, content_type)], body).into_response()
}

fn refuse(status: StatusCode, reason: &str) -> Response {
    typed(status, "application/json", failure_json(&Failure::other(reason)))
}

impl Served {
    async fn command(&self, name: &str, request: Request) -> Response {
        let presented =
            request.headers().get(header::AUTHORIZATION).and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
        if !presented.is_some_and(|token| hadal_crypto::same_secret(token, self.token.as_bytes())) {
            return refuse(
                StatusCode::UNAUTHORIZED,
                "this page has no valid token. Open the whole address that Hadal printed when it started",
            );
        }
        let Ok(envelope) = axum::body::to_bytes(request.into_body(), MAX_REQUEST_BYTES).await else {
            return refuse(StatusCode::PAYLOAD_TOO_LARGE, "the request is too large");
        };
        match call(Arc::clone(&self.engine), name.to_owned(), envelope).await {
            Ok(Answer::Json(json)) => typed(StatusCode::OK, "application/json", json),
            Ok(Answer::Bytes(bytes)) => typed(StatusCode::OK, "application/octet-stream", bytes),
            Err(failure) => typed(StatusCode::UNPROCESSABLE_ENTITY, "application/json", failure_json(&failure)),
        }
    }

    async fn file(&self, path: &str) -> Response {
        let path = Path::new(path.strip_prefix('/').filter(|path| !path.is_empty()).unwrap_or("index.html"));
        let content_type = match path.extension().and_then(|extension| extension.to_str()) {
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript",
            Some("css") => "text/css",
            Some("svg") => "image/svg+xml",
            Some("png") => "image/png",
            Some("woff2") => "font/woff2",
            _ => "application/octet-stream",
        };
        if path.components().all(|part| matches!(part, Component::Normal(_)))
            && let Ok(body) = tokio::fs::read(self.ui.join(path)).await
        {
            return typed(StatusCode::OK, content_type, body);
        }
        StatusCode::NOT_FOUND.into_response()
    }
}
