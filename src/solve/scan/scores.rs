//! Finds the best score in a run of moves whose gains follow the round in a simple way.
//!
//! The scores along each line of the table are copied side by side as they are first needed, since the cells of a
//! column or a diagonal are far apart. A run is then one loop over consecutive numbers, which has vector instructions.

use std::ops::Range;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::lines::Lines;
use super::progression::{Line, Progression};
use crate::ir::{Fold, Gain, Run, Word};
use crate::machine::{Machine, Result, Stored, Table, TableId};
use crate::solve::fold::after_gain;
use crate::solve::table::lookup;
use crate::store::SOLVED;
use crate::strategy::Method;
use crate::theory::heaps::with_vectors;

/// Scores up to this size cannot overflow when they are taken from the gain of a run.
const MODERATE: u64 = 1 << 61;
/// The moves that are taken at once.
const LANES: usize = 16;

#[derive(Default)]
struct Kept {
    copies: Lines<Copied>,
    /// The sums of the first items of the list that a gain reads, by the gain's address, which lasts as long as the machine.
    sums: HashMap<usize, Vec<Word>>,
}

/// The scores at some consecutive places of a line.
#[derive(Default)]
struct Copied {
    places: Range<usize>,
    /// They end with `places`, and there may be room before.
    scores: Vec<Word>,
}

impl Copied {
    /// Takes in these places, or as far as a cell that is not plainly solved, whose place it then gives.
    #[inline(always)]
    fn cover(&mut self, places: Range<usize>, score: impl Fn(usize) -> Option<Word>) -> Result<&[Word], usize> {
        if self.places.is_empty() || places.start > self.places.end || places.end < self.places.start {
            self.places = places.start..places.start;
            self.scores.clear();
        }
        while self.places.start > places.start {
            let score = score(self.places.start - 1).ok_or(self.places.start - 1)?;
            if self.scores.len() == self.places.len() {
                let room = (self.scores.len() / 4 + 8).min(self.places.start);
                self.scores = [&vec![0; room][..], &self.scores].concat();
            }
            self.places.start -= 1;
            let index = self.scores.len() - self.places.len();
            self.scores[index] = score;
        }
        while self.places.end < places.end {
            self.scores.push(score(self.places.end).ok_or(self.places.end)?);
            self.places.end += 1;
        }
        Ok(&self.scores[self.scores.len() - (self.places.end - places.start)..][..places.len()])
    }
}

/// The gains of a run: `first + slope * round + sign * items[start + step * round]`.
#[derive(Clone, Copy)]
struct Gains<'a> {
    first: Word,
    slope: Word,
    sign: Word,
    items: &'a [Word],
    start: Word,
    step: Word,
}

impl Gains<'_> {
    fn at(&self, round: Word) -> Word {
        self.first + self.slope * round + self.sign * self.items[(self.start + self.step * round) as usize]
    }

    /// The same from the last of `count` rounds to the first.
    #[inline(always)]
    fn reversed(self, count: Word) -> Self {
        let (first, start) = (self.first + self.slope * (count - 1), self.start + self.step * (count - 1));
        Gains { first, slope: -self.slope, start, step: -self.step, ..self }
    }

    /// The greatest of the gains less these scores.
    #[inline(always)]
    fn best(&self, scores: &[Word]) -> Word {
        let (start, count) = (self.start as usize, scores.len());
        let items = match self.step {
            _ if count < LANES || (self.slope != 0 && self.step != 0) => return self.best_in_general(scores),
            0 if self.slope == 0 => return self.at(0) + greatest::<0, 0>(scores, scores, 0),
            0 => return self.at(0) + greatest::<0, 0>(scores, scores, self.slope),
            1 => &self.items[start..][..count],
            -1 => &self.items[start + 1 - count..=start],
            _ => return self.best_in_general(scores),
        };
        self.first
            + match (self.step, self.sign) {
                (1, 1) => greatest::<1, 1>(scores, items, 0),
                (1, _) => greatest::<1, -1>(scores, items, 0),
                (_, 1) => greatest::<-1, 1>(scores, items, 0),
                _ => greatest::<-1, -1>(scores, items, 0),
            }
    }

    fn best_in_general(&self, scores: &[Word]) -> Word {
        (0..).zip(scores).map(|(round, score)| self.at(round) - score).fold(Word::MIN, Word::max)
    }
}

