//! The canonical forms of positions. An impartial part is the nimber of its Grundy value.

use hashbrown::HashMap;

use super::Method;
use super::search::Recurrence;
use crate::data::Side;
use crate::diagnostic::Diagnostic;
use crate::ir::{Ending, Features};
use crate::runtime::{Fault, Result, Runtime};
use crate::store::Position;
use crate::theory::partisan::Value;

const HELP: &str = "ask for its `outcome`, with the side that starts if it has sides";

impl Runtime {
    pub fn value(&mut self, position: Position) -> Result<Value> {
        self.refuse_wrapper(position, "value")?;
        self.note(Method::Values);
        self.store.positions.parts(position).into_iter().try_fold(Value::ZERO, |total, part| {
            let value = self.recur::<Canonical>(part)?;
            Ok(self.store.values.add(total, value)?)
        })
    }
}

struct Canonical;

impl Recurrence for Canonical {
    type Node = Position;
    type Answer = Value;
    /// The value if it needs no options; else for each side the number of parts in each option.
    type Kept = std::result::Result<Value, [Vec<usize>; 2]>;
    const WANTED: (&str, &str) = ("value", "`outcome` handles cycles, in sums too");

    fn known(runtime: &mut Runtime) -> &mut HashMap<Position, Value> {
        &mut runtime.solver.known.values
    }

    fn position(node: Position) -> Position {
        node
    }

    fn expand(runtime: &mut Runtime, position: Position) -> Result<(Self::Kept, Vec<Position>)> {
        let features = runtime.store.positions.features(position);
        let refusal = |why: &str| {
            let name = runtime.store.brief_position(position);
            Diagnostic::new(format!("`{name}` has no value: {why}")).help(HELP).into()
        };
        if position == Position::VICTORY {
            return Err(refusal("it ends the whole game, where a value describes play until someone cannot move"));
        } else if features.has(Features::SCORE) {
            return Err(refusal("its game has `score` or `gain`, so it has a `score` instead"));
        } else if features.has(Features::AGAIN) {
            return Err(refusal("its game has `again`, where a value describes play in strict turns"));
        } else if features.is_impartial() && !features.has(Features::WIN) {
            let grundy = runtime.grundy(position).map_err(|mut fault| {
                if let Fault::Loopy(error) = &mut fault {
                    error.message = error.message.replace("no Grundy value", "no value");
                }
                fault
            })?;
            return Ok((Ok(runtime.store.values.nimber(grundy)?), Vec::new()));
        }
        let (mut sizes, mut children) = ([Vec::new(), Vec::new()], Vec::new());
        for side in [Side::Left, Side::Right] {
            let (ending, options) = runtime.option_parts(position, side)?;
            if let Some(end) = ending.filter(|end| end.ending != Ending::Lose) {
                let solving = || format!("while solving {}", runtime.store.brief_position(position));
                return Err(end.in_the_way("value", HELP).noting(solving));
            }
            for parts in options {
                sizes[side as usize].push(parts.len());
                children.extend(parts.into_iter().map(Position));
            }
        }
        Ok((Err(sizes), children))
    }

    fn combine(runtime: &mut Runtime, _: Position, kept: Self::Kept, answers: &[Value]) -> Result<Value> {
        let sizes = match kept {
            Ok(value) => return Ok(value),
            Err(sizes) => sizes,
        };
        let (values, mut answers, mut options) = (&mut runtime.store.values, answers.iter(), [Vec::new(), Vec::new()]);
        for (sizes, options) in sizes.iter().zip(&mut options) {
            for &size in sizes {
                options
                    .push(answers.by_ref().take(size).try_fold(Value::ZERO, |total, &part| values.add(total, part))?);
            }
        }
        Ok(values.with_options(&options[0], &options[1])?)
    }
}
