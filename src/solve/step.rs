//! What one move contributes to the body that lists it. This is the definition: the evaluator passes every move
//! through here, and native code does so whenever its inline path does not apply.

use super::encoding::nim_sum;
use super::{Key, TableId, WON};
use crate::data::{Outcome, Side};
use crate::diagnostic::Diagnostic;
use crate::ir::{Fold, Move, Operation, Part, Query, Word};
use crate::runtime::{End, Entry, Finish, Frame, Mode, Result, Runtime, Unit};
use crate::store::{Position, PositionView, Positions};

/// In place of an option's Grundy value: the move wins the whole game.
pub const VICTORY: Word = -2;

/// What a body has folded so far, apart from its set of Grundy values.
#[derive(Clone, Copy, Default)]
pub struct Accumulator(Option<Word>);

/// Where a listed move leads.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    /// A key of this many words, which start at this offset in [`Listing::words`].
    Key(TableId, usize, u32),
    /// The sum of the keys in this many words.
    Keys(TableId, usize, u32),
    Position(Position),
}

#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub destination: Destination,
    pub next: Side,
    pub gain: Word,
    pub again: bool,
    /// A counted string, or zero.
    pub label: Word,
}

/// The moves of the bodies that are being listed, innermost last.
#[derive(Default)]
pub(super) struct Listing {
    pub moves: Vec<Listed>,
    pub words: Vec<Word>,
    /// For each of those bodies its table and the end of its key in `keys`.
    bodies: Vec<(TableId, usize)>,
    keys: Vec<Word>,
}

impl Runtime {
    /// Folds or lists one move, given the words of its operands. Returns whether the rest of the body can be skipped.
    pub fn step(&mut self, frame: Frame, option: &Move, words: &[Word], so_far: &mut Accumulator) -> Result<bool> {
        let Mode::Fold(fold) = frame.mode else { return self.list_move(frame.table, option, words, 0).map(|()| false) };
        let result = self.option_result(frame.table, option, words)?;
        if fold == Fold::Grundy {
            self.solver.mex.mark(result);
            so_far.0 = (result == VICTORY).then_some(WON);
            return Ok(result == VICTORY);
        }
        so_far.0 = so_far.0.max(Some(result));
        Ok(fold != Fold::Score && result == Outcome::Win as Word)
    }

    /// The result of a body that has run to its end or been cut off. The mex is left to the caller.
    pub fn folded(&self, table: TableId, so_far: Accumulator) -> Word {
        so_far.0.unwrap_or(match self.table(table).fold {
            Fold::Outcome | Fold::Misere => self.table(table).stalemate() as Word,
            _ => 0,
        })
    }

    pub fn mark_option(&mut self, value: Word) {
        self.solver.mex.mark(value);
    }

    /// The Grundy value of an option, which may be [`WON`] or [`VICTORY`], or the mover's outcome or score after it.
    pub fn option_result(&mut self, own: TableId, option: &Move, words: &[Word]) -> Result<Word> {
        let (fold, next, gain, mut words) = (self.table(own).fold, Side::from_word(words[0]), words[1], &words[2..]);
        let result = match option.parts.as_slice() {
            _ if fold == Fold::Grundy => return self.option_value(own, option, words),
            [Part::Call(call)] => {
                let table = self.resolve(Some(own), &call.target, fold, &mut words);
                self.lookup(table, words)?
            }
            _ => {
                let position = self.destination(own, option, words)?;
                match fold {
                    Fold::Score => self.score_of(position, next).map_err(|fault| fault.at(option.span))?,
                    _ if position == Position::VICTORY => return Ok(Outcome::win_if(fold == Fold::Outcome) as Word),
                    _ => self.outcome_under(fold, position, next)? as Word,
                }
            }
        };
        match fold {
            Fold::Score => Self::after_gain(gain, option.again, result).map_err(|fault| fault.at(option.span)),
            _ if option.again => Ok(result),
            _ => Ok(Outcome::from_word(result).reversed() as Word),
        }
    }

    pub(super) fn after_gain(gain: Word, again: bool, rest: Word) -> Result<Word> {
        let operation = if again { Operation::Add } else { Operation::Subtract };
        operation.apply(gain, rest).ok_or_else(|| operation.error(gain, rest).into())
    }

