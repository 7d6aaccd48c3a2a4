//! Arithmetic on features, by bottom-up enumeration with observational equivalence (Udupa and others, "TRANSIT").
//!
//! Terms are built in order of cost, and of those that agree on every probe only the first is kept. They are ranked in
//! that order, leaving out any that differs from an earlier one only by a constant, since constants are fitted later.
//! To name the term of rank `r` takes about `log2(r)` bits.

use std::array::from_fn;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::expression::{Binary, Expr, Unary};
use super::grammar::Atom;
use super::lanes::{Block, LANES, PROBES, Row};
use crate::limits::{Stop, Stopped};
use crate::theory::numbers::binary_gcd;

/// The most terms that are used as operands.
const MOST_OPERANDS: usize = 30_000;
const HIGHEST_COST: u32 = 24;

/// Constants, with their costs.
const CONSTANTS: [(i16, u32); 8] = [(1, 2), (2, 2), (3, 3), (4, 4), (5, 5), (6, 6), (8, 7), (10, 7)];

struct Operator {
    cost: u32,
    commutes: bool,
    build: fn(Expr, Expr) -> Expr,
    apply: fn(&Row, &Row) -> Option<Row>,
}

macro_rules! operator {
    ($cost:literal, $commutes:literal, $build:expr, |$x:ident, $y:ident| $value:expr $(, if $guard:expr)?) => {
        Operator {
            cost: $cost,
            commutes: $commutes,
            build: $build,
            apply: |left, right| {
                // Where it is undefined on a few probes, a condition may yet keep those away.
                $((right.iter().map(|&$y| u16::from(!$guard)).sum::<u16>() <= PROBES as u16 / 5).then_some(())?;)?
                let mut row = [0; PROBES];
                for ((value, &$x), &$y) in row.iter_mut().zip(left).zip(right) {
                    *value = $value;
                }
                Some(row)
            },
        }
    };
}

static OPERATORS: [Operator; 12] = [
    operator!(2, true, |x, y| x + y, |x, y| x.wrapping_add(y)),
    operator!(2, false, |x, y| x - y, |x, y| x.wrapping_sub(y)),
    operator!(2, false, |x, y| x % y, |x, y| x.wrapping_sub(quotient(x, y).wrapping_mul(y)), if y > 0),
    operator!(3, false, |x, y| x / y, |x, y| quotient(x, y), if y > 0),
    operator!(3, true, |x, y| x.with(Binary::Min, y), |x, y| x.min(y)),
    operator!(3, true, |x, y| x.with(Binary::Max, y), |x, y| x.max(y)),
    operator!(3, true, |x, y| (x - y).apply(Unary::Abs), |x, y| x.wrapping_sub(y).wrapping_abs()),
    operator!(3, true, |x, y| x * y, |x, y| x.wrapping_mul(y)),
    operator!(4, true, |x, y| x.with(Binary::Xor, y), |x, y| x ^ y),
    operator!(5, true, |x, y| x.with(Binary::BitAnd, y), |x, y| x & y),
    operator!(5, true, |x, y| x.with(Binary::BitOr, y), |x, y| x | y),
    operator!(7, true, |x, y| x.with(Binary::Gcd, y), |x, y| binary_gcd(x.unsigned_abs().into(), y.unsigned_abs().into()) as i16, if y >= 0),
];

/// Division that rounds down, by a positive number. In floating point it is exact at this width, and has vector
/// instructions. Adding 1.5 * 2^23 rounds to an integer, which is then the low bits.
#[inline(always)]
fn quotient(x: i16, y: i16) -> i16 {
    let y = y.max(1);
    let nearest = (f32::from(x) / f32::from(y) + 12_582_912.0).to_bits() as i16;
    nearest.wrapping_sub(i16::from(i32::from(nearest) * i32::from(y) > i32::from(x)))
}

