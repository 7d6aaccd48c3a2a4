//! Finds the move that the user has typed: as its number, its label, or a position in the form that is printed.
//!
//! Positions are compared as text, so that those of a game that is not in scope can be typed too. Blanks and the order
//! of the parts of a sum do not matter.

use crate::ir::Type;
use crate::runtime::{Result, Runtime};
use crate::solve::{Menu, Move, Moves};
use crate::store::{Compound, Position};

/// The most moves of `anti` or `every` whose text is compared.
const MOST_COMPARED: u128 = 10_000;

pub enum Typed {
    Move(Move),
    Ambiguous,
    Unknown,
}

pub fn find(runtime: &mut Runtime, menu: &Menu, text: &str) -> Result<Typed> {
    let (count, text) = (runtime.count_moves(menu), squeezed(text));
    if let Ok(number) = text.trim_end_matches('.').parse::<u128>() {
        let is_listed = (1..=count).contains(&number);
        return Ok(if is_listed { Typed::Move(runtime.numbered_move(menu, number - 1)?) } else { Typed::Unknown });
    }
    let mut numbers = Vec::new();
    if matches!(runtime.wrapper(menu.position), Some(Compound::Anti | Compound::Every)) {
        for number in 0..count.min(MOST_COMPARED) {
            let choice = runtime.numbered_move(menu, number)?.choice;
            if has_label(choice.label.as_deref(), &text) || printed(runtime, choice.position)? == text {
                numbers.push(number);
            }
        }
    }
    if numbers.is_empty() && runtime.wrapper(menu.position) != Some(Compound::Every) {
        numbers = by_parts(runtime, menu, &text)?;
    }
    let Some((&first, others)) = numbers.split_first() else { return Ok(Typed::Unknown) };
    let first = runtime.numbered_move(menu, first)?;
    for &number in others {
        let (one, other) = (&first.choice, runtime.numbered_move(menu, number)?.choice);
        if (one.position, one.gain, one.again) != (other.position, other.gain, other.again) {
            return Ok(Typed::Ambiguous);
        }
    }
    Ok(Typed::Move(first))
}

/// The number under which a move is listed, if that is easily found.
pub fn number_of(runtime: &mut Runtime, menu: &Menu, wanted: &Move) -> Result<Option<u128>> {
    let numbers = if runtime.wrapper(menu.position) == Some(Compound::Every) {
        (0..runtime.count_moves(menu).min(MOST_COMPARED)).collect()
    } else {
        let (from, to) = (printed(runtime, wanted.from)?, printed(runtime, wanted.to)?);
        leading_to(runtime, menu, Some(&from), &terms(&to))?
    };
    for number in numbers {
        let (listed, wanted) = (runtime.numbered_move(menu, number)?.choice, &wanted.choice);
        if (listed.position, listed.gain, listed.again, &listed.label)
            == (wanted.position, wanted.gain, wanted.again, &wanted.label)
        {
            return Ok(Some(number));
        }
    }
    Ok(None)
}

/// Reads the text as a label, as `part -> result`, as the whole position after the move, or as the result alone.
fn by_parts(runtime: &mut Runtime, menu: &Menu, text: &str) -> Result<Vec<u128>> {
    let (mut first, mut labelled) = (0, Vec::new());
    for group in &menu.groups {
        if let Moves::Listed(choices) = &group.moves {
            let fitting = (first..).zip(choices).filter(|(_, choice)| has_label(choice.label.as_deref(), text));
            labelled.extend(fitting.map(|(number, _)| number));
        }
        first += group.count();
    }
    if !labelled.is_empty() {
        return Ok(labelled);
    }
    if let Some((from, to)) = text.split_once("->") {
        return leading_to(runtime, menu, Some(from), &terms(to));
    }
    let is_misere = runtime.wrapper(menu.position) == Some(Compound::Misere);
    let inner = text.strip_prefix("misere(").and_then(|rest| rest.strip_suffix(')')).filter(|_| is_misere);
    let typed = terms(inner.unwrap_or(text));
    let (mut added, mut gone) = (typed.clone(), Vec::new());
    for &part in &menu.parts {
        let part = printed(runtime, part)?;
        match added.iter().position(|term| *term == part) {
            Some(index) => drop(added.remove(index)),
            None => gone.extend(Some(part).filter(|part| part != "nim(0)")),
        }
    }
    let as_whole =
        if let [from] = gone.as_slice() { leading_to(runtime, menu, Some(from), &added)? } else { Vec::new() };
    if as_whole.is_empty() { leading_to(runtime, menu, None, &typed) } else { Ok(as_whole) }
}

/// The numbers of the moves that turn the part `from`, or any part, into these terms.
fn leading_to(runtime: &Runtime, menu: &Menu, from: Option<&str>, to: &[&str]) -> Result<Vec<u128>> {
    let (mut next, mut numbers) = (0, Vec::new());
    for group in &menu.groups {
        let first = next;
        next += group.count();
        if from.is_some() && from != Some(&printed(runtime, menu.parts[group.index])?) {
            continue;
        }
        match &group.moves {
            Moves::Nim(size) => {
                let left = match to {
                    [] => Some(0),
                    [heap] => heap.strip_prefix("nim(").and_then(|rest| rest.strip_suffix(')')?.parse().ok()),
                    _ => None,
                };
                numbers.extend(
                    left.filter(|left| (0..*size).contains(left)).map(|left| first + (size - 1 - left) as u128),
                );
            }
            Moves::Listed(choices) => {
                for (number, choice) in (first..).zip(choices) {
                    numbers.extend((terms(&printed(runtime, choice.position)?) == to).then_some(number));
                }
            }
        }
    }
    Ok(numbers)
}

fn has_label(label: Option<&str>, text: &str) -> bool {
    label.is_some_and(|label| squeezed(label).to_lowercase() == text.to_lowercase())
}

fn printed(runtime: &Runtime, position: Position) -> Result<String> {
    Ok(squeezed(&runtime.store.export(&Type::Position, &[position.0])?.to_string()))
}

/// The text without its blanks, but for one between two words or numbers.
fn squeezed(text: &str) -> String {
    let mut squeezed = String::new();
    for piece in text.split_whitespace() {
        if squeezed.ends_with(char::is_alphanumeric) && piece.starts_with(char::is_alphanumeric) {
            squeezed.push(' ');
        }
        squeezed.push_str(piece);
    }
    squeezed
}

/// The terms of a sum, sorted.
fn terms(sum: &str) -> Vec<&str> {
    let mut depth = 0;
    let divides = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == '+' && depth == 0
    };
    let mut terms: Vec<&str> = sum.split(divides).filter(|term| *term != "nothing").collect();
    terms.sort_unstable();
    terms
}
