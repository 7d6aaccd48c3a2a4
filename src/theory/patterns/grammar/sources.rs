//! The numbers and the lists of numbers that each type of variable gives.

use super::{Column, Grammar, List};
use crate::theory::patterns::expression::{Binary, Expr};
use crate::theory::patterns::feature::{Feature, Form};
use crate::theory::patterns::functions::graphs::*;
use crate::theory::patterns::functions::numbers::*;
use crate::theory::patterns::functions::*;
use crate::theory::patterns::periods;
use crate::theory::patterns::samples::{Datum, Shape};

/// The items of a sequence are told apart as letters if there are at most this many.
const MOST_LETTERS: usize = 4;

/// What it costs to turn a number into a list.
const EXPANSION_COST: u32 = 4;

impl Grammar<'_> {
    /// Adds the features that need no list. Returns the integer variables, and the lists that there are to be folded.
    pub(super) fn sources(&mut self) -> (Vec<Column>, Vec<List>) {
        let [mut numbers, flags, texts, sequences, graphs] =
            [Shape::Int, Shape::Bool, Shape::Text, Shape::List, Shape::Edges].map(|shape| self.arguments(shape));
        let has_lists = numbers.len() + flags.len() < self.samples.variables.len();
        for number in &mut numbers {
            self.keep(&Column { cost: 2, ..number.clone() });
            number.cost = 0;
        }
        flags.iter().for_each(|flag| drop(self.add(&AS_NUMBER, &[flag], 2)));
        for (formula, cost) in periods::residues(self.samples) {
            let values = self.probes.iter().map(|probe| formula.value(&probe.0)).collect::<Option<_>>();
            values.into_iter().for_each(|values| self.keep(&Column { feature: formula.clone(), cost, values }));
        }

        let mut lists = Vec::new();
        for sequence in &sequences {
            lists.push(List { column: sequence.clone(), is_ordered: true });
            lists.extend(self.letters(sequence, Shape::List));
            numbers.iter().for_each(|index| drop(self.add(&ITEM, &[sequence, index], 4)));
        }
        for text in &texts {
            lists.extend(self.text(text));
            lists.extend(self.letters(text, Shape::Text));
        }
        for (group, is_text) in [(&sequences, false), (&texts, true)] {
            for (first, second) in pairs(group) {
                self.zip(first, second, 1, is_text);
                self.add_flag(&SAME, &[first, second], 3);
                if let Some(mirrored) = self.apply(&REVERSED, &[second], 0) {
                    self.add_flag(&SAME, &[first, &mirrored], 4);
                }
            }
        }
        for edges in &graphs {
            lists.extend(self.graph(edges, &numbers, &sequences).unwrap_or_default());
        }
        if !has_lists && numbers.len() > 2 {
            let heaps = self.apply(&LISTS[numbers.len() - 2], &numbers.iter().collect::<Vec<_>>(), 3);
            lists.extend(heaps.map(|column| List { column, is_ordered: false }));
        }
        let cost = EXPANSION_COST + numbers.len().saturating_sub(1) as u32 + 2 * u32::from(has_lists);
        for number in &numbers {
            lists.extend(self.expansions(number, &numbers, cost));
        }
        (numbers, lists)
    }

    fn arguments(&self, shape: Shape) -> Vec<Column> {
        let places = self.samples.places(shape);
        let column = |&place: &usize| Column {
            feature: Feature::argument(place),
            cost: u32::from(places.len() > 1),
            values: self.probes.iter().map(|probe| probe.0[place].clone()).collect(),
        };
        places.iter().map(column).collect()
    }

    fn literal(&self, datum: Datum, text: String) -> Column {
        let values = vec![datum.clone(); self.probes.len()];
        Column { feature: Feature::new(Form::Literal(datum, text), Vec::new()), cost: 0, values }
    }

    fn constant(&self, value: i64) -> Column {
        self.literal(Datum::Number(value), value.to_string())
    }

    fn computed(&mut self, body: Expr, operand: &Column) -> Option<Column> {
        self.make(Form::Compute(body), &[operand], 0)
    }

    /// The digits, factors and Fibonacci terms of a number.
    fn expansions(&mut self, number: &Column, numbers: &[Column], cost: u32) -> Vec<List> {
        let mut columns = Vec::new();
        for (base, more) in [(2, 1), (3, 1), (10, 1), (4, 2)] {
            columns.extend(self.apply(&DIGITS, &[number, &self.constant(base)], cost + more));
        }
        for base in numbers.iter().filter(|other| other.feature != number.feature) {
            columns.extend(self.apply(&DIGITS, &[number, base], cost));
            if let Some(next) = self.computed(Expr::variable(0) + 1, base) {
                columns.extend(self.apply(&DIGITS, &[number, &next], cost + 1));
            }
        }
        columns.extend(self.apply(&FIBONACCI_TERMS, &[number], cost));
        let is_positive = number.values.iter().all(|value| value.number() > 0);
        let positive = if is_positive {
            Some(number.clone())
        } else {
            self.computed(Expr::variable(0).with(Binary::Max, 1), number)
        };
        // Large numbers take too long to factor.
        if let Some(positive) = positive.filter(|it| it.values.iter().all(|value| value.number() < 1 << 32)) {
            columns.extend(self.apply(&DIVISORS, &[&positive], cost + 2));
            if let Some(factors) = self.apply(&FACTORS, &[&positive], cost - 1) {
                for end in [&FIRST_OR_ZERO, &LAST_OR_ZERO] {
                    if let Some(prime) = self.apply(end, &[&factors], 0) {
                        self.add(&PRIME_RANK, &[&prime], cost + 5);
                    }
                }
                columns.push(factors);
            }
        }
        columns.into_iter().map(|column| List { column, is_ordered: true }).collect()
    }

    fn text(&mut self, text: &Column) -> Vec<List> {
        self.add(&LENGTH, &[text], text.cost + 2);
        if let [Some(first), Some(last)] = [&FIRST, &LAST].map(|end| self.apply(end, &[text], 0)) {
            self.add_flag(&SAME, &[&first, &last], text.cost + 3);
            [first, last].iter().for_each(|end| drop(self.add(&CODE, &[end], text.cost + 6)));
        } else {
            self.add_flag(&ENDS_ALIKE, &[text], text.cost + 3);
        }
        self.with_itself(text, true);
        let views = [(&RUN_LENGTHS, 2, true), (&MULTIPLICITIES, 2, false), (&DIGIT_VALUES, 3, true), (&CODES, 5, true)];
        let view = |(function, cost, is_ordered)| {
            self.apply(function, &[text], text.cost + cost).map(|column| List { column, is_ordered })
        };
        views.into_iter().filter_map(view).collect()
    }

    /// For a sequence with few distinct items: where each of them is, and how often each short pattern occurs.
    fn letters(&mut self, sequence: &Column, shape: Shape) -> Vec<List> {
        let Form::Argument(place) = *sequence.feature.form() else { return Vec::new() };
        let mut alphabet = self.samples.alphabet(place);
        if alphabet.len() > MOST_LETTERS {
            alphabet.truncate(if shape == Shape::Text { MOST_LETTERS } else { 0 });
        }
        let (cost, mut columns) = (sequence.cost + u32::from(alphabet.len() > 2), Vec::new());
        for &code in &alphabet {
            let letter = Column { feature: Feature::letter(shape, code), ..self.constant(code) };
            let (operands, is_letter) =
                ([sequence, &letter], || Expr::variable(0).with(Binary::Equal, Expr::variable(1)));
            self.test(is_letter(), 1, &operands, cost + 1, true);
            if let Some(backwards) = self.apply(&REVERSED, &[sequence], 0) {
                self.test(is_letter(), 1, &[&backwards, &letter], cost + 2, true);
            }
            for end in [&STARTS_WITH, &ENDS_WITH].into_iter().filter(|_| shape == Shape::Text) {
                self.add_flag(end, &[sequence, &letter], cost + 3);
            }
            for (function, more) in [(&RUNS_OF, 2), (&MARKS, 4), (&SIGNS, 3)] {
                columns.extend(self.apply(function, &operands, cost + more));
            }
            for shift in [0, 1] {
                columns.extend(self.each(Expr::variable(2) + shift, Some(is_letter()), 1, &operands, cost + 3));
            }
        }
        let mut patterns: Vec<Vec<i64>> = alphabet.iter().map(|&code| vec![code]).collect();
        for length in 2..=3 {
            patterns =
                patterns.iter().flat_map(|start| alphabet.iter().map(|&code| [&start[..], &[code]].concat())).collect();
            for pattern in &patterns {
                let more = 2 + length as u32 + u32::from(runs(pattern).count() > 1);
                let datum: Datum = pattern.iter().copied().collect();
                let pattern = self.literal(datum.clone(), shape.literal(&datum));
                self.add(&WINDOWS, &[sequence, &pattern, &self.constant(length)], cost + more);
            }
        }
        columns.into_iter().map(|column| List { column, is_ordered: true }).collect()
    }

    /// The lists that a graph gives. Its vertices are numbered from 0 or 1, and integer variables may be among them.
    fn graph(&mut self, edges: &Column, numbers: &[Column], weights: &[Column]) -> Option<Vec<List>> {
        let count = self.add(&EDGES, &[edges], edges.cost + 2)?;
        let mut lists: Vec<Column> =
            [&FIRST_ENDS, &SECOND_ENDS].into_iter().filter_map(|ends| self.apply(ends, &[edges], 6)).collect();
        let is_from_one = edges.values.iter().flat_map(Datum::items).min() == Some(&1);
        let edges = if is_from_one { self.apply(&FROM_ZERO, &[edges], 0)? } else { edges.clone() };
        let mut sizes: Vec<Column> = numbers.to_vec();
        sizes.extend(self.apply(&VERTICES, &[&edges], 0));
        let of_tree = self.computed(Expr::variable(0) + 1, &count)?;
        if sizes.last().is_some_and(|named| named.values == of_tree.values) {
            sizes.insert(numbers.len(), of_tree);
        }
        let (size, graph) = sizes.into_iter().find_map(|size| {
            let graph = self.apply(&ADJACENCY, &[&size, &edges], 0)?;
            Some((size, graph))
        })?;
        self.keep(&Column { cost: 3, ..size.clone() });

        let mut vertices = Vec::new();
        for number in numbers.iter().filter(|number| number.feature != size.feature) {
            vertices.extend(if is_from_one {
                self.computed(Expr::variable(0) - 1, number)
            } else {
                Some(number.clone())
            });
        }
        let is_vertex = |vertex: &Column| {
            vertex.values.iter().zip(&size.values).all(|(v, n)| (0..n.number()).contains(&v.number()))
        };
        vertices.retain(is_vertex);
        let cost = if vertices.is_empty() { 0 } else { 2 };
        let last = self.computed(Expr::variable(0) - 1, &size)?;
        let fixed = [(self.constant(0), cost), (self.constant(1), cost + 1), (last, cost + 1)];
        vertices.extend(fixed.map(|(vertex, cost)| Column { cost, ..vertex }));

        self.add(&UNMATCHED, &[&graph], 3);
        lists.extend(self.apply(&COMPONENT_SIZES, &[&graph], 2));
        let covered = self.apply(&ESSENTIAL, &[&graph], 0);
        let mut by_vertex: Vec<Column> = self.apply(&DEGREES, &[&graph], 2).into_iter().collect();
        for vertex in &vertices {
            self.add(&REACHED, &[&graph, vertex], vertex.cost + 3);
            covered.iter().for_each(|covered| self.add_flag(&CONTAINS, &[covered, vertex], vertex.cost + 4));
            by_vertex.extend(self.apply(&DISTANCES, &[&graph, vertex], vertex.cost + 2));
            for function in &UPWARD {
                by_vertex.extend(self.apply(function, &[&graph, vertex], vertex.cost + 4));
            }
        }
        // In a tree, the vertex that is farthest from any other is an end of a longest path.
        if let Some(depths) = self.apply(&DISTANCES, &[&graph, &self.constant(0)], 0)
            && let Some(farthest) = self.apply(&PLACE_OF_MAX, &[&depths], 0)
        {
            lists.extend(self.apply(&DISTANCES, &[&graph, &farthest], 3));
        }
        for (list, vertex) in by_vertex.iter().flat_map(|list| vertices.iter().map(move |vertex| (list, vertex))) {
            self.add(&ITEM, &[list, vertex], list.cost + vertex.cost + 1);
        }
        let near: Vec<Column> = by_vertex.iter().filter(|list| list.cost <= 4).chain(weights).cloned().collect();
        for (first, second) in pairs(&near) {
            self.zip(first, second, first.cost.max(second.cost) + first.cost.min(second.cost) / 2, false);
        }
        lists.extend(by_vertex);
        Some(lists.into_iter().map(|column| List { column, is_ordered: false }).collect())
    }
}

fn pairs(columns: &[Column]) -> impl Iterator<Item = (&Column, &Column)> {
    columns.iter().enumerate().flat_map(|(index, second)| columns[..index].iter().map(move |first| (first, second)))
}
