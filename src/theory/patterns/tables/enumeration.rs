//! Small expressions, by bottom-up enumeration with observational equivalence (Udupa and others, "TRANSIT").
//!
//! Expressions are built in order of size and evaluated on a few probe cases; of those that agree on every probe only
//! the first is kept. Larger formulas are then put together from two or three kept ones.

use foldhash::{HashMap, HashSet};

use super::Kind;
use super::cases::Case;
use super::evidence::constant_bits;
use super::expression::{Binary, Expr, Unary};
use super::search::{Effort, Formula, Search};
use crate::limits::Stopped;

/// One for each bit of a mask.
const PROBES: usize = 64;

/// The largest expressions that are kept, and the largest that are tried without being kept.
const KEPT_SIZE: usize = 5;
const TRIED_SIZE: usize = 7;

/// The number of distinct expressions grows about this many bits with each unit of size.
const BITS_PER_SIZE: f64 = 2.8;

/// How many partial matches are tried in pairs.
const SHORTLIST: usize = 800;

const UNARY: [Unary; 5] = [Unary::Abs, Unary::TrailingZeros, Unary::Popcount, Unary::BitLength, Unary::Isqrt];

const BINARY: [Binary; 11] = {
    use Binary::*;
    [Add, Subtract, Remainder, Divide, Multiply, Min, Max, Xor, BitAnd, BitOr, Gcd]
};

type Values = [i64; PROBES];

struct Term {
    expr: Expr,
    values: Values,
    is_constant: bool,
    /// Whether it holds a function like `popcount`. Since the cases show few of its values, almost any function of it
    /// could be made to fit, and so it is only added, multiplied or taken modulo a small number.
    is_slow: bool,
}

impl Term {
    fn constant(value: i64) -> Term {
        Term { expr: value.into(), values: [value; PROBES], is_constant: true, is_slow: false }
    }
}

/// A comparison, with the probes on which it holds.
type Condition = (Expr, u64);

struct Enumeration<'a, 'b> {
    search: &'a mut Search<'b>,
    /// For truth values, those at even places are true and the others false.
    target: Values,
}

pub(super) fn propose(search: &mut Search, effort: Effort) -> Result<(), Stopped> {
    let Some(probes) = probes(search.cases.kind, &search.cases.fitting) else { return Ok(()) };
    let is_truth = search.cases.kind == Kind::Bool;
    let mut enumeration = Enumeration { search, target: probes.map(|case| case.1) };
    let levels = enumeration.grow(&probes)?;
    if effort == Effort::Light {
        return if is_truth { enumeration.compare(&levels, 5) } else { Ok(()) };
    }
    for size in KEPT_SIZE + 1..=TRIED_SIZE {
        enumeration.try_size(&levels, size)?;
    }
    if is_truth {
        enumeration.compare(&levels, 8)?;
        enumeration.connect(&levels)
    } else {
        enumeration.invert(&levels)?;
        enumeration.branch(&levels)
    }
}

/// Cases drawn by a fixed random choice, since evenly spaced ones could all share a residue.
fn probes(kind: Kind, fitting: &[Case]) -> Option<[Case; PROBES]> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut shuffled = fitting.to_vec();
    random.shuffle(&mut shuffled);
    let is_first = |case: &Case| case.1 == if kind == Kind::Bool { 1 } else { shuffled[0].1 };
    let (first, others): (Vec<Case>, Vec<Case>) = shuffled.iter().partition(|case| is_first(case));
    if first.is_empty() || others.is_empty() {
        return None;
    }
    // Sparse data needs its rare values among the probes.
    let is_sparse = kind == Kind::Bool || first.len() > others.len();
    Some(std::array::from_fn(|index| match (is_sparse, index % 2) {
        (true, 0) => first[index / 2 % first.len()],
        (true, _) => others[index / 2 % others.len()],
        (false, _) => shuffled[index % shuffled.len()],
    }))
}

impl Enumeration<'_, '_> {
    fn wants(&self, size: usize) -> bool {
        self.search.wants(handicapped(size), BITS_PER_SIZE * size as f64)
    }

