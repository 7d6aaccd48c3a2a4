//! What the language's own syntax needs from the machine.

use super::games::value_at;
use super::{Call, cases, fail, lists, text};
use crate::diagnostic::Diagnostic;
use crate::ir::{GameId, Heap, Primitive, RoutineCall, Type, Word, to_size};
use crate::machine::{Fault, Machine, Result};
use crate::solve::moves::{negatives, sums};
use crate::store::{Position, PositionView};
use crate::theory::heaps::octal_digits;

/// The most items that are filled between two looks at the stop flag.
const STRETCH: usize = 1 << 20;

#[inline]
pub fn run(call: &mut Call, primitive: Primitive) -> Result<Word> {
    let (words, lists) = (call.arguments, &mut call.machine.store.lists);
    Ok(match primitive {
        Primitive::KeyOf => lists.key_of(words[0])?,
        Primitive::OfKey => lists.of_key(words[0], call.site.shapes[0])?,
        Primitive::Equal => lists.equal(words[0], words[1]).into(),
        Primitive::Character => lists.character(words[0])?,
        _ => return run_rarer(call, primitive),
    })
}

#[inline(never)]
fn run_rarer(call: &mut Call, primitive: Primitive) -> Result<Word> {
    let (words, site, store) = (call.arguments, call.site, &mut call.machine.store);
    Ok(match primitive {
        Primitive::KeyOf | Primitive::OfKey | Primitive::Equal | Primitive::Character => run(call, primitive)?,
        Primitive::KeyOfPieces { sorts: true, .. } => key_of_pieces::<true>(call.machine, site, words)?,
        Primitive::KeyOfPieces { sorts: false, .. } => key_of_pieces::<false>(call.machine, site, words)?,
        Primitive::PatchedKey => store.lists.patched_key(words[0], words[1..].as_chunks().0).unwrap_or(0),
        Primitive::RefuseSlice => bad_slice(words[0], words[1], words[2])?,
        Primitive::Slice => slice(call)?,
        Primitive::Concatenate => {
            let (joined, lists) = (call.editable()?, call.lists());
            words[1..].iter().try_for_each(|&list| lists.extend(joined, list, 0..lists.words(list).len()))?;
            joined
        }
        Primitive::Order => {
            let (a, b) = words.split_at(words.len() / 2);
            let order = store.compare(&call.machine.program.shapes[site.shapes[0].0 as usize].kinds, a, b);
            call.machine.stop.check().map(|()| order as Word)?
        }
        Primitive::Contains => match (words.split_at(words.len() - 1), &site.argument_types[1]) {
            ((key, map), Type::Map(..)) => store.lists.find(map[0], key).is_some().into(),
            ((item, list), ty) => lists::find(call, list[0], *ty == Type::Str, item)?.is_some().into(),
        },
        Primitive::Extend => {
            store.lists.extend(words[0], words[1], 0..store.lists.words(words[1]).len()).map(|()| 0)?
        }
        Primitive::Repeat => repeat(call)?,
        Primitive::Progression => fill(call, 1, to_size(words[1]), |index, cell| cell[0] = words[0] + index as Word)?,
        Primitive::Format => text::format(call)?,
        Primitive::MapFind => match store.lists.find(words[0], &words[1..]) {
            Some(offset) => offset as Word,
            None => {
                let error = Diagnostic::new(format!(
                    "the map has no key {}",
                    store.brief(&site.argument_types[1], &words[1..])
                ));
                return Err(error
                    .help("`get(m, k, default)` allows for a missing key, and `k in m` tests for one")
                    .into());
            }
        },
        Primitive::MapEnter => store.lists.enter(words[0], &words[1..])? as Word,
        Primitive::MapDelete => {
            store.lists.delete(words[0], &words[1..]);
            0
        }
        Primitive::MapEntries => {
            let entries = store.in_order(words[0]).into_owned();
            call.machine.stop.check()?;
            call.list(entries)?
        }
        Primitive::Enumerate(row) => cases::start(call, row)?,
        Primitive::NextCase(row) => cases::next(call, row)?,
        Primitive::RandomCase(_) => unreachable!("it has an effect"),
        Primitive::Position(game) => position(call, game)?,
        Primitive::Open(game) => open(call, game)?,
        Primitive::Validate(heap) => validate(call, heap).map(|()| 0)?,
        Primitive::AddPositions => sums::sum(call.machine, words)?.0,
        Primitive::RepeatPosition => sums::copies(call.machine, words[0], Position(words[1]))?.0,
        Primitive::NegatePosition => negatives::negative(call.machine, Position(words[0]))?.0,
        Primitive::RepeatValue => store.values.multiple(words[0], value_at(words[1]))?.0.into(),
        Primitive::ValueOfInt => store.values.integer(words[0])?.0.into(),
        Primitive::AddValues => store.values.add(value_at(words[0]), value_at(words[1]))?.0.into(),
        Primitive::NegateValue => store.values.negate(value_at(words[0]))?.0.into(),
        Primitive::ValueAtMost => store.values.less_or_equal(value_at(words[0]), value_at(words[1]))?.into(),
        Primitive::Refuse(message, help) => {
            let message =
                words.iter().fold(message.to_string(), |text, word| text.replacen("{}", &word.to_string(), 1));
            let error = Diagnostic::new(message);
            return Err(if help.is_empty() { error } else { error.help(help) }.into());
        }
    })
}

