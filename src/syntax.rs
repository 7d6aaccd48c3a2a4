//! From text to a syntax tree.
//!
//! The `lexer` cuts the text into tokens, `layout` matches brackets and decides which line breaks end a statement, pest
//! parses the result with `grammar/sprague.pest`, and `builder` makes the [`ast`]. Within the limits below all of this
//! takes linear time, and the tree is shallow enough for later stages to recurse over it.

pub mod ast;
mod builder;
mod characters;
mod expressions;
mod habits;
mod layout;
mod lexer;
mod literals;
mod mistakes;
mod operators;
mod statements;
#[cfg(test)]
mod tests;

use std::ops::Range;

use pest::Parser;

use crate::diagnostic::{Diagnostic, ErrorKind, SourceId, Span};
use grammar::{Grammar, Rule};
pub use layout::is_incomplete;
pub use lexer::{KEYWORDS, TokenKind, tokens};

/// The size of the largest source text, in bytes.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// How deep brackets and blocks may nest.
pub const MAX_NESTING: usize = 200;

/// How deep the syntax tree may be. Each link in a chain of operators, comparisons or clauses is a level.
pub const MAX_DEPTH: usize = 2_000;

/// Parses a whole file or REPL entry, and stops at the first mistake. Deeply nested input needs a large stack.
pub fn parse(source: SourceId, text: &str) -> Result<ast::File, Diagnostic> {
    let input = Input { source, text };
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Diagnostic::new(format!("the source is larger than the limit of {} MB", MAX_SOURCE_BYTES >> 20))
            .with_kind(ErrorKind::Limit)
            .at(input.span(0..0))
            .help("read large data from the input, with `read_ints`"));
    }
    let prepared = layout::prepare(input)?;
    match Grammar::parse(Rule::file, &prepared) {
        Ok(pairs) => builder::build(input, pairs),
        Err(error) => Err(mistakes::explain(input, &prepared, &error)),
    }
}

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/sprague.pest"]
    pub struct Grammar;
}

/// The text being parsed, as the user wrote it.
#[derive(Clone, Copy)]
struct Input<'a> {
    source: SourceId,
    text: &'a str,
}

impl<'a> Input<'a> {
    fn span(self, range: Range<usize>) -> Span {
        Span { source: self.source, start: range.start as u32, end: range.end as u32 }
    }

    fn slice(self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    fn error(self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.span(range))
    }
}

/// Shortens a piece of the source that a message quotes.
fn abbreviate(text: &str) -> String {
    let line = text.lines().next().unwrap_or("");
    let kept: String = line.chars().take(40).collect();
    if kept.len() < text.len() { kept + "..." } else { kept }
}
