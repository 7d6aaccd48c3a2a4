//! Joins the rules for separate classes, and the exceptions to a rule, into one short formula.

use std::collections::BTreeMap;

use super::Kind;
use super::cases::{Case, Cases};
use super::expression::{Binary, Expr};

/// The longest chain of `else if` that is written.
const MOST_BRANCHES: usize = 16;

/// The rule for one class: a shape and a constant to add. The shape of a constant is 0.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Piece {
    pub shape: Expr,
    pub offset: i64,
}

/// The formula that follows `pieces[key]`, for a key in `0..count`. Keys that are left out may get any value.
pub(super) fn by_class(kind: Kind, key: &Expr, count: i64, pieces: &BTreeMap<i64, Piece>) -> Option<Expr> {
    let whole = |piece: &Piece| match piece.shape.as_constant() {
        Some(_) => Expr::constant(kind, piece.offset),
        None => piece.shape.clone() + piece.offset,
    };
    let chain = chain(key, count, pieces.iter().map(|(&class, piece)| (class, whole(piece))));
    let shape = &pieces.values().next()?.shape;
    let table = if kind == Kind::Int && pieces.values().all(|piece| piece.shape == *shape) {
        let offsets = pieces.iter().map(|(&class, piece)| (class, piece.offset)).collect();
        lookup(key, count, &offsets).map(|offset| shape.clone() + offset)
    } else {
        None
    };
    table.into_iter().chain(chain).min_by_key(Expr::size)
}

/// The formula that gives `values[key]`, for a key in `0..count`.
pub(super) fn of_values(kind: Kind, key: &Expr, count: i64, values: &BTreeMap<i64, i64>) -> Option<Expr> {
    let zero = Expr::from(0);
    let pieces = values.iter().map(|(&class, &offset)| (class, Piece { shape: zero.clone(), offset })).collect();
    by_class(kind, key, count, &pieces)
}

/// A list of numbers indexed by the key, or arithmetic that gives the same.
fn lookup(key: &Expr, count: i64, values: &BTreeMap<i64, i64>) -> Option<Expr> {
    if count > 4 * values.len() as i64 + 8 {
        return None;
    }
    let (&first_class, &first) = values.first_key_value()?;
    let items: Vec<i64> = (0..count).map(|class| values.get(&class).copied().unwrap_or(first)).collect();
    let linear = |width: i64, slope: i64| {
        let offset = first.checked_sub(first_class / width * slope)?;
        let fits = values.iter().all(|(class, &value)| offset.checked_add(class / width * slope) == Some(value));
        fits.then(|| Expr::from(0).plus_multiple(slope, key.clone() / width) + offset)
    };
    let first_run = items.iter().take_while(|&&item| item == first).count() as i64;
    let arithmetic = [0, 1, -1, 2].into_iter().find_map(|slope| linear(1, slope)).or_else(|| linear(first_run, 1));
    Some(arithmetic.unwrap_or_else(|| Expr::table(Kind::Int, items, key.clone())))
}

/// An `if` for each rule but the commonest.
fn chain(key: &Expr, count: i64, rules: impl Iterator<Item = (i64, Expr)>) -> Option<Expr> {
    let mut groups = group(rules)?;
    groups.sort_by_key(|(_, classes)| classes.len());
    let mut body = groups.pop()?.0;
    for (rule, classes) in groups.into_iter().rev() {
        let length = classes.len() as i64;
        let test = match classes[..] {
            [0, .., last] if last == length - 1 => key.clone().with(Binary::Less, length),
            [first, _, ..] if first == count - length => key.clone().with(Binary::AtLeast, first),
            _ => key.clone().among(classes),
        };
        body = Expr::choose(test, rule, body);
    }
    Some(body)
}

/// The keys of each distinct rule, unless there are too many rules.
fn group(rules: impl Iterator<Item = (i64, Expr)>) -> Option<Vec<(Expr, Vec<i64>)>> {
    let mut groups: Vec<(Expr, Vec<i64>)> = Vec::new();
    for (key, rule) in rules {
        match groups.iter().position(|group| group.0 == rule) {
            Some(index) => groups[index].1.push(key),
            None if groups.len() == MOST_BRANCHES => return None,
            None => groups.push((rule, vec![key])),
        }
    }
    Some(groups)
}

/// The formula that follows `body` but for some of the cases, which ascend.
pub(super) fn with_exceptions(body: Expr, cases: &Cases, exceptions: &[Case]) -> Option<Expr> {
    if cases.arity() == 1 {
        return with_early_exceptions(body, cases.kind, &cases.all, exceptions);
    }
    Some(exceptions.iter().rev().fold(body, |rest, &(point, value)| {
        let [a, b] = [0, 1].map(|axis| Expr::variable(axis).with(Binary::Equal, point[axis]));
        Expr::choose(a.with(Binary::And, b), Expr::constant(cases.kind, value), rest)
    }))
}

/// The same for a sequence. There is always a formula if the sequence has no gaps.
pub(super) fn with_early_exceptions(body: Expr, kind: Kind, sequence: &[Case], exceptions: &[Case]) -> Option<Expr> {
    let Some(&([last, _], last_value)) = exceptions.last() else { return Some(body) };
    let n = || Expr::variable(0);
    let prefix = &sequence[..sequence.partition_point(|case| case.0[0] <= last)];
    let first = prefix[0].0[0];
    let in_prefix = |rule| Expr::choose(n().with(Binary::AtMost, last), rule, body.clone());

    let listed = group(exceptions.iter().map(|&([x, _], value)| (x, Expr::constant(kind, value)))).map(|groups| {
        groups
            .into_iter()
            .rev()
            .fold(body.clone(), |rest, (value, places)| Expr::choose(n().among(places), value, rest))
    });
    let constant = prefix.iter().all(|case| case.1 == last_value).then(|| in_prefix(Expr::constant(kind, last_value)));
    let tabled = (last.abs_diff(first) < prefix.len() as u64)
        .then(|| in_prefix(Expr::table(kind, prefix.iter().map(|case| case.1).collect(), n() - first)));
    [listed, constant, tabled].into_iter().flatten().min_by_key(Expr::size)
}
