//! Affine functions of a key and of the round of a loop, and sets that are bounded by them.

use crate::ir::Word;
use crate::store::MOST_AXES;

/// The index of the round among the variables. Those before it are the words of the key.
pub const ROUND: usize = MOST_AXES;
/// With coefficients and constants below these, sums of products with words fit in an `i128`.
const LARGEST_COEFFICIENT: Word = 1 << 20;
const LARGEST_CONSTANT: Word = 1 << 60;
const MOST_CASES: usize = 16;
const MOST_INEQUALITIES: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Affine {
    pub coefficients: [Word; ROUND + 1],
    pub constant: Word,
}

impl Affine {
    pub fn number(constant: Word) -> Affine {
        Affine { constant, ..Affine::default() }
    }

    pub fn variable(index: usize) -> Affine {
        Affine { coefficients: std::array::from_fn(|other| (other == index).into()), constant: 0 }
    }

    pub fn as_number(self) -> Option<Word> {
        (self.coefficients == [0; ROUND + 1]).then_some(self.constant)
    }

    /// `self + factor * other`.
    pub fn plus(mut self, factor: Word, other: Affine) -> Option<Affine> {
        let add = |word: Word, other: Word, most: Word| {
            word.checked_add(factor.checked_mul(other)?).filter(|sum| (-most..=most).contains(sum))
        };
        for (word, other) in self.coefficients.iter_mut().zip(other.coefficients) {
            *word = add(*word, other, LARGEST_COEFFICIENT)?;
        }
        Some(Affine { constant: add(self.constant, other.constant, LARGEST_CONSTANT)?, ..self })
    }

    /// With `round` in place of the round.
    pub fn with_round(self, round: Affine) -> Option<Affine> {
        self.plus(self.coefficients[ROUND], round.plus(-1, Affine::variable(ROUND))?)
    }
}

/// A union of cases, in each of which some functions are all at least zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Region(pub Vec<Vec<Affine>>);

impl Region {
    pub const NOWHERE: Region = Region(Vec::new());

    pub fn everywhere() -> Region {
        Region(vec![Vec::new()])
    }

    pub fn at_least_zero(function: Affine) -> Region {
        match function.as_number() {
            Some(0..) => Region::everywhere(),
            Some(_) => Region::NOWHERE,
            None => Region(vec![vec![function]]),
        }
    }

    pub fn or(&self, other: &Region) -> Option<Region> {
        let cases = [&self.0[..], &other.0].concat();
        if cases.iter().any(Vec::is_empty) {
            return Some(Region::everywhere());
        }
        (cases.len() <= MOST_CASES).then_some(Region(cases))
    }

    pub fn and(&self, other: &Region) -> Option<Region> {
        let mut cases = Vec::new();
        for (own, others) in self.0.iter().flat_map(|own| other.0.iter().map(move |others| (own, others))) {
            let clash = |a: &Affine, b: &Affine| a.plus(1, *b).and_then(Affine::as_number).is_some_and(|sum| sum < 0);
            if !own.iter().any(|a| others.iter().any(|b| clash(a, b))) {
                let new = others.iter().filter(|it| !own.contains(it));
                cases.push(own.iter().chain(new).copied().collect::<Vec<_>>());
            }
        }
        (cases.len() <= MOST_CASES && cases.iter().all(|case| case.len() <= MOST_INEQUALITIES)).then_some(Region(cases))
    }

    pub fn not(&self) -> Option<Region> {
        self.0.iter().try_fold(Region::everywhere(), |all, case| {
            let broken = case.iter().map(|&function| Affine::number(-1).plus(-1, function).map(|it| vec![it]));
            all.and(&Region(broken.collect::<Option<_>>()?))
        })
    }
}
