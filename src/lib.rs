//! A scriptable interpreter for two-player combinatorial games.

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
mod solve;
mod store;
mod syntax;
mod theory;

#[doc(hidden)]
pub use cli::main as command_line;
