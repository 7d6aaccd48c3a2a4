//! Lowers the bodies of games: their keys, their moves and their endings.

use std::sync::Arc;

use super::builder::{Builder, Sink, register};
use super::features::Term;
use super::values::{Ownership, Value};
use crate::check::tree::{self, DefinitionId, Kind, Node};
use crate::diagnostic::Span;
use crate::ir::{
    Call, Ending, Fold, Game, GameId, Heap, Link, Move, Op, Operand, Operation, Part, Primitive, Target, Type,
};

impl Builder<'_, '_> {
    pub fn game_of(&self, id: DefinitionId) -> (GameId, Arc<Game>) {
        let game = self.context.lowered.game(id).expect("games and `memo fn`s have tables");
        (game, self.context.program.games[game.0].clone())
    }

    /// The body of a game or a `memo fn`, whose parameters come from its key and its table.
    pub fn tabled_body(&mut self, game: &Game) {
        let (root, span) = (&self.body.root, self.body.span);
        self.function.parameters = self.registers(game.key_width);
        let mut key = self.function.parameters.clone().into_iter().map(Operand::from);
        if game.by_side {
            self.mover = key.next().unwrap_or(self.mover);
        }
        self.scoped(|it| {
            let mut fixed_words = 0..;
            for (index, parameter) in game.parameters.iter().enumerate() {
                let words = (!parameter.fixed).then(|| key.by_ref().take(parameter.ty.width()).collect::<Vec<_>>());
                it.locals[index] = Some(match &words {
                    Some(words) => it.of_key(words, &parameter.ty, span),
                    None => {
                        let value = it.fresh(&parameter.ty, Ownership::Stable);
                        value
                            .words
                            .iter()
                            .zip(&mut fixed_words)
                            .for_each(|(word, at)| it.emit(Op::LoadFixed(register(*word), at)));
                        value
                    }
                });
                it.locals[index].iter_mut().for_each(|value| value.ownership = Ownership::Stable);
                it.keys.push(words);
            }
            if let (true, Kind::Block { statements }) = (it.seeks_stand_in, &root.kind) {
                let count =
                    statements.iter().rposition(|node| it.context.has_stand_in(node)).map_or(0, |last| last + 1);
                return statements[..count].iter().for_each(|statement| it.statement(statement));
            }
            // An ending discards the moves before it, so those must not be followed until it is ruled out.
            if ends_after_move(root, &mut false) {
                it.skips_moves = true;
                it.statement(root);
                it.skips_moves = false;
            }
            it.statement(root);
        });
    }

    /// The value that the words of a key stand for.
    pub fn of_key(&mut self, words: &[Operand], ty: &Type, span: Span) -> Value {
        let leaves = ty.leaves().into_iter().zip(words).map(|(leaf, &word)| match leaf.is_counted() {
            true => self.primitive(Primitive::OfKey, vec![Value::plain(word, Type::Int)], leaf, span).words[0],
            false => word,
        });
        Value { words: leaves.collect(), ty: ty.clone(), ownership: Ownership::Owned }
    }

    /// The words of each argument of a call, with keys for lists. Those for which `skips` holds are left empty. With
    /// `lent`, fixed parameters keep their lists, and the caller is to release those values.
    fn argument_keys(
        &mut self,
        call: &tree::Call,
        skips: impl Fn(usize) -> bool,
        mut lent: Option<&mut Vec<Value>>,
    ) -> Vec<Vec<Operand>> {
        // A built-in heap's own moves need no validation.
        let is_builtin = self.definition.is_some_and(|own| self.context.is_builtin(own));
        let heap = if is_builtin { None } else { self.game_of(call.callee).1.heap };
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        for (index, argument) in call.arguments.iter().enumerate() {
            let unchanged =
                if let Kind::Local(local) = argument.kind { self.keys.get(local.0).cloned().flatten() } else { None };
            if heap.is_none() && (skips(index) || unchanged.is_some()) {
                keys.push(unchanged.unwrap_or_default());
                continue;
            }
            let value = self.value(argument);
            let value = self.protect(value, &call.arguments[index + 1..]);
            if let Some(lent) = &mut lent
                && self.game_of(call.callee).1.parameters[index].fixed
            {
                keys.push(value.words.clone());
                values.push(value.borrowed());
                lent.push(value);
                continue;
            }
            let key = value.ty.leaves().into_iter().zip(&value.words).map(|(leaf, &word)| match leaf.is_counted() {
                true => {
                    self.primitive(Primitive::KeyOf, vec![Value::plain(word, leaf.clone())], &Type::Int, call.span)
                        .words[0]
                }
                false => word,
            });
            keys.push(key.collect());
            values.push(value);
        }
        if let Some(heap) = heap {
            let is_doubtful =
                if heap == Heap::Nim { self.compute(Operation::Less, keys[0][0], 0.into()) } else { 1.into() };
            let arguments = values.iter().map(Value::borrowed).collect();
            self.when(is_doubtful, |it| {
                drop(it.primitive(Primitive::Validate(heap), arguments, &Type::Unit, call.span))
            });
        }
        values.into_iter().for_each(|value| self.release(value));
        keys
    }

