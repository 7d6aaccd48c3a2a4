//! The ways in which running code fails to give a result.

use crate::diagnostic::{Diagnostic, ErrorKind, Span};
use crate::input::InputError;
use crate::ir::{Function, Inlined, Program};
use crate::limits::Stopped;
use crate::theory::partisan::ValueError;

pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// Nested queries may add no more steps to a trace than this, and nested calls no more callers.
const LONGEST_TRACE: usize = 6;
const MOST_CALLERS: usize = 4;

/// An error or a signal, with what it gathers on its way out.
///
/// It is one pointer, so that a `Result<Word>` is returned in two registers. A larger one would be written to memory in
/// pieces and read back whole, which stalls the processor at every call.
#[derive(Debug)]
pub struct Fault(Box<Gathered>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Error,
    /// A limit was reached.
    Stopped(Stopped),
    /// A method for games that end has met a cycle. It is an error, unless the caller has a method for cycles.
    Loopy,
    Signal(Signal),
}

/// Steers the solver, which deals with it before the user could see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// The solver's recursion has used up its share of the stack. Frames unwind, and its driver carries on.
    Deep,
    /// A key was met while it was being solved. The driver turns this into an answer or into [`Cause::Loopy`].
    Cycle { through_query: bool },
    /// A turn or an attempt has used up the positions that it was allowed.
    OutOfPositions,
    /// An attempt has used up its steps, or would have an effect.
    GivenUp,
    /// A body has listed the move that it was run to seek.
    Found,
}

#[derive(Debug)]
struct Gathered {
    cause: Cause,
    error: Diagnostic,
    /// The innermost first.
    trace: Vec<Trace>,
    /// The position that play can return to.
    repeated: Option<String>,
}

/// What the solver was doing. Positions are given as their texts.
#[derive(Debug)]
pub enum Trace {
    Solving(String),
    Listing(String),
    /// A graph has grown as far as this position.
    Exploring(String),
    /// A line of play, and its number of positions.
    ReachedBy(String, usize),
}

impl Fault {
    fn new(cause: Cause, error: Diagnostic) -> Fault {
        Fault(Box::new(Gathered { cause, error, trace: Vec::new(), repeated: None }))
    }

    pub fn stack_overflow(span: Span) -> Fault {
        let error = Diagnostic::new("the recursion is too deep").with_kind(ErrorKind::Limit);
        let help = "check that it has a base case; a `memo fn` can go as deep as memory allows";
        error.label(span, "this function is called again and again").help(help).into()
    }

    /// Play can return to `position`, so that it has no `wanted`.
    pub fn cycle(position: String, wanted: &str, explain: impl FnOnce(Diagnostic) -> Diagnostic) -> Fault {
        let mut fault = Fault::new(Cause::Loopy, explain(Diagnostic::new("")));
        fault.0.repeated = Some(position);
        fault.lacking(wanted)
    }

    /// The same cycle, as it bears on another question.
    pub fn lacking(mut self, wanted: &str) -> Fault {
        if let (Cause::Loopy, Some(position)) = (self.0.cause, &self.0.repeated) {
            self.0.error.message = format!("play can return to `{position}`, so there is no {wanted}");
        }
        self
    }

    #[inline]
    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    #[inline]
    pub fn is(&self, signal: Signal) -> bool {
        self.0.cause == Cause::Signal(signal)
    }

    pub fn is_loopy(&self) -> bool {
        self.0.cause == Cause::Loopy
    }

    pub fn is_stopped(&self) -> bool {
        matches!(self.0.cause, Cause::Stopped(_))
    }

    /// Whether the solver was far down a line of play, or in a graph that was still growing.
    pub fn may_be_endless(&self) -> bool {
        self.0.trace.iter().any(|step| matches!(step, Trace::Exploring(_) | Trace::ReachedBy(_, 3..)))
    }

    /// Makes a cycle an error, which no caller may work round.
    pub fn into_error(mut self) -> Fault {
        if self.is_loopy() {
            self.0.cause = Cause::Error;
        }
        self
    }

