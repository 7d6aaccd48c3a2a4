//! Grundy values by pruned search (Lemoine and Viennot, "Nimbers are inevitable", 2012).
//!
//! The value of `P` is `k` exactly when `P + *k` is lost. That is a question about an outcome, so it can stop at the
//! first winning move, where a mex must look at every option. It visits far fewer positions when values are small and
//! positions split, and it is slower otherwise. So on a long query of a game that splits, it takes turns with the
//! plain search, and both keep their values in the same tables.

mod nodes;

use smallvec::SmallVec;

use self::nodes::{Node, Search};
use super::{Method, Stored, TableId};
use crate::data::Side;
use crate::diagnostic::Diagnostic;
use crate::ir::{Fold, Word};
use crate::runtime::{Fault, Result, Runtime};
use crate::store::{Position, SOLVED};

/// The positions that the plain search may solve before the pruned one gets a turn.
const FIRST_TURN: u64 = 10_000;
/// With a mean value up to the first of these, the pruned search gets most of the work; beyond the second, none.
const SMALL_MEAN: Word = 3;
const LARGEST_MEAN: Word = 8;
/// How many times more work the favoured search gets.
const FAVOUR: u64 = 24;
/// Larger values, deeper lines of play and cycles are left to the plain search.
const LARGEST_VALUE: Word = 31;
const MOST_DEPTH: usize = 500;
/// Below this size, looking ahead costs more than a poor choice does.
const LEAST_LARGE: u32 = 20;

impl Runtime {
    /// Solves a key of a table of Grundy values, whose cell has just been opened.
    pub(super) fn take_turns(&mut self, table: TableId, key: &[Word]) -> Result<Word> {
        if let Some(value) = self.with_fuel(FIRST_TURN, |it| it.drive(table, key))? {
            return Ok(value);
        }
        let (position, mut turn) = (self.position_at(table, key)?, FIRST_TURN);
        let mut search = Search { options: vec![0], ..Search::default() };
        // Keys that fill a box, as heap sizes do, mean that nearly all positions are needed anyway.
        while !self.table(table).cells.is_dense()
            && let mean @ ..=LARGEST_MEAN = self.mean_value(table)?
        {
            let share = if mean <= SMALL_MEAN { turn * FAVOUR } else { turn / FAVOUR };
            match self.with_fuel(share, |it| it.pruned_root(&mut search, position)) {
                Ok(Some(value)) => {
                    self.note(Method::Pruned);
                    return Ok(value);
                }
                Ok(None) => search.depth = 0,
                Err(Fault::Error(_) | Fault::Loopy(_)) => break,
                Err(fault) => return Err(fault),
            }
            if let Some(value) = self.with_fuel(turn, |it| it.lookup(table, key))? {
                return Ok(value);
            }
            turn = turn.saturating_mul(2).min(u64::MAX / (2 * FAVOUR));
        }
        drop(search);
        self.with_fuel(u64::MAX, |it| it.lookup(table, key))?.ok_or(Fault::OutOfFuel)
    }

    fn mean_value(&self, table: TableId) -> Result<Word> {
        let (mut total, mut count) = (0, 1);
        self.table(table).cells.for_each::<u16>(&self.stop, |_, raw| {
            (total, count) = if raw >= SOLVED { (total + u16::decode(raw), count + 1) } else { (total, count) };
            Ok(())
        })?;
        Ok(total / count)
    }

    fn pruned_root(&mut self, search: &mut Search, root: Position) -> Result<Word> {
        search.large = (self.size_of(search, root)? / 5 * 3).max(LEAST_LARGE);
        self.pruned_value(search, root)
    }

    fn pruned_value(&mut self, search: &mut Search, part: Position) -> Result<Word> {
        let mut value = 0;
        loop {
            if let Some(known) = self.store.positions.noted_grundy(part) {
                return Ok(known);
            }
            self.has_value(search, part, value)?;
            value += 1;
        }
    }

    /// Whether a single position has this value.
    fn has_value(&mut self, search: &mut Search, part: Position, value: Word) -> Result<bool> {
        if value > LARGEST_VALUE || search.depth > MOST_DEPTH {
            return Err(Diagnostic::new("the pruned search does not suit this game").into());
        }
        if search.node(part).end == 0 && self.store.positions.noted_grundy(part).is_none() {
            self.open_node(search, part)?;
        }
        if let Some(known) = self.store.positions.noted_grundy(part) {
            return Ok(known == value);
        }
        search.depth += 1;
        let is_excluded = search.node(part).excluded >> value & 1 == 1 || self.some_option_has(search, part, value)?;
        search.depth -= 1;
        if is_excluded {
            search.node(part).excluded |= 1 << value;
            return Ok(false);
        }
        // With no option of this value, the mex is this unless a smaller value is missing too.
        for smaller in 0..value {
            if self.has_value(search, part, smaller)? {
                return Ok(false);
            }
        }
        if let Some((table, key)) = self.key_of(part, Fold::Grundy, Side::Left) {
            self.record(table, &key, value)?;
        }
        self.store.positions.note_grundy(part, value);
        Ok(true)
    }

