//! Ends the process where the ordinary way out does not work: a limit that nothing heeds, or a panic.
//!
//! Parsing, checking, compiling, rendering and a blocked read or write do not poll the stop flag. The backstop gives
//! the engine time to stop by itself, with its better message, and then ends the process with the same status.

use std::io::Write;
use std::sync::mpsc;
use std::time::Duration;

use super::options::Options;
use super::streams;
use crate::diagnostic::{Diagnostic, ErrorKind, Sources};
use crate::limits::{Stop, Stopped};
use crate::platform::clock::Instant;
use crate::platform::memory;
use crate::platform::threads::spawn_helper;
use crate::platform::watchdog::{Duty, INTERVAL};

/// The backstop has a wide margin, so it looks in only one of this many rounds of the watchdog.
const ROUNDS_IN_LOOK: u32 = 3;
/// How long the flag may stay raised.
const GRACE: Duration = Duration::from_secs(1);
/// The memory that may be used past the limit is half of the limit, and this much more.
const MEMORY_MARGIN: usize = 32 << 20;
/// How long the last output, and then the last message, may take to write.
const LAST_WRITE: Duration = Duration::from_millis(250);

/// Holds the rest of the process's life to the limits. `--timeout` counts from now.
pub fn start(options: &Options, stop: &Stop) {
    let (options, stop) = (options.clone(), stop.clone());
    let deadline = options.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    // Grace is counted in rounds, so that it does not pass while the process is suspended.
    let mut waited = Duration::ZERO;
    std::mem::forget(Duty::start(move |round| {
        if round % u64::from(ROUNDS_IN_LOOK) != 0 {
            return;
        }
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            stop.raise(Stopped::Timeout);
        }
        let settings = options.settings();
        let limit = settings.memory_limit();
        if memory::in_use(limit).saturating_sub(limit) > limit / 2 + MEMORY_MARGIN {
            end(&options, settings.stopped(Stopped::Memory));
        }
        match stop.check() {
            Err(reason) if waited >= GRACE => end(&options, settings.stopped(reason)),
            Err(_) => waited += INTERVAL * ROUNDS_IN_LOOK,
            Ok(()) => {}
        }
    }));
}

/// Makes a panic on any thread an internal error. No answer could be trusted after one, so the process ends.
pub fn catch_panics(options: &Options) {
    let options = options.clone();
    std::panic::set_hook(Box::new(move |panic| {
        let error = Diagnostic::new(format!("internal error: {}", panic.payload_as_str().unwrap_or("no message")));
        let error = panic.location().into_iter().fold(error, |error, place| error.note(format!("raised at {place}")));
        end(&options, error.help("this is a fault in sprague; please report it, with the program that you ran"))
    }));
}

/// Ends the process when the system has refused memory. It allocates nothing and waits for no lock of ours.
#[cold]
pub fn out_of_memory() -> ! {
    const MESSAGE: &str =
        "  × the system's memory limit was reached\n  help: try a smaller case, or allow more memory\n";
    let status = ErrorKind::Limit.exit_status();
    streams::note_status(status);
    // Meanwhile, buffered output is written by its own thread.
    std::thread::sleep(3 * streams::DELAY);
    let _ = std::io::stderr().write_all(MESSAGE.as_bytes());
    std::process::exit(status.into())
}

/// Either stream may be blocked, or locked by the thread that is in trouble, so neither is waited for long.
fn end(options: &Options, error: Diagnostic) -> ! {
    let status = error.kind.exit_status();
    streams::note_status(status);
    let text = options.render(&[error], &Sources::default());
    briefly(|| drop(streams::flush()));
    briefly(move || streams::write_error_now(&text));
    std::process::exit(status.into())
}

fn briefly(work: impl FnOnce() + Send + 'static) {
    let (running, finished) = mpsc::channel::<()>();
    let _ = spawn_helper("last write", move || {
        work();
        drop(running);
    });
    let _ = finished.recv_timeout(LAST_WRITE);
}
