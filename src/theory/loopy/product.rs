//! Retrograde analysis of a game whose positions fill boxes, and whose moves each carry some coordinates along.
//!
//! The moves of one token are the same wherever the others stand. So they are kept, and reversed, once for all of those.

use std::ops::{Add, Range, Sub};

use super::predecessors::Predecessors;
use super::{AGAIN, POLL};
use crate::data::Outcome;
use crate::limits::{Stop, Stopped};

/// The positions are numbered box by box, and in a box with the last axis fastest.
pub struct Product {
    /// The extents of each box.
    pub boxes: Vec<Vec<u32>>,
    pub families: Vec<Family>,
    /// The positions whose outcome is given, whatever moves they have, and the outcome of any other without moves.
    pub ends: Vec<(u32, Outcome)>,
    pub stalemate: Outcome,
}

/// The moves from one box to another that carry the same axes.
pub struct Family {
    pub from: usize,
    pub to: usize,
    pub again: bool,
    /// For each axis of `to`, the axis of `from` that is carried there. The two have the same extent.
    pub carried: Vec<Option<usize>>,
    /// The moves as a graph's edges, from and to the places of the boxes with the carried axes left out.
    pub starts: Vec<u32>,
    pub edges: Vec<u32>,
}

/// For each position, the number of its moves that are not yet known to lose, or a mark once it is decided. The narrower
/// these are, the more of them stay in the cache.
trait Hopes: Copy + Eq + From<u8> + TryFrom<u32> + Add<Output = Self> + Sub<Output = Self> {
    const LOST: Self;
    const DRAWN: Self;
    const WON: Self;

    fn of(outcome: Outcome) -> Self {
        [Self::LOST, Self::DRAWN, Self::WON][outcome as usize]
    }
}

impl Hopes for u8 {
    const LOST: u8 = 0;
    const DRAWN: u8 = u8::MAX - 1;
    const WON: u8 = u8::MAX;
}

impl Hopes for u32 {
    const LOST: u32 = 0;
    const DRAWN: u32 = u32::MAX - 1;
    const WON: u32 = u32::MAX;
}

/// The bit of a decided position in the queue that says that it is won.
const IS_WON: u32 = AGAIN;

/// What a step along each axis adds to a place in a box, with some axes left out; and the number of places.
fn steps(extents: &[u32], is_kept: impl Fn(usize) -> bool) -> (Vec<u32>, u32) {
    let (mut steps, mut count) = (vec![0; extents.len()], 1);
    for axis in (0..extents.len()).rev().filter(|&axis| is_kept(axis)) {
        (steps[axis], count) = (count, count * extents[axis]);
    }
    (steps, count)
}

/// The total of these steps along the axes to a place in a box.
fn along(extents: &[u32], mut place: u32, steps: &[u32]) -> u32 {
    let mut term = |(&extent, step): (&u32, &u32)| {
        let coordinate = place % extent;
        place /= extent;
        coordinate * step
    };
    extents.iter().zip(steps).rev().map(&mut term).sum()
}

impl Family {
    fn degrees(&self) -> impl Iterator<Item = u32> {
        self.starts.windows(2).map(|pair| pair[1] - pair[0])
    }
}

/// A family, reversed.
struct Entering {
    again: bool,
    /// For each axis of the box that it enters, what a step adds to the place in `sources`, and to the positions there.
    steps: Vec<[u32; 2]>,
    sources: Predecessors,
}

impl Product {
    /// There must be fewer than 2^31 positions, and fewer edges than that.
    pub fn outcomes(&self, stop: &Stop) -> Result<Vec<Outcome>, Stopped> {
        let most_moves: u32 = self.families.iter().filter_map(|family| family.degrees().max()).sum();
        if most_moves < u8::DRAWN.into() { self.spread::<u8>(stop) } else { self.spread::<u32>(stop) }
    }

