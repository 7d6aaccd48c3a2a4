//! Where bodies put the moves that they list. A move to a key stays a key until its position is wanted.

use super::{Key, TableId};
use crate::data::Side;
use crate::ir::Word;
use crate::store::{Layout, Position, Slots};

/// Where a listed move leads.
#[derive(Clone, Copy)]
pub enum Destination {
    /// A key of this many words, which start at this offset in [`Listing::words`].
    Key(TableId, usize, u32),
    /// The sum of the keys in this many words.
    Keys(TableId, usize, u32),
    Position(Position),
}

#[derive(Clone, Copy)]
pub struct ListedMove {
    pub destination: Destination,
    pub next: Side,
    pub gain: Word,
    pub again: bool,
    /// The site of a move that a survey has deferred. In place of its key it has the rounds of its loops.
    pub site: Option<u8>,
    /// The same for the same move in other positions, as far as the rules show that.
    pub name: u32,
    /// What the operations of the label have left, or zero.
    pub label: Word,
}

/// The moves of the bodies that are being listed, innermost last.
#[derive(Default)]
pub struct Listing {
    pub moves: Vec<ListedMove>,
    pub words: Vec<Word>,
    pub edges: EdgeBuffer,
    /// A table in which the keys that native code lists are about to be looked for, or an empty one.
    pub prefetched: Slots,
    /// The set of Grundy values at which a body that seeks is to stop, and those of the moves that it has listed.
    pub sought_values: u32,
    pub seen_values: u32,
    /// For each of those bodies its table and the end of its key in `keys`.
    bodies: Vec<(TableId, usize)>,
    keys: Vec<Word>,
}

/// How much a listing held at one time.
#[derive(Clone, Copy)]
pub struct Mark {
    pub moves: usize,
    words: usize,
}

impl Listing {
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { moves: self.moves.len(), words: self.words.len() }
    }

    /// A copy of some of the words.
    #[inline(always)]
    pub fn key(&self, start: usize, length: u32) -> Key {
        let mut key = Key::new();
        self.copy_key(start, length, &mut key);
        key
    }

    /// The same in place. The words were stored one by one just now, and a wider load of them would stall.
    #[inline(always)]
    pub fn copy_key(&self, start: usize, length: u32, key: &mut Key) {
        key.clear();
        match self.words[start..][..length as usize] {
            [a] => key.push(a),
            [a, b] => [a, b].into_iter().for_each(|word| key.push(word)),
            ref words => key.extend_from_slice(words),
        }
    }

    /// Drops the moves that have been listed since `mark`.
    #[inline]
    pub fn return_to(&mut self, mark: Mark) {
        self.moves.truncate(mark.moves);
        self.words.truncate(mark.words);
    }

    /// Notes that a body starts to list the moves of a key, unless one is doing that already.
    pub fn enter(&mut self, table: TableId, key: &[Word]) -> bool {
        if self.bodies.iter().any(|&(other, end)| other == table && self.keys[end - key.len()..end] == *key) {
            return false;
        }
        self.keys.extend(key.iter().copied());
        self.bodies.push((table, self.keys.len()));
        true
    }

    pub fn leave(&mut self, key: &[Word]) {
        self.bodies.pop();
        self.keys.truncate(self.keys.len() - key.len());
    }
}

/// Keys that have consecutive nodes in a graph.
#[derive(Clone, Copy, Default)]
pub struct NodeBox {
    pub layout: Layout,
    pub first: u32,
}

impl NodeBox {
    #[inline]
    pub fn node(&self, key: &[Word]) -> Option<u32> {
        self.layout.index(key).map(|index| self.first + index as u32)
    }
}

/// Takes the edges that native code writes for its moves into boxes. It has no room until it is opened.
#[derive(Default)]
pub struct EdgeBuffer {
    /// The addresses of the first free edge and of the end of `edges`, and that of `boxes`.
    pub(super) next: usize,
    pub(super) end: usize,
    pub(super) boxes_address: usize,
    edges: Vec<u32>,
    boxes: Vec<NodeBox>,
}

impl EdgeBuffer {
    pub const CAPACITY: usize = 4096;

    /// Empties the buffer, for a body whose own table and links have these boxes.
    pub fn open(&mut self, boxes: &[NodeBox]) {
        self.edges.resize(Self::CAPACITY, 0);
        boxes.clone_into(&mut self.boxes);
        self.boxes_address = self.boxes.as_ptr().expose_provenance();
        self.next = self.edges.as_mut_ptr().expose_provenance();
        self.end = self.next + size_of_val(&self.edges[..]);
    }

    #[inline]
    pub fn written(&self) -> &[u32] {
        &self.edges[..self.edges.len() - (self.end - self.next) / size_of::<u32>()]
    }

    pub(super) fn box_count(&self) -> usize {
        self.boxes.len()
    }
}
