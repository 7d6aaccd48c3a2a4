//! Memo tables: one for each instance of a game and kind of result.

use super::caches::Caches;
use super::{LARGE, LARGE_MASK, Machine, NativeEntry, Result, Stored, WON, WON_CELL, cell_bytes, with_cell};
use crate::data::Side;
use crate::ir::{Fold, Game, GameId, Target, Word};
use crate::store::{Cells, InstanceId, OPEN, Position, PositionView, SOLVED, UNSEEN};
use crate::strategy::{Method, Strategy};

/// A key, which is rarely more than a few words.
pub type Key = smallvec::SmallVec<[Word; 6]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub u32);

/// A table never moves, so that native code can hold its address.
pub struct Table {
    pub cells: Cells,
    /// The results that do not fit in a cell.
    pub large: Option<Box<Cells>>,
    pub id: TableId,
    pub game: GameId,
    pub instance: InstanceId,
    pub fold: Fold,
    pub plan: TablePlan,
    /// What the methods in the plan keep.
    pub caches: Caches,
    /// The body for this fold, once it has been compiled, unless it needs a set.
    pub(super) native: Option<NativeEntry>,
    is_linked: bool,
    /// The values of the fixed parameters.
    pub fixed: Vec<Word>,
    pub links: Vec<TableId>,
    link_addresses: Vec<usize>,
    /// Where `fixed` and `link_addresses` are, for native code.
    pub(super) fixed_address: usize,
    pub(super) links_address: usize,
}

/// Chooses how the tables of a game are filled.
pub type Planner = fn(&Game, Fold, &Strategy) -> TablePlan;

/// The methods that a table calls on, beside running its body.
#[derive(Clone, Copy)]
pub struct TablePlan {
    /// What running the body amounts to.
    pub method: Method,
    /// May give the result for a key without running the body.
    pub theorem: Option<Solver<Option<Word>>>,
    /// Answers a query about a key, in place of a look-up.
    pub on_query: Option<Solver<Word>>,
    /// Solves a key from which play returns to an open one. Without it, a cycle is an error.
    pub on_cycle: Option<Solver<Word>>,
    /// May solve what a descent is heading for, when that has used up its stack.
    pub on_descent: Option<fn(&mut Machine, &Descent) -> Result<()>>,
    /// Ends a body that has marked a set. It takes the mex, unless it is given the result.
    pub on_finish: Option<fn(&mut Machine, TableId, &[Word], Option<Word>) -> Word>,
}

type Solver<T> = fn(&mut Machine, TableId, &[Word]) -> Result<T>;

/// The end of a line of play whose keys are all open.
pub struct Descent {
    pub table: TableId,
    /// The last keys, deepest first.
    pub keys: Vec<Key>,
    /// The length of the whole line.
    pub depth: usize,
}

#[derive(Default)]
pub struct Tables {
    #[expect(clippy::vec_box, reason = "native code holds the addresses of tables")]
    all: Vec<Box<Table>>,
    by_instance: Vec<[Option<TableId>; Fold::COUNT]>,
}

impl Tables {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Table> {
        self.all.iter().map(Box::as_ref)
    }
}

impl std::ops::Index<TableId> for Tables {
    type Output = Table;

    #[inline]
    fn index(&self, id: TableId) -> &Table {
        &self.all[id.0 as usize]
    }
}

impl std::ops::IndexMut<TableId> for Tables {
    #[inline]
    fn index_mut(&mut self, id: TableId) -> &mut Table {
        &mut self.all[id.0 as usize]
    }
}

impl Table {
    pub fn address(&mut self) -> usize {
        std::ptr::from_mut(self).expose_provenance()
    }

    /// The result for a key, if it has been found.
    #[inline]
    pub fn result(&self, key: &[Word]) -> Option<Word> {
        with_cell!(self.fold, C => match self.cells.get::<C>(key) {
            UNSEEN | OPEN => None,
            raw => Some(self.decode::<C>(key, raw)),
        })
    }

    /// The result in the cell of a key that is solved.
    #[inline(always)]
    pub fn decode<C: Stored>(&self, key: &[Word], raw: u64) -> Word {
        match raw {
            SOLVED.. => C::decode(raw),
            WON_CELL => WON,
            _ => self.large.as_ref().map_or(0, |large| large.get::<u64>(key) as Word ^ LARGE_MASK),
        }
    }
}

impl Machine {
    /// The table of an instance for one fold, made empty on first use.
    #[inline]
    pub fn table_of(&mut self, instance: InstanceId, fold: Fold) -> TableId {
        let known = self.tables.by_instance.get(instance.0 as usize).and_then(|folds| folds[fold as usize]);
        known.unwrap_or_else(|| self.add_table(instance, fold))
    }

