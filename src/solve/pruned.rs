//! Grundy values by pruned search (Lemoine and Viennot, "Nimbers are inevitable", 2012).
//!
//! The value of `P` is `k` exactly when `P + *k` is lost. That is a question about an outcome, so it can stop at the
//! first winning move, where a mex must look at every option. It visits far fewer positions when values are small and
//! positions split, and it is slower otherwise. So on a long query of a game that splits, it takes turns with the
//! plain search, and both keep their values in the same tables.

use std::rc::Rc;

use hashbrown::HashMap;

use super::{Detail, Method, Stored, TableId};
use crate::data::Side;
use crate::diagnostic::Diagnostic;
use crate::ir::{Fold, Word};
use crate::runtime::{Fault, Result, Runtime};
use crate::store::{Position, PositionView, SOLVED};

/// The positions that the plain search may solve before the pruned one gets a turn.
const FIRST_TURN: u64 = 10_000;
/// With values up to the first of these, the pruned search gets most of the work; beyond the second, none.
const SMALL_VALUE: Word = 7;
const LARGEST_VALUE: Word = 15;
/// How many times more work the favoured search gets.
const FAVOUR: u64 = 6;
/// A deeper line of play, or a cycle, is left to the plain search.
const MOST_DEPTH: usize = 500;

/// What is known of a position whose value is not.
#[derive(Clone)]
struct Node {
    /// Without repeats, and the likeliest to be settled quickly first.
    options: Rc<[Position]>,
    /// Bit `k` is set if the value is not `k`.
    excluded: u16,
}

#[derive(Default)]
struct Search {
    nodes: HashMap<Position, Node>,
    depth: usize,
}

impl Runtime {
    /// Solves a key of a table of Grundy values, whose cell has just been opened.
    pub(super) fn take_turns(&mut self, table: TableId, key: &[Word]) -> Result<Word> {
        if let Some(value) = self.with_fuel(FIRST_TURN, |it| it.drive(table, key))? {
            return Ok(value);
        }
        let (position, mut search, mut turn) = (self.position_at(table, key)?, Search::default(), FIRST_TURN);
        loop {
            let largest = self.largest_value(table)?;
            let (pruned, plain) = if largest <= SMALL_VALUE { (turn * FAVOUR, turn) } else { (turn / FAVOUR, turn) };
            // Keys that fill a box, as heap sizes do, mean that nearly all positions are needed anyway.
            if largest > LARGEST_VALUE || self.table(table).cells.is_dense() {
                break;
            }
            match self.with_fuel(pruned, |it| it.pruned_value(&mut search, position)) {
                Ok(Some(value)) => {
                    self.note(Method::Pruned);
                    return Ok(value);
                }
                Ok(None) => search.depth = 0,
                Err(Fault::Error(_) | Fault::Loopy(_)) => break,
                Err(fault) => return Err(fault),
            }
            if let Some(value) = self.with_fuel(plain, |it| it.lookup(table, key))? {
                return Ok(value);
            }
            turn = turn.saturating_mul(2).min(u64::MAX / (2 * FAVOUR));
        }
        drop(search);
        self.with_fuel(u64::MAX, |it| it.lookup(table, key))?.ok_or(Fault::OutOfFuel)
    }

    fn largest_value(&self, table: TableId) -> Result<Word> {
        let mut largest = 0;
        self.table(table).cells.for_each::<u16>(&self.stop, |_, raw| {
            largest = largest.max(if raw >= SOLVED { u16::decode(raw) } else { 0 });
            Ok(())
        })?;
        Ok(largest)
    }

    fn known_value(&mut self, part: Position) -> Option<Word> {
        self.nim_heap(part)
            .or_else(|| self.key_of(part, Fold::Grundy, Side::Left).and_then(|(table, key)| self.peek(table, &key)))
    }

