//! The copies of a table's Grundy values that scans read, and how the end of each body keeps them up to date.

use smallvec::SmallVec;

use super::kernels::Stride;
use super::progression::Progression;
use crate::ir::{Word, to_size};
use crate::machine::{Deferred, Machine, MexSets, SMALL_VALUES, Stored, Table, TableId};
use crate::solve::plan::{self, Facts, Question};
use crate::store::Cells;
use crate::strategy::Method;
use crate::theory::heaps::{Run, Splits};

#[derive(Default)]
pub struct State {
    /// Whether a body with runs has found a value of 32 or more.
    pub has_large_values: bool,
    columns: Option<Columns>,
    pub splits: Option<Box<SplitCache>>,
}

/// A copy of a table on two axes with the axes exchanged, so that a column too lies in consecutive cells. A cell that
/// it lacks only costs a look at the table.
struct Columns {
    /// That of the cells that it was made from.
    epoch: u32,
    cells: Vec<u16>,
}

/// The Grundy values of consecutive heaps from `base` on, in the form of the take-and-break kernel.
pub struct SplitCache {
    pub base: Word,
    pub splits: Splits,
}

impl State {
    /// The cells of a key's column in the transposed copy, if that is up to date, and the key's place among them.
    #[inline(always)]
    pub fn column(&self, cells: &Cells, [row, column]: [Word; 2]) -> Option<(&[u16], usize)> {
        let (columns, layout) = (self.columns.as_ref().filter(|it| it.epoch == cells.epoch)?, &cells.layout);
        let (rows, column) = (layout.extent[0] as usize, to_size(column.wrapping_sub(layout.origin[1])));
        let cells = columns.cells.get(column.checked_mul(rows)?..)?.get(..rows)?;
        Some((cells, to_size(row.wrapping_sub(layout.origin[0]))))
    }
}

/// Brings the transposed copy up to date with the table's box, if the keys fill enough of that.
pub fn transpose(machine: &mut Machine, id: TableId) {
    let table = &mut machine.tables[id];
    let ([rows, width], state) =
        ([0, 1].map(|axis| table.cells.layout.extent[axis] as usize), table.caches.get::<State>());
    if state.columns.as_ref().is_some_and(|columns| columns.epoch == table.cells.epoch) {
        return;
    }
    state.columns = None;
    let facts = Facts::DENSE_KEYS.when(width > 0 && rows * width <= 16 * table.cells.count());
    if plan::chooses(Method::Columns, Question::ColumnRun, facts, &machine.strategy)
        && machine.stop.reserve::<[u16; 4]>(rows * width).is_ok()
    {
        let mut cells = vec![0; rows * width];
        for (row, old) in table.cells.dense::<u16>()[..rows * width].chunks(width).enumerate() {
            let seen = old.iter().enumerate().filter(|(_, cell)| **cell != 0);
            seen.for_each(|(column, &cell)| cells[column * rows + row] = cell);
        }
        state.columns = Some(Columns { epoch: table.cells.epoch, cells });
        machine.note(Method::Columns);
    }
}

/// The cells of a part from move `first` on, if those up to move `last` are in the box.
#[inline(always)]
pub fn stride<'a>(
    table: &'a Table,
    state: Option<&'a State>,
    part: &Progression,
    first: Word,
    last: Word,
) -> Option<Stride<'a>> {
    match (part.steps, state.and_then(|state| state.columns.as_ref())) {
        ([_, 0], Some(columns)) if columns.epoch == table.cells.epoch => {
            part.stride(&columns.cells, &table.cells.layout, [1, 0].into_iter(), first, last)
        }
        _ => part.stride(table.cells.dense(), &table.cells.layout, 0..part.steps.len(), first, last),
    }
}

/// Takes the mex of a body, unless its result is given, and notes that for the sake of later runs.
pub fn finish(machine: &mut Machine, id: TableId, key: &[Word], given: Option<Word>) -> Word {
    let table = &mut machine.tables[id];
    let (state, layout) = (table.caches.get::<State>(), &table.cells.layout);
    let result = given.unwrap_or_else(|| match &mut state.splits {
        Some(cache) if machine.mex.deferred().next().is_some() => mex_with_splits(&mut machine.mex, &mut cache.splits),
        _ => machine.mex.least_missing(),
    });
    state.has_large_values |= result >= 32;
    if let Some(columns) = &mut state.columns
        && columns.epoch == table.cells.epoch
        && layout.index(key).is_some()
    {
        let [row, column] = [0, 1].map(|axis| key[axis].wrapping_sub(layout.origin[axis]) as usize);
        columns.cells[column * layout.extent[0] as usize + row] = u16::encode(result) as u16;
    }
    result
}

/// The mex of all that the innermost body has marked or deferred.
fn mex_with_splits(mex: &mut MexSets, splits: &mut Splits) -> Word {
    let run = |it: Deferred| Run { total: it.total as usize, first: it.first as usize, last: it.last as usize };
    let runs: SmallVec<[Run; 4]> = mex.deferred().map(run).collect();
    mex.spread_bits();
    let (marks, stamp) = mex.marks();
    match splits.mex(|value| marks.get(usize::from(value)) == Some(&stamp), &runs) as usize {
        SMALL_VALUES => mex.least_missing_large(),
        value => value as Word,
    }
}
