//! The range of each operation's result, given the ranges of its operands.

use crate::ir::{Operation, Word};

/// The numbers from `low` to `high`, wide enough to show an overflow. It may be empty in code that never runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const ANY: Interval = Interval { low: Word::MIN as i128, high: Word::MAX as i128 };
    /// No list is longer than this, since each item takes eight bytes of address space.
    pub const LENGTH: Interval = Interval { low: 0, high: 1 << 54 };
    const NATURAL: Interval = Interval { low: 0, high: Word::MAX as i128 };
    const TRUTH: Interval = Interval { low: 0, high: 1 };
    const SHIFT: Interval = Interval { low: 0, high: 63 };

    pub fn new(low: impl Into<i128>, high: impl Into<i128>) -> Interval {
        Interval { low: low.into(), high: high.into() }
    }

    pub fn is_within(self, other: Interval) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn meet(self, other: Interval) -> Interval {
        // Code that never runs may be assumed anything, so an empty range is kept from spreading.
        Some(Interval::new(self.low.max(other.low), self.high.min(other.high)))
            .filter(|it| it.low <= it.high)
            .unwrap_or(self)
    }

    fn corners(self, other: Interval, operation: impl Fn(i128, i128) -> i128) -> Interval {
        let all = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)]
            .map(|(a, b)| operation(a, b));
        Interval::new(all.into_iter().fold(i128::MAX, i128::min), all.into_iter().fold(i128::MIN, i128::max))
    }
}

/// The range of the result wherever there is one, and whether there always is.
pub fn result_of(operation: Operation, a: Interval, b: Interval) -> (Interval, bool) {
    let exact = |range: Interval| if range.is_within(Interval::ANY) { (range, true) } else { (Interval::ANY, false) };
    let (both_natural, is_shift) = (a.low >= 0 && b.low >= 0, b.is_within(Interval::SHIFT));
    match operation {
        Operation::Add => exact(a.corners(b, |a, b| a + b)),
        Operation::Subtract => exact(a.corners(b, |a, b| a - b)),
        Operation::Multiply => exact(a.corners(b, |a, b| a * b)),
        Operation::Divide | Operation::DivideNatural if b.low > 0 => (a.corners(b, i128::div_euclid), true),
        Operation::Remainder | Operation::RemainderNatural if b.low >= 0 => {
            (Interval::new(0, (b.high - 1).min(if a.low >= 0 { a.high } else { b.high }).max(0)), b.low > 0)
        }
        Operation::Divide if both_natural => (Interval::new(0, a.high), false),
        Operation::Divide
        | Operation::DivideNatural
        | Operation::Remainder
        | Operation::RemainderNatural
        | Operation::Power => (Interval::ANY, false),
        Operation::And if a.low >= 0 || b.low >= 0 => (
            Interval::new(0, [a, b].iter().filter(|it| it.low >= 0).map(|it| it.high).fold(i128::MAX, i128::min)),
            true,
        ),
        Operation::Or | Operation::Xor if both_natural => {
            (Interval::new(0, (a.high.max(b.high) as u128 + 1).next_power_of_two() as i128 - 1), true)
        }
        Operation::And | Operation::Or | Operation::Xor => (Interval::ANY, true),
        Operation::ShiftLeft => (exact(a.corners(Interval::SHIFT.meet(b), |a, b| a << b)).0, is_shift),
        Operation::ShiftRight => (a.corners(Interval::SHIFT.meet(b), |a, b| a >> b), is_shift),
        Operation::Min => (a.corners(b, i128::min), true),
        Operation::Max => (a.corners(b, i128::max), true),
        Operation::Equal | Operation::NotEqual | Operation::Less | Operation::LessOrEqual | Operation::Within => {
            (Interval::TRUTH, true)
        }
        Operation::Abs => (Interval::NATURAL.meet(Interval::new(0, a.high.max(-a.low))), a.low > Interval::ANY.low),
        Operation::Popcount | Operation::TrailingZeros => (Interval::new(0, 64), true),
        Operation::BitLength => (Interval::SHIFT, a.low >= 0),
        Operation::Isqrt => (Interval::new(0, a.high.max(0).isqrt()), a.low >= 0),
        Operation::Bit => (Interval::TRUTH, is_shift),
        Operation::Index => (Interval::new(0, (b.high - 1).max(0)).meet(a), a.low >= 0 && a.high < b.low),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_lies_in_its_interval() {
        use Operation::*;
        let operations =
            [Add, Subtract, Multiply, Divide, Remainder, Power, And, Or, Xor, ShiftLeft, ShiftRight, Min, Max, Abs];
        let operations =
            [operations.as_slice(), &[Less, Popcount, TrailingZeros, BitLength, Isqrt, Bit, Index]].concat();
        let mut random = fastrand::Rng::with_seed(7);
        let mut sample = || {
            let shift = [0, 1, 31, 56, 58, 61][random.usize(..6)];
            let mut three =
                [(); 3].map(|()| [Word::MIN, Word::MAX, random.i64(..), random.i64(0..)][random.usize(..4)] >> shift);
            three.sort_unstable();
            (Interval::new(three[0], three[2]), three[random.usize(..3)])
        };
        for _ in 0..30_000 {
            let ((a, left), (b, right)) = (sample(), sample());
            for &operation in &operations {
                let (range, is_safe) = result_of(operation, a, b);
                match operation.apply(left, right) {
                    Some(result) => assert!(
                        Interval::new(result, result).is_within(range),
                        "{operation:?} {left} {right} {a:?} {b:?}"
                    ),
                    None => assert!(!is_safe, "{operation:?} {left} {right} {a:?} {b:?}"),
                }
            }
        }
    }
}
