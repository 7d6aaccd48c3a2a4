//! The ways in which running code fails to give a result.

use crate::diagnostic::{Diagnostic, ErrorKind, Span};
use crate::input::InputError;
use crate::limits::Stopped;
use crate::theory::partisan::ValueError;

pub type Result<T, E = Fault> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Fault {
    Error(Diagnostic),
    /// A limit was reached. The diagnostic gathers the place and the path on the way out.
    Stopped(Stopped, Diagnostic),
    /// A method for games that end has met a cycle. It is an error, unless the caller has a method for cycles.
    Loopy(Diagnostic),
    /// The solver's recursion has used up its share of the stack. Frames unwind, and its driver carries on.
    Deep,
    /// A key was met while it was being solved. The driver turns this into an answer or into `Loopy`.
    Cycle {
        through_query: bool,
    },
    /// An attempt has used up the positions that it was allowed.
    OutOfFuel,
}

impl Fault {
    pub fn stack_overflow(span: Span) -> Fault {
        let error = Diagnostic::new("the recursion is too deep").with_kind(ErrorKind::Limit);
        let help = "check that it has a base case; a `memo fn` can go as deep as memory allows";
        error.label(span, "this function is called again and again").help(help).into()
    }

    pub fn diagnostic_mut(&mut self) -> Option<&mut Diagnostic> {
        match self {
            Fault::Error(error) | Fault::Stopped(_, error) | Fault::Loopy(error) => Some(error),
            Fault::Deep | Fault::Cycle { .. } | Fault::OutOfFuel => None,
        }
    }

    /// Gives the fault a place, unless it has one.
    pub fn at(mut self, span: Span) -> Fault {
        if let Some(error) = self.diagnostic_mut().filter(|error| error.labels.is_empty()) {
            error.labels.push((span, String::new()));
        }
        self
    }

    /// The same, and where that place is in another file, shows the statement that led there too.
    pub fn in_statement(self, span: Span) -> Fault {
        let mut fault = self.at(span);
        if let Some(error) =
            fault.diagnostic_mut().filter(|error| error.labels.iter().all(|(place, _)| place.source != span.source))
        {
            error.labels.push((span, "reached from here".into()));
        }
        fault
    }

    /// The fault as it leaves a query that the program made: no caller may work round it.
    pub fn leaving_query(self, span: Span) -> Fault {
        match self.at(span) {
            Fault::Loopy(error) => Fault::Error(error),
            Fault::Cycle { .. } => Fault::Cycle { through_query: true },
            other => other,
        }
    }

    /// Adds a note, unless nested queries have already added enough.
    pub fn noting(mut self, note: impl FnOnce() -> String) -> Fault {
        if let Some(error) = self.diagnostic_mut().filter(|error| error.notes.len() < 6) {
            error.notes.push(note());
        }
        self
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        match self {
            Fault::Error(error) | Fault::Stopped(_, error) | Fault::Loopy(error) => error,
            other => Diagnostic::new(format!("internal error: the solver left {other:?} unhandled")),
        }
    }
}

impl From<Diagnostic> for Fault {
    fn from(error: Diagnostic) -> Fault {
        Fault::Error(error)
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
        Fault::Stopped(reason, Diagnostic::new(message).with_kind(kind))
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
