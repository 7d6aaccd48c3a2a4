//! The checked form of a body. Statements and expressions are nodes of one type, so that one walk serves all analyses.

use crate::diagnostic::Span;
use crate::ir::{Ending, Step, Type, Word};
use crate::syntax::ast::{Comparison, Operator, Prefix};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DefinitionId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub usize);

/// Names one use of a built-in, for which inference picks a row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChoiceId(pub usize);

pub struct Body {
    pub root: Node,
    /// The parameters come first.
    pub locals: Vec<Local>,
    pub span: Span,
}

pub struct Local {
    pub name: String,
    pub ty: Type,
    pub is_var: bool,
    pub span: Span,
    pub(super) last_use: u32,
    pub(super) is_untyped_parameter: bool,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub operands: Vec<Node>,
    pub ty: Type,
    pub span: Span,
}

/// Each comment lists the operands.
#[derive(Clone, Debug)]
pub enum Kind {
    /// A constant of any type that is one uncounted word.
    Word(Word),
    Str(String),
    Local(LocalId),
    Variable(VariableId),
    Mover,
    /// The pieces.
    Format,
    /// The fields.
    Tuple,
    /// The items.
    List,
    /// The item and the count.
    Repeat,
    /// A tuple for each entry.
    Map,
    /// Statements whose `Yield`s give the items of a list, or the entries of a map. It is lazy without brackets.
    Gather {
        lazy: bool,
    },
    /// The item.
    Yield,
    /// The start and the end.
    Range {
        inclusive: bool,
    },
    Unary(Prefix),
    Binary(Operator),
    And,
    Or,
    /// One more than there are comparisons.
    Compare(Vec<Comparison>),
    /// The arguments. Those for `var` parameters are places.
    Call(DefinitionId),
    Builtin(ChoiceId),
    /// The container and the index or key.
    Index,
    /// The container, the start, and the end if there is one.
    Slice {
        inclusive: bool,
    },
    /// The tuple.
    Field(usize),
    /// Conditions and blocks in turn, and perhaps one more block.
    If,
    /// Statements. The last gives the value, unless the type is `Unit`.
    Block,
    /// The value. The names stay in scope to the end of the block.
    Let(Pattern),
    /// Follows the last use of a local.
    Drop(LocalId),
    /// The place and the value.
    Assign(Option<Operator>),
    /// The place and the item.
    Push,
    /// The place.
    Pop,
    /// The source and the body.
    For(Pattern),
    /// The condition and the body.
    While,
    Break,
    Continue,
    /// The value, if there is one.
    Return,
    /// The position, and then the gain and the label where there are any.
    Move {
        gains: bool,
        again: bool,
    },
    /// The points for `Score`; then the side, if one is named. `winner` is a `Win` with a side.
    End(Ending),
    /// The condition, and then the variables to show if it fails.
    Check(Vec<String>),
    /// The step's arguments.
    Experiment(Step),
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Ignore,
    Local(LocalId),
    Tuple(Vec<Pattern>),
    Position(DefinitionId, Vec<Pattern>, Span),
}

impl Node {
    pub fn new(kind: Kind, operands: Vec<Node>, ty: Type, span: Span) -> Node {
        Node { kind, operands, ty, span }
    }

    pub fn leaf(kind: Kind, ty: Type, span: Span) -> Node {
        Node::new(kind, Vec::new(), ty, span)
    }

    /// Visits this node and all those inside it, in the order of the text.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.walk(visit));
    }

    /// Whether this node, or one inside it, passes the test.
    pub fn holds(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.holds(test))
    }

    /// The variable at the root of a chain of indices and fields.
    pub fn root(&self) -> &Node {
        match self.kind {
            Kind::Index | Kind::Field(_) => self.operands[0].root(),
            _ => self,
        }
    }
}
