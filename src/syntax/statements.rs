//! Builds blocks, statements and their clauses, and refuses clauses on the statements that take none.

use super::ast::{Block, Clause, Expr, MoveTarget, Side, Statement, StatementKind};
use super::builder::{Builder, Built, Children, Pair, check_depth};
use super::characters::is_blank;
use super::operators::arithmetic;
use super::{Input, Rule};
use crate::diagnostic::Diagnostic;

impl<'a> Builder<'a> {
    pub fn block(&mut self, pair: Pair<'a>) -> Built<Block> {
        let span = self.span(&pair);
        let mut statements: Vec<Statement> = Vec::new();
        for child in Children::of(pair) {
            if let Some(previous) = statements.last() {
                refuse_detached_minus(self.input, self.input.range(previous.span).start, child.as_span().start())?;
            }
            statements.push(self.statement(child)?);
        }
        Ok(Block { statements, span })
    }

    pub fn statement(&mut self, pair: Pair<'a>) -> Built<Statement> {
        let span = self.span(&pair);
        let mut children = Children::of(pair);
        let mut head = children.required();
        let mut side = None;
        if head.as_rule() == Rule::sided {
            let mut parts = Children::of(head);
            side = Some(if parts.required().as_str() == "left" { Side::Left } else { Side::Right });
            head = parts.required();
        }
        let own_span = self.span(&head).to(span);
        self.check_clauses(&head, &children)?;
        let ((kind, clauses), height) = self.measure(|builder| {
            let mut clauses = Vec::new();
            let mut kind = match side {
                Some(side) if head.as_rule() == Rule::block => StatementKind::Sided(side, builder.block(head)?),
                _ => builder.statement_kind(head, &mut clauses)?,
            };
            clauses.extend(builder.clauses(&mut children)?);
            if let Some(destination) = children.next() {
                builder.set_destination(&mut kind, destination)?;
            }
            Ok((kind, clauses))
        })?;
        self.record(height + clauses.len(), span)?;
        Ok(match (side, kind) {
            (Some(side), kind @ StatementKind::Move { .. }) => {
                let block = Block { statements: vec![Statement { kind, clauses, span: own_span }], span: own_span };
                Statement { kind: StatementKind::Sided(side, block), clauses: Vec::new(), span }
            }
            (_, kind) => Statement { kind, clauses, span },
        })
    }

    /// Builds a statement up to its clauses. A `return` may turn out to hold the first of them.
    fn statement_kind(&mut self, pair: Pair<'a>, clauses: &mut Vec<Clause>) -> Built<StatementKind> {
        let (rule, text) = (pair.as_rule(), pair.as_str());
        let children = &mut Children::of(pair);
        Ok(match rule {
            Rule::evaluation => {
                let target = self.next_expression(children)?;
                let Some(sign) = children.next() else { return Ok(StatementKind::Expr(target)) };
                let operator = arithmetic(sign.as_str().trim_end_matches('=')).map(|(operator, _)| operator);
                StatementKind::Assign { target, operator, value: self.next_expression(children)? }
            }
            Rule::binding => StatementKind::Let {
                is_var: children.optional(Rule::var_word).is_some(),
                pattern: self.pattern(children.required())?,
                annotation: self.annotation(children)?,
                value: self.next_expression(children)?,
            },
            Rule::for_loop => {
                let ((clauses, body), height) = self.measure(|builder| {
                    let first = Clause::For(builder.pattern(children.required())?, builder.next_expression(children)?);
                    let clauses: Vec<_> = std::iter::once(first).chain(builder.clauses(children)?).collect();
                    Ok((clauses, builder.block(children.required())?))
                })?;
                self.record(height + clauses.len() - 1, body.span)?;
                StatementKind::For { clauses, body }
            }
            Rule::while_loop => StatementKind::While {
                condition: self.next_expression(children)?,
                body: self.block(children.required())?,
            },
            Rule::break_word => StatementKind::Break,
            Rule::continue_word => StatementKind::Continue,
            Rule::return_statement => match children.peek().cloned().map(Children::of) {
                Some(mut parts) if is_clause(&parts) && parts.peek_second().is_none() => {
                    clauses.extend(self.clauses(&mut parts)?);
                    StatementKind::Return(None)
                }
                _ => StatementKind::Return(self.optional_expression(children)?),
            },
            Rule::move_statement => self.move_statement(children)?,
            Rule::verdict => match text {
                "lose" => StatementKind::Lose,
                "win" => StatementKind::Win,
                _ => StatementKind::Draw,
            },
            Rule::winner_statement => StatementKind::Winner(self.next_expression(children)?),
            Rule::score_statement => StatementKind::Score {
                points: self.next_expression(children)?,
                to: self.optional_expression(children)?,
            },
            Rule::check_statement => StatementKind::Check(self.next_expression(children)?),
            Rule::table_statement => StatementKind::Table(self.expressions(children)?),
            Rule::plot_statement => StatementKind::Plot { subject: self.next_expression(children)?, file: None },
            Rule::guess_statement => StatementKind::Guess(self.next_expression(children)?),
            Rule::explain_statement => StatementKind::Explain {
                position: self.next_expression(children)?,
                side: self.optional_expression(children)?,
            },
            _ => unreachable!("the grammar has no statement {rule:?}"),
        })
    }

