//! Translates loops, with their charges to the budget and their looks at the stop flag.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::callbacks;
use super::translate::Translator;
use crate::ir::{self, For, Op, Primitive, Routine, Word};
use crate::machine::{Unit, abi};
use crate::platform::watchdog;

/// A loop of no more rounds than this leaves it to its surroundings to look at the stop flag. One over the bits of
/// a word has up to 65.
const UNWATCHED_ROUNDS: u64 = 80;
/// Loops that call nothing count their rounds in a register, and look at the flag after this many.
const COUNTED_ROUNDS: Word = 256;
const STRETCH: Word = 1 << 16;
/// Where polls are counted, a charge counts as one, and one more for each time that it has this many bits of steps.
const STEP_BITS_IN_POLL: Word = 10;

fn may_take_long(op: &Op) -> bool {
    match op {
        Op::Routine(call) => !matches!(call.routine, Routine::Primitive(Primitive::Character)),
        _ => matches!(op, Op::Call { .. } | Op::Run(_)),
    }
}

impl Translator<'_, '_> {
    pub fn endless_loop(&mut self, body: &[Op]) {
        self.counting_rounds(body, |it| {
            let [head] = it.blocks();
            it.continue_in(head);
            it.ops(body);
            // Many loops are left in their first round.
            it.count_round();
            it.go(head);
        });
    }

    pub fn counted_loop(&mut self, each: &For) {
        self.counting_rounds(&each.body, |it| it.for_loop(each));
    }

    /// Emits a loop with this body. The outermost that calls nothing starts a count for all those in it.
    fn counting_rounds(&mut self, body: &[Op], emit: impl FnOnce(&mut Self)) {
        let outer = self.rounds;
        self.is_before_moves &= !ir::any(body, &|op| matches!(op, Op::Move(_) | Op::Run(_)));
        if outer.is_none() && !ir::any(body, &may_take_long) {
            let (rounds, all) = (self.builder.declare_var(I64), self.constant(COUNTED_ROUNDS));
            self.builder.def_var(rounds, all);
            self.rounds = Some(rounds);
        }
        emit(self);
        self.rounds = outer;
    }

    fn count_round(&mut self) {
        let Some(rounds) = self.rounds else { return self.spend_fixed(1) };
        let before = self.builder.use_var(rounds);
        let left = self.builder.ins().iadd_imm_s(before, -1);
        self.builder.def_var(rounds, left);
        let is_due = self.is(left, 0);
        self.rarely(is_due, |it| {
            let all = it.constant(COUNTED_ROUNDS);
            it.spend(all);
            it.builder.def_var(rounds, all);
        });
    }