    fn option_value(&mut self, own: TableId, option: &Move, words: &[Word]) -> Result<Word> {
        let mut total = 0;
        let positions = self.for_each_key(own, option, words, |it, table, key| {
            it.lookup(table, key).map(|value| total = nim_sum(total, value))
        })?;
        if positions.is_empty() {
            return Ok(total);
        }
        let is_sum = option.parts.len() > 1 || positions.len() > 1;
        self.admit(&positions, is_sum).map_err(|fault| fault.at(option.span))?;
        if positions.contains(&Position::VICTORY.0) {
            return Ok(VICTORY);
        }
        positions.iter().try_fold(total, |total, &position| Ok(nim_sum(total, self.grundy_or_won(Position(position))?)))
    }

    /// Visits the parts of a move that are given as keys, and returns the others.
    #[inline]
    fn for_each_key(
        &mut self,
        own: TableId,
        option: &Move,
        mut words: &[Word],
        mut visit: impl FnMut(&mut Runtime, TableId, &[Word]) -> Result<()>,
    ) -> Result<Key> {
        let (mut positions, fold) = (Key::new(), self.table(own).fold);
        for part in &option.parts {
            match part {
                Part::Call(call) => {
                    let table = self.resolve(Some(own), &call.target, fold, &mut words);
                    visit(self, table, take(&mut words, call.key.len()))?;
                }
                Part::Keys(call) => {
                    let table = self.resolve(Some(own), &call.target, fold, &mut words);
                    let keys =
                        smallvec::SmallVec::<[Word; 16]>::from_slice(self.store.lists.words(take(&mut words, 1)[0]));
                    keys.chunks(self.table(table).cells.axes()).try_for_each(|key| visit(self, table, key))?;
                }
                Part::List(_) => positions.extend_from_slice(self.store.lists.words(take(&mut words, 1)[0])),
                Part::Position(_) => positions.push(take(&mut words, 1)[0]),
            }
        }
        Ok(positions)
    }

    /// The position that a listed move leads to.
    pub(super) fn position_of(&mut self, destination: Destination) -> Result<Position> {
        if let Destination::Position(position) = destination {
            return Ok(position);
        }
        let mut parts = self.parts_of(destination)?;
        Ok(self.store.positions.sum(&mut parts)?)
    }

    /// The parts of that position, without building their sum.
    #[inline]
    pub(super) fn parts_of(&mut self, destination: Destination) -> Result<Key> {
        let (table, mut start, length) = match destination {
            Destination::Position(position) => {
                return Ok(self.store.positions.parts(position).iter().map(|part| part.0).collect());
            }
            Destination::Key(table, start, length) | Destination::Keys(table, start, length) => {
                (table, start, length as usize)
            }
        };
        let (instance, width, mut parts) = (self.table(table).instance, self.table(table).cells.axes(), Key::new());
        let side = usize::from(self.store.positions.instance(instance).game.by_side);
        for _ in 0..if let Destination::Key(..) = destination { 1 } else { length / width } {
            parts.push(self.store.position(instance, &self.solver.listing.words[start + side..start + width])?.0);
            start += width;
        }
        Ok(parts)
    }

    /// Reads ahead what [`Runtime::position_of`] will for the moves from `first` on, so that the cache misses overlap.
    pub(super) fn warm_positions(&self, first: usize) {
        let (listing, mut hashes) = (&self.solver.listing, smallvec::SmallVec::<[u32; 128]>::new());
        for listed in listing.moves[first..].iter().take(64) {
            if let Destination::Key(table, start, length) | Destination::Keys(table, start, length) = listed.destination
            {
                let (instance, width) = (self.table(table).instance, self.table(table).cells.axes().max(1));
                let side = usize::from(self.store.positions.instance(instance).game.by_side);
                hashes.extend(
                    listing.words[start..][..length as usize]
                        .chunks(width)
                        .map(|key| Positions::hash_of(instance, &key[side..])),
                );
            }
        }
        self.store.positions.warm(&mut hashes);
    }

