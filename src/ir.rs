//! The form of a program that both back ends run: structured control flow over 64-bit registers.
//!
//! Types have done their work by now. A tuple is several registers, a list is a handle into the heap, and every
//! count of references is an explicit operation, so a back end implements these operations and nothing else.

mod operation;
mod program;
mod runs;
mod types;
mod walks;

pub use operation::Operation;
pub use program::*;
pub use runs::{Formula, Gain, Guard, Items, Run, Term};
pub use types::{Kind, Shape, ShapeId, Type};
pub use walks::{any, can_leave, retain, size, walk, walk_mut};

use crate::diagnostic::{SourceId, Span};

/// An untagged value: an `int`, a `bool`, or the number of a list, a position or a `value`.
pub type Word = i64;

/// A word as a size or an index. One that is negative, or too wide for a 32-bit target, is beyond every bound.
#[inline(always)]
pub fn to_size(word: Word) -> usize {
    usize::try_from(word.cast_unsigned()).unwrap_or(usize::MAX)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    Constant(Word),
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Operand::Register(register)
    }
}

impl From<Word> for Operand {
    fn from(word: Word) -> Self {
        Operand::Constant(word)
    }
}

impl Operand {
    pub fn register(self) -> Option<Register> {
        if let Operand::Register(register) = self { Some(register) } else { None }
    }
}

impl Register {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A function, a top-level statement, or the body of a game or `memo fn`, whose parameters are then its key.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub parameters: Vec<Register>,
    pub results: Vec<Register>,
    /// Registers that hold a counted reference or zero. Whoever leaves the function early releases them all.
    pub owners: Vec<Register>,
    pub registers: u32,
    pub labels: u32,
    pub body: Vec<Op>,
    pub span: Span,
    /// Empty unless it is a `fn`.
    pub name: String,
    /// The places in functions that have been inlined. Operations refer to them through [`Inlined::span`].
    pub inlined: Vec<Inlined>,
}

/// A place in a function, and the call through which it was reached. Either may itself be such a place.
#[derive(Clone, Copy, Debug)]
pub struct Inlined {
    pub place: Span,
    pub call: Span,
    pub callee: FunctionId,
}

impl Inlined {
    const SOURCE: SourceId = SourceId(u32::MAX);

    /// The span that stands for the place with this index.
    pub fn span(index: usize) -> Span {
        Span { source: Inlined::SOURCE, start: index as u32, end: index as u32 }
    }

    pub fn index(span: Span) -> Option<usize> {
        (span.source == Inlined::SOURCE).then_some(span.start as usize)
    }
}

