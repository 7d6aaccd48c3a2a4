//! A heat map reduced to a bounded number of cells.
//!
//! A cell that covers several cases shows as lost if any of them is, so that rare lost positions survive. Where that
//! would paint most of the picture lost, each cell follows one of its cases instead, which keeps the proportion.

use super::Cases;
use super::axis::Axis;
use super::scale::{Category, Ink, LOST, Scale, shade};
use crate::theory::numbers::binary_gcd;

pub struct Raster {
    pub x: Bins,
    pub y: Bins,
    /// Row by row from the top, with `None` where there is no case.
    pub cells: Vec<Option<Ink>>,
    pub swatches: Vec<Category>,
    /// The range of the colour bar, if there is one.
    pub bar: Option<Axis>,
    /// How cases were merged, if they were.
    pub note: Option<String>,
}

/// Equal intervals that cover the values of a variable.
pub struct Bins {
    pub count: usize,
    pub axis: Axis,
    low: i128,
    width: i128,
    /// How many of the variable's steps one bin covers.
    steps: i128,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    cases: usize,
    lost: usize,
    /// Of the places on the colour bar of the cases that are not lost.
    total: f64,
    /// The level of one case, chosen evenly at random.
    sample: i128,
}

impl Bins {
    /// At most `most` bins, and one for each value where the values are few enough and in equal steps.
    pub fn new(values: &[i64], most: usize) -> Bins {
        let mut distinct = values.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let (low, high) = (i128::from(distinct[0]), i128::from(distinct[distinct.len() - 1]));
        let step = i128::from(distinct.windows(2).map(|pair| pair[1].abs_diff(pair[0])).fold(0, binary_gcd).max(1));
        // A few values far apart would otherwise get bins too thin to see.
        let most = most.min(100.max(4 * distinct.len())).max(1) as i128;
        let steps = (high - low) / step / most + 1;
        let width = steps * step;
        let count = (high - low) / width + 1;
        let half = step as f64 / 2.0;
        let axis = Axis::covering([low, high], 1).with_margins(half, (count * width - (high - low)) as f64 - half);
        Bins { count: count as usize, axis, low, width, steps }
    }

    fn holding(&self, value: i64) -> usize {
        ((i128::from(value) - self.low) / self.width) as usize
    }
}

impl Raster {
    pub fn new(cases: &Cases, x: Bins, y: Bins) -> Raster {
        let (swatches, bar) = match &cases.scale {
            Scale::Categories(categories) => (categories.clone(), None),
            Scale::Numbers { unit } => {
                let zero = cases.any_lost().then(|| Category { name: "0".into(), ink: LOST });
                let mut others = cases.levels.iter().copied().filter(|&level| level != 0).peekable();
                (Vec::from_iter(zero), others.peek().is_some().then(|| Axis::covering(others, *unit)))
            }
        };

        let mut random = fastrand::Rng::with_seed(0);
        let mut tallies = vec![Tally::default(); x.count * y.count];
        for ((&a, &b), &level) in cases.variables[0].iter().zip(&cases.variables[1]).zip(&cases.levels) {
            let tally = &mut tallies[(y.count - 1 - y.holding(b)) * x.count + x.holding(a)];
            tally.cases += 1;
            if random.usize(..tally.cases) == 0 {
                tally.sample = level;
            }
            if cases.scale.is_lost(level) {
                tally.lost += 1;
            } else if let Some(bar) = &bar {
                tally.total += bar.place(level);
            }
        }

        let count = |test: fn(&Tally) -> bool| tallies.iter().filter(|tally| test(tally)).count();
        let mixed = count(|tally| 0 < tally.lost && tally.lost < tally.cases);
        let keep_lost = mixed <= count(|tally| tally.cases > 0 && tally.lost == 0);
        let ink = |tally: &Tally| match &cases.scale {
            _ if tally.cases == 0 => None,
            scale if (keep_lost && tally.lost > 0) || scale.is_lost(tally.sample) => Some(LOST),
            Scale::Categories(categories) => Some(categories[tally.sample as usize].ink),
            Scale::Numbers { .. } => Some(shade(tally.total / (tally.cases - tally.lost) as f64)),
        };
        let note = (count(|tally| tally.cases > 1) > 0).then(|| {
            let cover = match (x.steps, y.steps) {
                (1, 1) => "a cell merges repeated cases".to_string(),
                (across, up) => format!("a cell merges {across} x {up} cases"),
            };
            match swatches.iter().find(|swatch| swatch.ink == LOST) {
                Some(lost) if keep_lost => format!("{cover}, and shows {} if any is", lost.name),
                _ => cover,
            }
        });
        Raster { cells: tallies.iter().map(ink).collect(), x, y, swatches, bar, note }
    }
}
