//! Tables in two variables that come down to something simpler: a sequence, a repeated tile, or a few regions with a
//! formula each.

use std::collections::{BTreeMap, BTreeSet};

use super::cases::{Case, Cases};
use super::evidence::{constant_bits, information};
use super::expression::{Binary, Expr, Node, Point, Unary};
use super::search::{self, Effort, Formula, Search};
use super::{Kind, piecewise, printing};
use crate::limits::Stopped;

const LONGEST_PERIOD: i64 = 24;

/// A condition, with the variable that runs along it if it picks out a line.
type Region = (Expr, Option<usize>);

fn a() -> Expr {
    Expr::variable(0)
}

fn b() -> Expr {
    Expr::variable(1)
}

/// Offers formulas for values that depend on one quantity alone, such as `a + b`. Returns whether that quantity is
/// one of the variables, in which case the other adds no evidence and there is nothing more to try.
pub(super) fn propose_reductions(search: &mut Search) -> Result<bool, Stopped> {
    let cases = search.cases;
    // Each quantity comes with a point at which it is `x`, for formulas that call themselves.
    type Embedding = fn(Expr) -> Vec<Expr>;
    let (on_axis, on_diagonal, over_one): (Embedding, Embedding, Embedding) =
        (|x| vec![x, 0.into()], |x| vec![x.clone(), x], |x| vec![x, 1.into()]);
    let quantities: [(Expr, Embedding); 13] = [
        (a(), |x| vec![x, b()]),
        (b(), |x| vec![a(), x]),
        (a() + b(), on_axis),
        ((a() - b()).apply(Unary::Abs), on_axis),
        (a() - b(), on_axis),
        (a().with(Binary::Xor, b()), on_axis),
        (a().with(Binary::Min, b()), on_diagonal),
        (a().with(Binary::Max, b()), on_diagonal),
        (a().with(Binary::Gcd, b()), on_diagonal),
        (a() / b(), over_one),
        (b() / a(), |x| vec![1.into(), x]),
        (a() * b(), over_one),
        (a().with(Binary::Max, b()) / a().with(Binary::Min, b()), over_one),
    ];
    for (quantity, embed) in quantities {
        search.stop.check()?;
        let is_variable = matches!(quantity.node(), Node::Variable(_));
        let mut values = BTreeMap::new();
        let determines = (if is_variable { &cases.all } else { &cases.core })
            .iter()
            .all(|&(point, value)| quantity.at(point).is_some_and(|key| *values.entry(key).or_insert(value) == value));
        if !determines {
            continue;
        }
        let name = printing::text(&quantity, &cases.names);
        let points = values.into_iter().map(|(key, value)| ([key, 0], value)).collect();
        let sequence = Cases::new(vec![name.clone()], cases.kind, points);
        let effort = if is_variable { Effort::Full } else { Effort::Light };
        if let Some(found) = search::solve(&sequence, effort, search.stop)? {
            let body = found.body.rewrite(&|part| match part.node() {
                Node::Variable(_) => quantity.clone(),
                Node::Call(arguments) => Node::Call(embed(arguments[0].clone())).into(),
                _ => part,
            });
            let size = (found.size + body.size()).saturating_sub(found.body.size());
            let description = format!("depends only on {name}; {}", found.description);
            search.offer_supported(Formula { body, description, size }, false)?;
        }
        // Where the variable never repeats, as along a curve, its determining the value means nothing.
        let other_is_fixed = |axis: usize| cases.all.iter().all(|case| case.0[axis] == cases.corner[axis]);
        if is_variable && (sequence.all.len() < cases.all.len() || other_is_fixed(0) || other_is_fixed(1)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Offers repeated tiles, and sums of two independent games.
pub(super) fn propose(search: &mut Search) -> Result<(), Stopped> {
    let (smaller, larger) = (|| a().with(Binary::Min, b()), || a().with(Binary::Max, b()));
    for coordinates in [[a(), b()], [smaller(), larger()], [smaller(), a() - b()]] {
        tiles(search, &coordinates)?;
    }
    if search.cases.kind == Kind::Int { separable(search) } else { Ok(()) }
}

/// Tables that are periodic in both coordinates, perhaps with a constant rise along each.
fn tiles(search: &mut Search, coordinates: &[Expr; 2]) -> Result<(), Stopped> {
    let cases = search.cases;
    let regular = cases.core.iter().filter(|case| !cases.is_initial(case.0));
    let moved = regular.map(|&(point, value)| Some(([coordinates[0].at(point)?, coordinates[1].at(point)?], value)));
    let Some(moved) = moved.collect::<Option<Vec<Case>>>() else { return Ok(()) };
    let values: BTreeMap<Point, i64> = moved.iter().copied().collect();
    let [Some(rows), Some(columns)] = [0, 1].map(|axis| axis_period(cases.kind, &values, axis)) else { return Ok(()) };
    let [x, y] = coordinates.clone();
    let rise = Expr::from(0).plus_multiple(rows.1, x.clone() / rows.0).plus_multiple(columns.1, y.clone() / columns.0);
    let key = x % rows.0 * columns.0 + y % columns.0;
    let entry = |&(point, value): &Case| Some((key.at(point)?, value.checked_sub(rise.at(point)?)?));
    let entries = cases.core.iter().filter(|case| !cases.is_initial(case.0)).map(entry);
    let Some(tile) = entries.collect::<Option<BTreeMap<i64, i64>>>() else { return Ok(()) };
    let Some(body) = piecewise::of_values(cases.kind, &key, rows.0 * columns.0, &tile) else { return Ok(()) };
    let bits = information(&tile.values().copied().collect::<Vec<_>>())
        + [rows.0, rows.1, columns.0, columns.1].map(constant_bits).iter().sum::<f64>();
    let [x, y] = coordinates.each_ref().map(|coordinate| printing::text(coordinate, &cases.names));
    let rising = if rise.as_constant().is_some() { "" } else { ", with a constant rise" };
    let description = format!("period {} in {x} and {} in {y}{rising}", rows.0, columns.0);
    if rising.is_empty() && body.as_constant().is_some() && cases.core.len() >= 100 {
        return search.offer_supported(Formula::new(body, "constant but for the smallest cases".into()), true);
    }
    search.offer(rise + body, bits, &description)
}

/// The least period along an axis that is seen nearly three times, and the rise over it.
fn axis_period(kind: Kind, values: &BTreeMap<Point, i64>, axis: usize) -> Option<(i64, i64)> {
    let places: BTreeSet<i64> = values.keys().map(|point| point[axis]).collect();
    let span = places.last()?.abs_diff(*places.first()?);
    (1..=LONGEST_PERIOD).take_while(|&period| 3 * period as u64 <= span.saturating_add(2)).find_map(|period| {
        let mut rises = values.iter().filter_map(|(&point, &value)| {
            let mut next = point;
            next[axis] = next[axis].checked_add(period)?;
            Some(values.get(&next)?.wrapping_sub(value))
        });
        let rise = rises.next().filter(|&rise| rise == 0 || kind == Kind::Int)?;
        let confirming = rises.try_fold(0, |count, other| (other == rise).then_some(count + 1))?;
        (confirming * 4 >= values.len()).then_some((period, rise))
    })
}

/// Values that are the exclusive or, or the sum, of a function of each variable.
fn separable(search: &mut Search) -> Result<(), Stopped> {
    let cases = search.cases;
    let Some(origin) = cases.value(cases.corner) else { return Ok(()) };
    for (operator, inverse) in [(Binary::Xor, Binary::Xor), (Binary::Add, Binary::Subtract)] {
        let splits = cases.core.iter().all(|&([x, y], value)| {
            let sides = cases.value([x, cases.corner[1]]).zip(cases.value([cases.corner[0], y]));
            sides.and_then(|(row, column)| inverse.evaluate(operator.evaluate(row, column)?, origin)) == Some(value)
        });
        if splits
            && let Some(first) = along(search, 0, cases.all.iter().filter(|case| case.0[1] == cases.corner[1]))?
            && let Some(second) = along(search, 1, cases.all.iter().filter(|case| case.0[0] == cases.corner[0]))?
        {
            let body = first.with(operator, second);
            let body = if origin == 0 { body } else { body.with(inverse, origin) };
            search.offer_supported(Formula::new(body, "a function of each variable, combined".into()), false)?;
        }
    }
    Ok(())
}

/// A formula that does not call itself for the cases on a line, in terms of the variable that runs along it.
fn along<'a>(search: &Search, axis: usize, line: impl Iterator<Item = &'a Case>) -> Result<Option<Expr>, Stopped> {
    let points = line.map(|&(point, value)| ([point[axis], 0], value)).collect();
    let sequence = Cases::new(vec![search.cases.names[axis].clone()], search.cases.kind, points);
    let found = search::solve(&sequence, Effort::Light, search.stop)?;
    Ok(found
        .filter(|found| !found.body.is_recursive())
        .map(|found| found.body.map_variables(&|_| Expr::variable(axis))))
}

/// Tables whose period in one variable grows with the other, as when that one bounds what a move may take.
pub(super) fn propose_folds(search: &mut Search) -> Result<(), Stopped> {
    let cases = search.cases;
    let periods = (1..=4).flat_map(|factor| (-2..=6).map(move |shift| (factor, shift)));
    for ((factor, shift), axis) in periods.flat_map(|period| [(period, 0), (period, 1)]) {
        search.stop.check()?;
        let period = Expr::variable(1 - axis) * factor + shift;
        let residue = Expr::variable(axis) % period.clone();
        let mut values = BTreeMap::new();
        let repeats = cases.core.iter().all(|&(mut point, value)| {
            residue.at(point).is_some_and(|rest| {
                point[axis] = rest;
                *values.entry(point).or_insert(value) == value
            })
        });
        if !repeats || values.len() * 8 > cases.core.len() * 7 {
            continue;
        }
        let folded = Cases::new(cases.names.clone(), cases.kind, values.into_iter().collect());
        if let Some(found) = search::solve(&folded, Effort::Part, search.stop)? {
            let body = found.body.rewrite(&|part| if part == Expr::variable(axis) { residue.clone() } else { part });
            let description = format!("period {} in {}", printing::text(&period, &cases.names), cases.names[axis]);
            search.offer_supported(Formula::new(body, description), false)?;
        }
        break;
    }
    Ok(())
}

/// Cuts the table up: its first row and column from the rest, along the diagonal, or by a residue.
pub(super) fn propose_pieces(search: &mut Search) -> Result<(), Stopped> {
    let cases = search.cases;
    let edge = |axis: usize| (Expr::variable(axis).with(Binary::Equal, cases.corner[axis]), Some(1 - axis));
    let diagonal = || (a().with(Binary::Equal, b()), Some(0));
    let below = || (a().with(Binary::Less, b()), None);
    let divisible = |quantity: Expr, divisor: i64| ((quantity % divisor).with(Binary::Equal, 0), None);
    let cuts: [(Vec<Region>, Effort); 11] = [
        (vec![edge(0), edge(1)], Effort::Part),
        (vec![edge(0)], Effort::Light),
        (vec![edge(1)], Effort::Light),
        (vec![diagonal()], Effort::Light),
        (vec![diagonal(), below()], Effort::Light),
        (vec![diagonal(), ((a() - b()).apply(Unary::Abs).with(Binary::Equal, 1), None)], Effort::Light),
        (vec![divisible(a(), 2)], Effort::Part),
        (vec![divisible(b(), 2)], Effort::Part),
        (vec![divisible(a() + b(), 2)], Effort::Light),
        (vec![divisible(a(), 3)], Effort::Part),
        (vec![divisible(b(), 3)], Effort::Part),
    ];
    // A residue class of a small table has too few rows to show how they depend on one another.
    let usable = if cases.core.len() < 300 { 6 } else { cuts.len() };
    'cuts: for (regions, effort) in cuts.into_iter().take(usable) {
        let mut rest = cases.core.clone();
        let mut branches = Vec::new();
        for (test, axis) in regions {
            let inside: Vec<Case> = rest.extract_if(.., |case| test.at(case.0) == Some(1)).collect();
            let rule = match (&inside[..], axis) {
                ([], _) => continue,
                (_, Some(axis)) => along(search, axis, inside.iter())?,
                (_, None) => region(search, inside, effort)?,
            };
            let Some(rule) = rule else { continue 'cuts };
            branches.push((test, rule));
        }
        if !branches.is_empty()
            && let Some(last) = region(search, rest, effort)?
        {
            let body = branches.into_iter().rev().fold(last, |body, (test, rule)| Expr::choose(test, rule, body));
            search.offer_supported(Formula::new(body, "a formula for each region".into()), false)?;
        }
    }
    Ok(())
}

fn region(search: &Search, inside: Vec<Case>, effort: Effort) -> Result<Option<Expr>, Stopped> {
    let cases = Cases::new(search.cases.names.clone(), search.cases.kind, inside);
    Ok(search::solve(&cases, effort, search.stop)?.map(|found| found.body))
}
