//! Runs the families of formulas, and judges what they propose.
//!
//! A candidate is kept only if it gives every case, and the cases hold [`MARGIN`] bits more than it cost to choose.

use super::cases::{Case, Cases};
use super::evidence::{FEWEST_CASES, MARGIN};
use super::expression::Expr;
use super::{Kind, enumeration, features, grids, piecewise, residues, self_similar, sparse};
use crate::limits::{Stop, Stopped};

/// How many evaluations may go to candidates that turn out wrong. It bounds the time on data that nearly fits many.
const PATIENCE: usize = 3_000_000;

/// How hard to look. A table that is cut into pieces gets less for each piece.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effort {
    /// Only the smallest expressions are enumerated.
    Light,
    /// Everything but cutting the table up again.
    Part,
    Full,
}

pub struct Formula {
    pub body: Expr,
    pub description: String,
    /// The size by which it competes with others.
    pub size: usize,
}

impl Formula {
    pub fn new(body: Expr, description: String) -> Formula {
        Formula { size: body.size(), body, description }
    }

    pub fn map(self, change: impl FnOnce(&Expr) -> Expr) -> Formula {
        Formula { body: change(&self.body), ..self }
    }
}

/// The smallest formula for cases that are numbers or truth values.
pub(super) fn solve(cases: &Cases, effort: Effort, stop: &Stop) -> Result<Option<Formula>, Stopped> {
    if cases.all.len() < FEWEST_CASES {
        return Ok(None);
    }
    let first = cases.all[0].1;
    if cases.all.iter().all(|case| case.1 == first) {
        return Ok(Some(Formula::new(Expr::constant(cases.kind, first), "constant".into())));
    }
    let mut search = Search { cases, stop, best: None, refuters: Vec::new(), distant_refuters: Vec::new(), wasted: 0 };
    if cases.arity() == 1 {
        residues::propose(&mut search)?;
        sparse::propose(&mut search)?;
    } else if grids::propose_reductions(&mut search)? {
        return Ok(search.best);
    }
    features::propose(&mut search)?;
    self_similar::propose(&mut search)?;
    if cases.arity() == 2 {
        grids::propose(&mut search)?;
    }
    enumeration::propose(&mut search, effort)?;
    if cases.arity() == 2 && effort >= Effort::Part && search.is_baffled() {
        grids::propose_folds(&mut search)?;
    }
    if cases.arity() == 2 && effort == Effort::Full && search.is_baffled() {
        grids::propose_pieces(&mut search)?;
    }
    Ok(search.best)
}

pub(super) struct Search<'a> {
    pub cases: &'a Cases,
    pub stop: &'a Stop,
    best: Option<Formula>,
    /// The cases that refuted the latest candidates, which tend to refute the next as well.
    refuters: Vec<Case>,
    /// Cases far out that refuted a candidate. They are never forgotten, since each took long to find.
    distant_refuters: Vec<Case>,
    wasted: usize,
}

impl Search<'_> {
    /// Whether a formula gives every case.
    pub fn holds(cases: &Cases, body: &Expr, stop: &Stop) -> Result<bool, Stopped> {
        for &case in &cases.all {
            stop.check()?;
            if !gives(cases, body, case) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a formula of this size and cost would be kept if it were right.
    pub fn wants(&self, size: usize, bits: f64) -> bool {
        self.improves(size) && bits + MARGIN <= self.cases.information
    }

    /// Considers a formula that cost `bits` to choose. It may be wrong on initial cases, at a further cost.
    pub fn offer(&mut self, body: Expr, bits: f64, description: &str) -> Result<(), Stopped> {
        self.offer_formula(Formula::new(body, description.into()), bits)
    }

    /// The same for a formula that competes at a size of its own.
    pub fn offer_formula(&mut self, formula: Formula, bits: f64) -> Result<(), Stopped> {
        if !self.wants(formula.size, bits) {
            return Ok(());
        }
        let Some(exceptions) = self.exceptions(&formula.body)? else { return Ok(()) };
        let per_exception = 1.0 + (self.cases.all.len() as f64).log2() / 2.0;
        let bits = bits + exceptions.len() as f64 * per_exception;
        if self.wants(formula.size, bits) { self.keep(formula, &exceptions) } else { Ok(()) }
    }

    /// Considers a formula whose family has weighed the evidence for it. It may be wrong on initial cases only if
    /// they are `excused`.
    pub fn offer_supported(&mut self, formula: Formula, excused: bool) -> Result<(), Stopped> {
        if self.improves(formula.size)
            && let Some(exceptions) = self.exceptions(&formula.body)?
            && (excused || exceptions.is_empty())
        {
            self.keep(formula, &exceptions)?;
        }
        Ok(())
    }

    /// Offers a condition and its negation.
    pub fn offer_either_way(&mut self, condition: Expr, bits: f64, description: &str) -> Result<(), Stopped> {
        if self.cases.kind == Kind::Bool {
            self.offer(!condition.clone(), bits, description)?;
            self.offer(condition, bits, description)?;
        }
        Ok(())
    }

    /// Whether a formula of this size would be the smallest so far.
    pub fn improves(&self, size: usize) -> bool {
        self.wasted < PATIENCE && self.best.as_ref().is_none_or(|best| size < best.size)
    }

    /// Whether nothing has explained even the core. If something has, cutting the core up would only find it again.
    fn is_baffled(&self) -> bool {
        self.best.is_none() && self.distant_refuters.is_empty()
    }

    /// The initial cases that a formula gets wrong, if it gets all others right.
    fn exceptions(&mut self, body: &Expr) -> Result<Option<Vec<Case>>, Stopped> {
        self.stop.check()?;
        let cases = self.cases;
        self.wasted += 20;
        if !self.refuters.iter().rev().take(16).chain(&self.distant_refuters).all(|&case| gives(cases, body, case)) {
            return Ok(None);
        }
        let mut exceptions = Vec::new();
        for (checked, &case) in cases.core.iter().chain(&cases.all).enumerate() {
            self.stop.check()?;
            if gives(cases, body, case) {
                continue;
            }
            if !cases.is_initial(case.0) {
                if checked > 2 * cases.core.len() { &mut self.distant_refuters } else { &mut self.refuters }.push(case);
                self.wasted += checked;
                return Ok(None);
            }
            exceptions.push(case);
        }
        exceptions.sort_unstable();
        exceptions.dedup();
        Ok(Some(exceptions))
    }

    fn keep(&mut self, mut formula: Formula, exceptions: &[Case]) -> Result<(), Stopped> {
        if !exceptions.is_empty() {
            let Some(body) = piecewise::with_exceptions(formula.body.clone(), self.cases, exceptions) else {
                return Ok(());
            };
            formula.size = (formula.size + body.size()).saturating_sub(formula.body.size());
            formula.body = body;
            if !self.improves(formula.size) || !Search::holds(self.cases, &formula.body, self.stop)? {
                return Ok(());
            }
        }
        self.best = Some(formula);
        Ok(())
    }
}

/// Whether a formula gives one case, supposing that it gives all earlier ones. By induction, a formula that passes
/// on every case is right on every case, and its calls end.
fn gives(cases: &Cases, body: &Expr, (point, value): Case) -> bool {
    body.at_given(point, &|target| if target < point { cases.value(target) } else { None }) == Some(value)
}