/// Functions of one number, with their costs.
fn functions() -> Vec<(Expr, u32)> {
    let x = || Expr::variable(0);
    let root_of = |factor: i64| (x().apply(Unary::Square) * factor).apply(Unary::Isqrt);
    vec![
        (x().apply(Unary::Square), 4),
        (x().apply(Unary::Popcount), 4),
        (x().apply(Unary::TrailingZeros), 4),
        (x().apply(Unary::BitLength), 5),
        (x().apply(Unary::Isqrt), 5),
        (x() * (x() - 1) / 2, 5),
        (x().with(Binary::BitAnd, x().apply(Unary::Negate)), 5),
        (x().with(Binary::ShiftRight, x().with(Binary::Max, 1).apply(Unary::TrailingZeros)), 5),
        (Expr::from(1).with(Binary::ShiftLeft, x().apply(Unary::BitLength)) / 2, 5),
        (x() - x().apply(Unary::Isqrt).apply(Unary::Square), 5),
        (((x() * 8 + 1).apply(Unary::Isqrt) - 1) / 2, 6),
        // The Beatty sequences of the golden ratio and of the root of 2.
        ((x() + root_of(5)) / 2, 6),
        (root_of(2), 7),
    ]
}

#[derive(Clone, Copy)]
enum Recipe {
    Atom(u32),
    Constant(i16),
    Function(u8, u32),
    Operator(u8, u32, u32),
}

pub(super) struct Bank {
    pub atoms: Vec<Atom>,
    /// The values of the ranked terms. Lanes past the last are zero.
    pub blocks: Vec<Block>,
    ranked: Vec<Recipe>,
    operands: Vec<Recipe>,
    functions: Vec<(Expr, u32)>,
}

struct Builder {
    bank: Bank,
    /// The values of the operands, and those of each cost.
    rows: Vec<Row>,
    levels: Vec<Range<usize>>,
    seen: HashSet<u64>,
    seen_shifted: HashSet<u64>,
    /// The terms that may still be tried.
    tries: usize,
    most_operands: usize,
}

impl Bank {
    /// All the atoms, and about `size` terms more, or fewer under a small limit on memory.
    pub fn new(atoms: Vec<Atom>, size: usize, stop: &Stop) -> Result<Bank, Stopped> {
        let size = size.min(stop.memory_limit() / (8 * size_of::<Row>()));
        let blocks = Vec::with_capacity((size + atoms.len()) / LANES + 1);
        let bank = Bank { atoms, blocks, ranked: Vec::new(), operands: Vec::new(), functions: functions() };
        let (seen, seen_shifted) = Default::default();
        let mut builder = Builder {
            bank,
            rows: Vec::new(),
            levels: Vec::new(),
            seen,
            seen_shifted,
            tries: 3 * size,
            most_operands: MOST_OPERANDS.min(size + 100),
        };
        let mut results = vec![vec![None; 1 << 16]; builder.bank.functions.len()];
        let mut next_atom = 0;
        for cost in 0..=HIGHEST_COST {
            let start = builder.rows.len();
            for (value, _) in CONSTANTS.into_iter().filter(|constant| constant.1 == cost) {
                builder.add(Recipe::Constant(value), &[value; PROBES]);
            }
            while let Some(row) =
                builder.bank.atoms.get(next_atom).filter(|atom| atom.cost <= cost).map(|atom| atom.row)
            {
                builder.add(Recipe::Atom(next_atom as u32), &row);
                next_atom += 1;
            }
            builder.apply_functions(cost, &mut results, size + next_atom);
            builder.apply_operators(cost, size + next_atom, stop)?;
            builder.levels.push(start..builder.rows.len());
        }
        Ok(builder.bank)
    }

    pub fn len(&self) -> usize {
        self.ranked.len()
    }

    pub fn row(&self, rank: usize) -> Row {
        from_fn(|probe| self.blocks[rank / LANES][probe][rank % LANES])
    }

    /// The term of a rank. Its variables are the places of atoms.
    pub fn term(&self, rank: usize) -> Expr {
        self.expression(self.ranked[rank])
    }

