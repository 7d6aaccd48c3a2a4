//! Rewrites what the search has joined into what a person would write. No rewrite changes a value.

use super::expression::{Binary, Expr, Node};
use super::feature::{Feature, Form};
use super::functions::{ANY, AS_NUMBER, COUNT};

/// Arithmetic on those of some features that it names.
pub(super) fn tidy(body: &Expr, feature: impl Fn(usize) -> Feature) -> Feature {
    // Each feature has a second variable, for the condition that it is not zero.
    let condition = |number: &Expr, function| match number.node() {
        Node::Variable(axis) if axis % 2 == 0 && *feature(axis / 2).form() == Form::Apply(function) => {
            Some(Expr::variable(axis + 1))
        }
        _ => None,
    };
    let body = body.map_variables(&|axis| Expr::variable(2 * axis)).rewrite(&|part| match part.node() {
        Node::Binary(operator, left, right)
            if operator.is_comparison()
                && let Some(constant) = right.as_constant() =>
        {
            let truth = |value| operator.evaluate(value, constant) == Some(1);
            let signed = |condition: Expr| if truth(0) { !condition } else { condition };
            let is_step = truth(0) != truth(1);
            if let Some(flag) = condition(left, &AS_NUMBER).filter(|_| is_step) {
                signed(flag)
            } else if let Some(any) = condition(left, &COUNT).filter(|_| is_step && truth(1) == truth(2)) {
                signed(any)
            } else if let Node::Binary(Binary::Remainder, sum, two) = left.node()
                && two.as_constant() == Some(2)
                && is_step
            {
                let parity =
                    |number: &Expr, residue: bool| (number.clone() % 2).with(Binary::Equal, i64::from(residue));
                let split = |flag, rest| Some(condition(flag, &AS_NUMBER)?.with(Binary::Equal, parity(rest, truth(0))));
                match sum.node() {
                    Node::Binary(Binary::Add | Binary::Subtract, x, y) => split(x, y).or_else(|| split(y, x)),
                    _ => condition(sum, &AS_NUMBER).map(signed),
                }
                .unwrap_or_else(|| parity(sum, truth(1)))
            } else {
                part
            }
        }
        Node::If(test, yes, no) => branches(test, yes, no),
        _ => part,
    });
    Feature::compute(&body, |axis| match (feature(axis / 2), axis % 2) {
        (number, 0) => number,
        (count, _) if *count.form() == Form::Apply(&COUNT) => count.operands()[0].clone().apply(&ANY),
        (flag, _) => flag.operands()[0].clone(),
    })
}

/// An `if` with no other in its first branch, where that can be had, and with `==` rather than `!=`.
fn branches(test: &Expr, yes: &Expr, no: &Expr) -> Expr {
    let joined =
        |inner: Expr, then: &Expr| Expr::choose(test.clone().with(Binary::And, inner), then.clone(), no.clone());
    let is_if = |part: &Expr| matches!(part.node(), Node::If(..));
    let is_negative = matches!(test.node(), Node::Binary(Binary::NotEqual, ..));
    match yes.node() {
        Node::If(inner, then, otherwise) if otherwise == no => joined(inner.clone(), then),
        Node::If(inner, then, otherwise) if then == no => joined(!inner.clone(), otherwise),
        _ if !is_if(no) && (is_if(yes) || is_negative) => Expr::choose(!test.clone(), no.clone(), yes.clone()),
        _ => Expr::choose(test.clone(), yes.clone(), no.clone()),
    }
}
