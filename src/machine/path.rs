//! The open keys from a query down to the position in hand, as far as their frames have left the stack.

use super::{Fault, Key, TableId};
use crate::ir::Word;

#[derive(Default)]
pub struct Path {
    /// The address below which the recursion unwinds; zero while no driver would catch that.
    pub floor: usize,
    pub most_sets: usize,
    /// The keys of the frames that have just unwound, the deepest at the bottom.
    unwound: Keys,
    /// Open keys that wait to be run again, the deepest on top.
    pub pending: Keys,
    /// The open key that was last met again.
    pub repeated: Option<(TableId, Key)>,
}

impl Path {
    #[inline]
    pub fn is_driven(&self) -> bool {
        self.floor != 0
    }

    /// Notes a frame that a fault passes through.
    #[inline(never)]
    pub fn unwind(&mut self, table: TableId, key: &[Word], fault: Fault) -> Fault {
        self.unwound.push(table, key);
        fault
    }

    /// Moves the unwound keys to the pending ones.
    pub fn suspend(&mut self) {
        if self.unwound.count > 0 {
            self.unwound.iter().for_each(|(table, key)| self.pending.push(table, key));
            self.unwound.drain_to(0, |_, _, _, _| {});
        }
    }
}

/// Keys in a stack, whatever their tables.
#[derive(Default)]
pub struct Keys {
    /// Each table with the length of its keys, and how many of them follow each other.
    groups: Vec<(TableId, u32, usize)>,
    words: Vec<Word>,
    pub count: usize,
}

impl Keys {
    #[inline]
    fn push(&mut self, table: TableId, key: &[Word]) {
        match self.groups.last_mut() {
            Some((last, _, count)) if *last == table => *count += 1,
            _ => self.groups.push((table, key.len() as u32, 1)),
        }
        self.words.extend(key.iter().copied());
        self.count += 1;
    }

    #[inline]
    pub fn pop(&mut self, key: &mut Key) -> Option<TableId> {
        let (table, width, count) = self.groups.last_mut()?;
        let table = *table;
        let start = self.words.len() - *width as usize;
        key.resize(*width as usize, 0);
        key.iter_mut().zip(&self.words[start..]).for_each(|(to, word)| *to = *word);
        self.words.truncate(start);
        (*count, self.count) = (*count - 1, self.count - 1);
        if *count == 0 {
            self.groups.pop();
        }
        Some(table)
    }

    /// Takes off all but `kept` keys, a group at a time: its table, the length and number of its keys, and their words.
    pub fn drain_to(&mut self, kept: usize, mut visit: impl FnMut(TableId, usize, usize, &[Word])) {
        while self.count > kept
            && let Some((table, width, count)) = self.groups.pop()
        {
            let taken = count.min(self.count - kept);
            let start = self.words.len() - taken * width as usize;
            visit(table, width as usize, taken, &self.words[start..]);
            self.words.truncate(start);
            self.count -= taken;
            self.groups.extend((taken < count).then_some((table, width, count - taken)));
        }
    }

    /// The key that is this far below the top.
    pub fn below_top(&self, mut depth: usize) -> Option<(TableId, &[Word])> {
        let mut end = self.words.len();
        for &(table, width, count) in self.groups.iter().rev() {
            let width = width as usize;
            if depth < count {
                return Some((table, &self.words[end - (depth + 1) * width..][..width]));
            }
            (depth, end) = (depth - count, end - count * width);
        }
        None
    }

    /// From the top of the stack down.
    pub fn iter(&self) -> impl Iterator<Item = (TableId, &[Word])> {
        let entries =
            self.groups.iter().rev().flat_map(|&(table, width, count)| std::iter::repeat_n((table, width), count));
        entries.scan(self.words.len(), |end, (table, width)| {
            *end -= width as usize;
            Some((table, &self.words[*end..][..width as usize]))
        })
    }
}
