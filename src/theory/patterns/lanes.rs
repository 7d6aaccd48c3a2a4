//! Fits constants to many terms at once. A block holds the values of its terms side by side, so that each loop over
//! its lanes becomes a few vector instructions.
//!
//! Values are kept modulo 2^16. Whatever is found here is only a candidate, which is then checked in full.

use std::array::from_fn;

use multiversion::multiversion;

/// The number of cases on which terms are told apart.
pub(super) const PROBES: usize = 256;
pub(super) const LANES: usize = 64;

/// The values of one term.
pub(super) type Row = [i16; PROBES];
pub(super) type Lanes = [i16; LANES];
pub(super) type Block = [Lanes; PROBES];

/// A condition on a number, with a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Test {
    Above(i16),
    Below(i16),
    /// The bits of this mask are the same as the constant's, or are not. The mask is -1, 1 or 3.
    Same {
        mask: i16,
        constant: i16,
        holds: bool,
    },
}

impl Test {
    pub fn passes(self, value: i16) -> bool {
        match self {
            Test::Above(constant) => value > constant,
            Test::Below(constant) => value < constant,
            Test::Same { mask, constant, holds } => ((value ^ constant) & mask == 0) == holds,
        }
    }
}

/// The terms of a block, each less the same other term.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    pub block: &'a Block,
    pub less: &'a Row,
}

impl Terms<'_> {
    #[inline(always)]
    fn at(self, probe: usize) -> Lanes {
        let (mut lanes, less) = (self.block[probe], self.less[probe]);
        lanes.iter_mut().for_each(|value| *value = value.wrapping_sub(less));
        lanes
    }

    pub fn value(self, lane: usize, probe: usize) -> i16 {
        self.block[probe][lane].wrapping_sub(self.less[probe])
    }
}

/// What has been seen of each term on the probes of one class.
struct Seen {
    low: Lanes,
    high: Lanes,
    first: Lanes,
    /// The bits in which some value differs from the first.
    spread: Lanes,
    /// Whether some value equals the other class's first, and whether one does modulo 4.
    meets: Lanes,
    meets_residue: Lanes,
}

impl Seen {
    #[inline(always)]
    fn new(first: Lanes) -> Seen {
        Seen { low: first, high: first, first, spread: [0; LANES], meets: [0; LANES], meets_residue: [0; LANES] }
    }

    #[inline(always)]
    fn add(&mut self, values: &Lanes, other: &Lanes) {
        for lane in 0..LANES {
            let value = values[lane];
            self.low[lane] = self.low[lane].min(value);
            self.high[lane] = self.high[lane].max(value);
            self.spread[lane] |= value ^ self.first[lane];
            self.meets[lane] |= -i16::from(value == other[lane]);
            self.meets_residue[lane] |= -i16::from((value ^ other[lane]) & 3 == 0);
        }
    }

    /// Whether some test holds on all of this class and on none of the other.
    #[inline(always)]
    fn is_apart(&self, other: &Seen, lane: usize) -> bool {
        (self.high[lane] < other.low[lane])
            | (self.spread[lane] | other.meets[lane] == 0)
            | ((self.spread[lane] & 3) | other.meets_residue[lane] == 0)
            | (((self.spread[lane] | other.spread[lane]) | !(self.first[lane] ^ other.first[lane])) & 1 == 0)
    }
}

/// Whether a test of some term tells two classes of probes apart, and how many probes it took to find that out.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn may_separate(terms: Terms, first: &[usize], second: &[usize]) -> (bool, usize) {
    let (mut one, mut other) = (Seen::new(terms.at(first[0])), Seen::new(terms.at(second[0])));
    let steps = first.len().max(second.len());
    for step in 0..steps {
        if let Some(&probe) = first.get(step) {
            one.add(&terms.at(probe), &other.first);
        }
        if let Some(&probe) = second.get(step) {
            other.add(&terms.at(probe), &one.first);
        }
        if step % 4 == 3 && step > 3 || step + 1 == steps {
            let mut is_open = 0;
            for lane in 0..LANES {
                is_open |= i16::from(one.is_apart(&other, lane) | other.is_apart(&one, lane));
            }
            if is_open == 0 {
                return (false, 2 * step + 2);
            }
        }
    }
    (true, 2 * steps)
}

