//! The inner loops of a run: they read Grundy values at known distances, and mark the xor of each move's parts.

use std::ops::Range;

use crate::ir::{Word, to_size};
use crate::machine::{GRUNDY_BIT, LARGE, LARGE_MASK, MexSets, SMALL_VALUES, Stored, WON_CELL};
use crate::theory::heaps::with_vectors;

/// The cells that a vector instruction takes at once.
const WIDTH: usize = 16;

/// The cells that one part passes through.
#[derive(Clone, Copy)]
pub struct Stride<'a, C = u16> {
    pub cells: &'a [C],
    pub index: usize,
    /// It wraps round where it is negative.
    pub step: usize,
}

impl Stride<'_> {
    fn holds(&self, count: usize) -> bool {
        let last =
            (self.step as isize).checked_mul(count as isize - 1).and_then(|span| self.index.checked_add_signed(span));
        self.index < self.cells.len() && last.is_some_and(|last| last < self.cells.len())
    }
}

/// Marks up to `count` moves, of which there is at least one, and returns how many.
#[inline(never)]
#[allow(unsafe_code)]
pub fn scan_strides<const PARTS: usize>(
    mut strides: [Stride; PARTS],
    count: usize,
    marks: &mut [u8; SMALL_VALUES],
    stamp: u8,
) -> usize {
    const AT_ONCE: usize = 4;
    assert!(strides.iter().all(|stride| stride.holds(count)));
    // The cells of the move that is `ahead` of where the strides are.
    let cells = |strides: &[Stride; PARTS], ahead: usize| {
        // SAFETY: only moves below `count` are read, and their cells lie between those of the first and the last,
        // which the assertion has checked. A check of each would take a third of the time of this loop.
        strides.map(|stride| unsafe {
            *stride.cells.get_unchecked(stride.index.wrapping_add(stride.step.wrapping_mul(ahead)))
        })
    };
    let advance = |strides: &mut [Stride; PARTS], moves: usize| {
        strides.iter_mut().for_each(|stride| stride.index = stride.index.wrapping_add(stride.step.wrapping_mul(moves)));
    };
    let are_solved = |cells: &[u16]| u64::from(cells.iter().fold(u16::MAX, |all, cell| all & cell)) >= GRUNDY_BIT;
    let mut mark =
        |cells: [u16; PARTS]| marks[usize::from(cells.iter().fold(0, |all, cell| all ^ cell)) % SMALL_VALUES] = stamp;
    let mut left = count;
    while left > 0 {
        while left >= AT_ONCE {
            let batch: [_; AT_ONCE] = std::array::from_fn(|ahead| cells(&strides, ahead));
            if !are_solved(batch.as_flattened()) {
                break;
            }
            batch.into_iter().for_each(&mut mark);
            advance(&mut strides, AT_ONCE);
            left -= AT_ONCE;
        }
        if left > 0 {
            match cells(&strides, 0) {
                one if are_solved(&one) => mark(one),
                one if one.contains(&(WON_CELL as u16)) => {}
                _ => break,
            }
            advance(&mut strides, 1);
            left -= 1;
        }
    }
    count - left
}

/// Distances from one cell of a row, with the least and the greatest up to each.
#[derive(Default)]
pub struct Offsets {
    words: Vec<Word>,
    bounds: Vec<[Word; 2]>,
}

impl Offsets {
    pub fn push(&mut self, offset: Word) {
        let [low, high] = self.bounds.last().copied().unwrap_or([offset; 2]);
        self.bounds.push([low.min(offset), high.max(offset)]);
        self.words.push(offset);
    }

    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// Marks the moves to `row[base + offset]` in these rounds until one is not plainly solved, and returns how many.
    #[inline(never)]
    #[allow(unsafe_code)]
    pub fn scan(
        &self,
        rounds: Range<usize>,
        row: &[u16],
        base: Word,
        marks: &mut [u8; SMALL_VALUES],
        stamp: u8,
    ) -> usize {
        const AT_ONCE: usize = 8;
        let is_inside =
            |offset: &Word| base.checked_add(*offset).is_some_and(|at| (0..row.len() as Word).contains(&at));
        let all_inside = self.bounds[..rounds.end].last().is_some_and(|bounds| bounds.iter().all(is_inside));
        let (offsets, mut marked) = (&self.words[rounds], 0);
        let batches = if all_inside { offsets.as_chunks::<AT_ONCE>().0 } else { &[] };
        for batch in batches {
            // SAFETY: each of these offsets lies between the two bounds, which have just been found to be in the row.
            let cells = batch.map(|offset| unsafe { *row.get_unchecked((base + offset) as usize) });
            if u64::from(cells.iter().fold(u16::MAX, |all, cell| all & cell)) < GRUNDY_BIT {
                break;
            }
            cells.iter().for_each(|&cell| marks[usize::from(cell) % SMALL_VALUES] = stamp);
            marked += AT_ONCE;
        }
        let cells = offsets[marked..].iter().map_while(|&offset| row.get(to_size(base.wrapping_add(offset))));
        let solved = cells.take_while(|&&cell| u64::from(cell) >= GRUNDY_BIT);
        marked + solved.map(|&cell| marks[usize::from(cell) % SMALL_VALUES] = stamp).count()
    }
}

