//! What the given cases have in common: lists that are sorted, edges that form a tree, numbers that are odd, one variable
//! that stays below another. A further case must keep to all of it, or it might be no position of the game.

use super::functions::graphs::adjacency;
use super::functions::runs;
use super::samples::{Datum, Input, Samples, Shape};
use crate::theory::graphs::components;
use crate::theory::numbers::binary_gcd;

/// The most cases that are looked at. They are spread over all.
const MOST_CASES: usize = 40_000;

/// A bound on the difference of two sizes is taken to be meant if it is this near to zero.
const NEAR: i64 = 2;

/// The least and greatest value of a measure, and the greatest step on which all its values lie.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub low: i64,
    pub high: i64,
    pub stride: u64,
}

impl Extent {
    pub fn of(values: impl Iterator<Item = i64>) -> Option<Extent> {
        values.fold(None, |extent, value| Some(extent.map_or(Extent::only(value), |it: Extent| it.with(value))))
    }

    fn only(value: i64) -> Extent {
        Extent { low: value, high: value, stride: 0 }
    }

    fn with(self, value: i64) -> Extent {
        let stride = if self.stride == 1 { 1 } else { binary_gcd(self.stride, value.abs_diff(self.low)) };
        Extent { low: self.low.min(value), high: self.high.max(value), stride }
    }

    fn is_in_step(self, value: i64) -> bool {
        value.abs_diff(self.low).is_multiple_of(self.stride)
    }
}

pub(super) struct Domain {
    shapes: Vec<Shape>,
    /// For each variable, whether its items always ascend, and always descend; or whether its edges are always in
    /// order, and always have the smaller end first.
    orders: Vec<[bool; 2]>,
    traits: Vec<Extent>,
    sizes: Vec<Extent>,
    /// Of `first - factor * second`, for each pair of sizes and each of [`FACTORS`].
    differences: Vec<Extent>,
}

const FACTORS: [i64; 2] = [1, 2];

impl Domain {
    pub fn new(samples: &Samples) -> Domain {
        let shapes: Vec<Shape> = samples.variables.iter().map(|variable| variable.shape).collect();
        let order = |(place, &shape): (usize, &Shape)| {
            [0, 1].map(|which| samples.column(place).all(|datum| orders(shape, datum.items())[which]))
        };
        let orders = shapes.iter().enumerate().map(order).collect();
        let mut domain = Domain { shapes, orders, traits: Vec::new(), sizes: Vec::new(), differences: Vec::new() };
        let mut random = fastrand::Rng::with_seed(1);
        for (input, _) in samples.cases.iter().filter(|_| random.usize(..samples.cases.len()) < MOST_CASES) {
            let (traits, sizes) = domain.measures(input);
            let differences = differences(&sizes).map(|it| it.3).collect();
            for (extents, values) in
                [(&mut domain.traits, traits), (&mut domain.differences, differences), (&mut domain.sizes, sizes)]
            {
                extents.extend(values[extents.len()..].iter().copied().map(Extent::only));
                extents.iter_mut().zip(values).for_each(|(extent, value)| *extent = extent.with(value));
            }
        }
        domain
    }

    /// Puts the items or edges of each variable in the order that the given ones have.
    pub fn arrange(&self, input: &mut Input) {
        for ((datum, shape), &[first, second]) in input.iter_mut().zip(&self.shapes).zip(&self.orders) {
            let mut items = datum.items().to_vec();
            match shape {
                Shape::Edges => {
                    let edges = items.as_chunks_mut::<2>().0;
                    edges.iter_mut().filter(|_| second).for_each(|edge| edge.sort_unstable());
                    if first {
                        edges.sort_unstable();
                    }
                }
                Shape::List | Shape::Text if first => items.sort_unstable(),
                Shape::List | Shape::Text if second => items.sort_unstable_by(|a, b| b.cmp(a)),
                _ => continue,
            }
            *datum = Datum::List(items.into());
        }
    }

