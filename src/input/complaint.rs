//! The words for what was found in place of a token. Quoted input is short and has no control characters.

pub const ZERO_BYTE: &str = "a zero byte; if the input is UTF-16 without a byte order mark, save it as UTF-8";
pub const BROKEN_UTF16: &str = "UTF-16 that is damaged or cut short";
pub const EARLY_CTRL_Z: &str = "Ctrl-Z (U+001A), which marks the end of a file, with more input after it";

/// In characters.
const LONGEST_QUOTE: usize = 40;

/// The whole message for input that ran out. `last_line` is that of the last token, or 0 if there was none.
pub fn ended(expected: &str, last_line: u64) -> String {
    match last_line {
        0 => format!("line 1 of the input: expected {expected}, but the input is empty"),
        line => format!("after line {line} of the input: expected {expected}, found the end of the input"),
    }
}

pub fn not_an_int(token: &str) -> String {
    let digits = token.strip_prefix(['+', '-']).unwrap_or(token);
    let only = |others: &str| {
        digits.contains(|c: char| c.is_ascii_digit())
            && digits.chars().all(|c| c.is_ascii_digit() || others.contains(c))
    };
    let reason = match token.chars().find(|c| !c.is_ascii_graphic()) {
        Some(character) => format!(", which has {}", named(character)),
        None if only("") => ", which does not fit in 64 bits".into(),
        None if only(",_'") => "; an int has no separators, and blanks go between ints".into(),
        None if only(".") => "; an int has no decimal point".into(),
        None if only(".eE+-") && digits.contains(['e', 'E']) => "; an int in the input has no exponent".into(),
        None => String::new(),
    };
    quoted(token.as_bytes()) + &reason
}

pub fn too_long(token: &[u8], longest: usize) -> String {
    format!("{}, which goes on for more than {longest} bytes", quoted(token))
}

pub fn not_utf8(before: &[u8], byte: u8) -> String {
    let place = if before.is_empty() { String::new() } else { format!(" after {}", quoted(before)) };
    format!("the byte 0x{byte:02X}{place}, which is not valid UTF-8; save the input as UTF-8")
}

/// Names the characters that pass for part of a number.
fn named(character: char) -> String {
    let code = format!("U+{:04X}", u32::from(character));
    let (name, plain) = match character {
        '\u{2212}' => ("the Unicode minus sign", '-'),
        '\u{2010}'..='\u{2015}' => ("a typographic dash", '-'),
        '\u{ff0d}' => ("the full-width minus sign", '-'),
        '\u{ff0b}' => ("the full-width plus sign", '+'),
        '\u{ff0c}' => ("the full-width comma", ' '),
        '\u{ff10}'..='\u{ff19}' => ("a full-width digit", char::from(b'0' + (u32::from(character) - 0xff10) as u8)),
        _ => return format!("the character {code}"),
    };
    format!("{name} ({code}) in place of `{plain}`")
}

fn quoted(token: &[u8]) -> String {
    let head = String::from_utf8_lossy(&token[..token.len().min(4 * LONGEST_QUOTE + 1)]);
    let shown = |c: char| if c.is_ascii_graphic() { c.to_string() } else { c.escape_debug().to_string() };
    let ellipsis = if head.chars().count() > LONGEST_QUOTE { "..." } else { "" };
    format!("`{}{ellipsis}`", head.chars().take(LONGEST_QUOTE).map(shown).collect::<String>())
}
