//! Maps, tests and filters the items of a list: alone, or with a number, their index, or the items of another list.

use super::{Column, FILTERED_FOLDS, Grammar, List, MAPPED_FOLDS};
use crate::theory::patterns::expression::Binary::*;
use crate::theory::patterns::expression::{Expr, Unary};
use crate::theory::patterns::functions::{BEFORE_FIRST, COUNT, LEADING, REVERSED, SECOND_HALF, TAIL, TAIL_OR_EMPTY};

/// What it costs to keep only the items that pass a test.
const FILTER_COST: u32 = 3;

fn x() -> Expr {
    Expr::variable(0)
}

fn y() -> Expr {
    Expr::variable(1)
}

fn is_odd(number: Expr) -> Expr {
    (number % 2).with(Equal, 1)
}

fn alone() -> Vec<(Expr, u32)> {
    let mut rules = vec![
        (is_odd(x()), 2),
        ((x() % 2).with(Equal, 0), 2),
        (x().with(Equal, 0), 2),
        (x().with(Equal, 1), 2),
        (x().with(Greater, 1), 3),
        (x().with(Greater, 0), 3),
        (x().with(Equal, 2), 4),
        (x().with(Greater, 2), 4),
        (x().with(Less, 0), 4),
        (x() - 1, 3),
        (x() + 1, 4),
        (x() / 2, 4),
        ((x() + 1) / 2, 5),
        ((x() - 1) / 2, 5),
        (x().with(Min, 2), 6),
        (x().apply(Unary::Abs), 4),
        (x().apply(Unary::Square), 6),
        (x() * (x() - 1) / 2, 5),
        (x().apply(Unary::Popcount), 5),
        (x().apply(Unary::TrailingZeros), 5),
        (x().apply(Unary::BitLength), 5),
        (x().apply(Unary::PrimeFactors), 5),
        (x().with(BitAnd, x().apply(Unary::Negate)), 5),
        (x().with(Xor, x() - 1), 5),
    ];
    for modulus in 3..=6 {
        rules.extend([(x() % modulus, modulus as u32 + 1), ((x() - 1) % modulus, modulus as u32 + 3)]);
    }
    for (modulus, residue) in [3, 4].into_iter().flat_map(|modulus| (0..modulus).map(move |it| (modulus, it))) {
        rules.push(((x() % modulus).with(Equal, residue), modulus as u32 + 2));
    }
    rules
}

fn with_number() -> Vec<(Expr, u32)> {
    vec![
        (x().with(Equal, y()), 1),
        (x().with(Greater, y()), 2),
        (x().with(Less, y()), 2),
        (x().with(AtLeast, y()), 3),
        (x().with(Xor, y()).with(Less, x()), 3),
        ((x() % y()).with(Equal, 0), 4),
        (x() % y(), 3),
        (x() % (y() + 1), 3),
        (x() / y(), 3),
        ((x() - 1) / y(), 5),
        (x() - y(), 4),
        (x().with(Min, y()), 4),
        ((x() - y()).apply(Unary::Abs), 5),
    ]
}

fn with_index() -> Vec<(Expr, u32)> {
    vec![
        (x().with(Greater, y()), 4),
        (x().with(Equal, y()), 4),
        (x().with(Equal, y() + 1), 4),
        (x() - y(), 4),
        (x() + y(), 5),
        (x() * y(), 5),
        (x() * (y() + 1), 5),
        (x() % 2 * y(), 5),
        (x() % 2 * (y() + 1), 5),
        (is_odd(x() + y()), 6),
    ]
}

fn with_item() -> Vec<(Expr, u32)> {
    vec![
        (x().with(Equal, y()), 1),
        (x().with(NotEqual, y()), 1),
        (x().with(Less, y()), 2),
        (x().with(Greater, y()), 2),
        (x().with(AtMost, y()), 3),
        (x().with(AtLeast, y()), 3),
        (x() - y(), 3),
        (y() - x(), 3),
        (x() + y(), 3),
        (y() - x() - 1, 5),
        ((x() - y()).apply(Unary::Abs) - 1, 5),
        ((x() - y()).apply(Unary::Abs), 3),
        (x().with(Min, y()), 3),
        (x().with(Max, y()), 3),
        (x() * y(), 4),
        (x() % 2 * y(), 4),
        ((x() + 1) % 2 * y(), 5),
        (y() % 2 * x(), 4),
        ((y() + 1) % 2 * x(), 5),
        (x().with(Xor, y()), 4),
        (x() % (y() + 1), 5),
    ]
}

impl Grammar<'_> {
    /// The cost of each of the `numbers` is that of using it here.
    pub(super) fn map_all(&mut self, list: &List, numbers: &[Column]) {
        let List { column, is_ordered } = list;
        self.map(alone(), 1, &[column], column.cost, *is_ordered);
        for number in numbers {
            self.map(with_number(), 1, &[column, number], column.cost + number.cost, *is_ordered);
        }
        if *is_ordered {
            self.map(with_index(), 1, &[column], column.cost, true);
            self.with_itself(column, false);
        }
    }

    /// Pairs each item with the next, with its mirror image, and with the one half a list later.
    pub(super) fn with_itself(&mut self, list: &Column, is_text: bool) {
        let has_empty = list.values.iter().any(|value| value.items().is_empty());
        for function in [if has_empty { &TAIL_OR_EMPTY } else { &TAIL }, &REVERSED, &SECOND_HALF] {
            if let Some(other) = self.apply(function, &[list], list.cost + if is_text { 2 } else { 3 }) {
                self.zip(list, &other, other.cost, is_text);
            }
        }
    }

    /// Characters can only be compared.
    pub(super) fn zip(&mut self, first: &Column, second: &Column, cost: u32, is_text: bool) {
        for (rule, more) in with_item() {
            match rule.is_comparison() {
                true if is_text => self.test(rule, 2, &[first, second], cost + more, true),
                _ if is_text => {}
                _ => self.map(vec![(rule, more)], 2, &[first, second], cost, true),
            }
        }
    }

    fn map(&mut self, rules: Vec<(Expr, u32)>, lists: usize, operands: &[&Column], cost: u32, is_ordered: bool) {
        for (rule, more) in rules {
            if !rule.is_comparison() {
                if let Some(mapped) = self.each(rule, None, lists, operands, cost + more) {
                    self.fold(&mapped, &MAPPED_FOLDS);
                }
                continue;
            }
            self.test(rule.clone(), lists, operands, cost + more, is_ordered);
            for axis in 0..lists {
                let (item, filter) = (Expr::variable(axis), Some(rule.clone()));
                if let Some(kept) = self.each(item, filter, lists, operands, cost + more + FILTER_COST) {
                    self.fold(&kept, &FILTERED_FOLDS);
                }
            }
        }
    }

    /// Counts the items that pass a test, and finds the first that does or does not.
    pub(super) fn test(&mut self, test: Expr, lists: usize, operands: &[&Column], cost: u32, is_ordered: bool) {
        let Some(truths) = self.each(test, None, lists, operands, cost) else { return };
        self.add(&COUNT, &[&truths], cost + 1);
        if is_ordered {
            self.add(&LEADING, &[&truths], cost + 3);
            self.add(&BEFORE_FIRST, &[&truths], cost + 3);
        }
    }
}
