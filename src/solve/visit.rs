//! Looks a key up in a table, and on a miss runs the body and stores what it folds.
//!
//! This is the path that every position takes once, so it is compiled apart for each type of cell and for the
//! common lengths of key.

use super::encoding::{LARGE, LARGE_MASK, WON_CELL, with_cell};
use super::{Stored, TableId, WON};
use crate::ir::{Fold, Query, Word};
use crate::limits::stack_pointer;
use crate::runtime::{Code, Entry, Fault, Finish, Frame, Mode, Result, Runtime};
use crate::store::{Cells, OPEN, SOLVED, UNSEEN};

impl Runtime {
    /// The result for a key: a Grundy value or [`WON`], an outcome, a score, or what a `memo fn` gives.
    pub fn lookup(&mut self, table: TableId, key: &[Word]) -> Result<Word> {
        with_cell!(self.table(table).fold, C => match key.len() {
            1 => self.lookup_in::<C, 1>(table, key),
            2 => self.lookup_in::<C, 2>(table, key),
            3 => self.lookup_in::<C, 3>(table, key),
            _ => self.lookup_in::<C, 0>(table, key),
        })
    }

    /// The result for a key, if it has been found already.
    pub(super) fn peek(&self, table: TableId, key: &[Word]) -> Option<Word> {
        with_cell!(self.table(table).fold, C => match self.table(table).cells.get::<C>(key) {
            UNSEEN | OPEN => None,
            raw => Some(self.decode::<C>(table, key, raw)),
        })
    }

    /// `WIDTH` is the length of the key, or zero for any length.
    #[inline(always)]
    pub fn lookup_in<C: Stored, const WIDTH: usize>(&mut self, table: TableId, key: &[Word]) -> Result<Word> {
        let key = if WIDTH > 0 { &key[..WIDTH] } else { key };
        let cells = &mut self.solver.tables[table].cells;
        let place = cells.place::<C>(key, &self.stop)?;
        match cells.read::<C>(place) {
            UNSEEN if self.solver.path.is_driven() => {
                cells.write::<C>(place, OPEN);
                self.visit::<C>(table, key, place)
            }
            UNSEEN => {
                cells.write::<C>(place, OPEN);
                if self.table(table).may_prune && !self.is_attempting() {
                    self.take_turns(table, key)
                } else {
                    self.drive(table, key)
                }
            }
            OPEN => self.meet_open(table, key),
            raw => Ok(self.decode::<C>(table, key, raw)),
        }
    }

    #[inline(always)]
    fn decode<C: Stored>(&self, table: TableId, key: &[Word], raw: u64) -> Word {
        match raw {
            SOLVED.. => C::decode(raw),
            WON_CELL => WON,
            _ => self.table(table).large.as_ref().map_or(0, |large| large.get::<u64>(key) as Word ^ LARGE_MASK),
        }
    }

    /// Solves a key whose cell is open. On failure the cell stays open, and the key joins the unwound path.
    #[inline(always)]
    pub(super) fn visit<C: Stored>(&mut self, table: TableId, key: &[Word], place: usize) -> Result<Word> {
        let epoch = self.table(table).cells.epoch;
        let result = match self.fold_body::<C>(table, key) {
            Ok(result) => result,
            Err(fault) => return Err(self.solver.path.unwind(table, key, fault)),
        };
        let (cells, raw) = (&mut self.solver.tables[table].cells, C::encode(result));
        if cells.epoch == epoch && raw != LARGE {
            cells.write::<C>(place, raw);
        } else if let Err(fault) = self.record(table, key, result) {
            return Err(self.solver.path.unwind(table, key, fault));
        }
        Ok(result)
    }

    #[inline(never)]
    pub(super) fn record(&mut self, id: TableId, key: &[Word], result: Word) -> Result<()> {
        let table = &mut self.solver.tables[id];
        let raw = with_cell!(table.fold, C => C::encode(result));
        if raw == LARGE {
            let large = table.large.get_or_insert_with(|| Box::new(Cells::new(key.len(), 8)));
            large.set::<u64>(key, (result ^ LARGE_MASK) as u64, &self.stop)?;
        }
        Ok(with_cell!(table.fold, C => table.cells.set::<C>(key, raw, &self.stop))?)
    }

    #[inline(always)]
    fn fold_body<C: Stored>(&mut self, id: TableId, key: &[Word]) -> Result<Word> {
        if stack_pointer() < self.solver.path.floor {
            return Err(Fault::Deep);
        }
        self.count_position()?;
        if self.table(id).has_shortcut
            && let Some(result) = self.shortcut(id, key)?
        {
            return Ok(result);
        }
        let table = &mut self.solver.tables[id];
        match table.native {
            Some((entry, takes_mex)) if size_of::<C>() != 2 || takes_mex => {
                let (address, mut results) = (table.address(), [0; 2]);
                match entry.call(self, address, key, &mut results)? {
                    Finish::Done => Ok(results[0]),
                    Finish::Ended => self.fold_ending(id),
                }
            }
            _ => self.fold_in_general(id, key),
        }
    }

    /// Runs a body that is evaluated, or not yet compiled, or that needs a set for its mex.
    #[inline(never)]
    fn fold_in_general(&mut self, id: TableId, key: &[Word]) -> Result<Word> {
        let code = if self.table(id).native.is_none() { Some(self.code_for(id)?) } else { None };
        let (fold, native, mut results) = (self.table(id).fold, self.table(id).native, [0; 2]);
        let needs_set = fold == Fold::Grundy && !native.is_some_and(|(_, takes_mex)| takes_mex);
        if needs_set {
            if self.solver.mex.depth >= self.solver.path.most_sets {
                return Err(Fault::Deep);
            }
            self.solver.mex.open();
            let (marks, stamp) = self.solver.mex.marks();
            results = [marks.as_mut_ptr().expose_provenance() as Word, Word::from(stamp)];
        }
        let finish = match (native, code.as_deref()) {
            (Some((entry, _)), _) => {
                let address = self.table_address(id);
                entry.call(self, address, key, &mut results)
            }
            (None, Some(Code { function, entry: Entry::Evaluated(evaluate), .. })) => {
                evaluate(self, function, Some(Frame { table: id, mode: Mode::Fold(fold) }), key, &mut results)
            }
            (None, _) => unreachable!("code that is not native is evaluated"),
        };
        let result = finish.and_then(|finish| match finish {
            Finish::Done if needs_set && results[0] != WON => Ok(self.take_mex(id)),
            Finish::Done => Ok(results[0]),
            Finish::Ended => self.fold_ending(id),
        });
        if needs_set {
            self.solver.mex.close();
            if let Ok(result) = result {
                self.solver.tables[id].note_value(key, result);
            }
        }
        result
    }

    /// Answers a query that names its position outright.
    pub fn query(&mut self, own: Option<TableId>, query: &Query, mut words: &[Word]) -> Result<Word> {
        let table = self.resolve(own, &query.call.target, query.fold, &mut words);
        self.query_in(table, query, words)
    }

    /// The same once its table is known.
    #[inline]
    pub fn query_in(&mut self, table: TableId, query: &Query, key: &[Word]) -> Result<Word> {
        let result = match self.lookup(table, key) {
            Ok(WON) if query.fold == Fold::Grundy => self.position_at(table, key).and_then(|it| self.grundy(it)),
            result => result,
        };
        result.map_err(|fault| fault.leaving_query(query.span))
    }
}
