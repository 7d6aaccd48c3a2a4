//! A program's standard input, as the tokens that `read_int`, `read_word` and `at_end` ask for.
//!
//! A token is a run of characters between blanks. The encoding, the line ends and the kind of blank make no
//! difference, and whatever cannot be read exactly is an error that names its line. A read waits for no more input
//! than its token needs, and one that was stopped can be tried again without loss.

mod complaint;
mod source;

use std::io::Read;

use self::source::Source;
pub use self::source::{CHUNK, read_chunk};
use crate::encoding::CTRL_Z;
use crate::limits::{Stop, Stopped};

/// In bytes. This leaves ample room for leading zeros.
const LONGEST_INT: usize = 4096;
/// In bytes. It ends an endless word where there is no memory limit.
const LONGEST_WORD: usize = 1 << 30;

/// Why a read gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputError {
    Stopped(Stopped),
    /// A whole message: the line, what was expected and what was found.
    Invalid(String),
}

impl From<Stopped> for InputError {
    fn from(reason: Stopped) -> InputError {
        InputError::Stopped(reason)
    }
}

/// A stream of tokens.
pub struct Input {
    source: Source,
    stop: Stop,
    /// What comes before `start` has been read.
    buffer: String,
    start: usize,
    /// Where in `buffer` the first malformed bytes were. No read gets past them.
    loss: Option<usize>,
    /// The line that `start` is on.
    line: u64,
    /// Whether the last character read was a carriage return, which has counted the line for a line feed after it.
    after_return: bool,
    /// The line of the last token read, or 0.
    token_line: u64,
}

impl Input {
    /// Nothing is read before the first use. A reader that may have to wait should fail with
    /// [`Interrupted`](std::io::ErrorKind::Interrupted) now and then, so that the wait can be stopped.
    pub fn new(reader: Box<dyn Read + Send>, stop: Stop) -> Input {
        let source = Source::new(reader);
        Input { source, stop, buffer: String::new(), start: 0, loss: None, line: 1, after_return: false, token_line: 0 }
    }

    /// The next token, which must be ASCII digits with an optional sign.
    #[inline]
    pub fn read_int(&mut self) -> Result<i64, InputError> {
        self.skip_ascii_blanks();
        let (number, length) = match plain_int(&self.buffer.as_bytes()[self.start..]) {
            Some(found) => found,
            None => self.any_int()?,
        };
        self.accept(length);
        Ok(number)
    }

    /// The next token.
    pub fn read_word(&mut self) -> Result<String, InputError> {
        let word = self.token("a word", LONGEST_WORD)?.to_string();
        self.accept(word.len());
        Ok(word)
    }

    /// Whether only blanks are left.
    pub fn at_end(&mut self) -> Result<bool, InputError> {
        loop {
            self.skip_ascii_blanks();
            match self.peek(0)? {
                None => return Ok(true),
                Some(CTRL_Z) => return self.ends_from(0),
                Some(blank) if is_blank(blank) => self.skip(blank),
                Some(_) => return Ok(false),
            }
        }
    }

    #[cold]
    fn any_int(&mut self) -> Result<(i64, usize), InputError> {
        let token = self.token("an int", LONGEST_INT)?;
        let parsed = token.parse().map(|number| (number, token.len())).map_err(|_| complaint::not_an_int(token));
        parsed.map_err(|found| self.invalid("an int", &found))
    }