#[inline(always)]
pub fn key_of_pieces<const SORTS: bool>(machine: &mut Machine, site: &RoutineCall, words: &[Word]) -> Result<Word> {
    let (original, count, pieces) = (words[0], words[1], words[2..].as_chunks().0);
    if let Some(key) = machine.store.lists.spliced_key::<SORTS>(pieces, original, to_size(count)) {
        return Ok(key);
    }
    machine.budget.charge(count / 8);
    machine.store.lists.key_of_pieces(site.shapes[0], pieces, SORTS).map_err(|reason| Fault::from(reason).at(site.span))
}

fn slice(call: &mut Call) -> Result<Word> {
    let (&[list, start, end], lists) = (call.arguments, &mut call.machine.store.lists) else {
        unreachable!("a slice has two bounds")
    };
    let width = lists.shape(list).kinds.len();
    if start < 0 || start > end || to_size(end).saturating_mul(width) > lists.words(list).len() {
        return bad_slice(start, end, lists.items(list).len() as Word);
    }
    Ok(lists.slice(list, start as usize * width..end as usize * width)?)
}

#[cold]
fn bad_slice(start: Word, end: Word, length: Word) -> Result<Word> {
    if start < 0 || end < 0 {
        return Err(crate::ir::Operation::Index.error(start.min(end), length).into());
    }
    let is_outside = start.max(end) > length;
    let why =
        if is_outside { format!("is out of range: the length is {length}") } else { "starts after its end".into() };
    fail(format!("the slice {start}..{end} {why}"))
}

fn repeat(call: &mut Call) -> Result<Word> {
    let (item, count) =
        (&call.arguments[..call.arguments.len() - 1], call.count::<()>(call.arguments.len() - 1, "the count")?);
    let list = match *item {
        [word] => fill(call, 1, count, |_, cell| cell[0] = word)?,
        _ => fill(call, item.len(), count, |_, cell| cell.copy_from_slice(item))?,
    };
    call.lists().retain_from(list, 0);
    Ok(list)
}

/// A list of `count` items of `width` words, each set from its index.
#[inline(always)]
fn fill(call: &mut Call, width: usize, count: usize, set: impl Fn(usize, &mut [Word])) -> Result<Word> {
    let (lists, stop) = (&mut call.machine.store.lists, &call.machine.stop);
    stop.reserve::<Word>(count.saturating_mul(width))?;
    let list = lists.empty(call.site.shapes[0])?;
    let filled = lists.grow(list, count * width).and_then(|words| {
        (0..).step_by(STRETCH).zip(words.chunks_mut(STRETCH * width)).try_for_each(|(first, words)| {
            words.chunks_exact_mut(width).enumerate().for_each(|(index, cell)| set(first + index, cell));
            stop.check()
        })
    });
    if let Err(reason) = filled {
        lists.truncate(list, 0);
        lists.release(list);
        return Err(reason.into());
    }
    Ok(list)
}

fn position(call: &mut Call, id: GameId) -> Result<Word> {
    call.machine.recycle_tables();
    let (game, store) = (&call.machine.program.games[id.0], &mut call.machine.store);
    let mut words = [smallvec::SmallVec::<[Word; 6]>::new(), smallvec::SmallVec::new()];
    game.fixed_words().zip(call.arguments).for_each(|(is_fixed, &word)| words[usize::from(is_fixed)].push(word));
    let instance = store.positions.instance_of(id, game, &words[1]);
    Ok(store.position(instance, &words[0])?.0)
}

fn open(call: &mut Call, id: GameId) -> Result<Word> {
    let (store, position) = (&call.machine.store, Position(call.arguments[0]));
    match store.positions.view(position) {
        PositionView::Single(instance, key) if store.positions.instance(instance).game_id == id => {
            call.results.copy_from_slice(&store.positions.arguments(instance, key));
            Ok(call.results.first().copied().unwrap_or(0))
        }
        view => {
            let name = &call.machine.program.games[id.0].name;
            let error = Diagnostic::new(format!(
                "`{}` does not match the pattern `{name}(...)`",
                store.brief_position(position)
            ));
            Err(if let PositionView::Sum | PositionView::Compound(..) = view {
                error.help("`parts(p)` gives its parts")
            } else {
                error
            }
            .into())
        }
    }
}

fn validate(call: &Call, heap: Heap) -> Result<()> {
    match (heap, call.arguments) {
        (_, &[.., size]) if size < 0 => fail(format!("a heap cannot have the negative size {size}")),
        (Heap::Octal, _) => octal_digits(&call.text(0)).map(drop).or_else(fail),
        (Heap::Subtraction, _) => match call.words(0).iter().find(|&&take| take < 1) {
            Some(take) => fail(format!("a move of a subtraction game takes a positive number, not {take}")),
            None => Ok(()),
        },
        (Heap::Nim, _) => Ok(()),
    }
}
