//! Measures, in bits, what data is worth and what a formula costs (Rissanen's minimum description length).
//!
//! If there are 2^b formulas as simple as a given one, and the data holds i bits, then one of them fits by chance
//! with a probability of about 2^(b - i).

use std::f64::consts::{LN_2, TAU};

/// The bits of evidence that a formula needs beyond its own cost.
pub(super) const MARGIN: f64 = 12.0;

/// Fewer cases than this confirm nothing.
pub(super) const FEWEST_CASES: usize = 8;

/// The length in bits of a sequence under the best of three codes that know no formula: by the frequencies of its
/// values, by its runs, and by the gaps between the places where it leaves its commonest value.
pub(super) fn information(values: &[i64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    let groups = || sorted.chunk_by(|x, y| x == y);
    let Some(commonest) = groups().max_by_key(|group| group.len()) else { return 0.0 };
    let by_frequency = disorder(groups().map(<[i64]>::len));
    let per_change = ((groups().count() - 1).max(1) as f64).log2();

    let changes = values.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let places = log_factorial(values.len() - 1) - log_factorial(changes) - log_factorial(values.len() - 1 - changes);
    // Strict alternation would cost nothing by its runs, but it is a pattern like any other.
    let by_runs = if 2 * changes < values.len() { places + changes as f64 * per_change } else { f64::INFINITY };

    let gaps = values.split_inclusive(|&value| value != commonest[0]);
    let by_gaps =
        gaps.filter(|gap| gap.last() != commonest.first()).map(|gap| (gap.len() as f64).log2() + 2.0 + per_change);
    by_frequency.min(by_runs).min(by_gaps.sum())
}

/// The bits that it takes to arrange classes of these sizes.
pub(super) fn disorder(sizes: impl Iterator<Item = usize> + Clone) -> f64 {
    log_factorial(sizes.clone().sum()) - sizes.map(log_factorial).sum::<f64>()
}

/// The binary logarithm of a factorial, by Stirling's formula.
fn log_factorial(count: usize) -> f64 {
    let x = count as f64;
    if count < 2 { 0.0 } else { (x * x.ln() - x + (TAU * x).ln() / 2.0 + 1.0 / (12.0 * x)) / LN_2 }
}

/// What it costs, in bits, to have chosen a constant to fit the data.
pub(super) fn constant_bits(value: i64) -> f64 {
    1.5 * (value.unsigned_abs() as f64 + 1.0).log2()
}

/// The surprise in `picked` of `all` cases, taken at random, being all among some `wanted` ones.
pub(super) fn coincidence(all: usize, wanted: usize, picked: usize) -> f64 {
    let ways = |count: usize| log_factorial(count) - log_factorial(count - picked);
    ways(all) - ways(wanted)
}
