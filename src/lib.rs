//! A scriptable interpreter for two-player combinatorial games.
//!
//! A [`Session`] runs programs in the `sprague` language and returns their results as [`Data`].
//!
//! ```
//! use sprague::{Data, Outcome, Session};
//!
//! let mut session = Session::new();
//! session.eval("game heap(n) { move heap(a) + heap(n - a) for a in 1..(n + 1) / 2 }")?;
//! assert_eq!(session.eval("sg(heap(5))")?, [Data::Int(2)]);
//! assert_eq!(session.eval("outcome(heap(5) + nim(2))")?, [Data::Outcome(Outcome::Lose)]);
//! # Ok::<(), sprague::Error>(())
//! ```
//!
//! [`Options`] sets limits on time and memory, an [`Interrupter`] stops a call from another thread, and an [`Error`]
//! says what went wrong and where.

mod builtins;
mod check;
mod cli;
mod data;
mod diagnostic;
mod draw;
mod engine;
mod eval;
mod files;
mod flow;
mod input;
mod ir;
mod jit;
mod lab;
mod limits;
mod load;
mod lower;
mod passes;
mod runtime;
mod session;
mod solve;
mod store;
mod syntax;
mod theory;

#[doc(hidden)]
pub use cli::{main as command_line, out_of_memory};
pub use data::{Data, Outcome, Side};
pub use diagnostic::ErrorKind;
pub use session::{Error, Interrupter, Location, Options, Session};

/// Runs the examples of the manual's page on this API.
#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Embedding;
