//! Formulas are planted in small cases, and what is found is then held against them on much larger ones.

mod texts;

use fastrand::Rng;

use super::*;
use crate::theory::enumerate;

/// A formula in plain Rust, which shares no code with the search.
type Rule = Box<dyn Fn(&Input) -> i64>;

/// The variables of a question, its small cases, and a way to draw a large one.
struct Family {
    shapes: &'static [Shape],
    small: fn() -> Vec<Input>,
    large: fn(&mut Rng) -> Input,
    /// Numbers that formulas are made of.
    quantities: &'static [fn(&Input) -> i64],
}

fn words(lengths: std::ops::RangeInclusive<usize>, first: i64, letters: usize) -> Vec<Input> {
    let words = lengths.flat_map(|length| enumerate::lists(length, letters));
    words.map(|word| vec![word.into_iter().map(|letter| first + letter as i64).collect()]).collect()
}

fn word(random: &mut Rng, first: i64, letters: i64) -> Input {
    vec![(0..random.usize(2..40)).map(|_| first + random.i64(0..letters)).collect()]
}

fn count(items: impl Iterator<Item = bool>) -> i64 {
    items.map(i64::from).sum()
}

/// Trees in which each vertex hangs from an earlier one.
fn tree(parents: impl Iterator<Item = usize>) -> Input {
    vec![parents.enumerate().flat_map(|(child, parent)| [parent as i64, child as i64 + 1]).collect()]
}

fn depths(input: &Input) -> Vec<i64> {
    let mut depths = vec![0];
    input[0].items().chunks(2).for_each(|edge| depths.push(depths[edge[0] as usize] + 1));
    depths
}

fn degree(input: &Input, vertex: i64) -> i64 {
    count(input[0].items().iter().map(|&end| end == vertex))
}

const NUMBERS: Family = Family {
    shapes: &[Shape::Int; 3],
    small: || {
        let numbers = |case: Vec<usize>| case.into_iter().map(|n| Datum::Number(n as i64 + 1)).collect();
        enumerate::lists(3, 9).into_iter().map(numbers).collect()
    },
    large: |random| (0..3).map(|_| Datum::Number(random.i64(1..200))).collect(),
    quantities: &[
        |it| it[0].number(),
        |it| it[1].number() + it[2].number(),
        |it| it[0].number() % it[2].number(),
        |it| it[1].number().min(it[2].number()),
        |it| it[0].number() / it[1].number(),
    ],
};

const LISTS: Family = Family {
    shapes: &[Shape::List],
    small: || words(2..=4, 1, 5),
    large: |random| {
        let letters = random.i64(2..100);
        word(random, 1, letters)
    },
    quantities: &[
        |it| it[0].items().iter().sum(),
        |it| it[0].items().iter().fold(0, |all, x| all ^ x),
        |it| it[0].items().iter().copied().fold(0, i64::max),
        |it| it[0].items()[0],
        |it| count(it[0].items().iter().map(|&x| x == 1)),
        |it| it[0].items().iter().step_by(2).sum(),
    ],
};

const TEXTS: Family = Family {
    shapes: &[Shape::Text],
    small: || words(2..=8, 97, 2),
    large: |random| word(random, 97, 2),
    quantities: &[
        |it| it[0].items().len() as i64,
        |it| count(it[0].items().iter().map(|&code| code == 97)),
        |it| count(it[0].items().windows(2).map(|pair| pair[0] != pair[1])),
        |it| count(it[0].items().windows(2).map(|pair| pair == [98, 98])),
    ],
};

const TREES: Family = Family {
    shapes: &[Shape::Edges],
    small: || {
        let all = (1..=5).flat_map(|edges| enumerate::lists(edges, edges));
        all.filter(|it| it.iter().zip(0..).all(|(&parent, last)| parent <= last))
            .map(|it| tree(it.into_iter()))
            .collect()
    },
    large: |random| tree((0..random.usize(1..40)).map(|last| random.usize(..=last))),
    quantities: &[
        |it| it[0].items().len() as i64 / 2,
        |it| depths(it).into_iter().sum(),
        |it| depths(it).into_iter().fold(0, i64::max),
        |it| degree(it, 0),
        |it| count((0..=it[0].items().len() as i64 / 2).map(|vertex| degree(it, vertex) == 1)),
    ],
};

const FAMILIES: [Family; 4] = [NUMBERS, LISTS, TEXTS, TREES];

impl Family {
    /// A random short formula in two of the quantities.
    fn plant(&self, random: &mut Rng) -> (Kind, Rule) {
        let mut quantities = self.quantities.to_vec();
        random.shuffle(&mut quantities);
        let (x, y, constant) = (quantities[0], quantities[1], random.i64(0..3));
        match random.u8(..5) {
            0 => (Kind::Bool, Box::new(move |it| (x(it) % 3 == constant).into())),
            1 => (Kind::Bool, Box::new(move |it| (x(it) + y(it) + constant) % 2)),
            2 => (Kind::Bool, Box::new(move |it| (x(it) % 2 == 0 || y(it) % 2 == constant % 2).into())),
            3 => (Kind::Int, Box::new(move |it| x(it) - y(it) + constant)),
            _ => (Kind::Outcome, Box::new(move |it| if x(it) % 2 == 0 { 1 } else { 2 * (y(it) % 2) })),
        }
    }

