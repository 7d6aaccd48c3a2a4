//! Marks a loop of moves to `n + f(k)`, such as taking a square. The offsets are the same for every position, so they
//! are worked out once.

use super::mex::SMALL_VALUES;
use super::{GRUNDY_BIT, Key, TableId};
use crate::ir::{Term, Word};
use crate::runtime::{Result, Runtime};

/// Offsets are kept, and the stop flag is looked at, for this many moves at a time.
const STRETCH: usize = 1 << 20;

/// The offsets of each curve so far, by the address of its terms, which live as long as the runtime.
pub(super) type Offsets = hashbrown::HashMap<usize, Vec<Word>>;

fn offset(terms: &[Term], round: usize) -> Word {
    let mut stack = Key::new();
    for term in terms {
        let word = match *term {
            Term::Linear(first, slope) => first.wrapping_add(slope.wrapping_mul(round as Word)),
            Term::Apply(operation) => {
                stack.pop().zip(stack.pop()).map_or(0, |(right, left)| operation.apply_unchecked(left, right))
            }
        };
        stack.push(word);
    }
    stack[0]
}

impl Runtime {
    /// Marks the values of `key` with each of `count` offsets added to its last word.
    pub(super) fn run_curve(&mut self, table: TableId, key: &[Word], terms: &[Term], count: usize) -> Result<()> {
        let (mut round, last) = (0, key.len() - 1);
        while round < count {
            self.stop.check()?;
            let offsets = self.solver.offsets.entry(terms.as_ptr().addr()).or_default();
            offsets.extend((offsets.len()..count.min(STRETCH)).map(|round| offset(terms, round)));
            let (cells, (marks, stamp)) = (&self.solver.tables[table].cells, self.solver.mex.marks());
            if let Some((row, origin)) = cells.row::<u16>(&key[..last]).filter(|_| round < STRETCH) {
                round += scan(row, key[last].wrapping_sub(origin), &offsets[round..count.min(STRETCH)], marks, stamp);
            }
            if round < count {
                let mut key = Key::from_slice(key);
                key[last] = key[last].wrapping_add(offsets.get(round).copied().unwrap_or_else(|| offset(terms, round)));
                let value = self.lookup(table, &key)?;
                self.solver.mex.mark(value);
                round += 1;
            }
        }
        Ok(())
    }
}

/// Marks moves until one is not plainly solved, and returns how many.
#[inline(never)]
fn scan(row: &[u16], base: Word, offsets: &[Word], marks: &mut [u8; SMALL_VALUES], stamp: u8) -> usize {
    let is_unsolved = |offset: &Word| match row.get(base.wrapping_add(*offset) as usize) {
        Some(&cell) if u64::from(cell) >= GRUNDY_BIT => {
            marks[usize::from(cell) - GRUNDY_BIT as usize] = stamp;
            false
        }
        _ => true,
    };
    offsets.iter().position(is_unsolved).unwrap_or(offsets.len())
}
