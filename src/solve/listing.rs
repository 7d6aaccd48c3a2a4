//! Runs a body to list its moves, in place of folding them. A move to a key stays a key until its position is wanted.

use super::{Key, TableId};
use crate::data::Side;
use crate::ir::{Move, Part, Word};
use crate::runtime::{End, Entry, Finish, Frame, Mode, Result, Runtime, Unit};
use crate::store::{Position, Positions};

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

/// How much a listing held at one time.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub moves: usize,
    words: usize,
}

impl Listing {
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { moves: self.moves.len(), words: self.words.len() }
    }

    /// Drops the moves that have been listed since `mark`.
    #[inline]
    pub fn return_to(&mut self, mark: Mark) {
        self.moves.truncate(mark.moves);
        self.words.truncate(mark.words);
    }
}

impl Runtime {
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
        let mark = self.solver.listing.mark();
        let result = self.append_moves(table, key, labels).and_then(|ending| read(self, ending, mark.moves));
        if labels {
            self.solver.listing.moves[mark.moves..].iter().for_each(|listed| self.store.lists.release(listed.label));
        }
        self.solver.listing.return_to(mark);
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
        let side = self.side_words(table);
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
                let side = self.side_words(table);
                hashes.extend(
                    listing.words[start..][..length as usize]
                        .chunks(width)
                        .map(|key| Positions::hash_of(instance, &key[side..])),
                );
            }
        }
        self.store.positions.warm(&mut hashes);
    }
}
