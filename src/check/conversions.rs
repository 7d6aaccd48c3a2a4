//! What a built-in takes in place of its own types: a string for its characters, and lists of two numbers for edges.

use super::tree::{Kind, Node, Pattern};
use super::{FileChecker, Result};
use crate::ir::Type;

impl FileChecker<'_> {
    pub(super) fn may_convert(&self, argument: &Node) -> bool {
        matches!(self.types.show(&argument.ty).item(), Type::Str | Type::List(_))
    }

    /// The argument, converted if that brings it nearer to the `wanted` type.
    pub(super) fn converted(&mut self, argument: Node, wanted: &Type) -> Result<Node> {
        let (span, Type::List(wanted)) = (argument.span, wanted) else { return Ok(argument) };
        let (pattern, item) = match (self.types.show(&argument.ty), &**wanted) {
            (Type::Str, _) => return self.call_builtin("chars", vec![argument], span),
            (Type::List(item), Type::List(_)) if *item == Type::Str => {
                let text = self.hidden_local("text", Type::Str, false, span);
                let item = self.use_local(text, span);
                (Pattern::Local(text), self.converted(item, wanted)?)
            }
            (Type::List(item), Type::Tuple(_)) if *item == Type::list(Type::Int) => {
                let ends = ["from", "to"].map(|name| self.hidden_local(name, Type::Int, false, span));
                let edge = Node::tuple(ends.map(|end| self.use_local(end, span)).into(), span);
                (Pattern::Items(ends.map(Pattern::Local).into(), span), edge)
            }
            _ => return Ok(argument),
        };
        let (ty, body) = (Type::list(item.ty.clone()), Node::statement(Kind::Yield { item: item.into() }, span));
        let loops = Node::statement(Kind::For { pattern, source: argument.into(), body: body.into() }, span);
        Ok(Node::new(Kind::Comprehension { loops: loops.into(), is_lazy: false }, ty, span))
    }
}
