//! Translates the reading of memo tables. A hit is inline, and anything else goes to the solver.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::callbacks;
use super::translate::Translator;
use crate::ir::{Call, Fold, GameId, Op, Query, Target, Word};
use crate::machine::{GRUNDY_BIT, abi, cell_bytes, with_cell};
use crate::platform::stack;
use crate::store::{HASH_FACTOR, HASH_SEED, MOST_AXES, MOST_BUCKETED_AXES, SOLVED};

/// The probes for a longer key are left to the solver.
const LONGEST_PROBED: usize = MOST_BUCKETED_AXES;

/// The copy of a callback that is made for the cells of a fold and for a length of key.
macro_rules! for_table {
    ($name:ident, $fold:expr, $width:expr) => {
        with_cell!($fold, C => match $width {
            1 => callbacks::$name::<C, 1> as *const (),
            2 => callbacks::$name::<C, 2> as *const (),
            3 => callbacks::$name::<C, 3> as *const (),
            _ => callbacks::$name::<C, 0> as *const (),
        })
    };
}

/// The address of a table's cells, and the origin and the extent of each axis.
#[derive(Clone)]
pub struct BoxValues(Value, Vec<[Value; 2]>);

impl Translator<'_, '_> {
    pub fn read_box(&mut self, table: Value, axes: usize) -> BoxValues {
        let axis = |axis| [abi::table::ORIGINS, abi::table::EXTENTS].map(|start| self.load(table, start + 8 * axis));
        let axes = (0..axes).map(axis).collect();
        BoxValues(self.load(table, abi::table::CELLS), axes)
    }

    /// The address of the table for a call, unless that has to be looked up by its fixed parameters.
    pub fn table(&mut self, call: &Call, fold: Fold) -> Option<Value> {
        let game = self.machine.program.games[call.game.0].clone();
        match call.target {
            Target::Own => Some(self.context),
            _ if game.leaves(true).next().is_none() => {
                let instance = self.machine.store.positions.instance_of(call.game, &game, &[]);
                let table = self.machine.table_of(instance, fold);
                let address = self.machine.tables[table].address();
                Some(self.constant(address as Word))
            }
            _ => self.linked_table(&call.target),
        }
    }

    /// The address of a table that the running body's own leads to, whatever its fold is.
    pub fn linked_table(&mut self, target: &Target) -> Option<Value> {
        match *target {
            Target::Own => Some(self.context),
            Target::Linked(link) => {
                let links = self.load(self.context, abi::table::LINKS);
                Some(self.load(links, abi::Size(size_of::<usize>() * link)))
            }
            Target::Game(..) => None,
        }
    }

    /// Whether a table for this call has a fair chance of being dense.
    pub fn may_be_dense(&self, call: &Call) -> bool {
        self.has_dense_keys(call.game)
    }

    pub fn has_dense_keys(&self, game: GameId) -> bool {
        let game = &self.machine.program.games[game.0];
        game.key_width <= MOST_AXES && !game.leaves(false).any(|ty| ty.is_counted())
    }

    /// The place of a key in a box, whose origins and extents are at these offsets from `base`. Goes to
    /// `miss` if the key is outside.
    pub fn index_in_box(&mut self, key: &[Value], base: Value, [origins, extents]: [usize; 2], miss: Block) -> Value {
        self.index_among(key, miss, |it, axis| [origins, extents].map(|start| it.load(base, start + 8 * axis)))
    }