    /// The position that a move leads to.
    fn destination(&mut self, own: TableId, option: &Move, words: &[Word]) -> Result<Position> {
        let mut named = Key::new();
        let mut positions = self
            .for_each_key(own, option, words, |it, table, key| it.position_at(table, key).map(|it| named.push(it.0)))?;
        positions.append(&mut named);
        self.admit(&positions, false).and_then(|()| self.sum(&positions)).map_err(|fault| fault.at(option.span))
    }

    pub(super) fn position_at(&mut self, table: TableId, key: &[Word]) -> Result<Position> {
        let instance = self.table(table).instance;
        let by_side = self.store.positions.instance(instance).game.by_side;
        Ok(self.store.position(instance, &key[usize::from(by_side)..])?)
    }

    /// The table and the key of a position, unless it is a compound.
    pub(super) fn key_of(&mut self, position: Position, fold: Fold, side: Side) -> Option<(TableId, Key)> {
        let PositionView::Single(instance, words) = self.store.positions.view(position) else { return None };
        let by_side = self.store.positions.instance(instance).game.by_side;
        let key = by_side.then_some(side as Word).into_iter().chain(words.iter().copied()).collect();
        Some((self.table_of(instance, fold), key))
    }

    /// Adds a move to the listing, which takes over the reference to its label.
    #[inline(always)]
    pub fn list_move(&mut self, own: TableId, option: &Move, words: &[Word], label: Word) -> Result<()> {
        let (next, gain, mut words) = (Side::from_word(words[0]), words[1], &words[2..]);
        let destination = if let [Part::Call(call)] = option.parts.as_slice() {
            let table = self.resolve(Some(own), &call.target, self.table(own).fold, &mut words);
            let start = self.solver.listing.words.len();
            words.iter().for_each(|&word| self.solver.listing.words.push(word));
            Destination::Key(table, start, words.len() as u32)
        } else if let [Part::Keys(call)] = option.parts.as_slice() {
            let table = self.resolve(Some(own), &call.target, self.table(own).fold, &mut words);
            let (start, keys) = (self.solver.listing.words.len(), self.store.lists.words(words[0]));
            self.solver.listing.words.extend_from_slice(keys);
            Destination::Keys(table, start, u32::try_from(keys.len()).map_err(|_| crate::limits::Stopped::Memory)?)
        } else {
            Destination::Position(
                self.destination(own, option, words).inspect_err(|_| self.store.lists.release(label))?,
            )
        };
        let again = option.again && !matches!(destination, Destination::Position(Position::VICTORY));
        self.solver.listing.moves.push(Listed { destination, next, gain, again, label });
        Ok(())
    }

    /// The same for an unlabelled move to one key, whose table is known. The words are the move's operands.
    #[inline(always)]
    pub fn list_key<const WIDTH: usize>(&mut self, table: TableId, again: bool, words: &[Word]) {
        let (listing, key) = (&mut self.solver.listing, &words[2..][..WIDTH]);
        let destination = Destination::Key(table, listing.words.len(), WIDTH as u32);
        // The words were stored one by one just now, and a wider load of them would stall.
        key.iter().for_each(|word| listing.words.push(*std::hint::black_box(word)));
        listing.moves.push(Listed { destination, next: Side::from_word(words[0]), gain: words[1], again, label: 0 });
    }

    /// Runs a body to list its moves. `read` gets its ending, if it reached one, and the index of its first move in
    /// the listing; the moves are dropped afterwards.
    #[inline]
    pub(super) fn list<T>(
        &mut self,
        table: TableId,
        key: &[Word],
        labels: bool,
        read: impl FnOnce(&mut Runtime, Option<End>, usize) -> Result<T>,
    ) -> Result<T> {
        let (moves, words) = (self.solver.listing.moves.len(), self.solver.listing.words.len());
        let result = self.append_moves(table, key, labels).and_then(|ending| read(self, ending, moves));
        if labels {
            self.solver.listing.moves[moves..].iter().for_each(|listed| self.store.lists.release(listed.label));
        }
        self.solver.listing.moves.truncate(moves);
        self.solver.listing.words.truncate(words);
        result
    }