    fn offer(&mut self, body: Expr, constant: i64) -> Result<(), Stopped> {
        let bits = BITS_PER_SIZE * body.size() as f64 + constant_bits(constant);
        let size = handicapped(body.size());
        self.search.offer_formula(Formula { body, description: "a small expression".into(), size }, bits)
    }

    /// The distinct expressions of each size up to [`KEPT_SIZE`], each of which is also tried.
    fn grow(&mut self, probes: &[Case; PROBES]) -> Result<Vec<Vec<Term>>, Stopped> {
        let arity = self.search.cases.arity();
        let mut levels: Vec<Vec<Term>> = (0..=KEPT_SIZE).map(|_| Vec::new()).collect();
        let mut seen: HashSet<Values> = HashSet::default();
        for size in 1..=KEPT_SIZE {
            if !self.wants(size) {
                break;
            }
            let mut level = Vec::new();
            let mut keep = |value: &dyn Fn(usize) -> Option<i64>, expr: &dyn Fn() -> Expr, is_slow| {
                let mut values = [0; PROBES];
                let is_defined = (0..PROBES).all(|probe| value(probe).map(|x| values[probe] = x).is_some());
                if is_defined && values != [values[0]; PROBES] && seen.insert(values) {
                    level.push(Term { expr: expr(), values, is_constant: false, is_slow });
                }
            };
            for axis in (0..arity).filter(|_| size == 1) {
                keep(&|probe| Some(probes[probe].0[axis]), &|| Expr::variable(axis), false);
            }
            for (operator, term) in applications(&levels, size) {
                let is_slow = operator.is_slow();
                keep(&|probe| operator.evaluate(term.values[probe]), &|| term.expr.clone().apply(operator), is_slow);
            }
            for_each_pair(&levels, size, |operator, left, right| {
                let value = |probe: usize| operator.evaluate(left.values[probe], right.values[probe]);
                keep(&value, &|| join(operator, left, right), left.is_slow || right.is_slow);
                self.search.stop.check()
            })?;
            for term in &level {
                self.try_term(|probe| Some(term.values[probe]), || term.expr.clone())?;
            }
            let constants = (1..=if arity == 1 { 10 } else { 5 }).filter(|&value| Expr::from(value).size() == size);
            level.extend(constants.map(Term::constant));
            levels[size] = level;
        }
        Ok(levels)
    }

    fn try_size(&mut self, levels: &[Vec<Term>], size: usize) -> Result<(), Stopped> {
        if !self.wants(size + if self.search.cases.kind == Kind::Bool { 2 } else { 0 }) {
            return Ok(());
        }
        for (operator, term) in applications(levels, size) {
            self.try_term(|probe| operator.evaluate(term.values[probe]), || term.expr.clone().apply(operator))?;
        }
        for_each_pair(levels, size, |operator, left, right| {
            self.search.stop.check()?;
            self.try_term(
                |probe| operator.evaluate(left.values[probe], right.values[probe]),
                || join(operator, left, right),
            )
        })
    }

    /// Offers an expression plus a constant, or compared with one, if that gives the probes.
    fn try_term(&mut self, value: impl Fn(usize) -> Option<i64>, expr: impl Fn() -> Expr) -> Result<(), Stopped> {
        if self.search.cases.kind == Kind::Bool {
            return match separation(value) {
                Some((operator, constant)) => self.offer(expr().with(operator, constant), constant),
                None => Ok(()),
            };
        }
        let offset = |probe: usize| self.target[probe].checked_sub(value(probe)?);
        match offset(0) {
            Some(first) if (1..PROBES).all(|probe| offset(probe) == Some(first)) => self.offer(expr() + first, first),
            _ => Ok(()),
        }
    }

