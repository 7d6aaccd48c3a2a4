//! Lists, strings and maps: counted, and copied on write.
//!
//! A handle is an index into one array of objects, which native code reads too. A freed object keeps a small buffer,
//! so that the temporary lists of a game's body cost no allocation.

mod edits;
#[cfg(feature = "jit")]
mod quick;
#[cfg(feature = "jit")]
mod rows;

use hashbrown::{HashMap, HashTable};

pub use self::edits::{SHORT, copy_words, sort_by_insertion};
#[cfg(feature = "jit")]
pub use self::rows::RowEdits;
use super::keys::Keys;
use crate::ir::{Kind, Literal, Shape, ShapeId, Word};
use crate::limits::{Stop, Stopped};
use crate::platform::memory;
use crate::theory::enumerate::Cases;

/// The count of an object that is never freed.
pub(super) const IMMORTAL: i64 = 1 << 62;
/// The bit of [`Object::extra`] that is set unless the object is a list without references.
const COMPLEX: u32 = 1 << 31;
/// The bit that is set as well for a list in which every word is a reference, such as the rows of a board.
const NESTED: u32 = 1 << 30;

#[repr(C, align(64))]
#[derive(Default)]
pub struct Object {
    /// Where `storage` is, and its size, for native code.
    pub address: usize,
    pub capacity: usize,
    /// The number of words in use.
    pub length: usize,
    pub references: i64,
    /// The word that stands for this value in a key, or zero if that is not known. In a free object, the next one.
    pub key: Word,
    pub shape: ShapeId,
    /// One more than the index of its [`Extra`], or zero; and the bits [`COMPLEX`] and [`NESTED`].
    pub extra: u32,
    storage: Box<[Word]>,
}

/// What only a few objects have.
#[derive(Default)]
pub(super) enum Extra {
    #[default]
    Free,
    /// The offset of each entry of a map, by the hash of its key.
    Index(HashTable<usize>),
    Cursor(Cases),
}

pub struct Lists {
    /// Where `objects` is, for native code.
    pub address: usize,
    pub(super) objects: Vec<Object>,
    /// Zero if no object is free.
    pub first_free: Word,
    pub(super) extras: Vec<Extra>,
    free_extras: Vec<u32>,
    pub(super) shapes: Vec<Shape>,
    /// For each shape, the `extra` of a new object.
    new_extras: Vec<u32>,
    /// The strings of the characters that have been asked for, but for those made in advance.
    other_characters: HashMap<Word, Word>,
    /// Made when native code first needs them.
    #[cfg(feature = "jit")]
    pub row_edits: Option<RowEdits>,
    pub keys: Keys,
    pub(super) stop: Stop,
}

impl Object {
    /// The `extra` of a plain list in which every word is a reference.
    pub const NESTED: u32 = COMPLEX | NESTED;

    #[inline(always)]
    pub(super) fn words(&self) -> &[Word] {
        &self.storage[..self.length]
    }

    #[inline(always)]
    pub(super) fn words_mut(&mut self) -> &mut [Word] {
        &mut self.storage[..self.length]
    }

    fn extra_index(&self) -> Option<usize> {
        ((self.extra & !(COMPLEX | NESTED)) as usize).checked_sub(1)
    }

    fn set_storage(&mut self, storage: Box<[Word]>) {
        self.storage = storage;
        self.address = self.storage.as_mut_ptr().expose_provenance();
        self.capacity = self.storage.len();
    }
}

impl Lists {
    /// The number of one-character strings that are made in advance. Their handles follow zero.
    pub const CHARACTERS: Word = 128;
    /// A freed object keeps a buffer of up to this many words.
    pub const KEPT: usize = 256;

    /// Handle zero is an empty list that is never freed, so that releasing an empty register needs no test.
    pub fn new(stop: Stop) -> Lists {
        let mut objects: Vec<Object> = Vec::with_capacity(512);
        objects.push(Object { references: IMMORTAL, ..Object::default() });
        for code in 0..Self::CHARACTERS {
            let mut object = Object { references: IMMORTAL, length: 1, ..Object::default() };
            object.set_storage(Box::new([code]));
            objects.push(object);
        }
        Lists {
            address: objects.as_mut_ptr().expose_provenance(),
            objects,
            first_free: 0,
            extras: Vec::new(),
            free_extras: Vec::new(),
            shapes: vec![Shape::new(vec![Kind::Number], 0)],
            new_extras: vec![0],
            other_characters: HashMap::new(),
            #[cfg(feature = "jit")]
            row_edits: None,
            keys: Keys::default(),
            stop,
        }
    }

    /// Takes on the shapes that a program has gained.
    pub fn learn(&mut self, shapes: &[Shape]) {
        let new = &shapes[self.shapes.len()..];
        self.new_extras.extend(new.iter().map(|shape| match shape.key_width {
            0 if shape.flat => 0,
            0 if shape.kinds.iter().all(|kind| *kind == Kind::Counted) => Object::NESTED,
            _ => COMPLEX,
        }));
        self.shapes.extend_from_slice(new);
    }

