//! Runs a body to list its moves, in place of folding them.

use super::{first_listings, sums};
use crate::data::Side;
use crate::ir::{self, Part, Word};
use crate::limits::Stopped;
use crate::machine::{Destination, End, Key, ListedMove, Machine, Mode, Result, TableId, Trace};
use crate::solve::table::needs_itself;
use crate::store::{Position, Positions, mix};

/// Native code lists a move to a key of up to this many words by a short way.
pub const LONGEST_QUICK_KEY: usize = 3;

/// Runs a body to list its moves. `read` gets its ending, if it reached one, and the index of its first move in the
/// listing; the moves are dropped afterwards.
#[inline]
pub fn list<T>(
    machine: &mut Machine,
    table: TableId,
    key: &[Word],
    labels: bool,
    read: impl FnOnce(&mut Machine, Option<End>, usize) -> Result<T>,
) -> Result<T> {
    let mark = machine.listing.mark();
    let result =
        append(machine, table, key, Mode::List { labels }).and_then(|ending| read(machine, ending, mark.moves));
    if labels {
        machine.listing.moves[mark.moves..].iter().for_each(|listed| machine.store.lists.release(listed.label));
    }
    machine.listing.return_to(mark);
    result
}

/// Runs a body, which adds its moves to the listing unless it reaches an ending. No move comes before an ending,
/// since lowering has put the search for one first; but a survey may end at a move to `victory`.
#[inline(always)]
pub fn append(machine: &mut Machine, table: TableId, key: &[Word], mode: Mode) -> Result<Option<End>> {
    machine.count_position()?;
    let finish = match machine.list_natively(table, mode, key) {
        Some(finish) => finish,
        None => run(machine, table, key, mode),
    };
    finish.map(Result::err).map_err(|fault| fault.traced(|| Trace::Listing(machine.describe(table, key))))
}

#[inline(never)]
fn run(machine: &mut Machine, table: TableId, key: &[Word], mode: Mode) -> Result<Result<Word, End>> {
    if let Some(finish) = first_listings::evaluate(machine, table, key, mode)? {
        return Ok(finish);
    }
    let body = machine.body(table, mode)?;
    if !body.may_ask() {
        machine.run_body(&body, key)
    } else if machine.listing.enter(table, key) {
        let finish = machine.run_body(&body, key);
        machine.listing.leave(key);
        finish
    } else {
        Err(needs_itself(machine, table, key))
    }
}

/// Works out the key of a listed move that the survey of this key has deferred.
#[inline]
pub fn replay(machine: &mut Machine, table: TableId, key: &[Word], index: usize) -> Result<()> {
    let ListedMove { site: Some(site), destination: Destination::Key(_, start, length), .. } =
        machine.listing.moves[index]
    else {
        return Ok(());
    };
    let (count, mut few, mut many) = (key.len() + length as usize, [0; 8], Vec::new());
    let arguments = few.get_mut(..count).unwrap_or_else(|| {
        many.resize(count, 0);
        &mut many
    });
    let words = key.iter().chain(&machine.listing.words[start..][..length as usize]);
    arguments.iter_mut().zip(words).for_each(|(to, word)| *to = *word);
    let finish = match machine.list_natively(table, Mode::Replay(site), arguments) {
        Some(finish) => finish,
        None => machine.body(table, Mode::Replay(site)).and_then(|body| machine.run_body(&body, arguments)),
    };
    finish?.expect("a replay has no ending");
    let Some(ListedMove { destination: Destination::Key(table, start, length), .. }) = machine.listing.moves.pop()
    else {
        unreachable!("a replay lists one move, to a key")
    };
    let listed = &mut machine.listing.moves[index];
    (listed.destination, listed.site) = (Destination::Key(table, start, length), None);
    Ok(())
}

