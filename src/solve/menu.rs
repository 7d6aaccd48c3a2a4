//! The moves of a position as a person reads them: numbered, labelled, and each with the part that it changes.
//!
//! A move is built only when it is asked for, so a Nim heap may be huge and a sum long. Of equal parts of a
//! sum, one is listed.

use hashbrown::HashSet;

use super::{Choice, Detail};
use crate::data::Side;
use crate::ir::{Ending, Word};
use crate::runtime::{End, Result, Runtime};
use crate::store::{Compound, Position, PositionView};

pub struct Menu {
    pub position: Position,
    pub parts: Vec<Position>,
    pub groups: Vec<Group>,
    pub ending: Option<End>,
}

/// The moves of one part.
pub struct Group {
    /// Where the part is among the menu's.
    pub index: usize,
    pub moves: Moves,
}

pub enum Moves {
    /// Those of a built-in Nim heap of this size. The first takes one counter.
    Nim(Word),
    Listed(Vec<Choice>),
}

/// A move that turns the part `from` into `to`. Its choice leads to the whole position.
#[derive(Clone)]
pub struct Move {
    pub from: Position,
    pub to: Position,
    pub choice: Choice,
}

impl Group {
    pub fn count(&self) -> u128 {
        match &self.moves {
            Moves::Nim(size) => *size as u128,
            Moves::Listed(choices) => choices.len() as u128,
        }
    }
}

impl Runtime {
    /// The parts that a player sees: those of a sum, of the sum inside `misere`, or those that are listed.
    pub fn visible_parts(&self, position: Position) -> Vec<Position> {
        match self.wrapper(position) {
            Some(Compound::Misere) => self.store.ordered_parts(self.listed(position)[0]),
            Some(_) => self.listed(position),
            None => self.store.ordered_parts(position),
        }
    }

    pub fn menu(&mut self, position: Position, side: Side) -> Result<Menu> {
        self.menu_of(position, side, |_, _| Ok(true))
    }

    /// A menu of only those parts that are `wanted`.
    pub(super) fn menu_of(
        &mut self,
        position: Position,
        side: Side,
        mut wanted: impl FnMut(&mut Runtime, Position) -> Result<bool>,
    ) -> Result<Menu> {
        let (wrapper, mut seen) = (self.wrapper(position), HashSet::new());
        let mut menu = Menu { position, parts: self.visible_parts(position), groups: Vec::new(), ending: None };
        if wrapper == Some(Compound::Anti)
            && let ending @ Some(_) = self.anti_ending(position)?
        {
            return Ok(Menu { ending, ..menu });
        }
        for (index, &part) in menu.parts.iter().enumerate() {
            self.stop.check()?;
            if !(matches!(wrapper, Some(Compound::Anti | Compound::Every)) || seen.insert(part)) || !wanted(self, part)?
            {
                continue;
            }
            let moves = match self.nim_heap(part) {
                Some(size) => Moves::Nim(size),
                None => {
                    let options = self.options(part, side, Detail::Labelled)?;
                    if options.ending.is_some_and(|end| end.ending != Ending::Lose || menu.parts.len() == 1) {
                        return Ok(Menu { ending: options.ending, groups: Vec::new(), ..menu });
                    }
                    Moves::Listed(options.moves)
                }
            };
            menu.groups.extend(Some(Group { index, moves }).filter(|group| group.count() > 0));
        }
        Ok(menu)
    }

    /// The number of moves, or the largest `u128` if there are more.
    pub fn count_moves(&self, menu: &Menu) -> u128 {
        let counts = menu.groups.iter().map(Group::count);
        match self.wrapper(menu.position) {
            Some(Compound::Every) => counts.reduce(u128::saturating_mul).unwrap_or(0),
            _ => counts.sum(),
        }
    }

    /// The move with this number, from 0 on. There must be one.
    pub fn numbered_move(&mut self, menu: &Menu, mut number: u128) -> Result<Move> {
        if self.wrapper(menu.position) == Some(Compound::Every) {
            let mut picks = Vec::new();
            for group in menu.groups.iter().rev() {
                picks.push(self.move_in_part(menu, group, number % group.count())?);
                number /= group.count();
            }
            picks.reverse();
            return self.move_in_every_part(menu, picks);
        }
        for group in &menu.groups {
            if number < group.count() {
                let choice = self.move_in_part(menu, group, number)?;
                return self.whole_move(menu, group, choice);
            }
            number -= group.count();
        }
        unreachable!("the number is below the count of moves")
    }

    /// One of a group's moves, as a move of its part alone.
    pub fn move_in_part(&mut self, menu: &Menu, group: &Group, number: u128) -> Result<Choice> {
        match (&group.moves, self.store.positions.view(menu.parts[group.index])) {
            (Moves::Listed(choices), _) => Ok(choices[number as usize].clone()),
            (&Moves::Nim(size), PositionView::Single(instance, _)) => {
                let position = self.store.position(instance, &[size - 1 - number as Word])?;
                Ok(Choice { position, gain: 0, again: false, label: None })
            }
            (Moves::Nim(_), _) => unreachable!("a Nim heap is a single position"),
        }
    }

    pub(super) fn whole_move(&mut self, menu: &Menu, group: &Group, choice: Choice) -> Result<Move> {
        let mut words: Vec<Word> = menu.parts.iter().map(|part| part.0).collect();
        words[group.index] = choice.position.0;
        let position = match self.wrapper(menu.position) {
            None => self.sum(&words)?,
            Some(Compound::Misere) => {
                let sum = self.sum(&words)?;
                self.store.positions.compound(Compound::Misere, &[sum.0])?
            }
            Some(wrapper) => self.store.positions.compound(wrapper, &words)?,
        };
        Ok(Move { from: menu.parts[group.index], to: choice.position, choice: Choice { position, ..choice } })
    }

    /// The move of `every` that is made of one move from each group.
    pub(super) fn move_in_every_part(&mut self, menu: &Menu, picks: Vec<Choice>) -> Result<Move> {
        let mut words: Vec<Word> = menu.parts.iter().map(|part| part.0).collect();
        menu.groups.iter().zip(&picks).for_each(|(group, pick)| words[group.index] = pick.position.0);
        let position = self.store.positions.compound(Compound::Every, &words)?;
        let label = picks.into_iter().map(|pick| pick.label).collect::<Option<Vec<_>>>().map(|all| all.join(", "));
        Ok(Move { from: menu.position, to: position, choice: Choice { position, gain: 0, again: false, label } })
    }

    /// Finds the part that a move of the whole position changes.
    pub fn locate_move(&mut self, position: Position, choice: Choice) -> Result<Move> {
        let (before, mut after) = (self.visible_parts(position), self.visible_parts(choice.position));
        let changed = match self.wrapper(position) {
            Some(Compound::Every) => None,
            Some(Compound::Anti) => before.into_iter().zip(after).find(|(from, to)| from != to),
            _ => {
                let mut gone = Vec::new();
                after.reverse();
                for part in before {
                    match after.iter().rposition(|&other| other == part) {
                        Some(index) => drop(after.remove(index)),
                        None => gone.push(part),
                    }
                }
                let added: Vec<Word> = after.iter().map(|part| part.0).collect();
                if let [from] = gone[..] { Some((from, self.sum(&added)?)) } else { None }
            }
        };
        let (from, to) = changed.unwrap_or((position, choice.position));
        Ok(Move { from, to, choice })
    }
}
