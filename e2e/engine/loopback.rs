use std::io::{Read, Write};
use std::net::TcpStream;

use hadal_api::transport::Loopback;

use crate::world::*;

#[test]
fn a_command_needs_the_token_and_the_apps_own_host_and_origin() {
    let world = World::new();
    let ui = world.root.path().join("ui");
    std::fs::create_dir(&ui).unwrap();
    std::fs::write(ui.join("index.html"), "<p>").unwrap();
    let server = wait(Loopback::bind(world.engine.clone(), 0, ui)).unwrap();
    let (own, token) =
        (format!("127.0.0.1:{}", server.port()), server.url().split_once("#token=").unwrap().1.to_owned());
    RUNTIME.spawn(server.serve());
    let status = |request: &str, host: &str, headers: &str| {
        let (mut socket, mut response) = (TcpStream::connect(&own).unwrap(), String::new());
        let request = format!(
            "{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: 6\r\n{headers}\r\n\x02\0\0\0{{}}"
        );
        socket.write_all(request.as_bytes()).unwrap();
        socket.read_to_string(&mut response).unwrap();
        assert!(response.contains("default-src 'none'") && response.contains("no-store"));
        response[9..12].to_owned()
    };
    let (call, bearer) = ("POST /api/tables", format!("Authorization: Bearer {token}\r\n"));
    assert_eq!(status(call, &own, &format!("{bearer}Origin: http://{own}\r\n")), "200");
    assert_eq!(status(call, "localhost:9", &bearer), "200");
    assert_eq!(status(call, &own, ""), "401");
    assert_eq!(status(call, &own, &bearer.replace(&token, &token[1..])), "401");
    for origin in ["http://example.org", "http://127.0.0.1:9", "null"] {
        assert_eq!(status(call, &own, &format!("{bearer}Origin: {origin}\r\n")), "403");
    }
    assert_eq!(status(call, "example.org", &bearer), "403");
    assert_eq!(status("GET /", "localhost.example.org", ""), "403");
    assert_eq!(status("GET /api/tables", &own, &bearer), "405");
    assert_eq!(status("GET /", &own, ""), "200");
    assert_eq!(status("GET /../workspace/keyring.json", &own, ""), "404");

    let (run, path) = (world.run("SELECT 1", &[]).unwrap(), world.file("mine.csv", "mine"));
    assert_says(wait(world.engine.export_run(run, hadal_api::ExportFormat::Csv, Some(path))), "cannot name a path");
    assert_says(world.load("local", "t", "a\n1\n", ""), "cannot name a path");
}

#[test]
fn the_committed_typescript_is_current() {
    assert!(include_str!("../../src-ui/backend/generated.ts") == hadal_api::typescript(), "run `npm run types`");
}
