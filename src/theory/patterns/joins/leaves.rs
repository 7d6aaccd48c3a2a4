//! Explains a region by one constant, one test of a term, or one linear function of a term.
//!
//! Besides the terms of the bank, the difference of any two is tried, as far as the product of their ranks allows.

use std::array::from_fn;
use std::ops::Range;

use super::conditions::{condition, test_bits};
use super::{INITIAL_BITS, Joiner, PART_MARGIN, Region, Solution, probes};
use crate::limits::Stopped;
use crate::theory::patterns::bank::rank_bits;
use crate::theory::patterns::evidence::constant_bits;
use crate::theory::patterns::expression::{Binary, Expr};
use crate::theory::patterns::lanes::{self, LANES, PROBES, Row, Terms};
use crate::theory::patterns::samples::Kind;

/// The number of probes on which a typical block is given up.
const USUAL_STEPS: u64 = 24;

/// The most candidates that are gathered for one leaf, and the most of them that are checked.
const MOST_GATHERED: usize = 200;
const MOST_CHECKED: usize = 8;

/// Some blocks, and the term that is to be taken from each of theirs.
pub(super) struct Sweep {
    pub other: Option<usize>,
    pub row: Row,
    pub blocks: Range<usize>,
}

impl Sweep {
    pub fn bits(&self, rank: usize) -> f64 {
        rank_bits(rank) + self.other.map_or(0.0, |other| rank_bits(other) + 1.0)
    }
}

impl<'a> Joiner<'a> {
    pub(super) fn leaf(&mut self, region: &Region, work: u64, bound: f64) -> Result<Option<Solution>, Stopped> {
        let classes = self.classes(region);
        if let [only] = classes[..] {
            return Ok(Some(self.constant(only)).filter(|constant| constant.bits < bound));
        }
        self.spend(40 * region.len());
        if let [only] = self.classes(probes(region))[..] {
            region.iter().find(|&&member| self.study.answer(member) != only).into_iter().for_each(|&it| self.note(it));
            return Ok(None);
        }
        let later: Region = region.iter().copied().filter(|&member| !self.study.is_initial(member)).collect();
        let least = if self.classes(&later).len() == 1 { INITIAL_BITS } else { 0.0 };
        let mut bound = bound.min((self.evidence(region) - PART_MARGIN).max(least));
        let mut best = None;
        if self.study.samples.kind == Kind::Int {
            best = self.linear(region, work, bound)?.inspect(|best| bound = best.bits);
        }
        if let [low, high] = classes[..] {
            let (wanted, others): (Region, Region) =
                region.iter().partition(|&&member| self.study.answer(member) == high);
            let constants = self.constant(low).bits + self.constant(high).bits;
            if let Some(test) = self.separate(&wanted, &others, work, bound - constants)? {
                best = Some(Solution { body: self.either(test.body, [low, high]), bits: test.bits + constants });
            }
        }
        Ok(best)
    }

