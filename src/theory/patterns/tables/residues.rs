//! Sequences that are in the end a polynomial on each residue class. That covers periods, periods with a constant
//! rise (arithmetic periods, as in Lasker's Nim) and plain polynomials.

use std::collections::BTreeMap;

use super::Kind;
use super::cases::Case;
use super::evidence::{MARGIN, information};
use super::expression::{Expr, gcd};
use super::piecewise::{self, Piece};
use super::search::{Formula, Search};
use crate::limits::Stopped;

/// Every modulus up to this is tried. A larger one must show as a period of the values or of their differences.
const SMALL_MODULI: i64 = 64;

const HIGHEST_DEGREE: usize = 4;

pub(super) fn propose(search: &mut Search) -> Result<(), Stopped> {
    let cases = search.cases;
    let highest = if cases.kind == Kind::Int { HIGHEST_DEGREE } else { 0 };
    for order in 0..=highest.min(1) {
        search.stop.check()?;
        let steps: Vec<(i64, i64)> = (cases.all.windows(2).rev())
            .map(|pair| (pair[1].0[0].wrapping_sub(pair[0].0[0]), pair[1].1.wrapping_sub(order as i64 * pair[0].1)))
            .collect();
        let matched = self_matches(&steps);
        let repeats =
            |&period: &usize| matched[period] + 1 >= 2 * period && (matched[period] + period) * 2 >= steps.len();
        if let Some(period) = (1..steps.len()).find(repeats)
            && let Some(modulus) = cases.all[steps.len()].0[0].checked_sub(cases.all[steps.len() - period].0[0])
        {
            try_modulus(search, &cases.all, modulus, order)?;
        }
    }
    for modulus in 1..=SMALL_MODULI {
        try_modulus(search, &cases.core, modulus, highest)?;
    }
    Ok(())
}

/// The formula and description for values that are known to repeat their part from `preperiod` on for ever.
pub(super) fn proved(name: &str, kind: Kind, first: i64, values: &[i64], preperiod: usize) -> (Expr, String) {
    let cycle = &values[preperiod..];
    let period = (1..cycle.len())
        .find(|&shift| cycle.len().is_multiple_of(shift) && cycle[shift..] == cycle[..cycle.len() - shift])
        .unwrap_or(cycle.len());
    let sequence: Vec<Case> = (first..=i64::MAX).zip(values).map(|(n, &value)| ([n, 0], value)).collect();
    let modulus = period as i64;
    let class = |case: &Case| case.0[0].rem_euclid(modulus);
    let table: BTreeMap<i64, i64> = sequence[preperiod..][..period].iter().map(|case| (class(case), case.1)).collect();
    let exceptions: Vec<Case> = sequence.iter().filter(|case| table[&class(case)] != case.1).copied().collect();
    let body = piecewise::of_values(kind, &(Expr::variable(0) % modulus), modulus, &table)
        .and_then(|body| piecewise::with_early_exceptions(body, kind, &sequence, &exceptions))
        .expect("a sequence without gaps can be written as tables");
    (body, periodic(modulus) + &onset(name, exceptions.last().map(|case| case.0[0] + 1)))
}

/// For each shift, how long the sequence agrees with itself so shifted (Gusfield's Z algorithm).
pub(super) fn self_matches<T: PartialEq>(items: &[T]) -> Vec<usize> {
    let mut matched = vec![0; items.len()];
    let (mut start, mut end) = (0, 0);
    for shift in 1..items.len() {
        let mut length = if shift < end { matched[shift - start].min(end - shift) } else { 0 };
        while items.get(shift + length) == Some(&items[length]) {
            length += 1;
        }
        matched[shift] = length;
        if shift + length > end {
            (start, end) = (shift, shift + length);
        }
    }
    matched
}

fn try_modulus(search: &mut Search, sequence: &[Case], modulus: i64, highest: usize) -> Result<(), Stopped> {
    let cases = search.cases;
    let mut classes: BTreeMap<i64, Vec<Case>> = BTreeMap::new();
    for &case in sequence {
        search.stop.check()?;
        classes.entry(case.0[0].rem_euclid(modulus)).or_default().push(case);
    }
    let (mut pieces, mut exceptions) = (BTreeMap::new(), Vec::new());
    let (mut parameters, mut degree) = (0, 0);
    for (&class, members) in &classes {
        search.stop.check()?;
        let Some((own, piece)) = (0..=highest).find_map(|own| Some((own, fit_tail(members, own)?))) else {
            return Ok(());
        };
        exceptions.extend(members.iter().filter(|&&case| !follows(&piece, case)));
        parameters += own + 1;
        degree = degree.max(own);
        pieces.insert(class, piece);
    }
    exceptions.sort_unstable();
    let start = exceptions.last().map_or(0, |last: &Case| sequence.partition_point(|case| case.0 <= last.0));
    let key = Expr::variable(0) % modulus;
    if search.improves(exceptions.len().min(start) + 1)
        && is_supported(sequence, start, &exceptions, parameters, degree)
        && let Some(body) = piecewise::by_class(cases.kind, &key, modulus, &pieces)
        && let Some(body) = piecewise::with_early_exceptions(body, cases.kind, sequence, &exceptions)
    {
        let onset = onset(&cases.names[0], (start > 0).then(|| sequence[start].0[0]));
        search.offer_supported(Formula::new(body, describe(&pieces, modulus, degree) + &onset), false)?;
    }
    Ok(())
}

