//! On a long query of a game that splits, lets the pruned search take turns with the plain mex.
//!
//! The search reads the values in the tables, and keeps its own apart, since they do not show that a game ends.

mod seeking;

pub use self::seeking::seek_move;
use crate::data::Side;
use crate::ir::{Fold, Word};
use crate::machine::{Cause, Fault, Key, Machine, Mode, Result, Stored, TableId};
use crate::solve::plan::{self, Facts, Question};
use crate::solve::{heaps, moves, table};
use crate::store::{Position, SOLVED};
use crate::strategy::Method;
use crate::theory::nimbers::{Halt, Nimbers, SplittingGame};

/// With a mean value up to the first of these, the pruned search gets most of the work; beyond the second, none.
const SMALL_MEAN: Word = 3;
const LARGEST_MEAN: Word = 8;
/// How many times more work the favoured search gets.
const FAVOUR: u64 = 24;

/// The value that an impartial position has in every sum, or `WON`. Its game may have cycles that the winner can
/// avoid; if others are met, it fails as loopy.
pub fn nimber(machine: &mut Machine, position: Position) -> Result<Word> {
    table::xor_of_parts(machine, position, |machine, part, table, key| match machine.tables[table].plan.on_query {
        Some(search) if machine.tables[table].result(key).is_none() => search(machine, table, key),
        _ => table::grundy(machine, part),
    })
}

/// The same for a key of a table of Grundy values.
pub fn take_turns(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Word> {
    if machine.caches.find::<Nimbers>().is_some() {
        let position = machine.position_at(table, key)?;
        if let Some(value) = machine.caches.get::<Nimbers>().known(position.0 as u32) {
            return Ok(value.into());
        }
    }
    let (thresholds, cells) = (machine.strategy.thresholds, &machine.tables[table].cells);
    let stays_dense = cells.is_dense() && cells.count() as u64 > thresholds.first_turn && !thresholds.always_prunes;
    if !stays_dense && !machine.path.is_driven() && !machine.budget.is_limited() {
        if let Some(value) = machine.take_turn(thresholds.first_turn, |it| table::lookup(it, table, key))? {
            return Ok(value);
        }
        let mut nimbers = std::mem::take(machine.caches.get::<Nimbers>());
        let before = nimbers.solved();
        let value = alternate(machine, &mut nimbers, table, key);
        machine.record.positions += nimbers.solved() - before;
        nimbers.forget_options();
        *machine.caches.get::<Nimbers>() = nimbers;
        if let Some(value) = value? {
            return Ok(value);
        }
    }
    table::lookup(machine, table, key)
}

/// Gives each search ever longer turns, for as long as the plan wants the pruned one.
fn alternate(machine: &mut Machine, nimbers: &mut Nimbers, table: TableId, key: &[Word]) -> Result<Option<Word>> {
    let (root, thresholds) = (machine.position_at(table, key)?.0 as u32, machine.strategy.thresholds);
    let mut turn = thresholds.first_turn;
    loop {
        let mean = if thresholds.always_prunes { 0 } else { mean_value(machine, table)? };
        let facts = Facts::of_game(machine.game_of(table))
            | Facts::SPLITS
            | Facts::SPARSE_KEYS.when(thresholds.always_prunes || !machine.tables[table].cells.is_dense())
            | Facts::SMALL_VALUES.when(mean <= LARGEST_MEAN);
        if !plan::chooses(Method::Pruned, Question::Nimber, facts, &machine.strategy) {
            return Ok(None);
        }
        let share = if mean <= SMALL_MEAN { turn * FAVOUR } else { turn / FAVOUR };
        // The plain search reports an error, if it comes to one.
        let search = |it: &mut Machine| match nimbers.value(&mut Positions(it), root, thresholds.least_look_ahead) {
            Ok(value) => Ok(Some(value)),
            Err(Halt::Unsuited) => Ok(None),
            Err(Halt::Failed(fault)) if matches!(fault.cause(), Cause::Error | Cause::Loopy) => Ok(None),
            Err(Halt::Failed(fault)) => Err(fault),
        };
        match machine.attempt(share, search)? {
            Some(Some(value)) => {
                machine.note(Method::Pruned);
                return Ok(Some(value.into()));
            }
            Some(None) => return Ok(None),
            None => {}
        }
        if let found @ Some(_) = machine.take_turn(turn, |it| table::lookup(it, table, key))? {
            return Ok(found);
        }
        turn = turn.saturating_mul(2).min(u64::MAX / (2 * FAVOUR));
    }
}

fn mean_value(machine: &Machine, table: TableId) -> Result<Word> {
    let (mut total, mut count) = (0, 1);
    machine.tables[table].cells.for_each::<u16>(&machine.stop, |_, raw| {
        (total, count) = if raw >= SOLVED { (total + u16::decode(raw), count + 1) } else { (total, count) };
    })?;
    Ok(total / count)
}

/// The game whose nodes are the numbers of single positions.
struct Positions<'a>(&'a mut Machine);

impl Positions<'_> {
    /// The table and the key of a node, unless a theorem gives its value.
    fn key(&mut self, node: u32) -> Option<(TableId, Key)> {
        let (table, key) = self.0.key_of(Position(node.into()), Fold::Grundy, Side::Left)?;
        heaps::method(self.0, table, &key).is_none().then_some((table, key))
    }
}

impl SplittingGame for Positions<'_> {
    type Error = Fault;

    fn value(&mut self, node: u32) -> Result<Option<u64>> {
        let value = match self.key(node) {
            Some((table, key)) => self.0.tables[table].result(&key),
            None => Some(table::grundy(self.0, Position(node.into()))?),
        };
        Ok(value.map(|value| value as u64))
    }

    fn options(&mut self, node: u32, sought: u32, options: &mut Vec<u32>) -> Result<Option<u32>> {
        let add = |parts: &[Position]| {
            options.push(parts.len() as u32);
            parts.iter().for_each(|part| options.push(part.0 as u32));
        };
        let Some((table, key)) = self.0.key_of(Position(node.into()), Fold::Grundy, Side::Left) else {
            return Ok(None);
        };
        let mark = self.0.listing.mark();
        let seen = match seeking::list_unless_found(self.0, table, &key, sought) {
            Ok(None) => moves::for_each_listed(self.0, mark.moves, true, add).map(|()| None),
            seen => seen,
        };
        self.0.listing.return_to(mark);
        seen
    }

    fn note(&mut self, node: u32, value: u32) {
        seeking::note(self.0, node, value);
    }

    fn moves(&mut self, node: u32) -> Result<u32> {
        let Some((table, key)) = self.key(node) else { return Ok(0) };
        let body = self.0.body(table, Mode::Count { ends_at_victory: false })?;
        Ok(self.0.run_body(&body, &key)?.map_or(0, |moves| u32::try_from(moves).unwrap_or(u32::MAX)))
    }

    fn spend(&mut self) -> Result<()> {
        self.0.count_position()
    }
}
