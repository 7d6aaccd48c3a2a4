//! Lists, strings and maps: counted, and copied on write.
//!
//! A handle is an index into one array of objects, which native code reads too. A freed object keeps a small buffer,
//! so that the temporary lists of a game's body cost no allocation.

use hashbrown::HashTable;

use crate::ir::{Kind, Literal, Shape, ShapeId, Word};
use crate::limits::{Stop, Stopped};

/// The count of an object that is never freed.
pub(super) const IMMORTAL: i64 = 1 << 62;
/// The number of one-character strings that are made in advance.
const CHARACTERS: Word = 128;
/// A freed object keeps a buffer of up to this many words.
const KEPT_CAPACITY: usize = 256;

#[repr(C, align(64))]
#[derive(Default)]
pub struct Object {
    /// Where `storage` is, and its size, for native code.
    pub address: usize,
    pub capacity: usize,
    /// The number of words in use.
    pub length: usize,
    pub references: i64,
    /// The word that stands for this value in a key, or zero if that is not known.
    pub key: Word,
    pub(super) shape: ShapeId,
    /// One more than the index of its [`Extra`], or zero.
    pub(super) extra: u32,
    storage: Box<[Word]>,
}

/// What only a few objects have.
#[derive(Default)]
pub(super) enum Extra {
    #[default]
    Free,
    /// The offset of each entry of a map, by the hash of its key.
    Index(HashTable<usize>),
    Cursor(Box<dyn Iterator<Item = Vec<usize>>>),
}

pub struct Lists {
    /// Where `objects` is, for native code.
    pub address: usize,
    pub(super) objects: Vec<Object>,
    free: Vec<u32>,
    pub(super) extras: Vec<Extra>,
    free_extras: Vec<u32>,
    pub(super) shapes: Vec<Shape>,
    /// The objects that serve as keys, with their hashes.
    pub(super) interned: HashTable<(u32, u32)>,
    pub(super) stop: Stop,
}

impl Object {
    fn set_storage(&mut self, storage: Box<[Word]>) {
        self.storage = storage;
        self.address = self.storage.as_mut_ptr().expose_provenance();
        self.capacity = self.storage.len();
    }
}

impl Lists {
    /// Handle zero is an empty list that is never freed, so that releasing an empty register needs no test.
    pub fn new(stop: Stop) -> Lists {
        let mut objects: Vec<Object> = Vec::with_capacity(512);
        objects.push(Object { references: IMMORTAL, ..Object::default() });
        for code in 0..CHARACTERS {
            let mut object = Object { references: IMMORTAL, length: 1, ..Object::default() };
            object.set_storage(Box::new([code]));
            objects.push(object);
        }
        Lists {
            address: objects.as_mut_ptr().expose_provenance(),
            objects,
            free: Vec::new(),
            extras: Vec::new(),
            free_extras: Vec::new(),
            shapes: vec![Shape::new(vec![Kind::Number], 0)],
            interned: HashTable::new(),
            stop,
        }
    }

    /// Takes on the shapes that a program has gained.
    pub fn learn(&mut self, shapes: &[Shape]) {
        self.shapes.extend_from_slice(&shapes[self.shapes.len()..]);
    }

    #[inline]
    pub fn words(&self, list: Word) -> &[Word] {
        let object = &self.objects[list as usize];
        &object.storage[..object.length]
    }

    /// The words of a list that is unique.
    #[inline]
    pub fn words_mut(&mut self, list: Word) -> &mut [Word] {
        let object = &mut self.objects[list as usize];
        &mut object.storage[..object.length]
    }

    #[inline]
    pub fn shape_id(&self, list: Word) -> ShapeId {
        self.objects[list as usize].shape
    }

    #[inline]
    pub fn shape(&self, list: Word) -> &Shape {
        &self.shapes[self.shape_id(list).0 as usize]
    }

