//! Memo tables: one for each instance of a game and kind of result.

use std::rc::Rc;

use super::caches::Caches;
use super::{Code, LARGE, LARGE_MASK, Machine, NativeEntry, Result, Stored, WON, WON_CELL, cell_bytes, with_cell};
use crate::data::Side;
use crate::ir::{Fold, Game, GameId, Target, Word};
use crate::store::{Cells, InstanceId, LeastKeys, OPEN, Position, PositionView, SOLVED, UNSEEN};
use crate::strategy::{Method, Shortcut, Strategy};

/// A key, which is rarely more than a few words.
pub type Key = smallvec::SmallVec<[Word; 6]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub u32);

pub const FIXED_VIEWS: usize = 4;

/// A table never moves, so that native code can hold its address.
pub struct Table {
    pub cells: Cells,
    /// The results that do not fit in a cell.
    pub large: Option<Box<Cells>>,
    pub id: TableId,
    pub game: GameId,
    pub instance: InstanceId,
    /// Differs for each use of each table, and is never zero.
    pub serial: u64,
    pub fold: Fold,
    pub plan: TablePlan,
    first_plan: TablePlan,
    /// What the methods in the plan keep.
    pub caches: Caches,
    /// The body for this fold, once it has been compiled: in the second place if it needs a set, and else in the first.
    pub(super) native: [Option<NativeEntry>; 2],
    /// The address of the first of those, or zero, for native code.
    pub(super) native_address: usize,
    /// The body for this instance alone, and the keys to solve before that is considered.
    pub(super) specialised: Option<Rc<Code>>,
    pub until_hot: u32,
    /// The epoch of the layers without tags that this body was made for, and whether that was with batches.
    pub(super) specialised_for: (Option<u32>, bool),
    pub wants_batches: bool,
    pub(super) is_linked: bool,
    /// The values of the fixed parameters.
    pub fixed: Vec<Word>,
    pub links: Vec<TableId>,
    /// The tables that are linked to this one, if it may be dropped.
    pub(super) users: Vec<TableId>,
    link_addresses: Vec<usize>,
    /// Where `fixed` and `link_addresses` are, for native code.
    pub(super) fixed_address: usize,
    pub(super) links_address: usize,
    /// For those of the first few fixed parameters that are lists, the address and the number of their words.
    pub(super) fixed_views: [[usize; 2]; FIXED_VIEWS],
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
    /// It is not asked about a key whose first word is less than this.
    pub least_for_theorem: Word,
    /// Answers a query about a key, in place of a look-up.
    pub on_query: Option<Solver<Word>>,
    /// Whether a query may go to alpha-beta.
    pub may_search: bool,
    /// Solves a key from which play returns to an open one. Without it, a cycle is an error.
    pub on_cycle: Option<Solver<Word>>,
    /// May solve what a descent is heading for, when that has used up its stack. It gives whether it has.
    pub on_descent: Option<fn(&mut Machine, &Descent) -> Result<bool>>,
    /// Hears of each key of a table of outcomes that a search has found to be lost.
    pub on_lost: Option<Solver<()>>,
    /// Ends a body that has marked a set. It takes the mex, unless it is given the result.
    pub on_finish: Option<Finisher>,
}

impl TablePlan {
    #[inline(always)]
    pub fn theorem_for(&self, key: &[Word]) -> Option<Solver<Option<Word>>> {
        if key.first().is_some_and(|&word| word < self.least_for_theorem) { None } else { self.theorem }
    }
}

type Solver<T> = fn(&mut Machine, TableId, &[Word]) -> Result<T>;
type Finisher = fn(&mut Machine, TableId, &[Word], Option<Word>) -> Word;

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
    /// The number of each table, or one of the two below.
    by_instance: Vec<[u32; Fold::COUNT]>,
    /// How many have been made, or used again.
    pub made: u64,
}

const NONE: u32 = u32::MAX;
const DROPPED: u32 = u32::MAX - 1;

impl Tables {
    pub(super) fn is_in_use(&self, table: &Table) -> bool {
        self.by_instance[table.instance.0 as usize][table.fold as usize] == table.id.0
    }

    /// Readies an empty table for an instance.
    pub(super) fn begin_use(&mut self, id: TableId, strategy: &Strategy) {
        self.made += 1;
        let table = &mut self.all[id.0 as usize];
        (table.serial, table.plan, table.until_hot) =
            (self.made, table.first_plan, strategy.thresholds.least_specialised);
    }

    /// Takes a table away from its instance.
    pub(super) fn forget(&mut self, id: TableId) {
        let (instance, fold) = (self[id].instance, self[id].fold);
        self.by_instance[instance.0 as usize][fold as usize] = DROPPED;
    }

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

