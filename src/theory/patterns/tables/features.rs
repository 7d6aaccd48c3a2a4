//! Values that follow one well-known quantity: a function of the binary digits or of the prime factors, the distance
//! from a Beatty pair, or the side of the golden ratio.
//!
//! A number may be a multiple of the quantity plus a linear term, and a condition may compare it with a constant.
//! Either may depend on its residue.

use std::collections::{BTreeMap, BTreeSet};

use super::cases::Case;
use super::evidence::constant_bits;
use super::expression::{Binary, Expr, Unary};
use super::search::Search;
use super::{Kind, piecewise};
use crate::limits::Stopped;

/// The most cases on which a quantity is evaluated before its formulas are offered.
const FITTED: usize = 1100;

struct Feature {
    quantity: Expr,
    /// The binary logarithm of the number of quantities that are as likely.
    bits: f64,
    description: &'static str,
}

pub(super) fn propose(search: &mut Search) -> Result<(), Stopped> {
    let cases = search.cases;
    let features = if cases.arity() == 1 { of_one_variable() } else { of_two_variables() };
    for feature in features {
        search.stop.check()?;
        let evaluate = |&case: &Case| Some((feature.quantity.at(case.0)?, case));
        let Some(rows) = cases.fitting.iter().take(FITTED).map(evaluate).collect::<Option<Vec<_>>>() else { continue };
        if cases.kind == Kind::Int {
            linear(search, &feature, &rows)?;
        } else {
            compared(search, &feature, &rows)?;
        }
        by_residue(search, &feature, &rows)?;
    }
    if cases.arity() == 2 {
        named_pairs(search)?;
    }
    Ok(())
}

fn of_one_variable() -> Vec<Feature> {
    let mut features = Vec::new();
    for (shift, shift_bits) in [(0, 0.0), (1, 1.0), (-1, 1.0), (2, 2.0), (-2, 3.0)] {
        let x = || Expr::variable(0) + shift;
        let mut add = |quantity, bits: f64, description| {
            features.push(Feature { quantity, bits: bits + shift_bits, description });
        };
        let digits = "a function of the binary digits";
        for count in [Unary::TrailingZeros, Unary::Popcount, Unary::BitLength] {
            add(x().apply(count), 3.0, digits);
            add(x().apply(count) % 2, 4.0, digits);
        }
        let odd_part = x().with(Binary::ShiftRight, x().apply(Unary::TrailingZeros));
        add(x().with(Binary::BitAnd, x().apply(Unary::Negate)), 4.0, digits);
        add(Expr::from(1).with(Binary::ShiftLeft, x().apply(Unary::BitLength) - 1), 5.0, digits);
        add(x().with(Binary::Xor, x() / 2), 5.0, digits);
        add(x().with(Binary::Xor, x() / 2).apply(Unary::Popcount), 6.0, digits);
        add(x().with(Binary::BitAnd, x() / 2), 5.0, digits);
        add(x().with(Binary::BitAnd, x() / 2).apply(Unary::Popcount), 6.0, digits);
        add(odd_part.clone() / 2, 6.0, digits);
        add(odd_part.clone(), 5.0, digits);
        for (width, pattern) in [(2, 1), (2, 2)].into_iter().chain((1..7).map(|pattern| (3, pattern))) {
            let mask = (0..63).filter(|bit| pattern >> (bit % width) & 1 == 1).fold(0_i64, |mask, bit| mask | 1 << bit);
            add(x().with(Binary::BitAnd, mask), f64::from(3 * width - 1), digits);
            add(x().with(Binary::BitAnd, mask).apply(Unary::Popcount), f64::from(3 * width + 1), digits);
        }
        add(x().apply(Unary::Isqrt), 4.0, "a function of the square root");
        if shift == 0 {
            let factors = "a function of the prime factors";
            for count in [Unary::PrimeFactors, Unary::DistinctPrimeFactors, Unary::Divisors] {
                add(x().apply(count), 5.0, factors);
            }
            add(odd_part.clone().apply(Unary::PrimeFactors), 7.0, factors);
            add(odd_part.apply(Unary::PrimeFactors) - x() % 2, 8.0, factors);
        }
    }
    features
}

fn of_two_variables() -> Vec<Feature> {
    let mut features = Vec::new();
    for shift in [0, -1, 1] {
        let [a, b] = [0, 1].map(|axis| move || Expr::variable(axis) + shift);
        let mut add = |quantity, description| features.push(Feature { quantity, bits: 8.0, description });
        let digits = "a function of the binary digits";
        for operator in [Binary::Xor, Binary::BitOr, Binary::BitAnd] {
            add(a().with(operator, b()), digits);
            add(a().with(operator, b()) + 1, digits);
            for count in [Unary::TrailingZeros, Unary::Popcount, Unary::BitLength] {
                add(a().with(operator, b()).apply(count), digits);
                add((a().with(operator, b()) + 1).apply(count), digits);
                add(a().apply(count).with(operator, b().apply(count)), digits);
            }
        }
        add(a().with(Binary::NimMultiply, b()), "a product of nimbers");
        // Nivasch, "The Sprague-Grundy function of the game Euclid".
        let squares = (a().apply(Unary::Square) - b().apply(Unary::Square)).apply(Unary::Abs);
        add(squares / (a() * b()), "the distance between the ratio and its inverse, as in Euclid's game");
    }
    features
}

