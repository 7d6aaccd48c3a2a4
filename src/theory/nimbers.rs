//! Grundy values by pruned search (Lemoine and Viennot, "Nimbers are inevitable", 2012).
//!
//! The value of `P` is `k` exactly when `P + *k` is lost. That is a question about an outcome, so it can stop at the
//! first winning move, where a mex must look at every option. For instance, to show that `P` has the value 1 it takes
//! one option of value 0, and for every option one reason why its value is not 1: an option of its own that has the
//! value 1, or else the value 0 itself. The search visits far fewer positions when values are small and positions
//! split, and it is slower otherwise.
//!
//! **What a value means.** The search leaves most of the game unseen, so it does not learn whether play ends. It needs
//! no such promise: each value comes with a finite strategy that wins `P + *k` for the second player, which makes it
//! the finite generalized value of Smith's theory. For the same reason two equal parts are not cancelled, since
//! `P + P` is a draw where `P` has no finite value.

#[cfg(test)]
mod tests;

use std::ops::Range;

use smallvec::SmallVec;

/// Larger values, deeper lines of play and cycles are left to other methods.
const LARGEST_VALUE: u32 = 31;
const MOST_DEPTH: usize = 500;

/// An impartial game whose positions have small numbers, and whose options are sums of positions.
pub trait SplittingGame {
    type Error;

    /// The value of a position if it is at hand, in place of its options.
    fn value(&mut self, node: u32) -> Result<Option<u64>, Self::Error>;
    /// Adds for each option its number of parts, and then those parts. If the values that have been noted show that an
    /// option has one in the set `sought`, it may add nothing, and give a set of the options' values with that one.
    fn options(&mut self, node: u32, sought: u32, options: &mut Vec<u32>) -> Result<Option<u32>, Self::Error>;
    /// Hears of a value below 32 that has been found.
    fn note(&mut self, node: u32, value: u32);
    /// The number of moves, which stands for the work that a position will take.
    fn moves(&mut self, node: u32) -> Result<u32, Self::Error>;
    /// Charges one question.
    fn spend(&mut self) -> Result<(), Self::Error>;
}

/// Why a search has ended without a value. What it has found so far stays true.
#[derive(Debug, PartialEq)]
pub enum Halt<E> {
    /// It has met a large value, a long line of play or a cycle.
    Unsuited,
    Failed(E),
}

impl<E> From<E> for Halt<E> {
    fn from(error: E) -> Self {
        Halt::Failed(error)
    }
}

#[derive(Default)]
pub struct Nimbers {
    nodes: Vec<Node>,
    /// As [`SplittingGame::options`] gives them. Once they are ranked, the largest part of each comes first.
    options: Vec<u32>,
    solved: u64,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Bit `k` is set if the value is not `k`.
    excluded: u32,
    /// Its range in [`Nimbers::options`].
    start: u32,
    end: u32,
    /// One more than its number of moves, once that has been counted.
    size: u16,
    value: Option<u8>,
    stage: Stage,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Unlisted,
    /// Some of its options have been seen, and none kept.
    Glimpsed,
    Listed,
    /// Its options are in the order in which to try them.
    Ranked,
}

type Parts = SmallVec<[u32; 4]>;

impl Nimbers {
    pub fn known(&self, node: u32) -> Option<u32> {
        self.nodes.get(node as usize)?.value.map(u32::from)
    }

    /// The number of positions whose values have been found.
    pub fn solved(&self) -> u64 {
        self.solved
    }

    /// Positions with at least `least_look_ahead` moves may be worth a look at the options of their options.
    pub fn value<G: SplittingGame>(
        &mut self,
        game: &mut G,
        root: u32,
        least_look_ahead: u32,
    ) -> Result<u32, Halt<G::Error>> {
        let mut search = Search { found: self, game, depth: 0, large: 0 };
        search.large = (search.size(root)? * 2 / 3).max(least_look_ahead);
        search.value(root)
    }

    /// Frees the lists of options, and keeps what is known of the values.
    pub fn forget_options(&mut self) {
        self.options = Vec::new();
        self.nodes.iter_mut().for_each(|node| node.stage = Stage::Unlisted);
    }

    #[inline]
    fn node(&mut self, node: u32) -> &mut Node {
        if self.nodes.len() <= node as usize {
            self.nodes.resize(node as usize + 1024, Node::default());
        }
        &mut self.nodes[node as usize]
    }

    fn rules_out(&mut self, node: u32, value: u32) -> bool {
        value <= LARGEST_VALUE && self.node(node).excluded >> value & 1 == 1
    }