    /// A loop whose rounds are all quick runs in stretches, and looks at the stop flag only between them.
    fn for_loop(&mut self, each: &For) {
        let ([stretch, head, done], start, end) = (self.blocks(), self.get(each.start), self.get(each.end));
        let (first, number) =
            (self.builder.append_block_param(stretch, I64), self.builder.append_block_param(head, I64));
        let order = if each.inclusive { IntCC::SignedLessThanOrEqual } else { IntCC::SignedLessThan };
        let has_rounds = self.builder.ins().icmp(order, start, end);
        // The bound after the last round may wrap round, so only differences from it are tested.
        let after = self.builder.ins().iadd_imm_s(end, Word::from(each.inclusive));
        self.builder.ins().brif(has_rounds, stretch, &[start.into()], done, &[]);

        self.builder.switch_to_block(stretch);
        let is_quick = !ir::any(&each.body, &|op| matches!(op, Op::For(_) | Op::Loop(_)) || may_take_long(op));
        // One pass over a list is short enough for the look at the flag to be left to what is round it.
        let is_over_list = each.start == 0.into() && each.end.register().is_some_and(|end| self.lengths.contains(&end));
        let in_stretches = is_quick && !is_over_list && each.most_rounds.is_none_or(|rounds| rounds > STRETCH as u64);
        let mut bound = after;
        if in_stretches {
            let (more, most) = (self.builder.ins().bnot(first), self.constant(STRETCH - 1));
            let more = self.builder.ins().iadd(after, more);
            let more = self.builder.ins().umin(more, most);
            let last = self.builder.ins().iadd(first, more);
            bound = self.builder.ins().iadd_imm_s(last, 1);
        }
        if is_quick && each.most_rounds.is_none_or(|rounds| rounds > UNWATCHED_ROUNDS) {
            let rounds = self.builder.ins().isub(bound, first);
            if is_over_list { _ = self.charge(rounds) } else { self.spend(rounds) }
        }
        self.builder.ins().jump(head, &[first.into()]);

        self.builder.switch_to_block(head);
        self.set(each.variable, number);
        let outer = self.unwatched;
        match each.most_rounds.map(|rounds| rounds.saturating_mul(outer)) {
            Some(rounds @ ..=UNWATCHED_ROUNDS) if matches!(self.unit, Unit::Body(..)) => self.unwatched = rounds,
            _ if is_quick => {}
            _ => self.count_round(),
        }
        self.ops(&each.body);
        self.unwatched = outer;
        let next = self.builder.ins().iadd_imm_s(number, 1);
        // Where few rounds are left, the sign of the difference tells; that lets the old number die at once.
        let ahead = self.builder.ins().isub(next, bound);
        self.repeat_if(if is_quick { IntCC::SignedLessThan } else { IntCC::NotEqual }, ahead, next, head);
        if in_stretches {
            let ahead = self.builder.ins().isub(next, after);
            self.repeat_if(IntCC::NotEqual, ahead, next, stretch);
        }
        self.continue_in(done);
    }

    /// Starts round `next` if `ahead` compares in this way with zero.
    fn repeat_if(&mut self, order: IntCC, ahead: Value, next: Value, head: Block) {
        let ([out], has_more) = (self.blocks(), self.builder.ins().icmp_imm_s(order, ahead, 0));
        self.builder.ins().brif(has_more, head, &[next.into()], out, &[]);
        self.builder.switch_to_block(out);
    }

    pub fn spend_fixed(&mut self, steps: Word) {
        let steps = self.constant(steps);
        self.spend(steps);
    }

    /// Charges the budget, and gives what is left.
    fn charge(&mut self, steps: Value) -> Value {
        let before = self.load(self.machine_address, abi::machine::STEPS);
        let left = self.builder.ins().isub(before, steps);
        self.store(left, self.machine_address, abi::machine::STEPS);
        if let Some(countdown) = self.countdown() {
            let (before, more) = (self.load(countdown, 0), self.builder.ins().ushr_imm_s(steps, STEP_BITS_IN_POLL));
            let polls = self.builder.ins().iadd_imm_s(more, 1);
            let after = self.builder.ins().isub(before, polls);
            self.store(after, countdown, 0);
        }
        left
    }

    /// The address of the number of polls before the next round, if the watchdog has no thread to make its rounds.
    fn countdown(&mut self) -> Option<Value> {
        watchdog::countdown_address().map(|address| self.constant(address as Word))
    }

    /// Charges the budget, and looks at the stop flag. That load is atomic, so it is never merged with an earlier one.
    fn spend(&mut self, steps: Value) {
        let left = self.charge(steps);
        let is_spent = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, left, 0);
        self.divert(is_spent, self.stopped);
        if let Some(countdown) = self.countdown() {
            let polls = self.load(countdown, 0);
            let is_due = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, polls, 0);
            return self
                .rarely(is_due, |it| drop(it.callback(callbacks::poll as *const (), None, it.function, &[], 0)));
        }
        let address = self.constant(self.machine.stop.flag_address() as Word);
        let flag = self.builder.ins().atomic_load(I8, MemFlagsData::trusted(), address);
        self.divert(flag, self.stopped);
    }
}
