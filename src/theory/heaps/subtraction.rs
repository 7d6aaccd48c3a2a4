//! Tabulation for rules that never break a heap.
//!
//! While the values are small, the options of a heap are the bits of one word, and the long takes are gathered for a
//! block of heaps at once. Larger values are ticked off in an array.

use super::vector::with_vectors;
use super::{HeapError, Rule, VALUE_LIMIT};

/// The heaps that are filled together. A take of at least this many reaches none of them from another.
const BLOCK: usize = 64;
/// Values below this are bits of a word.
const SMALL: u16 = 64;

/// The values of a rule without breaks.
pub struct Subtraction {
    values: Vec<u16>,
    largest: u16,
    /// For each value, the last heap that had it as an option, plus one.
    seen: Vec<u32>,
    work: u64,
}

impl Subtraction {
    pub fn new(initial: &[u16]) -> Subtraction {
        let largest = initial.iter().copied().max().unwrap_or(0);
        Subtraction { values: initial.to_vec(), largest, seen: Vec::new(), work: 0 }
    }

    pub fn values(&self) -> &[u16] {
        &self.values
    }

    /// The effort so far, in units of about one option.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Tabulates until there are `heaps` values, fewer than 2^32. The rule's takes are sorted.
    pub fn extend(&mut self, rule: &Rule, heaps: usize) -> Result<(), HeapError> {
        self.extend_small(rule, heaps);
        while self.values.len() < heaps {
            self.push_large(rule)?;
        }
        Ok(())
    }

    /// Stops early at a heap whose value is not small.
    fn extend_small(&mut self, rule: &Rule, heaps: usize) {
        let constants = rule.constants.iter().filter(|&&value| value < SMALL).fold(0u64, |set, value| set | 1 << value);
        let (near, far) = rule.takes.split_at(rule.takes.partition_point(|&take| take < BLOCK));
        let first = self.values.len();
        if self.largest >= SMALL || first >= heaps {
            return;
        }
        self.values.resize(heaps, 0);
        let (values, mut largest) = (self.values.as_mut_slice(), self.largest);
        let filled = with_vectors(
            #[inline(always)]
            || {
                for start in (first..heaps).step_by(BLOCK) {
                    let mut sets = [constants; BLOCK];
                    for take in far {
                        for (set, value) in sets.iter_mut().zip(&values[start - take..][..BLOCK]) {
                            *set |= 1 << (value % SMALL);
                        }
                    }
                    for (heap, &set) in (start..heaps).zip(&sets) {
                        let set = near.iter().rev().fold(set, |set, take| set | 1 << (values[heap - take] % SMALL));
                        if set == u64::MAX {
                            return heap;
                        }
                        values[heap] = set.trailing_ones() as u16;
                        largest = largest.max(values[heap]);
                    }
                }
                heaps
            },
        );
        self.values.truncate(filled);
        self.largest = largest;
        self.work += (filled - first) as u64 * (16 + 2 * near.len() + far.len() / 4) as u64;
    }

    fn push_large(&mut self, rule: &Rule) -> Result<(), HeapError> {
        let (values, heap) = (self.values.as_slice(), self.values.len());
        let stamp = heap as u32 + 1;
        // Each constant raises the mex by at most one above the values of the heaps.
        let room = usize::from(self.largest) + rule.constants.len() + 2;
        self.seen.resize(room, 0);
        let seen = self.seen.as_mut_slice();
        for take in &rule.takes {
            seen[usize::from(values[heap - take])] = stamp;
        }
        for &value in rule.constants.iter().filter(|&&value| usize::from(value) < room) {
            seen[usize::from(value)] = stamp;
        }
        let mex = seen.iter().take_while(|&&seen| seen == stamp).count();
        if mex >= VALUE_LIMIT {
            return Err(HeapError::TooLarge);
        }
        self.values.push(mex as u16);
        self.largest = self.largest.max(mex as u16);
        self.work += (32 + rule.takes.len() + rule.constants.len() + mex) as u64;
        Ok(())
    }
}
