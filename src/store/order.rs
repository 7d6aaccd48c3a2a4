//! The order of values: numbers by size, lists and tuples lexicographically, positions by name and then arguments.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::{Position, PositionView, Store, Term, Terms};
use crate::ir::{Kind, Shape, Type, Word};
use crate::limits::Stopped;
use crate::platform::stack;
use crate::theory::partisan::Value;

impl Store {
    /// Compares sequences of items whose words have these kinds, over and over.
    pub fn compare(&self, kinds: &[Kind], a: &[Word], b: &[Word]) -> Ordering {
        for ((&a, &b), kind) in a.iter().zip(b).zip(kinds.iter().cycle()) {
            let order = match kind {
                _ if a == b => Ordering::Equal,
                Kind::Number => a.cmp(&b),
                Kind::Value => self.values.compare_structure(Value(a as u32), Value(b as u32)),
                Kind::Position => self.compare_positions(Position(a), Position(b)),
                Kind::Counted => self.compare_lists(a, b),
            };
            if order.is_ne() {
                return order;
            }
        }
        a.len().cmp(&b.len())
    }

    /// Compares two lists, strings or maps of one type.
    #[inline]
    pub fn compare_lists(&self, a: Word, b: Word) -> Ordering {
        match self.lists.shape(a) {
            Shape { kinds, key_width: 0, .. } if *kinds == [Kind::Number] => {
                self.lists.words(a).cmp(self.lists.words(b))
            }
            Shape { kinds, .. } => self.compare(kinds, &self.in_order(a), &self.in_order(b)),
        }
    }

    /// The words of a list, or of a map's entries in key order.
    pub fn in_order(&self, list: Word) -> Cow<'_, [Word]> {
        let shape = self.lists.shape(list);
        let order = |a: &&[Word], b: &&[Word]| self.compare(&shape.kinds, &a[..shape.key_width], &b[..shape.key_width]);
        if shape.key_width == 0 || self.lists.items(list).is_sorted_by(|a, b| order(a, b).is_lt()) {
            return Cow::Borrowed(self.lists.words(list));
        }
        let mut entries: Vec<&[Word]> = self.lists.items(list).collect();
        entries.sort_unstable_by(order);
        Cow::Owned(entries.concat())
    }

    /// The words of the list that a key stands for; a key of any other type is its own word.
    pub(super) fn key_words(&self, ty: &Type, key: Word) -> Cow<'_, [Word]> {
        if !ty.is_counted() {
            return Cow::Owned(vec![key]);
        }
        self.lists.words_of_key(key, &Shape::of(ty).kinds).unwrap_or_else(|list| self.in_order(list))
    }

    /// The distinct parts of a sum, as they print.
    pub fn ordered_terms(&self, position: Position) -> Terms {
        let mut terms = self.positions.terms(position);
        terms.sort_by(|a, b| self.compare_positions(a.0, b.0));
        terms
    }

    pub fn compare_positions(&self, a: Position, b: Position) -> Ordering {
        // Positions can be nested in each other's arguments without limit.
        let deeply = |compare: &dyn Fn() -> Ordering| {
            stack::deeper(compare).unwrap_or_else(|| {
                // The computation ends at the flag, so this order is never seen.
                self.stop.raise(Stopped::Memory);
                a.0.cmp(&b.0)
            })
        };
        match (self.positions.view(a), self.positions.view(b)) {
            _ if a == b => Ordering::Equal,
            (PositionView::Single(one, a), PositionView::Single(other, b))
                if one == other && self.positions.instance(one).game.has_plain_key() =>
            {
                a.cmp(b)
            }
            (PositionView::Sum, _) | (_, PositionView::Sum) => {
                deeply(&|| self.compare_sums(&self.ordered_terms(a), &self.ordered_terms(b)))
            }
            (a, b) => deeply(&|| self.rank(a).cmp(&self.rank(b)).then_with(|| self.compare_alike(a, b))),
        }
    }

    /// A sum compares as the list of its parts.
    fn compare_sums(&self, a: &[Term], b: &[Term]) -> Ordering {
        let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        match (&a[same..], &b[same..]) {
            ([a, ..], [b, ..]) if a.0 != b.0 => self.compare_positions(a.0, b.0),
            // Where the fewer copies run out, that sum either ends or goes on to a later part.
            ([a, rest @ ..], [b, ..]) if a.1 < b.1 => rest.len().cmp(&0).then(Ordering::Less),
            ([_, ..], [_, rest @ ..]) => 0.cmp(&rest.len()).then(Ordering::Greater),
            (a, b) => a.len().cmp(&b.len()),
        }
    }

    fn rank(&self, view: PositionView) -> (&str, Option<usize>) {
        match view {
            PositionView::Single(instance, _) => {
                let instance = self.positions.instance(instance);
                (&instance.game.name, Some(instance.game_id.0))
            }
            PositionView::Compound(compound, _) => (compound.name(), None),
            PositionView::Sum => ("sum", None),
            PositionView::Victory => ("victory", None),
        }
    }

    fn compare_alike(&self, a: PositionView, b: PositionView) -> Ordering {
        match (a, b) {
            (PositionView::Single(a, a_key), PositionView::Single(b, b_key)) => {
                let leaves = self.positions.instance(a).game.parameters.iter().flat_map(|p| p.ty.leaves());
                let pairs = self.positions.arguments(a, a_key).into_iter().zip(self.positions.arguments(b, b_key));
                leaves.zip(pairs).find(|(_, (a, b))| a != b).map_or(Ordering::Equal, |(ty, (a, b))| {
                    let kinds = if ty.is_counted() { Shape::of(ty).kinds } else { ty.kinds() };
                    self.compare(&kinds, &self.key_words(ty, a), &self.key_words(ty, b))
                })
            }
            (PositionView::Compound(_, a), PositionView::Compound(_, b)) => self.compare(&[Kind::Position], a, b),
            _ => Ordering::Equal,
        }
    }
}
