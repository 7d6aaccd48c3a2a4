//! Proofs of periodicity, after Guy and Smith, *The G-values of various games* (1956).
//!
//! **Theorem.** Let a [`Rule`] hold from heap `s` on and take at most `t` tokens. For `p >= 1` and `e >= 0`, let `f` be
//! the greatest of `e`, 1 and the `least` of every break. Let `N` be the greater of `s` and
//!
//! - `e + t`, if the rule has no breaks;
//! - `2f + p + t`, if it has breaks, but none into unequal parts;
//! - `2f + 2p + t` otherwise.
//!
//! If `G(n + p) = G(n)` for `e <= n < N`, then the same holds for all `n >= e`.
//!
//! **Proof.** By induction on `n >= N`. The heaps `n` and `n + p` both follow the rule, so it is enough that their
//! options have the same values. The constants are the same. A take of `k` leaves `n - k` and `n + p - k`, which agree
//! since `e <= n - k < n`. A break splits some `T >= n - t` tokens of heap `n`, and `T + p` of heap `n + p`.
//! A split `a <= b` of `T` has `f <= b < n`, so `(a, b + p)` is a legal split of `T + p` with the same value.
//! A split `a <= b` of `T + p` has `f <= b - p < n`, so `(a, b - p)` is a split of `T` with the same value. It is legal
//! unless the parts must differ and `a = b - p`. But then `a = T / 2 >= f + p`, so `(a - p, b)` serves instead.
//!
//! The window is measured from `f` and not from `e` because a shift must not empty a part or make it too small:
//! 0.4 begins 0, 0, 0, and does not have period 1.

use super::Rule;
use crate::limits::{Stop, Stopped};

/// The value of heap `n + period` is that of heap `n` for every `n >= preperiod`. Both numbers are the least possible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub preperiod: usize,
    pub period: usize,
}

/// The period that these values prove, for a rule that holds from heap `rule_start` on. It takes linear time.
///
/// Whatever passes the test is a true period. The least period divides it, starts at the same heap and needs no longer
/// a window, so the first one to pass is the least.
pub fn prove(values: &[u16], rule: &Rule, rule_start: usize, stop: &Stop) -> Result<Option<Period>, Stopped> {
    let heaps = values.len();
    let takes = rule.takes.iter().copied().chain(rule.breaks.iter().map(|split| split.take));
    let most_taken = takes.max().unwrap_or(0);
    let least_part = rule.breaks.iter().map(|split| split.least.max(1)).max();
    let periods = if rule.breaks.iter().any(|split| split.unequal) { 2 } else { 1 };
    if most_taken >= heaps || least_part.is_some_and(|least| least >= heaps) {
        return Ok(None);
    }
    let window_end = |preperiod: usize, period: usize| match least_part {
        None => preperiod + most_taken,
        Some(least) => 2 * preperiod.max(least) + periods * period + most_taken,
    };
    // A repeat that fails the test for a rule without breaks is shorter than the largest take.
    let (longest_period, remembered) = if least_part.is_none() { (heaps, most_taken) } else { (heaps / 2, heaps / 2) };

    // This is the Z-algorithm, run backwards: `repeats[p]` counts the last values that equal the value `p` heaps
    // earlier. Of the shifts so far, `anchor` is the one whose repeat reaches furthest back, to `reach` from the end.
    stop.reserve::<u32>(remembered)?;
    let mut repeats = vec![0u32; remembered + 1];
    let (mut anchor, mut reach) = (0, 0);
    for period in 1..=longest_period.min(heaps.saturating_sub(rule_start)) {
        if period % (1 << 16) == 0 {
            stop.check()?;
        }
        let mut repeat = if period < reach { (repeats[period - anchor] as usize).min(reach - period) } else { 0 };
        if period + repeat >= reach {
            repeat += common_suffix(&values[..heaps - repeat], &values[..heaps - period - repeat]);
            (anchor, reach) = (period, period + repeat);
        }
        let preperiod = heaps - period - repeat;
        if window_end(preperiod, period) + period <= heaps {
            return Ok(Some(Period { preperiod, period }));
        }
        if let Some(slot) = repeats.get_mut(period) {
            *slot = repeat as u32;
        }
    }
    Ok(None)
}

/// Comparing four values at a time settles most calls without a branch that is hard to predict.
#[inline]
fn common_suffix(mut left: &[u16], mut right: &[u16]) -> usize {
    let word = |cells: &[u16; 4]| cells.iter().rev().fold(0, |word, &cell| word << 16 | u64::from(cell));
    let mut length = 0;
    while let (Some((left_rest, a)), Some((right_rest, b))) = (left.split_last_chunk(), right.split_last_chunk()) {
        let differences = word(a) ^ word(b);
        if differences != 0 {
            return length + differences.leading_zeros() as usize / 16;
        }
        (left, right, length) = (left_rest, right_rest, length + 4);
    }
    length + left.iter().rev().zip(right.iter().rev()).take_while(|(a, b)| a == b).count()
}
