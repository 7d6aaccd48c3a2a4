//! Finds a formula for the cases in hand, by the quickest methods first.

use super::bank::Bank;
use super::domain::Domain;
use super::evidence::{FEWEST_CASES, MARGIN};
use super::expression::Expr;
use super::feature::Feature;
use super::joins::Joiner;
use super::samples::Samples;
use super::study::Study;
use super::{Oracle, grammar, reductions, steps, sums, tables};
use crate::limits::{Stop, Stopped};

/// The limits of one search of the grammar.
pub(super) struct Round {
    /// The highest cost of a feature, and the items that may be read to evaluate them all.
    features: (u32, usize),
    terms: usize,
    splits: usize,
    work: u64,
}

pub(super) const ROUNDS: [Round; 3] = [
    Round { features: (7, 3_000_000), terms: 4000, splits: 40, work: 100_000_000 },
    Round { features: (9, 12_000_000), terms: 40_000, splits: 100, work: 1_000_000_000 },
    Round { features: (11, 40_000_000), terms: 300_000, splits: 200, work: 5_000_000_000 },
];

/// The work of all the rounds of one `guess`, however often its formulas are refuted, and that of building a term.
const ALL_WORK: u64 = 13_000_000_000;
const WORK_FOR_TERM: u64 = 7000;

/// A formula that costs more is kept only until the next round has looked for a shorter one.
const SHORT_BITS: f64 = 18.0;

pub(super) struct Found {
    pub formula: Feature,
    /// It is empty if there is nothing to say that the formula does not.
    pub description: String,
}

pub(super) struct Synthesis<'a> {
    rounds: &'a [Round],
    stop: &'a Stop,
    work: u64,
    /// Places among the cases, the most telling first.
    pub refuters: Vec<usize>,
    has_tried_sums: bool,
    /// What has been seen to hold on the way.
    pub noticed: Vec<String>,
}

