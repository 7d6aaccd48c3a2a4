//! Sequences that are described by a few special places: the lost positions, or the places where the value changes.
//! The places follow a linear recurrence, as the Fibonacci numbers do, or are the values of a quadratic.

use super::Kind;
use super::evidence::{MARGIN, constant_bits};
use super::expression::{Binary, Expr, Node, Unary, gcd};
use super::search::{Formula, Search};
use crate::limits::Stopped;

/// The most terms that are written out. A recurrence that grows more slowly than this allows is passed over.
const LONGEST_LIST: usize = 400;

/// The size at which a written-out recurrence competes, however long its list is.
const RECURRENCE_SIZE: usize = 16;

pub(super) fn propose(search: &mut Search) -> Result<(), Stopped> {
    let cases = search.cases;
    let n = || Expr::variable(0);
    let changes = || cases.all.windows(2).filter(|pair| pair[0].1 != pair[1].1).map(|pair| pair[1].0[0]).collect();
    let first = cases.all[0].1;
    if cases.kind == Kind::Int {
        let counted = |list| Expr::from(Node::Reached(n(), list)) + first;
        return recurrences(search, changes(), "rises by 1 at", &counted);
    }
    let rare = i64::from(cases.all.iter().filter(|case| case.1 == 1).count() * 2 <= cases.all.len());
    let members: Vec<i64> = cases.all.iter().filter(|case| case.1 == rare).map(|case| case.0[0]).collect();
    let signed = |condition: Expr| if rare == 1 { condition } else { !condition };
    for skipped in 0..3 {
        if let Some(members) = members.get(skipped..)
            && let Some((conditions, bits)) = quadratic(members)
            && surprise(members, 3) >= MARGIN + bits + 3.0 * skipped as f64
        {
            let description = format!("singles out the values of a quadratic: {}", opening(members));
            for condition in conditions {
                search.offer_supported(Formula::new(signed(condition), description.clone()), true)?;
            }
        }
    }
    recurrences(search, members, "singles out", &|list| signed(n().among(list)))?;
    let alternating = |list| (Expr::from(Node::Reached(n(), list)) % 2).with(Binary::Equal, 1 - first);
    recurrences(search, changes(), "changes at", &alternating)
}

/// The rule `x(k) = previous * x(k - 1) + earlier * x(k - lag) + constant`.
#[derive(Clone, Copy)]
struct Recurrence {
    previous: i64,
    earlier: i64,
    lag: usize,
    constant: i64,
}

/// Offers `build` of the terms, continued as far as integers go, for each recurrence that they follow.
fn recurrences(
    search: &mut Search,
    terms: Vec<i64>,
    verb: &str,
    build: &dyn Fn(Vec<i64>) -> Expr,
) -> Result<(), Stopped> {
    if !(5..LONGEST_LIST).contains(&terms.len()) {
        return Ok(());
    }
    let last = terms.len() - 1;
    let first_order = (2..=20).map(|previous| (previous, 0, 1));
    let second_order = (0..=6).flat_map(|previous| (-6..=20).map(move |earlier| (previous, earlier, 2)));
    let lagged = (3..=16).flat_map(|lag| [(1, 1, lag), (0, 2, lag), (0, 3, lag), (0, 4, lag), (0, 10, lag)]);
    let mut supported = Vec::new();
    for (previous, earlier, lag) in first_order.chain(second_order).chain(lagged).filter(|rule| rule.2 < last) {
        let mut rule = Recurrence { previous, earlier, lag, constant: 0 };
        let Some(constant) = rule.next(&terms[..last]).and_then(|term| terms[last].checked_sub(term)) else { continue };
        rule.constant = constant;
        let broken = (lag..last).rev().find(|&index| rule.next(&terms[..index]) != Some(terms[index]));
        let seeds = broken.map_or(lag, |index| index + 1);
        let bits = [previous - 1, earlier, lag as i64 - 1, constant].map(constant_bits).iter().sum::<f64>()
            + 2.0 * (seeds - lag) as f64;
        if seeds <= lag + 6 && terms.len() >= seeds + 4 && surprise(&terms, seeds) >= MARGIN + bits {
            supported.push((bits, rule));
        }
    }
    supported.sort_by(|x, y| x.0.total_cmp(&y.0));
    for (_, rule) in supported {
        if let Some(list) = rule.continued(&terms) {
            let description = format!("{verb} {}, where {}", opening(&terms), rule.describe());
            search.offer_supported(Formula { body: build(list), description, size: RECURRENCE_SIZE }, false)?;
        }
    }
    Ok(())
}

