//! Finds one or two numbers on which the answer depends alone, so that it is a table in those.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::bank::Bank;
use super::expression::Expr;
use super::feature::{Feature, Form, Part};
use super::lanes::{PROBES, Row};
use super::samples::{Datum, Samples, Shape, Variable};
use super::study::Study;
use crate::limits::{Stop, Stopped};

/// How many terms are tried alone, and how many atoms in pairs.
const SINGLES: usize = 1500;
const PAIRED: usize = 30;

/// The most reductions of each arity that are followed up.
const MOST: usize = 2;

pub(super) struct Reduction {
    pub keys: Vec<Feature>,
    /// The answer for each value of the keys.
    pub table: Samples,
}

/// The simplest first.
pub(super) fn reductions(study: &Study, bank: &Bank, stop: &Stop) -> Result<Vec<Reduction>, Stopped> {
    let feature = |term: &Expr| Feature::compute(term, |atom| bank.atoms[atom].feature.clone());
    let singles = (0..SINGLES.min(bank.len())).filter(|&rank| determines(study, [&bank.row(rank); 2]));
    let singles = singles.map(|rank| vec![feature(&bank.term(rank))]);
    let atoms = &bank.atoms[..PAIRED.min(bank.atoms.len())];
    let pairs =
        atoms.iter().enumerate().flat_map(|(index, second)| atoms[..index].iter().map(move |first| [first, second]));
    let pairs = pairs.filter(|pair| determines(study, pair.map(|atom| &atom.row)));
    let pairs = pairs.map(|pair| pair.map(|atom| atom.feature.clone()).to_vec());
    let mut found = Vec::new();
    for keys in singles.take(MOST).chain(pairs.take(MOST)) {
        if found.first().is_none_or(|first: &Reduction| first.keys.len() == keys.len()) {
            found.extend(tabulate(study.samples, keys, stop)?);
        }
    }
    Ok(found)
}

/// Whether probes with the same keys have the same answer, and many of them do.
fn determines(study: &Study, rows: [&Row; 2]) -> bool {
    let (mut answers, mut counted) = (HashMap::default(), 0);
    let agree = (0..PROBES).filter(|&probe| study.is_evidence[probe]).all(|probe| {
        counted += 1;
        *answers.entry(rows.map(|row| row[probe])).or_insert(study.answer(probe)) == study.answer(probe)
    });
    agree && counted >= answers.len() + 24.max(counted / 5)
}

fn tabulate(samples: &Samples, keys: Vec<Feature>, stop: &Stop) -> Result<Option<Reduction>, Stopped> {
    let mut answers: BTreeMap<Vec<Datum>, i64> = BTreeMap::new();
    for (input, answer) in &samples.cases {
        stop.check()?;
        let Some(key) = keys.iter().map(|key| key.value(input)).collect() else { return Ok(None) };
        if answers.entry(key).or_insert(*answer) != answer {
            return Ok(None);
        }
    }
    let names = if keys.len() == 1 { &["n"][..] } else { &["a", "b"] };
    let variables = names.iter().map(|&name| Variable { name: name.into(), shape: Shape::Int }).collect();
    Ok(Some(Reduction { keys, table: Samples { variables, ..samples.with_cases(answers.into_iter().collect()) } }))
}

impl Reduction {
    /// The formula for the cases, from that for the table.
    pub fn formula(&self, body: Expr) -> Feature {
        if !body.is_recursive() {
            return Feature::compute(&body, |axis| self.keys[axis].clone());
        }
        let part = Part::new(Feature::of_table(body, self.keys.len()), &self.table.variables);
        Feature::new(Form::Call { part, is_mapped: false }, self.keys.clone())
    }

    pub fn summary(&self, variables: &[Variable]) -> String {
        let keys: Vec<String> = self.keys.iter().map(|key| super::steps::inline(key, variables)).collect();
        format!("depends only on {}", keys.join(" and "))
    }
}
