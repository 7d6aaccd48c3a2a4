//! Sequences that contain copies of themselves: on each residue class the value is linear, or follows from the value
//! at a smaller index. Functions of the digits in any small base are of this kind, and so are the Grundy values of
//! "take at most a k-th of the heap" (Levine, "Fractal sequences and restricted Nim").
//!
//! Every index shrinks by a constant factor, so the formulas recurse to a logarithmic depth.

use std::collections::BTreeMap;

use super::cases::{Case, Cases};
use super::evidence::constant_bits;
use super::expression::{Binary, Expr, Node};
use super::piecewise::{self, Piece};
use super::search::Search;
use super::{Kind, residues};
use crate::limits::Stopped;

const LARGEST_MODULUS: i64 = 32;

/// The most rules in one formula, unless they differ only by constants.
const MOST_RULES: usize = 4;

/// The most cases of a class that a rule is tried on before it is offered.
const FITTED: usize = 400;

/// A multiple of the value at a smaller index, or nothing, to which a linear term is added.
#[derive(Clone)]
struct Source {
    index: Option<Expr>,
    factor: i64,
}

pub(super) fn propose(search: &mut Search) -> Result<(), Stopped> {
    let cases = search.cases;
    if cases.arity() == 2 {
        return with_variable_modulus(search);
    }
    let commonest = cases.core[cases.core.len() - 1].1;
    let differing = cases.core.iter().filter(|case| case.1 != commonest).count();
    let rare = if cases.kind == Kind::Bool { differing.min(cases.core.len() - differing) } else { differing };
    // A class that holds none of the rarer values looks constant, so there must be enough of them to go round.
    for modulus in (2..=LARGEST_MODULUS).take_while(|&modulus| rare > 2 * modulus as usize) {
        search.stop.check()?;
        try_modulus(search, modulus)?;
    }
    Ok(())
}

fn try_modulus(search: &mut Search, modulus: i64) -> Result<(), Stopped> {
    let cases = search.cases;
    let mut classes: BTreeMap<i64, Vec<Case>> = BTreeMap::new();
    for &case in cases.core.iter().filter(|case| !cases.is_initial(case.0)).take(FITTED * modulus as usize) {
        classes.entry(case.0[0].rem_euclid(modulus)).or_default().push(case);
    }
    let mut fits: Vec<BTreeMap<i64, Piece>> = Vec::new();
    for source in sources(cases.kind, modulus) {
        search.stop.check()?;
        let fitted = classes.iter().filter_map(|(&class, members)| Some((class, fit(cases, &source, members)?)));
        fits.push(fitted.collect());
    }

    // The rule that explains the most classes goes first, since a class may fit another by chance.
    let (mut pieces, mut bits) = (BTreeMap::new(), 1.0 + constant_bits(modulus - 2));
    let mut rules: Vec<Piece> = Vec::new();
    while pieces.len() < classes.len() {
        let mut widest: (usize, Option<&Piece>) = (0, None);
        for fitted in &fits {
            let open = || fitted.iter().filter(|(class, _)| !pieces.contains_key(*class));
            for (_, piece) in open() {
                let width = open().filter(|other| other.1 == piece).count();
                if width > widest.0 {
                    widest = (width, Some(piece));
                }
            }
        }
        let (width, Some(rule)) = widest else { return Ok(()) };
        for (&class, piece) in fits.iter().flatten().filter(|(_, piece)| *piece == rule) {
            pieces.entry(class).or_insert_with(|| piece.clone());
        }
        let is_new_shape = rules.iter().all(|other| other.shape != rule.shape);
        bits += 1.0 + constant_bits(rule.offset) + if is_new_shape { rule.shape.size() as f64 } else { 0.0 };
        if !rules.is_empty() {
            bits += width as f64 * (modulus as f64).log2();
        }
        rules.push(rule.clone());
    }
    // One rule for all classes makes the sequence a step function, and is otherwise a sign of too few cases.
    let is_step_function = rules.len() == 1 && cases.kind == Kind::Bool;
    let is_recursive = rules.iter().any(|rule| rule.shape.at([cases.core[0].0[0], 0]).is_none());
    // Many unrelated rules can describe almost anything.
    let is_tidy = rules.len() <= MOST_RULES || rules.iter().all(|rule| rule.shape == rules[0].shape);
    if is_recursive
        && is_tidy
        && (!is_step_function || matches!(rules[0].shape.node(), Node::Unary(..)))
        && let Some(body) = piecewise::by_class(cases.kind, &(Expr::variable(0) % modulus), modulus, &pieces)
    {
        search.offer(body, bits, "self-similar")?;
    }
    Ok(())
}