    pub fn map(mut self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Fault {
        self.0.error = change(self.0.error);
        self
    }

    /// A signal gathers nothing.
    fn gathered(&mut self) -> Option<&mut Gathered> {
        if let Cause::Signal(_) = self.0.cause { None } else { Some(&mut self.0) }
    }

    /// Gives the fault a place, unless it has one.
    pub fn at(mut self, span: Span) -> Fault {
        if let Some(Gathered { error, .. }) = self.gathered()
            && error.labels.is_empty()
        {
            error.labels.push((span, String::new()));
        }
        self
    }

    /// The same, and where that place is in another file, shows the statement that led there too.
    pub fn in_statement(self, span: Span) -> Fault {
        let mut fault = self.at(span);
        if let Some(Gathered { error, .. }) = fault.gathered()
            && error.labels.iter().all(|(place, _)| place.source != span.source)
        {
            error.labels.push((span, "reached from here".into()));
        }
        fault
    }

    /// Shows the call through which an error has come, unless enough are shown.
    pub fn called_from(mut self, span: Span, callee: &Function) -> Fault {
        if let Cause::Error | Cause::Loopy = self.0.cause {
            let labels = &mut self.0.error.labels;
            if (1..=MOST_CALLERS).contains(&labels.len()) && labels.iter().all(|(place, _)| *place != span) {
                labels.push((span, format!("in this call of `{}`", callee.name)));
            }
        }
        self
    }

    /// The fault as it leaves a function: places in what has been inlined there become places in the text, and calls.
    pub fn leaving(mut self, function: &Function, program: &Program) -> Fault {
        let Some(Gathered { error, .. }) = self.gathered() else { return self };
        let mut inner = None;
        for (span, _) in &mut error.labels {
            if let Some(index) = Inlined::index(*span) {
                (*span, inner) = (function.inlined[index].place, Some(function.inlined[index]));
            }
        }
        while let Some(Inlined { call, callee, .. }) = inner {
            inner = Inlined::index(call).map(|index| function.inlined[index]);
            self = self.called_from(inner.map_or(call, |outer| outer.place), &program.functions[callee.0]);
        }
        self
    }

    /// The fault as it leaves a query that the program made: no caller may work round it.
    pub fn leaving_query(mut self, span: Span) -> Fault {
        if let Cause::Signal(Signal::Cycle { through_query }) = &mut self.0.cause {
            *through_query = true;
        }
        self.at(span).into_error()
    }

    pub fn noting(mut self, note: String) -> Fault {
        self.gathered().into_iter().for_each(|gathered| gathered.error.notes.push(note.clone()));
        self
    }

    /// Adds to the trace, unless nested queries have already added enough.
    pub fn traced(mut self, step: impl FnOnce() -> Trace) -> Fault {
        if let Some(Gathered { trace, .. }) = self.gathered()
            && trace.len() < LONGEST_TRACE
        {
            trace.push(step());
        }
        self
    }

    /// The same, unless something has already said where the solver was.
    pub fn traced_first(mut self, step: impl FnOnce() -> Trace) -> Fault {
        if self.gathered().is_some_and(|it| it.trace.is_empty()) { self.traced(step) } else { self }
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        if let Cause::Signal(signal) = self.0.cause {
            return Diagnostic::new(format!("internal error: the solver left {signal:?} unhandled"));
        }
        self.0.trace.into_iter().fold(self.0.error, |error, step| {
            error.note(match step {
                Trace::Solving(position) => format!("while solving {position}"),
                Trace::Listing(position) => format!("while listing the moves of {position}"),
                Trace::Exploring(position) => format!("while exploring as far as {position}"),
                Trace::ReachedBy(line, _) => format!("reached by {line}"),
            })
        })
    }
}

impl From<Diagnostic> for Fault {
    #[cold]
    fn from(error: Diagnostic) -> Fault {
        Fault::new(Cause::Error, error)
    }
}

impl From<Signal> for Fault {
    #[inline(never)]
    fn from(signal: Signal) -> Fault {
        Fault::new(Cause::Signal(signal), Diagnostic::new(""))
    }
}

impl From<Stopped> for Fault {
    #[cold]
    fn from(reason: Stopped) -> Fault {
        let (message, kind) = match reason {
            Stopped::Interrupted | Stopped::Superseded => ("interrupted", ErrorKind::Interrupted),
            Stopped::Timeout => ("the time limit was reached", ErrorKind::Limit),
            Stopped::Memory => ("the memory limit was reached", ErrorKind::Limit),
        };
        Fault::new(Cause::Stopped(reason), Diagnostic::new(message).with_kind(kind))
    }
}

impl From<ValueError> for Fault {
    fn from(error: ValueError) -> Fault {
        match error {
            ValueError::Stopped(reason) => reason.into(),
            ValueError::Invalid(message) => Diagnostic::new(message).into(),
        }
    }
}

impl From<InputError> for Fault {
    fn from(error: InputError) -> Fault {
        match error {
            InputError::Stopped(reason) => reason.into(),
            InputError::Invalid(message) => Diagnostic::new(message).into(),
        }
    }
}
