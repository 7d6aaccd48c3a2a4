//! The memory of a hash table whose slots are each a word and then a key.

use super::hash_words;
use crate::ir::Word;
use crate::platform::cache::prefetch;

#[derive(Default)]
pub struct Slots {
    pub words: Vec<Word>,
    /// Zero, or a power of two.
    pub count: usize,
}

impl Slots {
    /// Starts to load the first slot that a key may have.
    #[inline(always)]
    pub fn prefetch(&self, key: &[Word]) {
        // The common lengths get code without loops.
        let hash = match *key {
            [a] => hash_words(&[a]),
            [a, b] => hash_words(&[a, b]),
            _ => hash_words(key),
        };
        let place = (hash as usize & self.count.wrapping_sub(1)).wrapping_mul(key.len() + 1);
        if let Some(first) = self.words.get(place) {
            prefetch(first);
            // The slot, or the one after it, may be in the next line of the cache.
            self.words.get(place + 2 * key.len() + 1).into_iter().for_each(prefetch);
        }
    }
}
