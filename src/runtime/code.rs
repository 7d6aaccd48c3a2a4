//! Code that is ready to run, from either back end, and the call into native code.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use super::{Fault, Result, Runtime};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Ending, Fold, Function, FunctionId, GameId, Word};
use crate::solve::TableId;

/// What a game's body is run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// To fold its options into the result that its table holds.
    Fold(Fold),
    /// To count its moves, without working out where they lead. Only native code does this.
    Count,
    /// To list its moves, with or without their labels.
    List { labels: bool },
    /// To write the nodes that its moves lead to, where they are in boxes, and list the rest. Only native code does this.
    Edges,
}

/// A piece of code that is prepared as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Function(FunctionId),
    Body(GameId, Mode),
}

pub type Prepare = Rc<dyn Fn(&mut Runtime, Unit) -> Result<Code>>;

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

/// How code returned. After `Done`, the first result of a folding body is what it has folded so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Done,
    /// The ending is in [`Runtime::ending`].
    Ended,
}

/// What native code and its callbacks return.
pub mod status {
    pub const DONE: u32 = 0;
    pub const FAILED: u32 = 1;
    pub const ENDED: u32 = 2;
}

type Evaluate = fn(&mut Runtime, &Function, Option<Frame>, &[Word], &mut [Word]) -> Result<Finish>;

#[derive(Clone, Copy)]
pub enum Entry {
    Native(NativeEntry),
    Evaluated(Evaluate),
}

pub struct Code {
    /// Native code holds the addresses of its operations, to name them to the runtime.
    pub function: Arc<Function>,
    pub entry: Entry,
    /// Whether a Grundy body takes the mex itself, in a register, and so needs no set from the solver.
    pub takes_mex: bool,
    /// Whether the body does a bounded amount of work for any key, so that it is safe to run on a guess.
    pub bounded: bool,
    /// Keeps the machine code mapped.
    pub _owner: Option<Box<dyn Any>>,
}

/// Compiled code. Its context is the address of the table for a body, and its own number for a function.
#[derive(Clone, Copy)]
pub struct NativeEntry {
    code: unsafe extern "C" fn(*mut Runtime, usize, *const Word, *mut Word) -> u32,
    arguments: u32,
    results: u32,
}

#[allow(unsafe_code)]
impl NativeEntry {
    /// # Safety
    ///
    /// `address` must be code of this signature, compiled for the runtime that will call it, that reads and writes
    /// no more than these numbers of arguments and results, and that stays mapped as long as that runtime lives.
    pub unsafe fn new(address: *const u8, arguments: usize, results: usize) -> NativeEntry {
        type Native = unsafe extern "C" fn(*mut Runtime, usize, *const Word, *mut Word) -> u32;
        // SAFETY: the caller promises the signature.
        let code = unsafe { std::mem::transmute::<*const u8, Native>(address) };
        NativeEntry { code, arguments: arguments as u32, results: results as u32 }
    }

    pub fn address(self) -> usize {
        self.code as usize
    }

    #[inline(always)]
    pub fn call(
        self,
        runtime: &mut Runtime,
        context: usize,
        arguments: &[Word],
        results: &mut [Word],
    ) -> Result<Finish> {
        assert!(arguments.len() >= self.arguments as usize && results.len() >= self.results as usize);
        // SAFETY: `new` vouches for the code, and the slices are long enough. The code reaches the runtime only
        // through this pointer, which it hands on to the callbacks.
        match unsafe { (self.code)(runtime, context, arguments.as_ptr(), results.as_mut_ptr()) } {
            status::DONE => Ok(Finish::Done),
            status::ENDED => Ok(Finish::Ended),
            _ => Err(runtime.take_fault()),
        }
    }
}

impl Runtime {
    #[cold]
    fn take_fault(&mut self) -> Fault {
        self.fault
            .take()
            .unwrap_or_else(|| Diagnostic::new("internal error: native code failed without a cause").into())
    }
}