    fn index_among(&mut self, key: &[Value], miss: Block, bounds: impl Fn(&mut Self, usize) -> [Value; 2]) -> Value {
        let mut index = self.constant(0);
        for (axis, &word) in key.iter().enumerate() {
            let [origin, extent] = bounds(self, axis);
            let along = self.builder.ins().isub(word, origin);
            let is_outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, along, extent);
            self.divert(is_outside, miss);
            let rows = self.builder.ins().imul(index, extent);
            index = self.builder.ins().iadd(rows, along);
        }
        index
    }

    pub fn key(&mut self, call: &Call) -> Vec<Value> {
        call.key.iter().map(|word| self.get(*word)).collect()
    }

    /// The place of the cell for a key, and the address of the first. Goes to `miss` if it is not in the box.
    pub fn cell_index(&mut self, table: Value, key: &[Value], miss: Block) -> (Value, Value) {
        match self.own_box.clone() {
            Some(BoxValues(cells, axes)) if table == self.context => {
                (self.index_among(key, miss, |_, axis| axes[axis]), cells)
            }
            _ if table == self.context
                && let Some(index) = self.index_by_totals(key, miss) =>
            {
                (index, self.load(table, abi::table::CELLS))
            }
            _ => (
                self.index_in_box(key, table, [abi::table::ORIGINS, abi::table::EXTENTS], miss),
                self.load(table, abi::table::CELLS),
            ),
        }
    }

    pub fn address_among(&mut self, cells: Value, index: Value, fold: Fold) -> Value {
        let offset = self.builder.ins().imul_imm_s(index, cell_bytes(fold) as Word);
        self.builder.ins().iadd(cells, offset)
    }

    /// The cell for a call. Goes to `miss` if it is not in the box.
    pub fn cell(&mut self, table: Value, call: &Call, fold: Fold, miss: Block) -> Value {
        self.shifted_cell(call, fold).unwrap_or_else(|| {
            let key = self.key(call);
            self.cell_of_key(table, &key, fold, miss)
        })
    }

    fn cell_of_key(&mut self, table: Value, key: &[Value], fold: Fold, miss: Block) -> Value {
        let (index, cells) = self.cell_index(table, key, miss);
        let address = self.address_among(cells, index, fold);
        self.read_cell(address, fold)
    }

    pub fn read_cell(&mut self, address: Value, fold: Fold) -> Value {
        match cell_bytes(fold) {
            1 => self.builder.ins().uload8(I64, MemFlagsData::trusted(), address, 0),
            2 => self.builder.ins().uload16(I64, MemFlagsData::trusted(), address, 0),
            _ => self.load(address, 0),
        }
    }

    /// The result in the cell for a call. Goes to `miss` if there is none.
    pub fn hit(&mut self, table: Value, call: &Call, fold: Fold, miss: Block) -> Value {
        let raw = self.cell(table, call, fold, miss);
        self.decode(raw, fold, miss)
    }

    /// The xor of the Grundy values of the keys in a list. Goes to `miss` unless all are in their cells.
    pub fn xor_of_keys(&mut self, call: &Call, miss: Block) -> Value {
        let table = self.linked_table(&call.target).expect("the table is the body's own or one of its links");
        let ([head, done], zero) = (self.blocks(), self.constant(0));
        let (start, length) = (self.word_address(call.key[0], zero), self.length(call.key[0]));
        let [offset, total] = [(); 2].map(|()| self.builder.append_block_param(head, I64));
        self.builder.ins().jump(head, &[zero.into(), zero.into()]);
        self.builder.switch_to_block(head);
        let is_done = self.builder.ins().icmp(IntCC::Equal, offset, length);
        self.divert(is_done, done);
        let (bytes, width) =
            (self.builder.ins().ishl_imm_s(offset, 3), self.machine.program.games[call.game.0].key_width);
        let address = self.builder.ins().iadd(start, bytes);
        let key: Vec<Value> = (0..width).map(|axis| self.load(address, 8 * axis)).collect();
        let raw = self.cell_of_key(table, &key, Fold::Grundy, miss);
        let value = self.decode(raw, Fold::Grundy, miss);
        let (next, sum) = (self.builder.ins().iadd_imm_s(offset, width as Word), self.builder.ins().bxor(total, value));
        self.builder.ins().jump(head, &[next.into(), sum.into()]);
        self.builder.switch_to_block(done);
        total
    }

    pub fn decode(&mut self, raw: Value, fold: Fold, miss: Block) -> Value {
        let is_mark = self.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, raw, SOLVED as Word);
        self.divert(is_mark, miss);
        match fold {
            Fold::Grundy => self.builder.ins().iadd_imm_s(raw, -(GRUNDY_BIT as Word)),
            Fold::Outcome | Fold::Misere => self.builder.ins().iadd_imm_s(raw, -(SOLVED as Word)),
            Fold::Score | Fold::Memo => self.builder.ins().bxor_imm_s(raw, Word::MIN),
        }
    }

    /// The cell for a key in a hashed table, as `Cells::probe` finds it. Goes to `other` if the table is not hashed.
    fn probe(&mut self, table: Value, key: &[Value], fold: Fold, [other, miss]: [Block; 2]) -> Value {
        let (slots, start) = (self.load(table, abi::table::SLOTS), self.load(table, abi::table::CELLS));
        let is_other = self.is(slots, 0);
        self.divert(is_other, other);
        let (mut key, mut bits) = (key.to_vec(), self.constant(0));
        for (axis, word) in key.iter_mut().enumerate().filter(|_| cell_bytes(fold) < size_of::<Word>()) {
            let mask = self.load(table, abi::table::BUCKET_MASKS + 8 * axis);
            let own = self.builder.ins().band(*word, mask);
            (*word, bits) = (self.builder.ins().bxor(*word, own), self.builder.ins().bor(bits, own));
        }
        let [seed, factor] = [HASH_SEED, HASH_FACTOR].map(|word| self.constant(word as Word));
        let hash = key.iter().fold(seed, |hash, &word| {
            let mixed = self.builder.ins().bxor(hash, word);
            let (low, high) = (self.builder.ins().imul(mixed, factor), self.builder.ins().umulhi(mixed, factor));
            self.builder.ins().bxor(low, high)
        });
        let ([head, other, found], mask) = (self.blocks(), self.builder.ins().iadd_imm_s(slots, -1));
        let next = self.builder.append_block_param(head, I64);
        self.builder.ins().jump(head, &[hash.into()]);

        self.builder.switch_to_block(head);
        let slot = self.builder.ins().band(next, mask);
        let offset = self.builder.ins().imul_imm_s(slot, 8 * (key.len() as Word + 1));
        let address = self.builder.ins().iadd(start, offset);
        let raw = self.load(address, 8 * key.len());
        let differs = key.iter().enumerate().fold(self.constant(0), |differs, (index, &word)| {
            let held = self.load(address, 8 * index);
            let difference = self.builder.ins().bxor(held, word);
            self.builder.ins().bor(differs, difference)
        });
        self.builder.ins().brif(differs, other, &[], found, &[]);

        self.builder.switch_to_block(other);
        let after = self.builder.ins().iadd_imm_s(slot, 1);
        self.builder.ins().brif(raw, head, &[after.into()], miss, &[]);
        self.builder.switch_to_block(found);
        let shift = self.load(table, abi::table::BUCKET_SHIFT);
        let index = self.builder.ins().ushr(bits, shift);
        let offset = self.builder.ins().imul_imm_s(index, cell_bytes(fold) as Word);
        let offset = self.builder.ins().iadd_imm_s(offset, 8 * key.len() as Word);
        let address = self.builder.ins().iadd(address, offset);
        self.read_cell(address, fold)
    }

    /// The cell for a key in the first of a table's layers, as `Layers::find` finds it. Goes to `miss` if it is not there.
    fn first_layer(&mut self, table: Value, key: &[Value], fold: Fold, miss: Block) -> Value {
        let layers = self.load(table, abi::table::LAYERS);
        let is_other = self.is(layers, 0);
        self.divert(is_other, miss);
        let tags = self.load(layers, abi::layers::TAGS);
        let has_none = self.is(tags, 0);
        self.divert(has_none, miss);
        let mut totals = [0, 1].map(|start| self.constant(start));
        for (axis, &word) in key.iter().enumerate() {
            let along = self.index_in_box(
                &[word],
                layers,
                [abi::layers::ORIGINS, abi::layers::EXTENTS].map(|it| it + 8 * axis),
                miss,
            );
            for (total, steps) in totals.iter_mut().zip([abi::layers::INDEX_STEPS, abi::layers::TAG_STEPS]) {
                let step = self.load(layers, steps + 8 * axis);
                let change = self.builder.ins().imul(along, step);
                *total = self.builder.ins().iadd(*total, change);
            }
        }
        let [index, tag] = totals;
        let [tag_address, address] = [(layers, abi::layers::TAGS, 2), (table, abi::table::CELLS, cell_bytes(fold))]
            .map(|(base, field, bytes)| {
                let (start, offset) = (self.load(base, field), self.builder.ins().imul_imm_s(index, bytes as Word));
                self.builder.ins().iadd(start, offset)
            });
        let (held, raw) =
            (self.builder.ins().uload16(I64, MemFlagsData::trusted(), tag_address, 0), self.read_cell(address, fold));
        let differs = self.builder.ins().icmp(IntCC::NotEqual, held, tag);
        self.divert(differs, miss);
        raw
    }

    /// Gives `hit` the cell for a call in a box. If there is none, or `hit` goes to the block that it is given, `solved`
    /// gets the result out of line; but a fill may leave that to the solver altogether.
    pub fn hit_or_solved(
        &mut self,
        (table, call, fold): (Value, &Call, Fold),
        hit: impl FnOnce(&mut Self, Value, Block),
        solved: impl FnOnce(&mut Self, Value),
    ) {
        if let Some(stopped) = self.instead_of_calls() {
            let raw = self.cell(table, call, fold, stopped);
            return hit(self, raw, stopped);
        }
        let ([missed, other, found, done], key) = (self.blocks(), self.key(call));
        let (index, cells) = self.cell_index(table, &key, other);
        let address = self.address_among(cells, index, fold);
        let raw = self.read_cell(address, fold);
        hit(self, raw, missed);
        self.builder.ins().jump(done, &[]);
        let result = self.builder.append_block_param(found, I64);
        self.coldly(missed, |it| {
            // On a small stack, the depth of a descent is measured by the frames of the solver.
            if stack::RESERVE.is_some() {
                it.builder.ins().jump(other, &[]);
            } else {
                it.divert(raw, other);
                it.descend(table, &key, [index, address], fold, [found, other]);
            }
        });
        self.coldly(other, |it| {
            let result = it.lookup(table, call, fold);
            it.builder.ins().jump(found, &[result.into()]);
        });
        self.coldly(found, |it| {
            solved(it, result);
            it.builder.ins().jump(done, &[]);
        });
        self.builder.switch_to_block(done);
    }

    /// The result for a call whose cell is not likely to be in a box.
    fn lookup(&mut self, table: Value, call: &Call, fold: Fold) -> Value {
        let callee = for_table!(lookup, fold, call.key.len());
        self.found_or(table, call, fold, |it, key| it.callback(callee, Some(table), &(), key, 1)[0])
    }

    /// The result for a call if a hashed or a layered table has it at hand, and otherwise what `solve` gives for its key.
    fn found_or(
        &mut self,
        table: Value,
        call: &Call,
        fold: Fold,
        solve: impl FnOnce(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let key = self.key(call);
        if !(1..=LONGEST_PROBED).contains(&key.len()) {
            return solve(self, &key);
        }
        let [other, miss, done] = self.blocks();
        let (result, raw) = (self.builder.append_block_param(done, I64), self.probe(table, &key, fold, [other, miss]));
        let found = self.decode(raw, fold, miss);
        self.builder.ins().jump(done, &[found.into()]);
        self.builder.switch_to_block(other);
        if key.len() > 1 && self.may_be_dense(call) {
            let raw = self.first_layer(table, &key, fold, miss);
            let found = self.decode(raw, fold, miss);
            self.builder.ins().jump(done, &[found.into()]);
        } else {
            self.builder.ins().jump(miss, &[]);
        }
        self.builder.switch_to_block(miss);
        let solved = solve(self, &key);
        self.builder.ins().jump(done, &[solved.into()]);
        self.builder.switch_to_block(done);
        result
    }

    /// The result for a call, solved or not.
    pub fn result_of(&mut self, table: Value, call: &Call, fold: Fold) -> Value {
        if !self.may_be_dense(call) {
            return self.lookup(table, call, fold);
        }
        let result = self.builder.declare_var(I64);
        let hit = |it: &mut Self, raw, miss| {
            let found = it.decode(raw, fold, miss);
            it.builder.def_var(result, found);
        };
        self.hit_or_solved((table, call, fold), hit, |it, found| it.builder.def_var(result, found));
        self.builder.use_var(result)
    }

    pub fn query(&mut self, op: &Op, query: &Query) {
        let Some(table) = self.table(&query.call, query.fold) else { return self.perform_whole(op) };
        let slow = |it: &mut Self| {
            let result = it.found_or(table, &query.call, query.fold, |it, key| {
                it.callback(for_table!(query, query.fold, key.len()), Some(table), query, key, 1)[0]
            });
            it.set(query.result, result);
        };
        let fast = |it: &mut Self, miss| {
            let result = it.hit(table, &query.call, query.fold, miss);
            it.set(query.result, result);
        };
        if self.may_be_dense(&query.call) { self.fast_or_slow(fast, slow) } else { slow(self) }
    }
}
