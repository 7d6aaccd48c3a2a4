//! Draws one case of an enumeration uniformly, without listing the others.
//!
//! A case has the form that [`enumerate`] gives it. Smaller draws make simpler cases, so a failure can be shrunk.

use hashbrown::HashSet;

use super::enumerate;
use crate::limits::{Stop, Stopped};

/// Up to here `n` times the number of partitions of `n` fits in 124 bits.
pub const LARGEST_PARTITION: i64 = 1000;

type Case = Result<Vec<i64>, Stopped>;

/// The sizes that its methods are given are not negative, and allow at least one case.
pub struct Sampler<'a> {
    /// Draws from `0..count`.
    pub below: &'a mut dyn FnMut(i64) -> i64,
    pub stop: &'a Stop,
}

impl Sampler<'_> {
    fn draw(&mut self, count: i64) -> Result<i64, Stopped> {
        self.stop.check().map(|()| (self.below)(count))
    }

    fn reserve<T>(&self, count: i64) -> Result<(), Stopped> {
        self.stop.reserve::<T>(usize::try_from(count).unwrap_or(usize::MAX))
    }

    pub fn list(&mut self, length: i64, choices: i64) -> Case {
        self.reserve::<i64>(length)?;
        (0..length).map(|_| self.draw(choices)).collect()
    }

    pub fn subset(&mut self, count: i64) -> Case {
        Ok((0..).zip(self.list(count, 2)?).filter_map(|(item, is_in)| (is_in == 1).then_some(item)).collect())
    }

    /// The Fisher-Yates shuffle.
    pub fn permutation(&mut self, count: i64) -> Case {
        self.reserve::<i64>(count)?;
        let mut order: Vec<i64> = (0..count).collect();
        for place in 0..count - 1 {
            order.swap(place as usize, (place + self.draw(count - place)?) as usize);
        }
        Ok(order)
    }

    /// Floyd's algorithm, which takes time in proportion to `size` alone. It is mirrored, so that it falls back on
    /// the small items.
    pub fn combination(&mut self, count: i64, size: i64) -> Case {
        self.reserve::<[i64; 4]>(size)?;
        let mut chosen = HashSet::new();
        for least in (0..size).rev() {
            if !chosen.insert(least + self.draw(count - least)?) {
                chosen.insert(least);
            }
        }
        let mut items: Vec<i64> = chosen.into_iter().collect();
        items.sort_unstable();
        Ok(items)
    }

    /// Stars and bars. The sum of the two sizes must fit.
    pub fn multiset(&mut self, length: i64, choices: i64) -> Case {
        Ok(self
            .combination(choices + length - 1, length)?
            .into_iter()
            .zip(0..)
            .map(|(star, before)| star - before)
            .collect())
    }

    pub fn tree(&mut self, n: i64) -> Case {
        if n == 1 {
            return Ok(Vec::new());
        }
        let code: Vec<usize> = self.list(n - 2, n)?.into_iter().map(|vertex| vertex as usize).collect();
        let mut ends = Vec::new();
        enumerate::tree_from_pruefer_code(&code, &mut ends);
        Ok(ends.into_iter().map(|vertex| vertex as i64).collect())
    }

    pub fn graph(&mut self, n: i64) -> Case {
        self.reserve::<i64>(n.saturating_mul(n) / 2)?;
        let mut ends = Vec::new();
        for edge in (0..n).flat_map(|u| (u + 1..n).map(move |v| [u, v])) {
            if self.draw(2)? == 1 {
                ends.extend(edge);
            }
        }
        Ok(ends)
    }

    /// The algorithm of Nijenhuis and Wilf. With `p` counting partitions, `n p(n)` is the sum of `d p(n - j d)` over
    /// all positive `j` and `d`; a term that is drawn by its weight adds `j` parts of size `d`.
    pub fn partition(&mut self, n: usize) -> Vec<i64> {
        let mut counts = vec![0u128; n + 1];
        counts[0] = 1;
        (1..=n).for_each(|part| (part..=n).for_each(|total| counts[total] += counts[total - part]));
        let (mut rest, mut parts) = (n, Vec::new());
        while rest > 0 {
            let mut ticket = self.draw_wide(rest as u128 * counts[rest]);
            let mut terms = (1..=rest).rev().flat_map(|d| (1..=rest / d).map(move |j| (j, d)));
            let is_drawn = |&(j, d): &(usize, usize)| {
                ticket.checked_sub(d as u128 * counts[rest - j * d]).map(|left| ticket = left).is_none()
            };
            let (j, d) = terms.find(is_drawn).expect("the weights add up to the number of tickets");
            parts.extend(std::iter::repeat_n(d as i64, j));
            rest -= j * d;
        }
        parts.sort_unstable_by(|a, b| b.cmp(a));
        parts
    }

    /// Draws from a range of up to 124 bits, by rejection.
    fn draw_wide(&mut self, count: u128) -> u128 {
        let low = count.min(1 << 62);
        loop {
            let drawn = (self.below)(count.div_ceil(low) as i64) as u128 * low + (self.below)(low as i64) as u128;
            if drawn < count {
                return drawn;
            }
        }
    }
}
