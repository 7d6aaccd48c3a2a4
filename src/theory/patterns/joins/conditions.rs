//! The conditions by which a region is cut up: the cheapest of all, and those that are fitted to settle a part of it.

use foldhash::HashSet;

use super::{INITIAL_BITS, Joiner, PART_MARGIN, Region, Rule, Solution, WHOLE_GAIN, probes};
use crate::limits::Stopped;
use crate::theory::patterns::bank::{Bank, rank_bits};
use crate::theory::patterns::evidence::{coincidence, constant_bits};
use crate::theory::patterns::expression::{Binary, Expr, Node};
use crate::theory::patterns::lanes::{self, LANES, PROBES, Row, Terms, Test};
use crate::theory::patterns::samples::Kind;

/// The most answers of a region that conditions are fitted to, and the most conditions that are kept for each.
const MOST_ANSWERS: usize = 3;
const MOST_RULES: usize = 16;

/// The most terms that are tried as the answer for a part of a region.
const MOST_PARTIAL_TERMS: usize = 20_000;

/// A cheap condition.
pub(super) struct Split {
    condition: Expr,
    pub bits: f64,
    /// For each member of the core.
    pub holds: Vec<bool>,
}

impl Split {
    /// The condition or its negation, and its cost.
    pub fn side(&self, is_inside: bool) -> (Expr, f64) {
        (if is_inside { self.condition.clone() } else { !self.condition.clone() }, self.bits)
    }
}

/// A set of probes.
type Mask = [u64; PROBES / 64];

fn mask(probes: impl Iterator<Item = usize>) -> Mask {
    let mut mask = Mask::default();
    probes.for_each(|probe| mask[probe / 64] |= 1 << (probe % 64));
    mask
}

pub(super) fn test_bits(test: Test) -> f64 {
    let threshold = |low: i64| 2.0 + constant_bits(low).min(constant_bits(low + 1));
    match test {
        Test::Above(constant) => threshold(constant.into()),
        Test::Below(constant) => threshold(i64::from(constant) - 1),
        Test::Same { mask: 1, .. } => 1.5,
        Test::Same { mask: 3, .. } => 4.5,
        Test::Same { constant, .. } => 1.5 + constant_bits(constant.into()),
    }
}

/// The test of a term, less any other, as a person would write it.
pub(super) fn condition(bank: &Bank, rank: usize, other: Option<usize>, test: Test) -> Expr {
    let term = other.map_or_else(|| bank.term(rank), |other| bank.term(rank) - bank.term(other));
    let (operator, constant) = match test {
        Test::Above(constant @ ..0) => (Binary::AtLeast, i64::from(constant) + 1),
        Test::Above(constant) => (Binary::Greater, constant.into()),
        Test::Below(constant @ 1..) => (Binary::AtMost, i64::from(constant) - 1),
        Test::Below(constant) => (Binary::Less, constant.into()),
        Test::Same { mask: 1, constant, holds } => {
            return (term % 2).with(Binary::Equal, i64::from(constant & 1) ^ i64::from(!holds));
        }
        Test::Same { mask, constant, holds } => {
            let operator = if holds { Binary::Equal } else { Binary::NotEqual };
            if mask == 3 {
                return (term % 4).with(operator, i64::from(constant & 3));
            }
            (operator, constant.into())
        }
    };
    match term.node() {
        Node::Binary(Binary::Subtract, left, right)
            if left.as_constant().is_none() && right.as_constant().is_none() =>
        {
            left.clone().with(operator, right.clone() + constant)
        }
        _ => term.with(operator, constant),
    }
}

/// The tests that any term is worth, without a look at the answers.
fn usual_tests(row: &Row) -> [Test; 8] {
    let same = |mask, constant| Test::Same { mask, constant, holds: true };
    let least = row.iter().copied().min().unwrap_or(0);
    [
        same(-1, 0),
        same(1, 0),
        Test::Above(0),
        Test::Below(0),
        same(-1, 1),
        Test::Above(1),
        same(-1, least),
        Test::Above(2),
    ]
}

