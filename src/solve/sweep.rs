//! Fills a line of a table from the bottom up, where a long descent has shown that the moves run along it.
//!
//! Going down costs a frame for each position and runs its body twice. Coming up from the far end costs one run and
//! no stack. The far end is found by bisection, so the positions between are only a guess: their errors are ignored,
//! only bodies that do bounded work are run, and the length is kept in proportion to what is known to be needed.

use super::encoding::{LARGE, with_cell};
use super::listing::Destination;
use super::{Key, Method, Stored, TableId};
use crate::ir::Word;
use crate::runtime::{Fault, Finish, Result, Runtime};

/// A sweep may be this many times as long as the path that has led to it.
const RATIO: usize = 256;
const BATCH: Word = 512;
const SHORTEST: Word = 16;
/// The keys at the end of a descent that tell its direction.
pub const SAMPLE: usize = 12;

/// Sweeps that come to nothing are tried less and less often.
#[derive(Default)]
pub struct Backoff {
    failures: u32,
    wait: u32,
}

/// The keys `from + distance * step`.
struct Line {
    table: TableId,
    from: Key,
    step: Key,
}

impl Line {
    /// The line that a descent is on, from its last keys, deepest first. One counter may go by uneven steps.
    fn through(table: TableId, keys: &[Key]) -> Option<Line> {
        let step_to = |pair: &[Key]| {
            pair[0].iter().zip(&pair[1]).map(|(to, from)| to.checked_sub(*from)).collect::<Option<Key>>()
        };
        let steps: Vec<Key> = keys.windows(2).map(step_to).collect::<Option<_>>()?;
        let step = match steps.first()?.as_slice() {
            _ if steps.iter().all(|step| *step == steps[0]) => steps[0].clone(),
            &[first] if steps.iter().all(|step| step[0].signum() == first.signum() && step[0].unsigned_abs() <= 32) => {
                Key::from_elem(first.signum(), 1)
            }
            _ => return None,
        };
        Some(Line { table, from: keys[0].clone(), step })
    }

    fn key(&self, distance: Word) -> Option<Key> {
        self.from.iter().zip(&self.step).map(|(from, step)| from.checked_add(step.checked_mul(distance)?)).collect()
    }
}

impl Runtime {
    /// `keys` end the path, which is `depth` keys long.
    pub(super) fn sweep(&mut self, table: TableId, keys: &[Key], depth: usize, backoff: &mut Backoff) -> Result<()> {
        if backoff.wait > 0 {
            backoff.wait -= 1;
            return Ok(());
        }
        let most = (RATIO * depth).max(self.table(table).cells.count()) as Word;
        let swept = Line::through(table, keys).map_or(Ok(false), |line| self.sweep_line(&line, most))?;
        backoff.failures = if swept { 0 } else { (backoff.failures + 1).min(6) };
        backoff.wait = (1 << backoff.failures) - 1;
        Ok(())
    }

    fn sweep_line(&mut self, line: &Line, most: Word) -> Result<bool> {
        let (mut near, mut far) = (0, SHORTEST);
        while self.goes_on(line, far)? {
            (near, far) = (far, 2 * far);
            if near > most {
                return Ok(false);
            }
        }
        while far - near > 1 {
            let middle = near.midpoint(far);
            *(if self.goes_on(line, middle)? { &mut near } else { &mut far }) = middle;
        }
        let (Some(start), fold) = (line.key(near).filter(|_| near >= SHORTEST), self.table(line.table).fold) else {
            return Ok(false);
        };
        if let ([end], [from]) = (start.as_slice(), line.from.as_slice()) {
            // The margin is for the last few positions, which the far end moves to.
            let (low, high) = (end.min(from).saturating_sub(64), end.max(from).saturating_add(64));
            let (cells, is_close) = (&mut self.solver.tables[line.table].cells, line.step[0].unsigned_abs() <= 16);
            if is_close && !with_cell!(fold, C => cells.cover::<C>(&[low], &[high], &self.stop))? {
                return Ok(false);
            }
        }
        self.note(Method::Sweep);
        let fill = |it: &mut Runtime| {
            it.undriven(|it| {
                with_cell!(fold, C => match start.len() {
                    1 => it.fill::<C, 1>(line, start, near),
                    2 => it.fill::<C, 2>(line, start, near),
                    _ => it.fill::<C, 0>(line, start, near),
                })
            })
        };
        Ok(self.attempt(4 * near as u64 + 256, fill)? == Some(true))
    }

    #[inline(never)]
    fn fill<C: Stored, const WIDTH: usize>(&mut self, line: &Line, mut key: Key, count: Word) -> Result<()> {
        let (key, step) =
            if WIDTH > 0 { (&mut key[..WIDTH], &line.step[..WIDTH]) } else { (&mut key[..], &line.step[..]) };
        let table = &mut self.solver.tables[line.table];
        let address = table.address();
        // A body that needs nothing from the solver is called directly. Its key need not be marked open: if play
        // comes back to it, it is visited in the usual way.
        let direct = table.native.filter(|(_, takes_mex)| (size_of::<C>() != 2 || *takes_mex) && !table.has_shortcut);
        for done in 0..count {
            if let Some((entry, _)) = direct {
                if done % BATCH == 0 {
                    self.count_positions((count - done).min(BATCH) as usize)?;
                }
                let mut results = [0; 2];
                let result = if entry.call(self, address, key, &mut results)? == Finish::Done {
                    results[0]
                } else {
                    self.fold_ending(line.table)?
                };
                let raw = C::encode(result);
                if raw == LARGE || !self.solver.tables[line.table].cells.set_fresh::<C>(key, raw) {
                    self.record(line.table, key, result)?;
                }
            } else {
                self.lookup_in::<C, WIDTH>(line.table, key)?;
            }
            key.iter_mut().zip(step).for_each(|(word, step)| *word -= step);
        }
        Ok(())
    }

    /// Whether the key at this distance is unsolved, and has a move further along the line.
    fn goes_on(&mut self, line: &Line, distance: Word) -> Result<bool> {
        let Some(key) = line.key(distance) else { return Ok(false) };
        // Few games go below zero, though many would go on for ever if they were put there.
        if key.iter().zip(&line.from).any(|(word, from)| *word < 0 && *from >= 0) {
            return Ok(false);
        }
        let is_further = |next: &[Word]| {
            next.iter().zip(&key).zip(&line.step).all(|((next, word), step)| next.cmp(word) == step.cmp(&0))
        };
        let found = self.list(line.table, &key, false, |it, _, first| {
            let listing = &it.solver.listing;
            Ok(listing.moves[first..].iter().any(|listed| match listed.destination {
                Destination::Key(table, start, width) => {
                    table == line.table && is_further(&listing.words[start..][..width as usize])
                }
                Destination::Keys(..) | Destination::Position(_) => false,
            }))
        });
        if matches!(found, Ok(false) | Err(Fault::Error(_))) {
            return Ok(false);
        }
        with_cell!(self.table(line.table).fold, C => self.solver.tables[line.table].cells.touch::<C>(&key));
        found.map(|_| self.peek(line.table, &key).is_none())
    }
}