impl Function {
    pub fn register(&mut self) -> Register {
        self.registers += 1;
        Register(self.registers - 1)
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    Copy(Register, Operand),
    /// `check` is the place to blame, or `None` where the operation cannot fail.
    Compute {
        result: Register,
        operation: Operation,
        left: Operand,
        right: Operand,
        check: Option<Span>,
    },
    If {
        condition: Operand,
        then: Vec<Op>,
        otherwise: Vec<Op>,
    },
    /// Runs its operations once. [`Op::Exit`] continues after it.
    Block(Label, Vec<Op>),
    Exit(Label),
    Loop(Vec<Op>),
    For(Box<For>),

    /// A new list of these words, whose references it takes over.
    NewList {
        result: Register,
        shape: ShapeId,
        words: Vec<Operand>,
    },
    /// The number of items, of `width` words each.
    Length {
        result: Register,
        list: Operand,
        width: usize,
    },
    /// Reads the word at `offset`, which an [`Operation::Index`] or the loop's range has kept within the list.
    Load {
        result: Register,
        list: Operand,
        offset: Operand,
    },
    Store {
        list: Operand,
        offset: Operand,
        word: Operand,
    },
    Push {
        list: Operand,
        words: Vec<Operand>,
    },
    /// Keeps the first `words` words. The references in the others have been taken out.
    Truncate {
        list: Operand,
        words: Operand,
    },
    Retain(Operand),
    /// Gives up the reference and sets the register to zero.
    Release(Register),
    /// Makes the register the only reference to its list, by copying if need be. Every change to a list follows one.
    Unique(Register),

    /// Evaluates a top-level `let` or `var`, unless that has been done.
    Require(GlobalId, Span),
    LoadGlobal(Register, Slot),
    StoreGlobal(Slot, Operand),
    /// Reads a word of the fixed parameters of the running body.
    LoadFixed(Register, usize),
    /// Reads a number other than zero that is never read for another instance.
    LoadInstance(Register),

    /// Arguments are borrowed, but those for `var` parameters are given, and come back after the other results.
    Call {
        function: FunctionId,
        arguments: Vec<Operand>,
        results: Vec<Register>,
        span: Span,
    },
    Routine(Box<RoutineCall>),
    Query(Box<Query>),
    Move(Box<Move>),
    Run(Box<Run>),
    /// Leaves the body of a game; the operand is the mover's points.
    End(Ending, Operand, Span),
}

impl Op {
    /// An operation that is known not to fail, or whose result may wrap round.
    pub fn unchecked(
        result: Register,
        operation: Operation,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Op {
        Op::Compute { result, operation, left: left.into(), right: right.into(), check: None }
    }
}

/// A counted loop. The bounds are read once.
#[derive(Clone, Debug)]
pub struct For {
    pub variable: Register,
    pub start: Operand,
    pub end: Operand,
    pub inclusive: bool,
    /// A bound on the number of rounds, where range analysis has found one.
    pub most_rounds: Option<u64>,
    pub body: Vec<Op>,
}

/// A call of Rust code, which borrows its arguments and gives its results.
#[derive(Clone, Debug)]
pub struct RoutineCall {
    pub routine: Routine,
    pub arguments: Vec<Operand>,
    pub results: Vec<Register>,
    pub argument_types: Vec<Type>,
    /// The shape of the result, if it is a list or a map, and of its items, if they are lists too.
    pub shapes: [ShapeId; 2],
    pub gives_list: bool,
    /// Whether it reads or changes anything outside the program.
    pub has_effect: bool,
    /// A bit for each of the first words of the arguments that is released straight after the call.
    pub last_uses: u8,
    pub edit: Option<Edit>,
    pub span: Span,
}

/// The routines that make a list or a string from the items of others, in a way that the passes know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Slice,
    Join,
    Remove,
    Insert,
    Replace,
    Sort,
}

impl RoutineCall {
    #[inline]
    pub fn is_last_use_of(&self, word: usize) -> bool {
        self.last_uses >> word & 1 == 1
    }

    pub fn is_key_of(&self) -> bool {
        matches!(self.routine, Routine::Primitive(Primitive::KeyOf))
    }

    /// Whether it changes its first argument, which is unique.
    fn changes_argument(&self) -> bool {
        matches!(self.routine, Routine::Primitive(Primitive::Extend | Primitive::MapEnter | Primitive::MapDelete))
    }
}

#[derive(Clone, Debug)]
pub enum Routine {
    /// A row of the table of built-ins.
    Builtin(usize),
    Primitive(Primitive),
    Experiment(Step),
}

/// What the language's syntax needs from the runtime, beyond the built-ins that have names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// The one word that stands for a list, a string or a map in a key.
    KeyOf,
    OfKey,
    /// The key of some pieces of lists end to end, perhaps sorted; see `passes/splicing.rs`. They come after the list whose
    /// key is likely to have most of their words, and the number of those.
    KeyOfPieces {
        sorts: bool,
        /// Whether the pieces are the start of that list, a word in place of its next, and the rest.
        replaces: bool,
    },
    /// The key of a list of numbers with other words at some offsets, or zero if its own key does not give that; see
    /// `passes/patches.rs`.
    PatchedKey,
    /// Fails for the bounds of a slice, and the length that they do not fit.
    RefuseSlice,
    Equal,
    /// -1, 0 or 1.
    Order,
    Contains,
    Concatenate,
    /// Adds the items of the second list to the first, which is unique.
    Extend,
    Slice,
    Repeat,
    /// The list of a range, from its start and its count.
    Progression,
    Character,
    Format,
    /// The offset of the value for a key. It is an error if there is none.
    MapFind,
    /// The same in a unique map, where a missing key is added with a value of zero words.
    MapEnter,
    MapDelete,
    /// The entries in key order, as a list of tuples.
    MapEntries,
    /// A cursor over the cases of the enumerator in this row of the built-ins.
    Enumerate(usize),
    /// The cursor's next case, or zero.
    NextCase(usize),
    /// One of its cases at random, as indices into its items. It is given the number of those in place of the list.
    RandomCase(usize),
    /// A position from the words of all its parameters, with lists as keys.
    Position(GameId),
    /// The reverse. It is an error if the position is of another game.
    Open(GameId),
    /// Refuses arguments that make no sense for a built-in heap.
    Validate(Heap),
    AddPositions,
    /// A number of copies of a position, and of a value.
    RepeatPosition,
    RepeatValue,
    ValueOfInt,
    AddValues,
    NegateValue,
    NegatePosition,
    ValueAtMost,
    /// Fails with this message and this help. Each `{}` in the message stands for an argument, which is a number.
    Refuse(&'static str, &'static str),
}

