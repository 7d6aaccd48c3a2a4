//! Factors small numbers from a table of least prime factors, which grows once that would save time.

use super::{factors, is_prime};

/// The table takes a byte for each number below its end.
const LARGEST: usize = 1 << 26;
/// Sieving this many numbers takes about as long as factoring one without the table.
const NUMBERS_FOR_CALL: usize = 64;

#[derive(Default)]
pub struct Sieve {
    /// For each odd number its least prime factor, or zero if it has no smaller one.
    least: Vec<u16>,
    calls: usize,
    block: Block,
    /// Buffers for the results.
    primes: Vec<i64>,
    lists: [Vec<i64>; 3],
}

/// The divisors of consecutive numbers, which are found together once many of them have been asked for in a row.
#[derive(Default)]
struct Block {
    /// The block that the last calls were about, and how many they were.
    index: i64,
    calls: usize,
    /// Where the divisors of each number start and end.
    ends: Vec<[u32; 2]>,
    divisors: Vec<i64>,
}

impl Block {
    const LENGTH: i64 = 2048;
    const LEAST_CALLS: usize = 128;

    /// Counts a call, and gives whether the block has its number.
    #[inline]
    fn covers(&mut self, n: i64) -> bool {
        if self.index != n / Self::LENGTH {
            // After a block that was used in full, the next is not waited for.
            let goes_on = self.calls >= Self::LENGTH as usize / 2 && self.index.abs_diff(n / Self::LENGTH) == 1;
            (self.index, self.calls) = (n / Self::LENGTH, if goes_on { Self::LEAST_CALLS - 1 } else { 0 });
        }
        self.calls += 1;
        if self.calls == Self::LEAST_CALLS {
            self.fill();
        }
        self.calls >= Self::LEAST_CALLS
    }

    #[inline(always)]
    fn divisors_of(&self, n: i64) -> &[i64] {
        let [start, end] = self.ends[(n % Self::LENGTH) as usize];
        &self.divisors[start as usize..end as usize]
    }

    /// Visits the place of each number that is a product of two factors, and those, in the order of the smaller.
    #[inline(always)]
    fn products(first: i64, mut visit: impl FnMut(usize, i64, i64)) {
        // The table ends far below 2^32, and a division is quicker in 32 bits.
        let (first, length) = (first as u32, Self::LENGTH as u32);
        for small in 1..=(first + length).isqrt() {
            let mut large = small.max(first.div_ceil(small));
            let mut place = small * large - first;
            while place < length {
                visit(place as usize, small.into(), large.into());
                (large, place) = (large + 1, place + small);
            }
        }
    }

    fn fill(&mut self) {
        let (first, mut counts) = (self.index * Self::LENGTH, [0u32; Self::LENGTH as usize]);
        Self::products(first, |place, small, large| counts[place] += 1 + u32::from(small != large));
        self.ends.clear();
        self.ends.extend(counts.iter().scan(0, |next, count| Some([std::mem::replace(next, *next + count), *next])));
        self.divisors.resize(self.ends[self.ends.len() - 1][1] as usize, 0);
        // Each list is filled from both of its ends.
        let (mut free, divisors): ([[u32; 2]; Self::LENGTH as usize], _) =
            (std::array::from_fn(|place| self.ends[place]), &mut self.divisors[..]);
        Self::products(first, |place, small, large| {
            let [start, end] = free[place];
            (divisors[start as usize], divisors[end as usize - 1]) = (small, large);
            free[place] = [start + 1, end - 1];
        });
    }
}

impl Sieve {
    pub fn is_in_use(&self) -> bool {
        !self.least.is_empty()
    }

    /// Whether the table has `n`. It is extended if the calls so far have paid for that, and it may have `most` bytes.
    #[inline]
    pub fn covers(&mut self, n: i64, most: impl FnOnce() -> usize) -> bool {
        self.calls += 1;
        let n = usize::try_from(n).unwrap_or(usize::MAX);
        if n / 2 >= self.least.len() && n < LARGEST && n / NUMBERS_FOR_CALL < self.calls {
            self.extend((2 * n + 2).clamp(1 << 10, LARGEST), most());
        }
        n / 2 < self.least.len()
    }