/// The same as [`scan_strides`] where values may be large: each part has a stride of cells, and one of the values that
/// do not fit in those.
pub fn scan_wide<const PARTS: usize>(
    strides: [(Stride, Stride<u64>); PARTS],
    count: usize,
    mex: &mut MexSets,
) -> usize {
    let mut set = mex.innermost();
    for marked in 0..count {
        let mut total = 0;
        for (cells, large) in &strides {
            total ^= match u64::from(cells.cells[cells.index.wrapping_add(cells.step.wrapping_mul(marked))]) {
                raw @ GRUNDY_BIT.. => u16::decode(raw),
                LARGE => large.cells[large.index.wrapping_add(large.step.wrapping_mul(marked))] as Word ^ LARGE_MASK,
                _ => return marked,
            };
        }
        set.mark(total);
    }
    count
}

/// The values of the splits into each rising part and the falling one that is as far from its end, as the bits of a word.
/// `None` unless all are solved and small, and the machine can shift each item of a vector by its own amount.
#[inline(always)]
pub fn small_splits(mut rising: &[u16], mut falling: &[u16]) -> Option<u32> {
    // The smallest parts are the ones that may win at once, and a move to one is left out.
    while let ([first, later @ ..], [earlier @ .., last]) = (rising, falling)
        && [*first, *last].contains(&(WON_CELL as u16))
    {
        (rising, falling) = (later, earlier);
    }
    (rising.len() >= WIDTH).then_some(())?;
    with_shifts(
        #[inline(always)]
        move || gather_bits(rising, falling),
    )?
}

/// Runs a job, which must be inlined, if the machine can shift each item of a vector by its own amount.
#[inline(always)]
pub fn with_shifts<R>(job: impl FnOnce() -> R) -> Option<R> {
    let can_shift = cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("avx2"),
        _ => cfg!(target_arch = "aarch64"),
    };
    can_shift.then(|| with_vectors(job))
}

/// The last vector overlaps the one before it, which does no harm to a set.
#[inline(always)]
fn gather_bits(rising: &[u16], falling: &[u16]) -> Option<u32> {
    // The cells are taken in pairs, since the shifts are of 32 bits.
    const PAIRS: usize = WIDTH / 2;
    const SOLVED: u32 = GRUNDY_BIT as u32 * 0x1_0001;
    let (mut bits, mut solved, mut values) = ([0u32; PAIRS], [u32::MAX; PAIRS], [0u32; PAIRS]);
    let mut others = rising.as_chunks::<WIDTH>().0.iter().zip(falling.as_rchunks::<WIDTH>().1.iter().rev());
    let mut next = rising.last_chunk::<WIDTH>().zip(falling.first_chunk::<WIDTH>());
    while let Some((a, b)) = next {
        let [a, b]: [[u32; PAIRS]; 2] = [bytemuck::cast(*a), bytemuck::cast(*b)];
        for index in 0..PAIRS {
            let both = a[index] ^ b[PAIRS - 1 - index].rotate_left(16);
            solved[index] &= a[index];
            values[index] |= both;
            bits[index] |= 1u32.wrapping_shl(both) | 1u32.wrapping_shl(both >> 16);
        }
        next = others.next();
        // This keeps the compiler from making vectors across the rounds, which would need many shuffles.
        std::hint::black_box(());
    }
    // A cell that differs little from a solved one is solved too.
    let (mut faults, mut all) = (0, 0);
    for index in 0..PAIRS {
        (faults, all) = (faults | !solved[index] & SOLVED | values[index] & !0x1f_001f, all | bits[index]);
    }
    (faults == 0).then_some(all)
}
