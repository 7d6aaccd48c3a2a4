//! Formulas for tables in one or two integers: periods, recurrences, tiles, and functions of digits and factors.
//!
//! Each family of formulas proposes candidates from a part of the cases, and the smallest one that survives is
//! returned. It gives the right value on every case, and is much shorter than the data that it explains.

mod cases;
mod enumeration;
mod features;
mod grids;
mod observations;
mod piecewise;
mod residues;
mod search;
mod self_similar;
mod sparse;
#[cfg(test)]
mod tests;

pub(super) use cases::Cases;
pub(super) use observations::notice;
pub(super) use search::Formula;

use cases::Case;
use search::{Effort, Search};

use super::expression::{self, Binary, Expr, Node, Unary};
use super::{Kind, evidence, printing};
use crate::limits::{Stop, Stopped};

/// The formula and its description for a sequence whose period the caller has proved.
///
/// `values[i]` is the value at `first + i`, and from index `preperiod` on the values repeat with `period`, which is
/// positive; there are at least `preperiod + period` of them. Both numbers are reduced to the least.
pub fn periodic_formula(
    name: &str,
    kind: Kind,
    first: i64,
    values: &[i64],
    preperiod: usize,
    period: usize,
) -> (String, String) {
    let values = &values[..preperiod + period];
    let (body, description) = match (kind, two_values(values.iter().copied())) {
        (Kind::Outcome, Some(pair)) => {
            let truths: Vec<i64> = values.iter().map(|&value| i64::from(value == pair[1])).collect();
            let (body, description) = residues::proved(name, Kind::Bool, first, &truths, preperiod);
            (from_condition(&body, kind, pair), description)
        }
        (Kind::Outcome, None) => {
            let (body, description) = residues::proved(name, Kind::Int, first, values, preperiod);
            (outcome_from_number(&body), description)
        }
        _ => residues::proved(name, kind, first, values, preperiod),
    };
    (format!("fn guessed({name}) = {}", printing::text(&body, &[name.to_owned()])), description)
}

/// The families know only numbers and conditions, so outcomes are searched as one or the other, and numbers that
/// take two values as both.
pub(super) fn find(cases: &Cases, stop: &Stop) -> Result<Option<Formula>, Stopped> {
    if cases.kind == Kind::Bool {
        return search::solve(cases, Effort::Full, stop);
    }
    let mut candidates = Vec::new();
    let pair = two_values(cases.all.iter().map(|case| case.1));
    if cases.kind == Kind::Int {
        candidates.extend(search::solve(cases, Effort::Full, stop)?);
    } else if pair.is_none() {
        let numbers = Cases::new(cases.names.clone(), Kind::Int, cases.all.clone());
        let found = search::solve(&numbers, Effort::Full, stop)?;
        candidates.extend(found.map(|formula| formula.map(outcome_from_number)));
        if candidates.is_empty() {
            candidates.extend(draws_apart(cases, stop)?);
        }
    }
    if let Some(pair) = pair
        && candidates.is_empty()
    {
        let found = search::solve(&truths(cases, cases.all.iter(), pair[1]), Effort::Full, stop)?;
        candidates.extend(found.map(|formula| formula.map(|body| from_condition(body, cases.kind, pair))));
    }
    match candidates.pop() {
        Some(formula) if Search::holds(cases, &formula.body, stop)? => Ok(Some(formula)),
        _ => Ok(None),
    }
}

/// One condition for the draws, and another that tells wins from losses.
fn draws_apart(cases: &Cases, stop: &Stop) -> Result<Option<Formula>, Stopped> {
    let Some(draws) = search::solve(&truths(cases, cases.core.iter(), 1), Effort::Part, stop)? else { return Ok(None) };
    let decided = truths(cases, cases.core.iter().filter(|case| case.1 != 1), 2);
    let Some(wins) = search::solve(&decided, Effort::Part, stop)? else { return Ok(None) };
    let draw = Expr::constant(Kind::Outcome, 1);
    let body = Expr::choose(draws.body, draw, from_condition(&wins.body, Kind::Outcome, [0, 2]));
    Ok(Some(Formula::new(body, "one rule for the draws and one for the wins".into())))
}

/// The cases of the condition that the value is `wanted`.
fn truths<'a>(cases: &Cases, chosen: impl Iterator<Item = &'a Case>, wanted: i64) -> Cases {
    let points = chosen.map(|&(point, value)| (point, i64::from(value == wanted))).collect();
    Cases::new(cases.names.clone(), Kind::Bool, points)
}

/// The lower and the higher value, if there are exactly two.
fn two_values(mut values: impl Iterator<Item = i64> + Clone) -> Option<[i64; 2]> {
    let (low, high) = (values.clone().min()?, values.clone().max()?);
    (low < high && values.all(|value| value == low || value == high)).then_some([low, high])
}

/// Turns a condition into a formula that gives `pair[1]` where it holds and `pair[0]` elsewhere.
fn from_condition(condition: &Expr, kind: Kind, pair: [i64; 2]) -> Expr {
    let [low, high] = pair.map(|value| Expr::constant(kind, value));
    let as_condition = |part: &Expr| part.map_calls(&|call| call.with(Binary::Equal, high.clone()));
    match condition.node() {
        Node::Constant(_, truth) => Expr::constant(kind, pair[usize::from(*truth != 0)]),
        Node::Call(_) => condition.clone(),
        Node::If(test, yes, no) => {
            Expr::choose(as_condition(test), from_condition(yes, kind, pair), from_condition(no, kind, pair))
        }
        _ => Expr::choose(as_condition(condition), high.clone(), low),
    }
}

/// Turns a formula whose values are 0, 1 and 2 into one that gives outcomes.
fn outcome_from_number(number: &Expr) -> Expr {
    let as_number = |part: &Expr| part.map_calls(&|call| call.apply(Unary::OutcomeNumber));
    let is_outcome = |value: &i64| (0..=2).contains(value);
    match number.node() {
        Node::Constant(_, value) if is_outcome(value) => Expr::constant(Kind::Outcome, *value),
        Node::Call(_) => number.clone(),
        Node::If(test, yes, no) => Expr::choose(as_number(test), outcome_from_number(yes), outcome_from_number(no)),
        Node::Table(_, items, index) if items.iter().all(is_outcome) => {
            Expr::table(Kind::Outcome, items.clone(), as_number(index))
        }
        _ => Expr::table(Kind::Outcome, vec![0, 1, 2], as_number(number)),
    }
}