impl<'a> Synthesis<'a> {
    pub fn new(rounds: &'a [Round], stop: &'a Stop) -> Synthesis<'a> {
        Synthesis { rounds, stop, work: ALL_WORK, refuters: Vec::new(), has_tried_sums: false, noticed: Vec::new() }
    }

    /// A formula that gives every case, and is much shorter than they are.
    pub fn find(
        &mut self,
        samples: &Samples,
        domain: &Domain,
        oracle: Option<&mut (dyn Oracle + '_)>,
    ) -> Result<Option<Found>, Stopped> {
        if samples.cases.len() < FEWEST_CASES {
            return Ok(None);
        }
        if let Some(table) = samples.table()
            && let Some(found) = tables::find(&table, self.stop)?
        {
            return Ok(Some(Found {
                formula: Feature::of_table(found.body, table.arity()),
                description: found.description,
            }));
        }
        let first = samples.cases[0].1;
        if samples.cases.iter().all(|case| case.1 == first) {
            let formula = Feature::of_table(Expr::constant(samples.kind, first), 0);
            return Ok(Some(Found { formula, description: "constant".into() }));
        }
        let (mut best, mut oracle): (Option<(Feature, f64)>, _) = (None, oracle);
        // The first round is run twice, since it is quick to find the cases that the probes lack.
        for (index, round) in self.rounds[..1].iter().chain(self.rounds).enumerate() {
            let Some(left) = self.work.checked_sub(round.terms as u64 * WORK_FOR_TERM + round.work / 3) else { break };
            let study = Study::new(samples, &self.refuters);
            let bound = best.as_ref().map_or(study.information - MARGIN, |best| best.1 - 0.5);
            let bank = round.bank(&study, bound, self.stop)?;
            let mut joiner = Joiner::new(&study, &bank, round.splits, self.stop)?;
            let work = round.work.min(left + round.work / 3);
            let solution = joiner.search(work, bound)?;
            self.work = left + round.work / 3 - work + joiner.work_left();
            let mut refuters = joiner.refuters();
            if let Some(solution) = solution {
                let formula = joiner.formula(&solution.body);
                let wrong = mistakes(&formula, samples, self.stop)?;
                best = wrong.is_empty().then_some((formula, solution.bits)).or(best);
                refuters.splice(0..0, wrong.into_iter().take(16));
            }
            self.refuters.splice(0..0, refuters.into_iter().take(32));
            let is_short = best.as_ref().is_some_and(|best| best.1 <= SHORT_BITS);
            if index == 0
                && !is_short
                && let Some(found) = self.by_parts(&study, &bank, domain, oracle.take(), best.is_some())?
            {
                return Ok(Some(found));
            }
            if is_short || best.is_some() && index >= 2 {
                break;
            }
        }
        Ok(best.map(|(formula, _)| Found { formula, description: String::new() }))
    }

    /// A formula for each heap of a sum, or for a table to which the cases come down.
    fn by_parts(
        &mut self,
        study: &Study,
        bank: &Bank,
        domain: &Domain,
        oracle: Option<&mut (dyn Oracle + '_)>,
        has_formula: bool,
    ) -> Result<Option<Found>, Stopped> {
        let samples = study.samples;
        if !std::mem::replace(&mut self.has_tried_sums, true)
            && let Some(heaps) = sums::heaps(samples, domain, oracle, self.stop)?
        {
            let mut inner = Synthesis::new(&self.rounds[..self.rounds.len().min(2)], self.stop);
            if let Some(part) = inner.find(&heaps.values, &Domain::new(&heaps.values), None)? {
                let formula = heaps.formula(part.formula, samples.kind);
                if mistakes(&formula, samples, self.stop)?.is_empty() {
                    return Ok(Some(Found { formula, description: "a sum of heaps".into() }));
                }
            }
            self.noticed.push(heaps.summary(&samples.variables));
        }
        for reduction in reductions::reductions(study, bank, self.stop)?.into_iter().filter(|_| !has_formula) {
            if let Some(table) = reduction.table.table()
                && let Some(found) = tables::find(&table, self.stop)?
            {
                let description = format!("{}; {}", reduction.summary(&samples.variables), found.description);
                return Ok(Some(Found { formula: reduction.formula(found.body), description }));
            }
        }
        Ok(None)
    }

    /// What holds of cases that have no formula: the numbers that decide them, or a formula that is nearly right.
    pub fn approximate(&self, samples: &Samples) -> Result<Vec<String>, Stopped> {
        let study = Study::new(samples, &[]);
        let bank = ROUNDS[0].bank(&study, study.information, self.stop)?;
        let mut reductions = reductions::reductions(&study, &bank, self.stop)?;
        // A key that tells most cases apart, or that is a function of one number, decides them for no good reason.
        let is_sequence = samples.table().is_some_and(|table| table.arity() == 1);
        reductions.retain(|it| !is_sequence && 3 * it.table.cases.len() <= samples.cases.len());
        let mut noticed =
            Vec::from_iter(reductions.first().map(|it| format!("the value {}", it.summary(&samples.variables))));
        let joiner = Joiner::new(&study, &bank, 0, self.stop)?;
        let lowest = samples.cases.iter().map(|case| case.1).min().unwrap_or(0);
        if let Some(body) = joiner.approximation(lowest) {
            let formula = joiner.formula(&body);
            let text = steps::inline(&formula, &samples.variables);
            noticed.extend(super::hints::near_miss(samples, &formula, &text, lowest));
        }
        Ok(noticed)
    }
}

impl Round {
    /// No term is built that would cost more bits than `bound`.
    fn bank(&self, study: &Study, bound: f64, stop: &Stop) -> Result<Bank, Stopped> {
        let atoms = grammar::atoms(study.samples, &study.probes(), self.features.0, self.features.1, stop);
        Bank::new(atoms, self.terms.min(bound.exp2() as usize), stop)
    }
}

/// The places of the cases that a formula gets wrong.
pub(super) fn mistakes(formula: &Feature, samples: &Samples, stop: &Stop) -> Result<Vec<usize>, Stopped> {
    let mut wrong = Vec::new();
    for (place, (input, answer)) in samples.cases.iter().enumerate() {
        stop.check()?;
        wrong.extend((formula.number(input) != Some(*answer)).then_some(place));
    }
    Ok(wrong)
}
