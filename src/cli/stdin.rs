//! The process's stdin, read on the one thread that does so, since a blocked read would notice no limit or Ctrl-C.
//!
//! The thread reads only when asked, so it takes no line from a terminal that the program did not want.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::{progress, streams};
use crate::input::CHUNK;
use crate::platform::threads::{sleep, spawn_helper};

/// A read of more than this came from a file or a busy pipe, where reading one chunk ahead does no harm.
const BULK: usize = 16 << 10;
const PATIENCE: Duration = Duration::from_millis(10);

static WORKER: Mutex<Option<Worker>> = Mutex::new(None);

/// A read that has waited for a moment fails with [`ErrorKind::Interrupted`], and can be tried again without loss.
pub struct Stdin;

impl Read for Stdin {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        let mut worker = WORKER.lock().unwrap_or_else(PoisonError::into_inner);
        match &mut *worker {
            Some(worker) => worker.read(space),
            None => worker.insert(Worker::start()?).read(space),
        }
    }
}

/// The thread reads once for each request.
struct Worker {
    requests: Sender<()>,
    replies: Receiver<io::Result<Vec<u8>>>,
    has_asked: bool,
    unread: VecDeque<u8>,
}

impl Worker {
    fn start() -> io::Result<Worker> {
        let ((requests, wanted), (results, replies)) = (channel(), channel());
        spawn_helper("input", move || {
            let mut space = vec![0; CHUNK];
            for () in wanted {
                // The receiver lasts as long as the process.
                let _ = results.send(progress::awaiting_input(|| read_once(&mut space)));
            }
        })?;
        Ok(Worker { requests, replies, has_asked: false, unread: VecDeque::new() })
    }

    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            self.ask();
            // Whoever sends the input may be waiting for the output. A failed write is reported by the next one.
            let _ = streams::flush();
            let reply = self.replies.recv_timeout(PATIENCE).map_err(|error| match error {
                RecvTimeoutError::Timeout => ErrorKind::Interrupted,
                RecvTimeoutError::Disconnected => ErrorKind::BrokenPipe,
            })?;
            self.has_asked = false;
            self.unread = reply?.into();
            if self.unread.len() > BULK {
                self.ask();
            }
        }
        self.unread.read(space)
    }

    fn ask(&mut self) {
        self.has_asked = self.has_asked || self.requests.send(()).is_ok();
    }
}

fn read_once(space: &mut [u8]) -> io::Result<Vec<u8>> {
    loop {
        match io::stdin().read(space) {
            Ok(length) => return Ok(space[..length].to_vec()),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            // A parent process may have left the descriptor non-blocking.
            Err(error) if error.kind() == ErrorKind::WouldBlock => sleep(PATIENCE),
            Err(error) => return Err(error),
        }
    }
}
