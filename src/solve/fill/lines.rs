//! Finds the far end of a line of keys, and solves the line from there.

use crate::ir::{Word, to_size};
use crate::machine::{Destination, Key, LARGE, Machine, Result, Stored, TableId, with_cell};
use crate::solve::moves::listing;
use crate::solve::table::{fold_body, lookup_in};

/// The keys that are filled between two looks at the budget, and those whose pages get their memory together.
const BATCH: Word = 2048;
const POPULATED: Word = 32 * BATCH;

/// The keys `from + distance * step`.
pub struct Line {
    pub table: TableId,
    pub from: Key,
    pub step: Key,
}

pub fn step_between(from: &[Word], to: &[Word]) -> Option<Key> {
    to.iter().zip(from).map(|(to, from)| to.checked_sub(*from)).collect()
}

/// What a step adds along the last axis, if it adds nothing along another.
pub fn along_row(step: &[Word]) -> Option<Word> {
    step.split_last().filter(|(_, others)| others.iter().all(|&step| step == 0)).map(|(&step, _)| step)
}

impl Line {
    /// The line that a descent is on, from its last keys, deepest first. One counter may go by uneven steps.
    pub fn through(table: TableId, keys: &[Key]) -> Option<Line> {
        let steps: Vec<Key> = keys.windows(2).map(|pair| step_between(&pair[1], &pair[0])).collect::<Option<_>>()?;
        let step = match steps.first()?.as_slice() {
            _ if steps.iter().all(|step| *step == steps[0]) => steps[0].clone(),
            &[first] if steps.iter().all(|step| step[0].signum() == first.signum() && step[0].unsigned_abs() <= 32) => {
                Key::from_elem(first.signum(), 1)
            }
            _ => return None,
        };
        Some(Line { table, from: keys[0].clone(), step })
    }

    pub fn key(&self, distance: Word) -> Option<Key> {
        self.from.iter().zip(&self.step).map(|(from, step)| from.checked_add(step.checked_mul(distance)?)).collect()
    }

    /// A distance at which the line goes on, and at the next does not. `None` if that is very short, or more than `most`.
    pub fn length(&self, machine: &mut Machine, likely: Word, most: Word) -> Result<Option<Word>> {
        let shortest = machine.strategy.thresholds.shortest_fill;
        let (mut near, mut far, mut leap) = (0, shortest, shortest);
        if likely > shortest && goes_on(machine, self, likely - 1)? {
            (near, far, leap) = (likely - 1, likely + 1, 2);
        }
        while goes_on(machine, self, far)? {
            (near, far, leap) = (far, far + leap, 2 * leap);
            if near > most {
                return Ok(None);
            }
        }
        while far - near > 1 {
            let middle = near.midpoint(far);
            *(if goes_on(machine, self, middle)? { &mut near } else { &mut far }) = middle;
        }
        Ok((near >= shortest).then_some(near))
    }

    /// Solves the keys from this distance back to distance 1.
    pub fn fill(&self, machine: &mut Machine, length: Word) -> Result<()> {
        let Some(start) = self.key(length) else { return Ok(()) };
        with_cell!(machine.tables[self.table].fold, C => match start.len() {
            1 => fill::<C, 1>(machine, self, start, length),
            2 => fill::<C, 2>(machine, self, start, length),
            _ => fill::<C, 0>(machine, self, start, length),
        })
    }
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
    let is_along_row = matches!(along_row(&line.step), Some(-16..=16));
    while left > 0 {
        if is_along_row
            && (count - left) % POPULATED == 0
            && let Some(last) = line.key((left - POPULATED).max(1))
        {
            machine.tables[line.table].cells.populate::<C>(key, &last);
        }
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
pub fn goes_on(machine: &mut Machine, line: &Line, distance: Word) -> Result<bool> {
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
