//! Checks the statements that only a game's body has: moves, sides and endings.

use super::effects::Owner;
use super::tree::{Call, DefinitionId, Kind, LocalId, Move, Node};
use super::{FileChecker, Meaning, Nesting, Result};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Ending, Type, Word};
use crate::syntax::ast::{self, Comparison, DefinitionKind, MoveTarget, StatementKind};

impl FileChecker<'_> {
    /// The game whose body this is.
    pub(super) fn game(&self) -> Option<DefinitionId> {
        let Owner::Definition(id) = self.body.owner else { return None };
        (self.checker.definitions[id.0].kind == DefinitionKind::Game).then_some(id)
    }

    pub(super) fn game_statement(&mut self, kind: &StatementKind, span: Span) -> Result<Node> {
        let Some(game) = self.game() else {
            return Err(Diagnostic::new("moves and sides belong in a game's body")
                .at(span)
                .help("declare one: `game name(n) { ... }`"));
        };
        self.refuse_in_comprehension("a move or an ending", span)?;
        let end = |ending, points: Option<Node>, side: Option<Node>| {
            Ok(Node::statement(Kind::End { ending, points: points.map(Box::new), side: side.map(Box::new) }, span))
        };
        match kind {
            StatementKind::Sided(side, block) => {
                let first = Node::new(Kind::Mover, Type::Side, span).into();
                let rest = vec![(Comparison::Equal, Node::new(Kind::Word(*side as Word), Type::Side, span))];
                let condition = Node::new(Kind::Compare { first, rest }, Type::Bool, span);
                Ok(Node::when(condition, self.block(block, false)?, span))
            }
            StatementKind::Move { target, gain, again, label, shown } => {
                let position = match target {
                    MoveTarget::Position(position) => self.typed(position, &Type::Position)?,
                    MoveTarget::With(changes) => self.changed_position(game, changes, span)?,
                };
                let gain = gain.as_ref().map(|gain| self.typed(gain, &Type::Int)).transpose()?;
                let label = label.as_ref().map(|label| self.on_demand(|this| this.text(label))).transpose()?;
                let shown = shown.as_ref().map(|shown| self.on_demand(|this| this.typed(shown, &Type::Position)));
                let written = Move { position, gain, again: *again, label, shown: shown.transpose()? };
                Ok(Node::statement(Kind::Move(Box::new(written)), span))
            }
            StatementKind::Winner(side) => end(Ending::Win, None, Some(self.typed(side, &Type::Side)?)),
            StatementKind::Score { points, to } => {
                let points = self.value(points)?;
                let is_query = self.types.head(&points.ty) == Type::Position;
                let help = "at the start of a statement `score` is the ending; for the query, write `(score(p))`";
                let points = self.expect(points, &Type::Int);
                let points = points.map_err(|error| if is_query { error.help(help) } else { error })?;
                end(Ending::Score, Some(points), to.as_ref().map(|side| self.typed(side, &Type::Side)).transpose()?)
            }
            StatementKind::Win => end(Ending::Win, None, None),
            StatementKind::Draw => end(Ending::Draw, None, None),
            _ => end(Ending::Lose, None, None),
        }
    }

    /// What follows `as` in the head of a game.
    pub(super) fn drawing(&mut self, drawing: &ast::Expr) -> Result<Node> {
        self.body.is_drawing = true;
        let node = self.on_demand(|this| this.text(drawing));
        self.body.is_drawing = false;
        node
    }

    /// Checks what runs only when it is asked for, and so must leave no trace on the body.
    fn on_demand(&mut self, check: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Node> {
        let outer = self.body.nesting;
        self.body.nesting = Nesting { sealed: outer.sealed + 1, label_locals: Some(self.body.locals.len()), ..outer };
        let node = check(self);
        self.body.nesting = outer;
        node
    }

    /// The printed text of an expression of any type.
    fn text(&mut self, expr: &ast::Expr) -> Result<Node> {
        let node = self.value(expr)?;
        let is_text = self.types.head(&node.ty) == Type::Str;
        Ok(if is_text { node } else { Node::new(Kind::Format { pieces: vec![node] }, Type::Str, expr.span) })
    }

    /// `move with`: a call of the same game, whose other arguments are its parameters.
    fn changed_position(&mut self, game: DefinitionId, changes: &[(ast::Name, ast::Expr)], span: Span) -> Result<Node> {
        let signature = self.checker.definitions[game.0].clone();
        let mut arguments: Vec<Option<Node>> = vec![None; signature.parameters.len()];
        for (name, value) in changes {
            let Some(index) = signature.parameters.iter().position(|parameter| parameter.name == name.text) else {
                let error =
                    Diagnostic::new(format!("`{}` has no parameter `{}`", signature.name, name.text)).at(name.span);
                return Err(error
                    .note(self.signature_note(&signature))
                    .suggest(&name.text, signature.parameters.iter().map(|it| it.name.as_str())));
            };
            self.meanings.push((name.span, Meaning::Local { declared: self.body.locals[index].span }));
            if arguments[index].replace(self.typed(value, &signature.parameters[index].ty)?).is_some() {
                return Err(Diagnostic::new(format!("`{}` is replaced twice", name.text)).at(name.span));
            }
        }
        let arguments = arguments
            .into_iter()
            .enumerate()
            .map(|(index, changed)| changed.unwrap_or_else(|| self.use_local(LocalId(index), span)));
        Ok(Node::new(Kind::Call(Call { callee: game, arguments: arguments.collect(), span }), Type::Position, span))
    }
}
