//! From the bytes of a file, as an editor saved them, to source text.
//!
//! No encoding is ever guessed. Where the bytes leave it in doubt, the file is accepted only if the doubt lies inside
//! comments, and so cannot change a result.

use crate::diagnostic::Diagnostic;
use crate::syntax::{TokenKind, tokens};

/// The end-of-file mark that some DOS and Windows tools append.
const CONTROL_Z: u8 = 0x1a;

const SAVE_AS_UTF8: &str = "save the file as UTF-8";

/// Decodes the file called `name` into text with `\n` line ends and no byte order mark.
pub fn decode_source(name: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return Err(wrong_encoding(name, "UTF-32")),
        [0xff, 0xfe, rest @ ..] => decode_utf16(name, rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => decode_utf16(name, rest, u16::from_be_bytes)?,
        _ if bytes.contains(&0) => return Err(explain_zero_bytes(name, bytes)),
        _ => {
            let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
            match str::from_utf8(bytes) {
                Ok(text) => text.to_owned(),
                Err(error) => decode_legacy(name, bytes, error.valid_up_to())?,
            }
        }
    };
    Ok(unify_line_ends(text.strip_suffix(char::from(CONTROL_Z)).unwrap_or(&text)))
}

fn decode_utf16(name: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Diagnostic> {
    let damaged = |before: &str, cause: &str| {
        Diagnostic::new(format!("{}: the UTF-16 text is damaged: {cause}", place(name, before))).help(SAVE_AS_UTF8)
    };
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| damaged(&text, "half of a surrogate pair is missing"))?);
    }
    match odd_byte {
        [] | [CONTROL_Z] => Ok(text),
        _ => Err(damaged(&text, "it ends in the middle of a character")),
    }
}

/// Reads a file that is not UTF-8 from byte `first_invalid` on, if it is ASCII everywhere outside its comments.
///
/// Bytes that happen to be valid UTF-8 are in doubt as well: GBK's `茅` has the bytes of UTF-8's `é`. The second byte
/// of a GBK character may be a `\`, but that cannot mislead the search, which has stopped at the first byte unless
/// both are in a comment. A comment ends at a line break, and no encoding in use hides one inside a character.
fn decode_legacy(name: &str, bytes: &[u8], first_invalid: usize) -> Result<String, Diagnostic> {
    let text = String::from_utf8_lossy(bytes);
    let tokens = tokens(&text);
    let kind_at = |offset: usize| {
        let (range, kind) = tokens.get(tokens.partition_point(|(range, _)| range.end <= offset))?;
        range.contains(&offset).then_some(*kind)
    };
    let in_doubt =
        |&(offset, character): &(usize, char)| !character.is_ascii() && kind_at(offset) != Some(TokenKind::Comment);
    let Some((offset, _)) = text.char_indices().find(in_doubt) else { return Ok(text.into_owned()) };
    if bytes.iter().any(|&byte| byte < b'\t') {
        return Err(not_text(name));
    }
    let part = if kind_at(offset) == Some(TokenKind::Text) { "this string" } else { "the character here" };
    let error = Diagnostic::new(format!(
        "{}: the file is not UTF-8 (it may be GBK or Latin-1), so {part} cannot be read with certainty",
        place(name, &text[..offset])
    ));
    Err(error
        .note(format!("the first byte that is not UTF-8 is at {}", place(name, &text[..first_invalid])))
        .help(format!("{SAVE_AS_UTF8}; other encodings are accepted only in comments")))
}

/// Text in UTF-16 or UTF-32 has zero bytes at regular places, since most of a program is ASCII.
fn explain_zero_bytes(name: &str, bytes: &[u8]) -> Diagnostic {
    let is_plain =
        |code: u32| u8::try_from(code).is_ok_and(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let mostly_plain = |size: usize| {
        let code = |code: u32, byte: &u8| code << 8 | u32::from(*byte);
        let units = || bytes.chunks_exact(size);
        let big_endian = units().filter(|unit| is_plain(unit.iter().fold(0, code))).count();
        let little_endian = units().filter(|unit| is_plain(unit.iter().rev().fold(0, code))).count();
        big_endian.max(little_endian) * 3 > units().len()
    };
    if mostly_plain(4) {
        wrong_encoding(name, "UTF-32")
    } else if mostly_plain(2) {
        wrong_encoding(name, "UTF-16 without a byte order mark")
    } else {
        not_text(name).note("it contains a zero byte")
    }
}

fn wrong_encoding(name: &str, encoding: &str) -> Diagnostic {
    Diagnostic::new(format!("{name} seems to be {encoding}, which cannot be read")).help(SAVE_AS_UTF8)
}

fn not_text(name: &str) -> Diagnostic {
    Diagnostic::new(format!("{name} is a binary file, not a program")).help("a program is plain text, saved as UTF-8")
}

/// `name:line:column` of the character that follows `before`.
fn place(name: &str, before: &str) -> String {
    let before = unify_line_ends(before);
    let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
    format!("{name}:{}:{column}", before.matches('\n').count() + 1)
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
    fn other_files_are_named_for_what_they_are() {
        let utf32 =
            |text: &str| text.chars().flat_map(|character| u32::from(character).to_le_bytes()).collect::<Vec<_>>();
        assert!(refusal(&utf16(CLEAN, u16::to_le_bytes)).contains("UTF-16 without"));
        assert!(refusal(&utf16(CLEAN, u16::to_be_bytes)).contains("UTF-16 without"));
        assert!(refusal(&utf32(CLEAN)).contains("UTF-32"));
        assert!(refusal(&utf32("\u{feff}1")).contains("UTF-32"));
        assert!(refusal(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0").contains("binary"));
        assert!(refusal(b"\xff\xfe1\0\n").contains("middle of a character"));
        assert!(refusal(b"\xff\xfe1\0\x00\xd81\0").starts_with("a.game:1:2:"));
    }
}
