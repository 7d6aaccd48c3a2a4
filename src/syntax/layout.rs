//! Brackets and line breaks: where statements end.
//!
//! Whether a line break ends a statement depends on the innermost bracket, which a pest grammar could only express by
//! having every expression rule twice. It is decided here instead, along with the mistakes that single tokens show.

use super::characters::{self, is_line_break};
use super::lexer::{Token, TokenKind, lex};
use super::{Input, MAX_NESTING, abbreviate};
use crate::diagnostic::{Diagnostic, ErrorKind};

/// Returns the text with every token in its place, a `\n` where a line break ends a statement, and spaces elsewhere.
/// Its strings are closed, and its brackets match and nest no deeper than [`MAX_NESTING`].
pub(super) fn prepare(input: Input) -> Result<String, Diagnostic> {
    let mut lexed = lex(input.text);
    lexed.tokens.retain(|token| token.kind != TokenKind::Comment);
    let mut prepared = String::with_capacity(input.text.len());
    let mut open: Vec<Token> = Vec::new();
    for (index, token) in lexed.tokens.iter().enumerate() {
        if lexed.unclosed_string == Some(token.start) {
            return Err(unclosed_string(input, token));
        }
        check_token(input, &lexed.tokens, index)?;
        let continues = open.last().is_some_and(|opener| opener.text != "{")
            || lexed.tokens[..index].last().is_some_and(continues_statement)
            || token.text == "else";
        fill_gap(&mut prepared, &input.text[..token.start], continues);
        prepared.push_str(token.text);
        match token.kind {
            TokenKind::Open if open.len() == MAX_NESTING => {
                let message = format!("brackets and blocks nest deeper than the limit of {MAX_NESTING}");
                let error = input.error(token.range(), message).with_kind(ErrorKind::Limit);
                return Err(error.help("name the inner parts with `let` or `fn`"));
            }
            TokenKind::Open => open.push(*token),
            TokenKind::Close => close(input, &mut open, token)?,
            _ => {}
        }
    }
    match open.last() {
        Some(opener) => Err(unclosed_bracket(input, opener)),
        None => Ok(prepared),
    }
}

/// Whether more lines could finish a REPL entry: a bracket is open, or it ends in an operator, `=` or a comma.
pub fn is_incomplete(text: &str) -> bool {
    let mut lexed = lex(text);
    lexed.tokens.retain(|token| token.kind != TokenKind::Comment);
    let mut closers = Vec::new();
    for token in &lexed.tokens {
        match token.kind {
            TokenKind::Open => closers.push(closer(token)),
            TokenKind::Close if closers.pop() != Some(token.text) => return false,
            _ => {}
        }
    }
    let dangling = match lexed.tokens.as_slice() {
        [.., first, second] if is_step(first, second) => false,
        [.., last] => continues_statement(last),
        [] => false,
    };
    lexed.unclosed_string.is_none() && (dangling || !closers.is_empty())
}

fn continues_statement(token: &Token) -> bool {
    match token.kind {
        TokenKind::Operator => !matches!(token.text, ";" | ":" | "." | "?" | "//" | "/*" | "::" | ":=" | "=>"),
        TokenKind::Keyword => matches!(token.text, "and" | "or" | "not" | "in"),
        _ => false,
    }
}

/// Extends `prepared` to the length of `text`, whose remainder holds only blanks, line breaks and comments.
fn fill_gap(prepared: &mut String, text: &str, continues: bool) {
    let gap = text[prepared.len()..].bytes();
    prepared.extend(gap.map(|byte| if is_line_break(byte as char) && !continues { '\n' } else { ' ' }));
}