    /// Runs a body, which adds its moves to the listing unless it reaches an ending.
    #[inline]
    pub(super) fn append_moves(&mut self, table: TableId, key: &[Word], labels: bool) -> Result<Option<End>> {
        self.count_position()?;
        let finish = match self.table(table).plain_lister.filter(|_| !labels) {
            Some(entry) => {
                let address = self.table_address(table);
                entry.call(self, address, key, &mut [0; 2])
            }
            None => self.run_for_list(table, key, labels),
        };
        match finish {
            Ok(Finish::Done) => Ok(None),
            // No move comes before an ending: lowering has put the search for one first.
            Ok(Finish::Ended) => Ok(self.ending.take()),
            Err(fault) => Err(fault.noting(|| format!("while listing the moves of {}", self.describe(table, key)))),
        }
    }

    #[inline(never)]
    fn run_for_list(&mut self, table: TableId, key: &[Word], labels: bool) -> Result<Finish> {
        self.link(table)?;
        let listing = &self.solver.listing;
        let is_same = |&(other, end): &(TableId, usize)| other == table && listing.keys[end - key.len()..end] == *key;
        if listing.bodies.iter().any(is_same) {
            return Err(self.needs_itself(table, key));
        }
        let mode = Mode::List { labels };
        let unit = Unit::Body(self.store.positions.instance(self.table(table).instance).game_id, mode);
        let code = self.code(unit)?;
        if let (Entry::Native(entry), true, false) = (code.entry, code.bounded, labels) {
            self.solver.tables[table].plain_lister = Some(entry);
        }
        let listing = &mut self.solver.listing;
        listing.keys.extend(key.iter().copied());
        listing.bodies.push((table, listing.keys.len()));
        let finish = match code.entry {
            Entry::Native(entry) => {
                let address = self.table_address(table);
                entry.call(self, address, key, &mut [0; 2])
            }
            Entry::Evaluated(evaluate) => evaluate(self, &code.function, Some(Frame { table, mode }), key, &mut [0; 2]),
        };
        let listing = &mut self.solver.listing;
        listing.bodies.pop();
        listing.keys.truncate(listing.keys.len() - key.len());
        finish
    }

    /// Answers a query that names its position outright.
    pub fn query(&mut self, own: Option<TableId>, query: &Query, mut words: &[Word]) -> Result<Word> {
        let table = self.resolve(own, &query.call.target, query.fold, &mut words);
        self.query_in(table, query, words)
    }

    /// The same once its table is known.
    #[inline]
    pub fn query_in(&mut self, table: TableId, query: &Query, key: &[Word]) -> Result<Word> {
        let result = match self.lookup(table, key) {
            Ok(WON) if query.fold == Fold::Grundy => self.position_at(table, key).and_then(|it| self.grundy(it)),
            result => result,
        };
        result.map_err(|fault| fault.leaving_query(query.span))
    }

    /// Refuses what cannot be moved to, or be a part of a sum if `in_sum`.
    pub(super) fn admit(&self, positions: &[Word], in_sum: bool) -> Result<()> {
        for position in positions.iter().map(|&word| Position(word)) {
            let name = || self.store.brief_position(position);
            if let Some(wrapper) = self.wrapper(position) {
                let (name, wrapper) = (name(), wrapper.name());
                let place = if in_sum { "a part of a sum" } else { "moved to" };
                let help =
                    format!("`{wrapper}` changes the rules of the whole game, so it goes outermost, in the query");
                return Err(Diagnostic::new(format!("`{name}` cannot be {place}")).help(help).into());
            }
            let barred = self.store.positions.features(position).barred_from_sums();
            let is_single = matches!(self.store.positions.view(position), PositionView::Single(..));
            if let Some(construct) = barred.filter(|_| in_sum && is_single) {
                let error = Diagnostic::new(format!("`{}` cannot be a part of a sum", name()));
                let why =
                    format!("its game, or one that it moves to, has {construct}, which has no agreed meaning in a sum");
                return Err(error.note(why).help("write one game whose parameters hold all the parts").into());
            }
        }
        Ok(())
    }
}

fn take<'a>(words: &mut &'a [Word], count: usize) -> &'a [Word] {
    let (first, rest) = words.split_at(count);
    *words = rest;
    first
}
