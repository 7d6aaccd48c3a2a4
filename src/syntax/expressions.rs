//! Builds the operands of expressions: literals, collections, calls and `if`, with their indices, fields and methods.

use super::ast::{Argument, Clause, Expr, ExprKind};
use super::builder::{Builder, Built, Children, Pair};
use super::operators::chained_range;
use super::statements::is_clause;
use super::{Rule, literals};
use crate::diagnostic::{Diagnostic, Span};

impl<'a> Builder<'a> {
    /// Builds an operand with its postfixes, and records its height.
    pub fn term(&mut self, children: &mut Children<'a>) -> Built<Expr> {
        let (mut term, mut height) = self.measure(|builder| builder.operand(children))?;
        height += 1;
        self.record(height, term.span)?;
        while let Some(postfix) = children.optional(Rule::index).or_else(|| children.optional(Rule::member)) {
            let postfix_span = self.span(&postfix);
            let span = term.span.to(postfix_span);
            let (kind, inner_height) = self.measure(|builder| match postfix.as_rule() {
                Rule::index => builder.index(Box::new(term), postfix),
                _ => builder.member(Box::new(term), postfix),
            })?;
            height = height.max(inner_height) + 1;
            self.record(height, postfix_span)?;
            term = Expr { kind, span };
        }
        Ok(term)
    }

