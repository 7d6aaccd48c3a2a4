//! Composes features from the variables, up to a limit on their cost.
//!
//! A number is a fold of a list. That list is a variable, or comes from a number or a graph; it may be seen through
//! views such as `sorted`, and its items may be mapped, tested or filtered. A cost is roughly a length in bits. Of the
//! lists that agree on all the probes, only the cheapest is taken further.

mod items;
mod sources;

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::expression::Expr;
use super::feature::{Each, Feature, Form};
use super::functions::*;
use super::lanes::Row;
use super::samples::{Datum, Sample, Samples};
use crate::limits::Stop;

type Priced = (&'static Function, u32);

/// The views that do not depend on the order of the items, and those that do.
static UNORDERED_VIEWS: [Priced; 5] =
    [(&SORTED, 2), (&DESCENDING, 2), (&MULTIPLICITIES, 2), (&DISTINCT, 3), (&BIT_COUNTS, 4)];
static ORDERED_VIEWS: [Priced; 15] = [
    (&GAPS, 2),
    (&EVEN_PLACES, 3),
    (&ODD_PLACES, 3),
    (&ALTERNATE_FROM_END, 3),
    (&REVERSED, 3),
    (&GAPS_FROM_ZERO, 3),
    (&RUN_LENGTHS, 3),
    (&SPACES, 4),
    (&TAIL, 4),
    (&FRONT, 4),
    (&PREFIX_SUMS, 4),
    (&FIRST_HALF, 5),
    (&SECOND_HALF, 5),
    (&PAIR_DIFFERENCES, 5),
    (&PAIR_XORS, 5),
];

/// Each fold with its cost, and what serves instead where the list may be too short.
type Fold = (&'static Function, u32, Option<&'static Function>);

static UNORDERED_FOLDS: [Fold; 7] = [
    (&SUM, 2, None),
    (&XOR, 2, None),
    (&MAX, 2, Some(&MAX_OR_ZERO)),
    (&MIN, 2, Some(&MIN_OR_ZERO)),
    (&GCD, 4, None),
    (&MEX, 4, None),
    (&POSITIVE_MEX, 5, None),
];
static ORDERED_FOLDS: [Fold; 9] = [
    (&FIRST, 3, Some(&FIRST_OR_ZERO)),
    (&LAST, 3, Some(&LAST_OR_ZERO)),
    (&SECOND, 4, None),
    (&LAST_BUT_ONE, 4, Some(&LAST_BUT_ONE_OR_ZERO)),
    (&ALTERNATING_SUM, 4, None),
    (&MIDDLE, 5, None),
    (&LOWER_MIDDLE, 5, None),
    (&PLACE_OF_MIN, 5, None),
    (&PLACE_OF_MAX, 5, None),
];

/// Those of a list whose items have been mapped, and of one that has been filtered and so may be empty.
static MAPPED_FOLDS: [Fold; 4] = [(&SUM, 1, None), (&XOR, 1, None), (&MAX, 2, Some(&MAX_OR_ZERO)), (&MIN, 2, None)];
static FILTERED_FOLDS: [Fold; 4] = [(&SUM, 1, None), (&XOR, 1, None), (&MAX_OR_ZERO, 1, None), (&MIN_OR_ZERO, 2, None)];

/// The most views that are applied one after another.
const DEEPEST_VIEW: usize = 3;

/// All pairs of items are taken only from lists that are no longer than this.
const LONGEST_PAIRED: usize = 40;

/// A feature that is a number, with its values on the probes.
pub(super) struct Atom {
    pub feature: Feature,
    pub cost: u32,
    pub row: Row,
}

/// A feature with its values on the probes.
#[derive(Clone)]
struct Column {
    feature: Feature,
    cost: u32,
    values: Vec<Datum>,
}

/// A list of numbers, and whether their order means anything.
#[derive(Clone)]
struct List {
    column: Column,
    is_ordered: bool,
}

struct Grammar<'a> {
    samples: &'a Samples,
    probes: &'a [&'a Sample],
    stop: &'a Stop,
    limit: u32,
    /// The items that may still be read.
    fuel: usize,
    atoms: Vec<Atom>,
    /// The least cost of each list so far, by its hash.
    seen: HashMap<u64, u32>,
}

/// The features that cost at most `limit`, cheapest first. There are fewer once `fuel` items have been read, or the
/// flag is raised.
pub(super) fn atoms(samples: &Samples, probes: &[&Sample], limit: u32, fuel: usize, stop: &Stop) -> Vec<Atom> {
    let mut grammar = Grammar { samples, probes, stop, limit, fuel, atoms: Vec::new(), seen: HashMap::default() };
    let (numbers, lists) = grammar.sources();
    let mut views = Vec::new();
    for list in lists {
        let own = grammar.summaries(&list);
        let operands: std::rc::Rc<[Column]> = numbers.iter().cloned().chain(own).collect();
        views.extend(grammar.views(list).into_iter().map(|view| (view, operands.clone())));
    }
    views.sort_by_key(|(view, _)| view.column.cost);
    views.iter().for_each(|(view, operands)| grammar.map_all(view, operands));
    grammar.atoms.sort_by_key(|atom| atom.cost);
    grammar.atoms
}

