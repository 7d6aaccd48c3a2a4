//! Translates the edits of a row of a board in a game's body, whose results may be at hand; see `store/lists/rows.rs`.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::quick;
use super::translate::Translator;
use crate::ir::{Edit, RoutineCall, Type, Word};
use crate::machine::{Unit, abi};
use crate::store::{HASH_FACTOR, Lists, RowEdits};

/// The lower half of an edit's name is its kind, and two numbers of this many bits.
const BITS: Word = 14;

impl Translator<'_, '_> {
    /// The kind of a call, if it edits a row of numbers or characters in a game whose key has a list of lists. Its
    /// other arguments then say all about the edit, if they are small: a string that is must be one character.
    fn kind_of_edit(&self, call: &RoutineCall) -> Option<Word> {
        let Unit::Body(game, _) = self.unit else { return None };
        let row = call.argument_types.first().filter(|ty| matches!(ty, Type::Str) || **ty == Type::list(Type::Int))?;
        let is_board = |ty: &Type| matches!(ty, Type::List(item) if **item == *row);
        let is_item = call.arguments[0].register().is_some_and(|it| self.items.contains(&it));
        if !is_item
            || !self.machine.store.lists.keys.packs
            || !self.machine.program.games[game.0].leaves(false).any(is_board)
        {
            return None;
        }
        match call.edit? {
            Edit::Slice => Some(1),
            Edit::Join if *row == Type::Str && call.arguments.len() == 2 => Some(2),
            Edit::Replace => Some(3 + Word::from(*row == Type::Str)),
            _ => None,
        }
    }

    /// Emits `edit`, which sets the result of the call; but first looks for that if the call edits a row.
    pub fn unless_noted(&mut self, call: &RoutineCall, words: &[Value], edit: impl FnOnce(&mut Self)) {
        let Some(kind) = self.kind_of_edit(call) else { return edit(self) };
        let ([other, unknown, fresh, done], result) = (self.blocks(), call.results[0]);
        // The name of an edit that cannot be noted is zero.
        let [noted_name, noted_place] = [(); 2].map(|()| self.builder.declare_var(I64));
        let [first, second] = [1, 2].map(|index| {
            let Some(&word) = words.get(index) else { return self.constant(0) };
            let (least, count) = match call.argument_types[index] {
                Type::Str => (1, Lists::CHARACTERS),
                _ => (-1 << (BITS - 1), 1 << BITS),
            };
            let number = self.builder.ins().iadd_imm_s(word, -least);
            let is_large = self.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThanOrEqual, number, count);
            self.divert(is_large, other);
            number
        });
        // Edits that differ only in where they are made have neighbouring places, and so share lines of the cache.
        let (row, along) = (self.builder.ins().ishl_imm_s(words[0], 32), self.builder.ins().ishl_imm_s(first, BITS));
        let rest = self.builder.ins().iadd_imm_s(second, kind << (2 * BITS));
        let family = self.builder.ins().iadd(row, rest);
        let (name, hash) =
            (self.builder.ins().iadd(family, along), self.builder.ins().imul_imm_s(family, HASH_FACTOR as Word));
        let start = self.builder.ins().ushr_imm_s(hash, Word::from(64 - RowEdits::COUNT.ilog2()));
        let further = self.builder.ins().iadd(start, first);
        let place = self.builder.ins().band_imm_s(further, RowEdits::COUNT as Word - 1);
        let edits = self.machine.store.lists.row_edits.get_or_insert_default().address();
        let offset = self.builder.ins().imul_imm_s(place, size_of::<[Word; 2]>() as Word);
        let address = self.builder.ins().iadd_imm_s(offset, edits as Word);
        let held = self.load(address, 0);
        let differs = self.builder.ins().icmp(IntCC::NotEqual, held, name);
        self.divert(differs, unknown);
        let known = self.load(address, size_of::<Word>());
        self.set(result, known);
        self.builder.ins().jump(done, &[]);

        self.builder.switch_to_block(unknown);
        let object = self.object(words[0]);
        let references = self.load(object, abi::object::REFERENCES);
        let is_mortal = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, references, Lists::LEAST_KEPT_COUNT);
        self.divert(is_mortal, other);
        self.builder.def_var(noted_name, name);
        self.builder.def_var(noted_place, place);
        self.builder.ins().jump(fresh, &[]);
        self.builder.switch_to_block(other);
        let zero = self.constant(0);
        [noted_name, noted_place].into_iter().for_each(|variable| self.builder.def_var(variable, zero));
        self.continue_in(fresh);
        edit(self);
        let [name, place] = [noted_name, noted_place].map(|variable| self.builder.use_var(variable));
        let (is_unnamed, row) = (self.is(name, 0), self.get(result.into()));
        self.divert(is_unnamed, done);
        let row = self.quick_call(quick::NOTE_EDIT, &[row, name, place], false, done);
        self.set(result, row);
        self.continue_in(done);
    }
}
