//! Makes the question of a `guess` a function of its own.

use super::builder::Builder;
use crate::check::tree::{Kind, Node};
use crate::diagnostic::Span;
use crate::ir::{Guess, Routine, Step, Type};

impl Builder<'_, '_> {
    /// The question is a block of `let`s and conditions that ends with the expression. It may use the `locals`, of which
    /// the first are the formula's parameters.
    pub fn guess(&mut self, guess: &Guess, question: &Node, locals: &[Node], span: Span) {
        let clauses = question.children();
        let (&subject, clauses) = clauses.split_last().expect("a question ends with its expression");
        let reply = |is_case: bool, answer: Node| {
            let reply = Node::tuple(vec![Node::new(Kind::Word(is_case.into()), Type::Bool, span), answer], span);
            Node::statement(Kind::Return { value: Some(reply.into()) }, span)
        };
        let answered = clauses.iter().rev().fold(reply(true, subject.clone()), |rest, &clause| match clause.kind {
            Kind::Let { .. } => Node::block(vec![clause.clone(), rest], span),
            _ => Node::when(clause.clone(), rest, span),
        });
        let root = Node::block(vec![answered, reply(false, Node::new(Kind::Word(0), Type::Int, span))], span);
        let function = Builder::new(self.context, self.body, None).closure(locals, &root, 2);
        let guess = Guess { question: Some(self.context.add_function(function)), ..guess.clone() };
        let captured = self.values(&locals[guess.parameters..]);
        self.routine(Routine::Experiment(Step::Guess(guess.into())), captured, &Type::Unit, span);
    }
}