/// What a class may refer to, simplest first.
fn sources(kind: Kind, modulus: i64) -> Vec<Source> {
    let n = || Expr::variable(0);
    let mut indices = Vec::new();
    for divisor in (2..=modulus * modulus).filter(|&divisor| modulus % divisor == 0 || divisor == modulus * modulus) {
        indices.extend([0, -1, 1].map(|shift| n() / divisor + shift));
    }
    if modulus > 2 {
        indices.extend([0, modulus - 1, -1, 1].map(|rounding| n() - (n() + rounding) / modulus - 1));
        indices.push(n() - n() / modulus);
    }
    indices.sort_by_key(Expr::size);
    let factors = if kind == Kind::Bool { vec![1, -1] } else { vec![1, -1, 2, -2, 3, 4, modulus.max(5)] };
    let referring = factors
        .into_iter()
        .flat_map(|factor| indices.iter().map(move |index| Source { index: Some(index.clone()), factor }));
    [Source { index: None, factor: 0 }].into_iter().chain(referring).collect()
}

/// The rule by which a class follows from a source, fitted on its first two cases and confirmed on the rest.
fn fit(cases: &Cases, source: &Source, members: &[Case]) -> Option<Piece> {
    let is_truth = cases.kind == Kind::Bool;
    // If only the first few values are ever referred to, the copy has been seen at one scale and may be no copy.
    if let Some(index) = &source.index {
        let last = members.last()?.0;
        index.at(last).filter(|&reach| reach >= 5 && reach >= last[0] / reach - 2)?;
    }
    // What is left of each value once the source is taken away, where the source is among the cases.
    let mut rests = members.iter().filter_map(|&(point, value)| {
        let Some(index) = &source.index else { return Some((point, Some(value))) };
        let referred = cases.value([index.at(point).filter(|&index| index < point[0])?, 0])?;
        let referred =
            if is_truth && source.factor < 0 { Some(1 - referred) } else { referred.checked_mul(source.factor) };
        Some((point, referred.and_then(|referred| value.checked_sub(referred))))
    });
    let mut next = || rests.next().and_then(|(point, rest)| Some((point, rest?)));
    let through = [next()?, next()?];
    let confirming = [next()?, next()?];
    if is_truth && through.iter().any(|case| case.1 != if source.index.is_some() { 0 } else { through[0].1 }) {
        return None;
    }
    let Piece { shape, offset } = residues::polynomial(&through, 0)?;
    let follows =
        |point, rest| shape.at(point).and_then(|shape| shape.checked_add(offset)).is_some_and(|x| Some(x) == rest);
    if !confirming.iter().all(|case| follows(case.0, Some(case.1))) || !rests.all(|(point, rest)| follows(point, rest))
    {
        return None;
    }
    let shape = match source.index.clone().map(|index| Expr::from(Node::Call(vec![index]))) {
        None => shape,
        Some(call) if is_truth && source.factor < 0 => !call,
        Some(call) => shape.plus_multiple(source.factor, call),
    };
    Some(Piece { shape, offset })
}

/// Levine's rule with the fraction as the other variable.
fn with_variable_modulus(search: &mut Search) -> Result<(), Stopped> {
    for (axis, shift) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
        let (n, other) = (|| Expr::variable(axis), || Expr::variable(1 - axis));
        let k = || other() + shift;
        let mut arguments = vec![n() - n() / k() - 1, other()];
        arguments.rotate_left(axis);
        let fresh = if search.cases.kind == Kind::Bool { n().with(Binary::NotEqual, 0) } else { n() / k() };
        let body = Node::If((n() % k()).with(Binary::Equal, 0), fresh, Node::Call(arguments).into());
        search.offer(body.into(), 6.0, "self-similar")?;
    }
    Ok(())
}
