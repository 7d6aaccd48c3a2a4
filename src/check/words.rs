//! Statement words that also name a variable or a function.
//!
//! To the grammar, `table[i]`, `guess - 1` and `check(n)` are statements with a keyword. Where a value is wanted and
//! the word names something that can be used in that way, the text is read again as an expression.

use super::FileChecker;
use crate::diagnostic::Span;
use crate::ir::Type;
use crate::syntax::ast::{Expr, Statement, StatementKind};
use crate::syntax::parse_expression;

impl FileChecker<'_> {
    /// The expression that a statement whose value is wanted must have been meant as, if there is one.
    pub(super) fn as_expression(&self, statement: &Statement) -> Option<Expr> {
        use StatementKind::*;
        let starts_with_keyword =
            matches!(statement.kind, Check(_) | Table(_) | Plot { .. } | Guess(_) | Explain { .. })
                || matches!(statement.kind, Score { .. } | Winner(_) | Win | Lose | Draw);
        let text = self.sources.text(statement.span);
        if !starts_with_keyword || !statement.clauses.is_empty() {
            return None;
        }
        let (word, rest) = text.split_at(text.find(|it: char| !it.is_ascii_lowercase()).unwrap_or(text.len()));
        let is_meant = match rest.chars().next() {
            Some('(') => self.takes_other_than_condition(word),
            None | Some('[' | '-') => self.is_variable(word),
            Some(_) => rest.trim_start().starts_with("- ") && self.is_variable(word),
        };
        is_meant.then(|| parse_expression(text, statement.span)).flatten()
    }

    fn is_variable(&self, word: &str) -> bool {
        self.body.visible.get(word).is_some_and(|locals| !locals.is_empty())
            || self.undefined.names.contains(word)
            || matches!(self.checker.find_variable(self.scope, word), Ok(Some(_)))
    }

    /// Whether a function has this name. `check(condition)` stays a statement even so.
    fn takes_other_than_condition(&self, word: &str) -> bool {
        let Ok(Some(id)) = self.checker.find_call(self.scope, word) else { return self.undefined.names.contains(word) };
        !matches!(&self.checker.definitions[id.0].parameters[..], [only] if word == "check" && only.ty == Type::Bool)
    }

    /// The help for a `check` that was perhaps meant as a use of something named `check`.
    pub(super) fn help_with_check(&self, statement: Span) -> Option<&'static str> {
        let is_named = self.is_variable("check") || self.takes_other_than_condition("check");
        (is_named && self.sources.text(statement)["check".len()..].starts_with(['(', '['])).then_some(
            "at the start of a statement `check` is a keyword; to use your own, put it in parentheses: `(check(x))`",
        )
    }
}