    #[inline]
    pub fn new_extra(&self, shape: ShapeId) -> u32 {
        self.new_extras[shape.0 as usize]
    }

    #[inline]
    pub fn object(&self, list: Word) -> &Object {
        &self.objects[list as usize]
    }

    /// Whether none of its words is a reference.
    #[inline(always)]
    pub fn is_flat(&self, list: Word) -> bool {
        self.objects[list as usize].extra == 0 || self.shape(list).flat
    }

    /// Whether it is known at a glance that all of its words are references.
    #[inline(always)]
    pub(super) fn is_nested(&self, list: Word) -> bool {
        self.objects[list as usize].extra == Object::NESTED
    }

    #[inline]
    pub fn words(&self, list: Word) -> &[Word] {
        self.objects[list as usize].words()
    }

    /// The words of a list that is unique.
    #[inline]
    pub fn words_mut(&mut self, list: Word) -> &mut [Word] {
        self.objects[list as usize].words_mut()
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
    #[inline(always)]
    pub fn empty(&mut self, shape: ShapeId) -> Result<Word, Stopped> {
        let index = if self.first_free == 0 { self.add_object()? } else { self.first_free as usize };
        let (extra, object) = (self.new_extra(shape), &mut self.objects[index]);
        self.first_free = object.key;
        (object.references, object.shape, object.extra, object.length, object.key) = (1, shape, extra, 0, 0);
        Ok(index as Word)
    }

    /// A new list without items, and with room for this many words.
    #[inline]
    pub fn with_room(&mut self, shape: ShapeId, words: usize) -> Result<Word, Stopped> {
        let list = self.empty(shape)?;
        self.grow(list, words)?;
        self.truncate(list, 0);
        Ok(list)
    }

    /// Makes room for this many more lists, which are about to be made, which saves moving the objects again and again.
    pub fn reserve(&mut self, count: usize) -> Result<(), Stopped> {
        if count > self.objects.len() {
            self.stop.reserve::<Object>(count + self.objects.len())?;
            self.objects.reserve(memory::room_for_huge_pages::<Object>(count + count / 8));
            memory::huge_pages(&mut self.objects.spare_capacity_mut()[..count]);
            self.address = self.objects.as_mut_ptr().expose_provenance();
        }
        Ok(())
    }

    #[inline(never)]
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
        if words.len() <= Self::KEPT {
            return self.adopt(shape, &words);
        }
        let list = self.empty(shape)?;
        let object = &mut self.objects[list as usize];
        object.length = words.len();
        object.set_storage(words.into_boxed_slice());
        Ok(list)
    }

    /// A list that is never freed, for code to keep numbers in.
    pub fn lasting_zeros(&mut self, words: usize) -> Result<Word, Stopped> {
        let list = self.adopt_vec(ShapeId::NUMBERS, vec![0; words])?;
        self.objects[list as usize].references = IMMORTAL;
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

    /// The string of one character. It is the same each time, and is never freed.
    pub fn character(&mut self, code: Word) -> Result<Word, Stopped> {
        if code < Self::CHARACTERS {
            return Ok(code + 1);
        } else if let Some(&string) = self.other_characters.get(&code) {
            return Ok(string);
        }
        let string = self.adopt(ShapeId::NUMBERS, &[code])?;
        self.shrink(string);
        self.objects[string as usize].references = IMMORTAL;
        Ok(*self.other_characters.entry(code).or_insert(string))
    }

    /// The string that was made in advance for these words, if there is one. Such strings are compared by their handles.
    #[inline]
    pub(super) fn premade(shape: ShapeId, words: &[Word]) -> Option<Word> {
        match *words {
            [code @ 0..Self::CHARACTERS] if shape == ShapeId::NUMBERS => Some(code + 1),
            _ => None,
        }
    }

    pub fn text(&self, string: Word) -> String {
        self.words(string).iter().filter_map(|&code| char::from_u32(code as u32)).collect()
    }

    pub fn literal(&mut self, literal: &Literal) -> Result<Word, Stopped> {
        match literal {
            Literal::Word(word) => Ok(*word),
            Literal::List(shape, items) => {
                let words = items.iter().map(|item| self.literal(item)).collect::<Result<Vec<_>, _>>()?;
                Self::premade(*shape, &words).map_or_else(|| self.adopt_vec(*shape, words), Ok)
            }
        }
    }

    /// Lengthens a unique list, and gives the new words, which the caller must set.
    #[inline(always)]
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
        // `calloc` is slow for small blocks, since glibc keeps no cache for it.
        let mut storage: Box<[Word]> = if capacity <= Self::KEPT {
            std::iter::repeat_n(std::hint::black_box(0), capacity).collect()
        } else {
            vec![0; capacity].into()
        };
        // A list that has outgrown this many words will touch more than the huge page that it may leave half empty.
        if object.length >= 1 << 19 {
            memory::huge_pages(&mut storage);
        }
        memory::populate(&mut storage[..object.length]);
        let pieces = storage.chunks_mut(1 << 20).zip(object.storage[..object.length].chunks(1 << 20));
        for (to, from) in pieces {
            stop.check()?;
            to[..from.len()].copy_from_slice(from);
        }
        object.set_storage(storage);
        Ok(())
    }