    /// Undoes a theorem's choice not to be asked while the table is small.
    pub fn ask_theorem_again(&mut self) {
        self.plan.least_for_theorem = self.first_plan.least_for_theorem;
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
        match self.tables.by_instance.get(instance.0 as usize).map_or(NONE, |folds| folds[fold as usize]) {
            slot @ (NONE | DROPPED) => self.add_table(instance, fold, slot == NONE),
            id => TableId(id),
        }
    }

    #[inline(never)]
    fn add_table(&mut self, instance: InstanceId, fold: Fold, is_first: bool) -> TableId {
        let (tables, its) = (&mut self.tables, self.store.positions.instance(instance));
        let id = self.recycling.free(its.game_id.0, fold).pop().unwrap_or_else(|| {
            let (id, plan) = (TableId(tables.all.len() as u32), (self.planner)(&its.game, fold, &self.strategy));
            let from = |shortcut, keys| if self.strategy.allows(shortcut) { keys } else { usize::MAX };
            let least = LeastKeys {
                layered: from(Shortcut::Layers, self.strategy.thresholds.least_layered),
                totalled: from(Shortcut::Totals, self.strategy.thresholds.least_layered),
                bucketed: from(Shortcut::Buckets, self.strategy.thresholds.least_bucketed),
            };
            tables.all.push(Box::new(Table {
                cells: Cells::new(its.game.key_width, cell_bytes(fold)).with_layouts_from(least),
                large: None,
                id,
                game: its.game_id,
                instance,
                serial: 0,
                fold,
                plan,
                first_plan: plan,
                caches: Caches::default(),
                native: [None; 2],
                native_address: 0,
                specialised: None,
                until_hot: 0,
                specialised_for: (None, false),
                wants_batches: false,
                is_linked: false,
                fixed: Vec::new(),
                links: Vec::new(),
                users: Vec::new(),
                link_addresses: Vec::new(),
                fixed_address: 0,
                links_address: 0,
                fixed_views: [[0; 2]; FIXED_VIEWS],
            }));
            id
        });
        tables[id].instance = instance;
        tables.begin_use(id, &self.strategy);
        if tables.by_instance.len() <= instance.0 as usize {
            tables.by_instance.resize(instance.0 as usize + 1, [NONE; Fold::COUNT]);
        }
        tables.by_instance[instance.0 as usize][fold as usize] = id.0;
        if is_first && !its.fixed.is_empty() {
            self.recycling.recent.push(id);
        }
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

    #[inline(never)]
    fn link_now(&mut self, id: TableId) -> Result<()> {
        let (instance, fold) = (self.store.positions.instance(self.tables[id].instance), self.tables[id].fold);
        let (game, keys) = (instance.game.clone(), Key::from_slice(&instance.fixed));
        self.unlink(id);
        for (index, (&key, &shape)) in keys.iter().zip(&game.fixed_shapes).enumerate() {
            let word = shape.map_or(Ok(key), |shape| self.store.lists.of_key(key, shape))?;
            if let (Some(view), Some(_)) = (self.tables[id].fixed_views.get_mut(index), shape) {
                let object = self.store.lists.object(word);
                *view = [object.address, object.length];
            }
            self.tables[id].fixed.push(word);
        }
        for link in &game.links {
            let keys: Key = link.fixed.iter().map(|&word| keys[word]).collect();
            let instance = self.store.positions.instance_of(link.game, &self.program.games[link.game.0], &keys);
            let other = self.table_of(instance, link.fold.unwrap_or(fold));
            let address = self.tables[other].address();
            self.tables[other].users.extend((!keys.is_empty()).then_some(id));
            self.tables[id].links.push(other);
            self.tables[id].link_addresses.push(address);
        }
        let table = &mut self.tables[id];
        table.is_linked = true;
        table.fixed_address = table.fixed.as_ptr().expose_provenance();
        table.links_address = table.link_addresses.as_ptr().expose_provenance();
        Ok(())
    }

    /// Takes back what [`Machine::link`] gave, and the code that relies on it.
    pub(super) fn unlink(&mut self, id: TableId) {
        let table = &mut self.tables[id];
        let words = table.fixed.drain(..).zip(&self.program.games[table.game.0].fixed_shapes);
        words.filter(|(_, shape)| shape.is_some()).for_each(|(list, _)| self.store.lists.release(list));
        table.links.clear();
        table.link_addresses.clear();
        (table.is_linked, table.specialised) = (false, None);
        table.set_native([None; 2]);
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