/// A step of a statement that reports to the user.
#[derive(Clone, Debug)]
pub enum Step {
    /// Prints the value of an outermost expression statement.
    Show,
    /// Fails a `check`, showing the variables with these names, and then the sides of its comparison.
    Refute(Vec<String>, Vec<Span>),
    /// Asks whether the next case is this thread's to run.
    Claim,
    Confirm,
    /// Starts to collect rows with these variables and expressions.
    Begin(Vec<String>, Vec<String>),
    Row,
    /// Notes the position that a row of `guess` asks about, so that a theorem can be looked for.
    Subject,
    Table,
    Plot,
    Thermograph,
    /// Draws the graph of play from a position.
    Graph,
    /// Its arguments are those that the question takes after its parameters.
    Guess(Box<Guess>),
    Explain,
}

#[derive(Clone, Debug)]
pub struct Guess {
    /// How the expression follows from one position, and which argument of that is the variable.
    pub view: Option<(View, usize)>,
    /// The number of the formula's parameters.
    pub parameters: usize,
    /// Takes those and the locals round the statement. It gives whether the clauses allow the case, and the expression.
    pub question: Option<FunctionId>,
    /// The built-ins whose names mean something else at the statement.
    pub hidden: Vec<String>,
}

/// How the expression of a `guess` follows from the Grundy value of one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Grundy,
    Wins,
    Loses,
    Outcome,
}

/// What a memo table holds for each key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Grundy,
    Outcome,
    Misere,
    Score,
    Memo,
}

impl Fold {
    pub const COUNT: usize = Fold::Memo as usize + 1;
}

/// Selects the instance, and so the table, that a key belongs to.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// The table that is being filled.
    Own,
    /// One of the [`Game::links`] of the running body.
    Linked(usize),
    /// A game with the keys of its fixed parameters.
    Game(GameId, Vec<Operand>),
}

/// A position that is looked up without being built.
#[derive(Clone, Debug)]
pub struct Call {
    pub game: GameId,
    pub target: Target,
    /// The side to move, if the game is keyed by side, and then the parameters that are not fixed.
    pub key: Vec<Operand>,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub result: Register,
    pub fold: Fold,
    pub call: Call,
    /// Whether the call's target has the fixed parameters themselves, borrowed, in place of their keys.
    pub lends: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Part {
    Call(Call),
    Position(Operand),
    /// The sum of a list of positions.
    List(Operand),
    /// The sum of positions of one game. The call's only key word is a list of their keys, end to end.
    Keys(Call),
}

/// A move to the sum of `parts`.
#[derive(Clone, Debug)]
pub struct Move {
    pub parts: Vec<Part>,
    /// The side that moves next.
    pub next: Operand,
    pub gain: Operand,
    pub again: bool,
    /// Set where a survey has deferred the move, whose key is then the rounds of its loops; see `passes/surveys.rs`.
    pub site: Option<u8>,
    /// The numbers that the loops around it have reached. They are no operands, so they hold only until a pass has run.
    pub loop_items: Vec<Operand>,
    /// Operations that leave a string in an owner, or for a move with `showing` a list of one pair of that and a
    /// position. They run only when labels are asked for.
    pub label: Option<(Vec<Op>, Register)>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Lose,
    Win,
    Draw,
    /// `winner` has named the opponent of the player to move.
    Beaten,
    Score,
}