    /// Where the parts of each of a node's options are.
    fn options_of(&mut self, node: u32) -> SmallVec<[Range<u32>; 64]> {
        let (Node { start: mut at, end, .. }, mut ranges) = (*self.node(node), SmallVec::new());
        while at < end {
            let next = at + 1 + self.options[at as usize];
            ranges.push(at + 1..next);
            at = next;
        }
        ranges
    }

    fn parts(&self, option: &Range<u32>) -> &[u32] {
        &self.options[option.start as usize..option.end as usize]
    }

    /// The xor of the values that are known of an option's parts, and the other parts.
    #[inline(always)]
    fn known_and_unknown(&self, option: &Range<u32>) -> (u32, Parts) {
        let (mut total, mut unknown) = (0, Parts::new());
        for &part in self.parts(option) {
            self.known(part).map_or_else(|| unknown.push(part), |known| total ^= known);
        }
        (total, unknown)
    }

    /// Whether an option whose parts all have known values has this one. The others rule out theirs.
    fn has_settled_option(&mut self, node: u32, value: u32) -> bool {
        // No branch depends on a part, so that the cache misses overlap.
        let (Node { start, end, .. }, mut values) = (*self.node(node), 0u32);
        let mut rest = &self.options[start as usize..end as usize];
        while let Some((parts, others)) = rest.split_first().map(|(&count, rest)| rest.split_at(count as usize)) {
            let known = parts.iter().map(|&part| self.known(part).unwrap_or(u32::MAX));
            let (total, any) = known.fold((0, 0), |(total, any), known| (total ^ known, any | known));
            values |= u32::from(any != u32::MAX && total <= LARGEST_VALUE) << (total & LARGEST_VALUE);
            rest = others;
        }
        self.node(node).excluded |= values;
        values >> value & 1 == 1
    }
}

struct Search<'a, G> {
    found: &'a mut Nimbers,
    game: &'a mut G,
    depth: usize,
    /// From this size on, a position is worth a look ahead.
    large: u32,
}

