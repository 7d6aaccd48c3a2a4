//! The data to be explained, the part of it that formulas are fitted on, and how much evidence it holds.

use super::Kind;
use super::evidence::information;
use super::expression::Point;

/// A point and the value there.
pub(super) type Case = (Point, i64);

/// The most cases that the slower families look at before a candidate is checked on all.
const CORE: usize = 6000;

pub struct Cases {
    pub names: Vec<String>,
    pub kind: Kind,
    /// In lexicographic order of the points.
    pub all: Vec<Case>,
    /// The cases nearest the lowest corner, nearest first.
    pub core: Vec<Case>,
    /// The first three quarters of the core, less the initial cases. The rest only ever confirms.
    pub fitting: Vec<Case>,
    /// The least value of each variable.
    pub corner: Point,
    /// The bits that it takes to write the values down without a formula.
    pub information: f64,
}

impl Cases {
    pub fn new(names: Vec<String>, kind: Kind, mut all: Vec<Case>) -> Cases {
        all.sort_unstable();
        let corner = [0, 1].map(|axis| all.iter().map(|case| case.0[axis]).min().unwrap_or(0));
        let distance = |&([a, b], _): &Case| (a.abs_diff(corner[0]).max(b.abs_diff(corner[1])), a, b);
        let mut core = if names.len() == 1 { all[..all.len().min(CORE)].to_vec() } else { all.clone() };
        if core.len() > CORE {
            core.select_nth_unstable_by_key(CORE, distance);
            core.truncate(CORE);
            core.shrink_to_fit();
        }
        core.sort_unstable_by_key(distance);
        let mut cases = Cases { names, kind, all, core, fitting: Vec::new(), corner, information: 0.0 };
        let fitted = &cases.core[..(cases.core.len() * 3).div_ceil(4)];
        cases.fitting = fitted.iter().filter(|case| !cases.is_initial(case.0)).copied().collect();
        // The mirror image of a symmetric table is no further evidence.
        let halved = cases.is_symmetric();
        let counted = cases.all.iter().filter(|([a, b], _)| !halved || a <= b || cases.value([*b, *a]).is_none());
        let mut counted: Vec<Case> = counted.copied().collect();
        let bits = |counted: &[Case]| information(&counted.iter().map(|case| case.1).collect::<Vec<_>>());
        cases.information = bits(&counted);
        if cases.arity() == 2 && counted.len() <= CORE {
            counted.sort_unstable_by_key(|&([a, b], _)| (b, a));
            cases.information = cases.information.min(bits(&counted));
        }
        cases
    }

    pub fn arity(&self) -> usize {
        self.names.len()
    }

    pub fn value(&self, point: Point) -> Option<i64> {
        self.all.binary_search_by_key(&point, |case| case.0).ok().map(|index| self.all[index].1)
    }

    /// Whether a point is one of the few smallest, at which games often break their own pattern.
    pub fn is_initial(&self, point: Point) -> bool {
        let width = if self.arity() == 1 { (self.all.len() / 8).min(4) } else { (self.all.len() / 24).min(3) };
        (0..2).all(|axis| point[axis].unsigned_abs() <= 16 && point[axis].abs_diff(self.corner[axis]) < width as u64)
    }

    /// Whether exchanging the variables changes nothing in the core, most of which has a mirror image.
    pub fn is_symmetric(&self) -> bool {
        let mirrored = || self.core.iter().filter_map(|&([a, b], value)| Some(self.value([b, a])? == value));
        self.arity() == 2 && mirrored().all(|same| same) && mirrored().count() * 2 > self.core.len()
    }
}
