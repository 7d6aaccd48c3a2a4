//! The words for what was found in place of a token. Quoted input is short and has no control characters.

pub const ZERO_BYTE: &str = "a zero byte; if the input is UTF-16 without a byte order mark, save it as UTF-8";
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
        None if only("") && token.starts_with('-') => format!(", which is below the least int, {}", i64::MIN),
        None if only("") => format!(", which is above the largest int, {}; `read_word` reads it as text", i64::MAX),
        None if only(",_'") => "; an int has no separators, and blanks go between ints".into(),
        None if only(".") => "; an int has no decimal point".into(),
        None if only(".eE+-") && digits.contains(['e', 'E']) => "; an int in the input has no exponent".into(),
        None => String::new(),
    };
    quoted(token) + &reason
}

pub fn too_long(token: &str, longest: usize) -> String {
    format!("{}, which goes on for more than {longest} bytes", quoted(token))
}

pub fn malformed(before: &str, encoding: &str) -> String {
    let place = if before.is_empty() { String::new() } else { format!(" after {}", quoted(before)) };
    format!("bytes{place} that are not valid {encoding}; save the input as UTF-8")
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

fn quoted(token: &str) -> String {
    let shown = |c: char| if c.is_ascii_graphic() { c.to_string() } else { c.escape_debug().to_string() };
    let ellipsis = if token.chars().nth(LONGEST_QUOTE).is_some() { "..." } else { "" };
    format!("`{}{ellipsis}`", token.chars().take(LONGEST_QUOTE).map(shown).collect::<String>())
}
