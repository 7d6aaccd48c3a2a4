//! Chooses the cases that a search looks at, and weighs how much they prove.
//!
//! Terms are fitted on the *probes*, which are at most three quarters of the cases. Each part of a formula is then
//! confirmed on the *core*, and the whole formula on all the cases.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::evidence::information;
use super::lanes::PROBES;
use super::samples::{Datum, Input, Sample, Samples, Shape};

const CORE: usize = 2048;

/// The core is chosen from this many of the smallest cases, and about as many others.
const POOL: usize = 15_000;

/// How many probes go to the smallest cases, and to those that have refuted earlier candidates.
const SMALLEST: usize = 16;
const REFUTERS: usize = 96;

/// Games often break their own pattern on this many of their smallest positions.
const INITIAL: usize = 6;

pub(super) struct Study<'a> {
    pub samples: &'a Samples,
    /// Places among the cases. The first are the probes, which may repeat.
    pub core: Vec<usize>,
    /// For each of the core, whether it is evidence that no other one gives.
    pub is_evidence: Vec<bool>,
    /// The bits that it takes to write the answers down without a formula.
    pub information: f64,
}

impl<'a> Study<'a> {
    /// The cases are in order of size, and the `refuters` are places among them, the most telling first.
    pub fn new(samples: &'a Samples, refuters: &[usize]) -> Study<'a> {
        let (total, mut random) = (samples.cases.len(), fastrand::Rng::with_seed(1));
        let refuters = &refuters[..refuters.len().min(REFUTERS)];
        let is_pooled = |place: &usize| *place < POOL || random.usize(..total) < POOL || refuters.contains(place);
        let pool: Vec<usize> = (0..total).filter(is_pooled).collect();
        let keys: HashMap<usize, u64> = pool.iter().copied().zip(keys(samples, &pool)).collect();
        let (count, mut seen) = (pool.len(), HashSet::default());
        let distinct: Vec<usize> = pool.iter().copied().filter(|place| seen.insert(keys[place])).collect();
        let information = information(&distinct.iter().map(|&place| samples.cases[place].1).collect::<Vec<_>>());

        // Small cases are few and large ones are many, so the small ones are drawn more often.
        let mut drawn = |places: Vec<usize>| {
            let mut weighted: Vec<(u64, usize)> = places
                .into_iter()
                .enumerate()
                .map(|(rank, it)| (random.u64(..1 << 24) * (rank as u64 + 16).isqrt(), it))
                .collect();
            weighted.sort_unstable();
            by_turns(samples, weighted.into_iter().map(|(_, place)| place))
        };
        let (varied, any) = (drawn(distinct), drawn(pool));
        let mixed =
            (0..count).flat_map(|turn| varied.get(2 * turn..).into_iter().flatten().take(2).chain([&any[turn]]));
        let order = (0..SMALLEST.min(count / 2)).chain(refuters.iter().copied()).chain(mixed.copied());
        let mut chosen = HashSet::default();
        let mut rest: Vec<usize> = order.filter(|&place| chosen.insert(place)).take(CORE).collect();
        let fitted: Vec<usize> = rest.drain(..PROBES.min((3 * count).div_ceil(4))).collect();
        let mut core: Vec<usize> = fitted.into_iter().cycle().take(PROBES).collect();
        random.shuffle(&mut core);
        random.shuffle(&mut rest);
        core.extend(rest);
        seen.clear();
        let is_evidence = core.iter().map(|place| seen.insert(keys[place])).collect();
        Study { samples, core, is_evidence, information }
    }

    pub fn case(&self, member: usize) -> &'a Sample {
        &self.samples.cases[self.core[member]]
    }

    pub fn answer(&self, member: usize) -> i64 {
        self.case(member).1
    }

    pub fn probes(&self) -> Vec<&'a Sample> {
        (0..PROBES).map(|probe| self.case(probe)).collect()
    }

    pub fn is_initial(&self, member: usize) -> bool {
        self.core[member] < INITIAL.min(self.samples.cases.len() / 16)
    }
}

