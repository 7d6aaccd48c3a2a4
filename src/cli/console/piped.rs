//! Cuts piped input into entries. It is decoded as a source file is, but a line at a time, so that each result is
//! printed before more input is needed.

use std::collections::VecDeque;
use std::io;

use super::Reply;
use crate::cli::stdin::Stdin;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::encoding::Decoder;
use crate::input::{CHUNK, read_chunk};
use crate::limits::Stop;
use crate::load::Decoded;
use crate::syntax::{MAX_SOURCE_BYTES, TokenKind, is_incomplete, tokens};

/// A longer entry is looked at as a whole only when its brackets are closed, so that reading it takes linear time.
const SHORT_ENTRY: usize = 4096;

pub struct Piped {
    space: Vec<u8>,
    decoder: Box<Decoder>,
    /// The start of a line, and where the first malformed bytes in it were.
    unfinished: String,
    loss: Option<usize>,
    has_ended: bool,
    /// Decoded, but not yet handed out. A line that cannot be decoded is its error.
    lines: VecDeque<Result<String, Diagnostic>>,
    lines_taken: usize,
    stop: Stop,
}

impl Piped {
    pub fn new(stop: &Stop) -> Piped {
        Piped {
            space: vec![0; CHUNK],
            decoder: Box::new(Decoder::new()),
            unfinished: String::new(),
            loss: None,
            has_ended: false,
            lines: VecDeque::new(),
            lines_taken: 0,
            stop: stop.clone(),
        }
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
        let mut space = std::mem::take(&mut self.space);
        while self.lines.len() < count && !self.has_ended {
            match read_chunk(&mut Stdin, &mut space, &self.stop) {
                Err(_) => break,
                Ok(Ok([])) => self.decode(&[], true),
                // A piece has at most one line end, so malformed bytes count against their own line alone.
                Ok(Ok(chunk)) => {
                    chunk.split_inclusive(|&byte| byte == b'\n').for_each(|piece| self.decode(piece, false))
                }
                Ok(Err(error)) => self.fail(&error),
            }
            if self.unfinished.len() > MAX_SOURCE_BYTES {
                self.fail(&io::ErrorKind::FileTooLarge.into());
            }
        }
        self.space = space;
        self.lines.len() >= count
    }

    fn decode(&mut self, bytes: &[u8], is_last: bool) {
        let start = self.unfinished.len();
        self.loss = self.loss.or(self.decoder.decode(bytes, is_last, &mut self.unfinished));
        self.has_ended = is_last;
        let end = match self.unfinished[start..].rfind('\n') {
            _ if is_last => self.unfinished.len(),
            Some(index) => start + index + 1,
            None => return,
        };
        let loss = self.loss.take_if(|offset| *offset < end);
        self.loss = self.loss.map(|offset| offset - end);
        let (lines_before, encoding) = (self.lines_taken + self.lines.len(), self.decoder.encoding());
        match (Decoded { name: "<stdin>", lines_before, encoding, text: &self.unfinished[..end], loss }).into_source() {
            Ok(text) => self.lines.extend(text.lines().map(|line| Ok(line.into()))),
            Err(error) => self.lines.push_back(Err(error)),
        }
        self.unfinished.drain(..end);
        self.decoder.end_line();
    }

    fn fail(&mut self, error: &io::Error) {
        self.lines.push_back(Err(unreadable(error)));
        self.has_ended = true;
    }

    /// Drops the rest of the input, since there is no telling where the next entry starts.
    fn give_up(&mut self) -> Diagnostic {
        (self.lines, self.has_ended) = (VecDeque::new(), true);
        unreadable(&io::ErrorKind::FileTooLarge.into())
    }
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
