//! From the bytes of a file, as an editor saved them, to source text.
//!
//! A file with malformed bytes is accepted only if the doubt lies inside comments, and so cannot change a result.

use crate::diagnostic::Diagnostic;
use crate::encoding::{CTRL_Z, Decoder};
use crate::syntax::{TokenKind, tokens};

const SAVE_AS_UTF8: &str = "save the file as UTF-8";

/// Decodes the file called `name` into text with `\n` line ends and no byte order mark.
pub fn decode_source(name: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    let (mut decoder, mut text) = (Decoder::new(), String::with_capacity(bytes.len()));
    let loss = decoder.decode(bytes, true, &mut text);
    Decoded { name, lines_before: 0, encoding: decoder.encoding(), text: &text, loss }.into_source()
}

/// What a [`Decoder`] has made of a file, or of some of its lines.
pub struct Decoded<'a> {
    pub name: &'a str,
    pub lines_before: usize,
    pub encoding: &'a str,
    pub text: &'a str,
    /// Where the first malformed bytes were.
    pub loss: Option<usize>,
}

impl Decoded<'_> {
    /// The text with `\n` line ends, unless its meaning is in doubt.
    ///
    /// Next to malformed bytes, those that happen to be valid are in doubt as well: GBK's `茅` has the bytes of UTF-8's
    /// `é`. The second byte of a GBK character may be a `\`, but that cannot mislead the search, which has stopped at the
    /// first byte unless both are in a comment. A comment ends at a line break, and no encoding in use hides one inside
    /// a character.
    pub fn into_source(self) -> Result<String, Diagnostic> {
        let text = self.text.strip_suffix(CTRL_Z).unwrap_or(self.text);
        if self.loss.is_none() && !text.contains('\0') {
            return Ok(unify_line_ends(text));
        }
        let tokens = tokens(text);
        let kind_at = |offset: usize| {
            let (range, kind) = tokens.get(tokens.partition_point(|(range, _)| range.end <= offset))?;
            range.contains(&offset).then_some(*kind)
        };
        let mut code = text.char_indices().filter(|&(offset, _)| kind_at(offset) != Some(TokenKind::Comment));
        let is_stray_zero =
            |&(offset, character): &(usize, char)| character == '\0' && kind_at(offset) != Some(TokenKind::Text);
        if let Some((offset, _)) = code.clone().find(is_stray_zero) {
            let error = Diagnostic::new(format!("{}: a program cannot have a zero byte here", self.place(offset)));
            let causes = "a binary file has them, and so do UTF-16 without a byte order mark and UTF-32";
            return Err(error.note(causes).help(SAVE_AS_UTF8));
        }
        let (Some(loss), Some((offset, _))) = (self.loss, code.find(|(_, character)| !character.is_ascii())) else {
            return Ok(unify_line_ends(text));
        };
        let part = if kind_at(offset) == Some(TokenKind::Text) { "this string" } else { "the character here" };
        let (place, encoding) = (self.place(offset), self.encoding);
        let error =
            Diagnostic::new(format!("{place}: the file is not {encoding}, so {part} cannot be read with certainty"));
        Err(error
            .note(format!("the first byte that is not {encoding} is at {}", self.place(loss)))
            .help(format!("{SAVE_AS_UTF8}; encodings such as GBK and Latin-1 are accepted only in comments")))
    }

    /// `name:line:column` of the character at `offset`.
    fn place(&self, offset: usize) -> String {
        let before = unify_line_ends(&self.text[..offset]);
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        format!("{}:{}:{column}", self.name, self.lines_before + before.matches('\n').count() + 1)
    }
}

fn unify_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "let 石 = \"😀\"\nprint(石)\n";

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    fn refusal(bytes: &[u8]) -> String {
        decode_source("a.game", bytes).unwrap_err().message.clone()
    }

    #[test]
    fn every_way_of_saving_gives_the_clean_text() {
        for line_end in ["\n", "\r\n", "\r"] {
            for end in ["", "\x1a"] {
                let text = CLEAN.replace('\n', line_end) + end;
                let marked = format!("\u{feff}{text}");
                let (little, big) = (utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes));
                for bytes in [text.as_bytes(), marked.as_bytes(), &little, &big] {
                    assert_eq!(decode_source("a.game", bytes).unwrap(), CLEAN);
                }
            }
        }
        assert_eq!(decode_source("a.game", b"").unwrap(), "");
    }

    #[test]
    fn comments_may_be_in_any_encoding() {
        // The GBK character 0x81 0x5c ends in a backslash, and 0xe9 is Latin-1.
        let text = decode_source("a.game", b"1 # \xca\xaf\x81\x5c\r\n'#' # caf\xe9 \"\r3").unwrap();
        let code: Vec<_> = text.lines().map(|line| line.split(" # ").next().unwrap()).collect();
        assert_eq!(code, ["1", "'#'", "3"]);
    }

    #[test]
    fn doubt_outside_comments_is_refused_at_its_place() {
        for (bytes, start) in [
            (&b"1\r\nlen(\"\x81\x5c\") # x"[..], "a.game:2:6:"),
            (b"'# caf\xe9'", "a.game:1:7:"),
            (b"f\"{g(\"#\")} \xe9\"", "a.game:1:12:"),
            (b"let \xca\xaf\xd7\xd3 = 1", "a.game:1:5:"),
            (b"# \xd7\xd3\nlen('\xc3\xa9')", "a.game:2:6:"),
        ] {
            let message = refusal(bytes);
            assert!(message.starts_with(start) && message.contains("not UTF-8"), "{message}");
        }
    }

    #[test]
    fn odd_characters_that_were_written_on_purpose_are_kept() {
        let text = "'\u{fffd}\0é' # \0";
        for bytes in [text.into(), utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)] {
            assert_eq!(decode_source("a.game", &bytes).unwrap(), text);
        }
    }

    #[test]
    fn a_dos_mark_after_utf16_may_be_one_byte() {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes = [utf16(&format!("\u{feff}{CLEAN}"), order), vec![0x1a]].concat();
            assert_eq!(decode_source("a.game", &bytes).unwrap(), CLEAN);
        }
    }

    #[test]
    fn other_files_are_refused_at_their_place() {
        let utf32 =
            |text: &str| text.chars().flat_map(|character| u32::from(character).to_le_bytes()).collect::<Vec<_>>();
        let unmarked = [utf16(CLEAN, u16::to_le_bytes), utf16(CLEAN, u16::to_be_bytes), utf32(CLEAN)];
        for bytes in unmarked.into_iter().chain([utf32("\u{feff}1"), b"\x7fELF\x02\x01\x01\0\0".into()]) {
            assert!(refusal(&bytes).contains("zero byte"), "{bytes:?}");
        }
        for damaged in [&b"\xff\xfe1\0\n"[..], b"\xff\xfe1\0\x00\xd81\0"] {
            assert!(refusal(damaged).starts_with("a.game:1:2: the file is not UTF-16LE"));
        }
    }
}
