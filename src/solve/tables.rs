//! Memo tables: one for each instance of a game and kind of result.

use super::heaps::HeapState;
use super::runs::{Columns, SplitCache};
use crate::data::Outcome;
use crate::ir::{Features, Fold, Shape, ShapeId, Target, Type, Word};
use crate::runtime::{Entry, Mode, NativeEntry, Result, Runtime, Unit};
use crate::store::{Cell, Cells, InstanceId, SOLVED};

/// In place of a Grundy value: the player to move wins the whole game at once.
pub const WON: Word = -1;
/// Set in the cell of every Grundy value, so that one test tells it from the marks.
pub const GRUNDY_BIT: u64 = 0x8000;

/// The result does not fit in the cell, and is in [`Table::large`].
pub(super) const LARGE: u64 = 2;
/// Keeps the results there, large Grundy values and the least scores, clear of the cells that are marks.
pub(super) const LARGE_MASK: Word = -1;
pub(super) const WON_CELL: u64 = 3;

/// The Grundy value of a sum of two games, which is [`WON`] if either is.
#[inline]
pub(super) fn nim_sum(a: Word, b: Word) -> Word {
    if a < 0 || b < 0 { WON } else { a ^ b }
}

/// How the results of a fold are kept in cells. Native code decodes them the same way.
pub trait Stored: Cell {
    fn decode(raw: u64) -> Word;
    fn encode(result: Word) -> u64;
}

/// Grundy values.
impl Stored for u16 {
    #[inline]
    fn decode(raw: u64) -> Word {
        (raw ^ GRUNDY_BIT) as Word
    }

    #[inline]
    fn encode(result: Word) -> u64 {
        match result {
            0..0x8000 => result as u64 | GRUNDY_BIT,
            WON => WON_CELL,
            _ => LARGE,
        }
    }
}

/// Outcomes.
impl Stored for u8 {
    #[inline]
    fn decode(raw: u64) -> Word {
        (raw - SOLVED) as Word
    }

    #[inline]
    fn encode(result: Word) -> u64 {
        result as u64 + SOLVED
    }
}

/// Scores, and the results of `memo fn`s.
impl Stored for u64 {
    #[inline]
    fn decode(raw: u64) -> Word {
        raw as Word ^ Word::MIN
    }

    #[inline]
    fn encode(result: Word) -> u64 {
        Some((result ^ Word::MIN) as u64).filter(|&raw| raw >= SOLVED).unwrap_or(LARGE)
    }
}

/// Evaluates an expression with `$cell` standing for the type in which a fold keeps its results.
macro_rules! with_cell {
    ($fold:expr, $cell:ident => $expression:expr) => {
        match $fold {
            $crate::ir::Fold::Grundy => {
                type $cell = u16;
                $expression
            }
            $crate::ir::Fold::Outcome | $crate::ir::Fold::Misere => {
                type $cell = u8;
                $expression
            }
            $crate::ir::Fold::Score | $crate::ir::Fold::Memo => {
                type $cell = u64;
                $expression
            }
        }
    };
}
pub(super) use with_cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub u32);

/// A table never moves, so that native code can hold its address.
#[repr(C)]
pub struct Table {
    pub cells: Cells,
    /// Where `fixed` and `link_addresses` are, for native code.
    pub fixed_address: usize,
    pub links_address: usize,
    pub id: TableId,
    pub instance: InstanceId,
    pub fold: Fold,
    /// The body for this fold, once it has been compiled, and whether that takes the mex itself.
    pub(super) native: Option<(NativeEntry, bool)>,
    /// The body compiled to list its moves, if it asks no questions of its own.
    pub(super) plain_lister: Option<NativeEntry>,
    /// Whether a theorem may give results without running the body.
    pub(super) has_shortcut: bool,
    /// Whether it holds the Grundy values of a game that splits, for which a pruned search may pay.
    pub(super) may_prune: bool,
    pub(super) is_loopy: bool,
    /// Where a retrograde analysis last kept the nodes of this table.
    pub(super) numbering: usize,
    is_linked: bool,
    /// The values of the fixed parameters.
    pub fixed: Vec<Word>,
    links: Vec<TableId>,
    link_addresses: Vec<usize>,
    pub(super) large: Option<Box<Cells>>,
    pub(super) heaps: HeapState,
    /// Whether no Grundy value that a body with runs has found is 32 or more.
    pub(super) is_narrow: bool,
    pub(super) columns: Option<Box<Columns>>,
    pub(super) splits: Option<Box<SplitCache>>,
}

#[derive(Default)]
pub(super) struct Tables {
    #[expect(clippy::vec_box, reason = "native code holds the addresses of tables")]
    pub all: Vec<Box<Table>>,
    by_instance: Vec<[Option<TableId>; 5]>,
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

    /// Whether its values come from a take-and-break sequence, and not from its body.
    pub(super) fn is_settled_by_rule(&self) -> bool {
        matches!(self.heaps, HeapState::Tabulating(..))
    }

