//! The commonest cases of what a body does to a list for each move, for native code to call directly.
//!
//! Each takes short lists whose items are one word or all numbers, and neither allocates nor fails. It gives `None`, and changes
//! nothing that matters, wherever the built-in itself has to decide. With `is_last_use` the first list may be used again.

use std::cmp::Ordering;

use super::{Lists, Object, copy_words, sort_by_insertion};
use crate::ir::{Word, to_size};

impl Lists {
    /// The first free object as a new list of this length, with the shape of `source`; and that list's words.
    #[inline(always)]
    fn beside(&mut self, source: Word, length: usize) -> Option<(Word, &mut [Word], &[Word])> {
        let list = self.first_free;
        let [new, old] = self.objects.get_disjoint_mut([list as usize, source as usize]).ok()?;
        let words = new.storage.get_mut(..length).filter(|_| list != 0 && length <= Self::KEPT)?;
        self.first_free = std::mem::take(&mut new.key);
        (new.references, new.shape, new.extra, new.length) = (1, old.shape, old.extra, length);
        Some((list, words, old.words()))
    }

    /// The list itself as the result, with a new length, if that can be.
    #[inline(always)]
    fn reused(object: &mut Object, length: usize, is_last_use: bool) -> Option<&mut [Word]> {
        let is_free = is_last_use && object.references == 1 && object.extra == 0;
        if !is_free || length.max(object.length) > object.storage.len().min(Self::KEPT) {
            return None;
        }
        (object.references, object.key, object.length) = (2, 0, length);
        Some(&mut object.storage)
    }

    /// Counts the references of a new list of lists.
    #[inline(always)]
    fn retained(&mut self, list: Word) -> Option<Word> {
        if self.objects[list as usize].extra != 0 {
            self.retain_items(list, 0);
        }
        Some(list)
    }

    /// For lists of numbers, and strings.
    #[inline(always)]
    pub fn quick_equal(&self, a: Word, b: Word) -> Option<bool> {
        let (a, b) = (self.words(a), self.words(b));
        (a.len() <= Self::KEPT).then(|| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b))
    }

    /// For lists of `int`s or of tuples of them, and strings.
    #[inline(always)]
    pub fn quick_order(&self, a: Word, b: Word) -> Option<Ordering> {
        let (a, b) = (self.words(a), self.words(b));
        (a.len() <= Self::KEPT).then(|| a.cmp(b))
    }

    /// For an item that is all numbers in a list, or the code of a character in a string.
    #[inline(always)]
    pub fn quick_contains<const WIDTH: usize>(&self, list: Word, wanted: [Word; WIDTH]) -> Option<bool> {
        let words = self.words(list);
        let is_wanted = |item: &[Word; WIDTH]| item.iter().zip(wanted).fold(true, |all, (&a, b)| all & (a == b));
        (words.len() <= Self::KEPT)
            .then(|| words.as_chunks().0.iter().fold(false, |found, item| found | is_wanted(item)))
    }

    #[inline(always)]
    pub fn quick_slice(&mut self, list: Word, start: Word, end: Word) -> Option<Word> {
        let range = to_size(start)..to_size(end);
        let length = self.words(list).get(range.clone())?.len();
        let (piece, new, old) = self.beside(list, length)?;
        copy_words(new, &old[range]);
        self.retained(piece)
    }

    #[inline(always)]
    pub fn quick_join(&mut self, first: Word, second: Word, is_last_use: bool) -> Option<Word> {
        let (start, added) = (self.words(first).len(), self.words(second).len());
        let object = &mut self.objects[first as usize];
        let list = if Self::reused(object, start + added, is_last_use && first != second).is_some() {
            first
        } else {
            let (list, new, old) = self.beside(first, start + added)?;
            copy_words(&mut new[..start], old);
            list
        };
        let [new, old] = self.objects.get_disjoint_mut([list as usize, second as usize]).ok()?;
        copy_words(&mut new.storage[start..start + added], old.words());
        self.retained(list)
    }

    /// Puts `added` in place of `REMOVED` items at an index.
    #[inline(always)]
    pub fn quick_splice<const REMOVED: usize, const ADDED: usize>(
        &mut self,
        list: Word,
        index: Word,
        added: [Word; ADDED],
        is_last_use: bool,
    ) -> Option<Word> {
        let (object, start) = (&mut self.objects[list as usize], to_size(index));
        let (before, rest) = (object.length, object.length.checked_sub(REMOVED)?.checked_sub(start)?);
        if let Some(words) = Self::reused(object, start + ADDED + rest, is_last_use) {
            if REMOVED != ADDED {
                words.copy_within(start + REMOVED..before, start + ADDED);
            }
            words[start..start + ADDED].copy_from_slice(&added);
            return Some(list);
        }
        let (result, new, old) = self.beside(list, start + ADDED + rest)?;
        if REMOVED == ADDED {
            copy_words(new, old);
        } else {
            copy_words(&mut new[..start], &old[..start]);
            copy_words(&mut new[start + ADDED..], &old[start + REMOVED..]);
        }
        new[start..start + ADDED].copy_from_slice(&added);
        self.retained(result)
    }

    /// For a list whose items are this many `int`s each.
    #[inline(always)]
    pub fn quick_sort<const WIDTH: usize>(&mut self, list: Word, is_last_use: bool) -> Option<Word> {
        let object = &mut self.objects[list as usize];
        let length = Some(object.length).filter(|&length| length <= super::SHORT)?;
        let (result, words) = match Self::reused(object, length, is_last_use) {
            Some(_) => (list, self.words_mut(list)),
            None => {
                let (result, new, old) = self.beside(list, length)?;
                copy_words(new, old);
                (result, new)
            }
        };
        sort_by_insertion(words.as_chunks_mut::<WIDTH>().0);
        Some(result)
    }
}
