//! Sparse spaces (Berlekamp, Conway and Guy, *Winning Ways*, chapter 4).
//!
//! In many games nearly every Grundy value has an odd number of bits under some mask. Those heaps are *common* and the
//! others *rare*. Two common heaps add to an even number of such bits, so a split with an odd number has a rare part,
//! and a short list of the rare heaps yields all of them. In some games the parity of the heap counts as one more bit.
//! These facts hold for any mask: a poor one only makes the list long.

/// A division of the heaps into common and rare, with the list of all rare ones.
pub struct SparseSpace {
    mask: u16,
    /// Whether the parity of a heap counts as a bit of its value.
    alternates: bool,
    /// Whether the common heaps are those with an odd number of bits.
    common_is_odd: bool,
    /// In order of heap.
    rare: Vec<Rare>,
}

/// A rare heap, with its value beside it to save a load.
#[derive(Clone, Copy)]
pub struct Rare {
    pub heap: u32,
    pub value: u16,
}

/// With more than one rare heap in this many, vector instructions get through all of the splits sooner.
const RARITY: usize = 16;

impl SparseSpace {
    /// The division with the fewest rare heaps, if they are few enough to pay. `bound` is a power of two above
    /// every value. `odd_take` is the parity of the number of tokens that the breaks take, if they all agree on it.
    pub fn choose(values: &[u16], bound: usize, odd_take: Option<bool>) -> Option<SparseSpace> {
        // The Walsh-Hadamard transform of a histogram gives, for each mask, the even values less the odd ones.
        let mut excess = [vec![0i64; bound], vec![0i64; bound]];
        for (heap, &value) in values.iter().enumerate() {
            excess[heap % 2][usize::from(value)] += 1;
        }
        excess.iter_mut().for_each(|histogram| walsh_hadamard(histogram));

        // A division helps only if the value of a common heap is never that of its splits into two common heaps.
        let steady = (0..bound).map(|mask| (excess[0][mask] + excess[1][mask], mask, false, true));
        let alternating = odd_take.into_iter().flat_map(|odd_take| {
            let (excess, sign) = (&excess, if odd_take { -1 } else { 1 });
            (0..bound).map(move |mask| (sign * (excess[0][mask] - excess[1][mask]), mask, true, !odd_take))
        });
        let (rare_less_common, mask, alternates, common_is_odd) = steady.chain(alternating).min()?;
        let rare_count = (values.len() as i64 + rare_less_common) as usize / 2;
        if rare_count * RARITY > values.len() {
            return None;
        }
        let mut space = SparseSpace { mask: mask as u16, alternates, common_is_odd, rare: Vec::new() };
        for (heap, &value) in values.iter().enumerate() {
            space.push(u32::try_from(heap).ok()?, value);
        }
        Some(space)
    }

    /// Takes note of the next heap.
    #[inline]
    pub fn push(&mut self, heap: u32, value: u16) {
        if self.is_odd(heap as usize, value) != self.common_is_odd {
            self.rare.push(Rare { heap, value });
        }
    }

    /// Whether every split of `total` tokens that has this value has a rare part.
    #[inline]
    pub fn needs_rare_part(&self, total: usize, value: u16) -> bool {
        self.is_odd(total, value)
    }

    /// The rare heaps from `first` to `last`.
    #[inline]
    pub fn rare_between(&self, first: usize, last: usize) -> &[Rare] {
        // Rare heaps tend to die out early, so most ranges have all of them or none.
        let count_below = |heap: usize| match self.rare.last() {
            Some(rare) if rare.heap as usize >= heap => self.rare.partition_point(|rare| (rare.heap as usize) < heap),
            _ => self.rare.len(),
        };
        &self.rare[count_below(first)..count_below(last + 1)]
    }

    #[inline]
    fn is_odd(&self, tokens: usize, value: u16) -> bool {
        ((value & self.mask).count_ones() % 2 == 1) ^ (self.alternates & (tokens % 2 == 1))
    }
}

fn walsh_hadamard(items: &mut [i64]) {
    for level in 0..items.len().ilog2() {
        for block in items.chunks_exact_mut(2 << level) {
            let (low, high) = block.split_at_mut(1 << level);
            for (low, high) in low.iter_mut().zip(high) {
                (*low, *high) = (*low + *high, *low - *high);
            }
        }
    }
}