    fn expression(&self, recipe: Recipe) -> Expr {
        let operand = |index: u32| self.expression(self.operands[index as usize]);
        match recipe {
            Recipe::Atom(index) => Expr::variable(index as usize),
            Recipe::Constant(value) => i64::from(value).into(),
            Recipe::Function(index, x) => self.functions[usize::from(index)].0.map_variables(&|_| operand(x)),
            Recipe::Operator(index, x, y) => (OPERATORS[usize::from(index)].build)(operand(x), operand(y)),
        }
    }
}

/// What it costs to name the term of a rank.
pub(super) fn rank_bits(rank: usize) -> f64 {
    (rank as f64 + 2.0).log2()
}

impl Builder {
    fn add(&mut self, recipe: Recipe, row: &Row) {
        let hash = |row: &Row| FixedState::default().hash_one(bytemuck::cast_slice::<i16, u8>(row));
        let mut shifted = *row;
        shifted.iter_mut().for_each(|value| *value = value.wrapping_sub(row[0]));
        if shifted == [0; PROBES] && !matches!(recipe, Recipe::Constant(_)) {
            return;
        }
        let bank = &mut self.bank;
        if self.rows.len() < self.most_operands && self.seen.insert(hash(row)) {
            self.rows.push(*row);
            bank.operands.push(recipe);
        }
        if !matches!(recipe, Recipe::Constant(_)) && self.seen_shifted.insert(hash(&shifted)) {
            let rank = bank.ranked.len();
            bank.blocks.resize(rank / LANES + 1, [[0; LANES]; PROBES]);
            bank.blocks[rank / LANES].iter_mut().zip(row).for_each(|(lanes, &value)| lanes[rank % LANES] = value);
            bank.ranked.push(recipe);
        }
    }

    /// Counts a try, if there is room for another.
    fn has_room(&mut self, size: usize) -> bool {
        self.tries = self.tries.saturating_sub(1);
        self.tries > 0 && self.bank.len() < size
    }

    fn level(&self, cost: Option<u32>) -> Range<usize> {
        cost.and_then(|cost| self.levels.get(cost as usize)).cloned().unwrap_or_default()
    }

    fn is_constant(&self, operand: usize) -> bool {
        matches!(self.bank.operands[operand], Recipe::Constant(_))
    }

    /// `results` holds the value of each function at each number that it has been applied to.
    fn apply_functions(&mut self, cost: u32, results: &mut [Vec<Option<i16>>], size: usize) {
        for (index, results) in results.iter_mut().enumerate() {
            let (body, own) = self.bank.functions[index].clone();
            for operand in self.level(cost.checked_sub(own)) {
                if !self.has_room(size) {
                    return;
                }
                let mut row = self.rows[operand];
                let apply = |value: &mut i16| {
                    let known = &mut results[usize::from(*value as u16)];
                    *value = known.or_else(|| body.at([(*value).into(), 0]).map(|result| result as i16))?;
                    *known = Some(*value);
                    Some(())
                };
                if row.iter_mut().try_for_each(apply).is_some() {
                    self.add(Recipe::Function(index as u8, operand as u32), &row);
                }
            }
        }
    }

    fn apply_operators(&mut self, cost: u32, size: usize, stop: &Stop) -> Result<(), Stopped> {
        for (index, operator) in OPERATORS.iter().enumerate() {
            for right_cost in 1..cost {
                let rights = self.level(Some(right_cost));
                for left in self.level(cost.checked_sub(operator.cost + right_cost)).filter(|_| !rights.is_empty()) {
                    stop.check()?;
                    for right in rights.clone() {
                        // An operator that commutes takes each pair once, with any constant on the right.
                        let order = |operand| (self.is_constant(operand), operand);
                        if operator.commutes && order(left) >= order(right) {
                            continue;
                        }
                        if !self.has_room(size) {
                            return Ok(());
                        }
                        if let Some(row) = (operator.apply)(&self.rows[left], &self.rows[right]) {
                            self.add(Recipe::Operator(index as u8, left as u32, right as u32), &row);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