    /// Adds words to a unique list, which takes over their references.
    #[inline(always)]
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

    /// Frees the words of a long list of numbers early, if the reference that is about to be released is the last.
    pub fn discard(&mut self, list: Word) {
        let object = &mut self.objects[list as usize];
        if object.references == 1 && object.extra == 0 && object.capacity > Self::KEPT {
            object.length = 0;
            object.set_storage(Box::default());
        }
    }

    #[inline]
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
    #[inline(always)]
    pub fn retain_from(&mut self, list: Word, start: usize) {
        if self.is_nested(list) {
            self.retain_items(list, start);
        } else if !self.is_flat(list) {
            self.for_each_counted(list, start, Self::retain);
        }
    }

    /// The words are set aside meanwhile, so that the loop need not find them again. No list holds itself.
    #[inline(never)]
    fn retain_items(&mut self, list: Word, start: usize) {
        let object = &mut self.objects[list as usize];
        let (length, words) = (object.length, std::mem::take(&mut object.storage));
        let objects = &mut self.objects[..];
        words[start..length].iter().for_each(|&item| objects[item as usize].references += 1);
        objects[list as usize].storage = words;
    }

    #[inline(never)]
    fn release_items(&mut self, list: Word) {
        let object = &mut self.objects[list as usize];
        let (length, words) = (object.length, std::mem::take(&mut object.storage));
        for &item in &words[..length] {
            let object = &mut self.objects[item as usize];
            object.references -= 1;
            if object.references == 0 && object.extra == 0 && object.capacity <= Self::KEPT {
                (object.length, object.key) = (0, std::mem::replace(&mut self.first_free, item));
            } else if object.references == 0 {
                self.free(item);
            }
        }
        self.objects[list as usize].storage = words;
    }

    /// `start` is that of an item.
    #[inline(never)]
    fn for_each_counted(&mut self, list: Word, start: usize, act: impl Fn(&mut Self, Word)) {
        let (width, length) = (self.shape(list).kinds.len(), self.words(list).len());
        for field in 0..width {
            let mut offset = if self.shape(list).kinds[field] == Kind::Counted { start + field } else { length };
            while offset < length {
                act(self, self.words(list)[offset]);
                offset += width;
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
    #[inline]
    pub fn free(&mut self, list: Word) {
        if self.is_nested(list) {
            self.release_items(list);
        } else if !self.is_flat(list) {
            self.for_each_counted(list, 0, Self::release);
        }
        let object = &mut self.objects[list as usize];
        object.length = 0;
        if object.capacity > Self::KEPT {
            object.set_storage(Box::default());
        }
        if let Some(extra) = object.extra_index() {
            self.extras[extra] = Extra::Free;
            self.free_extras.push(extra as u32);
        }
        object.key = std::mem::replace(&mut self.first_free, list);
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
        let copy = self.slice(list, 0..self.words(list).len())?;
        if let Some(Extra::Index(index)) = self.extra(list) {
            self.attach(copy, Extra::Index(index.clone()));
        }
        Ok(copy)
    }

    pub(super) fn extra(&self, list: Word) -> Option<&Extra> {
        self.objects[list as usize].extra_index().map(|index| &self.extras[index])
    }

    pub(super) fn extra_mut(&mut self, list: Word) -> Option<&mut Extra> {
        self.objects[list as usize].extra_index().map(|index| &mut self.extras[index])
    }

    pub(super) fn attach(&mut self, list: Word, extra: Extra) {
        let index = self.free_extras.pop().unwrap_or_else(|| {
            self.extras.push(Extra::Free);
            self.extras.len() as u32 - 1
        });
        self.extras[index as usize] = extra;
        self.objects[list as usize].extra = COMPLEX | (index + 1);
    }

    /// A copy of `list` that also carries an enumerator, whose indices refer to its items.
    pub fn cursor(&mut self, list: Word, cases: Cases) -> Result<Word, Stopped> {
        let cursor = self.copy(list)?;
        self.attach(cursor, Extra::Cursor(cases));
        Ok(cursor)
    }

    pub fn advance(&mut self, cursor: Word) -> Option<&[usize]> {
        match self.extra_mut(cursor) {
            Some(Extra::Cursor(cases)) => cases.next_case(),
            _ => None,
        }
    }

    /// The strings of single characters that have been made, and stay.
    #[cfg(test)]
    pub fn other_characters(&self) -> impl Iterator<Item = Word> {
        self.other_characters.values().copied()
    }

    /// The number of objects that are in use.
    #[cfg(test)]
    pub fn live(&self) -> usize {
        let next = |&list: &Word| (list != 0).then(|| self.objects[list as usize].key);
        self.objects.len() + 1 - std::iter::successors(Some(self.first_free), next).count()
    }
}
