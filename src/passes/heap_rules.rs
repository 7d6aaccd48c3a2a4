//! Proves that the body of a game on one heap is, for all large heaps, that of a take-and-break game.
//!
//! The body is run once for even heaps and once for odd ones, with the heap as `2 * m + r` for an unknown, large `m`.
//! Every value is then linear in `m`. A comparison has one answer from some `m` on, which is how guards and special
//! cases, however late, turn into the first heap that the rules hold for. Anything else ends the proof.

use super::Known;
use crate::ir::{
    self, Call, Formula, Function, GlobalId, Guard, Label, Op, Operand, Operation, Part, Target, Word, to_size,
};

/// The most operations that the analysis runs, in loops whose bounds do not depend on the heap.
const MOST_STEPS: usize = 2_000_000;
const LARGEST: i128 = 1 << 62;

/// The moves from every heap `n >= from`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeapRules {
    /// To `n - take`.
    pub takes: Vec<Word>,
    pub splits: Vec<Split>,
    /// To these very heaps.
    pub constants: Vec<Word>,
    /// Heaps that some of those moves leave as well. The rules hold only if these have the value 0.
    pub leftovers: Vec<Word>,
    /// To `nothing`.
    pub can_vanish: bool,
    pub from: Word,
}

/// To any two heaps of at least `least` that add up to `n - take`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Split {
    pub take: Word,
    pub least: Word,
    pub unequal: bool,
}

pub enum Verdict {
    Regular(HeapRules),
    /// The heaps from this one on use a `let`, which has to be evaluated first.
    Needs {
        global: GlobalId,
        from: Word,
    },
    Irregular,
}

/// `body` has been optimised for Grundy values, for one instance.
pub fn heap_rules(known: &dyn Known, body: &Function) -> Verdict {
    // The small heaps will be solved whether or not the query needs them, so none of them may run for long.
    if ir::any(&body.body, &|op| matches!(op, Op::Loop(_) | Op::Call { .. } | Op::Query(_))) {
        return Verdict::Irregular;
    }
    let (mut from, mut found) = (0, Vec::new());
    for parity in [0, 1] {
        let registers = vec![None; body.registers as usize];
        let (rules, guesses) = (HeapRules::default(), Vec::new());
        let mut analysis = Analysis { known, parity, registers, rules, guesses, steps: 0, needs: None };
        analysis.registers[body.parameters[0].index()] = Some(Linear(2, parity));
        if analysis.block(&body.body).is_none() {
            return analysis
                .needs
                .map_or(Verdict::Irregular, |global| Verdict::Needs { global, from: analysis.rules.from });
        }
        if !analysis.guesses_hold() {
            return Verdict::Irregular;
        }
        from = analysis.rules.from.max(from);
        found.push(tidy(analysis.rules));
    }
    let [even, odd] = [&found[0], &found[1]];
    // Two equal parts can be left only where what remains is even, so that parity says whether they may.
    let pairs = || even.splits.iter().zip(&odd.splits);
    let same_splits =
        even.splits.len() == odd.splits.len() && pairs().all(|(a, b)| (a.take, a.least) == (b.take, b.least));
    if !same_splits || (&even.takes, &even.constants, even.can_vanish) != (&odd.takes, &odd.constants, odd.can_vanish) {
        return Verdict::Irregular;
    }
    let splits = pairs().map(|(a, b)| if a.take % 2 == 0 { *a } else { *b }).collect();
    let leftovers = [&even.leftovers[..], &odd.leftovers].concat();
    Verdict::Regular(HeapRules { splits, leftovers, from, ..even.clone() })
}

/// Sorts the rules, and merges the splits that take the same number.
fn tidy(mut rules: HeapRules) -> HeapRules {
    for heaps in [&mut rules.takes, &mut rules.constants, &mut rules.leftovers] {
        heaps.sort_unstable();
        heaps.dedup();
    }
    rules.splits.sort_unstable();
    rules.splits.dedup_by(|later, kept| {
        kept.unequal &= later.take != kept.take || later.unequal;
        later.take == kept.take
    });
    rules
}

/// `self.0 * m + self.1`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Linear(i128, i128);

impl Linear {
    fn constant(self) -> Option<Word> {
        Word::try_from(self.1).ok().filter(|_| self.0 == 0)
    }

    fn minus(self, other: Linear) -> Linear {
        Linear(self.0 - other.0, self.1 - other.1)
    }

    /// The value after `count` changes of `step`.
    fn after(self, step: Word, count: Linear) -> Linear {
        Linear(self.0 + i128::from(step) * count.0, self.1 + i128::from(step) * count.1)
    }

    /// Rounds down.
    fn divided(self, divisor: i128) -> Option<Linear> {
        (divisor > 0 && self.0 % divisor == 0).then(|| Linear(self.0 / divisor, self.1.div_euclid(divisor)))
    }
}

