//! Cuts piped input into entries. It is decoded as a source file is, but a line at a time, so that each result is
//! printed before more input is needed.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use super::console::Reply;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::limits::Stop;
use crate::load::decode_source;
use crate::syntax::{MAX_SOURCE_BYTES, TokenKind, is_incomplete, tokens};

/// How often a wait for input looks for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(20);
/// A longer entry is looked at as a whole only when its brackets are closed, so that reading it takes linear time.
const SHORT_ENTRY: usize = 4096;

pub struct Piped {
    chunks: Receiver<io::Result<Vec<u8>>>,
    /// Decoded, but not yet handed out. A line that cannot be decoded is its error.
    lines: VecDeque<Result<String, Diagnostic>>,
    lines_taken: usize,
    stop: Stop,
}

impl Piped {
    /// A thread does the reading, since a blocked read would not notice Ctrl-C.
    pub fn new(stop: &Stop) -> Piped {
        let (sender, chunks) = sync_channel(64);
        let read = move || {
            while let Some(chunk) = read_chunk().transpose() {
                let has_failed = chunk.is_err();
                if sender.send(chunk).is_err() || has_failed {
                    break;
                }
            }
        };
        let mut lines = VecDeque::new();
        if let Err(error) = std::thread::Builder::new().name("entries".into()).stack_size(256 << 10).spawn(read) {
            lines.push_back(Err(unreadable(&error)));
        }
        Piped { chunks, lines, lines_taken: 0, stop: stop.clone() }
    }

    /// The next entry, and the number of lines before it. The last one may be unfinished.
    pub fn entry(&mut self) -> Result<(Reply, usize), Diagnostic> {
        let (before, mut text, mut depth, mut failure) = (self.lines_taken, String::new(), 0isize, None);
        loop {
            let line = match self.line() {
                Ok(Reply::Text(line)) => line,
                Ok(Reply::End) if !text.is_empty() => break,
                Ok(reply) => return Ok((reply, before)),
                // The rest of the entry is skipped with it, so that a body's lines do not run as entries.
                Err(error) => {
                    failure.get_or_insert(error);
                    String::new()
                }
            };
            if text.is_empty() && line.trim_start().starts_with(':') {
                return Ok((Reply::Text(line), before));
            }
            let nesting = |(_, kind): (_, TokenKind)| {
                isize::from(kind == TokenKind::Open) - isize::from(kind == TokenKind::Close)
            };
            depth += tokens(&line).into_iter().map(nesting).sum::<isize>();
            text.extend([line.as_str(), "\n"]);
            let is_open = (depth > 0 && text.len() > SHORT_ENTRY) || is_incomplete(&text);
            if text.len() > MAX_SOURCE_BYTES {
                return Err(self.give_up());
            } else if !(is_open || (may_take_else(&text) && self.has_else_next())) {
                break;
            }
        }
        failure.map_or(Ok((Reply::Text(text), before)), Err)
    }

    pub fn line(&mut self) -> Result<Reply, Diagnostic> {
        let has_line = self.fill(1);
        if self.stop.check().is_err() {
            return Ok(Reply::Interrupted);
        }
        self.lines_taken += usize::from(has_line);
        self.lines.pop_front().map_or(Ok(Reply::End), |line| line.map(Reply::Text))
    }

    /// Whether the next line that holds more than a comment starts with `else`.
    fn has_else_next(&mut self) -> bool {
        for index in 0.. {
            if !self.fill(index + 1) {
                break;
            }
            let Ok(line) = &self.lines[index] else { break };
            if let Some((range, _)) = tokens(line).into_iter().find(|(_, kind)| *kind != TokenKind::Comment) {
                return &line[range] == "else";
            }
        }
        false
    }

    /// Waits until `count` lines are at hand. The result is false if the input ends first, or after Ctrl-C.
    fn fill(&mut self, count: usize) -> bool {
        while self.lines.len() < count {
            let bytes = match self.chunks.recv_timeout(PATIENCE) {
                Err(RecvTimeoutError::Timeout) if self.stop.check().is_ok() => continue,
                Err(_) => return false,
                Ok(chunk) => chunk,
            };
            let number = self.lines_taken + self.lines.len() + 1;
            match bytes.map_err(|error| unreadable(&error)).and_then(|bytes| decode(&bytes, number)) {
                Ok(text) => self.lines.extend(text.lines().map(|line| Ok(line.into()))),
                Err(error) => self.lines.push_back(Err(error)),
            }
        }
        true
    }

    /// Drops the rest of the input, since there is no telling where the next entry starts.
    fn give_up(&mut self) -> Diagnostic {
        (self.lines, self.chunks) = (VecDeque::new(), sync_channel(0).1);
        unreadable(&io::ErrorKind::FileTooLarge.into())
    }
}

/// One line, or all the rest of an input in UTF-16, whose line ends are not single bytes.
fn read_chunk() -> io::Result<Option<Vec<u8>>> {
    let (mut input, mut bytes) = (io::stdin().lock().take(2 * MAX_SOURCE_BYTES as u64), Vec::new());
    input.read_until(b'\n', &mut bytes)?;
    if matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) || bytes.contains(&0) {
        input.read_to_end(&mut bytes)?;
    }
    if input.limit() == 0 { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok((!bytes.is_empty()).then_some(bytes)) }
}

/// Decodes what starts at the line with this number.
fn decode(bytes: &[u8], number: usize) -> Result<String, Diagnostic> {
    decode_source("<stdin>", bytes).map_err(|mut error| {
        error.message = error.message.replacen("<stdin>:1:", &format!("<stdin>:{number}:"), 1);
        error
    })
}

fn unreadable(error: &io::Error) -> Diagnostic {
    if error.kind() != io::ErrorKind::FileTooLarge {
        return Diagnostic::new(format!("cannot read the input: {error}"));
    }
    Diagnostic::new(format!("an entry is larger than the limit of {} MB", MAX_SOURCE_BYTES >> 20))
        .with_kind(ErrorKind::Limit)
}

/// Whether the text ends in the block of an `if`, or in comments after it.
fn may_take_else(text: &str) -> bool {
    let (mut depth, mut is_in_if, mut last) = (0, false, "");
    for (range, kind) in tokens(text).into_iter().filter(|(_, kind)| *kind != TokenKind::Comment) {
        last = &text[range];
        depth += i32::from(kind == TokenKind::Open) - i32::from(kind == TokenKind::Close);
        if depth == 0 && kind == TokenKind::Keyword && matches!(last, "if" | "else") {
            is_in_if = last == "if";
        }
    }
    is_in_if && last == "}"
}
