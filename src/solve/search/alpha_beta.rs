//! Alpha-beta with null windows and a transposition table, for a game that never splits.
//!
//! [`Search::test`] finds whether a value is at least some goal. Its result is a lower bound if it reaches the goal,
//! and otherwise an upper bound. A series of tests closes in on the value, as in Plaat's MTD(f).
//!
//! How much is spent on choosing a move goes by what has lately been usual at the same depth. Where a move takes little
//! work and most are never tried, it is not even worked out until then. Further up all are looked for in the table, and
//! further still their replies are counted.

mod memory;
mod moves;
mod playouts;

use std::ops::RangeInclusive;

use self::memory::Level;
pub(super) use self::memory::Memory;
use super::bounds::{Entry, Finding, LARGEST, NO_MOVE, UNBOUNDED};
use super::order::{Context, RATE, RATE_WITHOUT_DRAWS};
use super::turns::{Rival, Turns};
use super::{Halt, Line, Searched};
use crate::ir::{Features, Fold, Word};
use crate::machine::{Destination, Key, ListedMove, Machine, TableId};
use crate::solve::moves::listing;
use crate::solve::plan::{self, Facts, Question};
use crate::solve::table;
use crate::store::{Position, hash_words, mix};
use crate::strategy::Method;

/// What a game that is won now is worth to a player who hurries. Each move that it takes costs 1.
pub(super) const WON_NOW: Word = LARGEST - 1;
/// After this many tests that all fail the same way, the steps between their goals double.
const SHORT_STEPS: u32 = 4;
/// The amounts of work at which the search asks whether it is saving any.
const REVIEWS: [u64; 2] = [1 << 14, 1 << 16];
/// At these multiples of `before_playouts` it plays random games, and starts again. They get a quarter of its work so
/// far, but a few thousand moves are enough to rank the moves.
const RESTARTS: [u64; 3] = [1, 4, 16];
/// What adds to the merit of a move, beside what has been learnt: a point, another turn, each reply that it leaves, and
/// each move that is listed before it.
const FOR_POINT: f32 = 1.0;
const FOR_TURN: f32 = 2.0;
const FOR_REPLY: f32 = -0.5;
const FOR_PLACE: f32 = -0.01;

/// Keeps the replies counted in the largest positions, where a change in their contrast would show.
const LEAST_CONTRAST: f32 = 0.002;
/// Where moves can be deferred, counting replies must be likely to save this many times more. The positions that it
/// saves are then cheap beside the moves that it has to work out.
const FOR_DEFERRED: f32 = 30.0;

/// What the values of positions are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// -1, 0 or 1.
    Outcome,
    Score,
    /// An outcome, with the length of play when the winner hurries and the loser delays.
    Haste,
}

impl Aim {
    /// Where nobody draws, the fold makes the same cut-offs as the search, and only its order may be worse.
    pub fn is_pruned_by_fold(self, machine: &Machine, table: TableId) -> bool {
        self == Aim::Outcome && !machine.game_of(table).features.has(Features::DRAW)
    }

    /// The most that a position can be worth.
    #[inline]
    fn largest(self) -> Word {
        match self {
            Aim::Outcome => 1,
            Aim::Score => UNBOUNDED,
            Aim::Haste => WON_NOW,
        }
    }
}

/// A position, by its table and its key.
type Node<'k> = (TableId, &'k [Word]);

/// A move whose bounds do not tell whether it reaches the goal.
#[derive(Clone, Copy)]
struct Candidate {
    merit: f32,
    name: u32,
    /// Its place in the listing.
    index: usize,
}

/// The most that the moves so far may be worth, or the number and the bound of one that reaches the goal.
type Standing = Result<Word, (usize, Word)>;

pub(super) struct Search<'a> {
    machine: &'a mut Machine,
    memory: &'a mut Memory,
    turns: &'a mut Turns,
    rival: Rival<'a>,
    fold: Fold,
    aim: Aim,
    /// What the plan allows, and whether any game has a `solve_as`.
    defers: bool,
    plays_out: bool,
    has_stand_ins: bool,
    line: Line,
    /// Those of all the positions on the line.
    candidates: Vec<Candidate>,
    /// How many moves have led to new positions, and how many to those in the table.
    sifted: [u64; 2],
    /// Whether a review may still end the search, for which every move has to be sifted.
    is_on_trial: bool,
    /// The work at which it next looks at how it is doing.
    next_review: u64,
}