impl Recurrence {
    fn exact_next(self, terms: &[i64]) -> i128 {
        let back = |steps: usize| i128::from(terms[terms.len() - steps]);
        i128::from(self.previous) * back(1) + i128::from(self.earlier) * back(self.lag) + i128::from(self.constant)
    }

    fn next(self, terms: &[i64]) -> Option<i64> {
        self.exact_next(terms).try_into().ok()
    }

    /// All terms that are integers of the language, if they ascend and are few enough.
    fn continued(self, terms: &[i64]) -> Option<Vec<i64>> {
        let mut list = terms.to_vec();
        while self.exact_next(&list) <= i64::MAX.into() {
            let next = self.next(&list).filter(|next| Some(next) > list.last() && list.len() < LONGEST_LIST)?;
            list.push(next);
        }
        Some(list)
    }

    fn describe(self) -> String {
        let terms = [(self.previous, 1), (self.earlier, self.lag)].into_iter().filter(|term| term.0 != 0);
        let mut parts: Vec<String> = terms
            .map(|(factor, lag)| match factor {
                1 => format!("x(k - {lag})"),
                -1 => format!("-x(k - {lag})"),
                _ => format!("{factor} * x(k - {lag})"),
            })
            .collect();
        parts.extend((self.constant != 0).then(|| self.constant.to_string()));
        format!("x(k) = {}", parts.join(" + ").replace("+ -", "- "))
    }
}

/// Conditions for being a value of the quadratic through the first three members, and what it cost to choose.
///
/// If `x = x0 + (A k² + B k) / 2` then `8 A (x - x0) + B²` is the square of `2 A k + B`. The first condition asks
/// only for a square, the second for the right root, and the third also keeps away from numbers below `x0`.
fn quadratic(members: &[i64]) -> Option<([Expr; 3], f64)> {
    let small = |index: usize| members.get(index).copied().filter(|member| member.unsigned_abs() < 1 << 20);
    let (start, gap) = (small(0)?, small(1)? - small(0)?);
    let a = small(2)? - small(1)? - gap;
    if a <= 0 || members.len() < 6 {
        return None;
    }
    let b = 2 * gap - a;
    let shared = gcd(2 * a, b.abs());
    let common = (1..=shared.min(64)).rev().find(|factor| shared % factor == 0 && 8 * a % (factor * factor) == 0)?;
    let n = || Expr::variable(0);
    let square = n() * (8 * a / (common * common)) + (b * b - 8 * a * start) / (common * common);
    let root = square.clone().apply(Unary::Isqrt);
    let is_square = root.clone().apply(Unary::Square).with(Binary::Equal, square);
    let modulus = 2 * a / common;
    let right_root = (root % modulus).with(Binary::Equal, (b / common).rem_euclid(modulus));
    let exact = is_square.clone().with(Binary::And, right_root);
    let guarded =
        n().with(Binary::AtLeast, start).with(Binary::And, if modulus <= 2 { &is_square } else { &exact }.clone());
    Some(([is_square, exact, guarded], 1.0))
}

/// The bits of evidence in having foretold each term from index `from` on: a guess would land anywhere in its gap.
fn surprise(terms: &[i64], from: usize) -> f64 {
    terms.windows(2).skip(from - 1).map(|pair| (pair[1].abs_diff(pair[0]) as f64).log2() + 1.0).sum()
}

fn opening(terms: &[i64]) -> String {
    terms.iter().take(6).map(|term| format!("{term}, ")).collect::<String>() + "..."
}