/// Adds a move to the listing, which takes over the reference to its label. The words are the move's operands.
#[inline(always)]
pub fn add_move(machine: &mut Machine, own: TableId, option: &ir::Move, words: &[Word], label: Word) -> Result<()> {
    let (next, name) = side_and_name(words[0]);
    let (gain, mut words, fold) = (words[1], &words[2..], machine.tables[own].fold);
    let start = machine.listing.words.len();
    let destination = match option.parts.as_slice() {
        [Part::Call(call)] => {
            let table = machine.resolve(Some(own), &call.target, fold, &mut words);
            words.iter().for_each(|&word| machine.listing.words.push(word));
            Destination::Key(table, start, words.len() as u32)
        }
        [Part::Keys(call)] => {
            let table = machine.resolve(Some(own), &call.target, fold, &mut words);
            let keys = machine.store.lists.words(words[0]);
            keys.iter().for_each(|&word| machine.listing.words.push(word));
            Destination::Keys(table, start, u32::try_from(keys.len()).map_err(|_| Stopped::Memory)?)
        }
        _ => Destination::Position(
            destination(machine, own, option, words).inspect_err(|_| machine.store.lists.release(label))?,
        ),
    };
    let again = option.again && !matches!(destination, Destination::Position(Position::VICTORY));
    machine.listing.moves.push(ListedMove { destination, next, gain, again, site: option.site, name, label });
    Ok(())
}

/// The first operand of a listed move holds both; see `passes::names`.
#[inline(always)]
fn side_and_name(word: Word) -> (Side, u32) {
    (Side::from_word(word & 1), mix(0, word >> 1) as u32)
}

/// The same for an unlabelled move to one key of no more than three words, whose table is known. It gives whether the listing has
/// had room. `move_at` is what [`describe_move`] gives, with the table in its lower half.
#[cfg(feature = "jit")]
pub extern "C" fn add_key(
    machine: &mut Machine,
    move_at: u64,
    next: Word,
    a: Word,
    b: Word,
    c: Word,
    gain: Word,
) -> Word {
    let (moves, words) = (&mut machine.listing.moves, &mut machine.listing.words);
    let ([.., width, again, is_deferred, site], start) = (move_at.to_le_bytes(), words.len());
    if words.capacity() - start < 3 || moves.len() == moves.capacity() {
        return 0;
    }
    let (destination, (next, name)) =
        (Destination::Key(TableId(move_at as u32), start, width.into()), side_and_name(next));
    let site = (is_deferred != 0).then_some(site);
    moves.push(ListedMove { destination, next, gain, again: again != 0, site, name, label: 0 });
    words.extend_from_slice(&[a, b, c]);
    words.truncate(start + usize::from(width));
    if site.is_none() {
        machine.listing.prefetched.prefetch(&[a, b, c][..width.min(3).into()]);
    }
    1
}

/// What is known of such a move before it is run.
#[cfg(feature = "jit")]
pub fn describe_move(option: &ir::Move, width: u8) -> Word {
    Word::from_le_bytes([
        0,
        0,
        0,
        0,
        width,
        option.again.into(),
        option.site.is_some().into(),
        option.site.unwrap_or(0),
    ])
}

/// Visits the parts of a move that are given as keys, and returns the others. The words are those of its parts.
#[inline]
pub fn for_each_key(
    machine: &mut Machine,
    own: TableId,
    option: &ir::Move,
    mut words: &[Word],
    mut visit: impl FnMut(&mut Machine, TableId, &[Word]) -> Result<()>,
) -> Result<Key> {
    let (mut positions, fold) = (Key::new(), machine.tables[own].fold);
    for part in &option.parts {
        match part {
            Part::Call(call) => {
                let table = machine.resolve(Some(own), &call.target, fold, &mut words);
                visit(machine, table, take(&mut words, call.key.len()))?;
            }
            Part::Keys(call) => {
                let table = machine.resolve(Some(own), &call.target, fold, &mut words);
                let keys = smallvec::SmallVec::<[Word; 16]>::from(machine.store.lists.words(take(&mut words, 1)[0]));
                keys.chunks(machine.tables[table].cells.axes()).try_for_each(|key| visit(machine, table, key))?;
            }
            Part::List(_) => positions.extend_from_slice(machine.store.lists.words(take(&mut words, 1)[0])),
            Part::Position(_) => positions.push(take(&mut words, 1)[0]),
        }
    }
    Ok(positions)
}

