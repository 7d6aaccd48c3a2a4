//! Built-ins on numbers.

use super::{Builtin, Call, Inline, Reduction, builtin, fail};
use crate::diagnostic::Diagnostic;
use crate::ir::{Operation, Word};
use crate::machine::Result;
use crate::solve::plan::{self, Facts, Question};
use crate::strategy::Method;
use crate::theory::numbers::{self, Sieve};

pub const ROWS: &[Builtin] = &[
    builtin("abs(x: int) -> int", "The absolute value.", "abs(-3)", "3").is(Inline::Operation(Operation::Abs)),
    builtin("min(a: C, b: C) -> C", "The least of two or more arguments.", "min(4, 2, 3)", "2")
        .is(Inline::Reduce(Reduction::Min)),
    builtin("max(a: C, b: C) -> C", "The greatest of two or more arguments.", "max(4, 2)", "4")
        .is(Inline::Reduce(Reduction::Max)),
    builtin(
        "gcd(a: int, b: int) -> int",
        "The greatest common divisor of two or more arguments, never negative.",
        "gcd(12, -18)",
        "6",
    )
    .runs(|call| fitting(call, "gcd", numbers::gcd)),
    builtin("lcm(a: int, b: int) -> int", "Their least common multiple, never negative.", "lcm(4, 6)", "12")
        .runs(|call| fitting(call, "lcm", numbers::lcm)),
    builtin("isqrt(n: int) -> int", "The square root of `n >= 0`, rounded down.", "isqrt(1e18 - 1)", "999999999")
        .is(Inline::Operation(Operation::Isqrt)),
    builtin("popcount(x: int) -> int", "The number of ones among the 64 bits.", "popcount(0b1011)", "3")
        .is(Inline::Operation(Operation::Popcount)),
    builtin(
        "trailing_zeros(x: int) -> int",
        "The number of zeros below the lowest one; 64 for 0.",
        "trailing_zeros(12)",
        "2",
    )
    .is(Inline::Operation(Operation::TrailingZeros)),
    builtin("bit_length(n: int) -> int", "The number of binary digits of `n >= 0`; 0 for 0.", "bit_length(12)", "4")
        .is(Inline::Operation(Operation::BitLength)),
    builtin("bit(x: int, i: int) -> int", "Bit `i` of `x`, 0 or 1, for `i` in `0..64`.", "bit(0b100, 2)", "1")
        .is(Inline::Operation(Operation::Bit)),
    builtin("is_prime(n: int) -> bool", "Whether `n` is prime.", "is_prime(998_244_353)", "true").runs(is_prime),
    builtin("nim_mul(a: int, b: int) -> int", "The nim product, on all 64 bits.", "nim_mul(2, 3)", "1").runs(|call| {
        Ok(numbers::nim_mul(call.arguments[0].cast_unsigned(), call.arguments[1].cast_unsigned()).cast_signed())
    }),
    builtin("mul_mod(a: int, b: int, m: int) -> int", "`a * b % m`, without overflow.", "mul_mod(1e18, 1e18, 7)", "1")
        .runs(|call| Ok(numbers::mul_mod(call.arguments[0], call.arguments[1], modulus(call.arguments[2])?))),
    builtin(
        "pow_mod(a: int, e: int, m: int) -> int",
        "`a ** e % m`, without overflow.",
        "pow_mod(2, 100, 1000)",
        "376",
    )
    .runs(pow_mod),
    builtin(
        "inv_mod(a: int, m: int) -> int",
        "The inverse of `a` modulo `m`; an error if there is none.",
        "inv_mod(3, 7)",
        "5",
    )
    .runs(inv_mod),
    builtin("divisors(n: int) -> [int]", "The divisors of `n >= 1`, ascending.", "divisors(12)", "[1, 2, 3, 4, 6, 12]")
        .runs(|call| of_positive(call, "divisors", Sieve::divisors)),
    builtin(
        "factors(n: int) -> [int]",
        "The prime factors of `n >= 1`, ascending, with repeats.",
        "factors(12)",
        "[2, 2, 3]",
    )
    .runs(|call| of_positive(call, "factors", Sieve::factors)),
    builtin("primes(n: int) -> [int]", "The primes up to `n`, which is included.", "primes(11)", "[2, 3, 5, 7, 11]")
        .runs(|call| call.list(numbers::primes(call.arguments[0], &call.machine.stop)?)),
    builtin(
        "digits(n: int, base?: int) -> [int]",
        "The digits of `n >= 0`, the most significant first; `[0]` for 0. The base is 10 unless it is given.",
        "digits(6, 2)",
        "[1, 1, 0]",
    )
    .runs(digits),
];