/// Whether the regular tail, from index `start` on, is evidence enough that the exceptions have ended.
fn is_supported(sequence: &[Case], start: usize, exceptions: &[Case], parameters: usize, degree: usize) -> bool {
    let tail = &sequence[start..];
    if tail.len() < 2 * parameters + 2 || tail.len() < if degree == 0 { start } else { 4 * start } {
        return false;
    }
    // Exceptions that thin out, such as one at each power of two, leave a long tail without having ended.
    let span = tail[tail.len() - 1].0[0].abs_diff(tail[0].0[0]);
    let places = || sequence[..1].iter().chain(exceptions).map(|case| case.0[0]);
    if places().zip(places().skip(1)).any(|(x, next)| next.abs_diff(x) > span / 5) {
        return false;
    }
    let values: Vec<i64> = tail.iter().map(|case| case.1).collect();
    if values.iter().all(|&value| value == values[0]) {
        // A constant tail says little: the lost heaps of Grundy's game pause from 53 to 270. So it is believed only
        // after a single step, or after exceptions that are all tiny.
        let onset = tail[0].0[0].unsigned_abs();
        let one_step = start > 1 && sequence[..start].iter().all(|case| case.1 == sequence[0].1);
        return (one_step || onset <= 12) && tail.len() >= 16.max(6 * start) && span / 6 >= onset;
    }
    let confirming = information(&values) * (1.0 - parameters as f64 / tail.len() as f64);
    let exception_bits = exceptions.len() as f64 * ((start as f64 + 1.0).log2() + 2.0);
    confirming >= MARGIN + (parameters as f64).log2() + exception_bits
}

fn follows(piece: &Piece, (point, value): Case) -> bool {
    piece.shape.at(point).and_then(|shape| shape.checked_add(piece.offset)) == Some(value)
}

/// The polynomial of this degree that the later half of a class follows, confirmed by at least two cases.
fn fit_tail(members: &[Case], degree: usize) -> Option<Piece> {
    let tail = &members[members.len().checked_sub((degree + 3).max(members.len() / 2))?..];
    let piece = polynomial(&tail[..=degree], 0)?;
    tail.iter().all(|&case| follows(&piece, case)).then_some(piece)
}

/// The polynomial in one of the variables through cases of one residue class, by Lagrange's formula.
///
/// Its division rounds down and the constant term is kept apart, so classes that differ by a constant get the same
/// shape. A linear one divides before it multiplies, and so overflows only when its value does.
pub(super) fn polynomial(through: &[Case], axis: usize) -> Option<Piece> {
    let mut coefficients = vec![0_i128; through.len()];
    let mut denominator = 1_i128;
    for (index, &(point, value)) in through.iter().enumerate() {
        let (mut basis, mut divisor) = (vec![i128::from(value)], 1_i128);
        for (_, other) in through.iter().enumerate().filter(|&(other, _)| other != index) {
            let root = i128::from(other.0[axis]);
            divisor = divisor.checked_mul(i128::from(point[axis]) - root)?;
            basis.insert(0, 0);
            for power in 0..basis.len() - 1 {
                basis[power] = basis[power].checked_sub(basis[power + 1].checked_mul(root)?)?;
            }
        }
        let magnitude = divisor.checked_abs().filter(|&magnitude| magnitude > 0)?;
        let common = (denominator / gcd(denominator, magnitude)).checked_mul(magnitude)?;
        for (sum, term) in coefficients.iter_mut().zip(basis) {
            *sum = sum.checked_mul(common / denominator)?.checked_add(term.checked_mul(common / divisor)?)?;
        }
        denominator = common;
    }
    let common = coefficients[1..].iter().try_fold(denominator, |all, next| Some(gcd(all, next.checked_abs()?)))?;
    let reduce = |number: &i128| i64::try_from(number / common).ok();
    let (denominator, coefficients) = (reduce(&denominator)?, coefficients[1..].iter().map(reduce));
    let n = || Expr::variable(axis);
    let shape = match coefficients.collect::<Option<Vec<i64>>>()?[..] {
        [] => 0.into(),
        [slope] => Expr::from(0).plus_multiple(slope, n() / denominator),
        ref higher => higher.iter().rev().fold(Expr::from(0), |sum, &next| (sum + next) * n()) / denominator,
    };
    let offset = through[0].1.checked_sub(shape.at(through[0].0)?)?;
    Some(Piece { shape, offset })
}

fn describe(pieces: &BTreeMap<i64, Piece>, modulus: i64, degree: usize) -> String {
    let shape = pieces.values().next().map(|piece| &piece.shape);
    let rise = shape.filter(|&shape| pieces.values().all(|piece| piece.shape == *shape));
    match (degree, modulus, rise.and_then(|shape| shape.at([modulus, 0]))) {
        (0, ..) => periodic(modulus),
        (1, 1, _) => "linear".into(),
        (1, _, Some(rise)) => format!("period {modulus} with a rise of {rise}"),
        (1, ..) => format!("linear on each residue class modulo {modulus}"),
        (_, 1, _) => format!("a polynomial of degree {degree}"),
        _ => format!("a polynomial on each residue class modulo {modulus}"),
    }
}

fn periodic(period: i64) -> String {
    if period == 1 { "constant".into() } else { format!("period {period}") }
}

fn onset(name: &str, start: Option<i64>) -> String {
    start.map(|start| format!(" from {name} = {start}")).unwrap_or_default()
}