    fn some_option_has(&mut self, search: &mut Search, part: Position, value: Word) -> Result<bool> {
        self.count_position()?;
        // Most questions are answered by an option that is settled already, and then the others need no ranking.
        if !search.node(part).is_ranked {
            if self.has_settled_option(search, part, value) {
                return Ok(true);
            }
            self.rank_options(search, part)?;
        }
        // Options that are settled cost nothing, so they come first. Next are those that have only this value, or a
        // larger one, left to be, and those whose own options have been listed.
        let (node, mut open) = (*search.node(part), SmallVec::<[(u32, usize); 64]>::new());
        for offset in search.offsets(node) {
            let (total, unknown) = self.known_and_unknown(search, offset);
            let wanted = (total ^ value).min(LARGEST_VALUE);
            match *unknown {
                [] if total == value => return Ok(true),
                [] => search.node(part).excluded |= 1u32.checked_shl(total as u32).unwrap_or(0),
                [only] if search.rules_out(only, wanted) => {}
                [only] => {
                    let Node { excluded, end, .. } = *search.node(only);
                    let is_primed = wanted > 0 && Word::from(excluded.trailing_ones()) >= wanted;
                    open.push((u32::from(!is_primed) + u32::from(end == 0), offset));
                }
                _ => open.push((2, offset)),
            }
        }
        if node.size >= search.large {
            for (rank, offset) in &mut open {
                *rank = self.work_ahead(search, *offset, value)?;
            }
        }
        open.sort_unstable();
        for (_, offset) in open {
            // All but the largest unsettled part get their exact values, and that one only the question that is left.
            let mut parts: SmallVec<[Position; 4]> = search.parts(offset).collect();
            let largest =
                parts.remove(parts.iter().position(|&it| self.store.positions.noted_grundy(it).is_none()).unwrap_or(0));
            let wanted = parts
                .into_iter()
                .try_fold(value, |wanted, inner| self.pruned_value(search, inner).map(|it| wanted ^ it))?;
            if self.has_value(search, largest, wanted)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The xor of the values that are known of an option's parts, and the other parts.
    #[inline]
    fn known_and_unknown(&self, search: &Search, option: usize) -> (Word, SmallVec<[Position; 4]>) {
        let (mut total, mut unknown) = (0, SmallVec::new());
        for inner in search.parts(option) {
            self.store.positions.noted_grundy(inner).map_or_else(|| unknown.push(inner), |known| total ^= known);
        }
        (total, unknown)
    }

    /// Roughly how many questions it takes to show that an option has this value: one for each of its own options
    /// that may still have it, and as many again for each smaller value that is not ruled out.
    fn work_ahead(&mut self, search: &mut Search, option: usize, value: Word) -> Result<u32> {
        let (total, unknown) = self.known_and_unknown(search, option);
        let (wanted, mut work) = ((total ^ value).min(LARGEST_VALUE), 0u32);
        for &part in &unknown {
            if search.node(part).end == 0 {
                self.open_node(search, part)?;
            }
            if self.has_settled_option(search, part, wanted) && unknown.len() == 1 {
                continue;
            }
            let (node, mut questions) = (*search.node(part), SmallVec::<[Position; 64]>::new());
            for offset in search.offsets(node) {
                match self.known_and_unknown(search, offset) {
                    (total, parts) if parts.len() == 1 && search.rules_out(parts[0], total ^ wanted) => {}
                    (_, parts) => questions.extend(parts),
                }
            }
            questions.sort_unstable_by_key(|it| it.0);
            questions.dedup();
            let smaller = (!node.excluded & ((1 << wanted) - 1)).count_ones();
            work = work.saturating_add((questions.len() as u32).saturating_mul(1 + smaller));
        }
        Ok(work)
    }

    /// Whether an option whose parts all have known values has this one. The others rule out theirs.
    fn has_settled_option(&self, search: &mut Search, part: Position, value: Word) -> bool {
        let (node, mut values) = (*search.node(part), 0u32);
        for offset in search.offsets(node) {
            let total =
                search.parts(offset).try_fold(0, |total, it| Some(total ^ self.store.positions.noted_grundy(it)?));
            values |= total.filter(|&total| total <= LARGEST_VALUE).map_or(0, |total| 1 << total);
        }
        search.node(part).excluded |= values;
        values >> value & 1 == 1
    }
}