    #[cold]
    fn add_table(&mut self, instance: InstanceId, fold: Fold) -> TableId {
        let (tables, its) = (&mut self.tables, self.store.positions.instance(instance));
        let id = TableId(tables.all.len() as u32);
        tables.all.push(Box::new(Table {
            cells: Cells::new(its.game.key_width, cell_bytes(fold)),
            large: None,
            id,
            game: its.game_id,
            instance,
            fold,
            plan: (self.planner)(&its.game, fold, &self.strategy),
            caches: Caches::default(),
            native: None,
            is_linked: false,
            fixed: Vec::new(),
            links: Vec::new(),
            link_addresses: Vec::new(),
            fixed_address: 0,
            links_address: 0,
        }));
        if tables.by_instance.len() <= instance.0 as usize {
            tables.by_instance.resize(instance.0 as usize + 1, [None; Fold::COUNT]);
        }
        tables.by_instance[instance.0 as usize][fold as usize] = Some(id);
        id
    }

    #[inline]
    pub fn game_of(&self, table: TableId) -> &Game {
        &self.program.games[self.tables[table].game.0]
    }

    /// The table that `target` names, from a body running for `own`. Fixed keys are taken off the front of `words`.
    #[inline(always)]
    pub fn resolve(&mut self, own: Option<TableId>, target: &Target, fold: Fold, words: &mut &[Word]) -> TableId {
        match (target, own) {
            (Target::Game(game, fixed), _) => {
                let (fixed, rest) = words.split_at(fixed.len());
                *words = rest;
                let instance = self.store.positions.instance_of(*game, &self.program.games[game.0], fixed);
                self.table_of(instance, fold)
            }
            (Target::Own, Some(own)) => own,
            (Target::Linked(link), Some(own)) => self.tables[own].links[*link],
            (_, None) => unreachable!("only the body of a game or a `memo fn` has a table of its own"),
        }
    }

    /// Gives a table what its body reads: the values of the fixed parameters, and the tables that they select.
    #[inline]
    pub fn link(&mut self, id: TableId) -> Result<()> {
        if self.tables[id].is_linked { Ok(()) } else { self.link_now(id) }
    }

    #[cold]
    fn link_now(&mut self, id: TableId) -> Result<()> {
        let (instance, fold) = (self.store.positions.instance(self.tables[id].instance), self.tables[id].fold);
        let (game, keys) = (instance.game.clone(), instance.fixed.clone());
        let mut fixed = Vec::new();
        for (ty, &key) in game.leaves(true).zip(&keys) {
            fixed.push(if ty.is_counted() { self.store.lists.of_key(key, self.program.shape_of(ty))? } else { key });
        }
        let mut links = Vec::new();
        for link in &game.links {
            let keys: Vec<Word> = link.fixed.iter().map(|&word| keys[word]).collect();
            let instance = self.store.positions.instance_of(link.game, &self.program.games[link.game.0], &keys);
            links.push(self.table_of(instance, link.fold.unwrap_or(fold)));
        }
        let link_addresses = links.iter().map(|&link| self.tables[link].address()).collect();
        let table = &mut self.tables[id];
        (table.fixed, table.links, table.link_addresses, table.is_linked) = (fixed, links, link_addresses, true);
        table.fixed_address = table.fixed.as_ptr().expose_provenance();
        table.links_address = table.link_addresses.as_ptr().expose_provenance();
        Ok(())
    }

    /// Stores the result for a key.
    #[inline(never)]
    pub fn set_result(&mut self, id: TableId, key: &[Word], result: Word) -> Result<()> {
        let table = &mut self.tables[id];
        let raw = with_cell!(table.fold, C => C::encode(result));
        if raw == LARGE {
            let large = table.large.get_or_insert_with(|| Box::new(Cells::new(key.len(), 8)));
            large.set::<u64>(key, (result ^ LARGE_MASK) as u64, &self.stop)?;
        }
        Ok(with_cell!(table.fold, C => table.cells.set::<C>(key, raw, &self.stop))?)
    }

    /// How many words at the start of a table's keys give the side to move.
    #[inline]
    pub fn side_words(&self, table: TableId) -> usize {
        self.game_of(table).by_side.into()
    }

    pub fn position_at(&mut self, table: TableId, key: &[Word]) -> Result<Position> {
        Ok(self.store.position(self.tables[table].instance, &key[self.side_words(table)..])?)
    }

    /// The text of a key, for a message.
    pub fn describe(&self, table: TableId, key: &[Word]) -> String {
        self.store.brief_key(self.tables[table].instance, &key[self.side_words(table)..])
    }

    /// The table and the key of a position, if it is a single one.
    pub fn key_of(&mut self, position: Position, fold: Fold, side: Side) -> Option<(TableId, Key)> {
        let PositionView::Single(instance, words) = self.store.positions.view(position) else { return None };
        let by_side = self.store.positions.instance(instance).game.by_side;
        let key = by_side.then_some(side as Word).into_iter().chain(words.iter().copied()).collect();
        Some((self.table_of(instance, fold), key))
    }
}
