//! A summary of a game's moves: the families of them that lead along a line of its own table.
//!
//! The body is run on symbols. In `move g(a - k, b - k) for k in 1..=min(a, b)` the key becomes `(a, b) + t * (1, 1)`,
//! for the `t` at which `-t - 1`, `a + t` and `b + t` are at least zero. Whatever is not understood is left out, and so is
//! every key at which the body might reach an ending. So each move of a family is a move, but there may be others.

mod affine;

use self::affine::Region;
pub use self::affine::{Affine, ROUND};
use crate::ir::{self, Call, For, Function, Move, Op, Operand, Operation, Part, Target, Word};

/// The moves from each key to `key + offset + t * step`, for the `t` at which all the functions are at least zero.
#[derive(Debug, PartialEq)]
pub struct Family {
    pub offset: Vec<Word>,
    pub step: Vec<Word>,
    pub domain: Vec<Affine>,
}

/// The most operations that are run, and the most bounds of which a value is the least or the greatest.
const MOST_OPERATIONS: usize = 2_000;
const MOST_BOUNDS: usize = 8;

/// A function divided by a positive number, and rounded down.
type Quotient = (Affine, Word);

#[derive(Clone, PartialEq)]
enum Symbol {
    /// The least of some quotients, or with the flag the greatest.
    Extreme(Vec<Quotient>, bool),
    /// 1 in the region and 0 outside.
    Truth(Region),
    Unknown,
}

/// `body` has had its small functions inlined, and its constants folded.
pub fn families(body: &Function) -> Vec<Family> {
    if body.parameters.len() > ROUND
        || body.registers as usize > MOST_OPERATIONS
        || ir::size(&body.body) > MOST_OPERATIONS
    {
        return Vec::new();
    }
    let mut symbols = vec![Symbol::Unknown; body.registers as usize];
    for (axis, parameter) in body.parameters.iter().enumerate() {
        symbols[parameter.index()] = Symbol::of(Affine::variable(axis));
    }
    let mut run = Summariser { symbols, is_in_loop: false, families: Vec::new() };
    run.block(&body.body, Region::everywhere());
    run.families
}

impl Symbol {
    fn of(function: Affine) -> Symbol {
        Symbol::Extreme(vec![(function, 1)], false)
    }

    fn affine(&self) -> Option<Affine> {
        if let &[(function, 1)] = self.bounds(false)? { Some(function) } else { None }
    }

    /// The quotients of which it is the greatest, or the least.
    fn bounds(&self, greatest: bool) -> Option<&[Quotient]> {
        match self {
            Symbol::Extreme(bounds, is_greatest) if bounds.len() == 1 || *is_greatest == greatest => Some(bounds),
            _ => None,
        }
    }

    fn truth(&self) -> Option<Region> {
        match (self, self.affine().and_then(Affine::as_number)) {
            (Symbol::Truth(region), _) => Some(region.clone()),
            (_, Some(0)) => Some(Region::NOWHERE),
            (_, Some(1)) => Some(Region::everywhere()),
            _ => None,
        }
    }

    /// Where `self + gap <= other`.
    fn at_most(&self, gap: Word, other: &Symbol) -> Option<Region> {
        let (Some(lows), Some(highs)) = (self.bounds(true), other.bounds(false)) else {
            other.bounds(true).and(self.bounds(false))?;
            return other.at_most(1 - gap, self)?.not();
        };
        let mut pairs = lows.iter().flat_map(|low| highs.iter().map(move |high| (*low, *high)));
        pairs.try_fold(Region::everywhere(), |all, pair| {
            let spare = match pair {
                ((low, 1), (high, divisor)) => high.plus(-divisor, low.plus(1, Affine::number(gap))?)?,
                ((low, divisor), (high, 1)) => {
                    Affine::number(-1).plus(-1, low)?.plus(divisor, high.plus(1, Affine::number(1 - gap))?)?
                }
                _ => return None,
            };
            all.and(&Region::at_least_zero(spare))
        })
    }

    fn shifted(&self, factor: Word, by: Affine) -> Option<Symbol> {
        let Symbol::Extreme(bounds, is_greatest) = self else { return None };
        let shift = |&(function, divisor): &Quotient| Some((function.plus(factor * divisor, by)?, divisor));
        Some(Symbol::Extreme(bounds.iter().map(shift).collect::<Option<_>>()?, *is_greatest))
    }

    fn apply(&self, operation: Operation, other: &Symbol) -> Option<Symbol> {
        let number = |symbol: &Symbol| symbol.affine()?.as_number();
        let equal = || self.at_most(0, other)?.and(&other.at_most(0, self)?);
        Some(match (operation, number(self), number(other)) {
            (_, Some(a), Some(b)) => Symbol::of(Affine::number(operation.apply(a, b)?)),
            (Operation::Add, ..) if other.affine().is_none() => other.shifted(1, self.affine()?)?,
            (Operation::Add, ..) => self.shifted(1, other.affine()?)?,
            (Operation::Subtract, ..) => self.shifted(-1, other.affine()?)?,
            (Operation::Multiply, Some(factor), _) => Symbol::of(Affine::default().plus(factor, other.affine()?)?),
            (Operation::Multiply, _, Some(factor)) => Symbol::of(Affine::default().plus(factor, self.affine()?)?),
            (Operation::Divide, _, Some(divisor @ 1..1024)) => Symbol::Extreme(vec![(self.affine()?, divisor)], false),
            (Operation::Min, Some(Word::MAX), _) | (Operation::Max, Some(Word::MIN), _) => other.clone(),
            (Operation::Min | Operation::Max, ..) => {
                let greatest = operation == Operation::Max;
                let bounds = [self.bounds(greatest)?, other.bounds(greatest)?].concat();
                (bounds.len() <= MOST_BOUNDS).then_some(Symbol::Extreme(bounds, greatest))?
            }
            (Operation::Less, ..) => Symbol::Truth(self.at_most(1, other)?),
            (Operation::LessOrEqual, ..) => Symbol::Truth(self.at_most(0, other)?),
            (Operation::Equal, _, Some(0)) if matches!(self, Symbol::Truth(_)) => Symbol::Truth(self.truth()?.not()?),
            (Operation::Equal, ..) => Symbol::Truth(equal()?),
            (Operation::NotEqual, ..) => Symbol::Truth(equal()?.not()?),
            (Operation::And, ..) => Symbol::Truth(self.truth()?.and(&other.truth()?)?),
            (Operation::Or, ..) => Symbol::Truth(self.truth()?.or(&other.truth()?)?),
            _ => return None,
        })
    }
}

