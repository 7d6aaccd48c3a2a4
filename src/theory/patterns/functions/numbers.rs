//! The lists that a number gives: its digits, its factors, and its Fibonacci terms.

use std::sync::LazyLock;

use super::{Datum, Function, function, runs};
use crate::theory::numbers::{factors, is_prime};

/// The largest prime whose place among the primes is known.
const LARGEST_PRIME: i64 = 1 << 17;

pub static DIGITS: Function = function("digit_list", "digits($0, $1)", |it| {
    let (number, base) = (it[0].number(), it[1].number());
    let rests = std::iter::successors(Some(number), |&rest| (rest >= base).then(|| rest / base.max(2)));
    (number >= 0 && base >= 2).then(|| rests.collect::<Vec<_>>().into_iter().rev().map(|rest| rest % base).collect())
});

pub static FACTORS: Function =
    function("prime_factors", "factors($0)", |it| Some(factors(positive(it[0])?).into_iter().collect()));

pub static DIVISORS: Function = function("divisor_list", "divisors($0)", |it| {
    let mut divisors = vec![1];
    for run in runs(&factors(positive(it[0])?)) {
        let powers = (0..=run.len() as u32).map(|exponent| run[0].pow(exponent));
        divisors = powers.flat_map(|power| divisors.iter().map(move |divisor| divisor * power)).collect();
    }
    divisors.sort_unstable();
    Some(Datum::List(divisors.into()))
});

pub static PRIME_RANK: Function = function("rank", "len(primes($0))", |it| {
    static PRIMES: LazyLock<Vec<i64>> = LazyLock::new(|| (2..=LARGEST_PRIME).filter(|&n| is_prime(n)).collect());
    let number = it[0].number();
    (0..=LARGEST_PRIME)
        .contains(&number)
        .then(|| Datum::Number(PRIMES.partition_point(|&prime| prime <= number) as i64))
});

/// Zeckendorf's sum of Fibonacci numbers, the largest first.
pub static FIBONACCI_TERMS: Function = Function {
    name: "terms",
    text: "guessed_fibonacci_terms($0)",
    helper: "\
fn guessed_fibonacci_terms(n) -> [int] {
  return [] if n <= 0
  var (smaller, larger) = (1, 1)
  while smaller <= n - larger {
    (smaller, larger) = (larger, smaller + larger)
  }
  [larger] + guessed_fibonacci_terms(n - larger)
}",
    evaluate: |it| {
        let mut rest = it[0].number();
        let next = || {
            let (mut smaller, mut larger) = (1, (rest > 0).then_some(1)?);
            while smaller <= rest - larger {
                (smaller, larger) = (larger, smaller + larger);
            }
            rest -= larger;
            Some(larger)
        };
        Some(std::iter::from_fn(next).collect())
    },
};

fn positive(datum: &Datum) -> Option<i64> {
    Some(datum.number()).filter(|&number| number >= 1)
}
