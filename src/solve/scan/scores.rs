//! Finds the best score in a run of moves whose gains follow the round in a simple way.
//!
//! The scores along each line of the table are copied side by side as they are first needed, since the cells of a
//! column or a diagonal are far apart. A run is then one loop over consecutive numbers, which has vector instructions.
//! The copies have 32 bits, until a score or a gain needs more.

mod gains;

use std::ops::Range;

use self::gains::{Gains, Lane};
use super::lines::Lines;
use super::progression::{Line, Progression};
use crate::ir::{Fold, Gain, Run, Word};
use crate::machine::{Machine, Result, Stored, Table, TableId};
use crate::solve::fold::after_gain;
use crate::solve::table::lookup;
use crate::store::{Lists, SOLVED};
use crate::strategy::Method;
use crate::theory::heaps::with_vectors;

/// A copy that has to grow takes in up to this many more cells, if they are solved, so that their cache misses overlap.
const AHEAD: usize = 8;

#[derive(Default)]
struct Kept<L> {
    /// Whether some number has been too large for these lanes.
    is_outgrown: bool,
    copies: Lines<Copied<L>>,
    /// The items that a gain reads, or the sums of the first of them, by its address, which lasts as long as the machine.
    items: Vec<(usize, Vec<L>)>,
}

/// The scores at some consecutive places of a line.
#[derive(Default)]
struct Copied<L> {
    places: Range<usize>,
    /// They end with `places`, and there may be room before.
    scores: Vec<L>,
}

impl<L: Lane> Copied<L> {
    /// Takes in these places, or as far as a cell that is not plainly solved, whose place it then gives.
    #[inline(always)]
    fn cover(&mut self, places: Range<usize>, score: impl Fn(usize) -> Option<L>) -> Result<&[L], usize> {
        if self.places.is_empty() || places.start > self.places.end || places.end < self.places.start {
            self.places = places.start..places.start;
            self.scores.clear();
        }
        if self.places.start > places.start {
            for score in (places.start.saturating_sub(AHEAD)..self.places.start).rev().map_while(&score) {
                if self.scores.len() == self.places.len() {
                    let room = (self.scores.len() / 2 + AHEAD).min(self.places.start);
                    self.scores = [&vec![L::default(); room][..], &self.scores].concat();
                }
                self.places.start -= 1;
                let index = self.scores.len() - self.places.len();
                self.scores[index] = score;
            }
            if self.places.start > places.start {
                return Err(self.places.start - 1);
            }
        }
        if self.places.end < places.end {
            for score in (self.places.end..places.end + AHEAD).map_while(&score) {
                self.scores.push(score);
                self.places.end += 1;
            }
            if self.places.end < places.end {
                return Err(self.places.end);
            }
        }
        Ok(&self.scores[self.scores.len() - (self.places.end - places.start)..][..places.len()])
    }
}

/// A run with the words of its operands.
struct Moves<'a> {
    part: Progression<'a>,
    count: Word,
    gain: &'a Gain,
    words: &'a [Word],
}

