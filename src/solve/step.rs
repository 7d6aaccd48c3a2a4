//! What a running body calls for its moves and its queries. This is their definition: the evaluator passes each of
//! them through here, and native code does so whenever its inline path does not apply.

use super::fold::{self, VICTORY, nim_sum};
use super::moves::{listing, sums};
use super::plan::{self, Facts, Question};
use super::{query, table};
use crate::data::{Outcome, Side};
use crate::ir::{Fold, Move, Part, Query, Target, Word};
use crate::machine::{Machine, Result, TableId, WON};
use crate::store::Position;
use crate::strategy::Method;

/// What a move is worth, given the words of its operands: its Grundy value, which may be [`WON`] or [`VICTORY`], or
/// the mover's outcome or score after it.
pub fn worth(machine: &mut Machine, own: TableId, option: &Move, words: &[Word]) -> Result<Word> {
    let (fold, next, gain, mut words) = (machine.tables[own].fold, Side::from_word(words[0]), words[1], &words[2..]);
    let result = match option.parts.as_slice() {
        _ if fold == Fold::Grundy => return grundy_value(machine, own, option, words),
        [Part::Call(call)] => {
            let table = machine.resolve(Some(own), &call.target, fold, &mut words);
            table::lookup(machine, table, words)?
        }
        _ => {
            let position = listing::destination(machine, own, option, words)?;
            match fold {
                Fold::Score => query::points(machine, position, next).map_err(|fault| fault.at(option.span))?,
                _ if position == Position::VICTORY => return Ok(Outcome::win_if(fold == Fold::Outcome) as Word),
                _ => query::outcome_under(machine, fold, position, next)? as Word,
            }
        }
    };
    match fold {
        Fold::Score => fold::after_gain(gain, option.again, result).map_err(|fault| fault.at(option.span)),
        _ if option.again => Ok(result),
        _ => Ok(Outcome::from_word(result).reversed() as Word),
    }
}

fn grundy_value(machine: &mut Machine, own: TableId, option: &Move, words: &[Word]) -> Result<Word> {
    let mut total = 0;
    let positions = listing::for_each_key(machine, own, option, words, |machine, table, key| {
        table::lookup(machine, table, key).map(|value| total = nim_sum(total, value))
    })?;
    if positions.is_empty() {
        return Ok(total);
    }
    let is_sum = option.parts.len() > 1 || positions.len() > 1;
    sums::admit(machine, &positions, is_sum).map_err(|fault| fault.at(option.span))?;
    if positions.contains(&Position::VICTORY.0) {
        return Ok(VICTORY);
    }
    positions.iter().try_fold(total, |total, &part| Ok(nim_sum(total, table::grundy(machine, Position(part))?)))
}

/// Answers a query that names its position outright.
pub fn ask(machine: &mut Machine, own: Option<TableId>, query: &Query, mut words: &[Word]) -> Result<Word> {
    if let (Target::Game(id, fixed), true) = (&query.call.target, query.lends) {
        let (values, key) = words.split_at(fixed.len());
        let may_sweep = |it: &Machine| {
            plan::chooses(Method::Sweep, Question::Instance, Facts::of_game(&it.program.games[id.0]), &it.strategy)
        };
        let ask = |it: &mut Machine, table| ask_table(it, table, query, key, table::lookup);
        return machine.ask_instance((*id, query.fold), values, may_sweep, ask).map_err(|fault| fault.at(query.span));
    }
    machine.recycle_tables();
    let table = machine.resolve(own, &query.call.target, query.fold, &mut words);
    ask_table(machine, table, query, words, table::lookup)
}

/// The same once its table is known.
#[inline(always)]
pub fn ask_table(
    machine: &mut Machine,
    table: TableId,
    query: &Query,
    key: &[Word],
    lookup: impl FnOnce(&mut Machine, TableId, &[Word]) -> Result<Word>,
) -> Result<Word> {
    let found = match machine.tables[table].plan.on_query {
        Some(answer) => answer(machine, table, key),
        None => lookup(machine, table, key),
    };
    let result = match found {
        // The question in its general form words the refusal.
        Ok(WON) if query.fold == Fold::Grundy => {
            machine.position_at(table, key).and_then(|position| query::grundy(machine, position))
        }
        result => result,
    };
    result.map_err(|fault| fault.leaving_query(query.span))
}