fn take<'a>(words: &mut &'a [Word], count: usize) -> &'a [Word] {
    let (first, rest) = words.split_at(count);
    *words = rest;
    first
}

/// The position that a move leads to, given the words of its parts.
pub fn destination(machine: &mut Machine, own: TableId, option: &ir::Move, words: &[Word]) -> Result<Position> {
    let mut named = Key::new();
    let mut positions = for_each_key(machine, own, option, words, |machine, table, key| {
        machine.position_at(table, key).map(|position| named.push(position.0))
    })?;
    positions.append(&mut named);
    let sum = sums::admit(machine, &positions, false).and_then(|()| sums::sum(machine, &positions));
    sum.map_err(|fault| fault.at(option.span))
}

/// The text of a listed move's label, and the position that the move is `showing`.
#[inline]
pub fn label_of(machine: &Machine, label: Word) -> Result<(Option<String>, Option<Position>)> {
    let lists = &machine.store.lists;
    if label == 0 || lists.shape(label).flat {
        return Ok(((label != 0).then(|| lists.text(label)), None));
    }
    let (text, shown) = lists.words(label).split_at(1);
    sums::admit(machine, shown, false)?;
    Ok((Some(lists.text(text[0])), Some(Position(shown[0]))))
}

/// The position that a listed move leads to.
pub fn position_of(machine: &mut Machine, destination: Destination) -> Result<Position> {
    if let Destination::Position(position) = destination {
        return Ok(position);
    }
    let parts = parts_of(machine, destination)?;
    Ok(machine.store.positions.sum(&parts)?)
}

/// The parts of that position, without building their sum.
#[inline]
pub fn parts_of(machine: &mut Machine, destination: Destination) -> Result<Key> {
    let mut parts = Key::new();
    for_each_part(machine, destination, |part| parts.push(part.0))?;
    Ok(parts)
}

#[inline(always)]
pub fn for_each_part(machine: &mut Machine, destination: Destination, mut visit: impl FnMut(Position)) -> Result<()> {
    let (table, mut start, length) = match destination {
        Destination::Position(position) => {
            let positions = &machine.store.positions;
            positions.expanded(&positions.terms(position))?.iter().copied().for_each(visit);
            return Ok(());
        }
        Destination::Key(table, start, length) | Destination::Keys(table, start, length) => {
            (table, start, length as usize)
        }
    };
    let (instance, width) = (machine.tables[table].instance, machine.tables[table].cells.axes());
    // One key may have no words, where a list of keys has some in each.
    let (side, end) =
        (machine.side_words(table), start + if let Destination::Key(..) = destination { 1 } else { length });
    while start < end {
        visit(machine.store.position(instance, &machine.listing.words[start + side..start + width])?);
        start += width.max(1);
    }
    Ok(())
}

/// Reads ahead what [`position_of`] will for the moves from `first` on, so that the cache misses overlap.
pub fn warm_positions(machine: &Machine, first: usize) {
    let (listing, mut hashes) = (&machine.listing, smallvec::SmallVec::<[u32; 128]>::new());
    for listed in listing.moves[first..].iter().take(64) {
        if let Destination::Key(table, start, length) | Destination::Keys(table, start, length) = listed.destination {
            let (instance, width) = (machine.tables[table].instance, machine.tables[table].cells.axes().max(1));
            let (side, keys) = (machine.side_words(table), listing.words[start..][..length as usize].chunks(width));
            keys.for_each(|key| hashes.push(Positions::hash_of(instance, &key[side..])));
        }
    }
    machine.store.positions.warm(&mut hashes);
}
