//! The text of the input, a chunk at a time.

use std::io::{self, ErrorKind, Read};

use crate::encoding::Decoder;
use crate::limits::{Stop, Stopped};

/// The most bytes in one read.
pub const CHUNK: usize = 256 << 10;

pub struct Source {
    reader: Box<dyn Read + Send>,
    state: State,
    /// Made on first use, since most programs read nothing.
    decoding: Option<Box<(Vec<u8>, Decoder)>>,
}

enum State {
    Open,
    Ended,
    /// A failure is kept, so that a later read cannot mistake it for the end.
    Failed(String),
}

impl Source {
    pub fn new(reader: Box<dyn Read + Send>) -> Source {
        Source { reader, state: State::Open, decoding: None }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.state, State::Ended)
    }

    /// Waits for one chunk and appends its text. The result is that of [`Decoder::decode`], or why reading failed.
    pub fn append_to(&mut self, text: &mut String, stop: &Stop) -> Result<Result<Option<usize>, String>, Stopped> {
        match &self.state {
            State::Open => {}
            State::Ended => return Ok(Ok(None)),
            State::Failed(cause) => return Ok(Err(cause.clone())),
        }
        let (space, decoder) = &mut **self.decoding.get_or_insert_with(|| Box::new((vec![0; CHUNK], Decoder::new())));
        Ok(match read_chunk(&mut self.reader, space, stop)? {
            Ok(chunk) => {
                if chunk.is_empty() {
                    self.state = State::Ended;
                }
                Ok(decoder.decode(chunk, chunk.is_empty(), text))
            }
            Err(error) => {
                self.state = State::Failed(error.to_string());
                Err(error.to_string())
            }
        })
    }

    pub fn encoding(&self) -> &'static str {
        self.decoding.as_ref().map_or("UTF-8", |decoding| decoding.1.encoding())
    }
}

/// One read, which is empty at the end. It is tried again for as long as it is interrupted and the flag stays down.
pub fn read_chunk<'a>(
    reader: &mut dyn Read,
    space: &'a mut [u8],
    stop: &Stop,
) -> Result<io::Result<&'a [u8]>, Stopped> {
    loop {
        stop.check()?;
        match reader.read(space) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return Ok(result.map(|length| &space[..length])),
        }
    }
}