    /// The words of each item.
    pub fn items(&self, list: Word) -> std::slice::ChunksExact<'_, Word> {
        self.words(list).chunks_exact(self.shape(list).kinds.len())
    }

    /// A new list without items.
    #[inline]
    pub fn empty(&mut self, shape: ShapeId) -> Result<Word, Stopped> {
        let index = match self.free.pop() {
            Some(index) => index as usize,
            None => self.add_object()?,
        };
        let object = &mut self.objects[index];
        (object.references, object.shape, object.length, object.key) = (1, shape, 0, 0);
        Ok(index as Word)
    }

    #[cold]
    fn add_object(&mut self) -> Result<usize, Stopped> {
        if self.objects.len() == self.objects.capacity() {
            self.stop.reserve::<Object>(self.objects.len())?;
        }
        if self.objects.len() >= u32::MAX as usize {
            return Err(Stopped::Memory);
        }
        self.objects.push(Object::default());
        self.address = self.objects.as_mut_ptr().expose_provenance();
        Ok(self.objects.len() - 1)
    }

    /// A new list that takes over the references in `words`.
    #[inline]
    pub fn adopt(&mut self, shape: ShapeId, words: &[Word]) -> Result<Word, Stopped> {
        let list = self.empty(shape)?;
        self.push(list, words)?;
        Ok(list)
    }

    /// The same, without copying.
    pub fn adopt_vec(&mut self, shape: ShapeId, words: Vec<Word>) -> Result<Word, Stopped> {
        if words.len() <= KEPT_CAPACITY {
            return self.adopt(shape, &words);
        }
        let list = self.empty(shape)?;
        let object = &mut self.objects[list as usize];
        object.length = words.len();
        object.set_storage(words.into_boxed_slice());
        Ok(list)
    }

    /// A new list of borrowed words.
    pub fn gather(&mut self, shape: ShapeId, words: Vec<Word>) -> Result<Word, Stopped> {
        let list = self.adopt_vec(shape, words)?;
        self.retain_from(list, 0);
        Ok(list)
    }

    pub fn string(&mut self, text: &str) -> Result<Word, Stopped> {
        self.stop.reserve::<Word>(text.len())?;
        self.adopt_vec(ShapeId::NUMBERS, text.chars().map(|character| character as Word).collect())
    }

    pub fn character(&mut self, code: Word) -> Result<Word, Stopped> {
        if code < CHARACTERS { Ok(code + 1) } else { self.adopt(ShapeId::NUMBERS, &[code]) }
    }

    pub fn text(&self, string: Word) -> String {
        self.words(string).iter().filter_map(|&code| char::from_u32(code as u32)).collect()
    }

    pub fn literal(&mut self, literal: &Literal) -> Result<Word, Stopped> {
        match literal {
            Literal::Word(word) => Ok(*word),
            Literal::List(shape, items) => {
                let words = items.iter().map(|item| self.literal(item)).collect::<Result<_, _>>()?;
                self.adopt_vec(*shape, words)
            }
        }
    }

    /// Lengthens a unique list, and gives the new words, which the caller must set.
    #[inline]
    pub fn grow(&mut self, list: Word, words: usize) -> Result<&mut [Word], Stopped> {
        let object = &mut self.objects[list as usize];
        let (old, new) = (object.length, object.length.saturating_add(words));
        if new > object.capacity {
            Self::enlarge(object, new, &self.stop)?;
        }
        object.length = new;
        Ok(&mut object.storage[old..new])
    }

    #[cold]
    fn enlarge(object: &mut Object, needed: usize, stop: &Stop) -> Result<(), Stopped> {
        let capacity = needed.max(2 * object.capacity).max(3);
        stop.reserve::<Word>(capacity)?;
        let mut storage = vec![0; capacity].into_boxed_slice();
        let pieces = storage.chunks_mut(1 << 20).zip(object.storage[..object.length].chunks(1 << 20));
        for (to, from) in pieces {
            stop.check()?;
            to[..from.len()].copy_from_slice(from);
        }
        object.set_storage(storage);
        Ok(())
    }

    /// Adds words to a unique list, which takes over their references.
    #[inline]
    pub fn push(&mut self, list: Word, words: &[Word]) -> Result<(), Stopped> {
        self.grow(list, words.len())?.copy_from_slice(words);
        Ok(())
    }

    pub(super) fn shrink(&mut self, list: Word) {
        let object = &mut self.objects[list as usize];
        if object.capacity > object.length + 2 {
            object.set_storage(object.storage[..object.length].into());
        }
    }

    pub fn truncate(&mut self, list: Word, words: usize) {
        self.objects[list as usize].length = words;
    }

    /// Adds a range of the words of another list to a unique one.
    pub fn extend(&mut self, list: Word, source: Word, range: std::ops::Range<usize>) -> Result<(), Stopped> {
        let start = self.objects[list as usize].length;
        self.grow(list, range.len())?;
        match self.objects.get_disjoint_mut([list as usize, source as usize]) {
            Ok([to, from]) => to.storage[start..to.length].copy_from_slice(&from.storage[range]),
            Err(_) => self.words_mut(list).copy_within(range, start),
        }
        self.retain_from(list, start);
        Ok(())
    }

    /// Counts the references in the words of `list` from `start` on.
    pub fn retain_from(&mut self, list: Word, start: usize) {
        if !self.shape(list).flat {
            self.for_each_counted(list, start, Self::retain);
        }
    }

    fn for_each_counted(&mut self, list: Word, start: usize, act: fn(&mut Self, Word)) {
        let width = self.shape(list).kinds.len();
        for offset in start..self.words(list).len() {
            if self.shape(list).kinds[offset % width] == Kind::Counted {
                act(self, self.words(list)[offset]);
            }
        }
    }

    #[inline]
    pub fn retain(&mut self, list: Word) {
        self.objects[list as usize].references += 1;
    }

    #[inline]
    pub fn release(&mut self, list: Word) {
        let object = &mut self.objects[list as usize];
        object.references -= 1;
        if object.references == 0 {
            self.free(list);
        }
    }

    pub fn retain_words(&mut self, kinds: &[Kind], words: &[Word]) {
        kinds.iter().zip(words).filter(|(kind, _)| **kind == Kind::Counted).for_each(|(_, &word)| self.retain(word));
    }

    pub fn release_words(&mut self, kinds: &[Kind], words: &[Word]) {
        kinds.iter().zip(words).filter(|(kind, _)| **kind == Kind::Counted).for_each(|(_, &word)| self.release(word));
    }

    /// Frees an object whose count has reached zero. The recursion is as deep as its type.
    pub fn free(&mut self, list: Word) {
        if !self.shape(list).flat {
            self.for_each_counted(list, 0, Self::release);
        }
        let object = &mut self.objects[list as usize];
        object.length = 0;
        if object.capacity > KEPT_CAPACITY {
            object.set_storage(Box::default());
        }
        if let Some(extra) = std::mem::take(&mut object.extra).checked_sub(1) {
            self.extras[extra as usize] = Extra::Free;
            self.free_extras.push(extra);
        }
        self.free.push(list as u32);
    }

    /// Exchanges a reference for the only one to an equal list, which may then be changed.
    pub fn unique(&mut self, list: Word) -> Result<Word, Stopped> {
        let object = &mut self.objects[list as usize];
        if object.references == 1 {
            object.key = 0;
            return Ok(list);
        }
        let copy = self.copy(list)?;
        self.release(list);
        Ok(copy)
    }

    pub fn copy(&mut self, list: Word) -> Result<Word, Stopped> {
        let copy = self.empty(self.shape_id(list))?;
        self.extend(copy, list, 0..self.words(list).len())?;
        if let Some(Extra::Index(index)) = self.extra(list) {
            self.attach(copy, Extra::Index(index.clone()));
        }
        Ok(copy)
    }

    pub(super) fn extra(&self, list: Word) -> Option<&Extra> {
        self.objects[list as usize].extra.checked_sub(1).map(|index| &self.extras[index as usize])
    }

    pub(super) fn extra_mut(&mut self, list: Word) -> Option<&mut Extra> {
        self.objects[list as usize].extra.checked_sub(1).map(|index| &mut self.extras[index as usize])
    }

    pub(super) fn attach(&mut self, list: Word, extra: Extra) {
        let index = self.free_extras.pop().unwrap_or_else(|| {
            self.extras.push(Extra::Free);
            self.extras.len() as u32 - 1
        });
        self.extras[index as usize] = extra;
        self.objects[list as usize].extra = index + 1;
    }

    /// A copy of `list` that also carries an enumerator, whose indices refer to its items.
    pub fn cursor(&mut self, list: Word, cases: Box<dyn Iterator<Item = Vec<usize>>>) -> Result<Word, Stopped> {
        let cursor = self.copy(list)?;
        self.attach(cursor, Extra::Cursor(cases));
        Ok(cursor)
    }

    pub fn advance(&mut self, cursor: Word) -> Option<Vec<usize>> {
        match self.extra_mut(cursor) {
            Some(Extra::Cursor(cases)) => cases.next(),
            _ => None,
        }
    }

    /// The number of objects that are in use.
    #[cfg(test)]
    pub fn live(&self) -> usize {
        self.objects.len() - self.free.len()
    }
}
