//! How long a game lasts under best play: its remoteness and its suspense.

use hashbrown::HashMap;

use super::whole::{State, States, state};
use crate::data::{Outcome, Side};
use crate::machine::{Fault, Machine, Result};
use crate::solve::moves::Rules;
use crate::solve::table::nim_heap;
use crate::store::Position;
use crate::strategy::Method;
use crate::theory::game_graph::{Recurrence, explore};
use crate::theory::loopy;

/// An outcome, and the number of moves that are left.
pub type Length = (Outcome, u32);

/// The length when the winner hurries and the loser delays.
pub fn remoteness(machine: &mut Machine, rules: Rules, position: Position, side: Side) -> Result<Length> {
    match length::<true>(machine, rules, position, side) {
        Err(fault) if fault.is_loopy() => {
            machine.note(Method::Retrograde);
            let root = state(machine, position, side);
            let (graph, states) = explore(&mut States { machine, rules, stops_at_known: false }, root)?;
            let lengths = loopy::remoteness(&graph, &machine.stop)?;
            machine.caches.get::<Known<true>>().0.extend(states.into_iter().zip(lengths.iter().copied()));
            Ok(lengths[0])
        }
        result => result,
    }
}

/// The length when the winner delays and the loser hurries. A cycle fails as loopy.
pub fn suspense(machine: &mut Machine, rules: Rules, position: Position, side: Side) -> Result<Length> {
    length::<false>(machine, rules, position, side)
}

fn length<const HURRY: bool>(machine: &mut Machine, rules: Rules, position: Position, side: Side) -> Result<Length> {
    let (root, wanted) = (state(machine, position, side), ("suspense", "`remoteness` and `outcome` handle cycles"));
    super::solve(&mut Lengths::<HURRY>(States { machine, rules, stops_at_known: false }), root, |state| state.0, wanted)
}

#[derive(Default)]
struct Known<const HURRY: bool>(HashMap<State, Length>);

struct Lengths<'a, const HURRY: bool>(States<'a>);

impl<const HURRY: bool> AsRef<Machine> for Lengths<'_, HURRY> {
    fn as_ref(&self) -> &Machine {
        self.0.machine
    }
}

impl<const HURRY: bool> Recurrence for Lengths<'_, HURRY> {
    type Node = State;
    type Answer = Length;
    /// The answer where it needs no search, and for each move whether the mover moves again.
    type Kept = (Option<Length>, Vec<bool>);
    type Error = Fault;

    fn answers(&mut self) -> &mut HashMap<State, Length> {
        &mut self.0.machine.caches.get::<Known<HURRY>>().0
    }

    fn expand(&mut self, node: State) -> Result<(Self::Kept, Vec<State>)> {
        // The only winning move in a Nim heap takes all of it.
        if let Some(size) = nim_heap(self.0.machine, node.0) {
            return Ok(((Some((Outcome::win_if(size > 0), u32::from(size > 0))), Vec::new()), Vec::new()));
        }
        let (moves, next) = self.0.successors(node)?;
        let ending = moves.final_outcome(self.0.machine, node.0).map(|outcome| (outcome, 0));
        Ok(((ending, moves.list.iter().map(|option| option.again).collect()), next))
    }

    fn combine(&mut self, _: State, (ending, again): Self::Kept, answers: &[Length]) -> Result<Length> {
        let for_mover = |(&(outcome, length), again): (&Length, bool)| {
            (if again { outcome } else { outcome.reversed() }, length.saturating_add(1))
        };
        let preference = |&(outcome, length): &Length| {
            (outcome, if (outcome == Outcome::Win) == HURRY { -i64::from(length) } else { i64::from(length) })
        };
        let best = answers.iter().zip(again).map(for_mover).max_by_key(preference);
        Ok(best.or(ending).unwrap_or((Outcome::Lose, 0)))
    }
}
