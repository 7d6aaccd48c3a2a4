//! Marks the distant options of several consecutive heaps in one pass.
//!
//! The moves of a game such as subtract-a-square land far apart, so each costs a line of the cache. But the same move from
//! the next heap lands in the next cell. So where heaps are solved in order, each offset is read once for a *block* of
//! them, and each heap then finds its values waiting. A solved cell never changes. A block that meets an unsolved one, or
//! a large value, is dropped, and its heaps are scanned as usual.

use std::ops::Range;

use super::kernels::{Offsets, with_shifts};
use crate::ir::{Word, to_size};
use crate::machine::{GRUNDY_BIT, MexSets, TableId};

const HEAPS: usize = 16;
/// Values are gathered as bits, 32 to a word, and so many words in one pass. With more passes a scan would be as quick.
const WORDS_IN_PASS: usize = 3;
const MOST_WORDS: usize = 4 * WORDS_IN_PASS;

/// A row of a dense table, and the place in it from which the offsets count.
#[derive(Clone, Copy)]
pub struct Row<'a, C> {
    pub cells: &'a [C],
    pub base: Word,
    /// The same address holds the same keys for as long as this stays the same.
    pub era: (TableId, u32),
    /// The fewest moves that are worth a block.
    pub least_shared: usize,
}

#[derive(Default)]
pub struct Lookahead {
    /// The row and the base that would follow the last, and how many in a row have.
    next: Option<((TableId, u32), usize, Word)>,
    streak: usize,
    /// The heaps of the block that are still to come, and the rounds that it has marked.
    heaps: Range<usize>,
    rounds: Range<usize>,
    /// The words of the values of each heap, and how many are in use.
    values: [[u32; HEAPS]; MOST_WORDS],
    words: usize,
    pub has_run: bool,
}

impl Lookahead {
    /// Marks the moves of these rounds until one is not plainly solved, and returns how many.
    #[inline]
    pub fn mark(&mut self, mex: &mut MexSets, row: Row<u16>, offsets: &Offsets, rounds: Range<usize>) -> usize {
        let mut shared = rounds.end..rounds.end;
        if rounds.len() >= row.least_shared {
            let place = |base| Some((row.era, row.cells.as_ptr().addr(), base));
            if std::mem::replace(&mut self.next, place(row.base.wrapping_add(1))) != place(row.base) {
                (self.heaps, self.streak) = (0..0, 0);
            }
            self.streak += 1;
            if self.heaps.is_empty() && self.streak >= HEAPS.min(row.least_shared) {
                self.start_block(row, offsets.words(), rounds.clone());
            }
            match self.heaps.next() {
                Some(heap) if rounds.start <= self.rounds.start && self.rounds.end <= rounds.end => {
                    let pair = |at: usize| {
                        u64::from(self.values[2 * at][heap]) | u64::from(self.values[2 * at + 1][heap]) << 32
                    };
                    mex.mark_bits(&std::array::from_fn::<_, { MOST_WORDS / 2 }, _>(pair)[..self.words.div_ceil(2)]);
                    (shared, self.has_run) = (self.rounds.clone(), true);
                }
                Some(_) => (self.heaps, self.streak) = (0..0, 0),
                None => {}
            }
        }
        let (marks, stamp) = mex.marks();
        let near = offsets.scan(rounds.start..shared.start, row.cells, row.base, marks, stamp);
        if rounds.start + near < shared.start {
            return near;
        }
        shared.end - rounds.start + offsets.scan(shared.end..rounds.end, row.cells, row.base, marks, stamp)
    }

    /// Marks the first stretch of the rounds whose moves from all the heaps land in the row, before the first of those.
    #[inline(never)]
    fn start_block(&mut self, row: Row<u16>, offsets: &[Word], rounds: Range<usize>) {
        let earlier = row.cells.get(..to_size(row.base)).unwrap_or_default();
        let lands = |offset: &&Word| to_size(row.base.wrapping_add(**offset)).saturating_add(HEAPS) <= earlier.len();
        let start = rounds.start + offsets[rounds.clone()].iter().take_while(|offset| !lands(offset)).count();
        let (offsets, streak) = (&offsets[start..rounds.end], std::mem::take(&mut self.streak));
        self.values = [[0; HEAPS]; MOST_WORDS];
        for (pass, values) in self.values.as_chunks_mut::<WORDS_IN_PASS>().0.iter_mut().enumerate() {
            let first = (32 * WORDS_IN_PASS * pass) as u32;
            let found = with_shifts(
                #[inline(always)]
                || gather(earlier, offsets, row.base, first, values),
            );
            let Some((count, least, greatest)) = found else { return };
            let words = usize::from(greatest.wrapping_sub(GRUNDY_BIT as u16)) / 32 + 1;
            if u64::from(least) < GRUNDY_BIT || words > MOST_WORDS {
                return;
            } else if words <= WORDS_IN_PASS * (pass + 1) {
                (self.heaps, self.rounds, self.words, self.streak) = (0..HEAPS, start..start + count, words, streak);
                return;
            }
        }
    }
}

/// Sets each heap's bits for the values from `first` on, as far as the offsets land among the cells. Gives the number of
/// those offsets, and the least and the greatest of their cells.
#[inline(always)]
fn gather(
    cells: &[u16],
    offsets: &[Word],
    base: Word,
    first: u32,
    values: &mut [[u32; HEAPS]; WORDS_IN_PASS],
) -> (usize, u16, u16) {
    let (mut bits, mut least, mut greatest, mut count) = (*values, [u16::MAX; HEAPS], [0; HEAPS], 0);
    while let Some(offset) = offsets.get(count)
        && let Some(cells) = cells.get(to_size(base.wrapping_add(*offset))..).and_then(<[u16]>::first_chunk::<HEAPS>)
    {
        for heap in 0..HEAPS {
            (least[heap], greatest[heap]) = (least[heap].min(cells[heap]), greatest[heap].max(cells[heap]));
        }
        for (word, bits) in bits.iter_mut().enumerate() {
            let lowest = GRUNDY_BIT as u32 + first + 32 * word as u32;
            for heap in 0..HEAPS {
                bits[heap] |= 1u32.unbounded_shl(u32::from(cells[heap]).wrapping_sub(lowest));
            }
        }
        count += 1;
        // This keeps the compiler from making vectors across the offsets.
        std::hint::black_box(());
    }
    *values = bits;
    (count, least.into_iter().fold(u16::MAX, u16::min), greatest.into_iter().fold(0, u16::max))
}
