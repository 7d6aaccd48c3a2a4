//! Translates the moves of a body that folds them. One whose result is in a dense table is inline. Anything else goes
//! to `solve::step`, which is the definition of what a move means.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};

use super::translate::{Translator, load};
use super::{batches, callbacks};
use crate::data::Outcome;
use crate::ir::{Call, Ending, Fold, Move, Op, Operand, Part, Run, Target, Word};
use crate::machine::{End, GRUNDY_BIT, MASK_IS_FULL, Mode, SMALL_VALUES, Unit, WON, abi, status};
use crate::solve::fold::{self, VICTORY};
use crate::solve::scan::NO_MOVE;

/// Where a body keeps what it has folded.
#[derive(Clone, Copy)]
pub enum Folding {
    Nothing,
    /// Grundy values, as the bits of a word.
    Mask(Variable),
    /// Grundy values, in the solver's set.
    Marks {
        address: Value,
        stamp: Value,
    },
    /// The best result so far, and whether there has been a move.
    Best {
        best: Variable,
        moved: Variable,
    },
}

impl Folding {
    pub fn new(builder: &mut FunctionBuilder, unit: Unit, machine: Value, takes_mex: bool) -> Folding {
        let mut variable = || builder.declare_var(I64);
        match unit {
            Unit::Body(_, Mode::Fold(Fold::Score | Fold::Outcome | Fold::Misere)) => {
                Folding::Best { best: variable(), moved: variable() }
            }
            Unit::Body(_, Mode::Fold(Fold::Grundy)) if takes_mex => Folding::Mask(variable()),
            Unit::Body(_, Mode::Fold(Fold::Grundy)) => {
                let address = load(builder, machine, abi::machine::MARKS);
                let stamp = builder.ins().uload8(I64, MemFlagsData::trusted(), machine, abi::machine::STAMP as i32);
                Folding::Marks { address, stamp }
            }
            _ => Folding::Nothing,
        }
    }
}

impl Translator<'_, '_> {
    pub fn start_folding(&mut self) {
        let is_score = matches!(self.unit, Unit::Body(_, Mode::Fold(Fold::Score)));
        let (zero, least) = (self.constant(0), self.constant(if is_score { Word::MIN } else { Outcome::Lose as Word }));
        match self.folding {
            Folding::Mask(mask) => {
                self.builder.def_var(mask, zero);
                self.batch = self.open_batch(mask);
            }
            Folding::Best { best, moved } => {
                self.builder.def_var(best, least);
                self.builder.def_var(moved, zero);
            }
            Folding::Nothing | Folding::Marks { .. } => {}
        }
    }

