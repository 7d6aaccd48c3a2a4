//! Runs the native loop that fills a line of a table's box, and works out for it where the cells are.

use smallvec::SmallVec;

use super::{Entry, Key, Machine, Mode, Result, TableId, cell_bytes, with_cell};
use crate::ir::Word;
use crate::store::UNSEEN;

/// The arguments of such a loop, by their places after the first key and the step to the next.
pub mod arguments {
    use super::Word;

    /// The number of keys, which are all in the box.
    pub const COUNT: usize = 0;
    /// The bytes from the first cell of the box to that of the first key, and from each to the next.
    pub const START: usize = 1;
    pub const STRIDE: usize = 2;
    /// The cell of the key before the first.
    pub const PREVIOUS: usize = 3;
    /// Two words for each of the code's shifts: the bytes from a key's cell to the option's, and a mask for that cell. The
    /// mask is all ones if each key's option is another key of the box, and otherwise both are zero. For the shift that
    /// is [`nearest_in_row`], zero bytes stand for the cell of the key before.
    pub const SHIFTS: usize = 4;
    /// No word of the keys is larger than this in magnitude.
    pub const LARGEST_WORD: u64 = 1 << 61;

    /// The number of the shortest shift along the last axis alone. Most lines go that way.
    pub fn nearest_in_row(shifts: &[Vec<Word>]) -> Option<usize> {
        let length = |number: usize| {
            let (last, others) = shifts[number].split_last()?;
            (*last != 0 && others.iter().all(|&added| added == 0)).then_some((last.unsigned_abs(), number))
        };
        (0..shifts.len()).filter_map(length).min().map(|(_, number)| number)
    }
}

impl Machine {
    /// Fills the cells of up to `count` keys from `key` on, and gives how many. `None` means that no code can.
    pub fn fill_natively(&mut self, table: TableId, key: &[Word], step: &[Word], count: Word) -> Result<Option<Word>> {
        let fold = self.tables[table].fold;
        let code = self.body(table, Mode::Fill(fold))?.code;
        let Entry::Native(entry) = code.entry else { return Ok(None) };
        let cells = &self.tables[table].cells;
        let (layout, bytes) = (&cells.layout, cell_bytes(fold) as Word);
        let Some(index) = layout.index(key) else { return Ok(Some(0)) };
        let mut axes = layout.origin.iter().zip(&layout.extent);
        if axes.any(|(origin, &extent)| origin.unsigned_abs().saturating_add(extent) > arguments::LARGEST_WORD) {
            return Ok(None);
        }
        let (mut count, mut previous) = (count.min(layout.keys_along(key, step)), UNSEEN);
        let (mut shifts, nearest) = (SmallVec::<[Word; 16]>::new(), arguments::nearest_in_row(&code.shifts));
        for (number, shift) in code.shifts.iter().enumerate() {
            let option: Option<Key> = key.iter().zip(shift).map(|(word, added)| word.checked_add(*added)).collect();
            let inside = option.and_then(|option| Some((layout.index(&option)?, option)));
            if nearest == Some(number) && shift.iter().zip(step).all(|(added, step)| added.checked_neg() == Some(*step))
            {
                previous = inside.map_or(UNSEEN, |(place, _)| with_cell!(fold, C => cells.read::<C>(place)));
                shifts.extend([0, -1]);
            } else if let Some((place, option)) = inside.filter(|&(place, _)| place != index) {
                count = count.min(layout.keys_along(&option, step));
                shifts.extend([(place as Word - index as Word) * bytes, -1]);
            } else {
                shifts.extend([0, 0]);
            }
        }
        let mut words = [0; arguments::SHIFTS];
        (words[arguments::COUNT], words[arguments::PREVIOUS]) = (count, previous as Word);
        (words[arguments::START], words[arguments::STRIDE]) =
            (index as Word * bytes, layout.distance(step).wrapping_mul(bytes));
        let mut all = SmallVec::<[Word; 32]>::new();
        [key, step, &words, &shifts].into_iter().for_each(|part| all.extend_from_slice(part));
        Ok(self.run_native(entry, table, &all)?.ok())
    }
}
