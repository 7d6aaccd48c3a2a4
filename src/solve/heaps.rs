//! Results that follow from a theorem, without running the body: Nim, and take-and-break games.
//!
//! Where the rules of a game on one heap are, from some size on, those of an octal or subtraction game, the small
//! heaps are solved as usual and the rest come from [`Sequence`], which proves a period if it can.

use hashbrown::HashMap;

use super::table::lookup;
use crate::data::{Outcome, Side};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::ir::{Fold, GameId, Heap, Word};
use crate::machine::{Fault, Machine, Mode, Result, TableId, WON};
use crate::passes::{self, HeapRules, Split, Verdict};
use crate::solve::plan::{self, Facts, Question};
use crate::store::{Position, PositionView};
use crate::strategy::{Method, Strategy};
use crate::theory::heaps::{Break, HeapError, Rule, Sequence, octal_digits};

/// Rules with an exception beyond this heap count as irregular.
const LATEST_EXCEPTION: Word = 1 << 24;
/// The heaps below this are solved as soon as their rules are analysed.
const SMALL_HEAP: Word = 1 << 12;
/// How far `guess` looks for a proof, in heaps and in splits.
const PROOF_BUDGET: (usize, u64) = (1 << 17, 400_000_000);

/// What is known of the rules of a table of Grundy values, or of misère outcomes.
#[derive(Default)]
enum Analysis {
    #[default]
    Unexamined,
    Irregular,
    /// The rules hold past this heap, but none so large has been asked about.
    Regular(Word, Box<HeapRules>),
    /// The sequence starts at this heap.
    Tabulating(Word, Box<Sequence>, Box<HeapRules>),
}

