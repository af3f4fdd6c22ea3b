//! The engine as a child process. It exits when its standard input closes, so it never outlives the window.

use std::collections::HashMap;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::{env, thread};

use tauri::async_runtime::{Receiver, Sender, channel};

use crate::frame;

/// Starts the engine at the first call, and again after it has died. A new engine is locked.
#[derive(Default)]
pub struct Engine(Arc<Mutex<Option<Link>>>);

struct Link {
    frames: mpsc::Sender<Vec<u8>>,
    waiting: HashMap<u32, Sender<Vec<u8>>>,
    last_id: u32,
}

impl Engine {
    pub async fn call(&self, body: &[u8]) -> io::Result<Vec<u8>> {
        self.send(body)?.recv().await.ok_or_else(stopped)
    }

    fn send(&self, body: &[u8]) -> io::Result<Receiver<Vec<u8>>> {
        let mut slot = self.link();
        let link = match &mut *slot {
            Some(link) => link,
            empty => empty.insert(self.start()?),
        };
        link.last_id = link.last_id.wrapping_add(1);
        link.frames.send(frame::encode(link.last_id, body)?).map_err(|_| stopped())?;
        let (sender, receiver) = channel(1);
        link.waiting.insert(link.last_id, sender);
        Ok(receiver)
    }

    fn start(&self) -> io::Result<Link> {
        let program = env::current_exe()?.with_file_name(format!("hadal{}", env::consts::EXE_SUFFIX));
        let mut child = Command::new(&program)
            .args(["serve", "--stdio"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| io::Error::new(error.kind(), format!("Cannot start {}: {error}", program.display())))?;
        let (mut input, mut output) = child.stdin.take().zip(child.stdout.take()).ok_or_else(stopped)?;

        // A full pipe blocks its writer, so writing has a thread of its own.
        let (frames, queued) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || queued.iter().try_for_each(|frame| input.write_all(&frame)));

        let engine = Self(self.0.clone());
        thread::spawn(move || {
            while let Ok((id, reply)) = frame::read(&mut output) {
                if let Some(caller) = engine.link().as_mut().and_then(|link| link.waiting.remove(&id)) {
                    // The caller is gone if the page was reloaded.
                    let _ = caller.try_send(reply);
                }
            }
            // Dropping the link fails every call that still waits.
            *engine.link() = None;
            child.wait()
        });
        Ok(Link { frames, waiting: HashMap::new(), last_id: 0 })
    }

    fn link(&self) -> MutexGuard<'_, Option<Link>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn stopped() -> io::Error {
    io::Error::new(io::ErrorKind::BrokenPipe, "Hadal's engine stopped. Try again to restart it.")
}
