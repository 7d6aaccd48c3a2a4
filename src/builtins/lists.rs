//! Built-ins on lists and maps. Strings share the implementations that treat them as their characters.

use hashbrown::HashTable;

use super::{Adapter, Builtin, Call, Inline, Reduction, builtin, fail, text, values};
use crate::data::Side;
use crate::ir::{Kind, Operation, Type, Word, to_size};
use crate::limits::{Stop, Stopped};
use crate::machine::{Key, Result};
use crate::store::SHORT;
use crate::theory::numbers;

pub const LISTS: &[Builtin] = &[
    builtin("len(xs: [T]) -> int", "The number of items.", "len([5, 6])", "2").is(Inline::Length),
    builtin("sum(xs: [int]) -> int", "The sum; 0 for no items.", "sum(k * k for k in 1..=3)", "14")
        .is(Inline::Reduce(Reduction::Sum)),
    builtin("xor(xs: [int]) -> int", "The nim sum.", "xor([1, 2, 7])", "4").is(Inline::Reduce(Reduction::Xor)),
    builtin("mex(xs: [int]) -> int", "The least number from 0 up that is not an item.", "mex([0, 1, 3])", "2")
        .runs(|call| Ok(numbers::mex(call.words(0)))),
    builtin("min(xs: [C]) -> C", "The least item; an error if there is none.", "min([(2, 1), (1, 9)])", "(1, 9)")
        .is(Inline::Reduce(Reduction::Min))
        .runs(|call| values::best(call, Side::Right)),
    builtin("max(xs: [C]) -> C", "The greatest item; an error if there is none.", "max([3, 8, 2])", "8")
        .is(Inline::Reduce(Reduction::Max))
        .runs(|call| values::best(call, Side::Left)),
    builtin(
        "any(xs: [bool]) -> bool",
        "Whether some item is true. A generator stops at the first.",
        "any(k > 2 for k in 0..1e18)",
        "true",
    )
    .is(Inline::Reduce(Reduction::Any)),
    builtin(
        "all(xs: [bool]) -> bool",
        "Whether every item is true. A generator stops at the first false one.",
        "all([true, false])",
        "false",
    )
    .is(Inline::Reduce(Reduction::All)),
    builtin("count(xs: [bool]) -> int", "The number of true items.", "count(is_prime(n) for n in 0..10)", "4")
        .is(Inline::Reduce(Reduction::Count)),
    builtin("sorted(xs: [C]) -> [C]", "The items in ascending order.", "sorted([3, 1, 2])", "[1, 2, 3]").runs(sorted),
    builtin("reversed(xs: [T]) -> [T]", "The items from last to first.", "reversed(1..4)", "[3, 2, 1]")
        .is(Inline::Adapter(Adapter::Reversed)),
    builtin("enumerate(xs: [T]) -> [(int, T)]", "Each item with its index.", "enumerate([7, 8])", "[(0, 7), (1, 8)]")
        .is(Inline::Adapter(Adapter::Enumerate)),
    builtin(
        "zip(xs: [T], ys: [U]) -> [(T, U)]",
        "Pairs of items with the same index, as far as the shorter list goes.",
        "zip([1, 2], [true, false])",
        "[(1, true), (2, false)]",
    )
    .is(Inline::Adapter(Adapter::Zip)),
    builtin("unique(xs: [T]) -> [T]", "The first occurrence of each item, in order.", "unique([3, 1, 3])", "[3, 1]")
        .runs(unique),
    builtin(
        "step(xs: [T], k: int) -> [T]",
        "Every `k`-th item from the first on, for `k >= 1`.",
        "step(1..10, 4)",
        "[1, 5, 9]",
    )
    .is(Inline::Adapter(Adapter::Step)),
    builtin(
        "index(xs: [T], x: T) -> int",
        "The index of the first `x`; an error if there is none.",
        "index([7, 8], 8)",
        "1",
    )
    .runs(index),
    builtin(
        "replace(xs: [T], i: int, x: T) -> [T]",
        "A new list with `x` as item `i`.",
        "replace([1, 2], 0, 9)",
        "[9, 2]",
    )
    .runs(|call| splice(call, 1)),
    builtin("remove(xs: [T], i: int) -> [T]", "A new list without item `i`.", "remove([1, 2], 0)", "[2]")
        .runs(|call| splice(call, 1)),
    builtin(
        "insert(xs: [T], i: int, x: T) -> [T]",
        "A new list with `x` before item `i`, which may be `len(xs)`.",
        "insert([1, 2], 1, 9)",
        "[1, 9, 2]",
    )
    .runs(|call| splice(call, 0)),
];

