//! Makes cases that are larger than the given ones, and asks for their answers.
//!
//! The cases grow in stages, and in several directions, since a game is often quick to solve far out along only one.
//! Where there are too many to ask about, each answer that the formula gives is tried equally often.

use std::collections::BTreeMap;

use fastrand::Rng;
use foldhash::HashSet;

use super::domain::{Domain, Extent};
use super::feature::Feature;
use super::samples::{Datum, Input, Sample, Samples, Shape, size};
use super::{Oracle, Reply};
use crate::limits::{Stop, Stopped};

/// How far the range of a number is stretched at each stage, in quarters. Only a single variable goes all the way.
const STRETCHES: [u64; 8] = [5, 6, 8, 12, 16, 24, 48, 120];

/// The cases of a stage that are drawn, and those of them that are asked about: for numbers, and for anything else.
const NUMBERS: (usize, usize) = (12_000, 4000);
const OTHERS: (usize, usize) = (1200, 160);

/// The stages by which lists, strings and graphs grow.
const STAGES: u64 = 10;

/// The items of lists, and numbers, are taken to be symbols that do not grow if they have at most this many values.
const MOST_SYMBOLS: usize = 2;
const MOST_STATES: u64 = 3;

/// The most items in the cases that are drawn for one stage.
const MOST_ITEMS: usize = 400_000;

pub(super) struct Trial<'a> {
    pub given: &'a Samples,
    pub domain: &'a Domain,
    pub oracle: &'a mut dyn Oracle,
    pub random: &'a mut Rng,
    pub stop: &'a Stop,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    /// This number grows, while the others stay small.
    Along(usize),
    /// All numbers grow.
    Outward,
    /// Lists, strings and graphs get more items.
    Longer,
    /// Numbers and items get larger.
    Higher,
}

