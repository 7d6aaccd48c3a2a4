//! Text measured in terminal columns.

use std::iter::repeat_n;

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub const UNSTYLED: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const BOLD_RED: Style = AnsiColor::Red.on_default().bold();

/// The text with escapes in place of the characters that would move the cursor or reorder the line.
pub fn printable(text: impl ToString) -> String {
    let disturbs = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let text = text.to_string();
    if !text.contains(disturbs) {
        return text;
    }
    text.chars().map(|c| if disturbs(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// The text cut down to `columns`, with an ellipsis if anything is missing.
pub fn shortened(text: &str, columns: usize) -> String {
    if width(text) <= columns {
        return text.to_string();
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// Lines under construction, with colour only if it is wanted.
pub struct Page {
    text: String,
    color: bool,
}

impl Page {
    pub fn new(color: bool) -> Page {
        Page { text: String::new(), color }
    }

    pub fn plain(&mut self, text: &str) -> &mut Page {
        self.text.push_str(text);
        self
    }

    pub fn styled(&mut self, text: &str, style: Style) -> &mut Page {
        if self.color && !text.is_empty() { self.plain(&format!("{style}{text}{style:#}")) } else { self.plain(text) }
    }

    pub fn spaces(&mut self, count: usize) -> &mut Page {
        self.text.extend(repeat_n(' ', count));
        self
    }

    pub fn left(&mut self, text: &str, columns: usize, style: Style) -> &mut Page {
        self.styled(text, style).spaces(columns.saturating_sub(width(text)))
    }

    pub fn right(&mut self, text: &str, columns: usize, style: Style) -> &mut Page {
        self.spaces(columns.saturating_sub(width(text))).styled(text, style)
    }

    /// Ends the line, less its trailing spaces.
    pub fn end_line(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    pub fn finish(self) -> String {
        self.text
    }
}