struct Analysis<'a> {
    known: &'a dyn Known,
    parity: i128,
    registers: Vec<Option<Linear>>,
    rules: HeapRules,
    /// The values that were taken to be of ordinary size, each with that size.
    guesses: Vec<(Linear, Word)>,
    steps: usize,
    needs: Option<GlobalId>,
}

impl Analysis<'_> {
    fn get(&self, operand: Operand) -> Option<Linear> {
        match operand {
            Operand::Constant(word) => Some(Linear(0, word.into())),
            Operand::Register(register) => self.registers[register.index()],
        }
    }

    /// The sign that a value has for all heaps from `rules.from` on, which is raised to make it so.
    fn sign(&mut self, value: Linear) -> Option<i128> {
        if value.0 == 0 {
            return Some(value.1.signum());
        }
        let settled = (-value.1 * value.0.signum()).max(0) / value.0.abs() + 1;
        self.rules.from = self.rules.from.max(Word::try_from(2 * settled + 1).ok()?);
        Some(value.0.signum())
    }

    /// Whether the copies of loops for ordinary numbers are the ones that the first regular heap runs. Every test has
    /// the same answer for all larger heaps, so those copies then stand for the general ones too.
    fn guesses_hold(&self) -> bool {
        let m = i128::from(self.rules.from) / 2 + 1;
        self.guesses.iter().all(|&(value, bound)| (value.0 * m + value.1).abs() <= bound.into())
    }

    /// `None` ends the proof; a label is one that is being left.
    fn block(&mut self, ops: &[Op]) -> Option<Option<Label>> {
        for op in ops {
            self.steps = Some(self.steps + 1).filter(|&steps| steps < MOST_STEPS)?;
            let left = match op {
                Op::If { condition, then, otherwise } => {
                    self.block(if self.get(*condition)?.constant()? != 0 { then } else { otherwise })?
                }
                Op::Block(label, body) => self.block(body)?.filter(|left| left != label),
                Op::Exit(label) => Some(*label),
                Op::For(each) => {
                    let (start, end) = (self.get(each.start)?, self.get(each.end)?);
                    let (count, mut left) =
                        (self.count(end.minus(start).minus(Linear(0, -i128::from(each.inclusive))))?.constant()?, None);
                    for round in 0..count.min(MOST_STEPS as Word) {
                        self.registers[each.variable.index()] = Some(Linear(start.0, start.1 + i128::from(round)));
                        self.steps += 1;
                        left = self.block(&each.body)?;
                        if left.is_some() {
                            break;
                        }
                    }
                    (self.steps < MOST_STEPS).then_some(left)?
                }
                _ => self.simple(op).map(|()| None)?,
            };
            if left.is_some() {
                return Some(left);
            }
        }
        Some(None)
    }

    /// A number of rounds, which is zero if it comes out negative.
    fn count(&mut self, count: Linear) -> Option<Linear> {
        Some(if self.sign(count)? > 0 { count } else { Linear(0, 0) })
    }

    fn simple(&mut self, op: &Op) -> Option<()> {
        let word = |operand| self.get(operand)?.constant();
        let value = match *op {
            Op::Copy(_, source) => self.get(source)?,
            Op::Compute { operation, left, right, .. } => self.compute(operation, self.get(left)?, self.get(right)?)?,
            Op::Length { list, width, .. } => Linear(0, (self.known.words(word(list)?).len() / width) as i128),
            Op::Load { list, offset, .. } => {
                Linear(0, (*self.known.words(word(list)?).get(to_size(word(offset)?))?).into())
            }
            Op::Retain(_) | Op::Release(_) => return Some(()),
            Op::Require(global, _) => {
                self.needs = Some(global);
                return None;
            }
            Op::Move(ref option) => {
                let heaps =
                    option.parts.iter().map(|part| if let Part::Call(call) = part { self.heap(call) } else { None });
                return self.add_move(&heaps.collect::<Option<Vec<_>>>()?);
            }
            Op::Run(ref run) => {
                let (count, first) = (
                    self.count(self.get(run.count)?)?,
                    run.parts.iter().map(|call| self.heap(call)).collect::<Option<Vec<_>>>()?,
                );
                return match &run.formula {
                    Some(formula) => self.add_formula(first[0], formula, run.guard.as_ref(), count.constant()?),
                    None => self.add_run(&first, &run.steps.concat(), count),
                };
            }
            _ => return None,
        };
        self.registers[op.results()[0].index()] = Some(value);
        (value.0 == 0 || (value.0.abs() < 1 << 20 && value.1.abs() < LARGEST)).then_some(())
    }

    fn compute(&mut self, operation: Operation, a: Linear, b: Linear) -> Option<Linear> {
        let truth = |truth: bool| Linear(0, truth.into());
        Some(match (operation, a.constant(), b.constant()) {
            (_, Some(a), Some(b)) => Linear(0, operation.apply(a, b)?.into()),
            (Operation::Within, _, Some(bound)) => {
                self.guesses.push((a, bound));
                truth(true)
            }
            (Operation::Add, ..) => Linear(a.0 + b.0, a.1 + b.1),
            (Operation::Subtract, ..) => a.minus(b),
            (Operation::Multiply, Some(factor), _) => Linear(0, 0).after(factor, b),
            (Operation::Multiply, _, Some(factor)) => Linear(0, 0).after(factor, a),
            (Operation::Divide | Operation::DivideNatural, _, Some(divisor)) => a.divided(divisor.into())?,
            (Operation::ShiftRight, _, Some(1)) => a.divided(2)?,
            (Operation::Remainder | Operation::RemainderNatural, _, Some(2)) | (Operation::And, _, Some(1)) => {
                a.minus(Linear(0, 0).after(2, a.divided(2)?))
            }
            (Operation::Min | Operation::Max, ..) => {
                if (self.sign(a.minus(b))? < 0) == (operation == Operation::Min) {
                    a
                } else {
                    b
                }
            }
            (Operation::Abs, ..) => Linear(0, 0).after(self.sign(a)? as Word, a),
            (Operation::Equal | Operation::NotEqual, ..) => {
                truth((self.sign(a.minus(b))? == 0) == (operation == Operation::Equal))
            }
            (Operation::Less, ..) => truth(self.sign(a.minus(b))? < 0),
            (Operation::LessOrEqual, ..) => truth(self.sign(a.minus(b))? <= 0),
            _ => return None,
        })
    }

    fn heap(&self, call: &Call) -> Option<Linear> {
        if call.target == Target::Own { self.get(*call.key[..].first()?) } else { None }
    }

    /// How much smaller than the whole heap a size is, if that is a constant.
    fn taken(&self, size: Linear) -> Option<Word> {
        Linear(2, self.parity).minus(size).constant()
    }

    fn add_move(&mut self, heaps: &[Linear]) -> Option<()> {
        match *heaps {
            [] => self.rules.can_vanish = true,
            [heap] if heap.0 == 0 => self.rules.constants.push(heap.constant()?),
            [heap] => self.rules.takes.push(self.taken(heap).filter(|&take| take > 0)?),
            [leftover @ Linear(0, _), heap] | [heap, leftover @ Linear(0, _)] => {
                self.rules.leftovers.push(leftover.constant()?);
                return self.add_move(&[heap]);
            }
            _ => return None,
        }
        Some(())
    }

    fn add_formula(&mut self, first: Linear, formula: &Formula, guard: Option<&Guard>, count: Word) -> Option<()> {
        let known = self.known;
        let at = |base: Linear, formula: &Formula, round| {
            base.after(formula.at(round, |list| known.words(list)), Linear(0, 1))
        };
        for round in 0..count {
            self.steps = Some(self.steps + 1).filter(|&steps| steps < MOST_STEPS)?;
            match guard {
                Some(guard) if self.sign(at(self.get(guard.base)?, &guard.formula, round))? < 0 => {
                    if guard.breaks {
                        break;
                    }
                }
                _ => self.add_move(&[at(first, formula, round)])?,
            }
        }
        Some(())
    }

    fn add_run(&mut self, first: &[Linear], steps: &[Word], count: Linear) -> Option<()> {
        if let Some(count) = count.constant() {
            self.steps = Some(self.steps.saturating_add(to_size(count))).filter(|&steps| steps < MOST_STEPS)?;
            let heaps = |round: Word| {
                first
                    .iter()
                    .zip(steps)
                    .map(|(heap, &step)| heap.after(step, Linear(0, round.into())))
                    .collect::<Vec<_>>()
            };
            return (0..count).try_for_each(|round| self.add_move(&heaps(round)));
        }
        let (rising, falling) = match (first, steps) {
            (&[a, b], [1, -1]) | (&[b, a], [-1, 1]) => (a, b),
            _ => return None,
        };
        let (total, last_round) = (Linear(rising.0 + falling.0, rising.1 + falling.1), count.minus(Linear(0, 1)));
        // The smaller part is least at one end of the run, and largest at the other or in the middle.
        let ends = [rising, falling.after(-1, last_round)];
        let least = ends.iter().filter_map(|end| end.constant()).min()?;
        let (half, tops) = (total.divided(2)?, [rising.after(1, last_round), falling]);
        let mut largest = half;
        for top in tops {
            largest = if self.sign(top.minus(largest))? < 0 { top } else { largest };
        }
        let is_even = total == Linear(0, 0).after(2, half);
        let unequal = match half.minus(largest).constant()? {
            0 => false,
            1 if is_even => true,
            _ => return None,
        };
        // However short the run is for the heaps that the rules hold for, it reaches the least part.
        self.sign(largest.minus(Linear(0, least.into())))?;
        let take = self.taken(total).filter(|_| ends.iter().all(|end| end.0 >= 0))?;
        self.rules.splits.push(Split { take, least, unequal });
        Some(())
    }
}