/// For each term, the tests that hold on at least `least` of the `wanted` probes and on none of the `others`, with the
/// number that they hold on. `special` is a wanted probe whose value is worth singling out.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn covers(
    terms: Terms,
    wanted: &[usize],
    special: usize,
    others: &[usize],
    least: usize,
) -> Vec<(usize, Test, usize)> {
    let (usual, special) = (terms.at(wanted[0]), terms.at(special));
    let (mut seen, mut meets_special, mut meets_zero) =
        (Seen::new(terms.at(others[0])), [0_i16; LANES], [0_i16; LANES]);
    for &probe in others {
        let values = terms.at(probe);
        seen.add(&values, &usual);
        for lane in 0..LANES {
            meets_special[lane] |= -i16::from(values[lane] == special[lane]);
            meets_zero[lane] |= -i16::from(values[lane] == 0);
        }
    }
    let mut counts = [[0_i16; LANES]; 9];
    for &probe in wanted {
        let values = terms.at(probe);
        for lane in 0..LANES {
            let (value, change) = (values[lane], values[lane] ^ seen.first[lane]);
            counts[0][lane] += i16::from(value > seen.high[lane]);
            counts[1][lane] += i16::from(value < seen.low[lane]);
            counts[2][lane] += i16::from(change != 0);
            counts[3][lane] += change & 1;
            counts[4][lane] += i16::from(change & 3 != 0);
            counts[5][lane] += i16::from(value == usual[lane]);
            counts[6][lane] += i16::from((value ^ usual[lane]) & 3 == 0);
            counts[7][lane] += i16::from(value == special[lane]);
            counts[8][lane] += i16::from(value == 0);
        }
    }
    let mut found = Vec::new();
    for lane in 0..LANES {
        let unlike = |mask| (seen.spread[lane] & mask, Test::Same { mask, constant: seen.first[lane], holds: false });
        let like = |meets: i16, mask, constant| (meets, Test::Same { mask, constant, holds: true });
        let tests = [
            (0, Test::Above(seen.high[lane])),
            (0, Test::Below(seen.low[lane])),
            unlike(-1),
            unlike(1),
            unlike(3),
            like(seen.meets[lane], -1, usual[lane]),
            like(seen.meets_residue[lane], 3, usual[lane]),
            like(meets_special[lane], -1, special[lane]),
            like(meets_zero[lane], -1, 0),
        ];
        for ((conflict, test), counts) in tests.into_iter().zip(&counts) {
            if conflict == 0 && counts[lane] as usize >= least {
                found.push((lane, test, counts[lane] as usize));
            }
        }
    }
    found
}

/// The terms of which the target is a linear function, and how many probes it took to find them. The target differs
/// on the first two probes.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn linear(block: &Block, target: &Row, probes: &[usize]) -> (Vec<usize>, usize) {
    let (origin, rise) = (&block[probes[0]], target[probes[1]].wrapping_sub(target[probes[0]]));
    let run: Lanes = from_fn(|lane| block[probes[1]][lane].wrapping_sub(origin[lane]));
    let mut is_wrong: Lanes = from_fn(|lane| i16::from(run[lane] == 0));
    for (step, &probe) in probes.iter().enumerate().skip(2) {
        let change = target[probe].wrapping_sub(target[probes[0]]);
        for lane in 0..LANES {
            is_wrong[lane] |=
                block[probe][lane].wrapping_sub(origin[lane]).wrapping_mul(rise) ^ run[lane].wrapping_mul(change);
        }
        if step % 4 == 1 && is_wrong.iter().fold(0, |is_open, &wrong| is_open | i16::from(wrong == 0)) == 0 {
            return (Vec::new(), step);
        }
    }
    ((0..LANES).filter(|&lane| is_wrong[lane] == 0).collect(), probes.len())
}

/// For each term, the number of probes on which it has the same value as on `reference`.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn agreements(terms: Terms, reference: usize, probes: &[usize]) -> Lanes {
    let (reference, mut counts) = (terms.at(reference), [0; LANES]);
    for &probe in probes {
        let values = terms.at(probe);
        for lane in 0..LANES {
            counts[lane] += i16::from(values[lane] == reference[lane]);
        }
    }
    counts
}
