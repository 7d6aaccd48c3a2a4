//! Turns the place where the grammar got stuck into a message in the user's terms. No rule's name gets through.

use super::layout::{Layout, Prepared};
use super::lexer::{Token, TokenKind};
use super::{Input, Rule, abbreviate};
use crate::diagnostic::Diagnostic;

/// The surroundings of a syntax error.
pub(super) struct ErrorSite<'a> {
    pub input: Input<'a>,
    /// The token that does not fit. There is none at the end of a line or of the text.
    pub found: Option<Token<'a>>,
    /// The tokens of the innermost statement, up to the error.
    pub statement: &'a [Token<'a>],
    /// The first token of the statement before that one, in the same block.
    pub previous: Option<Token<'a>>,
    /// The tokens before the error, and those from it on.
    pub before: &'a [Token<'a>],
    pub after: &'a [Token<'a>],
    /// The index in `before` of the innermost bracket that is still open.
    opener: Option<usize>,
    expected: &'a [Rule],
}

impl<'a> ErrorSite<'a> {
    /// `position` is in the text of `item`, and `previous` is the index of the first token of the item before that.
    pub fn new(
        layout: &'a Layout<'a>,
        item: &Prepared,
        mut previous: Option<usize>,
        position: usize,
        expected: &'a [Rule],
    ) -> Self {
        let (tokens, offset) = (&layout.tokens, layout.tokens[item.tokens.start].start);
        let position = offset + position;
        let has_break = |from: usize, to: usize| item.text[from - offset..to - offset].contains('\n');
        let (before, after) = tokens.split_at(tokens.partition_point(|token| token.end() <= position));
        let found = match after.first() {
            Some(&token) if before.len() < item.tokens.end && !has_break(position.min(token.start), token.start) => {
                Some(token)
            }
            _ => None,
        };
        // Each open bracket is kept with the starts of the statement around it and of the one before that.
        let mut open: Vec<(usize, usize, Option<usize>)> = Vec::new();
        let mut start = item.tokens.start;
        for (index, token) in before.iter().enumerate().skip(start) {
            match token.kind {
                TokenKind::Open => open.push((index, start, previous)),
                TokenKind::Close => (_, start, previous) = open.pop().unwrap_or((index, start, previous)),
                _ => {}
            }
            let in_block = open.last().is_none_or(|&(opener, ..)| before[opener].text == "{");
            let gap_end = before.get(index + 1).map_or(position, |next| next.start);
            if in_block && matches!(token.text, "{" | ";") {
                (previous, start) = (None, index + 1);
            } else if has_break(token.end(), gap_end) {
                (previous, start) = (Some(start), index + 1);
            }
        }
        let (opener, previous) = (open.last().map(|&(opener, ..)| opener), previous.map(|index| tokens[index]));
        ErrorSite { input: layout.input, found, statement: &before[start..], previous, before, after, opener, expected }
    }

    /// The text of the token that does not fit, or nothing at the end of a line.
    pub fn found_text(&self) -> &'a str {
        self.found.map_or("", |token| token.text)
    }

    /// The text of the token `distance` places before the error, in the same statement.
    pub fn back(&self, distance: usize) -> &'a str {
        self.statement.iter().nth_back(distance - 1).map_or("", |token| token.text)
    }

    /// The text of the token `distance` places after the one that does not fit.
    pub fn ahead(&self, distance: usize) -> &'a str {
        self.after.get(distance).map_or("", |token| token.text)
    }

    /// The first word of the statement.
    pub fn head(&self) -> &'a str {
        self.statement.first().map_or(self.found_text(), |token| token.text)
    }

    /// The innermost open bracket, or nothing at the top level.
    pub fn bracket(&self) -> &'a str {
        self.opener.map_or("", |index| self.before[index].text)
    }

    /// The token just before the innermost open bracket.
    pub fn before_bracket(&self) -> Option<&Token<'a>> {
        self.before[..self.opener?].last()
    }

    pub fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    pub fn expects_operand(&self) -> bool {
        self.expects(Rule::expression) || self.expects(Rule::prefix)
    }

    /// An error at the token that does not fit, or at the last one if the line ended too soon.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        let place = self.found.as_ref().or(self.before.last());
        self.input.error(place.map_or(0..0, Token::range), message)
    }

    /// The plain message, of what was expected and what was found.
    pub fn unexpected(&self) -> Diagnostic {
        let found = match self.found {
            Some(token) if token.kind == TokenKind::Text => "a string".to_owned(),
            Some(token) => format!("`{}`", abbreviate(token.text)),
            None if self.after.is_empty() => "the end of the text".to_owned(),
            None => "the end of the line".to_owned(),
        };
        let mut wanted = self.wanted();
        let error = match wanted.pop() {
            None => self.error(format!("{found} does not belong here")),
            Some(only) if wanted.is_empty() => self.error(format!("expected {only}, but found {found}")),
            Some(last) => self.error(format!("expected {} or {last}, but found {found}", wanted.join(", "))),
        };
        // A bracket that is closed too late joins lines, and the error then shows far from its cause.
        match (self.opener.map(|index| self.before[index]), self.found) {
            (Some(opener), Some(found))
                if opener.text != "{" && self.input.text[opener.start..found.start].contains('\n') =>
            {
                error.label(self.input.span(opener.range()), format!("this `{}` is still open", opener.text))
            }
            _ => error,
        }
    }

    /// What could have come next, without the operators and clauses that almost always could.
    fn wanted(&self) -> Vec<&'static str> {
        const DESCRIPTIONS: &[(Rule, &str)] = &[
            (Rule::name, "a name"),
            (Rule::parameter, "a parameter's name"),
            (Rule::pattern, "a name or a pattern"),
            (Rule::type_name, "a type"),
            (Rule::string, "a quoted path"),
            (Rule::integer, "the number of a tuple's part"),
            (Rule::fn_word, "`fn`"),
            (Rule::in_word, "`in`"),
            (Rule::comma, "`,`"),
            (Rule::open_paren, "`(`"),
            (Rule::open_brace, "`{`"),
            (Rule::equals, "`=`"),
            (Rule::close_paren, "`)`"),
            (Rule::close_bracket, "`]`"),
            (Rule::close_brace, "`}`"),
        ];
        if self.expects(Rule::statement) || self.expects(Rule::lone_item) {
            return vec!["a statement"];
        }
        if self.expects_operand() {
            return vec!["an expression"];
        }
        if self.expects(Rule::statement_end) && !self.expects(Rule::open_brace) {
            return vec!["the end of the statement"];
        }
        let mut wanted: Vec<_> =
            DESCRIPTIONS.iter().filter(|(rule, _)| self.expects(*rule)).map(|(_, description)| *description).collect();
        if self.expects(Rule::colon) && self.expects(Rule::infix) {
            wanted.push("`:`");
        }
        wanted
    }
}
