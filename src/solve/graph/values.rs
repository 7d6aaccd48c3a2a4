//! The canonical forms of positions. An impartial part is the nimber of its Grundy value.

use hashbrown::HashMap;

use super::pruned;
use crate::data::Side;
use crate::diagnostic::Diagnostic;
use crate::ir::{Ending, Features};
use crate::machine::{Fault, Machine, Result, Trace};
use crate::solve::fold::in_the_way;
use crate::store::Position;
use crate::strategy::Method;
use crate::theory::game_graph::Recurrence;
use crate::theory::partisan::Value;

const HELP: &str = "ask for its `outcome`, with the side that starts if it has sides";

/// The value of a position that is no compound. A cycle fails as loopy.
pub fn value(machine: &mut Machine, position: Position) -> Result<Value> {
    machine.note(Method::Values);
    let mut total = Value::ZERO;
    for (part, mut copies) in machine.store.positions.terms(position) {
        let wanted = ("value", "`outcome` handles cycles, in sums too");
        let (mut power, values) =
            (super::solve(&mut Canonical(machine), part, |it| it, wanted)?, &mut machine.store.values);
        while copies > 0 {
            total = if copies % 2 == 1 { values.add(total, power)? } else { total };
            copies /= 2;
            power = if copies > 0 { values.add(power, power)? } else { power };
        }
    }
    Ok(total)
}

#[derive(Default)]
struct Known(HashMap<Position, Value>);

struct Canonical<'a>(&'a mut Machine);

enum Kept {
    Value(Value),
    /// For each side, the number of parts in each option.
    Options([Vec<usize>; 2]),
}

impl AsRef<Machine> for Canonical<'_> {
    fn as_ref(&self) -> &Machine {
        self.0
    }
}

impl Recurrence for Canonical<'_> {
    type Node = Position;
    type Answer = Value;
    type Kept = Kept;
    type Error = Fault;

    fn answers(&mut self) -> &mut HashMap<Position, Value> {
        &mut self.0.caches.get::<Known>().0
    }

    fn expand(&mut self, position: Position) -> Result<(Kept, Vec<Position>)> {
        let (features, machine) = (self.0.store.positions.features(position), &mut *self.0);
        let refusal = |why: &str| {
            let name = machine.store.brief_position(position);
            Diagnostic::new(format!("`{name}` has no value: {why}")).help(HELP).into()
        };
        if position == Position::VICTORY {
            return Err(refusal("it ends the whole game, where a value describes play until someone cannot move"));
        } else if features.has(Features::SCORE) {
            return Err(refusal("its game has `score` or `gain`, so it has a `score` instead"));
        } else if features.has(Features::AGAIN) {
            return Err(refusal("its game has `again`, where a value describes play in strict turns"));
        } else if features.is_impartial() && !features.has(Features::WIN) {
            return match machine.isolated(|machine| pruned::nimber(machine, position)) {
                Err(Fault::Loopy(failure)) => Err(Fault::Loopy(failure.lacking("value"))),
                nimber => Ok((Kept::Value(machine.store.values.nimber(nimber?)?), Vec::new())),
            };
        }
        let (mut sizes, mut children) = ([Vec::new(), Vec::new()], Vec::new());
        for side in [Side::Left, Side::Right] {
            let ending = super::list_parts(machine, position, side, &mut sizes[side as usize], &mut children)?;
            if let Some(end) = ending.filter(|end| end.ending != Ending::Lose) {
                let solving = || Trace::Solving(machine.store.brief_position(position));
                return Err(in_the_way(end, "value", HELP).traced(solving));
            }
        }
        Ok((Kept::Options(sizes), children))
    }

    fn combine(&mut self, _: Position, kept: Kept, answers: &[Value]) -> Result<Value> {
        let sizes = match kept {
            Kept::Value(value) => return Ok(value),
            Kept::Options(sizes) => sizes,
        };
        self.0.record.positions += 1;
        let (values, mut answers, mut options) = (&mut self.0.store.values, answers.iter(), [Vec::new(), Vec::new()]);
        for (sizes, options) in sizes.iter().zip(&mut options) {
            for &size in sizes {
                options.push(answers.by_ref().take(size).try_fold(Value::ZERO, |sum, &part| values.add(sum, part))?);
            }
        }
        Ok(values.with_options(&options[0], &options[1])?)
    }
}
