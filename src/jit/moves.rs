//! Translates moves and queries. A hit in a dense table is inline: index, load, fold. Anything else goes to the
//! runtime, whose `step` module is the definition of what a move means.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};

use super::callbacks;
use super::translate::Translator;
use crate::data::Outcome;
use crate::ir::{Call, Fold, Move, Op, Part, Query, Target, Word};
use crate::runtime::{Mode, Unit, status};
use crate::solve::{GRUNDY_BIT, SMALL_VALUES, Stored, Table, VICTORY, WON};
use crate::store::{MOST_AXES, SOLVED};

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
    pub fn new(builder: &mut FunctionBuilder, unit: Unit, results: Value, takes_mex: bool) -> Folding {
        let mut variable = |start: Word| {
            let (variable, start) = (builder.declare_var(I64), builder.ins().iconst(I64, start));
            builder.def_var(variable, start);
            variable
        };
        match unit {
            Unit::Function(_) | Unit::Body(_, Mode::List { .. } | Mode::Count | Mode::Fold(Fold::Memo)) => {
                Folding::Nothing
            }
            Unit::Body(_, Mode::Fold(Fold::Score)) => Folding::Best { best: variable(Word::MIN), moved: variable(0) },
            Unit::Body(_, Mode::Fold(Fold::Outcome | Fold::Misere)) => {
                Folding::Best { best: variable(Outcome::Lose as Word), moved: variable(0) }
            }
            Unit::Body(..) if takes_mex => Folding::Mask(variable(0)),
            Unit::Body(..) => {
                let [address, stamp] =
                    [0, 8].map(|offset| builder.ins().load(I64, MemFlagsData::trusted(), results, offset));
                Folding::Marks { address, stamp }
            }
        }
    }
}

impl Translator<'_, '_> {
    /// Stores the result of a body that has run to its end.
    pub fn store_folded(&mut self) {
        let result = match (self.folding, self.unit) {
            (Folding::Nothing, _) => return,
            (Folding::Marks { .. }, _) => self.constant(0),
            (Folding::Mask(mask), _) => {
                let mask = self.builder.use_var(mask);
                let missing = self.builder.ins().bnot(mask);
                self.builder.ins().ctz(missing)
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
        };
        self.store(result, self.results, 0);
    }

    /// Ends the body with this result if the condition holds.
    fn settle_if(&mut self, condition: Value, result: Word) {
        let [settled, next] = self.blocks();
        self.builder.ins().brif(condition, settled, &[], next, &[]);
        self.builder.switch_to_block(settled);
        let result = self.constant(result);
        self.store(result, self.results, 0);
        self.leave_with(status::DONE);
        self.builder.switch_to_block(next);
    }

    /// The address of the table for a call, unless that has to be looked up by its fixed parameters.
    fn table(&mut self, call: &Call, fold: Fold) -> Option<Value> {
        let game = self.runtime.program.games[call.game.0].clone();
        match call.target {
            Target::Own => Some(self.context),
            _ if game.leaves(true).next().is_none() => {
                let instance = self.runtime.store.positions.instance_of(call.game, &game, &[]);
                let table = self.runtime.table_of(instance, fold);
                let address = self.runtime.table_address(table);
                Some(self.constant(address as Word))
            }
            _ => self.linked_table(&call.target),
        }
    }

    /// The address of a table that the running body's own leads to, whatever its fold is.
    fn linked_table(&mut self, target: &Target) -> Option<Value> {
        match *target {
            Target::Own => Some(self.context),
            Target::Linked(link) => {
                let links = self.load(self.context, offset_of!(Table, links_address));
                Some(self.load(links, 8 * link))
            }
            Target::Game(..) => None,
        }
    }

    /// Whether a table for this call has a fair chance of being dense.
    fn may_be_dense(&self, call: &Call) -> bool {
        call.key.len() <= MOST_AXES && !self.runtime.program.games[call.game.0].leaves(false).any(|ty| ty.is_counted())
    }

    /// Loads the cell for a call, or goes to `miss` if it is not in the box.
    fn cell(&mut self, table: Value, call: &Call, fold: Fold, miss: Block) -> Value {
        let mut index = self.constant(0);
        for (axis, word) in call.key.iter().enumerate() {
            let (word, origin) = (self.get(*word), self.load(table, offset_of!(Table, cells.layout.origin) + 8 * axis));
            let (along, extent) = (
                self.builder.ins().isub(word, origin),
                self.load(table, offset_of!(Table, cells.layout.extent) + 8 * axis),
            );
            let is_outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, along, extent);
            self.divert(is_outside, miss);
            let rows = self.builder.ins().imul(index, extent);
            index = self.builder.ins().iadd(rows, along);
        }
        let bytes = match fold {
            Fold::Grundy => 2,
            Fold::Outcome | Fold::Misere => 1,
            Fold::Score | Fold::Memo => 8,
        };
        let (cells, offset) =
            (self.load(table, offset_of!(Table, cells.layout.address)), self.builder.ins().imul_imm_s(index, bytes));
        let address = self.builder.ins().iadd(cells, offset);
        match bytes {
            1 => self.builder.ins().uload8(I64, MemFlagsData::trusted(), address, 0),
            2 => self.builder.ins().uload16(I64, MemFlagsData::trusted(), address, 0),
            _ => self.load(address, 0),
        }
    }

