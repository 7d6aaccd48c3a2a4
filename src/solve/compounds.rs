//! Builds sums and the other compounds, and refuses those that have no meaning.

use super::Key;
use crate::diagnostic::Diagnostic;
use crate::ir::{Features, Heap, Word};
use crate::runtime::{Result, Runtime};
use crate::store::{Compound, Position, PositionView};

impl Runtime {
    /// The flat sum of any positions.
    pub fn sum(&mut self, positions: &[Word]) -> Result<Position> {
        let mut parts = Key::new();
        for &position in positions {
            match self.store.positions.view(Position(position)) {
                PositionView::Compound(Compound::Sum, inner) => parts.extend_from_slice(inner),
                _ => parts.push(position),
            }
        }
        if parts.len() > 1 {
            self.admit(&parts, true)?;
            if parts.contains(&Position::VICTORY.0) {
                return Ok(Position::VICTORY);
            }
        }
        Ok(self.store.positions.sum(&mut parts)?)
    }

    /// `misere`, `every` or `anti` of these positions.
    pub fn wrap(&mut self, wrapper: Compound, positions: &[Word]) -> Result<Position> {
        for position in positions.iter().map(|&word| Position(word)) {
            let (name, features) = (wrapper.name(), self.store.positions.features(position));
            let refusal =
                || Diagnostic::new(format!("`{}` cannot be inside `{name}`", self.store.brief_position(position)));
            if self.wrapper(position).is_some() {
                let help = "write the combination that you mean as a game of its own";
                return Err(refusal().note("`misere`, `every` and `anti` do not nest").help(help).into());
            }
            let barred = features.solitary().or(features.has(Features::WIN).then_some("`win` or `victory`"));
            let barred = barred.or((wrapper == Compound::Anti && features.has(Features::SIDES)).then_some("sides"));
            if let Some(construct) = barred.filter(|_| wrapper != Compound::Misere) {
                let why =
                    format!("its game, or one that it moves to, has {construct}, which has no meaning in `{name}`");
                return Err(refusal().note(why).help("write one game whose parameters hold all the parts").into());
            }
        }
        Ok(self.store.positions.compound(wrapper, positions)?)
    }

    /// Which of `misere`, `every` and `anti` a position is, if any.
    pub fn wrapper(&self, position: Position) -> Option<Compound> {
        match self.store.positions.view(position) {
            PositionView::Compound(compound, _) if compound != Compound::Sum => Some(compound),
            _ => None,
        }
    }

    /// The positions that a compound lists; a single position lists none.
    pub fn listed(&self, position: Position) -> Vec<Position> {
        match self.store.positions.view(position) {
            PositionView::Compound(_, parts) => parts.iter().map(|&part| Position(part)).collect(),
            _ => Vec::new(),
        }
    }

    /// The size of a built-in Nim heap.
    pub(super) fn nim_heap(&self, position: Position) -> Option<Word> {
        let PositionView::Single(instance, &[size]) = self.store.positions.view(position) else { return None };
        (self.store.positions.instance(instance).game.heap == Some(Heap::Nim)).then_some(size)
    }

    /// Refuses what cannot be moved to, or be a part of a sum if `in_sum`.
    pub(super) fn admit(&self, positions: &[Word], in_sum: bool) -> Result<()> {
        for position in positions.iter().map(|&word| Position(word)) {
            let name = || self.store.brief_position(position);
            if let Some(wrapper) = self.wrapper(position) {
                let (name, wrapper) = (name(), wrapper.name());
                let place = if in_sum { "a part of a sum" } else { "moved to" };
                let help =
                    format!("`{wrapper}` changes the rules of the whole game, so it goes outermost, in the query");
                return Err(Diagnostic::new(format!("`{name}` cannot be {place}")).help(help).into());
            }
            let barred = self.store.positions.features(position).barred_from_sums();
            let is_single = matches!(self.store.positions.view(position), PositionView::Single(..));
            if let Some(construct) = barred.filter(|_| in_sum && is_single) {
                let error = Diagnostic::new(format!("`{}` cannot be a part of a sum", name()));
                let why =
                    format!("its game, or one that it moves to, has {construct}, which has no agreed meaning in a sum");
                return Err(error.note(why).help("write one game whose parameters hold all the parts").into());
            }
        }
        Ok(())
    }
}
