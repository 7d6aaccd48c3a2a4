//! Joins terms into a formula by conditions, as EUSolver does (Alur, Radhakrishna and Udupa, "Scaling enumerative
//! program synthesis via divide and conquer").
//!
//! A region of the cases is explained by one term or one test, or else by a rule that settles a part of it and a
//! formula for the rest. Each choice must pay for itself: the cases that it settles must hold more bits than it cost,
//! so that no formula is patched to fit a few stray cases. The likelier choices get the larger shares of the work.

mod conditions;
mod leaves;

use std::collections::BTreeMap;

use foldhash::HashMap;

use conditions::Split;

use super::bank::Bank;
use super::evidence::{constant_bits, disorder};
use super::expression::{Binary, Expr};
use super::feature::Feature;
use super::lanes::PROBES;
use super::samples::Kind;
use super::study::Study;
use super::tidying::tidy;
use crate::limits::{Stop, Stopped};

/// The most conditions on the way to a leaf.
const DEEPEST: usize = 4;

/// The least work that is worth giving to a leaf, and to a region that is to be cut up. A unit is one term on one probe.
const LEAST_FOR_LEAF: u64 = 30_000;
const LEAST_FOR_REGION: u64 = 2_000_000;

/// What it costs to join two parts.
const JOIN_BITS: f64 = 1.5;

/// The evidence that a part needs beyond its cost, and what one may cost that serves only the smallest cases.
const PART_MARGIN: f64 = 4.0;
const INITIAL_BITS: f64 = 10.0;

/// The bits that a rule is worth if it leaves nothing to explain.
const WHOLE_GAIN: f64 = 30.0;

/// Members of the core, ascending, so that the probes come first.
type Region = Vec<usize>;

/// A formula whose variables are places among the atoms.
#[derive(Clone)]
pub(super) struct Solution {
    pub body: Expr,
    pub bits: f64,
}

/// Where the condition holds the answer is `then`, and the rest of the region is left.
struct Rule {
    condition: Expr,
    then: Expr,
    bits: f64,
    rest: Region,
}

pub(super) struct Joiner<'a> {
    study: &'a Study<'a>,
    bank: &'a Bank,
    stop: &'a Stop,
    splits: Vec<Split>,
    /// The values of each atom on the members that it has been needed for.
    values: std::cell::RefCell<HashMap<usize, Vec<Option<Option<i64>>>>>,
    /// How often each case has refuted a candidate that fitted the probes.
    refutations: BTreeMap<usize, usize>,
    /// The work that is left. It can run out early, since not all of it is shared out in advance.
    fuel: std::cell::Cell<u64>,
}

