//! Who wins a sum with sides, or a board that splits, without the canonical form of its large parts.
//!
//! A position of the search is a multiset of terms: the large parts, and the values of the others, which are added up
//! where that is cheap and cancel where they can. A value stands for its part in any sum, so a move in it is one of
//! its canonical options. Once no large part is left, one comparison decides.

use std::ops::Range;

use smallvec::SmallVec;

use super::bounds::{Bounds, Entry, Finding, NO_MOVE};
use super::order::{Context, Order, RATE};
use super::parts::{Parts, Term};
use super::turns::{self, Rival, Turns, Verdict};
use super::{Halt, Line, MOST_MOVES, Searched};
use crate::data::{Outcome, Side};
use crate::ir::Word;
use crate::machine::{Machine, Result};
use crate::solve::graph::values;
use crate::store::{Position, hash_words};
use crate::strategy::Method;
use crate::theory::partisan::Value;

/// The work of a search is the product of that of its parts, so with more terms at the start, values are the only hope.
const MOST_TERMS: Word = 64;
const MOST_LARGE_PARTS: usize = 6;
/// Each part comes up beside many others, and its value would take much more than one visit.
const EVEN_REPEATS: f64 = 16.0;
/// Two values are added if the product of their sizes is no more than this.
const CHEAP_SUM: u32 = 256;
/// The weight of the learnt order, beside the numbers of moves.
const FOR_HISTORY: f32 = 2.0;

/// An outcome, and the method that gave it.
type Answer = (Outcome, Method);
type Key = SmallVec<[Word; 8]>;

/// What is kept between queries.
#[derive(Default)]
struct Memory {
    /// By the lengths of their keys. A sum that the mover wins is worth 1, and any other -1.
    bounds: Vec<Bounds>,
    order: Order,
}

/// The outcome of a position whose parts may be in a sum, and that the last move wins. `otherwise` finds it without
/// this search, and has the first turn.
pub fn outcome(
    machine: &mut Machine,
    sum: Position,
    side: Side,
    otherwise: impl Fn(&mut Machine) -> Result<Answer>,
) -> Result<Answer> {
    let terms = machine.store.positions.terms(sum);
    // An impartial part always has its value found, and has methods of its own for that, which no turn may hold up.
    let is_impartial = |part| machine.store.positions.features(part).is_impartial();
    let impartial: Vec<Position> = terms.iter().map(|term| term.0).filter(|&part| is_impartial(part)).collect();
    if terms.iter().fold(0, |count: Word, term| count.saturating_add(term.1)) > MOST_TERMS {
        return otherwise(machine);
    }
    for part in impartial {
        values::value(machine, part)?;
    }
    if let Some(answer) = machine.take_turn(machine.strategy.thresholds.before_search / 4, &otherwise)? {
        return Ok(answer);
    }
    let mut memory = machine.caches.get::<Option<Memory>>().take().unwrap_or_default();
    let search = |machine: &mut Machine, rival: Rival| {
        let mut search = Search {
            machine,
            memory: &mut memory,
            rival,
            turns: Turns::even_at(EVEN_REPEATS),
            parts: Parts::default(),
            line: Line::default(),
            terms: Vec::new(),
            candidates: Vec::new(),
            values: Vec::new(),
        };
        Ok((Outcome::win_if(search.start(sum, side)?), Method::Parts))
    };
    let verdict = turns::race(machine, search, |it, positions| Ok(it.take_turn(positions, &otherwise)?));
    *machine.caches.get() = Some(memory);
    match verdict? {
        Verdict::Searched(answer) | Verdict::Overtaken(answer) => Ok(answer),
        Verdict::Unsuited => otherwise(machine),
    }
}

/// An option whose outcome is not known.
#[derive(Clone)]
struct Candidate {
    merit: f32,
    name: u32,
    /// Where it is in [`Search::terms`].
    sum: Range<usize>,
}

struct Search<'a> {
    machine: &'a mut Machine,
    memory: &'a mut Memory,
    rival: Rival<'a>,
    turns: Turns,
    parts: Parts,
    line: Line,
    /// The sorted terms of the sums on the line and of their candidates, end to end.
    terms: Vec<Term>,
    candidates: Vec<Candidate>,
    /// Room to add up values.
    values: Vec<Value>,
}

