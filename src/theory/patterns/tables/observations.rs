//! What can be said of a table for which no formula was found. Every statement is checked on all the cases.

use super::cases::{Case, Cases};
use super::evidence::{FEWEST_CASES, MARGIN};
use super::expression::Point;
use super::printing::literal;
use super::{Kind, residues};
use crate::limits::{Stop, Stopped};

/// How many places are listed.
const LISTED: usize = 12;

pub fn notice(cases: &Cases, stop: &Stop) -> Result<Vec<String>, Stopped> {
    let mut noticed = Vec::new();
    if cases.all.len() < 3 * FEWEST_CASES {
        noticed.push(format!("there are too few cases to confirm much: only {}", cases.all.len()));
    } else if cases.information < 3.0 * MARGIN {
        noticed.push("the value changes too seldom to confirm much; a longer range may help".into());
    }
    let values = || cases.all.iter().map(|case| case.1);
    let (low, high) = (values().min().unwrap_or(0), values().max().unwrap_or(0));
    if low == high {
        noticed.push(format!("every value is {}", literal(cases.kind, low)));
        return Ok(noticed);
    }
    if cases.kind == Kind::Int {
        noticed.push(format!("the values run from {low} to {high}"));
        noticed.extend(places(cases, 0));
        if cases.arity() == 1 && values().is_sorted() {
            noticed.push("the values never fall".into());
        }
    } else {
        let counts = (low..=high).map(|value| (values().filter(|&other| other == value).count(), value));
        noticed.extend(counts.filter(|count| count.0 > 0).min().and_then(|(_, rarest)| places(cases, rarest)));
    }
    stop.check()?;
    if cases.arity() == 1 {
        noticed.extend(opening_period(cases));
        noticed.extend(near_period(cases, stop)?);
    } else if cases.is_symmetric()
        && cases.all.iter().all(|&([a, b], value)| cases.value([b, a]).is_none_or(|mirrored| mirrored == value))
    {
        noticed.push(format!("the values are symmetric in {} and {}", cases.names[0], cases.names[1]));
    }
    Ok(noticed)
}

/// Where a value is taken.
fn places(cases: &Cases, wanted: i64) -> Option<String> {
    let points: Vec<Point> = cases.all.iter().filter(|case| case.1 == wanted).map(|case| case.0).collect();
    let show = |&[a, b]: &Point| if cases.arity() == 1 { a.to_string() } else { format!("({a}, {b})") };
    let last = show(points.last()?);
    let listed = points.iter().take(LISTED).map(show).collect::<Vec<_>>().join(", ");
    let variables = if cases.arity() == 1 { cases.names[0].clone() } else { format!("({})", cases.names.join(", ")) };
    let more =
        if points.len() > LISTED { format!(", ... ({} in all, the last at {last})", points.len()) } else { "".into() };
    Some(format!("the value is {} at {variables} = {listed}{more}", literal(cases.kind, wanted)))
}

/// The step between the cases of a sequence, if it is always the same.
fn stride(sequence: &[Case]) -> Option<u64> {
    let mut steps = sequence.windows(2).map(|pair| pair[1].0[0].abs_diff(pair[0].0[0]));
    steps.next().filter(|&first| steps.all(|step| step == first))
}

/// A period with which the sequence starts, and where it ends.
fn opening_period(cases: &Cases) -> Option<String> {
    let values: Vec<i64> = cases.core.iter().map(|case| case.1).collect();
    let matched = residues::self_matches(&values);
    let first_run = 1 + matched.get(1)?;
    let period = (first_run + 1..values.len()).find(|&period| matched[period] >= (3 * period).max(12))?;
    let ([end, _], _) = cases.core.get(period + matched[period])?;
    let period = stride(&cases.core)? * period as u64;
    Some(format!("period {period} holds at first, and fails at {} = {end}", cases.names[0]))
}

/// The short period that fails least often, if it does much better than chance.
fn near_period(cases: &Cases, stop: &Stop) -> Result<Option<String>, Stopped> {
    let Some(stride) = stride(&cases.all) else { return Ok(None) };
    let failures = |sequence: &[Case], period: usize| -> Vec<i64> {
        sequence.iter().zip(&sequence[period..]).filter(|(x, y)| x.1 != y.1).map(|(_, later)| later.0[0]).collect()
    };
    let mut rates = Vec::new();
    for period in 1..=(cases.core.len() / 3).min(200) {
        stop.check()?;
        rates.push((1000 * failures(&cases.core, period).len() / (cases.core.len() - period), period));
    }
    let average = rates.iter().map(|rate| rate.0).sum::<usize>() / rates.len().max(1);
    Ok(rates.into_iter().min().filter(|&(rate, period)| period > 1 && 2 * rate < average).map(|(_, period)| {
        let (failed, compared) = (failures(&cases.all, period), cases.all.len() - period);
        let (period, name) = (stride * period as u64, &cases.names[0]);
        match failed.last() {
            Some(last) => format!(
                "period {period} nearly fits: it fails in {} of {compared} cases, last at {name} = {last}",
                failed.len()
            ),
            None => format!("period {period} fits, but there are too few cases to confirm it"),
        }
    }))
}