impl<'a> Joiner<'a> {
    pub fn new(study: &'a Study<'a>, bank: &'a Bank, splits: usize, stop: &'a Stop) -> Result<Joiner<'a>, Stopped> {
        let (values, refutations, fuel) = Default::default();
        let mut joiner = Joiner { study, bank, stop, splits: Vec::new(), values, refutations, fuel };
        joiner.splits = joiner.cheap_conditions(splits)?;
        Ok(joiner)
    }

    /// The cheapest formula for the core that this much work finds, if it costs less than `bound`.
    pub fn search(&mut self, work: u64, bound: f64) -> Result<Option<Solution>, Stopped> {
        self.fuel.set(work);
        self.solve(&self.whole(), work, bound, DEEPEST)
    }

    pub fn work_left(&self) -> u64 {
        self.fuel.get()
    }

    /// The cases that would have helped most as probes.
    pub fn refuters(&self) -> Vec<usize> {
        let mut refuters: Vec<usize> = self.refutations.keys().copied().collect();
        refuters.sort_by_key(|place| std::cmp::Reverse(self.refutations[place]));
        refuters
    }

    pub fn formula(&self, body: &Expr) -> Feature {
        tidy(body, |atom| self.bank.atoms[atom].feature.clone())
    }

    fn whole(&self) -> Region {
        (0..self.study.core.len()).collect()
    }

    fn solve(&mut self, region: &Region, work: u64, bound: f64, depth: usize) -> Result<Option<Solution>, Stopped> {
        if bound <= 0.0 || self.fuel.get() == 0 {
            return Ok(None);
        }
        let is_last = depth == 0 || work < LEAST_FOR_REGION;
        let mut best = self.leaf(region, if is_last { work } else { work / 5 }, bound)?;
        let room = |best: &Option<Solution>| best.as_ref().map_or(bound, |best| best.bits) - JOIN_BITS;
        if is_last || room(&best) < 2.0 * JOIN_BITS + 3.0 || self.classes(probes(region)).len() < 2 {
            return Ok(best);
        }
        let cuts = self.cuts(region);
        if let [low, high] = self.classes(region)[..] {
            for (&(split, _), work) in cuts.iter().zip(shares(work / 10, LEAST_FOR_LEAF)) {
                best = self.flipped(region, split, [low, high], work, room(&best))?.or(best);
            }
        }

        let mut rules = self.covering_rules(region, work / 12, room(&best))?;
        for ((split, sides), work) in cuts.iter().zip(shares(work / 12, LEAST_FOR_LEAF)) {
            for (side, is_inside) in [(0, true), (1, false)] {
                let (condition, bits) = self.splits[*split].side(is_inside);
                if self.classes(&sides[side]).len() > 1
                    && let Some(then) = self.leaf(&sides[side], work, room(&best) - bits)?
                {
                    rules.push(Rule {
                        condition,
                        then: then.body,
                        bits: bits + then.bits,
                        rest: sides[1 - side].clone(),
                    });
                }
            }
        }
        let mut ranked: Vec<(f64, Rule)> =
            rules.into_iter().map(|rule| (rule.bits - self.gain(region, &[&rule.rest]), rule)).collect();
        ranked.sort_by(|x, y| x.0.total_cmp(&y.0));
        for ((_, rule), work) in ranked.into_iter().zip(shares(work / 2, LEAST_FOR_LEAF)) {
            if let Some(rest) = self.solve(&rule.rest, work, room(&best) - rule.bits, depth - 1)? {
                let body = Expr::choose(rule.condition, rule.then, rest.body);
                best = Some(Solution { body, bits: rule.bits + rest.bits + JOIN_BITS });
            }
        }

        for ((split, [inside, outside]), work) in cuts.iter().zip(shares(work / 8, LEAST_FOR_REGION)) {
            let (condition, bits) = self.splits[*split].side(true);
            if self.classes(inside).len() > 1
                && self.classes(outside).len() > 1
                && let Some(yes) = self.solve(inside, work, room(&best) - bits, depth - 1)?
                && let Some(no) = self.solve(outside, 2 * work, room(&best) - bits - yes.bits, depth - 1)?
            {
                let body = Expr::choose(condition, yes.body, no.body);
                best = Some(Solution { body, bits: bits + yes.bits + no.bits + JOIN_BITS });
            }
        }
        Ok(best)
    }

    /// The cheap conditions that cut a region in two, with the two sides. Those that tell most for their cost come first.
    fn cuts(&self, region: &Region) -> Vec<(usize, [Region; 2])> {
        let mut cuts = Vec::new();
        for (index, split) in self.splits.iter().enumerate() {
            let (inside, outside): (Region, Region) = region.iter().partition(|&&member| split.holds[member]);
            if !probes(&inside).is_empty() && !probes(&outside).is_empty() {
                cuts.push((split.bits - self.gain(region, &[&inside, &outside]) / 2.0, index, [inside, outside]));
            }
        }
        self.spend(self.splits.len() * (30 * region.len() + 30_000));
        cuts.sort_by(|x, y| x.0.total_cmp(&y.0));
        cuts.into_iter().map(|(_, index, sides)| (index, sides)).collect()
    }

    /// A test that gives the answer where a cheap condition holds, and its opposite elsewhere.
    fn flipped(
        &mut self,
        region: &Region,
        split: usize,
        pair: [i64; 2],
        work: u64,
        bound: f64,
    ) -> Result<Option<Solution>, Stopped> {
        let (condition, bits) = self.splits[split].side(true);
        let is_wanted = |&&member: &&usize| (self.study.answer(member) == pair[1]) == self.splits[split].holds[member];
        let (wanted, others): (Region, Region) = region.iter().partition(is_wanted);
        let bound = bound.min(self.evidence(region) - PART_MARGIN) - bits;
        Ok(self.separate(&wanted, &others, work, bound)?.map(|test| Solution {
            body: self.either(condition.with(Binary::Equal, test.body), pair),
            bits: bits + test.bits + JOIN_BITS,
        }))
    }

    fn constant(&self, answer: i64) -> Solution {
        let kind = self.study.samples.kind;
        Solution {
            body: Expr::constant(kind, answer),
            bits: if kind == Kind::Int { constant_bits(answer) } else { 0.0 },
        }
    }

    /// The second answer where a condition holds, and the first elsewhere.
    fn either(&self, condition: Expr, [low, high]: [i64; 2]) -> Expr {
        Expr::choose(condition, self.constant(high).body, self.constant(low).body)
    }

    /// The answers of some members, ascending, each with the number of members that have it.
    fn tally(&self, members: impl Iterator<Item = usize>) -> Vec<(i64, usize)> {
        let mut tally: Vec<(i64, usize)> = Vec::new();
        for answer in members.map(|member| self.study.answer(member)) {
            match tally.binary_search_by_key(&answer, |class| class.0) {
                Ok(class) => tally[class].1 += 1,
                Err(class) => tally.insert(class, (answer, 1)),
            }
        }
        tally
    }

    fn classes(&self, members: &[usize]) -> Vec<i64> {
        self.tally(members.iter().copied()).into_iter().map(|class| class.0).collect()
    }

    /// The bits in the answers of a region.
    fn evidence(&self, region: &[usize]) -> f64 {
        let counted = region.iter().copied().filter(|&member| self.study.is_evidence[member]);
        disorder(self.tally(counted).into_iter().map(|class| class.1))
    }

    /// What it is worth to have only these parts of a region left to explain.
    fn gain(&self, region: &Region, parts: &[&Region]) -> f64 {
        let bits = |part: &Region| disorder(self.tally(probes(part).iter().copied()).into_iter().map(|class| class.1));
        WHOLE_GAIN * (1.0 - parts.iter().map(|part| bits(part)).sum::<f64>() / bits(region).max(1.0))
    }

    /// The value of a formula in full, and not modulo 2^16.
    fn value(&self, body: &Expr, member: usize) -> Option<i64> {
        self.spend(150);
        body.of(&|atom: usize| {
            let mut values = self.values.borrow_mut();
            let known = &mut values.entry(atom).or_insert_with(|| vec![None; self.study.core.len()])[member];
            *known.get_or_insert_with(|| {
                let (feature, input) = (&self.bank.atoms[atom].feature, &self.study.case(member).0);
                self.spend(feature.size() * (200 + 40 * super::samples::size(input).0));
                feature.number(input)
            })
        })
    }

    /// Whether a formula has the `expected` value on some members. If not, the one that refutes it is noted.
    fn confirms(&mut self, body: &Expr, members: &[usize], expected: impl Fn(usize) -> i64) -> bool {
        let refuter = members.iter().rev().find(|&&member| self.value(body, member) != Some(expected(member)));
        refuter.inspect(|&&member| self.note(member)).is_none()
    }

    fn note(&mut self, refuter: usize) {
        *self.refutations.entry(self.study.core[refuter]).or_default() += 1;
    }

    fn spend(&self, work: usize) {
        self.fuel.set(self.fuel.get().saturating_sub(work as u64));
    }
}

fn probes(members: &[usize]) -> &[usize] {
    &members[..members.partition_point(|&member| member < PROBES)]
}

/// Shares of some work that fall off harmonically, for as long as they are worth having.
fn shares(work: u64, least: u64) -> impl Iterator<Item = u64> {
    (2..).map(move |rank| work / (3 * rank)).take_while(move |&share| share >= least)
}
