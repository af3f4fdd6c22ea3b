//! The pieces of a TCP proxy before a worker.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// Returns the URL of a proxy that records, and what it has seen going each way.
pub fn tap(url: &str) -> (String, [Arc<Mutex<Vec<u8>>>; 2]) {
    let (address, fingerprint) = url.strip_prefix("hadal://").unwrap().split_once('/').unwrap();
    let (listener, address) = (TcpListener::bind("127.0.0.1:0").unwrap(), address.to_owned());
    let (url, seen) =
        (format!("hadal://{}/{fingerprint}", listener.local_addr().unwrap()), <[Arc<Mutex<Vec<u8>>>; 2]>::default());
    let records = seen.clone();
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let far = TcpStream::connect(&address).unwrap();
            for ((mut from, mut to), record) in
                [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)].into_iter().zip(records.clone())
            {
                let _ = to.set_nodelay(true);
                std::thread::spawn(move || {
                    let mut buffer = [0; 1 << 16];
                    while let Ok(length @ 1..) = from.read(&mut buffer) {
                        record.lock().unwrap().extend(&buffer[..length]);
                        let _ = to.write_all(&buffer[..length]);
                    }
                    let _ = to.shutdown(Shutdown::Write);
                });
            }
        }
    });
    (url, seen)
}

/// Carries bytes both ways, until either end closes.
pub fn splice(near: TcpStream, far: TcpStream) {
    for (mut from, mut to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
        let _ = to.set_nodelay(true);
        std::thread::spawn(move || {
            let _ = std::io::copy(&mut from, &mut to);
            to.shutdown(Shutdown::Both)
        });
    }
}
