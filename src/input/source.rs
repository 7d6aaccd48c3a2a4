//! Chunks of input, read on another thread so that a wait can be stopped.
//!
//! The thread reads only when asked, so it takes no line from a terminal that the program did not want.

use std::io::{self, ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use super::complaint;
use super::encoding::Decoder;
use crate::limits::{Stop, Stopped};

/// The most bytes in one read.
pub const CHUNK: usize = 256 << 10;
/// A read of more than this came from a file or a busy pipe, where reading one chunk ahead does no harm.
const BULK: usize = 16 << 10;
const POLL: Duration = Duration::from_millis(10);

pub struct Source {
    state: State,
    decoder: Decoder,
}

enum State {
    Unused(Box<dyn Read + Send>),
    Reading(Worker),
    Ended,
    /// A failure is kept, so that a later read cannot mistake it for the end.
    Failed(String),
}

/// The thread reads once for each request. It ends when these channels are closed and it is not reading.
struct Worker {
    requests: Sender<()>,
    replies: Receiver<io::Result<Vec<u8>>>,
    asked: bool,
}

impl Source {
    pub fn new(reader: Box<dyn Read + Send>) -> Source {
        Source { state: State::Unused(reader), decoder: Decoder::default() }
    }

    /// Waits for one chunk and appends its text. The result is false at the end, or the reason why reading failed.
    pub fn append_to(&mut self, text: &mut Vec<u8>, stop: &Stop) -> Result<Result<bool, String>, Stopped> {
        stop.check()?;
        self.state = match std::mem::replace(&mut self.state, State::Ended) {
            State::Unused(reader) => Worker::start(reader).map_or_else(failed, State::Reading),
            started => started,
        };
        match &mut self.state {
            State::Reading(worker) => match worker.receive(stop)? {
                Ok(chunk) if chunk.is_empty() => {
                    self.decoder.finish(text);
                    self.state = State::Ended;
                }
                Ok(chunk) => {
                    if chunk.len() > BULK {
                        worker.ask();
                    }
                    self.decoder.decode(&chunk, text);
                }
                Err(error) => self.state = failed(error),
            },
            State::Failed(reason) => return Ok(Err(reason.clone())),
            State::Unused(_) | State::Ended => return Ok(Ok(false)),
        }
        Ok(Ok(true))
    }

    /// Describes a token that goes wrong at `byte`.
    pub fn complaint(&self, before: &[u8], byte: u8) -> String {
        if self.decoder.is_utf16() { complaint::BROKEN_UTF16.into() } else { complaint::not_utf8(before, byte) }
    }
}

fn failed(error: io::Error) -> State {
    State::Failed(error.to_string())
}

impl Worker {
    fn start(mut reader: Box<dyn Read + Send>) -> io::Result<Worker> {
        let ((requests, wanted), (results, replies)) = (channel(), channel());
        std::thread::Builder::new().name("input".into()).spawn(move || {
            let mut space = vec![0; CHUNK];
            wanted.iter().try_for_each(|()| results.send(read_once(&mut reader, &mut space)))
        })?;
        Ok(Worker { requests, replies, asked: false })
    }

    fn ask(&mut self) {
        self.asked = self.asked || self.requests.send(()).is_ok();
    }

    fn receive(&mut self, stop: &Stop) -> Result<io::Result<Vec<u8>>, Stopped> {
        self.ask();
        loop {
            match self.replies.recv_timeout(POLL) {
                Ok(reply) => {
                    self.asked = false;
                    return Ok(reply);
                }
                Err(RecvTimeoutError::Timeout) => stop.check()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(Err(io::Error::other("the reader panicked"))),
            }
        }
    }
}

fn read_once(reader: &mut dyn Read, space: &mut [u8]) -> io::Result<Vec<u8>> {
    loop {
        match reader.read(space) {
            Ok(length) => return Ok(space[..length].to_vec()),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            // A parent process may have left the descriptor non-blocking.
            Err(error) if error.kind() == ErrorKind::WouldBlock => std::thread::sleep(POLL),
            Err(error) => return Err(error),
        }
    }
}
