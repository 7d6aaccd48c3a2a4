//! Turns pest's pairs into the syntax tree: items, definitions, types and patterns here, the rest in the sibling
//! modules. It also measures the tree as it grows, and refuses one deeper than [`MAX_DEPTH`].

use pest::iterators::Pairs;

use super::ast::{
    Block, Definition, DefinitionKind, Import, Item, Name, Parameter, Pattern, PatternKind, Statement, StatementKind,
    TypeName,
};
use super::{Input, MAX_DEPTH, Rule, literals};
use crate::diagnostic::{Diagnostic, ErrorKind, Span};

pub(super) type Pair<'a> = pest::iterators::Pair<'a, Rule>;
pub(super) type Built<T> = Result<T, Diagnostic>;

pub(super) struct Builder<'a> {
    pub input: Input<'a>,
    /// The greatest height among the finished parts of the node being built.
    tallest: usize,
    /// How many calls of [`Builder::descend`] are under way. It stops a descent before any height is known.
    recursion: usize,
}

impl<'a> Builder<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Builder { input, tallest: 0, recursion: 0 }
    }

    pub fn item(&mut self, pairs: Pairs<'a, Rule>) -> Built<Item> {
        let pair = pairs.flat_map(Children::of).next().expect("the grammar requires an item");
        Ok(match pair.as_rule() {
            Rule::game | Rule::function => Item::Definition(self.definition(pair)?),
            Rule::import => Item::Import(self.import(pair)?),
            _ => Item::Statement(self.statement(pair)?),
        })
    }

    fn definition(&mut self, pair: Pair<'a>) -> Built<Definition> {
        let span = self.span(&pair);
        let is_game = pair.as_rule() == Rule::game;
        let mut children = Children::of(pair);
        let kind = match children.optional(Rule::memo_word) {
            Some(_) => DefinitionKind::Memo,
            None if is_game => DefinitionKind::Game,
            None => DefinitionKind::Function,
        };
        let name = self.name(&children.required());
        let parameters = Children::of(children.required()).map(|pair| self.parameter(pair)).collect::<Built<_>>()?;
        let result = self.annotation(&mut children)?;
        let drawing = children.optional(Rule::label).map(|pair| self.wrapped_expression(pair)).transpose()?;
        let body = match children.optional(Rule::block) {
            Some(block) => self.block(block)?,
            None => {
                let value = self.expression(children.required())?;
                let span = value.span;
                Block {
                    statements: vec![Statement { kind: StatementKind::Expr(value), clauses: Vec::new(), span }],
                    span,
                }
            }
        };
        Ok(Definition { kind, name, parameters, result, drawing, body, span })
    }

    fn parameter(&self, pair: Pair<'a>) -> Built<Parameter> {
        let mut children = Children::of(pair);
        let is_var = children.optional(Rule::var_word).is_some();
        Ok(Parameter { is_var, name: self.name(&children.required()), annotation: self.annotation(&mut children)? })
    }

    fn import(&self, pair: Pair<'a>) -> Built<Import> {
        let written = Children::of(pair).required();
        let quoted = written.as_rule() == Rule::string;
        let mut target = self.name(&written);
        if quoted {
            target.text = literals::string(self.input, target.span)?;
        }
        Ok(Import { target, quoted })
    }

    /// The type that comes next, if one does.
    pub fn annotation(&self, children: &mut Children<'a>) -> Built<Option<TypeName>> {
        children.optional(Rule::type_name).map(|pair| self.type_name(pair)).transpose()
    }

    fn type_name(&self, pair: Pair<'a>) -> Built<TypeName> {
        let form = Children::of(pair).required();
        if form.as_rule() == Rule::name {
            return Ok(TypeName::Named(self.name(&form)));
        }
        let mut children = Children::of(form.clone());
        let first = self.type_name(children.required())?;
        let mut others = children.map(|pair| self.type_name(pair)).collect::<Built<Vec<_>>>()?;
        if form.as_rule() == Rule::list_type {
            return Ok(match others.pop() {
                Some(value) => TypeName::Map(Box::new(first), Box::new(value)),
                None => TypeName::List(Box::new(first)),
            });
        }
        others.insert(0, first);
        self.tuple_or_single(&form, others, TypeName::Tuple)
    }

    pub fn pattern(&self, pair: Pair<'a>) -> Built<Pattern> {
        let span = self.span(&pair);
        let mut children = Children::of(pair);
        let name = children.optional(Rule::name).map(|pair| self.name(&pair));
        let parts = |list| Children::of(list).map(|pair| self.pattern(pair)).collect::<Built<Vec<_>>>();
        let kind = match name {
            Some(name) => match children.next() {
                Some(list) => PatternKind::Position(name, parts(list)?),
                None if name.text == "_" => PatternKind::Ignore,
                None => PatternKind::Name(name.text),
            },
            None => match children.required() {
                list if list.as_rule() == Rule::list_pattern => PatternKind::List(parts(list)?),
                list => {
                    let tuple = |parts| Pattern { kind: PatternKind::Tuple(parts), span };
                    self.tuple_or_single(&list, parts(list.clone())?, tuple)?.kind
                }
            },
        };
        Ok(Pattern { kind, span })
    }

    /// What the parentheses `pair` hold: a tuple of `parts`, or the only one.
    pub fn tuple_or_single<T>(&self, pair: &Pair, mut parts: Vec<T>, tuple: impl FnOnce(Vec<T>) -> T) -> Built<T> {
        if parts.len() > 1 {
            return Ok(tuple(parts));
        }
        let has_comma = pair.clone().into_inner().any(|child| child.as_rule() == Rule::comma);
        if !has_comma && let Some(only) = parts.pop() {
            return Ok(only);
        }
        let error = Diagnostic::new("a tuple has two or more parts").at(self.span(pair));
        Err(error.help("a single part needs no comma; a list, `[x]`, can have any length"))
    }

    pub fn name(&self, pair: &Pair) -> Name {
        Name { text: pair.as_str().to_owned(), span: self.span(pair) }
    }

    /// The span of `pair`, without the blanks that pest includes when a rule ends in an optional part.
    pub fn span(&self, pair: &Pair) -> Span {
        let start = pair.as_span().start();
        self.input.span(start..start + pair.as_str().trim_end_matches(' ').len())
    }

    /// Runs `build`, and also returns the greatest height that it recorded.
    pub fn measure<T>(&mut self, build: impl FnOnce(&mut Self) -> Built<T>) -> Built<(T, usize)> {
        let outer = std::mem::take(&mut self.tallest);
        let built = build(self)?;
        Ok((built, std::mem::replace(&mut self.tallest, outer)))
    }

    /// Records the height of a finished part of the node being built.
    pub fn record(&mut self, height: usize, span: Span) -> Built<()> {
        self.tallest = self.tallest.max(height);
        check_depth(height, span)
    }

    /// Runs `build` one level further down the tree.
    pub fn descend<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> Built<T>) -> Built<T> {
        self.recursion += 1;
        check_depth(self.recursion, span)?;
        let built = build(self);
        self.recursion -= 1;
        built
    }
}

