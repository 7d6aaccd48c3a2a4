//! The checked form of a body. Statements and expressions are nodes of one type, so that one walk serves all analyses.

use smallvec::{SmallVec, smallvec};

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
pub struct OverloadId(pub usize);

pub struct Body {
    pub root: Node,
    /// The text of a game's position. It uses the same parameters as the root.
    pub drawing: Option<Box<Node>>,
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
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// A constant of any type that is one uncounted word.
    Word(Word),
    /// A negative literal as a subscript or as a bound of a slice. In a list or a string it counts from the end, so the
    /// length is added to it; in a map it is a key.
    FromEnd(Word),
    Str(String),
    Local(LocalId),
    Variable(VariableId),
    Mover,
    /// Stands for something with an error. A checked file has none.
    Unresolved,
    Format {
        pieces: Vec<Node>,
    },
    Tuple {
        fields: Vec<Node>,
    },
    List {
        items: Vec<Node>,
    },
    Repeat {
        item: Box<Node>,
        count: Box<Node>,
    },
    /// Each entry is a tuple of a key and a value.
    Map {
        entries: Vec<Node>,
    },
    /// The `Yield`s in its loops give the items of a list, or the entries of a map. It is lazy without brackets.
    Comprehension {
        loops: Box<Node>,
        is_lazy: bool,
    },
    Yield {
        item: Box<Node>,
    },
    Range {
        start: Box<Node>,
        end: Box<Node>,
        inclusive: bool,
    },
    Unary {
        prefix: Prefix,
        operand: Box<Node>,
    },
    Binary {
        operator: Operator,
        left: Box<Node>,
        right: Box<Node>,
    },
    And {
        left: Box<Node>,
        right: Box<Node>,
    },
    Or {
        left: Box<Node>,
        right: Box<Node>,
    },
    /// A chain of one or more comparisons.
    Compare {
        first: Box<Node>,
        rest: Vec<(Comparison, Node)>,
    },
    Call(Call),
    Builtin {
        overload: OverloadId,
        arguments: Vec<Node>,
    },
    /// The subscript is an index or a key.
    Index {
        container: Box<Node>,
        subscript: Box<Node>,
    },
    Slice {
        container: Box<Node>,
        start: Box<Node>,
        end: Option<Box<Node>>,
        inclusive: bool,
    },
    Field {
        tuple: Box<Node>,
        index: usize,
    },
    If {
        branches: Vec<Branch>,
        otherwise: Option<Box<Node>>,
    },
    /// The last statement gives the value, unless the type is `Unit`.
    Block {
        statements: Vec<Node>,
    },
    /// The names stay in scope to the end of the block.
    Let {
        pattern: Pattern,
        value: Box<Node>,
    },
    /// Follows the last use of a local.
    Drop(LocalId),
    /// Without an operator, the target may be a tuple of places.
    Assign {
        target: Box<Node>,
        operator: Option<Operator>,
        value: Box<Node>,
    },
    Push {
        list: Box<Node>,
        item: Box<Node>,
    },
    Pop {
        list: Box<Node>,
    },
    For {
        pattern: Pattern,
        source: Box<Node>,
        body: Box<Node>,
    },
    While {
        condition: Box<Node>,
        body: Box<Node>,
    },
    Break,
    Continue,
    Return {
        value: Option<Box<Node>>,
    },
    Move(Box<Move>),
    /// Only `Score` has points. `winner` is a `Win` with a side.
    End {
        ending: Ending,
        points: Option<Box<Node>>,
        side: Option<Box<Node>>,
    },
    /// If it fails, it shows these variables under their names.
    Check {
        condition: Box<Node>,
        shown: Vec<(String, Node)>,
    },
    Experiment {
        step: Step,
        arguments: Vec<Node>,
    },
}

/// A call of a game or a function.
#[derive(Clone, Debug)]
pub struct Call {
    pub callee: DefinitionId,
    /// Those for `var` parameters are places.
    pub arguments: Vec<Node>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub condition: Node,
    pub then: Node,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub position: Node,
    pub gain: Option<Node>,
    pub again: bool,
    pub label: Option<Node>,
    /// What the player sees in place of the position. It is computed with the label.
    pub shown: Option<Node>,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Ignore,
    Local(LocalId),
    Tuple(Vec<Pattern>),
    /// The items of a list or the characters of a string, which must be as many; or the fields of a tuple.
    Items(Vec<Pattern>, Span),
    Position(DefinitionId, Vec<Pattern>, Span),
}