impl Grammar<'_> {
    /// A feature, if it is within the limit and has a value on every probe.
    fn make(&mut self, form: Form, operands: &[&Column], cost: u32) -> Option<Column> {
        if cost > self.limit || self.fuel == 0 || self.stop.check().is_err() {
            return None;
        }
        let mut values = Vec::with_capacity(self.probes.len());
        let mut data = Vec::new();
        for probe in 0..self.probes.len() {
            data.clear();
            data.extend(operands.iter().map(|operand| &operand.values[probe]));
            let value = form.combine(&data)?;
            let read = data.first().map_or(0, |first| first.items().len() + 4 * first.graph().len());
            self.fuel = self.fuel.checked_sub(4 + read + value.items().len()).or_else(|| {
                self.fuel = 0;
                None
            })?;
            values.push(value);
        }
        let feature = Feature::new(form, operands.iter().map(|operand| operand.feature.clone()).collect());
        Some(Column { feature, cost, values })
    }

    fn apply(&mut self, function: &'static Function, operands: &[&Column], cost: u32) -> Option<Column> {
        let is_hidden = self.samples.hidden.iter().any(|name| function.calls(name));
        if is_hidden { None } else { self.make(Form::Apply(function), operands, cost) }
    }

    /// A comprehension over the first `lists` operands, if it is new and leaves room for a fold.
    fn each(
        &mut self,
        body: Expr,
        filter: Option<Expr>,
        lists: usize,
        operands: &[&Column],
        cost: u32,
    ) -> Option<Column> {
        if cost >= self.limit {
            return None;
        }
        self.make(Form::Each(Each { body, filter, lists }), operands, cost).filter(|column| self.is_new(column))
    }

    fn is_new(&mut self, column: &Column) -> bool {
        let hash = FixedState::default().hash_one((&column.values, column.is_truths()));
        let least = self.seen.entry(hash).or_insert(u32::MAX);
        column.cost < std::mem::replace(least, column.cost.min(*least))
    }

    fn keep(&mut self, column: &Column) {
        // Only the low bits are kept, which is right for sums, products and parities. Candidates are checked in full.
        let row: Row = std::array::from_fn(|probe| column.values[probe].number() as i16);
        if row.iter().any(|&value| value != row[0]) {
            self.atoms.push(Atom { feature: column.feature.clone(), cost: column.cost, row });
        }
    }

    fn add(&mut self, function: &'static Function, operands: &[&Column], cost: u32) -> Option<Column> {
        self.apply(function, operands, cost).inspect(|column| self.keep(column))
    }

    /// Adds a function that gives a truth value.
    fn add_flag(&mut self, function: &'static Function, operands: &[&Column], cost: u32) {
        if let Some(truth) = self.apply(function, operands, cost) {
            self.add(&AS_NUMBER, &[&truth], cost);
        }
    }

    fn fold(&mut self, list: &Column, folds: &[Fold]) {
        for &(function, cost, fallback) in folds {
            if self.add(function, &[list], list.cost + cost).is_none()
                && let Some(fallback) = fallback
            {
                self.add(fallback, &[list], list.cost + cost + 1);
            }
        }
    }

    /// The length of most views is arithmetic on that of the list, and is more plainly written so.
    fn fold_all(&mut self, list: &List, has_own_length: bool) {
        if has_own_length {
            self.add(&LENGTH, &[&list.column], list.column.cost + 2);
        }
        self.fold(&list.column, &UNORDERED_FOLDS);
        if list.is_ordered {
            self.fold(&list.column, &ORDERED_FOLDS);
        }
    }

    /// The numbers that a list's own items may be compared with, each at the further cost of doing so.
    fn summaries(&mut self, list: &List) -> Vec<Column> {
        let summaries = [(&MAX, 2), (&MIN, 2), (&XOR, 3), (&LENGTH, 3), (&SUM, 4), (&FIRST, 3), (&LAST, 3)];
        let summaries = &summaries[..if list.is_ordered { 7 } else { 5 }];
        summaries.iter().filter_map(|&(function, cost)| self.apply(function, &[&list.column], cost)).collect()
    }

    /// A list, and what it looks like through each series of views. Each is folded too.
    fn views(&mut self, list: List) -> Vec<List> {
        self.is_new(&list.column);
        self.fold_all(&list, true);
        let (mut views, mut start) = (vec![list], 0);
        for depth in 0..DEEPEST_VIEW {
            let end = views.len();
            for index in start..end {
                let ordered = &ORDERED_VIEWS[..if views[index].is_ordered { ORDERED_VIEWS.len() } else { 0 }];
                for &(function, cost) in UNORDERED_VIEWS.iter().chain(ordered) {
                    let cost = views[index].column.cost + cost + u32::from(depth > 0);
                    let is_pairs = [&PAIR_DIFFERENCES, &PAIR_XORS].contains(&function);
                    if cost + 2 <= self.limit
                        && !(is_pairs && views[index].column.values.iter().any(|it| it.items().len() > LONGEST_PAIRED))
                        && let Some(column) = self.apply(function, &[&views[index].column], cost)
                        && self.is_new(&column)
                    {
                        let view = List { column, is_ordered: !is_pairs && *function != MULTIPLICITIES };
                        self.fold_all(&view, [&DISTINCT, &MULTIPLICITIES, &RUN_LENGTHS].contains(&function));
                        views.push(view);
                    }
                }
            }
            start = end;
        }
        views
    }
}

impl Column {
    /// Whether it is a list of truth values, which the language keeps apart from a list of zeros and ones.
    fn is_truths(&self) -> bool {
        matches!(self.feature.form(), Form::Each(each) if each.body.is_comparison())
    }
}
