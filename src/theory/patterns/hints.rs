//! What can be said of cases for which no formula was found. Every statement is checked on all of them.

use super::evidence::FEWEST_CASES;
use super::feature::Feature;
use super::printing::literal;
use super::samples::{Input, Kind, Sample, Samples};
use super::study::{Symmetry, classes, mirrored, unordered};

/// How many cases are listed, and how many exceptions to a rule.
const LISTED: usize = 12;
const EXCEPTIONS: usize = 4;

/// The symmetries of the cases, and the smallest of those that are lost, or that have the rarest answer.
pub(super) fn notice(samples: &Samples) -> Vec<String> {
    let (cases, mut noticed) = (&samples.cases, Vec::new());
    if cases.len() < 3 * FEWEST_CASES {
        noticed.push(format!("there are too few cases to confirm much: only {}", cases.len()));
    }
    let holds = |symmetry: Symmetry| {
        classes(samples, cases.iter(), symmetry).is_some_and(|(count, _)| 4 * count <= 3 * cases.len())
    };
    let is_unordered = holds(unordered);
    if is_unordered {
        let is_numeric = samples.variables.iter().all(|variable| variable.shape.is_number());
        noticed.push(format!("the order of the {} does not matter", if is_numeric { "variables" } else { "items" }));
    } else if holds(mirrored) {
        noticed.push("reversing the items changes nothing".into());
    }
    let count = |answer: &i64| cases.iter().filter(|case| case.1 == *answer).count();
    let rarest = if samples.kind == Kind::Int { Some(0) } else { (0..3).filter(|it| count(it) > 0).min_by_key(count) };
    if let Some(answer) = rarest.filter(|answer| (1..cases.len()).contains(&count(answer))) {
        let chosen: Vec<&Sample> = cases.iter().filter(|case| case.1 == answer).collect();
        let list = listed(samples, &chosen, LISTED, is_unordered);
        noticed.push(format!("the value is {} in {} cases: {list}", literal(samples.kind, answer), chosen.len()));
    }
    noticed
}

/// How a formula fares that is right on most cases. Unless they are numbers, it only says where they are `lowest`.
pub(super) fn near_miss(samples: &Samples, formula: &Feature, text: &str, lowest: i64) -> Option<String> {
    let expected = |case: &Sample| if samples.kind == Kind::Int { case.1 } else { (case.1 == lowest).into() };
    let wrong: Vec<&Sample> =
        samples.cases.iter().filter(|case| formula.number(&case.0) != Some(expected(case))).collect();
    // It must do much better than to give the commonest answer.
    let mut answers: Vec<i64> = samples.cases.iter().map(expected).collect();
    answers.sort_unstable();
    let uncommon = answers.len() - answers.chunk_by(|x, y| x == y).map(<[i64]>::len).max()?;
    if 2 * wrong.len() > uncommon || answers.len() < 3 * FEWEST_CASES {
        return settled(samples, formula, text).filter(|_| samples.kind != Kind::Int);
    }
    let claim = match samples.kind {
        Kind::Int => format!("the value is {text}"),
        kind => format!("the value is {} just where {text}", literal(kind, lowest)),
    };
    let is_unordered = classes(samples, samples.cases.iter(), unordered).is_some();
    Some(match wrong.len() {
        0 => claim,
        count => format!(
            "{claim}, but for {count} of {} cases: {}",
            answers.len(),
            listed(samples, &wrong, EXCEPTIONS, is_unordered)
        ),
    })
}

/// The side of a condition on which the answer never varies, if that is most of the cases.
fn settled(samples: &Samples, condition: &Feature, text: &str) -> Option<String> {
    [(1, "if"), (0, "unless")].into_iter().find_map(|(truth, word)| {
        let inside: Vec<i64> =
            samples.cases.iter().filter(|case| condition.number(&case.0) == Some(truth)).map(|case| case.1).collect();
        let is_settled =
            2 * inside.len() > samples.cases.len().max(6 * FEWEST_CASES) && inside.iter().all(|it| *it == inside[0]);
        is_settled.then(|| {
            format!(
                "the value is {} {word} {text}, which settles {} of {} cases",
                literal(samples.kind, inside[0]),
                inside.len(),
                samples.cases.len()
            )
        })
    })
}

/// The first of some cases, with only one of those that differ in order alone.
fn listed(samples: &Samples, cases: &[&Sample], most: usize, is_unordered: bool) -> String {
    let mut seen = foldhash::HashSet::default();
    let mut shown =
        cases.iter().map(|case| &case.0).filter(|input| !is_unordered || seen.insert(unordered(samples, input)));
    let text = |input: &Input| {
        let values: Vec<String> =
            samples.variables.iter().zip(input).map(|(it, datum)| it.shape.literal(datum)).collect();
        if let [only] = &values[..] { only.clone() } else { format!("({})", values.join(", ")) }
    };
    let texts: Vec<String> = shown.by_ref().take(most).map(text).collect();
    texts.join(", ") + if shown.next().is_some() { ", ..." } else { "" }
}