pub(super) fn check_depth(depth: usize, span: Span) -> Built<()> {
    if depth > MAX_DEPTH { Err(too_deep(span)) } else { Ok(()) }
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(format!("operators or clauses are chained deeper than the limit of {MAX_DEPTH}"))
        .with_kind(ErrorKind::Limit)
        .at(span)
        .help("name the parts with `let`, or put them in a list for `sum`, `any` or `all`")
}

/// The children of a pair, without the tokens that tell nothing.
#[derive(Clone)]
pub(super) struct Children<'a> {
    upcoming: Option<Pair<'a>>,
    rest: Pairs<'a, Rule>,
}

impl<'a> Children<'a> {
    pub fn of(pair: Pair<'a>) -> Self {
        let mut rest = pair.into_inner();
        Children { upcoming: rest.find(is_significant), rest }
    }

    pub fn peek(&self) -> Option<&Pair<'a>> {
        self.upcoming.as_ref()
    }

    /// The child after the next one.
    pub fn peek_second(&self) -> Option<Pair<'a>> {
        self.rest.clone().find(is_significant)
    }

    /// Takes the next child if it is a `rule`.
    pub fn optional(&mut self, rule: Rule) -> Option<Pair<'a>> {
        if self.peek()?.as_rule() == rule { self.next() } else { None }
    }

    /// Takes a child that the grammar guarantees.
    pub fn required(&mut self) -> Pair<'a> {
        self.next().expect("the grammar requires another child here")
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        std::mem::replace(&mut self.upcoming, self.rest.find(is_significant))
    }
}

fn is_significant(pair: &Pair) -> bool {
    use Rule::*;
    let punctuation = matches!(
        pair.as_rule(),
        EOI | statement_end
            | arrow
            | colon
            | comma
            | equals
            | open_brace
            | open_paren
            | close_brace
            | close_bracket
            | close_paren
    );
    let reserved_word = matches!(
        pair.as_rule(),
        else_word
            | fn_word
            | for_word
            | game_word
            | if_word
            | import_word
            | in_word
            | let_word
            | move_word
            | return_word
            | while_word
    );
    let other_word = matches!(
        pair.as_rule(),
        as_word
            | gain_word
            | showing_word
            | to_word
            | with_word
            | check_word
            | explain_word
            | guess_word
            | plot_word
            | score_word
            | table_word
            | winner_word
    );
    !(punctuation || reserved_word || other_word)
}