    /// The result of a body that has run to its end.
    pub fn folded(&mut self) -> Option<Value> {
        if let Some(batch) = self.batch {
            self.look_up_batch(batch);
        }
        Some(match (self.folding, self.unit) {
            (Folding::Nothing, _) => return None,
            (Folding::Marks { .. }, _) => self.constant(0),
            (Folding::Mask(mask), _) => {
                let mask = self.builder.use_var(mask);
                let missing = self.builder.ins().bnot(mask);
                let least = self.builder.ins().ctz(missing);
                let is_full = self.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThanOrEqual, least, 63);
                self.rarely(is_full, |it| {
                    let full = it.constant(MASK_IS_FULL);
                    it.settle(full);
                    it.start_unreachable();
                });
                least
            }
            (Folding::Best { best, .. }, Unit::Body(_, Mode::Fold(Fold::Outcome))) => self.builder.use_var(best),
            (Folding::Best { best, moved }, unit) => {
                let (best, moved) = (self.builder.use_var(best), self.builder.use_var(moved));
                let stalemate = self.constant(if let Unit::Body(_, Mode::Fold(Fold::Misere)) = unit {
                    Outcome::Win as Word
                } else {
                    0
                });
                self.builder.ins().select(moved, best, stalemate)
            }
        })
    }

    /// Ends the body with this result.
    pub fn settle(&mut self, result: Value) {
        if let Some(fill) = self.fill {
            self.builder.ins().jump(fill.solved, &[result.into()]);
        } else {
            self.store(result, self.results, 0);
            self.leave_with(status::DONE);
        }
    }

    /// No move comes before an ending, so a set of Grundy values is still empty here, and its mex is 0.
    pub fn end(&mut self, op: &Op, ending: Ending, points: Operand) {
        let result = match self.unit {
            Unit::Body(_, Mode::Fold(Fold::Score)) if matches!(ending, Ending::Lose | Ending::Score) => Some(points),
            Unit::Body(_, Mode::Fold(fold)) if ending != Ending::Score => {
                fold::of_ending(fold, End { ending, points: 0, span: None }).ok().map(Operand::Constant)
            }
            _ => None,
        };
        if let Some(result) = result {
            let result = self.get(result);
            self.settle(result);
        } else if let Some(fill) = self.fill {
            self.builder.ins().jump(fill.stopped, &[]);
        } else {
            self.perform_whole(op);
            self.leave_with(status::ENDED);
        }
        self.start_unreachable();
    }

    /// Ends the body with this result if the condition holds.
    fn settle_if(&mut self, condition: Value, result: Word) {
        let [settled, next] = self.blocks();
        self.builder.ins().brif(condition, settled, &[], next, &[]);
        self.builder.switch_to_block(settled);
        let result = self.constant(result);
        self.settle(result);
        self.builder.switch_to_block(next);
    }

    pub fn make_move(&mut self, op: &Op, option: &Move) {
        let Unit::Body(_, Mode::Fold(fold)) = self.unit else { return self.list_move(op, option) };
        if let Some(batch) = self.batch
            && let Some(parts) = batches::parts_of(option)
        {
            return self.add_to_batch(batch, &parts);
        }
        let calls = option
            .parts
            .iter()
            .map(|part| if let Part::Call(call) = part { Some((self.table(call, fold)?, call)) } else { None });
        let calls: Option<Vec<(Value, &Call)>> = calls.collect();
        let in_general = |it: &mut Self| {
            let words = it.operands(op);
            it.callback(callbacks::worth as *const (), it.own_table(), option, &words, 1)[0]
        };
        match (fold, calls.as_deref()) {
            (Fold::Grundy, Some(parts @ &[(table, call)])) if self.may_be_dense(call) => {
                let hit = |it: &mut Self, raw, miss| it.mark_hits(parts, |_, _, _| raw, miss);
                self.hit_or_solved((table, call, fold), hit, Self::mark_any);
            }
            (Fold::Grundy, Some(calls)) => {
                let slow = |it: &mut Self| {
                    // A part that wins at once is all ones, and makes the total so too.
                    let mut sums = [it.constant(0); 2];
                    for &(table, call) in calls {
                        let value = it.result_of(table, call, fold);
                        sums = [it.builder.ins().bxor(sums[0], value), it.builder.ins().bor(sums[1], value)];
                    }
                    let won = it.builder.ins().sshr_imm_s(sums[1], 63);
                    let value = it.builder.ins().bor(sums[0], won);
                    it.mark_any(value);
                };
                if !calls.iter().all(|(_, call)| self.may_be_dense(call)) {
                    return slow(self);
                }
                let fast =
                    |it: &mut Self, miss| it.mark_hits(calls, |it, table, call| it.cell(table, call, fold, miss), miss);
                self.inline_or_solved(fast, slow);
            }
            (Fold::Grundy, None) => {
                let slow = |it: &mut Self| {
                    let value = in_general(it);
                    let is_victory = it.is(value, VICTORY);
                    it.settle_if(is_victory, WON);
                    it.mark_any(value);
                };
                match &option.parts[..] {
                    [Part::Keys(call)] if self.may_be_dense(call) && !matches!(call.target, Target::Game(..)) => {
                        let fast = |it: &mut Self, miss| {
                            let total = it.xor_of_keys(call, miss);
                            it.mark_small(total);
                        };
                        self.fast_or_slow(fast, slow);
                    }
                    _ => slow(self),
                }
            }
            (_, Some(&[(table, call)])) => {
                let rest = self.result_of(table, call, fold);
                let result = self.for_mover(fold, option, rest, in_general);
                self.prefer(fold, result);
            }
            _ => {
                let result = in_general(self);
                self.prefer(fold, result);
            }
        }
    }

    pub fn make_run(&mut self, op: &Op, run: &Run) {
        let words = self.operands(op);
        if run.gain.is_some() {
            let best = self.callback(callbacks::best_of_run as *const (), self.own_table(), run, &words, 1)[0];
            return self.prefer(Fold::Score, best);
        }
        let Unit::Body(_, Mode::Fold(fold @ (Fold::Outcome | Fold::Misere))) = self.unit else {
            self.callback(callbacks::mark_run as *const (), self.own_table(), run, &words, 0);
            return;
        };
        let best = self.callback(callbacks::best_of_run as *const (), self.own_table(), run, &words, 1)[0];
        let ([after], is_empty) = (self.blocks(), self.is(best, NO_MOVE));
        self.divert(is_empty, after);
        self.prefer(fold, best);
        self.continue_in(after);
    }

    /// Turns the result for the next player into the mover's. `in_general` reports an overflow.
    fn for_mover(
        &mut self,
        fold: Fold,
        option: &Move,
        rest: Value,
        in_general: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if fold != Fold::Score {
            let win = self.constant(Outcome::Win as Word);
            return if option.again { rest } else { self.builder.ins().isub(win, rest) };
        }
        let gain = self.get(option.gain);
        let (total, overflows) = if option.again {
            self.builder.ins().sadd_overflow(gain, rest)
        } else {
            self.builder.ins().ssub_overflow(gain, rest)
        };
        self.fail_if(overflows, |it| _ = in_general(it));
        total
    }

    fn prefer(&mut self, fold: Fold, result: Value) {
        let Folding::Best { best, moved } = self.folding else { return };
        if fold != Fold::Score {
            let wins = self.is(result, Outcome::Win as Word);
            self.settle_if(wins, Outcome::Win as Word);
        }
        let (so_far, one) = (self.builder.use_var(best), self.constant(1));
        let better = if std::mem::take(&mut self.is_before_moves) {
            result
        } else if fold == Fold::Score {
            self.builder.ins().smax(so_far, result)
        } else {
            self.builder.ins().bor(so_far, result)
        };
        self.builder.def_var(best, better);
        self.builder.def_var(moved, one);
    }

    /// Adds the xor of the Grundy values of some calls. Goes to `miss` unless all are in their cells.
    fn mark_hits(&mut self, calls: &[(Value, &Call)], cell: impl Fn(&mut Self, Value, &Call) -> Value, miss: Block) {
        let mut total = self.constant(0);
        if let Folding::Mask(mask) = self.folding
            && calls.iter().all(|(_, call)| call.target == Target::Own)
        {
            // While a body has a mask its own values fit in that, and a shift reads only the low bits of their cells.
            for &(table, call) in calls {
                let raw = cell(self, table, call);
                let value = self.builder.ins().iadd_imm_s(raw, -(GRUNDY_BIT as Word));
                let is_other = self.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, value, 63);
                self.divert(is_other, miss);
                total = self.builder.ins().bxor(total, raw);
            }
            return self.set_bit(mask, total);
        }
        for &(table, call) in calls {
            let raw = cell(self, table, call);
            let value = self.decode(raw, Fold::Grundy, miss);
            total = self.builder.ins().bxor(total, value);
        }
        self.mark_small(total);
    }

    fn set_bit(&mut self, mask: Variable, place: Value) {
        let (one, old) = (self.constant(1), self.builder.use_var(mask));
        let bit = self.builder.ins().ishl(one, place);
        let new = self.builder.ins().bor(old, bit);
        self.builder.def_var(mask, new);
    }

    /// Adds a Grundy value that fits in a cell; to a mask, any value, since its top bit takes all the large ones.
    fn mark_small(&mut self, value: Value) {
        match self.folding {
            Folding::Mask(mask) => {
                let top = self.constant(63);
                let place = self.builder.ins().umin(value, top);
                self.set_bit(mask, place);
            }
            Folding::Marks { address, stamp } => {
                let mark = self.builder.ins().iadd(address, value);
                self.builder.ins().istore8(MemFlagsData::trusted(), stamp, mark, 0);
            }
            Folding::Nothing | Folding::Best { .. } => {}
        }
    }

    fn mark_any(&mut self, value: Value) {
        if let Folding::Mask(_) = self.folding {
            return self.mark_small(value);
        }
        let fast = |it: &mut Self, other| {
            let is_other = it.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThanOrEqual, value, SMALL_VALUES as Word);
            it.divert(is_other, other);
            it.mark_small(value);
        };
        self.fast_or_slow(fast, |it| drop(it.callback(callbacks::mark as *const (), None, &(), &[value], 0)));
    }
}