impl<G: SplittingGame> Search<'_, G> {
    fn value(&mut self, node: u32) -> Result<u32, Halt<G::Error>> {
        for value in 0.. {
            if let Some(known) = self.found.known(node) {
                return Ok(known);
            }
            self.has_value(node, value)?;
        }
        Err(Halt::Unsuited)
    }

    fn has_value(&mut self, node: u32, value: u32) -> Result<bool, Halt<G::Error>> {
        if value > LARGEST_VALUE || self.depth > MOST_DEPTH {
            return Err(Halt::Unsuited);
        }
        self.open(node, 1 << value)?;
        if let Some(known) = self.found.known(node) {
            return Ok(known == value);
        }
        self.depth += 1;
        let is_excluded = self.found.rules_out(node, value) || self.some_option_has(node, value)?;
        self.depth -= 1;
        if is_excluded {
            self.found.node(node).excluded |= 1 << value;
            return Ok(false);
        }
        // With no option of this value, the mex is this unless a smaller value is missing too.
        for smaller in 0..value {
            if self.has_value(node, smaller)? {
                return Ok(false);
            }
        }
        self.settle(node, value as u8);
        self.found.solved += 1;
        Ok(true)
    }

    fn some_option_has(&mut self, node: u32, value: u32) -> Result<bool, Halt<G::Error>> {
        self.game.spend()?;
        // Most questions are answered by an option that is settled already, and then the others need no ranking.
        if self.found.node(node).stage != Stage::Ranked {
            if self.found.has_settled_option(node, value) {
                return Ok(true);
            }
            self.rank_options(node)?;
        }
        // Options that are settled cost nothing, so they come first. Next are those for which every smaller value has
        // been ruled out, and those whose own options have been listed.
        let mut open = SmallVec::<[(u32, u32, u32); 64]>::new();
        for option in self.found.options_of(node) {
            let (total, unknown) = self.found.known_and_unknown(&option);
            let wanted = total ^ value;
            let work = match *unknown {
                [] if total == value => return Ok(true),
                [] => {
                    self.found.node(node).excluded |= 1u32.checked_shl(total).unwrap_or(0);
                    continue;
                }
                [only] if self.found.rules_out(only, wanted) => continue,
                [only] => {
                    let Node { excluded, stage, .. } = *self.found.node(only);
                    u32::from(wanted == 0 || excluded.trailing_ones() < wanted) + u32::from(stage == Stage::Unlisted)
                }
                _ => 2,
            };
            open.push((work, option.start, option.end));
        }
        if u32::from(self.found.node(node).size) >= self.large {
            for (work, start, end) in &mut open {
                *work = self.work_ahead(&(*start..*end), value)?;
            }
        }
        open.sort_unstable();
        for (_, start, end) in open {
            // All but the largest unsettled part get their exact values, and that one only the question that is left.
            let (total, unknown) = self.found.known_and_unknown(&(start..end));
            let has_it = match unknown.split_first() {
                None => total == value,
                Some((&largest, others)) => {
                    let wanted = others.iter().try_fold(total ^ value, |all, &it| self.value(it).map(|it| all ^ it))?;
                    self.has_value(largest, wanted)?
                }
            };
            if has_it {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Roughly how many questions it takes to show that an option has this value: one for each of its own options
    /// that may still have it, and as many again for each smaller value that is not ruled out.
    fn work_ahead(&mut self, option: &Range<u32>, value: u32) -> Result<u32, Halt<G::Error>> {
        let (total, unknown) = self.found.known_and_unknown(option);
        let (wanted, mut work) = ((total ^ value).min(LARGEST_VALUE), 0u32);
        for &part in &unknown {
            let sought = u32::from(unknown.len() == 1) << wanted;
            self.open(part, sought)?;
            let is_answered = self.found.known(part).is_some() || self.found.node(part).excluded & sought != 0;
            if is_answered || (self.found.has_settled_option(part, wanted) && sought != 0) {
                continue;
            }
            let mut questions = SmallVec::<[u32; 64]>::new();
            for option in self.found.options_of(part) {
                match self.found.known_and_unknown(&option) {
                    (total, parts) if parts.len() == 1 && self.found.rules_out(parts[0], total ^ wanted) => {}
                    (_, parts) => parts.iter().for_each(|&part| questions.push(part)),
                }
            }
            questions.sort_unstable();
            questions.dedup();
            let smaller = (!self.found.node(part).excluded & ((1 << wanted) - 1)).count_ones();
            work = work.saturating_add((questions.len() as u32).saturating_mul(1 + smaller));
        }
        Ok(work)
    }

    /// Lists the options of a position, unless that has been done, its value is at hand, or an option is seen to have the
    /// value in the set `sought`.
    fn open(&mut self, node: u32, sought: u32) -> Result<(), Halt<G::Error>> {
        let Node { stage: stage @ (Stage::Unlisted | Stage::Glimpsed), value: None, excluded, .. } =
            *self.found.node(node)
        else {
            return Ok(());
        };
        if excluded & sought != 0 {
            return Ok(());
        } else if stage == Stage::Unlisted
            && let Some(value) = self.game.value(node)?
        {
            self.settle(node, u8::try_from(value).map_err(|_| Halt::Unsuited)?);
            return Ok(());
        }
        // A glimpse rules out the value that was sought, so a position has at most one for each value.
        let start = self.found.options.len() as u32;
        let seen = self.game.options(node, sought, &mut self.found.options)?;
        let end = u32::try_from(self.found.options.len()).map_err(|_| Halt::Unsuited)?;
        let (stage, excluded) = seen.map_or((Stage::Listed, excluded), |seen| (Stage::Glimpsed, excluded | seen));
        *self.found.node(node) = Node { start, end, stage, excluded, ..*self.found.node(node) };
        Ok(())
    }

    fn settle(&mut self, node: u32, value: u8) {
        self.found.node(node).value = Some(value);
        if u32::from(value) <= LARGEST_VALUE {
            self.game.note(node, value.into());
        }
    }

    /// Drops repeated options, and puts first the one whose largest part is smallest.
    fn rank_options(&mut self, node: u32) -> Result<(), G::Error> {
        let (Node { start, end, .. }, mut options) = (*self.found.node(node), Vec::new());
        // Reading all the nodes first lets their cache misses overlap.
        let nodes = self.found.parts(&(start..end)).iter().filter_map(|&it| self.found.nodes.get(it as usize));
        std::hint::black_box(nodes.fold(0, |all, it| all | it.size));
        for option in self.found.options_of(node) {
            let mut parts: SmallVec<[(u32, u32); 3]> = self.found.parts(&option).iter().map(|&it| (0, it)).collect();
            for (size, part) in &mut parts {
                *size = self.size(*part)?;
            }
            parts.sort_unstable_by(|a, b| b.cmp(a));
            options.push(parts);
        }
        options.sort_unstable();
        options.dedup();
        let words = options.iter().flat_map(|it| [it.len() as u32].into_iter().chain(it.iter().map(|part| part.1)));
        let length = self.found.options[start as usize..].iter_mut().zip(words).map(|(to, word)| *to = word).count();
        *self.found.node(node) = Node { end: start + length as u32, stage: Stage::Ranked, ..*self.found.node(node) };
        Ok(())
    }

    fn size(&mut self, node: u32) -> Result<u32, G::Error> {
        if self.found.node(node).size == 0 {
            self.found.node(node).size = u16::try_from(self.game.moves(node)?).unwrap_or(u16::MAX).saturating_add(1);
        }
        Ok(self.found.node(node).size.into())
    }
}
