//! Finds how the period of a family of sequences follows from its parameters, as `l + r` does where a move takes from
//! `l` to `r` stones. Each member of the family is looked at alone.

use std::collections::BTreeMap;

use super::expression::Expr;
use super::feature::Feature;
use super::samples::{Samples, Shape};

/// The most cases that are looked at, and the most periods that are kept for each variable.
const MOST_CASES: usize = 8000;
const MOST_PERIODS: usize = 4;

/// The answers along one variable.
type Member = BTreeMap<i64, i64>;

/// A variable modulo each linear form of the others that is a period of many members, with the cost of using it.
pub(super) fn residues(samples: &Samples) -> Vec<(Feature, u32)> {
    let numbers = samples.places(Shape::Int);
    let mut found = Vec::new();
    for &place in numbers.iter().filter(|_| numbers.len() > 1 && numbers.len() == samples.variables.len()) {
        let others: Vec<usize> = numbers.iter().copied().filter(|&other| other != place).collect();
        let mut members: BTreeMap<Vec<i64>, Member> = BTreeMap::new();
        for (input, answer) in samples.cases.iter().take(MOST_CASES) {
            let key = others.iter().map(|&other| input[other].number()).collect();
            members.entry(key).or_default().insert(input[place].number(), *answer);
        }
        members.retain(|_, member| member.values().min() != member.values().max());
        let mut periods: Vec<(usize, Expr)> = Vec::new();
        for period in linear_forms(&others) {
            let verdict = |(key, member): (&Vec<i64>, &Member)| {
                repeats(member, period.of(&|axis: usize| Some(key[axis - usize::from(axis > place)]))?)
            };
            let verdicts: Vec<bool> = members.iter().filter_map(verdict).collect();
            let agreeing = verdicts.iter().filter(|&&agrees| agrees).count();
            periods.extend((agreeing >= 3 && 4 * agreeing >= verdicts.len()).then_some((agreeing, period)));
        }
        periods.sort_by_key(|(agreeing, period)| (std::cmp::Reverse(*agreeing), period.size()));
        for (_, period) in periods.into_iter().take(MOST_PERIODS) {
            for (shift, cost) in [(0, 4), (1, 7), (-1, 7)] {
                found.push((
                    Feature::compute(&((Expr::variable(place) + shift) % period.clone()), Feature::argument),
                    cost,
                ));
            }
        }
    }
    found
}

fn linear_forms(places: &[usize]) -> Vec<Expr> {
    let mut sums = vec![Expr::from(0)];
    for &place in places {
        let factors = 0..=[4, 2, 1][places.len() - 1];
        sums = factors
            .flat_map(|factor| sums.iter().map(move |sum| sum.clone() + Expr::variable(place) * factor))
            .collect();
    }
    sums[1..].iter().flat_map(|sum| (-2..=6).map(|shift| sum.clone() + shift)).collect()
}

/// Whether a member has a period, if it is long enough to tell.
fn repeats(member: &Member, period: i64) -> Option<bool> {
    let mut compared = 0;
    for (place, answer) in member.iter().filter(|_| period > 1) {
        match member.get(&place.checked_add(period)?) {
            Some(later) if later != answer => return Some(false),
            later => compared += i64::from(later.is_some()),
        }
    }
    (compared >= 3 && 2 * compared >= period).then_some(true)
}
