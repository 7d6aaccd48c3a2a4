//! Memo tables: one for each instance of a game and kind of result.

use super::Key;
use super::encoding::cell_bytes;
use super::heaps::HeapState;
use super::splits::SplitCache;
use super::tracks::Columns;
use crate::data::{Outcome, Side};
use crate::ir::{Features, Fold, Shape, ShapeId, Target, Type, Word};
use crate::runtime::{Entry, Mode, NativeEntry, Result, Runtime, Unit};
use crate::store::{Cells, InstanceId, Position, PositionView};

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
    pub(super) links: Vec<TableId>,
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
            cells: Cells::new(game.key_width, cell_bytes(fold)),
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

    /// How many words at the start of a table's keys give the side to move.
    #[inline]
    pub(super) fn side_words(&self, table: TableId) -> usize {
        self.store.positions.instance(self.table(table).instance).game.by_side.into()
    }

    pub(super) fn position_at(&mut self, table: TableId, key: &[Word]) -> Result<Position> {
        Ok(self.store.position(self.table(table).instance, &key[self.side_words(table)..])?)
    }

    pub(super) fn describe(&self, table: TableId, key: &[Word]) -> String {
        self.store.brief_key(self.table(table).instance, &key[self.side_words(table)..])
    }

    /// The table and the key of a position, unless it is a compound.
    pub(super) fn key_of(&mut self, position: Position, fold: Fold, side: Side) -> Option<(TableId, Key)> {
        let PositionView::Single(instance, words) = self.store.positions.view(position) else { return None };
        let by_side = self.store.positions.instance(instance).game.by_side;
        let key = by_side.then_some(side as Word).into_iter().chain(words.iter().copied()).collect();
        Some((self.table_of(instance, fold), key))
    }
}
