//! Fills a line of a table from the bottom up, where a long descent has shown that the moves run along it.
//!
//! Going down costs a frame for each position and runs its body twice. Coming up from the far end costs one run and
//! no stack. The far end is found by bisection, so the positions between are only a guess: their errors are ignored,
//! only bodies that do bounded work are run, and the length is kept in proportion to what is known to be needed.

use super::moves::listing;
use super::plan::{self, Facts, Question};
use super::table::{fold_body, lookup_in, undriven};
use crate::ir::{Word, to_size};
use crate::machine::{Descent, Destination, Key, LARGE, Machine, Mode, Result, Stored, TableId, with_cell};
use crate::strategy::Method;

/// A fill may be this many times as long as the path that has led to it.
const RATIO: usize = 256;
const BATCH: Word = 512;

/// Fills that come to nothing are tried less and less often.
#[derive(Default)]
struct Backoff {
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

/// Tries to solve what a descent is heading for.
pub fn meet_descent(machine: &mut Machine, &Descent { table, ref keys, depth }: &Descent) -> Result<()> {
    let is_bounded = machine.body(table, Mode::Fold(machine.tables[table].fold))?.is_bounded();
    if !plan::chooses(Method::Fill, Question::Descent, Facts::BOUNDED_BODY.when(is_bounded), &machine.strategy) {
        machine.tables[table].plan.on_descent = None;
        return Ok(());
    }
    let backoff = machine.tables[table].caches.get::<Backoff>();
    if backoff.wait > 0 {
        backoff.wait -= 1;
        return Ok(());
    }
    let most = (RATIO * depth).max(machine.tables[table].cells.count()) as Word;
    let is_filled = Line::through(table, keys).map_or(Ok(false), |line| fill_line(machine, &line, most))?;
    let backoff = machine.tables[table].caches.get::<Backoff>();
    backoff.failures = if is_filled { 0 } else { (backoff.failures + 1).min(6) };
    backoff.wait = (1 << backoff.failures) - 1;
    Ok(())
}

fn fill_line(machine: &mut Machine, line: &Line, most: Word) -> Result<bool> {
    let shortest = machine.strategy.thresholds.shortest_fill;
    let (mut near, mut far) = (0, shortest);
    while goes_on(machine, line, far)? {
        (near, far) = (far, 2 * far);
        if near > most {
            return Ok(false);
        }
    }
    while far - near > 1 {
        let middle = near.midpoint(far);
        *(if goes_on(machine, line, middle)? { &mut near } else { &mut far }) = middle;
    }
    let (Some(start), true, fold) = (line.key(near), near >= shortest, machine.tables[line.table].fold) else {
        return Ok(false);
    };
    if let ([end], [from]) = (start.as_slice(), line.from.as_slice()) {
        // The margin is for the last few positions, which the far end moves to.
        let (low, high) = (end.min(from).saturating_sub(64), end.max(from).saturating_add(64));
        let (cells, is_close) = (&mut machine.tables[line.table].cells, line.step[0].unsigned_abs() <= 16);
        if is_close && !with_cell!(fold, C => cells.cover::<C>(&[low], &[high], &machine.stop))? {
            return Ok(false);
        }
    }
    machine.note(Method::Fill);
    let work = |it: &mut Machine| {
        undriven(it, |it| {
            with_cell!(fold, C => match start.len() {
                1 => fill::<C, 1>(it, line, start, near),
                2 => fill::<C, 2>(it, line, start, near),
                _ => fill::<C, 0>(it, line, start, near),
            })
        })
    };
    Ok(machine.attempt(4 * near as u64 + 256, work)? == Some(true))
}

#[inline(never)]
fn fill<C: Stored, const WIDTH: usize>(machine: &mut Machine, line: &Line, mut key: Key, count: Word) -> Result<()> {
    let (key, step) = if WIDTH > 0 { (&mut key[..WIDTH], &line.step[..WIDTH]) } else { (&mut key[..], &line.step[..]) };
    // The body is run directly where it can be. Its key need not be marked open: if play comes back to it, it is
    // visited in the usual way.
    let is_direct = machine.tables[line.table].plan.theorem.is_none();
    let keys = machine.tables[line.table].cells.count().saturating_add(to_size(count));
    let (mut left, mut is_native) = (count, is_direct && keys >= machine.strategy.thresholds.least_compiled_fill);
    let back: Key = step.iter().map(|step| step.wrapping_neg()).collect();
    let advance = |key: &mut [Word], keys: Word| key.iter_mut().zip(step).for_each(|(word, step)| *word -= step * keys);
    while left > 0 {
        let mut batch = left.min(BATCH);
        left -= batch;
        machine.count_positions(if is_direct { batch as usize } else { 0 })?;
        while batch > 0 {
            if is_native {
                let filled = machine.fill_natively(line.table, key, &back, batch - 1)?;
                advance(key, filled.unwrap_or(0));
                (batch, is_native) = (batch - filled.unwrap_or(0), filled.is_some());
            }
            if is_direct {
                let result = fold_body(machine, line.table, key)?;
                let raw = C::encode(result);
                if raw == LARGE || !machine.tables[line.table].cells.set_fresh::<C>(key, raw) {
                    machine.set_result(line.table, key, result)?;
                }
            } else {
                lookup_in::<C, WIDTH>(machine, line.table, key)?;
            }
            advance(key, 1);
            batch -= 1;
        }
    }
    Ok(())
}

/// Whether the key at this distance is unsolved, and has a move further along the line.
fn goes_on(machine: &mut Machine, line: &Line, distance: Word) -> Result<bool> {
    let Some(key) = line.key(distance) else { return Ok(false) };
    // Few games go below zero, though many would go on for ever if they were put there.
    if key.iter().zip(&line.from).any(|(word, from)| *word < 0 && *from >= 0) {
        return Ok(false);
    }
    let is_further = |next: &[Word]| {
        next.iter().zip(&key).zip(&line.step).all(|((next, word), step)| next.cmp(word) == step.cmp(&0))
    };
    let has_further_move = |it: &mut Machine, _, first: usize| {
        let listing = &it.listing;
        Ok(listing.moves[first..].iter().any(|listed| match listed.destination {
            Destination::Key(table, start, width) => {
                table == line.table && is_further(&listing.words[start..][..width as usize])
            }
            Destination::Keys(..) | Destination::Position(_) => false,
        }))
    };
    if machine.attempt(1, |it| listing::list(it, line.table, &key, false, has_further_move))? != Some(true) {
        return Ok(false);
    }
    with_cell!(machine.tables[line.table].fold, C => machine.tables[line.table].cells.touch::<C>(&key));
    Ok(machine.tables[line.table].result(&key).is_none())
}