    fn pruned_value(&mut self, search: &mut Search, part: Position) -> Result<Word> {
        for value in 0.. {
            if let Some(known) = self.known_value(part) {
                return Ok(known);
            }
            self.has_value(search, part, value)?;
        }
        unreachable!("a value that is too large is an error")
    }

    /// Whether a single position has this value.
    fn has_value(&mut self, search: &mut Search, part: Position, value: Word) -> Result<bool> {
        if let Some(known) = self.known_value(part) {
            return Ok(known == value);
        } else if value > LARGEST_VALUE || search.depth > MOST_DEPTH {
            return Err(Diagnostic::new("the pruned search does not suit this game").into());
        }
        let node = self.node_for(search, part)?;
        if node.excluded >> value & 1 == 1 || value as usize > node.options.len() {
            return Ok(false);
        }
        search.depth += 1;
        let is_excluded = self.some_option_has(search, &node.options, value)?;
        // With no option of this value, the mex is at most this, and is this unless a smaller value is missing too.
        let mut is_smaller = false;
        for smaller in (0..value).filter(|_| !is_excluded) {
            is_smaller = is_smaller || self.has_value(search, part, smaller)?;
        }
        search.depth -= 1;
        if is_excluded {
            search.nodes.entry(part).and_modify(|node| node.excluded |= 1 << value);
        } else if let Some((table, key)) = self.key_of(part, Fold::Grundy, Side::Left).filter(|_| !is_smaller) {
            self.record(table, &key, value)?;
            search.nodes.remove(&part);
        }
        Ok(!is_excluded && !is_smaller)
    }

    fn some_option_has(&mut self, search: &mut Search, options: &[Position], value: Word) -> Result<bool> {
        self.count_positions(options.len() / 16)?;
        // An option that is settled already costs nothing, so all of those are looked at first.
        let mut open = Vec::new();
        for &option in options {
            let (mut wanted, mut parts) = (value, self.store.positions.parts(option));
            parts.retain(|&part| self.known_value(part).map(|known| wanted ^= known).is_none());
            match parts.len() {
                0 if wanted == 0 => return Ok(true),
                0 => {}
                _ => open.push((wanted, parts)),
            }
        }
        for (mut wanted, mut parts) in open {
            // All but the hardest part get their exact values, and that one only the question that is left.
            if parts.len() > 1 {
                let mut sized = parts
                    .iter()
                    .map(|&part| Ok((self.node_for(search, part)?.options.len(), part)))
                    .collect::<Result<Vec<_>>>()?;
                sized.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
                parts = sized.into_iter().map(|(_, part)| part).collect();
            }
            for &part in &parts[1..] {
                wanted ^= self.pruned_value(search, part)?;
            }
            if self.has_value(search, parts[0], wanted)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn node_for(&mut self, search: &mut Search, part: Position) -> Result<Node> {
        if let Some(node) = search.nodes.get(&part) {
            return Ok(node.clone());
        }
        let mut seen = hashbrown::HashSet::new();
        let moves = self.options(part, Side::Left, Detail::Search)?.moves;
        let mut options: Vec<Position> =
            moves.into_iter().map(|choice| choice.position).filter(|&option| seen.insert(option)).collect();
        options.sort_by_cached_key(|&option| self.difficulty(option));
        let node = Node { options: options.into(), excluded: 0 };
        search.nodes.insert(part, node.clone());
        Ok(node)
    }

    /// A guess at the work that an option needs, from the text of its keys alone: a game on fewer or smaller things
    /// tends to have fewer bits set, and one that has fallen apart is easier than one that has not.
    fn difficulty(&self, option: Position) -> (u32, usize) {
        let parts = self.store.positions.parts(option);
        let bits = |&part: &Position| match self.store.positions.view(part) {
            PositionView::Single(_, key) => key.iter().map(|word| word.count_ones()).max().unwrap_or(0),
            _ => 0,
        };
        (parts.iter().map(bits).max().unwrap_or(0), usize::MAX - parts.len())
    }
}