impl Trial<'_> {
    /// Cases that are not yet `known`, with their answers, for this percentage of the oracle's usual work.
    pub fn run(&mut self, known: &Samples, formula: Option<&Feature>, percent: u64) -> Result<Vec<Sample>, Stopped> {
        let (numbers, variables) = (self.given.places(Shape::Int), &self.given.variables);
        let is_numeric = variables.iter().all(|variable| variable.shape.is_number());
        let alphabets: Vec<Vec<i64>> = (0..variables.len()).map(|place| self.given.alphabet(place)).collect();
        let has_sizes =
            !numbers.is_empty() || self.given.places(Shape::List).iter().any(|&it| alphabets[it].len() > MOST_SYMBOLS);
        let directions: Vec<Direction> = match is_numeric {
            true if numbers.len() == 1 => vec![Direction::Outward],
            true => numbers.iter().map(|&place| Direction::Along(place)).chain([Direction::Outward]).collect(),
            false => [Direction::Longer].into_iter().chain(has_sizes.then_some(Direction::Higher)).collect(),
        };
        let mut seen: HashSet<Input> = known.cases.iter().map(|case| case.0.clone()).collect();
        let mut found: Vec<Sample> = Vec::new();
        for &direction in &directions {
            self.oracle.allow(percent / directions.len() as u64);
            let stages = match direction {
                Direction::Outward => [STRETCHES.len(), 5, 4, 4][numbers.len().saturating_sub(1)] as u64,
                Direction::Along(_) => 6,
                _ => STAGES,
            };
            let mut parents: Vec<Input> = Vec::new();
            'stages: for stage in 0..stages {
                let mut inputs = match is_numeric {
                    true => self.stretched(direction, STRETCHES[stage as usize]),
                    false => self.mutated(&parents, &alphabets, direction, stage),
                };
                inputs.retain(|input| !seen.contains(input) && self.domain.holds(input));
                self.stop.check()?;
                let (before, most) = (found.len(), if is_numeric { NUMBERS.1 } else { OTHERS.1 });
                for input in self.balanced(inputs, formula, most)? {
                    match self.oracle.ask(&input)? {
                        Reply::Answer(answer) => found.push((input.clone(), answer)),
                        Reply::NoAnswer => {}
                        Reply::Exhausted => break 'stages,
                    }
                    seen.insert(input);
                }
                if found.len() > before && !is_numeric {
                    parents = found[before..].iter().map(|case| case.0.clone()).collect();
                }
            }
        }
        found.sort_by_cached_key(|case| size(&case.0));
        Ok(found)
    }

    /// At most `most` distinct inputs, smallest first, with the formula's rarer answers well represented.
    fn balanced(
        &mut self,
        mut inputs: Vec<Input>,
        formula: Option<&Feature>,
        most: usize,
    ) -> Result<Vec<Input>, Stopped> {
        inputs.sort_unstable();
        inputs.dedup();
        if inputs.len() > most {
            self.random.shuffle(&mut inputs);
            let (mut turns, mut ranked) = (BTreeMap::new(), Vec::new());
            for input in inputs {
                self.stop.check()?;
                let turn = turns.entry(formula.and_then(|formula| formula.number(&input))).or_insert(0);
                *turn += 1;
                ranked.push((*turn, input));
            }
            ranked.sort_by_key(|(turn, _)| *turn);
            inputs = ranked.into_iter().take(most).map(|(_, input)| input).collect();
        }
        inputs.sort_by_cached_key(size);
        Ok(inputs)
    }

    /// The points of a box of numbers, or a sample of them.
    fn stretched(&mut self, direction: Direction, quarters: u64) -> Vec<Input> {
        let mut axes = Vec::new();
        for place in 0..self.given.variables.len() {
            let Some(Extent { low, high, stride }) = Extent::of(self.given.column(place).map(Datum::number)) else {
                return Vec::new();
            };
            let count = high.abs_diff(low).checked_div(stride).unwrap_or(0).saturating_add(1);
            let count = match count {
                ..=MOST_STATES => count,
                _ if matches!(direction, Direction::Along(other) if other != place) => count.min(count / 3 + 4),
                _ => count.saturating_mul(quarters).div_ceil(4),
            };
            axes.push((low, stride, count));
        }
        let total = axes.iter().fold(1_u64, |total, axis| total.saturating_mul(axis.2));
        let point = |index: u64| -> Option<Input> {
            let mut rest = index;
            let coordinate = |&(low, stride, count): &(i64, u64, u64)| {
                let steps = if total <= NUMBERS.0 as u64 { rest % count } else { self.random.u64(..count) };
                rest /= count;
                low.checked_add_unsigned(steps.checked_mul(stride)?).map(Datum::Number)
            };
            axes.iter().map(coordinate).collect()
        };
        (0..total.min(NUMBERS.0 as u64)).filter_map(point).collect()
    }

    /// Small changes to the cases of the last stage, or at first to the given ones.
    fn mutated(&mut self, parents: &[Input], alphabets: &[Vec<i64>], direction: Direction, stage: u64) -> Vec<Input> {
        let (given, mut inputs) = (&self.given.cases, Vec::new());
        let longest = given.last().map_or(0, |case| size(&case.0).0);
        for _ in 0..OTHERS.0.min(MOST_ITEMS / (longest + 1)) {
            // A list with small items can grow longest, and a short one can have the largest items.
            let drawn = [0, 1].map(|_| match parents {
                [] => &given[self.random.usize(..given.len())].0,
                _ => &parents[self.random.usize(..parents.len())],
            });
            let promise = |input: &&Input| {
                let (length, magnitude) = size(input);
                (magnitude / (length as u64 + 1)) as i128 * if direction == Direction::Longer { -1 } else { 1 }
            };
            let mut input = drawn.into_iter().max_by_key(promise).cloned().unwrap_or_default();
            // Variables that are tied together, such as two lists of one length, need the same kind of change.
            let (is_tied, mut choice) = (self.random.bool(), self.random.u8(..8));
            for (place, alphabet) in alphabets.iter().enumerate() {
                input[place] = self.changed(&input[place], place, alphabet, direction, stage, choice);
                choice = if is_tied { choice } else { self.random.u8(..8) };
            }
            self.domain.arrange(&mut input);
            inputs.push(input);
        }
        inputs
    }

    fn changed(
        &mut self,
        datum: &Datum,
        place: usize,
        alphabet: &[i64],
        direction: Direction,
        stage: u64,
        choice: u8,
    ) -> Datum {
        let (random, mut items) = (&mut *self.random, datum.items().to_vec());
        let shape = self.given.variables[place].shape;
        let rise = if direction == Direction::Higher { random.i64(1..=2 + stage as i64) } else { random.i64(1..=2) };
        match shape {
            _ if shape.is_number() && (alphabet.len() as u64 <= MOST_STATES || random.u8(..5) == 0) => {
                return self.given.cases[random.usize(..self.given.cases.len())].0[place].clone();
            }
            Shape::Int => return Datum::Number(datum.number().saturating_add(rise * random.i64(0..2))),
            _ if alphabet.is_empty() => {}
            Shape::Edges if direction == Direction::Longer || choice < 2 => grow_graph(&mut items, alphabet[0], random),
            Shape::Edges => {}
            Shape::List if direction == Direction::Higher && alphabet.len() > MOST_SYMBOLS => {
                raise(&mut items, rise, choice, random)
            }
            _ if direction == Direction::Longer || choice < 2 => lengthen(&mut items, alphabet, shape, choice, random),
            _ => {}
        }
        Datum::List(items.into())
    }
}

