//! Grundy values by pruned search (Lemoine and Viennot, "Nimbers are inevitable", 2012).
//!
//! The value of `P` is `k` exactly when `P + *k` is lost. That is a question about an outcome, so it can stop at the
//! first winning move, where a mex must look at every option. It visits far fewer positions when values are small and
//! positions split, and it is slower otherwise. So on a long query of a game that splits, it takes turns with the
//! plain search, and both keep their values in the same tables.

use smallvec::SmallVec;

use super::{Method, Stored, TableId};
use crate::data::Side;
use crate::diagnostic::Diagnostic;
use crate::ir::{Fold, Word};
use crate::limits::Stopped;
use crate::runtime::{Entry, Fault, Finish, Mode, Result, Runtime, Unit};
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

/// What is known of a single position.
#[derive(Clone, Copy, Default)]
struct Node {
    /// Bit `k` is set if the value is not `k`.
    excluded: u32,
    /// One more than its number of moves, once that has been counted. It stands for the work that it will take.
    size: u32,
    /// Its range in [`Search::options`]; the end is zero until they have been listed.
    start: u32,
    end: u32,
}

#[derive(Default)]
struct Search {
    /// By the number of the position.
    nodes: Vec<Node>,
    /// For each option its number of parts, and then those parts, the largest first.
    options: Vec<u32>,
    depth: usize,
}

impl Search {
    fn node(&mut self, part: Position) -> &mut Node {
        if self.nodes.len() <= part.0 as usize {
            self.nodes.resize(part.0 as usize + 1024, Node::default());
        }
        &mut self.nodes[part.0 as usize]
    }

    /// The parts of the option that starts at this offset.
    fn parts(&self, offset: usize) -> impl ExactSizeIterator<Item = Position> {
        self.options[offset + 1..][..self.options[offset] as usize].iter().map(|&part| Position(part.into()))
    }
}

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
            match self.with_fuel(share, |it| it.pruned_value(&mut search, position)) {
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
        // Options that are settled cost nothing, so they come first. Next are those that have only this value, or a
        // larger one, left to be, and those whose own options have been listed.
        let (node, mut open) = (*search.node(part), SmallVec::<[(u8, usize); 64]>::new());
        let mut offset = node.start as usize;
        while offset < node.end as usize {
            let (mut total, mut unknown) = (0, SmallVec::<[Position; 4]>::new());
            for inner in search.parts(offset) {
                self.store.positions.noted_grundy(inner).map_or_else(|| unknown.push(inner), |known| total ^= known);
            }
            let wanted = (total ^ value).min(LARGEST_VALUE);
            match *unknown {
                [] if total == value => return Ok(true),
                [] => search.node(part).excluded |= 1u32.checked_shl(total as u32).unwrap_or(0),
                [only] if search.node(only).excluded >> wanted & 1 == 1 && wanted < LARGEST_VALUE => {}
                [only] => {
                    let Node { excluded, end, .. } = *search.node(only);
                    let is_primed = wanted > 0 && Word::from(excluded.trailing_ones()) >= wanted;
                    open.push((u8::from(!is_primed) + u8::from(end == 0), offset));
                }
                _ => open.push((2, offset)),
            }
            offset += 1 + search.options[offset] as usize;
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

    /// Lists the options of a position, the one whose largest part is smallest first, unless its value is at hand.
    fn open_node(&mut self, search: &mut Search, part: Position) -> Result<()> {
        let (table, key) = self.key_of(part, Fold::Grundy, Side::Left).expect("the parts of a sum are single");
        if self.table(table).is_settled_by_rule() || self.nim_heap(part).is_some() || self.peek(table, &key).is_some() {
            self.grundy_or_won(part)?;
            return self
                .store
                .positions
                .noted_grundy(part)
                .map(drop)
                .ok_or_else(|| Diagnostic::new("the value is too large").into());
        }
        let mut options: Vec<SmallVec<[(u32, u32); 3]>> = Vec::new();
        let listed = self.option_parts(part, Side::Left)?.1;
        // Reading all the nodes first lets their cache misses overlap.
        std::hint::black_box(
            listed.iter().flatten().filter_map(|&it| search.nodes.get(it as usize)).fold(0, |all, it| all | it.size),
        );
        for mut option in listed {
            let mut parts = SmallVec::<[(u32, u32); 3]>::new();
            option.sort_unstable();
            for inner in option {
                // Two copies of a game add up to zero.
                if parts.last().is_some_and(|last| Word::from(last.1) == inner) {
                    parts.pop();
                } else {
                    parts.push((self.size_of(search, Position(inner))?, inner as u32));
                }
            }
            parts.sort_unstable_by(|a, b| b.cmp(a));
            options.push(parts);
        }
        options.sort_unstable();
        options.dedup();
        let start = search.options.len() as u32;
        for parts in options {
            search.options.push(parts.len() as u32);
            search.options.extend(parts.iter().map(|&(_, inner)| inner));
        }
        let end = u32::try_from(search.options.len()).map_err(|_| Stopped::Memory)?;
        let node = search.node(part);
        (node.start, node.end) = (start, end);
        Ok(())
    }

    /// Counts moves with a copy of the body that does not work out where they lead.
    fn size_of(&mut self, search: &mut Search, part: Position) -> Result<u32> {
        if search.node(part).size == 0 {
            let (table, key) = self.key_of(part, Fold::Grundy, Side::Left).expect("the parts of a sum are single");
            let (game, mut results) = (self.store.positions.instance(self.table(table).instance).game_id, [0; 2]);
            self.link(table)?;
            let address = self.table_address(table);
            let is_counted = self.nim_heap(part).is_none() && !self.table(table).is_settled_by_rule();
            let moves = match self.code(Unit::Body(game, Mode::Count))?.entry {
                Entry::Native(entry) if is_counted => match entry.call(self, address, &key, &mut results)? {
                    Finish::Done => results[0],
                    Finish::Ended => 0,
                },
                _ => 0,
            };
            search.node(part).size = u32::try_from(moves + 1).unwrap_or(u32::MAX);
        }
        Ok(search.node(part).size)
    }
}