/// The greatest of `slope * round + SIGN * item - score`, where the items are read forwards or backwards as `STEP` says.
/// The last lanes overlap those before them.
#[inline(always)]
fn greatest<const STEP: Word, const SIGN: Word>(scores: &[Word], items: &[Word], slope: Word) -> Word {
    let (last, mut best, mut next) = (scores.len() - LANES, [Word::MIN; LANES], 0);
    while next < scores.len() {
        let round = next.min(last);
        let (scores, items) =
            (&scores[round..][..LANES], &items[if STEP < 0 { last - round } else { round }..][..LANES]);
        let rise = slope * round as Word;
        for lane in 0..LANES {
            let item = items[if STEP < 0 { LANES - 1 - lane } else { lane }];
            best[lane] = best[lane].max(rise + slope * lane as Word + SIGN * item - scores[lane]);
        }
        next += LANES;
        // This keeps the compiler from making vectors across the rounds, which would need many shuffles.
        std::hint::black_box(());
    }
    let mut most = Word::MIN;
    for total in best {
        most = most.max(total);
    }
    most
}

/// `words` are those of the gain's operands.
#[inline(always)]
fn gains<'a>(gain: &Gain, words: &[Word], sums: &'a HashMap<usize, Vec<Word>>, list: &'a [Word]) -> Gains<'a> {
    let plain = Gains { first: words[0], slope: gain.slope, sign: 1, items: &[0], start: 0, step: 0 };
    let Some(items) = &gain.items else { return plain };
    let plain = Gains { sign: items.sign, items: list, start: words[1], step: items.step, ..plain };
    let Some(&from) = words.get(2) else { return plain };
    let sums = &sums[&std::ptr::from_ref(gain).addr()];
    Gains { first: plain.first - items.sign * sums[from as usize], items: sums, ..plain }
}

/// The mover's best score after a move of a run that has at least one.
pub fn best_score(machine: &mut Machine, own: TableId, run: &Run, gain: &Gain, words: &[Word]) -> Result<Word> {
    let (count, mut words, list) = (words[0], &words[1..], gain.items.as_ref().map_or(0, |items| items.list));
    let table = machine.resolve(Some(own), &run.parts[0].target, Fold::Score, &mut words);
    let (first, words) = words.split_at(run.steps[0].len());
    let part = Progression { table, first, steps: &run.steps[0] };
    machine.note(Method::Scan);
    machine.spend(count / 16)?;
    let mut stuck = None;
    loop {
        let Table { caches, cells, .. } = &mut machine.tables[table];
        let (Kept { copies, sums }, items) = (caches.get(), machine.store.lists.words(list));
        if words.len() > 2
            && let Entry::Vacant(entry) = sums.entry(std::ptr::from_ref(gain).addr())
        {
            let partial = items.iter().scan(0, |sum, item| Some(std::mem::replace(sum, *sum + item)));
            entry.insert(partial.chain([items.iter().sum()]).collect());
        }
        copies.renew(cells.epoch);
        // An end that lies outside the box is solved first, which may mend that.
        let round = match part.line(cells, count) {
            Some(line @ Line { rises, first, .. }) => {
                let raw = |place| Some(cells.dense::<u64>()[line.index(place)]).filter(|&raw| raw >= SOLVED);
                let score = |place| raw(place).map(u64::decode).filter(|score| score.unsigned_abs() <= MODERATE);
                match copies.get(line.name).cover(first..first + count as usize, score) {
                    Ok(scores) => {
                        return Ok(with_vectors(
                            #[inline(always)]
                            || {
                                let gains = gains(gain, words, sums, items);
                                if rises { gains } else { gains.reversed(count) }.best(scores)
                            },
                        ));
                    }
                    Err(place) => line.round(place, count),
                }
            }
            None if stuck.is_none() => 0,
            None if stuck == Some(0) => count - 1,
            None => break,
        };
        if stuck.replace(round) == Some(round) {
            break;
        }
        lookup(machine, table, &part.key(round))?;
    }
    (0..count).try_fold(Word::MIN, |best, round| {
        let rest = lookup(machine, table, &part.key(round))?;
        let Kept { sums, .. } = machine.tables[table].caches.get();
        let gain_of_move = gains(gain, words, sums, machine.store.lists.words(list)).at(round);
        Ok(best.max(after_gain(gain_of_move, false, rest).map_err(|fault| fault.at(gain.span))?))
    })
}