pub const MAPS: &[Builtin] = &[
    builtin("len(m: [K: V]) -> int", "The number of keys.", "len([1: 5])", "1").is(Inline::Length),
    builtin("keys(m: [K: V]) -> [K]", "The keys, ascending.", "keys([2: 5, 1: 6])", "[1, 2]")
        .runs(|call| columns(call, true)),
    builtin("values(m: [K: V]) -> [V]", "The values, in the order of their keys.", "values([2: 5, 1: 6])", "[6, 5]")
        .runs(|call| columns(call, false)),
    builtin(
        "get(m: [K: V], key: K, default: V) -> V",
        "`m[key]`, or `default` if there is no such key.",
        "get([1: 5], 2, 0)",
        "0",
    )
    .runs(get),
    builtin(
        "remove(m: [K: V], key: K) -> [K: V]",
        "The map without `key`. `m = remove(m, key)` copies nothing.",
        "remove([1: 5, 2: 6], 1)",
        "[2: 6]",
    )
    .is(Inline::RemoveKey)
    .runs(remove_key),
];

pub fn sorted(call: &mut Call) -> Result<Word> {
    if matches!(&call.site.argument_types[0], Type::List(item) if **item == Type::Value) {
        return values::sorted(call);
    }
    let kinds = &call.machine.store.lists.shape(call.arguments[0]).kinds;
    if kinds.len() <= 3 && kinds.iter().all(|kind| *kind == Kind::Number) && call.words(0).len() <= SHORT {
        let (width, result) = (kinds.len(), call.editable()?);
        call.lists().sort_short(result, width);
        return Ok(result);
    }
    call.list(sorted_words(call)?)
}

/// The words of the first argument, with its items in order.
pub fn sorted_words(call: &Call) -> Result<Vec<Word>> {
    let (store, list) = (&call.machine.store, call.arguments[0]);
    let (kinds, stop) = (&store.lists.shape(list).kinds, &call.machine.stop);
    stop.reserve::<[Word; 3]>(call.words(0).len())?;
    let words = if *kinds == [Kind::Number] {
        let mut words = call.words(0).to_vec();
        sort(&mut words, stop, &Word::cmp)?;
        words
    } else if *kinds == [Kind::Counted] {
        let mut words = call.words(0).to_vec();
        sort(&mut words, stop, &|&a, &b| store.compare_lists(a, b))?;
        words
    } else {
        let mut items: Vec<&[Word]> = store.lists.items(list).collect();
        sort(&mut items, stop, &|a, b| store.compare(kinds, a, b))?;
        items.concat()
    };
    Ok(words)
}

/// Splits a long list at its median first, so that the stop flag is seen between pieces.
fn sort<T>(items: &mut [T], stop: &Stop, order: &impl Fn(&T, &T) -> std::cmp::Ordering) -> Result<(), Stopped> {
    if items.len() <= 1 << 18 {
        items.sort_unstable_by(order);
        // A comparison that runs out of stack raises the flag.
        return stop.check();
    }
    stop.check()?;
    let (lower, _, upper) = items.select_nth_unstable_by(items.len() / 2, order);
    sort(lower, stop, order).and_then(|()| sort(upper, stop, order))
}

