//! Maps: a list of entries in no particular order, with a hash index over their keys.

use hashbrown::HashTable;

use super::lists::{Extra, Lists};
use crate::ir::{Kind, Word};
use crate::limits::Stopped;

impl Lists {
    /// The offset of the value for `key`.
    pub fn find(&self, map: Word, key: &[Word]) -> Option<usize> {
        let Some(Extra::Index(index)) = self.extra(map) else { return None };
        let (kinds, words) = (&self.shape(map).kinds[..key.len()], self.words(map));
        let entry = index.find(self.hash_item(kinds, key), |&entry| self.equal_words(kinds, key, &words[entry..]))?;
        Some(entry + key.len())
    }

    /// The offset of the value for `key` in a unique map. A new entry has a value of zero words.
    pub fn enter(&mut self, map: Word, key: &[Word]) -> Result<usize, Stopped> {
        if let Some(offset) = self.find(map, key) {
            return Ok(offset);
        }
        let entry = self.words(map).len();
        let words = self.grow(map, self.shape(map).kinds.len())?;
        words.fill(0);
        words[..key.len()].copy_from_slice(key);
        for (offset, &word) in key.iter().enumerate() {
            if self.shape(map).kinds[offset] == Kind::Counted {
                self.retain(word);
            }
        }
        self.with_index(map, |lists, index| {
            index.insert_unique(lists.entry_hash(map, entry), entry, |&other| lists.entry_hash(map, other));
        });
        Ok(entry + key.len())
    }

    /// Takes a key out of a unique map, if it is there. The last entry fills the gap.
    pub fn delete(&mut self, map: Word, key: &[Word]) {
        let Some(offset) = self.find(map, key) else { return };
        let kinds = self.shape(map).kinds.clone();
        let (entry, last) = (offset - key.len(), self.words(map).len() - kinds.len());
        self.with_index(map, |lists, index| {
            if let Ok(found) = index.find_entry(lists.entry_hash(map, entry), |&other| other == entry) {
                found.remove();
            }
            if let Some(moved) = index.find_mut(lists.entry_hash(map, last), |&other| other == last) {
                *moved = entry;
            }
        });
        let removed = self.words(map)[entry..entry + kinds.len()].to_vec();
        self.words_mut(map).copy_within(last.., entry);
        self.truncate(map, last);
        self.release_words(&kinds, &removed);
    }

    fn entry_hash(&self, map: Word, entry: usize) -> u64 {
        let shape = self.shape(map);
        self.hash_item(&shape.kinds[..shape.key_width], &self.words(map)[entry..])
    }

    fn with_index(&mut self, map: Word, change: impl FnOnce(&Lists, &mut HashTable<usize>)) {
        let mut index = match self.extra_mut(map).map(std::mem::take) {
            Some(Extra::Index(index)) => index,
            _ => HashTable::new(),
        };
        change(self, &mut index);
        match self.extra_mut(map) {
            Some(extra) => *extra = Extra::Index(index),
            None => self.attach(map, Extra::Index(index)),
        }
    }
}
