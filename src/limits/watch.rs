//! The thread that looks at the clock and at the memory in use.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::{Stop, Stopped};

/// How often the watch looks. A program can touch only some megabytes in this time.
const WATCH_INTERVAL: Duration = Duration::from_millis(4);

/// Raises `stop` when a limit is passed, until it is dropped.
pub struct Watch {
    alive: Option<mpsc::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

/// Waits for the thread, so that it cannot raise the flag on a later computation.
impl Drop for Watch {
    fn drop(&mut self) {
        self.alive = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Watch {
    pub fn start(stop: &Stop, deadline: Option<Instant>) -> Watch {
        let (alive, dropped) = mpsc::channel();
        let stop = stop.clone();
        let watch = move || {
            while dropped.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    stop.raise(Stopped::Timeout);
                } else if stop.room() == 0 {
                    stop.raise(Stopped::Memory);
                }
            }
        };
        Watch { alive: Some(alive), thread: spawn_helper("limits", watch) }
    }
}

/// Starts a thread that takes little of the address space, unless the system refuses.
pub fn spawn_helper(name: &str, work: impl FnOnce() + Send + 'static) -> Option<JoinHandle<()>> {
    std::thread::Builder::new().name(name.into()).stack_size(256 << 10).spawn(work).ok()
}
