//! Runs the body of a table's game on a key.

use std::rc::Rc;

use super::{Code, End, Entry, Finish, Frame, Machine, Mode, NativeEntry, Result, Table, TableId, Unit};
use crate::ir::Word;

/// The code of a body, for a table that is ready to run it.
#[derive(Clone)]
pub struct Body {
    frame: Frame,
    pub(super) code: Rc<Code>,
    links: usize,
}

impl Body {
    pub fn needs_set(&self) -> bool {
        self.code.needs_set
    }

    pub fn is_bounded(&self) -> bool {
        self.code.is_bounded
    }

    pub fn may_ask(&self) -> bool {
        self.code.may_ask
    }

    pub fn can_batch(&self) -> bool {
        self.code.can_batch
    }
}

/// The compiled fold of one table.
#[derive(Clone, Copy)]
pub struct PlainEntry {
    entry: NativeEntry,
    table: usize,
}

impl Table {
    #[inline]
    pub(super) fn set_native(&mut self, native: [Option<NativeEntry>; 2]) {
        (self.native, self.native_address) = (native, native[0].map_or(0, NativeEntry::address));
    }

    /// Whether it has code of its own that suits its layout.
    pub fn is_specialised(&self) -> bool {
        self.specialised.is_some() && self.specialised_for == self.needs()
    }

    pub fn has_batches(&self) -> bool {
        self.specialised.is_some() && self.specialised_for.1
    }

    fn needs(&self) -> (Option<u32>, bool) {
        (self.cells.totalled().map(|_| self.cells.epoch), self.wants_batches)
    }

    /// The code for a key, if running that is all that there is to solving it: it needs no set, no theorem is to be
    /// asked first, and the instance is not about to get code of its own.
    #[inline(always)]
    pub fn plain_entry(&mut self, key: &[Word]) -> Option<PlainEntry> {
        let is_plain = self.until_hot != 1 && self.plan.theorem_for(key).is_none();
        if is_plain { Some(PlainEntry { entry: self.native[0]?, table: self.address() }) } else { None }
    }
}

impl Machine {
    #[inline]
    pub fn body(&mut self, table: TableId, mode: Mode) -> Result<Body> {
        self.link(table)?;
        let is_own_fold = mode == Mode::Fold(self.tables[table].fold);
        let code = match &self.tables[table].specialised {
            Some(code) if is_own_fold => code.clone(),
            _ => self.code(Unit::Body(self.tables[table].game, mode))?,
        };
        if let (Entry::Native(entry), true) = (code.entry, is_own_fold) {
            self.tables[table].set_native([!code.needs_set, code.needs_set].map(|fits| fits.then_some(entry)));
        }
        Ok(Body { frame: Frame { table, mode }, code, links: self.tables[table].links.len() })
    }

    /// Gives a table code in which its fixed parameters are constants, and so are its layers if they have no tags. It
    /// has batches if the table wants them.
    pub fn specialise(&mut self, table: TableId) -> Result<()> {
        self.link(table)?;
        if !self.tables[table].is_specialised() {
            let code = Rc::new(self.prepare.clone()(self, Unit::Instance(table))?);
            self.code.others.push(code.clone());
            let table = &mut self.tables[table];
            table.specialised = Some(code);
            table.set_native([None; 2]);
            table.specialised_for = table.needs();
        }
        Ok(())
    }

    /// What the body has folded or counted, or else the ending that it has reached.
    #[inline(always)]
    pub fn run_body(&mut self, body: &Body, key: &[Word]) -> Result<Result<Word, End>> {
        // Native code writes through the addresses of the innermost set and of the boxes.
        assert!(!body.code.needs_set || self.mex.depth() > 0);
        assert!(body.frame.mode != Mode::Edges || self.listing.edges.box_count() > body.links);
        self.holding_tables(
            #[inline(always)]
            |it| match body.code.entry {
                Entry::Native(entry) => it.run_native(entry, body.frame.table, key),
                Entry::Evaluated(evaluate) => {
                    let mut results = [0];
                    let finish = evaluate(it, &body.code.function, Some(body.frame), key, &mut results)?;
                    Ok(it.finished(finish, results[0]))
                }
            },
        )
    }

    /// The same for a body that lists its moves, if it has been compiled and runs no other. This is on the path that
    /// every position of a search takes.
    #[inline(always)]
    pub fn list_natively(&mut self, table: TableId, mode: Mode, key: &[Word]) -> Option<Result<Result<Word, End>>> {
        assert!(!matches!(mode, Mode::Fold(_) | Mode::Fill(_) | Mode::Edges));
        let its = &self.tables[table];
        match **self.code.slot(Unit::Body(its.game, mode)).as_ref()? {
            Code { entry: Entry::Native(entry), may_ask: false, .. } if its.is_linked => Some(self.holding_tables(
                #[inline(always)]
                |it| it.run_native(entry, table, key),
            )),
            _ => None,
        }
    }

    /// The same for the fold of a table whose body has been compiled and needs no set. This saves the look-up of
    /// its code, on the path that every position takes.
    #[inline(always)]
    pub fn fold_natively(&mut self, table: TableId, key: &[Word]) -> Option<Result<Result<Word, End>>> {
        Some(self.run_native(self.tables[table].native[0]?, table, key))
    }

    /// Whether the fold of a table has been compiled, and needs a set.
    #[inline(always)]
    pub fn folds_into_set(&self, table: TableId) -> bool {
        self.tables[table].native[1].is_some()
    }

    /// Runs such a body, whose set must be open.
    #[inline(always)]
    pub fn fold_into_set(&mut self, table: TableId, key: &[Word]) -> Result<Result<Word, End>> {
        assert!(self.mex.depth() > 0);
        self.run_native(self.tables[table].native[1].expect("the body has been compiled"), table, key)
    }

    /// Makes a table's game use sets from now on, since its Grundy values have outgrown a word.
    pub fn use_sets(&mut self, table: TableId) {
        let table = &mut self.tables[table];
        (table.specialised, table.until_hot) = (None, self.strategy.thresholds.least_specialised);
        table.set_native([None; 2]);
        self.code.use_sets(table.game);
    }

    #[cfg(feature = "jit")]
    pub fn uses_sets(&self, game: crate::ir::GameId) -> bool {
        self.code.with_sets.contains(&game)
    }

    /// Gives the status and the word that the code returns. [`Machine::finish_of`] tells what they mean.
    #[inline(always)]
    pub fn run_plainly(&mut self, PlainEntry { entry, table }: PlainEntry, key: &[Word]) -> (u32, Word) {
        let mut results = [0];
        (entry.call_for_status(self, table, key, &mut results), results[0])
    }

    #[inline(always)]
    pub fn finish_of(&mut self, status: u32, result: Word) -> Result<Result<Word, End>> {
        let finish = super::native::finish_of(self, status)?;
        Ok(self.finished(finish, result))
    }

    #[inline(always)]
    pub(super) fn run_native(&mut self, entry: NativeEntry, table: TableId, key: &[Word]) -> Result<Result<Word, End>> {
        let table = self.tables[table].address();
        let (status, result) = self.run_plainly(PlainEntry { entry, table }, key);
        self.finish_of(status, result)
    }

    #[inline(always)]
    fn finished(&mut self, finish: Finish, result: Word) -> Result<Word, End> {
        match finish {
            Finish::Done => Ok(result),
            Finish::Ended => Err(self.ending.take().expect("code that has ended leaves its ending")),
        }
    }
}