impl Moves<'_> {
    /// `None` if the items are too large for the lanes, which those of a word never are.
    #[inline(always)]
    fn gains<'k, L: Lane>(&self, kept: &'k mut Vec<(usize, Vec<L>)>, lists: &Lists) -> Option<Gains<'k, L>> {
        let plain = Gains { first: self.words[0], slope: self.gain.slope, sign: 0, items: &[], start: 0, step: 0 };
        let Some(read) = &self.gain.items else { return Some(plain) };
        let (address, from) = (std::ptr::from_ref(self.gain).addr(), self.words.get(2));
        let index = kept.iter().position(|(known, _)| *known == address).or_else(|| {
            kept.push((address, tabulate(lists.words(read.list), from.is_some())?));
            Some(kept.len() - 1)
        })?;
        let items = &kept[index].1;
        let first = plain.first - from.map_or(0, |&from| read.sign * items[from as usize].into());
        Some(Gains { first, sign: read.sign, items, start: self.words[1], step: read.step, ..plain })
    }

    /// The best score, unless the options are not on a line of the box or are too large for the lanes.
    #[inline(always)]
    fn scan<L: Lane>(&self, machine: &mut Machine) -> Result<Option<Word>> {
        let (Moves { part, count, .. }, mut stuck) = (self, None);
        loop {
            let Table { caches, cells, .. } = &mut machine.tables[part.table];
            let Kept::<L> { is_outgrown, copies, items } = caches.get();
            let is_moderate = !*is_outgrown && L::of(self.gain.slope * (count - 1)).is_some();
            let Some(gains) = is_moderate.then(|| self.gains(items, &machine.store.lists)).flatten() else { break };
            copies.renew(cells.epoch);
            // An end that lies outside the box is solved first, which may mend that.
            let round = match part.line(cells, *count) {
                Some(line @ Line { rises, first, .. }) => {
                    let raw = |place| cells.dense::<u64>().get(line.index(place)).filter(|&&raw| raw >= SOLVED);
                    let score = |place| L::of(u64::decode(*raw(place)?));
                    match copies.get(line.name).cover(first..first + *count as usize, score) {
                        Ok(scores) => {
                            return Ok(Some(with_vectors(
                                #[inline(always)]
                                || if rises { gains } else { gains.reversed(*count) }.best(scores),
                            )));
                        }
                        Err(place) => line.round(place, *count),
                    }
                }
                None if stuck.is_none() => 0,
                None if stuck == Some(0) => count - 1,
                None => return Ok(None),
            };
            if stuck.replace(round) == Some(round) {
                return Ok(None);
            } else if L::of(lookup(machine, part.table, &part.key(round))?).is_none() {
                break;
            }
        }
        let kept = machine.tables[part.table].caches.get::<Kept<L>>();
        if !kept.is_outgrown && size_of::<L>() < size_of::<Word>() {
            *kept = Kept { is_outgrown: true, ..Kept::default() };
        }
        Ok(None)
    }

    #[inline(never)]
    fn in_words(&self, machine: &mut Machine) -> Result<Word> {
        if machine.tables[self.part.table].caches.get::<Kept<i32>>().is_outgrown
            && let Some(best) = self.scan::<Word>(machine)?
        {
            return Ok(best);
        }
        (0..self.count).try_fold(Word::MIN, |best, round| {
            let rest = lookup(machine, self.part.table, &self.part.key(round))?;
            let Kept::<Word> { items, .. } = machine.tables[self.part.table].caches.get();
            let gains = self.gains(items, &machine.store.lists).expect("a run reads only moderate lists");
            Ok(best.max(after_gain(gains.at(round), false, rest).map_err(|fault| fault.at(self.gain.span))?))
        })
    }
}

/// The items of a list, or the sums of the first of them, from none to all.
#[cold]
fn tabulate<L: Lane>(items: &[Word], as_sums: bool) -> Option<Vec<L>> {
    let sums = items.iter().chain(&[0]).scan(0, |sum, item| Some(std::mem::replace(sum, *sum + item)));
    if as_sums { sums.map(L::of).collect() } else { items.iter().copied().map(L::of).collect() }
}

/// The mover's best score after a move of a run that has at least one.
pub fn best_score(machine: &mut Machine, own: TableId, run: &Run, gain: &Gain, words: &[Word]) -> Result<Word> {
    let (count, mut words) = (words[0], &words[1..]);
    let table = machine.resolve(Some(own), &run.parts[0].target, Fold::Score, &mut words);
    let (first, words) = words.split_at(run.steps[0].len());
    let moves = Moves { part: Progression { table, first, steps: &run.steps[0] }, count, gain, words };
    machine.note(Method::Scan);
    machine.spend(count / 16)?;
    moves.scan::<i32>(machine)?.map_or_else(|| moves.in_words(machine), Ok)
}