    fn spread<H: Hopes>(&self, stop: &Stop) -> Result<Vec<Outcome>, Stopped> {
        let mut nodes: Vec<Range<u32>> = Vec::new();
        for extents in &self.boxes {
            let first = nodes.last().map_or(0, |last| last.end);
            nodes.push(first..first + extents.iter().product::<u32>());
        }
        let count = nodes.last().map_or(0, |last| last.end as usize);
        stop.reserve::<[u32; 2]>(count)?;
        let (mut hopes, mut entering) = (vec![H::LOST; count], Vec::from_iter(nodes.iter().map(|_| Vec::new())));
        for family in &self.families {
            let own = &nodes[family.from];
            self.count_moves(family, &mut hopes[own.start as usize..own.end as usize], stop)?;
            entering[family.to].push(self.reverse(family, own.start, stop)?);
        }
        if self.stalemate != Outcome::Lose {
            hopes.iter_mut().filter(|hopes| **hopes == H::LOST).for_each(|hopes| *hopes = H::of(self.stalemate));
        }
        self.ends.iter().for_each(|&(node, outcome)| hopes[node as usize] = H::of(outcome));
        let (mut queue, is_decided) = (Vec::with_capacity(count), |hopes: H| (hopes == H::LOST) | (hopes == H::WON));
        let decision = |node: u32, hopes: H| if hopes == H::WON { node | IS_WON } else { node };
        for (first, hopes) in (0..).step_by(64).zip(hopes.chunks(64)) {
            if hopes.iter().fold(false, |any, &hopes| any | is_decided(hopes)) {
                let decided = (first..).zip(hopes).filter(|(_, hopes)| is_decided(**hopes));
                queue.extend(decided.map(|(node, &hopes)| decision(node, hopes)));
            }
        }

        let (mut next, mut coordinates) = (0, Vec::new());
        while let Some(&decided) = queue.get(next) {
            next += 1;
            if next % POLL == 0 {
                stop.check()?;
            }
            let (node, is_won) = (decided & !IS_WON, decided & IS_WON != 0);
            let own = nodes.iter().take_while(|nodes| nodes.end <= node).count();
            let mut place = node - nodes[own].start;
            coordinates.resize(self.boxes[own].len(), 0);
            for axis in (1..coordinates.len()).rev() {
                (coordinates[axis], place) = (place % self.boxes[own][axis], place / self.boxes[own][axis]);
            }
            coordinates[0] = place;
            for Entering { again, steps, sources } in &entering[own] {
                let add = |[a, b]: [u32; 2], ([c, d], times): (&[u32; 2], &u32)| [a + c * times, b + d * times];
                let [place, carried] = steps.iter().zip(&coordinates).fold([0, 0], add);
                // A move wins if it hands over a lost position, or keeps a won one.
                let wins = *again == is_won;
                for source in sources.of(place as usize).iter().map(|source| source + carried) {
                    let hopes = &mut hopes[source as usize];
                    if !is_decided(*hopes) && *hopes != H::DRAWN {
                        *hopes = if wins { H::WON } else { *hopes - 1.into() };
                        if is_decided(*hopes) {
                            queue.push(decision(source, *hopes));
                        }
                    }
                }
            }
        }
        drop(queue);
        let outcome = |hopes| match hopes {
            _ if hopes == H::WON => Outcome::Win,
            _ if hopes == H::LOST => Outcome::Lose,
            _ => Outcome::Draw,
        };
        Ok(hopes.into_iter().map(outcome).collect())
    }

    /// Adds the moves of a family to the count for each position of its box.
    fn count_moves<H: Hopes>(&self, family: &Family, counts: &mut [H], stop: &Stop) -> Result<(), Stopped> {
        let extents = &self.boxes[family.from];
        let (steps, _) = steps(extents, |axis| !family.carried.contains(&Some(axis)));
        let degrees: Vec<H> =
            family.degrees().map(|degree| degree.try_into().ok().expect("the type is wide enough")).collect();
        let row = extents[extents.len() - 1] as usize;
        for (start, counts) in (0..).step_by(row).zip(counts.chunks_mut(row)) {
            stop.check()?;
            let degrees = &degrees[along(extents, start, &steps) as usize..];
            match steps[steps.len() - 1] {
                0 => counts.iter_mut().for_each(|count| *count = *count + degrees[0]),
                _ => counts.iter_mut().zip(degrees).for_each(|(count, degree)| *count = *count + *degree),
            }
        }
        Ok(())
    }

    /// The positions of its own box are numbered from `first`.
    fn reverse(&self, family: &Family, first: u32, stop: &Stop) -> Result<Entering, Stopped> {
        let (places, targets) = steps(&self.boxes[family.to], |axis| family.carried[axis].is_none());
        let (mut extents, (whole, _)) = (self.boxes[family.from].clone(), steps(&self.boxes[family.from], |_| true));
        family.carried.iter().flatten().for_each(|&axis| extents[axis] = 1);
        // As a graph the family has as many nodes as the larger of its two sides.
        let mut starts = family.starts.clone();
        starts.resize(starts.len().max(targets as usize + 1), family.edges.len() as u32);
        let mut sources = Predecessors::new(starts.len() - 1, &starts, family.edges.as_slice().into(), stop)?;
        sources.sources.iter_mut().for_each(|source| *source = first + along(&extents, *source, &whole));
        let steps = places.iter().zip(&family.carried).map(|(&step, from)| [step, from.map_or(0, |axis| whole[axis])]);
        Ok(Entering { again: family.again, steps: steps.collect(), sources })
    }
}
