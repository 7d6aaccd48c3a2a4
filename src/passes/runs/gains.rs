//! What a loop of moves for scores needs beside its keys: gains that are linear, read from a list that never changes,
//! or a running total of such a list.
//!
//! Their indices and sizes are tested before the runs. If a test fails, the loop is run as it was written, which repeats
//! some moves to no harm, and reports any error at its place.

use super::forms::{Form, Linear};
use super::{Converter, ENDLESS, Rounds};
use crate::ir::{For, Gain, Items, Move, Op, Operand, Operation, Register, Run, Word};

/// With the words of a list adding up to less than this in size, and the rest of a gain too, nothing overflows.
const MODERATE: Word = 1 << 58;

impl Converter<'_> {
    pub(super) fn convert_for_scores(mut self, each: &For, rounds: &Rounds, least: Word) -> Option<Vec<Op>> {
        let is_short = self.compute(Operation::Less, self.count, least.into());
        self.give_up_if(is_short);
        self.body(&each.body, rounds)?;
        let done = self.function.label();
        self.ops.push(Op::Exit(done));
        let both = vec![Op::Block(self.as_written, self.ops), Op::For(Box::new(each.clone()))];
        (self.runs > 0).then(|| vec![Op::Block(done, both)])
    }

    fn give_up_if(&mut self, condition: Operand) {
        self.ops.push(Op::If { condition, then: vec![Op::Exit(self.as_written)], otherwise: Vec::new() });
    }

    fn at_round(&mut self, value: Linear, round: Operand) -> Operand {
        let change = self.compute(Operation::Multiply, round, value.slope.into());
        self.compute(Operation::Add, value.first, change)
    }

    /// The last of some rounds, and whether there are any.
    fn last_round(&mut self, rounds: &Rounds) -> (Operand, Operand) {
        let to = if rounds.to == ENDLESS { self.count } else { rounds.to };
        (self.compute(Operation::Subtract, to, 1.into()), self.compute(Operation::Less, rounds.from, to))
    }

    /// Gives up unless a word is below the bound in size.
    fn require_moderate(&mut self, word: Operand) {
        let is_moderate = self.compute(Operation::Within, word, MODERATE.into());
        let is_large = self.compute(Operation::Equal, is_moderate, 0.into());
        self.give_up_if(is_large);
    }

    pub(super) fn has_items(&self, operands: [Operand; 2]) -> bool {
        operands.into_iter().any(|operand| matches!(self.form(operand), Form::Items(..) | Form::Total))
    }

    /// Converts a read of a list, and the operations after it.
    pub(super) fn read_item(
        &mut self,
        result: Register,
        list: Word,
        offset: Operand,
        rest: &[Op],
        rounds: &Rounds,
    ) -> Option<()> {
        let size = self.known.words(list).iter().try_fold(0u64, |size, word| size.checked_add(word.unsigned_abs()))?;
        let is_plain = size < MODERATE as u64 && rounds.guard.is_none() && self.counts.get(result.index()) == Some(&1);
        let (Linear { first, slope }, (_, has_rounds)) =
            (self.linear(offset).filter(|_| is_plain)?, self.last_round(rounds));
        self.when(has_rounds, |it| {
            let form = if slope == 0 {
                let item = it.function.register();
                it.ops.push(Op::Load { result: item, list: list.into(), offset: first });
                Form::Linear(Linear { first: item.into(), slope: 0 })
            } else {
                Form::Items(
                    Linear { first: 0.into(), slope: 0 },
                    Items { list, sign: 1, first, step: slope, from: None },
                )
            };
            it.forms.insert(result, form);
            it.body(rest, rounds)
        })
    }

    /// The form of an operation that may fail, or that has a term from a list.
    pub(super) fn combine_gains(
        &mut self,
        result: Register,
        operation: Operation,
        [left, right]: [Operand; 2],
        rounds: &Rounds,
    ) -> Option<Form> {
        let sign = if operation == Operation::Subtract { -1 } else { 1 };
        match (operation, self.form(left), self.form(right)) {
            (Operation::Index, Form::Linear(index), Form::Linear(Linear { first: length, slope: 0 })) => {
                let (last, has_rounds) = self.last_round(rounds);
                self.require_moderate(index.first);
                for round in [rounds.from, last] {
                    let index = self.at_round(index, round);
                    let outside = [(Operation::Less, index, 0.into()), (Operation::LessOrEqual, length, index)];
                    let [below, above] = outside.map(|(order, a, b)| self.compute(order, a, b));
                    let is_outside = self.compute(Operation::Or, below, above);
                    let fails = self.compute(Operation::And, is_outside, has_rounds);
                    self.give_up_if(fails);
                }
                Some(Form::Linear(index))
            }
            (Operation::Add | Operation::Subtract, Form::Total, Form::Items(Linear { first, slope: 0 }, items))
            | (Operation::Add, Form::Items(Linear { first, slope: 0 }, items), Form::Total) => {
                let [total, next] = self.total?;
                let is_whole = next == result && rounds.from == Operand::Constant(0) && first == Operand::Constant(0);
                (is_whole && items.from.is_none() && items.step.abs() == 1).then_some(())?;
                self.require_moderate(total.into());
                // Going up, the sum ends after the item of the round; going down, it starts after the first.
                let after = self.compute(Operation::Add, items.first, 1.into());
                let (first, from) = if items.step == 1 { (after, items.first) } else { (items.first, after) };
                let items = Items { sign: sign * items.sign * items.step, first, from: Some(from), ..items };
                Some(Form::Items(Linear { first: total.into(), slope: 0 }, items))
            }
            (Operation::Add | Operation::Subtract, Form::Items(a, items), Form::Linear(b)) => {
                Some(Form::Items(self.add(a, operation, b)?, items))
            }
            (Operation::Add | Operation::Subtract, Form::Linear(a), Form::Items(b, items)) => {
                Some(Form::Items(self.add(a, operation, b)?, Items { sign: sign * items.sign, ..items }))
            }
            _ => None,
        }
    }

    fn add(&mut self, a: Linear, operation: Operation, b: Linear) -> Option<Linear> {
        [a.first, b.first].into_iter().for_each(|word| self.require_moderate(word));
        let slope = operation.apply(a.slope, b.slope).filter(|slope| slope.abs() <= 1 << 20)?;
        Some(Linear { first: self.compute(operation, a.first, b.first), slope })
    }

    /// Takes the operation that sets the running total. The variable itself is left as it was before the loop.
    pub(super) fn change_total(&mut self, op: &Op) -> Option<()> {
        let &Op::Copy(total, next) = op else { return None };
        let form @ Form::Items(Linear { first, slope: 0 }, Items { from: Some(_), .. }) = self.form(next) else {
            return None;
        };
        (first == total.into()).then(|| drop(self.forms.insert(total, form)))
    }

    pub(super) fn run_for_scores(&mut self, run: Run, option: &Move, rounds: &Rounds) -> Option<()> {
        let (linear, items) = match self.form(option.gain) {
            _ if run.formula.is_some() || run.parts.len() != 1 => return None,
            Form::Linear(linear) => (linear, None),
            Form::Items(linear, items) => (linear, Some(items)),
            _ => return None,
        };
        let has_rounds = self.compute(Operation::Less, 0.into(), run.count);
        self.when(has_rounds, |it| {
            it.require_moderate(linear.first);
            let items = items.map(|items| Items {
                first: it.at_round(Linear { first: items.first, slope: items.step }, rounds.from),
                ..items
            });
            let gain = Gain { first: it.at_round(linear, rounds.from), slope: linear.slope, items, span: option.span };
            it.ops.push(Op::Run(Box::new(Run { gain: Some(gain), ..run })));
            Some(())
        })
    }
}
