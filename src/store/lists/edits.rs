//! New lists from old ones: joined, sliced, spliced and sorted.

use std::ops::Range;

use super::Lists;
use crate::ir::{Kind, Word};
use crate::limits::Stopped;

/// Up to this length, insertion is the quickest sort. A game's lists are mostly in order already.
pub const SHORT: usize = 48;

impl Lists {
    /// A reference to a list that may be changed and is equal to this one. If the caller is about to release the last
    /// reference, that is the list itself.
    pub fn editable(&mut self, list: Word, is_last_use: bool) -> Result<Word, Stopped> {
        let object = &mut self.objects[list as usize];
        if is_last_use && object.references == 1 {
            (object.references, object.key) = (2, 0);
            return Ok(list);
        }
        self.slice(list, 0..self.words(list).len())
    }

    /// A new list of some of the words of one.
    pub fn slice(&mut self, list: Word, range: Range<usize>) -> Result<Word, Stopped> {
        let piece = self.empty(self.shape_id(list))?;
        self.extend(piece, list, range)?;
        Ok(piece)
    }

    /// Puts borrowed words in place of a range of those of an editable list.
    pub fn splice(&mut self, list: Word, range: Range<usize>, added: &[Word]) -> Result<(), Stopped> {
        let length = self.words(list).len();
        if added.len() > range.len() {
            self.grow(list, added.len() - range.len())?;
        }
        if !self.is_flat(list) {
            self.exchange_references(list, range.clone(), added);
        }
        let (words, end) = (self.words_mut(list), range.start + added.len());
        if end != range.end {
            words.copy_within(range.end..length, end);
        }
        match added {
            &[word] => words[range.start] = word,
            _ => words[range.start..end].iter_mut().zip(added).for_each(|(to, from)| *to = *from),
        }
        self.truncate(list, length + added.len() - range.len());
        Ok(())
    }

    /// The words are those of at most one item each.
    fn exchange_references(&mut self, list: Word, removed: Range<usize>, added: &[Word]) {
        for (field, &word) in added.iter().enumerate() {
            if self.shape(list).kinds[field] == Kind::Counted {
                self.retain(word);
            }
        }
        for (field, offset) in removed.enumerate() {
            if self.shape(list).kinds[field] == Kind::Counted {
                self.release(self.words(list)[offset]);
            }
        }
    }

    /// Sorts a short editable list whose items are this many numbers each.
    pub fn sort_short(&mut self, list: Word, width: usize) {
        let words = self.words_mut(list);
        match width {
            1 => sort_by_insertion(words),
            2 => sort_by_insertion(words.as_chunks_mut::<2>().0),
            _ => sort_by_insertion(words.as_chunks_mut::<3>().0),
        }
    }
}

#[inline(always)]
pub fn sort_by_insertion<T: Copy + Ord>(items: &mut [T]) {
    for next in 1..items.len() {
        let (item, mut place) = (items[next], next);
        while place > 0 && items[place - 1] > item {
            items[place] = items[place - 1];
            place -= 1;
        }
        items[place] = item;
    }
}

/// A few words are copied as two pieces that may overlap, which is quicker than a call of `memcpy`.
#[inline(always)]
pub fn copy_words(to: &mut [Word], from: &[Word]) {
    #[inline(always)]
    fn both_ends<const COUNT: usize>(to: &mut [Word], from: &[Word]) {
        let last = from.len() - COUNT;
        to[..COUNT].copy_from_slice(&from[..COUNT]);
        to[last..][..COUNT].copy_from_slice(&from[last..]);
    }
    assert!(to.len() == from.len());
    match from.len() {
        4..=8 => both_ends::<4>(to, from),
        2..4 => both_ends::<2>(to, from),
        1 => to[0] = from[0],
        0 => {}
        _ => to.copy_from_slice(from),
    }
}