    pub fn holds(&self, input: &Input) -> bool {
        let (traits, sizes) = self.measures(input);
        let keeps_to = |(first, factor, second, value): (usize, i64, usize, i64), extent: &Extent| {
            // Between independent sizes, the least difference says nothing.
            let unrelated = self.sizes[first].low.saturating_sub(self.sizes[second].high.saturating_mul(factor));
            let is_bound = extent.low > unrelated && (-NEAR..=NEAR).contains(&extent.low);
            extent.is_in_step(value) && (value >= extent.low || !is_bound)
        };
        self.traits.iter().zip(traits).all(|(extent, value)| extent.is_in_step(value))
            && self.sizes.iter().zip(&sizes).all(|(extent, &value)| extent.is_in_step(value) && value >= extent.low)
            && differences(&sizes).zip(&self.differences).all(|(difference, extent)| keeps_to(difference, extent))
    }

    /// The numbers that only keep to their steps, and those that may grow.
    fn measures(&self, input: &Input) -> (Vec<i64>, Vec<i64>) {
        let (mut traits, mut sizes) = (Vec::new(), Vec::new());
        for (datum, shape) in input.iter().zip(&self.shapes) {
            let (items, length) = (datum.items(), datum.items().len() as i64);
            let (least, most) = (items.iter().copied().min().unwrap_or(0), items.iter().copied().max().unwrap_or(0));
            match shape {
                Shape::Bool => traits.push(datum.number()),
                Shape::Int => {
                    traits.push(datum.number().count_ones().min(2).into());
                    sizes.push(datum.number());
                }
                Shape::List | Shape::Text => {
                    traits.extend(sequence_traits(items).map(i64::from));
                    sizes.push(length);
                    if *shape == Shape::List {
                        traits.push(Extent::of(items.iter().copied()).map_or(0, |extent| extent.stride as i64));
                        sizes.extend([least, most, items.iter().copied().fold(0, i64::saturating_add)]);
                    }
                }
                Shape::Edges => {
                    traits.extend(graph_traits(items, least, most).map(i64::from));
                    sizes.extend([length / 2, most]);
                }
            }
        }
        (traits, sizes)
    }
}

fn differences(sizes: &[i64]) -> impl Iterator<Item = (usize, i64, usize, i64)> {
    let pairs = (0..sizes.len()).flat_map(|first| (0..sizes.len()).map(move |second| (first, second)));
    pairs.filter(|(first, second)| first != second).flat_map(|(first, second)| {
        FACTORS.map(|factor| (first, factor, second, sizes[first].saturating_sub(sizes[second].saturating_mul(factor))))
    })
}

fn orders(shape: Shape, items: &[i64]) -> [bool; 2] {
    match shape {
        Shape::Edges => [items.chunks(2).is_sorted(), items.chunks(2).all(<[i64]>::is_sorted)],
        _ => [items.is_sorted(), items.iter().rev().is_sorted()],
    }
}

fn sequence_traits(items: &[i64]) -> [bool; 8] {
    let mut sorted = items.to_vec();
    sorted.sort_unstable();
    let mut depths = items.iter().scan(0, |depth, item| {
        *depth += if *item == items[0] { 1 } else { -1 };
        Some(*depth)
    });
    let distinct = runs(&sorted).count();
    [
        distinct == items.len(),
        runs(items).count() == items.len(),
        items.iter().eq(items.iter().rev()),
        runs(&sorted).all(|run| run.len() * distinct == items.len()),
        // Brackets that match, and a list of parents.
        depths.all(|depth| depth >= 0),
        items.iter().zip(0..).all(|(&item, place)| item <= place),
        items.iter().zip(1..).all(|(&item, place)| item <= place),
        items.first() == sorted.first(),
    ]
}

fn graph_traits(ends: &[i64], least: i64, most: i64) -> [bool; 7] {
    let graph = adjacency(most.saturating_add(1), ends).unwrap_or_default();
    let (parts, edges) = (components(&graph).len(), ends.len() / 2);
    let is_simple = |(vertex, near): (u32, &Vec<u32>)| {
        near.iter().enumerate().all(|(i, it)| *it != vertex && !near[..i].contains(it))
    };
    let is_counted =
        |end: usize| ends.chunks(2).zip(1..).all(|(edge, place)| edge[end].checked_sub(least) == Some(place));
    [
        (0..).zip(&graph).all(is_simple),
        edges + parts == graph.len(),
        parts as i64 <= least.saturating_add(1),
        least > 0,
        graph.iter().all(|near| near.len() <= 2),
        is_counted(0),
        is_counted(1),
    ]
}