fn unique(call: &mut Call) -> Result<Word> {
    let (lists, list) = (&call.machine.store.lists, call.arguments[0]);
    // A short list then needs no growth.
    let (kinds, room) = (&lists.shape(list).kinds, lists.words(list).len().min(SHORT));
    let (mut seen, mut words) = (HashTable::<&[Word]>::with_capacity(room), Vec::with_capacity(room));
    for item in lists.items(list) {
        call.machine.stop.check()?;
        let entry = seen.entry(
            lists.hash_item(kinds, item),
            |other| lists.equal_words(kinds, item, other),
            |other| lists.hash_item(kinds, other),
        );
        entry.or_insert_with(|| {
            words.extend_from_slice(item);
            item
        });
    }
    drop(seen);
    call.list(words)
}

/// The index of an item in a list, or of a substring in a string.
pub fn find(call: &Call, container: Word, is_string: bool, wanted: &[Word]) -> Result<Option<usize>> {
    let lists = &call.machine.store.lists;
    if !is_string {
        return Ok(lists
            .items(container)
            .position(|item| lists.equal_words(&lists.shape(container).kinds, item, wanted)));
    }
    let mut first = None;
    text::for_each_occurrence(lists, [container, wanted[0]], |index| {
        first = Some(index);
        false
    });
    Ok(first)
}

pub fn index(call: &mut Call) -> Result<Word> {
    let (types, wanted) = (&call.site.argument_types, &call.arguments[1..]);
    match find(call, call.arguments[0], types[0] == Type::Str, wanted)? {
        Some(index) => Ok(index as Word),
        None => fail(format!(
            "{} is not in {}",
            call.machine.store.brief(&types[1], wanted),
            call.machine.store.brief(&types[0], call.arguments)
        )),
    }
}

/// A copy of a list in which `removed` items at an index give way to the last argument, if there is one.
pub fn splice(call: &mut Call, removed: usize) -> Result<Word> {
    let (&[list, index, ref added @ ..], lists) = (call.arguments, &call.machine.store.lists) else {
        unreachable!("a list and an index come first")
    };
    let (width, length) = (lists.shape(list).kinds.len(), lists.words(list).len());
    let start = to_size(index).saturating_mul(width);
    if start.saturating_add(removed * width) > length {
        return Err(Operation::Index.error(index, (length / width) as Word).into());
    }
    let (range, result, lists) = (start..start + removed * width, call.editable()?, &mut call.machine.store.lists);
    match (added, &call.site.argument_types[0]) {
        (&[string], Type::Str) => {
            let codes = Key::from_slice(lists.words(string));
            lists.splice(result, range, &codes)?
        }
        _ => lists.splice(result, range, added)?,
    }
    Ok(result)
}

fn columns(call: &mut Call, keys: bool) -> Result<Word> {
    let (store, map) = (&call.machine.store, call.arguments[0]);
    let shape = store.lists.shape(map);
    let column = if keys { 0..shape.key_width } else { shape.key_width..shape.kinds.len() };
    let words =
        store.in_order(map).chunks(shape.kinds.len()).flat_map(|entry| &entry[column.clone()]).copied().collect();
    call.machine.stop.check()?;
    call.list(words)
}

fn get(call: &mut Call) -> Result<Word> {
    let (lists, map) = (&mut call.machine.store.lists, call.arguments[0]);
    let (key, default) = call.arguments[1..].split_at(lists.shape(map).key_width);
    call.results
        .copy_from_slice(lists.find(map, key).map_or(default, |offset| &lists.words(map)[offset..][..default.len()]));
    for (offset, &word) in (key.len()..).zip(&*call.results) {
        if lists.shape(map).kinds[offset] == Kind::Counted {
            lists.retain(word);
        }
    }
    Ok(call.results[0])
}

fn remove_key(call: &mut Call) -> Result<Word> {
    let lists = &mut call.machine.store.lists;
    let copy = lists.copy(call.arguments[0])?;
    lists.delete(copy, &call.arguments[1..]);
    Ok(copy)
}