impl<'a> Search<'a> {
    pub fn new(
        machine: &'a mut Machine,
        (memory, turns): (&'a mut Memory, &'a mut Turns),
        rival: Rival<'a>,
        (fold, aim): (Fold, Aim),
    ) -> Search<'a> {
        let facts = Facts::OUTCOME.when(aim == Aim::Outcome);
        Search {
            defers: plan::chooses(Method::Deferred, Question::SearchedMoves, facts, &machine.strategy),
            plays_out: plan::chooses(Method::Playouts, Question::SearchOrder, facts, &machine.strategy),
            has_stand_ins: machine.program.games.iter().any(|game| game.stand_in.is_some()),
            machine,
            memory,
            turns,
            rival,
            fold,
            aim,
            line: Line::default(),
            candidates: Vec::new(),
            sifted: [0; 2],
            is_on_trial: false,
            next_review: 0,
        }
    }

    /// The value of a key, or the end of the window that is nearest to it. The first test is made at `guess`.
    pub fn value(&mut self, table: TableId, key: &[Word], window: RangeInclusive<Word>, guess: Word) -> Searched<Word> {
        let ((least, most), known) = (window.into_inner(), self.entry((table, key)));
        let (mut low, mut high) = (known.low.clamp(least, most), known.high.clamp(least, most));
        let (mut goal, mut tests, mark) = (guess, 0u32, self.machine.listing.mark());
        while low < high {
            goal = goal.clamp(low + 1, high);
            if goal.abs() > LARGEST {
                return Err(Halt::Unsuited);
            }
            let bound = match self.test((table, key), goal, Context::default(), true) {
                Err(Halt::Restarted) => {
                    self.machine.listing.return_to(mark);
                    (self.line, self.candidates) = Default::default();
                    let most = self.machine.strategy.thresholds.before_playouts.div_ceil(2);
                    self.play_out((table, key), self.turns.work().div_ceil(4).min(most))?;
                    continue;
                }
                tested => tested?,
            };
            let step = (1 << tests.saturating_sub(SHORT_STEPS).min(24)).min((high / 2 - low / 2).max(1));
            if bound >= goal {
                (low, goal) = (bound.min(high), bound + step);
            } else {
                (high, goal) = (bound.max(low), bound + 1 - step);
            }
            tests += 1;
        }
        Ok(low)
    }

    /// Unless a position has just been looked for in the table, its moves are listed while its entry comes from memory.
    /// One that is over then needs no entry at all.
    fn test(&mut self, node: Node, goal: Word, context: Context, was_sifted: bool) -> Searched<Word> {
        let (before, mark, first) = (self.turns.work(), self.machine.listing.mark(), self.candidates.len());
        let mut known = Entry::UNKNOWN;
        if was_sifted {
            known = self.entry(node);
            if let Some(bound) = known.settling(goal) {
                return Ok(bound);
            }
        } else {
            self.memory.prefetch(node.0, self.aim, node.1);
        }
        let depth = self.line.0.len();
        let Level { work, balance } = self.memory.levels[depth];
        let is_costly = work >= self.machine.strategy.thresholds.least_sifted_work;
        let value = match self.folded(node, is_costly)? {
            None => self.open(node, self.defers && !self.is_on_trial && !is_costly && balance <= 0.0)?,
            value => value,
        };
        let listed = self.machine.listing.moves.len() - mark.moves;
        if !was_sifted && value.is_none() {
            known = self.entry(node);
            if let Some(bound) = known.settling(goal) {
                self.machine.listing.return_to(mark);
                return Ok(bound);
            }
        }
        self.count(node.0, known)?;
        let (low, high, best, tried) = match value {
            Some(value) => (value, value, NO_MOVE, 0),
            None => {
                self.line.enter(self.machine, mix(hash_words(node.1), node.0.0.into()))?;
                let standing = self.try_moves(node, mark.moves, known.best, goal, context)?;
                self.line.leave();
                match standing {
                    Ok(most) => (-UNBOUNDED, most, NO_MOVE, listed),
                    Err((index, least)) => (least, UNBOUNDED, index - mark.moves, 1),
                }
            }
        };
        self.memory.levels[depth].note_moves(tried, listed);
        self.machine.listing.return_to(mark);
        self.candidates.truncate(first);
        if was_sifted || value.is_none() {
            within_limits(if low == -UNBOUNDED { high } else { low })?;
            let found = Finding { low, high, best, positions: self.turns.work() - before };
            self.memory.store(self.machine, node.0, self.aim, node.1, found);
        }
        Ok(if low >= goal { low } else { high })
    }

    /// The value of a position that the fold has solved, or that a theorem gives. The fold's table is looked at only
    /// where that may save enough.
    #[inline]
    fn folded(&mut self, (table, key): Node, is_costly: bool) -> Searched<Option<Word>> {
        if self.aim == Aim::Haste {
            return Ok(None);
        }
        let known = if is_costly { self.machine.tables[table].result(key) } else { None };
        let result = known.map_or_else(|| table::by_theorem(self.machine, table, key), |it| Ok(Some(it)))?;
        result.map(|result| Ok(within_limits(result)? - Word::from(self.aim == Aim::Outcome))).transpose()
    }

    /// Counts a position as work, which may give the other method a turn.
    #[inline]
    fn count(&mut self, table: TableId, known: Entry) -> Searched<()> {
        self.machine.record.positions += 1;
        self.turns.count(self.machine, u64::from(known.work == 0), u64::from(known.work > 0), self.rival)?;
        if self.turns.work() >= self.next_review { self.review(table) } else { Ok(()) }
    }

    #[cold]
    fn review(&mut self, table: TableId) -> Searched<()> {
        let restarts = RESTARTS.map(|factor| factor * self.machine.strategy.thresholds.before_playouts);
        let work = self.turns.work();
        self.next_review = REVIEWS.into_iter().chain(restarts).filter(|&next| next > work).min().unwrap_or(u64::MAX);
        // A better order than the fold's can save little if three moves in ten lead to known positions this early, since
        // most of the game is then being visited.
        let has_rival = self.aim.is_pruned_by_fold(self.machine, table);
        let needs_most = has_rival && 7 * self.sifted[1] > 3 * self.sifted[0];
        self.is_on_trial = has_rival && work < REVIEWS[1] && !self.machine.strategy.thresholds.always_prunes;
        if REVIEWS.contains(&work) && needs_most {
            Err(Halt::Unsuited)
        } else if restarts.contains(&work) && self.plays_out {
            Err(Halt::Restarted)
        } else {
            Ok(())
        }
    }

    /// Tests the moves of a position, which are listed from `first` on.
    #[inline]
    fn try_moves(
        &mut self,
        from: Node,
        first: usize,
        earlier_best: usize,
        goal: Word,
        context: Context,
    ) -> Searched<Standing> {
        let (start, depth, before) = (self.candidates.len(), self.line.0.len() - 1, self.turns.work());
        let count = self.machine.listing.moves.len() - first;
        self.prefetch(from, first);
        let mut most = match self.sift(first, goal, context)? {
            Ok(most) => most,
            cut_off => return Ok(cut_off),
        };
        if earlier_best != NO_MOVE {
            let is_best = |it: &&mut Candidate| it.index == first + earlier_best;
            self.candidates[start..].iter_mut().filter(is_best).for_each(|it| it.merit = f32::MAX);
        }
        let choices = self.candidates.len() - start;
        let saving = self.memory.levels[depth].work * (self.memory.contrast + LEAST_CONTRAST);
        let cost = self.machine.strategy.thresholds.least_counted_work
            * if self.turns.has_deferred { FOR_DEFERRED } else { 1.0 };
        if choices > 1 && saving >= cost * choices as f32 {
            match self.look_ahead(from, start, goal)? {
                Ok(bound) => most = most.max(bound),
                cut_off => return Ok(cut_off),
            }
        }
        let end = self.candidates.len();
        for place in start..end {
            if depth == 0 {
                self.machine.budget.progress.set_first_moves(count - (end - place), count);
            }
            let (Candidate { name, index, .. }, work) =
                (bring_best_first(&mut self.candidates[place..end]), self.turns.work());
            let was_sifted = self.machine.listing.moves[index].site.is_none();
            let listed = self.complete(from, index)?;
            let bound = self.test_move(&listed, goal, context.after(name, listed.again), was_sifted)?;
            self.memory.levels[depth].note_work(self.turns.work() - work);
            if bound >= goal {
                let failed = self.candidates[start..place].iter().map(|it| it.name);
                let rate = if self.turns.rival_prunes { RATE_WITHOUT_DRAWS } else { RATE };
                self.memory.order.learn(context, name, failed, self.turns.work() - before, rate);
                return Ok(Err((index, bound)));
            }
            most = most.max(bound);
        }
        Ok(Ok(most))
    }

    /// Starts to load the entries of the moves, unless listing them has.
    #[inline]
    fn prefetch(&self, (from, key): Node, first: usize) {
        if key.len() > listing::LONGEST_QUICK_KEY || self.has_stand_ins || !self.machine.tables[from].links.is_empty() {
            for listed in &self.machine.listing.moves[first..] {
                if let (None, Destination::Key(table, start, length)) = (listed.site, listed.destination) {
                    self.memory.prefetch(table, self.aim, &self.machine.listing.words[start..][..length as usize]);
                }
            }
        }
    }

    /// Makes candidates of the moves that the table does not settle. This finds a move to `victory` too.
    #[inline]
    fn sift(&mut self, first: usize, goal: Word, context: Context) -> Searched<Standing> {
        let (mut most, mut last_name, mut repeats) = (-UNBOUNDED, None, 0u32);
        for index in first..self.machine.listing.moves.len() {
            let ListedMove { name, gain, again, site, .. } = self.machine.listing.moves[index];
            within_limits(gain)?;
            repeats = if last_name.replace(name) == Some(name) { repeats + 1 } else { 0 };
            if site.is_none() {
                let (low, high) = self.bounds_of(index)?;
                if low >= goal {
                    return Ok(Err((index, low)));
                } else if high < goal {
                    most = most.max(high);
                    continue;
                }
            }
            let name = name.wrapping_add(repeats);
            let merit = self.memory.order.merit(context, name)
                + FOR_POINT * gain as f32
                + FOR_TURN * f32::from(again)
                + FOR_PLACE * (index - first) as u32 as f32;
            self.candidates.push(Candidate { merit, name, index });
        }
        Ok(Ok(most))
    }

    /// The least and the most that a listed move is known to be worth.
    #[inline(always)]
    fn bounds_of(&mut self, index: usize) -> Searched<(Word, Word)> {
        let listed = self.machine.listing.moves[index];
        let known = match listed.destination {
            Destination::Key(table, start, length) => {
                self.entry((table, &self.machine.listing.words[start..][..length as usize]))
            }
            Destination::Position(Position::VICTORY) if self.aim != Aim::Score => {
                Entry { low: self.value_of_victory(), high: self.value_of_victory(), ..Entry::UNKNOWN }
            }
            _ => {
                let mut key = Key::new();
                self.target(&listed, &mut key).map(|table| self.entry((table, &key)))?
            }
        };
        self.sifted[usize::from(known.work > 0)] += 1;
        let (low, high) = if listed.again { (known.low, known.high) } else { (known.high, known.low) };
        Ok((self.for_mover(&listed, low), self.for_mover(&listed, high)))
    }

    /// Counts the replies to each candidate. That settles those that end the game or allow a move to `victory`, and
    /// favours those that leave the opponent few moves, which take the least work to prove.
    #[inline(never)]
    fn look_ahead(&mut self, from: Node, start: usize, goal: Word) -> Searched<Standing> {
        let (mut most, mut kept) = (-UNBOUNDED, start);
        let (mut fewest, mut largest, mut key) = (Word::MAX, 1, Key::new());
        for place in start..self.candidates.len() {
            let mut candidate = self.candidates[place];
            let listed = self.complete(from, candidate.index)?;
            let table = self.target(&listed, &mut key)?;
            let counted = self.count_moves((table, &key))?;
            let replies = if listed.again { 0 } else { counted.unwrap_or(0) };
            if counted.is_ok() {
                (fewest, largest) = (fewest.min(replies), largest.max(replies));
            }
            match counted.map_err(|value| self.for_mover(&listed, value)) {
                Ok(_) => {
                    candidate.merit += FOR_REPLY * replies as f32;
                    (self.candidates[kept], kept) = (candidate, kept + 1);
                }
                Err(value) if value >= goal => {
                    self.memory.note_contrast(1.0);
                    return Ok(Err((candidate.index, value)));
                }
                Err(value) => most = most.max(value),
            }
        }
        self.memory.note_contrast(1.0 - fewest.min(largest) as f32 / largest as f32);
        self.candidates.truncate(kept);
        Ok(Ok(most))
    }

    #[inline]
    fn test_move(&mut self, listed: &ListedMove, goal: Word, context: Context, was_sifted: bool) -> Searched<Word> {
        let mut key = Key::new();
        let table = self.target(listed, &mut key)?;
        let rest = if self.aim == Aim::Haste { goal + goal.signum() } else { goal - listed.gain };
        let bound = self.test((table, &key), if listed.again { rest } else { 1 - rest }, context, was_sifted)?;
        Ok(self.for_mover(listed, bound))
    }

    #[inline(always)]
    fn entry(&self, (table, key): Node) -> Entry {
        self.memory.entry(self.machine, table, self.aim, key)
    }
}

/// Gives the candidate with the most merit. A cut-off mostly comes early, so the rest are not sorted.
#[inline]
fn bring_best_first(candidates: &mut [Candidate]) -> Candidate {
    let better =
        |best: (usize, f32), (place, it): (usize, &Candidate)| if it.merit > best.1 { (place, it.merit) } else { best };
    candidates.swap(0, candidates.iter().enumerate().fold((0, f32::MIN), better).0);
    candidates[0]
}

/// Larger scores do not fit in an entry, and would take too many tests.
#[inline]
fn within_limits(points: Word) -> Searched<Word> {
    if points.unsigned_abs() < LARGEST as u64 { Ok(points) } else { Err(Halt::Unsuited) }
}