fn raise(items: &mut Vec<i64>, rise: i64, choice: u8, random: &mut Rng) {
    let Some([first, second]) = (!items.is_empty()).then(|| [0, 1].map(|_| random.usize(..items.len()))) else {
        return;
    };
    let old = items[first];
    match choice {
        0 => items.iter_mut().for_each(|item| *item = item.saturating_add(rise)),
        1 => items.iter_mut().for_each(|item| *item = item.saturating_add(random.i64(0..=rise))),
        2 => items.iter_mut().filter(|item| **item == old).for_each(|item| *item = old.saturating_add(rise)),
        3 => (items[first], items[second]) = (old.saturating_add(rise), items[second].saturating_add(rise)),
        4 => items[second] = old,
        5 => drop(items.remove(first)),
        _ => items[first] = old.saturating_add(rise),
    }
}

fn lengthen(items: &mut Vec<i64>, alphabet: &[i64], shape: Shape, choice: u8, random: &mut Rng) {
    let [one, other] = [0, 1].map(|_| alphabet[random.usize(..alphabet.len())]);
    let (length, place) = (items.len(), random.usize(..=items.len()));
    // A permutation, or any set that is dense, can only take a new greatest item.
    let greatest = items.iter().max().filter(|_| shape == Shape::List && alphabet.len() > MOST_SYMBOLS);
    match (choice, greatest) {
        (0, _) => {
            items.insert(place.max(length - place), one);
            items.insert(place.min(length - place), one);
        }
        (1, _) => drop(items.splice(place..place, [one, other])),
        (2, _) if place < length => items.insert(place, items[place]),
        (3, _) if place < length => items[place] = one,
        (4, Some(greatest)) => items.insert(place, greatest.saturating_add(random.i64(1..=2))),
        (5, _) => items.push(one),
        _ => items.insert(place, one),
    }
}

fn grow_graph(ends: &mut Vec<i64>, first: i64, random: &mut Rng) {
    let last = ends.iter().copied().fold(first, i64::max);
    let Some(new) = last.checked_add(1) else { return };
    let [one, other] = [0, 1].map(|_| random.i64(first..=last));
    let edge = 2 * random.usize(..=ends.len() / 2);
    match random.u8(..8) {
        0 => ends.extend([one, random.i64(first..=new)]),
        1 => drop(ends.drain(edge..ends.len().min(edge + 2))),
        2 if edge < ends.len() => {
            let end = std::mem::replace(&mut ends[edge + 1], new);
            ends.extend([new, end]);
        }
        3 => ends.extend([new, one]),
        4 => ends.extend([one.max(other), new]),
        _ => ends.extend([one, new]),
    }
    if random.bool() {
        let other = random.i64(first..=ends.iter().copied().fold(first, i64::max));
        ends.iter_mut().filter(|end| [one, other].contains(end)).for_each(|end| *end ^= one ^ other);
    }
}
