//! The gains of a run of moves, and the greatest difference between them and the scores of the options.

use std::ops::{Add, Mul, Sub};

use crate::ir::Word;

/// The moves that are taken at once.
const LANES: usize = 16;

/// The integers in which scores are compared. Narrower ones have more to a vector, and an instruction for the maximum.
pub trait Lane:
    Copy + Default + Ord + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Into<Word> + 'static
{
    /// Three numbers up to this size can be added.
    const MODERATE: u64 = 1 << (8 * size_of::<Self>() - 3);
    const LEAST: Self;

    fn cut(word: Word) -> Self;

    #[inline(always)]
    fn of(word: Word) -> Option<Self> {
        (word.unsigned_abs() <= Self::MODERATE).then(|| Self::cut(word))
    }
}

impl Lane for i32 {
    const LEAST: i32 = i32::MIN;

    #[inline(always)]
    fn cut(word: Word) -> i32 {
        word as i32
    }
}

impl Lane for Word {
    const LEAST: Word = Word::MIN;

    #[inline(always)]
    fn cut(word: Word) -> Word {
        word
    }
}

/// `first + slope * round + sign * items[start + step * round]`, where a sign of zero needs no items.
#[derive(Clone, Copy)]
pub struct Gains<'a, L> {
    pub first: Word,
    pub slope: Word,
    pub sign: Word,
    pub items: &'a [L],
    pub start: Word,
    pub step: Word,
}

impl<L: Lane> Gains<'_, L> {
    #[inline(always)]
    pub fn at(&self, round: Word) -> Word {
        let item = if self.sign == 0 { 0 } else { self.items[(self.start + self.step * round) as usize].into() };
        self.first + self.slope * round + self.sign * item
    }

    /// The same from the last of `count` rounds to the first.
    #[inline(always)]
    pub fn reversed(self, count: Word) -> Self {
        let (first, start) = (self.first + self.slope * (count - 1), self.start + self.step * (count - 1));
        Gains { first, slope: -self.slope, start, step: -self.step, ..self }
    }

    /// The greatest of the gains less these scores. Those, the items and the whole rise of the slope must be moderate.
    #[inline(always)]
    pub fn best(&self, scores: &[L]) -> Word {
        let (start, count) = (self.start as usize, scores.len());
        let items = match self.step {
            _ if count < LANES || (self.slope != 0 && self.step != 0) => return self.best_in_general(scores),
            0 if self.slope == 0 => return self.at(0) + greatest::<L, 0, 0>(scores, scores, 0),
            0 => return self.at(0) + greatest::<L, 0, 0>(scores, scores, self.slope),
            1 => &self.items[start..][..count],
            -1 => &self.items[start + 1 - count..=start],
            _ => return self.best_in_general(scores),
        };
        self.first
            + match (self.step, self.sign) {
                (1, 1) => greatest::<L, 1, 1>(scores, items, 0),
                (1, _) => greatest::<L, 1, -1>(scores, items, 0),
                (_, 1) => greatest::<L, -1, 1>(scores, items, 0),
                _ => greatest::<L, -1, -1>(scores, items, 0),
            }
    }

    fn best_in_general(&self, scores: &[L]) -> Word {
        (0..).zip(scores).map(|(round, &score)| self.at(round) - score.into()).fold(Word::MIN, Word::max)
    }
}

/// The greatest of `slope * round + SIGN * item - score`, where the items are read forwards or backwards as `STEP` says.
/// The last lanes overlap those before them.
#[inline(always)]
fn greatest<L: Lane, const STEP: Word, const SIGN: Word>(scores: &[L], items: &[L], slope: Word) -> Word {
    let (last, mut best, mut next) = (scores.len() - LANES, [L::LEAST; LANES], 0);
    while next < scores.len() {
        let round = next.min(last);
        let (scores, items) =
            (&scores[round..][..LANES], &items[if STEP < 0 { last - round } else { round }..][..LANES]);
        let rise = L::cut(slope * round as Word);
        for lane in 0..LANES {
            let item = items[if STEP < 0 { LANES - 1 - lane } else { lane }];
            best[lane] = best[lane].max(rise + L::cut(slope * lane as Word) + L::cut(SIGN) * item - scores[lane]);
        }
        next += LANES;
        // This keeps the compiler from making vectors across the rounds, which would need many shuffles.
        std::hint::black_box(());
    }
    let mut most = L::LEAST;
    for total in best {
        most = most.max(total);
    }
    most.into()
}
