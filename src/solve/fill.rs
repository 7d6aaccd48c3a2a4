//! Fills a line of a table, or a strip of lines, from the bottom up, where a long descent has shown which way moves go.
//!
//! Going down costs a frame for each position and runs its body twice. Coming up from the far end costs one run and
//! no stack. The far end is found by bisection, so the positions between are only a guess: their errors are ignored,
//! only bodies that do bounded work are run, and the length is kept in proportion to what is known to be needed.

mod lines;
mod strips;

use self::lines::Line;
use self::strips::Strip;
use super::plan::{self, Facts, Question};
use super::table::undriven;
use crate::ir::Word;
use crate::machine::{Descent, Machine, Mode, Result, with_cell};
use crate::strategy::Method;

/// A fill may be this many times as long as the path that has led to it.
const RATIO: usize = 256;

/// Fills that come to nothing are tried less and less often. The next line is likely to be as long as the last.
#[derive(Default)]
struct History {
    failures: u32,
    wait: u32,
    length: Word,
    has_lost_strip: bool,
}

/// Tries to solve what a descent is heading for, and gives whether it has.
pub fn meet_descent(machine: &mut Machine, &Descent { table, ref keys, depth }: &Descent) -> Result<bool> {
    let is_bounded = machine.body(table, Mode::Fold(machine.tables[table].fold))?.is_bounded();
    if !plan::chooses(Method::Fill, Question::Descent, Facts::BOUNDED_BODY.when(is_bounded), &machine.strategy) {
        machine.tables[table].plan.on_descent = None;
        return Ok(false);
    }
    let history = machine.tables[table].caches.get::<History>();
    if history.wait > 0 {
        history.wait -= 1;
        return Ok(false);
    }
    let most = (RATIO * depth).max(machine.tables[table].cells.count()) as Word;
    let is_filled = match Line::through(table, keys) {
        Some(line) => fill_strip(machine, &line, depth, most)? || fill_line(machine, &line, most)?,
        None => false,
    };
    let history = machine.tables[table].caches.get::<History>();
    history.failures = if is_filled { 0 } else { (history.failures + 1).min(6) };
    history.wait = (1 << history.failures) - 1;
    Ok(is_filled)
}

fn fill_line(machine: &mut Machine, line: &Line, most: Word) -> Result<bool> {
    let likely = machine.tables[line.table].caches.get::<History>().length;
    let Some(length) = line.length(machine, likely, most)? else { return Ok(false) };
    machine.tables[line.table].caches.get::<History>().length = length;
    let (Some(start), fold) = (line.key(length), machine.tables[line.table].fold) else { return Ok(false) };
    if let ([end], [from]) = (start.as_slice(), line.from.as_slice()) {
        // The margin is for the last few positions, which the far end moves to.
        let (low, high) = (end.min(from).saturating_sub(64), end.max(from).saturating_add(64));
        let (cells, is_close) = (&mut machine.tables[line.table].cells, line.step[0].unsigned_abs() <= 16);
        if is_close && !with_cell!(fold, C => cells.cover::<C>(&[low], &[high], &machine.stop))? {
            return Ok(false);
        }
    }
    try_to_fill(machine, length, |it| line.fill(it, length))
}

/// Fills the lines beside this one too, if the path shows that they are needed and no strip has failed before.
fn fill_strip(machine: &mut Machine, line: &Line, depth: usize, most: Word) -> Result<bool> {
    if machine.tables[line.table].caches.get::<History>().has_lost_strip {
        return Ok(false);
    }
    let Some(strip) = Strip::beside(machine, line, depth, most)? else { return Ok(false) };
    let is_filled = strip.has_room && try_to_fill(machine, strip.most_keys(), |it| strip.fill(it))?;
    machine.tables[line.table].caches.get::<History>().has_lost_strip = !is_filled;
    if is_filled {
        machine.note(Method::Strips);
    }
    Ok(is_filled)
}

fn try_to_fill(machine: &mut Machine, keys: Word, fill: impl FnOnce(&mut Machine) -> Result<()>) -> Result<bool> {
    machine.note(Method::Fill);
    Ok(machine.attempt(4 * keys as u64 + 256, |it| undriven(it, fill))? == Some(true))
}