fn fitting(call: &mut Call, name: &str, function: fn(Word, Word) -> Option<Word>) -> Result<Word> {
    let (a, b) = (call.arguments[0], call.arguments[1]);
    function(a, b).map_or_else(|| fail(format!("overflow: {name}({a}, {b}) does not fit in an `int`")), Ok)
}

fn digits(call: &mut Call) -> Result<Word> {
    let (n, base) = (call.arguments[0], call.arguments.get(1).copied().unwrap_or(10));
    if n < 0 {
        return fail(format!("`digits` of the negative number {n}"));
    } else if base < 2 {
        return fail(format!("the base must be at least 2, and is {base}"));
    }
    let quotients = std::iter::successors(Some(n), |rest| Some(rest / base).filter(|&rest| rest > 0));
    let mut digits: Vec<Word> = quotients.map(|rest| rest % base).collect();
    digits.reverse();
    call.list(digits)
}

fn modulus(m: Word) -> Result<Word> {
    if m < 1 { fail(format!("the modulus must be positive, and is {m}")) } else { Ok(m) }
}

fn pow_mod(call: &mut Call) -> Result<Word> {
    match *call.arguments {
        [a, e, m] if e >= 0 => Ok(numbers::pow_mod(a, e, modulus(m)?)),
        _ => Err(Diagnostic::new(format!("the exponent is negative: {}", call.arguments[1]))
            .help("take `inv_mod` first")
            .into()),
    }
}

fn inv_mod(call: &mut Call) -> Result<Word> {
    let (a, m) = (call.arguments[0], modulus(call.arguments[1])?);
    numbers::inv_mod(a, m)
        .map_or_else(|| fail(format!("{a} has no inverse modulo {m}, since they have a common factor")), Ok)
}

/// Counts a call for the sieve, and gives whether that has the number.
#[inline]
fn is_sieved(call: &mut Call, n: Word) -> bool {
    let machine = &mut *call.machine;
    let (stop, strategy) = (&machine.stop, &machine.strategy);
    let is_planned = || plan::chooses(Method::Sieve, Question::Factors, Facts::empty(), strategy);
    let sieve = machine.caches.get::<Sieve>();
    let is_covered = sieve.covers(n, || if is_planned() { stop.allowance() / 8 } else { 0 });
    if sieve.is_in_use() {
        machine.note(Method::Sieve);
    }
    is_covered
}

fn is_prime(call: &mut Call) -> Result<Word> {
    let n = call.arguments[0];
    Ok(if is_sieved(call, n) { call.machine.caches.get::<Sieve>().is_prime(n) } else { numbers::is_prime(n) }.into())
}

/// The divisors of a number, if they have been found together with those of its neighbours.
#[cfg(feature = "jit")]
#[inline(always)]
pub fn divisors_at_hand(machine: &mut crate::machine::Machine, n: Word) -> Option<Word> {
    let divisors = machine.caches.get::<Sieve>().divisors_at_hand(n)?;
    machine.store.lists.adopt(crate::ir::ShapeId::NUMBERS, divisors).ok()
}

#[inline]
fn of_positive(call: &mut Call, name: &str, function: fn(&mut Sieve, Word) -> &[Word]) -> Result<Word> {
    let n = call.arguments[0];
    if n < 1 {
        return fail(format!("`{name}` needs a positive number, and was given {n}"));
    }
    is_sieved(call, n);
    let machine = &mut *call.machine;
    Ok(machine.store.lists.adopt(call.site.shapes[0], function(machine.caches.get(), n))?)
}