/// The lost positions of Wythoff's game and Euclid's, which no small expression reaches.
fn named_pairs(search: &mut Search) -> Result<(), Stopped> {
    let [a, b] = [0, 1].map(|axis| move || Expr::variable(axis));
    let difference = || (a() - b()).apply(Unary::Abs);
    // Fraenkel, "How to beat your Wythoff games' opponent on three fronts": the k-th pair differs by k t, and its
    // smaller number is the floor of k (2 - t + sqrt(t² + 4)) / 2.
    for t in 1..=12 {
        let k = || difference() / t;
        let root = (k().apply(Unary::Square) * (t * t + 4)).apply(Unary::Isqrt);
        let smaller = root.plus_multiple(2 - t, k()) / 2;
        for shift in [0, 1, -1, 2] {
            let mut paired = a().with(Binary::Min, b()).with(Binary::Equal, smaller.clone() + shift);
            if t > 1 {
                paired = (difference() % t).with(Binary::Equal, 0).with(Binary::And, paired);
            }
            let bits = 1.0 + constant_bits(t) + constant_bits(shift);
            search.offer_either_way(paired, bits, "a Beatty pair, as in Wythoff's game")?;
        }
    }
    // Cole and Davie, "A game based on the Euclidean algorithm": the ratio exceeds the golden ratio.
    let squares = (a().apply(Unary::Square) - b().apply(Unary::Square)).apply(Unary::Abs);
    let outside = squares.with(Binary::Greater, a() * b());
    let with_diagonal = a().with(Binary::Equal, b()).with(Binary::Or, outside.clone());
    for cone in [outside, with_diagonal] {
        let positive = a().with(Binary::Min, b()).with(Binary::Greater, 0);
        for condition in [cone.clone(), positive.with(Binary::And, cone)] {
            search.offer_either_way(condition, 6.0, "a cone bounded by the golden ratio, as in Euclid's game")?;
        }
    }
    Ok(())
}

/// `slope * n + factor * quantity + offset`.
fn linear(search: &mut Search, feature: &Feature, rows: &[(i64, Case)]) -> Result<(), Stopped> {
    for slope in [0, 1, 2, -1, 3, 4] {
        let rest = |&(_, ([n, _], value)): &(i64, Case)| value.checked_sub(n.checked_mul(slope)?);
        let solve = || {
            let first = rows.first()?;
            let second = rows.iter().find(|row| row.0 != first.0)?;
            let factor = rest(second)?.checked_sub(rest(first)?)?.checked_div(second.0.checked_sub(first.0)?)?;
            let offset = |row: &(i64, Case)| rest(row)?.checked_sub(row.0.checked_mul(factor)?);
            let common = offset(first)?;
            (factor != 0 && rows.iter().all(|row| offset(row) == Some(common))).then_some((factor, common))
        };
        if let Some((factor, offset)) = solve() {
            let body = Expr::from(0).plus_multiple(slope, Expr::variable(0));
            let body = body.plus_multiple(factor, feature.quantity.clone()) + offset;
            let bits = feature.bits + [slope, factor, offset].map(constant_bits).iter().sum::<f64>();
            search.offer(body, bits, feature.description)?;
        }
    }
    Ok(())
}

/// A comparison of the quantity with a constant.
fn compared(search: &mut Search, feature: &Feature, rows: &[(i64, Case)]) -> Result<(), Stopped> {
    for truth in [0, 1] {
        let quantities = || rows.iter().filter(|(_, case)| case.1 == truth).map(|row| row.0);
        let (Some(low), Some(high)) = (quantities().min(), quantities().max()) else { continue };
        let condition = feature.quantity.clone().with(if low == high { Binary::Equal } else { Binary::AtMost }, high);
        let condition = if truth == 1 { condition } else { !condition };
        search.offer(condition, feature.bits + 1.0 + constant_bits(high), feature.description)?;
    }
    Ok(())
}

/// A table indexed by a residue of the quantity, which must go round at least twice.
fn by_residue(search: &mut Search, feature: &Feature, rows: &[(i64, Case)]) -> Result<(), Stopped> {
    for modulus in 2..=4 {
        let mut table = BTreeMap::new();
        if rows
            .iter()
            .all(|&(quantity, (_, value))| *table.entry(quantity.rem_euclid(modulus)).or_insert(value) == value)
            && rows.iter().map(|row| row.0).collect::<BTreeSet<_>>().len() >= 2 * modulus as usize
            && let Some(body) =
                piecewise::of_values(search.cases.kind, &(feature.quantity.clone() % modulus), modulus, &table)
        {
            let bits = feature.bits + table.values().map(|&value| 1.0 + constant_bits(value)).sum::<f64>();
            search.offer(body, bits, feature.description)?;
        }
    }
    Ok(())
}