    /// A position as a value.
    pub fn position(&mut self, call: &tree::Call) -> Value {
        let words =
            self.argument_keys(call, |_| false, None).concat().into_iter().map(|word| Value::plain(word, Type::Int));
        self.primitive(Primitive::Position(self.game_of(call.callee).0), words.collect(), &Type::Position, call.span)
    }

    /// A call as a table and a key, without the side. A `fold` of `None` is that of the running body. `lent` is
    /// for a call outside any body, and gets the values that the target borrows.
    pub fn table_call(&mut self, call: &tree::Call, fold: Option<Fold>, lent: Option<&mut Vec<Value>>) -> Call {
        let id = call.callee;
        let (game_id, game) = self.game_of(id);
        let link = self.link(&game, call).map(|fixed| Link {
            game: game_id,
            fixed,
            fold: fold.filter(|fold| *fold != Fold::Memo || self.definition != Some(id)),
        });
        let keys = self.argument_keys(call, |index| link.is_some() && game.parameters[index].fixed, lent);
        let words = |fixed| {
            keys.iter()
                .zip(&game.parameters)
                .filter(move |(_, it)| it.fixed == fixed)
                .flat_map(|(key, _)| key.clone())
                .collect()
        };
        let target = link.map_or_else(|| Target::Game(game_id, words(true)), |link| self.linked(id, link));
        Call { game: game_id, target, key: words(false) }
    }

    fn linked(&mut self, id: DefinitionId, link: Link) -> Target {
        if self.definition == Some(id) && link.fold.is_none() && link.fixed.iter().copied().eq(0..link.fixed.len()) {
            return Target::Own;
        }
        Target::Linked(self.links.iter().position(|known| *known == link).unwrap_or_else(|| {
            self.links.push(link);
            self.links.len() - 1
        }))
    }

    /// For each fixed word of the callee, which of this body's own it is, if all of them are.
    fn link(&self, callee: &Game, call: &tree::Call) -> Option<Vec<usize>> {
        let (own, mut words) = (self.game.as_ref()?, Vec::new());
        for (argument, _) in call.arguments.iter().zip(&callee.parameters).filter(|(_, parameter)| parameter.fixed) {
            let Kind::Local(local) = argument.kind else { return None };
            let width = own.parameters.get(local.0).filter(|parameter| parameter.fixed)?.ty.width();
            let first: usize = own.parameters[..local.0].iter().filter(|it| it.fixed).map(|it| it.ty.width()).sum();
            words.extend(first..first + width);
        }
        Some(words)
    }

    pub fn make_move(&mut self, written: &tree::Move, node: &Node) {
        let tree::Move { ref position, ref gain, again, ref label, ref shown } = *written;
        if self.skips_moves {
            return [position].into_iter().chain(gain).for_each(|operand| self.statement(operand));
        }
        self.scoped(|it| {
            let is_keyed = it.game.as_ref().is_some_and(|game| game.by_side);
            let next = if again || !is_keyed { it.mover } else { it.compute(Operation::Xor, it.mover, 1.into()) };
            let terms = it.context.terms(position);
            let is_sum = terms.len() > 1 || terms.iter().any(|term| matches!(term, Term::List(_)));
            let parts = terms.into_iter().map(|term| it.part(term, is_sum, next, node)).collect();
            let gain = gain.as_ref().map_or(0.into(), |gain| it.word(gain));
            let label = label.as_ref().map(|label| {
                let text = it.fresh(&Type::Str, Ownership::Owned);
                let ops = it.nested(|it| {
                    let mut values = it.values([label].into_iter().chain(shown));
                    let value = if shown.is_some() {
                        let pair = it.tuple(values);
                        it.new_list(&Type::list(pair.ty.clone()), vec![pair])
                    } else {
                        values.remove(0)
                    };
                    it.move_into(&text.words, value);
                });
                // The move takes the label over, so the owner is forgotten without an operation.
                it.nested(|it| it.give(text.clone()));
                (ops, register(text.words[0]))
            });
            let (loop_items, span) = (it.loop_items.clone(), node.span);
            it.emit(Op::Move(Box::new(Move { parts, next, gain, again, site: None, loop_items, label, span })));
        });
    }

