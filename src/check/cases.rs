//! Marks the cases of an outermost `check`, `table` or `plot`, so that they can be shared between threads.

use super::tree::{Kind, Node};
use crate::ir::{Step, Type};

/// Puts each case of a checked statement under the question whether it is this thread's to run.
pub fn with_claims(mut statement: Node) -> Node {
    let is_step = |node: &Node| matches!(node.kind, Kind::Check(_) | Kind::Experiment(_));
    // A statement inside another would mix its cases with the outer one's.
    let mut collections = 0;
    statement.walk(&mut |node| {
        collections += usize::from(matches!(
            node.kind,
            Kind::Check(_) | Kind::Experiment(Step::Row | Step::Subject | Step::Explain)
        ))
    });
    let loops = statement.operands.iter_mut().find(|node| !is_step(node));
    if let Some(loops) = loops.filter(|_| collections == 1) {
        claim(loops);
    }
    statement
}

/// Goes in through the clauses, each of which has the rest as its last operand.
fn claim(node: &mut Node) {
    if let Kind::Check(_) | Kind::Experiment(Step::Row) = node.kind {
        let span = node.span;
        let case = std::mem::replace(node, Node::leaf(Kind::If, Type::Unit, span));
        node.operands = vec![Node::leaf(Kind::Experiment(Step::Claim), Type::Bool, span), case];
    } else if let (Kind::For(_) | Kind::If | Kind::Block, Some(rest)) = (&node.kind, node.operands.last_mut()) {
        claim(rest);
    }
}