    /// Comparisons of two expressions whose sizes add up to at most `total`.
    fn compare(&mut self, levels: &[Vec<Term>], total: usize) -> Result<(), Stopped> {
        for (size, left_size) in (2..=total).flat_map(|size| (1..=size / 2).map(move |left| (size, left))) {
            let Some(rights) = levels.get(size - left_size).filter(|_| self.wants(size + 1)) else { continue };
            for right in rights {
                self.search.stop.check()?;
                for left in levels[left_size].iter().filter(|left| !left.is_constant) {
                    // The orderings that are seen on the true probes and on the false ones must stay apart.
                    let mut seen = [0_u8; 2];
                    let is_apart = (0..PROBES).all(|probe| {
                        seen[probe % 2] |= 1 << (left.values[probe].cmp(&right.values[probe]) as i8 + 1);
                        seen[0] & seen[1] == 0
                    });
                    if is_apart {
                        use Binary::*;
                        let operator = [Less, Equal, AtMost, Greater, NotEqual, AtLeast][usize::from(seen[0]) - 1];
                        self.offer(left.expr.clone().with(operator, right.expr.clone()), 0)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The `and` or the `or` of two comparisons.
    fn connect(&mut self, levels: &[Vec<Term>]) -> Result<(), Stopped> {
        if !self.wants(7) {
            return Ok(());
        }
        let truths = mask(|probe| self.target[probe] == 1);
        let conditions = self.conditions(levels, 6, |holds| holds & truths == truths || holds & !truths == 0)?;
        for (operator, flip) in [(Binary::And, 0), (Binary::Or, u64::MAX)] {
            let wanted = truths ^ flip;
            let covering = conditions.iter().filter(|(_, holds)| (holds ^ flip) & wanted == wanted);
            let covering: Vec<&Condition> = covering.take(SHORTLIST).collect();
            for (index, second) in covering.iter().enumerate() {
                self.search.stop.check()?;
                for first in covering[..index].iter().filter(|first| (first.1 ^ flip) & (second.1 ^ flip) == wanted) {
                    self.offer(first.0.clone().with(operator, second.0.clone()), 0)?;
                }
            }
        }
        Ok(())
    }

    /// The sum, difference or exclusive or of two kept expressions, by looking up what the second would have to be.
    fn invert(&mut self, levels: &[Vec<Term>]) -> Result<(), Stopped> {
        let terms: HashMap<&Values, &Term> = levels.iter().flatten().map(|term| (&term.values, term)).collect();
        for right in levels.iter().flatten() {
            self.search.stop.check()?;
            for operator in [Binary::Add, Binary::Subtract, Binary::Xor] {
                let needed: Values = std::array::from_fn(|probe| match operator {
                    Binary::Add => self.target[probe].wrapping_sub(right.values[probe]),
                    Binary::Subtract => self.target[probe].wrapping_add(right.values[probe]),
                    _ => self.target[probe] ^ right.values[probe],
                });
                if let Some(left) = terms.get(&needed) {
                    self.offer(join(operator, left, right), 0)?;
                }
            }
        }
        Ok(())
    }

    /// An `if` between two kept expressions.
    fn branch(&mut self, levels: &[Vec<Term>]) -> Result<(), Stopped> {
        if !self.wants(6) {
            return Ok(());
        }
        let zero = Term::constant(0);
        let terms = [&zero].into_iter().chain(levels.iter().flatten());
        let matches = terms.map(|term| (&term.expr, mask(|probe| term.values[probe] == self.target[probe])));
        let matches: Vec<(&Expr, u64)> =
            matches.filter(|found| found.1.count_ones() >= 3).take(4 * SHORTLIST).collect();
        let covering =
            |probes: u64| matches.iter().find(|found| found.1 & probes == probes).map(|found| found.0.clone());
        let is_balanced = |holds: u64| (3..=32).contains(&holds.count_ones());
        for (test, holds) in self.conditions(levels, 5, is_balanced)? {
            self.search.stop.check()?;
            if let Some(no) = covering(!holds)
                && let Some(yes) = covering(holds)
            {
                self.offer(Expr::choose(test, yes, no), 0)?;
            }
        }
        Ok(())
    }

    /// The distinct comparisons of a kept expression with 0, a variable or a small constant, smallest first.
    fn conditions(
        &self,
        levels: &[Vec<Term>],
        total: usize,
        is_useful: impl Fn(u64) -> bool,
    ) -> Result<Vec<Condition>, Stopped> {
        let zero = Term::constant(0);
        let mut seen: HashSet<u64> = [0, u64::MAX].into_iter().collect();
        let mut conditions = Vec::new();
        for left in levels.iter().take(total).flatten().filter(|term| !term.is_constant) {
            self.search.stop.check()?;
            for right in [&zero].into_iter().chain(&levels[1]) {
                let equal = mask(|probe| left.values[probe] == right.values[probe]);
                let less = mask(|probe| left.values[probe] < right.values[probe]);
                use Binary::*;
                let at_most = less | equal;
                for (operator, holds) in [
                    (Equal, equal),
                    (NotEqual, !equal),
                    (Less, less),
                    (AtLeast, !less),
                    (AtMost, at_most),
                    (Greater, !at_most),
                ] {
                    if is_useful(holds) && seen.insert(holds) {
                        conditions.push((left.expr.clone().with(operator, right.expr.clone()), holds));
                    }
                }
            }
        }
        Ok(conditions)
    }
}

/// The size at which an expression competes. A clever one should not displace a plain rule that is a little longer.
fn handicapped(size: usize) -> usize {
    size + size.saturating_sub(5)
}

/// Each way to make an expression of this size from a function and a kept one.
fn applications(levels: &[Vec<Term>], size: usize) -> impl Iterator<Item = (Unary, &Term)> {
    UNARY.into_iter().flat_map(move |operator| {
        let operands = levels.get(size.saturating_sub(1 + usize::from(operator.is_slow())));
        operands.into_iter().flatten().filter(|term| !term.is_slow).map(move |term| (operator, term))
    })
}

/// Visits each way to make an expression of this size from an operator and two kept ones.
fn for_each_pair(
    levels: &[Vec<Term>],
    size: usize,
    mut visit: impl FnMut(Binary, &Term, &Term) -> Result<(), Stopped>,
) -> Result<(), Stopped> {
    let shapes = BINARY.iter().map(|&operator| (operator, false)).chain([(Binary::Multiply, true)]);
    for (operator, is_product_of_variables) in shapes {
        let commutes = !matches!(operator, Binary::Subtract | Binary::Divide | Binary::Remainder);
        let operands = size.saturating_sub(1 + usize::from(is_product_of_variables));
        for left_size in (1..operands).rev().filter(|left_size| !commutes || 2 * left_size >= operands) {
            let (Some(lefts), Some(rights)) = (levels.get(left_size), levels.get(operands - left_size)) else {
                continue;
            };
            for (left, right) in lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right))) {
                let varying = usize::from(!left.is_constant) + usize::from(!right.is_constant);
                let suits_slow = match operator {
                    Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Xor => true,
                    _ => operator == Binary::Remainder && right.is_constant && right.values[0] <= 3,
                };
                if varying > 0
                    && (suits_slow || !(left.is_slow || right.is_slow))
                    && (operator == Binary::Multiply && varying == 2) == is_product_of_variables
                {
                    visit(operator, left, right)?;
                }
            }
        }
    }
    Ok(())
}

fn join(operator: Binary, left: &Term, right: &Term) -> Expr {
    let (left, right) = (left.expr.clone(), right.expr.clone());
    if operator == Binary::Multiply { left * right } else { left.with(operator, right) }
}

/// A comparison with a constant that holds of the values at even places and fails at the others.
fn separation(value: impl Fn(usize) -> Option<i64>) -> Option<(Binary, i64)> {
    let firsts = [value(0)?, value(1)?];
    if firsts[0] == firsts[1] {
        return None;
    }
    let (mut lowest, mut highest, mut is_single) = (firsts, firsts, [true; 2]);
    for probe in 2..PROBES {
        let (side, x) = (probe % 2, value(probe)?);
        is_single[side] &= x == firsts[side];
        is_single[1 - side] &= x != firsts[1 - side];
        lowest[side] = lowest[side].min(x);
        highest[side] = highest[side].max(x);
        if is_single == [false; 2] && highest[0] >= lowest[1] && highest[1] >= lowest[0] {
            return None;
        }
    }
    Some(match is_single {
        [true, true] if firsts[1] == 0 => (Binary::NotEqual, 0),
        [true, _] => (Binary::Equal, firsts[0]),
        [_, true] => (Binary::NotEqual, firsts[1]),
        _ if highest[0] < lowest[1] => (Binary::AtMost, 0.clamp(highest[0], lowest[1] - 1)),
        _ => (Binary::Greater, 0.clamp(highest[1], lowest[0] - 1)),
    })
}

fn mask(holds: impl Fn(usize) -> bool) -> u64 {
    (0..PROBES).fold(0, |mask, probe| mask | u64::from(holds(probe)) << probe)
}