impl Node {
    pub fn new(kind: Kind, ty: Type, span: Span) -> Node {
        Node { kind, ty, span }
    }

    /// A node that gives no value.
    pub fn statement(kind: Kind, span: Span) -> Node {
        Node::new(kind, Type::Unit, span)
    }

    pub fn block(statements: Vec<Node>, span: Span) -> Node {
        Node::statement(Kind::Block { statements }, span)
    }

    /// An `if` without an `else`.
    pub fn when(condition: Node, then: Node, span: Span) -> Node {
        Node::statement(Kind::If { branches: vec![Branch { condition, then }], otherwise: None }, span)
    }

    pub fn tuple(fields: Vec<Node>, span: Span) -> Node {
        let ty = Type::Tuple(fields.iter().map(|field| field.ty.clone()).collect());
        Node::new(Kind::Tuple { fields }, ty, span)
    }

    /// The nodes directly inside this one, in the order of the text.
    pub fn children(&self) -> SmallVec<[&Node; 4]> {
        match &self.kind {
            Kind::Word(_) | Kind::Str(_) | Kind::Local(_) | Kind::Variable(_) | Kind::Mover => smallvec![],
            Kind::FromEnd(_) | Kind::Unresolved | Kind::Drop(_) | Kind::Break | Kind::Continue => smallvec![],
            Kind::Comprehension { loops: only, .. }
            | Kind::Yield { item: only }
            | Kind::Unary { operand: only, .. }
            | Kind::Field { tuple: only, .. }
            | Kind::Let { value: only, .. }
            | Kind::Pop { list: only } => smallvec![&**only],
            Kind::Repeat { item: first, count: second }
            | Kind::Range { start: first, end: second, .. }
            | Kind::Binary { left: first, right: second, .. }
            | Kind::And { left: first, right: second }
            | Kind::Or { left: first, right: second }
            | Kind::Index { container: first, subscript: second }
            | Kind::Assign { target: first, value: second, .. }
            | Kind::Push { list: first, item: second }
            | Kind::For { source: first, body: second, .. }
            | Kind::While { condition: first, body: second } => smallvec![&**first, &**second],
            Kind::Format { pieces: all }
            | Kind::Tuple { fields: all }
            | Kind::List { items: all }
            | Kind::Map { entries: all }
            | Kind::Call(Call { arguments: all, .. })
            | Kind::Builtin { arguments: all, .. }
            | Kind::Block { statements: all }
            | Kind::Experiment { arguments: all, .. } => all.iter().collect(),
            Kind::Compare { first, rest } => [&**first].into_iter().chain(rest.iter().map(|(_, it)| it)).collect(),
            Kind::Slice { container, start, end, .. } => {
                [container, start].into_iter().chain(end).map(|it| &**it).collect()
            }
            Kind::If { branches, otherwise } => {
                branches.iter().flat_map(|it| [&it.condition, &it.then]).chain(otherwise.as_deref()).collect()
            }
            Kind::Return { value } => value.as_deref().into_iter().collect(),
            Kind::Move(it) => [&it.position].into_iter().chain(&it.gain).chain(&it.label).chain(&it.shown).collect(),
            Kind::End { points, side, .. } => points.as_deref().into_iter().chain(side.as_deref()).collect(),
            Kind::Check { condition, shown } => {
                [&**condition].into_iter().chain(shown.iter().map(|(_, it)| it)).collect()
            }
        }
    }

    /// Visits this node and all those inside it, in the order of the text.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    /// Whether this node, or one inside it, passes the test.
    pub fn holds(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.holds(test))
    }

    /// What this node is an item or a field of.
    pub fn container(&self) -> Option<&Node> {
        match &self.kind {
            Kind::Index { container, .. } | Kind::Field { tuple: container, .. } => Some(container),
            _ => None,
        }
    }

    /// The variable at the root of a chain of indices and fields.
    pub fn root(&self) -> &Node {
        self.container().map_or(self, Node::root)
    }
}
