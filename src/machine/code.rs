//! Code that is ready to run, from either back end.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use super::{Machine, NativeEntry, Result, TableId};
use crate::diagnostic::Span;
use crate::ir::{Ending, Fold, Function, FunctionId, GameId, Word};

/// What a game's body is run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// To fold its options into the result that its table holds.
    Fold(Fold),
    /// To do that for a line of keys, and write their cells. Only native code can; see `jit/fills.rs`.
    Fill(Fold),
    /// To count its moves, without working out where they lead. A move to `victory` may end it as a win.
    Count {
        ends_at_victory: bool,
    },
    /// To list its moves for a search. It may defer some to a replay of their site; see `passes/surveys.rs`.
    Survey {
        ends_at_victory: bool,
        defers: bool,
    },
    Replay(u8),
    /// To list the moves of one site whether or not the game has ended, or else only to reach its ending; see
    /// `passes/projections.rs`.
    Projection(Option<u8>),
    /// To list its moves, with or without their labels.
    List {
        labels: bool,
    },
    /// To list its moves without labels, in the evaluator; see `solve/moves/first_listings.rs`.
    FirstListing,
    /// To list its moves until one is known to have some Grundy value; see `solve/graph/pruned/seeking.rs`.
    Seek,
    /// To list its moves, but for those into boxes of nodes, which it may write as edges.
    Edges,
    /// To list the position that its `solve_as` names.
    StandIn,
}

/// A piece of code that is prepared as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Function(FunctionId),
    Body(GameId, Mode),
    /// The body of a table's fold, for its instance alone.
    Instance(TableId),
}

/// The back end.
pub type Prepare = Rc<dyn Fn(&mut Machine, Unit) -> Result<Code>>;

/// The table whose fixed parameters and links a running body uses.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub table: TableId,
    pub mode: Mode,
}

/// An ending that a body has reached.
#[derive(Clone, Copy, Debug)]
pub struct End {
    pub ending: Ending,
    pub points: Word,
    pub span: Option<Span>,
}

/// How code returned. After `Done`, the result of a body is what it has folded or counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Done,
    /// The ending is in [`Machine::ending`].
    Ended,
}

type Evaluate = fn(&mut Machine, &Function, Option<Frame>, &[Word], &mut [Word]) -> Result<Finish>;

#[derive(Clone, Copy)]
pub enum Entry {
    #[cfg_attr(not(feature = "jit"), expect(dead_code))]
    Native(NativeEntry),
    Evaluated(Evaluate),
}

pub struct Code {
    /// Native code holds the addresses of its operations, to name them to the machine.
    pub function: Arc<Function>,
    pub entry: Entry,
    /// Whether it is a Grundy body that marks the values of its options in the innermost set, and takes no mex itself.
    pub needs_set: bool,
    /// Whether the body does little work for any key, and asks no question.
    pub is_bounded: bool,
    /// Whether it may ask a question or call a function, and so run other bodies.
    pub may_ask: bool,
    /// Whether code for one table could look its options up in batches; see `jit/batches.rs`.
    pub can_batch: bool,
    /// For a fill, what some moves add to the key; it is told where their cells are.
    pub shifts: Vec<Vec<Word>>,
    /// Keeps the machine code mapped.
    pub _owner: Option<Box<dyn Any>>,
}

/// The code of each unit that has run, by the number of its function or game.
#[derive(Default)]
pub(super) struct Prepared {
    functions: Vec<Option<Rc<Code>>>,
    bodies: Vec<Vec<Option<Rc<Code>>>>,
    /// That of instances, and what has been replaced. All code lives as long as the machine.
    pub others: Vec<Rc<Code>>,
    /// The games whose Grundy values have outgrown a word.
    pub with_sets: Vec<GameId>,
}

impl Prepared {
    pub fn use_sets(&mut self, game: GameId) {
        if !self.with_sets.contains(&game) {
            self.with_sets.push(game);
            let replaced = self.slot(Unit::Body(game, Mode::Fold(Fold::Grundy))).take();
            self.others.extend(replaced);
        }
    }

    #[inline(always)]
    pub fn slot(&mut self, unit: Unit) -> &mut Option<Rc<Code>> {
        fn at<T: Default>(slots: &mut Vec<T>, index: usize) -> &mut T {
            if slots.len() <= index {
                slots.resize_with(index + 1, T::default);
            }
            &mut slots[index]
        }
        match unit {
            Unit::Function(id) => at(&mut self.functions, id.0),
            Unit::Body(game, mode) => at(
                at(&mut self.bodies, game.0),
                match mode {
                    Mode::List { labels } => usize::from(labels),
                    Mode::Count { ends_at_victory } => 2 + usize::from(ends_at_victory),
                    Mode::Survey { ends_at_victory, defers } => {
                        4 + usize::from(ends_at_victory) + 2 * usize::from(defers)
                    }
                    Mode::Edges => 8,
                    Mode::StandIn => 9,
                    Mode::Seek => 10,
                    Mode::FirstListing => 11,
                    Mode::Fold(fold) => 12 + fold as usize,
                    Mode::Fill(fold) => 12 + Fold::COUNT + fold as usize,
                    Mode::Replay(site) => 12 + 2 * Fold::COUNT + 2 * usize::from(site),
                    Mode::Projection(site) => 13 + 2 * Fold::COUNT + site.map_or(0, |site| 2 * usize::from(site) + 2),
                },
            ),
            Unit::Instance(_) => unreachable!("a table keeps the code of its instance"),
        }
    }
}

impl Machine {
    /// The unit itself, or for an instance the body of which its code is a form.
    pub fn as_body(&self, unit: Unit) -> Unit {
        match unit {
            Unit::Instance(table) => Unit::Body(self.tables[table].game, Mode::Fold(self.tables[table].fold)),
            _ => unit,
        }
    }

    #[inline]
    pub fn is_prepared(&mut self, unit: Unit) -> bool {
        self.code.slot(unit).is_some()
    }

    /// The code for a unit, prepared on first use.
    #[inline]
    pub fn code(&mut self, unit: Unit) -> Result<Rc<Code>> {
        match self.code.slot(unit) {
            Some(code) => Ok(code.clone()),
            None => self.prepare_code(unit),
        }
    }

    #[cold]
    fn prepare_code(&mut self, unit: Unit) -> Result<Rc<Code>> {
        let code = Rc::new(self.prepare.clone()(self, unit)?);
        // Preparing may evaluate a `let`, and so get here first; that code may be running.
        Ok(self.code.slot(unit).get_or_insert(code).clone())
    }
}
