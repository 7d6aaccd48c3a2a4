//! Shows a [`Diagnostic`] as text, with miette.
//!
//! miette counts columns in bytes, prints lines whole and reads from one source. So it never sees a real source: each
//! label gets an excerpt of its line, cut to the width and made printable, under a position computed here.

#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents,
};
use unicode_width::UnicodeWidthChar;

use super::{Diagnostic, SourceId, Sources, Span};

/// The columns that miette's margin, with a long line number, and the marks of a cut take from the width.
const MARGIN: usize = 12;

/// The bounds on an excerpt's width. miette panics on very wide ones.
const EXCERPT_WIDTHS: Range<usize> = 20..1_000;

/// How to show diagnostics.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// Whether to use a terminal's colours.
    pub color: bool,
    /// The columns available. Only lines of source are cut to fit; messages and paths stay whole, on one line each.
    pub width: usize,
}

/// The text of one diagnostic, ending in a line break.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, style: Style) -> String {
    let mut report = Report { message: printable(&diagnostic.message), excerpts: Vec::new() };
    let width = style.width.saturating_sub(MARGIN).clamp(EXCERPT_WIDTHS.start, EXCERPT_WIDTHS.end);
    for (span, caption) in &diagnostic.labels {
        report.add_label(sources, *span, caption, width);
    }
    let theme = if style.color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let heading_style = theme.styles.help;
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).without_syntax_highlighting();
    let mut text = String::new();
    if handler.render_report(&mut text, &report).is_err() {
        text = format!("{}\n", report.message);
    }
    let notes = diagnostic.notes.iter().map(|note| ("note:", note));
    for (heading, body) in notes.chain(diagnostic.help.iter().map(|help| ("help:", help))) {
        text += &format!("  {} {}\n", heading_style.style(heading), printable(body).replace('\n', "\n        "));
    }
    text
}

/// The text of several diagnostics, with an empty line between them.
pub fn render_all(diagnostics: &[Diagnostic], sources: &Sources, style: Style) -> String {
    diagnostics.iter().map(|diagnostic| render(diagnostic, sources, style)).collect::<Vec<_>>().join("\n")
}

/// The line and the column, in characters, where `span` starts. Both count from 1.
pub fn locate(sources: &Sources, span: Span) -> (usize, usize) {
    let text = sources.0.get(span.source.0 as usize).map_or("", |source| &source.text);
    let before = &text[..text.floor_char_boundary(span.start as usize)];
    let line_start = before.rfind('\n').map_or(0, |index| index + 1);
    let lines_before = sources.0.get(span.source.0 as usize).map_or(0, |source| source.lines_before);
    (lines_before + before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
}

/// A diagnostic as miette sees it. Its source is its excerpts, one after another.
#[derive(Debug)]
struct Report {
    message: String,
    excerpts: Vec<Excerpt>,
}

/// A part of one line, with the labels on it.
#[derive(Debug)]
struct Excerpt {
    source: SourceId,
    window: Range<usize>,
    name: String,
    /// The line and column of the first label.
    position: (usize, usize),
    text: String,
    /// Where `text` starts in the report's source.
    offset: usize,
    /// Ranges of `text`, with their captions.
    labels: Vec<(Range<usize>, String)>,
}

impl Report {
    fn add_label(&mut self, sources: &Sources, span: Span, caption: &str, width: usize) {
        let Some(source) = sources.0.get(span.source.0 as usize) else { return };
        let whole = source.text.as_str();
        let mut start = whole.floor_char_boundary(span.start as usize);
        if start == whole.len() {
            // After a last line break there is no line to show, so the label goes just after the last token.
            start = whole.trim_end().len();
        }
        let line = whole[..start].rfind('\n').map_or(0, |index| index + 1)
            ..whole[start..].find('\n').map_or(whole.len(), |index| start + index);
        let window = window(whole, &line, start, width);
        let end = whole.floor_char_boundary(span.end as usize).clamp(start, window.end);

        let mut text = String::from(if window.start > line.start { "…" } else { "" });
        let mut append = |range: Range<usize>| {
            text.extend(whole[range].chars().map(visible));
            text.len()
        };
        let mut marked = append(window.start..start)..append(start..end);
        append(end..window.end);
        text += if window.end < line.end { "…" } else { "" };
        if marked.is_empty() {
            if marked.start == text.len() {
                text.push(' ');
            }
            marked.end = text.ceil_char_boundary(marked.start + 1);
        }

        let has_room = |excerpt: &&mut Excerpt| {
            (excerpt.source, &excerpt.window, &excerpt.text) == (span.source, &window, &text)
                && excerpt.labels.iter().all(|(other, _)| other.end <= marked.start || marked.end <= other.start)
        };
        if let Some(excerpt) = self.excerpts.iter_mut().find(has_room) {
            return excerpt.labels.push((marked, printable(caption)));
        }
        self.excerpts.push(Excerpt {
            source: span.source,
            window,
            name: source.name.chars().map(visible).collect(),
            position: locate(sources, Span { start: start as u32, ..span }),
            text,
            offset: self.excerpts.last().map_or(0, |last| last.offset + last.text.len() + 1),
            labels: vec![(marked, printable(caption))],
        });
    }
}

/// The part of `line` to show: about `width` columns, with `focus` in their first half where the line allows.
fn window(text: &str, line: &Range<usize>, focus: usize, width: usize) -> Range<usize> {
    let (before, after) = (&text[line.start..focus], &text[focus..line.end]);
    let (_, columns_after) = fit(after.chars(), width / 2);
    let (bytes_before, columns_before) = fit(before.chars().rev(), width - columns_after);
    let (bytes_after, _) = fit(after.chars(), width - columns_before);
    focus - bytes_before..focus + bytes_after
}

/// How many bytes and columns of `characters` fit in `width` columns.
fn fit(characters: impl Iterator<Item = char>, width: usize) -> (usize, usize) {
    let (mut bytes, mut columns) = (0, 0);
    for character in characters {
        // A combining mark counts as a column, so that a run of them is cut too.
        let needed = visible(character).width().unwrap_or(1).max(1);
        if columns + needed > width {
            break;
        }
        bytes += character.len_utf8();
        columns += needed;
    }
    (bytes, columns)
}

/// Replaces a character that would steer the terminal, or could not be pointed at.
fn visible(character: char) -> char {
    match character {
        '\t' | '\u{feff}' => ' ',
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    }
}

/// Messages quote the user's text, so they need the same care, but may have several lines.
fn printable(text: &str) -> String {
    text.chars().map(|character| if character == '\n' { character } else { visible(character) }).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Report {}

impl miette::Diagnostic for Report {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpts.iter().flat_map(|excerpt| {
            excerpt.labels.iter().map(|(range, caption)| {
                let caption = (!caption.is_empty()).then(|| caption.clone());
                LabeledSpan::new(caption, excerpt.offset + range.start, range.len())
            })
        })))
    }
}

impl SourceCode for Report {
    /// Gives the whole excerpt around `span`. A span over two is refused, which keeps miette from merging them.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds = |excerpt: &&Excerpt| {
            excerpt.offset <= span.offset() && span.offset() + span.len() <= excerpt.offset + excerpt.text.len()
        };
        let Excerpt { name, position: (line, column), text, offset, .. } =
            self.excerpts.iter().find(holds).ok_or(MietteError::OutOfBounds)?;
        let extent = (*offset, text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(name.clone(), text.as_bytes(), extent, line - 1, column - 1, 1)))
    }
}
