//! Finds where parsing can go on after a syntax error, and which names the skipped text was meant to define.
//!
//! Brackets cannot be trusted in a broken item, so indentation is the guide. A wrong guess can only hide a later
//! error or add one, since a text with an error is never run.

use super::ast::Undefined;
use super::keywords::{self, Role};
use super::layout::{Layout, continues_statement};
use super::lexer::{Token, TokenKind};

/// What is known of the extent of a broken item.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    /// Its brackets match, and it ends before the token with this index.
    EndsAt(usize),
    /// It reaches at least to this byte.
    Reaches(usize),
}

/// The index of the token that starts the next item, after the broken one that starts at `first`.
pub(super) fn next_item(layout: &Layout, first: usize, extent: Extent) -> usize {
    let (tokens, margin) = (&layout.tokens, layout.indentation(first));
    let mut brackets = OpenBrackets::default();
    let (mut is_indented, mut comment_end) = (false, 0);
    for index in first + 1..tokens.len() {
        let (previous, token) = (&tokens[index - 1], &tokens[index]);
        if previous.text == "/*" && previous.start >= comment_end {
            let rest = &layout.input.text[previous.end()..];
            comment_end = previous.end() + rest.find("*/").map_or(rest.len(), |at| at + 2);
        }
        if token.start < comment_end {
            continue;
        }
        let follows_comment = previous.start < comment_end;
        brackets.read(previous);
        let starts_line = layout.starts_line(index);
        if starts_line {
            is_indented = layout.indentation(index) > margin;
        }
        let (is_past, trusts_brackets) = match extent {
            Extent::EndsAt(end) => (index >= end, true),
            Extent::Reaches(byte) => (token.start > byte, false),
        };
        let is_outside = brackets.braces == 0 && (brackets.open.is_empty() || !trusts_brackets);
        let starts_item = if starts_line {
            starts_definition(&tokens[index..]) || (is_outside && (follows_comment || !continues_statement(previous)))
        } else {
            previous.text == ";" && brackets.open.is_empty()
        };
        if is_past && starts_item && !is_indented && !continues_item(token) {
            return index;
        }
    }
    tokens.len()
}

/// Whether the broken item in `first..end` was probably meant as more of the item that starts at `previous`.
pub(super) fn belongs_to(layout: &Layout, first: usize, end: usize, previous: usize) -> bool {
    let tokens = &layout.tokens[first..end];
    let is_clause = matches!(tokens[0].text, "for" | "if") && tokens.iter().all(|it| !matches!(it.text, "{" | ":"));
    let stands_alone = matches!(tokens[0].text, "//" | "/*" | "let" | "var") || starts_definition(tokens);
    !stands_alone
        && (is_clause || continues_item(&tokens[0]) || layout.indentation(first) > layout.indentation(previous))
}

/// Adds the names that the tokens in `first..end` would have defined at the top level.
pub(super) fn note_names(layout: &Layout, first: usize, end: usize, undefined: &mut Undefined) {
    let (tokens, margin) = (&layout.tokens[..end], layout.indentation(first));
    let (mut brackets, is_name) = (OpenBrackets::default(), |token: &&Token| token.kind == TokenKind::Name);
    for (index, token) in tokens.iter().enumerate().skip(first) {
        let starts_line = layout.starts_line(index);
        let starts_statement = index == first || starts_line || tokens[index - 1].text == ";";
        let is_outermost = || brackets.braces == 0 || (starts_line && layout.indentation(index) <= margin);
        let rest_of_line = || (index + 1..end).take_while(|&next| !layout.starts_line(next)).map(|next| &tokens[next]);
        let defined: Vec<&Token> = match token.text {
            "import" => {
                undefined.may_be_any = true;
                Vec::new()
            }
            "game" | "fn" => rest_of_line().take(1).collect(),
            _ if !starts_statement || !is_outermost() => Vec::new(),
            "let" | "var" => rest_of_line().take_while(|next| !matches!(next.text, "=" | ":" | ";")).collect(),
            _ if token.kind != TokenKind::Name => Vec::new(),
            _ if rest_of_line().next().is_some_and(|next| next.text == ":=") => vec![token],
            // A misspelt keyword, or one of another language, as in `def f(n)` and `long long n = 1`.
            _ if rest_of_line().find(|next| !is_name(next)).is_some_and(|next| matches!(next.text, "(" | "=")) => {
                rest_of_line().take_while(is_name).collect()
            }
            _ => Vec::new(),
        };
        let names = defined.into_iter().filter(is_name);
        undefined.names.extend(names.map(|token| token.text.to_owned()));
        brackets.read(token);
    }
}

/// Whether the tokens start with what only the top level can have.
fn starts_definition(tokens: &[Token]) -> bool {
    matches!(tokens, [word, next, ..] if matches!(word.text, "game" | "fn" | "memo" | "import")
        && matches!(next.kind, TokenKind::Name | TokenKind::Keyword | TokenKind::Text))
}

/// Whether a line that starts with this token can only be more of what came before.
fn continues_item(token: &Token) -> bool {
    match token.kind {
        TokenKind::Close | TokenKind::Operator => true,
        TokenKind::Open => token.text == "{",
        _ => {
            matches!(token.text, "else" | "elif" | "and" | "or" | "in")
                || keywords::role(token.text) == Some(Role::Modifier)
        }
    }
}

/// Follows brackets that need not match: a `}` closes all since its `{`, and no other bracket closes a brace.
#[derive(Default)]
struct OpenBrackets {
    /// Whether each is a brace.
    open: Vec<bool>,
    braces: usize,
}

impl OpenBrackets {
    fn read(&mut self, token: &Token) {
        match (token.kind, token.text) {
            (TokenKind::Open, text) => {
                self.open.push(text == "{");
                self.braces += usize::from(text == "{");
            }
            (TokenKind::Close, "}") => {
                while self.open.pop() == Some(false) {}
                self.braces = self.braces.saturating_sub(1);
            }
            (TokenKind::Close, _) => drop(self.open.pop_if(|is_brace| !*is_brace)),
            _ => {}
        }
    }
}