impl Joiner<'_> {
    /// The usual tests of the first terms, cheapest first, each with the probes on which it holds.
    fn tests(&self, terms: usize) -> Vec<(f64, usize, Test, Mask)> {
        let mut tests = Vec::new();
        for rank in 0..terms.min(self.bank.len()) {
            let row = self.bank.row(rank);
            let holds = |test: Test| mask((0..PROBES).filter(|&probe| test.passes(row[probe])));
            tests.extend(usual_tests(&row).map(|test| (rank_bits(rank) + test_bits(test), rank, test, holds(test))));
        }
        tests.sort_by(|x, y| x.0.total_cmp(&y.0));
        let mut seen: HashSet<Mask> = [Mask::default(), Mask::default().map(|word| !word)].into_iter().collect();
        tests.retain(|test| seen.insert(test.3) && seen.insert(test.3.map(|word| !word)));
        tests
    }

    pub(super) fn cheap_conditions(&self, count: usize) -> Result<Vec<Split>, Stopped> {
        let mut splits = Vec::new();
        for (bits, rank, test, _) in self.tests(2 * count).into_iter().take(count) {
            self.stop.check()?;
            let condition = condition(self.bank, rank, None, test);
            let holds = self.whole().into_iter().map(|member| self.value(&condition, member).map(|truth| truth != 0));
            splits.extend(holds.collect::<Option<_>>().map(|holds| Split { condition, bits, holds }));
        }
        Ok(splits)
    }

    /// Rules whose conditions are fitted so that they hold only where one answer, or one term, is right.
    pub(super) fn covering_rules(&mut self, region: &Region, work: u64, bound: f64) -> Result<Vec<Rule>, Stopped> {
        let mut tally = self.tally(probes(region).iter().copied());
        tally.sort_by_key(|class| std::cmp::Reverse(class.1));
        let mut answers: Vec<Solution> = tally.iter().take(MOST_ANSWERS).map(|class| self.constant(class.0)).collect();
        if self.study.samples.kind == Kind::Int && tally.len() > 2 {
            answers.extend(self.partial_terms(region, work / 2));
        }
        let mut rules = Vec::new();
        for then in &answers {
            let is_right = |&&member: &&usize| self.value(&then.body, member) == Some(self.study.answer(member));
            let (wanted, others): (Region, Region) = region.iter().partition(is_right);
            let found =
                self.covers(probes(&wanted), probes(&others), work / answers.len() as u64, bound - then.bits)?;
            let most = (work / 1_000_000).clamp(3, MOST_RULES as u64) as usize;
            for Solution { body: condition, bits } in found.into_iter().take(most) {
                if !self.confirms(&condition, &others, |_| 0) {
                    continue;
                }
                let (covered, left): (Region, Region) =
                    wanted.iter().partition(|&&it| self.value(&condition, it) == Some(1));
                let count = |members: &Region| members.iter().filter(|&&member| self.study.is_evidence[member]).count();
                let evidence = coincidence(count(region), count(&wanted), count(&covered));
                let is_initial = covered.iter().all(|&member| self.study.is_initial(member));
                if evidence >= bits + then.bits + PART_MARGIN || is_initial && bits <= INITIAL_BITS {
                    let mut rest = [left, others.clone()].concat();
                    rest.sort_unstable();
                    rules.push(Rule { condition, then: then.body.clone(), bits: bits + then.bits, rest });
                }
            }
        }
        Ok(rules)
    }

    /// Conditions that hold on some `wanted` probes and on none of the `others`, the most promising first. None covers
    /// only a part of what a cheaper one does.
    fn covers(&self, wanted: &[usize], others: &[usize], work: u64, bound: f64) -> Result<Vec<Solution>, Stopped> {
        let Some(&smallest) = wanted.iter().min_by_key(|&&probe| self.study.core[probe]).filter(|_| !others.is_empty())
        else {
            return Ok(Vec::new());
        };
        let count = wanted.len() + others.len();
        let mut candidates = Vec::new();
        for sweep in self.sweeps(work / (2 * count as u64 + 100), bound - 3.0) {
            for index in sweep.blocks.clone() {
                self.stop.check()?;
                self.spend((2 * count + 100) * LANES);
                let terms = Terms { block: &self.bank.blocks[index], less: &sweep.row };
                // A costly condition is of interest only if it covers much.
                let least = (sweep.bits(index * LANES) - INITIAL_BITS).max(0.0) / WHOLE_GAIN * wanted.len() as f64;
                for (lane, test, covered) in lanes::covers(terms, wanted, smallest, others, 1 + least as usize) {
                    let rank = index * LANES + lane;
                    let bits = sweep.bits(rank) + test_bits(test);
                    let score = bits - WHOLE_GAIN * covered as f64 / wanted.len() as f64;
                    if rank < self.bank.len() && bits < bound && score < INITIAL_BITS {
                        let holds = mask(wanted.iter().copied().filter(|&probe| test.passes(terms.value(lane, probe))));
                        self.spend(10 * wanted.len() + 500);
                        candidates.push((bits, score, holds, rank, sweep.other, test));
                    }
                }
            }
        }
        candidates.sort_by(|x, y| x.0.total_cmp(&y.0));
        let mut kept: Vec<Mask> = Vec::new();
        candidates.retain(|&(_, _, holds, ..)| {
            let is_new =
                kept.len() < 400 && !kept.iter().any(|wider| holds.iter().zip(wider).all(|(own, it)| own & !it == 0));
            kept.extend(is_new.then_some(holds));
            is_new
        });
        candidates.sort_by(|x, y| x.1.total_cmp(&y.1));
        let solution =
            |(bits, _, _, rank, other, test)| Solution { body: condition(self.bank, rank, other, test), bits };
        Ok(candidates.into_iter().take(MOST_RULES).map(solution).collect())
    }

    /// The terms that, with a constant added, give the most answers of a region for their cost.
    fn partial_terms(&self, region: &Region, work: u64) -> Vec<Solution> {
        let (probes, answers) = (probes(region), std::array::from_fn(|probe| self.study.answer(probe) as i16));
        let references = &probes[..probes.len().min(6)];
        let count =
            (work as usize / (references.len() * probes.len())).clamp(LANES, MOST_PARTIAL_TERMS).min(self.bank.len());
        let commonest = self.tally(probes.iter().copied()).iter().map(|class| class.1).max().unwrap_or(0);
        let mut best = Vec::new();
        for &reference in references {
            let mut candidates = Vec::new();
            for (index, block) in self.bank.blocks[..count.div_ceil(LANES)].iter().enumerate() {
                let terms = Terms { block, less: &answers };
                for (lane, &right) in lanes::agreements(terms, reference, probes).iter().enumerate() {
                    let (rank, offset) = (index * LANES + lane, -i64::from(terms.value(lane, reference)));
                    if rank < count && right as usize > commonest.max(probes.len() / 5) {
                        let bits = rank_bits(rank) + constant_bits(offset);
                        candidates.push((
                            bits - WHOLE_GAIN * f64::from(right) / probes.len() as f64,
                            bits,
                            rank,
                            offset,
                        ));
                    }
                }
            }
            self.spend(count * probes.len());
            best.extend(candidates.into_iter().min_by(|x, y| x.0.total_cmp(&y.0)));
        }
        best.sort_by(|x, y| x.0.total_cmp(&y.0));
        best.dedup();
        best.into_iter()
            .take(2)
            .map(|(_, bits, rank, offset)| Solution { body: self.bank.term(rank) + offset, bits })
            .collect()
    }

    /// A short formula that is right on as many probes as possible. Answers that are not numbers are only told from
    /// the `lowest`, and the formula is then the condition for that.
    pub fn approximation(&self, lowest: i64) -> Option<Expr> {
        if self.study.samples.kind == Kind::Int {
            return self.partial_terms(&self.whole(), u64::from(u32::MAX)).into_iter().next().map(|term| term.body);
        }
        let truths = mask((0..PROBES).filter(|&probe| self.study.answer(probe) == lowest));
        let scored = self.tests(2000).into_iter().map(|(bits, rank, test, holds)| {
            let wrong: u32 = holds.iter().zip(truths).map(|(own, truth)| (own ^ truth).count_ones()).sum();
            let is_opposite = wrong as usize > PROBES / 2;
            (2.0 * bits + f64::from(wrong.min(PROBES as u32 - wrong)), rank, test, is_opposite)
        });
        let (_, rank, test, is_opposite) = scored.min_by(|x, y| x.0.total_cmp(&y.0))?;
        let condition = condition(self.bank, rank, None, test);
        Some(if is_opposite { !condition } else { condition })
    }
}