fn closer(opener: &Token) -> &'static str {
    match opener.text {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

fn close(input: Input, open: &mut Vec<Token>, token: &Token) -> Result<(), Diagnostic> {
    let stray = || input.error(token.range(), format!("this `{}` closes nothing", token.text));
    let Some(opener) = open.pop() else { return Err(stray()) };
    if closer(&opener) == token.text {
        return Ok(());
    }
    // A block that began on an earlier line is more likely sound than the bracket that fails to match it.
    let on_earlier_line = || input.text[opener.start..token.start].contains(is_line_break);
    if opener.text == "{" && open.iter().all(|outer| closer(outer) != token.text) && on_earlier_line() {
        return Err(stray());
    }
    let caption = format!("expected `{}` before this `{}`", closer(&opener), token.text);
    Err(unclosed_bracket(input, &opener).label(input.span(token.range()), caption))
}

fn unclosed_bracket(input: Input, opener: &Token) -> Diagnostic {
    let error = input.error(opener.range(), format!("this `{}` is never closed", opener.text));
    error.help(format!("add the matching `{}`", closer(opener)))
}

fn unclosed_string(input: Input, token: &Token) -> Diagnostic {
    let interpolates = token.text.starts_with('f');
    let quote_end = token.start + 1 + usize::from(interpolates);
    let line = input.text[quote_end..].split(is_line_break).next().unwrap_or("");
    let help = if let Some(curly) = line.chars().find(|character| "“”‘’＂＇".contains(*character)) {
        format!("`{curly}` (U+{:04X}) does not close a string; type the ASCII quote", curly as u32)
    } else if input.text[..token.start].ends_with(|last: char| last.is_ascii_digit()) {
        "digits are grouped with `_`, as in `1_000_000`".to_owned()
    } else if interpolates {
        "close each `{` and then the quote on the same line; write `{{` for a brace".to_owned()
    } else {
        "close it on the same line; write `\\n` for a line break, and `#` before a comment".to_owned()
    };
    input.error(token.start..quote_end, "this string is never closed").help(help)
}

/// Refuses the tokens that are wrong wherever they stand. A foreign comment has to be caught this early, since its
/// words may hold stray quotes and brackets.
fn check_token(input: Input, tokens: &[Token], index: usize) -> Result<(), Diagnostic> {
    let token = &tokens[index];
    let previous = tokens[..index].last();
    let refuse = |end: usize, message: &str, help: &str| Err(input.error(token.start..end, message).help(help));
    match (token.kind, &tokens[index + 1..]) {
        (TokenKind::Other, _) => {
            let character = token.text.chars().next().unwrap_or_default();
            Err(characters::refuse(character, input.span(token.range())))
        }
        (TokenKind::Operator, _) if token.text == "//" => match previous {
            Some(previous) if ends_operand(previous) && !breaks_line(input, previous, token) => refuse(
                token.end(),
                "`//` is neither an operator nor a comment",
                "divide with `/`, which rounds down; start a comment with `#`",
            ),
            _ => refuse(token.end(), "`//` does not start a comment", "start a comment with `#`"),
        },
        (TokenKind::Operator, _) if token.text == "/*" => {
            refuse(token.end(), "`/*` does not start a comment", "start each line of a comment with `#`")
        }
        (TokenKind::Operator, [second, after @ ..]) if is_step(token, second) => {
            let sign = token.text;
            if sign == "-" && !is_decrement(input, previous, token, after) {
                return Ok(());
            }
            let help = format!("write `i {sign}= 1`; a loop that counts is `for i in 0..n {{ ... }}`");
            refuse(second.end(), &format!("there is no `{sign}{sign}` operator"), &help)
        }
        (TokenKind::Number, [dot, fraction, ..])
            if dot.text == "."
                && fraction.kind == TokenKind::Number
                && previous.is_none_or(|previous| previous.text != ".") =>
        {
            let number = abbreviate(&input.text[token.start..fraction.end()]);
            let message = format!("`{number}` is not an integer, and there are no floating-point numbers");
            refuse(fraction.end(), &message, "scale to integers; a fraction as a game value is `value(\"3/2\")`")
        }
        _ => Ok(()),
    }
}

/// Whether two tokens spell `++` or `--`.
fn is_step(first: &Token, second: &Token) -> bool {
    matches!(first.text, "+" | "-") && second.text == first.text && second.start == first.end()
}

/// Tells `i--` and the statement `--i` from `a--b`. Both would otherwise parse, the first by joining the next line.
fn is_decrement(input: Input, previous: Option<&Token>, minus: &Token, after: &[Token]) -> bool {
    let ends_after = |last: &Token, rest: &[Token]| {
        rest.first()
            .is_none_or(|next| next.kind == TokenKind::Close || next.text == ";" || breaks_line(input, last, next))
    };
    let starts_statement = previous.is_none_or(|previous| {
        matches!(previous.text, "{" | ";") || (ends_operand(previous) && breaks_line(input, previous, minus))
    });
    match after {
        [name, rest @ ..] if starts_statement => name.kind == TokenKind::Name && ends_after(name, rest),
        _ => ends_after(minus, after),
    }
}

fn ends_operand(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Name | TokenKind::Number | TokenKind::Text | TokenKind::Close)
}

fn breaks_line(input: Input, first: &Token, second: &Token) -> bool {
    input.text[first.end()..second.start].contains(is_line_break)
}
