//! Checks against the definitions, and at the edges of the range.

use super::*;

#[test]
fn small_numbers_agree_with_trial_of_every_divisor() {
    for n in 1..3000 {
        let expected: Vec<i64> = (1..=n).filter(|d| n % d == 0).collect();
        assert_eq!(is_prime(n), expected.len() == 2, "{n}");
        assert_eq!(Sieve::default().divisors(n), expected);
    }
    assert!(![i64::MIN, -7, -2, 0].into_iter().any(is_prime));
}

#[test]
fn products_of_known_primes_are_factored() {
    let is_prime_by_trial = |n: i64| (2..=n.isqrt()).all(|d| n % d != 0);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let (mut primes, mut n) = (Vec::new(), 1i64);
        loop {
            let bits = random.u32(2..30);
            let fresh = (random.i64(2..1 << bits)..).find(|&n| is_prime_by_trial(n)).unwrap();
            let prime = primes.last().copied().filter(|_| random.bool()).unwrap_or(fresh);
            let Some(product) = n.checked_mul(prime) else { break };
            primes.push(prime);
            n = product;
            assert_eq!(is_prime(n), primes.len() == 1, "{n}");
        }
        primes.sort_unstable();
        assert_eq!(factors(n), primes);
    }
    for prime in (1000..3000).filter(|&n| is_prime_by_trial(n)) {
        assert_eq!(factors(prime * prime), [prime; 2]);
    }
}

#[test]
fn the_largest_numbers_are_exact() {
    // OEIS A014233: the least strong pseudoprimes to the first few prime bases.
    let pseudoprimes = [2047, 1373653, 25326001, 3215031751, 2152302898747, 341550071728321, 3825123056546413051];
    assert!(!pseudoprimes.into_iter().any(is_prime));
    assert!(is_prime((1 << 61) - 1) && is_prime(i64::MAX - 24));
    assert_eq!(factors(i64::MAX), [7, 7, 73, 127, 337, 92737, 649657]);
    assert_eq!(factors(3037000493 * 3037000493), [3037000493; 2]);
    assert_eq!([gcd(i64::MIN, 0), gcd(i64::MIN, i64::MIN), gcd(i64::MIN, 6)], [None, None, Some(2)]);
    assert_eq!([lcm(i64::MAX, 2), lcm(i64::MIN, 0), lcm(i64::MAX, -7)], [None, Some(0), Some(i64::MAX)]);
    assert_eq!(mul_mod(i64::MIN, i64::MIN, i64::MAX), 1);
    for prime in [998_244_353, 4_294_967_291, 4_294_967_311, i64::MAX - 24] {
        for a in [i64::MIN, -2, -1, 1, 3, i64::MAX] {
            assert_eq!(inv_mod(a, prime), Some(pow_mod(a, prime - 2, prime)));
            assert_eq!(mul_mod(a, inv_mod(a, prime).unwrap(), prime), 1);
        }
    }
}

#[test]
fn modular_arithmetic_agrees_with_the_definitions() {
    for a in -30..30i64 {
        for m in 1..30 {
            assert_eq!(gcd(a, -m), (1..=m).rfind(|d| a % d == 0 && m % d == 0));
            assert_eq!(lcm(a, m), (1..=m).map(|k| k * a.abs()).find(|multiple| multiple % m == 0));
            assert_eq!(inv_mod(a, m), (0..m).find(|x| (a * x - 1) % m == 0));
            assert!((0..10).all(|e| pow_mod(a, e.into(), m) == a.pow(e).rem_euclid(m)));
        }
    }
}

#[test]
fn nim_products_agree_with_their_definition_as_a_mex() {
    for a in 0..40 {
        for b in 0..40 {
            let pairs = (0..a).flat_map(|x| (0..b).map(move |y| (x, y)));
            let excluded: Vec<_> = pairs.map(|(x, y)| (nim_mul(x, b) ^ nim_mul(a, y) ^ nim_mul(x, y)) as i64).collect();
            assert_eq!(nim_mul(a, b) as i64, mex(&excluded));
        }
    }
}

/// These laws determine the product (*On Numbers and Games*, chapter 6).
#[test]
fn nim_products_obey_the_field_laws_and_the_rules_for_fermat_powers() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let [a, b, c] = [(); 3].map(|()| random.u64(..) >> random.u32(..64));
        assert_eq!(nim_mul(a, b), nim_mul(b, a));
        assert_eq!(nim_mul(a, b ^ c), nim_mul(a, b) ^ nim_mul(a, c));
        assert_eq!(nim_mul(a, nim_mul(b, c)), nim_mul(nim_mul(a, b), c));
        let fermat = 1 << (1 << random.u32(..6));
        assert_eq!([nim_mul(fermat, a % fermat), nim_mul(fermat, fermat)], [a % fermat * fermat, fermat / 2 * 3]);
    }
}

#[test]
fn mex_finds_the_first_gap() {
    for n in 0..600 {
        let mut values: Vec<i64> = (0..n).rev().collect();
        assert_eq!(mex(&values), n);
        values.retain(|&value| value != n / 2);
        values.extend([-1, i64::MIN, i64::MAX, n + 1, n + 1]);
        assert_eq!(mex(&values), n / 2);
    }
}