    /// The outcome of a position without moves.
    pub(super) fn stalemate(&self) -> Outcome {
        Outcome::win_if(self.fold == Fold::Misere)
    }
}

impl Runtime {
    #[inline]
    pub fn table(&self, id: TableId) -> &Table {
        &self.solver.tables[id]
    }

    pub fn table_address(&mut self, id: TableId) -> usize {
        self.solver.tables[id].address()
    }

    /// The table of an instance for one fold, made empty on first use.
    #[inline]
    pub fn table_of(&mut self, instance: InstanceId, fold: Fold) -> TableId {
        let known = self.solver.tables.by_instance.get(instance.0 as usize).and_then(|folds| folds[fold as usize]);
        known.unwrap_or_else(|| self.add_table(instance, fold))
    }

    #[cold]
    fn add_table(&mut self, instance: InstanceId, fold: Fold) -> TableId {
        let (tables, game) = (&mut self.solver.tables, &self.store.positions.instance(instance).game);
        let id = TableId(tables.all.len() as u32);
        let is_heap = fold == Fold::Grundy && game.key_width == 1 && game.leaves(false).eq([&Type::Int]);
        let features = game.features;
        let splits_plainly =
            features.has(Features::SUMS) && features.is_impartial() && !features.has(Features::WIN) && !game.by_side;
        tables.all.push(Box::new(Table {
            cells: Cells::new(game.key_width, with_cell!(fold, C => size_of::<C>())),
            fixed_address: 0,
            links_address: 0,
            id,
            instance,
            fold,
            native: None,
            plain_lister: None,
            has_shortcut: is_heap
                || game.heap.is_some()
                || (fold == Fold::Outcome && (game.key_width == 1 || game.breaks)),
            may_prune: fold == Fold::Grundy && splits_plainly && !self.solver.plain,
            is_loopy: false,
            numbering: 0,
            is_linked: false,
            fixed: Vec::new(),
            links: Vec::new(),
            link_addresses: Vec::new(),
            large: None,
            heaps: if is_heap { HeapState::Unexamined } else { HeapState::Irregular },
            is_narrow: true,
            columns: None,
            splits: None,
        }));
        if tables.by_instance.len() <= instance.0 as usize {
            tables.by_instance.resize(instance.0 as usize + 1, [None; 5]);
        }
        tables.by_instance[instance.0 as usize][fold as usize] = Some(id);
        id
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
            (Target::Linked(link), Some(own)) => self.solver.tables[own].links[*link],
            (_, None) => unreachable!("only the body of a game or a `memo fn` has a table of its own"),
        }
    }

    /// Gives a table what its body reads: the values of the fixed parameters, and the tables that they select.
    #[inline]
    pub(super) fn link(&mut self, id: TableId) -> Result<()> {
        if self.solver.tables[id].is_linked { Ok(()) } else { self.link_now(id) }
    }

    #[cold]
    fn link_now(&mut self, id: TableId) -> Result<()> {
        let (instance, fold) = (self.store.positions.instance(self.table(id).instance), self.table(id).fold);
        let (game, keys) = (instance.game.clone(), instance.fixed.clone());
        let mut fixed = Vec::new();
        for (ty, &key) in game.leaves(true).zip(&keys) {
            fixed.push(if ty.is_counted() { self.store.lists.of_key(key, self.shape_of(ty))? } else { key });
        }
        let mut links = Vec::new();
        for link in &game.links {
            let keys: Vec<Word> = link.fixed.iter().map(|&word| keys[word]).collect();
            let instance = self.store.positions.instance_of(link.game, &self.program.games[link.game.0], &keys);
            links.push(self.table_of(instance, link.fold.unwrap_or(fold)));
        }
        let link_addresses = links.iter().map(|&link| self.table_address(link)).collect();
        let table = &mut self.solver.tables[id];
        (table.fixed, table.links, table.link_addresses, table.is_linked) = (fixed, links, link_addresses, true);
        table.fixed_address = table.fixed.as_ptr().expose_provenance();
        table.links_address = table.link_addresses.as_ptr().expose_provenance();
        Ok(())
    }

    /// The shape of a list, string or map type that the program uses.
    pub fn shape_of(&self, ty: &Type) -> ShapeId {
        let shape = Shape::of(ty);
        let index = self.program.shapes.iter().position(|known| *known == shape);
        ShapeId(index.expect("lowering declares the shapes of all parameters and variables") as u32)
    }

    /// The code that fills a table.
    pub(super) fn code_for(&mut self, id: TableId) -> Result<std::rc::Rc<crate::runtime::Code>> {
        self.link(id)?;
        let game = self.store.positions.instance(self.table(id).instance).game_id;
        let code = self.code(Unit::Body(game, Mode::Fold(self.table(id).fold)))?;
        if let Entry::Native(entry) = code.entry {
            self.solver.tables[id].native = Some((entry, code.takes_mex));
        }
        Ok(code)
    }
}