    /// The cheapest `count` terms and differences, or fewer if they would cost more than `bound`.
    pub(super) fn sweeps(&self, count: u64, bound: f64) -> impl Iterator<Item = Sweep> + use<'a> {
        let bank = self.bank;
        let ranges = move |reach: usize| {
            let blocks = move |start: usize, end: usize| start / LANES..end.min(bank.len()).div_ceil(LANES);
            // Each pair is tried once, with the cheaper term as the one that is taken away.
            let pairs = (0..bank.len())
                .map(move |other| (other, reach / (2 * other + 4)))
                .take_while(|(other, end)| end > other);
            let pairs = pairs.map(move |(other, end)| (Some(other), blocks(other, end)));
            [(None, blocks(0, reach))].into_iter().chain(pairs)
        };
        let fits = |reach: &usize| ranges(*reach).map(|it| (it.1.len() * LANES) as u64).sum::<u64>() <= count;
        let reaches = std::iter::successors(Some(4_usize), |reach| (*reach < 1 << 28).then(|| reach + reach / 2));
        let reach = reaches.take_while(|&reach| (reach as f64).log2() < bound && fits(&reach)).last().unwrap_or(3);
        ranges(reach).map(move |(other, blocks)| Sweep {
            other,
            row: other.map_or([0; PROBES], |it| bank.row(it)),
            blocks,
        })
    }

    /// A test that holds on the `wanted` members, and on none of the `others`.
    pub(super) fn separate(
        &mut self,
        wanted: &Region,
        others: &Region,
        work: u64,
        bound: f64,
    ) -> Result<Option<Solution>, Stopped> {
        let sides = [probes(wanted), probes(others)];
        if sides.iter().any(|side| side.is_empty()) {
            return Ok(None);
        }
        let mut candidates = Vec::new();
        'sweeps: for sweep in self.sweeps(work / USUAL_STEPS, bound - 1.0) {
            for index in sweep.blocks.clone() {
                self.stop.check()?;
                let terms = Terms { block: &self.bank.blocks[index], less: &sweep.row };
                let (is_open, steps) = lanes::may_separate(terms, sides[0], sides[1]);
                self.spend(steps * LANES * if is_open { 5 } else { 1 });
                for side in (0..2).filter(|_| is_open) {
                    for (lane, test, _) in
                        lanes::covers(terms, sides[side], sides[side][0], sides[1 - side], sides[side].len())
                    {
                        let rank = index * LANES + lane;
                        let bits = sweep.bits(rank) + test_bits(test);
                        candidates.extend((bits < bound && rank < self.bank.len()).then_some((
                            bits,
                            rank,
                            sweep.other,
                            test,
                            side,
                        )));
                    }
                }
                if candidates.len() >= MOST_GATHERED || self.fuel.get() == 0 {
                    break 'sweeps;
                }
            }
        }
        candidates.sort_by(|x, y| x.0.total_cmp(&y.0));
        candidates.dedup();
        for (bits, rank, other, test, side) in candidates.into_iter().take(MOST_CHECKED) {
            let body = condition(self.bank, rank, other, test);
            let body = if side == 0 { body } else { !body };
            if self.confirms(&body, wanted, |_| 1) && self.confirms(&body, others, |_| 0) {
                return Ok(Some(Solution { body, bits }));
            }
        }
        Ok(None)
    }

    /// A multiple of a term plus a constant, perhaps combined with another term.
    fn linear(&mut self, region: &Region, work: u64, bound: f64) -> Result<Option<Solution>, Stopped> {
        let mut candidates = Vec::new();
        'sweeps: for sweep in self.sweeps(work / USUAL_STEPS, bound) {
            let joins = [(Binary::Add, Binary::Subtract), (Binary::Subtract, Binary::Add), (Binary::Xor, Binary::Xor)];
            for (join, inverse) in joins.into_iter().take(if sweep.other.is_some() { 3 } else { 1 }) {
                let left_over =
                    |probe: usize| inverse.evaluate((self.study.answer(probe) as i16).into(), sweep.row[probe].into());
                let target: Row = from_fn(|probe| left_over(probe).unwrap_or(0) as i16);
                let mut order = probes(region).to_vec();
                self.spend(30 * PROBES);
                let Some(second) = order.iter().position(|&probe| target[probe] != target[order[0]]) else { continue };
                order.swap(1, second);
                for index in sweep.blocks.clone() {
                    self.stop.check()?;
                    let block = &self.bank.blocks[index];
                    let (found, steps) = lanes::linear(block, &target, &order);
                    self.spend(steps * LANES);
                    for lane in found {
                        let [(x, y), (next_x, next_y)] =
                            [0, 1].map(|it| (i64::from(block[order[it]][lane]), i64::from(target[order[it]])));
                        let (factor, rank) = ((next_y - y) / (next_x - x), index * LANES + lane);
                        let offset = y - factor * x;
                        let bits = sweep.bits(rank) + constant_bits(factor - 1) + constant_bits(offset);
                        if factor * next_x + offset == next_y && bits < bound {
                            candidates.push((bits, rank, factor, offset, sweep.other.map(|other| (join, other))));
                        }
                    }
                    if candidates.len() >= MOST_GATHERED || self.fuel.get() == 0 {
                        break 'sweeps;
                    }
                }
            }
        }
        candidates.sort_by(|x, y| x.0.total_cmp(&y.0));
        for (bits, rank, factor, offset, other) in candidates.into_iter().take(MOST_CHECKED) {
            let with_term = |sum: Expr| sum.plus_multiple(factor, self.bank.term(rank)) + offset;
            let body = match other.map(|(join, other)| (join, self.bank.term(other))) {
                None => with_term(0.into()),
                Some((Binary::Add, other)) => with_term(other),
                Some((join, other)) => with_term(0.into()).with(join, other),
            };
            let study = self.study;
            if self.confirms(&body, region, |member| study.answer(member)) {
                return Ok(Some(Solution { body, bits }));
            }
        }
        Ok(None)
    }
}