    fn samples(&self, kind: Kind, rule: impl FnMut(&Input) -> i64) -> Samples {
        samples(self.shapes, (self.small)(), kind, rule)
    }

    #[track_caller]
    fn assert_extends(&self, formula: &Formula, rule: &dyn Fn(&Input) -> i64, random: &mut Rng) {
        for input in (0..200).map(|_| (self.large)(random)) {
            let text = || steps::inline(&formula.0, &self.samples(Kind::Int, |_| 0).variables);
            assert_eq!(formula.0.number(&input), Some(rule(&input)), "{} at {input:?}", text());
        }
    }
}

fn samples(shapes: &[Shape], inputs: Vec<Input>, kind: Kind, mut rule: impl FnMut(&Input) -> i64) -> Samples {
    let variables = shapes.iter().zip(["x", "a", "i", "k"]).map(|(&shape, name)| Variable { name: name.into(), shape });
    let cases = inputs.into_iter().map(|input| (input.clone(), rule(&input))).collect();
    Samples { variables: variables.collect(), kind, cases, hidden: Vec::new() }
}

/// Answers a limited number of questions, and keeps them.
struct Asked<'a> {
    rule: &'a dyn Fn(&Input) -> i64,
    left: u64,
    inputs: Vec<Input>,
}

impl<'a> Asked<'a> {
    fn new(rule: &'a dyn Fn(&Input) -> i64) -> Asked<'a> {
        Asked { rule, left: 0, inputs: Vec::new() }
    }
}

impl Oracle for Asked<'_> {
    fn allow(&mut self, percent: u64) {
        self.left = 40 * percent;
    }

    fn ask(&mut self, input: &Input) -> Result<Reply, Stopped> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(Reply::Exhausted) };
        self.left = left;
        self.inputs.push(input.clone());
        Ok(Reply::Answer((self.rule)(input)))
    }
}

/// The search without its slowest round.
fn search(samples: Samples, oracle: Option<&mut dyn Oracle>) -> Result<Formula, Vec<String>> {
    match guess_within(&ROUNDS[..2], samples, oracle, 1, &Stop::default()).unwrap() {
        Guess::Found { formula, .. } => Ok(formula),
        Guess::NotFound { noticed } => Err(noticed),
    }
}

#[test]
fn planted_formulas_are_recovered() {
    let mut random = Rng::with_seed(15);
    for (round, family) in FAMILIES.iter().cycle().take(20).enumerate() {
        let (kind, rule) = family.plant(&mut random);
        let found = search(family.samples(kind, &rule), Some(&mut Asked::new(&rule)));
        family.assert_extends(&found.unwrap_or_else(|it| panic!("round {round}: {it:?}")), &rule, &mut random);
    }
}

#[test]
fn noise_has_no_formula() {
    let mut random = Rng::with_seed(16);
    for (family, dense) in FAMILIES.iter().zip([Kind::Int, Kind::Bool, Kind::Int, Kind::Bool]) {
        for (kind, rarity) in [(dense, 2), (Kind::Bool, 40)] {
            let noise =
                |_: &Input| if random.u8(..rarity) == 0 { 1 + random.i64(0..=i64::from(kind == Kind::Int)) } else { 0 };
            let found = search(family.samples(kind, noise), None);
            assert!(found.is_err(), "{:?}: {found:?}", family.shapes);
        }
    }
}

#[test]
fn one_exception_is_neither_overlooked_nor_explained_away() {
    let mut random = Rng::with_seed(17);
    for (round, family) in FAMILIES.iter().cycle().take(8).enumerate() {
        let ((kind, regular), small) = (family.plant(&mut random), (family.small)());
        let exception = &small[random.usize(small.len() / 4..small.len())];
        let rule = |input: &Input| if input == exception { i64::from(regular(input) == 0) } else { regular(input) };
        let mut oracle = Asked::new(&rule);
        if let Ok(formula) = search(family.samples(kind, rule), (round < 4).then_some(&mut oracle)) {
            assert!(small.iter().all(|input| formula.0.number(input) == Some(rule(input))));
            family.assert_extends(&formula, &rule, &mut random);
        }
    }
}

#[test]
fn a_formula_that_fails_just_past_the_cases_is_not_given() {
    let changes_late = |input: &Input| {
        let items = input[0].items();
        i64::from(items.iter().sum::<i64>() % 2 == 0 && items.len() < 6)
    };
    let samples = LISTS.samples(Kind::Bool, changes_late);
    let long: Input = vec![[2; 7].into_iter().collect()];
    assert_eq!(search(samples.clone(), None).unwrap().0.number(&long), Some(1));
    let mended = search(samples, Some(&mut Asked::new(&changes_late))).unwrap();
    LISTS.assert_extends(&mended, &changes_late, &mut Rng::with_seed(1));
}

