//! Plays random games from the root, to learn which moves tend to be made by the winner.
//!
//! Cut-offs tell little of that near the end of play, where most of them happen. This is the "all moves as first"
//! statistic of Monte Carlo search. It finds the central columns of Connect Four, and bears only on the order of moves.

use super::{Node, Search};
use crate::ir::Word;
use crate::machine::{Destination, Key, ListedMove};
use crate::solve::search::order::Context;
use crate::solve::search::{MOST_DEPTH, Searched};
use crate::store::Position;
use crate::strategy::Method;

impl Search<'_> {
    /// Plays games until they have had about this many moves in all.
    pub(super) fn play_out(&mut self, root: Node, mut moves: u64) -> Searched<()> {
        let (mut random, mut line) = (fastrand::Rng::with_seed(moves), Vec::new());
        while moves > 0 {
            line.clear();
            if let Some(mut value) = self.play_once(root, &mut random, &mut line)? {
                for (context, listed) in line.iter().rev() {
                    value = self.for_mover(listed, value);
                    self.memory.order.tally(*context, listed.name, value as f32);
                }
            }
            moves = moves.saturating_sub(line.len() as u64 + 1);
        }
        self.memory.order.adopt_tallies();
        self.machine.note(Method::Playouts);
        Ok(())
    }

    /// Adds the moves of one game to `line`. Gives the value of its last position, unless it has gone on too long.
    fn play_once(
        &mut self,
        root: Node,
        random: &mut fastrand::Rng,
        line: &mut Vec<(Context, ListedMove)>,
    ) -> Searched<Option<Word>> {
        let (mut table, mut key, mut context) = (root.0, Key::from_slice(root.1), Context::default());
        let mark = self.machine.listing.mark();
        while line.len() < MOST_DEPTH {
            if let Some(value) = self.open((table, &key), self.defers)? {
                self.machine.listing.return_to(mark);
                return Ok(Some(value));
            }
            let index = random.u32(mark.moves as u32..self.machine.listing.moves.len() as u32);
            let listed = self.complete((table, &key), index as usize)?;
            line.push((context, listed));
            if let Destination::Position(Position::VICTORY) = listed.destination {
                self.machine.listing.return_to(mark);
                return Ok(Some(self.value_of_victory()));
            }
            (table, context) = (self.target(&listed, &mut key)?, context.after(listed.name, listed.again));
            self.machine.listing.return_to(mark);
        }
        Ok(None)
    }
}
