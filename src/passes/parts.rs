//! Finds the moves that build positions of their own game only to move to them, through a `let` or a small function.
//! Such a move then names its parts as keys, as if their sum had been written in the `move` itself.

use hashbrown::HashMap;

use super::runs::MOST_PARTS;
use super::simplify::remove_unused;
use super::write_counts;
use crate::ir::{
    self, Call, Function, FunctionId, GameId, Op, Operand, Operation, Part, Primitive, Program, Register, Routine,
    Target,
};

/// `function` is a copy of `body`, which is that of a game.
pub fn name_parts(program: &Program, body: FunctionId, function: &mut Function) {
    let Some((id, game)) = program.games.iter().enumerate().find(|(_, game)| game.body == body) else { return };
    if game.by_side || !game.features.is_impartial() || game.parameters.iter().any(|parameter| parameter.fixed) {
        return;
    }
    let (own, writes) = (GameId(id), write_counts(function));
    let is_steady = |operand: &Operand| operand.register().is_none_or(|it| writes[it.index()] == 1);
    // For each register that holds such a position, the keys of its parts.
    let mut built: HashMap<Register, Vec<Vec<Operand>>> = HashMap::new();
    ir::walk_mut(&mut function.body, &mut |op| {
        let keys_of = |operand: &Operand| built.get(&operand.register()?).cloned();
        match op {
            Op::Routine(call) if call.results.len() == 1 && writes[call.results[0].index()] == 1 => {
                let keys = match call.routine {
                    Routine::Primitive(Primitive::Position(game)) if game == own => {
                        call.arguments.iter().all(is_steady).then(|| vec![call.arguments.clone()])
                    }
                    Routine::Primitive(Primitive::AddPositions) => {
                        call.arguments.iter().map(keys_of).collect::<Option<Vec<_>>>().map(|parts| parts.concat())
                    }
                    _ => None,
                };
                built.extend(keys.filter(|keys| keys.len() <= MOST_PARTS).map(|keys| (call.results[0], keys)));
            }
            Op::Move(option) => {
                let keys = |part: &Part| if let Part::Position(operand) = part { keys_of(operand) } else { None };
                if let Some(keys) = option.parts.iter().map(keys).collect::<Option<Vec<_>>>() {
                    let call = |key| Part::Call(Call { game: own, target: Target::Own, key });
                    option.parts = keys.concat().into_iter().map(call).collect();
                }
            }
            _ => {}
        }
    });
    if !built.is_empty() {
        remove_unused(function, &|op| op.results().first().is_some_and(|result| built.contains_key(result)));
    }
}

/// A sum is the same in any order, so `g(min(a, b)) + g(max(a, b))` is `g(a) + g(b)`.
pub fn drop_order(function: &mut Function) {
    let (writes, mut extremes) = (write_counts(function), HashMap::new());
    let is_steady = |operand: Operand| operand.register().is_none_or(|it| writes[it.index()] == 1);
    ir::walk_mut(&mut function.body, &mut |op| match op {
        &mut Op::Compute { result, operation: operation @ (Operation::Min | Operation::Max), left, right, .. }
            if [result.into(), left, right].into_iter().all(is_steady) =>
        {
            extremes.insert(result, (operation, [left, right]));
        }
        Op::Move(option) => {
            if let [Part::Call(a), Part::Call(b)] = &mut option.parts[..]
                && (a.game, &a.target) == (b.game, &b.target)
                && let ([a], [b]) = (&mut a.key[..], &mut b.key[..])
                && let [Some(&(one, [x, y])), Some(&(other, pair))] = [*a, *b].map(|it| extremes.get(&it.register()?))
                && one != other
                && (pair == [x, y] || pair == [y, x])
            {
                (*a, *b) = (x, y);
            }
        }
        _ => {}
    });
    remove_unused(function, &|_| false);
}