#[test]
fn further_cases_keep_to_what_the_given_ones_share() {
    type Property = fn(&Input) -> bool;
    let ascending_and_odd: Property =
        |it| it[0].items().is_sorted_by(|a, b| a < b) && it[0].items().iter().all(|x| x % 2 == 1);
    let is_tree: Property =
        |it| it[0].items().chunks(2).zip(1..).all(|(edge, child)| edge[0] < child && edge[1] == child);
    let properties: [(&Family, Vec<Input>, Property); 4] = [
        (&LISTS, words(1..=4, 1, 11), ascending_and_odd),
        (&TEXTS, words(2..=6, 97, 3), |it| it[0].items().windows(2).all(|pair| pair[0] != pair[1])),
        (&NUMBERS, (NUMBERS.small)(), |it| it[0].number() % 2 == 1 && it[1].number() < it[2].number()),
        (&TREES, (TREES.small)(), is_tree),
    ];
    for (family, mut inputs, property) in properties {
        inputs.retain(property);
        let largest = inputs.iter().map(super::samples::size).max();
        let mut oracle = Asked::new(&|_| 1);
        assert!(search(samples(family.shapes, inputs, Kind::Bool, |_| 1), Some(&mut oracle)).is_ok());
        assert_eq!(oracle.inputs.iter().find(|input| !property(input)), None);
        assert!(oracle.inputs.len() > 100 && oracle.inputs.iter().map(super::samples::size).max() > largest);
    }
}

#[test]
fn a_heap_is_solved_alone_from_who_wins_sums() {
    // The Grundy values of Lasker's Nim and of Mock Turtles (Winning Ways, chapters 4 and 14).
    let heaps: [fn(i64) -> i64; 2] =
        [|n| n + [-1, 0, 0, 1][n as usize % 4], |n| 2 * n - 1 - i64::from((n - 1).count_ones() % 2)];
    for heap in heaps {
        let rule = |input: &Input| i64::from(input[0].items().iter().fold(0, |all, &n| all ^ heap(n)) != 0);
        let found = search(LISTS.samples(Kind::Bool, rule), Some(&mut Asked::new(&rule))).unwrap();
        for (a, b, c) in (1..40).flat_map(|a| (a..40).flat_map(move |b| (b..70).map(move |c| (a, b, c)))) {
            let input = vec![[a, b, c].into_iter().collect()];
            assert_eq!(found.0.number(&input), Some(rule(&input)), "{input:?}");
        }
    }
}

#[test]
fn what_holds_is_said_when_there_is_no_formula() {
    let scrambled = |x: i64| i64::from(Rng::with_seed(x as u64).bool());
    let total = |input: &Input| input[0].items().iter().sum::<i64>();
    let by_total = search(samples(&[Shape::List], words(2..=3, 1, 12), Kind::Bool, |it| scrambled(total(it))), None);
    let noticed = by_total.unwrap_err().join("\n");
    assert!(
        noticed.contains("the order of the items does not matter") && noticed.contains("depends only on sum(x)"),
        "{noticed}"
    );

    let exceptions = [[1, 4, 2], [3, 5, 1], [5, 2, 4]];
    let nearly = |it: &Input| (total(it) % 2) ^ i64::from(exceptions.iter().any(|known| known == it[0].items()));
    let noticed = search(LISTS.samples(Kind::Bool, nearly), None).unwrap_err().join("\n");
    let expected = "false just where sum(x) % 2 == 0, but for 3 of 775 cases: [1, 4, 2], [3, 5, 1], [5, 2, 4]";
    assert!(noticed.contains(expected), "{noticed}");
}

#[test]
fn extreme_numbers_cause_no_overflow() {
    let mut random = Rng::with_seed(3);
    let extremes = [i64::MIN, i64::MIN + 1, -32768, -1, 0, 1, 32767, 65536, i64::MAX - 1, i64::MAX];
    for shapes in [&[Shape::List, Shape::Int][..], &[Shape::Edges, Shape::Int], &[Shape::Int; 3], &[Shape::Int]] {
        let mut draw = |shape: &Shape| match shape {
            Shape::Int => Datum::Number(extremes[random.usize(..10)]),
            _ => (0..2 * random.usize(..3)).map(|_| extremes[random.usize(..10)]).collect(),
        };
        let inputs: std::collections::BTreeSet<Input> =
            (0..100).map(|_| shapes.iter().map(&mut draw).collect()).collect();
        let rule = |input: &Input| input[input.len() - 1].number();
        let cases = samples(shapes, inputs.iter().cloned().collect(), Kind::Int, rule);
        if let Ok(formula) = search(cases, Some(&mut Asked::new(&rule))) {
            assert!(inputs.iter().all(|input| formula.0.number(input) == Some(rule(input))));
        }
    }
}

#[test]
fn a_raised_flag_stops_the_search() {
    let stop = Stop::default();
    stop.raise(Stopped::Interrupted);
    for family in &FAMILIES {
        let samples = family.samples(Kind::Int, family.quantities[0]);
        assert_eq!(guess(samples, None, 0, &stop).err(), Some(Stopped::Interrupted));
    }
}