struct Summariser {
    symbols: Vec<Symbol>,
    is_in_loop: bool,
    families: Vec<Family>,
}

impl Summariser {
    fn get(&self, operand: Operand) -> Symbol {
        match operand {
            Operand::Constant(word) => Symbol::of(Affine::number(word)),
            Operand::Register(register) => self.symbols[register.index()].clone(),
        }
    }

    fn forget(&mut self, ops: &[Op]) {
        ir::walk(ops, &mut |op| op.results().iter().for_each(|it| self.symbols[it.index()] = Symbol::Unknown));
    }

    /// Runs operations that are sure to be reached within a region, and gives one in which their end is.
    fn block(&mut self, ops: &[Op], mut region: Region) -> Region {
        for op in ops {
            let whole = std::slice::from_ref(op);
            let after = match op {
                Op::Copy(result, source) => {
                    self.symbols[result.index()] = self.get(*source);
                    continue;
                }
                Op::Compute { result, operation, left, right, .. } => {
                    let symbol = self.get(*left).apply(*operation, &self.get(*right));
                    self.symbols[result.index()] = symbol.unwrap_or(Symbol::Unknown);
                    continue;
                }
                Op::If { condition, then, otherwise } => self.branch(whole, *condition, [then, otherwise], &region),
                _ => {
                    match op {
                        Op::Block(_, body) => drop(self.block(body, region.clone())),
                        Op::For(each) => drop(self.each_round(each, &region)),
                        Op::Move(option) if self.is_in_loop => drop(self.add_move(option, &region)),
                        _ => {}
                    }
                    self.forget(whole);
                    None
                }
            };
            if ir::can_leave(whole) {
                region = after.unwrap_or(Region::NOWHERE);
            }
        }
        region
    }

    fn branch(&mut self, whole: &[Op], condition: Operand, ways: [&[Op]; 2], region: &Region) -> Option<Region> {
        let Some((yes, no)) = self.get(condition).truth().and_then(|yes| Some((yes.clone(), yes.not()?))) else {
            self.forget(whole);
            return None;
        };
        let before = self.symbols.clone();
        let first = self.block(ways[0], region.and(&yes).unwrap_or(Region::NOWHERE));
        let taken = std::mem::replace(&mut self.symbols, before);
        let second = self.block(ways[1], region.and(&no).unwrap_or(Region::NOWHERE));
        for (symbol, taken) in self.symbols.iter_mut().zip(taken).filter(|(symbol, taken)| *symbol != taken) {
            let either = || yes.and(&taken.truth()?)?.or(&no.and(&symbol.truth()?)?);
            *symbol = either().map_or(Symbol::Unknown, Symbol::Truth);
        }
        first.or(&second)
    }

    /// A loop that can be left early is not followed, since a round then depends on those before it.
    fn each_round(&mut self, each: &For, region: &Region) -> Option<()> {
        (!self.is_in_loop && !ir::can_leave(&each.body)).then_some(())?;
        let round = Symbol::of(Affine::variable(ROUND));
        let from = self.get(each.start).at_most(0, &round)?;
        let rounds = region.and(&from)?.and(&round.at_most((!each.inclusive).into(), &self.get(each.end))?)?;
        self.forget(&each.body);
        (self.symbols[each.variable.index()], self.is_in_loop) = (round, true);
        self.block(&each.body, rounds);
        self.is_in_loop = false;
        Some(())
    }

    fn add_move(&mut self, option: &Move, region: &Region) -> Option<()> {
        let ([Part::Call(call @ Call { target: Target::Own, .. })], false) = (&option.parts[..], option.again) else {
            return None;
        };
        let change = |(axis, word): (usize, &Operand)| self.get(*word).affine()?.plus(-1, Affine::variable(axis));
        let changes: Vec<Affine> = call.key.iter().enumerate().map(change).collect::<Option<_>>()?;
        // If a word changes by one in each round, its change serves as `t`, however the loop counts.
        let t = Affine::variable(ROUND);
        let round = match changes.iter().find(|change| change.coefficients[ROUND].abs() == 1) {
            Some(&change) => t.plus(change.coefficients[ROUND], t.plus(-1, change)?)?,
            None => t,
        };
        let changes: Vec<Affine> = changes.iter().map(|change| change.with_round(round)).collect::<Option<_>>()?;
        let step: Vec<Word> = changes.iter().map(|change| change.coefficients[ROUND]).collect();
        let is_line = changes.iter().all(|change| change.coefficients[..ROUND] == [0; ROUND]);
        (is_line && step.iter().any(|&step| step != 0)).then_some(())?;
        for case in &region.0 {
            self.families.push(Family {
                offset: changes.iter().map(|change| change.constant).collect(),
                step: step.clone(),
                domain: case.iter().map(|function| function.with_round(round)).collect::<Option<_>>()?,
            });
        }
        Some(())
    }
}
