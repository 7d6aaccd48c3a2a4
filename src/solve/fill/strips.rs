//! Fills many lines together, with no descent along each.
//!
//! If the path has come to the top of a line by equal steps, the keys before that wait to go down lines of their own, side
//! by side. Those are a *strip*. The first and the last are measured, and the far ends of the others are guessed to lie evenly
//! between. Either the lines or the steps between them must go along the rows of the table. The strip is filled row by row,
//! since a column or a diagonal has each cell in another page.

use super::lines::{Line, along_row, goes_on, step_between};
use crate::ir::Word;
use crate::machine::{Key, Machine, Result, with_cell};
use crate::solve::plan::{self, Facts, Question};
use crate::strategy::Method;

/// The most keys of the path that are looked at.
const LONGEST_READ: usize = 1 << 16;

pub struct Strip {
    /// The first line, from its top.
    first: Line,
    /// The step from each line to the next, and their number.
    across: Key,
    count: Word,
    /// Those of the first line and of the last.
    lengths: [Word; 2],
    /// Whether the table has a box round it.
    pub has_room: bool,
}

impl Strip {
    /// The strip that starts with the line of a descent of this depth, if it has one of no more than about `most` keys.
    pub fn beside(machine: &mut Machine, line: &Line, depth: usize, most: Word) -> Result<Option<Strip>> {
        let Some((first, across, waiting)) = lines_on_path(machine, line, depth) else { return Ok(None) };
        let facts = Facts::WAITING_LINES.when(waiting >= machine.strategy.thresholds.shortest_fill.max(2));
        if !plan::chooses(Method::Strips, Question::Line, facts, &machine.strategy) {
            return Ok(None);
        }
        // A line's last key is left to a look-up, which would fail if the descent has that key open.
        if !goes_on(machine, line, 0)? {
            return Ok(None);
        }
        let mut strip = Strip { first, across, count: waiting, lengths: [0; 2], has_room: false };
        let (nearest, furthest) =
            (strip.first.length(machine, 0, most)?, strip.line(waiting - 1).length(machine, 0, most)?);
        let (Some(nearest), Some(furthest)) = (nearest, furthest) else { return Ok(None) };
        strip.lengths = [nearest, furthest];
        strip.has_room = strip.make_room(machine)?;
        while strip.most_keys() > most && strip.count > 2 {
            strip.count = (strip.count / 2).max(2);
            strip.lengths[1] = nearest + (furthest - nearest) * (strip.count - 1) / (waiting - 1);
        }
        Ok(Some(strip))
    }

    pub fn most_keys(&self) -> Word {
        self.count.saturating_mul(self.lengths[0].max(self.lengths[1]))
    }

    /// It is one of those on the path, so its top is a key.
    fn line(&self, number: Word) -> Line {
        let words = self.first.from.iter().zip(&self.across);
        let from = words.map(|(word, step)| word.wrapping_add(step.wrapping_mul(number))).collect();
        Line { table: self.first.table, from, step: self.first.step.clone() }
    }

    /// Gives the table a box round the strip, with a margin for the last few positions, if memory allows.
    fn make_room(&self, machine: &mut Machine) -> Result<bool> {
        let (first, last) = (&self.first, self.line(self.count - 1));
        let corners = [first.key(0), first.key(self.lengths[0]), last.key(0), last.key(self.lengths[1])];
        let (mut low, mut high) = (first.from.clone(), first.from.clone());
        for (axis, word) in corners.iter().flatten().flat_map(|corner| corner.iter().enumerate()) {
            let margin = if first.step[axis] != 0 || axis == low.len() - 1 { 4 } else { 0 };
            (low[axis], high[axis]) =
                (low[axis].min(word.saturating_sub(margin)), high[axis].max(word.saturating_add(margin)));
        }
        let table = &mut machine.tables[first.table];
        Ok(
            with_cell!(table.fold, C => table.cells.cover_unless_sparse::<C>(&low, &high, self.most_keys() as u64, &machine.stop))?,
        )
    }

    pub fn fill(&self, machine: &mut Machine) -> Result<()> {
        let ([nearest, furthest], last) = (self.lengths, self.first.step.len() - 1);
        if along_row(&self.first.step).is_some() {
            let length = |number| nearest + (furthest - nearest) * number / (self.count - 1);
            return (0..self.count).try_for_each(|number| self.line(number).fill(machine, length(number)));
        }
        let mut row = Line { table: self.first.table, from: Key::new(), step: Key::from_elem(0, last + 1) };
        row.step[last] = -self.across[last];
        for distance in (1..=nearest.max(furthest)).rev() {
            // The lines that reach this far.
            let (start, end) = match furthest - nearest {
                _ if distance <= nearest.min(furthest) => (0, self.count),
                rise @ 1.. => (((distance - nearest) * (self.count - 1) + rise - 1) / rise, self.count),
                fall => (0, (distance - nearest) * (self.count - 1) / fall + 1),
            };
            let Some(from) = self.first.key(distance) else { continue };
            row.from = from;
            row.from[last] = row.from[last].saturating_add(end * self.across[last]);
            row.fill(machine, end - start)?;
        }
        Ok(())
    }
}

/// A line from the top of its stretch on the path; the step by which the path came there, backwards; and the number of keys
/// that are such steps apart, the top included.
fn lines_on_path(machine: &Machine, line: &Line, depth: usize) -> Option<(Line, Key, Word)> {
    let keys = machine
        .path
        .pending
        .iter()
        .take(depth.min(LONGEST_READ))
        .take_while(|(table, _)| *table == line.table)
        .map(|(_, key)| key);
    let (mut keys, mut top) = (keys.skip(1).peekable(), &line.from[..]);
    let leads = |from: &[Word], step: &[Word], to: &[Word]| {
        from.iter().zip(step).zip(to).all(|((from, step), to)| from.checked_add(*step) == Some(*to))
    };
    while let Some(key) = keys.next_if(|key| leads(key, &line.step, top)) {
        top = key;
    }
    let step = step_between(top, keys.peek()?)?;
    matches!([&line.step, &step].map(|step| along_row(step)), [None, Some(1 | -1)] | [Some(_), None]).then_some(())?;
    let mut before = top;
    let others = keys.take_while(|key| leads(std::mem::replace(&mut before, key), &step, key)).count();
    Some((Line { table: line.table, from: top.into(), step: line.step.clone() }, step, 1 + others as Word))
}
