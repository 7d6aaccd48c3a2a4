//! Evaluates the expression of a `guess` on cases of the search's choosing. It is work that the program does not need,
//! so it is bounded, and its errors are not the user's.

use super::answers::Answers;
use crate::ir::{FunctionId, Type, Word};
use crate::limits::Stopped;
use crate::machine::{Cause, Machine};
use crate::theory::patterns::{Input, Oracle, Reply, Shape, Variable};

/// The usual work of one trial.
const POSITIONS: u64 = 400_000;
const STEPS: u64 = 60_000_000;

/// A step of a game on lists takes about this many times as long as one of a game on numbers.
const LIST_FACTOR: u64 = 3;

/// Under a small limit on memory, a trial has one position for each so many bytes.
const BYTES_FOR_POSITION: usize = 4096;

/// A scan goes through this many moves in the time of a step.
const SCANNED_FOR_STEP: u64 = 4;

/// What a case counts for, however quickly it is answered, and what one that fails does.
const STEPS_FOR_CASE: i64 = 100;
const STEPS_FOR_FAILURE: i64 = 20_000;

pub struct Question<'a> {
    machine: &'a mut Machine,
    function: FunctionId,
    variables: &'a [Variable],
    captured: &'a [Word],
    answers: &'a mut Answers,
    /// What is left of the work.
    positions: u64,
    steps: i64,
}

impl<'a> Question<'a> {
    /// There is none if asking would have an effect, or depends on a `var`.
    pub fn new(
        machine: &'a mut Machine,
        function: FunctionId,
        variables: &'a [Variable],
        captured: &'a [Word],
        answers: &'a mut Answers,
    ) -> Option<Question<'a>> {
        let is_pure = !machine.program.reaches([function], |op| machine.program.is_observable(op));
        is_pure.then_some(Question { machine, function, variables, captured, answers, positions: 0, steps: 0 })
    }
}

impl Oracle for Question<'_> {
    fn allow(&mut self, percent: u64) {
        let has_lists = self.variables.iter().any(|variable| !variable.shape.is_number());
        let steps = if has_lists { STEPS / LIST_FACTOR } else { STEPS };
        let positions = POSITIONS.min((self.machine.stop.memory_limit() / BYTES_FOR_POSITION) as u64);
        (self.positions, self.steps) = (positions * percent / 100, (steps * percent / 100) as i64);
    }

    fn ask(&mut self, input: &Input) -> Result<Reply, Stopped> {
        if self.positions == 0 || self.steps <= 0 {
            return Ok(Reply::Exhausted);
        }
        let (machine, mut arguments, mut lists) = (&mut *self.machine, Vec::new(), Vec::new());
        for (datum, variable) in input.iter().zip(self.variables) {
            let item = match variable.shape {
                Shape::Int | Shape::Bool => {
                    arguments.push(datum.number());
                    continue;
                }
                Shape::Text | Shape::List => Type::Int,
                Shape::Edges => Type::Tuple([Type::Int, Type::Int].into()),
            };
            lists.push(machine.store.lists.adopt(machine.program.shape_of(&Type::list(item)), datum.items())?);
            arguments.extend(lists.last());
        }
        arguments.extend(self.captured);
        let (before, scanned, answer_type) = (machine.budget.positions(), machine.budget.scanned, self.answers.ty());
        let reply = machine.attempt_within(self.positions, &mut self.steps, |machine| {
            let mut results = [0; 2];
            machine.call(self.function, &arguments, &mut results)?;
            Ok((results[0] != 0).then(|| machine.store.export(&answer_type, &results[1..])).transpose()?)
        });
        lists.into_iter().for_each(|list| machine.store.lists.release(list));
        self.positions = self.positions.saturating_sub(machine.budget.positions().saturating_sub(before));
        self.steps -= (machine.budget.scanned.wrapping_sub(scanned) / SCANNED_FOR_STEP) as i64;
        self.steps -= if matches!(reply, Ok(Some(_))) { STEPS_FOR_CASE } else { STEPS_FOR_FAILURE };
        match reply {
            Ok(Some(Some(answer))) => Ok(Reply::Answer(self.answers.number(&answer))),
            Err(fault) if let Cause::Stopped(reason) = fault.cause() => Err(reason),
            _ => Ok(Reply::NoAnswer),
        }
    }
}