    fn operand(&mut self, children: &mut Children<'a>) -> Built<Expr> {
        let pair = children.required();
        let mut span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::integer => ExprKind::Int(literals::integer(self.input, span, false)?),
            Rule::boolean => ExprKind::Bool(pair.as_str() == "true"),
            Rule::string => ExprKind::Str(literals::string(self.input, span)?),
            Rule::format => ExprKind::Format(Children::of(pair).map(|piece| self.piece(piece)).collect::<Built<_>>()?),
            Rule::name => match children.optional(Rule::arguments) {
                Some(arguments) => {
                    span = span.to(self.span(&arguments));
                    ExprKind::Call(self.name(&pair), self.arguments(arguments)?)
                }
                None => ExprKind::Name(pair.as_str().to_owned()),
            },
            Rule::group => {
                let parts = self.expressions(&mut Children::of(pair.clone()))?;
                self.tuple_or_single(&pair, parts, |parts| Expr { kind: ExprKind::Tuple(parts), span })?.kind
            }
            Rule::collection => self.collection(&mut Children::of(pair))?,
            Rule::condition => {
                let branches = children.required();
                span = span.to(self.span(&branches));
                self.conditional(pair, &mut Children::of(branches))?
            }
            rule => unreachable!("the grammar has no operand {rule:?}"),
        };
        Ok(Expr { kind, span })
    }

    /// A piece of an f-string.
    fn piece(&mut self, pair: Pair<'a>) -> Built<Expr> {
        if pair.as_rule() == Rule::hole {
            return self.hole(pair);
        }
        let span = self.input.span(pair.as_span().start()..pair.as_span().end());
        Ok(Expr { kind: ExprKind::Str(literals::unescape(self.input, span, true)?), span })
    }

    fn hole(&mut self, pair: Pair<'a>) -> Built<Expr> {
        let (span, mut children) = (self.span(&pair), Children::of(pair));
        let value = self.next_expression(&mut children)?;
        let Some(written) = children.next() else { return Ok(value) };
        let place = self.span(&written);
        let specifier = match Children::of(written).map(|piece| self.piece(piece)).collect::<Built<Vec<_>>>()? {
            mut pieces if matches!(pieces[..], [Expr { kind: ExprKind::Str(_), .. }]) => pieces.remove(0),
            pieces => Expr { kind: ExprKind::Format(pieces), span: place },
        };
        Ok(Expr { kind: ExprKind::Formatted { value: value.into(), specifier: specifier.into() }, span })
    }

    fn conditional(&mut self, first: Pair<'a>, children: &mut Children<'a>) -> Built<ExprKind> {
        let mut branches = Vec::new();
        let mut upcoming = Some(first);
        while let Some(condition) = upcoming {
            branches.push((self.wrapped_expression(condition)?, self.block(children.required())?));
            upcoming = children.optional(Rule::condition);
        }
        Ok(ExprKind::If { branches, otherwise: children.next().map(|block| self.block(block)).transpose()? })
    }

    fn collection(&mut self, children: &mut Children<'a>) -> Built<ExprKind> {
        if children.optional(Rule::empty_map).is_some() {
            return Ok(ExprKind::Map(Vec::new()));
        }
        let Some(first) = children.next() else { return Ok(ExprKind::List(Vec::new())) };
        let (first, height) = self.measure(|builder| builder.expression(first))?;
        self.record(height, first.span)?;
        if let Some(count) = children.optional(Rule::repetition) {
            return Ok(ExprKind::Repeat { item: Box::new(first), count: Box::new(self.wrapped_expression(count)?) });
        }
        if let Some(entries) = children.optional(Rule::entries) {
            return self.map(first, height, &mut Children::of(entries));
        }
        if is_clause(children) {
            let clauses = self.comprehension_clauses(children, height, first.span)?;
            return Ok(ExprKind::Comprehension { item: Box::new(first), clauses, bare: false });
        }
        let mut items = self.expressions(children)?;
        items.insert(0, first);
        Ok(ExprKind::List(items))
    }

    /// The rest of a map, after its first `key`.
    fn map(&mut self, key: Expr, key_height: usize, children: &mut Children<'a>) -> Built<ExprKind> {
        let (value, height) = self.measure(|builder| builder.next_expression(children))?;
        self.record(height, value.span)?;
        if is_clause(children) {
            let clauses = self.comprehension_clauses(children, height.max(key_height), key.span)?;
            return Ok(ExprKind::MapComprehension { key: Box::new(key), value: Box::new(value), clauses });
        }
        let mut entries = vec![(key, value)];
        while let Some(key) = children.next() {
            entries.push((self.expression(key)?, self.next_expression(children)?));
        }
        Ok(ExprKind::Map(entries))
    }

    /// Each clause is a level above the item, since later stages nest them.
    fn comprehension_clauses(
        &mut self,
        children: &mut Children<'a>,
        item_height: usize,
        item: Span,
    ) -> Built<Vec<Clause>> {
        let (clauses, height) = self.measure(|builder| builder.clauses(children))?;
        self.record(height.max(item_height) + clauses.len(), item)?;
        Ok(clauses)
    }

    fn arguments(&mut self, pair: Pair<'a>) -> Built<Vec<Argument>> {
        let children = &mut Children::of(pair);
        let mut arguments = Vec::new();
        while children.peek().is_some() {
            let is_var = children.optional(Rule::var_word).is_some();
            let (mut value, height) = self.measure(|builder| builder.next_expression(children))?;
            self.record(height, value.span)?;
            if let Some(last) = is_clause(children).then(|| children.clone().last()).flatten() {
                let span = value.span.to(self.span(&last));
                let clauses = self.comprehension_clauses(children, height, value.span)?;
                value = Expr { kind: ExprKind::Comprehension { item: Box::new(value), clauses, bare: true }, span };
            }
            arguments.push(Argument { is_var, value });
        }
        Ok(arguments)
    }

    fn index(&mut self, base: Box<Expr>, pair: Pair<'a>) -> Built<ExprKind> {
        let span = self.span(&pair);
        let mut children = Children::of(pair);
        let first = children.optional(Rule::expression).map(|pair| self.expression(pair)).transpose()?;
        let dots = children.optional(Rule::range);
        let end = children.next().map(|pair| self.expression(pair).map(Box::new)).transpose()?;
        let inclusive = dots.as_ref().is_some_and(|dots| dots.as_str() == "..=");
        Ok(match (first, dots) {
            (Some(Expr { kind: ExprKind::Range { start, end, inclusive }, .. }), None) => {
                ExprKind::Slice { base, start: Some(start), end: Some(end), inclusive }
            }
            (Some(Expr { kind: ExprKind::Range { .. }, .. }), Some(dots)) => {
                return Err(chained_range(self.span(&dots)));
            }
            (Some(index), None) => ExprKind::Index(base, Box::new(index)),
            _ if inclusive && end.is_none() => {
                return Err(Diagnostic::new("`..=` needs an end").at(span).help("a slice to the end is `xs[a..]`"));
            }
            (start, _) => ExprKind::Slice { base, start: start.map(Box::new), end, inclusive },
        })
    }

    fn member(&mut self, base: Box<Expr>, pair: Pair<'a>) -> Built<ExprKind> {
        let mut children = Children::of(pair);
        let member = children.required();
        let Some(arguments) = children.next() else {
            return member.as_str().parse().map(|field| ExprKind::Field(base, field)).map_err(|_| {
                let error = Diagnostic::new("this is not the number of a tuple's part").at(self.span(&member));
                error.help("the parts are `t.0`, `t.1` and so on")
            });
        };
        let plain = |Argument { is_var, value }| match is_var {
            true => Err(Diagnostic::new("a method takes no `var` argument").at(value.span).help("leave `var` out")),
            false => Ok(value),
        };
        let arguments = self.arguments(arguments)?.into_iter().map(plain).collect::<Built<_>>()?;
        Ok(ExprKind::Method(base, self.name(&member), arguments))
    }

    pub fn next_expression(&mut self, children: &mut Children<'a>) -> Built<Expr> {
        self.expression(children.required())
    }

    /// The expression that is all there is to `pair`, apart from a keyword or punctuation.
    pub fn wrapped_expression(&mut self, pair: Pair<'a>) -> Built<Expr> {
        self.next_expression(&mut Children::of(pair))
    }

    pub fn expressions(&mut self, children: &mut Children<'a>) -> Built<Vec<Expr>> {
        children.map(|pair| self.expression(pair)).collect()
    }
}
