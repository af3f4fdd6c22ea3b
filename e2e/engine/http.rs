//! Just enough HTTP to stand in for a server, or between one and a worker. A connection carries one request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

/// Answers each request's head and body. Returns its address.
pub fn serve(answer: impl Fn(&str, &[u8]) -> Vec<u8> + Send + Sync + 'static) -> String {
    let (listener, answer) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(answer));
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let answer = Arc::clone(&answer);
            std::thread::spawn(move || {
                let mut reader = BufReader::new(&socket);
                let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let head = lines.collect::<Vec<_>>().join("\r\n");
                let mut body = vec![0; content_length(&head).unwrap_or(0)];
                if !head.is_empty() && reader.read_exact(&mut body).is_ok() {
                    let _ = (&socket).write_all(&answer(&head, &body));
                }
            });
        }
    });
    address
}

pub fn reply(status: &str, headers: &[(&str, String)], body: &[u8]) -> Vec<u8> {
    let headers = String::from_iter(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    [
        format!("HTTP/1.1 {status}\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n", body.len()).as_bytes(),
        body,
    ]
    .concat()
}

fn content_length(head: &str) -> Option<usize> {
    head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok())
}

/// SeaweedFS now and then leaves a connection open after its reply.
fn is_whole(reply: &[u8], has_no_body: bool) -> bool {
    let Some(end) = reply.windows(4).position(|bytes| bytes == b"\r\n\r\n") else { return false };
    let (head, body) = (String::from_utf8_lossy(&reply[..end]), &reply[end + 4..]);
    has_no_body
        || head.starts_with("HTTP/1.1 204")
        || content_length(&head).map_or(body.ends_with(b"0\r\n\r\n"), |length| body.len() >= length)
}

/// The whole reply, or nothing.
pub fn send(address: &str, head: &str, body: &[u8]) -> Vec<u8> {
    let mut reply = Vec::new();
    let _ = TcpStream::connect(address).and_then(|mut socket| {
        socket.write_all(&[format!("{head}\r\nConnection: close\r\n\r\n").as_bytes(), body].concat())?;
        let mut buffer = vec![0; 1 << 16];
        while !is_whole(&reply, head.starts_with("HEAD"))
            && let length @ 1.. = socket.read(&mut buffer)?
        {
            reply.extend(&buffer[..length]);
        }
        Ok(())
    });
    reply
}

pub fn get(address: &str, path: &str) -> String {
    String::from_utf8_lossy(&send(address, &format!("GET {path} HTTP/1.1\r\nHost: {address}"), &[])).into_owned()
}