    /// The next token, which is left unread.
    fn token(&mut self, expected: &str, longest: usize) -> Result<&str, InputError> {
        if self.at_end()? {
            return Err(InputError::Invalid(complaint::ended(expected, self.token_line)));
        }
        let mut length = 0;
        loop {
            length += self.buffer[self.start + length..].bytes().take_while(u8::is_ascii_graphic).count();
            if length > longest {
                let found = complaint::too_long(&self.buffer[self.start..], longest);
                return Err(self.invalid(expected, &found));
            }
            match self.peek(length)? {
                None => break,
                Some(blank) if is_blank(blank) => break,
                Some(CTRL_Z) if self.ends_from(length)? => break,
                Some(CTRL_Z) => return Err(self.invalid(expected, complaint::EARLY_CTRL_Z)),
                Some('\0') => return Err(self.invalid(expected, complaint::ZERO_BYTE)),
                Some(_) if self.loss == Some(self.start + length) => {
                    let found = complaint::malformed(&self.buffer[self.start..][..length], self.source.encoding());
                    return Err(self.invalid(expected, &found));
                }
                Some(character) => length += character.len_utf8(),
            }
        }
        self.stop.reserve::<u8>(length)?;
        Ok(&self.buffer[self.start..][..length])
    }

    /// Whether there are only blanks and Ctrl-Z from this offset on.
    fn ends_from(&mut self, mut offset: usize) -> Result<bool, InputError> {
        while let Some(character) = self.peek(offset)? {
            if !(is_blank(character) || character == CTRL_Z) || offset > LONGEST_WORD {
                return Ok(false);
            }
            offset += character.len_utf8();
        }
        Ok(true)
    }

    /// The character at an offset from `start`.
    fn peek(&mut self, offset: usize) -> Result<Option<char>, InputError> {
        loop {
            let character = self.buffer[self.start + offset..].chars().next();
            if character.is_some() || self.source.has_ended() {
                return Ok(character);
            }
            self.refill()?;
        }
    }

    /// Waits for more input, or for its end.
    fn refill(&mut self) -> Result<(), InputError> {
        let read = std::mem::take(&mut self.start);
        self.buffer.drain(..read);
        self.loss = self.loss.map(|offset| offset - read);
        // A long token needs room for the buffer to double.
        if self.buffer.capacity() - self.buffer.len() < 2 * CHUNK {
            self.stop.reserve::<u8>(self.buffer.capacity())?;
        }
        let unreadable =
            |cause| InputError::Invalid(format!("line {} of the input cannot be read: {cause}", self.line));
        let loss = self.source.append_to(&mut self.buffer, &self.stop)?.map_err(unreadable)?;
        self.loss = self.loss.or(loss);
        Ok(())
    }

    #[inline]
    fn skip_ascii_blanks(&mut self) {
        while let Some(&blank) = self.buffer.as_bytes().get(self.start).filter(|byte| byte.is_ascii_whitespace()) {
            self.skip(blank.into());
        }
    }

    #[inline]
    fn skip(&mut self, blank: char) {
        let ends_line = matches!(blank, '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
        self.line += u64::from(ends_line || (blank == '\n' && !self.after_return));
        self.after_return = blank == '\r';
        self.start += blank.len_utf8();
    }

    #[inline]
    fn accept(&mut self, length: usize) {
        self.start += length;
        self.after_return = false;
        self.token_line = self.line;
    }

    fn invalid(&self, expected: &str, found: &str) -> InputError {
        InputError::Invalid(format!("line {} of the input: expected {expected}, found {found}", self.line))
    }
}

/// The usual case, with its length: a number too short to overflow, and an ASCII blank after it.
#[inline]
fn plain_int(bytes: &[u8]) -> Option<(i64, usize)> {
    let sign = usize::from(*bytes.first()? == b'-');
    let mut magnitude = 0i64;
    for (digits, byte) in bytes[sign..].iter().take(19).enumerate() {
        if !byte.is_ascii_digit() {
            let number = if sign == 1 { -magnitude } else { magnitude };
            return (digits > 0 && byte.is_ascii_whitespace()).then_some((number, sign + digits));
        }
        // Only a nineteenth digit can wrap, and then the result is not used.
        magnitude = magnitude.wrapping_mul(10).wrapping_add(i64::from(byte - b'0'));
    }
    None
}

/// Unicode's white space, the zero-width space, and the byte order mark, which joining files leaves in the middle.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}')
}

#[cfg(test)]
mod tests;