    /// `solve_as`, which does nothing in a game's own body.
    pub fn stand_in(&mut self, position: &Node, node: &Node) -> Value {
        if self.seeks_stand_in {
            self.scoped(|it| {
                let term = it.context.game_call(position).map_or(Term::Other(position), Term::Game);
                let (next, gain, span) = (it.mover, 0.into(), node.span);
                let (parts, loop_items) = (vec![it.part(term, false, next, node)], Vec::new());
                it.emit(Op::Move(Box::new(Move {
                    parts,
                    next,
                    gain,
                    again: true,
                    site: None,
                    loop_items,
                    label: None,
                    span,
                })));
                it.emit(Op::End(Ending::Lose, 0.into(), span));
            });
        }
        self.fresh(&Type::Unit, Ownership::Stable)
    }

    fn part(&mut self, term: Term, in_sum: bool, next: Operand, whole: &Node) -> Part {
        match term {
            Term::Game(call) => {
                let game = self.game_of(call.callee).1;
                // A part that may have to be refused is built, which is where the refusal is.
                if in_sum && (game.opaque || game.features.barred_from_sums().is_some()) {
                    return Part::Position(self.position(call).words[0]);
                }
                let mut call = self.table_call(call, None, None);
                if game.by_side {
                    call.key.insert(0, next);
                }
                Part::Call(call)
            }
            Term::List(node) => {
                if let Some(keys) = self.keys_of_parts(node, next) {
                    return Part::Keys(keys);
                }
                let list = self.value(node);
                Part::List(self.protect(list, [whole]).words[0])
            }
            Term::Other(node) => Part::Position(self.word(node)),
        }
    }

    /// `sum(g(x) for ...)`, as the keys of its parts in one table, so that no position is built.
    fn keys_of_parts(&mut self, list: &Node, next: Operand) -> Option<Call> {
        let Kind::Comprehension { loops, .. } = &list.kind else { return None };
        // Each clause has the rest as its last child.
        let mut rest = std::iter::successors(Some(&**loops), |clause| clause.children().pop());
        let item = rest.find_map(|node| if let Kind::Yield { item } = &node.kind { Some(item) } else { None })?;
        let call = self.context.game_call(item)?;
        let (id, (game_id, game)) = (call.callee, self.game_of(call.callee));
        if game.opaque || game.features.barred_from_sums().is_some() || game.key_width == 0 {
            return None;
        }
        let fixed = self.link(&game, call)?;
        let keys = self.new_list(&Type::list(Type::Int), Vec::new()).words[0];
        self.send_items(list, Sink::Keys { list: keys, side: game.by_side.then_some(next) });
        Some(Call {
            game: game_id,
            target: self.linked(id, Link { game: game_id, fixed, fold: None }),
            key: vec![keys],
        })
    }

    pub fn end(&mut self, ending: Ending, points: Option<&Node>, side: Option<&Node>, span: Span) {
        let points = points.map(|points| self.word(points));
        let Some(side) = side else { return self.emit(Op::End(ending, points.unwrap_or(0.into()), span)) };
        let side = self.word(side);
        let is_mover = self.compute(Operation::Equal, side, self.mover);
        let opposed = |it: &mut Self| {
            let lost = points.map(|points| it.checked(Operation::Subtract, 0.into(), points, span));
            it.emit(Op::End(
                if lost.is_some() { Ending::Score } else { Ending::Beaten },
                lost.unwrap_or(0.into()),
                span,
            ));
        };
        self.branch(is_mover, |it| it.emit(Op::End(ending, points.unwrap_or(0.into()), span)), opposed);
    }
}

/// Whether an ending can be reached after a move. `moved` is whether one can have been listed so far.
pub fn ends_after_move(node: &Node, moved: &mut bool) -> bool {
    match &node.kind {
        Kind::For { .. } | Kind::While { .. } => *moved |= node.holds(&|node| matches!(node.kind, Kind::Move(_))),
        Kind::If { branches, otherwise } => {
            // A condition comes before all the later branches, while a branch excludes them.
            let (mut is_late, mut moved_in_branch) = (false, false);
            for branch in branches {
                is_late |= ends_after_move(&branch.condition, moved);
                let mut after = *moved;
                is_late |= ends_after_move(&branch.then, &mut after);
                moved_in_branch |= after;
            }
            is_late |= otherwise.as_ref().is_some_and(|otherwise| ends_after_move(otherwise, moved));
            *moved |= moved_in_branch;
            return is_late;
        }
        _ => {}
    }
    let is_late = node.children().into_iter().any(|child| ends_after_move(child, moved));
    *moved |= matches!(node.kind, Kind::Move(_));
    is_late || (*moved && matches!(node.kind, Kind::End { .. }))
}