impl Search<'_> {
    fn start(&mut self, sum: Position, side: Side) -> Searched<bool> {
        let (positions, mut terms) = (&self.machine.store.positions, Vec::new());
        if positions.has_many_copies(sum) {
            return Err(Halt::Unsuited);
        }
        for part in positions.expanded(&positions.terms(sum))? {
            terms.push(self.parts.term(self.machine, part)?);
        }
        if terms.iter().filter(|term| term.value().is_none()).count() > MOST_LARGE_PARTS {
            return Err(Halt::Unsuited);
        }
        let root = self.replaced(&(0..0), 0, &terms)?;
        self.wins(root, side, Context::default())
    }

    fn wins(&mut self, sum: Range<usize>, side: Side, context: Context) -> Searched<bool> {
        let key = self.key(&sum, side);
        if let Some(wins) = self.known(&sum, side, &key)? {
            return Ok(wins);
        }
        let depth = self.line.enter(self.machine, hash_words(&key))?;
        let (before, first, kept) = (self.turns.work(), self.candidates.len(), self.terms.len());
        let mut wins = self.sift(&sum, side, context)?;
        self.candidates[first..].sort_by(|a, b| b.merit.total_cmp(&a.merit));
        let end = if wins { first } else { self.candidates.len() };
        for place in first..end {
            if depth == 0 {
                self.machine.budget.progress.set_first_moves(place, end);
            }
            let Candidate { name, sum, .. } = self.candidates[place].clone();
            if !self.wins(sum, side.other(), context.after(name, false))? {
                let failed = self.candidates[first..place].iter().map(|it| it.name);
                self.memory.order.learn(context, name, failed, self.turns.work() - before, RATE);
                wins = true;
                break;
            }
        }
        self.candidates.truncate(first);
        self.terms.truncate(kept);
        self.line.leave();
        let (all, value) = (&mut self.memory.bounds, if wins { 1 } else { -1 });
        if all.len() <= key.len() {
            all.resize_with(key.len() + 1, Bounds::default);
        }
        let found = Finding { low: value, high: value, best: NO_MOVE, positions: self.turns.work() - before };
        all[key.len()].narrow(&key, found, self.machine.strategy.thresholds.most_bounds, &self.machine.stop);
        Ok(wins)
    }

    /// Makes candidates of the options whose outcomes are not known, unless it finds one that is known to win.
    fn sift(&mut self, sum: &Range<usize>, side: Side, context: Context) -> Searched<bool> {
        let (mut is_fresh, mut wins, mut count, mut options) = (false, false, 0, Vec::new());
        for place in sum.clone() {
            let term = self.terms[place];
            if wins || (place > sum.start && self.terms[place - 1] == term) {
                continue;
            }
            if let Some(value) = term.value() {
                self.machine.store.values.list_options(value, side, &mut options)?;
                count += options.len();
                if options.len() > MOST_MOVES {
                    return Err(Halt::Unsuited);
                }
                for option in options.drain(..) {
                    let after = Term::of_value(option)?;
                    let [from, to] = [term, after].map(|term| self.parts.standing(self.machine, term, side));
                    wins = wins || self.consider((sum, place), &[after], side, (to - from, 0))?;
                }
                continue;
            }
            let (options, is_new) = self.parts.list(self.machine, term, side)?;
            (is_fresh, count) = (is_fresh || is_new, count + options.len());
            for number in options {
                let (option, terms) = self.parts.option(number);
                let merit = option.gain + FOR_HISTORY * self.memory.order.merit(context, option.name);
                let (name, terms) = (option.name, SmallVec::<[Term; 8]>::from_slice(terms));
                wins = wins || self.consider((sum, place), &terms, side, (merit, name))?;
            }
        }
        self.machine.count_position()?;
        self.machine.record.positions += 1;
        let (work, wasted) = (1 + count as u64 / 8, std::mem::take(&mut self.parts.wasted));
        let (fresh, repeats) = if is_fresh { (work, wasted) } else { (0, work + wasted) };
        self.turns.count(self.machine, fresh, repeats, self.rival)?;
        Ok(wins)
    }

    /// Whether a move of the term at `place` to `added` is known to win. If that is open, it becomes a candidate.
    #[inline]
    fn consider(
        &mut self,
        (sum, place): (&Range<usize>, usize),
        added: &[Term],
        side: Side,
        (merit, name): (f32, u32),
    ) -> Searched<bool> {
        let option = self.replaced(sum, place, added)?;
        let known = self.known(&option, side.other(), &self.key(&option, side.other()))?;
        match known {
            Some(_) => self.terms.truncate(option.start),
            None => self.candidates.push(Candidate { merit, name, sum: option }),
        }
        Ok(known == Some(false))
    }

    /// Adds to the terms a copy of a sum, with others in place of one of its own.
    fn replaced(&mut self, sum: &Range<usize>, place: usize, added: &[Term]) -> Searched<Range<usize>> {
        let start = self.terms.len();
        self.values.clear();
        for other in sum.clone().filter(|&other| other != place) {
            let term = self.terms[other];
            term.value().map_or_else(|| self.terms.push(term), |value| self.values.push(value));
        }
        for &term in added {
            match term.value() {
                Some(value) => self.machine.store.values.include(&mut self.values, value, CHEAP_SUM)?,
                None => self.terms.push(term),
            }
        }
        for &value in &self.values {
            self.terms.push(Term::of_value(value)?);
        }
        self.terms[start..].sort_unstable();
        Ok(start..self.terms.len())
    }

    /// The side, and then the terms, two to a word. No term is zero.
    #[inline]
    fn key(&self, sum: &Range<usize>, side: Side) -> Key {
        let Some((first, rest)) = self.terms[sum.clone()].split_first() else { return Key::new() };
        let pairs = rest.chunks(2).map(|pair| pair.iter().fold(0, |word, term| word << 32 | Word::from(term.0)));
        std::iter::once(Word::from(first.0) << 1 | side as Word).chain(pairs).collect()
    }

    #[inline]
    fn known(&mut self, sum: &Range<usize>, side: Side, key: &[Word]) -> Searched<Option<bool>> {
        let terms = &self.terms[sum.clone()];
        if terms.first().is_some_and(|term| term.value().is_none()) {
            let entry = self.memory.bounds.get(key.len()).map_or(Entry::UNKNOWN, |bounds| bounds.get(key));
            return Ok((entry.low == entry.high).then_some(entry.low > 0));
        }
        self.values.clear();
        self.values.extend(terms.iter().filter_map(|term| term.value()));
        Ok(Some(self.machine.store.values.wins_sum(&self.values, side)?))
    }
}
