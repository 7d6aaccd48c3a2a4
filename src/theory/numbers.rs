//! Elementary number theory and nim arithmetic, exact over the whole range of 64-bit integers.

mod sieve;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

pub use sieve::Sieve;

use crate::limits::{Stop, Stopped};

/// Miller-Rabin with these bases is exact far beyond 2^64 (Sorenson and Webster).
const FIRST_PRIMES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

/// These three suffice for 32-bit numbers (Jaeschke).
const BASES_FOR_32_BITS: [u64; 3] = [2, 7, 61];

/// Factors below this are found by trial division.
const TRIAL_LIMIT: u64 = 1 << 10;

/// The greatest common divisor, which is not negative. `None` if it is 2^63.
pub fn gcd(a: i64, b: i64) -> Option<i64> {
    binary_gcd(a.unsigned_abs(), b.unsigned_abs()).try_into().ok()
}

/// The least common multiple, which is not negative. `None` on overflow.
pub fn lcm(a: i64, b: i64) -> Option<i64> {
    let (a, b) = (a.unsigned_abs(), b.unsigned_abs());
    (a / binary_gcd(a, b).max(1)).checked_mul(b)?.try_into().ok()
}

/// The primes up to `n`, by the sieve of Eratosthenes on the odd numbers.
pub fn primes(n: i64, stop: &Stop) -> Result<Vec<i64>, Stopped> {
    let odds = usize::try_from(n.max(0).unsigned_abs().div_ceil(2)).unwrap_or(usize::MAX);
    // The primes take no more room than the sieve.
    stop.reserve::<[bool; 2]>(odds)?;
    let (mut is_composite, mut primes) = (vec![false; odds], Vec::from_iter((n >= 2).then_some(2)));
    for half in 1..odds {
        if !is_composite[half] {
            stop.check()?;
            let square = (2 * half).saturating_mul(half + 1);
            is_composite.iter_mut().skip(square).step_by(2 * half + 1).for_each(|multiple| *multiple = true);
            primes.push(2 * half as i64 + 1);
        }
    }
    Ok(primes)
}

/// Whether `n` is a prime. No number below 2 is.
pub fn is_prime(n: i64) -> bool {
    let Ok(n @ 2..) = u64::try_from(n) else { return false };
    if let Some(&prime) = FIRST_PRIMES.iter().find(|&&prime| n.is_multiple_of(prime)) {
        return n == prime;
    }
    if n < 41 * 41 {
        return true;
    }
    let bases: &[u64] = if n < 1 << 32 { &BASES_FOR_32_BITS } else { &FIRST_PRIMES };
    bases.iter().all(|&base| is_strong_probable_prime(n, base))
}

/// The prime factors of `n >= 1`, ascending, with repeats.
pub fn factors(n: i64) -> Vec<i64> {
    let mut rest = n.max(1).unsigned_abs();
    let mut primes = vec![2; rest.trailing_zeros() as usize];
    rest >>= primes.len();
    let mut trial = 3;
    while trial < TRIAL_LIMIT && trial * trial <= rest {
        while rest.is_multiple_of(trial) {
            primes.push(trial as i64);
            rest /= trial;
        }
        trial += 2;
    }
    let mut pending = Vec::new();
    let mut next = (rest > 1).then_some(rest);
    while let Some(part) = next {
        next = if part < trial * trial || is_prime(part as i64) {
            primes.push(part as i64);
            pending.pop()
        } else {
            let divisor = proper_divisor(part);
            pending.push(part / divisor);
            Some(divisor)
        };
    }
    primes.sort_unstable();
    primes
}

/// `a * b` modulo `m >= 1`, in `0..m`.
#[inline]
pub fn mul_mod(a: i64, b: i64, m: i64) -> i64 {
    match a.checked_mul(b) {
        Some(product) => product.rem_euclid(m),
        None => (i128::from(a) * i128::from(b)).rem_euclid(m.into()) as i64,
    }
}

/// `a` to the power `e >= 0`, modulo `m >= 1`, in `0..m`.
pub fn pow_mod(a: i64, e: i64, m: i64) -> i64 {
    power(a.rem_euclid(m) as u64, e as u64, m as u64) as i64
}

/// The `x` in `0..m` with `a * x = 1` modulo `m`, if there is one, by the extended Euclidean algorithm.
pub fn inv_mod(a: i64, m: i64) -> Option<i64> {
    if m < 1 {
        return None;
    }
    let (mut remainder, mut next_remainder) = (m, a.rem_euclid(m));
    // The coefficients alternate in sign and grow to at most `m`, so they cannot overflow.
    let (mut coefficient, mut next_coefficient) = (0, 1);
    while next_remainder != 0 {
        let quotient = remainder / next_remainder;
        (remainder, next_remainder) = (next_remainder, remainder % next_remainder);
        (coefficient, next_coefficient) = (next_coefficient, coefficient - quotient * next_coefficient);
    }
    (remainder == 1).then(|| i64::rem_euclid(coefficient, m))
}