    /// The result in the cell for a call. Goes to `miss` if there is none.
    fn hit(&mut self, table: Value, call: &Call, fold: Fold, miss: Block) -> Value {
        let raw = self.cell(table, call, fold, miss);
        let is_mark = self.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, raw, SOLVED as Word);
        self.divert(is_mark, miss);
        match fold {
            Fold::Grundy => self.builder.ins().iadd_imm_s(raw, -(GRUNDY_BIT as Word)),
            Fold::Outcome | Fold::Misere => self.builder.ins().iadd_imm_s(raw, -(SOLVED as Word)),
            Fold::Score | Fold::Memo => self.builder.ins().bxor_imm_s(raw, Word::MIN),
        }
    }

    /// Has the solver find the result for a call.
    fn lookup(&mut self, table: Value, call: &Call, fold: Fold) -> Value {
        fn callee<C: Stored>(width: usize) -> *const () {
            match width {
                1 => callbacks::lookup::<C, 1> as *const (),
                2 => callbacks::lookup::<C, 2> as *const (),
                3 => callbacks::lookup::<C, 3> as *const (),
                _ => callbacks::lookup::<C, 0> as *const (),
            }
        }
        let callee = match fold {
            Fold::Grundy => callee::<u16>(call.key.len()),
            Fold::Outcome | Fold::Misere => callee::<u8>(call.key.len()),
            Fold::Score | Fold::Memo => callee::<u64>(call.key.len()),
        };
        let key: Vec<Value> = call.key.iter().map(|word| self.get(*word)).collect();
        self.callback(callee, Some(table), &(), &key, 1)[0]
    }

    /// Emits `fast`, which may go to the block that it is given, and there, out of line, `slow`.
    fn fast_or_slow(&mut self, fast: impl FnOnce(&mut Self, Block), slow: impl FnOnce(&mut Self)) {
        let [miss, done] = self.blocks();
        fast(self, miss);
        self.builder.ins().jump(done, &[]);
        self.coldly(miss, |it| {
            slow(it);
            it.builder.ins().jump(done, &[]);
        });
        self.builder.switch_to_block(done);
    }

    pub fn query(&mut self, op: &Op, query: &Query) {
        let Some(table) = self.table(&query.call, query.fold) else { return self.perform_whole(op) };
        let slow = |it: &mut Self| {
            let key: Vec<Value> = query.call.key.iter().map(|word| it.get(*word)).collect();
            let result = it.callback(callbacks::query as *const (), Some(table), query, &key, 1)[0];
            it.set(query.result, result);
        };
        let fast = |it: &mut Self, miss| {
            let result = it.hit(table, &query.call, query.fold, miss);
            it.set(query.result, result);
        };
        if self.may_be_dense(&query.call) { self.fast_or_slow(fast, slow) } else { slow(self) }
    }

    pub fn make_move(&mut self, op: &Op, option: &Move) {
        let Unit::Body(_, Mode::Fold(fold)) = self.unit else { return self.list_move(op, option) };
        let calls = option
            .parts
            .iter()
            .map(|part| if let Part::Call(call) = part { Some((self.table(call, fold)?, call)) } else { None });
        let calls: Option<Vec<(Value, &Call)>> = calls.collect();
        let in_general = |it: &mut Self| {
            let words = it.operands(op);
            it.callback(callbacks::option_result as *const (), it.own_table(), option, &words, 1)[0]
        };
        match (fold, calls.as_deref()) {
            (Fold::Grundy, Some(calls)) => {
                let slow = |it: &mut Self| {
                    let value =
                        if let [(table, call)] = *calls { it.lookup(table, call, fold) } else { in_general(it) };
                    it.mark_any(value);
                };
                if !calls.iter().all(|(_, call)| self.may_be_dense(call)) {
                    return slow(self);
                }
                let fast = |it: &mut Self, miss| {
                    let total = calls.iter().fold(it.constant(0), |total, &(table, call)| {
                        let value = it.hit(table, call, fold, miss);
                        it.builder.ins().bxor(total, value)
                    });
                    it.mark_small(total);
                };
                self.fast_or_slow(fast, slow);
            }
            (Fold::Grundy, None) => {
                let value = in_general(self);
                let is_victory = self.is(value, VICTORY);
                self.settle_if(is_victory, WON);
                self.mark_any(value);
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

    fn list_move(&mut self, op: &Op, option: &Move) {
        let (mut words, zero) = (self.operands(op), self.constant(0));
        if let ([Part::Call(call @ Call { target: Target::Own | Target::Linked(_), .. })], None) =
            (&option.parts[..], &option.label)
            && let Some(&callee) =
                [callbacks::list_key::<1> as *const (), callbacks::list_key::<2> as _, callbacks::list_key::<3> as _]
                    .get(call.key.len().wrapping_sub(1))
        {
            let table = self.linked_table(&call.target);
            self.callback(callee, table, option, &words, 0);
            return;
        }
        words.push(option.label.as_ref().map_or(zero, |(ops, owner)| {
            self.ops(ops);
            let label = self.get((*owner).into());
            self.set(*owner, zero);
            label
        }));
        self.callback(callbacks::list_move as *const (), self.own_table(), option, &words, 0);
    }

    fn result_of(&mut self, table: Value, call: &Call, fold: Fold) -> Value {
        if !self.may_be_dense(call) {
            return self.lookup(table, call, fold);
        }
        let result = self.builder.declare_var(I64);
        let fast = |it: &mut Self, miss| {
            let found = it.hit(table, call, fold, miss);
            it.builder.def_var(result, found);
        };
        self.fast_or_slow(fast, |it| {
            let found = it.lookup(table, call, fold);
            it.builder.def_var(result, found);
        });
        self.builder.use_var(result)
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
        let [failed, next] = self.blocks();
        self.builder.ins().brif(overflows, failed, &[], next, &[]);
        self.coldly(failed, |it| {
            in_general(it);
            it.leave_with(status::FAILED);
        });
        self.builder.switch_to_block(next);
        total
    }

    fn prefer(&mut self, fold: Fold, result: Value) {
        let Folding::Best { best, moved } = self.folding else { return };
        if fold != Fold::Score {
            let wins = self.is(result, Outcome::Win as Word);
            self.settle_if(wins, Outcome::Win as Word);
        }
        let (so_far, one) = (self.builder.use_var(best), self.constant(1));
        let better = if fold == Fold::Score {
            self.builder.ins().smax(so_far, result)
        } else {
            self.builder.ins().bor(so_far, result)
        };
        self.builder.def_var(best, better);
        self.builder.def_var(moved, one);
    }

    /// Adds a Grundy value that fits in a cell; to a mask, any value, since its top bit takes all those that cannot
    /// matter.
    fn mark_small(&mut self, value: Value) {
        match self.folding {
            Folding::Mask(mask) => {
                let (top, one, old) = (self.constant(63), self.constant(1), self.builder.use_var(mask));
                let place = self.builder.ins().umin(value, top);
                let bit = self.builder.ins().ishl(one, place);
                let new = self.builder.ins().bor(old, bit);
                self.builder.def_var(mask, new);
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
