//! Runs the body of a table's game on a key.

use std::rc::Rc;

use super::{Code, End, Entry, Finish, Frame, Machine, Mode, NativeEntry, Result, TableId, Unit};
use crate::ir::Word;

/// The code of a body, for a table that is ready to run it.
#[derive(Clone)]
pub struct Body {
    frame: Frame,
    code: Rc<Code>,
    links: usize,
}

impl Body {
    pub fn needs_set(&self) -> bool {
        self.code.needs_set
    }

    pub fn is_bounded(&self) -> bool {
        self.code.is_bounded
    }
}

impl Machine {
    #[inline]
    pub fn body(&mut self, table: TableId, mode: Mode) -> Result<Body> {
        self.link(table)?;
        let code = self.code(Unit::Body(self.tables[table].game, mode))?;
        if let (Entry::Native(entry), false) = (code.entry, code.needs_set)
            && mode == Mode::Fold(self.tables[table].fold)
        {
            self.tables[table].native = Some(entry);
        }
        Ok(Body { frame: Frame { table, mode }, code, links: self.tables[table].links.len() })
    }

    /// What the body has folded or counted, or else the ending that it has reached.
    #[inline]
    pub fn run_body(&mut self, body: &Body, key: &[Word]) -> Result<Result<Word, End>> {
        // Native code writes through the addresses of the innermost set and of the boxes.
        assert!(!body.code.needs_set || self.mex.depth() > 0);
        assert!(body.frame.mode != Mode::Edges || self.listing.edges.box_count() > body.links);
        match body.code.entry {
            Entry::Native(entry) => self.run_native(entry, body.frame.table, key),
            Entry::Evaluated(evaluate) => {
                let mut results = [0];
                let finish = evaluate(self, &body.code.function, Some(body.frame), key, &mut results)?;
                Ok(self.finished(finish, results[0]))
            }
        }
    }

    /// The same for the fold of a table whose body has been compiled and needs no set. This saves the look-up of
    /// its code, on the path that every position takes.
    #[inline(always)]
    pub fn fold_natively(&mut self, table: TableId, key: &[Word]) -> Option<Result<Result<Word, End>>> {
        Some(self.run_native(self.tables[table].native?, table, key))
    }

    #[inline(always)]
    fn run_native(&mut self, entry: NativeEntry, table: TableId, key: &[Word]) -> Result<Result<Word, End>> {
        let (address, mut results) = (self.tables[table].address(), [0]);
        let finish = entry.call(self, address, key, &mut results)?;
        Ok(self.finished(finish, results[0]))
    }

    #[inline(always)]
    fn finished(&mut self, finish: Finish, result: Word) -> Result<Word, End> {
        match finish {
            Finish::Done => Ok(result),
            Finish::Ended => Err(self.ending.take().expect("code that has ended leaves its ending")),
        }
    }
}
