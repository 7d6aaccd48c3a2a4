//! Outcomes, misère nim values and genera of impartial sums that end, from a quotient or from a search.
//!
//! Nothing tells beforehand whether a quotient is finite, or whether a search is short. So the two take turns, each
//! twice as long as the last, and both keep what they have found.

use super::study::{self, Limited, as_heap, with_study};
use super::{nim_totals, trees};
use crate::data::Outcome;
use crate::diagnostic::Diagnostic;
use crate::ir::{Features, Word};
use crate::machine::{Cause, Fault, Machine, Result};
use crate::passes::HeapRules;
use crate::solve::compound::refuse;
use crate::solve::heaps;
use crate::solve::plan::{self, Facts, Question};
use crate::store::Position;
use crate::strategy::Method;
use crate::theory::misere::Genus;

/// The positions of the quotient's first turn.
const FIRST_TURN: u64 = 1 << 10;
/// A search is not tried on larger heaps with splits, on larger ones without, or on more parts.
const LARGEST_SEARCHED: [Word; 2] = [10_000, 1 << 26];
const MOST_SEARCHED_PARTS: Word = 1 << 24;

/// The outcome, and the method that gave it. A cycle fails as loopy.
pub fn by_quotient(machine: &mut Machine, sum: Position) -> Result<(Outcome, Method)> {
    if let Some(is_lost) = study::is_known_lost(machine, sum) {
        return Ok((Outcome::win_if(!is_lost), Method::Quotient));
    }
    let (wins, method) = take_turns(machine, sum, trees::wins, |machine| {
        with_study(machine, sum, 1, |machine, study| {
            let parts = study.parts(machine, sum)?;
            let included = study.include(machine, parts.iter().map(|part| part.0))?;
            Ok(included.map(|()| study.quotient.product(&parts).is_some_and(|it| !study.quotient.monoid().is_lost(it))))
        })
    })?;
    Ok((Outcome::win_if(wins), method))
}

pub fn by_forms(machine: &mut Machine, sum: Position) -> Result<Outcome> {
    trees::wins(machine, sum).map(Outcome::win_if)
}

/// The misère nim value of what is inside `misere`.
pub fn nim_value(machine: &mut Machine, sum: Position) -> Result<Word> {
    Ok(misere_values(machine, sum, "misère nim value", false)?.value(0))
}

pub fn genus(machine: &mut Machine, sum: Position) -> Result<Genus> {
    misere_values(machine, sum, "genus", true)
}

/// Unless `is_whole`, only the first value of the genus need be right.
fn misere_values(machine: &mut Machine, sum: Position, wanted: &str, is_whole: bool) -> Result<Genus> {
    admit(machine, sum, wanted)?;
    // The fewer values a quotient tells apart, the more likely it is to be finite. Its order is above its largest value,
    // so its limit ends the doubling.
    let mut cap = if is_whole { 4 } else { 2 };
    let by_quotient = |machine: &mut Machine| loop {
        let genus = with_study(machine, sum, cap, |machine, study| {
            let parts = study.parts(machine, sum)?;
            study.run(machine, |quotient, forms, meter| quotient.genus(&parts, is_whole, forms, meter))
        });
        match genus?.transpose() {
            Some(genus) => return Ok(genus),
            None => cap *= 2,
        }
    };
    let method = plan::choose(Question::Genus, Facts::of_position(machine, sum), &machine.strategy);
    let (genus, method) = ending(machine, wanted, |machine| match method {
        Some(Method::MisereNim) => {
            let (xor, has_large_heap) = nim_totals(machine, sum);
            Ok((Genus::of_nim(xor, has_large_heap), Method::MisereNim))
        }
        Some(Method::Quotient) => take_turns(machine, sum, trees::genus, by_quotient),
        _ => Ok((trees::genus(machine, sum)?, Method::Genus)),
    })?;
    machine.note(if method == Method::MisereSearch { Method::Genus } else { method });
    Ok(genus)
}

