//! Calls that take their words in registers, and give a list or a key, or zero to have the routine called in full.

use crate::builtins;
use crate::ir::{Edit, Primitive, Routine, RoutineCall, ShapeId, Type, Word};
use crate::machine::Machine;
use crate::theory::numbers;

/// The machine and four words of the arguments. If there are fewer, the last tells whether the first argument is released
/// straight after.
pub type Quick = extern "C" fn(&mut Machine, Word, Word, Word, Word) -> Word;

const ZERO: Word = '0' as Word;
const NINE: Word = '9' as Word;

/// The first parameter is the machine's lists, unless it is marked as the whole machine.
macro_rules! quick {
    (|$lists:ident, $a:pat, $b:pat, $c:pat, $d:pat_param| $body:expr) => {
        quick!(
            machine | machine,
            $a,
            $b,
            $c,
            $d | {
                let $lists = &mut machine.store.lists;
                $body
            }
        )
    };
    (machine |$machine:ident, $a:pat, $b:pat, $c:pat, $d:pat_param| $body:expr) => {{
        extern "C" fn call($machine: &mut Machine, $a: Word, $b: Word, $c: Word, $d: Word) -> Word {
            // After a panic the full routine meets the same, and reports it.
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| $body)).ok().flatten().unwrap_or(0)
        }
        call as Quick
    }};
}

/// What the callee of [`for_test`] adds to its result, so that zero still declines.
pub const BIAS: Word = 2;

/// A call whose result is a truth, an order or a digit.
pub fn for_test(call: &RoutineCall) -> Option<Quick> {
    if is_builtin(call, "int") && call.argument_types == [Type::Str] {
        return Some(quick!(|lists, text, _, _, _| match *lists.words(text) {
            [code @ ZERO..=NINE] => Some(BIAS + code - ZERO),
            _ => None,
        }));
    }
    let Routine::Primitive(primitive) = call.routine else { return None };
    Some(match (primitive, &call.argument_types[..]) {
        (Primitive::Equal, [ty, _]) if ty.is_flat() => {
            quick!(|lists, a, b, _, _| Some(BIAS + Word::from(lists.quick_equal(a, b)?)))
        }
        (Primitive::Order, [ty, _]) if *ty == Type::Str || matches!(ty, Type::List(item) if is_of_ints(item)) => {
            quick!(|lists, a, b, _, _| Some(BIAS + lists.quick_order(a, b)? as Word))
        }
        (Primitive::Contains, [item, list @ Type::List(_)]) if item.width() == 2 && list.is_flat() => {
            quick!(|lists, a, b, list, _| Some(BIAS + Word::from(lists.quick_contains(list, [a, b])?)))
        }
        (Primitive::Contains, [_, Type::Str]) => quick!(|lists, part, text, _, _| {
            let code: [Word; 1] = lists.words(part).try_into().ok()?;
            Some(BIAS + Word::from(lists.quick_contains(text, code)?))
        }),
        (Primitive::Contains, [item, list @ Type::List(_)]) if item.width() == 1 && list.is_flat() => {
            quick!(|lists, item, list, _, _| Some(BIAS + Word::from(lists.quick_contains(list, [item])?)))
        }
        _ => return None,
    })
}

fn is_of_ints(item: &Type) -> bool {
    item.leaves().into_iter().all(|leaf| *leaf == Type::Int)
}

fn is_builtin(call: &RoutineCall, name: &str) -> bool {
    matches!(call.routine, Routine::Builtin(row) if builtins::row(row).name() == name)
}

pub const NOTE_EDIT: Quick = quick!(|lists, row, name, place, _| lists.note_edit(row, name, place as usize));

pub const REPLACED_KEY: Quick = quick!(|lists, list, index, item, _| lists.replaced_key(list, index as u32, item));

/// Its second word is the shape of the result.
pub const OF_KEY: Quick = quick!(|lists, key, shape, _, _| lists.of_key(key, ShapeId(shape as u32)).ok());

pub fn for_routine(call: &RoutineCall) -> Option<Quick> {
    let (item, is_text) = match call.argument_types.first()? {
        ty if matches!(call.routine, Routine::Primitive(Primitive::KeyOf)) => {
            return Some(match ty {
                Type::List(item) if item.is_counted() => quick!(|lists, list, _, _, _| lists.key_of_nested(list).ok()),
                _ => quick!(|lists, list, _, _, _| lists.key_of(list).ok()),
            });
        }
        Type::Int if is_builtin(call, "gcd") && call.arguments.len() == 2 => {
            return Some(quick!(|_lists, a, b, _, _| numbers::gcd(a, b)));
        }
        Type::Int if is_builtin(call, "str") => {
            return Some(quick!(|lists, n, _, _, _| (0..10).contains(&n).then(|| lists.character(ZERO + n).ok())?));
        }
        Type::Int if is_builtin(call, "divisors") => {
            return Some(quick!(machine | machine, n, _, _, _ | builtins::divisors_at_hand(machine, n)));
        }
        Type::Str => (&Type::Int, true),
        Type::List(item) if item.width() == 1 => (&**item, false),
        list @ Type::List(item) if item.width() == 2 && list.is_flat() => return for_pairs(call.edit?, item),
        _ => return None,
    };
    Some(match (call.edit?, is_text) {
        (Edit::Slice, _) => quick!(|lists, list, start, end, _| lists.quick_slice(list, start, end)),
        (Edit::Join, _) if call.arguments.len() == 2 => {
            quick!(|lists, first, second, _, last| lists.quick_join(first, second, last != 0))
        }
        (Edit::Sort, _) if *item == Type::Int => {
            quick!(|lists, list, _, _, last| lists.quick_sort::<1>(list, last != 0))
        }
        (Edit::Remove, _) => quick!(|lists, list, at, _, last| lists.quick_splice::<1, 0>(list, at, [], last != 0)),
        (Edit::Insert, false) => {
            quick!(|lists, list, at, new, last| lists.quick_splice::<0, 1>(list, at, [new], last != 0))
        }
        (Edit::Replace, false) => {
            quick!(|lists, list, at, new, last| lists.quick_splice::<1, 1>(list, at, [new], last != 0))
        }
        (Edit::Replace, true) => quick!(|lists, list, at, new, last| {
            let code = lists.words(new).try_into().ok()?;
            lists.quick_splice::<1, 1>(list, at, code, last != 0)
        }),
        _ => return None,
    })
}

fn for_pairs(edit: Edit, item: &Type) -> Option<Quick> {
    Some(match edit {
        Edit::Sort if is_of_ints(item) => quick!(|lists, list, _, _, last| lists.quick_sort::<2>(list, last != 0)),
        Edit::Remove => {
            quick!(|lists, list, at, _, last| lists.quick_splice::<2, 0>(list, at.checked_mul(2)?, [], last != 0))
        }
        Edit::Replace => {
            quick!(|lists, list, at, a, b| lists.quick_splice::<2, 2>(list, at.checked_mul(2)?, [a, b], false))
        }
        _ => return None,
    })
}