    fn move_statement(&mut self, children: &mut Children<'a>) -> Built<StatementKind> {
        let target = match children.optional(Rule::replacements).map(Children::of) {
            Some(mut parts) => {
                let mut replacements = Vec::new();
                while let Some(name) = parts.next() {
                    replacements.push((self.name(&name), self.next_expression(&mut parts)?));
                }
                MoveTarget::With(replacements)
            }
            None => MoveTarget::Position(self.next_expression(children)?),
        };
        let gain = children.optional(Rule::gain).map(|pair| self.wrapped_expression(pair)).transpose()?;
        let again = children.optional(Rule::again_word).is_some();
        let label = children.optional(Rule::label).map(|pair| self.wrapped_expression(pair)).transpose()?;
        let shown = children.optional(Rule::shown).map(|pair| self.wrapped_expression(pair)).transpose()?;
        Ok(StatementKind::Move { target, gain, again, label, shown: shown.map(Box::new) })
    }

    fn set_destination(&mut self, kind: &mut StatementKind, destination: Pair<'a>) -> Built<()> {
        let help = match kind {
            StatementKind::Plot { file, .. } => {
                *file = Some(self.wrapped_expression(destination)?);
                return Ok(());
            }
            StatementKind::Score { .. } => "the side comes before the clauses: `score e to S if c`",
            _ => "only `plot` writes `to` a file; a range is written `a..=b`",
        };
        Err(Diagnostic::new("`to` does not belong here").at(self.span(&destination)).help(help))
    }

    /// Builds the clauses that come next, which may be none.
    pub fn clauses(&mut self, children: &mut Children<'a>) -> Built<Vec<Clause>> {
        let mut clauses = Vec::new();
        while is_clause(children) {
            let pair = children.required();
            check_depth(clauses.len() + 1, self.span(&pair))?;
            let rule = pair.as_rule();
            let parts = &mut Children::of(pair);
            clauses.push(match rule {
                Rule::for_clause => Clause::For(self.pattern(parts.required())?, self.next_expression(parts)?),
                Rule::let_clause => Clause::Let(self.pattern(parts.required())?, self.next_expression(parts)?),
                _ => Clause::If(self.next_expression(parts)?),
            });
        }
        Ok(clauses)
    }

    fn check_clauses(&self, head: &Pair, clauses: &Children<'a>) -> Built<()> {
        let refuse =
            |clause: &Pair, message: &str, help: &str| Err(Diagnostic::new(message).at(self.span(clause)).help(help));
        let (Some(first), true) = (clauses.peek(), is_clause(clauses)) else { return Ok(()) };
        match head.as_rule() {
            Rule::binding => refuse(
                first,
                "`let` and `var` take no trailing clauses",
                "a choice is `let x = if c { a } else { b }`, and a list is `let xs = [e for x in ys]`",
            ),
            Rule::for_loop => refuse(
                first,
                "a statement with a block takes no trailing clauses",
                "those of a loop come before its block: `for x in xs if c { ... }`",
            ),
            Rule::while_loop | Rule::block => refuse(
                first,
                "a statement with a block takes no trailing clauses",
                "put the statement inside a block of `if` or `for`, or start a new line here",
            ),
            Rule::break_word | Rule::continue_word => {
                match clauses.clone().find(|pair| pair.as_rule() == Rule::for_clause) {
                    Some(clause) => {
                        let word = head.as_str();
                        let message =
                            format!("`{word}` takes no `for` clause, since it is unclear which loop it would mean");
                        refuse(&clause, &message, &format!("write `{word} if any(c for x in xs)`"))
                    }
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    fn optional_expression(&mut self, children: &mut Children<'a>) -> Built<Option<Expr>> {
        children.next().map(|pair| self.expression(pair)).transpose()
    }
}

/// Refuses `- b` at byte `start`, on a line indented under the statement at byte `previous`. It parses as a statement
/// of its own, and would silently drop out of the difference that was meant.
pub(super) fn refuse_detached_minus(input: Input, previous: usize, start: usize) -> Built<()> {
    let is_spaced = |rest: &str| rest.starts_with(|next| is_blank(next) || matches!(next, '\n' | '\r' | '#'));
    if !input.text[start..].strip_prefix('-').is_some_and(is_spaced) {
        return Ok(());
    }
    let indentation = |start: usize| {
        let before = &input.text[..start];
        let trimmed = before.trim_end_matches(is_blank);
        (trimmed.is_empty() || trimmed.ends_with('\n')).then(|| before[trimmed.len()..].chars().count())
    };
    match (indentation(previous), indentation(start)) {
        (Some(above), Some(own)) if own > above => Err(input
            .error(start..start + 1, "this `-` starts a new statement, and does not continue the one above")
            .help("put the operator at the end of the previous line, or the whole expression in `( )`")),
        _ => Ok(()),
    }
}

/// Whether a clause comes next.
pub(super) fn is_clause(children: &Children) -> bool {
    children.peek().is_some_and(|pair| matches!(pair.as_rule(), Rule::for_clause | Rule::condition | Rule::let_clause))
}
