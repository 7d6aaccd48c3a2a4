//! Built-ins that count, group and add up the items of a list.

use super::{Builtin, Call, builtin, fail, lists};
use crate::ir::{Operation, Word};
use crate::machine::Result;
use crate::theory::numbers;

pub const ROWS: &[Builtin] = &[
    builtin("count(xs: [T], x: T) -> int", "The number of items that equal `x`.", "count([1, 2, 1], 1)", "2")
        .runs(count),
    builtin("counts(xs: [T]) -> [T: int]", "How often each item occurs.", "counts([7, 5, 7])", "[5: 1, 7: 2]")
        .runs(counts),
    builtin("set(xs: [O]) -> [O]", "The distinct items, ascending.", "set([3, 1, 3])", "[1, 3]").runs(set),
    builtin(
        "runs(xs: [T]) -> [(T, int)]",
        "Each run of equal items, as the item and its length.",
        "runs([7, 7, 1, 7])",
        "[(7, 2), (1, 1), (7, 1)]",
    )
    .runs(runs),
    builtin(
        "prefix_sums(xs: [int]) -> [int]",
        "The sums of the first 0, 1, 2... items, so one more than there are items.",
        "prefix_sums([1, 2, 4])",
        "[0, 1, 3, 7]",
    )
    .runs(prefix_sums),
    builtin("flatten(xss: [[T]]) -> [T]", "The lists one after another.", "flatten([[1], [], [2, 3]])", "[1, 2, 3]")
        .runs(flatten),
    builtin("gcd(xs: [int]) -> int", "The greatest common divisor; 0 for no items.", "gcd([12, 18, 8])", "2")
        .runs(|call| fold(call, "gcd", 0, numbers::gcd)),
    builtin("lcm(xs: [int]) -> int", "The least common multiple; 1 for no items.", "lcm(1..=6)", "60")
        .runs(|call| if call.words(0).contains(&0) { Ok(0) } else { fold(call, "lcm", 1, numbers::lcm) }),
];

fn count(call: &mut Call) -> Result<Word> {
    let (lists, list) = (&call.machine.store.lists, call.arguments[0]);
    let is_wanted = |item: &&[Word]| lists.equal_words(&lists.shape(list).kinds, item, &call.arguments[1..]);
    Ok(lists.items(list).filter(is_wanted).count() as Word)
}

fn counts(call: &mut Call) -> Result<Word> {
    let (words, lists) = (call.words(0).to_vec(), &mut call.machine.store.lists);
    let (width, map) = (lists.shape(call.arguments[0]).kinds.len(), lists.empty(call.site.shapes[0])?);
    let counted = words.chunks_exact(width).try_for_each(|item| {
        let offset = call.machine.stop.check().and_then(|()| lists.enter(map, item))?;
        lists.words_mut(map)[offset] += 1;
        Ok(())
    });
    counted.map(|()| map).inspect_err(|_| lists.release(map))
}

/// The runs of equal items in the words of a list, each as its first item and its length.
fn runs_in<'w>(call: &Call, words: &'w [Word]) -> Result<Vec<(&'w [Word], Word)>> {
    let lists = &call.machine.store.lists;
    let (kinds, mut runs) = (&lists.shape(call.arguments[0]).kinds, Vec::<(&[Word], Word)>::new());
    for item in words.chunks_exact(kinds.len()) {
        call.machine.stop.check()?;
        match runs.last_mut() {
            Some((first, length)) if lists.equal_words(kinds, first, item) => *length += 1,
            _ => runs.push((item, 1)),
        }
    }
    Ok(runs)
}

fn set(call: &mut Call) -> Result<Word> {
    let sorted = lists::sorted_words(call)?;
    call.list(runs_in(call, &sorted)?.into_iter().flat_map(|(item, _)| item).copied().collect())
}

fn runs(call: &mut Call) -> Result<Word> {
    let runs = runs_in(call, call.words(0))?;
    call.list(runs.into_iter().flat_map(|(item, length)| item.iter().copied().chain([length])).collect())
}

fn prefix_sums(call: &mut Call) -> Result<Word> {
    call.machine.stop.reserve::<Word>(call.words(0).len())?;
    let (mut sums, mut total) = (vec![0], 0);
    for &item in call.words(0) {
        total = Operation::Add.apply(total, item).ok_or_else(|| Operation::Add.error(total, item))?;
        sums.push(total);
    }
    call.list(sums)
}

fn flatten(call: &mut Call) -> Result<Word> {
    let inner = || call.words(0).iter().map(|&list| call.machine.store.lists.words(list));
    call.machine.stop.reserve::<Word>(inner().map(<[Word]>::len).fold(0, usize::saturating_add))?;
    call.list(inner().flatten().copied().collect())
}

fn fold(call: &Call, name: &str, start: Word, combine: fn(Word, Word) -> Option<Word>) -> Result<Word> {
    // The least `int` comes last, since only together with the others may it have a divisor that fits.
    let (items, is_least) = (call.words(0).iter(), |item: &&Word| **item == Word::MIN);
    let mut items = items.clone().filter(|item| !is_least(item)).chain(items.filter(is_least));
    let total = items.try_fold(start, |total, &item| combine(total, item));
    total.map_or_else(|| fail(format!("overflow: the {name} does not fit in an `int`")), Ok)
}