/// The product in Conway's field of nimbers.
pub fn nim_mul(a: u64, b: u64) -> u64 {
    static BYTE_PRODUCTS: LazyLock<Vec<[u8; 256]>> = LazyLock::new(byte_products);
    let products = &*BYTE_PRODUCTS;
    nim_mul_by_halves(a, b, 8, &|a, b| products[a as usize][b as usize].into())
}

/// The least integer that is not negative and is not among the values.
pub fn mex(values: &[i64]) -> i64 {
    // The answer is at most the number of values, so a short list needs no allocation.
    let mut inline = [0u64; 4];
    let mut allocated;
    let seen = if values.len() < 64 * inline.len() {
        &mut inline[..]
    } else {
        allocated = vec![0; values.len() / 64 + 1];
        &mut allocated[..]
    };
    for &value in values {
        if (0..values.len() as i64).contains(&value) {
            seen[value as usize / 64] |= 1 << (value % 64);
        }
    }
    let full_words = seen.iter().take_while(|&&word| word == u64::MAX).count();
    64 * full_words as i64 + i64::from(seen[full_words].trailing_ones())
}

/// Stein's algorithm.
pub fn binary_gcd(mut a: u64, mut b: u64) -> u64 {
    if a == 0 || b == 0 {
        return a | b;
    }
    let twos = (a | b).trailing_zeros();
    a >>= a.trailing_zeros();
    while b != 0 {
        b >>= b.trailing_zeros();
        (a, b) = (a.min(b), a.abs_diff(b));
    }
    a << twos
}

/// The product of two residues.
#[inline]
fn product(a: u64, b: u64, m: u64) -> u64 {
    if m <= 1 << 32 { a * b % m } else { (u128::from(a) * u128::from(b) % u128::from(m)) as u64 }
}

fn power(mut base: u64, mut exponent: u64, m: u64) -> u64 {
    let mut result = 1 % m;
    while exponent != 0 {
        if exponent & 1 == 1 {
            result = product(result, base, m);
        }
        base = product(base, base, m);
        exponent >>= 1;
    }
    result
}

/// One round of the Miller-Rabin test, for an odd `n` above the base.
fn is_strong_probable_prime(n: u64, base: u64) -> bool {
    let twos = (n - 1).trailing_zeros();
    let first = power(base, (n - 1) >> twos, n);
    let squares = std::iter::successors(Some(first), |&x| Some(product(x, x, n)));
    first == 1 || squares.take(twos as usize).any(|x| x == n - 1)
}

/// A divisor of an odd composite, other than 1 and itself: Pollard's rho with Brent's cycle search.
fn proper_divisor(n: u64) -> u64 {
    /// Differences are multiplied together, so that one gcd serves this many steps.
    const BATCH: usize = 64;
    let mut increment = 0;
    'polynomials: loop {
        increment += 1;
        let step = |x| (product(x, x, n) + increment) % n;
        let mut runner = 2;
        for doublings in 0.. {
            let anchor = runner;
            for _ in 0..1u64 << doublings {
                let differences: [u64; BATCH] = std::array::from_fn(|_| {
                    runner = step(runner);
                    runner.abs_diff(anchor)
                });
                if binary_gcd(differences.iter().fold(1, |all, &next| product(all, next, n)), n) == 1 {
                    continue;
                }
                match differences.iter().map(|&difference| binary_gcd(difference, n)).find(|&d| 1 < d && d < n) {
                    Some(divisor) => return divisor,
                    None => continue 'polynomials,
                }
            }
        }
    }
}

/// Splits at a Fermat power `F`, whose nim square is `3F/2`, until both factors fit in `base_bits`.
fn nim_mul_by_halves(a: u64, b: u64, base_bits: u32, base: &impl Fn(u64, u64) -> u64) -> u64 {
    if (a | b) >> base_bits == 0 {
        return base(a, b);
    }
    let half = ((a | b).ilog2() + 1).next_power_of_two() / 2;
    let [(a_high, a_low), (b_high, b_low)] = [a, b].map(|x| (x >> half, x & ((1 << half) - 1)));
    let multiply = |a, b| nim_mul_by_halves(a, b, base_bits, base);
    let low = multiply(a_low, b_low);
    let high = multiply(a_low ^ a_high, b_low ^ b_high) ^ low;
    (high << half) ^ low ^ multiply(multiply(a_high, b_high), 1 << (half - 1))
}

/// The nim products of all bytes. Those of powers of two give the rest by distributivity.
fn byte_products() -> Vec<[u8; 256]> {
    let mut products = vec![[0; 256]; 256];
    for a in 1..256usize {
        for b in 1..256usize {
            let (a_rest, b_rest) = (a & (a - 1), b & (b - 1));
            products[a][b] = match (a_rest, b_rest) {
                (0, 0) => nim_mul_by_halves(a as u64, b as u64, 1, &|a, b| a & b) as u8,
                (0, _) => products[a][b_rest] ^ products[a][b ^ b_rest],
                _ => products[a_rest][b] ^ products[a ^ a_rest][b],
            };
        }
    }
    products
}