/// Bouton's rules, for a table of the built-in `nim`.
pub fn nim(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Option<Word>> {
    let fold = machine.tables[table].fold;
    machine.note(if fold == Fold::Misere { Method::MisereNim } else { Method::Nim });
    Ok(Some(match fold {
        Fold::Grundy => key[0],
        Fold::Outcome => Outcome::win_if(key[0] != 0) as Word,
        Fold::Misere => Outcome::win_if(key[0] != 1) as Word,
        Fold::Score | Fold::Memo => 0,
    }))
}

/// The Grundy value or the outcome of a large heap, if its rules are those of a take-and-break game.
pub fn by_rules(machine: &mut Machine, table: TableId, key: &[Word]) -> Result<Option<Word>> {
    if can_wait(machine, table)? {
        machine.tables[table].plan.least_for_theorem = Word::MAX;
        return Ok(None);
    }
    let values = table_of_values(machine, table);
    let value = value_by_rules(machine, values, key[0])?;
    if let Analysis::Irregular = machine.tables[values].caches.get() {
        machine.tables[table].plan.theorem = None;
    }
    let is_grundy = machine.tables[table].fold == Fold::Grundy;
    Ok(if is_grundy { value } else { value.map(|value| Outcome::win_if(value != 0) as Word) })
}

/// For each game, how many instances in a row have been analysed with nothing to gain.
#[derive(Default)]
struct InVain(HashMap<GameId, u32>);

/// Whether a new table may do without its analysis until it has solved some thousands of keys, which take about as long.
/// Its body must do little work for any key, since a huge heap may be run meanwhile.
fn can_wait(machine: &mut Machine, table: TableId) -> Result<bool> {
    let its = &machine.tables[table];
    let in_vain = || machine.caches.find::<InVain>()?.0.get(&its.game).copied();
    let is_hopeless = its.cells.count() == 1 && in_vain() >= Some(machine.strategy.thresholds.most_vain_analyses);
    Ok(is_hopeless && machine.body(table, Mode::Fold(its.fold))?.is_bounded())
}

/// The table that keeps the sequence for a table. In misère play too a lone heap that never splits is lost exactly if
/// its mex is 0, provided that the first heaps count as 0 where they are lost and as 1 where they are won.
fn table_of_values(machine: &mut Machine, table: TableId) -> TableId {
    if machine.tables[table].fold == Fold::Misere {
        table
    } else {
        machine.table_of(machine.tables[table].instance, Fold::Grundy)
    }
}

/// Whether this is a heap of the built-in `octal` whose code allows no split.
pub fn never_breaks(machine: &mut Machine, position: Position) -> Result<bool> {
    let PositionView::Single(instance, _) = machine.store.positions.view(position) else { return Ok(false) };
    if machine.store.positions.instance(instance).game.heap != Some(Heap::Octal) {
        return Ok(false);
    }
    let table = machine.table_of(instance, Fold::Grundy);
    machine.link(table)?;
    let code = machine.store.lists.text(machine.tables[table].fixed[0]);
    Ok(octal_digits(&code).is_ok_and(|digits| digits.iter().all(|&digit| digit < 4)))
}

/// The rules that give a large heap its moves, if they are those of a take-and-break game.
pub fn regular_rules(machine: &mut Machine, position: Position) -> Result<Option<HeapRules>> {
    let PositionView::Single(instance, &[heap]) = machine.store.positions.view(position) else { return Ok(None) };
    let facts = Facts::of_game(&machine.store.positions.instance(instance).game);
    if heap < machine.strategy.thresholds.least_periodic_heap
        || !plan::chooses(Method::Rule, Question::Cell(Fold::Grundy), facts, &machine.strategy)
    {
        return Ok(None);
    }
    let table = machine.table_of(instance, Fold::Grundy);
    if let Analysis::Unexamined = machine.tables[table].caches.get() {
        *machine.tables[table].caches.get() = analyse(machine, table, heap)?;
    }
    Ok(match machine.tables[table].caches.get() {
        Analysis::Regular(_, rules) | Analysis::Tabulating(.., rules) if heap > first_regular(rules) => {
            Some(HeapRules::clone(rules))
        }
        _ => None,
    })
}

/// The theorem of heaps that gives the result for a key, if one does.
pub fn method(machine: &mut Machine, table: TableId, key: &[Word]) -> Option<Method> {
    let fold = machine.tables[table].fold;
    machine.tables[table].plan.theorem?;
    match plan::choose(Question::Cell(fold), Facts::of_game(machine.game_of(table)), &machine.strategy)? {
        Method::Rule if key[0] >= machine.strategy.thresholds.least_periodic_heap => {
            let values = table_of_values(machine, table);
            match machine.tables[values].caches.find()? {
                Analysis::Tabulating(base, sequence, _) if key[0] >= *base => Some(method_of(sequence)),
                _ => None,
            }
        }
        nim @ (Method::Nim | Method::MisereNim) => Some(nim),
        _ => None,
    }
}

/// The rules that give a heap its moves, if they have given it its value, and the number of heaps that are tabulated.
pub fn rules_of(machine: &mut Machine, position: Position) -> Option<(HeapRules, Word)> {
    let (table, key) = machine.key_of(position, Fold::Grundy, Side::Left)?;
    match machine.tables[table].caches.find()? {
        Analysis::Tabulating(base, sequence, rules) if key[0] > first_regular(rules) => {
            Some((HeapRules::clone(rules), *base + sequence.tabulated().len() as Word))
        }
        _ => None,
    }
}

fn method_of(sequence: &Sequence) -> Method {
    if sequence.period().is_some() { Method::Period } else { Method::Rule }
}

fn value_by_rules(machine: &mut Machine, table: TableId, heap: Word) -> Result<Option<Word>> {
    examine(machine, table, heap)?;
    let analysis = machine.tables[table].caches.get();
    let (base, sequence) = match analysis {
        Analysis::Tabulating(base, sequence, _) if heap >= *base => (*base, sequence),
        _ => return Ok(None),
    };
    let before = sequence.tabulated().len();
    let (value, tabulated) = (sequence.value(heap.abs_diff(base)), sequence.tabulated().len());
    machine.record.positions += (tabulated - before) as u64;
    machine.record.methods.insert(method_of(sequence));
    let unknown = || format!("no period is known up to heap {}", base + tabulated as Word);
    match value {
        Ok(value) => Ok(Some(Word::from(value))),
        Err(HeapError::Stopped(reason)) => Err(Fault::from(reason).noting(unknown())),
        Err(HeapError::TooLarge) => {
            *analysis = Analysis::Irregular;
            Ok(None)
        }
        Err(HeapError::NoPeriod { .. }) => {
            let message = format!("`{}` is too large to tabulate, and {}", machine.describe(table, &[heap]), unknown());
            let help = "the game may be one of the unsolved ones; smaller heaps can still be asked for";
            Err(Diagnostic::new(message).with_kind(ErrorKind::Limit).help(help).into())
        }
    }
}

/// Takes the analysis of a table as far as a question about `heap` calls for.
fn examine(machine: &mut Machine, table: TableId, heap: Word) -> Result<()> {
    if let Analysis::Unexamined = machine.tables[table].caches.get() {
        let analysis = analyse(machine, table, heap)?;
        let is_vain =
            machine.game_of(table).heap.is_none() && (heap < SMALL_HEAP || matches!(analysis, Analysis::Irregular));
        let in_vain = machine.caches.get::<InVain>().0.entry(machine.tables[table].game).or_default();
        *in_vain = if is_vain { in_vain.saturating_add(1) } else { 0 };
        *machine.tables[table].caches.get() = analysis;
    }
    let (first, rules) = match machine.tables[table].caches.get() {
        Analysis::Regular(first, rules) if heap > *first => (*first, rules.clone()),
        _ => return Ok(()),
    };
    // The first heaps are solved from the body, which must not come back here. Play may never reach them.
    let theorem = machine.tables[table].plan.theorem.take();
    let started = machine.attempt(2 * first as u64 + 10_000, |machine| start_sequence(machine, table, *rules));
    machine.tables[table].plan.theorem = theorem;
    *machine.tables[table].caches.get() = started?.flatten().unwrap_or(Analysis::Irregular);
    Ok(())
}

fn analyse(machine: &mut Machine, table: TableId, heap: Word) -> Result<Analysis> {
    machine.link(table)?;
    let (game, fixed) = (machine.game_of(table), machine.tables[table].fixed.clone());
    let rules = match (game.heap, game.body) {
        (Some(Heap::Subtraction), _) => {
            HeapRules { takes: machine.store.lists.words(fixed[0]).to_vec(), ..HeapRules::default() }
        }
        (Some(Heap::Octal), _) => match octal_digits(&machine.store.lists.text(fixed[0])) {
            Ok(digits) if digits.iter().all(|&digit| digit < 8) => octal_rules(&digits),
            _ => return Ok(Analysis::Irregular),
        },
        (_, body) => loop {
            let (body, _) = passes::optimise(machine, body, passes::Goal::Grundy, Some(&fixed), &Strategy::default());
            match passes::heap_rules(machine, &body) {
                Verdict::Regular(rules) => break rules,
                Verdict::Needs { global, from } if heap >= from => machine.holding_tables(|it| it.require(global))?,
                Verdict::Needs { .. } | Verdict::Irregular => return Ok(Analysis::Irregular),
            }
        },
    };
    let first = first_regular(&rules);
    Ok(if first <= LATEST_EXCEPTION { Analysis::Regular(first, Box::new(rules)) } else { Analysis::Irregular })
}

fn start_sequence(machine: &mut Machine, table: TableId, mut rules: HeapRules) -> Result<Option<Analysis>> {
    let (end, written) = (first_regular(&rules), Box::new(rules.clone()));
    let is_misere = machine.tables[table].fold == Fold::Misere;
    if is_misere && !(rules.splits.is_empty() && rules.leftovers.is_empty()) {
        return Ok(None);
    }
    for &heap in &rules.leftovers {
        if lookup(machine, table, &[heap])? != 0 {
            return Ok(None);
        }
    }
    // A heap that wins at once spoils every split that leaves it, just as if it were too small to be left.
    for split in &mut rules.splits {
        while split.least < end && lookup(machine, table, &[split.least])? == WON {
            split.least += 1;
        }
    }
    let Some((base, mut rule)) = shifted_rule(&rules, end) else { return Ok(None) };
    let small = |result: Word| match is_misere.then(|| Outcome::from_word(result)) {
        Some(outcome) => (outcome != Outcome::Draw).then_some(u16::from(outcome == Outcome::Win)),
        None => i16::try_from(result).ok().and_then(|it| u16::try_from(it).ok()),
    };
    let mut values_of = |heaps: &mut dyn Iterator<Item = Word>| -> Result<Option<Vec<u16>>> {
        heaps.map(|heap| lookup(machine, table, &[heap]).map(small)).collect()
    };
    let (initial, constants) = (values_of(&mut (base..end))?, values_of(&mut rules.constants.iter().copied())?);
    let (Some(initial), Some(constants)) = (initial, constants) else { return Ok(None) };
    rule.constants = constants;
    rule.constants.extend(rules.can_vanish.then_some(u16::from(is_misere)));
    // In misère play a heap with no move is won, as if it had a lost option.
    rule.constants.extend((is_misere && rule.takes.is_empty() && rule.constants.is_empty()).then_some(0));
    Ok(Some(Analysis::Tabulating(base, Box::new(Sequence::new(rule, &initial, machine.stop.clone())), written)))
}

/// The least heap that a take or a split leaves of the heaps from `end` on, and those moves with heaps counted from it.
pub fn shifted_rule(rules: &HeapRules, end: Word) -> Option<(Word, Rule)> {
    let reach = rules.takes.iter().copied().max().unwrap_or(1);
    let base = rules.splits.iter().map(|split| split.least).fold(end - reach, Word::min);
    let shifted = |split: &Split| {
        let (take, least) = (usize::try_from(split.take + base).ok()?, (split.least - base) as usize);
        (split.take + split.least >= 1).then_some(Break { take, least, unequal: split.unequal })
    };
    let (takes, breaks) = (rules.takes.iter().map(|&take| take as usize), rules.splits.iter().map(shifted));
    Some((base, Rule { takes: takes.collect(), breaks: breaks.collect::<Option<_>>()?, constants: Vec::new() }))
}

/// The Grundy values of consecutive heaps, to the end of their first period.
pub struct Periodic {
    pub values: Vec<Word>,
    /// The number of them that come before that period.
    pub preperiod: usize,
}

/// What the rules prove of all heaps from `first` on, if `position` is of a game whose heap is its argument with this
/// index. A period in the heap says nothing about any other parameter.
pub fn proved_period(
    machine: &mut Machine,
    position: Position,
    argument: usize,
    first: Word,
) -> Result<Option<Periodic>> {
    let PositionView::Single(instance, _) = machine.store.positions.view(position) else { return Ok(None) };
    let game = &machine.store.positions.instance(instance).game;
    let is_planned = plan::chooses(Method::Rule, Question::Cell(Fold::Grundy), Facts::of_game(game), &machine.strategy);
    if !is_planned || game.parameters[argument].fixed {
        return Ok(None);
    }
    let table = machine.table_of(instance, Fold::Grundy);
    // The cases may all be small heaps, so the program may not need what the rules use for large ones.
    let examined = machine.attempt(1 << 26, |machine| examine(machine, table, PROOF_BUDGET.0 as Word))?;
    let (Some(()), Analysis::Tabulating(base, sequence, _)) = (examined, machine.tables[table].caches.get()) else {
        return Ok(None);
    };
    let period = match sequence.search(PROOF_BUDGET.0, PROOF_BUDGET.1) {
        Ok(Some(period)) => period,
        Err(HeapError::Stopped(reason)) => return Err(reason.into()),
        Ok(None) | Err(_) => return Ok(None),
    };
    let start = first.max(*base + period.preperiod as Word);
    let (Some(end), true) = (start.checked_add(period.period as Word), start.abs_diff(first) < 1 << 24) else {
        return Ok(None);
    };
    let values = machine.attempt(1 << 25, |it| (first..end).map(|heap| lookup(it, table, &[heap])).collect())?;
    machine.note(Method::Period);
    Ok(values.map(|values| Periodic { values, preperiod: (start - first) as usize }))
}

/// A heap from which the rules hold, and past all the heaps that they name.
pub fn first_regular(rules: &HeapRules) -> Word {
    let splits =
        rules.splits.iter().map(|split| split.take.saturating_abs().saturating_add(split.least.saturating_abs()));
    let named = rules
        .takes
        .iter()
        .chain(&rules.constants)
        .chain(&rules.leftovers)
        .map(|heap| heap.saturating_abs())
        .chain(splits)
        .max();
    rules.from.saturating_add(named.unwrap_or(0)).saturating_add(16)
}

/// The binary digits of an octal one allow a move that leaves no heap, one heap and two heaps.
fn octal_rules(digits: &[u8]) -> HeapRules {
    let with = |bit: u8| (0..).zip(digits).filter(move |(_, digit)| *digit & bit != 0).map(|(take, _)| take);
    HeapRules {
        takes: with(2).collect(),
        splits: with(4).map(|take| Split { take, least: 1, unequal: false }).collect(),
        from: digits.len() as Word,
        ..HeapRules::default()
    }
}