    #[cold]
    fn extend(&mut self, end: usize, most: usize) {
        if end > most {
            self.calls = 0;
            return;
        }
        let start = self.least.len();
        self.least.resize(end / 2, 0);
        // The larger primes go first, so that the least one stays.
        let primes: Vec<usize> = (3..=end.isqrt()).rev().filter(|&n| is_prime(n as i64)).collect();
        for first in (start..end / 2).step_by(1 << 16) {
            let last = (first + (1 << 16)).min(end / 2);
            for &prime in &primes {
                let square = prime * prime / 2;
                let mut index = square + first.saturating_sub(square).div_ceil(prime) * prime;
                while index < last {
                    self.least[index] = prime as u16;
                    index += prime;
                }
            }
        }
    }

    /// For a number that the table covers.
    pub fn is_prime(&self, n: i64) -> bool {
        if n % 2 == 0 { n == 2 } else { n > 1 && self.least[n as usize / 2] == 0 }
    }

    /// The prime factors of `n >= 1`, ascending, with repeats.
    #[inline]
    pub fn factors(&mut self, n: i64) -> &[i64] {
        self.primes.clear();
        let mut rest = n >> n.trailing_zeros();
        if rest / 2 >= self.least.len() as i64 {
            self.primes = factors(n);
            return &self.primes;
        }
        self.primes.resize(n.trailing_zeros() as usize, 2);
        while rest > 1 {
            let least = self.least[rest as usize / 2];
            self.primes.push(if least == 0 { rest } else { least.into() });
            rest = (rest as u32).checked_div(least.into()).unwrap_or(1).into();
        }
        &self.primes
    }

    /// The same as [`Sieve::divisors`], and as a call of [`Sieve::covers`], for a number whose block is ready.
    #[cfg(feature = "jit")]
    #[inline(always)]
    pub fn divisors_at_hand(&mut self, n: i64) -> Option<&[i64]> {
        let block = &mut self.block;
        (n > 0 && block.index == n / Block::LENGTH && block.calls >= Block::LEAST_CALLS).then(|| {
            (self.calls, block.calls) = (self.calls + 1, block.calls + 1);
            block.divisors_of(n)
        })
    }

    /// The positive divisors of `n >= 1`, ascending.
    pub fn divisors(&mut self, n: i64) -> &[i64] {
        if n / 2 < self.least.len() as i64 && self.block.covers(n) {
            return self.block.divisors_of(n);
        }
        self.factors(n);
        let [all, coprime, merged] = &mut self.lists;
        let twos = n.trailing_zeros() as usize;
        all.clear();
        all.extend((0..=twos).map(|power| 1 << power));
        // With one more factor `p`, the divisors are those that have no `p`, and `p` times those so far.
        for equal in self.primes[twos..].chunk_by(|a, b| a == b) {
            coprime.clone_from(all);
            for &prime in equal {
                merge(coprime, all, prime, merged);
                std::mem::swap(all, merged);
            }
        }
        all
    }
}

/// Merges `a` with `factor` times `b`, whose last item is the greatest of all.
#[inline]
fn merge(a: &[i64], b: &[i64], factor: i64, merged: &mut Vec<i64>) {
    merged.clear();
    if a[a.len() - 1] < factor {
        merged.extend_from_slice(a);
        return merged.extend(b.iter().map(|item| item * factor));
    }
    let (mut from_a, mut from_b) = (0, 0);
    merged.extend((0..a.len() + b.len()).map(|_| {
        let (one, other) = (a.get(from_a).copied().unwrap_or(i64::MAX), b[from_b] * factor);
        (from_a, from_b) = (from_a + usize::from(one < other), from_b + usize::from(one >= other));
        one.min(other)
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sieve_agrees_with_trial_division_as_it_grows() {
        let (mut sieve, mut covered) = (Sieve::default(), 0);
        for n in (1..7_000).chain((7_000..300_000).step_by(47)) {
            let small = (1..=n).take_while(|d| d * d <= n).filter(|d| n % d == 0);
            let mut divisors: Vec<i64> = small.flat_map(|d| [d, n / d]).collect();
            divisors.sort_unstable();
            divisors.dedup();
            if sieve.covers(n, || usize::MAX) {
                assert_eq!(sieve.is_prime(n), divisors.len() == 2);
                covered += 1;
            }
            assert_eq!(sieve.divisors(n), divisors);
            assert_eq!(sieve.factors(n), factors(n));
        }
        assert!(covered > 9_000 && !sieve.covers(1 << 25, || usize::MAX), "{covered}");
        assert_eq!(sieve.divisors(i64::MAX).len(), 96);
    }
}
