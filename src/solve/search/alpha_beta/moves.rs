//! How alpha-beta gets the moves of a position, and what endings and moves are worth to it.

use super::{Aim, Node, Search, within_limits};
use crate::data::Outcome;
use crate::ir::{Fold, Word};
use crate::machine::{Destination, End, Key, ListedMove, Mode, TableId};
use crate::solve::fold;
use crate::solve::moves::{listing, stand_ins};
use crate::solve::search::{Halt, MOST_MOVES, Searched};

impl Search<'_> {
    /// Whether a move to `victory` is as good as having won.
    #[inline]
    fn ends_at_victory(&self) -> bool {
        self.aim == Aim::Outcome && self.fold == Fold::Outcome
    }

    /// Adds the moves of a position to the listing, unless its value can be had without trying them.
    #[inline]
    pub(super) fn open(&mut self, (table, key): Node, defers: bool) -> Searched<Option<Word>> {
        let ends_at_victory = self.ends_at_victory();
        let defers = defers && self.memory.can_defer(self.machine, table, ends_at_victory);
        let mode = Mode::Survey { ends_at_victory, defers };
        let first = self.machine.listing.moves.len();
        let ending = self.memory.prefetching(
            self.machine,
            (table, self.aim),
            #[inline(always)]
            |it| listing::append(it, table, key, mode),
        )?;
        let moves = first..self.machine.listing.moves.len();
        if ending.is_some() || moves.is_empty() {
            return self.final_value(ending).map(Some);
        } else if moves.len() > MOST_MOVES {
            return Err(Halt::Unsuited);
        } else if self.has_stand_ins {
            stand_ins::replace_listed(self.machine, moves)?;
        }
        Ok(None)
    }

    /// The number of moves of a position, or else its value.
    pub(super) fn count_moves(&mut self, (table, key): Node) -> Searched<Result<Word, Word>> {
        if self.memory.counts < self.machine.strategy.thresholds.before_search {
            // The survey is compiled already.
            self.memory.counts += 1;
            let mark = self.machine.listing.mark();
            let value = self.open((table, key), false)?;
            let count = self.machine.listing.moves.len() - mark.moves;
            self.machine.listing.return_to(mark);
            return Ok(value.map_or(Ok(count as Word), Err));
        }
        self.machine.count_position()?;
        let body = self.machine.body(table, Mode::Count { ends_at_victory: self.ends_at_victory() })?;
        match self.machine.run_body(&body, key)? {
            Ok(count @ 1..) => Ok(Ok(count)),
            over => self.final_value(over.err()).map(Err),
        }
    }

    /// The listed move with this index, with its key, which the survey of `from` may have deferred.
    #[inline(always)]
    pub(super) fn complete(&mut self, (table, key): Node, index: usize) -> Searched<ListedMove> {
        if self.machine.listing.moves[index].site.is_some() {
            listing::replay(self.machine, table, key, index)?;
            self.turns.has_deferred = true;
            if self.has_stand_ins {
                stand_ins::replace_listed(self.machine, index..index + 1)?;
            }
        }
        Ok(self.machine.listing.moves[index])
    }

    /// The table that a complete move leads to. The key is written in place, since moving it at once would stall.
    #[inline(always)]
    pub(super) fn target(&mut self, listed: &ListedMove, key: &mut Key) -> Searched<TableId> {
        match listed.destination {
            Destination::Key(table, start, length) => {
                self.machine.listing.copy_key(start, length, key);
                Ok(table)
            }
            Destination::Position(position) => {
                let table;
                (table, *key) = self.machine.key_of(position, self.fold, listed.next).ok_or(Halt::Unsuited)?;
                Ok(table)
            }
            Destination::Keys(..) => Err(Halt::Unsuited),
        }
    }

    fn final_value(&self, ending: Option<End>) -> Searched<Word> {
        let result = match ending {
            Some(end) => fold::of_ending(self.fold, end)?,
            None => fold::Folded::default().result(self.fold),
        };
        match self.aim {
            Aim::Score => within_limits(result),
            _ => Ok((result - Outcome::Draw as Word) * self.aim.largest()),
        }
    }

    /// The value of `victory` for the player who is then to move.
    #[inline]
    pub(super) fn value_of_victory(&self) -> Word {
        if self.fold == Fold::Misere { self.aim.largest() } else { -self.aim.largest() }
    }

    /// What a move is worth, given the value for the player who is then to move.
    #[inline]
    pub(super) fn for_mover(&self, listed: &ListedMove, rest: Word) -> Word {
        let rest = if listed.again { rest } else { -rest };
        if self.aim == Aim::Haste { rest - rest.signum() } else { rest + listed.gain }
    }
}
