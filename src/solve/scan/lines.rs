//! What a scan keeps for each row, column or diagonal of a dense table.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::progression::LineName;

/// Lines are mostly visited in the same order again and again. So each remembers the one that came after it with the
/// same step, which saves hashing its name and reads memory in order.
#[derive(Default)]
pub struct Lines<T> {
    /// That of the cells that the names refer to.
    epoch: u32,
    all: Vec<Entry<T>>,
    indices: HashMap<LineName, usize>,
    /// For each step, the line that was last asked for.
    latest: SmallVec<[(usize, usize); 4]>,
}

struct Entry<T> {
    name: LineName,
    next: usize,
    kept: T,
}

impl<T: Default> Lines<T> {
    /// Forgets all lines unless they are of this epoch, and gives whether it has.
    #[inline(always)]
    pub fn renew(&mut self, epoch: u32) -> bool {
        let is_stale = self.epoch != epoch;
        if is_stale {
            *self = Lines { epoch, ..Lines::default() };
        }
        is_stale
    }

    #[inline(always)]
    pub fn get(&mut self, name: LineName) -> &mut T {
        let index = match self.latest.iter_mut().find(|(step, _)| *step == name.0) {
            Some((_, latest)) if self.all[self.all[*latest].next].name == name => {
                *latest = self.all[*latest].next;
                *latest
            }
            _ => self.find(name),
        };
        &mut self.all[index].kept
    }

    #[inline(never)]
    fn find(&mut self, name: LineName) -> usize {
        let index = *self.indices.entry(name).or_insert_with(|| {
            self.all.push(Entry { name, next: self.all.len(), kept: T::default() });
            self.all.len() - 1
        });
        match self.latest.iter_mut().find(|(step, _)| *step == name.0) {
            Some((_, latest)) => self.all[std::mem::replace(latest, index)].next = index,
            None => self.latest.push((name.0, index)),
        }
        index
    }
}
