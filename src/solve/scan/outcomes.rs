//! Looks along a run of moves for one that wins. Most cells there are won for the opponent, and are only compared.

use std::ops::Range;

use super::kernels::Stride;
use super::lookahead::Row;
use super::offsets::{Tabulated, Walker, walk_offsets};
use super::progression::Progression;
use super::{STRETCH, forward};
use crate::data::Outcome;
use crate::ir::{Run, Word, to_size};
use crate::machine::{Machine, MexSets, Result, TableId};
use crate::solve::table::lookup;
use crate::store::SOLVED;
use crate::strategy::Method;

/// In place of the best outcome of a run that has no moves.
pub const NO_MOVE: Word = -1;

const OPPONENT_WINS: u8 = (Outcome::Win as u64 + SOLVED) as u8;
/// The consecutive cells that are compared between two branches.
const BLOCK: usize = 32;

/// The best outcome for the mover so far.
struct Best(Option<Outcome>);

impl Best {
    /// Takes moves to positions that the opponent wins.
    fn pass(&mut self, moves: usize) -> usize {
        self.0 = self.0.or((moves > 0).then_some(Outcome::Lose));
        moves
    }
}

impl Walker for Best {
    type Cell = u8;

    #[inline(never)]
    fn scan(&mut self, _: &mut MexSets, row: Row<u8>, offsets: &mut Tabulated, rounds: Range<usize>) -> usize {
        let is_won = |offset: &&Word| row.cells.get(to_size(row.base.wrapping_add(**offset))) == Some(&OPPONENT_WINS);
        self.pass(offsets.offsets.words()[rounds].iter().take_while(is_won).count())
    }

    fn take(&mut self, _: &mut Machine, result: Word) -> bool {
        self.0 = self.0.max(Some(Outcome::from_word(result).reversed()));
        self.0 == Some(Outcome::Win)
    }
}

/// The mover's best outcome after a move of a run, or [`NO_MOVE`].
pub fn best_of_run(machine: &mut Machine, own: TableId, run: &Run, words: &[Word]) -> Result<Word> {
    let (count, mut words, mut best) = (words[0], &words[1..], Best(None));
    let table = machine.resolve(Some(own), &run.parts[0].target, machine.tables[own].fold, &mut words);
    machine.note(Method::Scan);
    match &run.formula {
        Some(formula) => walk_offsets(machine, table, (run, formula), to_size(count), words, &mut best)?,
        None => {
            machine.budget.count_scanned(count);
            forward::count_scan(machine, own)?;
            walk_progression(machine, &Progression { table, first: words, steps: &run.steps[0] }, count, &mut best)?
        }
    }
    Ok(best.0.map_or(NO_MOVE, |outcome| outcome as Word))
}

fn walk_progression(machine: &mut Machine, part: &Progression, count: Word, best: &mut Best) -> Result<()> {
    let mut index = 0;
    while index < count {
        machine.stop.check()?;
        let (cells, axes) = (&machine.tables[part.table].cells, 0..part.steps.len());
        let stride = |length| part.stride(cells.dense(), &cells.layout, axes.clone(), index, index + length - 1);
        // The far end may never have been needed, and so lie outside the box.
        let longest = cells.is_dense().then(|| STRETCH.min(count - index));
        let (length, passed) = std::iter::successors(longest, |&length| (length > 1).then_some(length / 2))
            .find_map(|length| Some((length, best.pass(count_won(stride(length)?, length as usize)) as Word)))
            .unwrap_or_default();
        index += passed;
        if passed == 0 || passed < length {
            let result = lookup(machine, part.table, &part.key(index))?;
            index = if best.take(machine, result) { count } else { index + 1 };
        }
    }
    Ok(())
}

/// How many of the first `count` cells are won, before one that is not.
#[inline(never)]
fn count_won(Stride { cells, index, step }: Stride<u8>, count: usize) -> usize {
    let are_won = |block: &&[u8; BLOCK]| block.iter().fold(true, |all, &cell| all & (cell == OPPONENT_WINS));
    let mut passed = BLOCK
        * match step as isize {
            1 => cells[index..][..count].as_chunks().0.iter().take_while(are_won).count(),
            -1 => cells[index + 1 - count..=index].as_rchunks().1.iter().rev().take_while(are_won).count(),
            _ => 0,
        };
    let mut place = index.wrapping_add(step.wrapping_mul(passed));
    while passed < count && cells[place] == OPPONENT_WINS {
        (passed, place) = (passed + 1, place.wrapping_add(step));
    }
    passed
}