/// Refuses a position for which the misère theory of sums has no meaning.
pub(super) fn admit(machine: &Machine, position: Position, wanted: &str) -> Result<()> {
    let (positions, name) = (&machine.store.positions, || machine.store.brief_position(position));
    if super::inside(machine, position) != position {
        let error = Diagnostic::new(format!("`{}` has no {wanted}", name()));
        return Err(error.help("leave out `misere`: the question is about misère play already").into());
    }
    refuse(machine, position, wanted)?;
    let features = positions.features(position);
    let obstacle = features.solitary().or(features.has(Features::SIDES).then_some("sides"));
    let why = match obstacle.or(features.has(Features::WIN).then_some("`win` or `victory`")) {
        _ if position == Position::VICTORY => "the game is over".into(),
        Some(construct) => format!("its game has {construct}"),
        None => return Ok(()),
    };
    let error = Diagnostic::new(format!("`{}` has no {wanted}: {why}", name()));
    let note = "that is defined for impartial games which end only when there is no move";
    Err(error.note(note).help("ask for the `outcome` of its `misere`").into())
}

/// Runs work for which play must end.
pub(super) fn ending<T>(
    machine: &mut Machine,
    wanted: &str,
    work: impl FnOnce(&mut Machine) -> Result<T>,
) -> Result<T> {
    machine.isolated(work).map_err(|fault| fault.lacking(wanted).into_error())
}

fn take_turns<T>(
    machine: &mut Machine,
    sum: Position,
    search: fn(&mut Machine, Position) -> Result<T>,
    mut by_quotient: impl FnMut(&mut Machine) -> Result<Limited<T>>,
) -> Result<(T, Method)> {
    if !is_searchable(machine, sum)? {
        return Ok((by_quotient(machine)??, Method::Quotient));
    }
    let (mut searched, mut turn) = (machine.strategy.thresholds.before_quotient, FIRST_TURN);
    let limit = loop {
        if searched > 0
            && let Some(answer) = machine.take_turn(searched, |machine| search(machine, sum))?
        {
            return Ok((answer, Method::MisereSearch));
        }
        match machine.take_turn(turn, &mut by_quotient)? {
            Some(Ok(answer)) => return Ok((answer, Method::Quotient)),
            Some(Err(limit)) => break limit,
            None => (searched, turn) = (turn.saturating_mul(4), turn.saturating_mul(2)),
        }
    };
    let answer = search(machine, sum).map_err(|fault| match fault.cause() {
        Cause::Stopped(_) => [limit.message.clone()].into_iter().chain(limit.notes.clone()).fold(fault, Fault::noting),
        _ => fault,
    });
    Ok((answer?, Method::MisereSearch))
}

/// Whether the parts of a sum and their moves can be listed at all.
fn is_searchable(machine: &mut Machine, sum: Position) -> Result<bool> {
    let mut parts: Word = 0;
    for (part, copies) in machine.store.positions.terms(sum) {
        parts = parts.saturating_add(copies);
        if let Some((_, size)) = as_heap(machine, part).filter(|heap| heap.1 > LARGEST_SEARCHED[0])
            && let Some(rules) = heaps::regular_rules(machine, part)?
            && size > LARGEST_SEARCHED[usize::from(rules.splits.is_empty())]
        {
            return Ok(false);
        }
    }
    Ok(parts <= MOST_SEARCHED_PARTS)
}

/// The rules that have put a heap of this sum into its quotient, and a heap before which the images repeat.
pub fn rules_of(machine: &mut Machine, sum: Position, heap: Position) -> Result<Option<(HeapRules, Word)>> {
    let facts = Facts::of_position(machine, sum) | Facts::ENDS;
    if !plan::chooses(Method::Quotient, Question::Misere, facts, &machine.strategy) || is_searchable(machine, sum)? {
        return Ok(None);
    }
    let rules = with_study(machine, sum, 1, |machine, study| {
        let parts = machine.isolated(|machine| study.parts(machine, sum))?;
        Ok(study.include(machine, parts.iter().map(|part| part.0))?.map(|()| {
            let (heaps, _) = study.family_of(machine, heap).filter(|(heaps, size)| *size >= heaps.end)?;
            Some((heaps.rules.clone(), heaps.base + study.quotient.family(heaps.number).images().len() as Word))
        }))
    });
    Ok(rules??)
}
