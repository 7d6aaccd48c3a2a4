//! Finds a formula for the values of an expression: the mathematics behind `guess`.
//!
//! Tables in one or two integers are first held against the families in [`tables`]. Anything else is searched for in a
//! typed [`grammar`] of features, on which a [`bank`] of arithmetic is built, which [`joins`] puts together.
//!
//! Three things are guaranteed of a formula. It gives the right value on every case, by an evaluator that mirrors the
//! language. It is much shorter than the data that it explains, so that the fit is unlikely to be chance. And if there
//! is an [`Oracle`], it has been right on larger cases that played no part in finding it. None of this is a proof.
//! All work is counted, so the result does not depend on the clock.

mod bank;
mod domain;
mod evidence;
mod expression;
mod feature;
mod functions;
mod grammar;
mod hints;
mod joins;
mod lanes;
mod periods;
mod printing;
mod reductions;
mod samples;
mod steps;
mod study;
mod sums;
mod synthesis;
mod tables;
#[cfg(test)]
mod tests;
mod tidying;
mod trial;

pub use samples::{Datum, Input, Kind, Sample, Samples, Shape, Variable};
pub use tables::periodic_formula;

use domain::Domain;
use evidence::FEWEST_CASES;
use feature::Feature;
use study::Study;
use synthesis::{Found, ROUNDS, Round, Synthesis, mistakes};
use trial::Trial;

use crate::limits::{Stop, Stopped};

/// For each formula in turn, the percentage of the oracle's usual work that goes to refuting it.
const TRIALS: [u64; 4] = [100, 70, 50, 50];

/// Lists, strings or graphs that hold fewer bits than this get larger cases before the search too.
const SCANT_BITS: f64 = 150.0;

/// Once a formula has been refuted, the next must be right on at least this many new cases.
const FEWEST_AFTER_REFUTATION: usize = 40;

/// Evaluates the expression on further cases.
pub trait Oracle {
    /// Grants this percentage of the work that a trial may take, in place of what is left.
    fn allow(&mut self, percent: u64);

    fn ask(&mut self, input: &Input) -> Result<Reply, Stopped>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    Answer(i64),
    /// The case is ruled out, or is an error.
    NoAnswer,
    /// The work that was granted is used up.
    Exhausted,
}

/// What the search came to.
#[derive(Clone, Debug)]
pub enum Guess {
    Found {
        formula: Formula,
        /// A phrase such as "period 12 from n = 71", or nothing.
        description: String,
        /// The cases that it fits besides the given ones.
        further: Vec<Sample>,
    },
    /// No formula fits with enough evidence.
    NotFound {
        /// A few short statements that are true of the cases.
        noticed: Vec<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Formula(Feature);

impl Formula {
    /// Definitions in the language, of which the last is `fn guessed`. Its result is the formula's, between two texts.
    pub fn definitions(&self, variables: &[Variable], around: [&str; 2]) -> String {
        steps::definitions(&self.0, variables, around)
    }
}

/// Looks for the simplest formula that gives all the samples. The seed picks the further cases.
pub fn guess(samples: Samples, oracle: Option<&mut dyn Oracle>, seed: u64, stop: &Stop) -> Result<Guess, Stopped> {
    // One number has few enough features for the last round to add little but time.
    let is_sequence = matches!(&samples.variables[..], [only] if only.shape.is_number());
    guess_within(&ROUNDS[..ROUNDS.len() - usize::from(is_sequence)], samples, oracle, seed, stop)
}

fn guess_within(
    rounds: &[Round],
    mut given: Samples,
    mut oracle: Option<&mut dyn Oracle>,
    seed: u64,
    stop: &Stop,
) -> Result<Guess, Stopped> {
    // The search holds a few copies of the cases at once.
    stop.reserve::<[Sample; 8]>(given.cases.len())?;
    given.sort();
    let (domain, mut random) = (Domain::new(&given), fastrand::Rng::with_seed(seed));
    let mut further = |oracle: &mut dyn Oracle, known: &Samples, formula: Option<&Feature>, percent| {
        Trial { given: &given, domain: &domain, oracle, random: &mut random, stop }.run(known, formula, percent)
    };
    let (mut known, mut synthesis, mut refutation) = (given.clone(), Synthesis::new(rounds, stop), None);
    if let Some(oracle) = &mut oracle
        && given.cases.len() >= FEWEST_CASES
        && given.variables.iter().any(|variable| !variable.shape.is_number())
        && Study::new(&given, &[]).information < SCANT_BITS
    {
        known.cases.extend(further(*oracle, &given, None, TRIALS[2])?);
    }
    for percent in TRIALS {
        let Some(Found { formula, description }) = synthesis.find(&known, &domain, oracle.as_deref_mut())? else {
            break;
        };
        let fresh = oracle.as_mut().map(|oracle| further(*oracle, &known, Some(&formula), percent)).transpose()?;
        let (mut fresh, first) = (given.with_cases(fresh.unwrap_or_default()), known.cases.len());
        // A formula's calls of itself are followed less deeply here than in the language.
        if formula.is_recursive() {
            fresh.cases.retain(|case| formula.number(&case.0).is_some());
        }
        let wrong = mistakes(&formula, &fresh, stop)?;
        if let Some(&place) = wrong.first() {
            let (text, case) = (steps::inline(&formula, &given.variables), given.describe(&fresh.cases[place].0));
            let subject = if text.len() <= 100 { text } else { "a formula".into() };
            refutation.get_or_insert(format!("{subject} fits these cases, but fails at {case}"));
        } else if refutation.is_some() && fresh.cases.len() < FEWEST_AFTER_REFUTATION {
            break;
        }
        known.cases.extend(fresh.cases);
        if wrong.is_empty() {
            let further = known.cases.split_off(given.cases.len());
            return Ok(Guess::Found { formula: Formula(formula), description, further });
        }
        synthesis.refuters.splice(0..0, wrong.iter().step_by(wrong.len().div_ceil(24)).map(|place| first + place));
    }

    let mut noticed = given.table().map_or_else(|| Ok(hints::notice(&given)), |table| tables::notice(&table, stop))?;
    if refutation.is_none() && given.cases.len() >= FEWEST_CASES {
        noticed.extend(synthesis.approximate(&given)?);
    }
    noticed.extend(synthesis.noticed.into_iter().chain(refutation));
    Ok(Guess::NotFound { noticed })
}