/// Reorders cases so that every other one is of the next answer in turn, and rare answers come early.
fn by_turns(samples: &Samples, places: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut classes: BTreeMap<i64, Vec<usize>> = BTreeMap::new();
    let places: Vec<usize> = places.collect();
    places.iter().for_each(|&place| classes.entry(samples.cases[place].1).or_default().push(place));
    let mut turns: Vec<(usize, usize)> = classes.values().flat_map(|class| class.iter().copied().enumerate()).collect();
    turns.sort_by_key(|&(turn, _)| turn);
    let (mut chosen, often) = (HashSet::default(), if classes.len() <= 3 { 8 } else { 1 });
    let mixed = turns.chunks(often).zip(&places).flat_map(|(turns, &any)| turns.iter().map(|it| it.1).chain([any]));
    mixed.filter(|&place| chosen.insert(place)).collect()
}

/// A symmetry, as a function that gives the same form to the inputs that it relates.
pub(super) type Symmetry = fn(&Samples, &Input) -> Input;

/// For the case at each place, a number that it shares with those that are the same but for a symmetry of the answers.
fn keys(samples: &Samples, places: &[usize]) -> Vec<u64> {
    let symmetries: [Symmetry; 4] = [unlabelled, unordered, mirrored, |_, input| input.clone()];
    let of = |symmetry| classes(samples, places.iter().map(|&place| &samples.cases[place]), symmetry);
    symmetries.into_iter().filter_map(of).min_by_key(|(count, _)| *count).map(|(_, keys)| keys).unwrap_or_default()
}

/// The number of classes under a symmetry and the class of each case, if no class holds two answers.
pub(super) fn classes<'a>(
    samples: &Samples,
    cases: impl Iterator<Item = &'a Sample>,
    symmetry: Symmetry,
) -> Option<(usize, Vec<u64>)> {
    let mut answers = HashMap::default();
    let key = |(input, answer): &Sample| {
        let key = FixedState::default().hash_one(symmetry(samples, input));
        (*answers.entry(key).or_insert(*answer) == *answer).then_some(key)
    };
    let keys = cases.map(key).collect::<Option<_>>()?;
    Some((answers.len(), keys))
}

/// Sorts the items of each list and string, or else the numbers.
pub(super) fn unordered(samples: &Samples, input: &Input) -> Input {
    let mut input = input.clone();
    if samples.variables.iter().all(|variable| variable.shape == Shape::Int) {
        input.sort_unstable();
    }
    for (datum, _) in
        input.iter_mut().zip(&samples.variables).filter(|it| matches!(it.1.shape, Shape::List | Shape::Text))
    {
        let mut items = datum.items().to_vec();
        items.sort_unstable();
        *datum = Datum::List(items.into());
    }
    input
}

/// The lesser of an input and the one with each list and string reversed.
pub(super) fn mirrored(samples: &Samples, input: &Input) -> Input {
    let mirror = |(datum, variable): (&Datum, &super::Variable)| match variable.shape {
        Shape::List | Shape::Text => datum.items().iter().copied().rev().collect(),
        _ => datum.clone(),
    };
    input.iter().zip(&samples.variables).map(mirror).collect::<Input>().min(input.clone())
}

/// Forgets the numbers of a graph's vertices, by colour refinement. Those that the variables name stay apart, and so do
/// the first two and the last, which rules tend to single out.
fn unlabelled(samples: &Samples, input: &Input) -> Input {
    let mut form = input.clone();
    let numbers = samples.places(Shape::Int);
    for place in samples.places(Shape::Edges) {
        let ends = input[place].items();
        let mut vertices = ends.to_vec();
        vertices.sort_unstable();
        vertices.dedup();
        let named = numbers.iter().map(|&number| input[number].number());
        let special: Vec<i64> = named.chain(vertices.iter().take(2).chain(vertices.last()).copied()).collect();
        let first_colour = |vertex| special.iter().fold(0, |colour, it| 2 * colour + u64::from(it == vertex));
        let mut colours: Vec<u64> = vertices.iter().map(first_colour).collect();
        let ends: Vec<usize> = ends.iter().map(|end| vertices.partition_point(|vertex| vertex < end)).collect();
        for _ in 0..3 {
            let mixed: Vec<u64> = colours.iter().map(|colour| FixedState::default().hash_one(colour)).collect();
            colours = mixed.iter().map(|colour| colour.rotate_left(7)).collect();
            for (end, &vertex) in ends.iter().enumerate() {
                colours[vertex] = colours[vertex].wrapping_add(mixed[ends[end ^ 1]]);
            }
        }
        colours.sort_unstable();
        form[place] = colours.into_iter().map(|colour| colour as i64).collect();
        numbers
            .iter()
            .filter(|&&it| vertices.contains(&input[it].number()))
            .for_each(|&it| form[it] = Datum::Number(-1));
    }
    form
}
